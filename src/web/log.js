// What has happened, and chat.
import { isBlockedLine } from "./blocks.js";
import { button, form, h, refill, toast } from "./dom.js";
import { eventWords } from "./events.js";
import { names } from "./words.js";

/** @typedef {import("./connection.js").GameEvent} GameEvent */
/** @typedef {import("./connection.js").Json} Json */

const MOST_LINES = 2000;

/** With more seats than this, what befalls other players is summed up. */
const CROWD = 12;

/** @type {Record<string, string>} */
const SUMMARIES = {
  lapsed: "missed too many turns",
  resigned: "left the game",
  eliminated: "been eliminated",
};

export class Log {
  #connection;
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
  #to = /** @type {HTMLSelectElement} */ (h("select", { name: "to", "aria-label": "To whom" }));
  #chat = form(
    (values) => this.#say(values),
    h("div.row", {}, this.#text, this.#to, h("button", {}, "Send")),
  );
  /** The lines hold every event after this seq. */
  #after = 0;
  element = h("section.card.log", {}, h("h2", {}, "Log"), this.#scroller, this.#chat);
  #isInView = true;
  #unread = 0;
  /** For a narrow screen, where the log is below the game: goes there and back. */
  shortcut = h("button.quiet.narrow.shortcut", {
    type: "button",
    onclick: () => (this.#isInView ? scrollTo(0, 0) : this.element.scrollIntoView(false)),
  });

  /** @param {import("./connection.js").Connection} connection @param {import("./connection.js").Game} game @param {(event: GameEvent) => string | undefined} describe */
  constructor(connection, game, describe) {
    this.#connection = connection;
    this.#game = game;
    this.#describe = describe;
    new IntersectionObserver(
      (entries) => {
        this.#isInView = entries[entries.length - 1].isIntersecting;
        this.#showUnread(0);
      },
      { threshold: 0.6 },
    ).observe(this.element);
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
    const heard = events.filter(
      (event) =>
        event.type === "chat" && event.seat !== this.#game.state.seat && !isBlockedLine(event),
    );
    const whisper = heard.filter(({ to }) => to).at(-1);
    this.#append(lines, events.slice(-MOST_LINES));
    this.#showUnread(heard.length);
    if (whisper && !this.#to.value && !this.#text.value) this.#to.value = whisper.seat;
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
    const chosen = this.#to.value;
    this.#chat.hidden = !seat;
    this.#to.hidden = status === "waiting" || this.#game.state.rated || others.length === 0;
    refill(this.#to, others, () => [
      h("option", { value: "" }, "to all"),
      others
        .sort(([, a], [, b]) => a.localeCompare(b))
        .map(([number, name]) =>
          h("option", { value: number, selected: String(number) === chosen }, `to ${name}`),
        ),
    ]);
  }

  /** @param {number} more */
  #showUnread(more) {
    const count = (this.#unread = this.#isInView ? 0 : this.#unread + more);
    refill(this.shortcut, [count, this.#isInView], () => [
      this.#isInView ? "Game" : "Log",
      count > 0 && h("span.badge", { title: "New lines of chat" }, count),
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
    const older = h("ol");
    this.#append(older, events);
    lines.prepend(...older.children);
    this.#after = after;
    this.#earlier.hidden = after === 0;
  }

  /** @param {Element} list @param {GameEvent[]} events */
  #append(list, events) {
    const { seat, seats } = this.#game.state;
    for (const event of events) {
      const isSummed =
        seats.length > CROWD && Object.hasOwn(SUMMARIES, event.type) && event.seat !== seat;
      if (isSummed) this.#count(list, event);
      else if (!isBlockedLine(event)) list.append(this.#line(event));
    }
  }

  /** Adds an event to its turn's line for such events. @param {Element} list @param {GameEvent} event */
  #count(list, event) {
    const key = `${event.turn} ${event.type}`;
    const line = list.querySelector(`[data-sums="${key}"]`) ?? list.appendChild(this.#line(event));
    const count = Number(line.getAttribute("data-count")) + 1;
    line.setAttribute("data-sums", key);
    line.setAttribute("data-count", String(count));
    if (count > 1)
      line.lastElementChild?.replaceChildren(
        `${count} other players have ${SUMMARIES[event.type]}.`,
      );
  }

  /** To whom a private line went, and a way to answer it. @param {GameEvent} event */
  #address({ seat: from, to }) {
    const { seat, seats } = this.#game.state;
    const hearers = seats
      .filter((/** @type {Json} */ one) => to.includes(one.seat) && one.seat !== from)
      .map((/** @type {Json} */ one) => (one.seat === seat ? { name: "you" } : one));
    const reply = () => ((this.#to.value = from), this.#text.focus());
    return [
      h("small", {}, ` to ${names(hearers)}`),
      from !== seat && button("Reply", reply, "quiet"),
    ];
  }

  /** @param {GameEvent} event a line of chat */
  #reportButton(event) {
    const ask = async () =>
      (await import("./report.js")).askToReport(this.#connection, this.#game, event, () =>
        this.restart(),
      );
    const label = "Report this line";
    return h("button.quiet.report", {
      type: "button",
      title: label,
      "aria-label": label,
      onclick: () => ask().catch(toast),
    });
  }

  /** @param {GameEvent} event */
  #line(event) {
    const isChat = event.type === "chat";
    const mayReport = isChat && event.text && event.name !== this.#connection.player;
    return h(
      "li",
      { "data-seq": event.seq, class: isChat ? "chat" : event.undone && "undone" },
      h("small", { title: `Turn ${event.turn}` }, event.turn || ""),
      h(
        "span",
        {},
        eventWords(event, this.#describe),
        isChat && event.to && this.#address(event),
        event.undone && h("small", {}, " (taken back)"),
      ),
      mayReport && this.#reportButton(event),
    );
  }
}
