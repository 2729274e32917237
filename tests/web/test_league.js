import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, inspect, PHONE, post, require, shows, until } from "./harness.js";

const PASSWORD = "correct horse";
const CONFIG = `limits = { signups_per_hour = 0; requests_per_second = 0; };
presets = ({ name = "p"; title = "Noughts"; ruleset = "tictactoe.lua"; timer = { max_length = "1h"; }; },
           { name = "r"; title = "Ladder"; ruleset = "tictactoe.lua"; rated = true;
             timer = { max_length = "1h"; }; season = { every = "13w"; }; });`;
const HOSTILE = "<img src=x onerror=alert(1)>";
const NAMES = [HOSTILE, "Ben", "Cat", "Dan", "Eve", "Fay", "Gus"];

async function start(t) {
  const daemon = await Daemon.start(t, CONFIG);
  for (const name of NAMES) await post(daemon, null, "auth.guest", { name });
  return daemon;
}

function endRound(daemon, id, ...how) {
  for (const { game, status } of daemon.ctl("tournament", "show", id).games)
    if (status === "running") daemon.ctl("end", game, ...how);
}

test("a moderator makes a Swiss, a visitor enters it, and its page follows", async (t) => {
  const daemon = await start(t);
  const mod = await daemon.guest("Mod");
  await button(mod, "Mod").click();
  await mod.getByLabel("Password").fill(PASSWORD);
  await button(mod, "Keep this name").click();
  await shows(mod, "#toast", "The name is yours");
  daemon.ctl("account", "moderator", "Mod");
  await button(mod, "Mod").click();
  await mod.getByRole("link", { name: "Tournaments" }).click();
  await button(mod, "New tournament").click();
  await mod.getByLabel("Title").fill("<b>Spring</b> open");
  await mod.getByLabel("Players").fill(`${NAMES.slice(1).join("\n")}\n ${HOSTILE}\n`);
  await inspect(mod, "tournament-new");
  await button(mod, "Create").click();
  await shows(mod, ".facts", "7 players");

  const zoe = await daemon.page(PHONE);
  await zoe.goto(mod.url());
  await zoe.getByRole("link", { name: "Sign in to enter" }).click();
  await zoe.getByLabel("Your name").fill("Zoe");
  await zoe.keyboard.press("Enter");
  await button(zoe, "Enter").click();
  await shows(zoe, ".facts", "8 players");
  await button(mod, "Start now").click();
  await zoe.getByRole("link", { name: "Play your game" }).waitFor();
  const id = mod.url().split("/").at(-1);
  endRound(daemon, id, "--winner", "1");
  await shows(zoe, ".facts", "round 2 of 3");
  await inspect(zoe, "tournament-phone");
  await shows(mod, "h2", "Round 2");
  await button(mod, "Earlier").click();
  await shows(mod, ".boards", "View");
  await inspect(mod, "tournament-swiss");
  assert.equal(await mod.locator("main img, h1 b").count(), 0);
  await zoe.getByRole("link", { name: "Play your game" }).click();
  await shows(zoe, "h1", "round 2");
  endRound(daemon, id, "--draw");
  await button(zoe, "Back to the tournament").click();
  await shows(zoe, ".facts", "round 3 of 3");
  await mod.getByRole("link", { name: "Big screen" }).click();
  await shows(mod, ".screen h2", "Round 3");
  await inspect(mod, "tournament-screen");
  await zoe.goto(daemon.url);
  await shows(zoe, ".lobby", "you have entered");
  await inspect(zoe, "tournament-lobby");
});

