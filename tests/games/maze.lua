-- A game tree that follows from a number, for comparing searches with minimax. A move may be made in
-- two steps, or be followed by another of the same seat. Many orders of moves lead to one position.
local rules = { seats = 2, perfect_information = true, options = { number = 1, evaluates = false } }
local DEPTH = 7

local function draw(position, depth, salt, count)
  local x = (((game.options.number * 1009 + position) * 31 + depth) * 31 + salt) * 0x9e3779b97f4a7c15
  return ((x ~ x >> 29) * 0xbf58476d1ce4e5b9 >> 40) % count
end

local function steps(position, depth) return 1 + draw(position, depth, 1, 3) end

--- The winner, 0 for a draw, or nil.
local function ending(position, depth)
  return (depth == DEPTH or depth > 2 and draw(position, depth, 2, 8) == 0)
    and draw(position, depth, 3, 3) or nil
end

local function goes_again(position, depth) return draw(position, depth, 4, 4) == 0 end

--- For the seat that has just moved there: 1, 0 or -1.
local function minimax(position, depth, seat)
  local winner = ending(position, depth)
  if winner then return winner == seat and 1 or winner == 0 and 0 or -1 end
  local mover, best = goes_again(position, depth) and seat or 3 - seat, -1
  for step = 1, steps(position, depth) do
    best = math.max(best, minimax(position + step, depth + 1, mover))
  end
  return mover == seat and best or -best
end

function rules.setup(state) state.position, state.depth = 0, 0 end

function rules.view(state, seat)
  local values = {}
  for step = 1, seat and not game.is_over() and steps(state.position, state.depth) or 0 do
    values[step] = minimax(state.position + step, state.depth + 1, seat)
  end
  return { values = values }
end

function rules.actions(state, _, prefix)
  local offers, count = {}, steps(state.position, state.depth)
  local is_split = count == 3 and draw(state.position, state.depth, 5, 2) == 0
  for step = prefix and 2 or 1, is_split and not prefix and 1 or count do
    offers[#offers + 1] = { label = "Step", action = { step = step, far = prefix and true },
      sharp = draw(state.position + step, state.depth, 6, 3) == 0, weight = 1 + step % 2 }
  end
  if is_split and not prefix then offers[2] = { label = "Far", action = { far = true }, complete = false } end
  return offers
end

function rules.act(state, seat, action)
  state.position, state.depth = state.position + action.step, state.depth + 1
  local winner = ending(state.position, state.depth)
  if winner then game.over(winner > 0 and winner or {}) end
  if not goes_again(state.position, state.depth) then game.finish(seat) end
end

function rules.may_finish() return false end

-- It is noise, so only the ends of the game can tell the moves apart.
function rules.evaluate(state, seat)
  return game.options.evaluates and draw(state.position, state.depth, 6 + seat, 100) or nil
end

return rules
