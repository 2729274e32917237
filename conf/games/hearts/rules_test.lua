test("three cards go to the left, unseen by the rest, and the two of clubs leads", function()
  local g = start { seats = 4, timer = { max_length = "1m" } }
  local first = g:view(1).hand[1]
  g:wait("1m")
  equal(g:events(2, "pass")[1].text:find(first, 1, true) ~= nil, true)
  equal(g:events(nil, "pass"), {})
  equal(g:actions(g:awaited()[1])[1].label, "2♣")
end)

test("whoever takes a trick leads, and all 26 go to the others", function()
  local g = start { seats = 4, options = { goal = 26 }, timer = { max_length = "1m" } }
  g:wait("1m")
  local leader = g:awaited()[1]
  local taker = (leader + 1) % 4 + 1
  g:set { hands = { { 2, 3 }, { 2, 3 }, { 2, 3 }, { 2, 3 } } }
  g:set(function(state) state.hands[taker], state.taken[taker] = { 12, 13 }, 26 end)
  g:wait("4m")
  equal(g:awaited(), { taker })
  g:wait("4m")
  equal({ g:winners(), g:result().seats[leader].score }, { { taker }, 26 })
  local shown = g:view().players[leader]
  equal({ shown.score, shown.taken, shown.last_hand }, { 26, 0, 26 })
end)
