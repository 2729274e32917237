"""Extra turns, reactions and the pace of bots, as clients see them."""

from duel import DuelCase, ranks
from harness import SOURCE, run
from scripts import ScriptCase, act

CLAIM = {"type": "claim", "number": 3}


class Offline(DuelCase):
    def test_the_bundled_games_and_the_engine_pass_their_own_tests(self):
        files = [*SOURCE.glob("conf/games/*/*_test.lua"), *SOURCE.glob("tests/games/*_test.lua")]
        done = run("turnhostctl", "test", *files)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertGreaterEqual(len(files), 5)

    def test_each_teaching_game_is_short_and_passes_verify(self):
        for name in ("connect4", "hearts", "bluff"):
            script = (SOURCE / f"conf/games/{name}/rules.lua").read_text()
            self.assertLess(len(script.splitlines()), 200)
            done = run("turnhostctl", "-c", SOURCE / "conf/lan.conf", "simulate", name, "--verify",
                       "--games", 1)
            self.assertIn("verified", done.stdout, done.stderr)


class Reactions(DuelCase):
    def bluff(self, settings=""):
        return self.table('seats = 3; timer = { type = "bank"; initial = "10m"; };' + settings,
                          ("Ann", "Ben", "Cat"), ruleset="bluff.lua")

    def test_an_extra_turn_is_announced_and_survives_a_kill_with_the_banks(self):
        table = self.bluff('timers = { challenge = { max_length = "1h"; }; };')
        table.call(1, "game.act", turn=1, action=CLAIM)
        told = table.wait(1, "turn.started", turn=2)
        self.assertEqual((told["asked"], told["active"], told["deadline"] - told["began"]),
                         ([2, 3], None, 3600000))
        table.restart()
        self.assertEqual([[table.state(seat)[key] for key in ("extra", "your_turn", "may_finish")]
                          for seat in (1, 2)], [[True, False, False], [True, True, True]])
        self.assertEqual(table.refusal(1, "game.act", turn=2, action={"type": "challenge"}),
                         "not_your_turn")
        table.call(3, "game.act", turn=2, action={"type": "challenge"})
        state = table.state()
        self.assertEqual((state["active"], state["clocks"][0]), (2, told["clocks"][0]))
        table.daemon.ctl("rollback", table.id, 2)
        table.daemon.ctl("verify", table.id)

    def test_a_client_that_asks_is_sent_its_actions(self):
        table = self.bluff()
        self.assertNotIn("actions", table.state(2))
        state = table.call(2, "game.join", actions=True)
        self.assertEqual([one["label"] for one in state["actions"]], ["Spend your coin"])
        table.call(2, "game.act", turn=1, action={"type": "coin"})
        self.assertEqual(table.wait(2, "turn.actions")["actions"], [])
        table.call(1, "game.act", turn=1, action=CLAIM)
        told = table.wait(2, "turn.actions", turn=2)
        self.assertEqual((told["your_turn"], told["may_finish"], told["actions"][0]["label"]),
                         (True, True, "Challenge"))
        table.state(3)
        self.assertNotIn("turn.actions", [note["method"] for note in table.players[2].notes])

    def test_in_tictactoe_nobody_passes_and_time_loses(self):
        table = self.table('timer = { max_length = "1h"; first_turn = "2s"; };')
        table.daemon.ctl("pause", table.id)
        self.assertEqual((table.state()["your_turn"], table.state()["may_finish"]), (True, False))
        self.assertEqual(table.refusal(1, "game.finish", turn=1), "illegal_action")
        table.daemon.ctl("resume", table.id)
        self.assertEqual(ranks(table.wait(2, "game.over")["result"]), ("timeout", [2, 1]))

    def test_a_seat_that_is_away_and_skipped_times_out_like_any_other(self):
        table = self.table('seats = 4; away_after = "100ms"; on_away = "skip";'
                           'options = { goal = 1; };',
                           ("Ann", "Ben", "Cat", "Dan"), ruleset="hearts.lua")
        table.players.pop().close()
        while not table.state()["result"]:
            for seat in (1, 2, 3):
                state = table.call(seat, "game.state", actions=True)
                if state["your_turn"]:
                    table.call(seat, "game.act", turn=state["turn"],
                               action=state["actions"][0]["action"])
        self.assertEqual(sum(event["type"] == "card" for event in table.history()), 52)

    def test_all_who_lapse_together_at_hearts_lose_together(self):
        table = self.table('seats = 4; missed_turns = 1; on_lapse = "resign";'
                           'timer = { max_length = "1h"; };',
                           ("Ann", "Ben", "Cat", "Dan"), ruleset="hearts.lua")
        for _ in range(3):
            state = table.call(1, "game.state", actions=True)
            table.call(1, "game.act", turn=state["turn"], action=state["actions"][0]["action"])
        table.daemon.ctl("end-turn", table.id)
        self.assertEqual(ranks(table.state()["result"])[1], [1, 2, 2, 2])

    def test_every_ruleset_has_help(self):
        for ruleset in ("arena", "tactics", "conquest.lua", "tictactoe.lua", "connect4.lua"):
            table = self.table("seats = 1;" if ruleset == "tactics" else "", ["Ann"],
                               ruleset=ruleset)
            self.assertGreater(len(table.state()["help"]), 50)


class Pace(ScriptCase):
    NOD = """return { act = function(_, seat) game.emit { type = "nod" } game.finish(seat) end,
      actions = function() return { { label = "Nod", action = { nod = true } } } end }"""

    def test_bot_delay_gives_each_bot_a_turn_of_that_length(self):
        ann, = self.host(self.NOD, 'seats = 1; bots = 2; bot_delay = "200ms";').players(1)
        act(ann, nod=True)
        turns = [ann.wait("turn.started", turn=turn) for turn in (2, 3, 4)]
        self.assertEqual([one["active"] for one in turns], [2, 3, 1])
        self.assertGreaterEqual(turns[2]["began"] - turns[0]["began"], 400)

    def test_with_it_bots_alone_play_to_be_watched(self):
        ann = self.host(self.NOD, 'seats = 0; bots = 2; bot_delay = "10ms";').guest("Ann")
        turn = ann.call("game.watch", game="g")["turn"]
        self.assertIn(ann.wait("turn.started", turn=turn + 5)["active"], (1, 2))

    def test_an_error_in_anytime_or_may_finish_halts_nothing(self):
        daemon = self.host("""return { act = print, anytime = function() error("oops") end,
                                       may_finish = function() error("oh") end }""")
        ann, _ = daemon.players(2)
        self.refused("illegal_action", ann, "game.act", game="g", turn=1, action={})
        self.refused("illegal_action", ann, "game.finish", game="g", turn=1)
        self.assertEqual(daemon.ctl("show", "g")["status"], "running")
        self.assertIn("oops", daemon.log())
