// The screens around a game: making it, agreeing on things, its result, and looking back.
import assert from "node:assert/strict";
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
  post,
  say,
  pick,
  menuOf,
  shows,
  until,
} from "./harness.js";

async function twoAt(t, title) {
  const daemon = await Daemon.start(t, LAN);
  const ann = await daemon.guest("Ann");
  const id = await create(ann, title);
  return [
    daemon,
    id,
    ann,
    await daemon.guest("Ben", `#/join/${id}`, { ...PHONE, colorScheme: "dark" }),
  ];
}

const place = (page, row, column) =>
  page.locator(".board").getByLabel(`Row ${row}, column ${column}`).click();

test("a preset tells what it is, takes choices, and its game says how to play", async (t) => {
  const daemon = await Daemon.start(t, LAN);
  const ann = await daemon.page();
  await ann.goto(daemon.url);
  await ann.getByLabel("Your name").fill("Ann");
  await inspect(ann, "welcome");
  await ann.keyboard.press("Enter");
  await shows(ann, ".preset", /Connect Four.*Four in a line.*5 minutes each, and 5 seconds more/);
  await inspect(ann, "presets");
  await button(ann, "(\\+ )?Connect Four").click();
  await inspect(ann, "choices");
  await ann.keyboard.press("Escape");
  const id = await create(ann, "Connect Four", { Columns: "9", Players: "1", "Bots'": "Easy" });
  await shows(ann, "#toast", "New here?");
  await ann.locator(".help.fresh").click();
  await shows(ann, "dialog", "Four of yours in a line win");
  await inspect(ann, "help");
  await ann.reload();
  await ann.locator(".help:not(.fresh)").waitFor();
  assert.equal(daemon.ctl("export", id).snapshot.entry.options.columns, 9);
  await shows(ann, ".seats li.bot", "Bot");
});

test("a draw is agreed, stays after a reload, and leads to a rematch", async (t) => {
  const [daemon, id, ann, ben] = await twoAt(t, "Tic-tac-toe");
  await place(ann, 1, 1);
  await pick(ann, "Propose");
  await inspect(ann, "propose");
  await button(ann, "Offer a draw").click();
  await shows(ann, ".proposals", "You propose a draw. Waiting for Ben.");
  await button(ben, "Ann proposes a draw").tap();
  await inspect(ben, "vote");
  await button(ben, "Agree").tap();
  await shows(ann, ".headline", "A draw by agreement.");
  await ann.reload();
  await shows(ann, ".placings", /1stAnnyou1stBen/);
  await inspect(ann, "result");
  await button(ann, "Rematch").click();
  await button(ben, "Accept the rematch").tap();
  await shows(ben, ".headline", "Your turn");
  await shows(ann, ".headline", "Waiting for Ben");
  await ann.goto(`${daemon.url}#/game/${id}`);
  await button(ann, "Go to the rematch").waitFor();
});

test("an agreed pause is obvious, and an undo takes a move back", async (t) => {
  const [, , ann, ben] = await twoAt(t, "Tic-tac-toe");
  await place(ann, 1, 1);
  for (const wish of ["Take back", "Ask for a pause"]) {
    await pick(ann, "Propose");
    await button(ann, wish).click();
    if (wish === "Take back") await button(ann, "Take it back").click();
    await button(ben, "Agree").tap();
    await shows(ann, ".lines", wish === "Take back" ? "(taken back)" : "pause");
  }
  await shows(ben, ".alarm", "Paused by agreement");
  assert.equal(await ann.locator(".board").textContent(), "");
  await button(ben, "Resume the game").tap();
  await shows(ann, ".headline", /^Your turn/);
});

