-- A seat can act for ever, and can never finish.
return {
  mode = "simultaneous",
  perfect_information = true,
  setup = function(state) state.count = 0 end,
  actions = function() return { { label = "Again", action = { again = true } } } end,
  may_finish = function() return false end,
  act = function(state) state.count = state.count + 1 end,
}
