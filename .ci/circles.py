"""circles.py BUILD: checks that no files include or call each other in a circle."""

import graphlib
import pathlib
import re
import subprocess
import sys

# Those whose files must not call each other in a circle.
ORDERED = ("game", "instance", "runtime", "session", "methods")

Graph = dict[str, set[str]]


def includes(source: pathlib.Path) -> Graph:
    return {str(path.relative_to(source)):
            set(re.findall(r'^#include "(.+)"', path.read_text(), re.M))
            for path in source.rglob("*.h")}


def symbols(path: pathlib.Path, which: str) -> list[str]:
    return subprocess.check_output(["nm", "--extern-only", "--format=just-symbols", which, path],
                                   text=True).split()


def calls(source: pathlib.Path, build: pathlib.Path) -> Graph:
    objects = {str(path): build / path.with_suffix(".o")
               for folder in ORDERED for path in (source / folder).glob("*.c")}
    homes = {symbol: name for name, path in objects.items()
             for symbol in symbols(path, "--defined-only")}
    return {name: {homes[symbol] for symbol in symbols(path, "--undefined-only") if symbol in homes}
            for name, path in objects.items()}


if __name__ == "__main__":
    SOURCE = pathlib.Path("src")
    for graph in includes(SOURCE), calls(SOURCE, pathlib.Path(sys.argv[1])):
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            sys.exit("a circle: " + " <- ".join(error.args[1]))
