// Hearts: four round a table, the trick in the middle, and one's hand below.

/** @typedef {import("../../../src/web/connection.js").Json} Json */

/** Clockwise from oneself. */
const PLACES = ["south", "west", "north", "east"];

/** @type {Record<string, string>} */
const SUITS = { "♣": "clubs", "♦": "diamonds", "♠": "spades", "♥": "hearts" };

/** @param {import("../../../src/web/stage.js").Kit} kit @returns {import("../../../src/web/stage.js").View} */
export default function hearts({ game, menu, h, refill }) {
  const [felt, hand] = [h("div.felt"), h("div.hand", { role: "group", "aria-label": "Your hand" })];
  const element = h("div.hearts-game", {}, felt, hand);
  const panel = h("div.score-sheet");
  /** @type {Set<string>} The cards that are picked to be passed, and not sent yet. */
  const picked = new Set();

  /** @param {string} name */
  function pick(name) {
    const room = 3 - (game.state.view.passed?.length ?? 0);
    if (!picked.delete(name) && picked.size < room) picked.add(name);
    render();
  }

  async function sendPicked() {
    const offers = menu.offers.filter(({ label }) => picked.has(label));
    await Promise.allSettled(offers.map(({ action }) => game.act(action)));
  }

  /** @param {number} seat */
  const placeOf = (seat) => PLACES[(seat - (game.state.seat ?? 1) + 4) % 4];

  /** @param {string} name such as "10♥" @param {string} look @param {import("../../../src/web/menu.js").Offer} [offer] */
  function card(name, look, offer) {
    const [rank, suit] = [name.slice(0, -1), name.slice(-1)];
    const deed =
      offer &&
      (game.state.view.pass
        ? { "data-key": name, "aria-pressed": String(picked.has(name)), onclick: () => pick(name) }
        : menu.bind(offer, true));
    return h(
      `${offer ? "button" : "span"}.playing-card`,
      {
        ...(deed ? { type: "button", ...deed } : { role: "img" }),
        class: `${SUITS[suit]} ${look}`,
        "aria-label": `${rank} of ${SUITS[suit]}${look.includes("received") ? ", passed to you" : ""}`,
        "data-card": name,
      },
      h("b", {}, rank),
      h("span", {}, `${suit}\uFE0E`),
    );
  }

  /** The trick on the table; between tricks, the last one. @param {Json} view */
  function drawMiddle({ trick, leader, last, pass, passed = [], players }) {
    const way = pass === "across" ? pass : `to the ${pass}`;
    const left = 3 - passed.length - picked.size;
    if (pass && game.yourTurn && left > 0) return h("p.middle", {}, `Pick ${left} to pass ${way}.`);
    if (pass && game.yourTurn && picked.size > 0)
      return h(
        "button.middle.primary",
        { "data-key": "pass", onclick: sendPicked },
        `Pass them ${way}`,
      );
    if (pass) return h("p.middle", {}, `Cards are being passed ${way}.`);
    const isOld = trick.length === 0 && last;
    /** @type {string[]} */
    const cards = isOld ? last.cards : trick;
    const first = isOld ? last.leader : leader;
    const taker = isOld && (last.taker === game.state.seat ? "you" : players[last.taker - 1].name);
    return h(
      "div.middle.trick",
      { class: isOld && "old" },
      cards.map((name, index) => card(name, placeOf(first + index))),
      isOld && h("small", {}, "taken by ", h("bdi", {}, taker)),
    );
  }

  /** @param {Json} player @param {number} index */
  const drawPlayer = ({ name, score, taken }, index) =>
    h(
      "div.sitter",
      { class: `${placeOf(index + 1)} ${game.state.active === index + 1 ? "up" : ""}` },
      h("bdi", {}, index + 1 === game.state.seat ? "You" : name),
      h("small", {}, `${score} ${score === 1 ? "point" : "points"}`),
      taken > 0 && h("small", {}, `+${taken} this hand`),
    );

  /** What stays in sight while play goes on. @param {Json} view */
  function drawSheet({ players, last, goal, received }) {
    /** @param {number} seat */
    const nameOf = (seat) =>
      h("bdi", {}, seat === game.state.seat ? "you" : players[seat - 1].name);
    /** @param {string} name */
    const mini = (name) => h("b.mini", { class: SUITS[name.slice(-1)] }, `${name}\uFE0E`);
    return [
      h(
        "p",
        {},
        "Last trick: ",
        last ? [last.cards.map(mini), " to ", nameOf(last.taker)] : "none yet",
      ),
      players[0].last_hand !== undefined &&
        h(
          "p",
          {},
          "Last hand: ",
          players.map((/** @type {Json} */ one, /** @type {number} */ index) => [
            index > 0 && ", ",
            nameOf(index + 1),
            ` +${one.last_hand}`,
          ]),
        ),
      received?.length > 0 &&
        h("p", {}, "Passed to you, and marked with a dot: ", received.map(mini)),
      h(
        "p.muted",
        {},
        `A heart is 1 point, and the queen of spades 13. When somebody has ${goal}, the fewest points win.`,
      ),
    ];
  }

  function render() {
    const { view, active } = game.state;
    const { offers, pointed } = menu;
    for (const name of picked) if (!view.pass || !view.hand?.includes(name)) picked.delete(name);
    refill(felt, [view, active, game.state.seat, picked.size, game.yourTurn], () =>
      view.players?.length > 0
        ? [view.players.map(drawPlayer), drawMiddle(view)]
        : h("p.middle", {}, "The cards are dealt when the game begins."),
    );
    refill(
      panel,
      [view.players, view.last, view.received, game.state.seat],
      () => view.players?.length > 0 && drawSheet(view),
    );
    refill(hand, [view.hand, view.passed, view.received, offers, [...picked]], () => [
      (view.hand ?? []).map((/** @type {string} */ name) => {
        const offer = offers.find(({ label }) => label === name);
        const look = picked.has(name) ? "passed" : offers.length > 0 && !offer ? "barred" : "";
        return card(name, `${look} ${view.received?.includes(name) ? "received" : ""}`, offer);
      }),
      (view.passed ?? []).map((/** @type {string} */ name) => card(name, "passed")),
    ]);
    for (const one of hand.children)
      one.classList.toggle("raised", one.getAttribute("data-card") === pointed?.label);
  }

  return { element, panel, render, hidesOrder: true, confirms: true, shows: () => true };
}
