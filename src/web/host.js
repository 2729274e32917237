// What a game's host can do, and naming a stand-in. Fetched only when it is asked for.
import { button, dialog, field, form, h } from "./dom.js";
import { mayResume } from "./next.js";

/** @typedef {import("./connection.js").Game} Game */

/** @param {import("./connection.js").Connection} connection @param {Game} game */
export function showHostTools(connection, game) {
  const { status, paused, left, turn, seats } = game.state;
  const absent = seats.filter(
    (/** @type {import("./connection.js").Json} */ seat) =>
      seat.alive && !seat.online && seat.control === "player",
  );
  dialog("Host", (close) => {
    /** @param {string} label @param {string} method @param {object} [params] */
    const order = (label, method, params) =>
      button(label, () => game.call(method, params).then(close));
    if (status === "waiting")
      return [
        order("Start with those who are here", "game.start"),
        order("Fill the free seats with bots", "game.start", { bots: true }),
      ];
    if (paused && !mayResume(connection, game))
      return h("p", {}, "An admin has paused this game, and must resume it.");
    return [
      h(
        "p.row",
        {},
        paused ? order("Resume", "game.resume") : order("Pause", "game.pause"),
        order("End the turn now", "game.end_turn", { turn }),
      ),
      left !== null &&
        form(
          ({ by }) => game.call("game.extend", { by }).then(close),
          field("More time, such as 90s, 10m or 1d", { name: "by", value: "2m", required: true }),
          h("button", {}, "Extend"),
        ),
      ...absent
        .slice(0, 20)
        .map((/** @type {import("./connection.js").Json} */ { seat, name }) =>
          order(`Let a bot play for ${name}`, "game.relieve", { seat }),
        ),
    ];
  });
}

/** @param {Game} game @param {string | null} player */
export function showStandIn(game, player) {
  const named = game.me?.stand_in;
  dialog("Stand-in", (close) => {
    /** @param {string | null} name */
    const name = (name) => game.call("game.stand_in", { player: name }).then(close);
    if (named)
      return [
        h("p", {}, `${named} can play this seat.`),
        button(named === player ? "Step down" : "Dismiss them", () => name(null)),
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
  });
}
