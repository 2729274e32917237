"""Kills the daemon at random moments under load, and holds it to all that it acknowledged."""

import collections
import itertools
import random
import threading

from harness import STURDY, Case, attack, wait_until

KILLS = 200
GAMES = {
    "orders": 'bots = 1; timer = { type = "threshold"; percent = 50; grace = "1h"; };',
    "goes": 'bots = 1; mode = "sequential";',
}


class Table:
    """Plays both seats of one game, and remembers what the server has promised."""

    def __init__(self, daemon, name):
        self.name = name
        self.clients = [daemon.guest(f"{name}{seat}", name) for seat in (1, 2)]
        self.numbers = itertools.count()
        self.attacks = collections.Counter()
        self.chat = []
        self.told = {}
        self.finished = (0, 0)
        self.turn = 1
        self.unsure = None
        self.answers = 0
        self.failure = None

    def act(self, seat, **params):
        self.unsure = (seat, params)
        self.clients[seat].call("game.act", game=self.name, **params)
        self.unsure = None
        self.attacks[("Ann", "Ben")[seat]] += 1

    def step(self):
        state = self.clients[0].call("game.state", game=self.name)
        self.turn = state["turn"]
        seat = next(s["seat"] for s in state["seats"] if s["awaited"] and not s["finished"]) - 1
        client, number = self.clients[seat], str(next(self.numbers))
        client.call("game.chat", game=self.name, text=number)
        self.chat.append(number)
        if not client.call("game.state", game=self.name)["view"]["orders"]:
            self.act(seat, turn=self.turn, key=number, action=attack(("Ben", "Ann")[seat]))
        if state["mode"] == "simultaneous":
            client.call("game.finish", game=self.name, turn=self.turn)
        self.finished = (self.turn, seat)
        self.answers += 1

    def play(self):
        try:
            while True:
                self.step()
        except OSError:
            for note in self.clients[0].notes:
                self.told |= {event["seq"]: event for event in note["params"].get("events", [])}
        except Exception as error:  # a thread has no other way to fail its test
            self.failure = error

    def come_back(self, case, daemon):
        self.clients = [daemon.resume(client) for client in self.clients]
        state = [client.call("game.join", game=self.name) for client in self.clients][0]
        case.assertGreaterEqual(state["turn"], self.turn)
        if state["turn"] == self.finished[0]:
            case.assertTrue(state["seats"][self.finished[1]]["finished"])
        if self.unsure:
            self.act(self.unsure[0], **self.unsure[1])

    def audit(self, case):
        events = self.clients[0].history(self.name)
        stored = {event["seq"]: event for event in events}
        case.assertEqual({seq: stored.get(seq) for seq in self.told}, self.told)
        said = collections.Counter(event["text"] for event in events if event["type"] == "chat")
        case.assertEqual(set(said.values()), {1})
        case.assertEqual([text for text in self.chat if text not in said], [])
        queued = [order for client in self.clients
                  for order in client.call("game.state", game=self.name)["view"]["orders"]]
        made = collections.Counter(e["actor"] for e in events + queued if e["type"] == "attack")
        case.assertEqual({name: made[name] for name in self.attacks}, self.attacks)


class Kills(Case):
    def test_nothing_acknowledged_is_lost_or_applied_twice(self):
        chance = random.Random(1)
        daemon = self.daemon("games = (" + ",".join(
            f'{{ name = "{name}"; ruleset = "arena"; {STURDY} {settings} }}'
            for name, settings in GAMES.items()) + ");")
        tables = [Table(daemon, name) for name in GAMES]
        for _ in range(KILLS):
            threads = [threading.Thread(target=table.play) for table in tables]
            before = tables[0].answers
            for thread in threads:
                thread.start()
            wait_until(lambda: tables[0].answers > before or tables[0].failure)
            threading.Event().wait(chance.uniform(0, 0.02))
            daemon.kill()
            for thread in threads:
                thread.join()
            daemon.hang_up()
            daemon.start()
            for table in tables:
                self.assertIsNone(table.failure)
                table.come_back(self, daemon)
        for table in tables:
            table.audit(self)
            daemon.ctl("verify", table.name)
