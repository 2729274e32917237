import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, require, shows, which } from "./harness.js";

test("a game is played to its end in Firefox", async (t) => {
  const firefox = await require("puppeteer-core").launch({
    browser: "firefox",
    executablePath: which("firefox-esr"),
    timeout: 60000,
  });
  t.after(() => firefox.close());
  const daemon = await Daemon.start(t, `games = ({ name = "g"; ruleset = "connect4.lua"; });`);
  const ann = await firefox.newPage();
  const errors = [];
  ann.on("pageerror", (error) => errors.push(error.message));
  ann.setDefaultTimeout(60000);
  await ann.setViewport({ width: 1280, height: 800 });
  await ann.goto(`${daemon.url}#/join/g`);
  await (await ann.waitForSelector("input[name=name]")).type("Ann\n");
  await ann.waitForSelector(".seats li");
  const ben = await daemon.guest("Ben", "#/join/g");
  for (let round = 0; round < 4; round++) {
    await ann.waitForSelector("#shield[hidden]");
    await ann.locator("button.column[aria-label^='Column 2']").click();
    if (round < 3) await button(ben, "Column 5").click();
  }
  await shows(ben, ".headline", "Ann won");
  const verdict = await ann.waitForSelector(".over .headline");
  assert.match(await verdict.evaluate((line) => line.textContent), /You won/);
  assert.deepEqual(errors, []);
});
