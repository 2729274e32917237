// Who is in the game, and who is waited for.
import { button, h, playerLink, refill } from "./dom.js";
import { counted } from "./words.js";

/** @typedef {import("./connection.js").Json} Json */

const MOST_LISTED = 40;

/** A sign and a word, so that neither colour nor a glyph stands alone. @param {Json} seat @param {Json} state */
function standing(seat, state) {
  if (state.winners?.includes(seat.seat)) return ["★", "won"];
  if (seat.resigned) return ["✕", "resigned"];
  if (!seat.alive) return ["✕", "dead"];
  if (seat.bot) return ["◆", "bot"];
  if (seat.away) return ["◌", "away"];
  if (seat.control === "ruleset") return ["◆", "autopilot"];
  if (state.status !== "running" || !seat.awaited) return ["", ""];
  return seat.finished ? ["✓", "finished"] : ["…", "thinking"];
}

/** @param {Json} seat @param {Json} state @param {number} hue @param {HTMLElement | false} control */
function row(seat, state, hue, control) {
  const [sign, word] = standing(seat, state);
  return h(
    "li",
    { class: word, "--hue": hue },
    h("span.badge", {}, seat.seat),
    seat.bot ? h("bdi", {}, seat.name) : playerLink(seat.name),
    seat.seat === state.seat && h("small", {}, "you"),
    seat.stand_in && h("small", {}, "and ", h("bdi", {}, seat.stand_in)),
    !seat.online && !seat.bot && !seat.away && h("small", {}, "offline"),
    h("span.standing", {}, h("span", { "aria-hidden": true }, sign), ` ${word}`),
    control,
  );
}

/** @param {string | null} name null for an invitation by link */
const keptRow = (name) =>
  h(
    "li",
    {},
    name === null ? h("i", {}, "Somebody with a link") : playerLink(name),
    h("span.standing", {}, "invited"),
  );

/** @param {import("./connection.js").Connection} connection @param {import("./connection.js").Game} game @param {import("./stage.js").Stage} stage */
export function seatList(connection, game, stage) {
  const element = h("section.card.seats");

  /** @param {Json} seat */
  const kickButton = ({ seat, name, bot }) =>
    game.state.status === "waiting" &&
    game.state.creator === connection.player &&
    seat !== game.state.seat &&
    !bot &&
    button("Remove", () => game.call("game.kick", { player: name }), "quiet");

  function render() {
    const { state } = game;
    /** In a crowd: oneself, then those who are waited for. @param {Json} seat */
    const rank = (seat) =>
      seat.seat === state.seat
        ? 0
        : state.winners?.includes(seat.seat) || (seat.awaited && !seat.finished)
          ? 1
          : 2;
    /** @type {Json[]} */
    const listed =
      state.seats.length > MOST_LISTED
        ? [...state.seats].sort((a, b) => rank(a) - rank(b)).slice(0, MOST_LISTED)
        : state.seats;
    const counts =
      state.status === "running" &&
      state.mode === "simultaneous" &&
      state.awaited > 0 &&
      `${state.finished} of ${state.awaited} finished`;
    /** @type {(string | null)[]} */
    const invited = state.invited.slice(0, MOST_LISTED);
    const rest = [
      state.seats.length > listed.length && `${state.seats.length - listed.length} more`,
      state.free > 0 && counted(state.free, "free seat"),
      state.kept > state.invited.length && counted(state.kept - state.invited.length, "kept seat"),
      state.rated && "Rated",
      state.unlisted && "Unlisted",
    ]
      .filter(Boolean)
      .join(" · ");
    refill(element, [listed, invited, counts, rest, state.status, state.seat], () => [
      h("h2", {}, "Players", counts && h("small", {}, counts)),
      h(
        "ul",
        { tabindex: 0, "aria-label": "Players" },
        listed.map((seat) => row(seat, state, stage.hueOf(seat.seat), kickButton(seat))),
        invited.map(keptRow),
      ),
      rest && h("p.muted", {}, rest),
    ]);
  }
  return { element, render };
}
