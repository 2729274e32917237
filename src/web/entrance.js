// The way to a game's table: fetching the game and its view, and asking for a password.
import { field, fill, form, h, toast } from "./dom.js";
import { showTable } from "./table.js";

/** @typedef {import("./app.js").Page} Page */
/** @typedef {import("./connection.js").Refusal} Refusal */

/** A ruleset's own view if it has one that loads. @param {string} ruleset @param {AbortSignal} signal */
async function loadView(ruleset, signal) {
  try {
    /** @type {string[]} */
    const files = await (await fetch("views.json")).json();
    const path = `./views/${encodeURIComponent(ruleset)}`;
    if (files.includes(`${ruleset}.css`)) {
      const sheet = document.head.appendChild(
        h("link", { rel: "stylesheet", href: `${path}.css` }),
      );
      signal.addEventListener("abort", () => sheet.remove());
      await new Promise((done) => (sheet.onload = sheet.onerror = done));
    }
    if (files.includes(`${ruleset}.js`)) return (await import(`${path}.js`)).default;
  } catch (error) {
    toast(`This game's own view did not load: ${error}`);
  }
  return null;
}

/** @param {Page} page @param {string} title @param {import("./dom.js").Child} body */
function notice({ root }, title, body) {
  fill(
    root,
    h(
      "main.welcome",
      {},
      h("h1", {}, title),
      h("div.card", {}, body, h("a.button.quiet", { href: "#/" }, "Back to the lobby")),
    ),
  );
  root.querySelector("input")?.focus();
}

/** @param {Page} page @param {string} id @param {{join: boolean, password?: string}} how */
async function enter(page, id, how) {
  const game = await page.connection.follow(id, how).catch((error) => {
    if (!how.join || error.reason !== "conflict") throw error;
    toast(error);
    return page.connection.follow(id, { ...how, join: false });
  });
  const view = await loadView(game.state.ruleset, page.signal);
  page.attention.watch(game);
  // A seat stays followed, so that it is not away, and its player hears of their turn.
  const release = () =>
    (game.state.seat && game.state.status !== "over") || game.leave().catch(() => {});
  if (page.signal.aborted) return void release();
  page.signal.addEventListener("abort", release);
  game.addEventListener(
    "lost",
    (event) =>
      notice(
        page,
        "This game is gone",
        h("p", {}, /** @type {CustomEvent} */ (event).detail.message),
      ),
    { signal: page.signal },
  );
  page.attention.name(game.state.title);
  showTable(page, game, view);
}

/** @param {Page} page @param {string} id @param {{join: boolean}} how */
export async function showGame(page, id, how) {
  fill(page.root, h("p.loading", { role: "status" }, "Fetching the game"));
  try {
    await enter(page, id, how);
  } catch (error) {
    const { reason, message } = /** @type {Refusal} */ (error);
    if (page.signal.aborted) return;
    if (reason !== "forbidden")
      return notice(page, "This game cannot be opened", h("p", {}, message));
    notice(
      page,
      "This game has a password",
      form(
        ({ password }) => enter(page, id, { ...how, password }),
        field("Password", { name: "password", required: true, autocomplete: "off" }),
        h("button.primary", {}, "Enter"),
      ),
    );
  }
}
