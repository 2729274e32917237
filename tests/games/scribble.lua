-- Writes values of every kind at random places in its state, which grows and shrinks.
local VALUES = { true, false, 0, -7, 1 << 53, 0.5, 2.0, "", "word", ("long"):rep(90) }
local KEYS = { 1, 2, 3, -1, "a", "b", "1" }

local function pick(list)
  return list[math.random(#list)]
end

local function wander(node)
  for _ = 1, math.random(0, 4) do
    local child = node[pick(KEYS)]
    node = type(child) == "table" and child or node
  end
  return node
end

return {
  mode = "simultaneous",
  act = function(state, _, action)
    local deed = math.random(10)
    local value = deed < 5 and {} or deed == 5 and wander(state) or pick(VALUES)
    wander(state)[pick(KEYS)] = value
    if action.refused then
      game.refuse("That is taken back.")
    end
  end,
}
