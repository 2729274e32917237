// The big screen: a game as onlookers see it, which goes on to the game that follows it.
import { h } from "./dom.js";
import { notice, showGame } from "./entrance.js";
import { connectGuest } from "./guests.js";
import { showTable } from "./table.js";

/** @typedef {import("./app.js").Page} Page */

const RESULT_MS = 12000;

/** @param {Page} page @param {string} id @param {{join: boolean, password?: string}} how */
function watch(page, id, how) {
  const leaving = new AbortController();
  const signal = AbortSignal.any([page.signal, leaving.signal]);
  const { host, pathname } = location;
  const banner = h("p.invitation", {}, "Play at ", h("b", {}, host + pathname.replace(/\/$/, "")));

  showGame({ ...page, signal }, id, how, (own, game, view) => {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    /** @param {string} next */
    function goOn(next) {
      history.replaceState(null, "", `#/screen/${next}`);
      leaving.abort();
      watch(page, next, how);
    }
    function check() {
      const next = game.state.successor ?? game.state.rematch;
      if (next) timer ??= setTimeout(goOn, RESULT_MS, next);
    }
    signal.addEventListener("abort", () => clearTimeout(timer));
    game.addEventListener("change", check, { signal });
    check();
    showTable(own, game, view, { verb: "screen", banner });
  });
}

/** It watches as a guest if it may, so that it never shows a player's secrets. @param {Page} page @param {string} id */
export async function showScreen(page, id) {
  try {
    const connection = page.connection.info.guests
      ? await connectGuest("screen", "Big screen", "", page.signal)
      : page.connection;
    const isOwn = connection === page.connection;
    if (isOwn && (await connection.call("game.state", { game: id }).catch(() => null))?.seat)
      throw new Error("It would show your secrets. Sign in with an account that has no seat here.");
    watch({ ...page, connection }, id, { join: false });
  } catch (error) {
    if (!page.signal.aborted)
      notice(page, "No big screen", h("p", {}, /** @type {Error} */ (error).message));
  }
}
