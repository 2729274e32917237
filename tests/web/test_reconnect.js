import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, DUEL, say, pick, shows, signIn, until } from "./harness.js";

const texts = (page, selector) => page.locator(selector).allTextContents();

// A player whose network the test can break.
async function flakyGuest(daemon, name) {
  const page = await daemon.page();
  const line = { up: true, deaf: false, sent: [], cut: () => {} };
  await page.routeWebSocket(/rpc/, (socket) => {
    if (!line.up) return socket.close();
    const server = socket.connectToServer();
    line.cut = () => Promise.all([socket.close(), server.close()]);
    server.onMessage((message) => line.deaf || socket.send(message));
    socket.onMessage((message) => (line.sent.push(JSON.parse(message)), server.send(message)));
  });
  await signIn(page, `${daemon.url}#/join/g`, name);
  return [page, line];
}

test("a game survives the daemon's death in mid-turn, and so does an order given meanwhile", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const ann = await daemon.guest("Ann", "#/join/g");
  const ben = await daemon.guest("Ben", "#/join/g");
  await button(ann, "Attack Rogue").click();
  await shows(ann, ".orders", "Attack Rogue");
  await button(ben, "Attack Knight").waitFor();
  await daemon.kill();
  await shows(ben, "#link", "Reconnecting");
  await button(ben, "Attack Knight").click();
  await shows(ben, "#link", "Your move is kept");
  await button(ben, "Finish turn").click();
  await daemon.run();
  await shows(ann, ".seats li.finished", "Ben");
  await button(ann, "Finish turn").click();
  await shows(ben, ".headline", "Your turn");
  await until(async () => (await texts(ben, ".lines span")).length === 2);
  assert.deepEqual((await texts(ben, ".lines span")).sort(), [
    "Knight attacks Rogue for 5.",
    "Rogue attacks Knight for 2.",
  ]);
  assert.deepEqual(await texts(ben, "#link p"), []);
});

test("an order whose answer was lost counts once, and only missed events are fetched", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const [ann, line] = await flakyGuest(daemon, "Ann");
  const ben = await daemon.guest("Ben", "#/join/g");
  const acts = () => line.sent.filter(({ method }) => method === "game.act");
  await say(ben, "one");
  await shows(ann, ".chat", "one");
  const seen = Number(await ann.locator(".chat").getAttribute("data-seq"));
  await button(ann, "Guard").waitFor();
  line.deaf = true;
  await button(ann, "Guard").click();
  await until(() => acts().length === 1);
  await say(ben, "two");
  await shows(ben, ".chat", "two");
  await line.cut();
  line.deaf = false;
  await until(() => acts().length === 2);
  await button(ann, "Attack Rogue").waitFor();
  await say(ben, "three");
  await shows(ann, ".chat", "three");
  assert.deepEqual(await texts(ann, ".chat span"), ["Ben: one", "Ben: two", "Ben: three"]);
  await ann.reload();
  await shows(ann, ".orders", "Guard");
  assert.deepEqual(await texts(ann, ".orders li"), ["Guard"]);
  assert.equal(line.sent.find(({ method }) => method === "game.history").params.after, seen);
});

test("an order that was never sent is sent after a reload", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const [ann, line] = await flakyGuest(daemon, "Ann");
  await daemon.guest("Ben", "#/join/g");
  await button(ann, "Guard").waitFor();
  line.up = false;
  await line.cut();
  await button(ann, "Guard").click();
  await ann.reload();
  line.up = true;
  await shows(ann, ".orders", "Guard");
});

test("one who comes back after a repeating game has ended sees its result", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const [ann, line] = await flakyGuest(daemon, "Ann");
  const ben = await daemon.guest("Ben", "#/join/g");
  await button(ann, "Guard").waitFor();
  line.up = false;
  await line.cut();
  await pick(ben, "Resign");
  await ben.locator("dialog .danger").click();
  await shows(ben, ".headline", "Ann won");
  line.up = true;
  await shows(ann, ".headline", "You won by resignation");
  assert.deepEqual(daemon.ctl("show", "g").seats, []);
});
