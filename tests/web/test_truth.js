// What the page shows is true, and it tells what has happened to the player.
import assert from "node:assert/strict";
import test from "node:test";
import { button, pick, press, shoot, shows, until } from "./harness.js";
import { blankPage, open, orderShips, startClub, stopClock } from "./players.js";

const FIGHTERS = `options = { fighters = ({ name = "Knight"; speed = 100; hp = 33; attack = 6; },
  { name = "Rogue"; speed = 140; hp = 27; attack = 4; }); };`;

const PRESETS = `
  { name = "duel"; ruleset = "arena"; mode = "sequential"; scheduler = { order = "meter"; }; ${FIGHTERS} },
  { name = "pit"; ruleset = "arena"; ${FIGHTERS} },
  { name = "hearts"; ruleset = "hearts.lua"; seats = 1; bots = 3; seed = 1; bot_delay = "0";
    options = { goal = 26; }; },
  { name = "hasty"; ruleset = "hearts.lua"; seats = 2; bots = 2; missed_turns = 1;
    timer = { max_length = "200ms"; }; },
  { name = "blitz"; ruleset = "tictactoe.lua"; timer = { type = "bank"; initial = "300ms"; }; },
  { name = "patient"; ruleset = "tictactoe.lua"; away_after = "1h"; },
  { name = "impatient"; ruleset = "arena"; away_after = "200ms"; },
  { name = "spells"; ruleset = "tactics"; seats = 1; seed = 1;
    options = { scenario = "s"; data = ["spells.conf"]; }; },
  { name = "ford"; ruleset = "tactics"; seats = 2; seed = 1; options = { scenario = "ford"; }; },
  { name = "stars"; ruleset = "conquest.lua"; seats = 1; bots = 3; seed = 1; play_on = false; }`;

const FILES = {
  "spells.conf": `creatures = ({ name = "post"; hp = 99; ac = 5; speed = 5; perception = -10; });
    scenarios = ({ name = "s"; map = "yard"; combatants = (
    { name = "Mender"; creature = "mender"; allegiance = "blue"; position = [3, 2]; seat = 1; },
    { name = "Near"; creature = "post"; allegiance = "red"; position = [5, 2]; },
    { name = "Far"; creature = "post"; allegiance = "red"; position = [10, 2]; }); });`,
};

