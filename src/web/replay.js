// Looking back through a game, turn by turn, and through any seat's eyes once it is over.
import { isBlockedLine } from "./blocks.js";
import { backLink, button, choice, fill, h, toast } from "./dom.js";
import { showGame } from "./entrance.js";
import { eventWords } from "./events.js";
import { lowerShield } from "./gestures.js";
import { Menu } from "./menu.js";
import { Stage } from "./stage.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").GameEvent} GameEvent */
/** @typedef {import("./connection.js").Json} Json */

const MOST_PAGES = 50;
const MOST_LINES = 300;

/** Stands in for the game, as it was. Nothing can be done in it. @param {Game} game @returns {Game} */
function pastOf(game) {
  const past = Object.assign(new EventTarget(), {
    id: game.id,
    state: /** @type {Json} */ ({ ...game.state, status: "running", actions: [] }),
    yourTurn: false,
    call: game.call.bind(game),
  });
  const me = () =>
    past.state.seats.find((/** @type {Json} */ { seat }) => seat === past.state.seat);
  return /** @type {any} */ (Object.defineProperty(past, "me", { get: me }));
}

/** The events that one may see, by turn, for as far as they are fetched. @param {Game} game @param {AbortSignal} signal */
async function fetchHistory(game, signal) {
  /** @type {Map<number, GameEvent[]>} */
  const byTurn = new Map();
  for (let after = 0, pages = 0; after !== null && pages < MOST_PAGES && !signal.aborted; pages++) {
    const page = await game.call("game.history", { after, limit: 1000 });
    for (const event of page.events) {
      if (!byTurn.has(event.turn)) byTurn.set(event.turn, []);
      if (!event.undone) byTurn.get(event.turn)?.push(event);
    }
    after = page.next;
  }
  return byTurn;
}

/** @param {Game} game @param {(seat: number) => void} pick */
function seatChoice({ state }, pick) {
  /** @type {[number, string][]} */
  const seats = state.seats
    .filter((/** @type {Json} */ { seat }) => state.status === "over" || seat === state.seat)
    .map((/** @type {Json} */ { seat, name }) => [seat, name]);
  const onchange = (/** @type {Json} */ { target }) => pick(Number(target.value));
  return choice("Seen by ", { onchange }, [[0, "an onlooker"], ...seats], state.seat ?? 0);
}

/** A game that was loaded from a save may have no way back to the turns before it. @param {Game} game */
async function findFirstTurn(game) {
  const isReachable = (/** @type {number} */ turn) =>
    game.call("game.replay", { turn }).then(
      () => true,
      (error) => (error.reason === "not_found" ? false : Promise.reject(error)),
    );
  let [lost, first] = [0, game.state.turn + 1];
  for (let turn = 1; first - lost > 1; turn = Math.floor((lost + first) / 2)) {
    if (await isReachable(turn)) first = turn;
    else lost = turn;
  }
  return first;
}

/** @param {import("./app.js").Page} page @param {Game} game @param {import("./stage.js").OwnView} ownView @param {number} first turn */
function showPast({ root, signal }, game, ownView, first) {
  const { turn: last, status, view: final, seat: ownSeat } = game.state;
  const past = pastOf(game);
  const stage = new Stage(past, new Menu(past, signal), ownView);
  const caption = h("span.turn", { role: "status" });
  const lines = h("ol.lines", { tabindex: 0, "aria-label": "In this turn" });
  const slider = /** @type {HTMLInputElement} */ (
    h("input", {
      type: "range",
      min: first,
      max: last + 1,
      value: first,
      "aria-label": "Turn",
      oninput: update,
    })
  );
  const history = fetchHistory(game, signal).catch(() => new Map());
  let seat = ownSeat ?? 0;
  let shown = "";
  let isBusy = false;

  /** @param {number} turn one past the last is the present, which only one's own seat has a view of */
  async function draw(turn) {
    const asked = seat;
    const { view } = turn > last ? { view: final } : await game.call("game.replay", { turn, seat });
    past.state = { ...past.state, view, turn: Math.min(turn, last), seat: asked || null };
    stage.render();
    fill(
      caption,
      turn > last ? (status === "over" ? "The end" : "Now") : `As turn ${turn} of ${last} began`,
    );
    /** @type {GameEvent[]} */
    const events = (await history).get(turn) ?? [];
    const describe = (/** @type {GameEvent} */ event) => stage.view.describe?.(event);
    fill(
      lines,
      events
        .slice(0, MOST_LINES)
        .filter((event) => !isBlockedLine(event))
        .map((event) => h("li", {}, eventWords(event, describe))),
      events.length > MOST_LINES && h("li.muted", {}, `and ${events.length - MOST_LINES} more`),
    );
  }

  /** One request at a time, for wherever the slider is by then. */
  async function update() {
    slider.max = last + Number(seat === (ownSeat ?? 0));
    if (isBusy) return;
    isBusy = true;
    while (shown !== `${slider.value} ${seat}` && !signal.aborted) {
      shown = `${slider.value} ${seat}`;
      await draw(slider.valueAsNumber).catch(toast);
    }
    isBusy = false;
  }

  /** Stepping is harmless, so it may be as quick as one likes. @param {number} by */
  const step = (by) => () => (lowerShield(), slider.stepUp(by), update());
  fill(
    root,
    h(
      "header.bar",
      {},
      backLink(`#/game/${game.id}`, "Game"),
      h("div.heading", {}, h("h1", {}, `Replay: ${game.state.title}`), caption),
    ),
    h(
      "main.replay",
      {},
      stage.element,
      h(
        "section.card",
        { "aria-label": "Replay" },
        h("div.row.slider", {}, button("Earlier", step(-1)), slider, button("Later", step(1))),
        first > 1 && h("p.muted", {}, "The turns before a save that was loaded cannot be shown."),
        first <= last && seatChoice(game, (picked) => ((seat = picked), update())),
        lines,
      ),
    ),
  );
  return update();
}

/** @param {import("./app.js").Page} page @param {string} id */
export const showReplay = (page, id) =>
  showGame(page, id, { join: false }, async (own, game, view) => {
    if (game.state.turn === 0 || game.state.status === "halted")
      throw new Error("It has no turns to look back on.");
    const first = await findFirstTurn(game);
    if (!own.signal.aborted) await showPast(own, game, view, first);
  });
