// Players who are signed in without a browser, and pages that are opened as them.
import { once } from "node:events";
import { Daemon, PHONE, post, press, require, shows, until } from "./harness.js";

const WebSocket = require("ws");

export const PASSWORD = "correct horse";
export const POCKET = { ...PHONE, viewport: { width: 390, height: 720 } };

// An account, and a way to make its requests without a browser.
export async function register(daemon, name) {
  const { token } = await post(daemon, null, "auth.register", { name, password: PASSWORD });
  return { token, call: (method, params) => post(daemon, token, method, params) };
}

export function blankPage(daemon, { token }, options) {
  const key = `${daemon.url.replace("http", "ws")}rpc token`;
  const localStorage = [{ name: key, value: JSON.stringify(token) }];
  const origins = [{ origin: new URL(daemon.url).origin, localStorage }];
  return daemon.page({ ...options, storageState: { cookies: [], origins } });
}

export async function open(daemon, account, hash = "", options = {}) {
  const page = await blankPage(daemon, account, options);
  await page.goto(daemon.url + hash);
  return page;
}

// Lets a test cut a page's connection, and before that lose what the server sends on it.
export async function makeFlaky(page) {
  const line = { heard: [] };
  await page.routeWebSocket(/rpc/, (socket) => {
    const server = socket.connectToServer();
    line.isDeaf = false;
    line.cut = () => Promise.all([socket.close(), server.close()]);
    server.onMessage((message) => line.isDeaf || (line.heard.push(message), socket.send(message)));
  });
  return line;
}

// Seeks without a browser, and gives the game that is found.
export async function findGame(daemon, { token }, preset) {
  const socket = new WebSocket(`${daemon.url.replace("http", "ws")}rpc`);
  const heard = [];
  socket.on("message", (text) => heard.push(JSON.parse(text)));
  await once(socket, "open");
  for (const [method, params] of [
    ["auth.resume", { token }],
    ["match.seek", { preset }],
  ]) {
    socket.send(JSON.stringify({ jsonrpc: "2.0", id: method, method, params }));
    await until(() => heard.some(({ id }) => id === method));
  }
  const found = await until(() => heard.find(({ method }) => method === "match.found"));
  socket.close();
  return found.params.game;
}

/**
 * One daemon for many tests, with the guests ann, ben and cat, and Ann's laptop and phone.
 * begin(page, preset, players) seats them in a new game, shows it, and gives a way to call on it.
 */
export async function startClub(t, presets, { files, more = "" } = {}) {
  const limits = "limits = { games_per_player = 0; requests_per_second = 0; };";
  const daemon = await Daemon.start(t, `${limits} presets = (${presets}); ${more}`, { files });
  const [ann, ben, cat] = await Promise.all(
    ["Ann", "Ben", "Cat"].map(async (name) => {
      const { token } = await post(daemon, null, "auth.guest", { name });
      return { token, call: (method, params) => post(daemon, token, method, params) };
    }),
  );
  const [laptop, phone] = await Promise.all([open(daemon, ann), open(daemon, ann, "", POCKET)]);
  let count = 0;

  async function begin(page, preset, players = [ann], settings = {}) {
    const title = `Game ${++count}`;
    const { game } = await players[0].call("game.create", { preset, title, ...settings });
    const call = (player, method, params) => player.call(`game.${method}`, { game, ...params });
    for (const player of players) await call(player, "join");
    await page.goto(`${daemon.url}#/game/${game}`);
    await page.getByRole("heading", { name: title, exact: true }).waitFor();

    // Takes the first offer whose label matches; without a pattern, finishes the turn.
    async function act(player, label) {
      const { turn, actions } = await call(player, "state", { actions: true });
      if (label === undefined) return call(player, "finish", { turn });
      const { action } = actions.find((offer) => offer.label.match(label));
      return call(player, "act", { turn, action });
    }
    return { game, call, act };
  }
  return { daemon, ann, ben, cat, laptop, phone, begin };
}

export async function middleOf(locator) {
  const { x, y, width, height } = await until(() => locator.boundingBox());
  return [x + width / 2, y + height / 2];
}

// Whether nothing cuts it off or lies over it, at its top or its foot.
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [0.1, 0.9].every((share) =>
      element.contains(document.elementFromPoint(x + width / 2, y + height * share)),
    );
  });

// Stops a page's installed clock. Playwright refuses a time that has passed, so that is tried again.
export const stopClock = (page) =>
  until(async () =>
    page.clock.pauseAt((await page.evaluate(() => Date.now())) + 2000).then(
      () => true,
      () => false,
    ),
  );

// Clicks or taps once the shield of the last press has gone, without waiting for that.
export async function touch(page, locator) {
  await page.evaluate(() => (document.getElementById("shield").hidden = true));
  await (page.viewportSize().width < 600 ? locator.tap() : locator.click());
}

// In conquest, from one's first star.
export async function orderShips(page) {
  await touch(page, page.locator(".star.own[role=button]").first());
  await touch(page, page.locator(".star.offered").first());
  await page.getByLabel("Ships").fill("6");
  await press(page, "Send these");
  await shows(page, ".plans", "6 ships");
}
