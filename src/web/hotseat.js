// Playing all seats of one's own game, to try it out. The other seats are guests of this browser.
import { button, h, refill } from "./dom.js";
import { showGame } from "./entrance.js";
import { connectGuest, rememberPlayedAlone } from "./guests.js";
import { showTable } from "./table.js";

/** @typedef {import("./app.js").Page} Page */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {{connection: import("./connection.js").Connection, game: Game}} Hand */

const MOST_SEATS = 8;

/** @param {Page} page @param {Game} own @returns {Promise<Hand[]>} */
async function takeSeats({ connection, signal }, own) {
  const { you_are_creator, status, free, seats } = own.state;
  const player = connection.player ?? "";
  const join = status === "waiting";
  const count = seats.filter((/** @type {Json} */ { bot }) => !bot).length + (join ? free : 0);
  const hands = [{ connection, game: own }];
  if (!you_are_creator) throw new Error("Only a game's creator can play all its seats.");
  for (let number = 2; number <= Math.min(count, MOST_SEATS); number++) {
    const guest = await connectGuest(`${player} ${number}`, player, ` ${number}`, signal);
    const game = await guest.follow(own.id, { join, actions: true });
    hands.push({ connection: guest, game });
  }
  rememberPlayedAlone(connection, own.id);
  return hands.filter(({ game }) => game === own || game.state.seat);
}

/** One's own seats agree to saving, and to whatever one of them proposes. @param {Hand} hand @param {Hand[]} hands @param {AbortSignal} signal */
function agreeAlways({ game }, hands, signal) {
  /** @type {Set<string>} What has been asked of the server, and not yet seen done. */
  let asked = new Set();
  function answer() {
    const { state, me } = game;
    /** @type {[string, Json][]} */
    const calls = state.proposals
      .filter(
        (/** @type {Json} */ open) =>
          open.waiting.includes(state.seat) &&
          hands.some((hand) => hand.game.state.seat === open.seat),
      )
      .map((/** @type {Json} */ { proposal }) => ["game.vote", { proposal, yes: true }]);
    if (me && !me.agrees && !state.you_are_creator) calls.push(["game.agree", { on: true }]);
    for (const call of calls)
      if (!asked.has(JSON.stringify(call))) game.call(...call).catch(() => {});
    asked = new Set(calls.map((call) => JSON.stringify(call)));
  }
  game.addEventListener("reset", () => asked.clear(), { signal });
  game.addEventListener("change", answer, { signal });
  answer();
}

/** @param {Page} page @param {string} id */
export function showAllSeats(page, id) {
  return showGame(page, id, { join: false }, async (_page, own, view) => {
    const hands = await takeSeats(page, own);
    const banner = h("nav.row.hands", { "aria-label": "Whose seat" });
    const dueNow = () => hands.filter(({ game }) => game.yourTurn);
    let leaving = new AbortController();
    let shown = hands[0];
    let due = "";

    function drawBanner() {
      const labels = hands.map(({ connection, game }) =>
        [game.yourTurn && "▶", connection.player].filter(Boolean).join(" "),
      );
      refill(banner, [labels, hands.indexOf(shown)], () =>
        hands.map((hand, index) =>
          button(labels[index], () => sitAs(hand), hand === shown ? "primary" : ""),
        ),
      );
    }

    /** @param {Hand} hand */
    function sitAs(hand) {
      leaving.abort();
      leaving = new AbortController();
      shown = hand;
      const signal = AbortSignal.any([page.signal, leaving.signal]);
      showTable({ ...page, connection: hand.connection, signal }, hand.game, view, {
        verb: "all",
        banner,
        creator: own,
      });
      drawBanner();
    }

    /** When those who are awaited change, and the seat that is shown is not one, goes to the first. */
    function follow() {
      const [first] = dueNow();
      const before = due;
      due = JSON.stringify(hands.map(({ game }) => game.yourTurn && game.state.turn));
      const isCurrent = hands.every(({ game }) => game.state.turn === own.state.turn);
      if (!isCurrent) due = before;
      if (due !== before && first && !shown.game.yourTurn) sitAs(first);
      drawBanner();
    }

    if (page.signal.aborted) return;
    for (const { game } of hands) game.addEventListener("change", follow, { signal: page.signal });
    for (const hand of hands) agreeAlways(hand, hands, page.signal);
    sitAs(dueNow()[0] ?? shown);
  });
}
