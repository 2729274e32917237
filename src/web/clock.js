// The countdown, on the server's clock.
import { h, refill } from "./dom.js";
import { localTime, span } from "./words.js";

const TICK_MS = 250;
const URGENT_MS = 10000;

/** Further off than this, the time of day says more than the countdown. */
const FAR_MS = 15 * 60000;

/** @param {import("./connection.js").Connection} connection @param {import("./connection.js").Game} game @param {AbortSignal} signal */
export function clockFace(connection, game, signal) {
  const element = h("div.clock", { role: "timer" });
  const alarm = h("div.alarm", { role: "alert" });
  const alarmTime = h("b", { "aria-hidden": true });

  function render() {
    const { status, deadline, paused, left } = game.state;
    const own = game.clocks?.[game.state.seat - 1];
    const leftMs = own ?? (paused ? left : deadline && deadline - connection.now());
    const timed = status === "running" && leftMs !== null;
    const cut = timed && !paused && game.deadlineReason === "threshold";
    const time = timed ? span(leftMs) : "";
    const caption = paused
      ? "paused"
      : !timed
        ? "no time limit"
        : cut
          ? "cut short"
          : own !== undefined
            ? "in your bank"
            : leftMs > FAR_MS
              ? localTime(deadline)
              : "left";
    element.hidden = status !== "running";
    element.classList.toggle("urgent", cut || (timed && !paused && leftMs < URGENT_MS));
    refill(element, [time, caption], () => [time && h("b", {}, time), h("small", {}, caption)]);
    refill(alarmTime, time, () => time);
    refill(
      alarm,
      [cut, game.yourTurn],
      () =>
        cut &&
        h(
          "p",
          {},
          game.yourTurn
            ? "Hurry! Enough players have finished, so the turn ends in "
            : "Enough players have finished. The turn ends in ",
          alarmTime,
        ),
    );
  }

  const timer = setInterval(render, TICK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return { element, alarm, render };
}
