-- Werewolf, to show secret turns and channels.
---@type turnhost.Rules
local rules = {
  mode = "simultaneous",
  seats = { 5, 16 },
  timers = { night = { max_length = "30s" } },
  proposals = { "pause", "extend", "abort", "rematch", "remove" },
}
rules.help = [[
Some of you are werewolves, and know each other. Each night they pick a victim.
Meanwhile the seer learns whether one player is a wolf, and the doctor protects one, though not the
same two nights running. By day you talk, and vote. Whoever has the most votes is banished, unless
there is a tie or as many vote for nobody. The dead show their roles, and speak only to each other.
The village wins when the wolves are gone, and the wolves when they are as many as the rest.]]

local NOBODY = 0
local TITLES = { wolf = "a werewolf", seer = "the seer", doctor = "the doctor",
  villager = "a villager" }
local VERBS = { wolf = "Attack", seer = "Inspect", doctor = "Protect" }

local function seats_where(state, fits)
  local seats = {}
  for seat, role in pairs(state.roles) do
    if fits(seat, role) then seats[#seats + 1] = seat end
  end
  return seats
end

local function living_wolves(state)
  return seats_where(state, function(seat, role) return role == "wolf" and game.is_alive(seat) end)
end

local function tell(seats, kind, text, ...)
  game.emit({ type = kind, text = text:format(...) }, seats)
end

local function begin_night(state)
  state.phase, state.day, state.picks = "night", state.day + 1, {}
  game.hide_turn()
  game.use_timer("night")
  game.emit { type = "night", text = ("Night %d falls."):format(state.day) }
end

function rules.start(state)
  local seats = game.living()
  local deck = { "seer", "doctor" }
  for i = 3, #seats do deck[i] = i - 2 <= (#seats + 3) // 5 and "wolf" or "villager" end
  game.shuffle(deck)
  state.roles, state.seen, state.fates, state.day = {}, {}, {}, 0
  for i, seat in ipairs(seats) do
    state.roles[seat] = deck[i]
    tell(seat, "role", "You are %s.", TITLES[deck[i]])
  end
  begin_night(state)
end

function rules.awaits(state, seat)
  return state.phase == "day" or VERBS[state.roles[seat]]
end

local function may_pick(state, seat, target)
  local role = state.phase == "night" and state.roles[seat]
  if role == "wolf" then return state.roles[target] ~= "wolf" end
  if role == "doctor" then return target ~= state.protected end
  return target ~= seat and (not role or role == "seer" and state.seen[target] == nil)
end

function rules.actions(state, seat)
  local verb = state.phase == "day" and "Vote for" or VERBS[state.roles[seat]]
  local offers = {}
  for _, target in ipairs(game.living()) do
    if may_pick(state, seat, target) then
      offers[#offers + 1] = { label = verb .. " " .. game.name(target),
        action = { target = target } }
    end
  end
  if state.phase == "day" then
    offers[#offers + 1] = { label = "Vote for nobody", action = { target = NOBODY } }
  end
  return offers
end

function rules.act(state, seat, action)
  local name = game.name(action.target) or "nobody"
  state.picks[seat] = action.target
  if state.phase == "day" then
    game.emit { type = "vote", seat = seat, target = action.target,
      text = ("%s votes for %s."):format(game.name(seat), name) }
  elseif state.roles[seat] == "wolf" then
    tell(living_wolves(state), "prey", "%s picks %s.", game.name(seat), name)
  end
  game.finish(seat)
end

-- The living seat, or NOBODY, that most of the living voters have picked; and whether that is a tie.
local function count(state, voters)
  local votes, best, is_tie = {}, nil, false
  for _, voter in ipairs(voters) do
    local target = state.picks[voter]
    if target == NOBODY or target and game.is_alive(target) then
      votes[target] = (votes[target] or 0) + 1
    end
  end
  for _, voter in ipairs(voters) do
    local target = state.picks[voter]
    if votes[target] and target ~= best and votes[target] >= (votes[best] or 0) then
      is_tie = votes[target] == votes[best]
      best = is_tie and best or target
    end
  end
  return best, is_tie
end

local function end_if_decided(state)
  local wolves = #living_wolves(state)
  if wolves > 0 and 2 * wolves < #game.living() then return end
  state.phase, state.winner, state.picks = "over", wolves > 0 and "wolves" or "village", {}
  game.emit { type = "won", text = wolves > 0 and "The wolves win." or "The village wins." }
  game.over(seats_where(state, function(_, role) return (role == "wolf") == (wolves > 0) end))
end

local function remove(state, seat, fate, text)
  state.fates[seat] = fate
  game.set_alive(seat, false)
  game.emit { type = fate, seat = seat, role = state.roles[seat],
    text = text:format(game.name(seat), TITLES[state.roles[seat]]) }
  end_if_decided(state)
end

local function end_night(state)
  local victim = count(state, living_wolves(state)) -- of a tie, the first wolf's pick
  state.protected = nil
  for _, seat in ipairs(game.living()) do
    local role, target = state.roles[seat], state.picks[seat]
    if role == "doctor" then state.protected = target end
    if role == "seer" and target then
      state.seen[target] = state.roles[target] == "wolf"
      tell(seat, "vision", "%s is %s werewolf.", game.name(target),
        state.seen[target] and "a" or "no")
    end
  end
  state.phase, state.picks = "day", {}
  if victim and victim ~= state.protected then
    remove(state, victim, "killed", "Day breaks. %s is dead, and was %s.")
  else
    game.emit { type = "spared", text = "Day breaks, and nobody has died." }
  end
end

local function end_day(state)
  local accused, is_tie = count(state, game.living())
  if accused and accused ~= NOBODY and not is_tie then
    remove(state, accused, "banished", "%s is banished, and was %s.")
  else
    game.emit { type = "undecided", text = "Nobody is banished." }
  end
  if not game.is_over() then begin_night(state) end
end

function rules.end_round(state)
  if state.phase == "night" then end_night(state) else end_day(state) end
end

function rules.resign(state, seat) remove(state, seat, "left", "%s has left, and was %s.") end

function rules.channels(state, seat)
  if not game.is_alive(seat) then
    return { { name = "dead",
      seats = seats_where(state, function(other) return not game.is_alive(other) end) } }
  end
  local channels = state.phase == "day" and { { name = "village" } } or {}
  if state.roles[seat] == "wolf" then
    channels[#channels + 1] = { name = "wolves", seats = living_wolves(state) }
  end
  return channels
end

function rules.view(state, seat)
  local own, players = state.roles[seat], {}
  for other, role in pairs(state.roles) do
    local is_own_side = other == seat or own == "wolf" and role == "wolf"
    local player = { seat = other, name = game.name(other), alive = game.is_alive(other),
      fate = state.fates[other] }
    if is_own_side or state.fates[other] or state.winner then player.role = role end
    if is_own_side or state.phase == "day" then player.pick = state.picks[other] end
    if own == "seer" then player.is_wolf = state.seen[other] end
    players[#players + 1] = player
  end
  return { phase = state.phase, day = state.day, role = own, players = players,
    wolves = #living_wolves(state), winner = state.winner }
end

-- A bot goes by what its seat knows. Where that is nothing, it joins the others or picks at random.
function rules.choose(state, seat)
  if state.picks[seat] then return nil end
  local own, liked, popular = state.roles[seat], {}, {}
  local voters = state.phase == "day" and game.living() or own == "wolf" and living_wolves(state)
  local leader = voters and count(state, voters)
  for _, offer in ipairs(rules.actions(state, seat)) do
    local target = offer.action.target
    local seen = nil
    if own == "seer" then seen = state.seen[target] end
    if seen then return offer.action end
    if target ~= NOBODY and seen == nil and not (own == "wolf" and state.roles[target] == own) then
      liked[#liked + 1] = offer.action
      if target == leader then popular[1] = offer.action end
    end
  end
  if popular[1] and (state.phase == "night" or math.random(3) > 1) then return popular[1] end
  return liked[1] and liked[math.random(#liked)]
end

-- Deals the roles of the living again, among the seats that this one cannot tell apart.
function rules.resample(state, seat)
  local own, groups = state.roles[seat], { wolf = {}, other = {}, unknown = {} }
  for _, other in ipairs(game.living()) do
    local is_known = own == "wolf" or own == "seer" and state.seen[other] ~= nil
    local side = state.roles[other] == "wolf" and "wolf" or "other"
    if other ~= seat then
      table.insert(groups[is_known and side or "unknown"], other)
      if state.phase == "night" and not (own == "wolf" and side == "wolf") then
        state.picks[other] = nil
      end
    end
  end
  for _, seats in pairs(groups) do
    local roles = {}
    for i, other in ipairs(seats) do roles[i] = state.roles[other] end
    table.sort(roles)
    for i, role in ipairs(game.shuffle(roles)) do state.roles[seats[i]] = role end
  end
  if own ~= "seer" then state.seen = {} end
  if own ~= "doctor" then state.protected = nil end
end

return rules
