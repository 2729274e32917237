"""Today's search against that of an earlier release, which is built from git.

Each game is played twice at once, with the same dice: in the old daemon, and in an Env. Each has
its own bot in some seats, and is told what the other's has done in the rest."""

import concurrent.futures
import pathlib
import select
import shutil
import subprocess

import turnhost
from harness import BUILD, SOURCE, Daemon
from measure import cpu_ms, scratch

RELEASE = "b62be0e"


def build():
    folder = BUILD / RELEASE
    if not (folder / "turnhostd").exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "-C", SOURCE, "archive", RELEASE])
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        subprocess.run("autoreconf -i && ./configure && make -j2 turnhostd", shell=True, cwd=folder,
                       check=True, capture_output=True)
    return folder / "turnhostd"


def wrap(name, folder, wrapper, module):
    """Writes NAME.lua, which has the bundled game's rules as a module."""
    for path in (SOURCE / "conf/games" / name).glob("*.lua"):
        shutil.copy(path, folder / (f"{module}.lua" if path.stem == "rules" else path.name))
    shutil.copy(SOURCE / "tests/bench" / wrapper, folder / "wrapped.lua")


class OldGame:
    def __init__(self, clients, game, old_seats):
        self.clients, self.game, self.old_seats = clients, game, old_seats
        self.moves = []
        self.seq = 0

    def call(self, seat, method, **params):
        self.clients[seat - 1].notes.clear()
        return self.clients[seat - 1].call(method, game=self.game, **params)

    def look(self):
        state = self.call(1, "game.state")
        for event in self.call(1, "game.history", after=self.seq, limit=1000)["events"]:
            self.seq = event["seq"]
            if event["type"] == "did" and event["seat"] in self.old_seats:
                self.moves.append(event)
        return state

    def move_of(self, seat, turn, new_moves):
        """Plays the new bot's moves, and returns the old one's action there; or None to finish."""
        while True:
            state = self.look()
            if own := [one for one in self.moves if (one["seat"], one["turn"]) == (seat, turn)]:
                self.moves.remove(own[0])
                return own[0]["action"]
            if state["turn"] > turn or state["result"]:
                return None
            waiting = [one["seat"] for one in state["seats"]
                       if one["awaited"] and not one["finished"]]
            due = [one for one in new_moves
                   if one["turn"] == state["turn"] and one["seat"] in waiting]
            if due:
                new_moves.remove(due[0])
                self.call(due[0]["seat"], "game.act", turn=state["turn"], action=due[0]["action"])
            elif waiting and state["turn"] < turn:
                self.call(waiting[0], "game.finish", turn=state["turn"])
            else:
                select.select([self.clients[0].socket], [], [], 0.02)


def play(env, old):
    """Returns the new bot's score. A move that one side refuses, as after other dice, raises."""
    new_moves, seq = [], 0
    while (shown := env.last()[0])["type"] == "turn":
        new_moves += [event for event in shown["events"] if event["type"] == "did"
                      and event["seat"] not in old.old_seats and event["seq"] > seq]
        seq = max([seq, *(event["seq"] for event in new_moves)])
        env.step(old.move_of(shown["seat"], shown["turn"], new_moves))
    ranks = {seat["seat"]: seat["rank"] for seat in env.result["seats"]}
    pairs = [(ranks[seat], ranks[other]) for seat in ranks if seat not in old.old_seats
             for other in old.old_seats]
    return sum((own < other) + (own == other) / 2 for own, other in pairs) / len(pairs)


def play_from(first, program, name, seats, games, milliseconds, settings):
    """With the new bot in every second seat. Returns its scores, and both sides' CPU time."""
    old_seats = set(range(3 - first, seats + 1, 2))
    bots = {seat: f"search:{milliseconds}ms" for seat in range(first, seats + 1, 2)}
    entry = f'ruleset = "wrapped.lua"; seats = {seats}; {settings}'
    with scratch() as folder:
        wrap(name, pathlib.Path(folder), "mirrored.lua", "played")
        daemon = Daemon(folder, "games = ( %s );" % ", ".join(
            f'''{{ name = "g{number}"; seed = "1/{number}"; {entry} bot = {{ type = "search";
                   playouts = 1000000; max_time = "{milliseconds}ms"; }}; }}'''
            for number in range(games)))
        daemon.program = program
        config = daemon.folder / "new.conf"
        config.write_text(f'presets = ( {{ name = "p"; {entry} }} );')
        try:
            daemon.start()
            clients = [daemon.guest(f"p{seat}") for seat in range(1, seats + 1)]
            with turnhost.Env(config, "p", bots=bots, program=BUILD / "turnhostctl") as env:
                scores = []
                for number in range(games):
                    old = OldGame(clients, f"g{number}", old_seats)
                    for seat in range(1, seats + 1):
                        old.call(seat, "game.join")
                    for seat in old_seats:
                        old.call(seat, "game.autopilot", on=True)
                    env.reset(None if number else 1)
                    scores.append(play(env, old))
                return scores, cpu_ms(env._process), cpu_ms(daemon.process)
        finally:
            daemon.stop()


def contest(name, seats, games, milliseconds, settings=""):
    """Each deal is played from both sides, on a core each."""
    program = build()
    with concurrent.futures.ProcessPoolExecutor(2) as pool:
        halves = [pool.submit(play_from, first, program, name, seats, games // 2, milliseconds,
                              settings) for first in (1, 2)]
        scores, new_ms, old_ms = zip(*(half.result() for half in halves))
    return scores[0] + scores[1], sum(new_ms) / sum(old_ms)
