// A tournament's games: as a list, and as a knockout's bracket.
import { h } from "./dom.js";

/** @typedef {import("./connection.js").Json} Json */

/** On the big screen, a bracket leaves out the early rounds that are over and have more boards. */
const MOST_ON_SCREEN = 8;

/** 2.5 as "2½". @param {number} value */
export function points(value) {
  const part = ["", "¼", "½", "¾"][(value % 1) * 4];
  return value < 1 && part ? part : Math.floor(value) + part;
}

/** @param {Json} game @param {number} index of a seat, from 0 */
const seatScore = (game, index) =>
  game.absent.includes(index + 1)
    ? "absent"
    : game.points && !game.void && points(game.points[index]);

/** @param {Json} game @param {string} verb @param {string} label */
const gameLink = (game, verb, label) =>
  h(
    "a",
    {
      href: `#/${verb}/${game.game}`,
      "data-key": game.game,
      "aria-label": `${label}: ${game.players.join(", ")}`,
    },
    label,
  );

/** @param {Json} game */
const stateOf = (game) => (game.void ? "Void" : game.status === "over" ? "View" : "Watch");

/** @param {Json} one a game or a bye @param {string} verb of the game's address */
export function gameRow(one, verb) {
  if (!one.game) return h("li", {}, h("div", {}, h("bdi", {}, one.player)), h("small", {}, "bye"));
  const seats = one.players.map((/** @type {string} */ name, /** @type {number} */ index) =>
    h("span.entrant", {}, h("bdi", {}, name), " ", h("b", {}, seatScore(one, index))),
  );
  return h("li", {}, h("div", {}, seats), gameLink(one, verb, stateOf(one)));
}

/** @param {Json[]} games of one board: the first, and its replays @param {string} verb */
function tieCard(games, verb) {
  const last = /** @type {Json} */ (games.at(-1));
  /** @param {string} name */
  function row(name) {
    const scores = games.map((game) => seatScore(game, game.players.indexOf(name)));
    const goesOn = last.advancing.includes(last.players.indexOf(name) + 1);
    return h(
      "p",
      { class: goesOn && "advances" },
      h("bdi", {}, name),
      h("b", {}, scores.filter(Boolean).join(" "), goesOn && " ✓"),
    );
  }
  const links = games.map((game, index) =>
    gameLink(game, verb, index > 0 ? `Replay ${index}` : stateOf(game)),
  );
  return h("div.tie", {}, games[0].players.map(row), h("p.links", {}, links));
}

/** @param {Json} t as from tournament.show @param {string} verb of the games' addresses @param {boolean} isScreen */
export function bracket(t, verb, isScreen) {
  /** @type {Map<string, Json[]>} */
  const boards = new Map();
  for (const one of [...t.games, ...t.byes]) {
    const key = `${one.round} ${one.board}`;
    boards.set(key, [...(boards.get(key) ?? []), one]);
  }
  /** @param {number} round @param {number} board */
  function card(round, board) {
    const all = boards.get(`${round} ${board}`);
    if (all?.[0].game) return tieCard(all, verb);
    return all
      ? h("div.tie", {}, h("p", {}, h("bdi", {}, all[0].player), h("small", {}, "bye")))
      : h("div.tie.to-come");
  }
  /** @param {number} round */
  function column(round) {
    const length = 2 ** (t.rounds - round);
    const name = { 1: "Final", 2: "Semi-finals", 4: "Quarter-finals" }[length] ?? `Round ${round}`;
    const cards = Array.from({ length }, (_, index) => h("li", {}, card(round, index + 1)));
    const isLeftOut = isScreen && length > MOST_ON_SCREEN && round < t.round;
    return (
      !isLeftOut &&
      h("section", { class: round === t.round && "present" }, h("h2", {}, name), h("ol", {}, cards))
    );
  }
  return h(
    "div.card.bracket",
    { tabindex: 0, role: "group", "aria-label": "Bracket", "data-key": "bracket" },
    Array.from({ length: t.rounds }, (_, index) => column(index + 1)),
  );
}
