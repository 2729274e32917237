"""The Lua sandbox: what a script can do, what it cannot, and what a failure leaves behind."""

import copy
import json
import random

from harness import Case, run, wait_until

SMALL = "budget = { steps = 2000000; memory = 8; };"


class Scripted(Case):
    def host(self, source, settings="seats = 1;", start=True, **modules):
        daemon = self.daemon(f'games = ( {{ name = "g"; ruleset = "t.lua"; {settings} }} );', False)
        for name, text in {"t": source, **modules}.items():
            (daemon.folder / f"{name}.lua").write_bytes(text.encode())
        return daemon.start() if start else daemon

    def snippets(self, snippets, settings="seats = 1;" + SMALL):
        """A game whose action n runs the nth snippet, and shows what it returns."""
        cases = "".join(f"function(state) {code} end,\n" for code in snippets)
        self.server = self.host(f"""local count, CONSTANT = 0, {{ list = {{ 1, 2 }} }}
            local cases = {{\n{cases}}}
            return {{ mode = "simultaneous",
              act = function(state, _, action) state.result = cases[action.n](state) end,
              view = function(state) return {{ result = state.result }} end }}""", settings)
        self.ann = self.server.guest("Ann", "g")

    def results(self, cases):
        self.snippets(code for code, _ in cases)
        for number, (code, expected) in enumerate(cases, 1):
            with self.subTest(code=code):
                self.ann.call("game.act", game="g", turn=1, action={"n": number})
                self.assertEqual(self.ann.call("game.state", game="g")["view"].get("result"),
                                 expected)

    def failures(self, cases):
        self.snippets(code for code, _ in cases)
        before = self.server.ctl("export", "g")["snapshot"]
        for number, (code, phrase) in enumerate(cases, 1):
            with self.subTest(code=code):
                seen = len(self.server.log())
                self.refused("illegal_action", self.ann, "game.act", game="g", turn=1,
                             action={"n": number})
                self.assertIn(phrase, self.server.log()[seen:])
        self.assertEqual(self.server.ctl("export", "g")["snapshot"], before)


