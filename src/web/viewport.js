// A window on an SVG map, which zooms and pans by wheel, drag, pinch, keys and buttons.
import { h } from "./dom.js";
import { lowerShield } from "./gestures.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box in the map's units, from its top left */

/** A press that moves less than this is a click. */
const DRAG_PX = 8;
const STEP = 1.4;
const WHEEL_PX_PER_DOUBLING = 400;

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** Where a window of a length is centred, so that it leaves a map no more than it must. @param {number} centre @param {number} length @param {number} start @param {number} size of the map */
const within = (centre, length, start, size) =>
  length >= size ? start + size / 2 : clamp(centre, start + length / 2, start + size - length / 2);

export class Viewport {
  #map;
  #largest;
  /** @type {Box} */
  #bounds = { x: 0, y: 0, width: 1, height: 1 };
  /** What it shows until the player moves it. */
  #aim = { box: this.#bounds, scale: 0 };
  #isMoved = false;
  /** The middle of the window, in units; and the pixels to a unit. */
  #view = { x: 0, y: 0, scale: 1 };
  #size = { width: 0, height: 0 };
  /** @type {Map<number, {x: number, y: number}>} Where each pointer that is down was last. */
  #pointers = new Map();
  #isDragging = false;

  /** @param {SVGElement} map @param {number} largest the most pixels to a unit */
  constructor(map, largest) {
    /** @param {string} label @param {string} sign @param {() => void} deed */
    const control = (label, sign, deed) =>
      h(
        "button",
        {
          type: "button",
          "aria-label": label,
          title: label,
          onclick: () => (lowerShield(), deed()),
        },
        sign,
      );
    this.#map = map;
    this.#largest = largest;
    this.element = h(
      "div.viewport",
      {},
      map,
      h(
        "div.zoom",
        {},
        control("Zoom in", "+", () => this.#zoom(STEP)),
        control("Zoom out", "−", () => this.#zoom(1 / STEP)),
        control("Show the whole map", "▣", () => this.#zoom(0)),
      ),
    );
    this.#listen();
    new ResizeObserver(() => this.#settle()).observe(this.element);
  }

  /**
   * Says how far the map goes, and what of it matters. Until the player moves the map, it shows all
   * of that box: at the given scale if the box fits, or larger if the whole map does.
   * @param {Box} bounds @param {Box} box @param {number} scale in pixels to a unit
   */
  frame(bounds, box, scale) {
    if (JSON.stringify([bounds, { box, scale }]) === JSON.stringify([this.#bounds, this.#aim]))
      return;
    this.#bounds = bounds;
    this.#aim = { box, scale };
    this.#settle();
  }

  /** Pans no further than it must to show a box. @param {Box} box */
  reveal({ x, y, width, height }) {
    const view = this.#view;
    const [across, down] = [this.#size.width / view.scale / 2, this.#size.height / view.scale / 2];
    view.x = clamp(view.x, x + width - across, x + across);
    view.y = clamp(view.y, y + height - down, y + down);
    this.#apply();
  }

  /** The scale at which a box just fits. @param {Box} box */
  #fit({ width, height }) {
    return Math.min(this.#size.width / width, this.#size.height / height, this.#largest);
  }

  #settle() {
    const { box, scale } = this.#aim;
    this.#size = this.#map.getBoundingClientRect();
    if (!this.#isMoved)
      this.#view = {
        x: box.x + box.width / 2,
        y: box.y + box.height / 2,
        scale: Math.min(scale, this.#fit(box)),
      };
    this.#apply();
  }

  #apply() {
    const [view, bounds] = [this.#view, this.#bounds];
    if (!this.#size.width || !this.#size.height) return;
    view.scale = clamp(view.scale, this.#fit(bounds), this.#largest);
    const [width, height] = [this.#size.width / view.scale, this.#size.height / view.scale];
    view.x = within(view.x, width, bounds.x, bounds.width);
    view.y = within(view.y, height, bounds.y, bounds.height);
    this.#map.setAttribute(
      "viewBox",
      `${view.x - width / 2} ${view.y - height / 2} ${width} ${height}`,
    );
  }

  /** Keeps what is at a point of the screen in its place. @param {number} factor @param {{x: number, y: number}} [point] */
  #zoom(factor, point) {
    const view = this.#view;
    const { left, top, width, height } = this.#map.getBoundingClientRect();
    const scale = clamp(view.scale * factor, this.#fit(this.#bounds), this.#largest);
    const shift = 1 / view.scale - 1 / scale;
    view.x += point ? (point.x - left - width / 2) * shift : 0;
    view.y += point ? (point.y - top - height / 2) * shift : 0;
    view.scale = scale;
    this.#isMoved = true;
    this.#apply();
  }

  /** One pointer drags, and two pinch. @param {PointerEvent} event */
  #follow({ pointerId, clientX: x, clientY: y, buttons }) {
    const last = this.#pointers.get(pointerId);
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    if (!last || !buttons) return void this.#pointers.delete(pointerId);
    this.#isDragging ||= Boolean(other) || Math.hypot(x - last.x, y - last.y) > DRAG_PX;
    if (!this.#isDragging) return;
    this.#map.setPointerCapture(pointerId);
    this.#pointers.set(pointerId, { x, y });
    if (other) {
      const spread = (/** @type {{x: number, y: number}} */ at) =>
        Math.hypot(at.x - other.x, at.y - other.y) || 1;
      return this.#zoom(spread({ x, y }) / spread(last), other);
    }
    this.#view.x -= (x - last.x) / this.#view.scale;
    this.#view.y -= (y - last.y) / this.#view.scale;
    this.#zoom(1);
  }

  /** What the keyboard goes to must be seen. @param {Element} target */
  #revealFocus(target) {
    const [own, frame] = [target.getBoundingClientRect(), this.#map.getBoundingClientRect()];
    const { x, y, scale } = this.#view;
    this.reveal({
      x: x + (own.left - frame.left - frame.width / 2) / scale,
      y: y + (own.top - frame.top - frame.height / 2) / scale,
      width: own.width / scale,
      height: own.height / scale,
    });
  }

  #listen() {
    const map = this.#map;
    map.addEventListener("pointerdown", ({ pointerId, clientX: x, clientY: y, isPrimary }) => {
      if (isPrimary) this.#pointers.clear();
      this.#isDragging &&= !isPrimary;
      this.#pointers.set(pointerId, { x, y });
    });
    map.addEventListener("pointermove", (event) => this.#follow(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"]))
      map.addEventListener(type, ({ pointerId }) => this.#pointers.delete(pointerId));
    map.addEventListener("click", (event) => this.#isDragging && event.stopPropagation(), true);
    this.element.addEventListener("focusin", ({ target }) => {
      const inner = /** @type {Element} */ (target);
      if (map.contains(inner) && inner.matches(":focus-visible")) this.#revealFocus(inner);
    });
    this.element.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      const factor = { "+": STEP, "=": STEP, "-": 1 / STEP }[key];
      if (factor && !ctrlKey && !metaKey) this.#zoom(factor);
    });
    this.element.addEventListener(
      "wheel",
      (event) => {
        // A pinch on a touchpad comes as a slow wheel, with the control key.
        const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 4 : 1);
        event.preventDefault();
        this.#zoom(2 ** (-pixels / WHEEL_PX_PER_DOUBLING), { x: event.clientX, y: event.clientY });
      },
      { passive: false },
    );
  }
}
