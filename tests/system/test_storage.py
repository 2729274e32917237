"""Restarts, saves, backups, damage, and the stored formats."""

import contextlib
import json
import resource
import shutil
import sqlite3
import time

from harness import SOURCE, STURDY, Case, attack, game, now_ms, run, wait_until

HOUR = 'timer = { type = "threshold"; percent = 50; grace = "1h"; };'


def edit_database(daemon, script):
    with contextlib.closing(sqlite3.connect(daemon.state / "turnhost.db")) as database:
        database.executescript(script)


def without(state, *keys):
    return {key: value for key, value in state.items() if key not in keys}


class Restarts(Case):
    def test_a_kill_in_mid_turn_loses_nothing(self):
        daemon = self.daemon(game(STURDY + HOUR + "bots = 1;"))
        ann, ben = daemon.players(2)
        order = {"game": "g", "turn": 1, "action": attack("Ben"), "key": "once"}
        ann.call("game.act", **order)
        ann.call("game.finish", game="g", turn=1)
        ann.call("game.chat", game="g", text="done")
        before = ann.call("game.state", game="g")
        daemon.kill()
        ann, ben = daemon.start().resume(ann), daemon.resume(ben)
        self.assertEqual(daemon.ctl("games")["games"][0]["deadline"], before["deadline"])
        ben.call("game.join", game="g")
        self.assertEqual(ann.call("game.act", **order), {"turn": 1})
        self.assertEqual(without(ann.call("game.join", game="g"), "now", "left"),
                         without(before, "now", "left"))
        paused = daemon.ctl("pause", "g")
        daemon.kill()
        self.assertEqual(daemon.start().ctl("show", "g")["left"], paused["left"])

    def test_missed_deadlines_become_one_eot_with_nobody_connected(self):
        daemon = self.daemon('server = { restart_grace = "200ms"; };' + game(
            STURDY + 'start = "now"; timer = { type = "basic"; length = "300ms"; };'))
        daemon.kill()
        time.sleep(1)
        started = now_ms()
        daemon.start()
        wait_until(lambda: "ended (deadline)" in daemon.log())
        ended = daemon.log().count("ended (deadline)")
        self.assertIn("restart; time left", daemon.log())
        self.assertLessEqual(200 + (ended - 1) * 300, now_ms() - started)

    def test_an_edited_entry_gives_what_it_can_and_a_removed_one_destroys_nothing(self):
        daemon = self.daemon(game(STURDY))
        ann, _ = daemon.players(2)
        daemon.stop()
        daemon.configure(game(STURDY + 'seats = 5; title = "New"; timer = { max_length = 60; };'))
        ann = daemon.start().resume(ann)
        self.assertIn("takes the config's new title, timer", daemon.log())
        self.assertIn("cannot take the config's new seats", daemon.log())
        self.assertIsNone(ann.call("game.state", game="g")["deadline"])
        after = daemon.ctl("end-turn", "g")
        self.assertEqual((after["title"], after["deadline"] - after["began"]), ("New", 60_000))
        daemon.stop()
        daemon.configure("")
        self.assertEqual(daemon.start().ctl("show", "g")["turn"], 2)
        self.assertIn("no longer in the config", daemon.log())
        daemon.ctl("verify", "g")

    def test_a_disk_that_takes_no_more_refuses_and_then_carries_on(self):
        if not hasattr(resource, "prlimit"):
            self.skipTest("needs prlimit")
        daemon = self.daemon(game(STURDY))
        ann, _ = daemon.players(2)
        ann.call("game.chat", game="g", text="before")
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
        self.refused("unavailable", ann, "game.chat", game="g", text="lost")
        self.assertIn("cannot use the database: disk I/O error", daemon.log())
        self.assertFalse(daemon.ctl("status")["writable"])
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
        wait_until(lambda: daemon.ctl("status")["writable"])
        ann.call("game.chat", game="g", text="after")
        self.assertEqual([event["text"] for event in ann.history("g")], ["before", "after"])
        self.assertIn("after", str(ann.notes))
        self.assertNotIn("lost", str(ann.notes))


