// The views of the bundled scripts, and the plain one.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { button, Daemon, inspect, PHONE, post, pick, menuOf, shows, until } from "./harness.js";

const SMALL = { ...PHONE, viewport: { width: 375, height: 553 } };
const game = (ruleset, more = "") =>
  `games = ({ name = "g"; ruleset = "${ruleset}"; seed = 1; ${more} });`;

test("Connect Four is played on its rack, also by keyboard", async (t) => {
  const daemon = await Daemon.start(t, game("connect4.lua"));
  const ann = await daemon.guest("Ann", "#/join/g");
  const ben = await daemon.guest("Ben", "#/join/g", SMALL);
  await button(ann, "Column 3").press("Enter");
  for (let round = 0; round < 3; round++) {
    await button(ben, `Column ${4 + round}`).tap();
    await ann.locator("button.column:focus").waitFor();
    if (round === 2) await inspect(ann, "connect4");
    await ann.keyboard.press("Space");
  }
  await shows(ben, ".headline", "Ann won");
  assert.equal(await ben.locator(".disc.red.won").count(), 4);
  await inspect(ben, "connect4-phone");
});

test("hearts is played with the cards in one's hand", async (t) => {
  const daemon = await Daemon.start(t, game("hearts.lua", "seats = 2; bots = 2;"));
  const pages = [
    await daemon.guest("Ann", "#/join/g"),
    await daemon.guest("Ben", "#/join/g", SMALL),
  ];
  const play = (page) => page.locator(".hand button").last().click();
  for (const page of pages) {
    for (let left = 3; left > 0; left--) {
      await shows(page, ".middle", `Pick ${left} to pass to the left`);
      await page
        .locator(".hand button")
        .nth(left)
        .click({ position: { x: 8, y: 20 } });
    }
    await button(page, "Pass them").click();
  }
  await shows(pages[0], ".lines", "You get");
  for (let plays = 0; plays < 3; plays++) {
    const { active, turn } = await until(() => {
      const shown = daemon.ctl("show", "g");
      return shown.active <= 2 && shown;
    });
    await shows(pages[active - 1], ".turn", `Turn ${turn}`);
    await play(pages[active - 1]);
    await until(() => daemon.ctl("show", "g").turn > turn);
  }
  await shows(pages[1], ".lines", "takes the trick");
  assert.equal(await button(pages[0], "End go").count(), 0);
  await inspect(pages[0], "hearts");
  await inspect(pages[1], "hearts-phone");
});

