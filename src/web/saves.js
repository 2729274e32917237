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
      `Let ${game.state.creator} save this game, and put it back to a save once`,
    ),
  );
}

/** @param {Game} game */
export async function showSaves(game) {
  if (!game.state.you_are_creator) return askConsent(game);
  /** @type {import("./connection.js").Json[]} */
  const saves = (await game.call("game.saves")).saves;
  saves.sort((a, b) => b.at - a.at);

  dialog("Saves", (close) => {
    /** @param {string} name */
    async function write(name) {
      await game.call("game.save", { name });
      toast(`Saved as ${name}.`);
      close();
    }
    /** @param {Record<string, string>} values */
    function save(values) {
      const name = values.name.normalize().trim().replace(/\s+/g, " ");
      const old = saves.find((one) => one.name === name);
      if (!old) return write(name);
      const detail = `The save from turn ${old.turn} will be lost.`;
      return confirm(`Replace ${name}?`, detail, "Replace", () => write(name));
    }
    /** @param {string} name */
    const remove = (name) =>
      confirm(`Delete ${name}?`, "It cannot be brought back.", "Delete", () =>
        game.call("game.delete_save", { name }).then(close),
      );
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
            value: `Turn ${game.state.turn}`,
          }),
          h("button.primary", {}, "Save"),
        ),
      saves.length === 0 && h("p.muted", {}, "There are no saves yet."),
      h(
        "ul.saves",
        {},
        saves.map(({ name, turn, at }) =>
          h(
            "li.row",
            {},
            h(
              "span",
              {},
              h("b", {}, h("bdi", {}, name)),
              h("small", {}, `turn ${turn} · ${localTime(at)}`),
            ),
            button("Load", () => load(name)),
            button("Delete", () => remove(name), "quiet"),
          ),
        ),
      ),
    ];
  });
}
