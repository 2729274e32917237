-- What # and the list functions give must follow from a table's contents alone.

local function value_of(expression)
  local script = "return { setup = function(state) state.value = (function() " .. expression ..
    " end)() end }"
  return start { ruleset = "t", script = { t = script } }:state().value
end

test("# keeps its place in an expression, and stays as it is in strings and comments", function()
  equal(value_of [====[
    local t = { 1, 2, 3 } -- it's #
    --[=[ ]] " ]=]
    return { #t + 1, -#t, 2 ^ #t, #t .. "#", #"a\"#", #[==[#]]]==], #{ t, t }, '\\', #t == 3 }]====],
    { 4, -3, 8, "3#", 3, 3, 2, "\\", true })
end)

test("a table with holes has one length, whatever else is or was in it", function()
  equal(value_of [[
    local lengths = {}
    for names = 0, 40 do
      local t = {}
      for i = 1, names do t["k" .. i] = true end
      t[1], t[2], t[4], t[8] = 1, 2, 4, 8
      for i = 1, names, 2 do t["k" .. i] = nil end
      t[6] = 6
      lengths[#t .. " " .. select("#", table.unpack(t))] = true
    end
    return lengths]], { ["8 8"] = true })
end)

test("unpack still passes on nils among arguments", function()
  equal(value_of "return select('#', table.unpack { 1, nil, 3 })", 3)
end)

test("insert and remove agree with a string that is edited alike", function()
  equal(value_of [[
    local list, model = {}, ""
    for _ = 1, 2000 do
      local place, letter = math.random(#model + 1), string.char(math.random(97, 122))
      local deed = math.random(4)
      if deed == 1 then
        table.insert(list, letter)
        model = model .. letter
      elseif deed == 2 then
        table.insert(list, place, letter)
        model = model:sub(1, place - 1) .. letter .. model:sub(place)
      else
        place = deed == 3 and place or nil
        local at = place or #model
        assert((table.remove(list, place) or "") == model:sub(at, at))
        model = model:sub(1, math.max(at - 1, 0)) .. model:sub(at + 1)
      end
      assert(table.concat(list) == model)
    end
    return { pcall(table.insert, list, #list + 2, "x") == false, pcall(table.remove, list, -5) == false }]],
    { true, true })
end)
