// The game gets the screen: what is where, on a laptop and on a phone.
import assert from "node:assert/strict";
import test from "node:test";
import { boxOf, button, chatBox, press, shoot, shows, until } from "./harness.js";
import { isInSight, middleOf, orderShips, POCKET, startClub, touch } from "./players.js";

const PRESETS = `
  { name = "stars"; ruleset = "conquest.lua"; seats = 1; bots = 5; seed = 1; },
  { name = "war"; ruleset = "conquest.lua"; seats = 2; seed = 1;
    timer = { type = "threshold"; percent = 50; grace = "5m"; }; },
  { name = "chess"; ruleset = "chess"; },
  { name = "tutorial"; ruleset = "tactics"; seats = 1; seed = 1; },
  { name = "ford"; ruleset = "tactics"; seats = 1; seed = 1; options = { scenario = "ford"; }; },
  { name = "melee"; ruleset = "arena"; seats = 1; bots = 4; },
  { name = "rack"; ruleset = "connect4.lua"; timer = { type = "bank"; initial = "30m"; }; },
  { name = "blitz"; ruleset = "connect4.lua"; timer = { type = "bank"; initial = "9s"; }; }`;

const KEYBOARD_UP = { width: 390, height: 380 };

const pageScrolls = (page) =>
  page.evaluate(
    () =>
      document.documentElement.scrollHeight > innerHeight ||
      document.documentElement.scrollWidth > innerWidth,
  );

const viewBox = async (map) => {
  const [x, y, width] = (await until(() => map.getAttribute("viewBox"))).split(" ").map(Number);
  return { x, y, width };
};

