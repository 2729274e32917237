"""turnhostd beside its peers and the floor, as turnhost-performance(7) describes. Linux only."""

import contextlib
import datetime
import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import time
import urllib.request

from conquest import answer_times, p99
from harness import BUILD, SOURCE, STURDY, game, now_ms
from measure import (RUNS, cpu_ms, create_games, in_process, report, run_parts, running,
                     slow_disk, status)

FOLDER = BUILD / ".peers"
GAMES = 200
SECONDS = 4
MATCHES = 20
THEIR_PLAYOUTS = 100
DUELS = f"""
    listen = ( {{ address = "127.0.0.1"; port = 0; }},
               {{ address = "127.0.0.1"; port = 0; protocol = "http"; metrics = true; }} );
    limits = {{ requests_per_second = 0; signups_per_hour = 0; games_per_player = 0;
                connections_per_address = 0; connections = 0; stored_per_hour = 0; }};
    presets = ( {{ name = "arena"; ruleset = "arena"; mode = "sequential"; {STURDY} }},
                {{ name = "lua"; ruleset = "{SOURCE}/tests/bench/duel.lua"; }} );"""


def install():
    shutil.copytree(SOURCE / "tests/bench/peers", FOLDER, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=FOLDER, check=True)


@contextlib.contextmanager
def child(*command, **variables):
    """It says when it is ready, and ends when its input does."""
    with subprocess.Popen(list(map(str, command)), cwd=FOLDER, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE,
                          env=os.environ | {"NODE_ENV": "production"} | variables) as process:
        process.greeting = process.stdout.readline()
        assert process.greeting, f"{command} did not start"
        yield process


@contextlib.contextmanager
def server(name, reply_bytes=0):
    """Its process and its port."""
    if name in ("lua", "arena"):
        with running(DUELS) as daemon:
            yield daemon.process, daemon.ports[1]
    elif name == "floor":
        with child(BUILD / "tests/bench/floor", reply_bytes) as process:
            port = int(process.greeting)
            with socket.create_connection(("127.0.0.1", port)) as process.watcher:
                yield process, port
    else:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        with child("node", "serve.js", name, port) as process:
            yield process, port


def load(name, port, games=GAMES, request_bytes=0):
    return child("node", "load.js", name, port, games, REQUEST_BYTES=str(request_bytes))


def begin(players, *pace):
    print(*pace, file=players.stdin, flush=True)


def play(players, *pace):
    begin(players, *pace)
    return json.loads(players.stdout.readline())


