"""Measures what turnhost-performance(7) reports. Linux only; fails if a target is missed."""

import json
import multiprocessing
import pathlib
import socket
import statistics
import time

import bystander
import conquest
import sizes
import strength
import tactics
import tournaments
from harness import SOURCE, STURDY, Client, game
from measure import (RUNS, cpu_ms, create_games, in_process, report, run_parts, running, scratch,
                     status)
from strength import simulate

YEARLY = """presets = ( { name = "p"; ruleset = "arena"; start = "now"; bots = 2;
                          timer = { type = "calendar"; every = "52w"; }; } );"""


def compare(what, large, small, target, unit):
    pairs = [(large(), small()) for _ in range(RUNS)]
    high, low = (statistics.median(column) for column in zip(*pairs))
    report(what, high / low, target, f"{high:.1f} and {low:.1f} {unit}")


def idle():
    with running(game(STURDY + 'timer = { type = "calendar"; every = "52w"; };')) as daemon:
        daemon.players(2)
        time.sleep(1)
        before = status(daemon.process, "voluntary_ctxt_switches")
        time.sleep(10)
        after = status(daemon.process, "voluntary_ctxt_switches")
        report("wake-ups of an idle daemon", after - before, 0,
               "in 10 s, with a running game and two players")


def start_up_ms(daemon):
    daemon.stop()
    daemon.start().ctl("status")
    return int(pathlib.Path(f"/proc/{daemon.process.pid}/schedstat").read_text().split()[0]) / 1e6


def many_games():
    with running(YEARLY) as large, running(YEARLY) as small:
        create_games(large, 100_000)
        create_games(small, 10_000)
        created = status(large.process, "VmHWM")
        compare("start-up, 100,000 games against 10,000", lambda: start_up_ms(large),
                lambda: start_up_ms(small), 12, "ms of CPU")
        restarted = status(large.process, "VmHWM")
        report("MB resident with 100,000 running games", created / 1000, 64,
               f"the peak while making them; {restarted / 1000:.1f} after a restart")


def a_million_games():
    small = YEARLY.replace('"arena"', f'"{SOURCE}/tests/bench/duel.lua"').replace("bots = 2;", "")
    with running(small) as daemon:
        create_games(daemon, 1_000_000)
        created = status(daemon.process, "VmHWM")
        start_up_ms(daemon)
        report("MB resident with 1,000,000 running games", created / 1000, 160,
               f"the peak while making them; {status(daemon.process, 'VmRSS') / 1000:.1f} after a "
               "restart")


def games_us(daemon, client, count):
    """The CPU time to make, join and resign from a game."""
    before = cpu_ms(daemon.process)
    for _ in range(count):
        made = client.call("game.create", preset="p")["game"]
        for method in ("game.join", "game.resign", "game.leave"):
            client.call(method, game=made)
    return (cpu_ms(daemon.process) - before) * 1000 / count


def old_games():
    with running("""limits = { requests_per_second = 0; stored_per_hour = 0; };
                    presets = ( { name = "p"; ruleset = "arena"; seats = 1; } );""") as daemon:
        games_us(daemon, veteran := daemon.guest("veteran"), 10_000)
        names = (f"p{number}" for number in range(RUNS))
        compare("a game, after 10,000 of one's own against none",
                lambda: games_us(daemon, veteran, 300),
                lambda: games_us(daemon, daemon.guest(next(names)), 300), 1.5, "us")


def pairing_ms(count):
    with running('presets = ( { name = "p"; ruleset = "arena"; } );') as daemon:
        players = [daemon.connect() for _ in range(count)]
        for number, player in enumerate(players):
            player.send(player.request("auth.guest", name=f"p{number}"))
        for player in players:
            player.answer()
        before = cpu_ms(daemon.process)
        for player in players:
            player.send(player.request("match.seek", preset="p"))
        for player in players:
            player.wait("match.found")
        return cpu_ms(daemon.process) - before


def pairing():
    compare("pairing 10,000 seekers against 1,000", lambda: pairing_ms(10_000),
            lambda: pairing_ms(1000), 15, "ms")


def flood(port, stop):
    """Sixty connections, each with a wrong password always on its way."""
    clients = [Client(socket.create_connection(("127.0.0.1", port))) for _ in range(60)]
    login = json.dumps(clients[0].request("auth.login", name="owner", password="wrong")).encode()
    for client in clients:
        client.socket.sendall(login + b"\n")
    for number in range(100_000):
        if stop.is_set():
            return
        clients[number % 60].answer()
        clients[number % 60].socket.sendall(login + b"\n")


