"""Stockfish as an exec: bot of chess: stockfish.py ELO MILLISECONDS"""

import os
import shutil
import subprocess
import sys

import turnhost

PROGRAM = shutil.which("stockfish", path=os.environ["PATH"] + ":/usr/games")


def main(elo, milliseconds):
    with subprocess.Popen([PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          bufsize=1) as engine:
        print("setoption name UCI_LimitStrength value true", f"setoption name UCI_Elo value {elo}",
              sep="\n", file=engine.stdin)

        def choose(shown):
            print("position fen " + shown["view"]["fen"], f"go movetime {milliseconds}", sep="\n",
                  file=engine.stdin)
            move = next(line for line in engine.stdout if line.startswith("bestmove")).split()[1]
            return dict(zip(("from", "to", "promotion"), (move[:2], move[2:4], *move[4:])))

        turnhost.serve(choose)


if __name__ == "__main__":
    main(*sys.argv[1:])
