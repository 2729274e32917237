// The game so far: its moves in a list, and as PGN to download.

/** @typedef {import("../../../src/web/connection.js").Json} Json */

/** The moves with their numbers, as in "1. e4 e5". @param {string} pgn */
export const numberedMoves = (pgn) =>
  pgn.slice(pgn.lastIndexOf("\n") + 1).match(/\d+\.+( [a-hKQRBNO]\S*)+/g) ?? [];

/** The rules know nothing of an agreed draw, so the result is the server's. @param {Json} state */
function resultOf({ status, winners, result }) {
  if (status !== "over" || !result?.seats.every((/** @type {Json} */ { rank }) => rank)) return "*";
  return winners?.length === 1 ? ["1-0", "0-1"][winners[0] - 1] : "1/2-1/2";
}

/** With the seven tags that the standard asks for, and lines of under 80. @param {Json} state */
export function wholePgn(state) {
  const [White, Black] = state.seats.map((/** @type {Json} */ { name }) => name);
  const Result = resultOf(state);
  const tags = {
    Event: state.title,
    Site: location.host,
    Date: "????.??.??",
    Round: "-",
    White,
    Black,
    Result,
  };
  const own = state.view.pgn.split("\n").filter((/** @type {string} */ line) => line[0] === "[");
  const text = [...numberedMoves(state.view.pgn), Result].join(" ");
  return [
    ...Object.entries(tags).map(
      ([name, value]) => `[${name} "${value.replace(/["\\]/g, "\\$&")}"]`,
    ),
    ...own,
    "",
    text.replace(/(.{1,79})( |$)/g, "$1\n"),
  ].join("\n");
}
