"""How long a large Swiss takes over a round, and what a game beside it notices of that."""

import random
import time

from measure import report, running

PLAYERS = 1000
ROUNDS = 9
CONFIG = """presets = ( { name = "p"; ruleset = "tictactoe.lua";
                          timer = { max_length = "1h"; }; } );"""


def swiss():
    chance = random.Random(1)
    rounds, chats = [], []
    with running(CONFIG) as daemon:
        names = [f"p{number}" for number in range(PLAYERS)]
        client, admin = daemon.connect(), daemon.admin()
        for name in names:
            client.call("auth.guest", name=name)
        bystander = daemon.guest("bystander")
        own = bystander.call("game.create", preset="p")
        bystander.call("game.join", **own)
        made = admin.call("tournament.create", preset="p", format="swiss", rounds=ROUNDS,
                          players=names)
        admin.call("tournament.start", **made)
        for number in range(1, ROUNDS):
            for game in admin.call("tournament.show", **made, round=number)["games"]:
                winners = chance.choice([[1], [1], [2], [2], None])
                admin.call("admin.end", game=game["game"], winners=winners, draw=not winners)
            began = time.monotonic()
            while admin.call("tournament.list")["tournaments"][0]["round"] == number:
                sent = time.monotonic()
                bystander.call("game.chat", text="hello", **own)
                chats.append((time.monotonic() - sent) * 1000)
                time.sleep(0.005)
            rounds.append(time.monotonic() - began)
    report("s to pair 1,000 in a Swiss and begin their games", max(rounds), 2,
           f"the longest of {len(rounds)} rounds; "
           f"meanwhile a line of chat took at most {max(chats):.0f} ms")


PARTS = (swiss,)
