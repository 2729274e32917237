// The open reports, for moderators.
import {
  button,
  confirm,
  dialog,
  durationField,
  durationOf,
  form,
  h,
  playerLink,
  toast,
} from "./dom.js";
import { paged, showSheet } from "./sheet.js";
import { localTime } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

/** @param {Connection} connection @param {number} report @param {string} author */
function askToMute(connection, report, author) {
  dialog(`Mute ${author}?`, (close) =>
    form(
      async (values) => {
        const muted = await connection.call("moderation.mute", {
          report,
          for: durationOf(values, "for"),
        });
        const until = muted.muted_until;
        close();
        toast(`${muted.name} is ${until ? `muted until ${localTime(until)}` : "not muted"}.`);
      },
      durationField("For how long; 0 lifts it", "for", 1, "d", 0),
      h("button.danger", {}, "Mute"),
    ),
  );
}

/** A report that is dealt with keeps its place, so that the next does not move under the pointer. @param {Connection} connection @param {Json} entry */
function reportCard(connection, { report, game, by, author, at, reason, line }) {
  const outcome = h("p.outcome", { role: "status" });
  /** @param {string} text */
  function settle(text) {
    outcome.textContent = text;
    for (const one of closers) one.toggleAttribute("disabled", true);
  }
  const dismiss = () =>
    connection.call("moderation.dismiss", { report }).then(() => settle("Dismissed."));
  const redact = () =>
    confirm("Redact this line?", "Its text is deleted for everybody, for good.", "Redact it", () =>
      connection.call("moderation.redact", { report }).then(() => settle("Redacted.")),
    );
  const closers = [button("Dismiss", dismiss), button("Redact", redact)];
  return h(
    "li.card",
    {},
    h(
      "blockquote",
      {},
      h("b", {}, author ? playerLink(author) : "A former player"),
      author !== line.name && [" (as ", h("bdi", {}, line.name), ")"],
      line.to ? " (privately): " : ": ",
      h("bdi", {}, line.text),
    ),
    reason && h("p", {}, "Reason: ", h("bdi", {}, reason)),
    h(
      "p.muted",
      {},
      "Reported by ",
      by ? playerLink(by) : "a former player",
      ` · ${localTime(at)} · in `,
      h("a", { href: `#/game/${game}` }, game),
    ),
    h("p.row", {}, closers, author && button("Mute", () => askToMute(connection, report, author))),
    outcome,
  );
}

/** @param {import("./app.js").Page} page */
export function showReports(page) {
  const { connection } = page;
  /** @param {unknown} [after] */
  const fetchPage = (after) => connection.call("moderation.reports", { after });

  return showSheet(page, "Reports", async () => {
    const first = await fetchPage();
    const list = h("ul.reports");
    const more = paged(list, first, fetchPage, ({ reports }) =>
      reports.map((/** @type {Json} */ one) => reportCard(connection, one)),
    );
    return [first.reports.length > 0 ? list : h("p", {}, "There are no open reports."), more];
  });
}
