local function drop(g, ...)
  for _, column in ipairs { ... } do
    g:act(g:awaited()[1], { column = column })
  end
end

test("four in a diagonal win", function()
  local g = start()
  drop(g, 1, 2, 2, 3, 3, 4, 3, 4, 4, 7)
  equal(g:winners(), nil)
  drop(g, 4)
  equal(g:winners(), { 1 })
  equal(g:view().line[4], { column = 4, row = 3 })
end)

test("a full column takes no more, and nobody can pass", function()
  local g = start { options = { columns = 9 } }
  drop(g, 9, 9, 9, 9, 9, 9)
  equal(#g:actions(1), 8)
  g:refusal(1, { column = 9 })
  g:refusal(1)
end)

test("a full board is a draw", function()
  local g = start()
  g:set { free = 1 }
  drop(g, 1)
  equal(g:winners(), {})
end)

test("an empty bank loses", function()
  local g = start { timer = { type = "bank", initial = "1m", increment = "2s" } }
  g:wait("20s")
  drop(g, 4)
  equal(g:time_left(1), 42000)
  g:wait("1m")
  equal({ g:winners(), g:result().reason }, { { 1 }, "timeout" })
end)

test("the search bot blocks three in a row", function()
  local g = start { seats = 1, bots = 1, bot = { type = "search", playouts = 200 } }
  g:set(function(state) state.columns[2] = { 1, 1 } end)
  drop(g, 2)
  equal(g:view().last, 2)
end)
