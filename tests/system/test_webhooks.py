"""Webhooks, against mocks on loopback that answer as Discord and Slack document."""

import hashlib
import hmac
import queue
import re

from harness import PATIENCE, STURDY, Case, Daemon, game, wait_until
from receivers import DIRECT, serve


class Webhooks(Case):
    def begin(self, hook, settings=STURDY, script=()):
        self.mock = serve(self, script)
        url = f"http://127.0.0.1:{self.mock.server_port}"
        self.hooks = f'webhooks = ( {{ url = "{url}{hook} }} );'
        return self.daemon(game(settings) + self.hooks, **DIRECT)

    def next(self):
        return self.mock.posts.get(timeout=PATIENCE)

    def test_a_private_game_is_posted_only_by_a_hook_that_names_it(self):
        mock = serve(self)
        url = f"http://127.0.0.1:{mock.server_port}"
        running = 'ruleset = "arena"; start = "now";'
        daemon = self.daemon(f"""presets = ( {{ name = "locked"; {running} password = "x"; }},
                {{ name = "hidden"; {running} unlisted = true; }}, {{ name = "open"; {running} }} );
            webhooks = ( {{ url = "{url}/all"; secret = "s"; }},
                {{ url = "{url}/named"; secret = "s"; games = ["hidden", "open"]; }} );""",
                             **DIRECT)
        for name in ("locked", "hidden", "open"):
            daemon.ctl("create", name, "--as", name)
        games = []
        while games.count("open") < 2:
            games.append(mock.posts.get(timeout=PATIENCE)[1]["game"])
        self.assertCountEqual(games, ["hidden", "open", "open"])

    def test_a_secret_turn_names_nobody(self):
        self.mock = serve(self)
        self.daemon(f"""games = ( {{ name = "g"; ruleset = "werewolf"; seats = 5; }} );
            webhooks = ( {{ url = "http://127.0.0.1:{self.mock.server_port}"; secret = "s"; }} );""",
                    **DIRECT).players(5)
        post = self.next()[1]
        self.assertEqual((post["event"], post["waiting"], post["waiting_for"]),
                         ("turn_started", 0, []))

    def test_json_is_signed_and_tells_who_is_late_and_who_won(self):
        daemon = self.begin('/x"; secret = "s3"; link = "https://example.org/games";',
                            'timer = { max_length = "1h"; warnings = "59m58s"; };')
        ann, ben = daemon.players(2)
        ann.call("game.finish", game="g", turn=1)
        _, started, raw, headers, _ = self.next()
        self.assertEqual(headers["X-Turnhost-Signature"],
                         "sha256=" + hmac.new(b"s3", raw, hashlib.sha256).hexdigest())
        self.assertEqual((started["event"], started["waiting_for"], started["link"]),
                         ("turn_started", ["p1", "p2"], "https://example.org/games/#/game/g"))
        warning = self.next()[1]
        self.assertEqual((warning["event"], warning["deadline"]), ("warning", started["deadline"]))
        self.assertIn("p2", warning["waiting_for"])
        ben.call("game.resign", game="g")
        self.assertEqual(self.next()[1]["winners"], ["p1"])

    def test_the_end_is_told_with_its_result(self):
        daemon = self.begin('/x"; secret = "s"; events = "game_over";')
        daemon.players(2)[0].call("game.resign", game="g")
        result = self.next()[1]["result"]
        self.assertEqual((result["reason"], [seat["rank"] for seat in result["seats"]]),
                         ("resignation", [2, 1]))

    def test_a_halt_is_told_and_only_what_was_asked_for(self):
        daemon = self.begin('/x"; secret = "s"; events = "Game-Halted"; games = "t";', STURDY + """
            }, { name = "t"; ruleset = "t"; seats = 1;
                 script = { t = "return { go = function() error() end }"; };""")
        daemon.players(2)
        daemon.guest("Ann", "t").call("game.finish", game="t", turn=1)
        post = self.next()[1]
        self.assertEqual((post["event"], post["game"], post["id"]), ("game_halted", "t", 1))

    def test_a_name_never_becomes_a_mention_and_429_is_obeyed(self):
        limited = {"discord": (429, {"Retry-After": 2}, '{"retry_after": 1.5, "global": false}'),
                   "slack": (429, {"Retry-After": 2}, "rate_limited")}
        for kind, key, wait in [("discord", "content", 1.5), ("slack", "text", 2)]:
            daemon = self.begin(f'/{kind}"; format = "{kind}";', 'seats = 3; title = "@here";',
                                [limited[kind]])
            for name in ("@everyone <@123> <@&4>", "<!channel> <#C1>", "[a](http://b.cd)"):
                daemon.guest(name, "g")
            first, (status, body, *_, when) = self.next(), self.next()
            self.assertGreaterEqual(when - first[-1], wait)
            self.assertLess(status, 300)
            self.assertIn("everyone", body[key])
            self.assertNotRegex(body[key], r"@[a-z&\d]|<[@!#]|://")
            self.assertEqual(body.get("allowed_mentions", {"parse": []}), {"parse": []})
            self.assertEqual("allowed_mentions" in body, kind == "discord")

    def test_messages_outlast_an_outage_and_a_crash_in_order(self):
        daemon = self.begin('/token"; secret = "s";')
        self.mock.outage = (503, {}, "")
        daemon.players(2)
        daemon.ctl("end-turn", "g")
        tries = [self.next() for _ in range(2)]
        self.assertGreaterEqual(tries[1][-1] - tries[0][-1], 1)
        wait_until(lambda: "webhooks[0]: status 503; trying again in 2 s" in daemon.log())
        self.assertNotIn("token", daemon.log())
        daemon.kill()
        self.mock.outage, self.mock.posts = None, queue.Queue()
        daemon.start(**DIRECT)
        self.assertEqual([self.next()[1]["turn"] for _ in range(2)], [1, 2])

    def test_a_refusal_is_dropped_and_a_receiver_that_hangs_stalls_nothing(self):
        daemon = self.begin('/x"; secret = "s";', script=[(404, {}, "no_service")])
        daemon.players(2)
        wait_until(lambda: "refused with status 404" in daemon.log())
        self.mock.open.clear()
        daemon.ctl("end-turn", "g")
        self.assertEqual([self.next()[1]["turn"] for _ in range(2)], [1, 2])
        self.assertEqual(daemon.ctl("end-turn", "g")["turn"], 3)

    def test_pauses_extensions_lapses_and_rollbacks_are_told_to_one_who_asks(self):
        daemon = self.begin("""/x"; secret = "s";
            events = ["paused", "resumed", "extended", "lapsed", "rolled_back"];""",
                            STURDY + 'missed_turns = 1; timer = { max_length = "1h"; };')
        ann, _ = daemon.players(2)
        for command in ("pause g", "resume g", "extend g 1m"):
            daemon.ctl(*command.split())
        self.assertEqual([self.next()[1]["event"] for _ in range(3)],
                         ["paused", "resumed", "extended"])
        ann.call("game.finish", game="g", turn=1)
        daemon.ctl("end-turn", "g")
        lapse = self.next()[1]
        self.assertEqual((lapse["event"], lapse["players"]), ("lapsed", ["p2"]))
        daemon.ctl("rollback", "g", 1)
        self.assertIn("rolled_back", (self.next()[1]["event"] for _ in range(2)))

    def test_ids_are_not_used_again_after_a_restore(self):
        daemon = self.begin('/x"; secret = "s";')
        daemon.players(2)
        self.next()
        daemon.ctl("backup", daemon.folder / "copy")
        daemon.ctl("end-turn", "g")
        used = self.next()[1]["id"]
        daemon.stop()
        restored = Daemon(self.folder(), game(STURDY) + self.hooks)
        self.addCleanup(restored.stop)
        restored.state.mkdir()
        (daemon.folder / "copy").rename(restored.state / "turnhost.db")
        restored.start(**DIRECT).ctl("end-turn", "g")
        restored.ctl("end-turn", "g")
        while (post := self.next()[1])["turn"] != 3:
            before = post
        self.assertGreater(before["id"], used)

    def test_the_end_of_a_repeating_game_links_to_the_game_that_was_played(self):
        daemon = self.begin('/x"; secret = "s"; events = "game_over"; link = "https://a.example";',
                            "repeat = true;")
        ann, _ = daemon.players(2)
        ann.call("game.resign", game="g")
        kept_as = ann.wait("game.over")["kept_as"]
        self.assertEqual(self.next()[1]["link"], f"https://a.example/#/game/{kept_as}")

    def test_a_continue_and_then_nothing_is_no_delivery(self):
        daemon = self.begin('/x"; secret = "s";', script=[(100, {}, "")])
        daemon.players(2)
        self.assertEqual([self.next()[1]["turn"] for _ in range(2)], [1, 1])

    def test_slack_gets_no_markup_and_discord_is_asked_for_its_verdict(self):
        daemon = self.begin('/slack"; format = "slack";')
        for name in ("*bold* ~gone~", "`code` _slant_"):
            daemon.guest(name, "g")
        self.assertNotRegex(self.next()[1]["text"], "[*~`_]")
        self.begin('/api/webhooks/1/t"; format = "discord";').players(2)
        self.next()
        self.assertEqual(self.mock.paths, ["/api/v10/webhooks/1/t?wait=true"])

    def test_the_backlog_of_a_slow_receiver_is_bounded(self):
        daemon = self.begin('/x"; secret = "s"; events = "extended";', STURDY + """
                            timer = { max_length = "1h"; };""")
        daemon.players(2)
        self.mock.open.clear()
        # Connections share commits, while one alone would wait for the disk 10,500 times.
        admins = [daemon.admin() for _ in range(105)]
        for admin in admins:
            admin.send([admin.request("admin.extend", game="g", by="1s") for _ in range(100)])
        for admin in admins:
            admin.answer()
        self.mock.open.set()
        dropped = wait_until(lambda: re.search(r"gave up on (\d+) messages", daemon.log()))
        self.assertLessEqual(int(dropped[1]), 500)
