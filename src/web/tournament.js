// One tournament: its table or bracket and its games, live. It needs no sign-in.
import { bracket, gameRow, points } from "./boards.js";
import { addressOf, backLink, button, confirm, dialog, field, fill, form } from "./dom.js";
import { h, playerLink, refill, useStyle } from "./dom.js";
import { notice } from "./entrance.js";
import { entryCode, Pager } from "./hall.js";
import { section, table } from "./sheet.js";
import { factsOf, isOrganiser } from "./tournaments.js";

/** @typedef {import("./app.js").Page} Page */
/** @typedef {import("./connection.js").Json} Json */

/** A large tournament is asked for less often, and only for one round's games. */
const POLL_MS = 2000;
const POLL_MS_PER_PLAYER = 10;

/** @param {Json} t */
const takesEntries = (t) =>
  t.status === "waiting" ||
  (t.status === "running" && t.format !== "knockout" && t.round < t.rounds);

/** @param {Json} t @param {Pager | null} pager on the big screen */
function standingsTable(t, pager) {
  const hasTies = t.format !== "knockout" && t.round > 0;
  /** @type {Json[]} */
  const all = t.standings;
  const [shown, range] = pager?.pageOf(all) ?? [all, false];
  const rows = shown.map((one) =>
    h(
      "tr",
      { class: one.yours && !pager && "own" },
      t.round > 0 && h("td", {}, one.rank),
      h(
        "th",
        { scope: "row" },
        playerLink(one.player),
        one.program && h("small", {}, " program"),
        one.withdrawn && h("small", {}, " out"),
      ),
      t.round > 0 && h("td", {}, h("b", {}, points(one.points))),
      hasTies && [one.buchholz, one.sonneborn_berger].map((tie) => h("td.muted", {}, points(tie))),
    ),
  );
  const ties = [
    h("abbr", { title: "Buchholz: the opponents' points" }, "Buch."),
    h("abbr", { title: "Sonneborn-Berger: the points of those who were beaten" }, "S-B"),
  ];
  const headings = t.round > 0 ? ["#", "Player", "Points", ...(hasTies ? ties : [])] : ["Player"];
  return h(
    "div.card",
    { class: t.round > 0 ? "ladder" : "entrants" },
    all.length > 0 ? table(headings, h("tbody", {}, rows)) : h("p", {}, "Nobody has entered yet."),
    range,
  );
}

/** @param {Json} t @param {number} round @param {{verb: string, pager: Pager | null, choose: (round: number) => unknown}} how */
function roundSection(t, round, { verb, pager, choose }) {
  /** @type {Json[]} */
  const all = [...t.games, ...t.byes].filter((one) => one.round === round);
  const [shown, range] = pager?.pageOf(all) ?? [all, false];
  /** @param {string} label @param {number} to */
  const step = (label, to) =>
    button(label, () => choose(to), "quiet", { disabled: to < 1 || to > t.round });
  return section(
    `Round ${round}`,
    !pager && t.round > 1 && h("p.row", {}, step("Earlier", round - 1), step("Later", round + 1)),
    h(
      "ul.entries.boards",
      {},
      shown.map((one) => gameRow(one, verb)),
    ),
    range,
  );
}

/** @param {Json} t @param {(method: string, more?: Json) => Promise<unknown>} call */
function organisersButtons(t, call) {
  /** @param {string} title @param {string} method */
  const askForName = (title, method) =>
    button(
      title,
      () =>
        dialog(title, (close) =>
          form(
            (values) => call(method, values).then(close),
            field("Name", { name: "player", required: true }),
            h("button.primary", {}, "Do it"),
          ),
        ),
      "quiet",
    );
  const cancel = () =>
    confirm("Cancel the tournament?", "Its running games are aborted.", "Cancel it", () =>
      call("tournament.cancel"),
    );
  return [
    t.status === "waiting" && button("Start now", () => call("tournament.start")),
    askForName("Add a player", "tournament.add"),
    askForName("Remove a player", "tournament.remove"),
    button("Cancel tournament", cancel, "quiet"),
  ];
}

/** @param {Json} t @param {string | null} player @param {(method: string) => Promise<unknown>} call */
function playersButtons(t, player, call) {
  /** @type {Json | undefined} */
  const own = t.games.find(
    (/** @type {Json} */ one) => one.status === "running" && one.players.includes(player),
  );
  const isOpen = takesEntries(t);
  const withdraw = () =>
    confirm(
      "Withdraw?",
      "You are not paired again. A game that has begun goes on.",
      "Withdraw",
      () => call("tournament.leave"),
    );
  if (!player)
    return (
      isOpen &&
      h("a.button.primary", { href: addressOf("enter", t.tournament) }, "Sign in to enter")
    );
  return [
    own && h("a.button.primary", { href: `#/game/${own.game}` }, "Play your game"),
    t.entered && button("Withdraw", t.round > 0 ? withdraw : () => call("tournament.leave")),
    !t.entered && isOpen && button("Enter", () => call("tournament.join"), "primary"),
  ];
}

