// The way to a game's page: fetching the game and its view, and asking for a password.
import { showAccount } from "./account.js";
import { fetchBlocks } from "./blocks.js";
import { button, field, fill, form, h, toast } from "./dom.js";
import { loadView } from "./stage.js";
import { showTable } from "./table.js";

/** @typedef {import("./app.js").Page} Page */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./connection.js").Refusal} Refusal */
/** @typedef {import("./connection.js").How} How */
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

/** @param {Page} page @param {string} id @param {How} how @param {Show} show */
async function enter(page, id, how, show) {
  const game = await page.connection.follow(id, { ...how, actions: true }).catch((error) => {
    if (!how.join || error.reason !== "conflict") throw error;
    toast(error);
    return page.connection.follow(id, { ...how, actions: true, join: false });
  });
  const [view] = await Promise.all([
    loadView(game.state.ruleset, page.signal),
    fetchBlocks(page.connection).catch(() => {}),
  ]);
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

/** Says why, and offers a guest an account. @param {Page} page @param {string} title @param {string} why @param {Element} [more] */
export async function showRefusal(page, title, why, more) {
  const { connection, signal } = page;
  const status = await connection.call("auth.status").catch(() => null);
  const mayRegister = status?.guest && connection.info.registration && /is a guest\.$/.test(why);
  if (signal.aborted) return;
  notice(page, title, [
    h("p", {}, why),
    mayRegister && button("Get an account", () => showAccount(connection), "primary"),
    mayRegister && button("Try again", () => location.reload()),
    more,
  ]);
}

/** Whether one is refused even a look at it. @param {Page} page @param {string} id */
const isLocked = ({ connection }, id) =>
  connection.call("game.state", { game: id }).then(
    () => false,
    (error) => error.reason === "forbidden",
  );

/** @param {Page} page @param {string} id @param {How} how @param {Show} [show] */
export async function showGame(page, id, how, show = showTable) {
  fill(page.root, h("main", {}, h("p.loading", { role: "status" }, "Fetching the game")));
  try {
    await enter(page, id, how, show);
  } catch (error) {
    const { reason, message } = /** @type {Refusal} */ (error);
    const needsPassword = reason === "forbidden" && (!how.join || (await isLocked(page, id)));
    if (page.signal.aborted) return;
    if (reason !== "forbidden")
      return notice(page, "This game cannot be opened", h("p", {}, message));
    // A code that is still good would have stood for the password.
    if (needsPassword && how.code && /password/.test(message))
      return showRefusal(
        page,
        "You cannot take a seat",
        "That invitation is mistyped, used or withdrawn.",
      );
    if (!needsPassword || how.code) {
      const watch = h("a.button", { href: `#/game/${id}` }, "Watch");
      return showRefusal(page, "You cannot take a seat", message, watch);
    }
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
