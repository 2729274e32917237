// Building the page. Text only ever becomes text nodes, so nothing that a player types is markup.
import { isKeyboardInUse } from "./gestures.js";

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, any>} Props */

const TOAST_MS = 5000;

/** @param {Child[]} children */
const nodes = (children) =>
  children
    .flat(2)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : String(child)));

/** @template {HTMLElement | SVGElement} E @param {E} element @param {string[]} classes @param {Props} props @param {Child[]} children */
function dress(element, classes, props, children) {
  for (const [name, value] of Object.entries(props)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  element.classList.add(...classes.filter(Boolean));
  element.append(...nodes(children));
  return element;
}

/**
 * h("p.note", {title: "…", onclick: f, "--hue": 30}, "text", child). False and null are left out.
 * @param {string} spec @param {Props} [props] @param {Child[]} children
 */
export function h(spec, props = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  return dress(document.createElement(tag), classes, props, children);
}

/** The same for SVG. @param {string} spec @param {Props} [props] @param {Child[]} children */
export function svg(spec, props = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  return dress(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    classes,
    props,
    children,
  );
}

/**
 * Gives the focus to the element with that data-key or else, for the keyboard, the first with any.
 * @param {Element} parent @param {string} key
 */
export function focusKey(parent, key) {
  const keyed = /** @type {HTMLElement[]} */ ([
    ...parent.querySelectorAll("[data-key]:is(a, button, input, [tabindex])"),
  ]);
  const same = keyed.find((one) => one.dataset.key === key);
  (same ?? (isKeyboardInUse() ? keyed[0] : undefined))?.focus({ preventScroll: true });
}

/**
 * Replaces an element's children, and keeps the focus among them.
 * @param {Element} parent @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused =
    parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...nodes(children));
  if (focused) focusKey(parent, focused);
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Fills an element only if the facts differ from last time, so that a click under way is not lost.
 * @param {Element} parent @param {unknown} facts @param {() => Child} draw
 */
export function refill(parent, facts, draw) {
  const text = JSON.stringify(facts) ?? "";
  if (drawn.get(parent) === text) return;
  drawn.set(parent, text);
  fill(parent, draw());
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let toastTimer;

/**
 * A refusal in a player's words: the server names a parameter where the page has a field.
 * @param {Error & {data?: Props}} error @param {Element} [within] the form that was sent
 */
function sentence({ message, data }, within) {
  if (!data?.parameter) return message;
  const field = within?.querySelector(`[name=${CSS.escape(data.parameter)}]`);
  const label = field?.closest("label")?.firstChild?.textContent?.split(",")[0];
  return `${label ? `“${label}”` : "That"} ${data.problem}`;
}

const toasts = /** @type {Element} */ (document.getElementById("toast"));

export const clearToast = () => fill(toasts);

/** @param {unknown} news text, or an error */
export function toast(news) {
  fill(toasts, h("p", {}, news instanceof Error ? sentence(news) : String(news)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(clearToast, TOAST_MS);
}

/**
 * A refusal of the deed is shown. Until the deed is done, as while offline, it takes no press.
 * @param {string} label @param {() => unknown} deed @param {string} [look] @param {Props} [props]
 */
export function button(label, deed, look = "", props = {}) {
  const element = h(`button.${look}`, { type: "button", "data-key": label, ...props }, label);
  element.addEventListener("click", async () => {
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    await Promise.resolve().then(deed).catch(toast);
    element.removeAttribute("aria-busy");
  });
  return element;
}

/** @param {string} label @param {Props} props */
export const field = (label, props) => h("label", {}, label, h("input", props));

/** @param {string} label @param {Props} props @param {[value: string | number, text: string][]} options @param {unknown} [chosen] */
export const choice = (label, props, options, chosen) =>
  h(
    "label",
    {},
    label,
    h(
      "select",
      props,
      options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
    ),
  );

/** A number and its unit. durationOf reads them. @param {string} label @param {string} name @param {number} count @param {string} unit @param {number} [min] */
export const durationField = (label, name, count, unit, min = 1) =>
  h(
    "div.choices",
    {},
    field(label, { name, type: "number", min, max: 9999, value: count, required: true }),
    choice(
      "Unit",
      { name: `${name}_unit` },
      [
        ["s", "seconds"],
        ["m", "minutes"],
        ["h", "hours"],
        ["d", "days"],
      ],
      unit,
    ),
  );

/** @param {Record<string, string>} values of a form @param {string} name */
export const durationOf = (values, name) => `${Number(values[name])}${values[`${name}_unit`]}`;

/** For what a phone must neither correct nor capitalise. */
export const VERBATIM = {
  autocomplete: "off",
  autocapitalize: "off",
  autocorrect: "off",
  spellcheck: "false",
};

/** Gives a box the class "goes-on" while there is more below. Returns what checks it again. @param {Element} box */
export function markOverflow(box) {
  const check = () =>
    void box.classList.toggle("goes-on", box.scrollHeight - box.scrollTop - box.clientHeight > 12);
  box.addEventListener("scroll", check);
  new ResizeObserver(check).observe(box);
  return check;
}

/** @param {string} label @param {Props} props */
export const checkbox = (label, props) =>
  h("label.check", {}, h("input", { type: "checkbox", ...props }), label);

/** The address of a page. @param {string} verb @param {string} name of a preset or a player */
export const addressOf = (verb, name) => `#/${verb}/${encodeURIComponent(name)}`;

/** A name that leads to its player's page, unless the account is deleted. @param {string} name */
export const playerLink = (name) =>
  name === "Former player"
    ? h("bdi", {}, name)
    : h(
        "a.player",
        { href: addressOf("player", name), "data-key": `player ${name}` },
        h("bdi", {}, name),
      );

/** The way back, for a page's bar. @param {string} href @param {string} name */
export const backLink = (href, name) =>
  h("a.button.quiet", { href, "aria-label": name }, "‹", h("span.wide", {}, ` ${name}`));

/**
 * A form that shows its deed's refusal, and keeps what was typed.
 * @param {(values: Record<string, string>) => unknown} deed @param {Child[]} children
 */
export function form(deed, ...children) {
  const problem = h("p.problem", { role: "alert" });
  const element = /** @type {HTMLFormElement} */ (h("form", {}, ...children, problem));
  let busy = false;
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      fill(problem);
      await deed(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(element))));
    } catch (error) {
      fill(problem, sentence(/** @type {Error} */ (error), element));
      problem.scrollIntoView({ block: "nearest" });
    }
    busy = false;
  });
  return element;
}

