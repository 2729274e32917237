"""How games start, end and are remembered."""

import json

from duel import ANN_WINS, DuelCase, Table, config, ranks
from harness import STURDY, game, run, wait_until

RESULT = {"reason": "rules", "seats": [{"seat": 1, "name": "Ann", "rank": 1},
                                       {"seat": 2, "name": "Ben", "rank": 2}]}
FOUR = ("Ann", "Ben", "Cat", "Dan")
SCORED = """return { mode = "simultaneous", seats = 4,
  actions = function() return { { label = "End", action = { go = true } } } end,
  act = function() game.over(2, { scores = { 3, 9.5, 3, -1 } }) end }"""


class Results(DuelCase):
    def test_a_result_is_in_the_state_the_notification_and_the_listings(self):
        table = self.table()
        ann = table.players[0]
        self.assertIsNone(table.state()["result"])
        table.mark(*ANN_WINS)
        self.assertEqual(table.wait(2, "game.over")["result"], RESULT)
        self.assertEqual(table.state()["result"], RESULT)
        for listed in (ann.call("game.list", mine=True), table.daemon.ctl("games")):
            self.assertEqual([(one["result"], one["players"]) for one in listed["games"]],
                             [(RESULT, ["Ann", "Ben"])])
        self.assertRegex(table.daemon.ctl_text("show", table.id).stdout, "rank 1 +Ann")

    def test_those_who_lasted_longer_rank_higher_and_a_draw_is_shared(self):
        table = self.table(STURDY + "seats = 4;", FOUR, ruleset="arena")
        table.call(3, "game.resign")
        table.call(1, "game.resign")
        proposal = table.call(2, "game.propose", kind="draw")["proposal"]
        table.call(4, "game.vote", proposal=proposal, yes=True)
        self.assertEqual(ranks(table.state()["result"]), ("agreement", [3, 1, 4, 1]))

    def test_a_resignation(self):
        table = self.table()
        table.call(1, "game.resign")
        self.assertEqual(ranks(table.state()["result"]), ("resignation", [2, 1]))

    def test_the_rules_can_give_scores(self):
        daemon = self.daemon(config("seats = 4;", ruleset="scored.lua"), start=False)
        (daemon.folder / "scored.lua").write_text(SCORED)
        table = Table(daemon.start(), FOUR)
        table.call(1, "game.act", turn=1, action={"go": True})
        self.assertEqual([(one["rank"], one["score"]) for one in table.state()["result"]["seats"]],
                         [(2, 3), (1, 9.5), (2, 3), (4, -1)])

    def test_results_outlive_their_games_and_come_in_pages(self):
        daemon = self.daemon(config(top='server = { keep_finished = "1ms"; };'))
        ann, ben, cat = (daemon.guest(name) for name in FOUR[:3])
        ids = [ann.call("game.create", preset="p")["game"] for _ in range(3)]
        for name in ids:
            for player in (ann, ben):
                player.call("game.join", game=name)
            ben.call("game.resign", game=name)
        daemon.stop()
        ben, cat = daemon.start().resume(ben), daemon.resume(cat)
        wait_until(lambda: not daemon.ctl("games")["games"])
        first = ben.call("game.results", limit=2)
        second = ben.call("game.results", after=first["next"])
        self.assertEqual([(one["game"], one["seat"], ranks(one["result"]))
                          for one in first["results"] + second["results"]],
                         [(name, 2, ("resignation", [1, 2])) for name in reversed(ids)])
        self.assertIsNone(second["next"])
        self.assertEqual(cat.call("game.results")["results"], [])

    def test_one_who_was_offline_finds_the_game_that_has_repeated(self):
        daemon = self.daemon(game("repeat = true;"))
        ann, ben = daemon.players(2)
        ben.close()
        ann.call("game.resign", game="g")
        kept_as = ann.wait("game.over")["kept_as"]
        ben = daemon.resume(ben)
        self.assertEqual(ben.call("game.state", game="g")["previous"], kept_as)
        self.assertEqual([(one["game"], ranks(one["result"]))
                          for one in ben.call("game.results")["results"]],
                         [(kept_as, ("resignation", [2, 1]))])

    def test_simulate_gives_them(self):
        daemon = self.daemon(config(), start=False)
        report = json.loads(run("turnhostctl", "--config", daemon.config, "--json", "simulate", "p",
                                "--games", 30).stdout)
        places = [ranks(result)[1] for result in report["results"]]
        self.assertEqual([places.count(one) for one in ([1, 2], [2, 1], [1, 1])],
                         [*report["wins"], report["no_winner"]])
        self.assertAlmostEqual(report["mean_ranks"][0], sum(one[0] for one in places) / 30)


