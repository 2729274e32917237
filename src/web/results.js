// How a game ended, and who placed where.
import { h, refill } from "./dom.js";
import { names, ordinal, signed } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */

const MOST_PLACINGS = 50;

/** @type {Record<string, string>} */
export const REASONS = {
  resignation: "by resignation",
  timeout: "on time",
  agreement: "by agreement",
  admin: "by an admin's decision",
  abandoned: "abandoned",
  aborted: "called off",
};

/** @param {Game} game */
export function verdict({ state, me }) {
  const { reason, seats: placings = [] } = state.result ?? {};
  const how = REASONS[reason] ? ` ${REASONS[reason]}` : "";
  /** @type {Json[]} */
  const seats = state.seats;
  const winners = seats.filter(({ seat }) => state.winners?.includes(seat));
  const firsts = placings.filter((/** @type {Json} */ { rank }) => rank === 1);
  const isDraw = firsts.length > 1;
  const shares = firsts.some((/** @type {Json} */ { seat }) => seat === state.seat);
  if (reason === "abandoned" || reason === "aborted") return `This game was${how}.`;
  if (me && winners.includes(me)) return `★ ${me.team ? "Your team" : "You"} won${how}!`;
  if (winners.length > 0) return `Game over. ${names(winners)} won${how}.`;
  if (isDraw) return `A draw${how}${me && !shares ? ", without you" : ""}.`;
  return me && !me.alive ? "Game over. You lost." : "Game over. No player won.";
}

/** The seats that have a rank, best first. @param {Json | null} result @returns {Json[]} */
export const placings = (result) =>
  (result?.seats ?? [])
    .filter((/** @type {Json} */ { rank }) => rank)
    .sort((/** @type {Json} */ a, /** @type {Json} */ b) => a.rank - b.rank);

/** "2nd"; or where all have lost and so nobody is first, "Lost". @param {Json} result @param {number} rank */
export const placeName = ({ seats }, rank) =>
  seats.some((/** @type {Json} */ one) => one.rank === 1 || one.rank === null)
    ? ordinal(rank)
    : "Lost";

/** @param {Game} game @param {{playing: boolean}} show */
export function resultPanel(game, show) {
  const element = h("ol.placings", { "aria-label": "Placings", tabindex: 0 });

  /** @type {Json[] | null} From game.ratings, once they have been asked for. */
  let ratings = null;

  async function fetchRatings() {
    ratings = [];
    ({ ratings } = await game.call("game.ratings").catch(() => ({ ratings: [] })));
    render();
  }

  /** @param {number} seat */
  function ratingOf(seat) {
    const own = ratings?.find((one) => one.seat === seat);
    return (
      own &&
      h(
        "span.rating",
        { title: "New rating" },
        `${own.rating} `,
        h("small", {}, `(${signed(own.change)})`),
      )
    );
  }

  /** @param {Json} placing */
  const row = ({ seat, name, rank, score, team }) =>
    h(
      "li",
      { class: seat === game.state.seat && "own" },
      h("b", {}, placeName(game.state.result, rank)),
      h("bdi", {}, name),
      seat === game.state.seat && h("small", {}, "you"),
      team && h("small", {}, `team ${team}`),
      score !== undefined && h("span.score", {}, score),
      ratingOf(seat),
    );

  function render() {
    if (game.state.status !== "over") ratings = null;
    else if (game.state.rated && !ratings) fetchRatings();
    const all = game.state.status === "over" && !show.playing ? placings(game.state.result) : [];
    const shown = all.filter(
      ({ seat }, index) => index < MOST_PLACINGS || seat === game.state.seat,
    );
    element.hidden = all.length < 2 && all[0]?.score === undefined;
    refill(element, [shown, game.state.seat, ratings], () => [
      shown.map(row),
      all.length > shown.length && h("li.muted", {}, `and ${all.length - shown.length} more`),
    ]);
  }
  return { element, render };
}
