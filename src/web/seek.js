// Waiting for an opponent. The seek lasts as long as this page is shown.
import { everyTick } from "./clock.js";
import { checkbox, field, fill, h, refill } from "./dom.js";
import { notice, showRefusal } from "./entrance.js";
import { seekAddress, timeControl } from "./presets.js";
import { clockTime, names, span } from "./words.js";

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
  for (const { game, seat, preset: name } of await attention.poll()) {
    if (!seat || name !== preset.name || before.some((old) => old.game === game)) continue;
    if (await isPaired(connection, game)) return game;
  }
}

/** Who else must seek, and the link with which each does. @param {Page} page @param {Json} preset @param {string[]} partners */
function partnerLinks({ connection }, preset, partners) {
  const team = [connection.player ?? "", ...partners];
  /** @param {string} name */
  const link = (name) =>
    field(`A link for ${name}`, {
      readonly: true,
      value: new URL(
        seekAddress(
          preset.name,
          team.filter((one) => one !== name),
        ),
        location.href,
      ).href,
      onfocus: (/** @type {Json} */ { target }) => target.select(),
    });
  return [
    h(
      "p",
      {},
      "You play with ",
      h("bdi", {}, names(partners.map((name) => ({ name })))),
      ", who must seek with you too.",
    ),
    ...partners.map(link),
  ];
}

/** @param {Page} page @param {Json} preset @param {() => void} cancel @param {HTMLElement[]} notes */
function showWaiting({ root, signal }, preset, cancel, notes) {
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
        notes,
        h("p.muted", {}, "Keep this page open. You have waited ", waited, "."),
        h("button", { type: "button", onclick: cancel }, "Cancel"),
      ),
    ),
  );
  everyTick(tick, signal);
  tick();
}

/** @param {Page} page @param {string} name of a preset @param {string[]} partners */
export function showSeek(page, name, partners) {
  const { connection, attention } = page;
  const ended = new AbortController();
  const signal = AbortSignal.any([page.signal, ended.signal]);
  const preset = connection.info.presets.find((/** @type {Json} */ one) => one.name === name);
  /** @type {Json[] | undefined} The player's games before the first seek. */
  let before;
  // Until the server has this page's seek, the end of an earlier one may still be on its way.
  let isSeeking = false;
  let hasAsked = false;
  let isOver = false;
  const delay = h("p", { hidden: true });
  let takesPrograms = false;
  /** @param {Json} event */
  const onchange = ({ target }) => ((takesPrograms = target.checked), seek());

  function stop() {
    if (!signal.aborted) attention.name(null);
    ended.abort();
  }

  /** @param {Error} why */
  function giveUp(why) {
    stop();
    // The presets may have changed, and the lobby should not offer this one again.
    connection.probe();
    showRefusal(page, "No opponent can be found", why);
  }

  /** @param {string} reason of a match.ended */
  function end(reason) {
    // Another window has stopped waiting, but this one has not.
    if (reason === "left") return void seek();
    isOver = true;
    if (reason === "withdrawn") return giveUp(new Error("This server no longer offers that game."));
    stop();
    const deed = reason === "replaced" ? "begun another" : "cancelled it";
    notice(page, "This search has ended", h("p", {}, `You have ${deed} in a different window.`));
  }

  /** The server ends a seek only with the player's last connection, and this may not be it. */
  function leave() {
    if (hasAsked && !isOver)
      connection.call("match.cancel", { preset: name, leaving: true }).catch(() => {});
  }

  /** Unlike leaving, this ends the search in every window. */
  function cancel() {
    isOver = true;
    connection.call("match.cancel", { preset: name }).catch(() => {});
    leaveFor("#/");
  }

  /** @param {string} game */
  function enter(game) {
    isOver = true;
    leaveFor(`#/game/${game}`);
  }

  /** A seek ends with the connection, so this is done after each reconnect. */
  async function seek() {
    try {
      const missed = before && (await missedGame(page, preset, before));
      before ??= await attention.poll();
      if (signal.aborted || isOver) return;
      if (missed) return enter(missed);
      hasAsked = true;
      const { paired_from: from } = await connection.call("match.seek", {
        preset: name,
        with: partners.length > 0 ? partners : null,
        bots: takesPrograms,
      });
      delay.hidden = !from;
      if (from) fill(delay, `You left a game unplayed, so pairing begins at ${clockTime(from)}.`);
      isSeeking = true;
    } catch (error) {
      const refusal = /** @type {import("./connection.js").Refusal} */ (error);
      if (refusal.reason !== "disconnected") giveUp(refusal);
    }
  }

  /** @param {Event} event */
  function hear(event) {
    const { method, params } = /** @type {CustomEvent} */ (event).detail;
    if (method === "match.found") enter(params.game);
    if (method === "match.ended" && isSeeking && params.preset === name) end(params.reason);
  }

  if (signal.aborted) return;
  if (!preset) return giveUp(new Error("This server does not offer that game."));
  attention.name("Looking for an opponent");
  showWaiting({ ...page, signal }, preset, cancel, [
    delay,
    checkbox("Also against other people's programs", { onchange }),
    ...(partners.length > 0 ? partnerLinks(page, preset, partners) : []),
  ]);
  connection.addEventListener("notification", hear, { signal });
  connection.addEventListener("change", () => connection.online && seek(), { signal });
  addEventListener("pagehide", leave, { signal });
  signal.addEventListener("abort", leave);
  seek();
}
