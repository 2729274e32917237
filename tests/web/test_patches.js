// The server's patches, applied by another implementation of RFC 6902.
import assert from "node:assert/strict";
import { once } from "node:events";
import test from "node:test";
import { Daemon, post, require, until } from "./harness.js";

const { applyPatch } = require("fast-json-patch");
const WebSocket = require("ws");

const MOVES = 300;

// Each move changes the view at random. Keys move between its two parts, and may be in both.
const SCRIPT = `
local rules = { mode = "sequential", seats = 1 }
local keys = { "a", "b/c", "~", "", "é", "0", 'q"' }
local function invent(depth)
  local kind = math.random(depth > 2 and 3 or 5)
  if kind <= 3 then return ({ math.random(9), keys[math.random(#keys)], game.name(1) })[kind] end
  local value = {}
  for i = 1, math.random(5) do
    value[kind == 4 and i or keys[math.random(#keys)]] = invent(depth + 1)
  end
  return value
end
local function change(value)
  local key = #value > 0 and math.random(#value) or keys[math.random(#keys)]
  local how = math.random(6)
  if type(value[key]) == "table" and how > 3 then change(value[key])
  elseif #value > 0 and how == 1 then table.remove(value, key)
  elseif #value > 0 and how == 2 then table.insert(value, key, invent(2))
  else value[key] = how > 1 and invent(1) or nil end
end
function rules.setup(state) state.common, state.own = { ballast = ("x"):rep(2000) }, { moves = 0 } end
function rules.common_view(state) return state.common end
function rules.view(state) return state.own end
function rules.act(state, seat)
  for _ = 1, math.random(3) do change(math.random(5) > 1 and state.common or state.own) end
  if math.random(8) == 1 then state.own = { moves = state.own.moves } end
  state.own.moves = state.own.moves + 1
  game.finish(seat)
end
return rules`;

async function follow(t, daemon, token, patches) {
  const socket = new WebSocket(daemon.url.replace("http", "ws") + "rpc");
  const send = (method, params) =>
    socket.send(JSON.stringify({ jsonrpc: "2.0", id: method, method, params }));
  const seen = { views: [], patches: 0, send };
  t.after(() => socket.terminate());
  socket.on("message", (text) => {
    const { params, result, error } = JSON.parse(text);
    assert.equal(error, undefined, daemon.log);
    const { view, patch } = params ?? result ?? {};
    seen.patches += patch ? 1 : 0;
    if (patch) seen.views.push(applyPatch(seen.views.at(-1), patch, true, false).newDocument);
    else if (view) seen.views.push(view);
  });
  await once(socket, "open");
  send("auth.resume", { token });
  send("game.join", { game: "g", patches });
  await until(() => seen.views.length > 0);
  return seen;
}

test("patches lead to the views that another connection is sent whole", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "t.lua"; seats = 1; seed = "1"; });
     limits = { requests_per_second = 0; };`,
    { files: { "t.lua": SCRIPT } },
  );
  const { token } = await post(daemon, null, "auth.guest", { name: "Ann" });
  await post(daemon, token, "game.join", { game: "g" });
  const whole = await follow(t, daemon, token, false);
  const patched = await follow(t, daemon, token, true);
  for (let turn = 1; turn <= MOVES; turn++) whole.send("game.act", { game: "g", turn, action: {} });
  await until(() => [whole, patched].every(({ views }) => views.at(-1).moves === MOVES));
  assert.deepEqual(patched.views, whole.views);
  assert.equal(whole.patches, 0);
  assert.ok(patched.patches > MOVES / 2, `only ${patched.patches} patches`);
});
