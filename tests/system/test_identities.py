"""Players who are known elsewhere, and players who are programs."""

import time
from contextlib import closing
from http.client import HTTPConnection

from harness import PASSWORD, PATIENCE, Case, game, run, wait_until
from provider import SECRET, Provider, key

BACK = "https://games.example.org/"
RATED = """presets = ( { name = "p"; ruleset = "tictactoe"; rated = true;
                       timer = { max_length = "1h"; }; } );"""


class Providers(Case):
    def host(self, settings="", names=("Club",), secret=SECRET):
        self.providers = {name: Provider(self) for name in names}
        (path := self.folder() / "secret").write_text(f"\ufeff{secret}\r\n")
        listed = ", ".join(f'''{{ name = "{name}"; issuer = "{one.issuer}/"; client_id = "games";
                                  secret_file = "{path}"; }}'''
                           for name, one in self.providers.items())
        self.server = self.daemon(f"accounts = {{ {settings} providers = ( {listed} ); }}; {RATED}")

    def come_back(self, subject, provider="Club", **claims):
        """The parameters for auth.provider_finish."""
        params = {"provider": provider, "redirect_uri": BACK}
        begun = self.server.connect().call("auth.provider_begin", **params)
        self.assertNotIn(begun["ticket"], begun["url"])
        return {**params, "ticket": begun["ticket"],
                **self.providers[provider].visit(begun["url"], subject, **claims)}

    def sign_in(self, subject, name=None, **claims):
        client, params = self.server.connect(), self.come_back(subject, **claims)
        client.who = client.call("auth.provider_finish", **params)
        if name:
            client.who = client.call("auth.provider_register", ticket=params["ticket"], name=name)
        return client

    def link(self, client, subject, provider="Club"):
        params = self.come_back(subject, provider)
        client.call("auth.provider_finish", link=True, **params)
        return params["ticket"]

    def test_a_first_sign_in_chooses_a_name_and_survives_kills_and_a_sign_out(self):
        self.host()
        self.server.guest("Taken")
        params = self.come_back("1", preferred_username="ann@example.org", name=" Ann ")
        self.server.kill()
        first = self.server.start().connect().call("auth.provider_finish", **params)
        self.assertEqual(first, {"player": None, "name": "Ann"})
        self.server.kill()
        ann = self.server.start().connect()
        self.refused("conflict", ann, "auth.provider_register", ticket=params["ticket"],
                     name="taken")
        ann.call("auth.provider_register", ticket=params["ticket"], name="Ann")
        self.refused("not_found", ann, "auth.provider_register", ticket=params["ticket"], name="B")
        self.assertFalse(ann.call("auth.status")["guest"])
        ann.call("match.seek", preset="p")
        ann.call("auth.logout")
        self.refused("conflict", ann, "auth.register", name="Ann", password=PASSWORD)
        self.assertEqual(self.sign_in("1").who["player"], "Ann")

    def test_a_player_is_the_issuer_and_subject_and_nothing_else(self):
        self.host(names=("Club", "Other"))
        same = {"email": "ann@example.org", "email_verified": True, "preferred_username": "Ann"}
        self.sign_in("1", "Ann", **same)
        self.assertIsNone(self.sign_in("2", **same).who["player"])
        self.assertIsNone(self.sign_in("1", provider="Other", **same).who["player"])
        self.assertNotEqual(self.server.ctl("account", "token", "1")["player"], "Ann")

    def test_a_spoilt_token_lets_nobody_in(self):
        self.host()
        self.sign_in("1", "Ann")
        self.providers["Club"].keys.insert(0, key("weak", 1024))
        client, own = self.server.connect(), key("1")
        for phrase, changes in (
                ("expired", {"exp": int(time.time()) - 1}), ("expired", {"exp": None}),
                ("audience", {"aud": "other"}), ("audience", {"aud": ["games", "other"]}),
                ("audience", {"azp": "other"}), ("issuer", {"iss": "https://example.org"}),
                ("nonce", {"nonce": "old"}), ("nonce", {"nonce": None}), ("subject", {"sub": ""}),
                ("future", {"nbf": int(time.time()) + 3600}),
                ("not signed", {"sign": lambda claims: own.sign(claims, alg="none")}),
                ("not signed", {"sign": lambda claims: own.sign(claims, alg="HS256")}),
                ("not signed", {"sign": lambda claims: key("2").sign(claims, kid="1")}),
                ("not signed", {"sign": key("2").sign}),
                ("not signed", {"sign": key("weak", 1024).sign}),
                ("not signed", {"sign": lambda claims: "a.b.c"}),
                ("not signed", {"sign": lambda claims: None})):
            error = self.refused("unauthenticated", client, "auth.provider_finish",
                                 **self.come_back("1", **changes))
            self.assertIn(phrase, error["message"])
        self.refused("unauthenticated", client, "auth.status")
        self.assertEqual(self.sign_in("1", aud=["x", "games"], azp="games").who["player"], "Ann")

    def test_an_answer_works_once_and_only_for_whoever_asked(self):
        self.host(names=("Club", "Other"))
        self.sign_in("1", "Ann")
        client, anns, eves = self.server.connect(), self.come_back("1"), self.come_back("2")
        for stolen in ({**eves, "code": anns["code"]}, {**anns, "ticket": eves["ticket"]},
                       {**anns, "provider": "Other"}, {**anns, "redirect_uri": BACK + "x"}):
            self.refused("unauthenticated", client, "auth.provider_finish", **stolen)
        client.call("auth.provider_finish", **anns)
        self.refused("conflict", client, "auth.provider_finish", **anns)
        self.refused("not_found", client, "auth.code", code=anns["ticket"])

    def test_keys_rotate_and_a_secret_may_have_to_be_posted(self):
        self.host()
        club = self.providers["Club"]
        club.metadata["token_endpoint_auth_methods_supported"] = ["client_secret_post"]
        self.sign_in("1", "Ann")
        club.keys = [key("2")]
        self.assertEqual(self.sign_in("1").who["player"], "Ann")
        self.refused("unauthenticated", self.server.connect(), "auth.provider_finish",
                     **self.come_back("1", sign=key("1").sign))

    def test_a_player_links_unlinks_and_is_deleted(self):
        self.host()
        ann, ben = self.server.account("Ann"), self.server.guest("Ben")
        ticket = self.link(ann, "1")
        self.refused("invalid_params", ann, "account.link", ticket=ticket)
        self.refused("unauthenticated", ann, "account.link", ticket=ticket, password="wrong")
        ann.call("account.link", ticket=ticket, password=PASSWORD)
        self.assertEqual(self.sign_in("1").who["player"], "Ann")
        self.refused("conflict", ben, "account.link", ticket=self.link(ben, "1"))
        ben.call("account.link", ticket=self.link(ben, "2"))
        self.refused("conflict", ben, "account.link", ticket=self.link(ben, "3"))
        self.assertEqual(ben.call("account.export")["account"]["identities"],
                         [{"provider": "Club", "issuer": self.providers["Club"].issuer,
                           "subject": "2"}])
        self.refused("conflict", ben, "account.unlink", provider="Club")
        ann.call("account.unlink", provider="club")
        ben.call("account.delete")
        self.assertEqual([self.sign_in(one).who["player"] for one in "12"], [None, None])

    def test_a_ban_and_closed_registration_hold(self):
        self.host()
        self.sign_in("1", "Ann")
        self.server.ctl("account", "ban", "Ann")
        self.refused("forbidden", self.server.connect(), "auth.provider_finish",
                     **self.come_back("1"))
        self.host("registration = false;")
        client = self.server.connect()
        self.refused("forbidden", client, "auth.provider_finish", **self.come_back("1"))
        self.refused("forbidden", client, "auth.provider_register", ticket=self.link(client, "1"),
                     name="Ann")

    def test_without_passwords_there_is_no_other_way_in(self):
        self.host("passwords = false;")
        client = self.server.connect()
        info = client.call("server.info")
        self.assertEqual((info["providers"], info["passwords"], info["guests"]),
                         (["Club"], False, False))
        self.refused("forbidden", client, "auth.guest", name="Ann")
        for method in ("auth.register", "auth.login"):
            self.refused("forbidden", client, method, name="Ann", password=PASSWORD)
        self.sign_in("1", "Ann")
        self.server.ctl("account", "admin", "Ann")
        self.sign_in("1").call("admin.accounts")

    def test_a_provider_that_fails_is_named_and_one_that_hangs_holds_nothing_up(self):
        self.host(names=("Club", "Slow", "Odd"), secret="wrong")
        self.providers["Odd"].metadata["jwks_uri"] = "http://id.example.org/keys"
        self.providers["Slow"].open.clear()
        for _ in range(3):
            waiting = self.server.connect()
            waiting.send(waiting.request("auth.provider_begin", provider="Slow", redirect_uri=BACK))
        self.assertTrue(self.providers["Slow"].is_asked.wait(PATIENCE))
        client = self.server.account("Ann")
        self.assertIn("jwks_uri", self.refused("unavailable", client, "auth.provider_begin",
                                               provider="Odd", redirect_uri=BACK)["message"])
        self.refused("unauthenticated", client, "auth.provider_finish", **self.come_back("1"))
        self.assertRegex(self.server.log(), "sign-in by Club failed.*invalid_client")

    def test_a_mistake_in_the_config_is_named(self):
        (empty := self.folder() / "empty").write_text("\n")
        for settings, phrase in (
                ('issuer = "http://id.example.org"; secret_file = "test.conf";', "https://"),
                ('issuer = "https://id.example.org"; secret_file = "none";', "secret_file"),
                (f'issuer = "https://id.example.org"; secret_file = "{empty}";', "first line"),
                ('secret_file = "test.conf";', "issuer")):
            config = empty.parent / "test.conf"
            config.write_text(
                f'accounts = {{ providers = ( {{ name = "a"; client_id = "b"; {settings} }} ); }};')
            self.fails(run("turnhostd", "--check", "-c", config), "providers[0]", phrase)


