"""A move that the rules call for cannot be left out."""

from harness import wait_until
from scripts import ScriptCase, act

PILE = """local rules = { seats = 2, perfect_information = true }
function rules.setup(state) state.left, state.takers = 4, {} end
function rules.view(state) return state end
function rules.actions() return { { label = "Take", action = { take = 1 } } } end
function rules.act(state, seat)
  state.left = state.left - 1
  table.insert(state.takers, seat)
  if state.left == 0 then game.over(3 - seat) end
  %s
end
%s
return rules"""
ONE_A_GO = PILE % ("game.finish(seat)", "")


def takers(player):
    return player.call("game.state", game="g")["view"]["takers"]


class Passing(ScriptCase):
    def test_a_seat_can_finish_only_after_an_action(self):
        ann, _ = self.host(PILE % ("", "")).players(2)
        self.assertFalse(ann.call("game.state", game="g")["may_finish"])
        ann.call("game.unfinish", game="g", turn=1)
        self.refused("illegal_action", ann, "game.finish", game="g", turn=1)
        act(ann, take=1)
        ann.call("game.finish", game="g", turn=1)
        self.assertEqual(ann.call("game.state", game="g")["active"], 2)

    def test_an_action_for_any_time_is_not_the_move(self):
        ann, _ = self.host(PILE % ("", "function rules.anytime() return "
                                   "{ { label = 'Wave', action = { wave = 1 } } } end")).players(2)
        act(ann, wave=1)
        self.refused("illegal_action", ann, "game.finish", game="g", turn=1)

    def test_it_can_pass_with_nothing_on_offer_or_if_the_rules_say_so(self):
        for rule in ("function rules.actions() return {} end",
                     "function rules.may_finish() return true end"):
            ann, _ = self.host(PILE % ("", rule)).players(2)
            self.assertEqual(ann.call("game.finish", game="g", turn=1), {"turn": 1})

    def test_when_the_time_is_up_the_plain_bot_makes_the_one_move_that_is_due(self):
        for settings in ('timer = { max_length = "50ms"; };',
                         'forfeit = false; timer = { type = "bank"; initial = "50ms"; };'):
            ann, _ = self.host(PILE % ("", ""), settings).players(2)
            wait_until(lambda: len(takers(ann)) > 1)
            self.assertEqual(takers(ann)[:2], [1, 2])

    def test_also_for_a_seat_that_is_away_and_skipped(self):
        ann, ben = self.host(ONE_A_GO, 'away_after = "50ms"; on_away = "skip";').players(2)
        ben.close()
        wait_until(lambda: ann.call("game.state", game="g")["seats"][1]["away"])
        act(ann, take=1)
        self.assertEqual(takers(ann), [1, 2])

    def test_a_search_bot_does_not_pass_even_to_escape_a_loss(self):
        daemon = self.host(ONE_A_GO, 'bot = { type = "search"; playouts = 50; };')
        report = daemon.ctl("simulate", "g", "--games", 3)
        self.assertEqual((report["wins"], report["unfinished"]), ([3, 0], 0))
