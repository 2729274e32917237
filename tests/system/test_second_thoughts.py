"""Offers, undos and loads give nobody an unfair second chance."""

import time

from duel import DuelCase, ranks
from scripts import ScriptCase, act

CARDS = """local rules = {}
function rules.setup(state) state.hands = { {}, {} } end
function rules.view(state, seat) return { hand = state.hands[seat], version = %d } end
function rules.act(state, seat, action)
  if action.draw then table.insert(state.hands[seat], math.random(1 << 30)) end
  if action.win then game.over(seat) end
  game.finish(seat)
end
%s
return rules"""


class Offers(DuelCase):
    def test_an_offer_lapses_when_one_who_has_yet_to_answer_moves(self):
        for kind in ("draw", "abort", "undo"):
            table = self.table()
            table.mark((1, 1))
            offer = table.call(1, "game.propose", kind=kind)["proposal"]
            table.mark((2, 2))
            self.assertEqual(table.refusal(2, "game.vote", proposal=offer, yes=True), "not_found")

    def test_but_not_when_its_proposer_does(self):
        table = self.table()
        offer = table.call(1, "game.propose", kind="draw")["proposal"]
        table.mark((1, 1))
        table.call(2, "game.vote", proposal=offer, yes=True)
        self.assertEqual(ranks(table.state()["result"]), ("agreement", [1, 1]))

    def test_the_only_other_player_removes_one_who_stalls(self):
        for settings, status in (("", "running"), ('on_lapse = "resign";', "over")):
            table = self.table('remove_after = "100ms";' + settings)
            self.assertEqual(table.refusal(2, "game.propose", kind="remove"), "invalid_params")
            time.sleep(0.1)
            self.assertFalse(table.call(2, "game.propose", kind="remove", seat=1)["open"])
            state = table.state()
            self.assertEqual((state["status"], state["active"] or state["winners"][0]), (status, 2))
            table.restart()
            table.daemon.ctl("verify", table.id)

    def test_an_undo_in_a_game_without_secrets_reveals_nothing(self):
        table = self.table()
        table.mark((1, 1), (2, 2))
        table.call(1, "game.propose", kind="undo")
        proposal, = table.state(2)["proposals"]
        self.assertEqual((proposal["turn"], proposal["reveals"]), (1, False))


class Cards(ScriptCase):
    def begin(self, settings="", players=2):
        self.server = self.host(CARDS % (1, ""), settings, kind="presets")
        self.players = self.server.players(players, None)
        self.game = self.players[0].call("game.create", preset="g")["game"]
        for player in self.players:
            player.call("game.join", game=self.game)
        return self.players

    def view(self, game=None):
        return self.players[0].call("game.state", game=game or self.game)["view"]

    def agree(self, kind):
        return [player.call("game.propose", game=self.game, kind=kind) if player is self.players[0]
                else player.call("game.vote", game=self.game, yes=True,
                                 proposal=self.server.ctl("show", self.game)["proposals"][0]
                                 ["proposal"]) for player in self.players][-1]

    def edit(self, more=""):
        (self.server.folder / "t.lua").write_text(CARDS % (2, more))
        self.server.ctl("reload")

    def test_an_undo_says_whether_a_view_has_changed(self):
        for draws in (False, True):
            ann, ben = self.begin()
            act(ann, self.game, draw=draws)
            ann.call("game.propose", game=self.game, kind="undo")
            proposal, = ben.call("game.state", game=self.game)["proposals"]
            self.assertEqual((proposal["turn"], proposal["reveals"]), (1, draws))

    def test_there_is_no_undo_while_newcomers_can_join(self):
        ann, = self.begin('start = "now";', 1)
        act(ann, self.game, draw=True)
        self.refused("conflict", ann, "game.propose", game=self.game, kind="undo")

    def draws_after_loads(self):
        ann, *others = self.players
        for other in others:
            other.call("game.agree", game=self.game, on=True)
        ann.call("game.save", game=self.game, name="s")
        act(ann, self.game, draw=True)
        first = self.view()["hand"]
        ann.call("game.load", game=self.game, name="s")
        act(ann, self.game, draw=True)
        return first, self.view()["hand"]

    def test_consent_is_for_one_load_after_which_the_dice_are_new(self):
        ann, _ = self.begin()
        self.assertNotEqual(*self.draws_after_loads())
        self.refused("conflict", ann, "game.load", game=self.game, name="s")

    def test_alone_the_dice_are_the_same(self):
        self.begin("seats = 1;", 1)
        self.assertEqual(*self.draws_after_loads())

    def test_consent_ends_with_the_game(self):
        ann, ben = self.begin()
        ben.call("game.agree", game=self.game, on=True)
        ann.call("game.save", game=self.game, name="s")
        act(ann, self.game)
        act(ben, self.game, win=True)
        self.refused("conflict", ann, "game.load", game=self.game, name="s")

    def test_going_back_keeps_an_upgrade(self):
        for go_back in (lambda: self.agree("undo"),
                        lambda: self.server.ctl("rollback", self.game, 1),
                        lambda: self.server.ctl("load", "s")):
            ann, _ = self.begin()
            self.server.ctl("save", self.game, "s")
            act(ann, self.game, draw=True)
            self.edit()
            self.server.ctl("upgrade", self.game)
            go_back()
            self.assertEqual(self.view(), {"hand": [], "version": 2})
            self.server.ctl("verify", self.game)

    def test_also_in_a_game_that_is_halted(self):
        ann, ben = self.begin()
        act(ann, self.game, draw=True)
        self.edit("function rules.resign() error('oops') end")
        self.server.ctl("upgrade", self.game)
        ben.refusal("game.resign", game=self.game)
        self.server.ctl("rollback", self.game, 1)
        self.assertEqual(self.view(), {"hand": [], "version": 2})

    def test_a_rematch_has_todays_script(self):
        ann, _ = self.begin()
        act(ann, self.game, win=True)
        self.edit()
        self.assertEqual(self.view(self.agree("rematch")["rematch"])["version"], 2)
