"""What an author does, with an installed copy and the manual's own examples."""

import os
import re
import subprocess

from harness import BUILD, PATIENCE, SOURCE, Case, run
from manual import example

STAGE = BUILD / ".stage"


def installed(name):
    return next(STAGE.rglob(name))


def shell(folder, command):
    pc = installed("turnhost.pc")
    environment = os.environ | {
        "PATH": f"{installed('bin')}:{installed('sbin')}:"
                f"{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(pc.parent), "PKG_CONFIG_SYSROOT_DIR": str(STAGE)}
    return subprocess.run(["sh", "-ec", command], cwd=folder, env=environment, text=True,
                          capture_output=True, timeout=PATIENCE, check=False)


class Lua(Case):
    def test_the_tutorial_works_as_it_is_written(self):
        folder = self.folder()
        commands = example("turnhost-ruleset.7", "begin").splitlines()
        self.assertIn("verified", shell(folder, "\n".join(commands[:-1])).stdout)
        self.assertEqual(shell(folder, commands[-1] + " --check").returncode, 0)
        self.assertIn(str(installed("turnhost.d.lua")), (folder / ".luarc.json").read_text())
        self.fails(shell(folder, commands[0]), "is here already")

        script = example("turnhost-ruleset.7", "tictactoe.lua")
        self.assertEqual(script, (SOURCE / "conf/games/tictactoe/rules.lua").read_text())
        self.assertLess(len(script.splitlines()), 60)
        for text in (script, (SOURCE / "tests/games/spoils.lua").read_text()):
            (folder / "mygame/rules.lua").write_text(text)
            self.assertIn("verified", shell(folder, commands[1]).stdout)

    def test_the_readmes_game_works_as_it_is_written(self):
        section = (SOURCE / "README").read_text().split("Your own game\n---")[1]
        rules, config, commands = re.findall(r"(?:^    .*\n)+", section, re.M)[:3]
        folder = self.folder()
        (folder / "nim").mkdir()
        (folder / "nim/rules.lua").write_text(rules)
        (folder / "nim.conf").write_text(config)
        done = shell(folder, commands.replace("build/", "").rstrip() + " --check")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("verified", done.stdout)

    def test_verify_finds_what_is_wrong(self):
        offer = "actions = function() return { { label = 'a', action = { a = 1 } } } end"
        for rules, phrase in [
            (f"{offer}, act = print, forbid = function() return 'Never.' end",
             'seat 1 is offered {"a":1}, which is refused: Never.'),
            ("view = function(state) return state.x.y end", "t.lua:1: attempt to index"),
            ("end_round = function() assert(game.round() < 4, 'late') end", ":\nt.lua:1: late"),
            ("actions = function() return { 1 } end, act = print", "must return a list of"),
        ]:
            daemon = self.daemon('games = ({ name = "g"; ruleset = "t.lua"; seats = 1; });', False)
            (daemon.folder / "t.lua").write_text(f"return {{ {rules} }}")
            self.fails(daemon.ctl_text("simulate", "g", "--verify"), phrase)

    def test_every_shipped_game_passes_verify(self):
        for name in ("lan", "practice", "tutorial", "tictactoe", "conquest", "chess"):
            done = run("turnhostctl", "-c", SOURCE / "conf/lan.conf", "simulate", name, "--verify",
                       "--games", 1)
            self.assertIn("verified", done.stdout, done.stderr)

    def test_the_types_and_the_manual_have_the_whole_api(self):
        api = re.findall(r'{"(\w+)", \w+}', (SOURCE / "src/script/api.c").read_text())
        called = re.search(
            r"functions\[\] = {(.*?)NULL",
            (SOURCE / "src/script/entry.c").read_text(),
            re.S)[1]
        types = re.findall(r"@field (\w+)\?? fun", installed("turnhost.d.lua").read_text())
        self.assertEqual(sorted(types), sorted(api + re.findall(r'"(\w+)"', called)))
        manual = (SOURCE / "man/turnhost-ruleset.7").read_text()
        self.assertEqual([name for name in types if not re.search(
            rf"Fn (game\.)?{name}\b", manual)], [])


class Plugins(Case):
    def build(self, folder, name, source):
        (folder / f"{name}.c").write_text(source)
        command = example("turnhost-ruleset.7", "build").replace("nim", name)
        done = shell(folder, command.replace("cc ", "cc -Wall -Wextra -Werror "))
        self.assertEqual(done.returncode, 0, done.stderr)

    def with_plugins(self, settings, edit=lambda source: source):
        daemon = self.daemon(f"""plugins = ["./nim.so", "shrinking.so"];
            games = ( {{ name = "g"; ruleset = "nim"; {settings} }} );""", start=False)
        self.build(daemon.folder, "nim", edit(example("turnhost-ruleset.7", "nim.c")))
        self.build(daemon.folder, "shrinking", edit(example("turnhost-timers.7", "shrinking.c")))
        return daemon

    def check(self, *arguments):
        return run("turnhostd", "--check", "--config", self.with_plugins(*arguments).config)

    def test_the_examples_play_a_game_through_a_restart(self):
        daemon = self.with_plugins("""options = { stones = 5; };
            timer = { type = "Shrinking"; first = "1h"; step = "10m"; };""").start()
        ann, ben = daemon.players(2)
        self.refused("illegal_action", ann, "game.act", game="g", turn=1, action={"take": 4})
        ann.call("game.act", game="g", turn=1, action={"take": 3})
        started = ben.wait("turn.started", turn=2)
        self.assertEqual(started["deadline"] - started["began"], 50 * 60000)
        daemon.stop()
        ben = daemon.start().resume(ben)
        self.assertEqual(ben.call("game.join", game="g")["view"], {"stones": 2})
        ben.call("game.act", game="g", turn=2, action={"take": 2})
        self.assertEqual(ben.wait("game.over")["winners"], [2])
        daemon.ctl("verify", "g")
        self.assertTrue(daemon.ctl("simulate", "g", "--verify")["verified"])

    def test_one_that_is_changed_after_a_kill_goes_on_from_where_it_was(self):
        daemon = self.with_plugins("").start()
        ann, _ = daemon.players(2)
        self.refused("illegal_action", ann, "game.finish", game="g", turn=1)
        ann.call("game.act", game="g", turn=1, action={"take": 3})
        daemon.kill()
        self.build(daemon.folder, "nim",
                   example("turnhost-ruleset.7", "nim.c").replace("take > 3", "take > 2"))
        state = daemon.start().resume(ann).call("game.state", game="g")
        self.assertEqual((state["status"], state["view"]), ("running", {"stones": 18}))

    def test_a_plugin_has_teams_channels_setups_and_secret_turns(self):
        def edit(source):
            return source.replace("const th_ruleset th_plugin_ruleset = {", """
                static int team(int seat, int seats) { return 1 + (seat > seats / 2); }
                static void hide(void *state) { th_game_hide_turn(((nim *)state)->game); }
                static void channels(const void *state, int seat) {
                    th_game *game = ((const nim *)state)->game;
                    const json_t *setup = th_game_setup(game, seat);
                    th_offer_channel(game, setup ? json_string_value(setup) : "own", &seat, 1);
                }
                static bool check(const void *state, const json_t *setup, int seat) {
                    return json_is_string(setup) ||
                           th_refuse(((const nim *)state)->game, "Seat %d needs a word.", seat);
                }
                const th_ruleset th_plugin_ruleset = { .team = team, .start = hide,
                    .channels = channels, .check_setup = check, .proposals = "[]",""")
        daemon = self.with_plugins("seats = 4;", edit).start()
        ann = daemon.guest("Ann")
        error = self.refused("invalid_params", ann, "game.join", game="g", seat=3, setup=1)
        self.assertEqual(error["message"], "Seat 3 needs a word.")
        ann.call("game.join", game="g", seat=3, setup="diary")
        daemon.players(3)
        state = ann.call("game.state", game="g")
        self.assertEqual([state[key] for key in ("teams", "secret", "channels", "may_propose")],
                         [[[1, 2], [3, 4]], True, [{"name": "diary", "seats": [3]}], []])

    def test_their_settings_are_checked_like_any_other(self):
        self.fails(
            self.check('options = { stone = 5; }; timer = { type = "shrinking"; step = []; };'),
            ':2: games[0].options.stone: unknown key; did you mean "stones"',
            "timer.first: is missing",
            "timer.step: must be a duration")

    def test_a_mismatch_is_refused_by_name(self):
        for abi, phrase in [("{9, 8}", "is for version 9"), ("{1, 9999}", "has a table of 9999"),
                            ("{1, 16}", "has a table of 16"), ("{1, 184}", "has a table of 184")]:
            self.fails(self.check("", lambda source, abi=abi: re.sub(r"TH_\w+_ABI", abi, source)),
                       f"nim.so {phrase}", f"shrinking.so {phrase}")
        self.fails(
            self.check(
                "",
                lambda s: s.replace(
                    '"nim"',
                    '"Arena"').replace(
                    "th_plugin_t",
                    "t")),
            'has a ruleset "Arena", and there is one',
            "defines neither")

    def test_only_the_public_functions_can_be_called(self):
        secret = "int th_log(void); int peek(void) { return th_log(); }"
        self.fails(self.check("", lambda source: source + secret), "cannot load", "th_log")

    def test_verify_catches_state_that_is_not_saved(self):
        daemon = self.with_plugins("", lambda source: source.replace(
            "th_settings_read(fields, saved, state);", "(void)state;"))
        self.fails(daemon.ctl_text("simulate", "g", "--verify"), "saving and loading changes")
