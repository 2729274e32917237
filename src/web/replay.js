// Looking back through a game, turn by turn, and through any seat's eyes once it is over. It takes
// the board's place on the game's page, so the clock, the votes and the chat go on around it.
import { isBlockedLine } from "./blocks.js";
import { button, choice, fill, h, refill, toast } from "./dom.js";
import { eventWords } from "./events.js";
import { lowerShield } from "./gestures.js";
import { Menu } from "./menu.js";
import { Stage } from "./stage.js";
import { seatAt } from "./standpoint.js";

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
  const me = () => seatAt(past.state, past.state.seat);
  return /** @type {any} */ (Object.defineProperty(past, "me", { get: me }));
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

/** Returns what gives a turn's events as a seat saw them, fetching no more than it must. @param {Game} game @param {number} seat */
function historyOf(game, seat) {
  /** @type {GameEvent[]} */
  const events = [];
  let after = 0;
  return async (/** @type {number} */ turn) => {
    const { seq } = game.state;
    for (let pages = 0; after < seq && pages < MOST_PAGES; pages++) {
      const page = await game.call("game.history", { after, seat, limit: 1000 });
      events.push(...page.events);
      after = page.next ?? Math.max(seq, events.at(-1)?.seq ?? 0);
    }
    return events.filter((event) => event.turn === turn && !event.undone && !isBlockedLine(event));
  };
}

/** Fires "change" when `isOpen` does. */
export class Replay extends EventTarget {
  isOpen = false;
  /** The board as it was. */
  scene = h("div.scene", { hidden: true });
  /** The controls. */
  element = h("section.card.replay", { "aria-label": "Replay", hidden: true });

  #game;
  #ownView;
  #signal;
  #update = () => {};

  /** @param {Game} game @param {import("./stage.js").OwnView} ownView @param {AbortSignal} signal */
  constructor(game, ownView, signal) {
    super();
    this.#game = game;
    this.#ownView = ownView;
    this.#signal = signal;
    game.addEventListener("reset", () => this.close(), { signal });
  }

  async open() {
    const { turn, status } = this.#game.state;
    if (turn === 0 || status === "halted") return toast("This game has no turns to look back on.");
    const first = await findFirstTurn(this.#game).catch(toast);
    if (!first) return;
    this.#update = this.#build(first);
    this.#setOpen(true);
  }

  close() {
    this.#setOpen(false);
    fill(this.scene);
  }

  render() {
    this.element.hidden = this.scene.hidden = !this.isOpen;
    if (this.isOpen) this.#update();
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    this.isOpen = isOpen;
    this.dispatchEvent(new Event("change"));
  }

  /** Returns what brings it up to date. @param {number} first turn */
  #build(first) {
    const game = this.#game;
    const past = pastOf(game);
    const stage = new Stage(past, new Menu(past, this.#signal), this.#ownView);
    const [caption, viewers] = [h("b.moment", { role: "status" }), h("div")];
    const lines = h("ol.lines", { tabindex: 0, "aria-label": "In this turn" });
    const slider = /** @type {HTMLInputElement} */ (
      h("input", {
        type: "range",
        min: first,
        max: first,
        value: first,
        "aria-label": "Turn",
        oninput: update,
      })
    );
    let seat = game.state.seat ?? 0;
    let history = historyOf(game, seat);
    let shown = "";
    let isBusy = false;

    /** @param {number} turn one past the last is the present, which only one's own seat has a view of */
    async function draw(turn) {
      const { turn: last, status, view: present } = game.state;
      const asked = seat;
      const [{ view }, events] = await Promise.all([
        turn > last ? { view: present } : game.call("game.replay", { turn, seat }),
        history(turn),
      ]);
      past.state = {
        ...past.state,
        view,
        turn: Math.min(turn, last),
        seat: asked || null,
        active: null,
      };
      past.state.status = turn > last ? status : "running";
      stage.render();
      fill(
        caption,
        turn > last ? (status === "over" ? "The end" : "Now") : `As turn ${turn} of ${last} began`,
      );
      fill(
        lines,
        events
          .slice(0, MOST_LINES)
          .map((event) => stage.mark(h("li", {}, eventWords(event, game.state, stage)), event)),
        events.length > MOST_LINES && h("li.muted", {}, `and ${events.length - MOST_LINES} more`),
      );
    }

    function drawViewers() {
      const { seats, status, seat: own } = game.state;
      /** @type {[number, string][]} */
      const allowed = seats
        .filter((/** @type {Json} */ one) => status === "over" || one.seat === own)
        .map((/** @type {Json} */ one) => [one.seat, one.name]);
      /** @param {Json} event */
      function onchange({ target }) {
        history = historyOf(game, (seat = Number(target.value)));
        update();
      }
      refill(viewers, allowed, () =>
        choice("Seen by ", { onchange }, [[0, "an onlooker"], ...allowed], seat),
      );
    }

    /** One request at a time, for wherever the slider is by then. */
    async function update() {
      const wanted = () => `${slider.value} ${seat} ${game.state.turn} ${game.state.status}`;
      slider.max = game.state.turn + Number(seat === (game.state.seat ?? 0));
      drawViewers();
      stage.conceal(lines);
      if (isBusy) return;
      isBusy = true;
      while (shown !== wanted()) {
        shown = wanted();
        await draw(slider.valueAsNumber).catch(toast);
      }
      isBusy = false;
    }

    /** Stepping is harmless, so it may be as quick as one likes. @param {number} by */
    const step = (by) => () => void (lowerShield(), slider.stepUp(by), update());
    fill(this.scene, stage.element, stage.panel);
    fill(
      this.element,
      h("div.row.apart", {}, caption, viewers),
      h("div.row.slider", {}, button("Earlier", step(-1)), slider, button("Later", step(1))),
      first > 1 && h("p.muted", {}, "The turns before a save that was loaded cannot be shown."),
      lines,
    );
    return update;
  }
}
