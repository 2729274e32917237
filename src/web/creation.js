// The forms for making a game from a preset, and for seeking one with partners.
import { retryKey } from "./connection.js";
import { checkbox, choice, dialog, field, form, h, VERBATIM } from "./dom.js";
import { seekAddress, timeControl } from "./presets.js";
import { setupField, setupOf } from "./setup.js";
import { keepNewCodes, MOST_LINKS } from "./share.js";
import { titled } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

const MOST_PARTNERS = 15;

/** @type {Record<string, string>} */
const LABELS = { seats: "Players", bots: "Bots", bot: "Bots' level", timer: "Time control" };

/** An option's value is its place in the list, so that it keeps its type. @param {string} name @param {Json} choices */
function choiceField(name, choices) {
  const { values, default: usual, timers } = choices[name];
  const followsSeats = name === "bots" && choices.seats;
  /** @param {unknown} value */
  const text = (value) =>
    (typeof value === "boolean" ? (value ? "Yes" : "No") : titled(String(value))) +
    (timers ? `: ${timeControl(timers[String(value)])}` : "");
  /** @type {[number, string][]} */
  const options = values.map((/** @type {unknown} */ value, /** @type {number} */ index) => [
    index,
    text(value),
  ]);
  const chosen = followsSeats ? -1 : values.indexOf(usual);
  if (chosen < 0) options.unshift([chosen, followsSeats ? "As needed" : "As usual"]);
  return choice(LABELS[name] ?? titled(name), { name: `option ${name}` }, options, chosen);
}

/** Who is to play. A name may have any character but a line break, so each has a line. */
const guestFields = () =>
  h(
    "details",
    {},
    h("summary", {}, "Invite players"),
    h(
      "label",
      {},
      "By name, one on each line",
      h("textarea", { name: "invite", rows: 2, autocapitalize: "off", spellcheck: "false" }),
    ),
    field("By link, for how many people", {
      name: "links",
      type: "number",
      min: 0,
      max: MOST_LINKS,
      value: 0,
    }),
    checkbox("Unlisted: the lobby shows it only to its players", { name: "unlisted" }),
  );

/** @param {Connection} connection @param {Json} preset */
export function askToCreate(connection, preset) {
  /** @type {[string, Json][]} */
  const choices = Object.entries(preset.choices);
  /** @param {Record<string, string>} values */
  async function create(values) {
    // All that the form shows is sent, or the server might change it to make the seats add up.
    const options = Object.fromEntries(
      choices
        .map(([name, about]) => [name, about.values[values[`option ${name}`]]])
        .filter(([, value]) => value !== undefined),
    );
    const invite = values.invite
      .split("\n")
      .map((name) => name.trim())
      .filter(Boolean);
    const links = Number(values.links);
    const made = await connection.call("game.create", {
      preset: preset.name,
      title: values.title.trim() || null,
      password: values.password.trim() || null,
      options,
      invite: invite.length > 0 ? invite : null,
      links: links || null,
      unlisted: values.unlisted ? true : null,
      setup: setupOf(values.setup),
      key: retryKey(),
    });
    if (links) await keepNewCodes(connection, made, links);
    const others = links + invite.filter((name) => name !== connection.player).length;
    location.hash = `#/${(options.seats ?? preset.seats) > others ? "join" : "game"}/${made.game}`;
  }
  dialog(preset.title, () =>
    form(
      create,
      preset.description && h("p", {}, preset.description),
      !preset.choices.timer && h("p.muted", {}, timeControl(preset.timer)),
      field("Title", { name: "title", value: preset.title, maxlength: 100 }),
      h(
        "div.choices",
        {},
        choices.map(([name]) => choiceField(name, preset.choices)),
      ),
      field("Password, to keep strangers out (optional)", {
        name: "password",
        ...VERBATIM,
        maxlength: 256,
      }),
      preset.takes_setup &&
        !preset.rated &&
        h(
          "details",
          {},
          h("summary", {}, "Setup"),
          setupField("How the game begins, such as a position, as text or JSON", false),
        ),
      guestFields(),
      h("button.primary", {}, "Create and join"),
    ),
  );
}

/** Asks for as many names as a team has room for. @param {Json} preset @param {number} most */
export function askForPartners(preset, most) {
  /** @param {Record<string, string>} values */
  function seek(values) {
    const partners = Object.values(values)
      .map((name) => name.trim())
      .filter(Boolean);
    location.hash = seekAddress(preset.name, partners);
  }
  const fields = Array.from({ length: Math.min(most, MOST_PARTNERS) }, (_, index) =>
    field(most > 1 ? `Partner ${index + 1}` : "Your partner's name", {
      name: `partner ${index}`,
      required: index === 0,
      ...VERBATIM,
    }),
  );
  dialog(preset.title, () =>
    form(
      seek,
      h("p", {}, "Each of you seeks this game, and names the rest of the team."),
      fields,
      h("button.primary", {}, "Find opponents"),
    ),
  );
}
