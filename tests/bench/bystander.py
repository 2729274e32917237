"""What each kind of trouble adds to the answer times of a player in another game.

The limits are the defaults. The bystander and all setting up use the admin socket, which has none.
"""

import contextlib
import multiprocessing
import os
import selectors
import socket
import ssl
import statistics
import time

from conquest import answer_times, p99
from harness import SOURCE, STURDY, wait_until
from measure import create_games, report, running, slow_disk, status

SECONDS = 4
SLOW = f'ruleset = "{SOURCE}/tests/bench/slow.lua"; start = "now";'


def config(*games, rest="", presets=""):
    entries = [f'name = "g"; ruleset = "arena"; {STURDY}', *games]
    return f"""{rest} {"" if "limits" in rest else "limits = { };"}
        presets = ( {{ name = "p"; ruleset = "arena"; start = "now"; seats = 1; bots = 2; }}
                    {presets} );
        games = ( {", ".join("{ %s }" % entry for entry in entries)} );"""


def local_player(daemon, name, game=None):
    client = daemon.admin()
    client.call("auth.guest", name=name)
    if game:
        client.call("game.join", game=game)
    return client


def beside(what, daemon, trouble, question=None):
    """trouble runs in another process, again and again for a few seconds, and at least once."""
    def repeat():
        os.nice(10)
        until = time.monotonic() + SECONDS
        while time.monotonic() < until:
            trouble()

    os.sync()
    if not hasattr(daemon, "bystander"):
        daemon.bystander = local_player(daemon, "bystander", "g")
        local_player(daemon, "opponent", "g")
    until = time.monotonic() + 2
    quiet = answer_times(daemon.bystander, lambda: time.monotonic() < until, question)
    process = multiprocessing.Process(target=repeat)
    process.start()
    busy = answer_times(daemon.bystander, process.is_alive, question)
    assert process.exitcode == 0, what
    report(f"ms added to p99 by {what}", p99(busy) - p99(quiet), 25,
           f"{p99(busy):.1f} and {p99(quiet):.1f} ms; the slowest took {max(busy):.0f}")


def connections(daemon, guest, count):
    return [daemon.resume(guest) for _ in range(count)]


def send_batches(clients, method, **params):
    for client in clients:
        client.send([client.request(method, **params) for _ in range(100)])


def drain(clients, seconds):
    watcher = selectors.DefaultSelector()
    for client in clients:
        watcher.register(client.socket, selectors.EVENT_READ)
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        for key, _ in watcher.select(0.1):
            key.fileobj.recv(1 << 20)


def slow_games():
    ticking = 'name = "t"; ruleset = "arena"; start = "now"; bots = 2; %s' \
              'timer = { type = "basic"; length = "1s"; };' % STURDY
    slow = [f'name = "s{n}"; {SLOW} timer = {{ type = "basic"; length = "10ms"; }};'
            for n in range(30)]
    rest = "server = { unload_after = 0; };"
    with running(config(ticking, rest=rest)) as daemon:
        def trouble():
            daemon.configure(config(ticking, *slow, rest=rest))
            daemon.ctl("reload")
            time.sleep(SECONDS)

        beside("30 slow games", daemon, trouble)
        before = daemon.log().count(" t: turn")
        time.sleep(10)
        report("turns of 1 s in 10 s, among those", daemon.log().count(" t: turn") - before, 9,
               "unloaded between them", "least")


def greedy_guest():
    with running(config('name = "h"; ruleset = "arena"; start = "now"; bots = 20;')) as daemon:
        create_games(daemon, 200_000)
        for _ in range(100):
            daemon.ctl("say", "h", "x" * 1000)
        for what, method, params in (("forecasts", "game.forecast", {"game": "h", "count": 1000}),
                                     ("listings", "game.list", {"limit": 1000})):
            clients = connections(daemon, daemon.guest(what), 40)
            beside(f"4,000 {what}", daemon,
                   lambda: (send_batches(clients, method, **params), drain(clients, SECONDS)))
            for client in clients:
                client.close()
            wait_until(lambda: daemon.ctl("status")["connections"] < 10)
        clients = connections(daemon, daemon.guest("deaf"), 16)
        before = status(daemon.process, "VmRSS")
        beside("1,600 unread histories", daemon,
               lambda: (send_batches(clients, "game.history", game="h"), time.sleep(SECONDS)))
        report("MB that those take", (status(daemon.process, "VmRSS") - before) / 1000, 64,
               "of resident memory")
        beside("a backup of 200,000 games", daemon,
               lambda: daemon.ctl("backup", daemon.folder / f"{time.monotonic_ns()}.db"))


