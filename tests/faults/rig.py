"""Three nodes behind HAProxy, on PostgreSQL with a synchronous standby; and what befalls them."""

import pathlib
import signal
import time

import postgres
from balancer import balancing
from harness import SOURCE, wait_until
from nodes import Node, is_even
from proxy import Proxy

LEASE = 2
SYNCHRONOUS = {"synchronous_standby_names": "*", "wal_keep_size": "256MB"}
CONFIG = """
    server = {{ restart_grace = "1s"; }};
    listen = ( {{ address = "127.0.0.1"; port = {lines}; }},
               {{ address = "127.0.0.1"; port = {http}; protocol = "http"; }} );
    presets = ( {{ name = "p"; ruleset = "{source}/tests/games/ledger.lua";
                   timer = {{ type = "basic"; length = "500ms"; }}; }} );"""


class Machine:
    """A node, with all of its ways to the databases and from the other nodes through proxies."""

    def __init__(self, folder, name, databases, database):
        self.lines, self.http, link = (postgres.free_port() for _ in range(3))
        self.ways_out = [Proxy("127.0.0.1", 0, server.port) for server in databases]
        self.way_in = Proxy("127.0.0.2", link, link)
        (folder / name).mkdir()
        self.node = Node(folder / name,
                         CONFIG.format(lines=self.lines, http=self.http, source=SOURCE),
                         postgres.uri(database, *(way.port for way in self.ways_out)), name,
                         address="127.0.0.2", listen="127.0.0.1", port=link, lease=f"{LEASE}s")
        self.logs = ""

    def start(self):
        if self.node.log_path.exists():
            self.logs += self.node.log()
        self.node.start()


class Rig:
    def __init__(self, stack, folder, chance):
        self.stack, self.chance = stack, chance
        self.primary = self.add_database(None, None)
        self.standby = self.add_database(self.primary, None)
        self.database = self.primary.create()
        self.machines = [Machine(pathlib.Path(folder), name, (self.primary, self.standby),
                                 self.database) for name in "abc"]
        for machine in self.machines:
            for way in (machine.way_in, *machine.ways_out):
                stack.callback(way.close)
            stack.callback(machine.node.stop)
            machine.start()
        self.port = stack.enter_context(balancing(
            pathlib.Path(folder), [(machine.lines, machine.http) for machine in self.machines]))
        self.settle()

    def add_database(self, primary, port):
        server = postgres.Postgres(primary, port, **SYNCHRONOUS)
        self.stack.callback(server.remove)
        return server

    def settle(self):
        def is_whole(node):
            return node.ctl_text("nodes").returncode == 0 and is_even(node.shards(), 3)

        for machine in self.machines:
            wait_until(lambda: is_whole(machine.node))

    def pause(self):
        """Sometimes for less than a lease, and sometimes for more."""
        time.sleep(self.chance.choice((0.3, 1.6)) * LEASE * self.chance.uniform(0.2, 1))

    def kill(self, machine):
        machine.node.kill()
        self.pause()
        machine.start()

    def upgrade(self, machine):
        machine.node.stop()
        machine.start()

    def freeze(self, machine):
        machine.node.process.send_signal(signal.SIGSTOP)
        self.pause()
        machine.node.process.send_signal(signal.SIGCONT)

    def cut(self, machine, links, database):
        process = self.primary.sql("SELECT process FROM nodes WHERE NOT gone AND name = "
                                   f"'{machine.node.name}'", self.database).encode() or b"none"
        for other in self.machines if links else ():
            other.way_in.is_cut = lambda knock, own=other is machine: own or process in knock
        for way in machine.ways_out if database else ():
            way.is_cut = lambda _: True
        self.pause()
        for way in (*machine.ways_out, *(other.way_in for other in self.machines)):
            way.is_cut = lambda _: False

    def cut_links(self, machine):
        self.cut(machine, True, False)

    def cut_database(self, machine):
        self.cut(machine, False, True)

    def cut_off(self, machine):
        self.cut(machine, True, True)

    def restart_database(self, _):
        self.primary.stop(crash=self.chance.random() < 0.5)
        self.pause()
        self.primary.start()

    def promote_standby(self, _):
        port = self.primary.port
        self.primary.remove()
        self.primary = self.standby
        self.primary.run("pg_ctl", "promote", "-D", "data")
        self.standby = self.add_database(self.primary, port)

    FAULTS = (kill, freeze, cut_links, restart_database, cut_database, upgrade, promote_standby,
              cut_off)
