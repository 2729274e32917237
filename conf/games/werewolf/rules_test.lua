local WOLF, SEER, DOCTOR = 1, 2, 3

-- The first night awaits whoever was dealt a role, so a quiet night and day pass first.
local function at_night(roles)
  roles = roles or { "wolf", "seer", "doctor", "villager", "villager" }
  local g = start { seats = #roles, timer = { max_length = "1m" } }
  g:set { roles = roles }
  g:wait("90s")
  return g
end

local function night(g, picks)
  for seat, target in pairs(picks) do g:act(seat, { target = target }) end
  g:wait("30s")
end

local function vote(g, targets)
  for seat, target in pairs(targets) do g:act(seat, { target = target }) end
end

test("every size has a seer, a doctor, and one to three wolves", function()
  for seats, wolves in pairs { [5] = 1, [6] = 1, [7] = 2, [11] = 2, [12] = 3, [16] = 3 } do
    local counts = {}
    for _, role in pairs(start { seats = seats }:state().roles) do
      counts[role] = (counts[role] or 0) + 1
    end
    equal(counts, { wolf = wolves, seer = 1, doctor = 1, villager = seats - wolves - 2 })
  end
end)

test("the night lasts its full length, and then the victim is shown", function()
  local g = at_night()
  equal(g:awaited(), { WOLF, SEER, DOCTOR })
  vote(g, { 4, WOLF, 5 })
  g:wait("29s")
  equal(g:view().phase, "night")
  g:wait("1s")
  equal(g:view().players[4], { seat = 4, name = "Player 4", alive = false, fate = "killed",
    role = "villager" })
  equal(g:view(SEER).players[WOLF].is_wolf, true)
  equal(g:view(5).players[WOLF], { seat = WOLF, name = "Player 1", alive = true })
end)

test("the doctor saves a victim, but not twice running", function()
  local g = at_night()
  night(g, { [WOLF] = 4, [DOCTOR] = 4 })
  equal(g:view().players[4].alive, true)
  g:wait("1m")
  g:refusal(DOCTOR, { target = 4 })
end)

test("a tie banishes nobody, and the village wins with its dead", function()
  local g = at_night()
  night(g, { [WOLF] = 5 })
  vote(g, { 2, 1, 1, 2 })
  equal(g:view().phase, "night")
  night(g, {})
  vote(g, { 2, 1, 1, 0 })
  equal(g:winners(), { 2, 3, 4, 5 })
end)

test("the wolves win when they are as many as the rest", function()
  local g = at_night()
  night(g, { [WOLF] = 5 })
  vote(g, { 4, 4, 4, 1 })
  night(g, { [WOLF] = SEER })
  equal(g:winners(), { WOLF })
end)

test("at night only the wolves and the dead speak", function()
  local g = at_night { "wolf", "seer", "doctor", "wolf", "villager", "villager", "villager" }
  local wolves = { name = "wolves", seats = { 1, 4 } }
  equal({ g:channels(4), g:channels(5) }, { { wolves }, {} })
  night(g, { [WOLF] = 5, [4] = 6 })
  equal(g:channels(4), { { name = "village" }, wolves })
  equal(g:channels(5), { { name = "dead", seats = { 5 } } })
end)
