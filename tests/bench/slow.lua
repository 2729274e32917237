-- Each round takes about a fifth of the default budget of steps.
return {
  mode = "simultaneous",
  end_round = function(state)
    local sum = 0
    for i = 1, 3300000 do
      sum = sum + i % 7
    end
    state.sum = sum
  end,
}
