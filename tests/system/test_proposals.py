"""What the players of a game can agree on."""

from duel import ANN_WINS, DuelCase, Table, config, ranks
from harness import STURDY, game, wait_until

THREE = ("Ann", "Ben", "Cat")
HOUR = 'timer = { max_length = "1h"; };'
DICE = """return { mode = "sequential", seats = 2,
  actions = function() return { { label = "Roll", action = { go = true } } } end,
  view = function(state) return { roll = state.roll } end,
  act = function(state, seat) state.roll = math.random(1000000000); game.finish(seat) end }"""


class Proposals(DuelCase):
    def brawl(self, settings=""):
        return self.table(STURDY + HOUR + "seats = 3;" + settings, THREE, ruleset="arena")

    def test_one_is_shown_survives_a_kill_and_touches_no_clock(self):
        table = self.table(HOUR)
        before = table.state()
        number = table.call(2, "game.propose", kind="draw")["proposal"]
        told, = table.wait(1, "game.proposals")["proposals"]
        self.assertEqual([told[key] for key in ("proposal", "kind", "seat", "yes", "waiting")],
                         [number, "draw", 2, [2], [1]])
        self.assertEqual([table.state()[key] for key in ("turn", "deadline", "finished")],
                         [before[key] for key in ("turn", "deadline", "finished")])
        table.restart()
        self.assertEqual([one["proposal"] for one in table.state()["proposals"]], [number])
        self.assertFalse(table.call(1, "game.vote", proposal=number, yes=True)["open"])
        self.assertEqual(ranks(table.state()["result"]), ("agreement", [1, 1]))
        table.daemon.ctl("verify", table.id)

    def test_it_expires(self):
        table = self.table('proposal_time = "1s";')
        number = table.call(1, "game.propose", kind="draw")["proposal"]
        table.wait(2, "game.proposals", proposals=[])
        self.assertEqual(table.refusal(2, "game.vote", proposal=number, yes=True), "not_found")
        self.assertEqual([e["status"] for e in table.history() if e["type"] == "proposal"],
                         ["open", "expired"])

    def test_one_that_has_failed_cannot_be_made_again_at_once(self):
        table = self.table()
        for kind, voter in (("draw", 2), ("abort", 1)):
            number = table.call(1, "game.propose", kind=kind)["proposal"]
            table.call(voter, "game.vote", proposal=number, yes=False)
            self.assertEqual(table.refusal(1, "game.propose", kind=kind), "rate_limited")
        table.restart()
        self.assertEqual(table.refusal(1, "game.propose", kind="draw"), "rate_limited")
        table.call(2, "game.propose", kind="draw")

    def test_making_ones_own_void_is_no_way_to_pester(self):
        table = self.table()
        table.mark((1, 1), (2, 2))
        table.call(1, "game.propose", kind="undo")
        table.mark((1, 2))
        self.assertEqual(table.refusal(1, "game.propose", kind="undo"), "rate_limited")

    def test_the_first_to_come_cannot_end_a_game_that_is_open_to_all(self):
        ann, _ = self.daemon(game(STURDY + HOUR + 'seats = 9; start = "now";')).players(2)
        for params in ({"kind": "draw"}, {"kind": "abort"}, {"kind": "extend", "by": "9w"}):
            self.refused("conflict", ann, "game.propose", game="g", **params)

    def test_mistakes_are_refused(self):
        table = self.table()
        for reason, params in (("invalid_params", {"kind": "win"}),
                               ("invalid_params", {"kind": "extend"}),
                               ("invalid_params", {"kind": "draw", "by": "1m"}),
                               ("conflict", {"kind": "extend", "by": "1m"}),
                               ("conflict", {"kind": "undo"}),
                               ("conflict", {"kind": "rematch"})):
            self.assertEqual(table.refusal(1, "game.propose", **params), reason, params)

    def test_one_who_has_stopped_playing_cannot_block_a_draw(self):
        table = self.brawl()
        number = table.call(1, "game.propose", kind="draw")["proposal"]
        self.assertTrue(table.call(2, "game.vote", proposal=number, yes=True)["open"])
        table.call(3, "game.autopilot", on=True)
        self.assertEqual(table.state()["result"]["reason"], "agreement")

    def test_one_who_is_alone_cannot_pass_it(self):
        table = self.table(HOUR)
        table.call(1, "game.propose", kind="draw")
        table.call(2, "game.autopilot", on=True)
        self.assertEqual(table.state()["status"], "running")
        self.assertEqual(table.refusal(1, "game.propose", kind="pause"), "conflict")

    def test_any_player_can_resume_an_agreed_pause(self):
        table = self.brawl()
        table.agree("pause")
        self.assertEqual((table.state()["paused"], table.state()["paused_by"]), (True, "players"))
        self.refused("forbidden", table.daemon.guest("Dan"), "game.resume", game=table.id)
        table.call(3, "game.resume")
        self.assertFalse(table.state()["paused"])

    def test_an_extension(self):
        table = self.brawl()
        deadline = table.state()["deadline"]
        table.agree("extend", by="10m")
        told = table.wait(1, "turn.deadline", reason="extended")
        self.assertAlmostEqual(told["deadline"], deadline + 600000, delta=50)

    def test_an_abort_needs_every_human_who_has_not_resigned(self):
        table = self.brawl()
        table.call(2, "game.autopilot", on=True)
        table.call(3, "game.resign")
        answer = table.call(1, "game.propose", kind="abort")
        self.assertEqual(table.state()["proposals"][0]["waiting"], [2])
        table.call(2, "game.vote", proposal=answer["proposal"], yes=True)
        self.assertEqual(ranks(table.state()["result"]), ("aborted", [None] * 3))

    def test_a_stand_in_can_only_ask_for_time(self):
        table = self.table(HOUR)
        cat = table.daemon.guest("Cat")
        table.call(2, "game.stand_in", player="Cat")
        number = table.call(1, "game.propose", kind="draw")["proposal"]
        self.refused("forbidden", cat, "game.vote", game=table.id, proposal=number, yes=True)
        cat.call("game.propose", game=table.id, kind="pause")


