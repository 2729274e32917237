// Spades: the two teams' scores, four round a table, and one's hand below.

/** @typedef {import("../../../src/web/connection.js").Json} Json */
/** @typedef {import("../../../src/web/menu.js").Offer} Offer */

/** Clockwise from oneself. */
const PLACES = ["south", "west", "north", "east"];
const TEAM_HUES = [205, 25];

/** @type {Record<string, string>} */
const SUITS = { "♣": "clubs", "♦": "diamonds", "♠": "spades", "♥": "hearts" };

/** @param {import("../../../src/web/stage.js").Kit} kit @returns {import("../../../src/web/stage.js").View} */
export default function spades({ game, menu, h, refill, sound }) {
  const [scores, felt] = [h("div.teams"), h("div.felt")];
  const hand = h("div.hand", { role: "group", "aria-label": "Your hand" });
  const element = h("div.spades-game", {}, scores, felt, hand);
  const panel = h("p.last-trick");
  /** @type {number | undefined} */
  let cardsLeft;

  /** @param {number} seat */
  const placeOf = (seat) => PLACES[(seat - (game.state.seat ?? 1) + 4) % 4];
  /** @param {number} seat */
  const hueOf = (seat) => TEAM_HUES[(seat - 1) % 2];
  /** @param {number} seat */
  const nameOf = (seat) =>
    h("bdi", {}, seat === game.state.seat ? "You" : game.state.view.players[seat - 1].name);

  /** @param {string} name such as "10♥" @param {string} look @param {Offer} [offer] */
  function card(name, look, offer) {
    const [rank, suit] = [name.slice(0, -1), name.slice(-1)];
    return h(
      `${offer ? "button" : "span"}.playing-card`,
      {
        ...(offer ? { type: "button", ...menu.bind(offer, true) } : { role: "img" }),
        class: `${SUITS[suit]} ${look}`,
        "aria-label": `${rank} of ${SUITS[suit]}`,
        "data-label": name,
      },
      h("b", {}, rank),
      h("span", {}, `${suit}\uFE0E`),
    );
  }

  /** @param {Json} team @param {number} index */
  function drawTeam({ score, bags, last_hand }, index) {
    const { players, goal, phase } = game.state.view;
    const bidders = [players[index], players[index + 2]].filter(({ bid }) => bid > 0);
    const sum = (/** @type {string} */ key) => bidders.reduce((all, one) => all + one[key], 0);
    const isOwn = game.me?.team === index + 1;
    const progress =
      phase === "play"
        ? `${sum("taken")} of ${sum("bid")} tricks`
        : last_hand === undefined
          ? `to ${goal}`
          : `last hand ${last_hand > 0 ? "+" : ""}${last_hand}`;
    return h(
      "p",
      { "--hue": TEAM_HUES[index] },
      h("span", {}, game.me ? (isOwn ? "We" : "They") : `Team ${index + 1}`),
      h("b", {}, score),
      h("small", {}, `${progress} · ${bags} ${bags === 1 ? "bag" : "bags"}`),
    );
  }

  /** @param {Json} player @param {number} index */
  function drawPlayer({ bid, taken }, index) {
    const seat = index + 1;
    const isPlaying = game.state.view.phase === "play";
    const nil = taken > 0 ? "nil broken" : "nil";
    const words =
      bid === undefined
        ? "no bid"
        : bid === 0
          ? nil
          : isPlaying
            ? `${taken} of ${bid}`
            : `bids ${bid}`;
    return h(
      "div.sitter",
      { class: `${placeOf(seat)} ${game.state.active === seat ? "up" : ""}`, "--hue": hueOf(seat) },
      nameOf(seat),
      h("small", {}, words),
    );
  }

  /** @param {Offer[]} offers */
  const drawBids = (offers) =>
    h(
      "div.middle.bids",
      { role: "group", "aria-label": "Your bid" },
      offers.map((offer) =>
        h(
          "button",
          {
            type: "button",
            "aria-label": offer.label,
            "data-label": offer.label,
            ...menu.bind(offer, true),
          },
          offer.action.bid || "Nil",
        ),
      ),
    );

  /** The trick on the table; between tricks, the last one. @param {Json} view */
  function drawMiddle({ phase, trick, leader, last, players }) {
    if (phase === "bid" && menu.offers.length > 0) return drawBids(menu.offers);
    if (phase === "bid") return h("p.middle", {}, "Bidding");
    const isOld = trick.length === 0 && last && players[0].cards < 13;
    const shown = isOld ? last : { cards: trick, leader };
    return h(
      "div.middle.trick",
      { class: isOld && "old" },
      shown.cards.map((/** @type {string} */ name, /** @type {number} */ index) => {
        const place = placeOf(shown.leader + index);
        return card(name, `${place} ${isOld && place === placeOf(last.taker) ? "taker" : ""}`);
      }),
    );
  }

  function render() {
    const { view, active, seat } = game.state;
    const { offers, pointed } = menu;
    const left = view.players?.reduce(
      (/** @type {number} */ all, /** @type {Json} */ one) => all + one.cards,
      0,
    );
    if (cardsLeft && left < cardsLeft) sound("tap");
    cardsLeft = left;
    refill(scores, [view.teams, view.players, seat], () => view.teams?.map(drawTeam));
    refill(felt, [view, active, seat, offers], () =>
      view.players
        ? [view.players.map(drawPlayer), drawMiddle(view)]
        : h("p.middle", {}, "Partners sit across from each other."),
    );
    refill(hand, [view.hand, offers], () =>
      view.hand?.map((/** @type {string} */ name) => {
        const offer = offers.find(({ label }) => label === name);
        return card(
          name,
          view.phase === "play" && offers.length > 0 && !offer ? "barred" : "",
          offer,
        );
      }),
    );
    hand.hidden = !view.hand;
    refill(
      panel,
      [view.last, view.broken, view.players, seat],
      () =>
        view.players && [
          view.last && [
            "Last trick: ",
            h("b", {}, view.last.cards.join("\uFE0E "), "\uFE0E"),
            ", taken by ",
            view.last.taker === seat ? "you" : nameOf(view.last.taker),
            ". ",
          ],
          view.broken ? "Spades are broken." : "Spades are not broken yet.",
        ],
    );
    for (const one of element.querySelectorAll("[data-label]"))
      one.classList.toggle("raised", one.getAttribute("data-label") === pointed?.label);
  }

  return { element, panel, render, hueOf, hidesOrder: true, confirms: true, shows: () => true };
}
