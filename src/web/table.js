// A game's page: what every game has, around the ruleset's view.
import { clockFace } from "./clock.js";
import { controls, extras } from "./controls.js";
import { fill, h, refill, svg, toast } from "./dom.js";
import { Log } from "./log.js";
import { Menu } from "./menu.js";
import { menuPanel, orderStrip } from "./offers.js";
import plainView from "./plain.js";
import { seatList } from "./seats.js";
import { hueOf } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").GameEvent} GameEvent */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./menu.js").Offer} Offer */

/**
 * What a view module's default export is given, and what it returns: see turnhost-web(7).
 * @typedef {{game: Game, menu: Menu, h: h, svg: svg, refill: refill, hueOf: hueOf}} Kit
 * @typedef {object} View
 * @property {Element} element
 * @property {() => void} render
 * @property {(event: GameEvent) => string | undefined} [describe]
 * @property {(event: GameEvent) => Promise<void>} [play]
 * @property {(offer: Offer) => boolean} [shows]
 * @property {(offer: Offer) => string} [note]
 * @property {(offer: Offer, preview: Json) => string} [foretell]
 * @property {boolean} [confirms]
 */

/** With more events than this to show, one has been away, and wants to see how things stand. */
const LONGEST_SHOW = 120;

/** @param {import("./app.js").Page} page @param {Game} game @param {((kit: Kit) => View) | null} ownView */
export function showTable({ connection, root, signal }, game, ownView) {
  const menu = new Menu(game, signal);
  const kit = { game, menu, h, svg, refill, hueOf };
  const stage = h("section.stage", { "aria-label": "The game" });
  let view = plainView(kit);
  /** @type {GameEvent[]} Those that the view has yet to play. */
  let backlog = [];
  let playing = false;
  let frame = 0;

  /** A view that fails gives way to the plain one, so that the game goes on. @param {unknown} error */
  function fallBack(error) {
    toast(`This game's own view failed: ${error}`);
    view = plainView(kit);
    fill(stage, view.element);
  }

  try {
    view = ownView?.(kit) ?? view;
    fill(stage, view.element);
  } catch (error) {
    fallBack(error);
  }
  const log = new Log(game, (event) => view.describe?.(event));
  const skip = () => log.add(backlog.splice(0));
  const turn = h("span.turn");
  const parts = {
    clock: clockFace(connection, game, signal),
    strip: orderStrip(game, menu),
    offers: menuPanel(menu, () => view),
    controls: controls(connection, game, () => playing && skip),
    extras: extras(connection, game),
    seats: seatList(game),
  };

  function draw() {
    frame = 0;
    if (signal.aborted) return;
    if (location.hash !== `#/game/${game.id}`) history.replaceState(null, "", `#/game/${game.id}`);
    try {
      if (!playing && game.state.status !== "halted") view.render();
    } catch (error) {
      fallBack(error);
      view.render();
    }
    fill(turn, game.state.turn > 0 && `Turn ${game.state.turn}`);
    for (const part of [log, ...Object.values(parts)]) part.render();
  }
  const redraw = () => void (frame ||= requestAnimationFrame(draw));

  /** @param {GameEvent[]} events */
  async function play(events) {
    if (!playing && (!view.play || events.every(({ type }) => type === "chat")))
      return log.add(events);
    backlog = backlog.concat(events);
    if (playing) return;
    playing = true;
    menu._hold(true);
    while (
      backlog.length > 0 &&
      backlog.length <= LONGEST_SHOW &&
      !document.hidden &&
      !signal.aborted
    ) {
      const [event] = backlog.splice(0, 1);
      log.add([event]);
      try {
        await view.play?.(event);
      } catch (error) {
        fallBack(error);
      }
    }
    skip();
    playing = false;
    menu._hold(false);
  }

  game.addEventListener("events", (event) => play(/** @type {CustomEvent} */ (event).detail), {
    signal,
  });
  game.addEventListener("reset", () => ((backlog = []), log.restart()), { signal });
  game.addEventListener("change", redraw, { signal });
  menu.addEventListener("change", redraw);
  addEventListener(
    "keydown",
    ({ key }) => key === "Escape" && !document.querySelector("dialog") && menu.back(),
    { signal },
  );

  fill(
    root,
    h(
      "header.bar",
      {},
      h("a.button.quiet", { href: "#/", "aria-label": "Lobby" }, "‹", h("span.wide", {}, " Lobby")),
      h("h1", {}, game.state.title),
      turn,
      parts.clock.element,
    ),
    h(
      "main.table",
      {},
      h(
        "div.play",
        {},
        parts.clock.alarm,
        parts.strip.element,
        stage,
        h(
          "section.dock",
          { "aria-label": "Your moves" },
          parts.controls.element,
          parts.offers.element,
        ),
      ),
      h("aside", {}, parts.seats.element, log.element, parts.extras.element),
    ),
  );
  log.restart();
  draw();
}
