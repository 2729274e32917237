// connection.js turns patches back into views. The server is a mock.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import test from "node:test";
import { Connection } from "../../src/clients/connection.js";

const CASES = JSON.parse(fs.readFileSync(new URL("../cases/patches.json", import.meta.url)));

class MockSocket {
  static OPEN = 1;
  static latest;
  /** Notifications that come in the same instant as the answer to game.watch. */
  static early = [];
  readyState = MockSocket.OPEN;
  requests = [];

  constructor() {
    MockSocket.latest = this;
    setImmediate(() => this.onopen());
  }

  send(text) {
    const request = JSON.parse(text);
    this.requests.push(request);
    setImmediate(() => {
      this.tell({ id: request.id, result: CASES.state });
      if (request.method === "game.watch") MockSocket.early.splice(0).forEach(this.tell, this);
    });
  }

  tell(message) {
    this.onmessage({ data: JSON.stringify(message) });
  }

  close() {}
}

globalThis.WebSocket = MockSocket;
globalThis.CustomEvent ??= class extends Event {};

async function follow(t) {
  const connection = new Connection("ws://mock/rpc");
  t.after(() => connection.close());
  return [await connection.follow("g"), MockSocket.latest, connection];
}

function spoil(value) {
  for (const key of typeof value === "object" && value ? Object.keys(value) : []) {
    spoil(value[key]);
    delete value[key];
  }
}

test("patches are asked for, and give views that share nothing", async (t) => {
  const [game, socket] = await follow(t);
  assert.equal(socket.requests.find(({ method }) => method === "game.watch").params.patches, true);
  for (const { method, params, view } of CASES.steps) {
    const earlier = game.state.view;
    if (params.patch) spoil(earlier);
    const spoiled = structuredClone(earlier);
    socket.tell({ method, params });
    assert.deepEqual(game.state.view, view);
    assert.deepEqual(earlier, spoiled);
  }
  assert.equal({}.polluted, undefined);
});

test("a patch that comes with the answer is part of later views", async (t) => {
  const [first, , third] = CASES.steps;
  MockSocket.early.push(first);
  const [game, socket] = await follow(t);
  socket.tell({
    ...third,
    params: { ...third.params, patch: [{ op: "remove", path: "/cells/2" }] },
  });
  assert.deepEqual(game.state.view, { cells: first.view.cells.slice(0, 2) });
});

test("a patch that does not fit makes it follow the game afresh", async (t) => {
  const [game, socket, connection] = await follow(t);
  const patch = [
    { op: "remove", path: "/cells/0" },
    { op: "add", path: "/__proto__/polluted", value: true },
  ];
  socket.tell({ method: "game.events", params: { game: "g", events: [], patch } });
  assert.equal({}.polluted, undefined);
  assert.equal(connection.online, false);
  await once(connection, "change");
  MockSocket.latest.tell(CASES.steps[0]);
  assert.deepEqual(game.state.view, CASES.steps[0].view);
});