class Damage(Case):
    def two_games(self):
        daemon = self.daemon(f"""games = ( {{ name = "g"; ruleset = "arena"; {STURDY} }},
                                           {{ name = "h"; ruleset = "arena"; }} );""")
        ann, _ = daemon.players(2)
        ann.call("game.act", game="g", turn=1, action=attack("Ben"))
        daemon.ctl("end-turn", "g")
        return daemon, ann

    def test_a_damaged_game_halts_alone_until_it_is_resumed(self):
        for script, turn in (
                ("UPDATE snapshots SET body = replace(body, 'seed', 'seeb') WHERE game = 1", 2),
                ("UPDATE leaves SET lines = replace(lines, 'attack', 'quick') WHERE last > 1", 2),
                ("UPDATE leaves SET lines = '' WHERE lines LIKE '% {_type_:_end_turn%'", 1)):
            with self.subTest(script=script):
                daemon, ann = self.two_games()
                (daemon.stop if "snapshots" in script else daemon.kill)()
                edit_database(daemon, script)
                self.assertEqual(daemon.ctl_text("verify", "g").returncode, 1)
                ann = daemon.start().resume(ann)
                self.assertEqual(ann.call("game.state", game="g")["status"], "halted")
                self.assertIn("error: g: halted", daemon.log())
                self.refused("conflict", ann, "game.finish", game="g", turn=2)
                ann.call("game.join", game="h")
                self.assertEqual(daemon.ctl("resume", "g")["turn"], turn)
                ann.call("game.finish", game="g", turn=turn)

    def test_a_torn_page_halts_only_the_game_that_is_on_it(self):
        daemon, ann = self.two_games()
        daemon.stop()
        edit_database(daemon, "UPDATE snapshots SET body = body || hex(zeroblob(9000)) || 'END'"
                              " WHERE game = 1")
        path = daemon.state / "turnhost.db"
        pages = bytearray(path.read_bytes())
        middle = pages.index(b"0" * 4092) // 4096 * 4096
        pages[middle:middle + 4] = b"\x7f\xff\xff\xff"
        path.write_bytes(pages)
        ann = daemon.start().resume(ann)
        self.refused("unavailable", ann, "game.state", game="g")
        wait_until(lambda: daemon.ctl("status")["writable"])
        self.assertEqual(ann.call("game.state", game="g")["status"], "halted")
        ann.call("game.join", game="h")

    def test_verify_notices_an_altered_history_also_after_a_deletion(self):
        daemon = self.daemon(game("seats = 3;"))
        ann, _, _ = daemon.players(3)
        ann.call("game.chat", game="g", text="goodbye")
        ann.call("account.delete")
        self.assertIn("agrees", daemon.ctl_text("verify", "g").stdout)
        daemon.stop()
        edit_database(daemon, "UPDATE leaves SET lines = replace(lines, 'resigned', 'resided')")
        self.fails(daemon.ctl_text("verify", "g"), "history differs")

    def test_a_newer_or_foreign_database_is_refused_untouched(self):
        for script, phrase in (("PRAGMA user_version = 999", "newer turnhost"),
                               ("PRAGMA application_id = 1", "not a turnhost database")):
            daemon = self.daemon("")
            daemon.stop()
            edit_database(daemon, script)
            before = (daemon.state / "turnhost.db").read_bytes()
            self.fails(run("turnhostd", "--config", daemon.config), phrase)
            self.assertEqual((daemon.state / "turnhost.db").read_bytes(), before)


