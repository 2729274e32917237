// Keeps a player present in their games while they look elsewhere, and tells them of their turn.
import { playSound } from "./sound.js";
import { hidesTurn } from "./standpoint.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */

const POLL_MS = 30000;
const MOST_FOLLOWED = 100;
const IN_PLAY = ["waiting", "running", "halted"];

/** Browsers allow notifications only over HTTPS and on localhost. */
export const mayAskToNotify = () =>
  isSecureContext && "Notification" in window && Notification.permission === "default";

export class Attention {
  #connection;
  /** @type {Map<string, number>} The games that wait for the player, and in which turn. */
  #due = new Map();
  /** @type {WeakSet<Game>} */
  #watched = new WeakSet();
  /** @type {string | null} */
  #name = null;
  /** @type {Game | undefined} The one whose page is shown. */
  #shown;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.addEventListener("change", () => {
      if (!connection.player) this.#due.clear();
      this.#retitle();
    });
    setInterval(() => (this.refresh(), connection._checkName()), POLL_MS);
  }

  refresh() {
    if (this.#connection.online && this.#connection.player) this.poll().catch(() => {});
  }

  /** @param {string | null} name of the page that is shown @param {Game} [game] if it is a game's */
  name(name, game) {
    this.#shown = game;
    this.#name = name;
    this.#retitle();
  }

  /** Fetches the player's unfinished games, and follows those in which they sit, so as not to be away. */
  async poll() {
    const lists = await Promise.all(IN_PLAY.map((status) => this.#list(status)));
    // One that has just begun may be in two lists.
    const games = [...new Map(lists.flat().map((game) => [game.game, game])).values()];
    for (const id of this.#due.keys())
      if (!games.some(({ game }) => game === id)) this.#due.delete(id);
    for (const game of games) this.#note(game.game, game.title, game.turn, game.your_turn);
    const seated = games.filter(({ seat, status }) => seat && /waiting|running/.test(status));
    for (const { game } of seated.slice(0, MOST_FOLLOWED)) this.#follow(game).catch(() => {});
    return games;
  }

  /** @param {string} status */
  async #list(status) {
    /** @type {import("./connection.js").Json[]} */
    const games = [];
    for (let after; after !== null;) {
      const page = await this.#connection.call("game.list", {
        mine: true,
        status,
        limit: 1000,
        after,
      });
      games.push(...page.games);
      after = page.next;
    }
    return games;
  }

  /** @param {Game} game */
  watch(game) {
    const { id } = game;
    const note = () => {
      const { me, state } = game;
      if (me?.yours && me.name !== this.#connection.player) this.#connection._checkName();
      this.#note(id, state.title, state.turn, game.yourTurn);
    };
    if (!this.#watched.has(game)) game.addEventListener("change", note);
    this.#watched.add(game);
    note();
  }

  /** @param {string} id */
  async #follow(id) {
    if (!this.#connection._following(id))
      this.watch(await this.#connection.follow(id, { actions: true }));
  }

  /** @param {string} id @param {string} title @param {number} turn @param {boolean} yours */
  #note(id, title, turn, yours) {
    const fresh = yours && this.#due.get(id) !== turn;
    if (yours) this.#due.set(id, turn);
    else this.#due.delete(id);
    this.#retitle();
    // A sound would tell the room whom a secret turn awaits.
    if (fresh && !this.#connection._following(id)?.state?.secret)
      playSound(this.#connection, "turn");
    if (fresh && !document.hasFocus()) this.#notify(id, title);
  }

  /** @param {string} id @param {string} title */
  #notify(id, title) {
    if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(200);
    if (window.Notification?.permission !== "granted") return;
    try {
      new Notification("Your turn", { body: title, tag: id, icon: "icon.svg" }).onclick = () => {
        location.hash = `#/game/${id}`;
        focus();
      };
    } catch {
      // Android allows them only from a service worker; the title and the buzz remain.
    }
  }

  #retitle() {
    const due = [...this.#due.keys()].filter((id) => {
      const game = this.#connection._following(id);
      return !game || !hidesTurn(this.#connection, game);
    });
    const where = this.#shown && !due.includes(this.#shown.id) ? " elsewhere" : "";
    const call = due.length > 0 && `▶ Your turn${where}${due.length > 1 ? ` (${due.length})` : ""}`;
    document.title = [call, this.#name, this.#connection.info.name ?? "turnhost"]
      .filter(Boolean)
      .join(" · ");
  }
}
