-- Reading and writing positions (FEN), moves (SAN) and games (PGN).
local board = require "board"
local notation = { START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1" }

local NAMES, PAWN, KING = board.NAMES, board.PAWN, board.KING
local RIGHTS = "KQkq"
local LETTERS, PIECES = {}, {}
for piece = -KING, KING do
  local letter = ("kqrbnp.PNBRQK"):sub(piece + KING + 1, piece + KING + 1)
  LETTERS[piece], PIECES[letter] = letter, piece
end
notation.LETTERS, notation.PIECES = LETTERS, PIECES

local function split(text, pattern)
  local parts = {}
  for part in text:gmatch(pattern) do parts[#parts + 1] = part end
  return parts
end

local function read_squares(position, text)
  local ranks = split(text, "[^/]+")
  if #ranks ~= 8 then return "A FEN has eight ranks, with / between them." end
  for index, rank in ipairs(ranks) do
    local letters = rank:gsub("[1-8]", function(count) return ("."):rep(tonumber(count)) end)
    if #letters ~= 8 or rank:find("[^1-8pnbrqkPNBRQK]") then
      return ("Rank %d needs eight squares, in the letters pnbrqk and digits."):format(9 - index)
    end
    for file = 1, 8 do
      local square, piece = 100 - 10 * index + file, PIECES[letters:sub(file, file)]
      board.put(position, square, piece)
      if piece == KING * position.side then position.king = square end
      if piece == -KING * position.side then position.far_king = square end
    end
  end
end

--- Keeps only the rights, to castle and to take in passing, that the pieces bear out.
local function read_rights(position, castling, passed)
  for i, castle in ipairs(board.CASTLES) do
    local side = i <= 2 and 1 or -1
    if castling:find(RIGHTS:sub(i, i), 1, true) and position[castle[2]] == KING * side
      and position[castle[3]] == board.ROOK * side then
      position.castling = position.castling | castle[1]
    end
  end
  local square, side = board.NUMBERS[passed], position.side
  if square and square // 10 == (side == 1 and 7 or 4) and position[square] == 0
    and position[square + 10 * side] == 0 and position[square - 10 * side] == -PAWN * side then
    board.set_passed(position, square)
  end
end

local function read_count(text)
  return #text <= 4 and text:find("^%d+$") and tonumber(text)
end

--- A position; or nil, and what is wrong. The fields after the first may be left out.
function notation.read(fen)
  local fields = split(fen, "%S+")
  local placing, side = fields[1] or "", (fields[2] or "w"):lower()
  local castling, passed = fields[3] or "-", (fields[4] or "-"):lower()
  local position = board.empty()
  position.side = side == "w" and 1 or -1
  position.quiet, position.number = read_count(fields[5] or "0"), read_count(fields[6] or "1")
  local problem = read_squares(position, placing)
  if problem then return nil, problem end
  if side ~= "w" and side ~= "b" then return nil, "The side to move is w or b." end
  if castling ~= "-" and castling:find("[^KQkq]") then
    return nil, "The rights to castle are - or some of KQkq."
  end
  if passed ~= "-" and not board.NUMBERS[passed] then return nil, "The en passant field is - or a square." end
  if not position.quiet or not position.number or #fields > 6 then
    return nil, "A FEN ends with two counts of moves, each below 10,000."
  end
  if #split(placing, "K") ~= 1 or #split(placing, "k") ~= 1 then return nil, "Each side needs one king." end
  for file = 1, 8 do
    if math.abs(position[20 + file]) == PAWN or math.abs(position[90 + file]) == PAWN then
      return nil, "No pawn can be on the first or last rank."
    end
  end
  if board.attacks(position, position.side, position.far_king) then
    return nil, "The side that is not to move cannot be in check."
  end
  position.number = math.max(position.number, 1)
  position.check = board.attacks(position, -position.side, position.king)
  read_rights(position, castling, passed)
  return position
end

function notation.fen(position)
  local ranks, rights = {}, ""
  for index = 1, 8 do
    local letters = {}
    for file = 1, 8 do letters[file] = LETTERS[position[100 - 10 * index + file]] end
    ranks[index] = table.concat(letters):gsub("%.+", string.len)
  end
  for i, castle in ipairs(board.CASTLES) do
    if position.castling & castle[1] ~= 0 then rights = rights .. RIGHTS:sub(i, i) end
  end
  return ("%s %s %s %s %d %d"):format(table.concat(ranks, "/"), position.side == 1 and "w" or "b",
    rights == "" and "-" or rights, NAMES[position.passed] or "-", position.quiet, position.number)
end

--- As much of the move's first square as tells it from a like piece's move.
local function origin(position, from, to, moves)
  local rivals, same_file, same_rank = false, false, false
  for _, move in ipairs(moves) do
    local other, target = board.parts(move)
    if target == to and other ~= from and position[other] == position[from] then
      rivals = true
      same_file = same_file or other % 10 == from % 10
      same_rank = same_rank or other // 10 == from // 10
    end
  end
  local name = NAMES[from]
  if not rivals then return "" end
  return not same_file and name:sub(1, 1) or not same_rank and name:sub(2) or name
end

--- One of the position's legal moves, as in "Nbxd7+".
function notation.san(position, move, moves)
  local from, to, promotion = board.parts(move)
  local kind, takes = math.abs(position[from]), board.captured(position, move) > 0 and "x" or ""
  local after = board.after(position, move)
  local ending = not after.check and "" or board.moves(after, true)[1] and "+" or "#"
  if kind == KING and math.abs(to - from) == 2 then
    return (to > from and "O-O" or "O-O-O") .. ending
  elseif kind == PAWN then
    return NAMES[from]:sub(1, #takes) .. takes .. NAMES[to]
      .. (promotion > 0 and "=" .. LETTERS[promotion] or "") .. ending
  end
  return LETTERS[kind] .. origin(position, from, to, moves) .. takes .. NAMES[to] .. ending
end

--- What a move adds to a game's text.
function notation.numbered(position, san, is_first)
  local number = position.side == 1 and position.number .. ". " or is_first and position.number .. "... "
  return (number or "") .. san .. " "
end

function notation.pgn(start, text, result)
  local tags = start == notation.START and "" or ('[SetUp "1"]\n[FEN "%s"]\n\n'):format(start)
  return tags .. text .. (result or "*")
end

return notation
