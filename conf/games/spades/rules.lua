-- Spades, to show teams.
local redeal = require "redeal"

---@type turnhost.Rules
local rules = {
  seats = 4,
  teams = { { 1, 3 }, { 2, 4 } },
  options = { goal = { default = 500, min = 50, max = 1000 } },
}
rules.help = [[
You play with whoever sits across. Each bids how many tricks they will take, and partners' bids add
up. Follow suit if you can. Spades are trumps, and cannot be led until one has fallen.
A team that makes its bid gets 10 for each trick bid, and 1 for each further trick, called a bag.
Otherwise it loses 10 for each trick bid. Every tenth bag costs 100.
To bid nil is to promise no trick at all: it wins or loses 100, and any tricks are only bags.
The better team wins when one reaches the goal, or falls to -200.]]

local SPADES, NIL, FLOOR = 4, 0, -200
local DECK, NAMES, SUIT, RANK, PLAYS, BIDS = {}, {}, {}, {}, {}, {}
for card = 1, 52 do -- from the two of diamonds to the ace of spades
  local rank, suit = (card - 1) % 13 + 2, (card - 1) // 13 + 1
  DECK[card], SUIT[card], RANK[card] = card, suit, rank
  NAMES[card] = (({ "J", "Q", "K", "A" })[rank - 10] or rank) .. ({ "♦", "♣", "♥", "♠" })[suit]
  PLAYS[card] = { label = NAMES[card], action = { card = card } }
end
for bid = NIL, 13 do
  BIDS[bid + 1] = { label = bid == NIL and "Nil" or "Bid " .. bid, action = { bid = bid } }
end

local function after(seat, steps) return (seat + steps - 1) % 4 + 1 end

local function names(cards)
  local list = {}
  for i, card in ipairs(cards) do list[i] = NAMES[card] end
  return list
end