class Saves(Case):
    def under_way(self):
        daemon = self.daemon(game(HOUR + "bots = 3; scheduler = { ties = \"coin\"; };"))
        ann, ben = daemon.players(2)
        daemon.ctl("end-turn", "g")
        ann.call("game.act", game="g", turn=2, action={"type": "summon"})
        ann.call("game.finish", game="g", turn=2)
        return daemon, ann, ben

    def test_a_loaded_game_is_paused_and_plays_on_as_the_original(self):
        daemon, ann, _ = self.under_way()
        state = ann.call("game.state", game="g")
        daemon.ctl("save", "g", "two")
        latest = daemon.ctl("show", "g")["left"]
        self.assertRegex(daemon.ctl_text("saves").stdout, "two +g +2")
        copy = daemon.ctl("load", "two", "--as", "copy")
        self.assertTrue(copy["paused"])
        self.assertTrue(latest <= copy["left"] <= state["left"])
        for name in ("g", "copy"):
            daemon.ctl("end-turn", name)
            daemon.ctl("verify", name)
        self.assertEqual(ann.deeds("copy"), ann.deeds("g", state["seq"]))
        self.assertIn("summon", str(ann.history("copy")))
        self.fails(daemon.ctl_text("load", "two", "--as", "copy"), "already")

    def test_loading_over_the_game_tells_its_players_and_keeps_what_it_replaces(self):
        daemon, ann, _ = self.under_way()
        daemon.ctl("save", "g", "two")
        seq = daemon.ctl("end-turn", "g")["seq"]
        replaced = daemon.ctl("load", "two")["replaced"]
        state = ann.wait("game.reset")["state"]
        self.assertEqual((state["turn"], state["seat"], state["seq"]), (2, 1, seq + 100000))
        self.assertEqual(daemon.ctl("load", replaced)["turn"], 3)
        daemon.ctl("verify", "g")

    def test_an_export_moves_to_another_server_and_gives_each_seat_a_code(self):
        exported = self.under_way()[0].ctl_text("export", "g").stdout
        other = self.daemon("")
        known = other.guest("P1")
        claims = other.ctl("import", "-", stdin="\ufeff" + exported.replace("\n", "\r\n"))["claims"]
        self.assertEqual(known.call("game.list", mine=True)["games"], [])
        for namesake in (known, other.guest("p2")):
            self.refused("conflict", namesake, "game.join", game="g")
        self.assertEqual(known.call("game.join", game="g", code=claims[1]["code"])["seat"], 2)
        self.fails(other.ctl_text("import", "-", stdin=exported), "already")
        self.fails(other.ctl_text("import", "-", stdin=exported[:500]), "not JSON")
        edited = json.loads(exported)
        edited["snapshot"]["state"]["fighters"][0]["hp"] = -1
        self.fails(other.ctl_text("import", "-", "--as", "h", stdin=json.dumps(edited)),
                   "snapshot.state.fighters[0].hp")
        self.fails(other.ctl_text("import", "-", stdin='{"turnhost_save": 3}'), "newer")

    def test_a_backup_is_a_whole_server(self):
        daemon, ann, _ = self.under_way()
        restored = self.daemon("", start=False)
        restored.state.mkdir()
        daemon.ctl("backup", restored.state / "turnhost.db")
        self.fails(daemon.ctl_text("backup", restored.state / "turnhost.db"), "exists")
        self.assertEqual(restored.start().resume(ann).call("game.state", game="g")["view"],
                         ann.call("game.state", game="g")["view"])


class Fixtures(Case):
    """What each format version stored. These files are never rewritten."""

    def open_database(self, name):
        daemon = self.daemon("", start=False)
        daemon.state.mkdir()
        edit_database(daemon, (SOURCE / "tests/fixtures" / name).read_text())
        client = daemon.start().connect()
        client.call("auth.login", name="Ann", password="correct horse")
        return daemon, client

    def check(self, daemon, client):
        state = client.call("game.join", game="kept")
        self.assertEqual((state["turn"], state["seat"], state["paused"]), (3, 1, True))
        self.assertEqual(state["view"]["orders"], [{"type": "summon", "actor": "Knight"}])
        self.assertEqual(daemon.ctl("end-turn", "kept")["turn"], 4)

    def check_script(self, daemon, client, game_id):
        """Ann has the centre, against a bot. The script comes with the game."""
        state = client.call("game.join", game=game_id)
        self.assertEqual((state["turn"], state["seat"]), (2, 1))
        self.assertEqual(len(client.call("game.actions", game=game_id)["actions"]), 7)
        self.assertEqual(daemon.ctl("end-turn", game_id)["turn"], 3)

    def test_database_2(self):
        daemon, client = self.open_database("database-2.sql")
        self.assertEqual(daemon.ctl("verify", "noughts")["game"], "noughts")
        self.check_script(daemon, client, "noughts")

    def open_save(self, name):
        daemon = self.daemon("")
        made = daemon.ctl("import", shutil.copy(SOURCE / "tests/fixtures" / name, daemon.folder))
        ann = daemon.guest("Ann")
        ann.call("game.join", game=made["game"], code=made["claims"][0]["code"])
        return daemon, ann

    def test_save_1_of_a_script(self):
        self.check_script(*self.open_save("save-1-script.json"), "noughts")

    def test_save_1(self):
        self.check(*self.open_save("save-1.json"))
