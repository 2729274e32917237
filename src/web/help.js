// How to play: the rules' own words, and how the page works.
import { clearToast, dialog, h, toast } from "./dom.js";

/** @typedef {import("./connection.js").Game} Game */

/** @param {Game} game */
function showHelp({ state }) {
  /** @type {string} */
  const help = state.help ?? "This game has come without its rules.";
  // A line that begins with a small letter goes on with the sentence before it.
  const lines = help.split(/\n(?!\p{Ll})/u);
  dialog("How to play", () =>
    h(
      "div.prose",
      { tabindex: 0, autofocus: true },
      lines.filter((line) => line.trim()).map((line) => h("p", {}, line)),
      h("h3", {}, "On this page"),
      h(
        "p",
        {},
        state.mode === "simultaneous"
          ? "Everybody gives orders at once. Give yours, and then press “Finish turn”."
          : "Players go one at a time. When it is your turn, choose what to do.",
      ),
      h(
        "p",
        {},
        "Point at an action to see what it would do. If a tap only selects it, tap it again or press “Confirm”.",
      ),
    ),
  );
}

/** It stands out until the player has read it once for this ruleset. @param {import("./connection.js").Connection} connection @param {Game} game */
export function helpButton(connection, game) {
  const key = `help ${game.state.ruleset}`;
  const known = connection._recall(key);
  function onclick() {
    connection._remember(key, "read");
    element.classList.remove("fresh");
    showHelp(game);
  }
  const element = h(
    "button.quiet.help",
    { type: "button", onclick, class: known !== "read" && "fresh", "aria-label": "How to play" },
    "?",
    h("span.wide", {}, " How to play"),
  );
  if (!known) {
    connection._remember(key, "offered");
    toast("New here? Press ? for the rules.");
    addEventListener("pointerdown", clearToast, { once: true });
  }
  return element;
}
