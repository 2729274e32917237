-- Connect Four, to show a bank, an option that players choose, and a search bot.

---@type turnhost.Rules
local rules = {
  seats = 2,
  options = { columns = { default = 7, min = 4, max = 12 } },
  perfect_information = true,
  help = [[
Drop a disc into a column, in turn. It falls to the lowest free place.
Four of yours in a line win: across, down or diagonally. A full board is a draw.
If your time runs out, you lose.]],
}

local ROWS = 6
local COLOURS = { "Red", "Yellow" }
local DIRECTIONS = { { 1, 0 }, { 0, 1 }, { 1, 1 }, { 1, -1 } }

-- Made once, since a search asks for them at every move.
local DROPS = {}
for column = 1, 12 do
  DROPS[column] = { label = "Column " .. column, action = { column = column } }
end

-- Each column is a list of seats, from the bottom up.
function rules.setup(state)
  state.columns = {}
  for column = 1, game.options.columns do
    state.columns[column] = {}
  end
  state.free = ROWS * game.options.columns
end

function rules.view(state, seat)
  local board = {}
  for row = 1, ROWS do
    board[row] = {}
    for column, discs in ipairs(state.columns) do
      board[row][column] = (COLOURS[discs[ROWS + 1 - row]] or ""):sub(1, 1)
    end
  end
  return { board = board, last = state.last, line = state.line, you_are = COLOURS[seat] }
end

function rules.actions(state)
  local offers, count = {}, 0
  for column, discs in ipairs(state.columns) do
    if not discs[ROWS] then
      count = count + 1
      offers[count] = DROPS[column]
    end
  end
  return offers
end

--- How many of the seat's discs follow a place, in one direction.
---@return integer
local function run(columns, seat, column, height, across, up)
  local count = 0
  repeat
    count, column, height = count + 1, column + across, height + up
  until not columns[column] or columns[column][height] ~= seat
  return count - 1
end

--- The places of a line of four or more through a disc, with rows counted from the top; or nil.
---@return table[]?
local function find_line(columns, seat, column, height)
  for _, direction in ipairs(DIRECTIONS) do
    local across, up = direction[1], direction[2]
    local back = run(columns, seat, column, height, -across, -up)
    local on = run(columns, seat, column, height, across, up)
    if back + on >= 3 then
      local line = {}
      for step = -back, on do
        line[#line + 1] = { column = column + step * across, row = ROWS + 1 - height - step * up }
      end
      return line
    end
  end
end

function rules.act(state, seat, action)
  local columns, column = state.columns, action.column
  local height = #columns[column] + 1
  columns[column][height] = seat
  state.free, state.last = state.free - 1, column
  game.emit { type = "drop", seat = seat, column = column,
    text = game.name(seat) .. " drops a disc into column " .. column .. "." }
  local line = find_line(columns, seat, column, height)
  if line then
    state.line = line
    game.over(seat)
  elseif state.free == 0 then
    game.over()
  end
  game.finish(seat)
end

function rules.may_finish() return false end
function rules.timeout(_, seat) game.over(3 - seat) end
function rules.resign() game.over(game.living()) end

return rules
