// One gesture acts once, and no control moves. The page's clock is the test's, so the gaps are exact.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import {
  boxOf,
  button,
  create,
  Daemon,
  DUEL,
  inspect,
  LAN,
  PHONE,
  say,
  shoot,
  shows,
  signIn,
  SOURCE,
  until,
} from "./harness.js";
import { stopClock } from "./players.js";

const GAPS_MS = [120, 300, 500];

// A much slower second click on the same offer is meant.
const DOUBLE_CLICK_MS = 300;
const SMALL = { ...PHONE, viewport: { width: 375, height: 553 } };
const LANDSCAPE = { ...PHONE, viewport: { width: 667, height: 331 } };

async function watchedGuest(daemon, hash, options) {
  const page = await daemon.page(options);
  await page.clock.install();
  await page.addInitScript(() => {
    const { send } = WebSocket.prototype;
    window.clicked = [];
    window.unanswered = new Set();
    addEventListener(
      "click",
      ({ target }) => window.clicked.push(target.id || target.textContent),
      true,
    );
    WebSocket.prototype.send = function (text) {
      const { id } = JSON.parse(text);
      window.unanswered.add(id);
      this.addEventListener("message", ({ data }) => window.unanswered.delete(JSON.parse(data).id));
      send.call(this, text);
    };
  });
  page.isTouched = Boolean(options?.hasTouch);
  return signIn(page, daemon.url + hash, "Ann");
}

// Clicks or taps twice on one spot. Between the two, the page gets its answers and draws them.
// Returns what the second one landed on.
async function twice(page, control, gapMs) {
  await control.click({ trial: true });
  const { x, y, width, height } = await boxOf(control);
  const at = [x + width / 2, y + height / 2];
  const press = () => (page.isTouched ? page.touchscreen.tap(...at) : page.mouse.click(...at));
  const answered = () => until(() => page.evaluate(() => window.unanswered.size === 0));
  await stopClock(page);
  await page.evaluate(() => (window.clicked = []));
  await press();
  for (let part = 0; part < 4; part++) await answered().then(() => page.clock.runFor(gapMs / 4));
  await press();
  await until(() => page.evaluate(() => window.clicked.length >= 2));
  await answered();
  await page.clock.runFor(700);
  await page.clock.resume();
  return page.evaluate(() => window.clicked.at(-1));
}

const SOLO = (
  mode,
) => `games = ({ name = "g"; ruleset = "arena"; mode = "${mode}"; seats = 1; bots = 1;
  options = { fighters = ({ name = "Knight"; hp = 999; }, { name = "Rogue"; hp = 999; }); }; });`;

for (const [device, options] of [
  ["a mouse", {}],
  ["a finger", SMALL],
]) {
  for (const [mode, label] of [
    ["simultaneous", "Finish turn"],
    ["sequential", "End go"],
  ]) {
    test(`with ${device}, a double click on ${label} or on an action acts once`, async (t) => {
      const daemon = await Daemon.start(t, SOLO(mode));
      const ann = await watchedGuest(daemon, "#/join/g", options);
      for (const gapMs of GAPS_MS) {
        const { turn } = daemon.ctl("show", "g");
        await twice(ann, button(ann, "Guard"), Math.min(gapMs, DOUBLE_CLICK_MS));
        if (mode === "simultaneous") await shows(ann, ".orders", /^Guard$/);
        await twice(ann, button(ann, label), gapMs);
        assert.equal(daemon.ctl("show", "g").turn, turn + (mode === "simultaneous" ? 1 : 2));
      }
    });
  }

  test(`with ${device}, the second click on any other control lands on nothing`, async (t) => {
    const daemon = await Daemon.start(t, LAN);
    const ann = await watchedGuest(daemon, "", options);
    const names = ["New game", "(\\+ )?Bluff", "Create and join", "Invite", "Copy", "Close"].concat(
      ["Start now", "Fill the", "How to play", "Close", "Menu", "Saves", "Save$"],
      ["Menu", "Autopilot", "Take over", "Menu", "Resign", "Close"],
      ["Menu", "Propose", "Call the game off", "Call it off", "Try again"],
    );
    for (const [index, name] of names.entries()) {
      const within = (await ann.locator("dialog[open]").count())
        ? ann.locator("dialog[open]")
        : ann;
      assert.equal(await twice(ann, button(within, name), GAPS_MS[index % 3]), "shield", name);
    }
  });
}

