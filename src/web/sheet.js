// What the pages beside the games have in common: a frame, sections, tables and paging.
import { backLink, button, fill, h } from "./dom.js";
import { notice } from "./entrance.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./connection.js").Json} Json */

/** Shows a page once draw has fetched it, or else why not. @param {import("./app.js").Page} page @param {string} title @param {() => Promise<Child>} draw */
export async function showSheet(page, title, draw) {
  const { root, signal, attention } = page;
  const main = h("main.sheet", {}, h("p.loading", { role: "status" }, "Fetching the page"));
  if (signal.aborted) return;
  attention.name(title);
  fill(root, h("header.bar", {}, backLink("#/", "Lobby"), h("h1", {}, title)), main);
  try {
    fill(main, await draw());
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (!signal.aborted) notice(page, "This page cannot be shown", h("p", {}, message));
  }
}

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) =>
  h("section.card", {}, h("h2", {}, title), ...children);

/** @param {(Element | string | false)[]} headings false for a column that is left out @param {Element} body */
export const table = (headings, body) =>
  h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((text) => text && h("th", { scope: "col" }, text)),
      ),
    ),
    body,
  );

/**
 * Puts the first page of an answer in a list, and returns the button that adds the next.
 * @param {Element} list @param {Json} first @param {(after: unknown) => Promise<Json>} fetchPage
 * @param {(answer: Json) => Element[]} rows
 */
export function paged(list, first, fetchPage, rows) {
  /** @type {unknown} */
  let next;
  const more = button("Show more", async () => {
    const after = next;
    const answer = await fetchPage(after);
    if (after === next) add(answer);
  });
  /** @param {Json} answer */
  function add(answer) {
    list.append(...rows(answer));
    next = answer.next;
    more.hidden = next === null;
  }
  add(first);
  return more;
}