test("only who may start is offered it, with bots; and a creator can cancel", async (t) => {
  const [daemon, id, ann, ben] = await twoAt(t, "Hearts");
  await button(ben, "Leave").waitFor();
  for (const name of ["Start now", "Cancel game"])
    assert.equal(await button(ben, name).count(), 0, name);
  assert.deepEqual(await menuOf(ben), ["Share"]);
  await button(ann, "Start now").click();
  await inspect(ann, "start");
  await button(ann, "Fill the free seats").click();
  await shows(ben, ".middle", "Pick 3 to pass");
  assert.equal(daemon.ctl("show", id).seats.filter(({ bot }) => bot).length, 2);
  await ann.getByRole("link", { name: "Lobby" }).click();
  const other = await create(ann, "Duel");
  await button(ann, "Cancel game").click();
  await button(ann, "Delete the game").click();
  await shows(ann, "h2", "New game");
  assert.ok(!daemon.ctl("games").games.some(({ game }) => game === other));
});

test("an author plays all seats, and a replay shows any turn", async (t) => {
  const daemon = await Daemon.start(t, LAN);
  const ann = await daemon.guest("Ann");
  await create(ann, "Tic-tac-toe");
  await button(ann, "Play all seats").click();
  for (const [move, [row, column]] of ["11", "12", "22", "13", "33"].entries()) {
    await shows(ann, ".hands .primary", move % 2 ? /▶ Ann 2$/ : /▶ Ann$/);
    if (move === 2) await ann.reload();
    if (move === 3) await inspect(ann, "all-seats");
    await place(ann, row, column);
  }
  await shows(ann, ".headline", "You won");
  await button(ann, "Replay").click();
  await ann.getByRole("slider").fill("4");
  await shows(ann, ".moment", "As turn 4 of 5 began");
  assert.equal(await ann.locator(".scene .board").textContent(), "XOX");
  await inspect(ann, "replay");
  await ann.getByRole("slider").fill("6");
  await shows(ann, ".scene .board", "XOOXX");
});

test("a replay shows another's hand only once it is over, and a solo game can be retried", async (t) => {
  const daemon = await Daemon.start(
    t,
    `presets = ({ name = "Solo"; ruleset = "hearts.lua"; seats = 1; bots = 3; });`,
  );
  const ann = await daemon.guest("Ann");
  const id = await create(ann, "Solo");
  const hand = () => ann.locator(".scene .hand").textContent();
  await pick(ann, "Replay");
  await shows(ann, ".moment", "As turn 1");
  const own = await hand();
  assert.equal(await ann.locator(".replay option").count(), 2);
  daemon.ctl("end", id, "--draw");
  await ann.reload();
  await ann.getByLabel("Seen by").selectOption("2");
  await until(async () => ![own, ""].includes(await hand()));
  await button(ann, "Back to the game").click();
  await button(ann, "Try again").click();
  await shows(ann, ".headline", "Your turn");
  assert.notEqual(ann.url().split("/").at(-1), id);
});

test("a replay begins where it can, after a load of what had been taken back", async (t) => {
  const daemon = await Daemon.start(
    t,
    `presets = ({ name = "Solo"; ruleset = "tictactoe.lua"; seats = 1; bots = 1; });`,
  );
  const { token } = await post(daemon, null, "auth.guest", { name: "Ben" });
  const { game } = await post(daemon, token, "game.create", { preset: "Solo" });
  const call = (method, params) => post(daemon, token, method, { game, ...params });
  await call("game.join");
  await call("game.act", { turn: 1, action: (await call("game.actions")).actions[0].action });
  await until(async () => (await call("game.state")).your_turn);
  await call("game.save", { name: "s" });
  await call("game.propose", { kind: "undo" });
  await call("game.load", { name: "s" });
  const ann = await daemon.guest("Ann", `#/replay/${game}`);
  await shows(ann, ".replay", "cannot be shown");
  await shows(ann, ".scene .board", /X.*O/);
});

