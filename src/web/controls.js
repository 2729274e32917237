// The line that says how things stand, and the button that ends one's turn, which never moves.
import { button, dialog, h, refill, toast } from "./dom.js";
import { verdict } from "./results.js";
import { bare, counted, localTime, names } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./menu.js").Menu} Menu */

/** @param {Game} game */
function headline(game) {
  const { state, me, yourTurn } = game;
  /** @type {Json[]} */
  const seats = state.seats;
  const pending = seats.filter((seat) => seat.awaited && !seat.finished);
  const waiting = pending.length > 0 ? `Waiting for ${names(pending)}.` : "";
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
  if (me.control === "ruleset") return `A bot is playing for you. ${waiting}`;
  if (yourTurn)
    return state.mode === "sequential" || state.extra
      ? "Your turn."
      : "Your turn: give your orders.";
  return `${me.finished && state.mode === "simultaneous" ? "You have finished. " : ""}${waiting || "Waiting."}`;
}

/** An order that is picked and not yet given is not dropped without a word. @param {Game} game @param {Menu} menu */
async function finish(game, menu) {
  const { turn } = game.state;
  const picked = menu._selected ?? menu.path.at(-1);
  const finishThisTurn = () => game.state.turn === turn && game.yourTurn && game.finish();
  if (!picked) return void (await game.finish());
  const together = game.state.mode === "simultaneous";
  const steps = [...menu.path, ...(picked.complete ? [picked] : [])];
  async function give(/** @type {import("./menu.js").Offer} */ offer) {
    if (game.state.turn === turn) await menu.choose(offer);
    if (together && menu._sent === offer) await finishThisTurn();
  }
  dialog("You have not given your order", (close) => [
    h("p", {}, `You have picked: ${steps.map(({ label }) => bare(label)).join(" › ")}.`),
    picked.complete &&
      button(
        together ? "Give it, and finish" : "Give it",
        () => (close(), give(picked)),
        "primary",
      ),
    button("Go on without it", () => (close(), finishThisTurn())),
  ]);
}

/** @param {Game} game @param {Menu} menu @param {{playing: boolean, skip: () => void}} show */
export function controls(game, menu, show) {
  const line = h("p.headline", { role: "status" });
  const lesser = h("div.lesser");
  const mayFinish = () => game.yourTurn && !show.playing && game.state.may_finish !== false;
  const main = h("button.finish", {
    type: "button",
    "data-key": "finish",
    onclick: () => mayFinish() && finish(game, menu).catch(toast),
  });
  const element = h("div.controls", {}, line, lesser, main);
  /** In a game that never lets one finish, the button is not shown at all. */
  let hasBeenOffered = false;

  function render() {
    const { state, me } = game;
    const text = show.playing ? "Playing…" : headline(game);
    const together = state.mode === "simultaneous";
    const isIn = state.status === "running" && me?.alive && me.control === "player";
    const mayUnfinish = isIn && together && !state.extra && me.awaited && me.finished;
    const label = state.extra ? "Pass" : together ? "Finish turn" : "End go";
    hasBeenOffered ||= mayFinish() || Boolean(mayUnfinish);
    element.classList.toggle("due", game.yourTurn && !show.playing);
    element.classList.toggle("over", state.status === "over" && !show.playing);
    refill(line, text, () => text);
    refill(lesser, [show.playing, mayUnfinish], () =>
      show.playing
        ? button("Skip", show.skip, "quiet")
        : mayUnfinish && button("Unfinish", () => game.finish(false), "quiet"),
    );
    refill(main, label, () => label);
    main.hidden = !isIn && !show.playing;
    main.classList.toggle("unused", !hasBeenOffered || !isIn);
    main.classList.toggle("primary", together && mayFinish());
    // Unlike "disabled", this lets it keep the keyboard's focus.
    main.setAttribute("aria-disabled", String(!mayFinish()));
  }
  return { element, render };
}
