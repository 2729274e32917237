// A preset's card, and the words for its timer.
import { addressOf, button, h } from "./dom.js";
import { counted, titled } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

/** @type {Record<string, string>} */
const UNITS = { ms: "millisecond", s: "second", m: "minute", h: "hour", d: "day", w: "week" };

/** "1h30m" as "1 hour 30 minutes". @param {string} text */
const duration = (text) =>
  text
    .toLowerCase()
    .replace(/^[\d.]+$/, "$&s")
    .replace(
      /([\d.]+)\s*(ms|[smhdw])(?![a-z])\s*/g,
      (_, count, unit) => `${counted(Number(count), UNITS[unit])} `,
    )
    .trim();

/** @param {Json} timer */
function schedule({ every, at, days, timezone }) {
  const when = [
    days?.length > 0
      ? days.map(titled).join(", ")
      : `every ${duration(every).replace(/^1 (\w+)$/, "$1")}`,
    at?.length > 3 ? `${at.length} times` : at?.length > 0 && `at ${at.join(", ")}`,
    at?.length > 0 && (timezone ?? "UTC"),
  ];
  return `Turns end ${when.filter(Boolean).join(" ")}`;
}

/** A timer in words. @param {Json} timer */
export function timeControl(timer) {
  const { type, length, max_length, initial, increment, percent, grace } = timer;
  const limit = parseFloat(max_length) ? `Up to ${duration(max_length)} a turn` : "No time limit";
  if (type === "basic") return `${duration(length)} a turn`;
  if (type === "players_finished") return limit;
  if (type === "threshold") return `${limit}; ${duration(grace)} once ${percent}% have finished`;
  if (type === "bank")
    return `${duration(initial)} each${parseFloat(increment) ? `, and ${duration(increment)} more a turn` : ""}`;
  return type === "calendar" ? schedule(timer) : titled(type);
}

/** @param {string} preset @param {string[]} partners */
export const seekAddress = (preset, partners) =>
  `${addressOf("seek", preset)}/${encodeURIComponent(partners.join("\n"))}`;

/** Whether a player can begin a game of it, by making or by seeking one. @param {Json} preset */
export const isOpenToPlayers = ({ made_by }) => made_by !== "admin";

/** The words on a link that seeks it, or false if it cannot be sought. @param {Json} preset */
export const seekLabel = (preset) =>
  preset.seats > 1 &&
  isOpenToPlayers(preset) &&
  (preset.seats > 2 ? "Find opponents" : "Find an opponent");

/** @param {Connection} connection @param {Json} preset */
export function presetCard(connection, preset) {
  /** @param {string} verb @param {string} label */
  const link = (verb, label) =>
    h(
      "a.button.quiet",
      {
        href: addressOf(verb, preset.name),
        "data-key": `${verb} ${preset.name}`,
        "aria-label": `${label}: ${preset.title}`,
      },
      label,
    );
  const forms = () => import("./creation.js");
  async function choose() {
    if (preset.made_by === "anybody") (await forms()).askToCreate(connection, preset);
    else location.hash = addressOf(preset.made_by === "match" ? "seek" : "standings", preset.name);
  }
  const seeking = seekLabel(preset);
  const partners = Math.max(
    0,
    ...(preset.teams ?? []).map((/** @type {number[]} */ team) => team.length - 1),
  );
  const facts = [
    preset.rated && "Rated",
    counted(preset.seats, "player"),
    preset.bots > 0 && counted(preset.bots, "bot"),
    timeControl(preset.timer),
    preset.min_reliability > 0 && `needs ${Math.round(preset.min_reliability * 100)}% reliability`,
  ];
  return h(
    "li",
    {},
    h(
      "button.card.preset",
      { class: isOpenToPlayers(preset) && "new", onclick: choose, "data-key": preset.name },
      h("b", {}, preset.title),
      preset.description && h("span.about", {}, preset.description),
      h("span.muted", {}, facts.filter(Boolean).join(" · ")),
    ),
    h(
      "p.row",
      {},
      seeking && link("seek", seeking),
      seeking &&
        partners > 0 &&
        button(
          "With a partner",
          async () => (await forms()).askForPartners(preset, partners),
          "quiet",
          {
            "data-key": `partner ${preset.name}`,
            "aria-label": `With a partner: ${preset.title}`,
          },
        ),
      link("standings", "Standings"),
    ),
  );
}
