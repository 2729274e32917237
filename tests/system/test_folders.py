"""A game as a folder: what is served of it, and which view a game has."""

import contextlib
import http.client
import json
import os
import pty
import shutil
import subprocess

from harness import BUILD, PATIENCE, Case, run
from scripts import act

CONFIG = """listen = ( { address = "127.0.0.1"; port = 0; },
                       { protocol = "http"; address = "127.0.0.1"; port = 0; } );
            presets = ( { name = "p"; ruleset = "mine"; seats = 1; },
                        { name = "q"; ruleset = "mine.lua"; seats = 1; } );
            games = ( { name = "g"; ruleset = "mine"; seats = 1; } );"""
RULES = """local step = require "mine"
return { version = %s,
  setup = function(state) state.n = 0 end,
  actions = function() return { { label = "Add", action = { add = 1 } } } end,
  act = function(state, seat) state.n = state.n + step; game.finish(seat) end,
  migrate = function(state) assert(state.n < 2, "too far") end }"""
PICTURE = bytes(range(256))


class FolderCase(Case):
    def host(self, start=True):
        self.server = self.daemon(CONFIG, start=False)
        self.mine = self.server.folder / "mine"
        (self.mine / "art").mkdir(parents=True)
        (self.mine / "mine.lua").write_text("return 1")
        (self.mine / "art/Rote Rübe.PNG").write_bytes(PICTURE)
        self.write(1)
        return self.server.start() if start else self.server

    def write(self, version):
        (self.mine / "rules.lua").write_text(RULES % version)
        (self.mine / "view.js").write_text(f"// {version}")

    def get(self, path):
        link = http.client.HTTPConnection("127.0.0.1", self.server.ports[1], timeout=PATIENCE)
        with contextlib.closing(link):
            link.request("GET", path)
            response = link.getresponse()
            return response.status, response.headers, response.read()

    def view_of(self, game):
        return self.get(f"/files/{self.server.ctl('show', game)['files']}/view.js")[2].decode()

    def play(self, name, moves=1, preset="p"):
        player = self.server.guest(name)
        game = player.call("game.create", preset=preset)["game"]
        player.call("game.join", game=game)
        for _ in range(moves):
            act(player, game, add=1)
        return game


class Serving(FolderCase):
    def test_only_the_views_files_are_served_with_their_types(self):
        self.host(start=False)
        for name in ("notes.txt", "deck.json", "page.html", ".hidden.js", "../outside.js"):
            (self.mine / name).write_text("secret")
        self.server.start()
        base = f"/files/{self.server.ctl('show', 'g')['files']}/"
        self.assertEqual(json.loads(self.get(base)[2]), ["art/Rote Rübe.PNG", "view.js"])
        status, headers, body = self.get(base + "art/Rote%20R%C3%BCbe.PNG")
        self.assertEqual((status, headers["Content-Type"], body), (200, "image/png", PICTURE))
        self.assertIn("immutable", headers["Cache-Control"])
        for name in ("rules.lua", "mine.lua", "deck.json", "page.html", ".hidden.js", "%zz",
                     "../outside.js", "%2e%2e/outside.js", "view.js%00", "art"):
            self.assertEqual(self.get(base + name)[0], 404, name)
        self.assertEqual(self.get(f"/files/{'0' * 32}/view.js")[0], 404)

    def test_a_mistake_in_a_folder_is_named(self):
        def many():
            for number in range(5):
                (self.mine / f"{number}.wav").write_bytes(bytes(4 << 20))

        for spoil, phrase in [
            (lambda: (self.mine / "a.js").symlink_to("rules.lua"), "a.js is a link"),
            (lambda: (self.mine / "a.js").symlink_to("../outside.js"), "a.js is a link"),
            (lambda: (self.mine / "loop").symlink_to("."), "folders 8 deep"),
            (lambda: (self.mine / "a.png").write_bytes(bytes((4 << 20) + 1)), "at most 4 MiB"),
            (many, "16 MiB in all"),
            (lambda: (self.mine / "rules.lua").unlink(), "there is no rules.lua in"),
            (lambda: self.write("{}"), "version: must be a number, or a line"),
            (lambda: self.write("("), "rules.lua:2:"),
        ]:
            self.host(start=False)
            (self.server.folder / "outside.js").write_text("secret")
            spoil()
            self.fails(run("turnhostd", "-c", self.server.config, "--check"), phrase)


