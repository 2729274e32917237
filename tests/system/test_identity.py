"""One person is one player, however many connections they have and whatever those lose."""

from harness import Case, game

TOKEN = "made-up-by-the-client-0123456789abcdef"


class Identity(Case):
    def test_a_client_may_make_up_its_token_and_keep_it_when_it_registers(self):
        daemon = self.daemon("")
        ann, other = daemon.connect(), daemon.connect()
        self.assertEqual(ann.call("auth.guest", name="Ann", token=TOKEN)["token"], TOKEN)
        self.refused("conflict", other, "auth.guest", name="Ben", token=TOKEN)
        for bad in ("short", TOKEN + "\r\n"):
            self.refused("invalid_params", other, "auth.guest", name="Ben", token=bad)
        self.assertEqual(other.call("auth.resume", token=TOKEN)["player"], "Ann")
        ann.call("auth.register", name="Ann", password="correct horse", token=TOKEN)
        ann.call("auth.logout")
        self.assertEqual(other.wait("auth.ended"), {"reason": "logout"})
        self.refused("unauthenticated", other, "auth.resume", token=TOKEN)

    def test_a_connection_is_told_why_it_is_signed_out(self):
        daemon = self.daemon("")
        ann, other = daemon.connect(), daemon.connect()
        ann.call("auth.register", name="Ann", password="correct horse")
        other.call("auth.login", name="Ann", password="correct horse")
        ann.call("auth.password", old="correct horse", new="battery staple")
        self.assertEqual(other.wait("auth.ended"), {"reason": "password"})
        daemon.ctl("account", "ban", "Ann")
        self.assertEqual(ann.wait("auth.ended"), {"reason": "ban"})

    def test_one_can_stop_following_and_keep_a_seat(self):
        daemon = self.daemon(game())
        ann, = daemon.players(1)
        ann.call("game.leave", game="g", keep_seat=True)
        shown = daemon.ctl("show", "g")
        self.assertEqual([(seat["name"], seat["online"]) for seat in shown["seats"]],
                         [(shown["starter"], False)])
