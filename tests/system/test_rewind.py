"""Looking back at a game, and putting it back."""

from duel import ANN_WINS, DuelCase, ranks
from harness import STURDY, game

GUARD = {"type": "guard"}


class Replay(DuelCase):
    def test_each_turn_as_it_began(self):
        table = self.table()
        views = []
        for cell in ANN_WINS:
            views.append(table.state(2)["view"])
            table.mark(cell)
        table.restart()
        self.assertEqual([table.call(2, "game.replay", turn=turn)["view"] for turn in range(1, 6)],
                         views)
        self.assertEqual(table.refusal(2, "game.replay", turn=6), "not_found")

    def test_the_seats_of_others_only_once_it_is_over(self):
        table = self.table(ruleset="conquest.lua")
        cat = table.daemon.guest("Cat")
        secret = table.state(2)["view"]
        self.assertEqual(table.refusal(1, "game.replay", turn=1, seat=2), "forbidden")
        self.refused("forbidden", cat, "game.replay", game=table.id, turn=1, seat=2)
        self.assertEqual(cat.call("game.replay", game=table.id, turn=1)["view"],
                         cat.call("game.state", game=table.id)["view"])
        table.call(1, "game.resign")
        self.assertEqual(cat.call("game.replay", game=table.id, turn=1, seat=2)["view"], secret)

    def test_a_long_game_with_a_rollback_in_it(self):
        table = self.table(STURDY, ruleset="arena")
        views = {}

        def play(first, last, action):
            for turn in range(first, last + 1):
                views[turn] = table.state()["view"]
                table.call(1, "game.act", turn=turn, action=action)
                for seat in (1, 2):
                    table.call(seat, "game.finish", turn=turn)

        play(1, 250, GUARD)
        table.daemon.ctl("rollback", table.id, 90)
        table.daemon.ctl("resume", table.id)
        self.assertEqual(table.state()["view"], views[90])
        play(90, 200, {"type": "attack", "target": "Ben"})
        for turn in range(1, 201):
            self.assertEqual(table.call(1, "game.replay", turn=turn)["view"], views[turn], turn)
        self.assertEqual(table.refusal(1, "game.replay", turn=220), "not_found")
        table.daemon.ctl("verify", table.id)


class Rollback(DuelCase):
    def test_it_takes_back_an_ending_and_marks_the_events(self):
        table = self.table()
        table.mark(*ANN_WINS)
        self.fails(table.daemon.ctl_text("rollback", table.id, 9), "only reached turn 5")
        state = table.daemon.ctl("rollback", table.id, 4)
        self.assertEqual([state[key] for key in ("status", "turn", "result", "paused_by")],
                         ["running", 4, None, "admin"])
        self.assertEqual(table.players[0].call("game.results")["results"], [])
        self.assertEqual([e.get("undone", False) for e in table.history() if e["type"] == "mark"],
                         [False] * 3 + [True] * 2)
        table.daemon.ctl("resume", table.id)
        table.call(1, "game.resign")
        self.assertEqual([ranks(one["result"])
                          for one in table.players[0].call("game.results")["results"]],
                         [("resignation", [2, 1])])

    def test_owners_kicks_chat_and_config_stay_as_they_are_today(self):
        calendar = 'timer = { type = "calendar"; %s };'
        for command in (("rollback", "g", 1), ("load", "s")):
            daemon = self.daemon(game(STURDY + "seats = 3;" + calendar % ""))
            ann, ben, _ = daemon.players(3)
            dan = daemon.guest("Dan")
            daemon.ctl("save", "g", "s")
            daemon.ctl("end-turn", "g")
            ann.call("game.chat", game="g", text="hello")
            daemon.ctl("kick", "g", "p2")
            daemon.ctl("seat", "g", 3, "Dan")
            daemon.configure(game(STURDY + "seats = 3; hosted = false;" +
                                  calendar % 'skip = "12-25";'))
            daemon.ctl("reload")
            state = daemon.ctl(*command)
            timer = daemon.ctl("export", "g")["snapshot"]["entry"]["timer"]
            self.assertEqual((state["turn"], state["host"], timer["skip"]), (1, None, ["12-25"]))
            self.refused("conflict", ben, "game.join", game="g")
            self.assertEqual(dan.call("game.join", game="g")["seat"], 3)
            self.assertEqual([e.get("undone") for e in ann.history("g") if e["type"] == "chat"],
                             [None])
            daemon.ctl("verify", "g")

    def test_a_loss_cannot_be_erased_while_a_bot_plays_for_the_winner(self):
        table = self.table("hosted = true;")
        table.call(2, "game.agree", on=True)
        table.call(1, "game.save", name="s")
        table.call(2, "game.agree", on=False)
        table.call(2, "game.autopilot", on=True)
        self.assertEqual(table.refusal(1, "game.save", name="t"), "conflict")
        table.call(1, "game.resign")
        self.assertEqual(table.refusal(1, "game.load", name="s"), "conflict")
        self.assertEqual(table.state()["winners"], [2])

    def test_one_who_outlasted_the_creator_has_a_say_though_they_resigned(self):
        table = self.table(STURDY + "seats = 2; bots = 1;", ruleset="arena")
        table.call(2, "game.agree", on=True)
        table.call(1, "game.save", name="s")
        table.call(2, "game.agree", on=False)
        for seat in (1, 2):
            table.call(seat, "game.resign")
        self.assertEqual(table.refusal(1, "game.load", name="s"), "conflict")
