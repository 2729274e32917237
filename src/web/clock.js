// The countdown, on the server's clock.
import { h, refill } from "./dom.js";
import { playSound } from "./sound.js";
import { localTime, shortTime, span } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */

const TICK_MS = 250;
const URGENT_MS = 10000;

/** Further off than this, the time of day says more than the countdown. */
const FAR_MS = 15 * 60000;

/** While a deadline is near, a dead connection must show soon. Only a request can find it out. */
const PING_MS = 6000;

/** The time that the player has left, or null. @param {Connection} connection @param {Game} game @returns {number | null} */
export function timeLeft(connection, { state, clocks }) {
  const { status, deadline, paused, left, seat } = state;
  if (status !== "running") return null;
  return clocks?.[seat - 1] ?? (paused ? left : deadline && deadline - connection.now());
}

/** Whether the turn has been cut short, since enough players have finished. @param {Game} game */
export const isCutShort = ({ state }) =>
  state.status === "running" && !state.paused && state.deadline_reason === "threshold";

/** @param {() => void} deed @param {AbortSignal} signal @param {number} [ms] */
export function everyTick(deed, signal, ms = TICK_MS) {
  const timer = setInterval(deed, ms);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** @param {Connection} connection @param {Game} game @param {AbortSignal} signal */
export function clockFace(connection, game, signal) {
  const element = h("div.clock", { role: "timer" });
  /** The beginning of the last turn in which time was short. */
  let warnedIn = 0;

  /** In full, and for a narrow screen. @param {number | null} leftMs */
  function captions(leftMs) {
    const { paused, deadline, seat } = game.state;
    if (paused) return ["paused"];
    if (leftMs === null) return ["no time limit", "no limit"];
    if (isCutShort(game)) return ["cut short"];
    if (game.clocks?.[seat - 1] !== undefined) return ["in your bank"];
    return leftMs > FAR_MS ? [localTime(deadline), shortTime(deadline)] : ["left"];
  }

  function render() {
    const leftMs = timeLeft(connection, game);
    const time = leftMs !== null && span(leftMs);
    const [full, short] = captions(leftMs);
    const isNear = leftMs !== null && !game.state.paused && leftMs < URGENT_MS;
    if (isNear && game.yourTurn && warnedIn !== game.state.began) {
      warnedIn = game.state.began;
      if (!game.state.secret) playSound(connection, "hurry");
    }
    element.hidden = game.state.status !== "running";
    element.classList.toggle("urgent", isCutShort(game) || isNear);
    refill(element, [time, full], () => [
      time && h("b", {}, time),
      short ? [h("small.wide", {}, full), h("small.narrow", {}, short)] : h("small", {}, full),
    ]);
  }

  function ping() {
    const isNear = (timeLeft(connection, game) ?? Infinity) < FAR_MS;
    if (isNear && game.me && connection.online && !document.hidden)
      connection.call("server.info").catch(() => {});
  }

  everyTick(render, signal);
  everyTick(ping, signal, PING_MS);
  return { element, render };
}
