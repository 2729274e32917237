// The way to a game's page: fetching the game and its view, and asking for a password.
import { showAccount } from "./account.js";
import { fetchBlocks } from "./blocks.js";
import { button, field, fill, form, h, toast, VERBATIM } from "./dom.js";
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
const MOST_MISSED_GAMES = 50;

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
    const isSeatedElsewhere = !seat && seats.some((/** @type {Json} */ one) => one.yours);
    if (isSeatedElsewhere && !wasSeatedElsewhere) enterAgain();
    wasSeatedElsewhere = isSeatedElsewhere;
  }
  signal.addEventListener("abort", () => clearInterval(timer));
  game.addEventListener("change", checkSeat, { signal });
}

/** Opens the page again when the game has moved to another view. @param {Page} page @param {Game} game @param {string | null} files of the one that is shown */
function keepViewCurrent({ signal }, game, files) {
  const check = () =>
    game.state.files && game.state.files !== files && dispatchEvent(new Event("hashchange"));
  game.addEventListener("change", () => setTimeout(() => signal.aborted || check()), { signal });
  if (!signal.aborted) check();
}

/**
 * A repeating game gives its id to the next. For a player who has missed that, offline or with the
 * page closed, this goes to the game that they were in. The page's entry in the history has which.
 * @param {Page} page @param {Game} game
 */
function keepToOwnGame({ connection, signal }, game) {
  /** @param {string | null} before the id of the game that came before one's own */
  async function goToOwn(before) {
    let id = game.state.previous;
    for (let steps = 0; id && steps < MOST_MISSED_GAMES && !signal.aborted; steps++) {
      const { previous, seat } = await connection.call("game.state", { game: id });
      if (previous === before) return seat && location.replace(`#/game/${id}`);
      id = previous;
    }
  }
  function check() {
    const { previous, seat, status } = game.state;
    const was = history.state;
    const now = seat && status !== "over" ? { previous } : null;
    if (signal.aborted || JSON.stringify(now) === JSON.stringify(was)) return;
    history.replaceState(now, "");
    if (was && was.previous !== previous) goToOwn(was.previous).catch(() => {});
  }
  game.addEventListener("change", check, { signal });
  check();
}

/** @param {Page} page @param {string} id @param {How} how @param {Show} show */
async function enter(page, id, how, show) {
  const game = await page.connection.follow(id, { ...how, actions: true }).catch((error) => {
    if (!how.join || error.reason !== "conflict") throw error;
    toast(error);
    return page.connection.follow(id, { ...how, actions: true, join: false });
  });
  const { files } = game.state;
  const [view] = await Promise.all([
    loadView(game, page),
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
  keepToOwnGame(page, game);
  page.attention.name(game.state.title, game);
  await show(page, game, view);
  keepViewCurrent(page, game, files);
}

/** Says why, and offers a guest an account. @param {Page} page @param {string} title @param {Error & {data?: Json}} why @param {Element} [more] */
export function showRefusal(page, title, why, more) {
  const { connection, signal } = page;
  const mayRegister = why.data?.cause === "account_needed" && connection.info.registration;
  if (signal.aborted) return;
  notice(page, title, [
    h("p", {}, why.message),
    mayRegister && button("Get an account", () => showAccount(connection), "primary"),
    mayRegister && button("Try again", () => location.reload()),
    more,
  ]);
}

/** @param {Page} page @param {(password: string) => Promise<void>} tryWith */
function askForPassword(page, tryWith) {
  // A phone adds a space after a word, but a config's password may really end in one.
  /** @param {Record<string, string>} values */
  const send = ({ password }) =>
    tryWith(password.trim() || password).catch((error) => {
      if (error.data?.cause !== "wrong_password" || password === password.trim()) throw error;
      return tryWith(password);
    });
  const entry = field("Password", { name: "password", required: true, ...VERBATIM });
  notice(page, "This game has a password", form(send, entry, h("button.primary", {}, "Enter")));
}

/** @param {Page} page @param {string} id @param {How} how @param {Show} [show] */
export async function showGame(page, id, how, show = showTable) {
  fill(page.root, h("main", {}, h("p.loading", { role: "status" }, "Fetching the game")));
  try {
    await enter(page, id, how, show);
  } catch (error) {
    const refusal = /** @type {Refusal} */ (error);
    const needsPassword = refusal.data?.cause === "password_needed";
    if (page.signal.aborted) return;
    if (refusal.reason !== "forbidden")
      return notice(page, "This game cannot be opened", h("p", {}, refusal.message));
    if (needsPassword && !how.code)
      return askForPassword(page, (password) =>
        enter(page, id, Object.assign(how, { password }), show),
      );
    // A code that is still good would have stood for the password.
    const why = needsPassword
      ? new Error("That invitation is mistyped, used or withdrawn.")
      : refusal;
    showRefusal(
      page,
      "You cannot take a seat",
      why,
      h("a.button", { href: `#/game/${id}` }, "Watch"),
    );
  }
}
