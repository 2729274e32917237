// Events in words.
import { h } from "./dom.js";
import { duration, inline, names, titled } from "./words.js";

/** @typedef {import("./connection.js").GameEvent} GameEvent */
/** @typedef {import("./connection.js").Json} Json */

/** @param {Json} event */
function deed({ act, text, ms, name, to }) {
  /** @type {Record<string, string>} */
  const deeds = {
    say: `says: ${text}`,
    pause: "paused the game.",
    resume: "resumed the game.",
    extend: `added ${duration(ms ?? 0)} to the turn.`,
    end_turn: "ended the turn.",
    start: "started the game.",
    create: "created the game.",
    load: "loaded a save.",
    rollback: "put the game back to an earlier turn.",
    undo: "took an action back, as all agreed.",
    end: "ended the game.",
    kick: `removed ${name}.`,
    seat: `gave ${name}'s seat to ${to ?? "a bot"}.`,
    relieve: `let a bot play for ${name}.`,
  };
  return deeds[act] ?? "mended the game.";
}

/** @type {Record<string, (event: Json) => string>} */
const SERVER_EVENTS = {
  resigned: ({ name, reason }) => `${name} ${reason ? "ran out of time" : "resigned"}.`,
  lapsed: ({ name }) => `${name} has missed too many turns, so a bot plays for now.`,
  timed_out: () => "Your time ran out.",
  replaced: ({ name }) => `${name} is away, so a bot plays until they are back.`,
  stand_in: ({ name, player }) => `${player ?? "Nobody"} stands in for ${name}.`,
};

/** The role comes first, and an admin's is a badge, so that no name can pass for it. @param {Json} event */
function author({ by, role }) {
  if (role === "admin") return [h("b.role", {}, "Admin"), by !== "admin" && h("bdi", {}, ` ${by}`)];
  return [role === "player" && "The player ", h("bdi", {}, by)];
}

/** " to you and Cat (privately)". @param {GameEvent} line @param {Json} state */
function hearers({ seat: from, to }, { seat, seats }) {
  const all = seats
    .filter((/** @type {Json} */ one) => to.includes(one.seat) && one.seat !== from)
    .map((/** @type {Json} */ one) => (one.seat === seat ? { name: "you" } : one));
  return [all.length > 0 && " to ", h("bdi", {}, names(all)), " (privately)"];
}

/**
 * @param {GameEvent} event @param {Json} state @param {import("./stage.js").Stage} stage
 * @returns {import("./dom.js").Child}
 */
export function eventWords(event, state, stage) {
  const { seq: _seq, turn: _turn, undone: _undone, type, text, ...rest } = event;
  if (type === "chat")
    return [
      event.channel && event.channel !== "all" && h("small.channel", {}, event.channel),
      h("bdi.speaker", { "--hue": stage.hueOf(event.seat) }, event.name),
      event.stand_in && h("small", {}, ` (stand-in for seat ${event.seat})`),
      event.to && hearers(event, state),
      ": ",
      text === "" ? h("i.redacted", {}, "This line was removed.") : h("bdi", {}, text),
    ];
  if (type === "admin") return [...author(event), ` ${deed(event)}`];
  if (Object.hasOwn(SERVER_EVENTS, type)) return SERVER_EVENTS[type](event);
  try {
    const own = stage.view.describe?.(event);
    if (own) return own;
  } catch (error) {
    reportError(error);
  }
  return typeof text === "string" ? text : [titled(type), inline(rest)].filter(Boolean).join(": ");
}
