// A preset's table.
import { addressOf, h, playerLink } from "./dom.js";
import { seekLabel } from "./presets.js";
import { paged, showSheet, table } from "./sheet.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

const PAGE = 50;

export const COUNTS = ["Games", "Won", "Drawn", "Lost"];

/** The cells under COUNTS. @param {Json} standing */
export const countCells = ({ games, wins, draws, losses }) =>
  [games, wins, draws, losses].map((count) => h("td", {}, count));

/** @param {Connection} connection @param {string} name @returns {Json | undefined} */
export const presetNamed = ({ info }, name) =>
  info.presets.find((/** @type {Json} */ one) => one.name === name);

/** @param {import("./app.js").Page} page @param {string} name of a preset */
export function showStandings(page, name) {
  const { connection } = page;
  const preset = presetNamed(connection, name);
  /** @param {unknown} [after] */
  const fetchPage = (after) =>
    connection.call("standings.list", { preset: name, after, limit: PAGE });

  /** @param {Json} answer */
  const rows = ({ standings, rated }) =>
    standings.map((/** @type {Json} */ one) =>
      h(
        "tr",
        { class: one.player === connection.player && "own" },
        h("td", {}, one.rank),
        h("th", { scope: "row" }, playerLink(one.player)),
        rated && h("td", {}, h("b", {}, one.rating)),
        countCells(one),
      ),
    );

  return showSheet(page, `Standings: ${preset?.title ?? name}`, async () => {
    const first = await fetchPage().catch((error) => {
      throw error.reason === "not_found" ? new Error("This server has no such game.") : error;
    });
    const seeking = preset && seekLabel(preset);
    const body = h("tbody");
    const more = paged(body, first, fetchPage, rows);
    return [
      h(
        "div.card.ladder",
        {},
        first.standings.length > 0
          ? table(["#", "Player", first.rated && "Rating", ...COUNTS], body)
          : h("p", {}, "Nobody has finished a game of this yet."),
        more,
      ),
      seeking && h("p.row", {}, h("a.button.primary", { href: addressOf("seek", name) }, seeking)),
    ];
  });
}
