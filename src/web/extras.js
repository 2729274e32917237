// The menu of what is needed only now and then.
import { mayAskToNotify } from "./attention.js";
import { button, checkbox, confirm, dialog, h } from "./dom.js";
import { cancel, mayCancel } from "./next.js";
import { proposable, showProposals } from "./proposals.js";
import { share } from "./share.js";
import { isSoundOn, switchSound } from "./sound.js";
import { isHost, isPlaying, thisStatus } from "./standpoint.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {{creator: Game, replay: import("./replay.js").Replay}} Table */

/** @param {Game} game */
const resign = (game) =>
  confirm(
    "Resign?",
    "You will be out of this game for good, and can still watch.",
    "Resign",
    () => game.call("game.resign"),
    thisStatus(game),
  );

/** @param {Connection} connection @param {Game} game @param {Table} table @returns {[shown: unknown, label: string, deed: () => unknown][]} */
function entries(connection, game, { creator, replay }) {
  const { state, me } = game;
  const tools = () => import("./host.js");
  const running = state.status === "running";
  const playing = running && isPlaying(me);
  const mayStart = state.status === "waiting" && !state.starts_at && state.seats.length > 0;
  const mayHandOver = !state.rated && !state.tournament;
  const hasSaves = state.creator && !state.rated && /running|over/.test(state.status);
  return [
    [proposable(game).length > 0, "Propose", () => showProposals(game)],
    [
      isHost(game) && (running || mayStart),
      "Host",
      async () => (await tools()).showHostTools(game),
    ],
    [true, "Share", () => share(connection, game.id)],
    [running && !replay.isOpen, "Replay", () => replay.open()],
    [
      hasSaves && (creator.state.you_are_creator || me?.yours),
      "Saves",
      async () => (await import("./saves.js")).showSaves(creator),
    ],
    [
      playing && me?.control === "player" && mayHandOver,
      "Autopilot",
      () => game.call("game.autopilot", { on: true }),
    ],
    [playing && mayHandOver, "Stand-in", async () => (await tools()).showStandIn(game)],
    [playing && mayAskToNotify(), "Notify me", () => Notification.requestPermission()],
    [playing && me?.yours, "Resign", () => resign(game)],
    [running && mayCancel(game), "Cancel game", () => cancel(game)],
  ];
}

/** @param {Connection} connection @param {Game} game @param {Table} table */
export function extrasButton(connection, game, table) {
  /** @param {Event} event */
  const onchange = ({ target }) =>
    switchSound(connection, /** @type {HTMLInputElement} */ (target).checked);
  /** @param {() => void} close */
  const draw = (close) =>
    h(
      "div.extras",
      {},
      entries(connection, game, table).map(
        ([isShown, label, deed]) =>
          Boolean(isShown) && button(label, () => (close(), deed()), "quiet"),
      ),
      checkbox("Sound", { checked: isSoundOn(connection), onchange }),
    );
  const onclick = () => dialog("Menu", draw, thisStatus(game));
  return h(
    "button.quiet.more",
    { type: "button", "aria-label": "Menu", "aria-haspopup": "dialog", onclick },
    h("i", { "aria-hidden": true }),
    h("span.wide", {}, "Menu"),
  );
}
