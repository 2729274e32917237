// What a player can do between turns of play: sit down, start, resume, and play again.
import { addressOf, button, confirm, dialog, h, refill } from "./dom.js";
import { seekLabel } from "./presets.js";
import { askForSetup } from "./setup.js";
import { share } from "./share.js";
import { isHost, isPlaying, seatAt, thisStatus } from "./standpoint.js";
import { counted } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./replay.js").Replay} Replay */
/** @typedef {[shown: unknown, label: string, deed: () => unknown, look?: string]} Step */

const MOST_SEATS_FOR_ONE = 8;

/** @param {string} hash */
const go = (hash) => void (location.hash = hash);

/** @param {Game} game @returns {Json[]} */
const people = ({ state }) => state.seats.filter((/** @type {Json} */ seat) => !seat.bot);

/** Its creator may cancel a game that nobody else is playing. @param {Game} game */
export const mayCancel = (game) =>
  game.state.you_are_creator &&
  (game.state.status === "waiting" ||
    (game.state.status === "running" && people(game).every(({ yours }) => yours)));

/** @param {Game} game */
export const cancel = (game) =>
  confirm(
    "Cancel this game?",
    "It will be deleted, for everybody.",
    "Delete the game",
    () => game.call("game.cancel").then(() => go("#/")),
    thisStatus(game),
  );

/** @param {Game} game */
export function mayResume(game) {
  const { state, me } = game;
  const isHostHere = seatAt(state, state.host_seat)?.online;
  if (!state.paused || state.status !== "running" || !state.paused_by) return false;
  if (state.paused_by === "admin") return false;
  return isHost(game) || (isPlaying(me) && (state.paused_by === "players" || !isHostHere));
}

/** @param {Game} game */
function askToStart(game) {
  dialog(
    "Start now?",
    (close) => {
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
    },
    thisStatus(game),
  );
}

/** @param {Connection} connection @param {Game} game @returns {Step[]} */
function beforeTheGame(connection, game) {
  const { state, me } = game;
  const { info } = connection;
  const isAlone = state.you_are_creator && me && people(game).length === 1;
  const takesGuests = info.guests && !state.locked && !state.rated && state.invited.length === 0;
  return [
    [
      !state.starts_at &&
        state.seats.length > 0 &&
        (state.you_are_starter || (state.invited.length === 0 && isHost(game))),
      "Start now",
      () => askToStart(game),
      "primary",
    ],
    [me || !state.you_are_invited, "Invite", () => share(connection, game.id)],
    [
      isAlone && takesGuests && state.free > 0 && state.free < MOST_SEATS_FOR_ONE,
      "Play all seats",
      () => go(`#/all/${game.id}`),
      "quiet",
    ],
    [me, "Leave", () => game.leave().then(() => go("#/")), "quiet"],
    [mayCancel(game), "Cancel game", () => cancel(game), "quiet"],
  ];
}

/** @param {Connection} connection @param {Game} game @param {Replay} replay @param {string} verb @returns {Step[]} */
function afterTheGame({ info }, game, replay, verb) {
  const { state, me } = game;
  const preset = info.presets.find((/** @type {Json} */ { name }) => name === state.preset);
  const maySeek =
    me?.yours &&
    !state.tournament &&
    preset &&
    seekLabel(preset) &&
    (preset.rated || state.made_by === "match");
  const open = state.proposals.find((/** @type {Json} */ { kind }) => kind === "rematch");
  const isSolo = people(game).length === 1;
  const mayAsk =
    me?.yours &&
    state.may_propose.includes("rematch") &&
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
    [
      state.tournament,
      "Back to the tournament",
      () => go(addressOf("tournament", state.tournament)),
      "primary",
    ],
    [maySeek, "Seek again", () => go(addressOf("seek", state.preset)), mayAsk ? "" : "primary"],
    [state.turn > 0 && !replay.isOpen, "Replay", () => replay.open()],
    [
      preset && (preset.rated || state.made_by !== "anybody"),
      "Standings",
      () => go(addressOf("standings", state.preset)),
      "quiet",
    ],
    [true, "Back to the lobby", () => go("#/"), "quiet"],
  ];
}

/** @param {Connection} connection @param {Game} game @param {import("./stage.js").Stage} stage @param {{playing: boolean}} show @param {Replay} replay @param {string} verb of the page's address */
export function nextSteps(connection, game, stage, show, replay, verb) {
  const element = h("div.row.next");
  let rematch = game.state.rematch;

  /** @returns {Step[]} */
  function steps() {
    const { state, me } = game;
    const isInvited = !me && state.you_are_invited;
    return [
      [replay.isOpen, "Back to the game", () => replay.close(), game.yourTurn ? "primary" : ""],
      [
        !me && (state.free > 0 || isInvited),
        "Take a seat",
        () => connection.follow(game.id, { join: true }),
        "primary",
      ],
      [isInvited, "Decline", () => game.call("game.decline").then(() => go("#/"))],
      ...(state.status === "waiting" ? beforeTheGame(connection, game) : []),
      [
        state.status === "waiting" &&
          state.takes_setup &&
          !stage.view.hidesSetup &&
          (me || state.free > 0 || isInvited),
        "Bring a setup",
        () => askForSetup(connection, game),
        "quiet",
      ],
      ...(state.status === "over" ? afterTheGame(connection, game, replay, verb) : []),
      [
        state.status === "running" && isPlaying(me) && me?.control === "ruleset",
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