class Sandbox(Scripted):
    def test_nothing_reaches_outside(self):
        names = ("io os debug package load loadfile dofile collectgarbage coroutine rawset rawget "
                 "string.dump math.randomseed getmetatable('')").split()
        self.results([(f"return {name} == nil", True) for name in names])

    def test_what_is_left_behaves_as_in_lua_and_alike_in_every_run(self):
        self.results([
            ("local s = '' for k in pairs { b = 1, [10] = 1, a = 1, [true] = 1, [2] = 1, [2.5] = 1,"
             " ab = 1 } do s = s .. tostring(k) .. ' ' end return s", "2 2.5 10 a ab b true "),
            ("local t = { z = 1, y = 2 } return { next(t), (next(t, 'y')), next(t, 'z') == nil }",
             ["y", "z", True]),
            ("local t = { a = 1, b = 2, c = 3 } local n = 0"
             " for _, v in pairs(t) do t.b, n = nil, n + v end return n", 4),
            ("local t = {} for i = 1, 300 do t[i] = i end"
             " table.sort(t, function(a, b) return a % 2 < b % 2 end) return t",
             [*range(2, 301, 2), *range(1, 300, 2)]),
            ("return tostring({}) .. ('%s%%p'):format(print)", "tablefunction%p"),
            ("return { ('k = v'):match('^(%w+)%s*=%s*(.-)$') }", ["k", "v"]),
            ("return (('a,b'):rep(2000):gsub('[^,]+', '')):len()", 2000),
            ("return { select(2, xpcall(error, string.upper, 'no', 0)), pcall(math.abs, -1) }",
             ["NO", True, 1]),
            ("local V = { __add = function() return 7 end } V.__index = V"
             " local v = setmetatable({}, V) return { v + v, getmetatable(v) == V }", [7, True]),
            ("local t = { 1 } state.t = t table.insert(t, 1, 0)"
             " return { #state.t, table.unpack(t) }",
             [2, 0, 1]),
            ("state.c = CONSTANT state.c.list[1] = 9 return { state.c.list, CONSTANT.list }",
             [[9, 2], [1, 2]]),
            ("print('hello', 1, {}) return math.random(5, 5)", 5),
        ])
        self.assertIn("g: rules: hello 1 table", self.server.log())

    def test_no_trick_escapes_the_budget(self):
        forever = "function() while true do end end"
        self.failures([(code, "budget") for code in (
            "while true do end", f"while true do pcall({forever}) end",
            f"xpcall({forever}, {forever})", f"xpcall(error, {forever})",
            "(''):rep(1e15)", "table.move({}, 1, 1e15, 2)", "table.concat({}, '', 1, 1e15)",
            "('a'):rep(200):find('a*a*a*a*a*a*b')", "('('):rep(1e5):find('%b()')",
            "local t = {} for i = 0, 40 do t[2 ^ (40 - i)] = 1 end table.sort(t)",
            "local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1000) .. i end",
            "pcall(string.rep, ('x'):rep(1000), 1e5) return 1",
            "local s = ('x'):rep(5e5) while true do s:upper() end",
            "local a, b = ('x'):rep(1000):rep(1000), ('x'):rep(1000):rep(1000)"
            " while a <= b do end",
            "local t = {} for _ = 1, 30 do t = { t, t } end game.emit { type = 'x', t = t }",
        )] + [("local s = ('x'):rep(6e5) s = s .. s return 1", "at most 1 MiB"),
              ("setmetatable({}, { __gc = print })", "cannot use __gc"),
              ("local function f() return 1 + f() end f()", "t.lua:")])

    def test_state_outside_the_state_table_is_an_error_with_its_line(self):
        self.failures([
            ("total = 1", 't.lua:3: this sets "total" outside the state table'),
            ("count = count + 1", 'set its variable "count"'),
            ("CONSTANT.list[3] = 1", 't.lua:5: this sets "3" outside'),
            ("table.insert(CONSTANT.list, 1)", "t.lua:6: this sets"),
            ("pcall(function() string.x = 1 end)", 't.lua:7: this sets "x"'),
            ("state.f = { print }", "t.lua:8: a function cannot be saved"),
            ("state.o = setmetatable({}, {})", "cannot have a metatable"),
            ("state[1.5] = 1", "a string or a whole number"),
            ("state.n = 0 / 0", "must be finite"),
            ("state.s = '\\255'", "must be UTF-8"),
            ("for _ in pairs { [{}] = 1 } do end", "no stable order"),
            ("return ('%p'):format({})", "differs from run to run"),
            ("require 'other'", "at the top of the script"),
            ("game.emit({ type = 'x' }, nil)", "would tell a secret to everybody"),
        ])

    def test_a_refused_or_failing_action_takes_back_all_that_it_did(self):
        mischief = """state.a = { math.random(99) } game.emit { type = "x" } game.finish(1)
            game.set_speed(1, 7) game.add_actor { name = "x" } game.set_alive(2, false)
            game.set_controlled(1, true) game.over(1)"""
        self.snippets([f"{mischief} game.refuse('Not so.')", f"{mischief} error('secret')"],
                      "seats = 1; bots = 1;")
        before = self.server.ctl("export", "g")["snapshot"]
        said = [self.refused("illegal_action", self.ann, "game.act", game="g", turn=1,
                             action={"n": n})["message"] for n in (1, 2)]
        self.assertEqual(said[0], "Not so.")
        self.assertNotIn("secret", said[1])
        self.assertEqual(self.server.ctl("export", "g")["snapshot"], before)
        self.assertEqual(self.ann.history("g"), [])

    def test_the_state_agrees_with_a_model_through_refusals_and_restarts(self):
        daemon = self.host("""return { mode = "simultaneous",
            setup = function(state) for i = 1, 4 do state[i] = { id = i } end state.made = 4 end,
            act = function(state, _, action)
              for _, step in ipairs(action.steps) do
                if step.renew then
                  state.made = state.made + 1
                  state[step.at] = { id = state.made, old = state[step.at] }
                else state[step.at][step.key] = step.link and state[step.link] or step.value end
              end
              if action.refuse then game.refuse("No.") end
            end,
            view = function(state)
              local lines, seen, list = {}, {}, table.move(state, 1, 4, 1, {})
              for _, t in ipairs(list) do
                for k, v in pairs(seen[t] and {} or t) do
                  if type(v) == "table" then list[#list + 1] = v end
                  lines[#lines + 1] = { t.id, k, type(v) == "table" and { v.id } or v }
                end
                seen[t] = true
              end
              return { lines = lines }
            end }""")
        ann, dice = daemon.guest("Ann", "g"), random.Random(1)
        model = {"made": 4, **{i: {"id": i} for i in range(1, 5)}}
        for number in range(1, 201):
            after, steps = copy.deepcopy(model), []
            for _ in range(dice.randrange(1, 5)):
                step = {"at": dice.randint(1, 4), "renew": dice.random() < 0.2,
                        "key": dice.choice([1, 2, 3, -7, "1", "[1]", "[table]", "[[", "é", ""]),
                        "link": dice.choice([None, dice.randint(1, 4)]),
                        "value": dice.choice([None, None, False, 1.0, 0.1, 2 ** 62, "x"])}
                steps.append(step)
                if step["renew"]:
                    after["made"] += 1
                    after[step["at"]] = {"id": after["made"], "old": after[step["at"]]}
                else:
                    after[step["at"]][step["key"]] = after.get(step["link"], step["value"])
            refuse = dice.random() < 0.3
            (ann.refusal if refuse else ann.call)("game.act", game="g", turn=1,
                                                  action={"steps": steps, "refuse": refuse})
            model = model if refuse else after
            if number % 40 == 0:
                (daemon.stop if number % 80 else daemon.kill)()
                ann = daemon.start().resume(ann)
            self.assertEqual(json.dumps(ann.call("game.state", game="g")["view"]["lines"]),
                             json.dumps(flatten(model)))