class Endings(DuelCase):
    def test_an_admin_ends_a_game(self):
        for words, expected in ((["--winner", 2], ("admin", [2, 1, 2])),
                                (["--winner", 1, 3], ("admin", [1, 3, 1])),
                                (["--winner", 1, "--winner", 3], ("admin", [1, 3, 1])),
                                (["--draw"], ("admin", [1, 1, 1])),
                                ([], ("aborted", [None] * 3))):
            table = self.table("seats = 3;", FOUR[:3], ruleset="arena")
            self.fails(table.daemon.ctl_text("end", table.id, "--winner", 4), "Nobody has seat 4")
            table.daemon.ctl("end", table.id, *words)
            self.assertEqual(ranks(table.wait(1, "game.over")["result"]), expected)
            self.fails(table.daemon.ctl_text("end", table.id, "--draw"), "over")
            table.daemon.ctl("verify", table.id)

    def test_a_creator_cancels_a_game_that_has_not_begun(self):
        table = self.table("seats = 3;", ruleset="arena")
        self.assertEqual(table.refusal(2, "game.cancel"), "forbidden")
        table.call(1, "game.cancel")
        table.wait(2, "game.deleted")
        self.assertEqual(table.refusal(1, "game.state"), "not_found")

    def test_or_that_only_they_play(self):
        self.assertEqual(self.table().refusal(1, "game.cancel"), "conflict")
        table = self.table("seats = 1; bots = 1;", ["Ann"])
        table.call(1, "game.cancel")
        self.assertEqual(table.daemon.ctl("games")["games"], [])

    def test_a_game_that_one_is_out_of_does_not_count(self):
        table = self.table(STURDY + "seats = 3;", FOUR[:3], ruleset="arena",
                           top="limits = { games_per_player = 1; };")
        ann, ben, _ = table.players
        self.refused("conflict", ann, "game.create", preset="p")
        table.call(1, "game.resign")
        table.daemon.ctl("kick", table.id, "Ben")
        for player in (ann, ben):
            player.call("game.create", preset="p")

    def test_saves_can_be_deleted(self):
        table = self.table("seats = 1; bots = 1;", ["Ann"])
        table.call(1, "game.save", name="s")
        table.daemon.ctl("save", table.id, "s")
        table.call(1, "game.delete_save", name="s")
        self.assertEqual(table.call(1, "game.saves")["saves"], [])
        self.assertEqual(table.refusal(1, "game.delete_save", name="s"), "not_found")
        table.daemon.ctl("delete-save", "s")
        self.assertEqual(table.daemon.ctl("saves")["saves"], [])

    def test_the_creatures_of_one_who_resigns_pass_to_an_ally(self):
        table = self.table('seed = 1; options = { scenario = "ford"; };', ruleset="tactics")

        def owners():
            return {one["name"]: one["seat"] for one in table.state(2)["view"]["combatants"]
                    if one.get("seat") and one["hp"] > 0}

        before = owners()
        self.assertEqual(set(before.values()), {1, 2})
        table.call(1, "game.resign")
        self.assertEqual(owners(), dict.fromkeys(before, 2))
        table.restart()
        self.assertEqual(owners(), dict.fromkeys(before, 2))

    def test_in_conquest_the_last_one_left_wins_at_once(self):
        table = self.table(ruleset="conquest.lua")
        table.call(1, "game.resign")
        self.assertEqual(ranks(table.state()["result"]), ("resignation", [2, 1]))

    def test_in_conquest_the_stated_goal_wins(self):
        table = self.table("options = { goal = 10; };", ruleset="conquest.lua")
        self.assertEqual(table.state()["view"]["goal"], 1)
        table.daemon.ctl("end-turn", table.id)
        self.assertEqual(table.state()["status"], "over")


class Starts(DuelCase):
    def test_bots_fill_the_seats_that_the_rules_need(self):
        table = self.table(names=["Ann"])
        table.call(1, "game.start")
        self.assertEqual([one["bot"] for one in table.state()["seats"]], [False, True])
        table.mark((2, 2))
        self.assertEqual(sum(table.state()["view"]["board"], []).count("O"), 1)

    def test_or_all_of_them_on_request(self):
        for params, bots in (({}, 1), ({"bots": True}, 3)):
            table = self.table("seats = 4;", ["Ann"], ruleset="arena")
            table.call(1, "game.start", **params)
            table.restart()
            self.assertEqual([one["bot"] for one in table.state()["seats"]],
                             [False] + [True] * bots)

    def test_an_admin_can_ask_for_them_too(self):
        table = self.table("seats = 5;", ruleset="conquest.lua")
        self.assertEqual(len(table.daemon.ctl("start", table.id, "--bots")["seats"]), 5)
