// Where the player stands in a game: their roles, and for how long a question still makes sense.

/** @typedef {import("./connection.js").Connection} Connection */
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

/** A seat that has resigned stays alive if a bot plays it on for its team. @param {Json | undefined} seat */
export const isPlaying = (seat) => Boolean(seat?.alive && !seat.resigned);

const MOST_HIDDEN = 50;

/** @type {string[]} For a browser that allows no storage. */
let hiddenHere = [];

/** @param {Connection} connection @returns {string[]} */
const hiddenGames = (connection) => connection._recall("hiding") ?? hiddenHere;

/** Whether the player hides a game's secrets from those beside them. @param {Connection} connection @param {string} id @returns {boolean} */
export const isHiding = (connection, id) => hiddenGames(connection).includes(id);

/** @param {Connection} connection @param {Game} game */
export function toggleHiding(connection, game) {
  const old = hiddenGames(connection);
  const ids = old.includes(game.id) ? old.filter((id) => id !== game.id) : [game.id, ...old];
  hiddenHere = ids.slice(0, MOST_HIDDEN);
  connection._remember("hiding", hiddenHere);
  game.dispatchEvent(new Event("change"));
}

/** Whether the page must not show that this turn awaits the player. @param {Connection} connection @param {Game} game */
export const hidesTurn = (connection, game) =>
  Boolean(game.state.secret) && isHiding(connection, game.id);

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