const overlay = /** @type {Element} */ (document.getElementById("overlay"));

/** Nothing outside the topmost dialog can be seen or reached, so toasts and the shield move in. */
function raiseOverlay() {
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(overlay);
}

/**
 * It takes the place of one with the same title. A click beside it closes it, unless it has a form.
 * @param {string} title @param {(close: () => void) => Child} draw
 * @param {AbortSignal} [signal] aborts once it no longer makes sense
 */
export function dialog(title, draw, signal) {
  if (signal?.aborted) return;
  const box = /** @type {HTMLDialogElement} */ (
    h("dialog", { "aria-label": title, onclose: () => (raiseOverlay(), box.remove()) })
  );
  const close = () => box.close();
  /** @param {MouseEvent} event */
  function closeIfBeside({ target, clientX: x, clientY: y }) {
    const { left, right, top, bottom } = box.getBoundingClientRect();
    const isBeside = target === box && (x < left || x > right || y < top || y > bottom);
    if (isBeside && !box.querySelector("form")) close();
  }
  for (const open of document.querySelectorAll("dialog"))
    if (open.getAttribute("aria-label") === title) open.close();
  signal?.addEventListener("abort", close);
  box.addEventListener("click", closeIfBeside);
  fill(box, h("h2", {}, title), draw(close), button("Close", close, "quiet.close"));
  document.body.append(box);
  box.showModal();
  raiseOverlay();
}

/** @param {string} question @param {string} detail @param {string} verb @param {() => unknown} deed @param {AbortSignal} [signal] as for a dialog */
export function confirm(question, detail, verb, deed, signal) {
  /** @param {() => void} close */
  const draw = (close) =>
    form(
      async () => {
        await deed();
        close();
      },
      h("p", {}, detail),
      h("button.danger", {}, verb),
    );
  dialog(question, draw, signal);
}

/** Applies a style sheet until the signal. @param {string} href @param {AbortSignal} signal */
export async function useStyle(href, signal) {
  if (signal.aborted) return;
  const sheet = document.head.appendChild(h("link", { rel: "stylesheet", href }));
  signal.addEventListener("abort", () => sheet.remove());
  await new Promise((done) => (sheet.onload = sheet.onerror = done));
}