test("in the template, Roll stays where it is when Bank appears", async (t) => {
  const files = { "pig.lua": fs.readFileSync(path.join(SOURCE, "conf/authoring/template.lua")) };
  const config = `games = ({ name = "g"; ruleset = "pig.lua"; seats = 1; bots = 1; seed = 1; });`;
  const ann = await (await Daemon.start(t, config, { files })).guest("Ann", "#/join/g");
  await button(ann, "Roll").waitFor();
  const before = await boxOf(button(ann, "Roll"));
  await until(async () => (await button(ann, "Roll").click(), button(ann, "Bank").count()));
  await until(async () => (await button(ann, "Roll").count()) > 0);
  assert.deepEqual(await boxOf(button(ann, "Roll")), before);
});

test("on a phone nothing moves for a tap or a countdown, and a selected order is not dropped", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const ann = await daemon.guest("Ann", "#/join/g", SMALL);
  const ben = await daemon.guest("Ben", "#/join/g");
  const places = () =>
    Promise.all(["Attack Rogue", "Finish turn"].map((name) => boxOf(button(ann, name))));
  await button(ann, "Attack Rogue").waitFor();
  await ann.locator(".strip li").first().waitFor();
  const before = await places();
  await button(ann, "Attack Rogue").tap();
  await button(ben, "Finish turn").click();
  await shows(ann, ".alarm", "Hurry!");
  await shows(ann, ".outlook", "5 damage");
  assert.deepEqual(await places(), before);
  await say(ben, "well?");
  await shows(ann, ".shortcut .badge", "1");
  await inspect(ann, "phone-countdown");
  await button(ann, "Finish turn").tap();
  await shows(ann, "dialog", "You have picked: Attack Rogue");
  await button(ann, "Give it, and finish").tap();
  await shows(ben, ".lines", "Knight attacks Rogue");
});

for (const [name, options] of Object.entries({ upright: SMALL, landscape: LANDSCAPE })) {
  test(`a small phone, ${name}, shows one's token, the title and that the actions scroll`, async (t) => {
    const daemon = await Daemon.start(
      t,
      `presets = ({ name = "ford"; title = "The ford"; ruleset = "tactics"; seats = 1; seed = 1;
        timer = { type = "basic"; length = "2d"; }; options = { scenario = "ford"; }; });`,
    );
    const ann = await daemon.guest("Ann", "", options);
    await create(ann, "The ford");
    await button(ann, "Stride").waitFor();
    await until(() =>
      ann.locator(".token:has(.halo)").evaluate((token) => {
        const { x, y, width, height } = token.getBoundingClientRect();
        return token.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      }),
    );
    assert.ok(await ann.locator("h1").evaluate((title) => title.scrollWidth <= title.clientWidth));
    const scrolls = await ann
      .locator(".list")
      .evaluate((list) => list.scrollHeight > list.clientHeight + 12);
    assert.equal(await ann.locator(".list.goes-on").isVisible(), scrolls);
    await inspect(ann, `phone-${name}`);
    await daemon.kill();
    await shows(ann, "#link", "Reconnecting");
    const [banner, clock] = await Promise.all(
      ["#link p", ".clock"].map((one) => boxOf(ann.locator(one))),
    );
    assert.ok(banner.y >= clock.y + clock.height);
    await shoot(ann, `phone-${name}-cut`);
    await daemon.run();
  });
}

test("a connection that has gone silent shows within seconds", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const ann = await watchedGuest(daemon, "#/join/g");
  await daemon.guest("Ben", "#/join/g");
  await button(ann, "Guard").waitFor();
  await stopClock(ann);
  daemon.process.kill("SIGSTOP");
  try {
    await ann.evaluate(() => document.querySelector(".finish").click());
    await ann.clock.runFor(4000);
    assert.match(await ann.locator("#link").textContent(), /Reconnecting/);
  } finally {
    daemon.process.kill("SIGCONT");
  }
});
