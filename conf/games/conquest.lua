-- Conquest: stars, fleets and fog, for one turn a day. turnhost-conquest(6) has the rules.
-- Every step looks only at one empire and its neighbours, so a turn's cost grows with the seats.

---@class Star
---@field name string
---@field x integer
---@field y integer
---@field yield integer
---@field ships integer
---@field links integer[]
---@field inbound table<integer, true> fleets, by actor
---@field owner? integer
---@field route? integer the standing order

---@type turnhost.Rules
local rules = {
  mode = "simultaneous",
  order = "meter",
  seats = { 2, 2000 },
  options = {
    goal = { default = 60, min = 1, max = 100 },
    turns = { default = 150, min = 1, max = 100000 },
  },
  help = [[
Each star of yours builds ships. Send them along the lanes to take other stars.
At a star that is not yours, ships cancel out one for one, and a fleet that has any left takes it.
Small fleets fly faster. A standing order sends all but 3 of a star's ships every round.
You see only your own stars and their neighbours. Give your orders, and then finish the turn.
Hold the goal's share of all stars to win. After the last turn, whoever holds the most wins.]],
}

local SECTOR = 30 -- each seat brings one, with a star near each of these spots
local SPOTS = { { 15, 15 }, { 7, 7 }, { 23, 7 }, { 7, 23 }, { 23, 23 } }
local RANGE = 21
local LEAP = 7
local GARRISON = 3
local SYLLABLES = { "al", "be", "ca", "dor", "el", "fa", "gi", "ha", "ix", "ju", "ka", "lo", "mi",
  "nu", "or", "pe", "ra", "si", "tau", "ur", "ve", "xa", "yo", "zed" }

---@param a Star
---@param b Star
---@return integer
local function distance(a, b)
  return math.ceil(math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2))
end

---@param ships integer
---@return integer
local function speed_of(ships)
  return ships <= 10 and 200 or ships <= 40 and 150 or 100
end

-- The galaxy ----------------------------------------------------------------------------------

--- Sectors fill a growing square, so that each touches an earlier one.
---@param number integer from 0
---@return integer, integer
local function place_sector(number)
  local side = math.floor(math.sqrt(number))
  local rest = number - side * side
  if rest < side then
    return side, rest
  end
  return rest - side, side
end

---@param id integer
---@return string
local function name_star(id)
  local name, code = "", id < 576 and id * 181 % 576 or id
  repeat
    name, code = name .. SYLLABLES[code % 24 + 1], code // 24
  until code == 0 and #name > 3
  return name:sub(1, 1):upper() .. name:sub(2)
end

---@param state table
---@param column integer
---@param row integer
---@param id integer
local function link_star(state, column, row, id)
  local star = state.stars[id]
  for near = 0, 8 do
    local first = state.sectors[(column + near % 3 - 1) .. "," .. (row + near // 3 - 1)]
    for other = first or id, math.min((first or 0) + #SPOTS, id) - 1 do
      if distance(star, state.stars[other]) <= RANGE then
        table.insert(star.links, other)
        table.insert(state.stars[other].links, id)
      end
    end
  end
end

---@param state table
---@param id integer
---@param seat? integer
local function give_star(state, id, seat)
  local star = state.stars[id]
  for owner, change in pairs { [star.owner or 0] = -1, [seat or 0] = 1 } do
    local empire = state.empires[owner]
    if empire then
      empire.stars[id] = change > 0 or nil
      empire.size = empire.size + change
    end
  end
  star.owner, star.route = seat, nil
end

function rules.setup(state)
  state.stars, state.sectors, state.empires, state.fleets, state.leaders = {}, {}, {}, {}, {}
end

function rules.seat(state, seat)
  local home = #state.stars + 1
  local column, row = place_sector(home // #SPOTS)
  state.sectors[column .. "," .. row] = home
  for index, spot in ipairs(SPOTS) do
    local id = home + index - 1
    state.stars[id] = {
      name = name_star(id),
      x = column * SECTOR + spot[1] + math.random(-2, 2),
      y = row * SECTOR + spot[2] + math.random(-2, 2),
      yield = id == home and 5 or math.random(3),
      -- A latecomer starts with about what the others have built meanwhile.
      ships = id == home and 20 + 8 * (game.round() - 1) or math.random(2, 6),
      links = {},
      inbound = {},
    }
    link_star(state, column, row, id)
  end
  state.empires[seat] = { stars = {}, size = 0, fleets = {}, orders = {} }
  give_star(state, home, seat)
  game.add_actor { name = "Shipyards", seat = seat, speed = 100 }
end

-- Orders --------------------------------------------------------------------------------------

--- The ships at a star that no order has claimed.
---@param state table
---@param id integer
---@return integer
local function spare(state, id)
  local star = state.stars[id]
  local ships = star.ships
  for _, sent in pairs(state.empires[star.owner].orders[id] or {}) do
    ships = ships - sent
  end
  return ships
end

---@param state table
---@param seat integer
---@param action table
---@return string? why
local function forbid_lane(state, seat, action)
  local from = math.type(action.from) == "integer" and state.stars[action.from]
  if not from or from.owner ~= seat then
    return '"from" must be the id of one of your stars.'
  end
  for _, id in ipairs(from.links) do
    if action.to == nil or (id == action.to and math.type(action.to) == "integer") then
      return nil
    end
  end
  return '"to" must be the id of a star that has a lane to it.'
end

function rules.forbid(state, seat, action)
  local why = forbid_lane(state, seat, action)
  if why or action.type == "cancel" then
    return why
  elseif (action.type ~= "send" and action.type ~= "route") or not action.to then
    return 'An order is a "send" or a "route" with "from" and "to", or a "cancel".'
  end
  local most = spare(state, action.from)
  if action.type == "send"
    and (math.type(action.ships) ~= "integer" or action.ships < 1 or action.ships > most) then
    return ('"ships" must be a whole number from 1 to the %d that are spare.'):format(most)
  end
end

function rules.act(state, seat, action)
  local orders, star = state.empires[seat].orders, state.stars[action.from]
  if action.type == "send" then
    orders[action.from] = orders[action.from] or {}
    orders[action.from][action.to] = (orders[action.from][action.to] or 0) + action.ships
  elseif action.type == "route" then
    star.route = action.to
  else
    orders[action.from], star.route = nil, nil
  end
end

function rules.actions(state, seat, prefix)
  local offers, empire = {}, state.empires[seat]
  local function offer(label, action)
    offers[#offers + 1] = { label = label, action = action, complete = action.type ~= nil }
  end
  if not prefix then
    for id in pairs(empire.stars) do
      offer("From " .. state.stars[id].name .. "...", { from = id })
    end
    return offers
  end
  local why = forbid_lane(state, seat, prefix)
  if why then
    game.refuse(why)
  end
  local from, to, star = prefix.from, prefix.to, state.stars[prefix.from]
  if to then
    local all = spare(state, from)
    for _, ships in ipairs(all > 1 and { all, all // 2 } or all > 0 and { all } or {}) do
      offer(("Send %d"):format(ships), { type = "send", from = from, to = to, ships = ships })
    end
    offer("Send every turn", { type = "route", from = from, to = to })
    return offers
  end
  for _, id in ipairs(star.links) do
    offer("To " .. state.stars[id].name .. "...", { from = from, to = id })
  end
  if star.route or empire.orders[from] then
    offer("Cancel its orders", { type = "cancel", from = from })
  end
  return offers
end

function rules.preview(state, _, action)
  if action.type == "send" then
    local goes = math.ceil(distance(state.stars[action.from], state.stars[action.to]) / LEAP)
    return { turns = math.ceil(goes * 100 / speed_of(action.ships)) }
  end
end

--- A bot takes the weakest neighbour that it can beat; its inner stars feed the front.
---@param state table
---@param seat integer
---@param id integer
---@return table? action
local function plan_star(state, seat, id)
  local star, ships, prey, need = state.stars[id], spare(state, id), nil, math.huge
  for _, link in ipairs(star.links) do
    local other = state.stars[link]
    local enough = other.ships + (other.owner and 3 * other.yield or 0) + 2
    if other.owner ~= seat and enough < need then
      prey, need = link, enough
    end
  end
  if prey and ships >= need then
    return { type = "send", from = id, to = prey, ships = (ships + need) // 2 }
  elseif not prey and ships > 5 * GARRISON then
    return { type = "send", from = id, to = star.links[math.random(#star.links)], ships = ships }
  end
end

function rules.choose(state, seat)
  local empire = state.empires[seat]
  if not empire.plan then
    empire.plan = {}
    for id in pairs(empire.stars) do
      empire.plan[#empire.plan + 1] = plan_star(state, seat, id)
    end
  end
  return table.remove(empire.plan)
end

-- The round -----------------------------------------------------------------------------------

---@param state table
---@param from integer
---@param to integer
---@param ships integer
local function launch(state, from, to, ships)
  local star, goal = state.stars[from], state.stars[to]
  local actor = game.add_actor {
    name = ("%d to %s"):format(ships, goal.name), seat = star.owner, speed = speed_of(ships),
  }
  star.ships = star.ships - ships
  state.fleets[actor] = { owner = star.owner, from = from, to = to, ships = ships, gone = 0 }
  state.empires[star.owner].fleets[actor] = true
  goal.inbound[actor] = true
end

function rules.begin_round(state)
  for _, empire in pairs(state.empires) do
    for from in pairs(empire.stars) do
      local star = state.stars[from]
      for to, ships in pairs(empire.orders[from] or {}) do
        launch(state, from, to, ships)
      end
      if star.route and star.ships > GARRISON then
        launch(state, from, star.route, star.ships - GARRISON)
      end
    end
    empire.orders, empire.plan = {}, nil
  end
end

---@param state table
---@param actor integer
local function disband(state, actor)
  local fleet = state.fleets[actor]
  state.fleets[actor] = nil
  state.empires[fleet.owner].fleets[actor] = nil
  state.stars[fleet.to].inbound[actor] = nil
  game.remove_actor(actor)
end

--- Ships cancel out one for one, and a tie is the defender's.
---@param state table
---@param fleet table
local function fight(state, fleet)
  local star = state.stars[fleet.to]
  local defender, won = star.owner, fleet.ships > star.ships
  game.emit({
    type = "battle", star = fleet.to, attacker = fleet.owner, defender = defender,
    attackers = fleet.ships, defenders = star.ships, captured = won,
    text = ("%s %s %s, with %d against %d."):format(game.name(fleet.owner),
      won and "takes" or "fails to take", star.name, fleet.ships, star.ships),
  }, { fleet.owner, defender })
  star.ships = math.abs(fleet.ships - star.ships)
  if won then
    give_star(state, fleet.to, fleet.owner)
  end
end

function rules.go(state, actor, seat)
  local fleet = state.fleets[actor]
  if not fleet then
    for id in pairs(state.empires[seat].stars) do
      state.stars[id].ships = state.stars[id].ships + state.stars[id].yield
    end
    return
  end
  local goal = state.stars[fleet.to]
  fleet.gone = fleet.gone + LEAP
  if fleet.gone < distance(state.stars[fleet.from], goal) then
    return
  end
  disband(state, actor)
  if goal.owner == seat then
    goal.ships = goal.ships + fleet.ships
  else
    fight(state, fleet)
  end
end

---@param state table
---@return table[] ranks
local function rank(state)
  local ranks = {}
  for seat, empire in pairs(state.empires) do
    ranks[#ranks + 1] = { seat = seat, name = game.name(seat), stars = empire.size }
  end
  table.sort(ranks, function(a, b) return a.stars > b.stars end)
  state.leaders = table.move(ranks, 1, 10, 1, {})
  return ranks
end

--- How many stars win. One who is alone in the galaxy must wait for a neighbour to take them from.
---@param state table
---@return integer
local function stars_to_win(state)
  return math.ceil(game.options.goal * math.max(#state.stars, 2 * #SPOTS) / 100)
end

--- Ends the game if one has the goal or is the last left, or if this was the last round.
---@param state table
---@param is_last_round boolean
local function judge(state, is_last_round)
  local ranks = rank(state)
  local most = ranks[1] and ranks[1].stars or 0
  local is_last_left = #ranks == 1 and #state.stars > #SPOTS
  if is_last_round or is_last_left or most >= stars_to_win(state) then
    local winners, scores = {}, {}
    for _, entry in ipairs(ranks) do
      winners[#winners + 1] = entry.stars == most and entry.seat or nil
      scores[entry.seat] = entry.stars
    end
    game.over(winners, { scores = scores })
  end
end

function rules.start(state)
  rank(state)
end

function rules.end_round(state)
  for seat, empire in pairs(state.empires) do
    if empire.size == 0 and next(empire.fleets) == nil then
      state.empires[seat] = nil
      game.set_alive(seat, false)
      game.emit { type = "eliminated", seat = seat, text = game.name(seat) .. " is eliminated." }
    end
  end
  judge(state, game.round() - 1 >= game.options.turns)
end

function rules.resign(state, seat)
  for actor in pairs(state.empires[seat].fleets) do
    disband(state, actor)
  end
  for id in pairs(state.empires[seat].stars) do
    give_star(state, id, nil)
  end
  state.empires[seat] = nil
  judge(state, false)
end

-- What is seen --------------------------------------------------------------------------------

function rules.common_view(state)
  return {
    leaders = state.leaders,
    galaxy = #state.stars,
    goal = stars_to_win(state),
    turns = game.options.turns,
  }
end

function rules.view(state, seat)
  local empire = state.empires[seat] or { stars = {}, fleets = {}, orders = {} }
  local known, moving, view = {}, {}, { stars = {}, fleets = {}, orders = {} }
  for id in pairs(empire.stars) do
    known[id] = true
    for _, link in ipairs(state.stars[id].links) do
      known[link] = true
    end
    for actor in pairs(state.stars[id].inbound) do
      moving[actor] = true
    end
    for to, ships in pairs(empire.orders[id] or {}) do
      table.insert(view.orders, { from = id, to = to, ships = ships })
    end
  end
  for actor in pairs(empire.fleets) do
    moving[actor] = true
  end
  for actor in pairs(moving) do
    local fleet = state.fleets[actor]
    local length = distance(state.stars[fleet.from], state.stars[fleet.to])
    -- Where a fleet flies from or to is charted, but not watched.
    known[fleet.from], known[fleet.to] = known[fleet.from] or false, known[fleet.to] or false
    table.insert(view.fleets, { owner = fleet.owner, from = fleet.from, to = fleet.to,
      ships = fleet.ships, percent = 100 * fleet.gone // length })
  end
  for id, watched in pairs(known) do
    local star = state.stars[id]
    local shown = { id = id, name = star.name, x = star.x, y = star.y }
    if watched then
      shown.owner, shown.ships, shown.yield = star.owner, star.ships, star.yield
    end
    if star.owner == seat then
      shown.links, shown.route = star.links, star.route
    end
    table.insert(view.stars, shown)
  end
  return view
end

function rules.sees(state, seat, actor)
  local fleet = state.fleets[actor]
  return seat and (game.actor_seat(actor) == seat or (fleet and state.stars[fleet.to].owner == seat))
end

return rules
