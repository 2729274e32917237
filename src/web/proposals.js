// Making proposals, and voting on them.
import { button, confirm, dialog, durationField, durationOf, form, h, refill } from "./dom.js";
import { mayResume } from "./next.js";
import { isPlaying, seatAt, thisStatus } from "./standpoint.js";
import { duration, names } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */

const MOST_REMOVABLE = 10;

/** @type {Record<string, [button: string, wish: string]>} */
const KINDS = {
  draw: ["Offer a draw", "a draw"],
  pause: ["Ask for a pause", "a pause"],
  extend: ["Ask for more time", "more time"],
  undo: ["Take back my last action", "taking back an action"],
  abort: ["Call the game off", "calling the game off"],
  rematch: ["Rematch", "a rematch"],
};

/** @param {Json} state @param {number} seat */
const nameOf = (state, seat) => seatAt(state, seat)?.name;

/** @param {Json} state @param {Json} proposal */
function wishOf(state, { kind, ms, target, turn }) {
  if (ms) return `${duration(ms)} more`;
  if (target) return `going on without ${target === state.seat ? "you" : nameOf(state, target)}`;
  const wish = KINDS[kind]?.[1] ?? kind;
  return turn && turn < state.turn ? `${wish}, back to turn ${turn}` : wish;
}

/** "Ann proposes a draw". @param {Game} game @param {Json} proposal */
export function describeProposal({ state }, proposal) {
  const who =
    proposal.seat === state.seat ? "You propose" : `${nameOf(state, proposal.seat)} proposes`;
  return `${who} ${wishOf(state, proposal)}`;
}

/** The other seats that a turn without a deadline is waiting for. @param {Json} state @returns {Json[]} */
const removable = ({ seats, seat, left, paused, remove_after: after }) =>
  left === null && !paused && after
    ? seats
        .filter((/** @type {Json} */ one) => one.awaited && !one.finished && one.seat !== seat)
        .slice(0, MOST_REMOVABLE)
    : [];

/** The kinds that the server would take from this player now. @param {Game} game */
export function proposable({ state, me }) {
  if (state.status !== "running" || !me || !isPlaying(me)) return [];
  const hasOthers = state.seats.some(
    (/** @type {Json} */ one) => one !== me && one.alive && !one.away && one.control === "player",
  );
  const isClosed = state.creator !== null || state.free === 0;
  const isOwner = me.yours;
  const allowed = {
    draw: isClosed && isOwner && hasOthers,
    pause: hasOthers && !state.paused,
    undo: !state.secret && isOwner && !state.rated && state.free + state.kept === 0,
    abort: isClosed && isOwner,
    extend: isClosed && hasOthers && state.left !== null,
    remove: isOwner && !state.secret && removable(state).length > 0,
  };
  return Object.entries(allowed).flatMap(([kind, may]) =>
    may && state.may_propose.includes(kind) ? kind : [],
  );
}

/** With nobody to ask, these happen at once. @type {Record<string, [question: string, detail: string, verb: string]>} */
const WARNINGS = {
  undo: [
    "Take back your last action?",
    "The game goes back to just before it. Whatever anybody has done since is taken back too, and any dice are rolled anew.",
    "Take it back",
  ],
  abort: ["Call the game off?", "It ends with no result, and cannot be played on.", "Call it off"],
};

/** @param {Game} game @param {string} kind one that has a warning */
function askToPropose(game, kind) {
  const [question, detail, verb] = WARNINGS[kind];
  const hasOthers = game.state.seats.some(
    (/** @type {Json} */ one) => !one.bot && !one.resigned && !one.yours,
  );
  const when = hasOthers ? "The other players must agree first." : "That happens at once.";
  confirm(
    question,
    `${detail} ${when}`,
    verb,
    () => game.call("game.propose", { kind }),
    thisStatus(game),
  );
}

/** @param {Game} game */
export function showProposals(game) {
  dialog(
    "Propose",
    (close) => {
      /** @param {string} kind @param {object} [more] */
      const propose = (kind, more) => game.call("game.propose", { kind, ...more }).then(close);
      /** @param {string} kind */
      function control(kind) {
        if (kind === "remove")
          return [
            ...removable(game.state).map(({ seat, name }) =>
              button(`Go on without ${name}`, () => propose(kind, { seat })),
            ),
            h(
              "p.muted",
              {},
              `That is for a player who has kept a turn waiting for ${duration(game.state.remove_after)}.`,
            ),
          ];
        if (WARNINGS[kind])
          return button(KINDS[kind][0], () => (close(), askToPropose(game, kind)));
        if (kind !== "extend") return button(KINDS[kind][0], () => propose(kind));
        return form(
          (values) => propose(kind, { by: durationOf(values, "by") }),
          durationField("More time", "by", 2, "m"),
          h("button", {}, KINDS[kind][0]),
        );
      }
      return [
        h("p.muted", {}, "It happens once the other players agree. The clock runs meanwhile."),
        proposable(game).flatMap(control),
      ];
    },
    thisStatus(game),
  );
}

/** The open proposals, and the end of a pause. @param {Game} game */
export function proposalList(game) {
  const element = h("section.card.proposals", { "aria-label": "Proposals" });

  /** @param {Json} open */
  function row(open) {
    const { seat, seats } = game.state;
    /** @param {string} label @param {boolean} yes */
    const vote = (label, yes) =>
      button(
        label,
        () => game.call("game.vote", { proposal: open.proposal, yes }),
        yes ? "primary" : "",
        { "data-meaning": `${label} ${open.proposal}` },
      );
    const waiting = seats.filter((/** @type {Json} */ one) => open.waiting.includes(one.seat));
    return h(
      "div",
      {},
      h("p", {}, h("b", {}, `${describeProposal(game, open)}.`), ` Waiting for ${names(waiting)}.`),
      open.kind === "undo" && h("p", {}, "Whatever anybody has done since is taken back too."),
      open.reveals && h("p", {}, "Something that was hidden may have been seen since then."),
      open.target === seat && h("p", {}, "Finish your turn to stay in the game."),
      h(
        "p.row",
        {},
        open.waiting.includes(seat) && [vote("Agree", true), vote("Decline", false)],
        open.seat === seat && vote("Withdraw", false),
      ),
    );
  }

  function render() {
    const { proposals, seat } = game.state;
    const resumes = mayResume(game);
    element.hidden = proposals.length === 0 && !resumes;
    refill(element, [proposals, seat, resumes], () => [
      resumes && button("Resume the game", () => game.call("game.resume"), "primary"),
      proposals.map(row),
    ]);
  }
  return { element, render, focus: () => element.querySelector("button")?.focus() };
}
