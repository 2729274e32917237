// The way to a game's page: fetching the game and its view, and asking for a password.
import { field, fill, form, h, toast } from "./dom.js";
import { loadView } from "./stage.js";
import { showTable } from "./table.js";

/** @typedef {import("./app.js").Page} Page */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./connection.js").Refusal} Refusal */
/** @typedef {(page: Page, game: Game, view: import("./stage.js").OwnView) => unknown} Show */

/** A halted game takes no subscriptions, so it is asked this often whether it has been mended. */
const HALTED_POLL_MS = 2000;

/** @param {Page} page @param {string} title @param {import("./dom.js").Child} body */
export function notice({ root }, title, body) {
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

/** Enters again when the game is mended, or one has taken a seat in another tab. @param {Page} page @param {Game} game */
function keepCurrent({ connection, signal }, game) {
  const enterAgain = () => connection.follow(game.id).catch(() => {});
  const timer = setInterval(
    () => game.state.status === "halted" && connection.online && enterAgain(),
    HALTED_POLL_MS,
  );
  let wasSeatedElsewhere = false;
  function checkSeat() {
    const { seat, seats } = game.state;
    const isSeatedElsewhere =
      !seat && seats.some((/** @type {Json} */ one) => !one.bot && one.name === connection.player);
    if (isSeatedElsewhere && !wasSeatedElsewhere) enterAgain();
    wasSeatedElsewhere = isSeatedElsewhere;
  }
  signal.addEventListener("abort", () => clearInterval(timer));
  game.addEventListener("change", checkSeat, { signal });
}

/** @param {Page} page @param {string} id @param {{join: boolean, password?: string}} how @param {Show} show */
async function enter(page, id, how, show) {
  const game = await page.connection.follow(id, { ...how, actions: true }).catch((error) => {
    if (!how.join || error.reason !== "conflict") throw error;
    toast(error);
    return page.connection.follow(id, { ...how, actions: true, join: false });
  });
  const view = await loadView(game.state.ruleset, page.signal);
  page.attention.watch(game);
  // A seat stays followed, so that it is not away, and its player hears of their turn.
  const release = () =>
    (game.state.seat && game.state.status !== "over") || game._unfollow().catch(() => {});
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
  keepCurrent(page, game);
  page.attention.name(game.state.title);
  await show(page, game, view);
}

/** @param {Page} page @param {string} id @param {{join: boolean, password?: string}} how @param {Show} [show] */
export async function showGame(page, id, how, show = showTable) {
  fill(page.root, h("main", {}, h("p.loading", { role: "status" }, "Fetching the game")));
  try {
    await enter(page, id, how, show);
  } catch (error) {
    const { reason, message } = /** @type {Refusal} */ (error);
    if (page.signal.aborted) return;
    if (reason !== "forbidden")
      return notice(page, "This game cannot be opened", h("p", {}, message));
    notice(
      page,
      "This game has a password",
      form(
        ({ password }) => enter(page, id, Object.assign(how, { password }), show),
        field("Password", { name: "password", required: true, autocomplete: "off" }),
        h("button.primary", {}, "Enter"),
      ),
    );
  }
}
