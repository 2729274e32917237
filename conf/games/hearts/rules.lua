-- Hearts, to show a phase, tricks, scores, and a search bot that cannot see the other hands.
local bot = require "bot"

---@type turnhost.Rules
local rules = { seats = 4, options = { goal = { default = 100, min = 1, max = 1000 } } }
rules.help = [[
Take as few points as you can: each heart is 1, and the queen of spades is 13.
First pass three cards: to the left, to the right, across, and in every fourth hand not at all.
The two of clubs leads. Follow suit if you can. The highest of that suit takes the trick, and leads.
Unless you must, you cannot play points to the first trick, or lead a heart before one has fallen.
Take all 26, and the others get them instead. When somebody reaches the goal, the lowest wins.]]

local HEARTS, QUEEN_OF_SPADES, PASSES = 4, 37, { 1, 3, 2, 0 }
local DECK, NAMES, SUIT, POINTS, OFFERS = {}, {}, {}, {}, {}
for card = 1, 52 do -- from the two of clubs to the ace of hearts
  local rank, suit = (card - 1) % 13 + 2, (card - 1) // 13 + 1
  DECK[card], SUIT[card], POINTS[card] = card, suit, card == QUEEN_OF_SPADES and 13 or suit // 4
  NAMES[card] = (({ "J", "Q", "K", "A" })[rank - 10] or rank) .. ({ "♣", "♦", "♠", "♥" })[suit]
  OFFERS[card] = { label = NAMES[card], action = { card = card } }
end

