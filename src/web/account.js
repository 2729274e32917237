// Signing in, and looking after one's name.
import { button, confirm, dialog, field, fill, form, h, toast } from "./dom.js";

/** @typedef {import("./connection.js").Connection} Connection */

const WAYS = { guest: "Play as a guest", login: "Sign in", register: "New account" };

/** @type {Record<string, string>} */
const ENDINGS = {
  logout: "You have signed out in another tab.",
  password: "Your password was changed, so this device was signed out.",
  unknown: "This device was signed out: its sign-in has run out, or your password was changed.",
  ban: "An admin has banned you. If that is lifted, reload this page to be back.",
};

/** @param {string} label @param {string} name @param {boolean} fresh */
const password = (label, name, fresh) =>
  field(label, {
    name,
    type: "password",
    required: true,
    minlength: fresh && 8,
    autocomplete: fresh ? "new-password" : "current-password",
  });

/** @param {Connection} connection */
export function signInPage(connection) {
  const { name, guests, registration } = connection.info;
  const ways = /** @type {(keyof WAYS)[]} */ (
    [guests && "guest", "login", registration && "register"].filter(Boolean)
  );
  const card = h("div.card");

  /** @param {keyof WAYS} way */
  function show(way) {
    /** @param {Record<string, string>} values */
    async function signIn(values) {
      await connection._shareSignIn().catch(() => {});
      if (connection.player) return;
      await connection.signIn(way, values).catch((error) => {
        throw error.reason === "conflict"
          ? new Error("Somebody has that name already. Choose another.")
          : error;
      });
    }
    fill(
      card,
      form(
        signIn,
        field("Your name", {
          name: "name",
          value: card.querySelector("input")?.value,
          required: true,
          maxlength: 32,
          autocomplete: "username",
          autofocus: true,
        }),
        way !== "guest" && password("Password", "password", way === "register"),
        h(
          "button.primary",
          {},
          { guest: "Play", login: "Sign in", register: "Create the account" }[way],
        ),
      ),
      h(
        "p.row",
        {},
        ways
          .filter((other) => other !== way)
          .map((other) => button(WAYS[other], () => show(other), "quiet")),
      ),
    );
    card.querySelector("input")?.focus();
  }

  show(ways[0]);
  return h(
    "main.welcome",
    {},
    h("img", { src: "icon.svg", alt: "", width: 72, height: 72 }),
    h("h1", {}, name),
    connection._endedBy && h("p.ended", { role: "alert" }, ENDINGS[connection._endedBy]),
    card,
  );
}

/** @param {Connection} connection */
export async function showAccount(connection) {
  const name = connection.player ?? "";
  const { guest } = await connection.call("auth.status");
  const signOut = () => connection.signOut();

  dialog(name, (close) => {
    /** @param {Record<string, string>} values */
    async function save(values) {
      await (guest
        ? connection.signIn("register", { name, ...values })
        : connection.call("auth.password", values));
      toast(guest ? "The name is yours now, on any device." : "The password is changed.");
      close();
    }
    if (!guest) {
      return [
        form(
          save,
          password("Current password", "old", false),
          password("New password", "new", true),
          h("button", {}, "Change the password"),
        ),
        button("Sign out", signOut),
      ];
    }
    return [
      h("p", {}, "You are a guest: only this browser can play your seats."),
      connection.info.registration &&
        form(
          save,
          password("Password", "password", true),
          h("button.primary", {}, "Keep this name"),
        ),
      button("Sign out", () =>
        confirm(
          "Sign out?",
          "A guest cannot sign in again, so your seats will be lost.",
          "Sign out for good",
          signOut,
        ),
      ),
    ];
  });
}
