"""Tests that run in namespaces of their own, where they are root of an empty network."""

import functools
import os
import pathlib
import subprocess
import sys

from harness import PATIENCE

# The processes are the namespace's too, so none outlives it.
UNSHARE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
INSIDE = "TURNHOST_IN_NAMESPACE"


def shell(script):
    subprocess.run(["sh", "-ec", script], check=True, timeout=PATIENCE)


def isolated(test):
    """Runs a test again by itself, in new namespaces that have only loopback."""
    @functools.wraps(test)
    def run(case):
        if os.environ.get(INSIDE):
            shell("ip link set lo up")
            test(case)
            return
        if subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode:
            case.skipTest("making namespaces needs root")
        done = subprocess.run(
            [*UNSHARE, sys.executable, "-B", pathlib.Path(__file__).with_name("tap.py"),
             test.__module__, case.id()], env=os.environ | {INSIDE: "1"}, capture_output=True,
            text=True, timeout=5 * PATIENCE, check=False)
        if f"ok 1 - {case.id()}" not in done.stdout.splitlines():
            case.fail(done.stdout + done.stderr)

    return run
