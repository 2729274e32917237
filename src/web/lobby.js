// The lobby: one's own games, the open ones, and new ones.
import { showAccount } from "./account.js";
import { mayAskToNotify } from "./attention.js";
import { button, dialog, field, fill, form, h, refill, toast } from "./dom.js";
import { counted, localTime, titled } from "./words.js";

/** @typedef {import("./connection.js").Json} Json */

const POLL_MS = 3000;
const PAGE = 50;
const MOST = 1000;
const FINISHED_SHOWN = 12;

/** @param {string} id */
export function share(id) {
  const link = new URL(`#/game/${id}`, location.href).href;
  const box = /** @type {HTMLInputElement} */ (
    h("input", { readonly: true, value: link, "aria-label": "Link" })
  );
  async function copy() {
    box.select();
    // There is no clipboard API over plain HTTP, which is what a LAN has.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else document.execCommand("copy");
    toast("The link is copied.");
  }
  dialog("Share this game", () => [
    h("p", {}, "Whoever opens this link can watch, or take a free seat."),
    box,
    button("Copy", copy, "primary"),
  ]);
}

/** @param {Json} game */
function gameCard(game) {
  const joins = !game.seat && game.free > 0;
  const facts = [
    titled(game.ruleset),
    { waiting: "waiting for players", running: `turn ${game.turn}` }[String(game.status)] ??
      game.status,
    game.free > 0 && counted(game.free, "free seat"),
    game.paused && "paused",
    game.locked && "password",
  ];
  const verb = joins ? "Join" : game.your_turn ? "Play" : game.seat ? "Open" : "Watch";
  /** @param {string} label @param {string} path @param {string} look */
  const link = (label, path, look) =>
    h(
      `a.button.${look}`,
      {
        href: `#/${path}/${game.game}`,
        "data-key": label + game.game,
        "aria-label": `${label} ${game.title}`,
      },
      label,
    );
  return h(
    "li.card",
    { class: game.your_turn && "due" },
    h("h3", {}, game.title),
    h("p.muted", {}, facts.filter(Boolean).join(" · ")),
    game.deadline && h("p.muted", {}, `Until ${localTime(game.deadline)}`),
    h(
      "p.row",
      {},
      link(verb, joins ? "join" : "game", joins || game.your_turn ? "primary" : ""),
      joins && link("Watch", "game", "quiet"),
      button("Share", () => share(game.game), "quiet"),
    ),
  );
}

/** @param {import("./connection.js").Connection} connection @param {Json} preset */
function presetCard(connection, preset) {
  /** @param {Record<string, string>} values */
  async function create({ title, password }) {
    const { game } = await connection.call("game.create", {
      preset: preset.name,
      title: title.trim() || null,
      password: password || null,
    });
    location.hash = `#/${preset.seats > 0 ? "join" : "game"}/${game}`;
  }
  const ask = () =>
    dialog(preset.title, () =>
      form(
        create,
        field("Title", { name: "title", value: preset.title, maxlength: 100 }),
        field("Password, to keep strangers out (optional)", {
          name: "password",
          autocomplete: "off",
          maxlength: 256,
        }),
        h("button.primary", {}, "Create and join"),
      ),
    );
  const facts = [
    titled(preset.ruleset),
    counted(preset.seats, "player"),
    preset.bots > 0 && counted(preset.bots, "bot"),
  ];
  return h(
    "li",
    {},
    h(
      "button.card.preset",
      { onclick: ask, "data-key": preset.name },
      h("b", {}, preset.title),
      h("span.muted", {}, facts.filter(Boolean).join(" · ")),
    ),
  );
}

/** @param {string} title @param {Element[]} cards */
const section = (title, cards) =>
  cards.length > 0 && h("section", {}, h("h2", {}, title), h("ul.cards", {}, cards));

/** @param {import("./app.js").Page} page */
export function showLobby({ connection, attention, root, signal }) {
  const lists = h("main.lobby", {}, h("p.loading", {}, "Fetching the games"));
  const notify = button(
    "Notify me",
    () => Notification.requestPermission().then(() => notify.remove()),
    "quiet",
  );
  let limit = PAGE;

  async function refresh() {
    const [mine, ...pages] = await Promise.all([
      attention.poll(),
      ...["waiting", "running"].map((status) => connection.call("game.list", { status, limit })),
    ]);
    const own = new Set(mine.map(({ game }) => game));
    const others = pages.flatMap((page) => page.games).filter(({ game }) => !own.has(game));
    const more = limit < MOST && pages.some((page) => page.next);
    const due = mine
      .filter((game) => game.your_turn)
      .sort((a, b) => (a.deadline ?? 2 ** 53) - (b.deadline ?? 2 ** 53));
    const { presets } = connection.info;
    const showMore = () => ((limit = Math.min(limit * 4, MOST)), refresh());
    refill(lists, [mine, others, presets], () => [
      section("Your turn", due.map(gameCard)),
      section(
        "Your games",
        mine.filter((game) => !game.your_turn && game.status !== "over").map(gameCard),
      ),
      section("Open games", others.filter((game) => game.free > 0).map(gameCard)),
      section(
        "New game",
        presets.map((/** @type {Json} */ preset) => presetCard(connection, preset)),
      ),
      section("Under way", others.filter((game) => game.free === 0).map(gameCard)),
      more && button("Show more games", showMore),
      section(
        "Finished",
        mine
          .filter((game) => game.status === "over")
          .slice(0, FINISHED_SHOWN * (limit / PAGE))
          .map(gameCard),
      ),
      mine.length + others.length + presets.length === 0 &&
        h("p.muted", {}, "This server has no games yet."),
    ]);
  }

  fill(
    root,
    h(
      "header.bar",
      {},
      h("img", { src: "icon.svg", alt: "", width: 32, height: 32 }),
      h("h1", {}, connection.info.name),
      mayAskToNotify() && notify,
      button(connection.player ?? "", () => showAccount(connection)),
    ),
    lists,
  );
  const timer = setInterval(
    () => document.hidden || !connection.online || refresh().catch(() => {}),
    POLL_MS,
  );
  signal.addEventListener("abort", () => clearInterval(timer));
  refresh().catch(toast);
}
