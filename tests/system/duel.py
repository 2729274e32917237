"""A game of tic-tac-toe between Ann and Ben, for the tests of contests."""

from harness import Case

ANN_WINS = ((1, 1), (2, 1), (1, 2), (2, 2), (1, 3))


def config(settings="", ruleset="tictactoe.lua", top=""):
    return f"""{top}
               presets = ( {{ name = "p"; ruleset = "{ruleset}"; {settings} }} );"""


def ranks(result):
    return result["reason"], [seat["rank"] for seat in result["seats"]]


class Table:
    """A game that the first player has made from the preset, with all of them seated."""

    def __init__(self, daemon, names=("Ann", "Ben"), **params):
        self.daemon = daemon
        self.players = [daemon.guest(name) for name in names]
        self.id = self.players[0].call("game.create", preset="p", **params)["game"]
        for player in self.players:
            player.call("game.join", game=self.id, **params)

    def call(self, seat, method, /, **params):
        return self.players[seat - 1].call(method, game=self.id, **params)

    def refusal(self, seat, method, /, **params):
        return self.players[seat - 1].refusal(method, game=self.id, **params).reason

    def wait(self, seat, method, **fields):
        return self.players[seat - 1].wait(method, **fields)

    def state(self, seat=1):
        return self.call(seat, "game.state")

    def show(self):
        return self.daemon.ctl("show", self.id)

    def history(self, seat=1):
        return self.players[seat - 1].history(self.id)

    def mark(self, *cells):
        for row, column in cells:
            state = self.show()
            self.call(state["active"], "game.act", turn=state["turn"],
                      action={"row": row, "column": column})

    def agree(self, kind, proposer=1, **params):
        """Has everybody agree, and gives the last answer."""
        answer = self.call(proposer, "game.propose", kind=kind, **params)
        for seat in range(1, len(self.players) + 1):
            if seat != proposer:
                answer = self.call(seat, "game.vote", proposal=answer["proposal"], yes=True)
        return answer

    def restart(self, kill=True):
        self.daemon.kill() if kill else self.daemon.stop()
        self.daemon.start()
        self.players = [self.daemon.resume(player) for player in self.players]


class DuelCase(Case):
    def table(self, settings="", names=("Ann", "Ben"), **options):
        return Table(self.daemon(config(settings, **options)), names)
