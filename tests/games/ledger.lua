-- Tells of every order and every turn, with a sum that shows a replay which differs.
local rules = { mode = "simultaneous", seats = 2 }

function rules.setup(state)
  state.sum = 0
end

function rules.view(state)
  return { sum = state.sum }
end

function rules.act(state, _, action)
  state.sum = state.sum + action.n + math.random(6)
  game.emit({ type = "order", n = action.n, sum = state.sum })
end

function rules.end_round(state)
  game.emit({ type = "round", sum = state.sum })
end

return rules
