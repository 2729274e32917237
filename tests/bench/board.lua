-- A view of 20,000 cells and 1 MB, in which each move changes one cell.
local rules = { mode = "sequential", seats = 2 }

function rules.setup(state)
  state.cells = {}
  for place = 0, 19999 do
    state.cells[place + 1] = { x = place % 200, y = place // 200, terrain = "grassland", owner = 0 }
  end
end

function rules.view(state)
  return { cells = state.cells }
end

function rules.act(state, seat, action)
  state.cells[action.cell].owner = seat
  game.finish(seat)
end

return rules
