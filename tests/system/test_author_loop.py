"""An author's tools: test, play and simulate; and replays that hold on any machine."""

import json
import os
import subprocess

from harness import PATIENCE, SOURCE, Case, run
from manual import example
from scripts import ScriptCase, act

LAN = ("-c", SOURCE / "conf/lan.conf")
COUNT = """local rules = { seats = { 1, 3 }, setup = function(state) state.n = 0 end }
function rules.actions() return { { label = "Add", action = { add = 1 } } } end
function rules.act(state, seat)
  state.n = state.n + 1
  if state.n == 9 then game.over(seat) end
  game.finish(seat)
end
%s
return rules"""


class Manual(ScriptCase):
    def test_every_recipe_passes_verify_and_ends(self):
        for name in ("phases", "reactions", "secrets", "together", "costs", "timeouts",
                     "hidden", "channels", "teams", "bring"):
            daemon = self.host(example("turnhost-ruleset.7", f"{name}.lua"),
                               "seats = 4;" if name in ("channels", "teams") else "", start=False)
            self.assertEqual(daemon.ctl("simulate", "g", "--verify")["unfinished"], 0, name)

    def test_its_test_passes(self):
        folder = self.folder()
        for name, marked in (("rules.lua", "tictactoe.lua"), ("rules_test.lua",) * 2):
            (folder / name).write_text(example("turnhost-ruleset.7", marked))
        self.assertIn("1 passed", run("turnhostctl", "test", folder).stdout)


class Tests(Case):
    def run_tests(self, text, *options):
        path = self.folder() / "tictactoe_test.lua"
        path.write_bytes(text.encode())
        return run("turnhostctl", *options, "test", path)

    def test_a_failure_has_its_line_and_the_rest_still_run(self):
        done = self.run_tests("""\ufefftest("a", function() equal(start():awaited(), { 2 }) end)\r
            test("b", function() start():act(2, { row = 1, column = 1 }) end)\r
            test("c", function() start { seets = 1 } end)\r
            test("d", function() print { 1, x = { "y" } } end)""", "--json")
        report = json.loads(done.stdout)
        self.assertEqual((done.returncode, report["passed"], report["failed"]), (1, 1, 3))
        errors = [one.get("error") for one in report["tests"]]
        self.assertEqual(errors[:2], [
            "tictactoe_test.lua:1: got { 1 }, and not { 2 }",
            "tictactoe_test.lua:2: seat 2 is refused: It is not your turn."])
        self.assertIn('did you mean "seats"', errors[2])
        self.assertEqual(done.stderr, 'table: {1, x = {"y"}}\n')

    def test_a_file_with_no_tests_or_bad_syntax_fails(self):
        self.fails(self.run_tests(""), "there is no test")
        self.fails(self.run_tests("test("), "tictactoe_test.lua:1:")

    def test_a_file_that_is_missing_is_called_so(self):
        self.fails(run("turnhostctl", "test", self.folder() / "lost_test.lua"), "lost_test.lua",
                   "No such file")


class Play(ScriptCase):
    def test_every_seat_with_undo(self):
        done = run("turnhostctl", *LAN, "play", "tictactoe",
                   stdin="1\n1\nundo\nfinish\n99\n3\n1\n2\n{\"row\":1,\"column\":3}\nq\n")
        screens = done.stdout.split("> ")
        self.assertEqual(screens[3].split("\n", 1)[1], screens[1].split("\n", 2)[2])
        for phrase in ("You must act", "No action has that number", "X X X", "rank 1    Player 1"):
            self.assertIn(phrase, done.stdout)

    def test_a_failure_can_be_undone_and_output_is_harmless(self):
        daemon = self.host(COUNT % 'function rules.go(s) print("\\27[2J", s) assert(s.n < 2) end',
                           start=False)
        done = daemon.ctl_text("play", "g", stdin="1\n1\n1\nundo\nstate\n")
        self.assertIn("table: {n = 1}", done.stdout)
        self.assertIn("assertion failed", done.stdout)
        self.assertTrue(done.stdout.endswith("  n: 1\nseat 2> \n"), done.stdout)
        self.assertNotIn("\x1b", done.stdout)


