// What a game or a player begins with, such as a position or a deck; and choosing a seat.
import { dialog, form, h, VERBATIM } from "./dom.js";
import { thisStatus } from "./standpoint.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */

const MOST_CHARACTERS = 16384;

/** @param {string} label @param {boolean} required */
export const setupField = (label, required) =>
  h(
    "label",
    {},
    label,
    h("textarea", { name: "setup", rows: 3, maxlength: MOST_CHARACTERS, required, ...VERBATIM }),
  );

/** What was typed is JSON if it can be, and otherwise text. @param {string | undefined} typed */
export function setupOf(typed) {
  const text = typed?.trim();
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    return text;
  }
}

/** Takes a seat, or changes what one has brought to it. @param {Connection} connection @param {Game} game */
export function askForSetup(connection, game) {
  dialog(
    "Bring a setup",
    (close) =>
      form(
        ({ setup }) =>
          connection.follow(game.id, { join: true, setup: setupOf(setup) }).then(close),
        h("p.muted", {}, "The game's help says what a player can bring, if anything."),
        setupField("Your setup, as text or JSON", true),
        h("button.primary", {}, game.me ? "Bring it" : "Take a seat with it"),
      ),
    thisStatus(game),
  );
}

/** The numbers of the seats that the player could choose now. @param {Json} state */
export function choosableSeats({ status, seating, seats, seat: own, free, kept, you_are_invited }) {
  if (status !== "waiting" || seating !== "chosen" || !(own || free > 0 || you_are_invited))
    return [];
  const taken = new Set(seats.flatMap((/** @type {Json} */ { seat, bot }) => (bot ? [] : seat)));
  return Array.from({ length: taken.size + free + kept }, (_, index) => index + 1).filter(
    (seat) => !taken.has(seat),
  );
}
