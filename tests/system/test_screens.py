"""What a client with a screen needs of the protocol, so that it never has to guess."""

from duel import DuelCase, config


class Refusals(DuelCase):
    def test_a_refusal_has_its_cause(self):
        daemon = self.daemon(config())
        ann, ben = daemon.guest("Ann"), daemon.guest("Ben")
        locked = ann.call("game.create", preset="p", password="x")["game"]
        kept = ann.call("game.create", preset="p", links=1)["game"]
        for cause, method, params in (("password_needed", "game.state", {"game": locked}),
                                      ("password_needed", "game.join", {"game": locked}),
                                      ("wrong_password", "game.watch",
                                       {"game": locked, "password": "y"}),
                                      ("bad_code", "game.join", {"game": kept, "code": "z"})):
            self.assertEqual(ben.refusal(method, **params).error["data"],
                             {"reason": "forbidden", "cause": cause})

    def test_a_guest_is_told_that_a_rated_game_needs_an_account(self):
        daemon = self.daemon(config('rated = true; timer = { type = "bank"; initial = "1h"; };'))
        error = daemon.guest("Ann").refusal("match.seek", preset="p").error
        self.assertEqual(error["data"]["cause"], "account_needed")

    def test_a_bad_parameter_is_named(self):
        table = self.table()
        for text, problem in ((" ", "is blank."),
                              (1, "must be a string of at least 1 characters.")):
            error = table.players[0].refusal("game.chat", game=table.id, text=text).error
            self.assertEqual(error["data"], {"reason": "invalid_params", "parameter": "text",
                                             "problem": problem})
