"""The search bot in a running server."""

from duel import DuelCase
from harness import fetch, run, wait_until
from scripts import ScriptCase, act

SEARCH = 'seats = 1; bots = 1; bot = { type = "search"; %s };'

LISTEN = """listen = ( { address = "127.0.0.1"; port = 0; },
    { address = "127.0.0.1"; port = 0; protocol = "http"; metrics = true; } );"""

# Fighters whose games, and so the bot's playouts, are short.
FRAIL = """options = { fighters = ( { name = "Ann"; hp = 12; attack = 4; },
                                    { name = "Ben"; hp = 12; attack = 4; } ); };"""

# The bot scores when it names the side that the player has.
PENNIES = """return { mode = "simultaneous", perfect_information = true,
  setup = function(state) state.sides, state.hits, state.rounds = {}, 0, 0 end,
  actions = function() return { { label = "Heads", action = { side = 1 } },
                                { label = "Tails", action = { side = 2 } } } end,
  may_finish = function() return false end,
  act = function(state, seat, action) state.sides[seat] = action.side; game.finish(seat) end,
  end_round = function(state)
    state.hits = state.hits + (state.sides[1] == state.sides[2] and 1 or 0)
    state.rounds = state.rounds + 1
  end,
  evaluate = function(state, seat) return seat == 2 and state.hits or -state.hits end,
  view = function(state) return { hits = state.hits, rounds = state.rounds } end }"""


class Live(DuelCase):
    def test_it_wins_its_moves_are_journalled_and_a_kill_loses_none(self):
        table = self.table(SEARCH % "playouts = 300;" + "seed = 1;", ["Ann"],
                           ruleset="connect4.lua")
        for move in range(21):
            state = wait_until(lambda: (one := table.state())["active"] != 2 and one)
            if state["result"]:
                break
            action = table.call(1, "game.actions")["actions"][0]["action"]
            table.call(1, "game.act", turn=state["turn"], action=action)
            if move == 1:
                table.restart()
        self.assertEqual(state["winners"], [2])
        table.daemon.ctl("verify", table.id)

    def test_it_keeps_to_its_time_and_holds_nobody_up(self):
        table = self.table(SEARCH % 'playouts = 1000000; max_time = "1s";', ["Ann"],
                           ruleset="connect4.lua")
        table.call(1, "game.act", turn=1, action={"column": 4})
        table.wait(1, "turn.started", turn=3)
        self.assertEqual(table.state()["active"], 1)

    def test_a_game_answers_and_a_server_stops_during_a_long_search(self):
        table = self.table(SEARCH % 'playouts = 1000000; max_time = "1m";', ["Ann"],
                           ruleset="connect4.lua")
        table.call(1, "game.act", turn=1, action={"column": 4})
        table.call(1, "game.chat", text="Well?")
        table.restart(kill=False)
        self.assertEqual(table.state()["active"], 2)
        table.daemon.ctl("delete", table.id)

    def test_a_move_that_is_left_to_the_plain_bot_is_logged_and_counted(self):
        table = self.table(SEARCH % 'playouts = 1000000; max_time = "1m";', ["Ann"],
                           ruleset="arena", top=LISTEN)
        table.daemon.ctl("end-turn", table.id)
        wait_until(lambda: "the plain bot moved, since the turn could not" in table.daemon.log())
        holder = getattr(table.daemon, "back", table.daemon)
        self.assertRegex(fetch(holder.ports[1], "/metrics")[1],
                         "\nturnhost_bot_fallbacks_total [1-9]")

    def test_it_plays_a_ruleset_in_c_in_both_modes(self):
        for mode in ("sequential", "simultaneous"):
            settings = f'mode = "{mode}"; play_on = false; {FRAIL}'
            table = self.table(SEARCH % "playouts = 20;" + settings, ["Ann"], ruleset="arena")
            while (state := table.state())["status"] == "running":
                if state["your_turn"]:
                    table.call(1, "game.finish", turn=state["turn"])
            self.assertEqual(state["winners"], [2])
            self.assertNotIn("error", table.daemon.log())


class Fairness(ScriptCase):
    def test_rules_that_may_have_secrets_are_refused(self):
        for script, phrase in ((PENNIES.replace("perfect_information = true,", ""), "resample"),
                               ("return { perfect_information = true }", "a list of actions")):
            daemon = self.host(script, SEARCH % "", start=False)
            self.fails(run("turnhostd", "--check", "-c", daemon.config), "bot", phrase)

    def test_it_does_not_see_orders_that_are_in_already(self):
        ann, = self.host(PENNIES, SEARCH % "playouts = 200;" + "seed = 1;").players(1)
        for turn in range(1, 41):
            ann.call("game.act", game="g", turn=turn, action={"side": 1 + turn * turn % 7 % 2})
            ann.wait("turn.started", turn=turn + 1)
        self.assertLess(ann.call("game.state", game="g")["view"]["hits"], 32)

    def test_an_error_in_a_search_leaves_the_move_to_the_plain_bot(self):
        daemon = self.host(PENNIES.replace("return seat == 2", "return error('oops')"), SEARCH % "")
        ann, = daemon.players(1)
        act(ann, side=1)
        ann.wait("turn.started", turn=2)
        self.assertRegex(daemon.log(), "warning: g: rules: error: in a search.*oops")
