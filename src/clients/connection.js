// A connection to turnhostd that outlives the network: it reconnects, signs in again, catches up
// and retries. It uses no DOM, and other clients may import it: see turnhost-clients(7).

/** @typedef {Record<string, any>} Json */
/** @typedef {Json & {seq: number, turn: number, type: string}} GameEvent */
/** @typedef {Pick<Storage, "getItem" | "setItem">} Store */
/** @typedef {{join?: boolean, password?: string, code?: string, seat?: number, setup?: unknown, actions?: boolean}} How */
/** @typedef {{method: string, params: Json, began: number, player: string | null}} Order */

const HEARTBEAT_MS = 15000;
const PATIENCE_MS = 10000;
const LONGEST_PAUSE_MS = 4000;
const RECENT_EVENTS = 200;

/** Sent twice, these would act twice, unless they have a key. */
const UNREPEATABLE =
  /^(auth\.(?!status)|admin\.|moderation\.(?!reports)|(match\.seek|account\.(email|delete|link|unlink)|tournament\.(create|start)|game\.(create|chat|load|extend|propose|vote|cancel|delete_save|decline|report|invite|uninvite))$)/;

/** These are sent to a player, whichever games they follow. */
const PERSONAL = /^(match\.|server\.|tournament\.|game\.(invited|declined)$)/;

/** @param {number} ms */
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** @param {number} words of 32 bits */
const secret = (words) => crypto.getRandomValues(new Uint32Array(words)).join("-");

/** For a request's key, which makes it safe to repeat. */
export const retryKey = () => secret(3);

/** The server's refusal; or, with the reason "disconnected", the lack of an answer. */
export class Refusal extends Error {
  /** @param {string} message @param {Json} data */
  constructor(message, data) {
    super(message);
    this.data = data;
    /** @type {string} */
    this.reason = data.reason;
  }
}

const lost = () => new Refusal("The connection was lost.", { reason: "disconnected" });
const signedOut = () => new Refusal("You were signed out.", { reason: "unauthenticated" });

/**
 * One operation of a JSON Patch. Only own keys are used, so that "__proto__" is a key like others.
 * @param {Json} view @param {Json} operation
 */
