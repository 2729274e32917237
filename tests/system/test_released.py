"""What a release left on disk opens whole.

Each archive has the state directory as that release left it, the config that it ran, and what it
had last told Ann. It holds a game of every ruleset in mid-turn, or finished games and their
tables. They are never rewritten."""

import contextlib
import json
import re
import shutil
import sqlite3
import subprocess
import tarfile

import postgres
from harness import SOURCE, Case, wait_until
from nodes import Node

TOLD = ("title", "ruleset", "status", "turn", "deadline", "active", "finished", "awaited", "seq",
        "seat", "view")


def as_told(now, before, keys):
    """Both, with only those keys. A bank's deadline moves by the time that the server was down."""
    keys = [key for key in keys if key != "deadline" or before["game"] != "arena"]
    return [{key: one[key] for key in keys} for one in (now, before)]


class Opening(Case):
    def run_on(self, daemon):
        return daemon.start()

    def start_node(self, daemon, database):
        node = Node(self.folder(), (daemon.folder / "games.conf").read_text(), database)
        for script in daemon.folder.glob("*.lua"):
            shutil.copy(script, node.folder)
        self.addCleanup(node.stop)
        return node.start()

    def unpack(self, name, script=None):
        daemon = self.daemon("", start=False)
        daemon.state.mkdir()
        with tarfile.open(SOURCE / "tests/fixtures" / name) as archive:
            for member in archive:
                (daemon.folder / member.name).write_bytes(archive.extractfile(member).read())
        if script:
            with contextlib.closing(sqlite3.connect(daemon.state / "turnhost.db")) as database:
                database.executescript(script)
        config = daemon.folder / "games.conf"
        # Or the ratings would depend on how old the archive is.
        config.write_text(re.sub("(rated = true;)", r"\1 idle_after = 0;", config.read_text()))
        daemon.configure(config.read_text())
        told = (daemon.folder / "told.json").read_text()
        if "Benedict" in told:
            told = re.sub(r"\bBen\b", "Benedict", told)  # a rename shows in past events too
        return self.run_on(daemon), json.loads(told)

    def check(self, name):
        daemon, told = self.unpack(name)
        ann = daemon.connect()
        ann.call("auth.login", name="Ann", password="correct horse")
        for now, before in zip(ann.call("game.list")["games"], told["listing"], strict=True):
            self.assertEqual(*as_told(now, before, before))
        for now, before in zip(ann.call("game.state", game="arena")["clocks"],
                               told["games"]["arena"]["state"]["clocks"], strict=True):
            self.assertAlmostEqual(now, before, delta=5000)
        for game_id, before in told["games"].items():
            state = ann.call("game.join", game=game_id)
            # A proposal that was open then has run out by now.
            history = [event for event in ann.history(game_id) if event.get("status") != "expired"]
            if len(ann.history(game_id)) > len(history):
                self.assertEqual(ann.history(game_id, before["state"]["seq"])[-1]["seq"],
                                 state["seq"])
                state["seq"] = before["state"]["seq"]
            self.assertEqual(*as_told(state, before["state"], TOLD))
            self.assertEqual(history, before["history"])
            daemon.ctl("end-turn", game_id)
            self.assertEqual(ann.history(game_id)[:len(before["history"])], before["history"])
            self.assertGreater(len(ann.history(game_id)), len(before["history"]))
            self.assertEqual(daemon.ctl("rollback", game_id, 1)["turn"], 1)
            daemon.ctl("verify", game_id)
        solo, = (game_id for game_id in told["games"] if game_id.startswith("solo"))
        self.assertEqual(ann.call("game.load", game=solo, name="early")["turn"], 2)
        self.assertEqual(daemon.ctl("load", "kept", "--as", "copy")["turn"], 2)
        self.refused("forbidden", daemon.guest("Cat"), "game.watch", game="tictactoe")
        return daemon

    def check_lobby(self, daemon):
        ann = daemon.connect()
        ann.call("auth.login", name="Ann", password="correct horse")
        account = ann.call("account.show")
        self.assertEqual((account["email"], account["blocked"]), ("ann@example.org", ["Dan"]))
        self.assertEqual([(row["player"], row["rating"])
                          for row in daemon.ctl("standings", "ladder")["standings"]],
                         [("Ann", 1138), ("Dan", 927)])
        self.assertEqual(daemon.ctl("show", "invitation")["invited"], ["Dan", None])
        self.assertEqual(daemon.ctl("reports")["reports"][0]["line"]["text"], "reported")
        self.assertEqual(daemon.ctl("address", "list")["addresses"], ["192.0.2.0/24"])


