"""What a game takes on the disk, and what a small change to a large view takes on the wire."""

import json

from harness import SOURCE
from measure import cpu_ms, report, running

GAMES = 2000
MOVES = 200

# The first player wins along the top row.
FIVE_MOVES = ((1, 1), (2, 1), (1, 2), (2, 2), (1, 3))


def play_five_moves(players):
    game = players[0].call("game.create", preset="p")["game"]
    for player in players:
        state = player.call("game.join", game=game)
    order = players if state["active"] == 1 else players[::-1]
    for turn, (row, column) in enumerate(FIVE_MOVES):
        order[turn % 2].call("game.act", game=game, turn=turn + 1,
                             action={"row": row, "column": column})
    for player in players:
        player.wait("game.over", game=game)
        player.call("game.leave", game=game)
        player.notes.clear()


def stored_bytes(daemon):
    """It stops the daemon, which empties the write-ahead log."""
    daemon.stop()
    return sum(path.stat().st_size for path in daemon.state.iterdir())


def finished_games():
    with running('presets = ( { name = "p"; ruleset = "tictactoe.lua"; } );') as daemon:
        players = daemon.players(2, None)
        play_five_moves(players)
        before = stored_bytes(daemon)
        daemon.start()
        players = [daemon.resume(player) for player in players]
        for _ in range(GAMES):
            play_five_moves(players)
        report("KB on disk for a finished game of five moves",
               (stored_bytes(daemon) - before) / GAMES / 1000, 3, f"of {GAMES:,} of tic-tac-toe")


def bytes_until_turn(player, turn):
    """Of all the messages up to the turn's beginning."""
    count = 0
    while line := player.lines.readline():
        count += len(line)
        message = json.loads(line)
        assert "error" not in message, message
        if message.get("method") == "turn.started" and message["params"]["turn"] == turn:
            return count
    raise ConnectionError("the server closed the connection")


def large_view():
    with running(f"""games = ( {{ name = "g";
                                  ruleset = "{SOURCE}/tests/bench/board.lua"; }} );""") as daemon:
        players = daemon.players(2, None)
        for player in players:
            state = player.call("game.join", game="g", patches=True)
        for player in players:
            bytes_until_turn(player, 1)
        size = len(json.dumps(state["view"], separators=(",", ":")))
        before, sent = cpu_ms(daemon.process), 0
        for turn in range(1, MOVES + 1):
            mover = players[(state["active"] + turn) % 2]
            mover.send(mover.request("game.act", game="g", turn=turn,
                                     action={"cell": 1 + turn * 7919 % 20_000}))
            sent += sum(bytes_until_turn(player, turn + 1) for player in players)
        report("ms of CPU for one cell of a large view", (cpu_ms(daemon.process) - before) / MOVES,
               25, f"of {size / 1e6:.2f} MB, with two players")
        report("KB sent to a player for that move", sent / len(players) / MOVES / 1000, 1,
               "all its messages, with patches")


PARTS = (finished_games, large_view)
