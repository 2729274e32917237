-- A bundled game that tells of each action, so that two programs can play the same game. It also runs
-- in release b62be0e, which lacks teams, setups and game.is_search, and lets any seat pass.
local is_released = not game.is_search
local over, has_teams = game.over, false

if is_released then
  _G.game.is_search = function() return true end
  _G.game.setup = function() end
  _G.game.team = function(seat) return 2 - seat % 2 end
  _G.game.over = function(winners, placings)
    over(has_teams and { winners, winners + 2 } or winners, placings)
  end
end

local rules = require "played"
local act, actions = rules.act, rules.actions

function rules.act(state, seat, action)
  if is_released or not game.is_search() then
    game.emit { type = "did", seat = seat, action = action }
  end
  return act(state, seat, action)
end

local function add_labels(state, seat)
  local offers = actions(state, seat)
  for i = 1, #offers do offers[i].label = "" end
  return offers
end

if is_released then
  has_teams = rules.teams ~= nil
  rules.actions = rules.check_setup and add_labels or actions
  rules.may_finish = rules.may_finish or function() return false end
  rules.teams, rules.version, rules.check_setup = nil, nil, nil
end
return rules
