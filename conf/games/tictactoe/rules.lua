local rules = { mode = "sequential", seats = 2, perfect_information = true }
rules.help = "Mark a square in turn. Three in a line win; running out of time loses."
local MARKS = { "X", "O" }

function rules.setup(state)
  state.board = { { "", "", "" }, { "", "", "" }, { "", "", "" } }
  state.free = 9
end

function rules.view(state, seat)
  return { board = state.board, you_are = MARKS[seat] }
end

function rules.actions(state)
  local offers = {}
  for row = 1, 3 do
    for column = 1, 3 do
      if state.board[row][column] == "" then
        offers[#offers + 1] = {
          label = ("Row %d, column %d"):format(row, column),
          action = { row = row, column = column },
        }
      end
    end
  end
  return offers
end

local function has_line(b, mark)
  local function all(x, y, z) return x == mark and y == mark and z == mark end
  for i = 1, 3 do
    if all(b[i][1], b[i][2], b[i][3]) or all(b[1][i], b[2][i], b[3][i]) then
      return true
    end
  end
  return all(b[1][1], b[2][2], b[3][3]) or all(b[1][3], b[2][2], b[3][1])
end

function rules.act(state, seat, action)
  state.board[action.row][action.column] = MARKS[seat]
  state.free = state.free - 1
  game.emit { type = "mark", text = ("%s marks row %d, column %d.")
    :format(game.name(seat), action.row, action.column) }
  if has_line(state.board, MARKS[seat]) then
    game.over(seat)
  elseif state.free == 0 then
    game.over()
  end
  game.finish(seat)
end

function rules.timeout(_, seat) game.over(3 - seat) end
function rules.resign() game.over(game.living()) end

return rules
