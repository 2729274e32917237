"""What a config leaves unsaid, and the ways out when an opponent vanishes."""

import re
import time

from duel import DuelCase, Table, config, ranks
from harness import SOURCE, STURDY, run, wait_until

KEYS = ("hosted", "forfeit", "on_lapse", "on_away", "play_on", "abandon_after")
BLITZ = 'timer = { type = "bank"; initial = "300ms"; };'


class Defaults(DuelCase):
    def values(self, table):
        entry = table.daemon.ctl("export", table.id)["snapshot"]["entry"]
        return tuple(entry[key] for key in KEYS)

    def test_they_suit_strangers(self):
        self.assertEqual(self.values(self.table()), (False, True, "bot", "bot", True, "4w"))

    def test_a_choice_of_more_seats_takes_the_host_away(self):
        daemon = self.daemon(config("seats = 1; bots = 1; choices = { seats = [1, 2]; "
                                    "bots = [0, 1]; };"))
        ann = daemon.guest("Ann")
        for seats, host in ((1, "Ann"), (2, None)):
            one = ann.call("game.create", preset="p", options={"seats": seats})["game"]
            self.assertEqual(daemon.ctl("show", one)["host"], host)

    def test_a_solo_game_is_hosted_and_a_key_wins_however_it_is_spelled(self):
        table = self.table('seats = 1; bots = 1; Play-On = false; ON_AWAY = "Resign";', ["Ann"])
        self.assertEqual(self.values(table)[:5], (True, True, "bot", "resign", False))

    def test_a_game_keeps_the_values_that_it_got(self):
        table = self.table("hosted = true;")
        table.daemon.configure(config())
        table.restart()
        self.assertEqual(table.state()["host"], "Ann")

    def test_the_creator_cannot_end_the_turns_of_an_opponent(self):
        table = self.table()
        table.mark((1, 1))
        self.assertEqual(table.refusal(1, "game.end_turn", turn=2), "forbidden")
        self.assertIsNone(table.state()["host"])

    def test_an_unknown_key_at_the_top_points_to_the_changes(self):
        daemon = self.daemon("edition = 2;", start=False)
        self.fails(run("turnhostd", "--check", "--config", daemon.config),
                   ":1: edition: unknown key", "turnhost-changes(7)")

    def test_every_shipped_preset_has_a_way_out(self):
        for name in ("lan.conf", "persistent.conf", "debian/turnhostd.conf",
                     "authoring/template.conf"):
            text = (SOURCE / "conf" / name).read_text()
            presets = re.split(r"\n  \{", text[text.index("\npresets"):])[1:]
            self.assertTrue(presets)
            for preset in presets:
                self.assertRegex(preset, r'seats = 1;|away_after|missed_turns|"bank"', name)

    def test_a_leading_zero_is_no_octal(self):
        table = self.table("seats = 010;", ruleset="arena")
        self.assertEqual(table.state()["free"], 8)

    def test_hints(self):
        for text, hint in (
                ('listen = ( { host = "127.0.0.1"; port = 0; } );', "address"),
                ('listen = ( { protocol = "https"; port = 0; } );', "tls"),
                (config(ruleset="conqest"), 'did you mean "conquest"'),
                (config('start = "2027-01-04 18:00";'), "start_at"),
                (config('timer = { every = "1d"; };'), 'type = "calendar"'),
                (config('timer = { type = "calendar"; timezone = "Mars/Base"; };'), "tzdata")):
            daemon = self.daemon(text, start=False)
            self.fails(run("turnhostd", "--check", "--config", daemon.config), hint)


class Absence(DuelCase):
    def test_an_empty_bank_loses(self):
        table = self.table(BLITZ)
        over = table.wait(2, "game.over")
        self.assertEqual((over["winners"], ranks(over["result"])), ([2], ("timeout", [2, 1])))
        self.assertEqual([(e["seat"], e["reason"]) for e in table.history()
                          if e["type"] == "resigned"], [(1, "timeout")])
        self.assertEqual(table.state()["clocks"], [0, 300])
        table.restart()
        self.assertEqual(table.state()["clocks"], [0, 300])

    def test_without_forfeit_it_only_ends_the_turn(self):
        table = self.table(BLITZ + STURDY + "forfeit = false;", ruleset="arena")
        table.wait(1, "turn.started", turn=3)
        self.assertEqual(table.state()["status"], "running")

    def test_a_lapse_can_resign(self):
        table = self.table('missed_turns = 2; on_lapse = "resign";'
                           'mode = "sequential"; timer = { max_length = "50ms"; };' + STURDY,
                           ruleset="arena")
        self.assertEqual(table.wait(2, "game.over")["result"]["reason"], "timeout")
        self.assertEqual([e["missed"] for e in table.history() if e["type"] == "lapsed"], [2])

    def test_absence_can_resign_but_only_once_the_game_awaits_the_seat(self):
        table = self.table('away_after = "100ms"; on_away = "resign";')
        table.players[1].close()
        wait_until(lambda: not table.state()["seats"][1]["online"])
        time.sleep(0.3)
        table.mark((1, 1))
        self.assertEqual(ranks(table.wait(1, "game.over")["result"]), ("timeout", [1, 2]))

    def test_a_bot_plays_for_one_who_is_away_until_they_return(self):
        table = self.table('away_after = "100ms";')
        table.players[1].close()
        table.mark((1, 1))
        wait_until(lambda: "O" in sum(table.state()["view"]["board"], []))
        self.assertEqual(table.state()["seats"][1]["control"], "ruleset")
        ben = table.daemon.resume(table.players[1])
        self.assertEqual(ben.call("game.join", game=table.id)["seats"][1]["control"], "player")

    def test_turns_pass_for_a_follower_whom_a_bot_plays_for(self):
        table = self.table(STURDY + "seats = 1; bots = 1;", ["Ann"], ruleset="arena")
        table.call(1, "game.autopilot", on=True)
        began = [table.wait(1, "turn.started", turn=turn)["began"] for turn in (2, 3)]
        self.assertGreaterEqual(began[1] - began[0], 999)

    def test_a_deserted_game_is_abandoned(self):
        table = self.table('abandon_after = "300ms";')
        time.sleep(0.5)
        self.assertEqual(table.show()["status"], "running")
        table.daemon.hang_up()
        result = wait_until(lambda: table.show()["result"])
        self.assertEqual(ranks(result), ("abandoned", [None, None]))

    def test_also_if_it_was_followed_when_the_server_was_killed(self):
        table = self.table('abandon_after = "300ms";')
        table.daemon.kill()
        table.daemon.start()
        wait_until(lambda: table.daemon.ctl("games")["games"][0]["result"])

    def test_but_not_a_paused_one_a_solo_one_or_one_of_the_config(self):
        settings = 'ruleset = "tictactoe.lua"; abandon_after = "200ms";'
        daemon = self.daemon(f"""games = ( {{ name = "g"; {settings} }} );
            presets = ( {{ name = "p"; {settings} }},
                        {{ name = "solo"; seats = 1; bots = 1; {settings} }} );""")
        paused, deserted = Table(daemon), Table(daemon, ("Cat", "Dan"))
        daemon.ctl("pause", paused.id)
        solo = daemon.players(2)[0].call("game.create", preset="solo")["game"]
        daemon.guest("Eve", solo)
        for client in sorted(daemon.clients, key=lambda client: client in deserted.players):
            client.close()
        wait_until(lambda: deserted.show()["result"])
        self.assertEqual([daemon.ctl("show", name)["status"] for name in ("g", paused.id, solo)],
                         ["running"] * 3)
