// Chess: its rules against chess.js, and its board in a browser.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import test from "node:test";
import { BUILD, button, Daemon, inspect, press, require, shows, SOURCE } from "./harness.js";
import { isInSight, middleOf, POCKET } from "./players.js";

const { Chess, DEFAULT_POSITION } = require("chess.js");

const STARTS = [
  DEFAULT_POSITION,
  "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
  "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 b - - 0 1",
  "4k3/PPP2ppp/8/8/8/8/ppp2PPP/4K3 w - - 0 1",
];

// A test in Lua that plays a seeded random game, and expects what chess.js has at each move.
function randomGame(seed) {
  const fen = STARTS[seed % STARTS.length];
  const chess = new Chess(fen);
  const lines = [`test("game ${seed}", function()`, `local g = start { setup = "${fen}" }`];
  for (let ply = 0, random = seed + 1; ply < 160 && !chess.isGameOver(); ply++) {
    const moves = chess.moves().sort();
    random = (random * 48271) % 2147483647;
    const { san } = chess.move(moves[random % moves.length]);
    lines.push(`step(g, "${moves.join(" ")}", "${san}", "${chess.fen()}")`);
  }
  return [...lines, `equal(g:result() ~= nil, ${chess.isGameOver()})`, "end)"].join("\n");
}

const STEP = `local function step(g, moves, san, fen)
  local seat, labels, actions = g:awaited()[1], {}, {}
  for index, offer in ipairs(g:actions(seat)) do
    labels[index], actions[offer.label] = offer.label, offer.action
  end
  table.sort(labels)
  equal(table.concat(labels, " "), moves)
  g:act(seat, actions[san])
  equal(g:view().fen, fen)
end`;

test("random games agree with chess.js on every list of moves", (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "turnhost-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const count = Number(process.env.TURNHOST_CHESS_GAMES ?? 8);
  const rules = path.join(SOURCE, "conf/games/chess");
  for (const name of fs.readdirSync(rules).filter((one) => /(?<!_test)\.lua$/.test(one)))
    fs.copyFileSync(path.join(rules, name), path.join(folder, name));
  for (let seed = 0; seed < count; seed++)
    fs.writeFileSync(path.join(folder, `${seed}_test.lua`), `${STEP}\n${randomGame(seed)}`);
  const { stdout, stderr } = spawnSync(path.join(BUILD, "turnhostctl"), ["test", folder], {
    encoding: "utf8",
  });
  assert.match(stdout, new RegExp(`${count} passed, 0 failed`), stdout + stderr);
});

test("chess is set up from a FEN, and played by dragging, tapping and keys", async (t) => {
  const fen = "r3k2r/pP3ppp/2n5/8/8/2N5/PP3PPP/R1BQK2R w KQkq - 0 12";
  const daemon = await Daemon.start(
    t,
    `presets = ({ name = "chess"; title = "Chess"; ruleset = "chess"; timer = { type = "bank"; initial = "1h"; }; });`,
  );
  const ann = await daemon.guest('Ann "A"', "", { viewport: { width: 390, height: 500 } });
  await press(ann, "(\\+ )?Chess");
  await ann.getByText("Setup", { exact: true }).click();
  await ann.locator("[name=setup]").fill("8/8 w");
  await press(ann, "Create and join");
  await shows(ann, ".problem", "eight ranks");
  assert.ok(await isInSight(ann.locator("dialog .problem")));
  await ann.setViewportSize({ width: 1440, height: 900 });
  await ann.locator("[name=setup]").fill(`${fen}\n`);
  await press(ann, "Create and join");
  await ann.waitForURL(/#\/game\//);
  await ann.locator("[data-square=e1]").waitFor();
  assert.equal(await ann.locator("[data-square] svg").count(), 0);
  const ben = await daemon.guest("Ben", `#/join/${ann.url().split("/").at(-1)}`, POCKET);
  const square = (page, name, look = "") => page.locator(`[data-square=${name}]${look}`);
  await square(ann, "e1", ".movable").waitFor();
  await ann.keyboard.press("Escape");

  await square(ann, "e1").dragTo(square(ann, "g1"));
  await square(ben, "h7", ".movable").tap();
  await square(ben, "h6", ".target").tap();
  await square(ann, "b7", ".movable").press("Enter");
  await ann.keyboard.press("ArrowUp");
  await ann.keyboard.press("ArrowLeft");
  await ann.keyboard.press("Enter");
  await button(ann, "knight").waitFor();
  await inspect(ann, "chess");
  await press(ann, "queen");

  await square(ben, "e8", ".checked.movable").tap();
  assert.deepEqual(
    await ben.locator(".square.last").evaluateAll((all) => all.map((one) => one.dataset.square)),
    ["b7", "a8"],
  );
  assert.ok((await middleOf(square(ben, "a8")))[1] > (await middleOf(square(ben, "a1")))[1]);
  await inspect(ben, "chess-phone");

  const [download] = await Promise.all([ann.waitForEvent("download"), press(ann, "Save PGN")]);
  const pgn = fs.readFileSync(await download.path(), "utf8");
  assert.ok(pgn.includes('[White "Ann \\"A\\""]'), pgn);
  const chess = new Chess();
  chess.loadPgn(pgn.replace(/^\[White .*\n/m, ""));
  assert.deepEqual(chess.history(), ["O-O", "h6", "bxa8=Q+"]);
});
