import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { BUILD, button, Daemon, PHONE, shoot, shows, SOURCE, until } from "./harness.js";

test("tic-tac-toe is played on its board, with no page of its own", async (t) => {
  const daemon = await Daemon.start(t, `games = ({ name = "g"; ruleset = "tictactoe.lua"; });`);
  const players = [
    await daemon.guest("Ann", "#/join/g"),
    await daemon.guest("Ben", "#/join/g", PHONE),
  ];
  for (const [move, [row, column]] of ["11", "12", "22", "13", "33"].entries()) {
    await players[move % 2].locator(".board").getByLabel(`Row ${row}, column ${column}`).click();
    if (move === 2) await shoot(players[1], "tictactoe");
  }
  await shows(players[1], ".headline", "Ann won");
  assert.equal(await players[1].locator(".board").textContent(), "XOOXX");
});

test("an author's game with hidden hands and a tie-break is played from an installed copy", async (t) => {
  const stage = path.join(BUILD, ".stage");
  const program = path.join(
    stage,
    fs.readdirSync(stage, { recursive: true }).find((name) => name.endsWith("bin/turnhostd")),
  );
  const files = { "spoils.lua": fs.readFileSync(path.join(SOURCE, "tests/games/spoils.lua")) };
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "spoils.lua"; seats = 3; seed = 2; });`,
    { files, program },
  );
  const players = [];
  for (const name of ["Ann", "Ben", "Cat"]) players.push(await daemon.guest(name, "#/join/g"));
  let sittingOut = 0;
  for (let turn = 1; daemon.ctl("show", "g").status === "running"; turn++) {
    const { seats } = daemon.ctl("show", "g");
    for (const page of players) await shows(page, ".turn", `Turn ${turn}`);
    for (const [index, page] of players.entries()) {
      if (seats[index].awaited || !(await page.getByText("tie-break").count())) continue;
      await shows(page, ".headline", /^Waiting for/);
      await shoot(page, "spoils");
      sittingOut++;
    }
    for (const [index, page] of players.entries())
      if (seats[index].awaited) await page.locator(".offers button").last().click();
    await until(() => daemon.ctl("show", "g").turn > turn || daemon.ctl("show", "g").winners);
  }
  assert.ok(sittingOut > 0);
  await players[0].locator(".controls.over").waitFor();
  assert.equal(await players[0].locator(".lines li", { hasText: "You are dealt" }).count(), 1);
});

test("conquest's orders are given on the star map", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "conquest.lua"; seats = 1; bots = 3; seed = 1; });`,
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  for (let turn = 1; turn <= 9; turn++) {
    await shows(ann, ".turn", `Turn ${turn}`);
    await ann.locator(".star.own[role=button]").first().click();
    await ann
      .locator(".star.offered")
      .nth(turn % 4)
      .click();
    if (turn < 3) await ann.getByLabel("Ships").fill("9");
    await button(ann, "Send every").waitFor();
    if (turn === 9) await shoot(ann, "conquest");
    await button(ann, turn < 3 ? "Send these" : "Send \\d").click();
    await ann.locator(".sky .ordered").waitFor({ state: "attached" });
    await button(ann, "Finish turn").click();
  }
  await shows(ann, ".lines", /Ann takes \w+, with 9 against/);
  assert.ok((await ann.locator(".star.own").count()) > 2);
});
