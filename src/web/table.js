// A game's page: what every game has, around the ruleset's view.
import { clockFace } from "./clock.js";
import { controls } from "./controls.js";
import { backLink, fill, focusKey, h } from "./dom.js";
import { extras } from "./extras.js";
import { isKeyboardInUse } from "./gestures.js";
import { helpButton } from "./help.js";
import { Log } from "./log.js";
import { Menu } from "./menu.js";
import { nextSteps } from "./next.js";
import { notices } from "./notices.js";
import { menuPanel } from "./offers.js";
import { proposalList } from "./proposals.js";
import { resultPanel } from "./results.js";
import { seatList } from "./seats.js";
import { shareIfNew } from "./share.js";
import { Stage } from "./stage.js";
import { orderStrip } from "./strip.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").GameEvent} GameEvent */

/**
 * How the page differs from a player's usual one: the verb in its address, and what is above the game.
 * @typedef {{verb?: "game" | "screen" | "all", banner?: Element}} Variant
 */

/** With more events than this to show, one has been away, and wants to see how things stand. */
const LONGEST_SHOW = 120;

/** Has the view act events out, one by one. @param {Stage} stage @param {Menu} menu @param {Log} log @param {AbortSignal} signal */
function playback(stage, menu, log, signal) {
  /** @type {GameEvent[]} Those that the view has yet to play. */
  const backlog = [];
  const state = {
    playing: false,
    skip: () => log.add(backlog.splice(0)),
    drop: () => void backlog.splice(0),
    /** @param {GameEvent[]} events */
    async add(events) {
      if (!state.playing && (!stage.view.play || events.every(({ type }) => type === "chat")))
        return log.add(events);
      for (const event of events) backlog.push(event);
      if (state.playing) return;
      state.playing = true;
      menu._hold(true);
      while (backlog.length > 0 && backlog.length <= LONGEST_SHOW) {
        if (document.hidden || signal.aborted) break;
        const [event] = backlog.splice(0, 1);
        log.add([event]);
        await stage.play(event);
      }
      state.skip();
      state.playing = false;
      menu._hold(false);
    },
  };
  return state;
}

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

/** @param {import("./app.js").Page} page @param {Game} game @param {import("./stage.js").OwnView} ownView @param {Variant} [variant] */
export function showTable({ connection, root, signal }, game, ownView, variant = {}) {
  const { verb = "game", banner } = variant;
  const menu = new Menu(game, signal);
  const stage = new Stage(game, menu, ownView);
  const log = new Log(connection, game, (event) => stage.view.describe?.(event));
  const show = playback(stage, menu, log, signal);
  const turn = h("span.turn");
  const proposals = proposalList(connection, game);
  const parts = {
    clock: clockFace(connection, game, signal),
    notices: notices(connection, game, signal, proposals.element),
    strip: orderStrip(game, menu, stage),
    offers: menuPanel(menu, stage),
    controls: controls(game, menu, show),
    result: resultPanel(game, show),
    next: nextSteps(connection, game, show, verb),
    extras: extras(connection, game),
    seats: seatList(connection, game, stage),
    proposals,
    log,
  };
  const keepFocus = focusKeeper([parts.offers.element, stage.element], parts.controls.element);
  let frame = 0;
  let shownAddress = "";

  function draw() {
    const address = `#/${verb}/${game.id}`;
    frame = 0;
    if (signal.aborted) return;
    // Only when the id changes, or it would undo a navigation whose hashchange has yet to come.
    if (verb !== "screen" && address !== shownAddress) history.replaceState(null, "", address);
    shownAddress = address;
    if (!show.playing && game.state.status !== "halted") stage.render();
    fill(turn, game.state.turn > 0 && `Turn ${game.state.turn}`);
    for (const part of Object.values(parts)) part.render();
    keepFocus();
  }
  const redraw = () => void (frame ||= requestAnimationFrame(draw));

  game.addEventListener("events", (event) => show.add(/** @type {CustomEvent} */ (event).detail), {
    signal,
  });
  game.addEventListener("reset", () => (show.drop(), log.restart()), { signal });
  game.addEventListener("change", redraw, { signal });
  menu.addEventListener("change", redraw);
  addEventListener(
    "keydown",
    ({ key }) => key === "Escape" && !document.querySelector("dialog") && menu.back(),
    { signal },
  );

  const dock = h(
    "section.dock",
    { "aria-label": "Your moves" },
    [parts.controls, parts.offers, parts.next, parts.result].map(({ element }) => element),
  );
  fill(
    root,
    h(
      "header.bar",
      {},
      backLink("#/", "Lobby"),
      h("div.heading", {}, h("h1", {}, game.state.title), turn, parts.notices.element),
      parts.clock.element,
      verb !== "screen" && [helpButton(connection, game), log.shortcut],
    ),
    h(
      "main.table",
      { class: verb === "screen" && "screen" },
      h("div.play", {}, h("div.above", {}, banner, parts.strip.element), stage.element, dock),
      h(
        "div.side",
        {},
        [proposals, parts.seats, log, parts.extras].map(({ element }) => element),
      ),
    ),
  );
  log.restart();
  draw();
  shareIfNew(game);
}
