-- The peers' duel, as an author would write it: two seats strike in turn.
local rules = { mode = "sequential", seats = 2 }

function rules.setup(state)
  state.hp = { 1000000, 1000000 }
end

function rules.view(state)
  return { hp = state.hp }
end

function rules.actions()
  return { { label = "Attack", action = { type = "attack" } } }
end

function rules.act(state, seat)
  state.hp[3 - seat] = state.hp[3 - seat] - 1
  game.finish(seat)
end

return rules
