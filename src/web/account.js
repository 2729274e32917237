// Signing in.
import { button, field, fill, form, h } from "./dom.js";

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

/** @param {Connection} connection @param {string} provider */
const providerForm = (connection, provider) =>
  form(
    async () => (await import("./providers.js")).goToProvider(connection, provider, false),
    h("button.primary", {}, `Sign in with ${provider}`),
  );

/** @param {Connection} connection @param {{game: string, code: string} | null} invitation */
export function signInPage(connection, invitation) {
  const { name, guests, registration, mail, motd, passwords, providers } = connection.info;
  const ways = /** @type {(keyof WAYS)[]} */ (
    [guests && "guest", passwords && "login", passwords && registration && "register"].filter(
      Boolean,
    )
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
  const first = hasAccount ? "login" : invitation && !guests ? "register" : ways[0];
  if (ways.length > 0) show(ways.includes(first) ? first : ways[0]);
  else fill(card, h("p", {}, "To sign in, follow a link from the site that sent you here."));
  return h(
    "main.welcome",
    {},
    h("img", { src: "icon.svg", alt: "", width: 72, height: 72 }),
    h("h1", {}, name),
    connection._endedBy && h("p.ended", { role: "alert" }, ENDINGS[connection._endedBy]),
    invitation && invitationLine(connection, invitation),
    providers.length > 0 &&
      h(
        "div.card",
        {},
        providers.map((/** @type {string} */ one) => providerForm(connection, one)),
      ),
    (ways.length > 0 || providers.length === 0) && card,
    motd && h("p.motd", {}, motd),
  );
}

/** @param {Connection} connection */
export const showAccount = async (connection) =>
  (await import("./profile.js")).showProfile(connection);
