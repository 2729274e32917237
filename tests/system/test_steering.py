"""What admins and hosts can do to a game, and stand-ins."""

import re
import subprocess

from harness import BUILD, PATIENCE, STURDY, Case, game, run

HOUR = 'timer = { type = "basic"; length = "1h"; };'
PRESET = f"""presets = ( {{ name = "p"; ruleset = "arena"; seats = 3; hosted = true;
                           {HOUR} {STURDY} }} );"""


def acts(client, name="g"):
    return [(e["act"], e["by"]) for e in client.history(name) if e["type"] == "admin"]


class Admins(Case):
    def test_every_act_is_in_the_history(self):
        daemon = self.daemon(PRESET)
        self.assertEqual(daemon.ctl("create", "p", "--as", "g", "--title", "T")["title"], "T")
        self.fails(daemon.ctl_text("create", "p", "--as", "g"), "already")
        self.fails(daemon.ctl_text("start", "g"), "Nobody has joined")
        ann, _ = daemon.players(2)
        for command in (
            "start g",
            "pause g",
            "resume g",
            "extend g 1 hour",
            "end-turn g",
            "say g back in five",
            "save g s",
            "seat g 2 --ruleset",
            "load s",
                "kick g p2"):
            daemon.ctl(*command.split())
        self.assertEqual([act for act, _ in acts(ann)],
                         "create start pause resume extend end_turn say seat load kick".split())
        self.assertIn("back in five", [event.get("text") for event in ann.history("g")])
        daemon.ctl("verify", "g")

    def test_a_seat_goes_to_a_replacement_and_its_secrets_with_it(self):
        daemon = self.daemon(game(STURDY))
        ann, ben = daemon.players(2)
        cat = daemon.guest("Cat")
        cat.call("game.watch", game="g")
        ben.call("game.act", game="g", turn=1, action={"type": "guard"})
        self.fails(daemon.ctl_text("seat", "g", 2, "p1"), "has a seat in this game already")
        self.fails(daemon.ctl_text("seat", "g", 2, "nobody"), "There is no player")
        daemon.ctl("seat", "g", 2, "cat")
        state = ben.wait("game.reset")["state"]
        self.assertEqual((state["seat"], state["view"]["orders"]), (None, []))
        self.refused("not_your_turn", ben, "game.finish", game="g", turn=1)
        daemon.kill()
        cat = daemon.start().resume(cat)
        self.assertTrue(cat.call("game.list", mine=True)["games"][0]["your_turn"])
        self.assertEqual(len(cat.call("game.join", game="g")["view"]["orders"]), 1)
        self.assertEqual(daemon.resume(ben).call("game.list", mine=True)["games"], [])
        daemon.resume(ann).call("game.finish", game="g", turn=1)

    def test_one_who_is_kicked_holds_nobody_up_and_cannot_come_back(self):
        daemon = self.daemon(game(STURDY + "seats = 3;"))
        daemon.players(2)
        self.assertEqual(daemon.ctl("kick", "g", "P2")["free"], 2)
        ann, ben = daemon.guest("Ann", "g"), daemon.guest("Ben", "g")
        ann.call("game.finish", game="g", turn=1)
        daemon.ctl("kick", "g", "p1")
        self.assertEqual(daemon.ctl("kick", "g", "Ben")["turn"], 2)
        self.refused("conflict", ben, "game.join", game="g")

    def test_a_deleted_game_is_gone_for_its_players(self):
        daemon = self.daemon(PRESET)
        daemon.ctl("create", "p", "--as", "g")
        ann = daemon.guest("Ann", "g")
        daemon.ctl("delete", "g")
        ann.wait("game.deleted", game="g")
        self.refused("not_found", ann, "game.state", game="g")
        self.assertEqual(daemon.ctl("create", "p", "--as", "g")["seats"], [])
        self.assertEqual(acts(ann), [("create", "admin")])

    def test_all_games_at_once(self):
        daemon = self.daemon(game(f"""seats = 0; bots = 2; {HOUR} }},
            {{ name = "open"; ruleset = "arena"; seats = 0; bots = 2; }},
            {{ name = "lobby"; ruleset = "arena";"""))
        self.assertEqual(daemon.ctl("pause", "--all")["games"], ["g", "open"])
        self.assertEqual(list(daemon.ctl("extend", "--all", "1h")["refused"]), ["open"])
        self.assertGreater(daemon.ctl("show", "g")["left"], 3600000)
        daemon.ctl("resume", "--all")
        self.assertFalse(any(one["paused"] for one in daemon.ctl("games")["games"]))
        for words in (["pause"], ["pause", "g", "--all"], ["extend", "g"]):
            self.fails(daemon.ctl_text(*words), "usage", status=2)

    def test_follow_prints_a_game_to_its_end(self):
        daemon = self.daemon(game())
        ann, _ = daemon.players(2)
        with subprocess.Popen([BUILD / "turnhostctl", "-c", daemon.config, "follow", "g"],
                              stdout=subprocess.PIPE, text=True) as follower:
            follower.stdout.readline()
            ann.call("game.chat", game="g", text="secret", to=[2])
            ann.call("game.chat", game="g", text="bye")
            ann.call("game.resign", game="g")
            said = follower.stdout.read()
            self.assertEqual(follower.wait(PATIENCE), 0)
        self.assertRegex(said, r'(?s)chat seat=1 name="p1" text="bye".*game.over winners=\[2\]')
        self.assertNotIn("secret", said)

    def test_a_remote_server_takes_an_admin_account_and_its_own_certificate(self):
        daemon = self.daemon(game(HOUR) + """listen = (
            { address = "127.0.0.1"; port = 0; tls = { self_signed = true; }; },
            { address = "127.0.0.1"; port = 0; } );""")
        pin = re.search(r"fingerprint (\S+)", daemon.log())[1]
        daemon.ctl("account", "add", "boss", stdin="long enough\n")

        def remote(*words, port=0, password="long enough"):
            return run(
                "turnhostctl",
                "--server",
                f"127.0.0.1:{daemon.ports[port]}",
                "--user",
                "boss",
                *words,
                stdin=password + "\n")

        self.fails(remote("status"), "is not trusted", "--fingerprint")
        self.fails(remote("status", "--fingerprint", pin[::-1]), "another certificate")
        self.assertNotIn("boss signed in", daemon.log())
        self.fails(remote("status", "--fingerprint", pin, password="wrong"), "password is wrong")
        self.fails(remote("status", "--fingerprint", pin), "Only an admin")
        daemon.ctl("account", "admin", "boss")
        self.assertEqual(remote("say", "g", "hi", "--fingerprint", pin.lower()).returncode, 0)
        self.assertIn('"by":"boss"', daemon.log())
        self.fails(remote("backup", "x"), "must run on the server", status=2)


