"""Clocks and hosts that treat both sides alike."""

import datetime
import os
import shutil
import time
import zoneinfo

from duel import DuelCase
from harness import STURDY, game, now_ms, wait_until

BANK = 'timer = { type = "bank"; initial = "10m"; };'
THREE = ("Ann", "Ben", "Cat")
BERLIN = 'timer = { type = "calendar"; at = "21:00"; timezone = "Europe/Berlin"; %s };'


class Clocks(DuelCase):
    def test_downtime_costs_a_bank_nothing(self):
        for kill in (False, True):
            table = self.table(BANK)
            table.mark((1, 1))
            before = table.state()["clocks"]
            table.daemon.kill() if kill else table.daemon.stop()
            stopped = now_ms()
            time.sleep(1)
            table.daemon.start()
            after = table.show()["clocks"]
            self.assertEqual(after[0], before[0])
            self.assertLessEqual(after[1], 600000)
            # No more is gone than was used up to the stop.
            self.assertGreaterEqual(after[1], 600000 - (stopped - table.show()["began"]) - 5)

    def test_after_a_restart_the_banks_wait_for_everybody(self):
        table = self.table(STURDY + BANK, ruleset="arena")
        table.restart()
        before = table.call(1, "game.join")["clocks"]
        time.sleep(0.05)
        self.assertEqual(table.state()["clocks"], before)
        table.call(2, "game.join")
        wait_until(lambda: table.state()["clocks"][1] < before[1])

    def test_nobody_loses_by_absence_in_the_grace_after_a_restart(self):
        table = self.table('away_after = "200ms"; on_away = "resign";')
        table.restart()
        table.call(1, "game.join")
        time.sleep(0.4)
        self.assertEqual(table.state()["status"], "running")

    def test_a_bank_that_has_lost_the_game_stays_empty(self):
        table = self.table(STURDY + 'seats = 3; timer = { type = "bank"; initial = "2s"; };',
                           THREE, ruleset="arena")
        table.daemon.ctl("pause", table.id)
        for seat in (1, 2):
            table.call(seat, "game.finish", turn=1)
        table.daemon.ctl("resume", table.id)
        self.assertEqual(table.wait(1, "turn.started", turn=2)["clocks"][2], 0)

    def test_a_countdown_that_begins_in_a_pause_is_announced(self):
        table = self.table(STURDY + """timer = { type = "threshold"; percent = 50; grace = "30s";
                                                 max_length = "1h"; };""", ruleset="arena")
        table.daemon.ctl("pause", table.id)
        table.call(1, "game.finish", turn=1)
        self.assertEqual(table.wait(2, "turn.deadline", reason="threshold")["left"], 30000)
        table.restart()
        self.assertEqual(table.state(2)["deadline_reason"], "threshold")

    def test_a_new_player_has_time_to_look(self):
        table = self.table('timer = { max_length = "1m"; };')
        table.daemon.guest("Cat")
        deadline = table.state()["deadline"]
        time.sleep(0.05)
        state = table.daemon.ctl("seat", table.id, 1, "Cat")
        self.assertGreater(state["deadline"], deadline)
        self.assertEqual(table.wait(2, "turn.deadline")["reason"], "seat")

    def test_days_keep_the_hour(self):
        daemon = self.daemon(game(STURDY + BERLIN % ""))
        daemon.players(2)
        for _ in range(4):
            deadline = daemon.ctl("extend", "g", "100d")["deadline"]
            local = datetime.datetime.fromtimestamp(deadline / 1000,
                                                    zoneinfo.ZoneInfo("Europe/Berlin"))
            self.assertEqual((local.hour, local.minute), (21, 0))

    def test_a_reload_says_that_a_skipped_day_keeps_its_deadline(self):
        daemon = self.daemon(game(STURDY + BERLIN % 'min_length = "1h";'))
        daemon.players(2)
        deadline = daemon.ctl("show", "g")["deadline"]
        day = datetime.datetime.fromtimestamp(deadline / 1000, datetime.timezone.utc).date()
        daemon.configure(game(STURDY + BERLIN % f'min_length = "1h"; skip = "{day}";'))
        self.assertIn("turnhostctl extend g", daemon.ctl_text("reload").stdout)
        self.assertEqual(daemon.ctl("show", "g")["deadline"], deadline)

    def without_its_zone(self):
        table = self.table(STURDY + BERLIN % "", ruleset="arena")
        table.daemon.kill()
        table.daemon.configure("")
        self.zones = self.folder()
        shutil.copy("/usr/share/zoneinfo/UTC", self.zones)
        table.daemon.start(env=os.environ | {"TZDIR": str(self.zones)})
        self.assertRegex(table.show()["fault"], "Europe/Berlin.*tzdata")
        self.fails(table.daemon.ctl_text("resume", table.id), "Europe/Berlin")
        return table

    def test_a_game_whose_zone_has_gone_halts_and_goes_on_at_a_start_that_has_it(self):
        table = self.without_its_zone()
        table.daemon.stop()
        table.daemon.start()
        wait_until(lambda: table.daemon.ctl("games")["games"][0]["status"] == "running")
        self.assertIsNotNone(table.daemon.ctl("end-turn", table.id)["deadline"])
        table.daemon.ctl("verify", table.id)

    def test_also_when_the_zone_goes_and_returns_while_the_server_runs(self):
        table = self.without_its_zone()
        zone = shutil.copytree("/usr/share/zoneinfo/Europe", self.zones / "Europe")
        self.assertEqual(table.daemon.ctl("resume", table.id)["status"], "running")
        zone.rename(self.zones / "gone")
        table.daemon.ctl_text("end-turn", table.id)
        self.assertEqual(table.show()["status"], "halted")
        (self.zones / "gone").rename(zone)
        self.assertIsNotNone(wait_until(lambda: table.show()["deadline"]))

    def test_resuming_all_leaves_a_game_that_was_paused_by_itself(self):
        daemon = self.daemon(game('seats = 0; bots = 2; }, { name = "x"; ruleset = "arena";'
                                  "seats = 0; bots = 2;"))
        for words in (("pause", "x"), ("pause", "--all"), ("resume", "--all")):
            daemon.ctl(*words)
        self.assertEqual([one["paused"] for one in daemon.ctl("games")["games"]], [False, True])