def flatten(model):
    lines, seen, tables = [], set(), [model[i] for i in range(1, 5)]
    for table in tables:
        keys = [] if table["id"] in seen else [k for k in table if table[k] is not None]
        seen.add(table["id"])
        for key in sorted(keys, key=lambda k: (isinstance(k, str), k)):
            linked = isinstance(table[key], dict)
            tables += [table[key]] if linked else []
            lines.append([table["id"], key, [table[key]["id"]] if linked else table[key]])
    return lines


class Loading(Scripted):
    def test_mistakes_are_reported_by_check_with_their_place(self):
        for source, settings, phrase in [
            ("return {\n  x = = 1 }", "", "test.conf:1: games[0].ruleset: t.lua:2: unexpected"),
            ("local rules = {}", "", "must end by returning its table of rules"),
            ("return { actoins = print }", "", 'did you mean "actions"'),
            ("return { mode = 'both' }", "", 't.lua: mode: "both" is unknown'),
            ("while true do end", "", "t.lua:1: this would pass the budget"),
            ("math.random()", "", "there is no game yet"),
            ("require '../t'", "", "within the script's folder"),
            ("require 'absent'", "", "absent.lua"),
            ("\x1bLua", "", "binary chunk"),
            ("step = pairs {} return {}", "", "an iterator is kept"),
            ("return { seats = { 3, 4 } }", "", "must be from 3 to 4 for t"),
            ("return {}", 'mode = "simultaneous";', 'must be "sequential" for t'),
            ("return { options = { size = 3 } }", "options = { sise = 4; };", 'mean "size"'),
            ("return { options = { n = { default = 3, max = 5, min = 1 } } }",
             "options = { n = 9; };", "options.n: must be a whole number from 1 to 5, not 9"),
            ("return { check = function(_, seats) return seats .. ' is even' end }", "",
             "options: 2 is even"),
        ]:
            with self.subTest(source=source):
                daemon = self.host(source, settings, start=False)
                self.fails(run("turnhostd", "--check", "--config", daemon.config), phrase)

    def test_a_game_keeps_its_modules_however_they_were_saved(self):
        daemon = self.host(
            """\ufeff#!/usr/bin/lua\r\nlocal Deck = require "deck"\r
            local fixed = setmetatable({}, Deck)\r
            return { options = { suit = { default = "hearts", choices = { "hearts", "clubs" } } },\r
              view = function() return { a = fixed:size(), b = game.options.suit } end }""",
            'seats = 1; options = { suit = "CLUBS"; };',
            deck="local D = {} D.__index = D function D.size() return 52 end return D")
        ann = daemon.guest("Ann", "g")
        daemon.stop()
        (daemon.folder / "deck.lua").write_text("return {}")
        state = daemon.start().resume(ann).call("game.state", game="g")
        self.assertEqual((state["ruleset"], state["view"]), ("t", {"a": 52, "b": "clubs"}))
        self.assertIn('"turnhostctl upgrade g" moves it', daemon.log())

    def test_only_listed_actions_are_accepted_also_behind_a_prefix(self):
        ann = self.host("""return { act = function() end, actions = function(_, _, prefix)
            if prefix then return { { label = "b", action = { a = 1, b = 2 }, cost = 3 } } end
            return { { label = "a", action = { a = 1 }, complete = false } } end
            }""").guest("A", "g")
        self.assertEqual(ann.call("game.actions", game="g", prefix={"a": 1})["actions"],
                         [{"label": "b", "action": {"a": 1, "b": 2}, "complete": True, "cost": 3}])
        for action in ({"a": 1}, {"a": 1, "b": 3}, {"a": 1, "b": 2, "c": 0}, {}):
            self.refused("illegal_action", ann, "game.act", game="g", turn=1, action=action)
        ann.call("game.act", game="g", turn=1, action={"a": 1, "b": 2})

    def test_a_view_that_writes_is_logged_and_halts_nothing(self):
        daemon = self.host("return { view = function(state) state.x = 1 end }")
        state = daemon.guest("Ann", "g").call("game.state", game="g")
        self.assertEqual((state["status"], list(state["view"])), ("running", ["error"]))
        self.assertEqual(daemon.log().count("t.lua:1: this changes the state"), 1)