def duels(name, games=GAMES, request_bytes=0, reply_bytes=0):
    with server(name, reply_bytes) as (process, port):
        empty_kb = status(process, "VmRSS")
        with load(name, port, games, request_bytes) as players:
            play(players, 2)
            before = cpu_ms(process)
            played = play(players, SECONDS)
            moves = played["moves"]
            return {"us": (cpu_ms(process) - before) * 1000 / moves, "rate": moves / SECONDS,
                    "kb": (status(process, "VmRSS") - empty_kb) / games,
                    "bytes": {"request_bytes": played["sent"] // moves,
                              "reply_bytes": played["received"] // moves}}


def spread(figures):
    return f"{statistics.median(figures):.1f} [{min(figures):.1f} to {max(figures):.1f}]"


def ratio(what, ours, theirs, target, unit, bound="most"):
    report(what, statistics.median(ours) / statistics.median(theirs), target,
           f"{spread(ours)} and {spread(theirs)} {unit}", bound)


def moves():
    runs = {"lua": [], "arena": [], "boardgame": [], "colyseus": [], "floor": []}
    for _ in range(RUNS):
        for name, results in runs.items():
            results.append(duels(name, **(runs["lua"][-1]["bytes"] if name == "floor" else {})))
    us = {name: [run["us"] for run in results] for name, results in runs.items()}
    ratio("CPU a Lua move, against boardgame.io", us["lua"], us["boardgame"], 0.2, "us")
    ratio("CPU a Lua move, against Colyseus", us["lua"], us["colyseus"], 1.25, "us")
    ratio("CPU an arena move, against Colyseus", us["arena"], us["colyseus"], 1.25, "us")
    print(f"the floor: {spread(us['floor'])} us, for {runs['lua'][-1]['bytes']}")


def crowds():
    """Enough games for the memory of each to stand out from a collector's noise."""
    few, lua, arena, theirs = zip(*(
        (duels("arena"), duels("lua", 7500), duels("arena", 7500), duels("colyseus", 7500))
        for _ in range(3)))
    for what, ours in (("Lua", lua), ("arena", arena)):
        ratio(f"memory a connected {what} game, against Colyseus", [run["kb"] for run in ours],
              [run["kb"] for run in theirs], 0.5, "KB")
    ratio("CPU a move, 15,000 connections against 400", [run["us"] for run in arena],
          [run["us"] for run in few], 1.5, "us")


def goes():
    def rot_ns(actors):
        with child("node", "rot.js", actors) as process:
            return float(process.greeting)

    for actors, target in ((10, 10), (1000, 40), (100_000, 200)):
        theirs, ours = zip(*((rot_ns(actors), in_process("next", actors, "paced"))
                             for _ in range(RUNS)))
        ratio(f"a go of rot-js against ours, {actors:,} actors", theirs, ours, target, "ns",
              "least")


def turn_over(count, **options):
    """The ms from a slot until the last game has turned; another's answer times before and then."""
    slot_ms = (now_ms() // 1000 + 5 + count // 1500) * 1000
    slot = datetime.datetime.fromtimestamp(slot_ms / 1000, datetime.timezone.utc)
    with running(game(STURDY) + f"""
            server = {{ restart_grace = 0; }};
            presets = ( {{ name = "p"; ruleset = "arena"; start = "now"; bots = 2; {STURDY}
                timer = {{ type = "calendar"; at = "{slot:%H:%M:%S}"; }}; }} );""") as daemon:
        create_games(daemon, count)
        daemon.stop()
        client, _ = daemon.start(**options).players(2)
        assert daemon.ctl("status")["loaded"] == 1 and now_ms() < slot_ms - 1000
        quiet = answer_times(client, lambda: now_ms() < slot_ms - 50)
        turned, ended_ms, unended = 0, None, ""

        def going():
            nonlocal turned, ended_ms, unended
            lines, _, unended = (unended + log.read()).rpartition("\n")
            turned += lines.count("turn 1 ended")
            ended_ms = ended_ms or (now_ms() if turned >= count else None)
            assert now_ms() < slot_ms + 60_000, f"only {turned} games have turned over"
            return not ended_ms

        with daemon.log_path.open() as log:
            busy = answer_times(client, going)
        return ended_ms - slot_ms, p99(quiet), p99(busy)


def midnight():
    large, small = zip(*((turn_over(10_000), turn_over(1000)) for _ in range(3)))
    took, quiet, busy = zip(*large)
    ratio("midnight, 10,000 games against 1,000", took, [run[0] for run in small], 12, "ms")
    report("ms added to another game's p99 at midnight",
           statistics.median(busy) - statistics.median(quiet), 20,
           f"{spread(busy)} and {spread(quiet)} ms")


def slow_midnight():
    slow, quick = zip(*((turn_over(1000, **slow_disk(50))[0], turn_over(1000)[0])
                        for _ in range(3)))
    report("syncs of 50 ms that 1,000 games on one slot add",
           (statistics.median(slow) - statistics.median(quick)) / 50, 8,
           f"{spread(slow)} and {spread(quick)} ms")


def lateness_ms(players, rate, next_due_ms):
    """As a client sees it, of 300 deadlines."""
    play(players, 2, rate)
    begin(players, 17, rate)
    began_ms, late = time.time() * 1000, []
    while len(late) < 300:
        if (due_ms := next_due_ms()) > began_ms:
            late.append(time.time() * 1000 - due_ms)
    players.stdout.readline()
    return late


def commit_totals(port):
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
        text = page.read().decode()
    return [float(re.search(rf"commit_seconds_{part} (\S+)", text)[1]) for part in ("sum", "count")]


def our_lateness(rate):
    """With the mean ms of a commit."""
    ticking = 'start = "now"; bots = 1; timer = { type = "basic"; length = "50ms"; };'
    with running(DUELS + game(STURDY + ticking)) as daemon, \
            load("arena", daemon.ports[1]) as players:
        watcher, = daemon.players(1)
        due = []

        def next_due_ms():
            due.append(watcher.wait("turn.started")["deadline"])
            return due[-2] if len(due) > 1 else 0

        before = commit_totals(daemon.ports[1])
        late = lateness_ms(players, rate, next_due_ms)
        seconds, count = (b - a for a, b in zip(before, commit_totals(daemon.ports[1])))
        return late, seconds * 1000 / count


def bare_lateness(rate, request_bytes, reply_bytes):
    with server("floor", reply_bytes) as (process, port), \
            load("floor", port, GAMES, request_bytes) as players:
        lines = process.watcher.makefile()
        return lateness_ms(players, rate, lambda: int(lines.readline()) / 1000)


def deadlines():
    full = duels("arena")
    half = full["rate"] / 2
    late, commits, bare = zip(*((*our_lateness(half), bare_lateness(half, **full["bytes"]))
                                for _ in range(3)))
    ours, theirs = [p99(run) for run in late], [p99(run) for run in bare]
    report("ms of p99 lateness past a bare timer and a commit",
           statistics.median(ours) - statistics.median(theirs) - statistics.median(commits), 5,
           f"{spread(ours)}, {spread(theirs)} and {spread(commits)} ms; {half:.0f} moves a second")
    report("ms by which the earliest deadline was late", min(map(min, late)), 0, "of 900", "least")


def face_their_bot(daemon, theirs, number):
    """Whether ours has won, and the CPU seconds of theirs. Each begins every other game."""
    ours, proxy = daemon.guest(f"ours{number}"), daemon.guest(f"theirs{number}")
    game_id = ours.call("game.create", preset="p")["game"]
    for player in (ours, proxy)[::1 if number % 2 else -1]:
        player.call("game.join", game=game_id)
    ours.call("game.autopilot", game=game_id, on=True)
    seconds = 0
    while not (state := proxy.call("game.state", game=game_id))["result"]:
        if state["your_turn"]:
            played = [event["column"] for event in proxy.history(game_id)]
            column, took = play(theirs, THEIR_PLAYOUTS, *played)
            proxy.call("game.act", game=game_id, turn=state["turn"], action={"column": column})
            seconds += took
        else:
            time.sleep(0.03)
    return state["winners"] == [3 - state["seat"]], seconds


def search():
    with child("node", "connect4.js") as theirs:
        play(theirs, 1000)
        our_rates, their_rates = zip(*((in_process("search", 1000), 1000 / play(theirs, 1000)[1])
                                       for _ in range(3)))
        ratio("playouts a CPU second, against boardgame.io", our_rates, their_rates, 10,
              "playouts", "least")
        playouts = int(THEIR_PLAYOUTS * statistics.median(our_rates) / max(their_rates))
        with running(f"""presets = ( {{ name = "p"; ruleset = "connect4.lua";
                bot = {{ type = "search"; playouts = {playouts}; }}; }} );""") as daemon:
            wins, seconds = zip(*(face_their_bot(daemon, theirs, n) for n in range(MATCHES)))
            report("% of games won against it at equal CPU", 100 * sum(wins) / MATCHES, 75,
                   f"{cpu_ms(daemon.process) / 1000:.1f} and {sum(seconds):.1f} s", "least")


if __name__ == "__main__":
    install()
    run_parts(moves, crowds, goes, midnight, slow_midnight, deadlines, search)
