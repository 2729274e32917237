-- Spoils: everybody bids a card from a hidden hand for the prize on the table. The highest takes
-- it; those who tie for it bid again, while the others wait.

---@type turnhost.Rules
local rules = {
  mode = "simultaneous",
  seats = { 2, 5 },
  options = { hand = { default = 5, min = 1, max = 8 } },
}

local function next_prize(state)
  state.prize, state.bidders, state.tied = math.random(10), {}, false
  for _, seat in ipairs(game.living()) do
    state.bidders[seat] = #state.hands[seat] > 0 or nil
  end
end

function rules.setup(state)
  state.deck, state.hands, state.scores, state.bids = {}, {}, {}, {}
  for card = 0, 39 do
    state.deck[card + 1] = card % 5 + 1
  end
  game.shuffle(state.deck)
end

function rules.seat(state, seat)
  state.hands[seat], state.scores[seat] = {}, 0
  for i = 1, game.options.hand do
    state.hands[seat][i] = table.remove(state.deck)
  end
  table.sort(state.hands[seat])
  game.emit({ type = "dealt", text = "You are dealt " .. table.concat(state.hands[seat], ", ") .. "." }, seat)
end

rules.start = next_prize

function rules.awaits(state, seat)
  return state.bidders[seat]
end

function rules.view(state, seat)
  local players = {}
  for other, hand in pairs(state.hands) do
    players[#players + 1] = { name = game.name(other), cards = #hand, score = state.scores[other] }
  end
  local hand = state.hands[seat]
  return { prize = state.prize, phase = state.tied and "tie-break" or "bidding", players = players,
    your_hand = hand, your_bid = hand and hand[state.bids[seat]] }
end

function rules.actions(state, seat)
  local offers, hand = {}, state.hands[seat]
  for i, card in ipairs(hand) do
    if card ~= hand[i - 1] then
      offers[#offers + 1] = { label = "Bid " .. card, action = { place = i } }
    end
  end
  return offers
end

function rules.act(state, seat, action)
  state.bids[seat] = action.place
  game.finish(seat)
end

local function highest(values)
  local best, seats = -1, {}
  for seat, value in pairs(values) do
    if game.is_alive(seat) and value >= best then
      seats = value == best and seats or {}
      best, seats[#seats + 1] = value, seat
    end
  end
  return seats
end

function rules.end_round(state)
  local bids = {}
  for seat in pairs(state.bidders) do
    bids[seat] = table.remove(state.hands[seat], state.bids[seat] or 1)
    game.emit { type = "bid", text = ("%s bids %d."):format(game.name(seat), bids[seat]) }
  end
  local best = highest(bids)
  state.bids, state.bidders, state.tied = {}, {}, true
  for _, seat in ipairs(best) do
    state.bidders[seat] = #best > 1 and #state.hands[seat] > 0 or nil
  end
  if #best == 1 then
    state.scores[best[1]] = state.scores[best[1]] + state.prize
    game.emit { type = "won", text = ("%s takes %d."):format(game.name(best[1]), state.prize) }
  end
  if next(state.bidders) == nil then
    next_prize(state)
  end
  if next(state.bidders) == nil then
    game.over(highest(state.scores))
  end
end

return rules