test("in bluff one claims, challenges, and spends a coin out of turn", async (t) => {
  const daemon = await Daemon.start(
    t,
    game("bluff.lua", `seats = 2; timers = { challenge = { max_length = "1h"; }; };`),
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  const ben = await daemon.guest("Ben", "#/join/g", SMALL);
  await button(ben.locator(".stage"), "Spend your coin").tap();
  await shows(ann, ".track", /Ben1 of 20/);
  await inspect(ann, "bluff");
  await ann.locator(".offers button", { hasText: "the truth" }).click();
  await shows(ben, ".cup", /Ann claims \d/);
  await button(ben, "Pass").waitFor();
  await inspect(ben, "bluff-phone");
  await button(ben, "Challenge").tap();
  await shows(ann, ".outcome", "Ben challenged: it was true!");
});

const overlaps = (page) =>
  page.evaluate(() => {
    const boxes = [...document.querySelectorAll(".sky :is(.name, .count, .disc)")].map((one) => [
      one.textContent,
      one.getBoundingClientRect(),
    ]);
    return boxes.flatMap(([text, a], index) =>
      boxes
        .slice(0, index)
        .filter(([, b]) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1)
        .filter(([, b]) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1)
        .flatMap(([other]) => (text || other ? `${text} on ${other}` : [])),
    );
  });

test("conquest lists orders to change or remove, and reports the turn", async (t) => {
  const daemon = await Daemon.start(
    t,
    game("conquest.lua", "seats = 1; bots = 5; play_on = false;"),
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  const home = ann.locator(".star.own").first();
  async function aim(nth) {
    await ann.locator(".star.own[role=button]").first().press("Space");
    await ann.locator(".star.offered").nth(nth).click();
  }
  await aim(0);
  await ann.getByLabel("Ships").fill("15");
  await shows(ann, ".sender", /arrives/);
  await button(ann, "Send these").click();
  await shows(ann, ".plans", /15 ships from \w+ to \w+; arrives/);
  assert.equal(await home.locator(".ships").textContent(), "5");
  await ann.locator(".plans input").fill("8");
  await button(ann, "Change").click();
  await shows(ann, ".plans", /^Your orders8 ships/);
  await aim(1);
  await button(ann, "Send every turn all but 3").click();
  await shows(ann, ".plans", "Every turn, all but 3 from");
  await inspect(ann, "conquest-orders");
  await ann.locator(".plans li").last().getByRole("button", { name: "Remove" }).click();
  await until(async () => (await ann.locator(".plans li").count()) === 1);
  await button(ann, "Finish turn").click();
  await shows(ann, ".news", /8 ships left/);
  await shows(ann, ".news", /built \d+ ships/);
  assert.equal(await ann.locator(".strip").isVisible(), false);
  await pick(ann, "Autopilot");
  await button(ann, "Take over").waitFor();
  for (let turn = 3; turn <= 12; turn++) {
    daemon.ctl("end-turn", "g");
    await shows(ann, ".turn", `Turn ${turn}`);
    assert.deepEqual(await overlaps(ann), [], `turn ${turn}`);
  }
  await button(ann, "Take over").click();
  await inspect(ann, "conquest-later");
  await ann.setViewportSize(SMALL.viewport);
  await inspect(ann, "conquest-phone");
});

test("in a crowd, the others' lapses are one line", async (t) => {
  const daemon = await Daemon.start(
    t,
    game(
      "conquest.lua",
      `seats = 21; missed_turns = 1;
    timer = { type = "basic"; length = "2s"; };`,
    ),
  );
  for (let number = 1; number <= 20; number++) {
    const { token } = await post(daemon, null, "auth.guest", { name: `Idler ${number}` });
    await post(daemon, token, "game.join", { game: "g" });
  }
  const ann = await daemon.guest("Ann", "#/join/g");
  await shows(ann, ".lines", "20 other players have missed too many turns.");
  assert.equal(await ann.locator(".lines li", { hasText: "Idler" }).count(), 0);
});

const script = (body) => `local rules = { seats = 1 }\n${body}\nreturn rules`;

test("the plain view keeps a number whole, hands as hands, and says what it cuts", async (t) => {
  const files = {
    "shapes.lua": script(`function rules.view()
      local long = {}
      for i = 1, 250 do long[i] = i end
      return { board = { { 2, 1024, 2, 2 }, { 4, 8, 2, 2 } }, hands = { { "A", "K" }, { "Q", "J" } }, long = long }
    end`),
  };
  const ann = await (
    await Daemon.start(t, game("shapes.lua", "seats = 1;"), { files })
  ).guest("Ann", "#/join/g", SMALL);
  await shows(ann, ".plain", "and 50 more");
  assert.equal(await ann.locator(".board").count(), 1);
  const fits = await ann.locator(".board span", { hasText: "1024" }).evaluate((square) => {
    const range = document.createRange();
    range.selectNodeContents(square);
    return range.getClientRects().length === 1 && square.scrollWidth <= square.clientWidth;
  });
  assert.ok(fits);
  await inspect(ann, "plain-shapes");
});

test("a failure of the rules is told, and a page on a halted game comes back with it", async (t) => {
  const files = {
    "bad.lua": script(`function rules.actions() error("oops") end
      function rules.act() end
      function rules.go() error("worse") end`),
  };
  const daemon = await Daemon.start(t, game("bad.lua", "seats = 1;"), { files });
  const ann = await daemon.guest("Ann", "#/join/g");
  await shows(ann, ".menu .problem", "rules failed");
  await button(ann, "End go").click();
  await shows(ann, ".headline", "halted");
  await ann.reload();
  await shows(ann, ".headline", "halted");
  assert.ok(!(await menuOf(ann)).includes("Host"));
  await inspect(ann, "halted");
  fs.writeFileSync(
    path.join(daemon.folder, "bad.lua"),
    script(`function rules.actions() return { { label = "Nod", action = { nod = true } } } end
      function rules.act() end`),
  );
  daemon.ctl("upgrade", "g");
  await button(ann, "Nod").waitFor();
});