test("a crowded lobby names players, filters, and says when a bot has one's seat", async (t) => {
  const daemon = await Daemon.start(t, LAN);
  for (let number = 1; number <= 50; number++) {
    const { token } = await post(daemon, null, "auth.guest", { name: `Host ${number}` });
    const { game } = await post(daemon, token, "game.create", { preset: "duel" });
    await post(daemon, token, "game.join", { game });
  }
  const ann = await daemon.guest("Ann", "", PHONE);
  await create(ann, "Practice");
  await pick(ann, "Autopilot");
  await button(ann, "Take over").waitFor();
  await ann.getByRole("link", { name: "Lobby" }).tap();
  await shows(ann, ".card", "A bot is playing for you");
  await inspect(ann, "lobby-crowded");
  await button(ann, "New game").tap();
  const { y } = await boxOf(ann.locator(".preset").first());
  assert.ok(y > 0 && y < PHONE.viewport.height);
  await ann.getByLabel("Filter").fill("host 47");
  await until(async () => (await ann.locator(".lobby .card").count()) === 1);
  await shows(ann, ".players", "Host 47");
});

test("a big screen needs no sign-in, and follows a repeating game to the next", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const screen = await daemon.page({ viewport: { width: 1920, height: 1080 } });
  await screen.clock.install();
  await screen.goto(`${daemon.url}#/screen/g`);
  const ann = await daemon.guest("Ann", "#/join/g");
  await daemon.guest("Ben", "#/join/g");
  await shows(screen, ".fighter", "Knight");
  await inspect(screen, "big-screen");
  daemon.ctl("end", "g", "--winner", "1");
  await shows(screen, ".headline", "Ann won");
  await screen.clock.fastForward(12000);
  await shows(screen, ".headline", "Waiting for up to 2 more players");
  await shows(ann, ".headline", "You won");
  await ann.reload();
  await button(ann, "Play again").click();
  await shows(screen, ".seats", "Ann");
});

test("a private line says to whom, and the reply stays private", async (t) => {
  const daemon = await Daemon.start(t, `games = ({ name = "g"; ruleset = "arena"; seats = 3; });`);
  const pages = [];
  for (const name of ["Ann", "Ben", "Cat"]) pages.push(await daemon.guest(name, "#/join/g"));
  const [ann, ben, cat] = pages;
  await ann.getByLabel("To whom").selectOption("to Ben");
  await say(ann, "psst");
  await shows(ann, ".chat", "Ann to Ben (privately): psst");
  await shows(ben, ".chat", "Ann to you (privately): psst");
  await say(ben, "yes?");
  await shows(ann, ".chat", "Ben to you (privately): yes?");
  await say(cat, "hello");
  await shows(cat, ".chat", "hello");
  assert.equal(await cat.locator(".chat").count(), 1);
});

test("saves take any name, ask before replacing, and are listed newest first", async (t) => {
  const daemon = await Daemon.start(t, LAN);
  const ann = await daemon.guest("Ann");
  await create(ann, "Practice");
  for (const [index, name] of ["Übung", "Solo's save", "Übung"].entries()) {
    await pick(ann, "Saves");
    await ann.getByLabel("Name").fill(name);
    await ann.keyboard.press("Enter");
    if (index === 2) await button(ann, "Replace").click();
    await until(async () => (await ann.locator("dialog").count()) === 0);
  }
  await pick(ann, "Saves");
  await shows(ann, ".saves", /^Übung.*Solo's save/);
  await inspect(ann, "saves");
});

test("a refusal shows above its dialog, in a player's words", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "arena"; password = "x"; seats = 1; bots = 1;
      timer = { type = "basic"; length = "1h"; }; });`,
  );
  const ann = await daemon.guest("Ann");
  await ann.goto(`${daemon.url}#/join/g`);
  await ann.getByLabel("Password").fill("x");
  await ann.keyboard.press("Enter");
  await pick(ann, "Share");
  await shows(ann, "dialog", "has a password, which is not in the link");
  await inspect(ann, "share");
  await ann.keyboard.press("Escape");
  await pick(ann, "Host");
  await inspect(ann, "host");
  await ann.keyboard.press("Escape");
  await pick(ann, "Stand-in");
  await ann.getByLabel("Their name").fill("nobody");
  await ann.keyboard.press("Enter");
  await shows(ann, "dialog .problem", /nobody/);
  await pick(ann, "Host");
  await ann.getByLabel("More time").fill("9999");
  await ann.getByLabel("Unit").selectOption("days");
  await ann.getByLabel("More time").press("Enter");
  await shows(ann, "dialog .problem", /^The time to extend by must be/);
});
