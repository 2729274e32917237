--- A game in which seat 1, with everybody at 10, has rolled a 2 and made a claim.
local function claim(number)
  local g = start { seats = 3, timer = { max_length = "60s" } }
  g:set { die = 2, places = { 10, 10, 10 } }
  g:act(1, { type = "claim", number = number })
  return g
end

test("only the roller sees the die", function()
  local g = claim(5)
  equal({ g:view(1).die, g:view(2).die, g:view().die }, { 2 })
end)

test("the others have ten seconds, and then the claim stands", function()
  local g = claim(5)
  equal({ g:awaited(), g:time_left(2) }, { { 2, 3 }, 10000 })
  g:wait("10s")
  equal(g:state().places, { 15, 10, 10 })
  equal({ g:awaited(), g:time_left(2) }, { { 2 }, 60000 })
end)

test("the first challenge decides", function()
  local g = claim(5)
  g:act(3, { type = "challenge" })
  equal(g:state().places, { 5, 10, 11 })
  equal(g:events(nil, "move")[1].text:match("moves.*"), "moves back by 5, to 5.")
  g = claim(2)
  g:act(3, { type = "challenge" })
  equal(g:state().places, { 12, 10, 8 })
end)

test("a coin is spent once, in or out of turn", function()
  local g = claim(5)
  g:act(1, { type = "coin" })
  g:refusal(1, { type = "coin" })
  equal({ g:state().places[1], g:awaited() }, { 11, { 2, 3 } })
end)

test("the goal wins, and the rest are ranked by their places", function()
  local g = claim(6)
  g:set { places = { 14, 3, 9 } }
  g:finish(2)
  g:finish(3)
  local seats = g:result().seats
  equal({ seats[1].rank, seats[2].rank, seats[3].rank }, { 1, 3, 2 })
end)
