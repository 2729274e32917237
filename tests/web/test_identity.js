// One person is one player, in every tab.
import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, DUEL, inspect, post, shows, until } from "./harness.js";

const tokenOf = (page) =>
  page.evaluate(() =>
    JSON.parse(Object.entries(localStorage).find(([key]) => key.endsWith(" token"))[1]),
  );

async function newTab(page, url) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

test("two tabs on the sign-in page become one player, and sign out together", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const first = await daemon.page();
  await first.goto(daemon.url);
  const second = await newTab(first, daemon.url);
  await second.getByLabel("Your name").fill("Other");
  await first.getByLabel("Your name").fill("Ann");
  await first.keyboard.press("Enter");
  await button(second, "Ann").click();
  const token = await tokenOf(first);
  await second.getByLabel("Password").fill("correct horse");
  await inspect(second, "account");
  await button(second, "Keep this name").click();
  await shows(second, "#toast", "yours now");
  await button(second, "Ann").click();
  await button(second, "Sign out").click();
  await shows(first, ".ended", "signed out in another tab");
  await assert.rejects(post(daemon, token, "auth.status"));
});

test("a spectator's tab learns of a seat taken in another, and leaving it frees none", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const watching = await daemon.guest("Ann", "#/game/g");
  await button(watching, "Take a seat").waitFor();
  await newTab(watching, `${daemon.url}#/join/g`);
  await shows(watching, ".seats", /Ann\s*you/);
  await watching.getByRole("link", { name: "Lobby" }).click();
  await shows(watching, "h2", "Your games");
  assert.equal(daemon.ctl("show", "g").seats.length, 1);
});

test("a lost answer at sign-in does not lose the name", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const page = await daemon.page();
  await page.routeWebSocket(/rpc/, (socket) => {
    const server = socket.connectToServer();
    let isDeaf = false;
    socket.onMessage((message) => ((isDeaf ||= /auth.guest/.test(message)), server.send(message)));
    server.onMessage((message) => (isDeaf ? socket.close() : socket.send(message)));
  });
  await page.goto(daemon.url);
  await page.getByLabel("Your name").fill("Ann");
  await page.keyboard.press("Enter");
  await button(page, "Ann").waitFor();
  assert.deepEqual(
    daemon.ctl("account", "list").accounts.map(({ name }) => name),
    ["Ann"],
  );
});

test("a banned guest is told so, and is back after an unban", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const ann = await daemon.guest("Ann", "#/join/g");
  daemon.ctl("account", "ban", "Ann");
  await shows(ann, ".ended", "banned");
  await ann.reload();
  await shows(ann, ".ended", "banned");
  daemon.ctl("account", "unban", "Ann");
  await ann.reload();
  await shows(ann, ".seats", /Ann\s*you/);
});

test("a player who waits in the lobby after a page load is not away", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const ann = await daemon.guest("Ann", "#/join/g");
  const isOnline = () => daemon.ctl("show", "g").seats[0].online;
  await ann.goto("about:blank");
  await until(() => !isOnline());
  await ann.goto(daemon.url);
  await until(isOnline);
  await shows(ann, "h2", "Your games");
});
