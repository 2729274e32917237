// A server for strangers: invitations, pairing, standings, mail, accounts and moderation.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import readline from "node:readline";
import test from "node:test";
import {
  button,
  Daemon,
  freePort,
  inspect,
  menuOf,
  PHONE,
  pick,
  press,
  say,
  shoot,
  shows,
  until,
} from "./harness.js";
import { blankPage, findGame, makeFlaky, open, PASSWORD, register } from "./players.js";

const SERVER = `server = { motd = "Finals on <b>Friday</b>."; };
  presets = (
    { name = "ladder"; title = "Ladder"; ruleset = "tictactoe.lua"; rated = true;
      timer = { type = "bank"; initial = "30m"; }; },
    { name = "party"; title = "Party"; ruleset = "arena"; seats = 3; });`;

const link = (page, name) => page.getByRole("link", { name }).first();

// Returns what waits for the server to answer a method, on a connection that is yet to be made.
function watchAnswers(page) {
  const answered = [];
  page.on("websocket", (socket) => {
    const methods = new Map();
    socket.on("framesent", ({ payload }) =>
      methods.set(JSON.parse(payload).id, JSON.parse(payload).method),
    );
    socket.on("framereceived", ({ payload }) => answered.push(methods.get(JSON.parse(payload).id)));
  });
  return (method) => until(() => answered.splice(0).includes(method));
}

function reconfigure(daemon, edit) {
  const file = path.join(daemon.folder, "test.conf");
  fs.writeFileSync(file, edit(fs.readFileSync(file, "utf8")));
  daemon.ctl("reload");
}

// A mail relay that keeps what it is given. next(verb) waits for a link, and gives it from the #.
async function startRelay(t) {
  const lines = [];
  const server = net.createServer((socket) => {
    let isInData = false;
    socket.write("220 relay\r\n");
    readline
      .createInterface({ input: socket })
      .on("error", () => {})
      .on("line", (line) => {
        if (isInData && line !== ".") return lines.push(line);
        isInData = line === "DATA";
        socket.write(isInData ? "354 go on\r\n" : line === "QUIT" ? "221 bye\r\n" : "250 ok\r\n");
      });
    socket.unref();
  });
  const port = await freePort();
  await once(server.listen(port, "127.0.0.1"), "listening");
  t.after(() => void server.close());
  return {
    config: `mail = { relay = "smtp://127.0.0.1:${port}"; tls = false; gather = "1s";
      from = "games@example.org"; link = "http://127.0.0.1/"; };`,
    next: (verb) =>
      until(() => lines.join("\n").replaceAll("=\n", "").match(`#/${verb}/\\S+`)?.[0]),
  };
}

test("seats are kept for a name and for a link, which works once", async (t) => {
  const daemon = await Daemon.start(t, SERVER);
  const ben = await daemon.guest("Ben, Jr.", "", PHONE);
  const ann = await daemon.guest("Ann");
  await shows(ann, ".motd", "Finals on <b>Friday</b>.");
  await press(ann, "(\\+ )?Party");
  await ann.getByText("Invite players").click();
  await ann.getByLabel("By name").fill("Ben, Jr.\n");
  await ann.getByLabel("By link").fill("1");
  await ann.getByLabel("Unlisted").check();
  await inspect(ann, "invite");
  await press(ann, "Create and join");
  const invitation = await ann.getByLabel("Invitation 1", { exact: true }).inputValue();
  await shoot(ann, "invite-links");
  await ann.reload();
  await shows(ann, ".headline", "Waiting for 2 invited players");
  await press(ann, "Invite");
  assert.equal(await ann.getByLabel("Invitation 1", { exact: true }).inputValue(), invitation);
  const stranger = await register(daemon, "Dan");
  assert.deepEqual((await stranger.call("game.list")).games, []);

  await shows(ben, "section", /Invitations\s*Party/);
  await shoot(ben, "invitations");
  const { hash } = new URL(invitation);
  await daemon.guest("Cat", hash);
  await shows(ann, ".seats", /Cat.*Ben, Jr.invited/);
  await ann.goto("about:blank");
  await shows(await open(daemon, stranger, hash), ".card", "used or withdrawn");
  await link(ben, "Look at Party").tap();
  await button(ben, "Decline").waitFor();
  await shoot(ben, "invited");
  await press(ben, "Take a seat");
  await shows(ben, ".headline", "Your turn");
});

