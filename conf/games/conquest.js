// Conquest's star map. An order is two clicks, from and to, and then how many.

/** @typedef {import("../../src/web/connection.js").Json} Json */

const MARGIN = 5;

/** @param {import("../../src/web/table.js").Kit} kit @returns {import("../../src/web/table.js").View} */
export default function conquest({ game, menu, h, svg, refill, hueOf }) {
  const [facts, sky, sender, leaders] = [h("p.muted"), h("div.sky"), h("div"), h("ol.leaders")];
  const element = h("div.conquest", {}, facts, sky, sender, leaders);

  /** Text is drawn large and scaled down, since browsers round small sizes up. @param {string} look @param {number} y @param {unknown} text */
  const label = (look, y, text) =>
    svg("g", { transform: `translate(0 ${y}) scale(.1)` }, svg(`text.${look}`, {}, String(text)));

  /** @param {Json} from @param {Json} to @param {number} share */
  const between = (from, to, share) =>
    `translate(${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share})`;

  /** @param {string} look @param {Json} from @param {Json} to */
  const lane = (look, from, to) =>
    svg(`path.${look}`, { d: `M${from.x} ${from.y}L${to.x} ${to.y}` });

  /** @param {string} look @param {Json} from @param {Json} to @param {number} share @param {unknown} text @param {number} owner */
  function arrow(look, from, to, share, text, owner) {
    const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
    return svg(
      `g.${look}`,
      { transform: between(from, to, share), "--hue": hueOf(owner) },
      svg("path", { d: "M1.3 0L-1 -1L-.4 0L-1 1z", transform: `rotate(${degrees})` }),
      label("count", -1.8, text),
    );
  }

  /** @param {Json} star */
  function drawStar(star) {
    const offer = menu.offers.find(
      ({ action, complete }) => !complete && (action.to ?? action.from) === star.id,
    );
    const chosen = menu.path.some(({ action }) => (action.to ?? action.from) === star.id);
    const own = star.owner === game.state.seat;
    const owner = game.state.seats.find(
      (/** @type {Json} */ { seat }) => seat === star.owner,
    )?.name;
    const about =
      star.ships === undefined
        ? "out of sight"
        : `${owner ?? "nobody's"}, ${star.ships} ships, builds ${star.yield}`;
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) =>
      offer && key === "Enter" && menu.choose(offer);
    const props = offer
      ? { ...menu.bind(offer), onkeydown, role: "button", tabindex: 0 }
      : { onclick: () => chosen && menu.back() };
    const looks = [
      own ? "own" : star.owner ? "foe" : "free",
      offer && menu.path.length > 0 && "offered",
      chosen && "chosen",
    ];
    return svg(
      "g.star",
      {
        ...props,
        class: looks.filter(Boolean).join(" "),
        transform: `translate(${star.x} ${star.y})`,
        "--hue": hueOf(star.owner),
      },
      svg("title", {}, `${star.name}: ${about}`),
      svg("circle.glow", { r: 3.3 }),
      star.owner && !own
        ? svg("path.disc", { d: "M0 -2.7L2.7 0L0 2.7L-2.7 0z" })
        : svg("circle.disc", { r: own ? 2.3 : 1.8 }),
      label("ships", 0, star.ships ?? "?"),
      label("name", 4.3, star.yield ? `${star.name} +${star.yield}` : star.name),
      owner && !own && label("name", 5.9, owner),
    );
  }

  /** @param {Json} view */
  function drawSky({ stars, fleets, orders }) {
    const byId = new Map(stars.map((/** @type {Json} */ star) => [star.id, star]));
    const [xs, ys] = ["x", "y"].map((axis) => stars.map((/** @type {Json} */ star) => star[axis]));
    const [left, top] = [Math.min(...xs) - 1.5 * MARGIN, Math.min(...ys) - MARGIN];
    const [width, height] = [
      Math.max(...xs) + 1.5 * MARGIN - left,
      Math.max(...ys) + 1.5 * MARGIN - top,
    ];
    return svg(
      "svg",
      {
        viewBox: `${left} ${top} ${width} ${height}`,
        "--width": width,
        "--height": height,
        role: "group",
        "aria-label": "The star map",
      },
      stars.flatMap((/** @type {Json} */ star) =>
        (star.links ?? []).map((/** @type {number} */ id) =>
          lane(id === star.route ? "standing" : "lane", star, byId.get(id)),
        ),
      ),
      stars.map(
        (/** @type {Json} */ star) =>
          star.route && arrow("order", star, byId.get(star.route), 0.6, "each turn", star.owner),
      ),
      orders.flatMap((/** @type {Json} */ { from, to, ships }) => [
        lane("ordered", byId.get(from), byId.get(to)),
        arrow("order", byId.get(from), byId.get(to), 0.4, ships, game.state.seat),
      ]),
      stars.map(drawStar),
      fleets.map((/** @type {Json} */ { from, to, ships, owner, percent }) =>
        arrow(
          "fleet",
          byId.get(from),
          byId.get(to),
          0.25 + percent / 200,
          owner === game.state.seat ? ships : `⚠ ${ships}`,
          owner,
        ),
      ),
    );
  }

  /** For any other number than those on the buttons. @param {Json} all the offer of all spare ships */
  function drawSender({ action }) {
    const count = /** @type {HTMLInputElement} */ (
      h("input", {
        type: "number",
        min: 1,
        max: action.ships,
        value: action.ships,
        required: true,
        "aria-label": "Ships",
      })
    );
    /** @param {Event} event */
    function onsubmit(event) {
      event.preventDefault();
      menu.choose({
        label: "Send",
        action: { ...action, ships: count.valueAsNumber },
        complete: true,
      });
    }
    return h("form.sender", { onsubmit }, count, h("button.primary", {}, "Send these"));
  }

  /** @param {Json} view */
  function draw(view) {
    const held = view.stars.filter(
      (/** @type {Json} */ { owner }) => owner === game.state.seat,
    ).length;
    const all = menu.offers.find(({ action }) => action.type === "send");
    refill(
      facts,
      [held, view.goal],
      () =>
        `${game.state.seat ? `You hold ${held} of` : "There are"} ${view.galaxy} stars. ${view.goal} win, or the most after turn ${view.turns}.`,
    );
    refill(sky, [view, menu.offers, menu.path], () =>
      view.stars.length > 0 ? drawSky(view) : h("p", {}, "Only an empire sees through the fog."),
    );
    refill(sender, all, () => all && drawSender(all));
    refill(leaders, view.leaders, () =>
      view.leaders.map((/** @type {Json} */ { seat, name, stars }) =>
        h("li", { "--hue": hueOf(seat) }, h("span.badge", {}, stars), " ", h("bdi", {}, name)),
      ),
    );
  }

  return {
    element,
    render: () =>
      game.state.view.stars
        ? draw(game.state.view)
        : refill(sky, null, () => h("p", {}, "The stars come out when the game begins.")),
    foretell: (_offer, { turns }) =>
      turns ? `arrives in about ${turns} turn${turns > 1 ? "s" : ""}` : "",
  };
}
