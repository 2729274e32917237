// Who is in the game, who is waited for, and how much time each has.
import { everyTick } from "./clock.js";
import { button, h, playerLink, refill } from "./dom.js";
import { choosableSeats } from "./setup.js";
import { hidesTurn } from "./standpoint.js";
import { counted, span } from "./words.js";

/** @typedef {import("./connection.js").Json} Json */

const MOST_LISTED = 40;

/** A sign and a word, so that neither colour nor a glyph stands alone. @param {Json} seat @param {Json} state @returns {[look: string, sign: string, word?: string]} */
function standing(seat, state) {
  if (state.winners?.includes(seat.seat)) return ["won", "★"];
  if (seat.timed_out) return ["resigned", "✕", "out of time"];
  if (seat.resigned) return ["resigned", "✕"];
  if (!seat.alive) return ["dead", "✕", "out"];
  if (seat.bot) return ["bot", "◆"];
  if (seat.away) return ["away", "◌", seat.control === "ruleset" ? "away, bot plays" : "away"];
  if (seat.control === "ruleset") return ["autopilot", "◆"];
  if (state.status !== "running" || !seat.awaited) return ["", ""];
  return seat.finished ? ["finished", "✓"] : ["thinking", "…"];
}

/** @param {Json} seat @param {Json} state @param {number} hue @param {HTMLElement | false} control */
function chip(seat, state, hue, control) {
  const [look, sign, word = look] = standing(seat, state);
  return h(
    "li",
    { class: look, "--hue": hue },
    h("span.badge", {}, seat.seat),
    seat.bot ? h("bdi", {}, seat.name) : playerLink(seat.name),
    seat.program && h("small", {}, "program"),
    seat.seat === state.seat && h("small", {}, "you"),
    seat.team && h("small.team", {}, `team ${seat.team}`),
    seat.stand_in && h("small", {}, "and ", h("bdi", {}, seat.stand_in)),
    !seat.online && !seat.bot && !seat.away && h("small", {}, "offline"),
    h("b.time", { "data-seat": seat.seat }),
    look &&
      h(
        "span.standing",
        { title: word },
        h("span", { "aria-hidden": true }, sign),
        h("span.word", {}, ` ${word}`),
      ),
    control,
  );
}

/** @param {string | null} name null for an invitation by link */
const keptChip = (name) =>
  h(
    "li.kept",
    {},
    name === null ? h("i", {}, "Somebody with a link") : playerLink(name),
    h("small", {}, "invited"),
  );

/** In a crowd: oneself, then those who are waited for. @param {Json} state @returns {Json[]} */
function listedSeats({ seats, seat: own, winners }) {
  /** @param {Json} seat */
  const rank = ({ seat, awaited, finished }) =>
    seat === own ? 0 : winners?.includes(seat) || (awaited && !finished) ? 1 : 2;
  return seats.length > MOST_LISTED
    ? [...seats].sort((a, b) => rank(a) - rank(b)).slice(0, MOST_LISTED)
    : seats;
}

/** @param {Json} state */
const summary = ({
  status,
  mode,
  awaited,
  finished,
  seats,
  free,
  kept,
  invited,
  rated,
  unlisted,
}) =>
  [
    status === "running" &&
      mode === "simultaneous" &&
      awaited > 2 &&
      `${finished} of ${awaited} finished`,
    seats.length > MOST_LISTED && `${seats.length - MOST_LISTED} more`,
    free > 0 && counted(free, "free seat"),
    kept > invited.length && counted(kept - invited.length, "kept seat"),
    rated && "Rated",
    unlisted && "Unlisted",
  ]
    .filter(Boolean)
    .join(" · ");

/** @param {import("./connection.js").Connection} connection @param {import("./connection.js").Game} game @param {import("./stage.js").Stage} stage @param {AbortSignal} signal */
export function seatList(connection, game, stage, signal) {
  const element = h("ul.seats", { tabindex: 0, "aria-label": "Players" });

  /** @param {Json} seat */
  const kickButton = ({ name, bot, yours }) =>
    game.state.status === "waiting" &&
    game.state.you_are_creator &&
    !yours &&
    !bot &&
    button("Remove", () => game.call("game.kick", { player: name }), "quiet", {
      "data-meaning": `remove ${name}`,
      "aria-label": `Remove ${name}`,
    });

  /** @param {number} seat */
  function freeChip(seat) {
    const team =
      game.state.teams?.findIndex((/** @type {number[]} */ one) => one.includes(seat)) + 1;
    const sit = () => connection.follow(game.id, { join: true, seat });
    return h(
      "li.kept",
      {},
      button(`Take seat ${seat}${team ? `, in team ${team}` : ""}`, sit, "quiet"),
    );
  }

  function drawClocks() {
    const { clocks } = game;
    for (const face of clocks ? element.querySelectorAll(".time") : []) {
      const leftMs = clocks?.[Number(face.getAttribute("data-seat")) - 1];
      const text = typeof leftMs === "number" && !face.closest(".bot") && span(leftMs);
      refill(face, text, () => text);
    }
  }

  function render() {
    const { state } = game;
    const isDiscreet = hidesTurn(connection, game);
    const listed = listedSeats(state).map((seat) =>
      isDiscreet ? { ...seat, awaited: false } : seat,
    );
    const hues = listed.map(({ seat }) => stage.hueOf(seat));
    /** @type {(string | null)[]} */
    const invited = state.invited.slice(0, MOST_LISTED);
    const choosable = choosableSeats(state).slice(0, MOST_LISTED);
    const rest = summary(state);
    element.hidden =
      state.status !== "waiting" && listed.length === 1 && listed[0].seat === state.seat;
    element.classList.toggle("gathering", state.status === "waiting");
    refill(element, [listed, hues, invited, choosable, rest, state.status, state.seat], () => [
      listed.map((seat, index) => chip(seat, state, hues[index], kickButton(seat))),
      choosable.map(freeChip),
      invited.map(keptChip),
      rest && h("li.muted", {}, rest),
    ]);
    drawClocks();
  }

  everyTick(drawClocks, signal);
  return { element, render };
}
