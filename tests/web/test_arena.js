import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, DUEL, PHONE, say, shoot, pick, menuOf, shows, until } from "./harness.js";

test("two browsers play arena to its end", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const ann = await daemon.guest("Ann");
  await ann.getByRole("link", { name: "Join The pit" }).click();
  await shows(ann, ".headline", "Waiting for up to 1 more player");
  await button(ann, "Invite").click();
  const link = await ann.getByLabel("Link").inputValue();
  await ann.keyboard.press("Escape");

  const ben = await daemon.guest("Ben", new URL(link).hash, { ...PHONE, colorScheme: "dark" });
  await button(ben, "Take a seat").tap();
  for (let turn = 1; turn <= 3; turn++) {
    await shows(ann, ".turn", `Turn ${turn}`);
    await button(ann, "Attack Rogue").click();
    await shows(ann, ".orders", "Attack Rogue");
    assert.match(await ann.title(), /^▶ Your turn · The pit/);
    await button(ann, "Finish turn").click();
    await shows(ann, ".headline", "Waiting for Ben");
    assert.doesNotMatch(await ann.title(), /Your turn/);

    await shows(ben, ".alarm", /Hurry!.* [45]:\d\d/);
    await shows(ben, ".seats li.finished", "Ann");
    await button(ben, "Attack Knight").tap();
    await shows(ben, ".outlook", "2 damage");
    assert.equal(await ben.locator(".orders").count(), 0);
    await shoot(ann, "arena-desktop");
    await shoot(ben, "arena-phone");
    await button(ben, "Confirm").tap();
    await button(ben, "Finish turn").tap();
  }
  await shows(ann, ".headline", "You won!");
  await shows(ben, ".headline", "Ann won");
  await shows(ben, ".seats li.dead", "Ben");
  await shows(ben, ".lines", "Knight attacks Rogue for 5. Rogue falls!");
  await shoot(ann, "arena-over");
  await button(ben, "Play again").tap();
  await shows(ben, ".headline", "Waiting for up to 1 more player");
});

test("the strip shows the order that a hovered action would bring", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "arena"; mode = "sequential";
    seats = 1; bots = 2; scheduler = { order = "meter"; }; });`,
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  await shows(ann, ".strip .up", "Knight");
  await button(ann, "Slow Rogue").waitFor();
  const before = await ann.locator(".strip li").allTextContents();
  await button(ann, "Slow Rogue").hover();
  await shows(ann, ".strip.changed .later", "Rogue");
  await shoot(ann, "arena-hover");
  await ann.locator("h1").hover();
  await ann.locator(".strip:not(.changed)").waitFor();
  assert.deepEqual(await ann.locator(".strip li").allTextContents(), before);
});

test("the keyboard alone plays a turn, and takes a finish back", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const ann = await daemon.guest("Ann", "#/join/g");
  await daemon.guest("Ben", "#/join/g");
  async function tabTo(name) {
    await button(ann, name).waitFor();
    await until(async () => {
      await ann.keyboard.press("Tab");
      return (await ann.evaluate(() => document.activeElement.textContent)) === name;
    });
    await ann.keyboard.press("Enter");
  }
  await tabTo("Guard");
  await shows(ann, ".orders", "Guard");
  await tabTo("Finish turn");
  await until(() => daemon.ctl("show", "g").finished === 1);
  await tabTo("Unfinish");
  await shows(ann, ".headline", "Your turn");
  assert.equal(daemon.ctl("show", "g").finished, 0);
});

test("a spectator sees autopilot, a resignation and public chat, and no orders", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "arena"; seats = 3; bots = 1; });`,
  );
  const players = [];
  for (const name of ["Ann", "Ben", "Cat"]) players.push(await daemon.guest(name, "#/join/g"));
  const [ann, ben, cat] = players;
  const watcher = await daemon.guest("Dee", "#/game/g");
  await button(cat, "Guard").click();
  await pick(ann, "Autopilot");
  await shows(watcher, ".seats li.autopilot", "Ann");
  await pick(ben, "Resign");
  await ben.locator("dialog .danger").click();
  await shows(watcher, ".seats li.resigned", "Ben");
  await cat.getByLabel("To whom").selectOption("to Ann");
  await say(cat, "psst");
  await shows(ann, ".chat", "Cat to you (privately): psst");
  await say(ben, "good game");
  await shows(watcher, ".chat", "Ben: good game");
  assert.equal(await watcher.locator(".chat, .orders").count(), 1);
  await shows(watcher, ".headline", "You are watching. Waiting for Cat.");
  await button(ann, "Take over").click();
  await shows(ann, ".headline", "Your turn");
});

