-- What a file of tests can use: turnhost-ruleset(7) describes it. "turnhostctl test" runs this with
-- a way to call its games, two functions for their states, a compiler, and the file.
local host, decode, encode, compile, run_file = ...

---@class turnhost.TestGame
---@field package number integer
local Game = {}
Game.__index = Game

--- Fails at the line of the test, which is two calls up.
---@param name string
---@param params table
---@param game? turnhost.TestGame
local function call(name, params, game)
  if name ~= "start" and getmetatable(game) ~= Game then
    error("call this with a colon, as in g:view(1)", 3)
  end
  params.game = game and game.number
  local result, problem = host(name, params)
  if result == nil then
    error(problem, 3)
  end
  return result
end

---@param answer true|string
---@param seat turnhost.Seat
local function require_accepted(answer, seat)
  if answer ~= true then
    error(("seat %s is refused: %s"):format(seat, answer), 3)
  end
end

---@param seat turnhost.Seat
---@param action table
function Game:act(seat, action)
  if type(action) == "table" and action.label and action.action then
    error("that is an offer; give the offer's action", 2)
  end
  require_accepted(call("act", { seat = seat, action = action }, self), seat)
end

---@param seat turnhost.Seat
function Game:finish(seat)
  require_accepted(call("finish", { seat = seat }, self), seat)
end

---@param seat turnhost.Seat
function Game:resign(seat)
  require_accepted(call("resign", { seat = seat }, self), seat)
end

--- Why an action is refused, or without one a finish. It fails if that is accepted.
---@param seat turnhost.Seat
---@param action? table
---@return string
function Game:refusal(seat, action)
  local answer = call(action and "act" or "finish", { seat = seat, action = action }, self)
  if answer == true then
    error(("seat %s is not refused"):format(seat), 2)
  end
  return answer
end

---@param duration string
function Game:wait(duration)
  call("wait", { duration = tostring(duration) }, self)
end

---@return table
function Game:state()
  return (decode(call("get_state", {}, self)))
end

---@param changes table|fun(state: table)
function Game:set(changes)
  local state = decode(call("get_state", {}, self))
  if type(changes) == "function" then
    changes(state)
  else
    for key, value in pairs(changes) do
      state[key] = value
    end
  end
  call("set_state", { state = encode(state) }, self)
end

---@param seat? turnhost.Seat
---@return table
function Game:view(seat)
  return (call("view", { seat = seat }, self))
end

---@param seat turnhost.Seat
---@param prefix? table
---@return turnhost.Offer[]
function Game:actions(seat, prefix)
  return (call("actions", { seat = seat, prefix = prefix }, self))
end

---@param seat? turnhost.Seat
---@return table[]
function Game:forecast(seat)
  return (call("forecast", { seat = seat }, self))
end

---@param seat? turnhost.Seat
---@param kind? string
---@return table[]
function Game:events(seat, kind)
  local found = {}
  for _, event in ipairs(call("events", { seat = seat }, self)) do
    if not kind or event.type == kind then
      found[#found + 1] = event
    end
  end
  return found
end

for _, name in ipairs { "awaited", "result", "winners", "time_left", "turn", "channels", "profile" } do
  Game[name] = function(self, seat)
    return call("status", { seat = seat }, self)[name]
  end
end

---@param entry? table
---@return turnhost.TestGame
function start(entry)
  return setmetatable({ number = call("start", entry or {}) }, Game)
end

---@param value any
---@param depth integer
---@return string
local function show(value, depth)
  if type(value) ~= "table" or depth > 8 then
    return type(value) == "string" and ("%q"):format(value) or tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = (key == #parts + 1 and "" or key .. " = ") .. show(item, depth + 1)
  end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

---@param a any
---@param b any
---@return boolean
local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key, item in pairs(a) do
    if not same(item, b[key]) then
      return false
    end
  end
  for key in pairs(b) do
    if a[key] == nil then
      return false
    end
  end
  return true
end

---@param got any
---@param wanted any
function equal(got, wanted)
  if not same(got, wanted) then
    error(("got %s, and not %s"):format(show(got, 0), show(wanted, 0)), 2)
  end
end

---@param name string
---@param body fun()
function test(name, body)
  local passed, problem = pcall(body)
  host("report", { name = tostring(name), error = not passed and tostring(problem) or nil })
end

local modules = {}

---@param name string
---@return any
function require(name) -- luacheck: ignore 121
  if modules[name] == nil then
    if type(name) ~= "string" or not name:find("^[%w_-][%w_.-]*$") then
      error('a module is named like "cards" or "lib.cards", within the test\'s folder', 2)
    end
    local text, problem = host("module", { name = name })
    if not text then
      error(problem, 2)
    end
    modules[name] = compile(text, "@" .. name:gsub("%.", "/") .. ".lua")() or true
  end
  return modules[name]
end

run_file()
