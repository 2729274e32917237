// The client's root: one connection, and the page that the address names.
import { Attention } from "./attention.js";
import { Connection } from "./connection.js";
import { fill, h } from "./dom.js";
import { showGame } from "./entrance.js";
import { showLobby } from "./lobby.js";
import { signInPage } from "./account.js";

/**
 * What a page is given. Its signal aborts when another takes its place.
 * @typedef {{connection: Connection, attention: Attention, root: Element, signal: AbortSignal}} Page
 */

/** A blink of the network is not worth a banner. */
const GRACE_MS = 1200;

const root = /** @type {Element} */ (document.getElementById("page"));
const banner = /** @type {Element} */ (document.getElementById("link"));
const connection = new Connection(
  new URL("rpc", location.href),
  navigator.cookieEnabled ? localStorage : undefined,
);
const attention = new Attention(connection);
let leaving = new AbortController();
/** @type {string | null | undefined} */
let shownTo;

function route() {
  if (!connection.info.name) return;
  leaving.abort();
  leaving = new AbortController();
  shownTo = connection.player;
  document.querySelectorAll("dialog").forEach((open) => open.close());
  attention.name(null);
  const page = { connection, attention, root, signal: leaving.signal };
  const [, verb, id] = /^#\/(game|join)\/([\w.-]+)$/.exec(location.hash) ?? [];
  if (!connection.player) fill(root, signInPage(connection));
  else if (id) showGame(page, id, { join: verb === "join" });
  else showLobby(page);
  /** @type {HTMLElement | null} */ (root.querySelector("[autofocus]"))?.focus();
}

function showLink() {
  fill(
    banner,
    !connection.online && h("p", {}, "Reconnecting… Your moves are kept, and will be sent."),
  );
}

connection.addEventListener("change", () => {
  if (connection.online) showLink();
  else setTimeout(showLink, GRACE_MS);
  if (connection.online && connection.player !== shownTo) route();
});
addEventListener("hashchange", route);
addEventListener("online", () => connection.probe());
document.addEventListener("visibilitychange", () => document.hidden || connection.probe());