class Hosts(DuelCase):
    def hosted(self):
        return self.table(STURDY + 'seats = 3; away_after = "200ms"; hosted = true;', THREE,
                          ruleset="arena")

    def test_the_role_passes_on_and_is_announced(self):
        for lose in (lambda table: table.call(1, "game.resign"),
                     lambda table: table.players[0].close(),
                     lambda table: table.daemon.ctl("kick", table.id, "Ann")):
            table = self.hosted()
            table.call(1, "game.pause")
            lose(table)
            table.wait(3, "game.host", host="Ben")
            table.call(2, "game.resume")
            self.assertFalse(table.state(2)["paused"])

    def test_a_creator_who_leaves_the_lobby_is_no_longer_its_host(self):
        table = self.table("seats = 3; hosted = true;", ruleset="arena")
        table.call(1, "game.leave")
        table.wait(2, "game.host", host="Ben")

    def test_a_kicked_creator_steers_no_more(self):
        table = self.hosted()
        table.daemon.ctl("kick", table.id, "Ann")
        table.restart()
        self.assertEqual(table.refusal(1, "game.end_turn", turn=1), "forbidden")

    def test_only_an_admin_lifts_the_pause_of_an_admin(self):
        table = self.hosted()
        table.call(1, "game.pause")
        table.daemon.ctl("pause", table.id)
        self.assertEqual(table.refusal(1, "game.resume"), "forbidden")
        self.assertFalse(table.daemon.ctl("resume", table.id)["paused"])

    def test_nobody_resumes_a_game_while_all_are_paused(self):
        table = self.hosted()
        table.call(1, "game.pause")
        table.daemon.ctl("pause", "--all")
        self.assertEqual(table.refusal(1, "game.resume"), "forbidden")
        self.assertEqual(list(table.daemon.ctl("resume", "--all")["refused"]), [table.id])
        table.call(1, "game.resume")

    def test_a_game_whose_host_paused_it_and_left_is_not_stuck(self):
        table = self.table("hosted = true;")
        table.call(1, "game.pause")
        self.assertEqual(table.refusal(2, "game.resume"), "forbidden")
        table.players[0].close()
        wait_until(lambda: not table.state(2)["seats"][0]["online"])
        table.call(2, "game.resume")
