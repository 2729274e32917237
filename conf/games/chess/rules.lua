-- Chess, to show modules, a setup, and a bot of one's own. Seat 1 has White.
local board = require "board"
local choose_move = require "bot"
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

--- How a position ends the game, or nil.
local function find_ending(position, appearances)
  if not board.moves(position)[1] then return board.in_check(position) and "checkmate" or "stalemate" end
  if not board.can_mate(position, true) and not board.can_mate(position, false) then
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
  return { from = board.NAMES[move.from], to = board.NAMES[move.to], promotion = move.promotion }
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
  state.start = notation.fen(position)
  state.fen, state.text, state.seen = state.start, "", { [notation.key(position)] = 1 }
end

function rules.seat(_, seat) game.add_actor { name = COLOURS[seat], seat = seat } end

function rules.start(state)
  if not notation.read(state.fen).white then game.put_next(game.actor_of(2)) end
end

function rules.view(state)
  local position = notation.read(state.fen)
  return {
    fen = state.fen,
    last = state.last,
    check = board.in_check(position) and board.NAMES[board.find_king(position, position.white)] or nil,
    ending = state.ending,
    pgn = notation.pgn(state.start, state.text, state.result),
  }
end

function rules.actions(state)
  local position, offers = notation.read(state.fen), {}
  local moves = board.moves(position)
  for index, move in ipairs(moves) do
    offers[index] = { label = notation.san(position, move, moves), action = action_of(move) }
  end
  return offers
end

function rules.act(state, seat, action)
  local position = notation.read(state.fen)
  local move = { from = board.NUMBERS[action.from], to = board.NUMBERS[action.to],
    promotion = action.promotion }
  local san, after = notation.san(position, move, board.moves(position)), board.after(position, move)
  local key = notation.key(after)
  if after.quiet == 0 then state.seen = {} end
  state.seen[key] = (state.seen[key] or 0) + 1
  state.text = state.text .. notation.numbered(position, san, state.text == "")
  state.fen, state.last = notation.fen(after), { from = action.from, to = action.to }
  game.emit { type = "move", seat = seat, san = san, text = game.name(seat) .. " plays " .. san .. "." }

  local ending = find_ending(after, state.seen[key])
  if ending then end_game(state, ending, ending == "checkmate" and seat or nil) end
  game.finish(seat)
end

function rules.choose(state) return action_of(choose_move(notation.read(state.fen))) end
function rules.may_finish() return false end

function rules.resign(state, seat, reason)
  if reason ~= "timeout" then
    end_game(state, "resignation", 3 - seat)
  elseif board.can_mate(notation.read(state.fen), seat == 2) then
    end_game(state, "timeout", 3 - seat)
  else
    end_game(state, "timeout against insufficient material")
  end
end

function rules.timeout(state, seat) rules.resign(state, seat, "timeout") end

return rules
