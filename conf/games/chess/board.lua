-- Positions and their moves.
--
-- A position has a letter for each square, as in a FEN, or EMPTY. Square a1 is 21 and h8 is 98, so
-- a step off the board finds nil. It also has `white` (to move), the `castling` rights as in a FEN,
-- the `passed` square behind a pawn that has just moved two, the `quiet` half-moves since a capture
-- or a pawn's move, and the move's `number`. A move has `from`, `to` and perhaps a `promotion`.
local board = {}

local EMPTY = "."
local SQUARES, NAMES, NUMBERS = {}, {}, {}
for rank = 1, 8 do
  for file = 1, 8 do
    local square, name = 10 + 10 * rank + file, ("abcdefgh"):sub(file, file) .. rank
    SQUARES[#SQUARES + 1], NAMES[square], NUMBERS[name] = square, name, square
  end
end

local KINDS, IS_WHITE = {}, {}
for kind in ("pnbrqk"):gmatch(".") do
  for _, white in ipairs { true, false } do
    local piece = white and kind:upper() or kind
    KINDS[piece], IS_WHITE[piece] = kind, white
  end
end
local WHITE = { p = "P", n = "N", b = "B", r = "R", q = "Q", k = "K" }
local BLACK = { p = "p", n = "n", b = "b", r = "r", q = "q", k = "k" }

local AROUND = { 1, -1, 10, -10, 9, -9, 11, -11 }
local JUMPS = { 8, -8, 12, -12, 19, -19, 21, -21 }
local STEPS = { n = JUMPS, b = { 9, -9, 11, -11 }, r = { 1, -1, 10, -10 }, q = AROUND, k = AROUND }
local PROMOTIONS = { "q", "r", "b", "n" }

-- Each right to castle, with the squares of its king and rook.
local CASTLES = { K = { 25, 28 }, Q = { 25, 21 }, k = { 95, 98 }, q = { 95, 91 } }

board.EMPTY, board.SQUARES, board.NAMES, board.NUMBERS = EMPTY, SQUARES, NAMES, NUMBERS
board.KINDS, board.IS_WHITE, board.CASTLES = KINDS, IS_WHITE, CASTLES

function board.attacks(position, white, square)
  local own = white and WHITE or BLACK
  local behind = square + (white and -10 or 10)
  if position[behind - 1] == own.p or position[behind + 1] == own.p then return true end
  local knight, queen, king, rook, bishop = own.n, own.q, own.k, own.r, own.b
  for i = 1, 8 do
    local step = AROUND[i]
    local at = square + step
    if position[square + JUMPS[i]] == knight or position[at] == king then return true end
    while position[at] == EMPTY do at = at + step end
    if position[at] == queen or position[at] == (i <= 4 and rook or bishop) then return true end
  end
  return false
end

function board.find_king(position, white)
  local king = white and "K" or "k"
  for square = white and 21 or 98, white and 98 or 21, white and 1 or -1 do
    if position[square] == king then return square end
  end
end

function board.in_check(position)
  return board.attacks(position, not position.white, board.find_king(position, position.white))
end

local function add_pawn_move(moves, from, to)
  if to > 30 and to < 90 then
    moves[#moves + 1] = { from = from, to = to }
    return
  end
  for _, kind in ipairs(PROMOTIONS) do
    moves[#moves + 1] = { from = from, to = to, promotion = kind }
  end
end

local function add_pawn_moves(position, from, moves)
  local step = position.white and 10 or -10
  if position[from + step] == EMPTY then
    add_pawn_move(moves, from, from + step)
    if from // 10 == (position.white and 3 or 8) and position[from + 2 * step] == EMPTY then
      add_pawn_move(moves, from, from + 2 * step)
    end
  end
  for to = from + step - 1, from + step + 1, 2 do
    if IS_WHITE[position[to]] == not position.white or to == position.passed then
      add_pawn_move(moves, from, to)
    end
  end
end

local function add_piece_moves(position, from, kind, moves)
  for _, step in ipairs(STEPS[kind]) do
    local to = from + step
    while position[to] and IS_WHITE[position[to]] ~= position.white do
      moves[#moves + 1] = { from = from, to = to }
      if position[to] ~= EMPTY or kind == "n" or kind == "k" then break end
      to = to + step
    end
  end
end

local function add_castle(position, right, moves)
  if not position.castling:find(right, 1, true) then return end
  local king, rook = CASTLES[right][1], CASTLES[right][2]
  local step = rook > king and 1 or -1
  for square = king + step, rook - step, step do
    if position[square] ~= EMPTY then return end
  end
  if not board.in_check(position) and not board.attacks(position, not position.white, king + step) then
    moves[#moves + 1] = { from = king, to = king + 2 * step }
  end
end

--- The square of the piece that a move takes, or nil.
function board.captured(position, move)
  if move.to == position.passed and KINDS[position[move.from]] == "p" then
    return move.to + (position.white and -10 or 10)
  end
  return position[move.to] ~= EMPTY and move.to or nil
end

local function is_safe(position, move, king)
  local from, to = move.from, move.to
  local taken_at = board.captured(position, move) or to
  local piece, taken = position[from], position[taken_at]
  position[from], position[taken_at] = EMPTY, EMPTY
  position[to] = piece
  local safe = not board.attacks(position, not position.white, from == king and to or king)
  position[to] = EMPTY
  position[from], position[taken_at] = piece, taken
  return safe
end

--- All moves, even those that leave the king in check.
function board.tries(position)
  local moves = {}
  for _, from in ipairs(SQUARES) do
    local piece = position[from]
    if IS_WHITE[piece] == position.white then
      if KINDS[piece] == "p" then
        add_pawn_moves(position, from, moves)
      else
        add_piece_moves(position, from, KINDS[piece], moves)
      end
    end
  end
  add_castle(position, position.white and "K" or "k", moves)
  add_castle(position, position.white and "Q" or "q", moves)
  return moves
end

function board.moves(position)
  local legal, king = {}, board.find_king(position, position.white)
  for _, move in ipairs(board.tries(position)) do
    if is_safe(position, move, king) then legal[#legal + 1] = move end
  end
  return legal
end

--- Forgets the passed square unless a pawn can take there, so that like positions compare alike.
function board.settle_passed(position)
  local to, white = position.passed, position.white
  if not to then return end
  local beside = to + (white and -10 or 10)
  for from = beside - 1, beside + 1, 2 do
    if position[from] == (white and "P" or "p")
      and is_safe(position, { from = from, to = to }, board.find_king(position, white)) then
      return
    end
  end
  position.passed = nil
end

local function rights_after(castling, from, to)
  local kept = ""
  for i = 1, #castling do
    local right = castling:sub(i, i)
    local king, rook = CASTLES[right][1], CASTLES[right][2]
    if from ~= king and from ~= rook and to ~= rook then kept = kept .. right end
  end
  return kept
end

--- The position after a move, as a new one.
function board.after(position, move)
  local from, to, white = move.from, move.to, position.white
  local kind, taken_at = KINDS[position[from]], board.captured(position, move)
  local new = {
    white = not white,
    castling = rights_after(position.castling, from, to),
    passed = kind == "p" and math.abs(to - from) == 20 and (from + to) // 2 or nil,
    quiet = (kind == "p" or taken_at) and 0 or position.quiet + 1,
    number = position.number + (white and 0 or 1),
  }
  for square = 21, 98 do new[square] = position[square] end
  new[from], new[taken_at or to] = EMPTY, EMPTY
  new[to] = (white and WHITE or BLACK)[move.promotion or kind]
  if kind == "k" and math.abs(to - from) == 2 then
    local rook = to > from and from + 3 or from - 4
    new[rook], new[(from + to) // 2] = EMPTY, position[rook]
  end
  board.settle_passed(new)
  return new
end

--- Whether a side has the pieces to mate, even with the other's help.
function board.can_mate(position, white)
  local own, other, shades = { n = 0, b = 0 }, {}, {}
  for _, square in ipairs(SQUARES) do
    local kind = KINDS[position[square]]
    local side = IS_WHITE[position[square]] == white and own or other
    if kind then side[kind] = (side[kind] or 0) + 1 end
    if kind == "b" then shades[(square + square // 10) % 2] = true end
  end
  if own.p or own.r or own.q or own.n > 1 then return true end
  if own.n == 1 then return own.b > 0 or (other.p or other.n or other.b or other.r) ~= nil end
  return own.b > 0 and (shades[0] and shades[1] or other.p or other.n) ~= nil
end

return board