test("an invitation is accepted or declined in the lobby, and a notice is shown", async (t) => {
  const daemon = await Daemon.start(t, SERVER);
  const [ann, ben] = [await register(daemon, "Ann"), await register(daemon, "Ben")];
  const invite = () => ann.call("game.create", { preset: "party", invite: ["Ben"] });
  const { game } = await invite();
  const page = await open(daemon, ben, "", PHONE);
  await press(page, "Decline");
  await page.getByText("Invitations").waitFor({ state: "detached" });
  assert.deepEqual((await ann.call("game.state", { game })).invited, ["Ann"]);
  await invite();
  await link(page, "Accept Party").tap();
  await shows(page, ".seats", /Ben\s*you/);
  daemon.ctl("say", "--all", "Back at <i>noon</i>");
  await shows(page, "#notice", "Back at <i>noon</i>");
  await shoot(page, "notice");
  await press(page, "Dismiss");
  assert.equal(await page.locator("#notice").textContent(), "");
});

test("a seek is cancelled, outlives a restart, and leads to a rated result", async (t) => {
  const daemon = await Daemon.start(t, SERVER);
  const [ann, ben] = [await register(daemon, "Ann/#%"), await register(daemon, "Ben")];
  const page = await blankPage(daemon, ann, PHONE);
  const awaitAnswer = watchAnswers(page);
  await page.goto(`${daemon.url}#/standings/ladder`);
  await link(page, "Find an opponent").press("Enter");
  await awaitAnswer("match.seek");
  await shoot(page, "seek");
  await press(page, "Cancel");
  await awaitAnswer("match.cancel");
  assert.equal((await ann.call("match.cancel")).cancelled, false);
  await link(page, "Find an opponent: Ladder").press("Enter");
  await awaitAnswer("match.seek");
  await daemon.kill();
  await daemon.run();
  const other = await open(daemon, ben, "#/seek/ladder");
  for (const one of [page, other]) await shows(one, ".seats", "Rated");

  await pick(other, "Propose");
  await button(other, "Offer a draw").waitFor();
  assert.equal(await button(other, "Take back").count(), 0);
  await other.keyboard.press("Escape");
  assert.doesNotMatch((await menuOf(other)).join(), /Stand-in|Saves/);
  const game = page.url().split("/").at(-1);
  const { seat } = await ann.call("game.state", { game });
  for (const [index, player] of (seat === 1 ? [ann, ben] : [ben, ann]).entries())
    await player.call("game.act", { game, turn: index + 1, action: { row: 1, column: index + 1 } });
  daemon.ctl("end", game, "--winner", String(seat));
  daemon.ctl("create", "ladder", "--as", "aborted", "--players", "Ann/#%,Ben");
  daemon.ctl("end", "aborted");
  await page.goto(`${daemon.url}#/standings/ladder`);
  const { standings } = await ben.call("standings.list", { preset: "ladder" });
  await shows(page, "tr.own", `1Ann/#%${standings[0].rating}1100`);
  await inspect(page, "standings");
  await other.goto(`${daemon.url}#/standings/ladder`);
  await other.locator("table").getByRole("link", { name: "Ann/#%" }).click();
  await shows(other, ".entries", /1stLadder with Ben.*rated/);
  await shows(other, ".entries li", /called off$/);
  await shoot(other, "player");
  await press(other, "Block");
  await button(other, "Unblock").waitFor();
  assert.deepEqual((await ben.call("account.show")).blocked, ["Ann/#%"]);
});

