// What a player can do between turns of play: sit down, start, resume, and play again.
import { button, confirm, dialog, h, refill } from "./dom.js";
import { codesOf, share } from "./share.js";
import { counted } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {[shown: unknown, label: string, deed: () => unknown, look?: string]} Step */

const MOST_SEATS_FOR_ONE = 8;

/** @param {string} hash */
const go = (hash) => void (location.hash = hash);

/** @param {Game} game @returns {Json[]} */
const people = ({ state }) => state.seats.filter((/** @type {Json} */ seat) => !seat.bot);

/** Its creator may cancel a game that nobody else is playing. @param {Connection} connection @param {Game} game */
export const mayCancel = ({ player }, game) =>
  game.state.creator === player &&
  (game.state.status === "waiting" ||
    (game.state.status === "running" && people(game).every(({ name }) => name === player)));

/** @param {Game} game */
export const cancel = (game) =>
  confirm("Cancel this game?", "It will be deleted, for everybody.", "Delete the game", () =>
    game.call("game.cancel").then(() => go("#/")),
  );

/** @param {Connection} connection @param {Game} game */
export function mayResume({ player }, { state, me }) {
  const isHostHere = state.seats.some(
    (/** @type {Json} */ seat) => seat.name === state.host && seat.online,
  );
  if (!state.paused || state.status !== "running" || !state.paused_by) return false;
  if (state.paused_by === "admin") return false;
  return state.host === player || (me?.alive && (state.paused_by === "players" || !isHostHere));
}

/** @param {Game} game */
function askToStart(game) {
  dialog("Start now?", (close) => {
    const start = (/** @type {boolean} */ bots) => game.call("game.start", { bots }).then(close);
    const { free, invited } = game.state;
    const empty = free + invited.length;
    return [
      h(
        "p",
        {},
        `There ${empty > 1 ? "are" : "is"} ${counted(empty, "free seat")}.`,
        invited.length > 0 && " Those who are invited may lose theirs.",
      ),
      button("Fill the free seats with bots", () => start(true), "primary"),
      button("Start with those who are here", () => start(false)),
      h("p.muted", {}, "Bots will still take any seats that the rules cannot do without."),
    ];
  });
}

/** @param {Connection} connection @param {Game} game @returns {Step[]} */
function beforeTheGame(connection, game) {
  const { state, me } = game;
  const { player, info } = connection;
  const isAlone = state.creator === player && me && people(game).length === 1;
  const takesGuests = info.guests && !state.locked && !state.rated && state.invited.length === 0;
  return [
    [
      !state.starts_at &&
        state.seats.length > 0 &&
        [state.starter, state.invited.length === 0 && state.host].includes(player),
      "Start now",
      () => askToStart(game),
      "primary",
    ],
    [
      me || !state.invited.includes(player),
      "Invite",
      () => share(game.id, state.locked, codesOf(connection, game)),
    ],
    [
      isAlone && takesGuests && state.free > 0 && state.free < MOST_SEATS_FOR_ONE,
      "Play all seats",
      () => go(`#/all/${game.id}`),
      "quiet",
    ],
    [me, "Leave", () => game.leave().then(() => go("#/")), "quiet"],
    [mayCancel(connection, game), "Cancel game", () => cancel(game), "quiet"],
  ];
}

/** @param {Connection} connection @param {Game} game @param {string} verb @returns {Step[]} */
function afterTheGame({ player }, game, verb) {
  const { state, me } = game;
  const open = state.proposals.find((/** @type {Json} */ { kind }) => kind === "rematch");
  const isSolo = people(game).length === 1;
  const mayAsk =
    me?.name === player &&
    state.made_by === "anybody" &&
    !state.rematch &&
    !open?.yes.includes(state.seat);
  return [
    [
      state.successor,
      isSolo ? "Play again" : "Play again, with anybody",
      () => go(`#/join/${state.successor}`),
      open ? "" : "primary",
    ],
    [state.rematch, "Go to the rematch", () => go(`#/${verb}/${state.rematch}`), "primary"],
    [
      mayAsk && !(isSolo && state.successor),
      isSolo ? "Try again" : open ? "Accept the rematch" : "Rematch",
      () => game.call("game.propose", { kind: "rematch" }),
      state.successor && !open ? "" : "primary",
    ],
    [state.turn > 0, "Replay", () => go(`#/replay/${game.id}`)],
    [true, "Back to the lobby", () => go("#/"), "quiet"],
  ];
}

/** @param {Connection} connection @param {Game} game @param {{playing: boolean}} show @param {string} verb of the page's address */
export function nextSteps(connection, game, show, verb) {
  const element = h("div.row.next");
  let rematch = game.state.rematch;

  /** @returns {Step[]} */
  function steps() {
    const { state, me } = game;
    const isInvited = !me && state.invited.includes(connection.player);
    return [
      [
        !me && (state.free > 0 || isInvited),
        "Take a seat",
        () => connection.follow(game.id, { join: true }),
        "primary",
      ],
      [isInvited, "Decline", () => game.call("game.decline").then(() => go("#/"))],
      ...(state.status === "waiting" ? beforeTheGame(connection, game) : []),
      ...(state.status === "over" ? afterTheGame(connection, game, verb) : []),
      [
        state.status === "running" && me?.alive && me.control === "ruleset",
        "Take over",
        () => game.call("game.autopilot", { on: false }),
        "primary",
      ],
    ];
  }

  function render() {
    const isEnding = show.playing && game.state.status === "over";
    const shown = isEnding || verb === "screen" ? [] : steps().filter(([when]) => when);
    if (game.state.rematch && !rematch && game.me) go(`#/${verb}/${game.state.rematch}`);
    rematch = game.state.rematch;
    refill(
      element,
      shown.map(([, label, , look]) => [label, look]),
      () => shown.map(([, label, deed, look]) => button(label, deed, look)),
    );
  }
  return { element, render };
}
