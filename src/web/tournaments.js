// The list of tournaments, and making one.
import { addressOf, button, choice, dialog, field, form, h } from "./dom.js";
import { paged, showSheet } from "./sheet.js";
import { counted, localTime } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

/** @type {Record<string, string>} */
const FORMATS = { swiss: "Swiss", round_robin: "Round robin", knockout: "Knockout" };

/** @param {Connection} connection @returns {Promise<boolean>} */
export async function isOrganiser(connection) {
  const { admin, moderator } = connection.player
    ? await connection.call("auth.status")
    : /** @type {Json} */ ({});
  return Boolean(admin || moderator);
}

/** @param {Json} t as from tournament.list */
export function factsOf(t) {
  const states = {
    waiting: t.starts_at ? `starts ${localTime(t.starts_at)}` : "open for entries",
    running: t.round ? `round ${t.round}${t.rounds ? ` of ${t.rounds}` : ""}` : "starting",
  };
  const earlyEnds = {
    no_pairing: "ended early, as no further round could be paired",
    too_few_players: "ended early, with too few players left",
  };
  const end = earlyEnds[/** @type {keyof earlyEnds} */ (t.ended_early)] ?? "over";
  const state = t.cancelled ? "cancelled" : (states[/** @type {keyof states} */ (t.status)] ?? end);
  return [FORMATS[t.format], counted(t.entrants, "player"), state].join(" · ");
}

/** @param {Json} t as from tournament.list */
export const tournamentRow = (t) =>
  h(
    "li",
    {},
    h(
      "div",
      {},
      h(
        "a",
        { href: addressOf("tournament", t.tournament), "data-key": t.tournament },
        h("bdi", {}, t.title),
      ),
      h("p.muted", {}, factsOf(t), t.entered && t.status !== "over" && " · you have entered"),
    ),
  );

/** @param {Connection} connection */
function askToCreate(connection) {
  /** @param {Record<string, string>} values */
  async function create({ preset, format, title, rounds, starts_at, players }) {
    const names = players
      .split("\n")
      .map((name) => name.trim())
      .filter(Boolean);
    const made = await connection.call("tournament.create", {
      preset,
      format,
      title: title.trim() || null,
      rounds: Number(rounds) || null,
      starts_at: starts_at ? new Date(starts_at).getTime() : null,
      players: names.length > 0 ? names : null,
    });
    location.hash = addressOf("tournament", made.tournament);
  }
  const presets = connection.info.presets
    .filter((/** @type {Json} */ { seats }) => seats > 1)
    .map((/** @type {Json} */ { name, title }) => [name, title]);
  dialog("New tournament", () =>
    form(
      create,
      field("Title", { name: "title", maxlength: 100 }),
      h(
        "div.choices",
        {},
        choice("Game", { name: "preset", required: true }, presets),
        choice("Format", { name: "format" }, Object.entries(FORMATS)),
      ),
      field("Rounds, if not the usual number", {
        name: "rounds",
        type: "number",
        min: 1,
        max: 100,
      }),
      field("Starts at, if not when you start it", { name: "starts_at", type: "datetime-local" }),
      h(
        "label",
        {},
        "Players, one on each line; others can enter themselves",
        h("textarea", { name: "players", rows: 3 }),
      ),
      h("button.primary", {}, "Create"),
    ),
  );
}

/** @param {import("./app.js").Page} page */
export function showTournaments(page) {
  const { connection } = page;
  /** @param {unknown} [after] */
  const fetchPage = (after) => connection.call("tournament.list", { after });

  return showSheet(page, "Tournaments", async () => {
    const [first, organises] = await Promise.all([fetchPage(), isOrganiser(connection)]);
    const list = h("ul.entries.card");
    const more = paged(list, first, fetchPage, (answer) => answer.tournaments.map(tournamentRow));
    return [
      organises &&
        h(
          "p.row",
          {},
          button("New tournament", () => askToCreate(connection), "primary"),
        ),
      first.tournaments.length > 0 ? list : h("p.card", {}, "There are no tournaments yet."),
      more,
    ];
  });
}