def p99_us(client):
    times = []
    for number in range(2000):
        began = time.perf_counter()
        client.call("game.unfinish" if number % 2 else "game.finish", game="g", turn=1)
        times.append((time.perf_counter() - began) * 1e6)
    return statistics.quantiles(times, n=100)[98]


def flooded_p99_us(daemon, client):
    stop = multiprocessing.Event()
    flooder = multiprocessing.Process(target=flood, args=(daemon.ports[0], stop))
    flooder.start()
    time.sleep(0.3)
    result = p99_us(client)
    stop.set()
    flooder.join()
    assert flooder.exitcode == 0
    # This one queues behind the rest, so the next measurement starts with none left.
    daemon.connect().call("auth.login", name="owner", password="correct horse")
    return result


def logins():
    limits = "limits = { requests_per_second = 0; failed_logins_per_hour = 0; password_queue = 0;" \
             " connections_per_address = 0; };"
    with running(game(STURDY) + limits) as daemon:
        daemon.connect().call("auth.register", name="owner", password="correct horse")
        client, _ = daemon.players(2)
        compare("p99 answer time, in a login flood against none",
                lambda: flooded_p99_us(daemon, client), lambda: p99_us(client), 3, "us")


def large_eot():
    runs = {100: [], 1000: []}
    for players in list(runs) * 3:
        with running(conquest.config(players)) as daemon:
            runs[players].append(conquest.play(daemon, players))
    small, large = (statistics.median(cost for cost, _, _ in runs[size]) for size in runs)
    quiet, busy = (sum((run[part] for run in runs[1000]), []) for part in (1, 2))
    report("a conquest EOT, 1,000 players against 100", large / small, 15,
           f"{large:.0f} and {small:.1f} ms of CPU")
    report("ms added to another game's p99 by that EOT", conquest.p99(busy) - conquest.p99(quiet),
           10, f"{conquest.p99(busy):.1f} and {conquest.p99(quiet):.1f} ms; "
               f"the slowest took {max(busy):.0f} and {max(quiet):.0f}")


def scaling():
    for order in ("paced", "meter", "ranked"):
        compare(f"a {order} go, 100,000 actors against 100",
                lambda: in_process("go", 100_000, order), lambda: in_process("go", 100, order),
                8, "ns")
    for kind, what in (("finish", "a finish"), ("bank", "a finish with banks")):
        compare(f"{what}, 1,000 seats against 10", lambda: in_process(kind, 1000) / 1000,
                lambda: in_process(kind, 10) / 1000, 2, "us")


def replay_us(daemon, client, turns):
    """The CPU time of game.replay, for turns spread over the whole game."""
    before = cpu_ms(daemon.process)
    for number in range(1000):
        client.call("game.replay", game="g", turn=1 + number * 7919 % turns)
    return cpu_ms(daemon.process) - before


def play_turns(daemon, turns):
    client, = daemon.players(1)
    for first in range(1, turns, 100):
        client.send([client.request("game.finish", game="g", turn=turn)
                     for turn in range(first, first + 100)])
        client.answer()
        client.notes.clear()
    assert daemon.ctl("show", "g")["turn"] > turns
    return client


def replaying():
    config = game(STURDY + "seats = 1; bots = 1;")
    with running(config) as large, running(config) as small:
        long, short = play_turns(large, 100_000), play_turns(small, 1000)
        compare("a replay, among 100,000 turns against 1,000",
                lambda: replay_us(large, long, 100_000),
                lambda: replay_us(small, short, 1000), 3, "us")


def bots():
    with scratch() as folder:
        report("% of battles that archetypes lose to chasers",
               tactics.percent_lost_to_chasers(folder), 30, "of 1,000")
        compare("a bot's go, 100x100 squares against 20x20", lambda: tactics.go_us(folder, 100),
                lambda: tactics.go_us(folder, 20), 3, "us")


def verifying():
    compare("hearts with --verify, against without", lambda: simulate("hearts", 10, "--verify")[1],
            lambda: simulate("hearts", 10, "--bot", "plain")[1], 10, "ms")


def fairness():
    contests = [("lan.conf", name) for name in
                ("lan", "duel", "practice", "tactics-duel", "conquest")]
    for config, name in (*contests, ("persistent.conf", "weekly")):
        wins = simulate(name, 600, config=SOURCE / "conf" / config)[0]["wins"]
        shares = [count * len(wins) / sum(wins) for count in wins]
        report(f"% by which a seat of {name} is off an even share",
               100 * max(abs(share - 1) for share in shares), 30, f"wins of 600: {wins}")


if __name__ == "__main__":
    run_parts(scaling, replaying, bots, idle, many_games, a_million_games, old_games, pairing,
              logins, large_eot, verifying, fairness, *sizes.PARTS, *bystander.PARTS,
              *tournaments.PARTS, *strength.PARTS)
