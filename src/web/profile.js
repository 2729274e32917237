// The dialog behind one's own name.
import { password } from "./account.js";
import { addressOf, button, confirm, dialog, form, h, toast } from "./dom.js";

/** @typedef {import("./connection.js").Connection} Connection */

/** @param {Connection} connection */
export async function showProfile(connection) {
  const name = connection.player ?? "";
  const { hash } = location;
  const { guest, admin, moderator, has_password } = await connection.call("account.show");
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
        has_password &&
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
        connection.info.passwords &&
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
