// connection.js as npm installs it, and the OpenRPC document.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import test from "node:test";
import { BUILD, Daemon, example, post, SOURCE, until } from "./harness.js";

const require = createRequire(path.join(BUILD, ".node/"));

// What Node.js has by itself from version 22.
const GLOBALS = `globalThis.WebSocket ??= require(${JSON.stringify(require.resolve("ws"))});
globalThis.crypto ??= require("node:crypto").webcrypto;
globalThis.CustomEvent ??= class extends Event {
  constructor(type, { detail }) { super(type); this.detail = detail; }
};`;

test("the bot of the manual plays through a kill", async (t) => {
  const source = example("turnhost-clients.7", "bot.mjs");
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "mygame"; ruleset = "connect4.lua"; });`,
    {
      files: { "globals.cjs": GLOBALS, "package.json": "{}" },
    },
  );
  const here = { cwd: daemon.folder };
  const options = ["--offline", "--silent", "--install-links", "--cache", "cache"];
  execFileSync("npm", ["install", ...options, path.join(SOURCE, "src/clients")], here);
  fs.writeFileSync(
    path.join(daemon.folder, "bot.mjs"),
    source.replace("http://localhost:6980/", daemon.url),
  );
  const { token } = await post(daemon, null, "auth.guest", { name: "Ann" });
  const call = (method, params) => post(daemon, token, method, { game: "mygame", ...params });
  await call("game.join");
  const bot = spawn(process.execPath, ["--require", "./globals.cjs", "bot.mjs"], here);
  const ended = once(bot, "close");
  daemon.helpers.push(bot);
  let [said, state] = [""];
  for (const stream of [bot.stdout, bot.stderr]) stream.on("data", (text) => (said += text));
  for (let move = 0; ; move++) {
    await until(
      async () => (state = await call("game.state", { actions: true })).your_turn || state.result,
    );
    if (state.result) break;
    await call("game.act", { turn: state.turn, action: state.actions[0].action });
    if (move === 1) await daemon.kill().then(() => daemon.run());
  }
  assert.deepEqual([await ended, JSON.parse(said)], [[0, null], state.winners]);
  assert.ok(source.trim().split("\n").length <= 10);
});

test("a game is lost when its player is signed out, and its turns end", async (t) => {
  const source = `import { Connection } from ${JSON.stringify(path.join(SOURCE, "src/clients/connection.js"))};
    const endings = {
      out: (connection) => connection.signOut(),
      other: (connection) => connection.signIn("guest", { name: "Somebody" }),
      ended: async (_, token) => {
        const twin = new Connection(process.argv[2]);
        await twin.signIn("resume", { token });
        await twin.signOut();
        twin.close();
      },
      closed: (connection) => connection.close(),
    };
    for (const [name, end] of Object.entries(endings)) {
      const connection = new Connection(process.argv[2]);
      const token = name.padEnd(40, "x");
      await connection.signIn("guest", { name, token });
      const game = await connection.follow("g");
      game.addEventListener("lost", ({ detail }) => console.log(name, detail.reason));
      await Promise.all([game.turns().next(), end(connection, token)]);
      connection.close();
    }`;
  const daemon = await Daemon.start(t, `games = ({ name = "g"; ruleset = "connect4.lua"; });`, {
    files: { "globals.cjs": GLOBALS, "lose.mjs": source },
  });
  const said = execFileSync(
    process.execPath,
    ["--require", "./globals.cjs", "lose.mjs", `${daemon.url}rpc`],
    { cwd: daemon.folder, encoding: "utf8", timeout: 60000 },
  );
  assert.equal(
    said,
    "out unauthenticated\nother unauthenticated\nended unauthenticated\nclosed disconnected\n",
  );
});

test("rpc.discover is valid OpenRPC, and says what the server checks", async (t) => {
  const daemon = await Daemon.start(t, `presets = ({ name = "p"; ruleset = "arena"; });`);
  const document = await post(daemon, null, "rpc.discover");
  const { validateOpenRPCDocument } = require("@open-rpc/schema-utils-js");
  assert.equal(validateOpenRPCDocument(document), true);
  assert.notEqual(validateOpenRPCDocument({ ...document, info: {} }), true);

  const { params } = document.methods.find(({ name }) => name === "game.create");
  assert.deepEqual(
    params.map(({ name, required }) => [name, required]),
    [
      ["preset", true],
      ["title", false],
      ["password", false],
      ["options", false],
      ["setup", false],
      ["invite", false],
      ["links", false],
      ["unlisted", false],
      ["key", false],
    ],
  );
  const { token } = await post(daemon, null, "auth.guest", { name: "Ann" });
  const create = (length) =>
    post(daemon, token, "game.create", { preset: "p", title: "x".repeat(length) });
  await create(params[1].schema.maxLength);
  await assert.rejects(create(params[1].schema.maxLength + 1), /"title"/);
  assert.deepEqual(
    document.methods.filter(({ summary }) => !summary),
    [],
  );
});
