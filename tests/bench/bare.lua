-- Playouts of a game whose seats go in turn, with no sandbox and next to no engine.
local folder, count = ...
local is_over, is_finished, next_seat, seats

local function nothing() end
local function shuffle(list)
  for last = #list, 2, -1 do
    local other = math.random(last)
    list[last], list[other] = list[other], list[last]
  end
  return list
end

_G.game = {
  options = {}, emit = nothing, shuffle = shuffle,
  name = function() return "Player" end,
  is_search = function() return true end,
  over = function() is_over = true end,
  finish = function() is_finished = true end,
  actor_of = function(seat) return seat end,
  put_next = function(seat) next_seat = seat end,
  team = function(seat) return 2 - seat % 2 end,
}
_G.package.path = folder .. "/?.lua"

local rules, root = require "rules", {}
for name, option in pairs(rules.options or {}) do _G.game.options[name] = option.default end
seats, next_seat = rules.seats, 1;
(rules.setup or rules.start)(root)

local function copy(from)
  local to = {}
  for key, value in pairs(from) do to[key] = type(value) == "table" and copy(value) or value end
  return to
end

local function choose(state, seat)
  local offers = rules.actions(state, seat)
  return offers[math.random(#offers)].action
end

local first, pick, evaluate = next_seat, rules.choose or choose, rules.evaluate
for _ = 1, count do
  local state = copy(root)
  if rules.resample then rules.resample(state, 1) end
  is_over, next_seat = false, first
  repeat
    local seat = next_seat
    is_finished, next_seat = false, seat % seats + 1
    repeat rules.act(state, seat, pick(state, seat)) until is_finished
  until is_over or evaluate and evaluate(state, 1)
end
