// What a tournament's big screen needs: lists that turn their own pages, and the way to enter.
import { addressOf, h, svg } from "./dom.js";

/** @typedef {import("./connection.js").Connection} Connection */

const MOST_ROWS = 40;
const LEAST_ROWS = 3;
const PAGE_MS = 8000;
const QUIET_MODULES = 4;

/** Shows as much of each list as the window has room for, and the rest in turn. */
export class Pager {
  /** How often the pages have been turned. */
  turns = 0;
  rows = MOST_ROWS;

  /** @param {() => void} draw @param {AbortSignal} signal */
  constructor(draw, signal) {
    const timer = setInterval(() => (this.turns++, draw()), PAGE_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    addEventListener("resize", () => ((this.rows = MOST_ROWS), draw()), { signal });
  }

  get overflows() {
    return document.documentElement.scrollHeight > innerHeight;
  }

  /** Draws again with fewer rows, until they fit. @param {() => void} draw */
  fit(draw) {
    for (draw(); this.overflows && this.rows > LEAST_ROWS; draw()) this.rows--;
  }

  /** @template T @param {T[]} all @returns {[T[], Element | false]} the page, and a line that says which it is */
  pageOf(all) {
    const first = (this.turns % Math.max(Math.ceil(all.length / this.rows), 1)) * this.rows;
    const page = all.slice(first, first + this.rows);
    const range = `${first + 1} to ${first + page.length} of ${all.length}`;
    return [page, page.length < all.length && h("p.muted", {}, range)];
  }
}

/** @param {string[]} rows */
function drawCode(rows) {
  const side = rows.length + 2 * QUIET_MODULES;
  const squares = rows.flatMap((row, y) =>
    [...row].map((square, x) => (square === "1" ? `M${x} ${y}h1v1h-1z` : "")),
  );
  const viewBox = `${-QUIET_MODULES} ${-QUIET_MODULES} ${side} ${side}`;
  return svg(
    "svg",
    { viewBox, role: "img", "aria-label": "QR code of that address" },
    svg("path", { d: squares.join("") }),
  );
}

/** @param {Connection} connection @param {string} id of a tournament @param {boolean} isOpen for entries */
export function entryCode(connection, id, isOpen) {
  const address = new URL(addressOf(isOpen ? "enter" : "tournament", id), location.href).href;
  const picture = h("div.code");
  connection.call("server.qr_code", { text: address }).then(
    ({ rows }) => (rows.length ? picture.append(drawCode(rows)) : picture.remove()),
    () => picture.remove(),
  );
  return h(
    "div.way-in",
    {},
    h("p", {}, isOpen ? "Enter at " : "Follow at ", h("b", {}, address.replace(/^\w+:\/\//, ""))),
    picture,
  );
}
