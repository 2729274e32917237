// One's own account: mail, blocks, sign-ins, a copy of one's data, and deleting it all.
import { password } from "./account.js";
import { block } from "./blocks.js";
import { button, checkbox, dialog, field, form, h, playerLink, toast } from "./dom.js";
import { providersSection } from "./providers.js";
import { pushControls } from "./push.js";
import { section, showSheet } from "./sheet.js";
import { counted, localTime } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

const MAIL_KINDS = {
  turn: "It is my turn, and I am offline",
  deadline: "A deadline is near",
  lapse: "I have missed too many turns",
  invitation: "I am invited to a game, or a tournament has news",
  result: "A game is over",
};

/** @type {Record<string, string>} */
const WAYS = {
  guest: "As a new guest",
  register: "As a new account",
  login: "By password",
  resume: "From a known device",
  provider: "By a provider",
  link: "By a link",
};

/** Time for the browser to begin a download, before its data is let go. */
const DOWNLOAD_MS = 60000;

/** @param {Json} account */
const proof = (account) => account.has_password && password("Your password", "password", false);

/** @param {Connection} connection @param {Json} account */
function askForAddress(connection, account) {
  dialog("Mail address", (close) =>
    form(
      async (values) => {
        await connection.call("account.email", values);
        close();
        toast(`To confirm ${values.address}, open the link that is being mailed there.`);
      },
      field("Address", { name: "address", type: "email", required: true, autocomplete: "email" }),
      proof(account),
      h("button.primary", {}, "Send the link"),
    ),
  );
}

/** @param {Connection} connection @param {Json} account @param {() => unknown} redraw */
function askToRemoveAddress(connection, account, redraw) {
  dialog("Remove your address?", (close) =>
    form(
      (values) => connection.call("account.email", values).then(close).then(redraw),
      h("p", {}, "You will get no mail, and cannot reset a forgotten password."),
      proof(account),
      h("button.danger", {}, "Remove it"),
    ),
  );
}

/** @param {Connection} connection @param {string} kind @param {string} label @param {boolean} checked */
function mailChoice(connection, kind, label, checked) {
  /** @param {Event} event */
  function onchange({ target }) {
    const box = /** @type {HTMLInputElement} */ (target);
    const on = box.checked;
    connection.call("account.mail", { [kind]: on }).catch((error) => {
      box.checked = !on;
      toast(error);
    });
  }
  return checkbox(label, { checked, onchange });
}

/** @param {Connection} connection @param {Json} account @param {() => unknown} redraw */
function mailSection(connection, account, redraw) {
  const { guest, email, mail } = account;
  if (guest)
    return section(
      "Mail",
      h("p", {}, "Mail is for accounts. To get one, press your name in the lobby."),
    );
  if (!email)
    return section(
      "Mail",
      h("p", {}, "With an address you can be told of your turn, and reset a forgotten password."),
      h(
        "p.row",
        {},
        button("Add an address", () => askForAddress(connection, account), "primary"),
      ),
    );
  return section(
    "Mail",
    h("p", {}, "Write to ", h("b", {}, email), " when:"),
    h(
      "div",
      {},
      Object.entries(MAIL_KINDS).map(([kind, label]) =>
        mailChoice(connection, kind, label, mail[kind]),
      ),
    ),
    h(
      "p.row",
      {},
      button("Change the address", () => askForAddress(connection, account)),
      button("Remove the address", () => askToRemoveAddress(connection, account, redraw), "quiet"),
    ),
  );
}

/** @param {Connection} connection @param {string[]} names @param {() => unknown} redraw */
function blocksSection(connection, names, redraw) {
  const rows = names.map((name) =>
    h(
      "li",
      {},
      h("div", {}, playerLink(name)),
      button("Unblock", () => block(connection, name, false).then(redraw), "quiet"),
    ),
  );
  return section(
    "Blocked players",
    rows.length > 0
      ? h("ul.entries", {}, rows)
      : h("p", {}, "Nobody. You can block a player on their page."),
  );
}

/** @param {Json[]} signIns */
function signInsSection(signIns) {
  const rows = signIns.map(({ address, way, last, count }) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        address,
        h(
          "p.muted",
          {},
          `${WAYS[way] ?? way} · ${counted(count, "time")} · last ${localTime(last)}`,
        ),
      ),
    ),
  );
  return section(
    "Recent sign-ins",
    rows.length > 0 ? h("ul.entries", {}, rows) : h("p", {}, "None are on record."),
  );
}

/** Joins the export's pages into one file. @param {Connection} connection */
async function download(connection) {
  const { next, ...all } = await connection.call("account.export");
  for (let after = next; after !== null;) {
    const page = await connection.call("account.export", { after });
    all.results.push(...page.results);
    all.chat.push(...page.chat);
    after = page.next;
  }
  const file = new Blob([JSON.stringify(all, null, 2)], { type: "application/json" });
  const href = URL.createObjectURL(file);
  h("a", { href, download: "turnhost-account.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** @param {Connection} connection @param {Json} account */
function askToDelete(connection, account) {
  dialog("Delete your account?", () =>
    form(
      async (values) => {
        await connection.call("account.delete", values);
        history.replaceState(null, "", "#/");
      },
      h(
        "p",
        {},
        "You resign from your games. Your name, your chat and your ratings are deleted, and cannot be brought back.",
      ),
      proof(account),
      h("button.danger", {}, "Delete for good"),
    ),
  );
}

/** @param {import("./app.js").Page} page */
export function showSettings(page) {
  const { connection } = page;
  const redraw = () => void showSettings(page);

  return showSheet(page, "Settings", async () => {
    const account = await connection.call("account.show");
    return [
      account.muted_until &&
        h("p.motd", {}, `A moderator has muted you until ${localTime(account.muted_until)}.`),
      connection.info.push && section("Notifications", pushControls(connection)),
      (connection.info.mail || account.email) && mailSection(connection, account, redraw),
      connection.info.providers.length > 0 && providersSection(connection, account, redraw),
      blocksSection(connection, account.blocked, redraw),
      signInsSection(account.sign_ins),
      section(
        "Your data",
        h("p", {}, "The copy has your account, ratings, results and chat, as JSON."),
        h(
          "p.row",
          {},
          button("Download a copy", () => download(connection)),
          button("Delete the account", () => askToDelete(connection, account), "danger"),
        ),
      ),
    ];
  });
}
