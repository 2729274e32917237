// A view that is a folder of files.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { Daemon, press, shows, SOURCE, until } from "./harness.js";

const PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>`;
const RULES = `return { actions = function() return { { label = "Go", action = { go = 1 } } } end,
  act = function() game.emit { type = "went" } end }`;
const VIEW = `import { word } from "./lib/word.js";
export default ({ h, sound }) => ({
  element: h("p.mine", {}, word,
    h("img", { src: new URL("art/a dot.svg", import.meta.url) }),
    h("img", { src: "data:image/svg+xml," + encodeURIComponent('${PICTURE}') })),
  render() {},
  play: async ({ type }) => type === "went" && sound("knock"),
});`;

test("a view has modules, pictures and sounds, and changes only with its game's script", async (t) => {
  const daemon = await Daemon.start(t, `games = ({ name = "g"; ruleset = "mine"; seats = 1; });`, {
    files: {
      "mine/rules.lua": RULES,
      "mine/View.js": VIEW,
      "mine/lib/word.js": `export const word = "first";`,
      "mine/art/a dot.svg": PICTURE,
      "mine/sounds/Knock.WAV": fs.readFileSync(path.join(SOURCE, "conf/games/chess/move.wav")),
    },
  });
  const ann = await daemon.guest("Ann", "#/join/g");
  await shows(ann, ".mine", "first");
  await until(() =>
    ann.locator(".mine img").evaluateAll((all) => all.every((one) => one.naturalWidth === 7)),
  );
  await ann.evaluate(() => {
    window.AudioBufferSourceNode.prototype.start = function () {
      window.heard = this.buffer.duration;
    };
  });
  await press(ann, "Go");
  assert.equal((await until(() => ann.evaluate(() => window.heard))).toFixed(2), "0.15");

  fs.writeFileSync(path.join(daemon.folder, "mine/lib/word.js"), `export const word = "second";`);
  fs.appendFileSync(path.join(daemon.folder, "mine/rules.lua"), "\n-- mended");
  daemon.ctl("reload");
  await ann.reload();
  await shows(ann, ".mine", "first");
  daemon.ctl("upgrade", "g");
  await shows(ann, ".mine", "second");
});

test("a game from before its script became a folder has the folder's view", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "connect4"; seats = 1; bots = 1; });`,
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  await shows(ann, ".headline", "Your turn");
  const save = daemon.ctl("export", "g");
  const { entry } = save.snapshot;
  entry.script = { connect4: entry.script.rules };
  delete entry.files;
  delete save.files;
  fs.writeFileSync(path.join(daemon.folder, "old.json"), JSON.stringify(save));
  assert.equal(daemon.ctl("import", "old.json", "--as", "old").files, null);
  await ann.goto(`${daemon.url}#/game/old`);
  await shows(ann, ".headline", "Paused");
  assert.equal(await ann.locator(".column").count(), 7);
});