FLAWED = """local function share(state)
  return state.pot // state.players
end
return { mode = "simultaneous",
  setup = function(state) state.pot = 0 end,
  act = function(state) state.pot = state.pot + 6 end,
  view = function(state) return { pot = state.pot } end,
  end_round = function(state) game.emit { type = "paid", each = 0 + share(state) } end,
}"""


class Failing(Scripted):
    def test_an_error_in_an_eot_halts_that_game_until_it_is_upgraded(self):
        daemon = self.host(FLAWED, 'seats = 1; }, { name = "other"; ruleset = "arena";')
        ann = daemon.guest("Ann", "g")
        ann.call("game.act", game="g", turn=1, action={})
        ann.call("game.finish", game="g", turn=1)
        ann.wait("game.halted")
        self.assertRegex(daemon.log(), r"g: halted: t.lua:2: attempt to perform arithmetic.*\n"
                                       r".*from t.lua:2.*share.*\n.*from t.lua:8")
        daemon.players(2, "other")[0].call("game.finish", game="other", turn=1)
        daemon.stop()
        ann = daemon.start().resume(ann)
        self.assertIn("t.lua:2:", daemon.ctl_text("show", "g").stdout)
        self.assertNotIn("t.lua", json.dumps(ann.call("game.state", game="g")))
        self.assertEqual(daemon.ctl("resume", "g")["status"], "halted")

        script = daemon.folder / "t.lua"
        script.write_text(FLAWED[:-1] + "migrate = function() error('oops') end }")
        self.fails(daemon.ctl_text("upgrade", "g"), "stays as it was", "t.lua:9: oops")
        script.write_text(FLAWED[:-1] + "migrate = function(state) state.players = 2 end }")
        self.assertEqual(daemon.ctl("upgrade", "g")["turn"], 2)
        self.assertEqual([event["each"] for event in ann.deeds("g")], [3])
        daemon.ctl("verify", "g")
        self.fails(daemon.ctl_text("upgrade", "other", "g"), "only a game of a Lua script")

    def test_other_games_answer_and_turn_over_while_scripts_use_their_whole_budget(self):
        slow = 'ruleset = "t.lua"; seats = 1; budget = { steps = 2000000000; };'
        daemon = self.host('return { act = function() for _ = 1, 1.9e9 do end end }',
                           f"""seats = 1; }}, {{ name = "a"; {slow} }}, {{ name = "b"; {slow} }},
                           {{ name = "fast"; ruleset = "tictactoe.lua"; seats = 1; bots = 1;
                              timer = {{ type = "basic"; length = "100ms"; }}; repeat = true;""")
        hogs = [daemon.guest(name, name) for name in "ab"]
        for name, hog in zip("ab", hogs):
            hog.send(hog.request("game.act", game=name, turn=1, action={}))
        daemon.guest("Ann", "fast").wait("turn.ended", reason="deadline")
        for hog in hogs:
            hog.socket.setblocking(False)
            with self.assertRaises(BlockingIOError):
                hog.socket.recv(1)
        daemon.kill()

    def test_those_who_wait_behind_a_slow_action_may_stay_or_go(self):
        daemon = self.host("""return { mode = "simultaneous", act = function(_, seat, action)
            for _ = 1, action.steps do end game.emit { type = "done", seat = seat } end }""", "")
        ann, ben, gone = *daemon.players(2), daemon.guest("Cat")
        ann.send(ann.request("game.act", game="g", turn=1, action={"steps": 50_000_000}))
        for client in (gone, ben):
            client.send(client.request("game.act", game="g", turn=1, action={"steps": 0}))
        gone.close()
        self.assertEqual([client.answer()["result"] for client in (ann, ben)], [{"turn": 1}] * 2)
        ann.send(ann.request("game.act", game="g", turn=1, action={"steps": 50_000_000}))
        ann.close()
        wait_until(lambda: len(ben.history("g")) == 3)
        wait_until(lambda: not daemon.ctl("show", "g")["seats"][0]["online"])