test("the table", async (t) => {
  const { ann, ben, laptop, phone, begin } = await startClub(t, PRESETS);

  await t.test(
    "gives a laptop's room to the map, which the wheel zooms and a drag pans",
    async () => {
      await begin(laptop, "stars");
      const map = laptop.locator(".sky");
      const home = laptop.locator(".star.own[role=button]");
      await home.waitFor();
      const { width, height } = await boxOf(map);
      assert.ok(width > 850 && height > 580, `${width} by ${height}`);
      assert.ok((await boxOf(laptop.locator(".sky .name").first())).height >= 12);
      assert.ok(await isInSight(home));

      const [before, [x, y]] = [await viewBox(map), await middleOf(map)];
      await laptop.mouse.move(x, y);
      await laptop.mouse.wheel(0, -400);
      await until(async () => (await viewBox(map)).width < before.width * 0.6);
      await press(laptop, "Show the whole map");
      await press(laptop, "Zoom in");
      await press(laptop, "Zoom in");
      await home.press("Shift");
      const [zoomed, from] = [await viewBox(map), await middleOf(home)];
      await laptop.mouse.move(...from);
      await laptop.mouse.down();
      await laptop.mouse.move(2 * from[0] - x, 2 * from[1] - y, { steps: 2 });
      await laptop.mouse.move(x, y, { steps: 4 });
      await laptop.mouse.up();
      assert.notDeepEqual(await viewBox(map), zoomed);
      assert.equal(await laptop.locator(".star.chosen").count(), 0, "a drag is no click");
    },
  );

  await t.test(
    "shows a phone the map, the orders and the report, and follows a pinch",
    async () => {
      const { act } = await begin(phone, "stars");
      await orderShips(phone);
      await until(() => isInSight(phone.locator(".plans p")));
      assert.ok((await boxOf(phone.locator(".sky"))).height > 280);
      await shoot(phone, "layout-conquest");

      await phone.locator(".plans input").focus();
      await phone.setViewportSize(KEYBOARD_UP);
      await until(() => isInSight(phone.locator(".plans input")));
      await until(() => isInSight(button(phone, "Change")));
      await shoot(phone, "layout-conquest-keyboard");
      await phone.setViewportSize(POCKET.viewport);
      await act(ann);
      await until(() => isInSight(phone.locator(".news li").first()));
      assert.equal(await pageScrolls(phone), false);

      const map = phone.locator(".sky");
      const [before, [x, y]] = [await viewBox(map), await middleOf(map)];
      const session = await phone.context().newCDPSession(phone);
      const fingers = (type, gap) =>
        session.send("Input.dispatchTouchEvent", {
          type,
          touchPoints: gap ? [-gap, gap].map((by, id) => ({ x: x + by, y, id })) : [],
        });
      await fingers("touchStart", 30);
      for (const gap of [45, 60]) await fingers("touchMove", gap);
      await fingers("touchEnd");
      await until(async () => (await viewBox(map)).width < before.width * 0.6);
    },
  );

  await t.test("shows the tutorial's text beside the whole map", async () => {
    await begin(phone, "tutorial");
    await button(phone, "Stride").waitFor();
    for (const part of [".briefing", ".token[data-name=Warden]", ".finish"])
      await until(() => isInSight(phone.locator(part)));
  });

  await t.test("begins with all of one's party, and shows a preview's last line", async () => {
    await begin(phone, "ford");
    await button(phone, "Stride").waitFor();
    for (const token of await phone.locator(".token.friend").all())
      await until(() => isInSight(token));
    await touch(phone, button(phone, "Seek"));
    await shows(phone, ".outlook", "looks for");
    const [words, slot] = await Promise.all(
      [".outlook span", ".outlook"].map((one) => boxOf(phone.locator(one))),
    );
    assert.ok(words.y >= slot.y && words.y + words.height <= slot.y + slot.height);
    assert.ok(await isInSight(button(phone, "Confirm")));
    await touch(phone, button(phone, "Stride"));
    await phone.locator(".lit").first().waitFor();
    await shoot(phone, "layout-ford");
  });

  await t.test("keeps five fighters in their places while one is aimed at", async () => {
    await begin(phone, "melee");
    await button(phone, "Attack").waitFor();
    const own = phone.locator(".fighter.own");
    const before = await boxOf(own);
    await touch(phone, button(phone, "Attack Golem"));
    await shows(phone, ".fighter.aimed", "Golem");
    assert.deepEqual(await boxOf(own), before);
    for (const card of await phone.locator(".fighter").all()) assert.ok(await isInSight(card));
  });

  await t.test("has every clock, no empty panel, and a chat that gives way", async () => {
    const { call, act } = await begin(phone, "rack", [ann, ben]);
    await shows(phone, ".seats", /Ann.*(30:00|29:\d\d).*Ben.*30:00/);
    for (const clock of await phone.locator(".time").all()) assert.ok(await isInSight(clock));
    assert.ok((await boxOf(phone.locator(".dock"))).height < 60);
    assert.equal(await phone.locator(".panel").isVisible(), false);

    await touch(phone, button(phone, "Chat"));
    await chatBox(phone).focus();
    await phone.setViewportSize(KEYBOARD_UP);
    for (let line = 1; line <= 4; line++)
      await call(ben, "chat", { text: `${"word ".repeat(30)}line ${line}` });
    await until(() => isInSight(phone.locator(".chat", { hasText: "line 4" })));
    assert.ok(await isInSight(chatBox(phone)));
    await shoot(phone, "layout-chat-keyboard");
    await phone.setViewportSize(POCKET.viewport);

    await touch(phone, button(phone, "Game"));
    await touch(phone, button(phone, "Column 1"));
    await phone.locator(".disc.red:not(.ghost)").waitFor();
    await act(ben, "2");
    await phone.locator(".ghost").first().waitFor();
    const ghosts = phone
      .locator(".ghost")
      .evaluateAll((all) => all.map((one) => getComputedStyle(one).opacity));
    assert.deepEqual(new Set(await ghosts), new Set(["0"]));
    await touch(phone, button(phone, "Chat"));
    await call(ben, "propose", { kind: "pause" });
    await touch(phone, button(phone, "Ben proposes"));
    await touch(phone, button(phone, "Agree"));
    await until(() => isInSight(phone.locator(".disc.red:not(.ghost)")));

    await call(ben, "agree", { on: true });
    await call(ann, "save", { name: "here" });
    await press(phone, "Chat");
    await call(ann, "load", { name: "here" });
    await phone.locator(".log.open").waitFor({ state: "detached" });
  });

  await t.test("keeps a refused order's stars, and room for a banner and the status", async () => {
    await laptop.setViewportSize({ width: 1024, height: 640 });
    await begin(laptop, "war", [ann, ben]);
    await touch(laptop, laptop.locator(".star.own[role=button]").first());
    await touch(laptop, laptop.locator(".star.offered").first());
    await laptop.getByLabel("Ships").fill("999");
    await press(laptop, "Finish turn");
    await press(laptop, "Give it, and finish");
    await shows(laptop, "#toast", "that are spare");
    await laptop.locator(".star.chosen").first().waitFor();
    await press(laptop, "Finish turn");
    await press(laptop, "Go on without it");
    await button(laptop, "Unfinish").waitFor();
    await shows(laptop, ".alarm", "Enough players");
    await shoot(laptop, "layout-banner");
    const [title, banner, clock, status] = await Promise.all(
      ["h1", ".alarm", ".clock", ".headline"].map((one) => boxOf(laptop.locator(one))),
    );
    assert.ok(title.width > 50 && banner.x + banner.width <= clock.x);
    assert.ok(status.width > 130);
    assert.match(await laptop.title(), /^▶ Your turn elsewhere/);
  });

  await t.test("shows a phone a whole banner, and a replay's board at a good size", async () => {
    const { call, act } = await begin(phone, "chess", [ann, ben]);
    await act(ann, "");
    await call(ben, "propose", { kind: "draw" });
    await button(phone, "Ben proposes").waitFor();
    await shoot(phone, "layout-vote");
    assert.ok(
      await button(phone, "Ben proposes").evaluate((one) => one.scrollWidth <= one.clientWidth),
    );
    await call(ben, "resign");
    await press(phone, "Replay");
    await shows(phone, ".moment", "As turn 1");
    await shoot(phone, "layout-replay");
    assert.ok((await boxOf(phone.locator(".scene [data-square=a1]"))).width * 8 > 300);
  });

  await t.test(
    "sounds at one's turn and when time is short, until it is switched off",
    async () => {
      await phone.goto("about:blank");
      await laptop.addInitScript(() => {
        const { start } = window.OscillatorNode.prototype;
        window.notes = [];
        window.OscillatorNode.prototype.start = function (at) {
          window.notes.push(this.frequency.value);
          start.call(this, at);
        };
      });
      const notes = () => laptop.evaluate(() => window.notes.splice(0));
      async function playUpToAnn() {
        const { act } = await begin(laptop, "blitz", [ben, ann]);
        await laptop.keyboard.press("Shift");
        await notes();
        await act(ben, "1");
        await laptop.locator(".clock.urgent").waitFor();
        await shows(laptop, ".headline", "Your turn");
        return notes();
      }
      await laptop.reload();
      assert.deepEqual((await playUpToAnn()).sort(), [659, 880, 880, 880, 988]);
      await press(laptop, "Menu");
      await laptop.getByLabel("Sound").uncheck();
      await laptop.reload();
      assert.deepEqual(await playUpToAnn(), []);
    },
  );
});