local function prefer(cards, fits) -- all of them, if none fits
  local kept = {}
  for _, card in ipairs(cards) do
    if fits(card) then kept[#kept + 1] = card end
  end
  return kept[1] and kept or cards
end

local function deal(state)
  local deck = game.shuffle { table.unpack(DECK) }
  state.hands, state.voids = {}, { {}, {}, {}, {} }
  for seat = 1, 4 do
    state.hands[seat] = { table.unpack(deck, 13 * seat - 12, 13 * seat) }
    table.sort(state.hands[seat])
  end
  state.dealer = after(state.dealer, 1)
  state.leader, state.bids, state.taken = after(state.dealer, 1), {}, { 0, 0, 0, 0 }
  state.trick, state.broken, state.just_dealt = {}, false, true
  game.put_next(game.actor_of(state.leader))
end

function rules.start(state)
  state.scores, state.bags, state.dealer = { 0, 0 }, { 0, 0 }, 3
  deal(state)
end

local function is_bidding(state) return not state.bids[state.dealer] end

local function playable(state, seat)
  local led = SUIT[state.trick[1]]
  return prefer(state.hands[seat], function(card)
    if led then return SUIT[card] == led end
    return state.broken or SUIT[card] ~= SPADES
  end)
end

function rules.actions(state, seat)
  if is_bidding(state) then return BIDS end
  local offers = {}
  for i, card in ipairs(playable(state, seat)) do offers[i] = PLAYS[card] end
  return offers
end

local function beats(card, best)
  if SUIT[card] == SUIT[best] then return card > best end
  return SUIT[card] == SPADES
end

local function best_of(state) -- the card that leads the trick so far, and its seat
  local best = 1
  for i, card in ipairs(state.trick) do
    if beats(card, state.trick[best]) then best = i end
  end
  return state.trick[best], after(state.leader, best - 1)
end

local function score(state, team)
  local bid, tricks, points, bags = 0, 0, 0, 0
  for seat = team, 4, 2 do
    if state.bids[seat] == NIL then
      points, bags = points + (state.taken[seat] == 0 and 100 or -100), bags + state.taken[seat]
    else
      bid, tricks = bid + state.bids[seat], tricks + state.taken[seat]
    end
  end
  bags = bags + math.max(tricks - bid, 0)
  points = points + (tricks >= bid and 10 or -10) * bid + bags
  bags = state.bags[team] + bags
  points, state.bags[team] = points - 100 * (bags // 10), bags % 10
  state.scores[team] = state.scores[team] + points
  game.emit { type = "score", team = team, points = points, text = ("%s and %s get %d, and have %d.")
    :format(game.name(team), game.name(team + 2), points, state.scores[team]) }
  return points
end

local function end_hand(state)
  state.last_hand = { score(state, 1), score(state, 2) }
  local a, b = table.unpack(state.scores)
  if a ~= b and (math.max(a, b) >= game.options.goal or math.min(a, b) <= FLOOR) then
    game.over(a > b and 1 or 2, { scores = { a, b, a, b } })
  else
    deal(state)
  end
end

local function end_trick(state)
  local _, taker = best_of(state)
  if not game.is_search() then
    state.last = { cards = names(state.trick), leader = state.leader, taker = taker }
    game.emit { type = "trick", seat = taker, text = game.name(taker) .. " takes the trick." }
  end
  state.trick, state.leader, state.taken[taker] = {}, taker, state.taken[taker] + 1
  if state.hands[taker][1] then game.put_next(game.actor_of(taker)) else end_hand(state) end
end

local function play(state, seat, card)
  local hand, led = state.hands[seat], SUIT[state.trick[1]]
  for i = #hand, 1, -1 do
    if hand[i] == card then table.remove(hand, i) end
  end
  if led and SUIT[card] ~= led then state.voids[seat][led] = true end
  table.insert(state.trick, card)
  state.broken = state.broken or SUIT[card] == SPADES
  if not game.is_search() then
    game.emit { type = "card", seat = seat, card = NAMES[card],
      text = game.name(seat) .. " plays " .. NAMES[card] .. "." }
  end
  if #state.trick == 4 then end_trick(state) end
end

function rules.act(state, seat, action)
  game.finish(seat)
  state.just_dealt = false
  if action.card then return play(state, seat, action.card) end
  state.bids[seat] = action.bid
  game.emit { type = "bid", seat = seat, bid = action.bid,
    text = ("%s bids %s."):format(game.name(seat), action.bid == NIL and "nil" or action.bid) }
end

function rules.resign() game.over(game.living()) end -- both partners have left

function rules.common_view(state)
  local players, teams = {}, {}
  for seat = 1, 4 do
    players[seat] = { name = game.name(seat), team = game.team(seat), bid = state.bids[seat],
      taken = state.taken[seat], cards = #state.hands[seat] }
  end
  for team = 1, 2 do
    teams[team] = { score = state.scores[team], bags = state.bags[team],
      last_hand = state.last_hand and state.last_hand[team] }
  end
  return { phase = is_bidding(state) and "bid" or "play", players = players, teams = teams,
    goal = game.options.goal, dealer = state.dealer, leader = state.leader,
    trick = names(state.trick), last = state.last, broken = state.broken }
end

function rules.view(state, seat)
  return { hand = seat and names(state.hands[seat]), cards = seat and state.hands[seat] }
end

local function estimate(hand) -- aces, guarded kings and high or long spades; nil with nothing high
  local lengths, tricks, is_safe = { 0, 0, 0, 0 }, 0, true
  for _, card in ipairs(hand) do lengths[SUIT[card]] = lengths[SUIT[card]] + 1 end
  for _, card in ipairs(hand) do
    local is_spade, above = SUIT[card] == SPADES, 14 - RANK[card]
    if above < math.min(lengths[SUIT[card]], is_spade and 4 or 2) then tricks = tricks + 1 end
    is_safe = is_safe and above > (is_spade and 4 or 1)
  end
  if is_safe and lengths[SPADES] < 4 then return NIL end
  return math.min(math.max(tricks + math.max(lengths[SPADES] - 3, 0), 1), 13)
end

local function pick(cards, sign) -- the highest, or with -1 the lowest; spades count as higher
  local function worth(card) return sign * (RANK[card] + (SUIT[card] == SPADES and 13 or 0)) end
  local best = cards[1]
  for _, card in ipairs(cards) do
    if worth(card) > worth(best) then best = card end
  end
  return best
end

function rules.choose(state, seat)
  if is_bidding(state) then return { bid = estimate(state.hands[seat]) } end
  local cards, partner = playable(state, seat), after(seat, 2)
  local best, holder = best_of(state)
  if state.bids[seat] == NIL then
    local losing = best and prefer(cards, function(card) return not beats(card, best) end)
    return { card = losing and not beats(losing[1], best) and pick(losing, 1) or pick(cards, -1) }
  elseif not best then
    local high = pick(prefer(cards, function(card) return RANK[card] == 14 end), 1)
    return { card = (RANK[high] == 14 or state.bids[partner] == NIL) and high or pick(cards, -1) }
  elseif holder == partner and state.bids[partner] ~= NIL then
    return { card = pick(cards, -1) }
  end
  return { card = pick(prefer(cards, function(card) return beats(card, best) end), -1) }
end

function rules.resample(state, seat)
  local hands, voids = {}, {}
  for step = 1, 3 do
    hands[step], voids[step] = state.hands[after(seat, step)], state.voids[after(seat, step)]
  end
  redeal(hands, voids, math.random)
end

function rules.evaluate(state, seat) -- a search plays on until the next deal
  local own, other = game.team(seat), 3 - game.team(seat)
  local function worth(team) return state.scores[team] - 10 * state.bags[team] end
  return state.just_dealt and worth(own) - worth(other) or nil
end

return rules