test("a seek is replaced by a newer one, and outlives its connection", async (t) => {
  const daemon = await Daemon.start(t, SERVER);
  const [ann, ben] = [await register(daemon, "Ann"), await register(daemon, "Ben")];
  const first = await blankPage(daemon, ann);
  const awaitFirstAnswer = watchAnswers(first);
  await first.goto(`${daemon.url}#/seek/party`);
  await awaitFirstAnswer("match.seek");
  const second = await first.context().newPage();
  const awaitAnswer = watchAnswers(second);
  const line = await makeFlaky(second);
  await second.goto(`${daemon.url}#/seek/ladder`);
  await awaitAnswer("match.seek");
  await shows(first, "h1", "This search has ended");

  await t.test("an admin's game is not taken for the one that was sought", async () => {
    daemon.ctl("create", "ladder", "--players", "Ann,Ben");
    await shows(second, "#toast", "An admin has seated you");
    await line.cut();
    await awaitAnswer("match.seek");
  });

  await t.test("a game that is found unheard is opened", async () => {
    line.isDeaf = true;
    const game = await findGame(daemon, ben, "ladder");
    await line.cut();
    await second.waitForURL(`**/#/game/${game}`);
  });

  await t.test("a tab that is closed cancels its seek", async () => {
    await first.goto(`${daemon.url}#/seek/ladder`);
    await shows(first, ".seek", "Looking for an opponent");
    // Nobody gets the answer, and asking the server whether there is a seek would end it.
    await first.evaluate(() => {
      const { send } = window.WebSocket.prototype;
      window.WebSocket.prototype.send = function (message) {
        send.call(this, message);
        sessionStorage.sent += message;
      };
    });
    await first.goto(`${daemon.url}icon.svg`);
    assert.match(await first.evaluate(() => sessionStorage.sent), /match\.cancel/);
  });
});

test("a tab that leaves ends no other tab's seek, and one that cancels ends them all", async (t) => {
  const daemon = await Daemon.start(t, SERVER);
  const [ann, ben] = [await register(daemon, "Ann"), await register(daemon, "Ben")];
  const context = (await blankPage(daemon, ann)).context();
  async function seeking() {
    const page = await context.newPage();
    const awaitAnswer = watchAnswers(page);
    await page.goto(`${daemon.url}#/seek/ladder`);
    await awaitAnswer("match.seek");
    return { page, awaitAnswer };
  }
  const [staying, leaving] = [await seeking(), await seeking()];
  await leaving.page.goto(`${daemon.url}#/`);
  await leaving.awaitAnswer("match.cancel");
  await staying.page.waitForURL(`**/#/game/${await findGame(daemon, ben, "ladder")}`);

  const [told, cancelling] = [await seeking(), await seeking()];
  assert.equal((await ann.call("match.cancel", { preset: "party" })).cancelled, false);
  await press(cancelling.page, "Cancel");
  await shows(told.page, "h1", "This search has ended");
  assert.equal((await ann.call("match.cancel")).cancelled, false);
});