def storing():
    with running(config()) as daemon:
        clients = connections(daemon, guest := daemon.guest("loader"), 40)
        game = guest.call("game.create", preset="p")["game"]
        guest.call("game.save", game=game, name="s")
        beside("4,000 loads", daemon, lambda: (
            send_batches(clients, "game.load", game=game, name="s"), drain(clients, SECONDS)))
        create_games(daemon, 10_000)

        def delete_all():
            admin = daemon.admin()
            while games := admin.call("admin.games", after="h", limit=1000)["games"]:
                admin.send([admin.request("admin.delete", game=one["game"]) for one in games])
                admin.answer()
            time.sleep(1)

        beside("deleting 10,000 games", daemon, delete_all)


def play_and_chat(players, turns):
    """The turns of game "long", in a hundredth of which the first player says something."""
    for first in range(1, turns, 100):
        players[0].call("game.chat", game="long", text="Your move.")
        for turn in range(first, first + 100):
            players[(turn - 1) % 2].call("game.act", game="long", turn=turn, action={})
        for player in players:
            player.notes.clear()


def slowest_answer_ms(client, going):
    slowest = 0
    while going():
        began = time.perf_counter()
        client.call("game.state", game="long")
        slowest = max(slowest, time.perf_counter() - began)
        time.sleep(0.001)
    return slowest * 1000


def deleting_a_player():
    long = f'name = "long"; ruleset = "{SOURCE}/tests/bench/named.lua";'
    with running(config(long, rest="limits = { chat_per_minute = 0; };")) as daemon:
        players = [local_player(daemon, name, "long") for name in ("leaver", "stayer")]
        play_and_chat(players, 40_000)
        players[0].close()

        def delete():
            admin, slowest = daemon.admin(), daemon.folder / "slowest"
            admin.send(admin.request("admin.account_delete", name="leaver"))
            until = time.monotonic() + SECONDS
            slowest.write_text(
                str(slowest_answer_ms(players[1], lambda: time.monotonic() < until)))
            assert "result" in admin.answer()

        beside("deleting a player of 40,000 turns", daemon, delete)
        report("ms that the other player of that game waits",
               float((daemon.folder / "slowest").read_text()), 100, "at the most")


def solo_games(guest, preset, count=20):
    games = [guest.call("game.create", preset=preset)["game"] for _ in range(count)]
    for game in games:
        guest.call("game.join", game=game)
    return games


def hard_bots():
    presets = "".join(f""", {{ name = "{name}"; ruleset = "connect4.lua"; seats = 1; bots = 1;
                               bot = {{ type = "search"; {bot} }}; }}"""
                      for name, bot in (("hard", 'playouts = 1000000; max_time = "1m";'),
                                        ("cheap", "playouts = 10;")))

    def cheap_searches():
        player, times = local_player(daemon, f"p{len(daemon.clients)}"), []
        for _ in range(100):
            game, = solo_games(player, "cheap", 1)
            began = time.perf_counter()
            player.call("game.act", game=game, turn=1, action={"column": 4})
            player.wait("turn.started", game=game, turn=3)
            times.append((time.perf_counter() - began) * 1000)
            player.call("game.resign", game=game)
        return p99(times)

    def trouble():
        for game in games:
            guest.call("game.act", game=game, turn=1, action={"column": 4})
        time.sleep(SECONDS)

    with running(config(presets=presets)) as daemon:
        games = solo_games(guest := daemon.guest("thinker"), "hard")
        quiet = cheap_searches()
        beside("20 games against the hardest bot", daemon, trouble)
        busy = cheap_searches()
        report("ms added to the p99 of a cheap search by those", busy - quiet, 25,
               f"{busy:.1f} and {quiet:.1f} ms")
        assert "plain bot" not in daemon.log()


def autopilot():
    fighters = ", ".join(f'{{ name = "f{n}"; hp = 1000000; attack = 1; }}' for n in range(20))
    presets = f""", {{ name = "idle"; ruleset = "arena"; seats = 1; bots = 19; play_on = true;
                       options = {{ fighters = ( {fighters} ); }}; }}"""

    def trouble():
        for game in games:
            guest.call("game.autopilot", game=game, on=True)
        drain([guest], SECONDS)

    with running(config(presets=presets)) as daemon:
        games = solo_games(guest := daemon.guest("idler"), "idle")
        beside("20 games on autopilot", daemon, trouble)


