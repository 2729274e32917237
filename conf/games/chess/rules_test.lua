local board = require "board"
local notation = require "notation"

local function perft(position, depth)
  local moves = board.moves(position)
  if depth == 1 then return #moves end
  local count = 0
  for _, move in ipairs(moves) do count = count + perft(board.after(position, move), depth - 1) end
  return count
end

-- The usual six positions, with a depth and its published count.
for number, case in ipairs {
  { notation.START, 3, 8902 },
  { "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 3, 97862 },
  { "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 4, 43238 },
  { "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 3, 9467 },
  { "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 3, 62379 },
  { "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 3, 89890 },
} do
  test("perft of position " .. number, function() equal(perft(notation.read(case[1]), case[2]), case[3]) end)
end

local function play(g, moves)
  for san in moves:gmatch("%S+") do
    local seat, action = g:awaited()[1], nil
    for _, offer in ipairs(g:actions(seat)) do
      if offer.label == san then action = offer.action end
    end
    g:act(seat, assert(action, san .. " is not on offer"))
  end
  return g
end

test("a mate wins, and is shown", function()
  local g = play(start(), "f3 e5 g4 Qh4#")
  local view = g:view()
  equal(g:winners(), { 2 })
  equal({ view.pgn, view.check, view.last }, { "1. f3 e5 2. g4 Qh4# 0-1", "e1", { from = "d8", to = "h4" } })
end)

test("Black begins if the setup says so", function()
  local g = play(start { setup = " 4k3/8/8/8/8/8/p7/4K2R  b KQkq - 0 7\r\n" }, "a1=Q+ Kd2")
  equal(g:view().pgn, '[SetUp "1"]\n[FEN "4k3/8/8/8/8/8/p7/4K2R b K - 0 7"]\n\n7... a1=Q+ 8. Kd2 *')
end)

test("each kind of draw ends the game", function()
  for ending, case in pairs {
    stalemate = { "7k/8/8/6Q1/8/8/8/K7 w", "Qg6" },
    ["insufficient material"] = { "7k/8/8/8/8/8/r7/KB6 w", "Kxa2" },
    repetition = { notation.START, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8" },
    ["the fifty-move rule"] = { "7k/8/8/8/8/8/R7/K7 w - - 99 80", "Rb2" },
  } do
    local g = play(start { setup = case[1] }, case[2])
    equal({ g:view().ending, g:winners() }, { ending, {} })
  end
end)

test("a fallen flag loses, unless the other cannot mate", function()
  for side, ranks in pairs { w = { 1, 1 }, b = { 1, 2 } } do
    local g = start { setup = "7k/8/8/8/8/8/R7/K7 " .. side, timer = { type = "bank", initial = "1m" } }
    g:wait("1m")
    equal({ g:result().seats[1].rank, g:result().seats[2].rank }, ranks)
  end
end)

test("a bad setup is refused with the reason", function()
  for fen, phrase in pairs {
    ["8/8/8 w"] = "eight ranks",
    ["7k/8/8/8/8/8/8/K8 w"] = "Rank 1",
    ["8/8/8/8/8/8/R7/K7 w"] = "one king",
    ["P6k/8/8/8/8/8/8/K7 w"] = "No pawn",
    ["R6k/8/8/8/8/8/8/K7 w"] = "cannot be in check",
    ["7k/8/8/8/8/8/R7/K7 x"] = "w or b",
    ["7k/8/8/8/8/8/R7/K7 w - - 1e9 1"] = "two counts",
    ["7k/8/8/8/8/8/8/K7 w"] = "over already",
  } do
    local _, problem = pcall(start, { setup = fen })
    assert(tostring(problem):find(phrase, 1, true), fen)
  end
end)

test("the bot takes a mate in one", function()
  equal(play(start { seats = 1, bots = 1, setup = "r5k1/8/8/8/8/8/1P3PPP/6K1 w" }, "b3"):winners(), { 2 })
end)
