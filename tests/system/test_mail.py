"""Mail, through a real SMTP server on loopback."""

import calendar
import http.client
import re
import time

from duel import config
from harness import PASSWORD, PATIENCE, Case, wait_until
from receivers import DIRECT
from relay import Relay

LISTEN = """listen = ( { address = "127.0.0.1"; port = 0; },
                       { address = "127.0.0.1"; port = 0; protocol = "http"; } );"""


def code_in(message, kind):
    return re.search(rf"https://games.example/#/{kind}/(\S+)", message.get_content())[1]


class Mail(Case):
    def begin(self, relay=None, mail="tls = false;", settings="", gather="0s"):
        self.relay = relay or Relay(self).start()
        self.server = self.daemon(config(settings, top=LISTEN + f"""
            server = {{ name = "Café"; }};
            mail = {{ relay = "smtp://127.0.0.1:{self.relay.port}"; from = "games@example.org";
                      link = "https://games.example"; gather = "{gather}"; {mail} }};"""), **DIRECT)
        self.ann, self.ben = self.server.account("Ann"), self.server.account("Ben")

    def ask(self, address="ann@example.org"):
        self.ann.call("account.email", password=PASSWORD, address=address)

    def confirm(self, **choices):
        self.ask()
        self.ann.call("auth.confirm", code=code_in(self.relay.next(), "confirm"))
        self.ann.call("account.mail", **choices)

    def leave(self):
        before = self.server.ctl("status")["connections"]
        self.ann.close()
        wait_until(lambda: self.server.ctl("status")["connections"] < before)

    def nothing_else_was_sent(self):
        """Mail goes in order, so anything else would come before this."""
        self.ben.call("account.email", password=PASSWORD, address="ben@example.org")
        self.assertEqual(self.relay.next()["Delivered-To"], "ben@example.org")

    def test_an_address_counts_once_it_is_confirmed(self):
        self.begin()
        for address in ("ann", "a@b\r\nBcc: c@d", "a@b, c@d", "<a@b>"):
            self.refused("invalid_params", self.ann, "account.email", password=PASSWORD,
                         address=address)
        self.refused("unauthenticated", self.ann, "account.email", password="x", address="a@b.c")
        self.ask(" ann@example.org ")
        message = self.relay.next()
        self.assertEqual((message["Delivered-To"], message["Subject"], message.defects),
                         ("ann@example.org", "Café: Confirm your address", []))
        self.assertIsNone(self.ann.call("account.show")["email"])
        code = code_in(message, "confirm")
        self.server.connect().call("auth.confirm", code=code)
        self.assertEqual(self.ann.call("account.show")["email"], "ann@example.org")
        self.refused("not_found", self.ann, "auth.confirm", code=code)

    def test_a_stranger_is_asked_twice_at_most_by_all_players_together(self):
        self.begin()
        for address in ("stranger@example.org", "Stran.ger+1@example.org"):
            self.ask(address)
            self.assertNotIn("Ann", self.relay.next().get_content().split())
        self.refused("forbidden", self.ben, "account.email", password=PASSWORD,
                     address="stranger+2@EXAMPLE.org")
        self.nothing_else_was_sent()

    def test_an_invitation_a_turn_while_offline_and_a_result_are_told(self):
        self.begin()
        self.confirm()
        one = self.ben.call("game.create", preset="p", invite=["Ann"], title="To: x@y")["game"]
        message = self.relay.next()
        self.assertIn('invited by "Ben"', message.get_content())
        self.assertEqual(code_in(message, "game"), one)
        for player in (self.ben, self.ann):
            player.call("game.join", game=one)
        self.leave()
        wait_until(lambda: not self.server.ctl("show", one)["seats"][1]["online"])
        self.ben.call("game.act", game=one, turn=1, action={"row": 1, "column": 1})
        self.assertEqual(self.relay.next()["Subject"], "Café: It is your turn")
        self.ben.call("game.resign", game=one)
        self.assertIn("Your rank is 1 of 2", self.relay.next().get_content())

    def test_a_near_deadline_and_a_lapse_are_told_and_only_what_was_chosen(self):
        self.begin(settings="""missed_turns = 1;
                               timer = { max_length = "1h"; warnings = "59m59s"; };""")
        self.confirm(turn=False, invitation=False)
        self.leave()
        self.server.ctl("create", "p", "--as", "g", "--players", "Ann,Ben")
        self.assertEqual(self.relay.next()["Subject"], "Café: A deadline is near")
        self.server.ctl("end-turn", "g")
        self.assertIn("a bot plays for you", self.relay.next().get_content())

    def test_mail_that_has_waited_gives_the_deadline_as_it_is_now(self):
        self.begin(settings='timer = { max_length = "1h"; };')
        self.confirm(invitation=False)
        self.leave()
        self.relay.answer("451 come back later")
        for one in ("extended", "paused"):
            self.server.ctl("create", "p", "--as", one, "--players", "Ann,Ben")
        deadline = self.server.ctl("extend", "extended", "2d")["deadline"]
        self.server.ctl("pause", "paused")
        tries = self.server.log().count("put off")
        wait_until(lambda: self.server.log().count("put off") > tries + 1)
        self.relay.answer("250 OK")
        text = self.relay.next().get_content()
        self.assertEqual(text.count("It is your turn"), 2)
        said, = re.findall(r"ends at (.*) UTC", text)
        self.assertAlmostEqual(calendar.timegm(time.strptime(said, "%Y-%m-%d %H:%M")),
                               deadline / 1000 - 30, delta=35)

    def test_news_is_gathered(self):
        self.begin(gather="2s")
        self.confirm()
        for _ in range(6):
            self.ben.call("game.create", preset="p", invite=["Ann"])
        counts = []
        while sum(counts) < 6:
            counts.append(self.relay.next().get_content().count("invited"))
        self.assertGreater(max(counts), 1)

    def test_one_click_unsubscribes_and_a_look_at_the_link_does_not(self):
        self.begin()
        self.confirm()
        self.ben.call("game.create", preset="p", invite=["Ann"])
        message = self.relay.next()
        self.assertEqual(message["List-Unsubscribe-Post"], "List-Unsubscribe=One-Click")
        path = re.fullmatch(r"<https://games.example(/.*)>", message["List-Unsubscribe"])[1]
        for method, body, status, wanted in (("GET", None, 302, True),
                                             ("POST", "List-Unsubscribe=One-Click", 200, False)):
            web = http.client.HTTPConnection("127.0.0.1", self.server.ports[1], timeout=PATIENCE)
            self.addCleanup(web.close)
            web.request(method, path, body, {"Content-Type": "application/x-www-form-urlencoded"})
            self.assertEqual(web.getresponse().status, status)
            self.assertEqual(set(self.ann.call("account.show")["mail"].values()), {wanted})
        self.ben.call("game.create", preset="p", invite=["Ann"])
        self.nothing_else_was_sent()

    def test_a_password_is_reset_once_and_nobody_learns_who_has_an_account(self):
        self.begin()
        self.confirm()
        client = self.server.connect()
        codes = []
        for name in (" ANN@example.org", "ann", "Ann"):
            self.assertEqual(client.call("auth.forgot", name=name), {})
            codes.append(code_in(self.relay.next(), "reset"))
        for name in ("Nobody", "Ben", "nobody@example.org", "Ann"):
            self.assertEqual(client.call("auth.forgot", name=name), {})
        self.nothing_else_was_sent()
        client.call("auth.reset", code=codes[-1], password="battery staple")
        self.assertEqual(self.ann.wait("auth.ended")["reason"], "password")
        for code in codes:
            self.refused("not_found", client, "auth.reset", code=code, password="yet another")
        client.call("auth.login", name="Ann", password="battery staple")

    def test_mail_outlasts_a_relay_that_is_down_and_a_crash(self):
        self.begin(Relay(self))
        self.ask()
        wait_until(lambda: "trying again in 1 s" in self.server.log())
        self.server.kill()
        self.relay.start()
        self.server.start(**DIRECT)
        self.assertEqual(self.relay.next()["To"], "ann@example.org")

    def test_a_refusal_for_now_is_tried_again_and_one_for_good_is_dropped(self):
        self.begin()
        self.relay.answer("550 no such user")
        self.ask("gone@example.org")
        wait_until(lambda: "mail to Ann is dropped" in self.server.log())
        self.relay.answer("451 come back later")
        self.ask()
        wait_until(lambda: "mail to Ann is put off" in self.server.log())
        self.relay.answer("250 OK")
        self.assertEqual(self.relay.next()["To"], "ann@example.org")

    def test_the_relay_is_verified_and_the_password_stays_out_of_the_log(self):
        relay = Relay(self, tls=True).start()
        (relay.folder / "password").write_bytes(b"secret\r\n")
        login = f'user = "games"; password_file = "{relay.folder}/password";'
        for other, mail in ((relay, login), (Relay(self).start(), "")):
            self.begin(other, mail)
            self.ask()
            wait_until(lambda: "trying again" in self.server.log())
            self.assertEqual(list(other.folder.glob("*.eml")), [])
        self.begin(relay, login + f'ca_file = "{relay.folder}/certificate";')
        self.ask()
        self.assertEqual(relay.next()["To"], "ann@example.org")
        self.assertNotIn("secret", self.server.log())
