"""The Python library, installed with pip, and the manual's bot."""

import atexit
import functools
import json
import pathlib
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from unittest import mock

from harness import PATIENCE, SOURCE, STURDY, Case, game, wait_until
from manual import example

SYSTEM_PYTHON = "/usr/bin/python3"


@functools.cache
def install():
    """Returns the folder that it is installed in."""
    folder = pathlib.Path(tempfile.mkdtemp(prefix="turnhost-"))
    atexit.register(shutil.rmtree, folder)
    source = shutil.copytree(SOURCE / "src/clients", folder / "clients")
    subprocess.run(["chmod", "-R", "u+w", source], check=True)
    subprocess.run([SYSTEM_PYTHON, "-m", "pip", "install", "--quiet", "--no-index",
                    "--no-build-isolation", "--target", folder / "site", source],
                   check=True, capture_output=True, timeout=PATIENCE)
    sys.path.insert(0, str(folder / "site"))
    return folder / "site"


class Library(Case):
    def setUp(self):
        self.site = install()

    def test_it_follows_a_chosen_seat_through_a_secret_turn(self):
        import turnhost
        daemon = self.daemon("""games = ( { name = "g"; ruleset = "werewolf"; seats = 5;
            seating = "chosen"; timers = { night = { max_length = "1h"; }; }; } );""")
        with turnhost.Connection(f"http://127.0.0.1:{daemon.ports[-1]}/rpc") as connection:
            connection.sign_in("guest", name="Ann")
            followed = connection.follow("g", join=True, seat=4)
            daemon.players(4)
            for turn in (1, 2):
                while followed.state["turn"] < turn:
                    connection.wait()
                fresh = followed.call("game.state")
                for key in ("seat", "secret", "channels", "awaited", "seq"):
                    self.assertEqual(followed.state[key], fresh[key], key)
                self.assertEqual((fresh["seat"], fresh["secret"]), (4, turn == 1))
                daemon.ctl("end-turn", "g")

    def serve(self, config):
        """It keeps its ports through a restart. They are below those that the system hands out."""
        daemon = self.daemon("", start=False)
        for port in range(10000 + hash(daemon.folder) % 990 * 2, 12000, 2):
            with socket.socket() as first, socket.socket() as second:
                if (first.connect_ex(("127.0.0.1", port)) and
                        second.connect_ex(("127.0.0.1", port + 1))):
                    break
        daemon.configure(config + f"""listen = ( {{ address = "127.0.0.1"; port = {port}; }},
            {{ protocol = "http"; address = "127.0.0.1"; port = {port + 1}; }} );""")
        return daemon.start()

    def connect(self, url, name):
        import turnhost
        connection = turnhost.Connection(url)
        self.addCleanup(connection.close)
        connection.sign_in("guest", name=name)
        return connection

    def test_the_bot_of_the_manual_plays_through_a_kill(self):
        daemon = self.serve('games = ( { name = "mygame"; ruleset = "connect4.lua"; } );')
        source = example("turnhost-clients.7", "bot.py")
        self.assertLessEqual(len(source.splitlines()), 10)
        ann = daemon.guest("Ann", "mygame")
        source = re.sub(r"localhost:\d+", f"127.0.0.1:{daemon.ports[1]}", source)
        bot = subprocess.Popen([sys.executable, "-c", source], cwd=self.site,
                               stdout=subprocess.PIPE, text=True)
        self.addCleanup(bot.kill)
        for move in range(22):
            state = wait_until(lambda: (one := ann.call("game.state", game="mygame", actions=True))
                               and (one["your_turn"] or one["result"]) and one)
            if state["result"]:
                break
            ann.call("game.act", game="mygame", turn=state["turn"],
                     action=state["actions"][0]["action"])
            if move == 1:
                daemon.kill()
                ann = daemon.start().resume(ann)
        self.assertEqual(bot.communicate(timeout=PATIENCE)[0].strip(), str(state["winners"]))
        self.assertTrue((self.site / "turnhost/py.typed").exists())

    def test_events_come_once_and_in_order_and_the_state_is_current(self):
        for scheme, listener in (("tcp", 0), ("http", 1)):
            daemon = self.serve(game(STURDY))
            followed = self.connect(f"{scheme}://127.0.0.1:{daemon.ports[listener]}", "Ann").follow(
                "g", join=True)
            ben = daemon.guest("Ben", "g")
            ben.call("game.chat", game="g", text="x" * 999)
            next(followed.turns())
            daemon.kill()
            ben = daemon.start().resume(ben)
            ben.call("game.chat", game="g", text="missed")
            followed.act({"type": "guard"})
            followed.finish()
            ben.call("game.finish", game="g", turn=1)
            ben.call("game.resign", game="g")
            self.assertEqual(list(followed.events()), followed.call("game.history")["events"])
            fresh = followed.call("game.state")
            for key in ("status", "turn", "seq", "view", "result", "your_turn", "deadline"):
                self.assertEqual(followed.state[key], fresh[key], key)

    def test_an_action_whose_answer_is_lost_is_taken_once(self):
        daemon = self.serve(game(STURDY + "seats = 1; bots = 1;"))
        connection = self.connect(f"tcp://127.0.0.1:{daemon.ports[0]}", "Ann")
        followed = connection.follow("g", join=True)
        receive = connection._link.receive

        def lose(timeout):
            while b'"result"' not in receive(timeout):
                continue
            raise ConnectionError

        connection._link.receive = lose
        followed.act({"type": "guard"})
        self.assertEqual(len(followed.call("game.state")["view"]["orders"]), 1)

    def test_refusals_and_a_deleted_game_are_raised(self):
        import turnhost
        daemon = self.serve(game())
        followed = self.connect(f"tcp://127.0.0.1:{daemon.ports[0]}", "Ann").follow("g", join=True)
        with self.assertRaises(turnhost.Refusal) as caught:
            followed.act({})
        self.assertEqual(caught.exception.reason, "conflict")
        deleter = threading.Thread(target=daemon.ctl, args=("delete", "g"))
        deleter.start()
        self.assertRaises(turnhost.Refusal, next, followed.turns())
        deleter.join()

    def test_it_seeks_a_game_joins_by_a_code_and_deletes_its_account(self):
        from turnhost import Connection
        daemon = self.daemon('presets = ( { name = "p"; ruleset = "arena"; } );')
        ben = daemon.guest("Ben")
        with Connection(f"tcp://127.0.0.1:{daemon.ports[0]}") as ann:
            ann.sign_in("guest", name="Ann")
            for player in (ann, ben):
                player.call("match.seek", preset="p")
            told = wait_until(lambda: ann.wait(0.1) or ann.take_notifications())
            self.assertEqual(told, [{"method": "match.found", "params": ben.wait("match.found")}])
            made = ben.call("game.create", preset="p", links=1)
            followed = ann.follow(made["game"], join=True, code=made["codes"][0])
            self.assertEqual(followed.state["seat"], 1)
            ann.call("account.delete")
            self.assertIsNone(ann.player)


