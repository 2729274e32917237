// What has happened without the player's doing: a race that was lost, a timeout, an absence.
import { everyTick } from "./clock.js";
import { button, h, refill, toast } from "./dom.js";
import { eventWords } from "./events.js";
import { names, span } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").GameEvent} GameEvent */
/** @typedef {import("./connection.js").Json} Json */

/** A move that is older than this is not what has just changed a button. */
const FRESH_MS = 2000;
const MOST_DEEDS = 4;

/** @type {Record<string, string>} */
const FATES = { bot: "A bot takes over", skip: "Play goes on without them", resign: "They lose" };

/** The offline seats that something will befall, the soonest first. @param {Json} state @returns {Json[]} */
const leavers = ({ seats, status, seat: own }) =>
  seats
    .filter(
      (/** @type {Json} */ one) =>
        status === "running" &&
        one.away_at &&
        one.seat !== own &&
        one.alive &&
        one.control === "player",
    )
    .sort((/** @type {Json} */ a, /** @type {Json} */ b) => a.away_at - b.away_at);

/** @param {import("./connection.js").Connection} connection @param {Game} game @param {import("./stage.js").Stage} stage @param {AbortSignal} signal */
export function remarks(connection, game, stage, signal) {
  const [own, absence] = [h("p.row", { role: "status" }), h("p")];
  const element = h("section.remarks", { "aria-label": "News" }, own, absence);
  /** The last events that were not chat, and when they came. */
  let last = { events: /** @type {GameEvent[]} */ ([]), at: -Infinity };
  let timeout = "";

  /** @param {GameEvent} event */
  const textOf = (event) => h("p", {}, eventWords(event, game.state, stage)).textContent;

  /** The timeout, and what the rules did for the seat: what names it, or in its own go what came next. @param {GameEvent[]} events from the timeout on */
  function recount([first, ...rest]) {
    const named = rest.filter(({ seat }) => seat === first.seat);
    const isOwnGo = game.state.mode === "sequential" && named.length === 0;
    const deeds = (isOwnGo ? rest.slice(0, 1) : named).filter(({ turn }) => turn === first.turn);
    return [first, ...deeds.slice(0, MOST_DEEDS)].map(textOf).join(" ");
  }

  /** @param {Event} event */
  function hear(event) {
    /** @type {GameEvent[]} */
    const all = /** @type {CustomEvent} */ (event).detail;
    const events = all.filter(({ type }) => type !== "chat");
    const at = events.map(({ type }) => type).lastIndexOf("timed_out");
    if (events.length > 0) last = { events, at: performance.now() };
    if (at >= 0) timeout = recount(events.slice(at));
  }

  function describeAbsence() {
    const [first, ...others] = leavers(game.state);
    const leftMs = first ? first.away_at - connection.now() : 0;
    if (leftMs > 0)
      return `${names([first, ...others])} ${others.length > 0 ? "are" : "is"} offline. ${FATES[game.state.on_away]} in ${span(leftMs)}.`;
    const replaced = game.state.seats.filter(
      (/** @type {Json} */ one) => one.away && one.alive && one.control === "ruleset",
    );
    return (
      game.state.status === "running" &&
      replaced.length > 0 &&
      `A bot is playing for ${names(replaced)}.`
    );
  }

  function forget() {
    timeout = "";
    render();
  }

  function render() {
    const text = describeAbsence();
    refill(own, timeout, () => timeout && [h("span", {}, timeout), button("OK", forget, "quiet")]);
    refill(absence, text, () => text);
    element.hidden = !timeout && !text;
  }

  game.addEventListener("events", hear, { signal });
  game.addEventListener("reset", forget, { signal });
  everyTick(render, signal);
  return {
    element,
    render,
    /** Says what ended a turn before an order for it came. @param {import("./connection.js").Refusal} error @param {number} turn */
    explainRefusal(error, turn) {
      if (error.reason !== "stale_turn") return toast(error);
      const first = last.events.find((event) => event.turn === turn);
      toast(`Too late. ${first ? textOf(first) : "That turn has ended."}`);
    },
    /** For a press on a button that has just gone. */
    explainMiss() {
      const isFresh = performance.now() - last.at < FRESH_MS;
      toast(isFresh ? `Too late. ${textOf(last.events[0])}` : "That has just changed. Look again.");
    },
  };
}
