"""What the benchmarks share: daemons, readings from /proc, and the verdict."""

import contextlib
import os
import pathlib
import re
import resource
import subprocess
import sys
import tempfile

from harness import BUILD, SOURCE, Daemon, run

RUNS = 5
missed = []


def report(what, figure, target, detail, bound="most"):
    print(f"{what:<52}{figure:8.2f}   at {bound} {target:<4} ({detail})", flush=True)
    if figure > target if bound == "most" else figure < target:
        missed.append(what)


def scratch():
    return tempfile.TemporaryDirectory(dir=BUILD)


def in_process(kind, size, order=None):
    with scratch() as folder:
        return float(run("tests/bench/bench", kind, size, order or folder).stdout)


@contextlib.contextmanager
def running(config, **options):
    with scratch() as folder:
        daemon = Daemon(folder, config)
        try:
            yield daemon.start(**options)
        finally:
            daemon.stop()


def slow_disk(sync_ms):
    """The options that start a daemon on a disk whose syncs take this much longer."""
    shim = BUILD / "tests/bench/slow_disk.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", shim, SOURCE / "tests/bench/slow_disk.c"],
                   check=True)
    return {"env": os.environ | {"LD_PRELOAD": str(shim), "SYNC_MS": str(sync_ms)}}


def status(process, key):
    text = pathlib.Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"^{key}:\s*(\d+)", text, re.M)[1])


def cpu_ms(process):
    """Of all its threads, also those that have ended."""
    fields = pathlib.Path(f"/proc/{process.pid}/stat").read_text().split()
    return 10 * (int(fields[13]) + int(fields[14]))


def create_games(daemon, count):
    admin = daemon.admin()
    for _ in range(count // 100):
        admin.send([admin.request("admin.create", preset="p") for _ in range(100)])
        admin.answer()
    assert daemon.ctl("status")["games"]["running"] >= count


def run_parts(*parts):
    """Those that the command line names, or all."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for part in parts:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
    sys.exit(f"missed: {'; '.join(missed)}" if missed else None)
