// What the player may do, as the server lists it, and the choice that they are making.
import { toast } from "./dom.js";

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

  #game;
  /** @type {Offer[]} */
  #offers = [];
  #stamp = "";
  /** @type {unknown} */
  #view;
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
    return this.#held || !this.#game.yourTurn ? [] : this.#offers;
  }

  /** Takes a complete offer, or goes on into an incomplete one. @param {Offer} offer */
  async choose(offer) {
    if (this.#busy) return;
    this.#busy = true;
    this.path = offer.complete ? [] : [...this.path, offer];
    if (offer.complete)
      await this.#game
        .act((this._sent = offer).action)
        .catch((error) => ((this._sent = null), toast(error)));
    await this.#fetch();
  }

  back() {
    if (this._selected) {
      this._selected = null;
      this.point(null);
    } else if (this.path.pop()) {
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
    let touched = false;
    const onclick = () => {
      if (!confirms || !touched || !offer.complete || this._selected === offer)
        return this.choose(offer);
      this._selected = offer;
      this.point(offer);
      this.#fire();
    };
    return {
      "data-key": JSON.stringify(offer.action),
      onpointerdown: (/** @type {PointerEvent} */ event) =>
        (touched = event.pointerType === "touch"),
      onpointerenter: (/** @type {PointerEvent} */ event) =>
        event.pointerType === "touch" || this.point(offer),
      onpointerleave: () => this.point(null),
      onfocus: () => touched || this.point(offer),
      onblur: () => this.point(null),
      onclick,
    };
  }

  /** No offers are shown while the view is still playing what happened. @param {boolean} held */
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
    if (stamp === this.#stamp && state.view === this.#view) return;
    if (stamp !== this.#stamp) [this.path, this.#offers] = [[], []];
    [this.#stamp, this.#view] = [stamp, state.view];
    this.#fetch();
  }

  async #fetch() {
    const asked = ++this.#asked;
    const prefix = this.path.at(-1)?.action;
    /** @type {Offer[] | null} */
    const offers = this.#game.yourTurn
      ? await this.#game.call("game.actions", { prefix }).then(
          ({ actions }) => actions,
          () => null,
        )
      : [];
    if (asked !== this.#asked) return;
    if (!offers?.length && prefix) {
      this.path.pop();
      await this.#fetch();
      return;
    }
    // The same offers stay the same objects, so that what is drawn from them still holds.
    if (this.#busy || JSON.stringify(offers) !== JSON.stringify(this.#offers)) {
      this.#offers = offers ?? [];
      this.pointed = this.preview = this._selected = null;
    }
    this.#busy = false;
    this.#fire();
  }
}
