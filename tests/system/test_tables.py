"""Ranks, outcomes and standings that can be trusted."""

import random

from duel import ranks
from harness import PASSWORD, wait_until
from scripts import ScriptCase, act

RATED = 'rated = true; timer = { max_length = "1h"; };'

# Whoever is up says how the game ends, or passes with an empty action.
SCRIPT = """local rules = {}
function rules.act(_, seat, action)
  for _, other in ipairs(action.kill or {}) do game.set_alive(other, false) end
  if action.winners then game.over(action.winners, { scores = action.scores })
  elseif game.is_alive(seat) then game.finish(seat) end
end
function rules.choose(_, seat) return { winners = { seat } } end
return rules"""


class TableCase(ScriptCase):
    def open(self, settings="", names=("Ann", "Ben", "Cat")):
        seats = "2, 3" if settings == RATED else "1, 2, 3"
        self.server = self.host(SCRIPT, f"{settings} choices = {{ seats = [{seats}]; }};",
                                kind="presets")
        self.players = {name: self.server.account(name) for name in names}
        self.admin = self.server.admin()

    def begin(self, *names, **params):
        """A game in which each has moved once."""
        one = self.admin.call("admin.create", preset="g", players=names,
                              options={"seats": len(names)}, **params)["game"]
        for name in names:
            act(self.players[name], one)
        return one

    def play(self, names, **ending):
        one = self.begin(*names)
        act(self.players[names[0]], one, **ending)
        return one

    def rows(self, *keys):
        return [tuple(row[key] for key in keys)
                for row in self.admin.call("admin.standings", preset="g")["standings"]]

    def counts(self):
        return self.rows("player", "wins", "draws", "losses")

    def result(self, one):
        state = self.server.ctl("show", one)
        return state["winners"], ranks(state["result"])[1]


class Outcomes(TableCase):
    def test_a_party_wins_together_and_loses_together(self):
        self.open()
        self.play(("Ann", "Ben"), winners=[1, 2])
        self.assertEqual(self.counts()[0][1:], (1, 0, 0))
        one = self.play(("Ann", "Ben"), kill=[2])
        act(self.players["Ann"], one, kill=[1])
        self.assertEqual(self.result(one), ([], [2, 3]))
        self.assertCountEqual(self.counts(), [("Ann", 1, 0, 1), ("Ben", 1, 0, 1)])
        self.assertEqual([one["outcome"] for one in self.players["Ann"].call("game.results")
                          ["results"]], ["loss", "win"])

    def test_a_lost_solo_game_is_no_first_place(self):
        self.open()
        self.assertEqual(self.result(self.play(["Ann"], kill=[1])), ([], [2]))
        self.assertEqual(self.players["Ann"].call("game.list")["games"][0]["outcome"], "loss")

    def test_one_who_resigned_is_last_whatever_the_score_and_shares_no_draw(self):
        self.open()
        for winners, expected in (([3], ([2], [2, 1, 3])), ([], ([], [2, 1, 3]))):
            one = self.begin("Ann", "Ben", "Cat")
            self.players["Cat"].call("game.resign", game=one)
            act(self.players["Ann"], one, winners=winners, scores=[1, 2, 9])
            self.assertEqual(self.result(one), expected)
        self.assertEqual(self.counts(), [("Ben", 1, 1, 0), ("Ann", 0, 1, 1), ("Cat", 0, 0, 2)])

    def test_a_bot_wins_for_one_who_chose_it_and_not_for_a_deserter(self):
        self.open('away_after = "50ms";')
        presets = self.server.config.read_text().splitlines()[0]
        self.server.configure("server = { restart_grace = 0; };" + presets)
        self.server.ctl("reload")
        for has_chosen, expected in ((True, ([2], [2, 1])), (False, ([1], [1, 2]))):
            one = self.admin.call("admin.create", preset="g")["game"]
            for name in ("Ann", "Ben"):
                self.players[name].call("game.join", game=one)
            self.players["Ben"].call("game.autopilot", game=one, on=has_chosen)
            self.players["Ben"].call("game.leave", game=one)
            wait_until(lambda: self.server.ctl("show", one)["seats"][1]["away"])
            act(self.players["Ann"], one)
            self.assertEqual(self.result(one), expected)

    def test_a_game_against_bots_alone_does_not_count(self):
        self.open()
        one = self.admin.call("admin.create", preset="g", players=["Ann"], invite=["Ben"])["game"]
        self.players["Ben"].call("game.decline", game=one)
        self.admin.call("admin.start", game=one, bots=True)
        act(self.players["Ann"], one, winners=[1])
        self.assertEqual((self.result(one), self.counts()), (([1], [1, 2]), []))

    def test_a_game_in_which_somebody_had_a_go_and_never_moved_is_not_rated(self):
        self.open(RATED)
        one = self.admin.call("admin.create", preset="g", players=["Ann", "Ben"])["game"]
        act(self.players["Ann"], one)
        for name in ("Ann", "Ben"):
            self.players[name].call("game.propose", game=one, kind="draw")
        self.assertFalse(self.server.ctl("show", one)["rated"])
        self.assertEqual(self.rows("rating", "draws"), [(1000, 1), (1000, 1)])


