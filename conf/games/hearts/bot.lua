-- The plain bot, and what a search needs.
local redeal = require "redeal"
local bot = {}

-- How bad each card is to hold: the queen of spades most, and then those that could take it.
local QUEEN_OF_SPADES, SUIT, DANGER = 37, {}, {}
for card = 1, 52 do
  SUIT[card] = (card - 1) // 13 + 1
  DANGER[card] = (card - 1) % 13 + (SUIT[card] == 4 and 2 or card >= QUEEN_OF_SPADES and 10 or 0)
end
DANGER[QUEEN_OF_SPADES] = 50

-- The plain bot gets rid of its worst card whenever that cannot take the trick.
function bot.choose(state, offers)
  local trick, to_beat, chosen, best = state.trick, 0, nil, -math.huge
  for _, card in ipairs(trick) do
    if SUIT[card] == SUIT[trick[1]] then to_beat = math.max(to_beat, card) end
  end
  for _, offer in ipairs(offers) do
    local card = offer.action.card
    local is_safe = state.passed or trick[1] and (SUIT[card] ~= SUIT[trick[1]] or card < to_beat)
    local takes_it_anyway = trick[3] and card ~= QUEEN_OF_SPADES
    local merit = is_safe and 100 + DANGER[card] or takes_it_anyway and DANGER[card] or -DANGER[card]
    if merit > best then chosen, best = offer.action, merit end
  end
  return chosen
end

-- The seat knows where the cards are that it has passed, and which suits the others lack.
function bot.resample(state, seat)
  local to, known, piles, voids = (seat + state.pass - 1) % 4 + 1, {}, {}, {}
  local hand = state.hands[to]
  for _, card in ipairs(state.received and state.received[to] or {}) do
    for i = #hand, 1, -1 do
      if hand[i] == card then known[#known + 1] = table.remove(hand, i) end
    end
  end
  for other = 1, 4 do
    for _, pile in ipairs { state.hands[other], state.passed and state.passed[other] } do
      if other ~= seat then piles[#piles + 1], voids[#piles + 1] = pile, state.voids[other] end
    end
  end
  redeal(piles, voids, math.random)
  table.move(known, 1, #known, #hand + 1, hand)
end

function bot.evaluate(state, seat) -- a search plays on until the next deal
  local a, b, c, d = table.unpack(state.scores)
  return state.just_dealt and (a + b + c + d) / 4 - state.scores[seat] or nil
end

return bot
