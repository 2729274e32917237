-- How well White stands, in hundredths of a pawn: the pieces, and where each of them is.
local board = require "board"

local PAWN, KNIGHT, BISHOP, ROOK, QUEEN = board.PAWN, board.KNIGHT, board.BISHOP, board.ROOK, board.QUEEN

-- What the pieces count towards the middle game, which begins with 24.
local PHASES, OPENING = { 0, 1, 1, 2, 4, 0 }, 24

--- A white piece's worth in the middle game, and in the ending. Both coordinates are from 0.
local function worth(kind, file, rank)
  local across, up = math.min(file, 7 - file), math.min(rank, 7 - rank) -- 3 in the centre
  local is_home = rank == 0 and 1 or 0
  if kind == PAWN then
    local centre = across == 3 and 12 * math.min(rank, 3) - 20 or across == 2 and 3 * rank - 4 or 0
    return 90 + centre + rank * rank * rank // 4, 105 + rank * rank * rank // 2
  elseif kind == KNIGHT then
    return 285 + 10 * across + 7 * math.min(rank, 4) - 8 * is_home, 280 + 8 * (across + up)
  elseif kind == BISHOP then
    return 325 + 4 * math.min(across, 2) + 4 * up - 14 * is_home, 310 + 4 * (across + up)
  elseif kind == ROOK then
    return 470 + 4 * across + (rank == 6 and 20 or 0), 530 + (rank == 6 and 10 or 0)
  elseif kind == QUEEN then
    return 960 + 2 * across, 960 + 5 * (across + up)
  end
  return (across == 1 and 35 or across == 0 and 20 or 0) - 25 * rank, 11 * (across + up)
end

-- By 100 * piece + square. Each has three numbers in one, so that a single sum adds up all of them.
local WORTHS = {}
for kind = 1, 6 do
  for _, square in ipairs(board.SQUARES) do
    local file, rank = square % 10 - 1, square // 10 - 2
    for side = -1, 1, 2 do
      local middle, ending = worth(kind, file, side == 1 and rank or 7 - rank)
      WORTHS[100 * kind * side + square] = side * ((middle << 32) + (ending << 8)) + PHASES[kind]
    end
  end
end

--- To mate with few pieces, the king has to come near.
local function nearness(position)
  local a, b = position.king, position.far_king
  return 14 - math.abs(a % 10 - b % 10) - math.abs(a // 10 - b // 10)
end

return function(position)
  local sum, worths = 0, WORTHS
  for square = 21, 98 do
    local piece = position[square]
    if piece and piece ~= 0 then sum = sum + worths[100 * piece + square] end
  end
  local phase, middle = math.min(sum & 255, OPENING), (sum + (1 << 31)) // (1 << 32)
  local ending = (sum - (middle << 32)) // 256
  if phase <= 8 and math.abs(ending) > 400 then
    ending = ending + (ending > 0 and 8 or -8) * nearness(position)
  end
  -- It fades as the fifty-move rule comes nearer.
  return ((middle * phase + ending * (OPENING - phase)) / OPENING + 8 * position.side)
    * (1 - position.quiet / 300)
end