class Standings(TableCase):
    def test_equal_records_share_a_place_also_across_pages(self):
        self.open(names=("Ann", "Ben", "Cat", "Dan"))
        for loser in ("Ben", "Cat"):
            self.play(("Ann", loser), winners=[1])
        self.play(("Dan", "Ann"), winners=[2])
        self.play(("Dan", "Ann"), winners=[2])
        pages = [self.admin.call("admin.standings", preset="g", after=after, limit=2)
                 for after in (0, 2)]
        self.assertEqual([row["rank"] for page in pages for row in page["standings"]],
                         [1, 2, 2, 4])
        self.assertRegex(self.server.ctl_text("standings", "g").stdout, r"\n2 .*\n2 .*\n4 +Dan")

    def test_a_banned_player_is_left_out_until_the_ban_is_lifted(self):
        self.open()
        self.play(("Ann", "Ben"), winners=[1])
        for command, expected in (("ban", [("Ben", 1)]), ("unban", [("Ann", 1), ("Ben", 2)])):
            self.server.ctl("account", command, "Ann")
            self.assertEqual(self.rows("player", "rank"), expected)

    def test_after_voids_a_table_is_as_if_those_games_had_never_been_played(self):
        chance = random.Random(1)
        names = ("Ann", "Ben", "Cat", "Dan")
        games = [(chance.sample(names, chance.randint(2, 3)), chance.choice(([1], [2], [])))
                 for _ in range(16)]
        voided = [0, 7, 3]
        tables = []
        for skipped in (voided, []):
            self.open(RATED, names)
            ids = [self.play(seats, winners=winners)
                   for index, (seats, winners) in enumerate(games) if index not in skipped]
            self.players["Dan"].call("account.delete", password=PASSWORD)
            for index in [] if skipped else voided:
                self.admin.call("admin.void", game=ids[index])
                self.rows()
            tables.append(self.rows("player", "mu", "sigma", "rating", "wins", "draws", "losses"))
        self.assertEqual(len(tables[0]), 3)
        self.assertEqual(tables[0], tables[1])

    def test_void_reaches_every_result_of_an_id_that_was_used_again(self):
        self.open()
        for winner in (1, 2, 2):
            act(self.players["Ann"], self.begin("Ann", "Ben", **{"as": "x"}), winners=[winner])
            self.server.ctl("delete", "x")
        newest, middle, oldest = self.server.ctl("results", "x")["results"]
        self.server.ctl("void", "x", oldest["number"])
        self.assertEqual(self.counts(), [("Ben", 2, 0, 0), ("Ann", 0, 0, 2)])
        self.assertEqual([self.server.ctl("void", "x")["number"] for _ in "12"],
                         [newest["number"], middle["number"]])
        self.assertEqual(self.counts(), [])
        self.assertRegex(self.server.ctl_text("results", "x").stdout, "Ann 1, Ben 2 +no, void")
