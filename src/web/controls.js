// What a player can do in any game: sit down, start, finish, hand over, resign.
import { mayAskToNotify } from "./attention.js";
import { button, confirm, h, refill } from "./dom.js";
import { share } from "./lobby.js";
import { showSaves } from "./saves.js";
import { counted, localTime } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */

/** @param {Json[]} seats */
const names = (seats) =>
  seats.length > 3
    ? counted(seats.length, "player")
    : new Intl.ListFormat("en").format(seats.map(({ name }) => name));

/** @param {Game} game */
function headline({ state, me, yourTurn }) {
  /** @type {Json[]} */
  const seats = state.seats;
  const pending = seats.filter((seat) => seat.awaited && !seat.finished);
  const waiting = pending.length > 0 ? `Waiting for ${names(pending)}.` : "";
  if (state.status === "halted") return "This game is halted until an admin resumes it.";
  if (state.starts_at && state.status === "waiting") return `Begins ${localTime(state.starts_at)}.`;
  if (state.status === "waiting")
    return state.free > 0
      ? `Waiting for up to ${counted(state.free, "more player")}.`
      : "About to begin.";
  if (state.status === "over") {
    const winners = seats.filter(({ seat }) => state.winners.includes(seat));
    if (me && winners.includes(me)) return "★ You won!";
    return winners.length > 0
      ? `Game over. ${names(winners)} won.`
      : me
        ? "Game over. No player won."
        : "Game over.";
  }
  if (!me) return `You are watching. ${waiting}`;
  if (!me.alive) return `You are out, and can watch. ${waiting}`;
  if (me.control === "ruleset") return `A bot is playing for you. ${waiting}`;
  if (yourTurn) return state.mode === "sequential" ? "Your turn." : "Your turn: give your orders.";
  return `${me.finished && state.mode === "simultaneous" ? "You have finished. " : ""}${waiting || "Waiting."}`;
}

/**
 * The line that says how things stand, with the buttons that go with it.
 * @param {Connection} connection @param {Game} game
 * @param {() => false | (() => void)} skipper while the view is playing events, what skips them
 */
export function controls(connection, game, skipper) {
  const line = h("p.headline", { role: "status" });
  const buttons = h("div.row");
  const element = h("div.controls", {}, line, buttons);
  const firstId = game.id;

  function choices() {
    const { state, me } = game;
    const first = state.seats.every(
      (/** @type {Json} */ seat) => seat.bot || seat.away || seat.seat >= state.seat,
    );
    const waiting = state.status === "waiting";
    const playing = state.status === "running" && me?.alive;
    const together = state.mode === "simultaneous";
    /** @type {[unknown, string, () => unknown, string?][]} */
    const all = [
      [
        !me && state.free > 0,
        "Take a seat",
        () => connection.follow(game.id, { join: true }),
        "primary",
      ],
      [
        waiting && me && !state.starts_at,
        "Start now",
        () => game.call("game.start"),
        first ? "primary" : "",
      ],
      [waiting, "Invite", () => share(game.id)],
      [waiting && me, "Leave", () => game.leave().then(() => (location.hash = "#/")), "quiet"],
      [
        game.yourTurn,
        together ? "Finish turn" : "End go",
        () => game.finish(),
        together ? "primary" : "",
      ],
      [playing && together && me?.awaited && me.finished, "Unfinish", () => game.finish(false)],
      [
        playing && me?.control === "ruleset",
        "Take over",
        () => game.call("game.autopilot", { on: false }),
        "primary",
      ],
      [game.id !== firstId, "Play again", () => (location.hash = `#/join/${firstId}`), "primary"],
      [state.status === "over", "Back to the lobby", () => (location.hash = "#/")],
    ];
    return all.filter(([shown]) => shown);
  }

  function render() {
    const skip = skipper();
    const text = skip ? "Playing…" : headline(game);
    const shown = choices();
    element.classList.toggle("due", game.yourTurn && !skip);
    element.classList.toggle("over", game.state.status === "over" && !skip);
    refill(line, text, () => text);
    refill(buttons, skip ? null : shown.map(([, label, , look]) => [label, look]), () =>
      skip
        ? button("Skip", skip, "quiet")
        : shown.map(([, label, deed, look]) => button(label, deed, look)),
    );
  }
  return { element, render };
}

/** What is needed only now and then. @param {Connection} connection @param {Game} game */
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

  function render() {
    const { state, me } = game;
    const playing = state.status === "running" && me?.alive;
    const hosts = state.host === connection.player && state.status !== "over";
    const saves =
      (me || state.creator === connection.player) &&
      state.status !== "waiting" &&
      state.creator !== null;
    refill(element, [playing, me?.control, Boolean(saves), hosts, mayAskToNotify()], () => [
      hosts && button("Host", async () => (await tools()).showHostTools(game), "quiet"),
      button("Share", () => share(game.id), "quiet"),
      saves && button("Saves", () => showSaves(game, state.creator === connection.player), "quiet"),
      playing &&
        me?.control === "player" &&
        button("Autopilot", () => game.call("game.autopilot", { on: true }), "quiet"),
      playing &&
        mayAskToNotify() &&
        button("Notify me", () => Notification.requestPermission().then(render), "quiet"),
      playing &&
        button(
          "Stand-in",
          async () => (await tools()).showStandIn(game, connection.player),
          "quiet",
        ),
      playing && button("Resign", resign, "quiet"),
    ]);
  }
  return { element, render };
}