class MockLink:
    """Answers every request with the same state."""

    def __init__(self, state):
        self.state, self.requests, self.messages = state, [], []

    def send(self, message):
        self.requests.append(json.loads(message))
        self.messages.append({"id": self.requests[-1]["id"], "result": {"now": 0, **self.state}})

    def receive(self, _timeout):
        return json.dumps(self.messages.pop(0)).encode()

    def close(self):
        self.messages.clear()


def spoil(value):
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            spoil(item)
        value.clear()


class Patches(Case):
    def setUp(self):
        install()
        import turnhost
        self.cases = json.loads((SOURCE / "tests/cases/patches.json").read_text())
        self.link = MockLink(self.cases["state"])
        dial = mock.patch("turnhost._transport.dial", return_value=self.link)
        dial.start()
        self.addCleanup(dial.stop)
        self.connection = turnhost.Connection("tcp://mock")
        self.followed = self.connection.follow("g")

    def tell(self, message):
        self.link.messages.append(message)
        self.connection.wait()

    def test_they_are_asked_for_and_give_views_that_share_nothing(self):
        self.assertIs(self.link.requests[-1]["params"]["patches"], True)
        for step in self.cases["steps"]:
            earlier = self.followed.state["view"]
            if "patch" in step["params"]:
                spoil(earlier)
            spoiled = json.dumps(earlier)
            self.tell(step)
            self.assertEqual(self.followed.state["view"], step["view"])
            self.assertEqual(json.dumps(earlier), spoiled)

    def test_one_that_does_not_fit_makes_it_follow_the_game_afresh(self):
        self.tell({"method": "game.events", "params": {
            "game": "g", "events": [], "patch": [{"op": "remove", "path": "/missing/0"}]}})
        self.connection.wait()
        self.assertEqual([request["method"] for request in self.link.requests].count("game.watch"),
                         2)
        self.tell(self.cases["steps"][0])
        self.assertEqual(self.followed.state["view"], self.cases["steps"][0]["view"])
