-- Pig: roll as often as you dare, and bank before a 1 takes it all.
-- Make it your own; turnhost-ruleset(7) has everything that a script can do.

---@type turnhost.Rules
local rules = {
  version = "1",
  mode = "sequential", -- or "simultaneous", where everybody gives orders at once
  seats = { 2, 8 },
  options = { goal = { default = 30, min = 1, max = 1000 } },
  perfect_information = true, -- nothing is hidden, so a search bot may look at the state
  help = "Roll as often as you dare, and then bank the sum. A 1 loses it, and ends your go.",
}

-- Whatever changes goes in the state, and the server saves it.
function rules.setup(state)
  state.scores = {}
  state.at_stake = 0
end

function rules.seat(state, seat)
  state.scores[seat] = 0
end

-- What a seat is shown. For a spectator, seat is nil.
function rules.view(state)
  local players = {}
  for seat, score in pairs(state.scores) do
    players[#players + 1] = { name = game.name(seat), score = score }
  end
  return { goal = game.options.goal, at_stake = state.at_stake, players = players }
end

-- The server accepts only what is listed here, and bots pick from it.
function rules.actions(state)
  local offers = { { label = "Roll", action = { type = "roll" } } }
  if state.at_stake > 0 then
    offers[2] = { label = "Bank " .. state.at_stake, action = { type = "bank" } }
  end
  return offers
end

function rules.act(state, seat, action)
  if action.type == "bank" then
    game.finish(seat)
    return
  end
  local roll = math.random(6)
  game.emit { type = "roll", roll = roll, text = game.name(seat) .. " rolls a " .. roll .. "." }
  state.at_stake = roll == 1 and 0 or state.at_stake + roll
  if roll == 1 then
    game.finish(seat)
  end
end

-- The end of each go, also when the clock has ended it.
function rules.go(state, _, seat)
  state.scores[seat] = state.scores[seat] + state.at_stake
  state.at_stake = 0
  if state.scores[seat] >= game.options.goal then
    game.over(seat)
  end
end

function rules.resign(state)
  if not game.up() then
    state.at_stake = 0
  end
  if #game.living() == 1 then
    game.over(game.living())
  end
end

return rules
