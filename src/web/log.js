// What has happened, and chat.
import { button, fill, form, h, refill, toast } from "./dom.js";
import { hueOf, inline, span, titled } from "./words.js";

/** @typedef {import("./connection.js").GameEvent} GameEvent */
/** @typedef {import("./connection.js").Json} Json */

const MOST_LINES = 2000;
const MOST_RECIPIENTS = 200;

/** @param {Json} event */
function deed({ act, text, ms, name, to }) {
  /** @type {Record<string, string>} */
  const deeds = {
    say: `says: ${text}`,
    pause: "paused the game.",
    resume: "resumed the game.",
    extend: `added ${span(ms)} to the turn.`,
    end_turn: "ended the turn.",
    start: "started the game.",
    create: "created the game.",
    load: "loaded a save.",
    rollback: "put the game back to an earlier turn.",
    undo: "took an action back, as all agreed.",
    end: "ended the game.",
    kick: `removed ${name}.`,
    seat: `gave ${name}'s seat to ${to ?? "a bot"}.`,
    relieve: `let a bot play for ${name}.`,
  };
  return deeds[act] ?? "mended the game.";
}

/** @type {Record<string, (event: Json) => string>} */
const SERVER_EVENTS = {
  resigned: ({ name, reason }) => `${name} ${reason ? "ran out of time" : "resigned"}.`,
  lapsed: ({ name }) => `${name} has missed too many turns, so a bot plays for now.`,
  stand_in: ({ name, player }) => `${player ?? "Nobody"} stands in for ${name}.`,
  admin: (event) => `${event.by} ${deed(event)}`,
};

export class Log {
  #game;
  #describe;
  #lines = h("ol");
  #earlier = button("Earlier", () => this.#fetchEarlier(), "quiet");
  #scroller = h(
    "div.lines",
    { role: "log", tabindex: 0, "aria-label": "Log" },
    this.#earlier,
    this.#lines,
  );
  #text = /** @type {HTMLInputElement} */ (
    h("input", {
      name: "text",
      required: true,
      autocomplete: "off",
      placeholder: "Say something",
      "aria-label": "Chat",
    })
  );
  #to = h("select", { name: "to", "aria-label": "To whom" });
  #chat = form(
    (values) => this.#say(values),
    h("div.row", {}, this.#text, this.#to, h("button", {}, "Send")),
  );
  /** The lines hold every event after this seq. */
  #after = 0;
  element = h("section.card.log", {}, h("h2", {}, "Log"), this.#scroller, this.#chat);

  /** @param {import("./connection.js").Game} game @param {(event: GameEvent) => string | undefined} describe */
  constructor(game, describe) {
    this.#game = game;
    this.#describe = describe;
  }

  async restart() {
    this.#lines.remove();
    this.#lines = this.#scroller.appendChild(h("ol"));
    this.#after = this.#game.state.seq;
    await this.#fetchEarlier().catch(toast);
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  /** @param {GameEvent[]} events */
  add(events) {
    const scroller = this.#scroller;
    const following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
    const lines = this.#lines;
    lines.append(...events.slice(-MOST_LINES).map((event) => this.#line(event)));
    if (!following) return;
    while (lines.childElementCount >= MOST_LINES) {
      this.#after = Number(lines.firstElementChild?.getAttribute("data-seq"));
      lines.firstElementChild?.remove();
    }
    this.#earlier.hidden = this.#after === 0;
    scroller.scrollTop = scroller.scrollHeight;
  }

  render() {
    const { seat, seats, status } = this.#game.state;
    /** @type {[number, string][]} */
    const others = seats
      .filter((/** @type {Json} */ one) => one.seat !== seat && !one.bot)
      .map((/** @type {Json} */ one) => [one.seat, one.name]);
    this.#chat.hidden = !seat;
    this.#to.hidden = status === "waiting" || others.length < 2;
    const chosen = /** @type {HTMLSelectElement} */ (this.#to).value;
    refill(this.#to, others, () => [
      h("option", { value: "" }, "to all"),
      others
        .slice(0, MOST_RECIPIENTS)
        .map(([number, name]) =>
          h("option", { value: number, selected: String(number) === chosen }, `to ${name}`),
        ),
    ]);
  }

  /** @param {Record<string, string>} values */
  async #say({ text, to }) {
    await this.#game.call("game.chat", { text, to: to ? [Number(to)] : null });
    if (this.#text.value === text) this.#text.value = "";
  }

  async #fetchEarlier() {
    const lines = this.#lines;
    this.#earlier.hidden = true;
    const { events, after } = await this.#game.earlier(this.#after);
    if (lines !== this.#lines) return;
    fill(
      lines,
      events.map((event) => this.#line(event)),
      [...lines.children],
    );
    this.#after = after;
    this.#earlier.hidden = after === 0;
  }

  /** @param {GameEvent} event */
  #words(event) {
    const { seq: _seq, turn: _turn, type, text, ...rest } = event;
    if (type === "chat")
      return [
        h("bdi.speaker", { "--hue": hueOf(event.seat) }, event.name),
        event.to ? " (privately): " : ": ",
        h("bdi", {}, text),
      ];
    if (Object.hasOwn(SERVER_EVENTS, type)) return SERVER_EVENTS[type](event);
    try {
      const own = this.#describe(event);
      if (own) return own;
    } catch (error) {
      reportError(error);
    }
    return typeof text === "string"
      ? text
      : [titled(type), inline(rest)].filter(Boolean).join(": ");
  }

  /** @param {GameEvent} event */
  #line(event) {
    return h(
      "li",
      { "data-seq": event.seq, class: event.type === "chat" && "chat" },
      h("small", { title: `Turn ${event.turn}` }, event.turn || ""),
      h("span", {}, this.#words(event)),
    );
  }
}
