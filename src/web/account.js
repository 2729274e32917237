// Signing in, and looking after one's name.
import { addressOf, button, confirm, dialog, field, fill, form, h, toast } from "./dom.js";

/** @typedef {import("./connection.js").Connection} Connection */

const WAYS = { guest: "Play as a guest", login: "Sign in", register: "New account" };

/** @type {Record<string, string>} */
const ENDINGS = {
  logout: "You have signed out in another tab.",
  password: "Your password was changed, so this device was signed out.",
  unknown: "This device was signed out: its sign-in has run out, or your password was changed.",
  ban: "An admin has banned you. If that is lifted, reload this page to be back.",
  deleted: "Your account has been deleted.",
};

/** @param {string} label @param {string} name @param {boolean} fresh */
export const password = (label, name, fresh) =>
  field(label, {
    name,
    type: "password",
    required: true,
    minlength: fresh && 8,
    autocomplete: fresh ? "new-password" : "current-password",
  });

/** Says what a link leads to. @param {Connection} connection @param {{game: string, code: string}} link */
function invitationLine(connection, link) {
  const line = h("p.invited", { role: "status" });
  connection.call("game.invitation", link).then(
    ({ title, creator }) =>
      fill(
        line,
        creator ? [h("bdi", {}, creator), " invites you to "] : "You are invited to ",
        h("b", {}, h("bdi", {}, title)),
        ". Say who you are, to take your seat.",
      ),
    (error) => fill(line, error.message),
  );
  return line;
}

/** @param {Connection} connection @param {{game: string, code: string} | null} invitation */
export function signInPage(connection, invitation) {
  const { name, guests, registration, mail, motd } = connection.info;
  const ways = /** @type {(keyof WAYS)[]} */ (
    [guests && "guest", "login", registration && "register"].filter(Boolean)
  );
  const card = h("div.card");
  const hasAccount = connection._endedBy === "password" || connection._endedBy === "unknown";

  /** @param {keyof WAYS} way */
  function show(way) {
    /** @param {Record<string, string>} values */
    async function signIn(values) {
      await connection._shareSignIn().catch(() => {});
      if (connection.player) return;
      await connection.signIn(way, values).catch((error) => {
        throw error.reason === "conflict"
          ? new Error(
              "Somebody has that name already. If it is you, press Sign in. Otherwise choose another.",
            )
          : error;
      });
    }
    fill(
      card,
      form(
        signIn,
        field("Your name", {
          name: "name",
          value: card.querySelector("input")?.value ?? (hasAccount && connection._recall("name")),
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
        way === "login" &&
          mail &&
          h("a.button.quiet", { href: "#/forgot" }, "Forgot your password?"),
      ),
    );
    card.querySelector("input")?.focus();
  }

  // Whoever comes by an invitation is most likely new here.
  show(hasAccount ? "login" : invitation && !guests && registration ? "register" : ways[0]);
  return h(
    "main.welcome",
    {},
    h("img", { src: "icon.svg", alt: "", width: 72, height: 72 }),
    h("h1", {}, name),
    connection._endedBy && h("p.ended", { role: "alert" }, ENDINGS[connection._endedBy]),
    invitation && invitationLine(connection, invitation),
    card,
    motd && h("p.motd", {}, motd),
  );
}

/** @param {Connection} connection */
export async function showAccount(connection) {
  const name = connection.player ?? "";
  const { hash } = location;
  const { guest, admin, moderator } = await connection.call("auth.status");
  if (location.hash !== hash) return;
  const signOut = () => connection.signOut();
  const pages = h(
    "p.row",
    {},
    h("a.button", { href: addressOf("player", name) }, "Your results"),
    h("a.button", { href: "#/account" }, "Settings"),
    (admin || moderator) && h("a.button", { href: "#/tournaments" }, "Tournaments"),
    (admin || moderator) && h("a.button", { href: "#/reports" }, "Reports"),
  );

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
        pages,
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
      pages,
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
