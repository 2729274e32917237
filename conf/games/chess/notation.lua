-- Reading and writing positions (FEN), moves (SAN) and games (PGN).
local board = require "board"
local notation = { START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1" }

local EMPTY, KINDS, NAMES = board.EMPTY, board.KINDS, board.NAMES

local function split(text, pattern)
  local parts = {}
  for part in text:gmatch(pattern) do parts[#parts + 1] = part end
  return parts
end

local function read_squares(position, text)
  local ranks = split(text, "[^/]+")
  if #ranks ~= 8 then return "A FEN has eight ranks, with / between them." end
  for index, rank in ipairs(ranks) do
    local letters = rank:gsub("[1-8]", function(count) return EMPTY:rep(tonumber(count)) end)
    if #letters ~= 8 or rank:find("[^1-8pnbrqkPNBRQK]") then
      return ("Rank %d needs eight squares, in the letters pnbrqk and digits."):format(9 - index)
    end
    for file = 1, 8 do position[100 - 10 * index + file] = letters:sub(file, file) end
  end
end

--- Keeps only the rights, to castle and to take in passing, that the pieces bear out.
local function read_rights(position, castling, passed)
  position.castling = ("KQkq"):gsub(".", function(right)
    local squares, white = board.CASTLES[right], board.IS_WHITE[right]
    local holds = castling:find(right, 1, true) and position[squares[1]] == (white and "K" or "k")
      and position[squares[2]] == (white and "R" or "r")
    return holds and right or ""
  end)
  local square, step = board.NUMBERS[passed], position.white and 10 or -10
  if square and square // 10 == (position.white and 7 or 4) and position[square] == EMPTY
    and position[square + step] == EMPTY and position[square - step] == (position.white and "p" or "P") then
    position.passed = square
    board.settle_passed(position)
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
  local position = { white = side == "w", quiet = read_count(fields[5] or "0"),
    number = read_count(fields[6] or "1") }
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
    if KINDS[position[20 + file]] == "p" or KINDS[position[90 + file]] == "p" then
      return nil, "No pawn can be on the first or last rank."
    end
  end
  if board.attacks(position, position.white, board.find_king(position, not position.white)) then
    return nil, "The side that is not to move cannot be in check."
  end
  position.number = math.max(position.number, 1)
  read_rights(position, castling, passed)
  return position
end

--- The part of a FEN that counts for a repetition.
function notation.key(position)
  local ranks = {}
  for index = 1, 8 do
    local letters = table.concat(position, "", 101 - 10 * index, 108 - 10 * index)
    ranks[index] = letters:gsub("%.+", string.len)
  end
  return table.concat({ table.concat(ranks, "/"), position.white and "w" or "b",
    position.castling == "" and "-" or position.castling, NAMES[position.passed] or "-" }, " ")
end

function notation.fen(position)
  return ("%s %d %d"):format(notation.key(position), position.quiet, position.number)
end

--- As much of the move's first square as tells it from a like piece's move.
local function origin(position, move, moves)
  local rivals, same_file, same_rank = false, false, false
  for _, other in ipairs(moves) do
    if other.to == move.to and other.from ~= move.from and position[other.from] == position[move.from] then
      rivals = true
      same_file = same_file or other.from % 10 == move.from % 10
      same_rank = same_rank or other.from // 10 == move.from // 10
    end
  end
  local name = NAMES[move.from]
  if not rivals then return "" end
  return not same_file and name:sub(1, 1) or not same_rank and name:sub(2) or name
end

--- One of the position's legal moves, as in "Nbxd7+".
function notation.san(position, move, moves)
  local kind, takes = KINDS[position[move.from]], board.captured(position, move) and "x" or ""
  local after = board.after(position, move)
  local ending = not board.in_check(after) and "" or board.moves(after)[1] and "+" or "#"
  if kind == "k" and math.abs(move.to - move.from) == 2 then
    return (move.to > move.from and "O-O" or "O-O-O") .. ending
  elseif kind == "p" then
    return NAMES[move.from]:sub(1, #takes) .. takes .. NAMES[move.to]
      .. (move.promotion and "=" .. move.promotion:upper() or "") .. ending
  end
  return kind:upper() .. origin(position, move, moves) .. takes .. NAMES[move.to] .. ending
end

--- What a move adds to a game's text.
function notation.numbered(position, san, is_first)
  local number = position.white and position.number .. ". " or is_first and position.number .. "... "
  return (number or "") .. san .. " "
end

function notation.pgn(start, text, result)
  local tags = start == notation.START and "" or ('[SetUp "1"]\n[FEN "%s"]\n\n'):format(start)
  return tags .. text .. (result or "*")
end

return notation
