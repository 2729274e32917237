// Signing in as somebody who is known elsewhere: at a provider, or by a link from a site.
import { password } from "./account.js";
import { button, field, form, h, toast } from "./dom.js";
import { notice } from "./entrance.js";
import { section } from "./sheet.js";

/** @typedef {import("./app.js").Page} Page */
/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

/** In this tab's own storage, where a provider's answer that another has asked for finds nothing. */
const ATTEMPT = "turnhost sign-in";

const redirectUri = () => new URL(".", location.href).href;

/** Leaves for the provider, and comes back to this page. @param {Connection} connection @param {string} provider @param {boolean} link to the player who is signed in */
export async function goToProvider(connection, provider, link) {
  const { url, ticket } = await connection.call("auth.provider_begin", {
    provider,
    redirect_uri: redirectUri(),
  });
  sessionStorage.setItem(ATTEMPT, JSON.stringify({ provider, ticket, link, hash: location.hash }));
  location.assign(url);
}

/** @param {Page} page @param {Json} who @param {string} hash */
async function enter({ connection }, { token }, hash) {
  history.replaceState(null, "", hash || "#/");
  await connection.signIn("resume", { token });
  dispatchEvent(new Event("hashchange"));
}

/** @param {Page} page @param {Json} attempt @param {string | null} suggestion */
function askForName(page, { ticket, hash }, suggestion) {
  /** @param {Record<string, string>} values */
  async function choose({ name }) {
    const who = await page.connection
      .call("auth.provider_register", { ticket, name })
      .catch((error) => {
        if (error.reason !== "conflict") throw error;
        throw new Error(
          "That name is taken, or looks like one that is. Choose another. If it is yours, sign in as before, and link this under Settings.",
        );
      });
    await enter(page, who, hash);
  }
  notice(
    page,
    "Choose your name",
    form(
      choose,
      h("p", {}, "Other players will see it."),
      field("Your name", { name: "name", value: suggestion ?? "", required: true, maxlength: 32 }),
      h("button.primary", {}, "Play"),
    ),
  );
}

/** @param {Page} page @param {Json} attempt */
async function askToLink(page, { provider, ticket }) {
  const { connection } = page;
  const account = await connection.call("account.show");
  /** @param {Record<string, string>} values */
  async function link(values) {
    await connection.call("account.link", { ticket, ...values });
    location.replace("#/account");
  }
  notice(
    page,
    `Link ${provider}`,
    form(
      link,
      h("p", {}, `From now on, ${provider} signs you in here as `, h("bdi", {}, account.name), "."),
      account.has_password && password("Your password here", "password", false),
      h("button.primary", {}, "Link"),
    ),
  );
}

/** @param {Page} page @param {URLSearchParams} answer */
async function finish(page, answer) {
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT) ?? "null");
  sessionStorage.removeItem(ATTEMPT);
  if (!attempt) throw new Error("This tab has not asked for that sign-in. Begin it again.");

  const { provider, ticket, link, hash } = attempt;
  const code = answer.get("code");
  if (answer.get("error") === "access_denied")
    throw new Error(`The sign-in at ${provider} was cancelled or refused.`);
  if (!code)
    throw new Error(`${provider} has not signed you in: ${answer.get("error")?.slice(0, 60)}.`);
  const who = await page.connection.call("auth.provider_finish", {
    provider,
    ticket,
    link,
    code,
    state: answer.get("state"),
    redirect_uri: redirectUri(),
  });
  if (who.player) await enter(page, who, hash);
  else if (link) await askToLink(page, attempt);
  else askForName(page, attempt, who.name);
}

/** @param {Page} page @returns {(error: Error) => void} */
const failure = (page) => (error) =>
  notice(page, "You could not be signed in", h("p", { role: "alert" }, error.message));

/** @param {Page} page @param {URLSearchParams} answer with which the provider has sent the browser back */
export function showReturn(page, answer) {
  notice(page, "Signing in", h("p.loading", { role: "status" }, "One moment"));
  finish(page, answer).catch(failure(page));
}

/** @param {Page} page @param {string} code @param {string} hash of the page to go on to */
export async function showToken(page, code, hash) {
  const { connection } = page;
  const use = () =>
    connection
      .call("auth.code", { code })
      .then((who) => enter(page, who, hash))
      .catch((error) => {
        if (!connection.player || error.reason !== "not_found") return failure(page)(error);
        // A frame that is loaded again has the same link.
        history.replaceState(null, "", hash || "#/");
        dispatchEvent(new Event("hashchange"));
        toast(`That link has been used. You are still signed in as ${connection.player}.`);
      });
  if (!connection.player || !(await connection.call("auth.status")).guest) return use();
  notice(page, "Sign in by this link?", [
    h(
      "p",
      {},
      "You play as the guest ",
      h("bdi", {}, connection.player),
      ", and would lose their seats.",
    ),
    button("Sign in", use, "primary"),
  ]);
}

/** For the settings. @param {Connection} connection @param {Json} account @param {() => unknown} redraw */
export function providersSection(connection, { identities }, redraw) {
  /** @param {string} provider */
  function row(provider) {
    const isLinked = identities.some((/** @type {Json} */ one) => one.provider === provider);
    const unlink = () => connection.call("account.unlink", { provider }).then(redraw, toast);
    const link = () => goToProvider(connection, provider, true).catch(toast);
    return h(
      "li",
      {},
      h("div", {}, provider, isLinked && h("p.muted", {}, "Linked")),
      button(isLinked ? "Unlink" : "Link", isLinked ? unlink : link, "quiet", {
        "aria-label": `${isLinked ? "Unlink" : "Link"} ${provider}`,
      }),
    );
  }
  return section("Sign in with", h("ul.entries", {}, connection.info.providers.map(row)));
}