class BackEnds(Case):
    def test_an_outside_id_is_one_player_whose_code_works_once(self):
        daemon = self.daemon(RATED)
        admin, client = daemon.admin(), daemon.connect()
        first = admin.call("admin.token", external="user-1", name="Ann")
        again = admin.call("admin.token", external="user-1", name="Other")
        self.assertEqual(client.call("auth.resume", token=first["token"])["player"], "Ann")
        self.assertEqual(client.call("auth.code", code=first["code"])["player"], "Ann")
        self.assertEqual(client.call("auth.code", code=again["token"])["player"], "Ann")
        daemon.kill()
        admin, client = daemon.start().admin(), daemon.connect()
        self.refused("not_found", client, "auth.code", code=first["code"])
        self.refused("unauthenticated", client, "auth.resume", token=again["token"])
        self.refused("conflict", admin, "admin.token", external="User-1", name="ann")
        self.assertRegex(admin.call("admin.token", external="2")["player"], r"^Player \d{6}$")
        daemon.ctl("account", "delete", "Ann")
        admin.call("admin.token", external="user-1", name="Ben")
        self.refused("not_found", client, "auth.code", code=again["code"])
        daemon.ctl("account", "ban", "Ben")
        self.refused("forbidden", admin, "admin.token", external="user-1")

    def test_only_named_sites_may_embed_the_page(self):
        listen = 'listen = ( { protocol = "http"; address = "127.0.0.1"; port = 0; %s } );'
        for sites, policy in (("", "'none'"), ('"https://a.example/", "http://b.example:81"',
                                               "https://a.example http://b.example:81")):
            daemon = self.daemon(listen % (sites and f"frame_ancestors = [ {sites} ];"))
            with closing(HTTPConnection("127.0.0.1", daemon.ports[0], timeout=PATIENCE)) as web:
                web.request("GET", "/")
                self.assertIn(f"frame-ancestors {policy};",
                              web.getresponse().getheader("Content-Security-Policy"))
        for site in ("*", "a.example", "https://a.example;script-src", "https://a.example/page"):
            daemon = self.daemon(listen % f'frame_ancestors = [ "{site}" ];', start=False)
            self.fails(run("turnhostd", "--check", "-c", daemon.config), "frame_ancestors")


