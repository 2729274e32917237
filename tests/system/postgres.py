"""A PostgreSQL server of the tests' own, on loopback."""

import atexit
import functools
import glob
import itertools
import os
import pathlib
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile

from harness import PATIENCE, wait_until

SETTINGS = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "",
            "max_connections": 200, "shared_buffers": "64MB", "lc_messages": "C"}
NAMES = (f"turnhost{number}" for number in itertools.count(1))


def free_port(host="127.0.0.1"):
    """One below the range that the system hands out, so no client takes it meanwhile."""
    for offset in itertools.count(int.from_bytes(os.urandom(2), "big")):
        port = 10000 + offset % 20000
        with socket.socket() as probe:
            try:
                probe.bind((host, port))
                return port
            except OSError:
                continue


def program(name):
    """Debian keeps the server's programs out of the PATH."""
    return max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"), default=name)


def unprivileged():
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def uri(name, *ports):
    hosts = ",".join(f"127.0.0.1:{port}" for port in ports)
    return f"postgresql://turnhost@{hosts}/{name}?target_session_attrs=read-write"


class Postgres:
    def __init__(self, primary=None, port=None, hba="", **settings):
        """With a primary, it is that one's standby. hba is a further line of pg_hba.conf."""
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="turnhost-postgres-"))
        self.port = port or free_port()
        self.settings = SETTINGS | {"fsync": "off"} | settings
        self.process = None
        atexit.register(self.remove)
        if unprivileged():
            os.chown(self.folder, unprivileged()["user"], unprivileged()["group"])
        if primary:
            self.run("pg_basebackup", "--pgdata=data", "--write-recovery-conf", "--no-sync",
                     "--checkpoint=fast", "--dbname", uri("postgres", primary.port))
        else:
            self.run("initdb", "data", "--username=turnhost", "--auth=trust", "--no-sync",
                     "--encoding=UTF8", "--locale=C")
        with (self.folder / "data/pg_hba.conf").open("a") as rules:
            rules.write(f"{hba}\n")
        self.start()

    def run(self, name, *arguments, check=True):
        done = subprocess.run([program(name), *arguments], cwd=self.folder, capture_output=True,
                              text=True, timeout=PATIENCE, check=False, **unprivileged())
        assert done.returncode == 0 or not check, done.stderr
        return done

    def sql(self, statement, database="postgres"):
        return self.run("psql", "-XAtc", statement,
                        f"postgresql://turnhost@127.0.0.1:{self.port}/{database}").stdout.strip()

    def start(self):
        options = [f"--{key}={value}" for key, value in self.settings.items()]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [program("postgres"), "-D", "data", "-p", str(self.port), *options],
                cwd=self.folder, stdout=log, stderr=log, **unprivileged())
        wait_until(lambda: self.process.poll() is not None or self.run(
            "pg_isready", "-h", "127.0.0.1", "-p", str(self.port), check=False).returncode == 0)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self, crash=False):
        if self.process:
            self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self.process.wait(PATIENCE)
            self.process = None

    def remove(self):
        self.stop(crash=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def create(self):
        """The name of a new, empty database."""
        name = next(NAMES)
        self.sql(f"CREATE DATABASE {name}")
        return name

    def database(self):
        return uri(self.create(), self.port)


@functools.cache
def shared():
    """One server for all the tests of a file that leave it running."""
    return Postgres()
