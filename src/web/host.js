// What a game's host can do, and naming a stand-in. Fetched only when it is asked for.
import { retryKey } from "./connection.js";
import { button, confirm, dialog, durationField, durationOf, field, form, h } from "./dom.js";
import { mayResume } from "./next.js";
import { pendingSeats, thisStatus, thisTurn } from "./standpoint.js";
import { names } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */
/** @typedef {import("./connection.js").Json} Json */

const MOST_RELIEVABLE = 20;

/** @param {Game} game */
function askToEndTurn(game) {
  const { turn } = game.state;
  const late = pendingSeats(game);
  const end = () => game.call("game.end_turn", { turn });
  if (late.length === 0) return end();
  confirm(
    `End turn ${turn} now?`,
    `${names(late)} ${late.length > 1 ? "have" : "has"} not finished, and will be treated as out of time. ` +
      "The rules then move for them or, in a game that can be lost on time, make them lose.",
    "End the turn",
    end,
    thisTurn(game),
  );
}

/** @param {Game} game */
export function showHostTools(game) {
  const { status, paused, left, seats } = game.state;
  /** @type {Json[]} */
  const absent = seats.filter(
    (/** @type {Json} */ seat) => seat.alive && !seat.online && seat.control === "player",
  );
  /** @param {() => void} close */
  function draw(close) {
    /** @param {string} label @param {string} method @param {object} [params] */
    const order = (label, method, params) =>
      button(label, () => game.call(method, params).then(close));
    if (status === "waiting")
      return [
        order("Start with those who are here", "game.start"),
        order("Fill the free seats with bots", "game.start", { bots: true }),
      ];
    if (paused && !mayResume(game))
      return h("p", {}, "An admin has paused this game, and must resume it.");
    return [
      h(
        "p.row",
        {},
        paused ? order("Resume", "game.resume") : order("Pause", "game.pause"),
        button("End the turn…", () => (close(), askToEndTurn(game))),
      ),
      left !== null &&
        form(
          (values) =>
            game.call("game.extend", { by: durationOf(values, "by"), key: retryKey() }).then(close),
          durationField("More time", "by", 2, "m"),
          h("button", {}, "Extend"),
        ),
      ...absent
        .slice(0, MOST_RELIEVABLE)
        .map(({ seat, name }) => order(`Let a bot play for ${name}`, "game.relieve", { seat })),
    ];
  }
  dialog("Host", draw, thisStatus(game));
}

/** @param {Game} game */
export function showStandIn(game) {
  const named = game.me?.stand_in;
  dialog(
    "Stand-in",
    (close) => {
      /** @param {string | null} name */
      const name = (name) => game.call("game.stand_in", { player: name }).then(close);
      if (named)
        return [
          h("p", {}, `${named} can play this seat.`),
          button(game.me?.yours ? "Dismiss them" : "Step down", () => name(null)),
        ];
      return form(
        (values) => name(values.player),
        h(
          "p",
          {},
          "A stand-in sees all that you see, and can play your seat until you dismiss them.",
        ),
        field("Their name", { name: "player", required: true }),
        h("button.primary", {}, "Name them"),
      );
    },
    thisStatus(game),
  );
}
