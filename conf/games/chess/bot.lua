-- A beginner's opponent: it mates in one, takes what is free, and sees what it would lose next.
local board = require "board"

local WORTH = { p = 100, n = 300, b = 320, r = 500, q = 900, k = 2000 }
local MATE = 100000

local function worth_at(position, square)
  return square and WORTH[board.KINDS[position[square]]] or 0
end

--- The most that the side to move wins by one capture and the answer to it.
local function best_capture(position, moves)
  local best = 0
  for _, move in ipairs(moves) do
    local gain = worth_at(position, board.captured(position, move))
    if gain > best and board.attacks(board.after(position, move), not position.white, move.to) then
      gain = gain - worth_at(position, move.from)
    end
    best = math.max(best, gain)
  end
  return best
end

local function off_centre(square)
  return math.abs(square % 10 - 4.5) + math.abs(square // 10 - 5.5)
end

local function judge(position, move)
  local after, kind = board.after(position, move), board.KINDS[position[move.from]]
  local replies = board.moves(after)
  if not replies[1] then return board.in_check(after) and MATE or -50 end
  local placing = 4 * (off_centre(move.from) - off_centre(move.to))
  if kind == "k" then placing = math.abs(move.to - move.from) == 2 and 30 or -10 end
  if kind == "p" then placing = math.max(placing, 0) + position.number // 4 end
  return worth_at(position, board.captured(position, move)) + (WORTH[move.promotion] or 0)
    - best_capture(after, replies) + placing - #replies // 2
end

return function(position)
  local chosen, best = nil, -math.huge
  for _, move in ipairs(board.moves(position)) do
    local score = judge(position, move) + math.random(10)
    if score > best then chosen, best = move, score end
  end
  return chosen
end
