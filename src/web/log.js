// What has happened, and chat.
import { isBlockedLine } from "./blocks.js";
import { chatBox } from "./chatbox.js";
import { button, h, refill, toast } from "./dom.js";
import { eventWords } from "./events.js";

/** @typedef {import("./connection.js").GameEvent} GameEvent */
/** @typedef {import("./connection.js").Json} Json */

const MOST_LINES = 2000;

/** As in layouts.css. */
const SMALL_SCREEN = matchMedia("(max-width: 56rem), (max-height: 32rem)");

/** With more seats than this, what befalls other players is summed up. */
const CROWD = 12;

/** @type {Record<string, string>} */
const SUMMARIES = {
  lapsed: "missed too many turns",
  replaced: "gone away",
  resigned: "left the game",
  eliminated: "been eliminated",
};

export class Log {
  #connection;
  #game;
  #stage;
  #lines = h("ol");
  #earlier = button("Earlier", () => this.#fetchEarlier(), "quiet");
  #scroller = h(
    "div.lines",
    { role: "log", tabindex: 0, "aria-label": "Log" },
    this.#earlier,
    this.#lines,
  );
  #chat;
  /** The lines hold every event after this seq. */
  #after = 0;
  element = h("section.card.log", { "aria-label": "Log and chat" }, this.#scroller);
  #isOpen = false;
  #unread = 0;
  /** Whether it keeps to its last line, as it does until the player scrolls up. */
  #isFollowing = true;
  #scrolledTo = 0;
  /** For a small screen, where the log slides over the game. */
  shortcut = h("button.quiet.narrow.shortcut", {
    type: "button",
    onclick: () => this.open(!this.#isOpen),
  });

  /** @param {import("./connection.js").Connection} connection @param {import("./connection.js").Game} game @param {import("./stage.js").Stage} stage @param {AbortSignal} signal */
  constructor(connection, game, stage, signal) {
    this.#connection = connection;
    this.#chat = chatBox(game, stage);
    this.element.append(this.#chat.element);
    this.#game = game;
    this.#stage = stage;
    SMALL_SCREEN.addEventListener("change", () => this.open(this.#isOpen), { signal });
    // A keyboard or a panel may take some of its room.
    new ResizeObserver(() => this.#isFollowing && this.#scrollToEnd()).observe(this.#scroller);
    this.#scroller.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
      const isAtEnd = scrollHeight - scrollTop - clientHeight < 40;
      this.#isFollowing = isAtEnd || (this.#isFollowing && scrollTop >= this.#scrolledTo);
      this.#scrolledTo = scrollTop;
    });
    this.open(false);
  }

  /** @param {boolean} isOpen */
  open(isOpen) {
    this.#isOpen = isOpen;
    this.element.classList.toggle("open", isOpen);
    this.element.inert = SMALL_SCREEN.matches && !isOpen;
    this.#showUnread(0);
  }

  #scrollToEnd() {
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  async restart() {
    this.#lines.remove();
    this.#lines = this.#scroller.appendChild(h("ol"));
    this.#after = this.#game.state.seq;
    await this.#fetchEarlier().catch(toast);
    this.#scrollToEnd();
  }

  /** @param {GameEvent[]} events */
  add(events) {
    const lines = this.#lines;
    const heard = events.filter(
      (event) =>
        event.type === "chat" &&
        !this.#isOwn(event) &&
        !isBlockedLine(event) &&
        !this.#stage.conceals(event),
    );
    const whisper = heard.filter(({ to, seat }) => to && seat !== this.#game.state.seat).at(-1);
    this.#append(lines, events.slice(-MOST_LINES));
    this.#showUnread(heard.length);
    if (whisper) this.#chat.replyTo(whisper.seat, false);
    if (!this.#isFollowing) return;
    while (lines.childElementCount >= MOST_LINES) {
      this.#after = Number(lines.firstElementChild?.getAttribute("data-seq"));
      lines.firstElementChild?.remove();
    }
    this.#earlier.hidden = this.#after === 0;
    this.#scrollToEnd();
  }

  render() {
    this.#stage.conceal(this.#lines);
    this.#chat.render();
  }

  /** @param {GameEvent} line of chat */
  #isOwn({ seat, name, stand_in }) {
    const { state, me } = this.#game;
    return seat
      ? seat === state.seat && Boolean(stand_in) !== me?.yours
      : name === this.#connection.player;
  }

  /** @param {number} more */
  #showUnread(more) {
    const count = (this.#unread = this.element.inert ? this.#unread + more : 0);
    refill(this.shortcut, [count, this.#isOpen], () => [
      this.#isOpen ? "Game" : "Chat",
      count > 0 && h("span.badge", { title: "New lines of chat" }, count),
    ]);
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
      else if (!isBlockedLine(event)) list.append(this.#stage.mark(this.#line(event), event));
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

  /** @param {GameEvent} event a private line */
  #replyButton({ seat }) {
    const reply = () => this.#chat.replyTo(seat, true);
    return seat !== this.#game.state.seat && button("Reply", reply, "quiet", { "data-key": null });
  }

  /** @param {GameEvent} event a line of chat */
  #reportButton(event) {
    const ask = async () =>
      (await import("./report.js")).askToReport(this.#game, event, () => this.restart());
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
    const { state } = this.#game;
    const mayReport = isChat && event.text && !this.#isOwn(event);
    return h(
      "li",
      { "data-seq": event.seq, class: isChat ? "chat" : event.undone && "undone" },
      h("small", { title: `Turn ${event.turn}` }, event.turn || ""),
      h(
        "span",
        {},
        eventWords(event, state, this.#stage),
        isChat && event.to && this.#replyButton(event),
        event.undone && h("small", {}, " (taken back)"),
      ),
      mayReport && this.#reportButton(event),
    );
  }
}
