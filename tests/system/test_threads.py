"""Moves mixed with everything that can get in their way, from a seed. CI also runs this against a
daemon built with ThreadSanitizer, which then exits with an error if it has seen a race."""

import collections
import concurrent.futures
import contextlib
import random
import shutil
import threading

from harness import PATIENCE, SOURCE, STURDY, Case, Refused

GAMES = ("arena", "tictactoe", "conquest", "tactics")
PLAYERS = 4
CHORES = 150


def config(length):
    timer = f'repeat = true; timer = {{ type = "players_finished"; max_length = "{length}ms"; }};'
    return f"""server = {{ unload_after = "20ms"; }};
        presets = ( {{ name = "p"; ruleset = "tictactoe.lua"; {timer} }} );
        games = (
          {{ name = "chat"; ruleset = "arena"; seats = {PLAYERS}; {STURDY} {timer} }},
          {{ name = "arena"; ruleset = "arena"; seats = 3; bots = 1; start = "now"; {timer} }},
          {{ name = "tictactoe"; ruleset = "tictactoe.lua"; {timer} }},
          {{ name = "conquest"; ruleset = "conquest.lua"; seats = 3; start = "now"; {timer} }},
          {{ name = "tactics"; ruleset = "tactics"; seats = 1; {timer} }} );"""


class Player:
    def __init__(self, daemon, name, seed):
        self.daemon = daemon
        self.chance = random.Random(seed)
        self.client = daemon.guest(name, "chat")
        self.name = name
        self.said = []
        self.moves = 0

    def move(self, game):
        state = self.client.call("game.join", game=game)
        offer = {"complete": False, "action": None}
        while not offer["complete"]:
            offers = self.client.call("game.actions", game=game, prefix=offer["action"])["actions"]
            if not offers:
                return
            offer = self.chance.choice(offers)
        self.client.call("game.act", game=game, turn=state["turn"], action=offer["action"], key="k")
        self.moves += 1
        self.client.call("game.finish", game=game, turn=state["turn"])

    def step(self):
        game = self.chance.choice(GAMES)
        deed = self.chance.randrange(10)
        if deed < 5:
            self.move(game)
        elif deed < 7:
            self.client.call("game.chat", game="chat", text=f"{self.name} {len(self.said)}")
            self.said.append(f"{self.name} {len(self.said)}")
        elif deed < 9:
            self.client.call(self.chance.choice(("game.watch", "game.leave", "game.history",
                                                 "game.forecast")), game=game)
        else:
            self.client.send([self.client.request(method, game=game)
                              for method in ("game.join", "game.state", "game.autopilot")])
            self.client.close()
            self.client = self.daemon.resume(self.client)
            self.client.call("game.create", preset="p")

    def play(self, stopping):
        while True:
            try:
                self.step()
            except Refused as refused:
                assert refused.reason != "unavailable" or stopping.is_set(), refused.error
            except OSError:
                assert stopping.is_set()
                return


class Threads(Case):
    def chore(self, daemon, admin, chance, done):
        game = chance.choice(GAMES)
        kind = chance.choice(("reload", "delete", "save", "save", "load", "upgrade", "kick",
                              "status", "resume", "resume"))
        if kind == "reload":
            daemon.configure(config(chance.randrange(20, 200)))
        params = {
            "reload": dict, "status": dict,
            "save": lambda: {"game": game, "name": game},
            "load": lambda: {"name": game},
            "kick": lambda: {"game": game, "player": f"p{chance.randrange(PLAYERS)}"},
            "upgrade": lambda: {"game": "conquest", "entry": admin.call(
                "admin.export", game="conquest")["snapshot"]["entry"]},
        }.get(kind, lambda: {"game": game})
        with contextlib.suppress(Refused):
            admin.call(f"admin.{kind}", **params())
            done[kind] += 1

    def test_moves_among_reloads_deletes_loads_upgrades_kicks_disconnects_and_a_stop(self):
        daemon = self.daemon(config(100), start=False)
        for name in ("tictactoe", "conquest"):
            shutil.copy(SOURCE / "conf/games" / name / "rules.lua", daemon.folder / f"{name}.lua")
        daemon.start()
        players = [Player(daemon, f"p{number}", number) for number in range(PLAYERS)]
        admin, chance, done = daemon.admin(), random.Random(1), collections.Counter()
        stopping = threading.Event()
        with concurrent.futures.ThreadPoolExecutor(PLAYERS) as pool:
            playing = [pool.submit(player.play, stopping) for player in players]
            try:
                for chores in range(100 * CHORES):
                    self.chore(daemon, admin, chance, done)
                    if len(done) == 8 and min(chores, sum(p.moves for p in players)) > CHORES:
                        break
                else:
                    self.fail(f"too little has happened: {done}")
            finally:
                stopping.set()
                daemon.process.terminate()
            for one in playing:
                one.result()
        daemon.process.wait(PATIENCE)
        daemon.stop()
        self.assertNotIn("error:", daemon.log())

        history = daemon.start().guest("reader").history("chat")
        said = [event["text"] for event in history if event["type"] == "chat"]
        for player in players:
            kept = [text for text in said if text.startswith(player.name)]
            self.assertEqual(kept[:len(player.said)], player.said)
            self.assertLessEqual(len(kept), len(player.said) + 1)
        for listed in daemon.admin().call("admin.games")["games"]:
            if not listed["game"].startswith("p-"):
                daemon.ctl("verify", listed["game"])
