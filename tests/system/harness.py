"""The real daemon on loopback, and clients for it."""

import json
import os
import pathlib
import re
import signal
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request

SOURCE = pathlib.Path(os.environ.get("TURNHOST_SOURCE", pathlib.Path(__file__).parents[2]))
BUILD = pathlib.Path(os.environ.get("TURNHOST_BUILD", SOURCE / "build"))

# Only what is broken waits this long.
PATIENCE = 60

PASSWORD = "correct horse"

LOOPBACK = 'listen = ( { address = "127.0.0.1"; port = 0; } );'
NO_LIMITS = """limits = { requests_per_second = 0; signups_per_hour = 0; games_per_player = 0;
                          connections_per_address = 0; chat_per_minute = 0;
                          stored_per_hour = 0; };"""

# Fighters who outlast any test.
STURDY = """options = { fighters = ( { name = "Ann"; hp = 1000000; attack = 1; },
                                     { name = "Ben"; hp = 1000000; attack = 1; } ); };"""


def game(settings="", name="g"):
    return f'games = ( {{ name = "{name}"; ruleset = "arena"; {settings} }} );'


def attack(target):
    return {"type": "attack", "target": target}


def now_ms():
    return time.time_ns() // 1_000_000


def wait_until(condition):
    give_up = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > give_up:
            raise AssertionError("waited in vain")
        time.sleep(0.01)
    return result


def run(program, *arguments, stdin=""):
    return subprocess.run([BUILD / program, *map(str, arguments)], input=stdin, text=True,
                          capture_output=True, timeout=PATIENCE, check=False)


def fetch(port, path, *headers):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.addheaders = headers
    try:
        with direct.open(f"http://127.0.0.1:{port}{path}", timeout=PATIENCE) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.error = error
        self.reason = error["data"]["reason"]


class Client:
    def __init__(self, connection):
        self.socket = connection
        self.lines = connection.makefile("rb")
        self.notes = []
        self.last_id = 0
        self.token = None

    def close(self):
        self.lines.close()
        self.socket.close()

    def request(self, method, **params):
        self.last_id += 1
        return {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}

    def send(self, *messages):
        self.socket.sendall(b"".join(json.dumps(m).encode() + b"\n" for m in messages))

    def read(self):
        line = self.lines.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the server closed the connection")
        return json.loads(line)

    def answer(self):
        while "method" in (message := self.read()):
            self.notes.append(message)
        return message

    def call(self, method, **params):
        self.send(self.request(method, **params))
        answer = self.answer()
        if "error" in answer:
            raise Refused(answer["error"])
        assert answer["id"] == self.last_id, answer
        return answer["result"]

    def refusal(self, method, **params):
        try:
            result = self.call(method, **params)
        except Refused as refused:
            return refused
        raise AssertionError(f"{method} was not refused: {result}")

    def wait(self, method, **fields):
        """The first such notification; those before it are dropped."""
        while True:
            note = self.notes.pop(0) if self.notes else self.read()
            if note.get("method") == method and fields.items() <= note["params"].items():
                return note["params"]

    def history(self, game_id, after=0):
        events = []
        while after is not None:
            page = self.call("game.history", game=game_id, after=after, limit=1000)
            events += page["events"]
            after = page["next"]
        return events

    def deeds(self, game_id, after=0):
        """The ruleset's own events, without their numbers."""
        return [{**event, "seq": None} for event in self.history(game_id, after)
                if event["type"] != "admin"]


class Daemon:
    def __init__(self, folder, config):
        self.folder = pathlib.Path(folder)
        self.config = self.folder / "test.conf"
        self.state = self.folder / "state"
        self.log_path = self.folder / "log"
        self.program = BUILD / "turnhostd"
        self.process = None
        self.ports = []
        self.clients = []
        self.configure(config)

    def configure(self, text):
        defaults = [line for key, line in (("listen", LOOPBACK), ("limits", NO_LIMITS))
                    if not re.search(rf"\b{key} =", text)]
        self.config.write_text("\n".join([text, *defaults]))

    def log(self):
        return self.log_path.read_text()

    def start(self, **options):
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen([self.program, "--config", self.config],
                                            stderr=log, **options)
        own_log = self.log_path.read_text
        wait_until(lambda: " is ready " in own_log() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()
        self.ports = [int(p) for p in re.findall(r"listening .* on port (\d+)", own_log())]
        return self

    def hang_up(self):
        while self.clients:
            self.clients.pop().close()

    def kill(self):
        self.process.kill()
        assert self.process.wait() == -signal.SIGKILL, self.log()
        self.process = None

    def stop(self):
        self.hang_up()
        if self.process:
            process, self.process = self.process, None
            process.terminate()
            try:
                assert process.wait(PATIENCE) == 0, self.log()
            finally:
                process.kill()

    def adopt(self, connection):
        self.clients.append(Client(connection))
        return self.clients[-1]

    def connect(self, listener=0, host="127.0.0.1", source=None):
        return self.adopt(socket.create_connection((host, self.ports[listener]), PATIENCE,
                                                   (source, 0) if source else None))

    def admin(self):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(PATIENCE)
        connection.connect(str(self.state / "admin.sock"))
        return self.adopt(connection)

    def guest(self, name, join=None):
        client = self.connect()
        client.token = client.call("auth.guest", name=name)["token"]
        if join:
            client.call("game.join", game=join)
        return client

    def account(self, name, join=None):
        client = self.connect()
        client.token = client.call("auth.register", name=name, password=PASSWORD)["token"]
        if join:
            client.call("game.join", game=join)
        return client

    def players(self, count, join="g"):
        return [self.guest(f"p{number}", join) for number in range(1, count + 1)]

    def resume(self, earlier):
        client = self.connect()
        client.token = client.call("auth.resume", token=earlier.token)["token"]
        return client

    def ctl_text(self, *arguments, stdin=""):
        return run("turnhostctl", "--config", self.config, *arguments, stdin=stdin)

    def ctl(self, *arguments, stdin=""):
        done = self.ctl_text("--json", *arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


class Case(unittest.TestCase):
    maxDiff = None

    def folder(self):
        folder = tempfile.TemporaryDirectory(prefix="turnhost-")
        self.addCleanup(folder.cleanup)
        return pathlib.Path(folder.name)

    def new_daemon(self, config):
        return Daemon(self.folder(), config)

    def daemon(self, config, start=True, **options):
        daemon = self.new_daemon(config)
        self.addCleanup(daemon.stop)
        return daemon.start(**options) if start else daemon

    def refused(self, reason, client, method, **params):
        refusal = client.refusal(method, **params)
        self.assertEqual(refusal.reason, reason, refusal.error)
        return refusal.error

    def fails(self, done, *phrases, status=1):
        self.assertEqual(done.returncode, status, done.stderr)
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)
