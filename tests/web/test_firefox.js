import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, require, shows, until, which } from "./harness.js";

test("in Firefox a game is played to its end, and another is made and played on its map", async (t) => {
  const firefox = await require("puppeteer-core").launch({
    browser: "firefox",
    executablePath: which("firefox-esr"),
    timeout: 60000,
  });
  t.after(() => firefox.close());
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "connect4.lua"; });
    presets = ({ name = "stars"; ruleset = "conquest.lua"; seats = 1; bots = 2; seed = 1; });`,
  );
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

  async function click(selector) {
    await ann.waitForSelector("#shield[hidden]");
    await ann.locator(selector).click();
  }
  const reads = (selector, text) => ann.waitForSelector(`${selector} ::-p-text(${text})`);
  await click("::-p-text(Back to the lobby)");
  await click(".preset");
  await click("::-p-text(Create and join)");
  await click(".star.own[role=button]");
  await click(".star.offered");
  await (await ann.waitForSelector(".sender input")).press("Enter");
  await reads(".plans", "ships from");
  const width = () => ann.$eval(".sky", (map) => map.viewBox.baseVal.width);
  const before = await width();
  await ann.waitForSelector("#shield[hidden]");
  await ann.mouse.move(400, 400);
  await ann.mouse.wheel({ deltaY: -200 });
  await until(async () => (await width()) < before);
  await (await ann.waitForSelector(".finish")).press("Enter");
  await reads(".news", "ships left");
  await (await ann.waitForSelector(".log input")).type("hello\n");
  await reads(".chat", "hello");
  await click(".more");
  await reads(".extras", "Resign");
  assert.deepEqual(errors, []);
});
