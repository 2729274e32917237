// A player's page: their ratings and results, and blocking them.
import { block, fetchBlocks, isBlocked } from "./blocks.js";
import { addressOf, button, fill, h } from "./dom.js";
import { ratingGraph } from "./graph.js";
import { ownResultRow } from "./history.js";
import { paged, section, showSheet, table } from "./sheet.js";
import { countCells, countHeadings, presetNamed } from "./standings.js";
import { counted } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

/** @param {Connection} connection @param {Json[]} standings */
function standingsTable(connection, standings) {
  const isRated = standings.some((one) => "rating" in one);
  const rows = standings.map((one) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        h(
          "a",
          { href: addressOf("standings", one.preset) },
          presetNamed(connection, one.preset)?.title ?? one.preset,
        ),
      ),
      isRated && h("td", {}, h("b", {}, one.rating ?? "–")),
      countCells(one),
    ),
  );
  return table(["Game", isRated && "Rating", ...countHeadings()], h("tbody", {}, rows));
}

/** @param {Connection} connection @param {string} name */
function blocking(connection, name) {
  const place = h("p.row");
  function draw() {
    const on = isBlocked(name);
    fill(
      place,
      button(on ? "Unblock" : "Block", () => block(connection, name, !on).then(draw)),
      on && "You have blocked this player.",
    );
  }
  draw();
  return section(
    "Blocking",
    h(
      "p.muted",
      {},
      "A blocked player is not paired with you, and cannot invite you or write to you in private. Their chat is hidden.",
    ),
    place,
  );
}

/** @param {import("./app.js").Page} page @param {string} name */
export function showPlayer(page, name) {
  const { connection } = page;
  /** @param {unknown} [after] */
  const fetchPage = (after) => connection.call("player.show", { player: name, after });

  return showSheet(page, name, async () => {
    const [first] = await Promise.all([fetchPage(), fetchBlocks(connection)]);
    const isOwn = first.yours;
    const list = h("ul.entries");
    const more = paged(list, first, fetchPage, ({ results }) => results.map(ownResultRow));
    return [
      first.program && h("p.muted", {}, "A program, and no person."),
      first.guest && h("p.muted", {}, "A guest, with no account."),
      first.reliability !== null &&
        h(
          "p.reliability",
          {},
          h("b", {}, `Reliability ${Math.floor(first.reliability * 100 + 1e-9)}%`),
          `: ${Math.round(first.reliability * first.recent_games)} of the last ${counted(first.recent_games, "game")} played to the end.`,
        ),
      first.standings.length > 0 &&
        section("Standings", standingsTable(connection, first.standings)),
      first.history.length > 0 &&
        section(
          "Rating",
          first.history.map((/** @type {Json} */ { preset, ratings }) =>
            ratingGraph(presetNamed(connection, preset)?.title ?? preset, ratings),
          ),
        ),
      section(
        "Results",
        first.results.length > 0
          ? list
          : h("p", {}, isOwn ? "No finished games yet." : "None to show."),
        more,
        !isOwn && h("p.muted", {}, "Results of unlisted games are private, unless they are rated."),
      ),
      !isOwn && blocking(connection, first.player),
    ];
  });
}
