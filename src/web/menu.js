// What the player may do, as the server lists it, and the choice that they are making.
import { toast } from "./dom.js";
import { isKeyboardInUse, isTouchInUse, lowerShield } from "./gestures.js";

/** @typedef {import("./connection.js").Json} Json */
/** @typedef {Json & {label: string, action: Json, complete: boolean}} Offer */

/** A pointer that is only passing over asks nothing of the server. */
const DWELL_MS = 40;

/** Fires "change". */
export class Menu extends EventTarget {
  /** @type {Offer[]} The incomplete offers that have been chosen. */
  path = [];
  /** @type {Offer | null} The one that is hovered, focused or selected. */
  pointed = null;
  /** @type {Json | null} Its game.preview, once that is here. */
  preview = null;
  /** @type {Offer | null} The one that was tapped, and waits for a second tap. */
  _selected = null;
  /** @type {Offer | null} The last one that was sent. */
  _sent = null;
  /** @type {string | null} Why there are no offers, if the rules have failed to list them. */
  _problem = null;
  /** @type {(error: import("./connection.js").Refusal, turn: number) => void} For an order of that turn. */
  _onRefusal = toast;

  #game;
  /** @type {Offer[]} */
  #offers = [];
  #stamp = "";
  /** @type {unknown} */
  #view;
  /** @type {unknown} The actions that the server last pushed. */
  #pushed;
  #asked = 0;
  #held = false;
  #busy = false;

  /** @param {import("./connection.js").Game} game @param {AbortSignal} signal */
  constructor(game, signal) {
    super();
    this.#game = game;
    game.addEventListener("change", () => this.#follow(), { signal });
    this.#follow();
  }

  /** What can be chosen now. */
  get offers() {
    if (this.#held) return [];
    return this.#game.yourTurn ? this.#offers : this.#offers.filter(({ anytime }) => anytime);
  }

  /** Takes a complete offer, or goes on into an incomplete one. @param {Offer} offer */
  async choose(offer) {
    if (this.#busy) return;
    const { turn } = this.#game.state;
    const [path, stamp] = [this.path, this.#stamp];
    this.#busy = true;
    this._selected = null;
    if (offer.complete && this.path.length > 0) this.#offers = [];
    this.path = offer.complete ? [] : [...this.path, offer];
    if (offer.complete)
      await this.#game.act((this._sent = offer).action).catch((error) => {
        this._sent = null;
        // Only the last step has to be chosen again.
        if (stamp === this.#stamp) this.path = path;
        this._onRefusal(error, turn);
      });
    await this.#fetch();
  }

  back() {
    if (this._selected) {
      this._selected = null;
      this.point(null);
    } else if (this.path.pop()) {
      this.#offers = [];
      this.#fetch();
    }
  }

  /** @param {Offer | null} offer */
  async point(offer) {
    offer ??= this._selected;
    if (offer === this.pointed) return;
    this.pointed = offer;
    this.preview = null;
    this.#fire();
    if (!offer?.complete) return;
    await new Promise((wake) => setTimeout(wake, DWELL_MS));
    if (offer !== this.pointed) return;
    const preview = await this.#game
      .call("game.preview", { action: offer.action })
      .catch(() => null);
    if (offer !== this.pointed) return;
    this.preview = preview;
    this.#fire();
  }

  /**
   * Properties that make an element stand for an offer.
   * @param {Offer} offer @param {boolean} [confirms] a finger cannot hover, so it taps twice
   */
  bind(offer, confirms = false) {
    /** What was drawn from an earlier list of offers stands for the same one in today's. */
    const key = JSON.stringify(offer.action);
    const current = () =>
      this.#offers.find((one) => one.label === offer.label && JSON.stringify(one.action) === key) ??
      offer;
    const leave = () => this.pointed === offer && this.point(null);
    const enter = () => this.point((offer = current()));
    const onclick = () => {
      offer = current();
      if (!confirms || !isTouchInUse() || !offer.complete || this._selected === offer)
        return this.choose(offer);
      lowerShield();
      this._selected = offer;
      this.point(offer);
      this.#fire();
    };
    return {
      "data-key": key,
      "data-offer": true,
      onpointerenter: (/** @type {PointerEvent} */ event) =>
        event.pointerType === "touch" || enter(),
      onpointerleave: leave,
      onfocus: () => isKeyboardInUse() && enter(),
      onblur: leave,
      onclick,
    };
  }

  /** No offers are shown while the view plays what happened, or shows the past. @param {boolean} held */
  _hold(held) {
    this.#held = held;
    this.#fire();
  }

  #fire() {
    this.dispatchEvent(new Event("change"));
  }

  #follow() {
    const { state, yourTurn } = this.#game;
    const stamp = `${state.began} ${state.turn} ${yourTurn}`;
    if (stamp === this.#stamp && state.view === this.#view && state.actions === this.#pushed)
      return;
    const was = this.#stamp;
    if (stamp !== was) [this.path, this.#offers] = [[], []];
    if (stamp !== was) this.pointed = this.preview = this._selected = null;
    // A preview holds only for the position that it was made in.
    const again = state.view !== this.#view && this.pointed;
    [this.#stamp, this.#view, this.#pushed] = [stamp, state.view, state.actions];
    if (again && stamp === was && !this.#busy) {
      this.pointed = null;
      this.point(again);
    }
    this.#fetch();
  }

  async #fetch() {
    const asked = ++this.#asked;
    const prefix = this.path.at(-1)?.action;
    const { yourTurn, state } = this.#game;
    const mayAct = yourTurn || (state.status === "running" && state.actions?.length > 0);
    /** @type {{actions?: Offer[], refusal?: import("./connection.js").Refusal}} */
    const { actions: offers, refusal } = mayAct
      ? await this.#game.call("game.actions", { prefix }).catch((refusal) => ({ refusal }))
      : {};
    if (asked !== this.#asked) return;
    if (!offers?.length && prefix) {
      this.path.pop();
      await this.#fetch();
      return;
    }
    this._problem = refusal?.reason === "illegal_action" ? refusal.message : null;
    // The same offers stay the same objects, so that what is drawn from them still holds.
    if (this.#busy || JSON.stringify(offers ?? []) !== JSON.stringify(this.#offers)) {
      this.#offers = offers ?? [];
      this.pointed = this.preview = this._selected = null;
    }
    this.#busy = false;
    this.#fire();
  }
}
