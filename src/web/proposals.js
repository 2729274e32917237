// Making proposals, and voting on them.
import { button, dialog, field, form, h, refill } from "./dom.js";
import { mayResume } from "./next.js";
import { duration, names } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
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
const nameOf = ({ seats }, seat) =>
  seats.find((/** @type {Json} */ one) => one.seat === seat)?.name;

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

/** The kinds that the server would take from this player now. @param {Connection} connection @param {Game} game */
export function proposable({ player }, { state, me }) {
  if (state.status !== "running" || !me?.alive) return [];
  const hasOthers = state.seats.some(
    (/** @type {Json} */ one) => one !== me && one.alive && !one.away && one.control === "player",
  );
  const isClosed = state.creator !== null || state.free === 0;
  const isOwner = me.name === player;
  const allowed = {
    draw: isClosed && isOwner && hasOthers,
    pause: hasOthers && !state.paused,
    undo: isOwner && !state.rated && state.free + state.kept === 0,
    abort: isClosed && isOwner,
    extend: isClosed && hasOthers && state.left !== null,
    remove: isOwner && removable(state).length > 0,
  };
  return Object.entries(allowed).flatMap(([kind, may]) => (may ? kind : []));
}

/** @param {Connection} connection @param {Game} game */
export function showProposals(connection, game) {
  dialog("Propose", (close) => {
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
      if (kind !== "extend") return button(KINDS[kind][0], () => propose(kind));
      return form(
        (values) => propose(kind, values),
        field("More time, such as 90s, 10m or 1d", { name: "by", value: "2m", required: true }),
        h("button", {}, KINDS[kind][0]),
      );
    }
    return [
      h("p.muted", {}, "It happens once the other players agree. The clock runs meanwhile."),
      proposable(connection, game).flatMap(control),
    ];
  });
}

/** The open proposals, and the end of a pause. @param {Connection} connection @param {Game} game */
export function proposalList(connection, game) {
  const element = h("section.card.proposals", { "aria-label": "Proposals" });

  /** @param {Json} open */
  function row(open) {
    const { seat, seats } = game.state;
    const vote = (/** @type {boolean} */ yes) =>
      game.call("game.vote", { proposal: open.proposal, yes });
    const waiting = seats.filter((/** @type {Json} */ one) => open.waiting.includes(one.seat));
    return h(
      "div",
      {},
      h("p", {}, h("b", {}, `${describeProposal(game, open)}.`), ` Waiting for ${names(waiting)}.`),
      open.reveals && h("p", {}, "Something that was hidden may have been seen since then."),
      open.target === seat && h("p", {}, "Finish your turn to stay in the game."),
      h(
        "p.row",
        {},
        open.waiting.includes(seat) && [
          button("Agree", () => vote(true), "primary"),
          button("Decline", () => vote(false)),
        ],
        open.seat === seat && button("Withdraw", () => vote(false)),
      ),
    );
  }

  function render() {
    const { proposals, seat } = game.state;
    const resumes = mayResume(connection, game);
    element.hidden = proposals.length === 0 && !resumes;
    refill(element, [proposals, seat, resumes], () => [
      resumes && button("Resume the game", () => game.call("game.resume"), "primary"),
      proposals.map(row),
    ]);
  }
  return { element, render };
}
