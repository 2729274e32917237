// Waiting for an opponent. The seek lasts as long as this page is shown.
import { everyTick } from "./clock.js";
import { fill, h, refill } from "./dom.js";
import { showRefusal } from "./entrance.js";
import { timeControl } from "./presets.js";
import { span } from "./words.js";

/** @typedef {import("./app.js").Page} Page */
/** @typedef {import("./connection.js").Json} Json */

/** Takes this page's place in the history, so that going back does not seek again. @param {string} hash */
const leaveFor = (hash) => location.replace(hash);

/** A game that the server has made since, whose match.found was lost with the connection. @param {Page} page @param {Json} preset @param {Json[]} before */
async function missedGame({ connection, attention }, preset, before) {
  for (const { game, seat, title } of await attention.poll()) {
    if (!seat || title !== preset.title || before.some((old) => old.game === game)) continue;
    if ((await connection.call("game.state", { game })).creator === null) return game;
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

/** @param {Page} page @param {string} name of a preset */
export function showSeek(page, name) {
  const { connection, attention } = page;
  const refused = new AbortController();
  const signal = AbortSignal.any([page.signal, refused.signal]);
  const preset = connection.info.presets.find((/** @type {Json} */ one) => one.name === name);
  /** @type {Json[] | undefined} The player's games before the first seek. */
  let before;

  /** @param {string} why */
  function giveUp(why) {
    refused.abort();
    showRefusal(page, "No opponent can be found", why);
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
  signal.addEventListener("abort", () => connection.call("match.cancel").catch(() => {}));
  seek();
}