local function prefer(cards, fits) -- whoever has none that fit may play any
  local kept = {}
  for _, card in ipairs(cards) do
    if fits(card) then kept[#kept + 1] = card end
  end
  return kept[1] and kept or cards
end

local function names(cards)
  local list = {}
  for i, card in ipairs(cards) do list[i] = NAMES[card] end
  return list
end

local function begin_play(state)
  state.passed = nil
  for seat, hand in ipairs(state.hands) do
    table.sort(hand)
    if hand[1] == 1 then game.put_next(game.actor_of(seat)) end
  end
end

local function deal(state)
  local deck, hands = game.shuffle { table.unpack(DECK) }, {}
  for seat = 1, 4 do
    hands[seat] = { table.unpack(deck, 13 * seat - 12, 13 * seat) }
    table.sort(hands[seat])
  end
  state.hands, state.trick, state.taken, state.broken = hands, {}, { 0, 0, 0, 0 }, false
  state.voids = { {}, {}, {}, {} } -- the suits that each seat has shown to lack
  state.pass, state.deals = PASSES[state.deals % 4 + 1], state.deals + 1
  state.passed, state.received, state.just_dealt = { {}, {}, {}, {} }, nil, true
  if state.pass > 0 then game.ask { 1, 2, 3, 4 } else begin_play(state) end
end

function rules.start(state)
  state.scores, state.deals = { 0, 0, 0, 0 }, 0
  deal(state)
end

function rules.answered(state)
  state.received = {}
  for seat, cards in ipairs(state.passed) do
    local to = (seat + state.pass - 1) % 4 + 1
    table.move(cards, 1, 3, #state.hands[to] + 1, state.hands[to])
    state.received[to] = cards
    game.emit({ type = "pass", text = "You get " .. table.concat(names(cards), " ") .. "." }, to)
  end
  begin_play(state)
end

function rules.common_view(state)
  local players = {}
  for seat, score in ipairs(state.scores) do
    players[seat] = { name = game.name(seat), score = score, taken = state.taken[seat],
      last_hand = state.last_hand and state.last_hand[seat] }
  end
  return { players = players, trick = names(state.trick), leader = state.leader, last = state.last,
    pass = state.passed and ({ "left", "across", "right" })[state.pass], goal = game.options.goal }
end

function rules.view(state, seat)
  local passed = seat and state.passed and names(state.passed[seat])
  return seat and { hand = names(state.hands[seat]), passed = passed,
    received = names(state.received and state.received[seat] or {}) }
end

function rules.actions(state, seat)
  local cards, led, offers = state.hands[seat], SUIT[state.trick[1]], {}
  local is_first = not state.passed and #cards == 13
  if led then
    cards = prefer(cards, function(card) return SUIT[card] == led end)
  elseif is_first then
    cards = { cards[1] }
  elseif not state.passed and not state.broken then
    cards = prefer(cards, function(card) return SUIT[card] ~= HEARTS end)
  end
  if is_first then cards = prefer(cards, function(card) return POINTS[card] == 0 end) end
  for i, card in ipairs(cards) do offers[i] = OFFERS[card] end
  return offers
end

local function end_game(state)
  local ranks, winners = { 1, 1, 1, 1 }, {}
  for seat, score in ipairs(state.scores) do
    for _, other in ipairs(state.scores) do
      if other < score then ranks[seat] = ranks[seat] + 1 end
    end
    if ranks[seat] == 1 then winners[#winners + 1] = seat end
  end
  game.over(winners, { scores = state.scores, ranks = ranks })
end

local function end_hand(state)
  local took_all, points, lines = math.max(table.unpack(state.taken)) == 26, {}, {}
  for seat, taken in ipairs(state.taken) do
    points[seat] = took_all and 26 - taken or taken
    state.scores[seat] = state.scores[seat] + points[seat]
    lines[seat] = game.name(seat) .. " " .. points[seat]
  end
  state.last_hand, state.taken = points, { 0, 0, 0, 0 }
  game.emit { type = "hand", text = (took_all and "One player took all 26. " or "")
    .. "The hand is over: " .. table.concat(lines, ", ") .. "." }
  if math.max(table.unpack(state.scores)) < game.options.goal then return deal(state) end
  end_game(state)
end

local function end_trick(state)
  local trick, best, points = state.trick, 1, 0
  for i, card in ipairs(trick) do
    if SUIT[card] == SUIT[trick[1]] and card > trick[best] then best = i end
    points = points + POINTS[card]
  end
  local taker = (state.leader + best - 2) % 4 + 1
  state.trick, state.taken[taker] = {}, state.taken[taker] + points
  if not game.is_search() then
    state.last = { cards = names(trick), leader = state.leader, taker = taker }
    game.emit { type = "trick", text = ("%s takes the trick, with %d point%s.")
      :format(game.name(taker), points, points == 1 and "" or "s") }
  end
  if state.hands[taker][1] then game.put_next(game.actor_of(taker)) else end_hand(state) end
end

function rules.act(state, seat, action)
  local hand, card = state.hands[seat], action.card
  local pile = state.passed and state.passed[seat] or state.trick
  for i = #hand, 1, -1 do
    if hand[i] == card then table.remove(hand, i) end
  end
  pile[#pile + 1], state.just_dealt = card, false
  if not state.passed or #pile == 3 then game.finish(seat) end
  if state.passed and #pile == 3 then
    local text = "You pass " .. table.concat(names(pile), " ") .. "."
    game.emit({ type = "passed", seat = seat, text = text }, seat)
  end
  if state.passed then return end
  if #pile == 1 then state.leader = seat end
  state.broken = state.broken or SUIT[card] == HEARTS
  if SUIT[card] ~= SUIT[pile[1]] then state.voids[seat][SUIT[pile[1]]] = true end
  if not game.is_search() then
    game.emit { type = "card", seat = seat,
      text = game.name(seat) .. " plays " .. NAMES[card] .. "." }
  end
  if #pile == 4 then end_trick(state) end
end

function rules.may_finish() return false end
function rules.timeout(state, seat) -- plays, or passes, the first cards that it may
  for _ = 1, state.passed and 3 - #state.passed[seat] or 1 do
    rules.act(state, seat, rules.actions(state, seat)[1].action)
  end
end

function rules.resign(state) -- three cannot play on; several may be out at once
  local worst = math.max(game.options.goal, table.unpack(state.scores)) + 1
  for seat = 1, 4 do state.scores[seat] = game.is_alive(seat) and state.scores[seat] or worst end
  end_game(state)
end

function rules.migrate(state) state.voids = state.voids or { {}, {}, {}, {} } end
function rules.choose(state, seat) return bot.choose(state, rules.actions(state, seat)) end
rules.resample, rules.evaluate = bot.resample, bot.evaluate

return rules
