// The client's root: one connection, and the page that the address names.
import { signInPage } from "./account.js";
import { Attention } from "./attention.js";
import { Connection } from "./connection.js";
import { addressOf, clearToast, fill, h, refill } from "./dom.js";
import { showGame } from "./entrance.js";
import { isPlayedAlone } from "./guests.js";
import { showLobby } from "./lobby.js";
import { announceNews } from "./news.js";
import { showTable } from "./table.js";

/**
 * What a page is given. Its signal aborts when another takes its place.
 * @typedef {{connection: Connection, attention: Attention, root: Element, signal: AbortSignal}} Page
 */

/** A blink of the network is not worth a banner. */
const GRACE_MS = 1200;
const SILENCE_MS = 3000;

const root = /** @type {Element} */ (document.getElementById("page"));
const banner = /** @type {Element} */ (document.getElementById("link"));
const connection = new Connection(new URL("rpc", location.href), storage());
const attention = new Attention(connection);
let leaving = new AbortController();
/** @type {string | undefined} */
let shownTo;
let lastOnline = performance.now();

/** @type {Record<string, (page: Page, id: string, code?: string) => unknown>} */
const PAGES = {
  game: (page, id) =>
    isPlayedAlone(connection, id) ? PAGES.all(page, id) : showGame(page, id, { join: false }),
  join: (page, id, code) => showGame(page, id, { join: true, code }),
  replay: (page, id) =>
    showGame(page, id, { join: false }, (...table) => showTable(...table, { isReplay: true })),
  screen: async (page, id) => (await import("./screen.js")).showScreen(page, id),
  all: async (page, id) => (await import("./hotseat.js")).showAllSeats(page, id),
  seek: async (page, preset, partners) =>
    (await import("./seek.js")).showSeek(page, preset, partners?.split("\n") ?? []),
  standings: async (page, preset, season) =>
    (await import("./standings.js")).showStandings(page, preset, Number(season) || null),
  player: async (page, name) => (await import("./player.js")).showPlayer(page, name),
  account: async (page) => (await import("./settings.js")).showSettings(page),
  enter: (_, id) => location.replace(addressOf("tournament", id)),
  reports: async (page) => (await import("./reports.js")).showReports(page),
};

/** @type {typeof PAGES} Those that need no sign-in. */
const OPEN_PAGES = {
  tournaments: async (page) => (await import("./tournaments.js")).showTournaments(page),
  tournament: async (page, id, how) =>
    (await import("./tournament.js")).showTournament(page, id, how === "screen"),
  token: async (page, code) =>
    (await import("./providers.js")).showToken(
      page,
      code,
      ["#", ...location.hash.split("/").slice(3)].join("/").padEnd(2, "/"),
    ),
  forgot: async (page) => (await import("./mail.js")).showForgot(page),
  reset: async (page, code) => (await import("./mail.js")).showReset(page, code),
  confirm: async (page, code) => (await import("./mail.js")).showConfirm(page, code),
  unsubscribe: async (page, code) => (await import("./mail.js")).showUnsubscribe(page, code),
};

/** A browser may deny it to a page, as within another site's. */
function storage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/** The parts of the address after "#/"; none if it is malformed. */
function addressParts() {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

const visitor = () => JSON.stringify([connection.player, connection._endedBy]);

function route() {
  if (!connection.info.name) return;
  leaving.abort();
  leaving = new AbortController();
  shownTo = visitor();
  document.querySelectorAll("dialog").forEach((open) => open.close());
  attention.name(null);
  clearToast();
  scrollTo(0, 0);
  const page = { connection, attention, root, signal: leaving.signal };
  const [verb, id = "", code] = addressParts();
  const needsPlayer = verb !== "screen" || !connection.info.guests;
  const answer = new URLSearchParams(location.search);
  if (answer.has("state") && (answer.has("code") || answer.has("error"))) {
    history.replaceState(null, "", location.pathname);
    import("./providers.js").then(({ showReturn }) => showReturn(page, answer));
  } else if (Object.hasOwn(OPEN_PAGES, verb)) OPEN_PAGES[verb](page, id, code);
  else if (needsPlayer && !connection.player)
    fill(root, signInPage(connection, code ? { game: id, code } : null));
  else if (Object.hasOwn(PAGES, verb)) PAGES[verb](page, id, code || undefined);
  else showLobby(page);
  /** @type {HTMLElement | null} */ (root.querySelector("[autofocus]"))?.focus();
}

function showLink() {
  const now = performance.now();
  if (connection.online) lastOnline = now;
  const isCut = now - lastOnline > GRACE_MS || now - (connection._silentSince ?? now) > SILENCE_MS;
  const isKept = connection._unanswered > 0;
  refill(
    banner,
    isCut && [isKept],
    () => isCut && h("p", {}, "Reconnecting…", isKept && " Your move is kept, and will be sent."),
  );
}

connection.addEventListener("change", () => {
  showLink();
  if (!connection.online || visitor() === shownTo) return;
  if (connection.player) connection._remember("name", connection.player);
  route();
  attention.refresh();
  if (connection._recall("push"))
    import("./push.js").then(({ renewPush }) => renewPush(connection)).catch(() => {});
});
announceNews(connection, attention);
setInterval(showLink, GRACE_MS / 2);
addEventListener("hashchange", ({ newURL }) => {
  // Until this event has come, the page that is being left may write its own address back.
  if (newURL && newURL !== location.href) history.replaceState(history.state, "", newURL);
  route();
  connection._checkName();
});
addEventListener("storage", () => connection._shareSignIn().catch(() => {}));
for (const type of ["online", "offline"]) addEventListener(type, () => connection.probe());
document.addEventListener("visibilitychange", () => document.hidden || connection.probe());
