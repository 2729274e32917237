"""Seasons, idle players and reliability."""

import math

from duel import ANN_WINS, config
from harness import Case, run, wait_until

RATED = 'rated = true; made_by = "anybody"; timer = { max_length = "1h"; };'


class Ladder(Case):
    def begin(self, settings, names=("Ann", "Ben")):
        self.server = self.daemon(config(settings))
        self.players = {name: self.server.account(name) for name in names}
        self.admin = self.server.admin()

    def reload(self, settings):
        self.server.configure(config(settings))
        self.server.ctl("reload")

    def seat(self, *names):
        return self.admin.call("admin.create", preset="p", players=names)["game"]

    def beat(self, winner, loser):
        game = self.seat(winner, loser)
        for turn, (row, column) in enumerate(ANN_WINS, 1):
            self.players[winner if turn % 2 else loser].call(
                "game.act", game=game, turn=turn, action={"row": row, "column": column})
        return game

    def page(self, **params):
        return self.admin.call("admin.standings", preset="p", **params)

    def table(self, *keys, **params):
        return [tuple(row.get(key) for key in ("player", *keys))
                for row in self.page(**params)["standings"]]


class Seasons(Ladder):
    def end_season(self, settings):
        """Leaves the next one without an end."""
        number = self.page().get("season", 1)
        self.reload(settings + 'season = { every = "1s"; };')
        wait_until(lambda: self.page()["season"] > number)
        self.reload(settings)

    def test_a_season_archives_its_table_and_keeps_the_skills(self):
        self.begin(RATED)
        first = self.beat("Ann", "Ben")
        self.beat("Ann", "Ben")
        before = self.table("wins", "mu", "sigma")
        self.end_season(RATED)
        self.server.kill()
        self.players = {name: self.server.start().resume(old) if name == "Ann"
                        else self.server.resume(old) for name, old in self.players.items()}
        self.admin = self.server.admin()
        self.assertEqual(self.table("wins", "mu", "sigma", season=1), before)
        after = self.table("games", "mu", "sigma")
        for (_, games, mu, sigma), old in zip(after, before, strict=True):
            self.assertEqual((games, mu), (0, old[2]))
            self.assertAlmostEqual(sigma, math.hypot(old[3], 2.5))
        [(_, rating), _] = self.table("rating")
        [graph] = self.players["Ann"].call("player.show", player="Ann")["history"]
        self.assertEqual((len(graph["ratings"]), graph["ratings"][-1]["rating"]), (3, rating))
        game = self.beat("Ben", "Ann")
        change = self.players["Ann"].call("game.ratings", game=game)["ratings"]
        self.assertIn(rating, [one["rating"] - one["change"] for one in change])
        self.server.ctl("void", first)
        self.assertEqual(self.table("wins", season=1), [("Ann", 1), ("Ben", 0)])
        self.assertEqual(self.table("wins"), [("Ben", 1), ("Ann", 0)])
        self.assertRegex(self.server.ctl_text("standings", "p", "--season", 1).stdout,
                         r"^season 1, until .*\n.*\n1 +Ann")
        self.refused("not_found", self.admin, "admin.standings", preset="p", season=3)
        self.assertEqual([row["season"] for row in
                          self.players["Ben"].call("account.export")["old_standings"]], [1])
        self.server.ctl("account", "delete", "Ann")
        self.assertEqual(self.table(season=1), [("Ben",)])

    def test_a_table_without_ratings_begins_empty(self):
        self.begin("")
        self.beat("Ann", "Ben")
        self.refused("not_found", self.admin, "admin.standings", preset="p", season=1)
        self.end_season("")
        self.assertEqual((self.table(), self.table(season=1)), ([], [("Ann",), ("Ben",)]))

    def test_the_first_season_ends_at_its_from(self):
        self.begin('season = { every = "13w"; from = "2035/1/1"; timezone = "europe/berlin"; };',
                   ())
        self.assertEqual(self.page()["seasons"],
                         [{"season": 1, "from": None, "until": 2051218800000}])

    def test_mistakes_are_named(self):
        for settings, cause in (("season = { };", "every"), ('idle_after = "1d";', "rated"),
                                ('season = { every = "1w"; from = "4.1.2027"; };', "year first"),
                                ("min_reliability = 80;", "share"),
                                ('min_reliability = "101%";', "share"),
                                ('season = { every = "3m"; };', "months"),
                                ('tournament = "t";', "server")):
            daemon = self.daemon(config(settings), start=False)
            self.fails(run("turnhostd", "--config", daemon.config, "--check"), cause)

    def test_the_idle_grow_uncertain_and_drop_below_those_who_play(self):
        self.begin(RATED, ("Ann", "Ben", "Cat", "Dan"))
        self.beat("Ann", "Ben")
        [(_, mu, sigma), _] = self.table("mu", "sigma")
        self.reload(RATED + 'idle_after = "2s";')
        wait_until(lambda: self.table("idle") == [("Ann", True), ("Ben", True)])
        self.assertEqual(self.table("mu")[0], ("Ann", mu))
        self.assertGreater(self.table("sigma")[0][1], sigma)
        self.beat("Cat", "Dan")
        self.assertEqual(self.table("rank", after=1, limit=2), [("Dan", 2), ("Ann", 3)])
        self.reload(RATED + 'idle_after = "0";')
        self.assertIn(("Ann", None, sigma), self.table("idle", "sigma"))


class Reliability(Ladder):
    def test_a_player_who_leaves_games_is_kept_out_until_they_finish_others(self):
        self.begin('timer = { max_length = "100ms"; };')
        ann, ben = self.players.values()
        self.assertIsNone(ann.call("player.show", player="Ann")["reliability"])
        late = self.seat("Ann", "Ben")
        wait_until(lambda: self.admin.call("admin.show", game=late)["status"] == "over")
        self.reload(RATED + 'min_reliability = "82 %";')
        self.assertIsNone(ann.call("player.show", player="Ann")["reliability"])
        ann.call("tournament.join", **self.admin.call("tournament.create", preset="p",
                                                      format="swiss"))
        for _ in range(4):
            ann.call("game.resign", game=self.seat("Ann", "Ben"))
        shares = [ann.call("player.show", player=name)["reliability"] for name in self.players]
        self.assertEqual(shares, [0.8, 1])
        game = ben.call("game.create", preset="p")["game"]
        event = self.admin.call("tournament.create", preset="p", format="swiss")
        for method, params in (("match.seek", {"preset": "p"}), ("game.create", {"preset": "p"}),
                               ("game.join", {"game": game}), ("tournament.join", event)):
            error = self.refused("forbidden", ann, method, **params)
            self.assertIn("82%, and Ann has played 4 of their last 5", error["message"])
        self.beat("Ann", "Ben")
        ann.call("game.join", game=game)
        self.server.ctl("void", late)
        shown = ann.call("player.show", player="Ann")
        self.assertEqual((shown["reliability"], shown["recent_games"]), (1, 5))
        self.assertEqual([point["rating"] for point in shown["history"][0]["ratings"]],
                         [1000] * 4 + [shown["standings"][0]["rating"]])
