// A finished game, as a line in a list of results.
import { h } from "./dom.js";
import { placeName, placings, REASONS } from "./results.js";
import { localDate } from "./words.js";

/** @typedef {import("./connection.js").Json} Json */

const NAMES_SHOWN = 4;

/** @param {string[]} texts */
const listOf = (texts) => [
  ...texts.slice(0, NAMES_SHOWN).flatMap((text, index) => [index > 0 && ", ", h("bdi", {}, text)]),
  texts.length > NAMES_SHOWN && " and others",
];

/** @param {Json} entry of game.results */
const facts = ({ at, result, rated, void: isVoid }) =>
  h(
    "p.muted",
    {},
    [
      localDate(at),
      REASONS[result.reason],
      isVoid ? "void: does not count" : rated && placings(result).length > 0 && "rated",
    ]
      .filter(Boolean)
      .join(" · "),
  );

/** @param {Json} entry */
const link = ({ game, title }) =>
  h("a", { href: `#/game/${game}`, "data-key": `result ${game}` }, h("bdi", {}, title));

/** As one of its players had it. @param {Json} entry of game.results */
export function ownResultRow(entry) {
  const { seat, result } = entry;
  /** @type {Json[]} */
  const seats = result.seats;
  const rank = seats.find((one) => one.seat === seat)?.rank;
  const others = seats.filter((one) => one.seat !== seat).map(({ name }) => name);
  return h(
    "li",
    {},
    h("b.rank", {}, rank ? placeName(result, rank) : "–"),
    h("div", {}, link(entry), others.length > 0 && " with ", listOf(others), facts(entry)),
  );
}

/** With everybody's place. @param {Json} entry of standings.results */
export function resultRow(entry) {
  const { result } = entry;
  const placed = placings(result).map(({ rank, name }) => `${placeName(result, rank)} ${name}`);
  const texts =
    placed.length > 0 ? placed : result.seats.map((/** @type {Json} */ { name }) => name);
  return h("li", {}, h("div", {}, link(entry), ": ", listOf(texts), facts(entry)));
}
