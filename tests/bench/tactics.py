"""Battles for the benchmarks, played by turnhostctl simulate."""

import json
import pathlib
import resource
import subprocess

from harness import BUILD

TEAM = ("reaver", "guard", "cutthroat", "sniper", "hexer")

# The left half of each mirrored map.
HALVES = (
    ["..........", "....%.....", "....%...~~", "..........", "......#...", "......#...",
     "..........", "....%...~~", "....%.....", ".........."],
    [".........", ".........", "...##....", ".........", ".......%.", ".........", ".........",
     "...##....", "......~~.", "........."],
)


def fighter(side, creature, x, y, behaviour=None):
    own = f'behaviour = "{behaviour}";' if behaviour else ""
    return f"""{{ name = "{creature} {side}"; creature = "{creature}"; allegiance = "{side}";
                  position = [{x}, {y}]; seat = {side}; {own} }}"""


def simulate(folder, rows, combatants, games, creatures=""):
    config = pathlib.Path(folder) / "bench.conf"
    config.write_text(f"""games = {{ name = "g"; ruleset = "tactics"; options = {{ scenario = "s";
        data = {{ {creatures} maps = {{ name = "m"; rows = {json.dumps(rows)}; }};
        scenarios = {{ name = "s"; map = "m"; combatants = ( {", ".join(combatants)} ); }};
        }}; }}; }};""")
    return json.loads(subprocess.run(
        [BUILD / "turnhostctl", "simulate", "--config", config, "g", "--games", str(games),
         "--json"], check=True, stdout=subprocess.PIPE, timeout=600).stdout)


def percent_lost_to_chasers(folder):
    """1,000 battles: on each map, 250 from each side. A draw counts as lost."""
    won = 0
    for half in HALVES:
        rows = [row + row[::-1] for row in half]
        for mixed in (1, 2):
            combatants = [fighter(side, creature, 1 if side == 1 else len(rows[0]) - 2, 2 + y,
                                  None if side == mixed else "chaser")
                          for side in (1, 2) for y, creature in enumerate(TEAM)]
            won += simulate(folder, rows, combatants, 250)["wins"][mixed - 1]
    return 100 - won / 10


def go_us(folder, size):
    """Ten combatants in the middle of an open map, too tough to fall in its 100 rounds."""
    kinds = {"berserker": "greataxe", "soldier": "longsword", "melee_assassin": "shortsword",
             "ranged_assassin": "shortbow", "support": "sling"}
    creatures = "creatures = (" + ",".join(
        f'{{ name = "{kind}"; behaviour = "{kind}"; hp = 10000; ac = 15; attack = 7; '
        f'weapons = ["{weapon}"]; }}' for kind, weapon in kinds.items()) + ");"
    combatants = [fighter(side, kind, size // 2 - 6 + 4 * side, size // 2 - 2 + y)
                  for side in (1, 2) for y, kind in enumerate(kinds)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    assert simulate(folder, ["." * size] * size, combatants, 2, creatures)["rounds"]["min"] == 100
    return (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before) * 1e6 / 2000
