// A forgotten password, and the pages that mail links to. None acts before its button is pressed,
// since a mail filter may open a link.
import { password } from "./account.js";
import { field, form, h } from "./dom.js";
import { notice } from "./entrance.js";

/** @typedef {import("./app.js").Page} Page */

/** @param {Page} page @param {string} title @param {import("./dom.js").Child} body */
const show = (page, title, body) => void (page.signal.aborted || notice(page, title, body));

/** @param {Page} page @param {string} title @param {string} text */
const tell = (page, title, text) => show(page, title, h("p", { role: "status" }, text));

/** @param {Page} page */
export function showForgot(page) {
  /** @param {Record<string, string>} values */
  async function send(values) {
    await page.connection.call("auth.forgot", values);
    tell(
      page,
      "Look in your mail",
      "If that account has a confirmed address, a link is on its way there. It works for an hour.",
    );
  }
  show(
    page,
    "Forgot your password?",
    form(
      send,
      field("Your name or mail address", {
        name: "name",
        required: true,
        autocomplete: "username",
      }),
      h("button.primary", {}, "Mail me a link"),
    ),
  );
}

/** @param {Page} page @param {string} code */
export function showReset(page, code) {
  const { connection } = page;
  /** @param {Record<string, string>} values */
  async function reset(values) {
    const { player } = await connection.call("auth.reset", { code, ...values });
    // Whoever else is signed in here stays so: a guest could not come back.
    if (connection.player && connection.player !== player)
      return tell(page, "The password is changed", `${player} can sign in with it now.`);
    try {
      await connection.signIn("login", { name: player, ...values });
    } finally {
      location.replace("#/");
    }
  }
  show(
    page,
    "Choose a new password",
    form(
      reset,
      password("New password", "password", true),
      h("button.primary", {}, "Set the password"),
    ),
  );
}

/** @param {Page} page @param {string} code */
export function showConfirm(page, code) {
  async function confirm() {
    const { player } = await page.connection.call("auth.confirm", { code });
    tell(
      page,
      "The address is confirmed",
      `Mail for ${player} goes there now. Choose which in Settings, under your name in the lobby.`,
    );
  }
  show(
    page,
    "Confirm your address",
    form(
      confirm,
      h("p", {}, "Confirm it only if you asked for mail about your games."),
      h("button.primary", {}, "Confirm"),
    ),
  );
}

/** @param {Page} page @param {string} code */
export function showUnsubscribe(page, code) {
  async function unsubscribe() {
    await page.connection.call("auth.unsubscribe", { code });
    tell(
      page,
      "You are unsubscribed",
      "To get mail again, go to Settings, under your name in the lobby.",
    );
  }
  show(
    page,
    "Stop the mail?",
    form(
      unsubscribe,
      h("p", {}, "You will get no more mail about games. You can still reset a password by mail."),
      h("button.primary", {}, "Unsubscribe"),
    ),
  );
}
