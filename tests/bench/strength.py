"""How well the search bot plays, and what it and the gym cost. GAMES scales the contests."""

import json
import math
import os
import pathlib
import random
import resource
import shlex
import statistics
import subprocess
import sys
import time

import released
import turnhost
from harness import BUILD, SOURCE
from measure import RUNS, cpu_ms, report, scratch

SCALE = float(os.environ.get("GAMES", "1"))
CHESS_TIME = "2s"
CHESS_GAMES = 8


def scaled(games):
    return 2 * max(1, round(games * SCALE / 2))


def wilson(score, games):
    half = 1.96 * math.sqrt(games * score * (1 - score) + 0.96)
    return [(games * score + 1.92 + sign * half) / (games + 3.84) for sign in (-1, 1)]


def report_score(what, score, games, target, more=""):
    low, high = wilson(score, games)
    report(what, 100 * score, target, f"{100 * low:.0f} to {100 * high:.0f}, of {games}{more}",
           "least")


def simulate(name, games, *options, config=SOURCE / "conf/lan.conf"):
    """Its report, and its CPU time in ms."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([BUILD / "turnhostctl", "-c", config, "--json", "simulate", name,
                           "--games", str(games), *options], stdout=subprocess.PIPE, check=True)
    after = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return json.loads(done.stdout), 1000 * (after - before)


def contest(what, name, bots, games, target, *options, **config):
    first, second = simulate(name, scaled(games), "--bot", bots, *options, **config)[0]["bots"]
    assert first["forfeits"] == second["forfeits"] == 0
    report_score(what, first["score"], scaled(games), target)
    return first["score"]


def against_release():
    for name, seats, games, milliseconds, settings, target in (
            ("connect4", 2, 40, 100, "", 75), ("chess", 2, 16, 100, "", 75),
            ("spades", 4, 20, 50, "options = { goal = 300; };", 75),
            ("hearts", 4, 20, 50, "options = { goal = 26; };", 50),
            ("bluff", 2, 200, 10, "", 50), ("tictactoe", 2, 60, 50, "", 50)):
        scores, share = released.contest(name, seats, scaled(games), milliseconds, settings)
        report_score(f"% at {name} against {released.RELEASE}, {milliseconds} ms a move",
                     statistics.mean(scores), len(scores), target, f"; {share:.2f} of its CPU")


def against_uct():
    uct = shlex.quote(str(BUILD / "tests/bench/uct"))
    contest("% at connect4, 1,000 playouts against UCT's 5,000", "connect4",
            f"search:1000,exec:{uct} 5000", 100, 50)


def against_two_plies():
    with scratch() as name:
        released.wrap("chess", folder := pathlib.Path(name), "two_ply.lua", "chess")
        config = folder / "conf"
        config.write_text('presets = ( { name = "p"; ruleset = "wrapped.lua"; } );')
        contest(f"% at chess, {CHESS_TIME} a move, against two plies", "p",
                f"search:{CHESS_TIME},plain", CHESS_GAMES, 90, config=config)


def against_stockfish():
    """It breaks even at the Elo for which the expected score of all its games is the real one."""
    command = shlex.join([sys.executable, "-B", str(SOURCE / "tests/bench/stockfish.py")])
    scores = {elo: contest(f"% at chess, {CHESS_TIME} a move, against Stockfish at {elo}", "chess",
                           f"search:{CHESS_TIME},exec:{command} {elo} 200", CHESS_GAMES, target)
              for elo, target in ((1350, 50), (1900, 0))}

    def expected(own):
        return [1 / (1 + 10 ** ((elo - own) / 400)) for elo in scores]

    even = min(range(4000), key=lambda own: abs(sum(expected(own)) - sum(scores.values())))
    information = scaled(CHESS_GAMES) * sum(p * (1 - p) for p in expected(even))
    error = 400 / math.log(10) / math.sqrt(information)
    report("Stockfish's Elo at which it breaks even", even, 1350,
           f"{even - 1.96 * error:.0f} to {even + 1.96 * error:.0f}", "least")


def levels():
    for name, counts in (("connect4", (200, 200, 200, 300, 40)), ("chess", (40, 30, 16))):
        for level, games in enumerate(counts, 2):
            contest(f"% at {name}, level {level} against {level - 1}", name,
                    f"level:{level},level:{level - 1}", games, 60)


def report_ratios(what, pairs, target, unit):
    ratios = sorted(own / other for own, other in pairs)
    own, other = (statistics.median(column) for column in zip(*pairs))
    report(what, statistics.median(ratios), target,
           f"{ratios[0]:.2f} to {ratios[-1]:.2f}; {own:.0f} and {other:.0f} {unit}")


def playout_costs(name, count):
    """They share one core at the same time, so that a change in its speed meets all alike."""
    program = ["taskset", "-c", str(min(os.sched_getaffinity(0))), BUILD / "tests/bench/playouts"]
    processes = {kind: subprocess.Popen([*program, kind, name, str(count), SOURCE],
                                        stdout=subprocess.PIPE)
                 for kind in ("bare", "engine", "search")}
    return {kind: float(process.communicate()[0]) for kind, process in processes.items()}


def playouts():
    for name, count in (("connect4", 10000), ("tictactoe", 10000), ("spades", 2000)):
        runs = [playout_costs(name, count) for _ in range(RUNS)]
        for kind, what in (("engine", "a playout"), ("search", "a playout and its tree")):
            report_ratios(f"{what} of {name}, against bare Lua",
                          [(one[kind], one["bare"]) for one in runs], 1.25, "us")


def env_ms(name, games):
    """The CPU time of both processes."""
    chance = random.Random(1)
    with turnhost.Env(SOURCE / "conf/lan.conf", name, program=BUILD / "turnhostctl") as env:
        began = time.process_time()
        for _ in range(games):
            env.reset()
            for _ in env.agent_iter():
                shown, _, is_over, _, _ = env.last()
                env.step(None if is_over else chance.choice(shown["actions"]))
        return 1000 * (time.process_time() - began) + cpu_ms(env._process)


def gym():
    for name, games in (("connect4", 500), ("tictactoe", 1000), ("hearts", 20)):
        report_ratios(f"a game of {name} in an Env, against simulate",
                      [(1000 * env_ms(name, games) / games,
                        1000 * simulate(name, games, "--bot", "random")[1] / games)
                       for _ in range(RUNS)], 5, "us")


def searching():
    played, _ = simulate("tictactoe", 1000, "--bot", "search,random")
    report("games of tic-tac-toe that a search loses", played["wins"][1], 0, "of 1,000")


PARTS = (playouts, gym, searching, levels, against_uct, against_release, against_two_plies,
         against_stockfish)
