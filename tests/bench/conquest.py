"""A conquest EOT with every player connected, and what it does to another game."""

import multiprocessing
import pathlib
import selectors
import statistics
import time

from harness import STURDY

TURNS = 25


def config(players):
    return f"""games = (
        {{ name = "war"; ruleset = "conquest.lua"; seats = {players}; seed = 1; }},
        {{ name = "g"; ruleset = "arena"; {STURDY} }} );"""


def drain(sockets):
    watcher = selectors.DefaultSelector()
    for one in sockets:
        watcher.register(one, selectors.EVENT_READ)
    while ready := watcher.select(120):
        if not all(key.fileobj.recv(1 << 20) for key, _ in ready):
            return


def cpu_ms(daemon):
    """Of all its threads, also those that have ended."""
    fields = pathlib.Path(f"/proc/{daemon.process.pid}/stat").read_text().split()
    return 10 * (int(fields[13]) + int(fields[14]))


def answer_times(client, going):
    """From when each request was due, one a millisecond: so a stall counts for all it delays."""
    times, due = [], time.perf_counter()
    while going() or due < time.perf_counter() - 0.001:
        client.call("game.unfinish" if len(times) % 2 else "game.finish", game="g", turn=1)
        times.append((time.perf_counter() - due) * 1000)
        due += 0.001
        time.sleep(max(due - time.perf_counter(), 0))
    return times


def is_unanswered(admin):
    watcher = selectors.DefaultSelector()
    watcher.register(admin.socket, selectors.EVENT_READ)
    with watcher:
        return not watcher.select(0)


def play(daemon, players):
    """CPU ms an EOT; then the other game's answer times in ms, without EOTs and during them."""
    crowd = daemon.players(players, "war")
    reader = multiprocessing.Process(target=drain, args=([one.socket for one in crowd],))
    reader.start()
    for one in crowd:
        one.send(one.request("game.autopilot", game="war", on=True))
    admin, ann = daemon.admin(), daemon.guest("ann", "g")
    daemon.guest("ben", "g")
    time.sleep(1)
    before = cpu_ms(daemon)
    for _ in range(TURNS):
        admin.call("admin.end_turn", game="war")
    time.sleep(0.3)
    cost = (cpu_ms(daemon) - before) / TURNS
    until = time.perf_counter() + 3
    quiet, busy = answer_times(ann, lambda: time.perf_counter() < until), []
    for _ in range(10):
        admin.send(admin.request("admin.end_turn", game="war"))
        busy += answer_times(ann, lambda: is_unanswered(admin))
        admin.answer()
    reader.terminate()
    reader.join()
    return cost, quiet, busy


def p99(times):
    return statistics.quantiles(times, n=100)[98]
