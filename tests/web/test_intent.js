// The page never does what the player did not mean.
import assert from "node:assert/strict";
import test from "node:test";
import { boxOf, button, pick, press, shoot, shows, until } from "./harness.js";
import {
  blankPage,
  makeFlaky,
  middleOf,
  orderShips,
  PASSWORD,
  POCKET,
  startClub,
  stopClock,
  touch,
} from "./players.js";

const PRESETS = `
  { name = "bluff"; ruleset = "bluff.lua"; seats = 3; seed = 1;
    timers = { challenge = { max_length = "1h"; }; }; },
  { name = "dice"; ruleset = "dice.lua"; seats = 1; },
  { name = "column"; ruleset = "tactics"; seats = 1; seed = 1;
    options = { scenario = "s"; data = ["column.conf"]; }; },
  { name = "stars"; ruleset = "conquest.lua"; seats = 1; bots = 2; seed = 1; },
  { name = "marks"; title = "Marks"; ruleset = "tictactoe.lua"; hosted = true;
    timer = { max_length = "10m"; }; },
  { name = "party"; title = "Party"; ruleset = "hearts.lua"; seats = 4;
    choices = { seats = [1, 2, 3, 4]; bots = [0, 1, 2, 3]; }; }`;

const FILES = {
  "dice.lua": `local rules = { seats = 1, mode = "sequential" }
    function rules.setup(state) state.rolls = 0 end
    function rules.view(state) return { rolls = state.rolls } end
    function rules.actions() return { { label = "Roll", action = { type = "roll" } } } end
    function rules.act(state) state.rolls = state.rolls + 1 end
    return rules`,
  "column.conf": `creatures = ({ name = "post"; hp = 99; ac = 5; speed = 5; perception = -10; });
    scenarios = ({ name = "s"; map = "yard"; combatants = (
    { name = "Scout"; creature = "scout"; allegiance = "blue"; position = [1, 5]; seat = 1; },
    { name = "Upper"; creature = "post"; allegiance = "red"; position = [4, 5]; },
    { name = "Lower"; creature = "post"; allegiance = "red"; position = [4, 6]; }); });`,
};