test("the countdown follows the server's clock, and a far deadline is in local time", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = (
    { name = "near"; ruleset = "arena"; seats = 1; bots = 1; timer = { type = "basic"; length = "10m"; }; },
    { name = "far"; ruleset = "arena"; seats = 1; bots = 1;
      timer = { type = "calendar"; at = "12:00"; min_length = "1d"; }; });`,
  );
  const ann = await daemon.guest("Ann", "", { timezoneId: "Asia/Tokyo", locale: "en-GB" });
  await ann.clock.setSystemTime(new Date("2001-01-01"));
  await ann.reload();
  await ann.goto(`${daemon.url}#/join/near`);
  await shows(ann, ".clock b", /^(10:0|[89]:\d)\d$/);
  daemon.ctl("pause", "near");
  await shows(ann, ".clock", /:\d\dpaused/);
  await ann.goto(`${daemon.url}#/join/far`);
  await shows(ann, ".clock", "21:00 GMT+9");
});

test("a host pauses, extends and ends a turn, and lets a bot play for one who has gone", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "arena"; seats = 3; hosted = true;
    timer = { type = "bank"; initial = "10m"; }; });`,
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  const ben = await daemon.guest("Ben", "#/join/g");
  async function asHost(label) {
    await pick(ann, "Host");
    await ann.locator("dialog").getByRole("button", { name: label }).click();
    await ann.locator("dialog").waitFor({ state: "detached" });
  }
  await asHost("Start with those");
  await shows(ben, ".clock", "in your bank");
  assert.ok(!(await menuOf(ben)).includes("Host"));
  await asHost("Pause");
  await shows(ben, ".clock", "paused");
  await asHost("Extend");
  await shows(ben, ".clock b", /^1[0-2]:/);
  await asHost("Resume");
  await pick(ann, "Host");
  await button(ann, "End the turn").click();
  await ann.locator("dialog .danger").click();
  await shows(ben, ".lines", "Ann ended the turn.");
  await daemon.guest("Cat");
  await pick(ben, "Stand-in");
  await ben.getByLabel("Their name").fill("cat");
  await ben.keyboard.press("Enter");
  await shows(ann, ".seats", "and Cat");
  await ben.close();
  await shows(ann, ".seats", "offline");
  await asHost("Let a bot play for Ben");
  await shows(ann, ".seats li.autopilot", "Ben");
  daemon.ctl("delete", "g");
  await shows(ann, "h1", "This game is gone");
});

test("the strip shows a queued order where the round will bring it", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "arena"; scheduler = { order = "ranked"; }; });`,
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  await daemon.guest("Ben", "#/join/g");
  await button(ann, "Delay Rogue").hover();
  await shows(ann, ".outlook", "pushes their next go back");
  await shows(ann, ".strip li:first-child", "Rogue");
  await button(ann, "Quick attack").click();
  await ann.locator("h1").hover();
  await shows(ann, ".strip:not(.changed) li:first-child", "Knight");
});

test("a reload keeps the countdown's banner, and a calendar's warning comes before its slot", async (t) => {
  const daemon = await Daemon.start(
    t,
    DUEL.replace(
      /\);$/,
      `, { name = "slots"; ruleset = "arena"; seats = 1; bots = 1;
           options = { fighters = ({ name = "Ox"; hp = 9999; }); };
           timer = { type = "calendar"; every = "5s"; min_length = "4s"; warnings = ["3s"]; }; });`,
    ),
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  await button(await daemon.guest("Ben", "#/join/g"), "Finish turn").click();
  await shows(ann, ".alarm", "Hurry!");
  await ann.reload();
  await shows(ann, ".alarm", "Hurry!");
  await ann.goto(`${daemon.url}#/join/slots`);
  await shows(ann, ".alarm", /Time is running out\. The turn ends in 0:0\d/);
  await shows(ann, ".turn", /Turn (?!1$)/);
});
