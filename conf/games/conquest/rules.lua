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

--- In how many rounds a fleet arrives, counting the one in which it leaves.
---@param state table
---@param from integer
---@param to integer
---@param ships integer
---@return integer
local function flight(state, from, to, ships)
  local goes = math.ceil(distance(state.stars[from], state.stars[to]) / LEAP)
  return math.ceil(goes * 100 / speed_of(ships))
end

--- Adds to what an empire is told of this round. A seat may be nobody's, or out of the game.
---@param state table
---@param seat? integer
---@param item table
local function report(state, seat, item)
  local empire = state.empires[seat or 0]
  if empire then
    table.insert(empire.report, item)
  end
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
  local before, after = state.empires[star.owner or 0], state.empires[seat or 0]
  if before then
    before.stars[id], before.size = nil, before.size - 1
  end
  if after then
    after.stars[id], after.size = true, after.size + 1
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
  state.empires[seat] = { stars = {}, size = 0, fleets = {}, orders = {}, report = {} }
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
---@param from integer
---@param to integer
---@return integer ships
local function ordered(state, seat, from, to)
  return (state.empires[seat].orders[from] or {})[to] or 0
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
  if why or action.type == "cancel" or action.type == "unroute" then
    return why
  elseif not ({ send = true, change = true, route = true })[action.type or ""] or not action.to then
    return 'An order is a "send", "change" or "route" with "from" and "to", a "cancel" or an '
      .. '"unroute".'
  end
  local least, most = 1, spare(state, action.from)
  if action.type == "change" then
    least, most = 0, most + ordered(state, seat, action.from, action.to)
  end
  if action.type ~= "route"
    and (math.type(action.ships) ~= "integer" or action.ships < least or action.ships > most) then
    return ("The ships must be a whole number from %d to the %d that are spare."):format(least, most)
  end
end

function rules.act(state, seat, action)
  local orders, star = state.empires[seat].orders, state.stars[action.from]
  if action.type == "send" or action.type == "change" then
    local kept = action.type == "send" and ordered(state, seat, action.from, action.to) or 0
    local lanes = orders[action.from] or {}
    lanes[action.to] = kept + action.ships > 0 and kept + action.ships or nil
    orders[action.from] = next(lanes) and lanes or nil
  elseif action.type == "route" or action.type == "unroute" then
    star.route = action.type == "route" and action.to or nil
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
    local all, sent = spare(state, from), ordered(state, seat, from, to)
    for _, ships in ipairs(all > 1 and { all, all // 2 } or all > 0 and { all } or {}) do
      offer((sent > 0 and "Send %d more, %d in all" or "Send %d"):format(ships, sent + ships),
        { type = "send", from = from, to = to, ships = ships })
      offers[#offers].turns = flight(state, from, to, sent + ships)
    end
    offer("Send every turn all but " .. GARRISON, { type = "route", from = from, to = to })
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

function rules.preview(state, seat, action)
  if action.type == "send" or action.type == "change" then
    local kept = action.type == "send" and ordered(state, seat, action.from, action.to) or 0
    return { turns = flight(state, action.from, action.to, kept + action.ships) }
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
  state.fleets[actor] = { owner = star.owner, from = from, to = to, ships = ships, gone = 0,
    due = game.round() + flight(state, from, to, ships) }
  report(state, star.owner, { type = "launch", from = star.name, star = goal.name, ships = ships })
  state.empires[star.owner].fleets[actor] = true
  goal.inbound[actor] = true
end

-- Of two fleets that arrive together, the first to be launched is first. That goes by the star and
-- not by the seat.
function rules.begin_round(state)
  for _, empire in pairs(state.empires) do
    empire.report = {}
  end
  for from, star in ipairs(state.stars) do
    for to, ships in pairs(star.owner and state.empires[star.owner].orders[from] or {}) do
      launch(state, from, to, ships)
    end
    if star.route and star.ships > GARRISON then
      launch(state, from, star.route, star.ships - GARRISON)
    end
  end
  for _, empire in pairs(state.empires) do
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
  report(state, fleet.owner, { type = won and "gain" or "repulse", star = star.name,
    ships = fleet.ships, against = star.ships, enemy = defender })
  report(state, defender, { type = won and "loss" or "defence", star = star.name,
    ships = star.ships, against = fleet.ships, enemy = fleet.owner })
  star.ships = math.abs(fleet.ships - star.ships)
  if won then
    give_star(state, fleet.to, fleet.owner)
  end
end

function rules.go(state, actor, seat)
  local fleet = state.fleets[actor]
  if not fleet then
    local built = 0
    for id in pairs(state.empires[seat].stars) do
      local star = state.stars[id]
      star.ships, built = star.ships + star.yield, built + star.yield
    end
    report(state, seat, { type = "build", ships = built })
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
    report(state, seat, { type = "arrival", star = goal.name, ships = fleet.ships })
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

-- Some sectors have fewer neighbours to fear, so those who are there at the start draw lots.
function rules.start(state)
  local seats = game.shuffle(game.living())
  for index, seat in ipairs(seats) do
    give_star(state, (index - 1) * #SPOTS + 1, seat)
  end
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
    garrison = GARRISON,
  }
end

function rules.view(state, seat)
  local empire = state.empires[seat] or { stars = {}, fleets = {}, orders = {} }
  local known, moving, view = {}, {}, { stars = {}, fleets = {}, orders = {} }
  view.report = empire.report
  for id in pairs(empire.stars) do
    known[id] = true
    for _, link in ipairs(state.stars[id].links) do
      known[link] = true
    end
    for actor in pairs(state.stars[id].inbound) do
      moving[actor] = true
    end
    for to, ships in pairs(empire.orders[id] or {}) do
      table.insert(view.orders, { from = id, to = to, ships = ships,
        turns = flight(state, id, to, ships) })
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
      ships = fleet.ships, percent = 100 * fleet.gone // length,
      turns = fleet.due and fleet.due - game.round() })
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
