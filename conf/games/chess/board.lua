-- Positions and their moves. A search makes millions of them, so both are plain numbers.
--
-- A side is 1 for White and -1 for Black, and a piece is its kind times its side. A position lists a
-- piece, or 0, for each square. Square a1 is 21 and h8 is 98, so a step off the board finds false or
-- nil. It also has:
--   side, check     who is to move, and whether they are in check
--   king, far_king  the square of their king, and of the other
--   castling        a bit for each right
--   passed          the square behind a pawn that has just moved two, if it can be taken there
--   quiet, number   the half-moves since a capture or a pawn's move, and the move's number
--   key             a hash of the pieces
-- A move is from + 100 * to + 10000 * the kind that a pawn becomes.
local board = {}

local PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = 1, 2, 3, 4, 5, 6
local SQUARES, NAMES, NUMBERS = {}, {}, {}
for rank = 1, 8 do
  for file = 1, 8 do
    local square, name = 10 + 10 * rank + file, ("abcdefgh"):sub(file, file) .. rank
    SQUARES[#SQUARES + 1], NAMES[square], NUMBERS[name] = square, name, square
  end
end

local AROUND = { 1, -1, 10, -10, 9, -9, 11, -11 } -- straight, and then slanting
local JUMPS = { 8, -8, 12, -12, 19, -19, 21, -21 }

-- For each right to castle: its bit, and the squares of its king and rook.
local CASTLES = { { 1, 25, 28 }, { 2, 25, 21 }, { 4, 95, 98 }, { 8, 95, 91 } }
local RIGHTS_AT = { [25] = 3, [28] = 1, [21] = 2, [95] = 12, [98] = 4, [91] = 8 }

board.PAWN, board.KNIGHT, board.BISHOP = PAWN, KNIGHT, BISHOP
board.ROOK, board.QUEEN, board.KING = ROOK, QUEEN, KING
board.SQUARES, board.NAMES, board.NUMBERS, board.CASTLES = SQUARES, NAMES, NUMBERS, CASTLES

--- The move's from, to and promotion, which may be 0.
function board.parts(move) return move % 100, move // 100 % 100, move // 10000 end

local function scramble(number)
  number = number * 0x9e3779b97f4a7c15
  number = (number ~ number >> 32) * 0xbf58476d1ce4e5b9
  return (number ~ number >> 29) >> 12
end

function board.put(position, square, piece)
  local old = position[square]
  position[square] = piece
  position.key = position.key ~ scramble(100 * old + square) ~ scramble(100 * piece + square)
end

function board.empty()
  local position = { key = 0, castling = 0 }
  for square = 1, 98 do position[square] = NAMES[square] and 0 or false end
  return position
end

--- The same for positions that count as a repetition.
function board.key(position)
  return position.key ~ scramble(1000 * (32 * (position.passed or 1) + 2 * position.castling)
    + position.side)
end

--- Whether a side attacks a square. If they are given, the squares `from` and `taken` count as empty,
--- and `to` as having a piece of the other side.
local function attacks(position, side, square, from, to, taken)
  local left, right = square - 10 * side - 1, square - 10 * side + 1
  if position[left] == side and left ~= to and left ~= taken
    or position[right] == side and right ~= to and right ~= taken then
    return true
  end
  local knight, queen, king = KNIGHT * side, QUEEN * side, KING * side
  for i = 1, 8 do
    local step, jump = AROUND[i], square + JUMPS[i]
    local at = square + step
    local piece = position[at]
    if piece == king or position[jump] == knight and jump ~= to then return true end
    while at ~= to and (piece == 0 or at == from or at == taken) do
      at = at + step
      piece = position[at]
    end
    if at ~= to and (piece == queen or piece == (i <= 4 and ROOK or BISHOP) * side) then return true end
  end
  return false
end
board.attacks = attacks

--- The squares of the pieces that shield their king, as keys; or nil.
local function find_pinned(position)
  local side, king, pinned = position.side, position.king, nil
  for i = 1, 8 do
    local step = AROUND[i]
    local shield = king + step
    while position[shield] == 0 do shield = shield + step end
    if position[shield] and position[shield] * side > 0 then
      local at = shield + step
      while position[at] == 0 do at = at + step end
      if position[at] == -QUEEN * side or position[at] == (i <= 4 and -ROOK or -BISHOP) * side then
        pinned = pinned or {}
        pinned[shield] = true
      end
    end
  end
  return pinned
end

local function can_take_in_passing(position, from, to)
  local side = position.side
  return not attacks(position, -side, position.king, from, to, to - 10 * side)
end

-- Each of these adds to the first `count` moves, and returns the new count.
local function add_pawn_move(moves, count, from, to)
  if to > 30 and to < 90 then
    moves[count + 1] = from + 100 * to
    return count + 1
  end
  for i = 1, 4 do moves[count + i] = from + 100 * to + 10000 * (KING - i) end
  return count + 4
end

local function add_pawn_moves(position, side, from, moves, count)
  local ahead = from + 10 * side
  if position[ahead] == 0 then
    count = add_pawn_move(moves, count, from, ahead)
    if from // 10 == (side == 1 and 3 or 8) and position[ahead + 10 * side] == 0 then
      count = add_pawn_move(moves, count, from, ahead + 10 * side)
    end
  end
  for to = ahead - 1, ahead + 1, 2 do
    local piece = position[to]
    if piece and piece * side < 0 then count = add_pawn_move(moves, count, from, to) end
  end
  return count
end

local function add_piece_moves(position, side, from, moves, count)
  local kind = position[from] * side
  local steps, slides = kind == KNIGHT and JUMPS or AROUND, kind ~= KNIGHT and kind ~= KING
  for i = kind == BISHOP and 5 or 1, kind == ROOK and 4 or 8 do
    local step = steps[i]
    local to = from + step
    local piece = position[to]
    while piece and piece * side <= 0 do
      count = count + 1
      moves[count] = from + 100 * to
      to = to + step
      piece = slides and piece == 0 and position[to]
    end
  end
  return count
end

local function add_castle(position, castle, moves, count)
  local king, rook = castle[2], castle[3]
  local step = rook > king and 1 or -1
  for square = king + step, rook - step, step do
    if position[square] ~= 0 then return count end
  end
  for square = king + step, king + 2 * step, step do
    if attacks(position, -position.side, square) then return count end
  end
  moves[count + 1] = king + 100 * (king + 2 * step)
  return count + 1
end

local function add_special_moves(position, moves, count)
  local side, passed = position.side, position.passed
  for i = side == 1 and 1 or 3, side == 1 and 2 or 4 do
    if not position.check and position.castling & 1 << i - 1 ~= 0 then
      count = add_castle(position, CASTLES[i], moves, count)
    end
  end
  for across = -1, passed and 1 or -2, 2 do
    local from = passed - 10 * side + across
    if position[from] == side and can_take_in_passing(position, from, passed) then
      count = add_pawn_move(moves, count, from, passed)
    end
  end
end

--- Takes out the moves after the first `kept` that leave the king in check, and returns the count.
local function keep_safe(position, moves, kept, count)
  local king = position.king
  for i = kept + 1, count do
    local move = moves[i]
    local from, to = move % 100, move // 100 % 100
    moves[i] = nil
    if not attacks(position, -position.side, from == king and to or king, from, to) then
      kept = kept + 1
      moves[kept] = move
    end
  end
  return kept
end

--- The legal moves; or with `any`, at least one of them if there is one.
function board.moves(position, any)
  local moves, count = {}, 0
  local side, king, check = position.side, position.king, position.check
  local pinned = not check and find_pinned(position)
  for from = side == 1 and 21 or 98, side == 1 and 98 or 21, side do
    local piece = position[from]
    if piece and piece * side > 0 then
      local before = count
      count = (piece == side and add_pawn_moves or add_piece_moves)(position, side, from, moves, count)
      if check or from == king or pinned and pinned[from] then
        count = keep_safe(position, moves, before, count)
      end
      if any and count > 0 then return moves end
    end
  end
  add_special_moves(position, moves, count)
  return moves
end

--- The kind of the piece that a move takes, or 0.
function board.captured(position, move)
  local to, side = move // 100 % 100, position.side
  return to == position.passed and position[move % 100] == side and PAWN or -side * position[to]
end

--- Keeps the passed square only if a pawn can take there, so that like positions compare alike.
function board.set_passed(position, square)
  position.passed = nil
  for across = -1, square and 1 or -2, 2 do
    local from = square - 10 * position.side + across
    if position[from] == position.side and can_take_in_passing(position, from, square) then
      position.passed = square
    end
  end
end

function board.play(position, move)
  local from, to, promotion = move % 100, move // 100 % 100, move // 10000
  local side, put = position.side, board.put
  local kind = position[from] * side
  position.quiet = (kind == PAWN or position[to] ~= 0) and 0 or position.quiet + 1
  if kind == PAWN and to == position.passed then put(position, to - 10 * side, 0) end
  put(position, from, 0)
  put(position, to, (promotion > 0 and promotion or kind) * side)
  if kind == KING and (to - from == 2 or from - to == 2) then
    put(position, to > from and from + 3 or from - 4, 0)
    put(position, (from + to) // 2, ROOK * side)
  end
  if position.castling ~= 0 then
    position.castling = position.castling & ~((RIGHTS_AT[from] or 0) | (RIGHTS_AT[to] or 0))
  end
  position.king, position.far_king = position.far_king, kind == KING and to or position.king
  position.side, position.number = -side, position.number + (side == 1 and 0 or 1)
  position.check = attacks(position, side, position.king)
  board.set_passed(position, kind == PAWN and to - from == 20 * side and to - 10 * side)
end

--- The position after a move, as a new one.
function board.after(position, move)
  local new = table.move(position, 1, 98, 1, {
    side = position.side, king = position.king, far_king = position.far_king, key = position.key,
    castling = position.castling, passed = position.passed, quiet = position.quiet,
    number = position.number,
  })
  board.play(new, move)
  return new
end

--- Whether a side has the pieces to mate, even with the other's help.
function board.can_mate(position, side)
  for square = side == 1 and 21 or 98, side == 1 and 98 or 21, side do
    local kind = (position[square] or 0) * side
    if kind == PAWN or kind == ROOK or kind == QUEEN then return true end
  end
  local counts, shades = { [KNIGHT] = 0 }, {}
  for _, square in ipairs(SQUARES) do
    local kind = position[square] * side -- the other side's are negative
    counts[kind] = (counts[kind] or 0) + 1
    if math.abs(kind) == BISHOP then shades[(square + square // 10) % 2] = true end
  end
  local can_block = counts[-PAWN] or counts[-KNIGHT]
  if counts[KNIGHT] > 0 then
    return (counts[KNIGHT] > 1 or counts[BISHOP] or can_block or counts[-BISHOP] or counts[-ROOK]) ~= nil
  end
  return (counts[BISHOP] and (shades[0] and shades[1] or can_block)) ~= nil
end

return board