class Hosts(Case):
    def test_a_creator_steers_without_a_seat_and_relieves_only_the_absent(self):
        daemon = self.daemon(PRESET)
        host = daemon.guest("Host")
        name = host.call("game.create", preset="p")["game"]
        ann, ben = daemon.players(2, name)
        host.call("game.start", game=name)
        self.refused("forbidden", ann, "game.pause", game=name)
        host.call("game.end_turn", game=name, turn=1)
        self.refused("stale_turn", host, "game.end_turn", game=name, turn=1)
        self.refused("conflict", host, "game.relieve", game=name, seat=2)
        ben.call("game.leave", game=name)
        host.call("game.relieve", game=name, seat=2)
        self.assertEqual(ann.call("game.state", game=name)["awaited"], 1)
        ben.call("game.act", game=name, turn=2, action={"type": "guard"})
        self.assertEqual(ann.call("game.state", game=name)["awaited"], 2)
        self.assertEqual(acts(ann, name), [(act, "Host")
                         for act in ("start", "end_turn", "relieve")])

    def test_a_game_that_is_open_to_all_or_not_hosted_has_no_host(self):
        for settings, host in [("hosted = true;", "p1"), ("", None),
                               ('hosted = true; start = "now";', None)]:
            ann, _ = self.daemon(game(settings)).players(2)
            self.assertEqual(ann.call("game.state", game="g")["host"], host)
            (ann.call if host else ann.refusal)("game.pause", game="g")

    def test_a_stand_in_plays_the_seat_until_dismissed_but_cannot_give_it_up(self):
        daemon = self.daemon(game(STURDY))
        ann, _ = daemon.players(2)
        cat, _ = daemon.guest("Cat"), daemon.guest("Dee")
        self.refused("conflict", ann, "game.stand_in", game="g", player="p2")
        ann.call("game.stand_in", game="g", player="cat")
        daemon.stop()
        ann, cat = daemon.start().resume(ann), daemon.resume(cat)
        self.assertEqual(cat.call("game.list", mine=True)["games"][0]["seat"], 1)
        self.assertEqual(cat.call("game.join", game="g")["seats"][0]["stand_in"], "Cat")
        cat.call("game.finish", game="g", turn=1)
        self.refused("forbidden", cat, "game.resign", game="g")
        self.refused("forbidden", cat, "game.stand_in", game="g", player="Dee")
        self.refused("forbidden", cat, "game.pause", game="g")
        ann.call("game.stand_in", game="g")
        self.assertIsNone(cat.wait("game.reset")["state"]["seat"])
        self.assertEqual(cat.call("game.list", mine=True)["games"], [])
