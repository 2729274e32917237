local TWO_OF_DIAMONDS, ACE_OF_DIAMONDS, TWO_OF_CLUBS, TWO_OF_SPADES = 1, 13, 14, 40

-- Plays the last trick of a hand, which seat 1 takes.
local function finish_hand(changes)
  local g = start { seats = 4 }
  changes.hands = { { ACE_OF_DIAMONDS }, { 2 }, { 3 }, { 4 } }
  g:set(changes)
  for seat = 1, 4 do g:act(seat, g:actions(seat)[1].action) end
  return g
end

test("the seat after the dealer bids first, and then leads", function()
  local g = start { seats = 4 }
  for seat = 1, 4 do g:act(seat, { bid = 3 }) end
  equal({ g:view().phase, g:awaited() }, { "play", { 1 } })
  equal({ #g:view(2).hand, g:view().hand }, { 13 })
end)

test("a suit is followed, spades are not led unbroken, and a trump wins", function()
  local g = start { seats = 4 }
  g:set { bids = { 1, 1, 1, 1 }, hands = { { ACE_OF_DIAMONDS, 52 }, { TWO_OF_DIAMONDS, 51 },
    { TWO_OF_CLUBS, TWO_OF_SPADES }, { 26, 50 } } }
  g:refusal(1, { card = 52 })
  g:act(1, { card = ACE_OF_DIAMONDS })
  g:refusal(2, { card = 51 })
  g:act(2, { card = TWO_OF_DIAMONDS })
  g:act(3, { card = TWO_OF_SPADES })
  g:act(4, { card = 26 })
  equal({ g:view().last.taker, g:awaited() }, { 3, { 3 } })
end)

test("a bid that is made scores with its bags, and one that is not costs as much", function()
  local g = finish_hand { bids = { 3, 4, 3, 2 }, taken = { 4, 3, 3, 2 } }
  equal(g:state().scores, { 62, -60 })
  equal({ g:state().bags, g:awaited() }, { { 2, 0 }, { 2 } })
end)

test("the tenth bag costs 100", function()
  local g = finish_hand { bids = { 3, 3, 3, 2 }, taken = { 4, 3, 3, 2 }, bags = { 9, 0 } }
  equal({ g:state().scores, g:state().bags }, { { -38, 50 }, { 1, 0 } })
end)

test("a nil wins or loses 100, and its tricks do not help the partner", function()
  local g = finish_hand { bids = { 0, 0, 5, 8 }, taken = { 0, 0, 4, 8 } }
  equal(g:state().scores, { -100 - 50 + 1, 100 + 80 })
end)

test("partners win together", function()
  local g = finish_hand { bids = { 3, 3, 3, 2 }, taken = { 4, 3, 3, 2 }, scores = { 450, 450 } }
  equal(g:winners(), { 1, 3 })
end)

test("a bot plays on for a partner who leaves, until the other leaves too", function()
  local g = start { seats = 4 }
  g:resign(1)
  equal({ g:awaited(), g:winners() }, { { 2 } })
  g:resign(3)
  equal(g:winners(), { 2, 4 })
end)

test("a new deal keeps each pile's size and the suits that it lacks", function()
  local redeal, seed = require "redeal", 1
  local function draw(count)
    seed = seed * 16807 % 2147483647
    return seed % count + 1
  end
  for _ = 1, 300 do
    local piles, voids, sizes, cards = { {}, {}, {} }, {}, {}, {}
    for pile = 1, 3 do voids[pile] = { draw(2) == 1, draw(2) == 1, draw(2) == 1, draw(2) == 1 } end
    for card = 1, 52 do
      local pile = draw(3)
      if not voids[pile][(card - 1) // 13 + 1] and draw(2) == 1 then
        table.insert(piles[pile], card)
        table.insert(cards, card)
      end
    end
    for pile = 1, 3 do sizes[pile] = #piles[pile] end
    redeal(piles, voids, draw)

    local dealt = {}
    for pile = 1, 3 do
      equal(#piles[pile], sizes[pile])
      for _, card in ipairs(piles[pile]) do
        equal(voids[pile][(card - 1) // 13 + 1], false)
        table.insert(dealt, card)
      end
    end
    table.sort(dealt)
    equal(dealt, cards)
  end
end)
