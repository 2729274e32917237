// Waiting for an opponent. The seek lasts as long as this page is shown.
import { everyTick } from "./clock.js";
import { fill, h, refill } from "./dom.js";
import { notice, showRefusal } from "./entrance.js";
import { timeControl } from "./presets.js";
import { span } from "./words.js";

/** @typedef {import("./app.js").Page} Page */
/** @typedef {import("./connection.js").Json} Json */

/** Takes this page's place in the history, so that going back does not seek again. @param {string} hash */
const leaveFor = (hash) => location.replace(hash);

/** Whether pairing made it, and neither a player nor an admin. @param {Page["connection"]} connection @param {string} game */
async function isPaired(connection, game) {
  const [{ creator }, { events }] = await Promise.all([
    connection.call("game.state", { game }),
    connection.call("game.history", { game, limit: 1 }),
  ]);
  return creator === null && !(events[0]?.type === "admin" && events[0].act === "create");
}

/** A game that the server has made since, whose match.found was lost with the connection. @param {Page} page @param {Json} preset @param {Json[]} before */
async function missedGame({ connection, attention }, preset, before) {
  for (const { game, seat, title } of await attention.poll()) {
    if (!seat || title !== preset.title || before.some((old) => old.game === game)) continue;
    if (await isPaired(connection, game)) return game;
  }
}

/** @param {Page} page @param {Json} preset */
function showWaiting({ root, signal }, preset) {
  const began = performance.now();
  const waited = h("span");
  const tick = () => {
    const text = span(performance.now() - began);
    refill(waited, text, () => text);
  };
  fill(
    root,
    h(
      "main.welcome.seek",
      {},
      h("h1", {}, preset.title),
      h(
        "div.card",
        {},
        h(
          "p.loading",
          { role: "status" },
          preset.seats > 2 ? "Looking for opponents" : "Looking for an opponent",
        ),
        h("p.muted", {}, preset.rated && "Rated · ", timeControl(preset.timer)),
        h("p.muted", {}, "Keep this page open. You have waited ", waited, "."),
        h("button", { type: "button", onclick: () => leaveFor("#/") }, "Cancel"),
      ),
    ),
  );
  everyTick(tick, signal);
  tick();
}

/**
 * A player has one seek, and all tabs are one player, so the tab that began last owns it.
 * The server ends it only with the last connection, so a tab that is closed has to cancel it too.
 * @param {Page} page @param {() => void} onTaken called when another tab takes it over
 */
function ownSeek({ connection, signal }, onTaken) {
  const tab = Math.random();
  const isOwner = () => (connection._recall("seeker") ?? tab) === tab;
  const cancel = () => isOwner() && connection.call("match.cancel").catch(() => {});
  connection._remember("seeker", tab);
  addEventListener("storage", () => isOwner() || onTaken(), { signal });
  addEventListener("pagehide", cancel, { signal });
  signal.addEventListener("abort", cancel);
}

/** @param {Page} page @param {string} name of a preset */
export function showSeek(page, name) {
  const { connection, attention } = page;
  const ended = new AbortController();
  const signal = AbortSignal.any([page.signal, ended.signal]);
  const preset = connection.info.presets.find((/** @type {Json} */ one) => one.name === name);
  /** @type {Json[] | undefined} The player's games before the first seek. */
  let before;

  function stop() {
    if (!signal.aborted) attention.name(null);
    ended.abort();
  }

  /** @param {string} why */
  function giveUp(why) {
    stop();
    // The presets may have changed, and the lobby should not offer this one again.
    connection.probe();
    showRefusal(page, "No opponent can be found", why);
  }

  function giveWay() {
    stop();
    notice(page, "This search has ended", h("p", {}, "You have begun another in a different tab."));
  }

  /** A seek ends with the connection, so this is done after each reconnect. */
  async function seek() {
    try {
      const missed = before && (await missedGame(page, preset, before));
      before ??= await attention.poll();
      if (signal.aborted) return;
      if (missed) leaveFor(`#/game/${missed}`);
      else await connection.call("match.seek", { preset: name });
    } catch (error) {
      const { reason, message } = /** @type {import("./connection.js").Refusal} */ (error);
      if (reason !== "disconnected") giveUp(message);
    }
  }

  /** @param {Event} event */
  function hear(event) {
    const { method, params } = /** @type {CustomEvent} */ (event).detail;
    if (method === "match.found") leaveFor(`#/game/${params.game}`);
    if (method === "match.ended") giveUp("This server no longer offers that game.");
  }

  if (signal.aborted) return;
  if (!preset) return giveUp("This server does not offer that game.");
  attention.name("Looking for an opponent");
  showWaiting({ ...page, signal }, preset);
  connection.addEventListener("notification", hear, { signal });
  connection.addEventListener("change", () => connection.online && seek(), { signal });
  ownSeek({ ...page, signal }, giveWay);
  seek();
}
