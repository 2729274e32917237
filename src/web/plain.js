// The view of a ruleset that brings none: its data, laid out by shape.
import { h, refill } from "./dom.js";
import { inline, titled } from "./words.js";

/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./menu.js").Offer} Offer */

const MOST_ROWS = 200;
const MOST_DEPTH = 4;

/** Equal lists under any other name may as well be hands of cards. */
const GRIDS = ["board", "grid", "map"];

/** @param {number} count of all that there are */
const rest = (count) => count > MOST_ROWS && h("p.muted", {}, `and ${count - MOST_ROWS} more`);

/** @param {unknown} value */
const isAtom = (value) => value === null || typeof value !== "object";

/** @param {unknown} value @returns {value is unknown[][]} */
const isBoard = (value) =>
  Array.isArray(value) &&
  value.length > 0 &&
  value.length <= MOST_ROWS &&
  value.every(
    (row) =>
      Array.isArray(row) && row.length > 0 && row.length === value[0].length && row.every(isAtom),
  );

/** @param {Json[]} items */
function table(items) {
  const rows = items.slice(0, MOST_ROWS);
  const columns = [...new Set(rows.flatMap(Object.keys))].sort(
    (a, b) => Number(b === "name") - Number(a === "name"),
  );
  return h(
    "div.scrolls",
    { tabindex: 0 },
    h(
      "table",
      {},
      h(
        "tr",
        {},
        columns.map((key) => h("th", {}, titled(key))),
      ),
      rows.map((row) =>
        h(
          "tr",
          {},
          columns.map((key) => h("td", {}, inline(row[key]))),
        ),
      ),
    ),
    rest(items.length),
  );
}

/** @param {import("./stage.js").PageKit} kit @returns {import("./stage.js").View} */
export default function plainView({ game, menu }) {
  const element = h("div.plain");
  /** @type {Map<string, Offer>} */
  let onBoard = new Map();

  /** An offer goes on the board if it is the only one that names its row and column. */
  function placeOffers() {
    const { board } = game.state.view;
    const placed = isBoard(board)
      ? menu.offers.filter(({ action }) => board[action.row - 1]?.[action.column - 1] !== undefined)
      : [];
    onBoard = new Map(placed.map((offer) => [`${offer.action.row} ${offer.action.column}`, offer]));
    if (onBoard.size < placed.length) onBoard.clear();
  }

  /** @param {unknown[][]} rows @param {boolean} playable */
  function grid(rows, playable) {
    const longest = rows
      .flat()
      .reduce(
        (/** @type {number} */ most, value) =>
          Math.max(most, value === false ? 0 : inline(value).length),
        1,
      );
    return h(
      "div.board",
      { "--columns": rows[0].length, "--rows": rows.length, "--letters": longest },
      rows.map((row, y) =>
        row.map((value, x) => {
          const offer = playable && onBoard.get(`${y + 1} ${x + 1}`);
          const text = value === false ? "" : inline(value);
          return offer
            ? h("button", { ...menu.bind(offer), "aria-label": offer.label }, text)
            : h("span", {}, text);
        }),
      ),
    );
  }

  /** @param {any} value @param {number} depth @param {string} [name] @returns {import("./dom.js").Child} */
  function show(value, depth, name = "") {
    if (isAtom(value) || depth > MOST_DEPTH) return inline(value);
    if (Object.keys(value).length === 0) return h("span.muted", {}, "none");
    if (GRIDS.includes(name) && isBoard(value)) return grid(value, value === game.state.view.board);
    if (Array.isArray(value) && value.every((item) => !isAtom(item) && !Array.isArray(item)))
      return table(value);
    if (Array.isArray(value) && !value.some(Array.isArray))
      return h(
        "div",
        {},
        h(
          "ul.chips",
          {},
          value.slice(0, MOST_ROWS).map((item) => h("li", {}, inline(item))),
        ),
        rest(value.length),
      );
    const all = Array.isArray(value)
      ? value.map((item, index) => [String(index + 1), item])
      : Object.entries(value);
    const entries = all
      .slice(0, MOST_ROWS)
      .sort(([, a], [, b]) => Number(isAtom(b)) - Number(isAtom(a)));
    const list = h(
      "dl",
      {},
      entries.map(([key, item]) =>
        h(
          "div",
          { class: !isAtom(item) && "whole" },
          h("dt", {}, titled(key)),
          h("dd", {}, show(item, depth + 1, key)),
        ),
      ),
    );
    return h("div", {}, list, rest(all.length));
  }

  return {
    element,
    shows: (offer) => [...onBoard.values()].includes(offer),
    render() {
      const { view } = game.state;
      placeOffers();
      refill(
        element,
        [view, [...onBoard.values()]],
        () => Object.keys(view).length > 0 && show(view, 0),
      );
    },
  };
}
