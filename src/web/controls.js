// The line that says how things stand, and the button that ends one's turn, which never moves.
import { button, dialog, h, refill } from "./dom.js";
import { verdict } from "./results.js";
import { hidesTurn, pendingSeats, thisTurn } from "./standpoint.js";
import { bare, counted, localTime, names } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./menu.js").Menu} Menu */

/** @param {Game} game @param {boolean} isDiscreet it reads as if the turn did not await the player */
function headline(game, isDiscreet) {
  const { state, me } = game;
  const yourTurn = game.yourTurn && !isDiscreet;
  const pending = pendingSeats(game);
  const known = pending.length > 0 ? `Waiting for ${names(pending)}.` : "";
  const waiting = state.secret ? "This turn is secret, and runs its time." : known;
  if (state.status === "halted") return "This game is halted until an admin resumes it.";
  if (state.starts_at && state.status === "waiting") return `Begins ${localTime(state.starts_at)}.`;
  if (state.status === "waiting" && state.invited.length > 0 && state.free === 0)
    return `Waiting for ${counted(state.invited.length, "invited player")}.`;
  if (state.status === "waiting")
    return state.free > 0
      ? `Waiting for up to ${counted(state.free + state.invited.length, "more player")}.`
      : "About to begin.";
  if (state.status === "over") return verdict(game);
  if (state.paused) return yourTurn ? "Paused. You may still move." : "The game is paused.";
  if (!me) return `You are watching. ${waiting}`;
  if (!me.alive) return `You are out, and can watch. ${waiting}`;
  if (me.resigned) return `You have resigned, and a bot plays on for your team. ${waiting}`;
  if (isDiscreet) return waiting;
  if (me.control === "ruleset") return `A bot is playing for you. ${waiting}`;
  if (yourTurn && state.secret) return "Your turn, in secret.";
  if (yourTurn)
    return state.mode === "sequential" || state.extra
      ? "Your turn."
      : "Your turn: give your orders.";
  return `${me.finished && state.mode === "simultaneous" ? "You have finished. " : ""}${waiting || "Waiting."}`;
}

/** An order that is picked or typed, and not yet given, is not dropped without a word. @param {Game} game @param {Menu} menu @param {import("./stage.js").View} view */
async function finish(game, menu, view) {
  const { turn } = game.state;
  const typed = view.unsent?.() ?? [];
  const picked = menu._selected ? [menu._selected] : [];
  const orders = [...typed, ...picked];
  const finishThisTurn = async () => {
    if (game.state.turn === turn && game.yourTurn)
      await game.finish().catch((error) => menu._onRefusal(error, turn));
  };
  if (orders.length + menu.path.length === 0) return finishThisTurn();
  const together = game.state.mode === "simultaneous";
  const steps = [...menu.path, ...picked].map(({ label }) => bare(label)).join(" › ");
  async function give() {
    for (const offer of orders) {
      if (game.state.turn === turn) await menu.choose(offer);
      if (menu._sent !== offer) return;
    }
    if (together) await finishThisTurn();
  }
  /** @param {() => void} close */
  const draw = (close) => [
    typed.map(({ label }) => h("p", {}, `You have typed: ${label}.`)),
    (picked.length > 0 || typed.length === 0) && h("p", {}, `You have picked: ${steps}.`),
    orders.length > 0 &&
      button(together ? "Give it, and finish" : "Give it", () => (close(), give()), "primary"),
    button("Go on without it", () => (close(), finishThisTurn())),
  ];
  dialog("You have not given your order", draw, thisTurn(game));
}

/**
 * @param {import("./connection.js").Connection} connection
 * @param {Game} game @param {Menu} menu @param {import("./stage.js").Stage} stage
 * @param {import("./playback.js").Playback} show @param {{isOpen: boolean}} replay
 */
export function controls(connection, game, menu, stage, show, replay) {
  const line = h("p.headline", { role: "status" });
  const lesser = h("div.lesser");
  const mayFinish = () =>
    game.yourTurn && !show.playing && !replay.isOpen && game.state.may_finish !== false;
  const main = h("button.finish", {
    type: "button",
    "data-key": "finish",
    onclick: () => mayFinish() && finish(game, menu, stage.view),
  });
  const element = h("div.controls", {}, line, lesser, main);
  /** In a game that never lets one finish, the button is not shown at all. */
  let hasBeenOffered = false;

  function render() {
    const { state, me } = game;
    const isDiscreet = hidesTurn(connection, game);
    const text = show.playing ? "Playing…" : headline(game, isDiscreet);
    const together = state.mode === "simultaneous";
    const isIn = state.status === "running" && me?.alive && me.control === "player" && !isDiscreet;
    const mayUnfinish = isIn && together && !state.extra && me.awaited && me.finished;
    const label = state.extra ? "Pass" : together ? "Finish turn" : "End go";
    hasBeenOffered ||= mayFinish() || Boolean(mayUnfinish);
    element.classList.toggle("due", game.yourTurn && !show.playing && !isDiscreet);
    element.classList.toggle("revocable", Boolean(mayUnfinish) && !show.playing);
    element.classList.toggle("over", state.status === "over" && !show.playing);
    refill(line, text, () => text);
    refill(lesser, [show.playing, mayUnfinish], () =>
      show.playing
        ? button("Skip", () => show.skip(), "quiet")
        : mayUnfinish && button("Unfinish", () => game.finish(false), "quiet"),
    );
    refill(main, label, () => label);
    main.hidden = !hasBeenOffered || replay.isOpen || (!isIn && !show.playing);
    main.setAttribute("data-meaning", `finish ${state.turn}`);
    main.classList.toggle("primary", together && mayFinish());
    // Unlike "disabled", this lets it keep the keyboard's focus.
    main.setAttribute("aria-disabled", String(!mayFinish()));
  }
  return { element, render };
}