class Simulate(ScriptCase):
    def test_different_bots_play_each_other(self):
        for bots, wins in (("search:100,random", [5, 0]), ("random,easy", [0, 5])):
            done = run("turnhostctl", *LAN, "--json", "simulate", "connect4", "--games", 5,
                       "--bot", bots)
            self.assertEqual(json.loads(done.stdout)["wins"], wins)
        self.fails(run("turnhostctl", *LAN, "simulate", "conquest", "--bot", "search"),
                   "would see the secrets", status=2)

    def test_a_failure_comes_with_the_seed_the_moves_and_the_state(self):
        daemon = self.host(COUNT % "function rules.go(s) assert(s.n < 3, 'three') end", start=False)
        self.fails(daemon.ctl_text("simulate", "g", "--seed", "x"), "of seed x", "three",
                   'turn 2: seat 1 {"add":1}', '{"n":3}')

    def test_verify_finds_what_only_players_would(self):
        for flaw, phrase in (
                ("function rules.resign() error('resigned') end", "seat . resigns"),
                ("function rules.timeout() error('late') end", "runs out of time"),
                ("function rules.go(s) assert(s.n ~= s.was, 'idle'); s.was = s.n end "
                 "function rules.may_finish() return true end "
                 "function rules.timeout(s) s.n = s.n + 1 end", "seat . finishes"),
                ("function rules.start() assert(game.name(2), 'alone') end", "not taken"),
                ("function rules.choose() return rules.actions()[1] end", "returned an offer"),
                ("function rules.choose() return { add = 2 } end", "which is refused"),
                ("function rules.actions() end function rules.may_finish() end", "has no action"),
                ("function rules.resample(s) s.n = -1 end "
                 "function rules.view(s) return { n = s.n } end", "resample changes")):
            done = self.host(COUNT % flaw, start=False).ctl_text("simulate", "g", "--verify",
                                                                 "--games", 1)
            self.assertEqual(done.returncode, 1, flaw)
            self.assertRegex(done.stderr, phrase)

    def test_verify_finds_a_leak_in_a_later_turn_or_to_spectators_and_seats_have_a_default(self):
        script = """
            local rules = { seats = 4 }
            function rules.setup(s) s.mole, s.moves = math.random(100), 0 end
            function rules.resample(s) s.mole = math.random(100) end
            function rules.actions() return { { label = "Go", action = { go = 1 } } } end
            function rules.act(s, seat)
              s.moves = s.moves + 1
              if s.moves == 5 then game.over(seat) end
              game.finish(seat)
            end
            function rules.view(s, seat) return { mole = %s and s.mole } end
            return rules"""
        for leak, status in (("false", 0), ("s.moves == 3", 1), ("(seat or 0) == 0", 1)):
            done = self.host(script % leak, start=False).ctl_text("simulate", "g", "--verify")
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertEqual("resample changes" in done.stderr, bool(status))

    def test_verify_notes_what_may_be_a_mistake(self):
        for flaw, phrase in (("function rules.resample() return {} end", "never changed"),
                             ("function rules.actions() end", "no game has come to an end")):
            daemon = self.host(COUNT % flaw, start=False)
            self.assertIn(phrase, daemon.ctl_text("simulate", "g", "--verify", "--games", 1).stderr)

    def test_a_slip_is_an_error_also_in_a_live_game(self):
        for flaw, phrase in (
                ("function rules.go(_, _, seat) game.over { winner = seat } end", "t.lua:8: seats"),
                ("function rules.go() game.emit({ type = 'x' }, { [2] = true }) end", "seats are"),
                ("function rules.choose() return { add = 2 } end", "which is refused"),
                ("function rules.choose() return rules.actions()[1] end", "returned an offer")):
            daemon = self.host(COUNT % flaw, "seats = 1; bots = 1;")
            self.fails(daemon.ctl_text("simulate", "g", "--verify"), phrase)
            act(daemon.players(1)[0], add=1)
            self.assertIn(phrase, daemon.ctl("show", "g")["fault"])

    def test_a_seat_that_resigned_cannot_be_revived(self):
        daemon = self.host(COUNT % "function rules.resign(_, seat) game.set_alive(seat, true) end")
        self.refused("conflict", daemon.players(2)[0], "game.resign", game="g")
        self.assertIn("t.lua:8: seat 1 has resigned", daemon.ctl("show", "g")["fault"])

    def test_an_option_that_looks_like_a_range_is_a_mistake_in_the_config(self):
        daemon = self.host(COUNT % "rules.options = { size = { 7, 4, 12 } }", start=False)
        self.fails(run("turnhostd", "--check", "--config", daemon.config),
                   "options.size: has a list as its default")


class Machines(ScriptCase):
    def emitting(self, expression, settings="", **options):
        daemon = self.host("return { act = function() game.emit { type = 'x', x = %s } end }"
                           % expression, "seats = 1;" + settings, **options)
        ann, = daemon.players(1)
        act(ann)
        return daemon, ann.history("g")[0]["x"]

    def survives(self, daemon, **options):
        daemon.kill()
        self.assertEqual(daemon.start(**options).ctl("show", "g")["status"], "running")

    def test_another_locale(self):
        folder = self.folder()
        subprocess.run(["localedef", "-i", "tr_TR", "-f", "UTF-8", folder / "tr_TR.UTF-8"],
                       check=True, timeout=PATIENCE)
        daemon, text = self.emitting("('hit'):upper()", env=os.environ | {
            "LOCPATH": str(folder), "LC_ALL": "tr_TR.UTF-8"})
        self.assertEqual(text, "HIT")
        self.survives(daemon)

    def test_an_input_that_only_just_kept_to_its_budget(self):
        daemon = self.host("""return { act = function(_, _, action)
            local t = {} for i = 1, action.n do t["k" .. i % 300] = { i } end end }""",
                           "seats = 1; budget = { steps = 100000; };")
        ann, = daemon.players(1)
        for count in range(4000, 20000, 100):
            ann.send(ann.request("game.act", game="g", turn=1, action={"n": count}))
            if "error" in ann.answer():
                break
        self.assertLess(4000, count)
        self.survives(daemon)

    def test_inexact_arithmetic_is_noted_and_never_replayed(self):
        shim = self.folder() / "other.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-o", shim, "-"], check=True,
                       input=b"""double sin(double x) { return x; }
                                 double pow(double x, double y) { return x + y; }""",
                       timeout=PATIENCE)
        for expression in ("math.sin(1)", "1.1 ^ 0.7", "game.turn() ^ -#'ab'"):
            daemon, _ = self.emitting(expression)
            self.survives(daemon, env=os.environ | {"LD_PRELOAD": str(shim),
                                                    "ASAN_OPTIONS": "verify_asan_link_order=0"})
            daemon = self.host(COUNT % f"function rules.go() local _ = {expression} end",
                               start=False)
            self.assertIn("note: ",
                          daemon.ctl_text("simulate", "g", "--verify", "--games", 1).stderr)

    def test_the_power_operator_means_what_it_does_in_lua(self):
        powers = "{ 2^3^2, -2^2, 2^-1, 2^#'abc', '^', setmetatable({}, { __pow = function(_, b) " \
            "return b end })^7 }"
        self.assertEqual(self.emitting(powers)[1], [512, -4, 0.5, 8, "^", 7])
