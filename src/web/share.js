// A game's links: for other players, for those who are invited, and for a big screen.
import { button, dialog, h, toast } from "./dom.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {{game: string, codes: string[]}} Kept */

const MOST_GAMES_KEPT = 20;

/** @type {Kept | undefined} Of the game that has just been made. */
let unshown;

/** @param {Connection} connection @returns {Kept[]} */
const keptCodes = (connection) => connection._recall(`codes ${connection.player}`) ?? [];

/** The server gives an invitation's code only once. @param {Connection} connection @param {string} game @param {string[]} codes */
export function keepCodes(connection, game, codes) {
  unshown = { game, codes };
  const all = [unshown, ...keptCodes(connection)];
  connection._remember(`codes ${connection.player}`, all.slice(0, MOST_GAMES_KEPT));
}

/** @param {Connection} connection @param {Game} game */
export const codesOf = (connection, { id, state }) =>
  (state.invited.includes(null) && keptCodes(connection).find(({ game }) => game === id)?.codes) ||
  [];

/** Shows the invitations of a game that has just been made, once. @param {Game} game */
export function shareIfNew({ id, state }) {
  if (unshown?.game !== id) return;
  share(id, state.locked, unshown.codes);
  unshown = undefined;
}

/** @param {string} label @param {string} hash @param {string} verb @param {string} [look] */
function linkRow(label, hash, verb, look) {
  const link = new URL(hash, location.href).href;
  const box = /** @type {HTMLInputElement} */ (
    h("input", { readonly: true, value: link, "aria-label": label })
  );
  async function copy() {
    box.select();
    // There is no clipboard API over plain HTTP, which is what a LAN has.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else document.execCommand("copy");
    toast("The link is copied.");
  }
  return h("div.row.link", {}, box, button(verb, copy, look));
}

/** @param {string} id @param {boolean} locked @param {string[]} [codes] of invitations */
export function share(id, locked, codes = []) {
  dialog("Share this game", () => [
    codes.length > 0 && [
      h(
        "p",
        {},
        "Send each invitation to one person. It works once, and takes a seat that is kept for them.",
      ),
      ...codes.map((code, index) =>
        linkRow(`Invitation ${index + 1}`, `#/join/${id}/${code}`, "Copy invitation", "primary"),
      ),
    ],
    h(
      "p",
      {},
      locked
        ? "This game has a password, which is not in the link. Tell it to those whom you invite."
        : "Whoever opens this link can watch, or take a free seat.",
    ),
    linkRow("Link", `#/game/${id}`, "Copy", codes.length > 0 ? "" : "primary"),
    h("p.muted", {}, "For a big screen, which shows what onlookers may see:"),
    linkRow("Big screen", `#/screen/${id}`, "Copy this"),
  ]);
}
