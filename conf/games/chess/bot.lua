-- A beginner's opponent: it mates in one, takes what is free, and sees what it would lose next.
local board = require "board"

local WORTH = { [0] = 0, 100, 300, 320, 500, 900, 2000 }
local MATE = 100000

--- The most that the side to move wins by one capture and the answer to it.
local function best_capture(position, moves)
  local best = 0
  for _, move in ipairs(moves) do
    local from, to = board.parts(move)
    local gain = WORTH[board.captured(position, move)]
    if gain > best and board.attacks(position, -position.side, to, from, to) then
      gain = gain - WORTH[math.abs(position[from])]
    end
    best = math.max(best, gain)
  end
  return best
end

local function off_centre(square)
  return math.abs(square % 10 - 4.5) + math.abs(square // 10 - 5.5)
end

local function judge(position, move)
  local from, to, promotion = board.parts(move)
  local after, kind = board.after(position, move), math.abs(position[from])
  local replies = board.moves(after)
  if not replies[1] then return after.check and MATE or -50 end
  local placing = 4 * (off_centre(from) - off_centre(to))
  if kind == board.KING then placing = math.abs(to - from) == 2 and 30 or -10 end
  if kind == board.PAWN then placing = math.max(placing, 0) + position.number // 4 end
  return WORTH[board.captured(position, move)] + WORTH[promotion]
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