class Programs(Case):
    def test_everybody_sees_the_mark_until_it_is_lifted(self):
        daemon = self.daemon(game())
        ann, _ = daemon.account("Ann", "g"), daemon.account("Deep", "g")

        def marks():
            return [seat.get("program") for seat in ann.call("game.state", game="g")["seats"]]

        daemon.ctl("account", "bot", "Deep")
        self.assertEqual(marks(), [None, True])
        self.assertTrue(ann.call("player.show", player="Deep")["program"])
        ann.call("game.resign", game="g")
        self.assertEqual([(row["player"], row.get("program"))
                          for row in daemon.ctl("standings", "g")["standings"]],
                         [("Deep", True), ("Ann", None)])
        daemon.ctl("account", "bot", "Deep", "--off")
        wait_until(lambda: marks() == [None, None])

    def test_a_seeker_meets_one_only_by_asking(self):
        daemon = self.daemon(RATED)
        deep, ann, ben, cat = (daemon.account(name) for name in ("Deep", "Ann", "Ben", "Cat"))
        daemon.ctl("account", "bot", "Deep")
        for player in (deep, ann, ben):
            player.call("match.seek", preset="p")
        self.assertEqual(ann.wait("match.found")["game"], ben.wait("match.found")["game"])
        cat.call("match.seek", preset="p")
        cat.call("match.seek", preset="p", bots=True)
        self.assertEqual(cat.wait("match.found")["game"], deep.wait("match.found")["game"])
