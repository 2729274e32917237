-- Two seats pass in turn for ever, and each event names its player.
return {
  mode = "sequential",
  seats = 2,
  act = function(_, seat)
    game.emit { type = "pass", text = game.name(seat) .. " passes." }
    game.finish(seat)
  end,
}
