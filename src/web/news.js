// What the server tells a player on any page: notices, invitations, and games that were found or paired.
import { button, fill, h, toast } from "./dom.js";
import { clockTime } from "./words.js";

/** @typedef {import("./connection.js").Json} Json */

/** A big screen has nobody to dismiss a notice. */
const NOTICE_MS = 120000;

/** @type {Record<string, (params: Json) => string>} */
const TOASTS = {
  "game.invited": ({ by, title, seated }) =>
    `${by === "admin" ? "An admin" : by} ${seated ? "has seated you in" : "invites you to"} “${title}”. It is in your lobby.`,
  "game.declined": ({ player }) => `${player} has declined your invitation.`,
  "tournament.paired": ({ round, game }) =>
    game
      ? `Your game of round ${round} has begun. It is in your lobby.`
      : `You have a bye in round ${round}.`,
  "match.found": () => "A game has been found for you. It is in your lobby.",
};

/** @param {import("./connection.js").Connection} connection @param {import("./attention.js").Attention} attention */
export function announceNews(connection, attention) {
  const board = /** @type {Element} */ (document.getElementById("notice"));
  const clear = () => fill(board);
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  let isOfStop = false;

  /** @param {Json} notice */
  function show({ text, stops_at }) {
    const when = stops_at && ` It stops at ${clockTime(stops_at)}.`;
    fill(board, h("p", {}, h("span", {}, h("bdi", {}, text), when), button("Dismiss", clear)));
    isOfStop = Boolean(stops_at);
    clearTimeout(timer);
    timer = setTimeout(clear, NOTICE_MS);
  }

  connection.addEventListener("notification", (event) => {
    const { method, params } = /** @type {CustomEvent} */ (event).detail;
    if (method === "server.notice") show(params);
    if (!Object.hasOwn(TOASTS, method)) return;
    toast(TOASTS[method](params));
    attention.refresh();
  });
  // Once the server is back, the notice of its stop is out of date.
  connection.addEventListener("change", () => isOfStop && connection.online && clear());
}
