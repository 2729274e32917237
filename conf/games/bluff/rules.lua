-- Bluff, to show a secret, a challenge on a short clock, and an action that is always open.

---@type turnhost.Rules
local rules = {
  seats = { 2, 8 },
  options = { goal = { default = 20, min = 5, max = 100 } },
  timers = { challenge = { type = "players_finished", max_length = "10s" } },
  help = [[
Race to the goal. On your go you roll a die that only you see, and claim any number.
The others then have a few seconds to challenge. If nobody does, you move on by what you claimed.
If the first challenger is right, you move back by that much, and they move on by one.
If they are wrong, you move on, and they move back by that much.
Once a game, at any time, you may spend your coin to move on by one, though not onto the goal.]],
}

function rules.setup(state)
  state.places, state.coins = {}, {}
end

function rules.seat(state, seat)
  state.places[seat], state.coins[seat] = 0, true
end

function rules.begin_go(state, _, seat)
  state.roller, state.die, state.claim = seat, math.random(6), nil
end

function rules.view(state, seat)
  local players = {}
  for other, place in pairs(state.places) do
    players[#players + 1] = { seat = other, name = game.name(other), place = place,
      coin = state.coins[other] }
  end
  return { goal = game.options.goal, players = players, roller = state.roller, claim = state.claim,
    last = state.last, die = seat == state.roller and state.die or nil }
end

function rules.actions(state)
  if state.claim then
    return { { label = "Challenge", action = { type = "challenge" } } }
  end
  local offers = {}
  for number = 1, 6 do
    offers[number] = { label = "Claim " .. number, action = { type = "claim", number = number } }
  end
  return offers
end

function rules.anytime(state, seat)
  local may = state.coins[seat] and state.places[seat] + 1 < game.options.goal
  return { may and { label = "Spend your coin", action = { type = "coin" } } or nil }
end

-- To finish is to let a claim stand. The roller has to make one.
function rules.may_finish(state)
  return state.claim ~= nil
end

local function tell(kind, seat, text)
  game.emit { type = kind, seat = seat, text = game.name(seat) .. " " .. text .. "." }
end

local function move(state, seat, steps)
  local from = state.places[seat]
  local to = math.max(from + steps, 0)
  state.places[seat] = to
  tell("move", seat, to == from and "stays at the start"
    or ("moves %s by %d, to %d"):format(to > from and "on" or "back", math.abs(to - from), to))
end

function rules.act(state, seat, action)
  if action.type == "coin" then
    state.coins[seat] = false
    tell("coin", seat, "spends their coin")
    move(state, seat, 1)
  elseif action.type == "challenge" then
    state.challenger = seat
    game.end_turn()
  else
    local others = {}
    for _, other in ipairs(game.living()) do
      if other ~= seat then others[#others + 1] = other end
    end
    state.claim = action.number
    tell("claim", seat, "claims " .. state.claim)
    game.ask(others)
    game.use_timer("challenge")
    game.finish(seat)
  end
end

function rules.answered(state)
  local roller, challenger, claim = state.roller, state.challenger, state.claim
  local is_caught = challenger and claim ~= state.die
  if challenger then
    tell("challenge", challenger, "challenges, and the die shows " .. state.die)
  end
  move(state, roller, is_caught and -claim or claim)
  if challenger then move(state, challenger, is_caught and 1 or -claim) end
  state.last = { roller = roller, claim = claim, challenger = challenger,
    die = challenger and state.die }
  state.claim, state.challenger = nil, nil
  local scores = {}
  for _, seat in ipairs(game.living()) do scores[seat] = state.places[seat] end
  for seat, place in pairs(scores) do
    if place >= game.options.goal then return game.over(seat, { scores = scores }) end
  end
end

function rules.timeout(state, seat)
  if not state.claim then tell("late", seat, "has claimed nothing in time") end
end

function rules.resign()
  if #game.living() == 1 then game.over(game.living()) end
end

-- A bot reads only what its own seat can see. It lies about low rolls, and doubts high claims.
function rules.choose(state)
  if not state.claim then
    local lies = state.die <= 2 and math.random(2) == 1
    return { type = "claim", number = lies and math.random(3, 5) or state.die }
  end
  local would_win = state.places[state.roller] + state.claim >= game.options.goal
  if state.claim > 2 and math.random(would_win and 2 or 5) == 1 then
    return { type = "challenge" }
  end
end

-- Only the roller knows the die. Most claims are true, and a lie is about a lower roll.
function rules.resample(state, seat)
  if not state.die or seat == state.roller then return end
  state.die = math.random(6)
  if state.claim and (state.die >= state.claim or math.random(3) > 1) then state.die = state.claim end
end

return rules
