-- The ways in which rules arrange their turns. Each call of the rules is noted in state.log.

local PRELUDE = [[
local function note(state, ...) state.log[#state.log + 1] = table.concat({ ... }, " ") end
local rules = { mode = "either", timers = { react = { max_length = "10s" } } }
function rules.setup(state) state.log = {} end
function rules.go(state, _, seat) note(state, "go", seat) end
function rules.end_round(state) note(state, "round") end
function rules.answered(state) note(state, "answered") end
function rules.timeout(state, seat) note(state, "timeout", seat) end
function rules.act(state, seat, action)
  note(state, "act", seat)
  if action.ask then game.ask(action.ask) end
  if action.timer then game.use_timer(action.timer) end
  if action.next then game.put_next(game.actor_of(action.next)) end
  if action.stop then game.end_turn() end
  if action.refuse then game.refuse("No.") end
  if not action.stay then game.finish(seat) end
end
]]

local function begin(entry, more)
  entry.ruleset, entry.seats = "t", entry.seats or 3
  entry.script = { t = PRELUDE .. (more or "") .. "\nreturn rules" }
  return start(entry)
end

local function log(g)
  return table.concat(g:state().log, ", ")
end

local function order(g, count)
  local seats = {}
  for i = 1, count do seats[i] = g:forecast()[i].seat or "|" end
  return table.concat(seats)
end

test("an extra turn awaits those who are asked, and takes no go", function()
  local g = begin {}
  g:act(1, { ask = { 1, 3 } })
  equal(g:awaited(), { 1, 3 })
  g:refusal(2, {})
  g:act(3, {})
  g:finish(1)
  equal({ log(g), g:awaited() }, { "act 1, go 1, act 3, answered", { 2 } })
end)

test("in simultaneous mode it follows the round, and runs none", function()
  local g = begin { mode = "simultaneous", seats = 2 }
  g:act(1, { ask = 2 })
  g:finish(2)
  equal(g:awaited(), { 2 })
  g:act(2, {})
  equal({ log(g), g:awaited() }, { "act 1, go 1, go 2, round, act 2, answered", { 1, 2 } })
end)

test("start can ask, and answered can ask again", function()
  for _, mode in ipairs { "sequential", "simultaneous" } do
    local g = begin({ mode = mode }, [[
      function rules.start() game.ask(3) end
      function rules.answered(state) if #state.log < 2 then game.ask { 2 } end end]])
    equal(g:awaited(), { 3 })
    g:act(3, {})
    equal(g:awaited(), { 2 })
    g:act(2, {})
    equal(g:awaited()[1], 1)
  end
end)

test("a bot's go can ask a player, and asking only bots takes no time", function()
  local g = begin({ seats = 1, bots = 1, timer = { type = "basic", length = "1m" } }, [[
    function rules.choose(state) return { ask = #state.log >= 4 and 1 or nil } end]])
  g:act(1, { ask = 2 })
  g:wait("1m")
  equal({ log(g), g:awaited() }, { "act 1, go 1, act 2, answered, act 2, go 2", { 1 } })
end)

test("end_turn ends it under any timer, and nobody has timed out or missed it", function()
  local g = begin { mode = "simultaneous", missed_turns = 1, timer = { type = "basic", length = "1h" } }
  g:act(2, { stop = true, stay = true })
  equal({ log(g), g:turn(), g:awaited() }, { "act 2, go 1, go 2, go 3, round", 2, { 1, 2, 3 } })
end)

test("a refused action arranges nothing", function()
  local g = begin { timer = { max_length = "1m" } }
  g:refusal(1, { ask = 3, next = 3, timer = "react", stop = true, refuse = true })
  g:act(1, {})
  equal({ g:awaited(), g:time_left(2) }, { { 2 }, 60000 })
end)

test("the order goes on from the actor that is put next, as the forecast says", function()
  for _, order_name in ipairs { "paced", "meter", "ranked" } do
    for next, foretold in ipairs { "1123|", "123|1", "13|12" } do
      local g = begin { scheduler = { order = order_name } }
      g:act(1, { next = next, stay = true })
      equal(order(g, 5), foretold)
      g:finish(1)
      equal(order(g, 4), foretold:sub(2))
    end
  end
end)

test("start can say who is first", function()
  local g = begin({}, "function rules.start() game.put_next(game.actor_of(2)) end")
  equal(order(g, 5), "23|12")
end)

test("to put next the one who is next anyway does not skip the round's end", function()
  local g = begin { seats = 2 }
  g:act(1, {})
  g:act(2, { next = 1 })
  equal(log(g), "act 1, go 1, act 2, go 2, round")
end)

test("in simultaneous mode that go is an extra one", function()
  local g = begin { mode = "simultaneous", seats = 2 }
  g:act(1, { next = 2 })
  equal(order(g, 4), "212|")
  g:finish(2)
  equal(log(g), "act 1, go 2, go 1, go 2, round")
end)

test("a timer is for one turn, and banks carry on across it", function()
  local g = begin { timer = { type = "bank", initial = "1m" } }
  g:wait("15s")
  g:act(1, { ask = { 1, 2 }, timer = "react" })
  g:wait("9s")
  equal({ g:awaited(), g:time_left(1), g:time_left(2) }, { { 1, 2 }, 1000, 1000 })
  equal(g:time_left(3), 60000)
  g:wait("6s")
  equal({ g:awaited(), g:time_left(1), g:time_left(2) }, { { 2 }, 45000, 55000 })
end)

test("an entry's timers take the place of the rules'", function()
  local g = begin { timers = { React = { max_length = "1d" } } }
  g:act(1, { timer = "react" })
  equal(g:time_left(2), 86400000)
  equal(pcall(begin, { timers = { raect = {} } }), false)
end)

test("timeout comes before go or answered, for those who had not finished", function()
  local g = begin { timer = { max_length = "1m" } }
  g:act(1, { ask = { 1, 2, 3 }, stay = true })
  g:wait("1m")
  g:finish(2)
  g:wait("1m")
  equal(log(g), "act 1, timeout 1, go 1, timeout 1, timeout 3, answered")
end)

test("so it does for an empty bank that does not forfeit", function()
  local g = begin { forfeit = false, timer = { type = "bank", initial = "1m" } }
  g:wait("1m")
  equal(log(g), "timeout 1, go 1")
end)

test("a seat that lapses has timed out, and is not played twice", function()
  local g = begin({ missed_turns = 1, timer = { max_length = "1m" } },
    "function rules.choose() return {} end")
  g:wait("1m")
  equal(log(g), "timeout 1, go 1")
end)

test("to let a question pass is not to miss a turn", function()
  local g = begin { missed_turns = 1, timer = { max_length = "1m" } }
  g:act(1, { ask = 2 })
  g:wait("1m")
  equal({ g:events(1, "lapsed"), g:awaited() }, { {}, { 2 } })
end)

test("an anytime action is open to every living seat, and touches no clock", function()
  local g = begin({ timer = { type = "bank", initial = "1m", increment = "5s" } }, [[
    function rules.actions() return {} end
    function rules.anytime() return { { label = "Nod", action = { stay = true } } } end]])
  g:wait("10s")
  g:act(2, { stay = true })
  g:act(1, { stay = true })
  g:refusal(2, { stay = false })
  equal({ g:actions(2)[1].anytime, g:time_left(1), g:time_left(2), g:turn() }, { true, 50000, 60000, 1 })
  g:resign(3)
  g:refusal(3, { stay = true })
end)

test("may_finish is asked each time", function()
  local g = begin({}, "function rules.may_finish(state) return #state.log > 0 end")
  g:refusal(1)
  g:act(1, { stay = true })
  g:finish(1)
end)

test("a turn that awaits only bots costs no second, but they cannot spin", function()
  local g = begin({ mode = "simultaneous", seats = 1, bots = 1 }, [[
    function rules.go() end
    function rules.end_round() end
    function rules.awaits(_, seat) return seat == 2 or game.turn() == 50 end]])
  equal(g:turn(), 50)
  g:finish(1)
  equal(g:turn(), 1051)
  g:wait("3s")
  equal(g:turn(), 1054)
end)

test("an offer of a whole number that is a float can be taken as an integer", function()
  local g = begin({}, 'function rules.actions() return { { label = "Half", action = { bet = 10 / 2 } } } end')
  g:refusal(1, { bet = 4 })
  g:act(1, { bet = 5 })
end)

test("a script reads a seat's time", function()
  local g = begin({ timer = { max_length = "1m" } },
    "function rules.act(state, seat) state.left = game.time_left(seat) end")
  g:wait("20s")
  g:act(1, {})
  equal(g:state().left, 40000)
end)
