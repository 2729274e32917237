// What must not be missed: a countdown, a vote, a pause. It is in the bar, where it moves nothing.
import { everyTick, isCutShort, timeLeft } from "./clock.js";
import { button, h, refill } from "./dom.js";
import { mayResume } from "./next.js";
import { describeProposal } from "./proposals.js";
import { hidesTurn } from "./standpoint.js";
import { span } from "./words.js";

/** @type {Record<string, string>} */
const PAUSERS = { host: " by the host", players: " by agreement", admin: " by an admin" };

/**
 * @param {import("./connection.js").Connection} connection @param {import("./connection.js").Game} game
 * @param {AbortSignal} signal @param {() => void} goToPanel where one votes, or resumes
 */
export function notices(connection, game, signal, goToPanel) {
  const element = h("div.alarm", { role: "alert" });
  const time = h("b", { "aria-hidden": true });
  /** @param {string} text */
  const leadToPanel = (text) => button(`${text} ›`, goToPanel);

  /** @param {string} text @param {string} [why] */
  const countdown = (text, why) =>
    h("p.hurry", {}, text, why && h("span.wide", {}, ` ${why}`), " The turn ends in ", time);

  function render() {
    const { status, paused, paused_by, proposals, seat, deadline } = game.state;
    const vote = proposals.find((/** @type {{waiting: number[]}} */ open) =>
      open.waiting.includes(seat),
    );
    const wish = vote && describeProposal(game, vote);
    const pause = status === "running" && paused && `Paused${PAUSERS[paused_by] ?? ""}`;
    const isCut = isCutShort(game);
    const isDue = game.yourTurn && !hidesTurn(connection, game);
    const isWarned = isDue && deadline !== null && game._warnedOf === deadline;
    const resumes = mayResume(game);
    const left = span(timeLeft(connection, game) ?? 0);
    refill(time, left, () => left);
    refill(element, [wish, pause, resumes, isCut, isWarned, isDue], () => {
      if (isCut && isDue) return countdown("Hurry!", "Enough players have finished.");
      if (wish) return leadToPanel(wish);
      if (pause) return resumes ? leadToPanel(pause) : h("p", {}, pause);
      if (isCut) return countdown("", "Enough players have finished.");
      return isWarned && countdown("Time is running out.");
    });
  }

  everyTick(render, signal);
  return { element, render };
}
