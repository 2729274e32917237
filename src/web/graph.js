// A player's rating, game by game.
import { h, svg } from "./dom.js";
import { localDate } from "./words.js";

const WIDTH = 400;
const HEIGHT = 130;
const MARGIN = { left: 42, right: 8, top: 8, bottom: 22 };
const STEP = 50;
const MOST_DOTS = 50;

/** @param {string} title @param {{at: number, rating: number}[]} ratings the oldest first */
export function ratingGraph(title, ratings) {
  const values = ratings.map(({ rating }) => rating);
  const low = Math.floor(Math.min(...values) / STEP) * STEP;
  const high = Math.floor(Math.max(...values) / STEP + 1) * STEP;
  const [right, bottom] = [WIDTH - MARGIN.right, HEIGHT - MARGIN.bottom];
  /** @param {number} index */
  const x = (index) =>
    MARGIN.left + (right - MARGIN.left) * (values.length > 1 ? index / (values.length - 1) : 0.5);
  /** @param {number} rating */
  const y = (rating) => bottom - ((bottom - MARGIN.top) * (rating - low)) / (high - low);
  const levels = [low, (low + high) / 2, high].map((level) => [
    svg("line", { x1: MARGIN.left, x2: right, y1: y(level), y2: y(level) }),
    svg("text", { x: MARGIN.left - 8, y: y(level) + 4, "text-anchor": "end" }, level),
  ]);
  const dots = ratings.map(({ at, rating }, index) =>
    svg(
      "circle",
      { cx: x(index), cy: y(rating), r: 2.5 },
      svg("title", {}, `${rating}, ${localDate(at)}`),
    ),
  );
  const summary = `${title}: from ${values[0]} to ${values.at(-1)}`;
  return h(
    "figure.graph",
    {},
    h("figcaption", {}, title),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary },
      levels,
      svg("polyline", {
        points: values.map((rating, index) => `${x(index)},${y(rating)}`).join(" "),
      }),
      dots.length <= MOST_DOTS && dots,
      svg("text", { x: MARGIN.left, y: HEIGHT - 4 }, localDate(ratings[0].at)),
      svg(
        "text",
        { x: right, y: HEIGHT - 4, "text-anchor": "end" },
        localDate(ratings[ratings.length - 1].at),
      ),
    ),
  );
}
