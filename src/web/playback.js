// Has a view act new events out, one by one.

/** @typedef {import("./connection.js").GameEvent} GameEvent */

/** With more events than this to show, one has been away, and wants to see how things stand. */
const LONGEST_SHOW = 120;

/** Fires "change" when `playing` does. */
export class Playback extends EventTarget {
  playing = false;
  /** @type {GameEvent[]} Those that the view has yet to play. */
  #backlog = [];
  #stage;
  #log;
  #signal;

  /** @param {import("./stage.js").Stage} stage @param {import("./log.js").Log} log @param {AbortSignal} signal */
  constructor(stage, log, signal) {
    super();
    this.#stage = stage;
    this.#log = log;
    this.#signal = signal;
  }

  /** Puts what is left in the log, unplayed. */
  skip() {
    this.#log.add(this.#backlog.splice(0));
  }

  drop() {
    this.#backlog.length = 0;
  }

  /** @param {GameEvent[]} events */
  async add(events) {
    const backlog = this.#backlog;
    const isStill = !this.#stage.view.play || events.every(({ type }) => type === "chat");
    if (!this.playing && isStill) return this.#log.add(events);
    for (const event of events) backlog.push(event);
    if (this.playing) return;
    this.#setPlaying(true);
    while (backlog.length > 0 && backlog.length <= LONGEST_SHOW && this.#isSeen()) {
      const [event] = backlog.splice(0, 1);
      this.#log.add([event]);
      await this.#stage.play(event);
    }
    this.skip();
    this.#setPlaying(false);
  }

  #isSeen() {
    return !document.hidden && !this.#signal.aborted && !this.#stage.element.hidden;
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    this.playing = playing;
    this.dispatchEvent(new Event("change"));
  }
}