test("a bracket is shown live to a visitor, with links to its games", async (t) => {
  const daemon = await start(t);
  const id = daemon.ctl(
    "tournament",
    "create",
    "p",
    "knockout",
    "--players",
    NAMES.join(),
  ).tournament;
  const [first] = daemon.ctl("tournament", "start", id).games;
  daemon.ctl("end", first.game, "--draw");
  await until(() => daemon.ctl("tournament", "show", id).games.length === 4);
  endRound(daemon, id, "--winner", "1");
  await until(() => daemon.ctl("tournament", "show", id).round === 2);
  const page = await daemon.page();
  await page.goto(`${daemon.url}#/tournament/${id}`);
  await shows(page, ".bracket", "Replay 1");
  assert.equal(await page.locator(`.bracket a[href="#/screen/${first.game}"]`).count(), 1);
  await inspect(page, "bracket");
  await page.setViewportSize(PHONE.viewport);
  await page.reload();
  await until(() => page.locator(".bracket").evaluate((card) => card.scrollLeft > 0));
  await inspect(page, "bracket-phone");
  await page
    .getByRole("link", { name: /^Watch/ })
    .first()
    .click();
  await shows(page, "h1", "round 2");
  await page.goBack();
  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.getByRole("link", { name: "Big screen" }).click();
  endRound(daemon, id, "--winner", "1");
  await until(() => daemon.ctl("tournament", "show", id).round === 3);
  endRound(daemon, id, "--winner", "1");
  await shows(page, ".screen .winners", "has won");
  await inspect(page, "bracket-screen");
});

async function scan(picture) {
  const [side, pixels] = await picture.evaluate((svg) => {
    const { x, y, width } = svg.viewBox.baseVal;
    const side = 4 * width;
    const pen = new OffscreenCanvas(side, side).getContext("2d");
    pen.fillStyle = "white";
    pen.fillRect(0, 0, side, side);
    pen.setTransform(4, 0, 0, 4, -4 * x, -4 * y);
    pen.fillStyle = "black";
    pen.fill(new Path2D(svg.firstChild.getAttribute("d")));
    return [side, [...pen.getImageData(0, 0, side, side).data]];
  });
  return require("jsqr")(Uint8ClampedArray.from(pixels), side, side).data;
}

test("the big screen shows all of a large field in turn, and where to enter", async (t) => {
  const daemon = await Daemon.start(t, CONFIG);
  const names = Array.from({ length: 41 }, (_, index) => `Member ${index + 1}`);
  for (const name of names) await post(daemon, null, "auth.guest", { name });
  const page = await daemon.page();
  await page.clock.install();
  for (const [format, invitation] of [
    ["swiss", "Enter at"],
    ["knockout", "Follow at"],
  ]) {
    const id = daemon.ctl(
      "tournament",
      "create",
      "p",
      format,
      "--players",
      names.join(),
    ).tournament;
    daemon.ctl("tournament", "start", id);
    await page.goto(`${daemon.url}#/tournament/${id}/screen`);
    await shows(page, ".way-in", invitation);
    const way = format === "swiss" ? "enter" : "tournament";
    assert.equal(await scan(page.locator(".way-in svg")), `${daemon.url}#/${way}/${id}`);
    const seen = new Set();
    await until(async () => {
      await page.clock.runFor(8000);
      for (const name of await page.locator(".ladder .player").allTextContents()) seen.add(name);
      assert.ok(await page.evaluate(() => document.documentElement.scrollHeight <= innerHeight));
      return seen.size === names.length;
    });
    await page.clock.resume();
    await inspect(page, `screen-${format}`);
  }
});

test("a player's page has their graph and reliability, and a table its season", async (t) => {
  const daemon = await Daemon.start(t, CONFIG);
  const tokens = [];
  for (const name of ["Ann", "Ben"])
    tokens.push((await post(daemon, null, "auth.register", { name, password: PASSWORD })).token);
  for (const loser of [1, 1, 0, 1, 1]) {
    const { game } = daemon.ctl("create", "r", "--players", "Ann,Ben");
    for (const turn of [1, 2])
      await post(daemon, tokens[turn - 1], "game.act", {
        game,
        turn,
        action: { row: turn, column: 1 },
      });
    await post(daemon, tokens[loser], "game.resign", { game });
  }
  const page = await daemon.guest("Zoe", "#/standings/r", PHONE);
  await shows(page, "select", "Season 1, until");
  await inspect(page, "season");
  await page.getByRole("link", { name: "Ann", exact: true }).click();
  await shows(page, ".reliability", "100%: 5 of the last 5 games");
  assert.equal(await page.locator(".graph circle").count(), 5);
  await inspect(page, "graph");
});