class Released(Opening):
    def test_database_2_after_a_clean_stop(self):
        self.check("database-2-stopped.tar.xz")

    def test_database_2_after_a_kill_in_mid_turn(self):
        self.check("database-2-killed.tar.xz")

    def test_names_that_are_now_refused_keep_working(self):
        daemon, _ = self.unpack("database-2-stopped.tar.xz", """
            INSERT INTO players SELECT 1, '\u0410nn', '\u0430nn', password, 0, 0 FROM players
                WHERE name = 'Ann';
            INSERT INTO players SELECT 2, 'admin', 'admin', password, 0, 0 FROM players
                WHERE name = 'Ann';""")
        for name in ("Ann", "\u0410nn", "admin"):
            client = daemon.connect()
            answer = client.call("auth.login", name=name, password="correct horse")
            self.assertEqual(answer["player"], name)
            self.assertEqual(client.call("player.show", player=name)["player"], name)
            self.assertEqual(client.call("game.list", mine=True)["games"] != [], name == "Ann")

    def test_database_3_after_a_kill_in_mid_turn(self):
        self.check("database-3-killed.tar.xz")

    def test_database_4_after_a_kill_in_mid_turn(self):
        self.check_lobby(self.check("database-4-killed.tar.xz"))

    def test_the_tables_of_database_4_are_corrected(self):
        """Ann and Ben won "won" together, and were wiped out in "wiped". Cat beat only a bot, and
        lost to Ben and to a deleted player in games that are gone. "voided" came before "later"."""
        daemon, told = self.unpack("database-4-results.tar.xz")

        def table(preset, *keys):
            return [tuple(row[key] for key in ("player", *keys))
                    for row in daemon.ctl("standings", preset)["standings"]]

        wait_until(lambda: table("party", "wins", "draws", "losses") == [
            ("Ben", 2, 0, 1), ("Ann", 1, 0, 1), ("Cat", 0, 0, 1)])
        self.assertNotIn(1138, [row["rating"] for row in told["ladder"]])
        self.assertCountEqual(table("ladder", "rating"),
                              [("Ann", 1138), ("Ben", 927), ("Cat", 927)])

    def test_a_game_that_is_under_way_keeps_its_rules_and_its_rematch_has_todays(self):
        daemon, _ = self.unpack("database-4-results.tar.xz")
        ann, ben = players = [daemon.connect(), daemon.connect()]
        for name, player in zip(("Ann", "Ben"), players):
            player.call("auth.login", name=name, password="correct horse")
        entry = daemon.ctl("export", "friends")["snapshot"]["entry"]
        self.assertEqual((entry["hosted"], entry["forfeit"]), (True, False))
        ben.call("game.finish", game="friends", turn=2)
        ann.call("game.act", game="friends", turn=3, action={"winners": [1]})
        daemon.ctl("verify", "friends")
        again = [player.call("game.propose", game="friends", kind="rematch")
                 for player in players][-1]["rematch"]
        self.assertIsNone(ben.call("game.join", game=again)["host"])
        self.refused("illegal_action", ben, "game.finish", game=again, turn=1)


class Upgrading(Opening):
    def test_old_names_give_way_to_a_deletion(self):
        daemon, _ = self.unpack("database-4-killed.tar.xz")
        self.assertRegex(daemon.log(), r"upgrading the database: \d+ of \d+")
        daemon.ctl("account", "delete", "Ann")
        copy = daemon.folder / "copy"
        daemon.ctl("backup", copy)
        self.assertEqual(re.findall(rb".{0,60}\bAnn\b.{0,20}", copy.read_bytes()), [])
        for listed in daemon.ctl("games")["games"]:
            daemon.ctl("verify", listed["game"])

    def test_a_script_that_keys_its_state_by_name_plays_on(self):
        daemon, _ = self.unpack("database-4-names.tar.xz")
        for turn, name in enumerate(("Al", "Alicia"), 3):
            player = daemon.connect()
            player.call("auth.login", name=name, password="correct horse")
            offer, = player.call("game.join", game="g", actions=True)["actions"]
            player.call("game.act", game="g", turn=turn, action=offer["action"])
        daemon.ctl("verify", "g")
        daemon.ctl("account", "rename", "Alicia", "Zoe")
        self.assertEqual(player.call("game.state", game="g")["view"], {"Al": 2, "Zoe": 2})
        daemon.ctl("account", "delete", "Al")
        self.assertEqual(daemon.ctl("show", "g")["seats"][0]["name"], "Former player")

    def test_an_upgraded_database_has_the_columns_and_indexes_of_a_new_one(self):
        def describe(daemon):
            daemon.stop()
            with contextlib.closing(sqlite3.connect(daemon.state / "turnhost.db")) as database:
                return set(database.execute("""
                    SELECT s.name, c.name FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c
                    WHERE s.name NOT LIKE 'sqlite%'"""))

        new = describe(self.daemon(""))
        for name in ("database-2-stopped.tar.xz", "database-4-killed.tar.xz"):
            self.assertEqual(describe(self.unpack(name)[0]), new)


class Interrupted(Opening):
    def run_on(self, daemon):
        """The first start is killed when it says that it is upgrading."""
        with subprocess.Popen([daemon.program, "--config", daemon.config],
                              stderr=subprocess.PIPE, text=True) as process:
            self.assertTrue(any("upgrading" in line for line in process.stderr))
            process.kill()
        return daemon.start()

    def test_an_upgrade_that_is_killed_goes_on(self):
        self.check("database-2-killed.tar.xz")
        self.check_lobby(self.check("database-4-killed.tar.xz"))


class Migrated(Released):
    def run_on(self, daemon):
        database = postgres.shared().database()
        daemon.ctl("migrate", "--to", database)
        return self.start_node(daemon, database)


class Dumped(Opening):
    """This archive has the output of pg_dump in place of a database file."""

    def run_on(self, daemon):
        server = postgres.shared()
        database = server.database()
        shutil.copy(daemon.folder / "dump.sql", server.folder)
        server.run("psql", "-X", "--set=ON_ERROR_STOP=1", "--file=dump.sql", database)
        return self.start_node(daemon, database)

    def test_postgresql_1_after_a_kill_in_mid_turn(self):
        self.check_lobby(self.check("postgresql-1-killed.tar.xz"))