test("a press", async (t) => {
  const club = await startClub(t, PRESETS, { files: FILES });
  const { daemon, ann, ben, cat, laptop, phone, begin } = club;
  // Its clock is the test's, so that the gaps are exact.
  const timed = await blankPage(daemon, ann, POCKET);
  const line = await makeFlaky(timed);
  await timed.clock.install();

  async function awaitChallenge() {
    const table = await begin(timed, "bluff", [ben, ann, cat]);
    await table.act(ben, "Claim");
    await button(timed, "Challenge").waitFor();
    await until(async () => (await timed.locator(".cover").count()) === 0);
    return table;
  }

  await t.test(
    "that was on its way to Challenge spends no coin, and says who was first",
    async () => {
      const { call, act } = await awaitChallenge();
      const at = await middleOf(button(timed, "Challenge"));
      await stopClock(timed);
      await act(cat, "Challenge");
      await until(async () => {
        await timed.clock.runFor(2);
        return (await button(timed, "Challenge").count()) === 0;
      });
      await timed.clock.runFor(250);
      await timed.touchscreen.tap(...at);
      await shows(timed, "#toast", "Too late. Cat challenges");
      await timed.clock.resume();
      const { events } = await call(ann, "history");
      assert.ok(!events.some(({ type }) => type === "coin"));
      await shows(timed, ".lines", /Ben moves on by \d, to \d|Ben stays at the start/);
    },
  );

  await t.test("that reaches the server second says who was first", async () => {
    const { act } = await awaitChallenge();
    line.isDeaf = true;
    await act(cat, "Challenge");
    await press(timed, "Challenge");
    await line.cut();
    await shows(timed, "#toast", "Too late. Cat challenges");
  });

  await t.test("on Roll, four times half a second apart, rolls four times", async () => {
    const { call } = await begin(timed, "dice");
    await button(timed, "Roll").waitFor();
    await stopClock(timed);
    const at = await middleOf(button(timed, "Roll"));
    for (let rolls = 1; rolls <= 4; rolls++) {
      await timed.touchscreen.tap(...at);
      await until(async () => (await call(ann, "state")).view.rolls === rolls);
      await timed.evaluate(() => fetch("icon.svg"));
      await timed.clock.runFor(500);
    }
    await timed.clock.resume();
  });

  await t.test("anywhere in an enemy's square aims at that enemy", async () => {
    await begin(laptop, "column");
    await until(async () => (await laptop.locator(".target").count()) === 2);
    for (const name of ["Upper", "Lower"]) {
      const { x, y, width, height } = await boxOf(
        laptop.locator(".target", { hasText: name }).locator(".square"),
      );
      for (const share of [0.05, 0.5, 0.95]) {
        const aimed = await laptop.evaluate(
          (at) => document.elementFromPoint(...at).closest(".target").textContent,
          [x + width / 2, y + height * share],
        );
        assert.match(aimed, new RegExp(name));
      }
    }
  });

  await t.test("on Finish turn does not drop a number that was typed", async () => {
    await begin(phone, "stars");
    await orderShips(phone);
    await phone.locator(".plans input").fill("12");
    await touch(phone, button(phone, "Finish turn"));
    await shows(phone, "dialog", "You have typed: 12 ships from");
    await touch(phone, button(phone, "Give it, and finish"));
    await shows(phone, ".news", "12 ships left");
  });

  await t.test(
    "on an undo or on End the turn asks first, and the question ends with its turn",
    async () => {
      const { call, act } = await begin(laptop, "marks", [ann, ben]);
      await act(ann, "");
      await shows(laptop, ".turn", "Turn 2");
      await pick(laptop, "Propose");
      await press(laptop, "Take back");
      await shows(laptop, "dialog", /goes back to just before it.*must agree first/);
      assert.deepEqual((await call(ann, "state")).proposals, []);
      await pick(laptop, "Host");
      await press(laptop, "End the turn");
      await shows(laptop, "dialog", /Ben has not finished.*make them lose/);
      await shoot(laptop, "intent-end-turn");
      assert.equal((await call(ann, "state")).turn, 2);
      await act(ben, "");
      await laptop.locator("dialog").waitFor({ state: "detached" });
    },
  );

  await t.test("on Create makes the game that the form shows, or says why not", async () => {
    await laptop.goto(daemon.url + "#/");
    await press(laptop, "(\\+ )?Party");
    await laptop.locator('[name="option seats"]').selectOption({ label: "2" });
    await laptop.locator('[name="option bots"]').selectOption({ label: "1" });
    await press(laptop, "Create and join");
    await shows(laptop, "dialog .problem", /4/);
    await laptop.locator('[name="option bots"]').selectOption({ label: "As needed" });
    await press(laptop, "Create and join");
    await shows(laptop, ".headline", "Waiting for up to 1 more player");
  });

  async function loseTheAnswer(name, isDone) {
    line.isDeaf = true;
    await press(timed, name);
    await until(isDone);
    await line.cut();
  }

  await t.test("on Extend adds two minutes, once, though its answer is lost", async () => {
    const { call } = await begin(timed, "marks", [ann, ben]);
    const { deadline } = await call(ann, "state");
    const added = async () => Math.round(((await call(ann, "state")).deadline - deadline) / 1000);
    await pick(timed, "Host");
    await timed.getByLabel("More time").fill("2");
    await loseTheAnswer("Extend", added);
    await timed.locator("dialog").waitFor({ state: "detached" });
    assert.equal(await added(), 120);
  });

  await t.test("on Create makes one game, though its answer is lost", async () => {
    const made = () => daemon.ctl("games").games.filter(({ title }) => title === "Marks");
    await timed.goto(daemon.url + "#/");
    await press(timed, "(\\+ )?Marks");
    await loseTheAnswer("Create and join", () => made().length);
    await shows(timed, ".headline", "Waiting for up to 1 more player");
    assert.equal(made().length, 1);
  });

  await t.test("on Keep this name succeeds, though its answer is lost", async () => {
    await timed.goto(daemon.url + "#/");
    await press(timed, "Ann");
    await timed.getByLabel("Password").fill(PASSWORD);
    await loseTheAnswer("Keep this name", async () => !(await ann.call("auth.status")).guest);
    await shows(timed, "#toast", "yours now");
  });
});