function applyOperation(view, { op, path, value }) {
  const [, ...keys] = path
    .split("/")
    .map((/** @type {string} */ step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const key = keys.pop();
  let parent = view;
  for (const step of keys) parent = Object.getOwnPropertyDescriptor(parent, step)?.value;
  if (Array.isArray(parent)) {
    parent.splice(Number(key), op === "add" ? 0 : 1, ...(op === "remove" ? [] : [value]));
  } else if (op === "remove") {
    delete parent[key];
  } else {
    const like = { writable: true, enumerable: true, configurable: true };
    Object.defineProperty(parent, key, { value, ...like });
  }
}

/**
 * The last view that each subscription was sent, to which its next patch applies. These are copies
 * that nobody else sees, and they change as each message arrives, before any promise runs.
 */
class Views {
  /** @type {Map<string, Json>} */
  #last = new Map();

  /** @param {string} method @param {Json} params @param {Json} result */
  answered(method, params, result) {
    if (method === "game.join" || method === "game.watch") this.#keep(result.game, result.view);
    else if (method === "game.leave") this.#last.delete(params.game);
  }

  /** Puts a view in the place of any patch. @param {string} method @param {Json} note */
  hear(method, note) {
    const last = /** @type {Json} */ (this.#last.get(note.game));
    if (method === "game.events" && note.patch) {
      for (const operation of note.patch) applyOperation(last, operation);
      note.view = structuredClone(last);
      delete note.patch;
    } else if (method === "game.events" && note.view) {
      this.#keep(note.game, note.view);
    } else if (method === "game.reset") {
      this.#keep(note.game, note.state.view);
    } else if (method === "game.over" && note.kept_as) {
      this.#keep(note.kept_as, last);
    } else if (method === "game.deleted") {
      this.#last.delete(note.game);
    }
  }

  /** @param {string} id @param {Json} view */
  #keep(id, view) {
    this.#last.set(id, structuredClone(view));
  }
}

/**
 * Fires "change" when `online` or `player` does, and "notification", with `method` and `params` as
 * its detail, for one that does not depend on following a game.
 */
export class Connection extends EventTarget {
  online = false;
  /** @type {string | null} */
  player = null;
  /** @type {Json} The result of server.info. */
  info = {};
  /** @type {string | null} Why the server ended the sign-in: as in auth.ended, or "unknown". */
  _endedBy = null;
  /** @type {number | null} By performance.now, when a request went out with nothing heard since. */
  _silentSince = null;
  /** How many orders have been given, and not yet answered. */
  _unanswered = 0;

  #url;
  #store;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<number, (answer: Json | null) => void>} */
  #waiting = new Map();
  /** @type {Map<string, Game>} */
  #games = new Map();
  /** @type {Map<string, Game>} Those that are about to be followed. */
  #entering = new Map();
  #views = new Views();
  /** @type {string | null} */
  #token;
  #lastId = 0;
  #heard = 0;
  #skewMs = 0;
  #failures = 0;
  #closed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {string | URL} url of /rpc @param {Store} [store] keeps the token and unsent orders */
  constructor(url, store) {
    super();
    this.#url = String(url).replace(/^http/, "ws");
    this.#store = store;
    this.#token = this._recall("token");
    this.#connect();
  }

  /** The time by the server's clock. */
  now() {
    return Date.now() + this.#skewMs;
  }

  /**
   * Waits for the connection, and sends again whatever is safe to.
   * @param {string} method @param {Json} [params] @returns {Promise<Json>}
   */
  call(method, params = {}) {
    return this._persist(method, () => params);
  }

  /** @param {"guest" | "login" | "register" | "resume"} way @param {Json} params */
  async signIn(way, params) {
    if (way === "login" || way === "resume")
      return this.#become(await this.call(`auth.${way}`, params));
    if (way === "register" && params.name === this.player) return this.#keepName(params);
    // The token is stored before it is claimed, so that a lost answer does not lose the name.
    const token = params.token ?? this._recall("claim") ?? secret(8);
    this._remember("claim", token);
    const who = await this.call(`auth.${way}`, { ...params, token }).catch((error) => {
      if (!["disconnected", "conflict"].includes(error.reason)) throw error;
      return this.call("auth.resume", { token }).catch(() => Promise.reject(error));
    });
    this.#become(who);
  }

  /** A guest keeps their token, so that signing out leaves none behind. @param {Json} params */
  async #keepName(params) {
    for (let isRetry = false; ; isRetry = true) {
      try {
        return this.#become(await this.call("auth.register", { token: this.#token, ...params }));
      } catch (error) {
        const { reason } = /** @type {Refusal} */ (error);
        // The name is taken by the try whose answer was lost.
        if (isRetry && reason === "conflict" && !(await this.call("auth.status")).guest) return;
        if (reason !== "disconnected" || this.#closed) throw error;
      }
    }
  }

  async signOut() {
    await this.call("auth.logout");
    this.#end(null);
  }

  /**
   * Returns to one's seat; or else watches, or with `join` takes a seat, which an invitation's
   * `code` may keep; `seat` and `setup` are then as for game.join. With `actions`, the state has
   * one's actions, and whether one may finish.
   * @param {string} id @param {How} [how]
   */
  async follow(id, how = {}) {
    const game = this._following(id) ?? new Game(this, id, this.#games);
    this.#entering.set(id, game);
    await game._enter(this.call.bind(this), how).finally(() => this.#entering.delete(id));
    return game;
  }

  /** Finds out now whether the connection is alive: for when a device wakes up. */
  async probe() {
    const socket = this.#socket;
    if (this.#closed) return;
    if (!socket) return this.#connect();
    this.#expect(socket);
    if (this.online) await this.#setClock().catch(() => {});
  }

  close() {
    this.#closed = true;
    this.#drop(this.#socket);
    this.#changeAndLose(
      this.#forgetGames(),
      new Refusal("The connection is closed.", { reason: "disconnected" }),
    );
  }

  /** @param {string} id */
  _following(id) {
    const known = this.#games.get(id);
    return known?.id === id ? known : this.#entering.get(id);
  }

  /** Signs in as whoever another user of the store, such as another tab, has signed in as. */
  async _shareSignIn() {
    const token = this._recall("token");
    if (token && token !== this.#token) await this.signIn("resume", { token });
  }

  /** Takes up the name that an admin may have given the player, of which no notification tells. */
  async _checkName() {
    if (!this.online || !this.player) return;
    const token = this.#token;
    const { name } = await this.call("account.show").catch(() => ({ name: null }));
    if (!name || !this.player || token !== this.#token || name === this.player) return;
    this.player = name;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} name */
  _recall(name) {
    return JSON.parse(this.#store?.getItem(`${this.#url} ${name}`) ?? "null");
  }

  /** @param {string} name @param {unknown} value */
  _remember(name, value) {
    this.#store?.setItem(`${this.#url} ${name}`, JSON.stringify(value));
  }

  /** @param {string} method @param {() => Json} params asked for at each try */
  async _persist(method, params) {
    for (;;) {
      while (!this.online && !this.#closed) {
        await new Promise((wake) => this.addEventListener("change", wake, { once: true }));
      }
      const sent = params();
      try {
        return await this.#ask(method, sent);
      } catch (error) {
        const isSafe = sent.key || !UNREPEATABLE.test(method);
        const again = error instanceof Refusal && !this.#closed && isSafe;
        if (!again || !["disconnected", "unavailable"].includes(error.reason)) throw error;
        if (error.reason === "unavailable") await sleep(1000);
      }
    }
  }

  /** @param {string} method @param {Json} [params] @returns {Promise<Json>} */
  async #ask(method, params = {}) {
    if (this.#socket?.readyState !== WebSocket.OPEN) {
      this.#drop(this.#socket);
      throw lost();
    }
    const id = ++this.#lastId;
    this._silentSince ??= performance.now();
    this.#socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    /** @type {Json | null} */
    const answer = await new Promise((resolve) =>
      this.#waiting.set(id, (message) => {
        if (message?.result) this.#views.answered(method, params, message.result);
        resolve(message);
      }),
    );
    this.#waiting.delete(id);
    if (!answer) throw lost();
    // The connection that asks for this is sent no auth.ended.
    if (!answer.error && method === "account.delete") this.#end("deleted");
    if (!answer.error) return answer.result;
    if (!(answer.error.data.retry_after_ms <= LONGEST_PAUSE_MS)) {
      throw new Refusal(answer.error.message, answer.error.data);
    }
    await sleep(answer.error.data.retry_after_ms);
    return this.#ask(method, params);
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#url));
    socket.onopen = () => this.#greet().catch(() => this.#drop(socket));
    socket.onmessage = ({ data }) => this.#socket === socket && this.#receive(JSON.parse(data));
    socket.onclose = socket.onerror = () => this.#drop(socket);
    this.#expect(socket);
  }

  /** Gives the socket up unless it says something soon. @param {WebSocket} socket */
  #expect(socket) {
    const heard = this.#heard;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#heard === heard) this.#drop(socket);
      else this.#timer = setTimeout(() => this.probe(), HEARTBEAT_MS);
    }, PATIENCE_MS);
  }

  async #setClock() {
    const sent = Date.now();
    this.info = await this.#ask("server.info");
    this.#skewMs = this.info.now - (sent + Date.now()) / 2;
  }

  async #greet() {
    /** @param {Refusal} error */
    const passing = (error) => /disconnected|unavailable|rate_limited/.test(error.reason);
    await this.#setClock();
    const token = this.#token ?? this._recall("claim");
    try {
      const who = token && (await this.#ask("auth.resume", { token }));
      if (who && who.player !== this.player) this.#become(who);
    } catch (error) {
      const refusal = /** @type {Refusal} */ (error);
      if (passing(refusal)) throw error;
      if (this.#token) this.#end(refusal.reason === "forbidden" ? "ban" : "unknown");
    }
    for (const game of new Set(this.#games.values())) {
      await game._enter(this.#ask.bind(this), {}).catch((error) => {
        if (passing(error)) throw error;
        game._lose(error);
      });
    }
    this.#failures = 0;
    this.online = true;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {WebSocket | null} socket */
  #drop(socket) {
    if (socket !== this.#socket || (!socket && !this.#closed)) return;
    this.#socket = null;
    socket?.close();
    clearTimeout(this.#timer);
    // Spread out, so that a restarted server does not meet everybody in one instant.
    const pauseMs = Math.min(200 * 2 ** this.#failures++, LONGEST_PAUSE_MS) * (0.5 + Math.random());
    if (!this.#closed) this.#timer = setTimeout(() => this.#connect(), pauseMs);
    this.#waiting.forEach((resolve) => resolve(null));
    this.#views = new Views();
    this.online = false;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Json} who */
  #become({ player, token }) {
    const games = player === this.player ? [] : this.#forgetGames();
    this.player = player;
    this.#token = token;
    this._endedBy = null;
    this._remember("token", token);
    this._remember("claim", null);
    this.#changeAndLose(games, signedOut());
  }

  /** A ban leaves the token, which is all that a guest has to come back by. @param {string | null} by */
  #end(by) {
    if (by !== "ban" && this._recall("token") === this.#token) this._remember("token", null);
    if (by !== "ban") this.#token = null;
    this.player = null;
    this._endedBy = by;
    this.#changeAndLose(this.#forgetGames(), signedOut());
  }

  #forgetGames() {
    const games = [...new Set(this.#games.values())];
    this.#games.clear();
    return games;
  }

  /**
   * In this order, so that a page which closes at the change does not first call its game gone.
   * @param {Game[]} games @param {Refusal} why
   */
  #changeAndLose(games, why) {
    this.dispatchEvent(new Event("change"));
    for (const game of games) game._lose(why);
  }

  /** @param {Json} message */
  #receive(message) {
    this.#heard++;
    this._silentSince = null;
    try {
      if (message.method) this.#views.hear(message.method, message.params);
    } catch {
      // A patch does not fit. Following the game afresh brings the whole view.
      return this.#drop(this.#socket);
    }
    if (PERSONAL.test(message.method))
      this.dispatchEvent(new CustomEvent("notification", { detail: message }));
    if (message.method === "auth.ended") this.#end(message.params.reason);
    else if (message.method)
      this.#games.get(message.params.game)?._hear(message.method, message.params);
    // A message that was too large has no id; it was the oldest one unanswered.
    else if (message.id === null && message.error.data.reason === "too_large")
      [...this.#waiting.values()][0]?.(message);
    else this.#waiting.get(message.id)?.(message);
  }
}

/**
 * A game that is followed. Fires "change" when `state` does, "events" with each new batch as its
 * detail, "reset" when all that was known is void, and "lost" if it can be followed no more.
 */
export class Game extends EventTarget {
  /** @type {Json} As game.state gives it, kept up to date. */
  state = {};
  /** @type {string | null} The reason of this turn's last turn.deadline. */
  deadlineReason = null;
  /** @type {number | null} The last deadline that the server has warned of. */
  _warnedOf = null;

  #connection;
  #registry;
  /** @type {string | undefined} */
  #password;
  #seq = 0;
  #resets = 0;
  #entered = false;
  #wantsActions = false;
  /** @type {GameEvent[] | null} Those that came while the missed ones are being fetched. */
  #held = null;
  /** @type {Promise<unknown>} */
  #lastOrder = Promise.resolve();

  /** @param {Connection} connection @param {string} id @param {Map<string, Game>} registry */
  constructor(connection, id, registry) {
    super();
    this.id = id;
    this.#connection = connection;
    this.#registry = registry;
  }

  /** @returns {Json | undefined} One's own entry in `state.seats`. */
  get me() {
    return this.state.seats.find((/** @type {Json} */ seat) => seat.seat === this.state.seat);
  }

  /** @returns {number[] | undefined} What each seat has left now, if the timer has such clocks. */
  get clocks() {
    const { clocks, seats, paused, secret, now } = this.state;
    const left = clocks?.slice();
    for (const { seat, awaited, finished } of left && !paused && !secret ? seats : []) {
      if (awaited && !finished) left[seat - 1] -= this.#connection.now() - now;
    }
    return left;
  }

  get yourTurn() {
    return this.state.status === "running" && Boolean(this.me?.awaited && !this.me.finished);
  }

  /** A game.* method, on this game. @param {string} method @param {Json} [params] */
  call(method, params = {}) {
    return this.#connection._persist(method, () => ({ game: this.id, ...params }));
  }

  /** Takes effect once, however often it has to be sent. @param {Json} action */
  act(action) {
    return this.#order("game.act", {
      action,
      key: retryKey(),
    });
  }

  /** @param {boolean} [on] false takes a finish back */
  async finish(on = true) {
    const { turn } = await this.#order(on ? "game.finish" : "game.unfinish", {});
    if (turn === this.state.turn && this.me) this.me.finished = on;
    this.#fire("change");
  }

  /**
   * Gives one's actions each time that the game waits for one's move, until it is over.
   * @returns {AsyncGenerator<Json[]>}
   */
  async *turns() {
    let changes = 0;
    let wake = () => {};
    const count = () => (changes++, wake());
    for (const type of ["change", "lost"]) this.addEventListener(type, count);
    try {
      while (this.state.status !== "over" && this.#registry.get(this.id) === this) {
        const seen = changes;
        // Asked for afresh, since what was pushed may be from before one's own last move.
        const fresh = this.yourTurn ? await this.call("game.state", { actions: true }) : null;
        if (fresh?.your_turn && fresh.turn === this.state.turn) {
          Object.assign(this.state, { actions: fresh.actions, may_finish: fresh.may_finish });
          yield fresh.actions;
        } else if (seen === changes) {
          await new Promise((resolve) => (wake = () => resolve(null)));
        }
      }
    } finally {
      for (const type of ["change", "lost"]) this.removeEventListener(type, count);
    }
  }

  /** The events from a little before a seq up to it. @param {number} before */
  async earlier(before) {
    for (let span = RECENT_EVENTS; ;) {
      const after = Math.max(before - span, 0);
      const events = await this.#fetch(this.#connection.call.bind(this.#connection), after, before);
      if (after === 0 || events.length >= RECENT_EVENTS / 8) return { events, after };
      // Seqs may be far apart.
      span *= Math.ceil(RECENT_EVENTS / Math.max(events.length, 1));
    }
  }

  /** Stops following, and frees one's seat if the game has not begun. */
  async leave() {
    this.#unregister();
    this.#fire("change");
    await this.call("game.leave");
  }

  /** Stops following, and keeps any seat that one has taken elsewhere. */
  async _unfollow() {
    this.#unregister();
    await this.call("game.leave", { keep_seat: true });
  }

  /** @param {Connection["call"]} call @param {How} how */
  async _enter(
    call,
    { join, code, seat, setup, password = this.#password, actions = this.#wantsActions },
  ) {
    // To join blindly would take a seat in whatever game has this id by now.
    const seen = join
      ? null
      : await call("game.state", { game: this.id }).catch((error) => {
          if (error.reason !== "forbidden") throw error;
        });
    const method = join || seen?.seat ? "game.join" : "game.watch";
    const params = {
      game: this.id,
      password,
      patches: true,
      ...(join && { code, seat, setup }),
      ...(actions && method === "game.join" && { actions }),
    };
    const state = seen?.status === "halted" ? seen : await call(method, params);
    const old = this.state;
    this.#password = password;
    this.#wantsActions = actions;
    this.#registry.set(this.id, this);
    if (
      !this.#entered ||
      state.seq < this.#seq ||
      state.turn < old.turn ||
      state.seat !== old.seat
    ) {
      this.#reset(state);
      if (!this.#entered) this.#resend();
      this.#entered = true;
      return;
    }
    this.state = state;
    this.deadlineReason = state.deadline_reason;
    /** @type {GameEvent[]} */
    const held = (this.#held = []);
    const missed = await this.#fetch(call, this.#seq, state.seq).finally(() => (this.#held = null));
    this.#tell([...missed, ...held]);
    this.#fire("change");
  }

  /** @param {Refusal} why */
  _lose(why) {
    this.#unregister();
    this.#fire("lost", why);
  }

  /** @param {string} method @param {Json} note */
  _hear(method, note) {
    const { state } = this;
    const { turn, began, deadline, left, awaited, finished, active } = note;
    if (method === "turn.started") {
      Object.assign(state, {
        status: "running",
        turn,
        began,
        deadline,
        awaited,
        active,
        finished: 0,
        deadline_reason: null,
        extra: Boolean(note.asked),
        secret: Boolean(note.secret),
      });
      this.deadlineReason = null;
      // game.seats follows, but may take a moment.
      for (const seat of state.seats) {
        seat.finished = false;
        if (note.secret) seat.awaited = awaited > 0 && seat.seat === state.seat;
        else if (note.asked) seat.awaited = note.asked.includes(seat.seat);
        else if (state.mode === "sequential") seat.awaited = awaited > 0 && seat.seat === active;
      }
      this.#setClocks(note.clocks);
      if (turn === 1 || state.paused) this._refresh();
    } else if (method === "turn.actions") {
      Object.assign(state, { actions: note.actions, may_finish: note.may_finish });
      if (this.me && note.your_turn) Object.assign(this.me, { awaited: true, finished: false });
      else if (this.me?.awaited) this.me.finished = true;
    } else if (method === "turn.deadline") {
      const paused = note.reason === "paused" || (state.paused && note.reason !== "resumed");
      Object.assign(state, { deadline, left, paused });
      if (note.reason !== "warning") this.deadlineReason = note.reason;
      if (!/warning|paused|resumed/.test(note.reason)) state.deadline_reason = note.reason;
      if (note.reason === "warning") this._warnedOf = deadline;
      if (/paused|resumed/.test(note.reason) || (state.clocks && note.reason !== "bank"))
        this._refresh();
    } else if (method === "game.events") {
      state.view = note.view ?? state.view;
      this.#tell(note.events);
    } else if (method === "game.seats") {
      this.#setClocks(this.clocks);
      const seats = new Map([...state.seats, ...note.seats].map((seat) => [seat.seat, seat]));
      const taken = [...seats.values()]
        .filter((seat) => seat.name !== null)
        .sort((a, b) => a.seat - b.seat);
      const free = Math.max(state.free + state.seats.length - taken.length, 0);
      Object.assign(state, { seats: taken, awaited, finished, free });
      if (state.status === "waiting" || state.kept > 0) this._refresh();
    } else if (method === "game.declined") {
      this._refresh();
    } else if (method === "game.over") {
      Object.assign(state, {
        status: "over",
        winners: note.winners,
        result: note.result,
        deadline: null,
        active: null,
        free: 0,
        secret: false,
        successor: note.kept_as ? this.id : null,
      });
      this.id = state.game = note.kept_as ?? this.id;
      this.#registry.set(this.id, this);
    } else if (["game.host", "game.channels", "game.proposals", "game.rematch"].includes(method)) {
      const key = method.slice("game.".length);
      state[key] = note[key];
      if (key === "host") state.host_seat = note.host_seat;
    } else if (method === "game.halted") {
      Object.assign(state, { status: "halted", deadline: null });
    } else if (method === "game.deleted") {
      this._lose(new Refusal("It has been deleted.", { reason: "not_found" }));
    } else if (method === "game.reset") {
      this.#reset(note.state);
    }
    this.state.your_turn = this.yourTurn;
    this.#fire("change");
  }

  /** @param {number[] | undefined} clocks as of now */
  #setClocks(clocks) {
    Object.assign(this.state, { clocks, now: this.#connection.now() });
  }

  #unregister() {
    for (const [id, game] of this.#registry) if (game === this) this.#registry.delete(id);
  }

  /** @param {string} type @param {unknown} [detail] */
  #fire(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** @param {Json} state */
  #reset(state) {
    this.state = state;
    this.deadlineReason = state.deadline_reason;
    this.#seq = state.seq;
    this.#resets++;
    this.#fire("reset");
    this.#fire("change");
  }

  /** For what no notification tells: the seats left, who may start or has paused, and clocks that were moved. */
  async _refresh() {
    const fresh = await this.call("game.state").catch(() => this.state);
    Object.assign(this.state, {
      free: fresh.free,
      invited: fresh.invited,
      kept: fresh.kept,
      rated: fresh.rated,
      left: fresh.left,
      host: fresh.host,
      host_seat: fresh.host_seat,
      starter: fresh.starter,
      you_are_starter: fresh.you_are_starter,
      you_are_invited: fresh.you_are_invited,
      paused_by: fresh.paused_by,
      clocks: fresh.clocks,
      now: fresh.now,
    });
    this.#fire("change");
  }

  /** @param {GameEvent[]} events */
  #tell(events) {
    if (this.#held) return void this.#held.push(...events);
    const fresh = events.filter((event) => event.seq > this.#seq);
    if (fresh.length === 0) return;
    this.#seq = fresh[fresh.length - 1].seq;
    this.state.seq = Math.max(this.state.seq, this.#seq);
    this.#fire("events", fresh);
  }

  /** @param {Connection["call"]} call @param {number} after @param {number} last */
  async #fetch(call, after, last) {
    /** @type {GameEvent[]} */
    const events = [];
    for (let next = after; next !== null && next < last;) {
      const page = await call("game.history", { game: this.id, after: next, limit: 1000 });
      events.push(...page.events);
      next = page.next;
    }
    return events.filter((event) => event.seq <= last);
  }

  /** @param {string} method @param {Json} params */
  #order(method, params) {
    const { turn, began } = this.state;
    return this.#send({
      method,
      params: { turn, ...params },
      began,
      player: this.#connection.player,
    });
  }

  /** Orders go one at a time, and are stored until they are answered. @param {Order} order */
  #send(order) {
    const connection = this.#connection;
    const name = `orders ${this.id}`;
    const resets = this.#resets;
    /** @param {Order[]} added */
    const keep = (...added) => {
      const stored = /** @type {Order[]} */ (connection._recall(name) ?? []);
      const others = stored.filter(
        (one) => one.began === order.began && JSON.stringify(one) !== JSON.stringify(order),
      );
      connection._remember(name, [...others, ...added]);
    };
    const params = () => {
      if (resets === this.#resets) return { game: this.id, ...order.params };
      throw new Refusal("The game moved on before your order arrived.", { reason: "stale_turn" });
    };
    keep(order);
    connection._unanswered++;
    const sent = this.#lastOrder
      .then(() => connection._persist(order.method, params))
      .finally(() => connection._unanswered--);
    this.#lastOrder = sent.then(
      () => keep(),
      (error) => error.reason === "disconnected" || keep(),
    );
    return sent;
  }

  /** Sends what an earlier page left unanswered in this very turn. */
  #resend() {
    for (const order of this.#connection._recall(`orders ${this.id}`) ?? []) {
      const same = order.began === this.state.began && order.player === this.#connection.player;
      if (same) this.#send(order);
    }
  }
}
