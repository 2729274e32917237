// Where the player stands in a game: their roles, and for how long a question still makes sense.

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */

/** @param {Json} state @param {number | null} number @returns {Json | undefined} */
export const seatAt = ({ seats }, number) =>
  seats.find((/** @type {Json} */ { seat }) => seat === number);

/** A host who has no seat is the creator. @param {Game} game @returns {boolean} */
export const isHost = ({ state }) =>
  state.host_seat
    ? seatAt(state, state.host_seat)?.yours
    : Boolean(state.host) && state.you_are_creator;

/** The seats that the turn is waiting for. @param {Game} game @returns {Json[]} */
export const pendingSeats = ({ state }) =>
  state.seats.filter((/** @type {Json} */ seat) => seat.awaited && !seat.finished);

/** @param {Game} game @param {string[]} fields of its state */
function whileSame(game, fields) {
  const ending = new AbortController();
  const read = () => fields.map((name) => game.state[name]).join();
  const first = read();
  game.addEventListener("change", () => read() === first || ending.abort(), {
    signal: ending.signal,
  });
  return ending.signal;
}

/** Aborts when this turn ends. @param {Game} game */
export const thisTurn = (game) => whileSame(game, ["status", "turn", "began"]);

/** Aborts when the game begins, ends or halts. @param {Game} game */
export const thisStatus = (game) => whileSame(game, ["status"]);
