// Reporting a line of chat, and blocking who wrote it. Fetched only when it is asked for.
import { blockAuthor } from "./blocks.js";
import { button, dialog, field, form, h, toast } from "./dom.js";

/**
 * @param {import("./connection.js").Game} game
 * @param {import("./connection.js").GameEvent} line @param {() => unknown} onBlocked
 */
export function askToReport(game, line, onBlocked) {
  const { seq, name, text } = line;
  dialog("Report this line", (close) => {
    /** @param {Record<string, string>} values */
    async function report({ reason }) {
      await game.call("game.report", { seq, reason: reason.trim() || null });
      close();
      toast("The moderators have your report.");
    }
    async function blockWriter() {
      const player = await blockAuthor(game, line);
      close();
      toast(`${player} is blocked. You can undo that in Settings.`);
      onBlocked();
    }
    return [
      h("blockquote", {}, h("b", {}, h("bdi", {}, name)), ": ", h("bdi", {}, text)),
      form(
        report,
        field("What is wrong with it (optional)", {
          name: "reason",
          maxlength: 500,
          autocomplete: "off",
        }),
        h("p.muted", {}, "A moderator will read the line, even a private one, and see your name."),
        h("button.primary", {}, "Send the report"),
      ),
      button("Block this player", blockWriter),
    ];
  });
}
