// Bluff: a race track, the die or the cup that hides it, and what came of the last claim.

/** @typedef {import("../../../src/web/connection.js").Json} Json */

/** For each face, the places of its pips in a square of nine. */
const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];

/** @param {Json} offer */
const isCoin = ({ action }) => action.type === "coin";

/** @param {import("../../../src/web/stage.js").Kit} kit @returns {import("../../../src/web/stage.js").View} */
export default function bluff({ game, menu, h, refill, hueOf }) {
  const [cup, track] = [h("div.cup", { "aria-live": "polite" }), h("ul.track")];
  const outcome = h("p.outcome");
  /** The coin is spent here, away from the buttons that come and go with each claim. */
  const purse = h("div.purse");
  const element = h("div.bluff", {}, purse, cup, track, outcome);

  /** @param {number} seat */
  const nameOf = (seat) =>
    seat === game.state.seat
      ? "You"
      : game.state.seats.find((/** @type {Json} */ one) => one.seat === seat)?.name;

  /** @param {number | undefined} face */
  const die = (face) =>
    face
      ? h(
          "span.die",
          { role: "img", "aria-label": `A ${face}` },
          [..."012345678"].map((place) => h("i", { class: PIPS[face].includes(place) && "pip" })),
        )
      : h("span.die.hidden", { role: "img", "aria-label": "A hidden die" }, "?");

  /** @param {Json} view */
  function prompt({ roller, claim, die: face }) {
    if (face && claim) return `You rolled ${face}, and claim ${claim}. Will anybody challenge?`;
    if (face) return `You rolled ${face}. Only you can see it. What do you claim?`;
    if (claim) return `${nameOf(roller)} claims ${claim}. Is that a bluff?`;
    return `${nameOf(roller)} has rolled.`;
  }

  /** @param {Json} last */
  function recount({ roller, claim, challenger, die: face }) {
    const start = `${nameOf(roller)} claimed ${claim}`;
    if (!challenger) return `${start}, and nobody challenged it.`;
    return `${start}. ${nameOf(challenger)} challenged: ${face === claim ? "it was true" : `it was a ${face}`}!`;
  }

  /** Lanes stay, so that their pawns can slide. @param {Json} view */
  function drawTrack({ players, goal, roller }) {
    refill(
      track,
      players.map((/** @type {Json} */ { seat }) => seat),
      () => players.map(() => h("li", {}, h("div.row"), h("div.lane", {}, h("i.pawn")))),
    );
    players.forEach((/** @type {Json} */ { seat, place, coin }, /** @type {number} */ index) => {
      const lane = /** @type {HTMLElement} */ (track.children[index]);
      lane.style.setProperty("--hue", String(hueOf(seat)));
      lane.style.setProperty("--goal", goal);
      lane.style.setProperty("--place", String(Math.min(place, goal)));
      refill(lane.children[0], [nameOf(seat), place, coin, seat === roller], () => [
        h("bdi", {}, seat === roller && "▶ ", nameOf(seat)),
        coin && h("small.coin", {}, "coin"),
        h("b", {}, `${place} of ${goal}`),
      ]);
    });
  }

  function render() {
    const { view, status } = game.state;
    const isRolling = status === "running" && view.roller;
    refill(cup, [view, status], () =>
      isRolling
        ? [die(view.die), h("p", {}, prompt(view))]
        : status === "waiting" && h("p", {}, "The race starts when the game begins."),
    );
    const coin = menu.offers.find(isCoin);
    refill(
      purse,
      coin,
      () => coin && h("button", { type: "button", ...menu.bind(coin) }, coin.label),
    );
    refill(outcome, view.last, () => view.last && recount(view.last));
    drawTrack({ players: [], ...view });
  }

  return {
    element,
    render,
    hidesOrder: true,
    shows: isCoin,
    note: ({ action }) =>
      action.number && action.number === game.state.view.die ? "the truth" : "",
  };
}
