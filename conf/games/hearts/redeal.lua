-- Deals the cards of some piles among them again, for a search. Cards are numbered by suit, from 1 to
-- 52. `voids` has a set for each pile, of the suits that it is known to lack; up to three may lack any.
-- `roll` is as math.random.

--- The piles' cards of each suit, in order, so that nothing is left of who had what.
local function gather(piles)
  local is_held, suits = {}, {}
  for _, pile in ipairs(piles) do
    for i = 1, #pile do is_held[pile[i]] = true end
  end
  for suit = 1, 4 do
    local cards = { suit = suit }
    for card = 13 * suit - 12, 13 * suit do
      if is_held[card] then cards[#cards + 1] = card end
    end
    suits[suit] = cards
  end
  return suits
end

--- One of the takers, by the room that each has. One that cannot spare the card gets it for sure.
local function draw(takers, room, left, roll)
  local places = 0
  for i = 1, #takers do
    local pile = takers[i]
    if room[pile] == left[pile] then return pile end
    places = places + room[pile]
  end
  local place = roll(places)
  for i = 1, #takers do
    place = place - room[takers[i]]
    if place <= 0 then return takers[i] end
  end
end

return function(piles, voids, roll)
  local suits, room, left = gather(piles), {}, {} -- left counts the cards that a pile could still get
  for pile = 1, #piles do room[pile], left[pile] = #piles[pile], 0 end
  for _, cards in ipairs(suits) do
    cards.takers = {}
    for pile = 1, #piles do
      if not voids[pile][cards.suit] then
        table.insert(cards.takers, pile)
        left[pile] = left[pile] + #cards
      end
    end
  end
  table.sort(suits, function(a, b) return #a.takers < #b.takers end)
  for _, cards in ipairs(suits) do
    local takers = cards.takers
    for i = 1, #cards do
      local pile = draw(takers, room, left, roll)
      piles[pile][room[pile]], room[pile] = cards[i], room[pile] - 1
      for j = 1, #takers do left[takers[j]] = left[takers[j]] - 1 end
    end
  end
end
