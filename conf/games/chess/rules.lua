-- Chess, to show modules, a setup, and rules that help a search. Seat 1 has White.
local board = require "board"
local choose_move = require "bot"
local evaluate = require "evaluation"
local notation = require "notation"

---@type turnhost.Rules
local rules = {
  version = "1",
  seats = 2,
  perfect_information = true,
  help = [[
Drag a piece, or tap it and then its square. To castle, move the king two squares.
Checkmate wins. The game is drawn at once by stalemate, by too few pieces to mate, by a
position's third appearance, and by fifty moves each with no capture and no pawn's move.
If your time runs out you lose, unless your opponent has too few pieces to mate.
To begin from another position, give its FEN as the game's setup.]],
}

local COLOURS = { "White", "Black" }
local WINS = { "1-0", "0-1" }
local LONGEST_FEN = 200
local NAMES, NUMBERS = board.NAMES, board.NUMBERS
local WORTH = { 1, 3, 3, 5, 9, 0 } -- in a trade; a king takes only what is free

--- How a position ends the game, or nil.
local function find_ending(position, appearances)
  if not board.moves(position, true)[1] then return position.check and "checkmate" or "stalemate" end
  if not board.can_mate(position, 1) and not board.can_mate(position, -1) then
    return "insufficient material"
  end
  if appearances >= 3 then return "repetition" end
  if position.quiet >= 100 then return "the fifty-move rule" end
end

local function end_game(state, ending, winner)
  state.ending, state.result = ending, WINS[winner] or "1/2-1/2"
  game.emit { type = "ending", ending = ending,
    text = (winner and COLOURS[winner] .. " wins by " or "Drawn by ") .. ending .. "." }
  game.over(winner or {}, not winner and { ranks = { 1, 1 } } or nil)
end

local function action_of(move)
  local action = { from = NAMES[move % 100], to = NAMES[move // 100 % 100] }
  if move >= 10000 then action.promotion = notation.LETTERS[-(move // 10000)] end
  return action
end

local function move_of(action)
  local promotion = action.promotion and -notation.PIECES[action.promotion] or 0
  return NUMBERS[action.from] + 100 * NUMBERS[action.to] + 10000 * promotion
end

function rules.check_setup(setup, seat)
  if seat then return "Players bring nothing to chess." end
  if type(setup) ~= "string" or #setup > LONGEST_FEN then
    return "The setup is a position, written as a FEN."
  end
  local position, problem = notation.read(setup)
  local ending = position and find_ending(position, 1)
  return problem or ending and "That game is over already, by " .. ending .. "."
end

function rules.setup(state)
  local position = notation.read(game.setup() or notation.START)
  state.position, state.start = position, notation.fen(position)
  state.text, state.seen = "", { [board.key(position)] = 1 }
end

function rules.seat(_, seat) game.add_actor { name = COLOURS[seat], seat = seat } end

function rules.start(state)
  if state.position.side == -1 then game.put_next(game.actor_of(2)) end
end

function rules.view(state)
  local position = state.position
  return {
    fen = notation.fen(position),
    last = state.last,
    check = position.check and NAMES[position.king] or nil,
    ending = state.ending,
    pgn = notation.pgn(state.start, state.text, state.result),
  }
end

--- Tells a search of a move that wins something at once, and which of those to try first.
local function weigh(offer, position, move)
  local from, to, promotion = board.parts(move)
  local gain = (WORTH[board.captured(position, move)] or 0) + (promotion == board.QUEEN and 8 or 0)
  local stake = WORTH[position[from] * position.side]
  if gain >= stake or not board.attacks(position, -position.side, to, from, to) then
    offer.sharp, offer.weight = true, 10 * gain - stake
  end
end

function rules.actions(state)
  local position, offers, is_search = state.position, {}, game.is_search()
  local moves = board.moves(position)
  for index = 1, #moves do
    local move = moves[index]
    local offer = { action = action_of(move) }
    if not is_search then
      offer.label = notation.san(position, move, moves)
    elseif move // 10000 == board.QUEEN or move < 10000 and position[move // 100] ~= 0 then
      weigh(offer, position, move)
    end
    offers[index] = offer
  end
  return offers
end

local function record(state, seat, action)
  local san = notation.san(state.position, move_of(action), board.moves(state.position))
  state.text = state.text .. notation.numbered(state.position, san, state.text == "")
  state.last = { from = action.from, to = action.to }
  game.emit { type = "move", seat = seat, san = san, text = game.name(seat) .. " plays " .. san .. "." }
end

function rules.act(state, seat, action)
  local position = state.position
  if not game.is_search() then record(state, seat, action) end
  board.play(position, move_of(action))
  if position.quiet == 0 then state.seen = {} end

  local key = board.key(position)
  state.seen[key] = (state.seen[key] or 0) + 1

  local ending = find_ending(position, state.seen[key])
  if ending then end_game(state, ending, ending == "checkmate" and seat or nil) end
  game.finish(seat)
end

function rules.evaluate(state, seat) -- a check has to be answered first
  if state.position.check then return nil end
  return seat == 1 and evaluate(state.position) or -evaluate(state.position)
end

function rules.choose(state) return action_of(choose_move(state.position)) end
function rules.may_finish() return false end

function rules.resign(state, seat, reason)
  if reason ~= "timeout" then
    end_game(state, "resignation", 3 - seat)
  elseif board.can_mate(state.position, seat == 2 and 1 or -1) then
    end_game(state, "timeout", 3 - seat)
  else
    end_game(state, "timeout against insufficient material")
  end
end

function rules.timeout(state, seat) rules.resign(state, seat, "timeout") end

return rules