test("the page", async (t) => {
  const club = await startClub(t, PRESETS, { files: FILES });
  const { daemon, ann, ben, cat, laptop, phone, begin } = club;

  await t.test("counts a Haste down on the card, and forecasts its end", async () => {
    const { call, act } = await begin(laptop, "duel", [ann, ben]);
    const up = async () => (await call(ann, "state")).active;
    while ((await up()) !== 1) await act(ben, "Guard");
    await act(ann, "Haste Knight");
    await shows(laptop, ".fighter.own", /hasted · \d rounds/);
    while ((await call(ann, "state")).view.fighters[0].rounds_left.hasted > 1)
      await act((await up()) === 1 ? ann : ben, "Guard");
    await laptop.reload();
    await shows(laptop, ".fighter.own", "hasted · last round");
    await laptop.locator(".strip li").first().waitFor();
    const forecast = await laptop.locator(".strip li:not(.round)").allTextContents();
    assert.ok(forecast.length >= 6, forecast.join());
    for (const go of forecast) {
      const seat = await up();
      assert.match(go, seat === 1 ? /Knight/ : /Rogue/);
      await act(seat === 1 ? ann : ben, "Guard");
    }
    const [knight] = (await call(ann, "state")).view.fighters;
    assert.equal(knight.speed, 100, "the forecast reached past the Haste");
  });

  await t.test("keeps the turn's number and the strip while its round is played", async () => {
    const page = await blankPage(daemon, ann);
    await page.clock.install();
    const { act } = await begin(page, "pit", [ann, ben]);
    await page.locator(".strip li").first().waitFor();
    const strip = await page.locator(".strip").textContent();
    await stopClock(page);
    await act(ann, "Haste");
    await act(ben, "Attack");
    for (const player of [ann, ben]) await act(player);
    await until(async () => {
      await page.clock.runFor(16);
      return (await page.locator(".headline").textContent()) === "Playing…";
    });
    assert.equal(await page.locator(".turn").textContent(), "Turn 1");
    assert.equal(
      (await page.locator(".strip").textContent()).match(/end \d+/)[0],
      strip.match(/end \d+/)[0],
    );
    await page.clock.resume();
    await shows(page, ".turn", "Turn 2");
    await page.close();
  });

  await t.test("teaches Hearts, and counts its last hand once", async () => {
    const { call, act } = await begin(phone, "hearts");
    await shows(phone, ".score-sheet", "A heart is 1 point");
    for (let card = 0; card < 3; card++) await act(ann, "");
    await until(async () => (await phone.locator(".hand .received").count()) === 3);
    const state = await until(async () => {
      for (;;) {
        const now = await call(ann, "state");
        if (!now.your_turn) return now.status === "over" && now;
        await act(ann, "");
      }
    });
    await phone.locator(".controls.over").waitFor();
    await shows(phone, ".score-sheet", /Last trick: .* to .*Last hand: you \+\d+/);
    await shows(phone, ".sitter.south", new RegExp(`^You${state.view.players[0].score} points?$`));
    await shoot(phone, "truth-hearts");

    await press(phone, "Replay");
    const got = () => phone.locator(".replay li", { hasText: "You get" }).textContent();
    const own = await got();
    await phone.getByLabel("Seen by").selectOption("2");
    await until(async () => (await got()) !== own);
    await shoot(phone, "truth-replay");
  });

  await t.test("says what a timeout has done for the player", async () => {
    const { game, call } = await begin(phone, "hasty");
    await call(ben, "join");
    await shows(phone, ".remarks", /Your time ran out\..* You pass \S+ \S+ \S+\./);
    daemon.ctl("end", game, "--draw");
    await phone.locator(".controls.over").waitFor();
    await press(phone, "OK");
    await button(phone, "OK").waitFor({ state: "detached" });
  });

  await t.test("does not call a loss on time a resignation", async () => {
    await begin(laptop, "blitz", [ben, ann]);
    await shows(laptop, ".headline", "You won on time");
    await shows(laptop, ".seats", /Ben.*out of time/);
    assert.doesNotMatch(await laptop.locator(".table").textContent(), /resigned/);
  });

  await t.test("says when a bot will take over, and that it has", async () => {
    await begin(laptop, "patient", [ann, ben]);
    await shows(laptop, ".remarks", /Ben is offline\. A bot takes over in (1:00:00|59:)/);
    const { game } = await ann.call("game.create", { preset: "impatient" });
    const page = await open(daemon, cat, `#/join/${game}`);
    await shows(page, ".seats", "Cat");
    await laptop.goto(`${daemon.url}#/join/${game}`);
    await shows(page, ".seats", "Ann");
    await page.close();
    await shows(laptop, ".remarks", "A bot is playing for Cat.");
    await shows(laptop, ".lines", "Cat is away, so a bot plays");
    daemon.ctl("end", game, "--draw");
  });

  await t.test("names an area's targets, and warns of what ends a hiding", async () => {
    const { call, act } = await begin(laptop, "spells");
    await button(laptop, "Frost ring").hover();
    await shows(laptop, ".outlook", /Near \d+% to fail their save/);
    assert.doesNotMatch(await laptop.locator(".outlook").textContent(), /Far/);
    await act(ann, "Hide");
    const { actions } = await call(ann, "actions");
    assert.ok(!actions.find(({ label }) => label.startsWith("Seek")).reveals);
    await shows(laptop, ".lines", /tries to hide.*success/);
    await button(laptop, "Strike.*⚠").hover();
    await shows(laptop, ".outlook", "gives your hiding place away");
  });

  await t.test("gives an ally a colour that is far from the enemy's", async () => {
    await begin(laptop, "ford", [ann, ben]);
    const hueOf = (name) =>
      laptop
        .locator(".strip li", { hasText: name })
        .first()
        .evaluate((go) => Number(go.style.getPropertyValue("--hue")));
    const apart = Math.abs((await hueOf("Knife")) - (await hueOf("Reaver")));
    assert.ok(apart > 90 && apart < 270, `${apart} degrees`);
  });

  await t.test(
    "reports a turn of conquest in order, with the enemy, and lists no orders at the end",
    async () => {
      const { game, call } = await begin(laptop, "stars");
      await orderShips(laptop);
      await call(ann, "autopilot", { on: true });
      const { view } = await until(async () => {
        daemon.ctl("end-turn", game);
        const now = await call(ann, "state");
        return (
          now.view.report.some(({ enemy }) => enemy) &&
          (await call(ann, "autopilot", { on: false }), now)
        );
      });
      assert.equal(view.report.at(-1).type, "build");
      await shows(
        laptop,
        ".news",
        /(from|against|to) Bot \d, with \d+ against \d+\..*built \d+ ships?\.$/,
      );
      await laptop.locator(".flights, .plans").first().waitFor();
      await pick(laptop, "Resign");
      await laptop.locator("dialog .danger").press("Enter");
      await laptop.locator(".controls.over").waitFor();
      assert.equal(await laptop.locator(".plans, .flights, .sky .fleet").count(), 0);
    },
  );
});
