"""Tournaments, from their making to their table."""

import csv
import io
import itertools
import random

from duel import ANN_WINS
from harness import Case, now_ms, wait_until

HOUR = 'timer = { max_length = "1h"; };'
NAMES = ["Ann", "Ben", "Cat", "Dan", "Eve", "Fay", "Gus", "Hal", "Ivy"]


def config(settings=HOUR, ruleset="tictactoe.lua"):
    return f'presets = ( {{ name = "p"; ruleset = "{ruleset}"; {settings} }} );'


class Event:
    """A tournament, whose games an admin decides."""

    def __init__(self, daemon, form, names, start=True, **params):
        self.daemon = daemon
        self.admin = daemon.admin()
        self.id = self.admin.call("tournament.create", preset="p", format=form,
                                  players=list(names) or None, **params)["tournament"]
        if start:
            self.call("start")

    def call(self, verb, client=None, **params):
        return (client or self.admin).call(f"tournament.{verb}", tournament=self.id, **params)

    def show(self):
        return self.call("show")

    def until(self, condition):
        return wait_until(lambda: condition(shown := self.show()) and shown)

    def running(self, shown=None):
        return [game for game in (shown or self.show())["games"] if game["status"] == "running"]

    def round(self, number):
        return self.running(self.until(lambda shown: shown["round"] == number))

    def decide(self, game, *winners):
        seats = [game["players"].index(name) + 1 for name in winners]
        self.admin.call("admin.end", game=game["game"], winners=seats or None, draw=not seats)

    def finish(self, choose=lambda players: [min(players)]):
        while True:
            shown = self.until(lambda s: s["status"] == "over" or self.running(s))
            if shown["status"] == "over":
                return shown
            for game in self.running(shown):
                self.decide(game, *choose(game["players"]))

    def table(self, *keys):
        return [tuple(row[key] for key in ("player", *keys)) for row in self.show()["standings"]]


def pairs(shown):
    return [pair for game in shown["games"]
            for pair in itertools.combinations(sorted(game["players"]), 2)]


class EventCase(Case):
    def event(self, form, count, settings=HOUR, ruleset="tictactoe.lua", **params):
        daemon = self.daemon(config(settings, ruleset))
        self.players = {name: daemon.guest(name) for name in NAMES[:count]}
        return Event(daemon, form, self.players, **params)