test("the lobby offers only what made_by allows, and keeps up with the server", async (t) => {
  const daemon = await Daemon.start(
    t,
    `server = { motd = "Welcome"; };
    presets = (
      { name = "ladder"; title = "Ladder"; ruleset = "tictactoe.lua"; made_by = "match"; },
      { name = "cup"; title = "Cup"; ruleset = "tictactoe.lua"; made_by = "admin"; unlisted = true; });`,
  );
  const [ann] = [await register(daemon, "Ann"), await register(daemon, "Ben")];
  for (const game of ["void", "final"]) {
    daemon.ctl("create", "cup", "--as", game, "--players", "Ann,Ben");
    daemon.ctl("end", game, "--winner", "1");
  }
  daemon.ctl("void", "void");
  const page = await blankPage(daemon, ann, PHONE);
  const awaitAnswer = watchAnswers(page);
  await page.goto(`${daemon.url}#/standings/none`);
  await shows(page, ".card", "This server has no such game.");
  await page.goto(`${daemon.url}#/player/Ann`);
  await shows(page, ".entries", "void: does not count");
  await link(page, "Lobby").press("Enter");
  await shows(page, ".presets", /^Set up by the organiserCup/);
  await press(page, "Cup");
  await shows(page, "tr.own", "1Ann1100");
  assert.equal(await link(page, "Find an opponent").count(), 0);
  await link(page, "Ben").press("Enter");
  await shows(page, "section", /None to show.*unlisted games are private/);

  await link(page, "Lobby").press("Enter");
  await press(page, "(\\+ )?Ladder");
  await awaitAnswer("match.seek");
  reconfigure(daemon, (text) => text.replace(/.*"ladder".*/, ""));
  await shows(page, ".card", "no longer offers that game");
  assert.doesNotMatch(await page.title(), /Looking/);
  await link(page, "Back to the lobby").press("Enter");
  await shows(page, ".presets", "Cup");
  assert.equal(await page.locator(".preset").count(), 1);
  assert.equal(await button(page, "New game").count(), 0);

  reconfigure(daemon, (text) => text.replace('"Welcome";', '"Goodbye"; stop_notice = "100ms";'));
  daemon.process.kill("SIGTERM");
  await once(daemon.process, "exit");
  await shows(page, "#notice", /about to stop.*It stops at \d+:\d\d:\d\d/);
  await daemon.run();
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await shows(page, ".motd", "Goodbye");
  assert.equal(await page.locator("#notice").textContent(), "");
});

test("a guest is told why a rated game is refused, and not asked for a password", async (t) => {
  const daemon = await Daemon.start(t, SERVER);
  const game = "rated";
  daemon.ctl("create", "ladder", "--as", game);
  const page = await daemon.page();
  await page.goto(daemon.url);
  await page.getByLabel("Your name").fill("Ben");
  await page.keyboard.press("Enter");
  await shows(page, ".lobby", "2 free seats · rated");
  await page.goto(`${daemon.url}#/join/${game}`);
  await shows(page, ".card", "A rated game is for accounts");
  await press(page, "Get an account");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Keep this name");
  await shows(page, "#toast", "yours now");
  await press(page, "Try again");
  await shows(page, ".seats", /Ben\s*you/);
});

test("mail confirms an address, unsubscribes, and resets a password", async (t) => {
  const relay = await startRelay(t);
  const daemon = await Daemon.start(t, SERVER + relay.config);
  const [ann, ben] = [await register(daemon, "Ann"), await register(daemon, "Ben")];
  const page = await open(daemon, ann, "#/account", PHONE);
  await press(page, "Add an address");
  await page.getByLabel("Address", { exact: true }).fill("ann@example.org");
  await page.getByLabel("Your password").fill(PASSWORD);
  await press(page, "Send the link");
  await page.goto(daemon.url + (await relay.next("confirm")));
  await press(page, "Confirm");
  await shows(page, "h1", "The address is confirmed");
  await page.goto(`${daemon.url}#/account`);
  await page.getByLabel("A game is over").uncheck();
  await until(async () => !(await ann.call("account.show")).mail.result);
  await inspect(page, "settings");
  await page.goto("about:blank");

  await ben.call("game.create", { preset: "party", invite: ["Ann"] });
  const other = await daemon.page();
  await other.goto(daemon.url + (await relay.next("unsubscribe")));
  await press(other, "Unsubscribe");
  await shows(other, "h1", "You are unsubscribed");
  assert.equal((await ann.call("account.show")).mail.turn, false);
  await link(other, "Back to the lobby").press("Enter");
  await press(other, "Sign in");
  await link(other, "Forgot your password?").press("Enter");
  await other.getByLabel("Your name or mail address").fill("ann@example.org");
  await shoot(other, "forgot");
  await press(other, "Mail me a link");
  await other.goto(daemon.url + (await relay.next("reset")));
  await other.getByLabel("New password").fill("battery staple");
  await press(other, "Set the password");
  await button(other, "Ann").waitFor();
  await assert.rejects(ann.call("auth.status"));
  await other.goto(`${daemon.url}#/account`);
  await press(other, "Remove the address");
  await other.getByLabel("Your password").fill("battery staple");
  await press(other, "Remove it");
  await button(other, "Add an address").waitFor();
});

