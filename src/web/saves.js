// Named saves, which a game's creator makes and loads if the other players agree.
import { button, confirm, dialog, field, form, h, toast } from "./dom.js";
import { localTime } from "./words.js";

/** @typedef {import("./connection.js").Game} Game */

/** @param {Game} game */
function askConsent(game) {
  const onchange = (/** @type {Event} */ { target }) =>
    game.call("game.agree", { on: /** @type {HTMLInputElement} */ (target).checked }).catch(toast);
  dialog("Saves", () =>
    h(
      "label.row",
      {},
      h("input", { type: "checkbox", checked: game.me?.agrees, onchange }),
      `Let ${game.state.creator} save this game, and put it back to a save`,
    ),
  );
}

/** @param {Game} game @param {boolean} creator */
export async function showSaves(game, creator) {
  if (!creator) return askConsent(game);
  const { saves } = await game.call("game.saves");

  dialog("Saves", (close) => {
    /** @param {Record<string, string>} values */
    async function save({ name }) {
      const saved = await game.call("game.save", { name: name.trim().replace(/\s+/g, "-") });
      toast(`Saved as ${saved.name}.`);
      close();
    }
    /** @param {string} name */
    const load = (name) =>
      confirm(`Load ${name}?`, "Whatever has happened since will be undone.", "Load", () =>
        game.call("game.load", { name }).then(close),
      );
    return [
      game.state.status === "running" &&
        form(
          save,
          field("Name", {
            name: "name",
            required: true,
            maxlength: 64,
            value: `turn-${game.state.turn}`,
          }),
          h("button.primary", {}, "Save"),
        ),
      saves.length === 0 && h("p.muted", {}, "There are no saves yet."),
      h(
        "ul.saves",
        {},
        saves.map((/** @type {import("./connection.js").Json} */ { name, turn, at }) =>
          h(
            "li.row",
            {},
            h("span", {}, h("b", {}, name), h("small", {}, `turn ${turn} · ${localTime(at)}`)),
            button("Load", () => load(name)),
          ),
        ),
      ),
    ];
  });
}
