-- Chess, whose plain bot is a two-ply alpha-beta with the rules' own evaluation.
local board = require "board"
local evaluate = require "evaluation"
local notation = require "notation"
local rules = require "chess"

local MATE = 1e6

local function search(position, depth, alpha, beta)
  local moves, best = board.moves(position, depth == 0), nil
  if not moves[1] then return position.check and -MATE - depth or 0 end
  if depth == 0 then return position.side * evaluate(position) end
  for _, move in ipairs(depth == 2 and game.shuffle(moves) or moves) do
    local value = -search(board.after(position, move), depth - 1, -beta, -alpha)
    if value > alpha then alpha, best = value, move end
    if alpha >= beta then break end
  end
  return alpha, best
end

function rules.choose(state)
  local from, to, promotion = board.parts(select(2, search(state.position, 2, -math.huge, math.huge)))
  return { from = board.NAMES[from], to = board.NAMES[to],
    promotion = promotion > 0 and notation.LETTERS[-promotion] or nil }
end

return rules
