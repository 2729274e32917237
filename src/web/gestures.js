// Makes one gesture act once. A click leaves a small shield under the pointer for a moment, so that
// the second half of a double click lands on nothing, whatever the page has put there meanwhile.

const SHIELD_MS = 650;
const POINTER_BUSY_MS = 1500;
const CONTROLS = "button, a, [role=button], [data-key], [type=checkbox]";

const shield = /** @type {HTMLElement} */ (document.getElementById("shield"));
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;
let byKeyboard = false;
let pointedAt = -Infinity;

/** Whether the keyboard was used more recently than a pointer. */
export const isKeyboardInUse = () => byKeyboard;

/** Whether the pointer has just moved, and so may be on its way to a control. */
export const isPointerBusy = () => performance.now() - pointedAt < POINTER_BUSY_MS;

/** For a click that asks for a second one. */
export function lowerShield() {
  shield.hidden = true;
}

/** @param {MouseEvent} event */
function raiseShield({ target, detail, clientX, clientY }) {
  const control = target instanceof Element && target.closest(CONTROLS);
  // A key that presses a button makes a click too, with no place and no count.
  if (!control || detail === 0) return;
  shield.style.left = `${clientX}px`;
  shield.style.top = `${clientY}px`;
  shield.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(lowerShield, SHIELD_MS);
}

/** @param {KeyboardEvent} event */
function noteKey(event) {
  const presses = event.key === "Enter" || event.key === " ";
  byKeyboard = true;
  if (!presses || !event.repeat || !(event.target instanceof Element)) return;
  if (!event.target.closest(CONTROLS)) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", raiseShield, true);
addEventListener("keydown", noteKey, true);
addEventListener("pointerdown", () => (byKeyboard = false), true);
addEventListener("pointermove", () => (pointedAt = performance.now()), true);
// The focus stays where the first click has put it.
shield.addEventListener("mousedown", (event) => event.preventDefault());
