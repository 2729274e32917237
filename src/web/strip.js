// The turn order, as it is and as the action that is pointed at would leave it.
import { h, refill } from "./dom.js";

/** @typedef {import("./connection.js").Json} Json */

/** Gives each entry a name that is its own in the list: "Bob 2" for Bob's second go. @param {Json[]} forecast */
function nameGoes(forecast) {
  const counts = new Map();
  return forecast
    .filter((entry) => "actor" in entry)
    .map(({ actor }) => `${actor} ${counts.set(actor, (counts.get(actor) ?? 0) + 1).get(actor)}`);
}

/** @param {import("./connection.js").Game} game @param {import("./menu.js").Menu} menu @param {import("./stage.js").Stage} stage @param {() => void} redraw has it rendered again */
export function orderStrip(game, menu, stage, redraw) {
  const element = h("section.strip", { "aria-label": "Turn order", tabindex: 0 });
  /** @type {Json[]} */
  let forecast = [];
  /** @type {unknown[]} */
  let known = [];
  let firstIsUp = false;
  /** An order with one actor in it says nothing. Once the strip is there it stays, so that nothing moves. */
  let isTelling = false;

  async function fetch() {
    const asked = known;
    const answer =
      game.state.status === "running" && (await game.call("game.forecast").catch(() => null));
    if (asked !== known) return;
    forecast = answer ? answer.forecast : [];
    firstIsUp = Boolean(answer && answer.up);
    isTelling ||= new Set(forecast.flatMap(({ actor }) => actor ?? [])).size > 1;
    redraw();
  }

  /** @param {Json[]} shown @param {boolean} changed */
  function draw(shown, changed) {
    const [before, after] = [nameGoes(forecast), nameGoes(shown)];
    let go = 0;
    return [
      h("b", {}, changed ? "Then" : "Order"),
      h(
        "ol",
        {},
        shown.map((entry, index) => {
          if (!("actor" in entry))
            return h(
              "li.round",
              { title: `The end of round ${entry.round}` },
              `end ${entry.round}`,
            );
          const was = before.indexOf(after[go++]);
          const moved = !changed || was === go - 1 ? "" : was < 0 || was >= go ? "sooner" : "later";
          const own = entry.seat !== null && entry.seat === game.state.seat;
          const up = index === 0 && firstIsUp;
          return h(
            "li",
            {
              class: `${moved} ${own ? "own" : ""} ${up ? "up" : ""}`,
              "--hue": stage.hueOf(entry.seat),
            },
            up && "▶ ",
            entry.actor,
            own && h("small", {}, "you"),
            moved &&
              h(
                "i",
                { title: moved, role: "img", "aria-label": moved },
                moved === "sooner" ? "◂" : "▸",
              ),
          );
        }),
      ),
    ];
  }

  function render() {
    const { turn, view, status, seats, seat } = game.state;
    const facts = [turn, view, status, seats.filter((/** @type {Json} */ one) => one.alive).length];
    if (!stage.view.hidesOrder && facts.some((fact, index) => fact !== known[index])) {
      known = facts;
      fetch();
    }
    const shown = menu.preview?.forecast ?? forecast;
    const changed = JSON.stringify(shown) !== JSON.stringify(forecast);
    element.hidden = !isTelling || status !== "running";
    element.classList.toggle("changed", changed);
    refill(element, [shown, forecast, seat, firstIsUp], () => draw(shown, changed));
  }
  return { element, render };
}
