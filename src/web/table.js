// A game's page: what every game has, around the ruleset's view.
import { clockFace } from "./clock.js";
import { controls } from "./controls.js";
import { backLink, fill, focusKey, h, refill } from "./dom.js";
import { extrasButton } from "./extras.js";
import { isKeyboardInUse, steadier } from "./gestures.js";
import { helpButton } from "./help.js";
import { Log } from "./log.js";
import { Menu } from "./menu.js";
import { nextSteps } from "./next.js";
import { notices } from "./notices.js";
import { menuPanel } from "./offers.js";
import { Playback } from "./playback.js";
import { proposalList } from "./proposals.js";
import { remarks } from "./remarks.js";
import { Replay } from "./replay.js";
import { resultPanel } from "./results.js";
import { seatList } from "./seats.js";
import { shareIfNew } from "./share.js";
import { Stage } from "./stage.js";
import { hidesTurn } from "./standpoint.js";
import { orderStrip } from "./strip.js";

/** @typedef {import("./connection.js").Game} Game */

/**
 * How the page differs from a player's usual one.
 * @typedef {object} Variant
 * @property {"game" | "screen" | "all"} [verb] in its address
 * @property {Element} [banner] above the game
 * @property {boolean} [isReplay] it begins by looking back
 * @property {Game} [creator] the creator's own seat, if the page has several
 */

/**
 * The controls go when it is not one's turn. Returns what puts the keyboard's place back among them.
 * @param {Element[]} areas with actions @param {Element} controls to which the focus never strays
 */
function focusKeeper(areas, controls) {
  /** @type {{area: Element, key: string} | null} */
  let last = null;
  for (const area of [...areas, controls])
    area.addEventListener("focusin", ({ target }) => {
      const key = /** @type {Element} */ (target).getAttribute("data-key");
      last = key === null ? null : { area, key };
    });
  return () => {
    for (const area of last && isKeyboardInUse() ? [last.area, ...areas] : [])
      if (last && document.activeElement === document.body) focusKey(area, last.key);
  };
}

/**
 * Returns what keeps a box as tall as it has had to be, so that the board beside it does not change
 * its size with every turn. That begins anew with the game's status or the window's width. While a
 * choice is made on the board, the board gets the room.
 * @param {HTMLElement} box @param {Game} game @param {Menu} menu
 */
function heightKeeper(box, game, menu) {
  let setting = "";
  return () => {
    const now = `${game.state.status} ${innerWidth}`;
    if (now !== setting) box.style.removeProperty("--tallest");
    setting = now;
    box.classList.toggle("choosing", menu.path.length > 0);
    if (game.state.status === "running" && menu.path.length === 0)
      box.style.setProperty("--tallest", `${box.offsetHeight}px`);
  };
}

/** @param {import("./app.js").Page} page @param {Game} game @param {import("./stage.js").OwnView} ownView @param {Variant} [variant] */
export function showTable({ connection, root, signal }, game, ownView, variant = {}) {
  const { verb = "game", banner, creator = game } = variant;
  let frame = 0;
  let shown = { address: location.hash, status: game.state.status };
  const redraw = () => void (frame ||= requestAnimationFrame(() => steadily(draw)));
  const menu = new Menu(game, signal);
  const stage = new Stage(game, menu, ownView);
  const log = new Log(connection, game, stage, signal);
  const show = new Playback(stage, log, signal);
  const replay = new Replay(game, ownView, signal);
  const turn = h("span.turn");
  const proposals = proposalList(game);
  const news = remarks(connection, game, stage, signal);
  /** These tell how the game stands, and so wait until the view has shown how it got there. */
  const standing = {
    strip: orderStrip(game, menu, stage, redraw),
    seats: seatList(connection, game, stage, signal),
  };
  const parts = {
    clock: clockFace(connection, game, signal),
    notices: notices(connection, game, signal, () => (log.open(false), proposals.focus())),
    offers: menuPanel(menu, stage),
    controls: controls(connection, game, menu, stage, show, replay),
    result: resultPanel(game, show),
    next: nextSteps(connection, game, stage, show, replay, verb),
    proposals,
    news,
    replay,
    log,
  };
  const dock = h(
    "section.dock",
    { "aria-label": "Your moves" },
    [parts.controls, parts.offers, parts.result, parts.next].map(({ element }) => element),
  );
  const table = h(
    "main.table",
    { class: verb === "screen" && "screen" },
    h(
      "div.play",
      {},
      h("div.above", {}, banner, standing.seats.element, standing.strip.element),
      stage.element,
      replay.scene,
    ),
    h(
      "div.side",
      {},
      dock,
      proposals.element,
      news.element,
      replay.element,
      stage.panel,
      log.element,
    ),
  );
  const steadily = steadier(table, news.explainMiss);
  const keepFocus = focusKeeper([parts.offers.element, stage.element], parts.controls.element);
  const keepHeight = heightKeeper(dock, game, menu);

  function draw() {
    const { status } = game.state;
    const address = `#/${replay.isOpen && verb === "game" ? "replay" : verb}/${game.id}`;
    frame = 0;
    if (signal.aborted) return;
    if (verb !== "screen" && address !== shown.address)
      history.replaceState(history.state, "", address);
    if (status === "over" && shown.status !== status) log.open(false);
    shown = { address, status };
    stage.element.hidden = replay.isOpen;
    table.classList.toggle("replaying", replay.isOpen);
    table.classList.toggle("discreet", hidesTurn(connection, game));
    if (!show.playing) {
      if (status !== "halted") stage.render();
      refill(turn, game.state.turn, () => game.state.turn > 0 && `Turn ${game.state.turn}`);
      for (const part of Object.values(standing)) part.render();
    }
    for (const part of Object.values(parts)) part.render();
    keepHeight();
    keepFocus();
  }

  /** @param {KeyboardEvent} event */
  function goBack({ key }) {
    if (key === "Escape" && !document.querySelector("dialog")) menu.back();
  }

  menu._onRefusal = news.explainRefusal;
  menu.addEventListener("change", redraw);
  for (const part of [show, replay])
    part.addEventListener("change", () => menu._hold(show.playing || replay.isOpen));
  game.addEventListener("events", (event) => show.add(/** @type {CustomEvent} */ (event).detail), {
    signal,
  });
  game.addEventListener("reset", () => (show.drop(), log.open(false), log.restart()), { signal });
  game.addEventListener("change", redraw, { signal });
  addEventListener("keydown", goBack, { signal });
  addEventListener("resize", redraw, { signal });

  fill(
    root,
    h(
      "header.bar",
      {},
      backLink("#/", "Lobby"),
      h("div.heading", {}, h("h1", {}, game.state.title), turn, parts.notices.element),
      parts.clock.element,
      verb !== "screen" && [
        helpButton(connection, game),
        log.shortcut,
        extrasButton(connection, game, { creator, replay }),
      ],
    ),
    table,
  );
  log.restart();
  draw();
  if (variant.isReplay) replay.open();
  shareIfNew(connection, game);
}
