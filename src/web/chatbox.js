// The box to chat in, and the choice of who hears: everybody, one player, or a channel.
import { form, h, refill } from "./dom.js";

/** @typedef {import("./connection.js").Json} Json */
/** @typedef {[value: string, text: string]} Hearers A value is empty for all, a seat's number, or a channel's name after "*" if all hear it and "#" if not. */

/** @param {Json} state @returns {Hearers[]} */
function listHearers({ channels, seat, seats, status, rated }) {
  if (channels)
    return channels.map((/** @type {Json} */ one) => [
      `${one.seats ? "#" : "*"}${one.name}`,
      `to ${one.name}`,
    ]);
  /** @type {Json[]} */
  const others = status === "waiting" || rated ? [] : seats;
  return [
    ["", "to all"],
    ...others
      .filter((one) => one.seat !== seat && !one.bot)
      .sort((a, b) => a.name.localeCompare(b.name))
      .map((one) => /** @type {Hearers} */ ([String(one.seat), `to ${one.name}`])),
  ];
}

/** @param {string} value of some hearers */
const isPrivate = (value) => /^[#\d]/.test(value);

/** @param {import("./connection.js").Game} game @param {import("./stage.js").Stage} stage */
export function chatBox(game, stage) {
  const text = /** @type {HTMLInputElement} */ (
    h("input", {
      name: "text",
      required: true,
      autocomplete: "off",
      "aria-label": "Chat",
      oninput: render,
    })
  );
  const to = /** @type {HTMLSelectElement} */ (
    h("select", { name: "to", "aria-label": "To whom", onchange: render })
  );
  const send = /** @type {HTMLButtonElement} */ (h("button", {}, "Send"));
  const element = form(say, h("div.row", {}, text, to, send));
  /** @type {{hearers: string, line: string} | null} What was begun for a channel that is concealed. */
  let draft = null;

  /** @param {string} value of some hearers */
  const isConcealed = (value) =>
    value[0] === "#" && stage.conceals({ type: "chat", channel: value.slice(1) });

  /** Puts a line away while its channel is concealed, and back afterwards. Returns whom the box is for. */
  function swapDraft() {
    let hearers = to.value;
    if (text.value && isConcealed(hearers)) {
      draft = { hearers, line: text.value };
      text.value = "";
    } else if (draft && !text.value && !isConcealed(draft.hearers)) {
      [hearers, text.value] = [draft.hearers, draft.line];
      draft = null;
    }
    return hearers;
  }

  async function say() {
    const [line, hearers] = [text.value, to.value];
    await game.call("game.chat", {
      text: line,
      to: Number(hearers) ? [Number(hearers)] : null,
      channel: /^[#*]/.test(hearers) ? hearers.slice(1) : null,
    });
    if (text.value === line) text.value = "";
    render();
  }

  function render() {
    const chosen = swapDraft();
    const hearers = listHearers(game.state).filter(([value]) => !isConcealed(value));
    const isSilent = hearers.length === 0;
    // A line that was begun for a channel must not go to another when that one closes.
    if (chosen[0] === "#" && text.value && !hearers.some(([value]) => value === chosen))
      hearers.push([chosen, `to ${chosen.slice(1)} (closed)`]);
    refill(to, hearers, () =>
      hearers.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
    );
    to.hidden = hearers.length < 2 && !isPrivate(to.value);
    send.disabled = isSilent;
    text.disabled = isSilent && !text.value;
    text.placeholder = isSilent
      ? "You cannot speak now"
      : game.state.seat
        ? "Say something"
        : "Say something to the spectators";
    element.classList.toggle("private", isPrivate(to.value));
  }

  return {
    element,
    render,
    /** @param {number} seat @param {boolean} isAsked if not, it only takes the place of "to all" */
    replyTo(seat, isAsked) {
      if (isAsked || (!to.value && !text.value)) to.value = String(seat);
      if (isAsked) text.focus();
      render();
    },
  };
}
