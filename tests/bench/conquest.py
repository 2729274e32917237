"""A conquest EOT with every player connected, and what it does to another game."""

import multiprocessing
import select
import selectors
import socket
import statistics
import time

from harness import STURDY
from measure import cpu_ms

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


def answer_times(client, going, question=None):
    """A request every millisecond, answered or not: so a stall counts for all that it delays.
    It is a move, unless question names a method."""
    sent, times, due = [], [], time.perf_counter()
    if client.socket.family != socket.AF_UNIX:
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while (sending := going()) or len(times) < len(sent):
        if sending and time.perf_counter() >= due:
            method = "game.unfinish" if len(sent) % 2 else "game.finish"
            client.send(client.request(question, game="g") if question else
                        client.request(method, game="g", turn=1))
            sent.append(time.perf_counter())
            due += 0.001
        if select.select([client.socket], [], [], max(due - time.perf_counter(), 0))[0]:
            for _ in range(client.socket.recv(1 << 16).count(b'"id"')):
                times.append((time.perf_counter() - sent[len(times)]) * 1000)
    return times


def is_unanswered(admin):
    return not select.select([admin.socket], [], [], 0)[0]


def play(daemon, players):
    """CPU ms an EOT; then the other game's answer times in ms, without EOTs and during them."""
    admin, ann = daemon.admin(), daemon.guest("ann", "g")
    daemon.guest("ben", "g")
    crowd = daemon.players(players, "war")
    reader = multiprocessing.Process(target=drain, args=([one.socket for one in crowd],))
    reader.start()
    for one in crowd:
        one.send(one.request("game.autopilot", game="war", on=True))
    time.sleep(1)
    before = cpu_ms(daemon.process)
    for _ in range(TURNS):
        admin.call("admin.end_turn", game="war")
    time.sleep(0.3)
    cost = (cpu_ms(daemon.process) - before) / TURNS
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