class Formats(EventCase):
    def test_in_a_round_robin_all_meet_once_and_go_first_as_often(self):
        event = self.event("Round Robin", 5, title="Spring")
        game = event.running()[0]
        first, second = (self.players[name] for name in game["players"])
        self.assertEqual(first.wait("tournament.paired"),
                         {"tournament": event.id, "round": 1, "game": game["game"]})
        state = first.call("game.join", game=game["game"])
        self.assertEqual((state["title"], state["tournament"], state["your_turn"]),
                         ("Spring, round 1", event.id, True))
        self.refused("forbidden", second, "game.propose", game=game["game"], kind="pause")
        shown = event.finish()
        self.assertCountEqual(pairs(shown), itertools.combinations(NAMES[:5], 2))
        self.assertCountEqual([game["players"][0] for game in shown["games"]], NAMES[:5] * 2)
        self.assertEqual((shown["round"], shown["winners"]), (5, ["Ann"]))
        self.assertEqual(event.table("rank", "points"),
                         [(name, place + 1, 4 - place) for place, name in enumerate(NAMES[:5])])

    def test_a_late_entrant_meets_all_who_are_left(self):
        event = self.event("round_robin", 4)
        event.call("join", event.daemon.guest("Eve"))
        event.call("leave", self.players["Dan"])
        shown = event.finish()
        self.assertCountEqual(pairs(shown), [("Ann", "Dan"), *itertools.combinations(
            ["Ann", "Ben", "Cat", "Eve"], 2)])

    def test_a_swiss_breaks_ties_by_buchholz_and_then_sonneborn_berger(self):
        chance = random.Random(1)
        event = self.event("swiss", 9, rounds=5)
        shown = event.finish(lambda players: chance.sample(players, chance.choice([0, 1, 1])))
        byes = [bye["player"] for bye in shown["byes"]]
        self.assertEqual((len(set(pairs(shown))), len(set(byes))), (20, 5))
        met = {name: [(game["players"][1 - seat], game["points"][seat]) for game in shown["games"]
                      for seat in (0, 1) if game["players"][seat] == name] for name in NAMES}
        points = {name: sum(got for _, got in met[name]) + byes.count(name) for name in NAMES}
        merit = {name: (points[name], sum(points[other] for other, _ in met[name]),
                        sum(points[other] * got for other, got in met[name])) for name in NAMES}
        self.assertCountEqual(
            event.table("rank", "points", "buchholz", "sonneborn_berger"),
            [(name, 1 + sum(other > own for other in merit.values()), *own)
             for name, own in merit.items()])

    def test_a_knockout_is_seeded_by_rating(self):
        daemon = self.daemon(config(HOUR + "rated = true;"))
        players = {name: daemon.account(name) for name in NAMES[:5]}
        game = daemon.ctl("create", "p", "--players", "Eve,Ann")["game"]
        for turn, (row, column) in enumerate(ANN_WINS, 1):
            players["Eve" if turn % 2 else "Ann"].call(
                "game.act", game=game, turn=turn, action={"row": row, "column": column})
        event = Event(daemon, "knockout", players)
        self.assertEqual(sorted(event.table("seed"), key=lambda row: row[1]),
                         list(zip(["Eve", "Ben", "Cat", "Dan", "Ann"], range(1, 6))))
        self.refused("conflict", daemon.account("Fay"), "tournament.join", tournament=event.id)
        shown = event.finish()
        self.assertEqual(pairs(shown),
                         [("Ann", "Dan"), ("Ann", "Eve"), ("Ben", "Cat"), ("Ann", "Ben")])
        self.assertEqual(event.table("rank"),
                         [("Ann", 1), ("Ben", 2), ("Eve", 3), ("Cat", 3), ("Dan", 5)])

    def test_a_knockout_replays_a_draw_twice_with_the_seats_swapped(self):
        shown = self.event("knockout", 2).finish(lambda _: [])
        self.assertEqual([game["players"] for game in shown["games"]],
                         [["Ann", "Ben"], ["Ben", "Ann"], ["Ann", "Ben"]])
        self.assertEqual(shown["winners"], ["Ann"])

    def test_tables_of_three_have_no_repeats_and_score_by_place(self):
        event = self.event("round_robin", 9, HOUR + "seats = 3;", "arena")
        shown = event.finish()
        self.assertCountEqual(pairs(shown), itertools.combinations(NAMES, 2))
        self.assertEqual(sorted(shown["games"][0]["points"]), [0.5, 0.5, 2])
        self.assertEqual(event.table("points")[0], ("Ann", 8))

    def test_at_tables_all_meet_and_sit_out_as_often(self):
        for count, seats, rounds in ((7, 3, 7), (4, 3, 4), (5, 3, 5), (5, 4, 5), (7, 4, 7),
                                     (8, 3, 8), (6, 4, 3)):
            with self.subTest(count=count, seats=seats):
                shown = self.event("round_robin", count, HOUR + f"seats = {seats};",
                                   "arena").finish()
                self.assertEqual(set(pairs(shown)), set(itertools.combinations(NAMES[:count], 2)))
                self.assertCountEqual([bye["player"] for bye in shown["byes"]],
                                      NAMES[:count] * (rounds * (count % seats) // count))
                self.assertNotIn("ended_early", shown)

    def test_in_a_round_robin_of_teams_all_are_partners_once(self):
        for count in (4, 5, 8, 9):
            with self.subTest(count=count):
                event = self.event("round_robin", count, HOUR, "spades")
                games = event.finish()["games"]
                self.assertCountEqual([tuple(sorted(game["players"][first::2]))
                                       for game in games for first in (0, 1)],
                                      itertools.combinations(NAMES[:count], 2))
        self.assertRegex(event.daemon.ctl_text("tournament", "show", event.id).stdout,
                         r"(?s)\nWon by Ann\.\n.* over +Ann 1 & \w+ 1, \w+ 0 & \w+ 0\n")

    def test_teams_that_sit_out_in_pairs_are_all_partners_too(self):
        shown = self.event("round_robin", 6, HOUR, "spades").finish()
        self.assertEqual({tuple(sorted(game["players"][first::2]))
                          for game in shown["games"] for first in (0, 1)},
                         set(itertools.combinations(NAMES[:6], 2)))
        self.assertCountEqual([bye["player"] for bye in shown["byes"]],
                              NAMES[:6] * (shown["round"] // 3))

    def test_a_bye_at_a_table_counts_as_opponents_with_ones_own_points(self):
        event = self.event("swiss", 4, HOUR + "seats = 3;", "arena", rounds=1)
        event.finish(lambda _: [])
        self.assertEqual(event.table("rank", "points", "buchholz"),
                         [(name, 1, 1, 2) for name in NAMES[:4]])

    def test_a_swiss_has_all_the_rounds_that_its_field_can_play_and_no_more(self):
        event = self.event("swiss", 6, start=False, rounds=9)
        self.assertIn("9 rounds need 9 players",
                      event.daemon.ctl_text("tournament", "show", event.id).stdout)
        event.call("start")
        self.assertEqual(event.show()["rounds"], 5)
        shown = event.finish()
        self.assertCountEqual(pairs(shown), itertools.combinations(NAMES[:6], 2))
        self.assertNotIn("ended_early", shown)

    def test_one_that_ends_early_says_why(self):
        for leavers, why, words in ((["Cat", "Dan"], "no_pairing", "no further round"),
                                    (["Ben", "Cat", "Dan"], "too_few_players", "too few")):
            event = self.event("swiss", 4, rounds=3)
            for name in leavers:
                event.call("leave", self.players[name])
            self.assertEqual(event.finish()["ended_early"], why)
            self.assertIn(words, event.daemon.ctl_text("tournament", "show", event.id).stdout)

    def test_a_knockout_of_tables_ends_with_a_full_one(self):
        event = self.event("knockout", 9, HOUR + "seats = 4;", "arena")
        shown = event.finish(lambda players: sorted(players)[:3 if "Ann" in players else 2])
        self.assertEqual({len(game["players"]) for game in shown["games"]}, {4})
        self.assertIn("Ann", shown["winners"])

    def test_partners_score_together_and_change(self):
        event = self.event("swiss", 4, HOUR, "spades", rounds=3)
        shown = event.finish()
        partners = [game["players"][game["players"].index("Ann") - 2] for game in shown["games"]]
        self.assertCountEqual(partners, NAMES[1:4])
        self.assertEqual(event.table("points"), [("Ann", 3), ("Ben", 1), ("Cat", 1), ("Dan", 1)])


class Absence(EventCase):
    def test_those_who_do_not_show_up_get_nothing_and_are_withdrawn(self):
        event = self.event("round_robin", 4, 'timer = { max_length = "300ms"; };')
        shown = event.until(lambda shown: shown["status"] == "over")
        self.assertEqual((shown["round"], shown["winners"]), (2, []))
        self.assertEqual(event.table("points", "withdrawn"), [(n, 0, True) for n in NAMES[:4]])
        self.assertEqual({row["wins"] for row in event.daemon.ctl("standings", "p")["standings"]},
                         {0})

    def test_one_who_has_opened_the_game_wins_without_a_move(self):
        event = self.event("swiss", 2, 'timer = { max_length = "2s"; };')
        self.players["Ben"].call("game.join", game=event.running()[0]["game"])
        shown = event.until(lambda shown: shown["status"] == "over")
        self.assertEqual([shown["games"][0][key] for key in ("players", "points", "absent")],
                         [["Ann", "Ben"], [0, 1], [1]])
        self.assertIn("Ann absent, Ben 1",
                      event.daemon.ctl_text("tournament", "show", event.id).stdout)

    def test_a_game_that_never_waited_for_a_player_does_not_count_against_them(self):
        event = self.event("swiss", 2, 'timer = { max_length = "200ms"; };')
        event.until(lambda shown: shown["status"] == "over")
        self.assertEqual([self.players["Ann"].call("player.show", player=name)["recent_games"]
                          for name in self.players], [1, 0])

    def test_nobody_else_plays_a_seat_and_one_who_is_kicked_loses(self):
        event = self.event("swiss", 2)
        event.daemon.guest("Zed")
        game, ann = event.running()[0]["game"], self.players["Ann"]
        ann.call("game.join", game=game)
        for client, method, params in ((ann, "game.autopilot", {"on": True}),
                                       (ann, "game.stand_in", {"player": "Zed"}),
                                       (event.admin, "admin.seat", {"seat": 1, "player": "Zed"}),
                                       (event.admin, "admin.seat", {"seat": 1})):
            error = self.refused("forbidden", client, method, game=game, **params)
            self.assertIn("tournament", error["message"])
        event.daemon.ctl("kick", game, "Ann")
        self.assertEqual(event.until(lambda shown: shown["status"] == "over")["winners"], ["Ben"])
        event.daemon.ctl("verify", game)

    def test_a_banned_finalist_leaves_the_win_to_the_other(self):
        for is_over in (False, True):
            event = self.event("knockout", 2)
            if is_over:
                event.finish()
            event.daemon.ctl("account", "ban", "Ann")
            shown = event.until(lambda shown: shown["status"] == "over")
            self.assertEqual((shown["winners"], event.running(shown)), (["Ben"], []))

    def test_rules_that_let_a_turn_pass_do_not_save_the_absent(self):
        event = self.event("knockout", 2, 'timer = { max_length = "200ms"; };', "arena")
        shown = event.until(lambda shown: shown["status"] == "over")
        self.assertEqual((shown["games"][0]["absent"], shown["winners"]), ([1, 2], []))

    def test_the_banned_and_the_deleted_are_not_paired_and_others_keep_their_points(self):
        event = self.event("swiss", 6, rounds=2)
        games = event.running()
        event.daemon.ctl("account", "ban", "Dan")
        self.players["Eve"].call("account.delete")
        event.daemon.ctl("account", "rename", "Ann", "Amy")
        for game in event.running():
            event.decide(game, min(game["players"]))
        self.assertCountEqual(sum((game["players"] for game in event.round(2)), []),
                              ["Amy", "Ben", "Cat", "Fay"])
        self.assertEqual(len(games), 3)
        self.assertEqual(event.table("points", "withdrawn"),
                         [("Amy", 1, False), ("Ben", 1, False), ("Cat", 1, False),
                          ("Former player", 0, True), ("Fay", 0, False)])
        self.assertEqual([one["tournament"] for one in
                          self.players["Ben"].call("account.export")["tournaments"]], [event.id])


class Corrections(EventCase):
    def test_a_void_and_a_rollback_change_the_table(self):
        event = self.event("round_robin", 3)
        games = {tuple(sorted(game["players"])): game for game in event.finish()["games"]}
        event.daemon.ctl("void", games["Ben", "Cat"]["game"])
        self.assertEqual(event.table("points"), [("Ann", 2), ("Ben", 0), ("Cat", 0)])
        event.daemon.ctl("rollback", games["Ann", "Cat"]["game"], 1)
        self.assertEqual((event.show()["status"], event.table("points")[0]),
                         ("running", ("Ann", 1)))
        shown = event.finish(lambda _: ["Cat"])
        self.assertEqual((len(shown["games"]), shown["winners"]), (3, ["Cat"]))

    def test_a_knockout_follows_a_result_that_changes(self):
        event = self.event("knockout", 4)
        first, second = event.running()
        event.decide(first, "Ann")
        event.decide(second, "Ben")
        [final] = event.round(2)
        event.daemon.ctl("rollback", first["game"], 1)
        wait_until(lambda: event.daemon.ctl("show", final["game"])["status"] == "over")
        self.assertEqual((event.show()["round"], len(event.show()["games"])), (1, 2))
        event.decide(first, "Dan")
        event.until(lambda shown: pairs(shown)[2:] == [("Ben", "Dan")])
        shown = event.finish()
        event.daemon.ctl("void", shown["games"][-1]["game"])
        event.until(event.running)
        self.assertEqual(event.finish(lambda _: ["Dan"])["winners"], ["Dan"])

    def test_what_followed_from_a_void_knockout_game_counts_nowhere(self):
        event = self.event("knockout", 8)
        event.daemon.ctl("void", event.finish()["games"][0]["game"])
        shown = event.until(event.running)
        self.assertEqual([pair for pair in pairs(shown) if "Ann" in pair], [("Ann", "Hal")] * 2)
        self.assertEqual((shown["round"], event.table("points")[0]), (2, ("Ben", 2)))
        self.assertIn(("Ann", 0), event.table("points"))
        games = {row["player"]: row["games"]
                 for row in event.daemon.ctl("standings", "p")["standings"]}
        self.assertEqual((games.get("Ann"), games["Ben"], games["Dan"]), (None, 2, 1))
        shown = event.finish(lambda players: [max(players)])
        self.assertEqual((shown["winners"], pairs(shown)[-1]), (["Hal"], ("Ben", "Hal")))

    def test_a_game_that_an_admin_deletes_gives_no_points(self):
        event = self.event("round_robin", 2)
        event.daemon.ctl("delete", event.finish()["games"][0]["game"])
        self.assertEqual(event.table("points"), [("Ann", 0), ("Ben", 0)])
        self.assertEqual(event.daemon.ctl("standings", "p")["standings"], [])

    def test_a_deleted_game_holds_up_no_round_and_cancelling_aborts_the_rest(self):
        event = self.event("round_robin", 3)
        event.daemon.ctl("delete", event.running()[0]["game"])
        [game] = event.round(2)
        event.call("cancel")
        shown = event.until(lambda shown: not event.running(shown))
        self.assertEqual((shown["status"], shown["cancelled"], shown["round"]), ("over", True, 2))
        self.assertEqual(event.daemon.ctl("show", game["game"])["result"]["reason"], "aborted")

    def test_it_waits_for_a_preset_that_has_gone(self):
        event = self.event("round_robin", 3)
        event.daemon.configure("")
        event.daemon.ctl("reload")
        event.decide(event.running()[0])
        wait_until(lambda: "cannot make its games yet" in event.daemon.log())
        event.daemon.configure(config())
        event.daemon.ctl("reload")
        self.assertEqual(len(event.round(2)), 1)

    def test_kills_make_no_game_twice(self):
        event = self.event("swiss", 8)
        for number in (1, 2, 3):
            for game in event.round(number):
                event.decide(game, min(game["players"]))
            event.daemon.kill()
            event.admin = event.daemon.start().admin()
        shown = event.until(lambda shown: shown["status"] == "over")
        self.assertCountEqual([game["game"] for game in shown["games"]],
                              [game["game"] for game in event.daemon.ctl("games")["games"]])
        self.assertEqual((len(set(pairs(shown))), shown["winners"]), (12, ["Ann"]))


class Organising(EventCase):
    def test_it_starts_by_itself_or_is_cancelled_for_lack_of_players(self):
        event = self.event("swiss", 2, start=False, starts_at=now_ms() + 300)
        lonely = Event(event.daemon, "swiss", ["Ann"], start=False, starts_at=now_ms() + 300)
        self.assertEqual(len(event.round(1)), 1)
        self.assertTrue(lonely.until(lambda shown: shown["status"] == "over")["cancelled"])

    def test_entering_leaving_and_being_removed(self):
        event = self.event("swiss", 0, start=False)
        ann, visitor = event.daemon.guest("Ann"), event.daemon.connect()
        for verb, count in (("join", 1), ("join", 1), ("leave", 0), ("leave", 0), ("join", 1)):
            event.call(verb, ann)
            self.assertEqual(len(event.call("show", visitor)["standings"]), count)
        self.assertIn("2 players", self.refused("conflict", event.admin, "tournament.start",
                                                tournament=event.id)["message"])
        event.daemon.ctl("tournament", "remove", event.id, "ann")
        self.refused("forbidden", ann, "tournament.join", tournament=event.id)
        self.assertEqual(event.daemon.ctl("tournament", "add", event.id, "Ann")["entrants"], 1)

    def test_what_is_refused_names_its_cause_and_stores_nothing(self):
        daemon = self.daemon(f"""presets = ( {{ name = "p"; ruleset = "arena"; {HOUR} }},
            {{ name = "slow"; ruleset = "arena"; }},
            {{ name = "solo"; ruleset = "arena"; seats = 1; bots = 1; {HOUR} }} );""")
        daemon.guest("Ann")
        admin = daemon.admin()
        for params, cause in (({"preset": "slow"}, "time limit"), ({"preset": "solo"}, "2 to 64"),
                              ({"preset": "x"}, "no preset"), ({"format": "league"}, "swiss"),
                              ({"format": "knockout", "rounds": 3}, "rounds"),
                              ({"title": "a\nb"}, "title"), ({"title": " "}, "title"),
                              ({"starts_at": "01/02/2040"}, "year first"),
                              ({"starts_at": now_ms() // 1000}, "milliseconds"),
                              ({"players": ["Ann", "Zed"]}, "Zed"),
                              ({"players": ["Ann", " ann"]}, "twice"),
                              ({"format": "round_robin", "players": ["Ann"] * 101}, "100")):
            refusal = admin.refusal("tournament.create",
                                    **{"preset": "p", "format": "swiss"} | params)
            self.assertIn(cause, refusal.error["message"])
        self.assertEqual(daemon.ctl("tournament", "list"), {"tournaments": []})

    def test_an_unlisted_presets_tournament_is_listed_only_to_its_players(self):
        event = self.event("swiss", 2, HOUR + "unlisted = true;")
        clients = (event.daemon.connect(), event.daemon.guest("Zed"), self.players["Ann"],
                   event.admin)
        self.assertEqual([len(client.call("tournament.list")["tournaments"]) for client in clients],
                         [0, 0, 1, 1])

    def test_no_name_in_the_csv_is_a_formula(self):
        daemon = self.daemon(config())
        names = ["=1+1", "+1", "-1", "@A1", 'a"b,c', "a;=1", "Ann"]
        for name in names:
            daemon.guest(name)
        event = Event(daemon, "swiss", names)
        text = daemon.ctl_text("tournament", "show", event.id, "--csv").stdout
        self.assertCountEqual([row["player"] for row in csv.DictReader(io.StringIO(text))],
                              ["'=1+1", "'+1", "'-1", "'@A1", 'a"b,c', "a;'=1", "Ann"])
        self.assertRegex(daemon.ctl_text("tournament", "show", event.id).stdout,
                         r"(?s)swiss +running +1 of 3 +7 .*\n1 +Ann +1 .* bye +Ann\n")
