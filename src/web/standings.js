// A preset's table.
import { addressOf, choice, h, playerLink } from "./dom.js";
import { resultRow } from "./history.js";
import { seekLabel } from "./presets.js";
import { paged, section, showSheet, table } from "./sheet.js";
import { localDate } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

const PAGE = 50;
const RESULTS_PAGE = 20;

/** Headings that a phone cuts to a letter, so that the names get the room. */
export const countHeadings = () =>
  ["Games", "Won", "Drawn", "Lost"].map((word) =>
    h("span", { title: word }, word[0], h("span.word", {}, word.slice(1))),
  );

/** The cells under those. @param {Json} standing */
export const countCells = ({ games, wins, draws, losses }) =>
  [games, wins, draws, losses].map((count) => h("td", {}, count));

/** @param {Connection} connection @param {string} name @returns {Json | undefined} */
export const presetNamed = ({ info }, name) =>
  info.presets.find((/** @type {Json} */ one) => one.name === name);

/** @param {string} preset @param {Json} answer of standings.list */
function seasonChoice(preset, { season, seasons }) {
  /** @param {Event} event */
  const onchange = ({ target }) =>
    (location.hash = `${addressOf("standings", preset)}/${/** @type {HTMLSelectElement} */ (target).value}`);
  const options = seasons.map((/** @type {Json} */ one, /** @type {number} */ index) => [
    one.season,
    `Season ${one.season}${one.until ? `, ${index > 0 ? "ended" : "until"} ${localDate(one.until)}` : ""}`,
  ]);
  return h("div.choices", {}, choice("Season", { onchange }, options, season));
}

/** @param {import("./app.js").Page} page @param {string} name of a preset @param {number | null} season or null for the present one */
export function showStandings(page, name, season) {
  const { connection } = page;
  const preset = presetNamed(connection, name);
  /** @param {unknown} [after] */
  const fetchPage = (after) =>
    connection.call("standings.list", { preset: name, season, after, limit: PAGE });

  /** @param {unknown} [after] */
  const fetchResults = (after) =>
    connection.call("standings.results", { preset: name, after, limit: RESULTS_PAGE });

  /** @param {Json} answer */
  const rows = ({ standings, rated }) =>
    standings.map((/** @type {Json} */ one) =>
      h(
        "tr",
        { class: one.yours && "own" },
        h("td", {}, one.rank),
        h(
          "th",
          { scope: "row" },
          playerLink(one.player),
          one.program && h("small", {}, " program"),
          one.idle && h("small", {}, " idle"),
        ),
        rated && h("td", {}, h("b", {}, one.rating)),
        countCells(one),
      ),
    );

  return showSheet(page, `Standings: ${preset?.title ?? name}`, async () => {
    const first = await fetchPage().catch((error) => {
      throw error.reason === "not_found" && !season
        ? new Error("This server has no such game.")
        : error;
    });
    const seeking = preset && seekLabel(preset);
    const body = h("tbody");
    const more = paged(body, first, fetchPage, rows);
    const [latest, results] = [await fetchResults(), h("ul.entries")];
    const older = paged(results, latest, fetchResults, (answer) => answer.results.map(resultRow));
    const isPresent = !first.seasons || first.season === first.seasons[0].season;
    return [
      first.seasons && seasonChoice(name, first),
      h(
        "div.card.ladder",
        {},
        first.standings.length > 0
          ? table(["#", "Player", first.rated && "Rating", ...countHeadings()], body)
          : h("p", {}, "Nobody has finished a game of this yet."),
        more,
      ),
      seeking && h("p.row", {}, h("a.button.primary", { href: addressOf("seek", name) }, seeking)),
      isPresent && latest.results.length > 0 && section("Results", results, older),
    ];
  });
}