def endless_bots():
    presets = f""", {{ name = "endless"; ruleset = "{SOURCE}/tests/bench/endless.lua"; seats = 1;
                       bots = 1; bot = {{ type = "search"; }}; }}"""
    with running(config(presets=presets)) as daemon:
        guest = daemon.guest("repeater")
        beside("20 search bots that cannot finish", daemon,
               lambda: (solo_games(guest, "endless"), drain([guest], SECONDS)))


def large_files():
    big = 'name = "big"; ruleset = "arena"; start = "now"; seats = 5000; bots = 5000;'

    def with_games(title):
        return config(big, *(f'name = "e{n}"; ruleset = "tictactoe.lua"; title = "{title}";'
                             for n in range(1000)))

    with running(config(big)) as daemon:
        daemon.ctl("save", "big", "s")
        (save := daemon.folder / "save.json").write_text(daemon.ctl_text("export", "big").stdout)
        size = f"{save.stat().st_size / 1e6:.0f} MB"
        beside(f"loading a save of {size}", daemon, lambda: daemon.ctl("load", "s"))
        beside("importing it", daemon,
               lambda: daemon.ctl("import", save, "--as", f"i{time.monotonic_ns()}"))
        beside("reloading 1,000 games", daemon,
               lambda: (daemon.configure(with_games(time.monotonic())), daemon.ctl("reload")))
        (daemon.folder / "loop.lua").write_text("while true do end")
        daemon.configure(config(big, *(f'name = "r{n}"; ruleset = "loop.lua";' for n in range(20))))
        beside("reloading a script that runs away", daemon, lambda: daemon.ctl_text("reload"))


def shake_hands(port, count):
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with contextlib.ExitStack() as stack:
        hellos, sockets = [], []
        for _ in range(count):
            with contextlib.suppress(ssl.SSLWantReadError):
                context.wrap_bio(ssl.MemoryBIO(), hello := ssl.MemoryBIO()).do_handshake()
            hellos.append(hello.read())
            sockets.append(stack.enter_context(socket.create_connection(("127.0.0.1", port))))
        for one, hello in zip(sockets, hellos):
            one.sendall(hello)
        assert all(one.recv(1) for one in sockets)


def open_pages(port):
    with contextlib.ExitStack() as stack:
        for _ in range(70):
            one = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            one.sendall(b"GET /app.js HTTP/1.1\r\nHost: here\r\n\r\n")
            assert one.recv(1 << 16).startswith(b"HTTP/1.1 200")
    time.sleep(0.1)


def crowds():
    listen = """listen = ( { address = "127.0.0.1"; port = 0; tls = { self_signed = true; }; },
                           { address = "127.0.0.1"; port = 0; protocol = "http"; } );"""
    with running(config(rest=listen)) as daemon:
        beside("ten browsers at a time", daemon, lambda: open_pages(daemon.ports[1]))
    with running(config(rest=listen + "limits = { connections_per_address = 0; };")) as daemon:
        beside("5,000 TLS handshakes", daemon, lambda: shake_hands(daemon.ports[0], 5000))


def slow_syncs():
    with running(config('name = "h"; ruleset = "arena";'), **slow_disk(200)) as daemon:
        writer = local_player(daemon, "writer", "h")
        beside("syncs of 200 ms, to a read", daemon,
               lambda: writer.call("game.chat", game="h", text="x"), "game.actions")


def slow_turns_a_second(cores):
    slow = [f'name = "s{n}"; {SLOW} timer = {{ type = "basic"; length = "10ms"; }};'
            for n in range(8)]
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    with running(config(*slow), preexec_fn=lambda: os.sched_setaffinity(0, chosen)) as daemon:
        time.sleep(1)
        before = daemon.log().count(" ended ")
        time.sleep(SECONDS)
        return (daemon.log().count(" ended ") - before) / SECONDS


def two_cores():
    two, one = (statistics.median(column) for column in zip(
        *((slow_turns_a_second(2), slow_turns_a_second(1)) for _ in range(3))))
    report("slow scripts' turns, on two cores against one", two / one, 1.7,
           f"{two:.1f} and {one:.1f} a second", "least")


PARTS = (slow_games, greedy_guest, storing, deleting_a_player, hard_bots, autopilot,
         endless_bots, large_files, crowds, slow_syncs, two_cores)
