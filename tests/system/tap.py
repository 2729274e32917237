"""Runs one file of unittest cases, and reports them in TAP for automake.

With TURNHOST_CLUSTER=1, a test's clients are on one node and its games on another, unless
nodes.py lists it as single."""

import importlib
import os
import pathlib
import sys
import unittest

import harness
import nodes


def cases(suite):
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from cases(item)
        else:
            yield item


def main():
    if os.environ.get("TURNHOST_CLUSTER"):
        harness.Case.new_daemon = nodes.daemon_for
    module = importlib.import_module(pathlib.Path(sys.argv[1]).stem)
    found = list(cases(unittest.defaultTestLoader.loadTestsFromModule(module)))
    chosen = [case for case in found if all(word in case.id() for word in sys.argv[2:])]
    print(f"1..{len(chosen)}")
    for number, case in enumerate(chosen, 1):
        result = unittest.TestResult()
        case.run(result)
        skip = f" # SKIP {result.skipped[0][1]}" if result.skipped else ""
        print(f"{'ok' if result.wasSuccessful() else 'not ok'} {number} - {case.id()}{skip}")
        for part, trace in result.errors + result.failures:
            print("\n".join(f"# {line}" for line in f"{part}\n{trace}".splitlines()))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
