// A ruleset's view: loading it, showing it, and falling back on the plain one.
import { fill, h, markOverflow, refill, svg, toast, useStyle } from "./dom.js";
import plainView from "./plain.js";
import { viewSounds } from "./sound.js";
import { isHiding, toggleHiding } from "./standpoint.js";
import { Viewport } from "./viewport.js";
import { hueOf } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").GameEvent} GameEvent */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./menu.js").Menu} Menu */
/** @typedef {import("./menu.js").Offer} Offer */

/**
 * What a view module's default export is given, and what it returns: see turnhost-web(7).
 * @typedef {{game: Game, menu: Menu, h: h, svg: svg, refill: refill, hueOf: hueOf, Viewport: typeof Viewport}} PageKit
 * @typedef {PageKit & {sound: (name: string) => void, secrets: {areHidden: () => boolean, toggle: () => void}}} Kit
 * @typedef {object} View
 * @property {Element} element
 * @property {() => void} render
 * @property {Element} [panel]
 * @property {() => Offer[]} [unsent]
 * @property {(event: GameEvent) => string | undefined} [describe]
 * @property {(event: Json) => boolean} [conceals]
 * @property {(event: GameEvent) => Promise<void>} [play]
 * @property {(offer: Offer) => boolean} [shows]
 * @property {(offer: Offer) => string} [note]
 * @property {(offer: Offer, preview: Json) => string} [foretell]
 * @property {(seat: number) => number | undefined} [hueOf]
 * @property {boolean} [confirms]
 * @property {boolean} [hidesOrder]
 * @property {boolean} [hidesSetup]
 * @typedef {((kit: PageKit) => View) | null} OwnView
 */

/** @param {string} url */
async function fetchJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

/**
 * The folder that has a game's view, the files there, and what the view's own are called. A game
 * that an earlier release has made has no files, and gets today's.
 * @param {Json} state @returns {Promise<{folder: string, names: string[], stem: string}>}
 */
async function findView({ ruleset, files }) {
  if (files)
    return { folder: `./files/${files}/`, names: await fetchJson(`files/${files}/`), stem: "view" };
  /** @type {[string[], Record<string, string>]} */
  const [names, folders] = await Promise.all([fetchJson("views.json"), fetchJson("folders.json")]);
  const isLoose = names.includes(`${ruleset}.js`) || names.includes(`${ruleset}.css`);
  return isLoose || !Object.hasOwn(folders, ruleset)
    ? { folder: "./views/", names, stem: ruleset }
    : findView({ files: folders[ruleset] });
}

/** A game's own view if it has one that loads. @param {Game} game @param {import("./app.js").Page} page @returns {Promise<OwnView>} */
export async function loadView(game, { connection, signal }) {
  try {
    const { folder, names, stem } = await findView(game.state);
    /** @param {(name: string) => boolean} matches */
    const find = (matches) => {
      const name = names.find((one) => matches(one.toLowerCase()));
      return name && folder + name.split("/").map(encodeURIComponent).join("/");
    };
    const [style, script] = ["css", "js"].map((type) =>
      find((name) => name === `${stem.toLowerCase()}.${type}`),
    );
    if (style) await useStyle(style, signal);
    const view = script && (await import(script)).default;
    const sound = viewSounds(connection, find);
    const secrets = {
      areHidden: () => isHiding(connection, game.id),
      toggle: () => toggleHiding(connection, game),
    };
    if (view) return (kit) => view({ ...kit, sound, secrets });
  } catch (error) {
    toast(`This game's own view did not load: ${error}`);
  }
  return null;
}

export class Stage {
  element = h("section.stage", { "aria-label": "The game", tabindex: 0 });
  /** What the view has beside its board. */
  panel = h("section.panel", { "aria-label": "Details", tabindex: 0 });
  #showMore = markOverflow(this.element);
  #kit;
  /** @type {WeakMap<Element, GameEvent>} */
  #events = new WeakMap();

  /** @param {Game} game @param {Menu} menu @param {OwnView} ownView */
  constructor(game, menu, ownView) {
    this.#kit = { game, menu, h, svg, refill, hueOf, Viewport };
    this.view = plainView(this.#kit);
    try {
      this.view = ownView?.(this.#kit) ?? this.view;
      this.#mount();
    } catch (error) {
      this.#fallBack(error);
    }
  }

  /** A game that gives its seats colours has them everywhere on the page. @param {number | null} seat */
  hueOf(seat) {
    return (seat ? this.view.hueOf?.(seat) : undefined) ?? hueOf(seat);
  }

  /** Whether the view keeps an event off the screen for now. @param {Json} event */
  conceals(event) {
    return Boolean(this.view.conceals?.(event));
  }

  /** Makes a line of a log one that `conceal` can hide. @param {HTMLElement} line @param {GameEvent} event */
  mark(line, event) {
    this.#events.set(line, event);
    line.hidden = this.conceals(event);
    return line;
  }

  /** Hides and shows a list's lines, as the view wants them now. @param {Element} list */
  conceal(list) {
    for (const line of this.view.conceals ? list.children : []) {
      const event = this.#events.get(line);
      if (event) line.toggleAttribute("hidden", this.conceals(event));
    }
  }

  render() {
    try {
      this.view.render();
    } catch (error) {
      this.#fallBack(error);
      this.view.render();
    }
    this.panel.hidden = !this.panel.textContent;
    this.#showMore();
  }

  /** @param {GameEvent} event */
  async play(event) {
    try {
      await this.view.play?.(event);
    } catch (error) {
      this.#fallBack(error);
    }
  }

  /** A view that fails gives way to the plain one, so that the game goes on. @param {unknown} error */
  #fallBack(error) {
    toast(`This game's own view failed: ${error}`);
    this.view = plainView(this.#kit);
    this.#mount();
  }

  #mount() {
    fill(this.element, this.view.element);
    fill(this.panel, this.view.panel);
  }
}