/** @param {Json} t */
const headline = (t) => [
  h("p.facts", { role: "status" }, factsOf(t)),
  t.winners.length > 0 &&
    h(
      "p.winners",
      {},
      "★ ",
      t.winners.map((/** @type {string} */ name, /** @type {number} */ i) => [
        i > 0 && ", ",
        h("bdi", {}, name),
      ]),
      t.winners.length > 1 ? " have won." : " has won.",
    ),
];

/** @param {Page} page @param {string} id @param {boolean} isScreen */
export async function showTournament(page, id, isScreen) {
  const { connection, root, signal, attention } = page;
  await useStyle("tournament.css", signal);
  if (signal.aborted) return;
  const [title, top, buttons, body] = ["h1", "div.top", "p.row", "div.parts"].map((spec) =>
    h(spec),
  );
  const main = h(
    "main.sheet.tournament",
    { class: isScreen && "screen" },
    top,
    !isScreen && buttons,
    body,
  );
  let organises = false;
  /** @type {Json | undefined} */
  let known;
  /** The round that the reader has turned to; 0 follows the tournament. */
  let chosen = 0;
  let asked = 0;

  /** @param {string} method @param {Json} [more] */
  const call = (method, more) => connection.call(method, { tournament: id, ...more }).then(refresh);

  const pager = isScreen ? new Pager(() => known && draw(known), signal) : null;
  /** @param {number} to */
  const choose = (to) => ((chosen = to < known?.round ? to : 0), refresh());

  /** A visitor has no name to open a game with, so they watch it as a big screen does. @param {Json} t @param {boolean} isBracket */
  function drawBody(t, isBracket) {
    const round = chosen || t.round;
    const verb = isScreen || !connection.player ? "screen" : "game";
    const facts = [t.standings, t.games, t.byes, t.round, round, isBracket, pager];
    main.classList.toggle("is-bracket", isBracket);
    refill(body, facts, () => [
      isBracket && bracket(t, verb, isScreen),
      !(isBracket && isScreen) && standingsTable(t, pager),
      !isBracket && round > 0 && roundSection(t, round, { verb, pager, choose }),
    ]);
  }

  /** It opens at the present round, and then stays where the reader has left it. @param {Json} t */
  function drawBracket(t) {
    const scrolled = body.querySelector(".bracket")?.scrollLeft;
    drawBody(t, true);
    const card = /** @type {Element} */ (body.querySelector(".bracket"));
    const present = card.querySelector(".present")?.getBoundingClientRect().left ?? 0;
    const first = card.children[0].getBoundingClientRect().left;
    card.scrollTo({ left: scrolled ?? present - first });
  }

  /** @param {Json} t */
  function draw(t) {
    const isBracket = t.format === "knockout" && t.seats === 2 && t.round > 0;
    attention.name(t.title);
    refill(title, t.title, () => h("bdi", {}, t.title));
    refill(top, [factsOf(t), t.winners], () => [
      headline(t),
      isScreen && entryCode(connection, id, takesEntries(t)),
    ]);
    refill(buttons, [t.status, t.round, t.entered, t.games, organises], () =>
      [
        t.status !== "over" && playersButtons(t, connection.player, call),
        t.status !== "over" && organises && organisersButtons(t, call),
        h("a.button.quiet", { href: `${addressOf("tournament", id)}/screen` }, "Big screen"),
      ].flat(),
    );
    if (isBracket) drawBracket(t);
    if (pager && (!isBracket || pager.overflows)) pager.fit(() => drawBody(t, false));
    else if (!isBracket) drawBody(t, false);
  }

  async function refresh() {
    const own = ++asked;
    const round = known && known.format !== "knockout" ? chosen || known.round || null : null;
    const t = await connection.call("tournament.show", { tournament: id, round });
    if (own !== asked || signal.aborted) return;
    known = t;
    if (round && !chosen && t.round !== round) await refresh();
    else draw(t);
  }

  async function poll() {
    if (signal.aborted) return;
    if (!document.hidden && connection.online) await refresh().catch(() => {});
    setTimeout(poll, Math.max(POLL_MS, known?.entrants * POLL_MS_PER_PLAYER));
  }

  const back = isScreen
    ? backLink(addressOf("tournament", id), "Back")
    : backLink("#/tournaments", "Tournaments");
  if (signal.aborted) return;
  fill(root, h("header.bar", {}, back, title), main);
  try {
    organises = await isOrganiser(connection);
    await refresh();
  } catch (error) {
    const { reason, message } = /** @type {import("./connection.js").Refusal} */ (error);
    const why = reason === "not_found" ? "This server has no such tournament." : message;
    if (!signal.aborted) notice(page, "This page cannot be shown", h("p", {}, why));
    return;
  }
  connection.addEventListener("notification", () => refresh().catch(() => {}), { signal });
  setTimeout(poll, POLL_MS);
}
