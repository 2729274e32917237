// A player's page: their ratings and results, and blocking them.
import { block, fetchBlocks, isBlocked } from "./blocks.js";
import { addressOf, button, fill, h } from "./dom.js";
import { placeName, REASONS } from "./results.js";
import { paged, section, showSheet, table } from "./sheet.js";
import { countCells, COUNTS, presetNamed } from "./standings.js";
import { localDate } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

const NAMES_SHOWN = 4;

/** @param {Json} entry of player.show's results */
function resultRow({ game, title, at, seat, result, rated, void: isVoid }) {
  /** @type {Json[]} */
  const seats = result.seats;
  const rank = seats.find((one) => one.seat === seat)?.rank;
  const others = seats.filter((one) => one.seat !== seat);
  const facts = [
    localDate(at),
    REASONS[result.reason],
    isVoid ? "void: does not count" : rated && rank && "rated",
  ];
  return h(
    "li",
    {},
    h("b.rank", {}, rank ? placeName(result, rank) : "–"),
    h(
      "div",
      {},
      h("a", { href: `#/game/${game}` }, h("bdi", {}, title)),
      others
        .slice(0, NAMES_SHOWN)
        .map(({ name }, index) => [index > 0 ? ", " : " with ", h("bdi", {}, name)]),
      others.length > NAMES_SHOWN && " and others",
      h("p.muted", {}, facts.filter(Boolean).join(" · ")),
    ),
  );
}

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
  return table(["Game", isRated && "Rating", ...COUNTS], h("tbody", {}, rows));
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
    const isOwn = first.player === connection.player;
    const list = h("ul.entries");
    const more = paged(list, first, fetchPage, ({ results }) => results.map(resultRow));
    return [
      first.guest && h("p.muted", {}, "A guest, with no account."),
      first.standings.length > 0 &&
        section("Standings", standingsTable(connection, first.standings)),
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