test("a line is reported and redacted, its writer muted and blocked", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "arena"; hosted = true; });`,
  );
  const people = [];
  for (const name of ["Ann", "Ben", "Cat"]) people.push(await register(daemon, name));
  const [ann, ben, cat] = people;
  daemon.ctl("account", "moderator", "Cat");
  const game = "g";
  await ben.call("game.join", { game });
  const page = await open(daemon, ann, "#/join/g");
  await shows(page, ".headline", "Your turn");
  await ben.call("game.stand_in", { game, player: "Cat" });
  for (const text of ["<b>rude</b>", "fine"]) await ben.call("game.chat", { game, text });
  await cat.call("game.chat", { game, text: "hello" });
  daemon.ctl("say", "g", "Be kind");
  await shows(page, ".chat", "Cat (stand-in for seat 1): hello");
  await shows(page, ".lines li:has(.role)", "Admin says: Be kind");
  const report = (text) =>
    page.locator(".chat", { hasText: text }).getByRole("button").press("Enter");
  for (const text of ["rude", "fine"]) {
    await report(text);
    await page.getByLabel("What is wrong").fill(`It is ${text}`);
    if (text === "rude") await shoot(page, "report");
    await press(page, "Send the report");
    await page.locator("dialog").waitFor({ state: "detached" });
  }

  const desk = await open(daemon, cat, "", PHONE);
  await press(desk, "Cat");
  await link(desk, "Reports").press("Enter");
  await shows(desk, ".reports", "Ben: <b>rude</b>Reason: It is rude");
  const act = (text, name) => press(desk.locator(".reports li", { hasText: text }), name);
  await act("fine", "Dismiss");
  await act("rude", "Redact");
  await press(desk, "Redact it");
  await shows(desk, ".reports", "Redacted.");
  await shows(page, ".chat", "Ben: This line was removed.");
  await act("rude", "Mute");
  await desk.getByLabel("For how long").press("Enter");
  await shows(desk, "#toast", "Ben is muted until");
  await inspect(desk, "reports");
  await assert.rejects(ben.call("game.chat", { game, text: "again" }), /muted/);
  assert.deepEqual((await cat.call("moderation.reports")).reports, []);

  await inspect(page, "log");
  await report("fine");
  await press(page, "Block this player");
  await shows(page, "#toast", "Ben is blocked");
  await page.reload();
  await shows(page, ".chat", "hello");
  assert.equal(await page.locator(".chat").count(), 1);
});

test("a player unblocks, downloads their data, and deletes their account", async (t) => {
  const daemon = await Daemon.start(t, `games = ({ name = "g"; ruleset = "arena"; });`);
  const [ann] = [await register(daemon, "Ann"), await register(daemon, "Ben")];
  await ann.call("player.block", { player: "Ben", on: true });
  const page = await open(daemon, ann, "#/join/g");
  await say(page, "my words");
  await shows(page, ".chat", "my words");
  assert.equal(await button(page, "Report").count(), 0);
  await page.goto(`${daemon.url}#/account`);
  await shows(page, ".entries", "127.0.0.1");
  await press(page, "Unblock");
  await shows(page, "section", "Nobody. You can block");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  const { account, chat } = JSON.parse(fs.readFileSync(await download.path()));
  assert.deepEqual([account.name, account.blocked, chat[0].text], ["Ann", [], "my words"]);
  await press(page, "Delete the account");
  await page.getByLabel("Your password").fill(PASSWORD);
  await press(page, "Delete for good");
  await shows(page, ".ended", "Your account has been deleted");
  await assert.rejects(ann.call("auth.status"));
});
