// There is always a way on: from a replay, a result, an invitation and the lobby.
import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, inspect, pick, post, press, shoot, shows, until } from "./harness.js";
import {
  blankPage,
  findGame,
  isInSight,
  makeFlaky,
  open,
  PASSWORD,
  POCKET,
  register,
  startClub,
  touch,
} from "./players.js";

const PRESETS = `
  { name = "marks"; title = "Marks"; ruleset = "tictactoe.lua";
    timer = { type = "bank"; initial = "30m"; }; },
  { name = "party"; title = "Party"; ruleset = "arena"; seats = 3; },
  { name = "slow"; ruleset = "arena"; seats = 3; remove_after = "1ms"; },
  { name = "bluff"; ruleset = "bluff.lua"; seats = 3;
    timers = { challenge = { max_length = "1h"; }; }; },
  { name = "doom"; ruleset = "doom.lua"; }`;

const FILES = {
  "doom.lua": `local rules = { seats = 2 }
    function rules.actions() return { { label = "Doom", action = { type = "doom" } } } end
    function rules.act() game.set_alive(1, false); game.set_alive(2, false); game.over() end
    return rules`,
};

test("a player", async (t) => {
  const more = `games = ({ name = "lan"; title = "The pit"; ruleset = "arena"; });`;
  const club = await startClub(t, PRESETS, { files: FILES, more });
  const { daemon, ann, ben, cat, laptop, phone, begin } = club;
  const lobby = (page) => page.goto(`${daemon.url}#/`);

  await t.test("sees the clock, the end and a rematch from a replay", async () => {
    const { call, act } = await begin(phone, "marks", [ann, ben]);
    await act(ann, "");
    await pick(phone, "Replay");
    await shows(phone, ".moment", "As turn 1");
    await act(ben, "");
    await shows(phone, ".headline", "Your turn");
    for (const part of [".clock", ".headline"]) assert.ok(await isInSight(phone.locator(part)));
    await shoot(phone, "ways-replay");
    await call(ben, "resign");
    await shows(phone, ".headline", "You won by resignation");
    await press(phone, "Rematch");
    await press(phone, "Back to the game");
    await press(phone, "Replay");
    await phone.locator(".moment").waitFor();
    await shows(phone, ".proposals", "You propose a rematch");
    await call(ben, "propose", { kind: "rematch" });
    await shows(phone, ".headline", "Waiting for Ben");
  });

  await t.test(
    "keeps all their seats through a replay and the lobby, and saves at once",
    async () => {
      const { game } = await begin(laptop, "marks");
      await press(laptop, "Play all seats");
      await laptop.locator(".board").getByLabel("Row 1, column 1").press("Enter");
      await shows(laptop, ".hands .primary", "▶ Ann 2");
      await pick(laptop, "Replay");
      await press(laptop, "Back to the game");
      await lobby(laptop);
      await laptop.locator(`a[href$="/${game}"]`).press("Enter");
      await shows(laptop, ".hands .primary", "▶ Ann 2");
      await pick(laptop, "Saves");
      await laptop.getByLabel("Name").fill("here");
      await laptop.keyboard.press("Enter");
      await shows(laptop, "#toast", "Saved as here");
    },
  );

  await t.test("reaches the lobby, though the game writes its address back", async () => {
    await begin(laptop, "marks", [ann, ben]);
    await laptop.evaluate(() => {
      const { hash } = location;
      location.hash = "#/";
      history.replaceState(history.state, "", hash);
    });
    await laptop.locator("main.lobby").waitFor();
    assert.equal(laptop.url(), `${daemon.url}#/`);
  });

  await t.test("removes somebody from their waiting game", async () => {
    const { call } = await begin(phone, "party", [ann, ben]);
    await button(phone, "Remove Ben").waitFor();
    assert.equal(await button(phone, "Remove Ann").count(), 0);
    await inspect(phone, "ways-waiting");
    await touch(phone, button(phone, "Remove Ben"));
    await shows(phone, ".seats", "2 free seats");
    assert.deepEqual(
      (await call(ann, "state")).seats.map(({ name }) => name),
      ["Ann"],
    );
  });

  await t.test("proposes to go on without one who keeps them waiting", async () => {
    const { act } = await begin(laptop, "slow", [ann, ben, cat]);
    for (const player of [ann, ben]) await act(player);
    await shows(laptop, ".headline", "Waiting for Cat");
    await pick(laptop, "Propose");
    await press(laptop, "Go on without Cat");
    await shows(laptop, ".lines", "Cat has missed too many turns");
    await shows(laptop, ".turn", "Turn 2");
  });

  await t.test("is told how far an undo goes back, and that it may reveal something", async () => {
    const { call, act } = await begin(phone, "bluff", [ben, ann, cat]);
    await act(ben, "Claim");
    await act(ann, "Challenge");
    await call(ben, "propose", { kind: "undo" });
    await shows(
      phone,
      ".proposals",
      /taking back an action, back to turn 1\..*hidden may have been seen/,
    );
    await shoot(phone, "ways-undo");
    await press(phone, "Agree");
    await shows(phone, ".proposals", "Waiting for Cat.");
  });

  await t.test("reads Lost where nobody has won", async () => {
    const { act } = await begin(laptop, "doom", [ann, ben]);
    await act(ann, "Doom");
    await shows(laptop, ".placings", /^LostAnnyouLostBen$/);
    await shows(laptop, ".headline", "You lost");
  });

  await t.test(
    "issues and withdraws links, on any device, and shares them from the lobby",
    async () => {
      const { game } = await begin(laptop, "party");
      const links = () => laptop.getByLabel(/^Invitation \d/);
      await press(laptop, "Invite");
      for (const count of [1, 2]) {
        await press(laptop, "Keep a seat for a new link");
        await until(async () => (await links().count()) === count);
      }
      const [used, spare] = await links().evaluateAll((all) => all.map(({ value }) => value));
      await inspect(laptop, "ways-invite");
      await ben.call("game.join", { game, code: used.split("/").at(-1) });
      await lobby(laptop);
      await laptop.locator(`[data-key="Share${game}"]`).press("Enter");
      assert.equal(await links().inputValue(), spare);

      const friend = await daemon.page(POCKET);
      await friend.goto(spare);
      await shows(friend, ".invited", /Ann invites you to Game \d+\./);
      await button(friend, "Play").waitFor();
      await phone.goto(`${daemon.url}#/game/${game}`);
      await press(phone, "Invite");
      await shows(phone, "dialog", "1 link from another device is unused");
      await press(phone, "Withdraw all links");
      await press(phone, "Withdraw them");
      await shows(phone, ".seats", "1 free seat");
      await friend.reload();
      await shows(friend, ".invited", /withdrawn/);
      await friend.close();
    },
  );

  await t.test("is not locked out by what a phone does to a password", async () => {
    await lobby(phone);
    await press(phone, "(\\+ )?Party");
    assert.equal(await phone.getByLabel("Password").getAttribute("autocapitalize"), "off");
    await phone.getByLabel("Password").fill("sesame ");
    await press(phone, "Create and join");
    await phone.waitForURL(/#\/game\//);
    const game = phone.url().split("/").at(-1);
    assert.equal((await ben.call("game.join", { game, password: "sesame" })).seat, 2);
  });

  await t.test("finds the lobby in the order of what matters", async () => {
    for (let count = 0; count < 7; count++) await ben.call("game.create", { preset: "party" });
    await ben.call("game.create", { preset: "marks", title: "Kept", invite: ["Cat"] });
    await lobby(laptop);
    await laptop.reload();
    await shows(laptop, ".lobby section", /^Waiting to beginKept/);
    const headings = await laptop.locator(".lobby h2").allTextContents();
    assert.deepEqual(headings.slice(0, 4), [
      "Your turn",
      "On this server",
      "Your games",
      "Open games",
    ]);
    await shows(laptop, ".lobby section", /^On this serverThe pit/);
    await shows(
      laptop,
      ".lobby section",
      /^Finished gamesLost.*20\d\d.*1st.*20\d\d · by resignation/,
    );
    await inspect(laptop, "ways-lobby");
  });

  await t.test(
    "with a long past costs no more while idle, and offline gets one dialog",
    async () => {
      const page = await blankPage(daemon, cat);
      const line = await makeFlaky(page);
      await page.clock.install();
      await lobby(page);
      await page.locator(".presets").waitFor();
      async function idleCost() {
        const lists = () => line.heard.filter((text) => text.includes('"games":'));
        line.heard.length = 0;
        await page.clock.fastForward(3000);
        await until(() => lists().length >= 4);
        return Math.max(...lists().map((text) => text.length));
      }
      const before = await idleCost();
      for (let count = 0; count < 30; count++) {
        const { game } = await cat.call("game.create", { preset: "doom", title: "Bygone" });
        for (const player of [cat, ben]) await player.call("game.join", { game });
        await cat.call("game.act", { game, turn: 1, action: { type: "doom" } });
      }
      await page.reload();
      await shows(page, ".entries", "Bygone");
      // The page may still be hearing the answers to its first look.
      await until(async () => (await idleCost()) < before + 100);
      assert.doesNotMatch(line.heard.join(), /Bygone/);

      line.isDeaf = true;
      for (let count = 0; count < 3; count++) await press(page, "Cat");
      await line.cut();
      await button(page, "Keep this name").waitFor();
      assert.equal(await page.locator("dialog").count(), 1);
    },
  );

  await t.test("blocks the writer of a line, though they have another name by now", async () => {
    const { call } = await begin(laptop, "party", [ann, ben, cat]);
    await call(ben, "chat", { text: "rude" });
    await shows(laptop, ".chat", "Ben: rude");
    daemon.ctl("account", "rename", "Ben", "Bob");
    await press(laptop, "Report this line");
    await press(laptop, "Block this player");
    await shows(laptop, "#toast", "Bob is blocked");
    assert.deepEqual((await ann.call("account.show")).blocked, ["Bob"]);
  });

  await t.test("takes up the name that an admin gives", async () => {
    daemon.ctl("account", "rename", "Ann", "Anna");
    await laptop.evaluate(() => (location.hash = "#/"));
    await shows(laptop, ".bar button", "Anna");
  });
});

test("on a ladder, a player", async (t) => {
  const daemon = await Daemon.start(
    t,
    `presets = ({ name = "ladder"; title = "Ladder"; ruleset = "tictactoe.lua"; rated = true;
      timer = { type = "bank"; initial = "30m"; }; });`,
  );
  const name = "Annabelle Whitmore";
  const [ann, ben] = await Promise.all([name, "Ben"].map((one) => register(daemon, one)));
  const page = await open(daemon, ann, "#/seek/ladder", POCKET);

  await t.test("sees their new rating, the table and its results", async () => {
    const game = await findGame(daemon, ben, "ladder");
    const { seat } = await ann.call("game.state", { game });
    for (const [index, player] of (seat === 1 ? [ann, ben] : [ben, ann]).entries())
      await player.call("game.act", {
        game,
        turn: index + 1,
        action: { row: 1, column: index + 1 },
      });
    await ben.call("game.resign", { game });
    const [{ rating }] = (await ann.call("standings.list", { preset: "ladder" })).standings;
    await shows(page, ".placings .own .rating", new RegExp(`^${rating} \\(\\+\\d+\\)$`));
    await inspect(page, "ways-rated");
    await press(page, "Standings");
    await shows(page, ".entries", `1st ${name}, 2nd Ben`);
    const isWhole = await page
      .locator("tr.own a")
      .evaluate(
        (link) => link.getClientRects().length <= 2 && link.parentElement.clientWidth > 110,
      );
    assert.ok(isWhole);
    await shoot(page, "ways-standings");
    await page.goBack();
  });

  await t.test("seeks again, and is told of the wait that an abort has earned", async () => {
    await press(page, "Seek again");
    const game = await findGame(daemon, ben, "ladder");
    await page.waitForURL(`**/${game}`);
    await ann.call("game.resign", { game });
    await shows(page, ".headline", "called off");
    await press(page, "Seek again");
    await shows(page, ".seek", /You left a game unplayed, so pairing begins at \d+:\d\d/);
  });

  await t.test("is asked to sign in again after a change of password", async () => {
    const { token } = await post(daemon, null, "auth.login", { name, password: PASSWORD });
    await post(daemon, token, "auth.password", { old: PASSWORD, new: "battery staple" });
    await page.getByLabel("Password").fill("battery staple");
    assert.equal(await page.getByLabel("Your name").inputValue(), name);
    await page.keyboard.press("Enter");
    await page.locator(".seek").waitFor();
  });
});
