// The buttons for what is needed only now and then.
import { mayAskToNotify } from "./attention.js";
import { button, confirm, h, refill } from "./dom.js";
import { cancel, mayCancel } from "./next.js";
import { proposable, showProposals } from "./proposals.js";
import { codesOf, share } from "./share.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */

/** @param {Connection} connection @param {Game} game */
export function extras(connection, game) {
  const element = h("section.row.extras", { "aria-label": "More" });
  const tools = () => import("./host.js");
  const resign = () =>
    confirm(
      "Resign?",
      "You will be out of this game for good, and can still watch.",
      "Resign",
      () => game.call("game.resign"),
    );

  /** @returns {[shown: unknown, label: string, deed: () => unknown][]} */
  function all() {
    const { state, me } = game;
    const { player } = connection;
    const running = state.status === "running";
    const playing = running && me?.alive;
    const isCreator = state.creator === player;
    const mayStart = state.status === "waiting" && !state.starts_at && state.seats.length > 0;
    return [
      [
        state.host === player && (running || mayStart),
        "Host",
        async () => (await tools()).showHostTools(connection, game),
      ],
      [true, "Share", () => share(game.id, state.locked, codesOf(connection, game))],
      [proposable(connection, game).length > 0, "Propose", () => showProposals(connection, game)],
      [
        (isCreator || me?.name === player) &&
          state.creator &&
          !state.rated &&
          /running|over/.test(state.status),
        "Saves",
        async () => (await import("./saves.js")).showSaves(game, isCreator),
      ],
      [running, "Replay", () => (location.hash = `#/replay/${game.id}`)],
      [playing && !state.rated, "Stand-in", async () => (await tools()).showStandIn(game, player)],
      [playing && me?.name === player, "Resign", resign],
      [running && mayCancel(connection, game), "Cancel game", () => cancel(game)],
      [
        playing && me?.control === "player" && !state.rated,
        "Autopilot",
        () => game.call("game.autopilot", { on: true }),
      ],
      [
        playing && mayAskToNotify(),
        "Notify me",
        () => Notification.requestPermission().then(render),
      ],
    ];
  }

  function render() {
    const shown = all().filter(([when]) => when);
    refill(
      element,
      shown.map(([, label]) => label),
      () => shown.map(([, label, deed]) => button(label, deed, "quiet")),
    );
  }
  return { element, render };
}
