"""faults.py SECONDS [FAULTS [SEED]]: plays on a cluster while things go wrong, for at least so long
and so many faults. Then holds all that the clients were told against the journals."""

import collections
import contextlib
import itertools
import random
import socket
import sys
import tempfile
import threading
import time

from harness import PATIENCE, Client, Refused, wait_until
from rig import Rig

GAMES = 6
NUMBERS = itertools.count(1)


class Player(threading.Thread):
    """Follows every game. It never sends anything twice, and connects again when it must."""

    def __init__(self, port, token, games):
        super().__init__(daemon=True)
        self.port, self.token, self.games = port, token, games
        self.fates = {}  # a line or an order -> how often it must be stored, or None
        self.stints = []  # (game, the seq at which it joined, all that the connection then heard)
        self.is_playing = True
        self.client = self.failure = None

    def connect(self):
        self.client = Client(socket.create_connection(("127.0.0.1", self.port), PATIENCE))
        self.client.call("auth.resume", token=self.token)
        self.current = [(game, self.client.call("game.join", game=game)["seq"], self.client.notes)
                        for game in self.games]
        self.stints += self.current

    def move(self):
        game, number = random.choice(self.games), next(NUMBERS)
        turn = self.client.call("game.state", game=game)["turn"]
        self.fates[number] = None
        try:
            if number % 2:
                self.client.call("game.chat", game=game, text=str(number))
            else:
                self.client.call("game.act", game=game, turn=turn, action={"n": number})
            self.fates[number] = 1
        except Refused:
            self.fates[number] = 0
            raise

    def step(self):
        try:
            if not self.client:
                self.current = None
                self.connect()
            self.move()
        except Refused as refused:
            assert refused.reason in ("unavailable", "stale_turn"), refused.error
            if not self.current:
                self.hang_up()
        except ConnectionError:
            self.hang_up()

    def hang_up(self):
        if self.client:
            self.client.close()
        self.client = None

    def run(self):
        try:
            while self.is_playing or not self.client:
                self.step()
                time.sleep(0.01)
        except (AssertionError, OSError) as failure:
            self.failure = failure


def heard(notes, method, game):
    return [note["params"] for note in notes
            if note["method"] == method and note["params"]["game"] == game]


def check_stint(stint, history, is_current):
    game, seq, notes = stint
    told = [event for params in heard(notes, "game.events", game) for event in params["events"]]
    stored = [event for event in history if event["seq"] > seq]
    assert told == (stored if is_current else stored[:len(told)]), f"{game}: events after {seq}"
    turns = [params["turn"] for params in heard(notes, "turn.started", game)]
    assert turns == sorted(set(turns)), f"{game}: a turn began twice"
    return len(told)


def check(node, players):
    reader = node.resume(players[0])
    histories = {game: reader.history(game) for game in players[0].games}
    stored = collections.Counter()
    for game, history in histories.items():
        node.ctl("verify", game)
        ended = [event["turn"] for event in history if event["type"] == "round"]
        assert ended == list(range(1, len(ended) + 1)), f"{game}: a turn ended twice, or never"
        stored.update(int(event.get("n") or event["text"]) for event in history
                      if event["type"] in ("chat", "order"))
    fates = {number: fate for player in players for number, fate in player.fates.items()}
    for number, fate in fates.items():
        assert stored[number] in ((0, 1) if fate is None else (fate,)), (number, fate)
    told = 0
    for player in players:
        own = {game: node.resume(player).history(game) for game in player.games}
        told += sum(check_stint(stint, own[stint[0]], stint in player.current)
                    for stint in player.stints)
    counts = collections.Counter(fates.values())
    assert counts[1] > 100 and told > 100
    print(f"{counts[1]} moves acknowledged, {counts[0]} refused and {counts[None]} unanswered; "
          f"{told} events told")


def seat_players(rig):
    """Two connections come through the balancer, and one stays with each node."""
    node = rig.machines[0].node
    owners = [node.guest(name) for name in ("Ann", "Ben")]
    games = [owners[0].call("game.create", preset="p")["game"] for _ in range(GAMES)]
    for owner, game in itertools.product(owners, games):
        owner.call("game.join", game=game)
    node.hang_up()
    ports = [rig.port, rig.port, *(machine.lines for machine in rig.machines)]
    return [Player(port, owners[index % 2].token, games) for index, port in enumerate(ports)]


def finish(rig, players):
    """Brings the games to rest, and has each player hear the last of them."""
    node = rig.machines[0].node
    rig.settle()
    before = [list(player.fates.values()).count(1) for player in players]
    for player, count in zip(players, before):
        wait_until(lambda: player.failure or list(player.fates.values()).count(1) > count + 1)
        player.is_playing = False
        player.join()
        assert not player.failure, player.failure
    node.ctl("pause", "--all")
    for player in players:
        for game in player.games * 2:
            player.client.call("game.state", game=game)
        player.hang_up()
    check(node, players)


def main(seconds, count=0, seed=1):
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory(prefix="turnhost-") as folder, contextlib.ExitStack() as stack:
        rig = Rig(stack, folder, chance)
        players = seat_players(rig)
        done = collections.Counter()
        end = time.monotonic() + seconds
        for player in players:
            player.start()
        try:
            while time.monotonic() < end or done.total() < max(count, len(Rig.FAULTS)):
                for fault in chance.sample(Rig.FAULTS, len(Rig.FAULTS)):
                    time.sleep(chance.uniform(0, 1))
                    fault(rig, chance.choice(rig.machines))
                    done[fault.__name__] += 1
            finish(rig, players)
        except AssertionError:
            for machine in rig.machines:
                lines = (machine.logs + machine.node.log()).splitlines()
                print(*[line for line in lines if ": turn " not in line][-40:], "", sep="\n")
            raise
        print(f"{done.total()} faults: {dict(done)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