class Undo(DuelCase):
    def test_it_goes_back_to_before_the_last_action_of_its_proposer(self):
        table = self.table()
        table.mark((1, 1), (2, 2))
        board = table.state()["view"]["board"]
        table.mark((1, 2))
        table.call(2, "game.chat", text="oops")
        table.mark((3, 3))
        table.agree("undo")
        state = table.wait(2, "game.reset")["state"]
        self.assertEqual((state["turn"], state["active"], state["paused"], state["view"]["board"]),
                         (3, 1, False, board))
        self.assertEqual([(e["type"], e.get("undone", False)) for e in table.history()
                          if e["type"] in ("mark", "chat")],
                         [("mark", False)] * 2 + [("mark", True), ("chat", False), ("mark", True)])
        table.agree("undo")
        table.restart()
        self.assertEqual(table.state()["turn"], 1)
        table.daemon.ctl("verify", table.id)

    def test_it_is_void_once_its_proposer_acts_again(self):
        table = self.table()
        table.mark((1, 1), (2, 2))
        number = table.call(1, "game.propose", kind="undo")["proposal"]
        table.mark((1, 2))
        self.assertEqual(table.refusal(2, "game.vote", proposal=number, yes=True), "not_found")

    def test_it_does_not_give_the_same_dice_again(self):
        daemon = self.daemon(config("seed = 1;", ruleset="dice.lua"), start=False)
        (daemon.folder / "dice.lua").write_text(DICE)
        table = Table(daemon.start())
        rolls = set()
        for _ in range(3):
            table.call(1, "game.act", turn=1, action={"go": True})
            rolls.add(table.state()["view"]["roll"])
            table.agree("undo")
        self.assertEqual(len(rolls), 3)


class Rematch(DuelCase):
    def test_two_who_ask_at_once_get_one_game_with_the_seats_rotated(self):
        table = Table(self.daemon(config()), password="sesame")
        table.mark(*ANN_WINS)
        for player in table.players:
            player.send(player.request("game.propose", game=table.id, kind="rematch"))
        names = {player.wait("game.rematch")["rematch"] for player in table.players}
        table.restart()
        self.assertEqual({table.state()["rematch"]}, names)
        self.assertEqual(len(table.daemon.ctl("games")["games"]), 2)
        self.assertEqual(table.refusal(1, "game.propose", kind="rematch"), "conflict")
        table.id, = names
        state = table.call(1, "game.join")
        self.assertEqual((state["status"], [one["name"] for one in state["seats"]]),
                         ("running", ["Ben", "Ann"]))
        self.refused("forbidden", table.daemon.guest("Cat"), "game.watch", game=table.id)

    def test_there_is_no_game_for_a_proposer_who_has_left(self):
        table = self.table()
        table.call(1, "game.resign")
        number = table.call(1, "game.propose", kind="rematch")["proposal"]
        table.players[0].close()
        wait_until(lambda: not table.state(2)["proposals"])
        self.assertEqual(table.refusal(2, "game.vote", proposal=number, yes=True), "not_found")
        self.assertEqual(len(table.daemon.ctl("games")["games"]), 1)

    def test_against_bots_it_begins_at_once(self):
        table = self.table(names=["Ann"])
        table.call(1, "game.start")
        table.call(1, "game.resign")
        table.id = table.call(1, "game.propose", kind="rematch")["rematch"]
        state = table.call(1, "game.join")
        self.assertEqual((state["status"], len(state["seats"])), ("running", 2))
