// A game's links: for other players, for those who are invited, and for a big screen.
import { button, confirm, dialog, field, fill, form, h, toast, VERBATIM } from "./dom.js";
import { counted } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {{game: string, codes: string[]}} Kept */

const MOST_GAMES_KEPT = 20;
export const MOST_LINKS = 50;

/** @type {string | undefined} The game that has just been made with links. */
let unshown;

/** @param {Connection} connection @returns {Kept[]} */
const allKept = (connection) => connection._recall(`codes ${connection.player}`) ?? [];

/** @param {Connection} connection @param {string} id */
const keptCodes = (connection, id) =>
  allKept(connection).find(({ game }) => game === id)?.codes ?? [];

/** The server gives an invitation's code only once. @param {Connection} connection @param {string} game @param {string[]} codes */
function keepCodes(connection, game, codes) {
  const others = allKept(connection).filter((one) => one.game !== game);
  const all = codes.length > 0 ? [{ game, codes }, ...others] : others;
  connection._remember(`codes ${connection.player}`, all.slice(0, MOST_GAMES_KEPT));
}

/** @param {Connection} connection @param {string} game */
async function issueCode(connection, game) {
  const { code } = await connection.call("game.invite", { game });
  keepCodes(connection, game, [...keptCodes(connection, game), code]);
}

/**
 * For a game that has just been made with links. If the first answer was lost, so are its codes,
 * and others take their place.
 * @param {Connection} connection @param {Json} made game.create's result @param {number} count
 */
export async function keepNewCodes(connection, { game, codes }, count) {
  unshown = game;
  keepCodes(connection, game, codes ?? []);
  for (let done = 0; !codes && done < count; done++) {
    await connection.call("game.uninvite", { game });
    await issueCode(connection, game);
  }
}

/** Shows the invitations of a game that has just been made, once. @param {Connection} connection @param {Game} game */
export function shareIfNew(connection, { id }) {
  if (unshown !== id) return;
  unshown = undefined;
  share(connection, id).catch(toast);
}

/** This browser's codes that are still good. @param {Connection} connection @param {string} game */
async function unusedCodes(connection, game) {
  /** @param {string} code */
  const check = (code) =>
    connection.call("game.invitation", { game, code }).then(
      () => [code],
      (error) => (error.data?.cause === "bad_code" ? [] : Promise.reject(error)),
    );
  const codes = (await Promise.all(keptCodes(connection, game).map(check))).flat();
  keepCodes(connection, game, codes);
  return codes;
}

/** @param {string} label @param {string} hash @param {string} verb @param {string} [look] @param {Element} [more] */
function linkRow(label, hash, verb, look, more) {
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
  return h("div.row.link", {}, box, button(verb, copy, look), more);
}

/** The creator's part. @param {Connection} connection @param {Json} state @param {string[]} codes @param {() => Promise<void>} redraw */
function invitations(connection, { game, invited, free, kept }, codes, redraw) {
  /** @param {Json} [which] */
  const uninvite = (which) => connection.call("game.uninvite", { game, ...which });
  /** @param {Json} which @param {string} what */
  const withdraw = (which, what) =>
    button("Withdraw", () => uninvite(which).then(redraw), "quiet", {
      "aria-label": `Withdraw ${what}`,
    });
  /** @type {string[]} */
  const named = invited.filter(Boolean);
  const unknown = invited.length - named.length - codes.length;
  const declined = Math.max(kept - invited.length, 0);
  // Without a code, the server frees the declined seats first, and then the oldest link's.
  async function withdrawAll() {
    for (let left = declined + unknown + codes.length; left > 0; left--) await uninvite();
    await redraw();
  }
  const warning = "None of them will work any more, and their seats will be free for anybody.";
  return [
    codes.length > 0 &&
      h(
        "p",
        {},
        "Send each invitation to one person. It works once, and takes a seat that is kept for them.",
      ),
    ...codes.map((code, index) =>
      linkRow(
        `Invitation ${index + 1}`,
        `#/join/${game}/${code}`,
        "Copy",
        "primary",
        withdraw({ code }, `invitation ${index + 1}`),
      ),
    ),
    unknown > 0 &&
      h(
        "p.row.apart",
        {},
        `${counted(unknown, "link")} from another device ${unknown > 1 ? "are" : "is"} unused.`,
        button(
          "Withdraw all links",
          () => confirm("Withdraw all links?", warning, "Withdraw them", withdrawAll),
          "quiet",
        ),
      ),
    ...named
      .slice(0, MOST_LINKS)
      .map((player) =>
        h(
          "p.row.apart",
          {},
          h("span", {}, h("bdi", {}, player), " is invited."),
          withdraw({ player }, player),
        ),
      ),
    free + declined > 0 && [
      form(
        ({ player }) => connection.call("game.invite", { game, player }).then(redraw),
        h(
          "div.row.link",
          {},
          field("Keep a seat for a player", { name: "player", required: true, ...VERBATIM }),
          h("button", {}, "Invite"),
        ),
      ),
      codes.length < MOST_LINKS &&
        button("Keep a seat for a new link", () => issueCode(connection, game).then(redraw)),
    ],
  ];
}

/** @param {Json} state @param {boolean} isMain whether nothing else is there to copy */
function publicLinks({ game, locked, free }, isMain) {
  return [
    h(
      "p",
      {},
      locked
        ? "This game has a password, which is not in the link. Tell it to those whom you invite."
        : `Whoever opens this link can watch${free > 0 ? ", or take a free seat" : ""}.`,
    ),
    linkRow("Link", `#/game/${game}`, isMain ? "Copy" : "Copy this", isMain ? "primary" : ""),
    h("p.muted", {}, "For a big screen, which shows what onlookers may see:"),
    linkRow("Big screen", `#/screen/${game}`, "Copy this"),
  ];
}

/** @param {Connection} connection @param {string} id */
export async function share(connection, id) {
  const body = h("div.stack");
  async function redraw() {
    const state = await connection.call("game.state", { game: id }).catch((error) => {
      if (error.data?.cause !== "password_needed") throw error;
      return /** @type {Json} */ ({ game: id, locked: true });
    });
    const codes = state.you_are_creator ? await unusedCodes(connection, id) : [];
    // No notification tells of an invitation.
    const changed = async () =>
      void (await Promise.all([redraw(), connection._following(id)?._refresh()]));
    const own = state.you_are_creator ? invitations(connection, state, codes, changed) : [];
    const open = publicLinks(state, codes.length === 0);
    fill(body, ...(state.kept > 0 ? [own, open] : [open, own]));
  }
  const { hash } = location;
  await redraw();
  if (location.hash === hash) dialog("Share this game", () => body);
}
