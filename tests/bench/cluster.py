"""What PostgreSQL and a cluster cost, as turnhost-performance(7) describes. Linux only."""

import contextlib
import pathlib
import statistics
import threading
import time

import postgres
from balancer import balancing
from bench import YEARLY
from harness import Refused, wait_until
from measure import cpu_ms, create_games, report, run_parts, running, scratch
from nodes import Node, is_even
from peers import DUELS, SECONDS, install, load, play, ratio, spread
from proxy import Proxy

RUNS = 3
LEASE_MS = 5000


@contextlib.contextmanager
def cluster(config, *weights, delay=None):
    """Without weights, one node that has the database to itself."""
    with contextlib.ExitStack() as stack:
        server = postgres.Postgres(fsync="on", shared_buffers="512MB")
        stack.callback(server.remove)
        port = server.port
        if delay is not None:
            port = stack.enter_context(contextlib.closing(Proxy("127.0.0.1", 0, port, delay))).port
        database = postgres.uri(server.create(), port)
        nodes = []
        for name, weight in zip("abc", weights or [None]):
            nodes.append(Node(stack.enter_context(scratch()), config, database,
                              name if weights else None, weight=weight))
            stack.callback(nodes[-1].start().stop)
        wait_until(lambda: 0 in weights or is_even(nodes[0].shards(), len(nodes)))
        yield server, nodes


class Child:
    def __init__(self, pid):
        self.pid = pid


def database_processes(server):
    pid = server.process.pid
    return map(Child, pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split())


def measure(port, processes, games=200):
    """The moves a second, and each process's microseconds a move."""
    with load("lua", port, games) as players:
        play(players, 2)
        processes = list(processes())
        before = [cpu_ms(process) for process in processes]
        moves = play(players, SECONDS)["moves"]
        return moves / SECONDS, [(cpu_ms(process) - ms) * 1000 / moves
                                 for process, ms in zip(processes, before)]


def on_postgres(*weights):
    """The daemons' microseconds a move, and the database's."""
    with cluster(DUELS, *weights) as (server, nodes):
        _, us = measure(nodes[-1].ports[1], lambda: [*(node.process for node in nodes),
                                                     *database_processes(server)])
        return sum(us[:len(nodes)]), sum(us[len(nodes):])


def on_sqlite():
    with running(DUELS) as daemon:
        return measure(daemon.ports[1], lambda: [daemon.process])[1][0]


def moves():
    sqlite, alone, forwarded = zip(*((on_sqlite(), on_postgres(), on_postgres(1, 0))
                                     for _ in range(RUNS)))
    ratio("CPU a move, PostgreSQL against SQLite", [run[0] for run in alone], sqlite, 1.5, "us")
    ratio("CPU a forwarded move, against SQLite", [run[0] for run in forwarded], sqlite, 2, "us")
    print(f"PostgreSQL's own CPU: {spread([run[1] for run in alone])} us a move, and "
          f"{spread([run[1] for run in forwarded])} a forwarded one")


def distance():
    def rate(delay):
        with cluster(DUELS, delay=delay) as (_, (node,)):
            return measure(node.ports[1], list, 2000)[0]

    far, near = zip(*((rate(0.005), rate(0)) for _ in range(RUNS)))
    ratio("moves a second, with 5 ms to the database", far, near, 0.7, "moves", "least")


def shares():
    with cluster(DUELS, 1, 1, 1) as (_, nodes):
        with balancing(nodes[0].folder, [(node.ports[1],) * 2 for node in nodes]) as port:
            _, us = measure(port, lambda: [node.process for node in nodes], 600)
    mean = statistics.mean(us)
    report("% by which a node's CPU is off an even share",
           max(abs(one / mean - 1) for one in us) * 100, 20, f"{spread(us)} us a move")


def longest_wait_ms(node, mishap):
    """Of a client that chats in fifty games in turn meanwhile."""
    client = node.admin()
    games = [game["game"] for game in client.call("admin.games", limit=50)["games"]]
    thread = threading.Thread(target=mishap)
    waits = []
    thread.start()
    while thread.is_alive() or len(waits) < len(games):
        began = time.monotonic()
        with contextlib.suppress(Refused):
            client.call("admin.say", game=games[len(waits) % len(games)], text="hello")
        waits.append((time.monotonic() - began) * 1000)
    assert node.shards() == {"a": 256}
    return max(waits)


def failover():
    with cluster(YEARLY, 1, 1) as (_, (a, b)):
        create_games(a, 100_000)
        waits = {b.kill: [], b.stop: []}
        for mishap in [*waits] * RUNS:
            waits[mishap].append(longest_wait_ms(a, mishap))
            b.start()
            wait_until(lambda: is_even(a.shards(), 2))
        report("ms past the lease to fail over 100,000 games", max(waits[b.kill]) - LEASE_MS, 2000,
               f"the longest of {spread(waits[b.kill])} ms")
        report("ms that a game pauses when its node stops", max(waits[b.stop]), 500,
               f"the longest of {spread(waits[b.stop])} ms")


if __name__ == "__main__":
    install()
    run_parts(moves, distance, shares, failover)
