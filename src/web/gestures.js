// Makes a press do only what the player meant by it. Two things lie over the page for a moment and
// take presses that were meant for something else:
//
//   the shield  under the pointer after a click, for the second half of a double click
//   a cover     where one control has taken another's place, for a finger that was on its way

const SHIELD_MS = 650;

/** A second press on the same offer is meant, once this long has passed. */
const DOUBLE_CLICK_MS = 400;

/** About as long as it takes to see a change and hold a finger back. */
const REACTION_MS = 550;
const POINTER_BUSY_MS = 1500;
const CONTROLS = "button, a, [role=button], [data-key], [type=checkbox]";

const shield = /** @type {HTMLElement} */ (document.getElementById("shield"));
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;
let device = "mouse";
let pointedAt = -Infinity;
let clicked = { at: -Infinity, offer: /** @type {string | null} */ (null) };
/** @type {string | null} What the press that is under way began on. */
let pressed = null;

/** Whether the keyboard was used more recently than a pointer. */
export const isKeyboardInUse = () => device === "keyboard";

/** Whether the last press was a finger's. */
export const isTouchInUse = () => device === "touch";

/** Whether the pointer has just moved, and so may be on its way to a control. */
export const isPointerBusy = () => performance.now() - pointedAt < POINTER_BUSY_MS;

/** For a click that asks for a second one. */
export function lowerShield() {
  shield.hidden = true;
}

/** What a control does, as a text that lasts when it is drawn anew. @param {EventTarget | null} target */
function meaningOf(target) {
  const control = target instanceof Element ? target.closest("[data-key]") : null;
  return control && (control.getAttribute("data-meaning") ?? control.getAttribute("data-key"));
}

/** @param {MouseEvent} event */
function noteClick(event) {
  const { target, detail, clientX, clientY } = event;
  const control = target instanceof Element && target.closest(CONTROLS);
  // A key that presses a button makes a click too, with no place and no count.
  if (!control || detail === 0) return;
  if (pressed !== null && pressed !== meaningOf(control)) {
    event.preventDefault();
    return event.stopPropagation();
  }
  clicked = { at: performance.now(), offer: control.closest("[data-offer]") && meaningOf(control) };
  shield.style.left = `${clientX}px`;
  shield.style.top = `${clientY}px`;
  shield.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(lowerShield, SHIELD_MS);
}

/** Passes a click on if it is a deliberate repeat. @param {MouseEvent} event */
function passRepeat({ clientX, clientY }) {
  const below = document.elementsFromPoint(clientX, clientY).find((one) => one !== shield) ?? null;
  const isRepeat = clicked.offer !== null && clicked.offer === meaningOf(below);
  if (isRepeat && performance.now() - clicked.at >= DOUBLE_CLICK_MS)
    below?.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1, clientX, clientY }));
}

/** @param {KeyboardEvent} event */
function noteKey(event) {
  const presses = event.key === "Enter" || event.key === " ";
  device = "keyboard";
  if (!presses || !event.repeat || !(event.target instanceof Element)) return;
  if (!event.target.closest(CONTROLS)) return;
  event.preventDefault();
  event.stopPropagation();
}

/** @typedef {{meaning: string | null, box: DOMRect}} Place */

/** @param {Element} area @returns {Place[]} */
const placesIn = (area) =>
  [...area.querySelectorAll("[data-key]:not([aria-disabled=true], .player)")]
    .map((control) => ({ meaning: meaningOf(control), box: control.getBoundingClientRect() }))
    .filter(({ box }) => box.width > 0);

/** Whether a has the middle of b. @param {DOMRect} a @param {DOMRect} b */
const holds = (a, b) =>
  Math.abs(a.left + a.right - b.left - b.right) < a.width &&
  Math.abs(a.top + a.bottom - b.top - b.bottom) < a.height;

/** @param {DOMRect} a @param {DOMRect} b */
const overlaps = (a, b) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;

/**
 * Returns what runs a redraw of an area, and covers the places where that has changed what a press
 * would do. What follows the player's own click is no surprise, and is not covered.
 * @param {Element} area @param {() => void} onMiss for a press on a cover
 */
export function steadier(area, onMiss) {
  /** @type {(Place & {cover: HTMLElement})[]} Where controls have just been. */
  let left = [];

  /** @param {Place} place */
  function remember(place) {
    const { left: x, top: y, width, height } = place.box;
    const cover = Object.assign(document.createElement("div"), { className: "cover" });
    cover.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
    cover.onclick = onMiss;
    left.push({ ...place, cover });
    setTimeout(() => {
      cover.remove();
      left = left.filter((one) => one.cover !== cover);
    }, REACTION_MS);
  }

  return (/** @type {() => void} */ redraw) => {
    const isOwn = isKeyboardInUse() || performance.now() - clicked.at < REACTION_MS;
    const before = isOwn ? [] : placesIn(area);
    redraw();
    if (before.length + left.length === 0) return;
    const after = placesIn(area);
    const stays = (/** @type {Place} */ { meaning, box }) =>
      after.some((now) => now.meaning === meaning && holds(now.box, box));
    before.filter((place) => !stays(place)).forEach(remember);
    for (const place of left) {
      const isTaken = !stays(place) && after.some(({ box }) => overlaps(box, place.box));
      if (!isTaken) place.cover.remove();
      else if (!place.cover.isConnected) document.body.append(place.cover);
    }
  };
}

addEventListener("click", noteClick, true);
addEventListener("keydown", noteKey, true);
addEventListener(
  "pointerdown",
  ({ pointerType, target }) => ([device, pressed] = [pointerType, meaningOf(target)]),
  true,
);
addEventListener("pointermove", () => (pointedAt = performance.now()), true);
shield.addEventListener("click", passRepeat);
// The focus stays where the first click has put it.
shield.addEventListener("mousedown", (event) => event.preventDefault());