class Versions(FolderCase):
    def test_a_game_keeps_its_view_through_reloads_a_restart_and_a_save(self):
        self.host()
        old = self.play("Ann")
        self.server.ctl("save", old, "kept")
        exported = json.dumps(self.server.ctl("export", old))
        for version in (2, 3, '"4 beta"'):
            self.write(version)
            self.assertIn("the view of mine: changed", self.server.ctl("reload")["changed"])
        new = self.play("Ben", preset="q")
        self.server.stop()
        self.server.start()
        self.assertEqual([self.view_of(old), self.view_of(new)], ["// 1", '// "4 beta"'])
        self.assertIn("(mine 1)", self.server.ctl_text("show", old).stdout)
        self.assertRegex(self.server.ctl_text("games").stdout, f"{new} +mine 4 beta")

        self.server.ctl("delete", old)
        for _ in range(2):
            self.assertEqual(self.server.ctl("reload")["changed"], [])
        self.server.ctl("load", "kept")
        self.server.stop()
        self.server.start()
        self.assertEqual(self.view_of(old), "// 1")

        self.host(start=False)
        self.write(5)
        self.server.start()
        damaged = json.loads(exported)
        damaged["files"]["view.js"] = "AAAA"
        self.fails(self.server.ctl_text("import", "-", stdin=json.dumps(damaged)), "damaged")
        self.server.ctl("import", "-", stdin=exported)
        self.assertEqual(self.view_of(old), "// 1")

    def test_the_configs_game_takes_a_view_that_has_changed_alone(self):
        ann = self.host().guest("Ann", "g")
        act(ann, add=1)
        (self.mine / "view.js").write_text("// mended")
        self.assertEqual(self.server.ctl("reload")["unchanged"], [])
        self.assertEqual(self.view_of("g"), "// mended")
        self.write(2)
        self.server.ctl("reload")
        self.assertEqual(self.view_of("g"), "// mended")

    def test_reload_reports_the_view_of_a_script_that_stands_alone(self):
        self.host(start=False)
        shutil.rmtree(self.mine)
        self.server.configure(CONFIG.replace('"mine"', '"mine.lua"'))
        (self.server.folder / "mine.lua").write_text("return {}")
        self.server.start()
        (self.server.folder / "mine.js").write_text("// loose")
        self.assertEqual(self.server.ctl("reload")["changed"], ["the view of mine: changed"])
        self.assertEqual(self.get("/views/mine.js")[2], b"// loose")

    def test_upgrade_all_moves_a_presets_games_and_lists_those_that_failed(self):
        self.host()
        games = [self.play("Ann"), self.play("Ben", 2), self.play("Cat", 0),
                 self.play("Dan", preset="q")]
        self.write(2)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        done = subprocess.run(
            [BUILD / "turnhostctl", "-c", self.server.config, "upgrade", "--all", "p"], text=True,
            stdout=subprocess.PIPE, stderr=theirs, timeout=PATIENCE, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, f"{games[1]} .*too far.*\ngames: 2 upgraded, 1 failed")
        self.assertIn(b"] 1 of 3", os.read(ours, 1000))
        self.assertEqual([self.view_of(game) for game in games], ["// 2", "// 1", "// 2", "// 1"])
        self.server.ctl("rollback", games[0], 1)
        self.assertEqual(self.server.ctl("show", games[0])["version"], "2")
        self.assertEqual(self.view_of(games[0]), "// 2")
