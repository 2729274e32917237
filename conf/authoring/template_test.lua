-- Run these with: turnhostctl test @NAME@

test("banking the goal wins", function()
  local g = start { seats = 2, options = { goal = 20 } }
  g:set { scores = { 15, 0 }, at_stake = 5 }
  g:act(1, { type = "bank" })
  equal(g:winners(), { 1 })
end)

test("a roll is told to everybody, and is not for one who is waiting", function()
  local g = start { seats = 2 }
  g:refusal(2, { type = "roll" })
  g:act(1, { type = "roll" })
  equal(#g:events(2, "roll"), 1)
end)

test("when the time is up, what is at stake is banked", function()
  local g = start { seats = 2, timer = { max_length = "1m" } }
  g:set { at_stake = 7 }
  g:wait("1m")
  equal(g:view(1).players[1].score, 7)
  equal(g:awaited(), { 2 })
end)
