// Conquest's star map, with one's orders and the last round in words.
// An order is two clicks, from and to, and then how many.

/** @typedef {import("../../../src/web/connection.js").Json} Json */
/** @typedef {import("../../../src/web/stage.js").Kit} Kit */
/** @typedef {{x: number, y: number, width: number, height: number}} Box by its centre */

const MARGIN = 8;
const DISC = 5.2;
const ARROW = 1.8;
const LINE = 1.9;

/** Text is drawn this much larger and scaled down, since browsers round small sizes up. */
const ZOOM = 10;

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} turns */
const arrival = (turns) => (turns > 1 ? `arrives in ${turns} turns` : "arrives this turn");

/** In pixels to a unit of the map: at its largest, and where names can still be read. */
const [LARGEST_PX, READABLE_PX] = [40, 9];

/** @param {Json} item @param {string} how @param {string} [enemy] */
const odds = ({ star, ships, against }, how, enemy) =>
  `${star}${enemy ? ` ${how} ${enemy}` : ""}, with ${ships} against ${against}.`;

/** @type {Record<string, (item: Json, enemy?: string) => string>} */
const NEWS = {
  gain: (item, enemy) => `Took ${odds(item, "from", enemy)}`,
  defence: (item, enemy) => `Held ${odds(item, "against", enemy)}`,
  loss: (item, enemy) => `Lost ${odds(item, "to", enemy)}`,
  repulse: (item, enemy) => `Failed to take ${odds(item, "from", enemy)}`,
  launch: (item) => `${counted(item.ships, "ship")} left ${item.from} for ${item.star}.`,
  arrival: (item) => `${counted(item.ships, "ship")} reached ${item.star}.`,
  build: (item) => `Your stars built ${counted(item.ships, "ship")}.`,
};

/** Returns what finds a text the nearest free place, clear of stars, arrows and earlier texts. @param {Kit} kit @param {Json[]} stars @param {Json[]} arrows */
function labeller({ svg }, stars, arrows) {
  const ruler = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );
  /** @type {Box[]} */
  const taken = [
    ...stars.map(({ x, y }) => ({ x, y, width: DISC, height: DISC })),
    ...arrows.map(({ x, y }) => ({ x, y, width: ARROW, height: ARROW })),
  ];
  /** @param {Box} a */
  const isFree = (a) =>
    taken.every(
      (b) =>
        2 * Math.abs(a.x - b.x) >= a.width + b.width ||
        2 * Math.abs(a.y - b.y) >= a.height + b.height,
    );
  ruler.font = "700 14px system-ui, sans-serif";

  /** @param {string} look @param {{x: number, y: number} | Json} at @param {number} clear of that spot @param {string[]} lines */
  return (look, at, clear, lines) => {
    const width = Math.max(...lines.map((line) => ruler.measureText(line).width)) / ZOOM + 0.3;
    const height = lines.length * LINE;
    const ways = ["0 1", "0 -1", "1 0", "-1 0", "1 1", "-1 1", "1 -1", "-1 -1"];
    const box = [clear, clear + 1.2]
      .flatMap((gap) =>
        ways.map((way) => {
          const [across, down] = way.split(" ").map(Number);
          const [x, y] = [across * (gap + width / 2), down * (gap + height / 2)];
          return { x: at.x + x, y: at.y + y, width, height };
        }),
      )
      .find(isFree);
    if (box) taken.push(box);
    return (
      box &&
      svg(
        "g",
        { transform: `translate(${box.x} ${box.y - (height - LINE) / 2}) scale(${1 / ZOOM})` },
        lines.map((line, row) => svg(`text.${look}`, { y: row * LINE * ZOOM }, line)),
      )
    );
  };
}

/** The ships that a star has once one's orders have taken theirs. @param {Json} star @param {Json[]} orders */
const spare = (star, orders) =>
  orders.reduce((left, { from, ships }) => (from === star.id ? left - ships : left), star.ships);

/** @param {Kit} kit @param {number} seat @returns {string | undefined} */
const nameOf = ({ game }, seat) =>
  game.state.seats.find((/** @type {Json} */ one) => one.seat === seat)?.name;

/** @param {Kit} kit @param {Json} star @param {Json[]} orders @param {(about: string) => void} tell */
function drawStar(kit, star, orders, tell) {
  const { game, menu, svg, hueOf } = kit;
  const isAbout = (/** @type {Json} */ { action }) => (action.to ?? action.from) === star.id;
  const offer = menu.offers.find((one) => !one.complete && isAbout(one));
  const chosen = menu.path.some(isAbout);
  const own = star.owner === game.state.seat;
  const ships = star.ships === undefined ? "?" : spare(star, orders);
  const about =
    star.ships === undefined
      ? `${star.name}: out of sight`
      : `${star.name}: ${own ? "yours" : (nameOf(kit, star.owner) ?? "nobody's")}, ${counted(ships, "ship")}${ships < star.ships ? " after your orders" : ""}, builds ${star.yield}`;
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (!offer || (event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    menu.choose(offer);
  }
  const props = offer
    ? { ...menu.bind(offer), onkeydown, role: "button", tabindex: 0 }
    : { onclick: () => (chosen ? menu.back() : tell(about)) };
  const looks = [
    own ? "own" : star.owner ? "foe" : "free",
    offer?.action.to !== undefined && "offered",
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
    svg("title", {}, about),
    svg("circle.glow", { r: 3 }),
    star.owner && !own
      ? svg("path.disc", { d: "M0 -2.6L2.6 0L0 2.6L-2.6 0z" })
      : svg("circle.disc", { r: own ? 2.2 : 1.8 }),
    svg("text.ships", { transform: `scale(${1 / ZOOM})` }, String(ships)),
  );
}

/** Orders and fleets, each with its place on its lane. @param {Kit} kit @param {Json} view @param {Map<number, Json>} byId */
function listArrows({ game }, { stars, orders, fleets }, byId) {
  const { seat, status } = game.state;
  if (status === "over") return [];
  /** @param {string} look @param {Json} flight @param {number} share of the way between the discs @param {string} text */
  function arrow(look, { from, to, owner = seat, ...rest }, share, text) {
    const [start, end] = /** @type {Json[]} */ ([byId.get(from), byId.get(to)]);
    const [dx, dy] = [end.x - start.x, end.y - start.y];
    const edge = Math.min(3.6 / Math.hypot(dx, dy), 0.5);
    const along = edge + (1 - 2 * edge) * share;
    const [x, y] = [start.x + dx * along, start.y + dy * along];
    const degrees = (Math.atan2(dy, dx) * 180) / Math.PI;
    return { ...rest, look, start, end, owner, text, x, y, degrees };
  }
  return /** @type {Json[]} */ ([
    ...orders.map((/** @type {Json} */ order) => arrow("order", order, 0.25, `${order.ships}`)),
    ...fleets.map((/** @type {Json} */ fleet) =>
      arrow(
        "fleet",
        fleet,
        fleet.percent / 100,
        `${fleet.owner === seat ? "" : "⚠ "}${fleet.ships}`,
      ),
    ),
    ...stars
      .filter((/** @type {Json} */ { route }) => route)
      .map((/** @type {Json} */ { id, route }) =>
        arrow("route", { from: id, to: route }, 0.75, ""),
      ),
  ]);
}

/** @param {Kit} kit @param {Json} fleet as from listArrows */
const describeFleet = (kit, { owner, ships, end, turns }) =>
  (owner === kit.game.state.seat ? "Your fleet" : `⚠ ${nameOf(kit, owner)}'s fleet`) +
  ` of ${ships} ${turns ? `${arrival(turns)} at` : "flies to"} ${end.name}.`;

/** @param {Json[]} stars @param {number} margin */
function boxAround(stars, margin) {
  const [xs, ys] = ["x", "y"].map((axis) => stars.map((star) => star[axis]));
  const [x, y] = [Math.min(...xs) - margin, Math.min(...ys) - margin];
  return { x, y, width: Math.max(...xs) + margin - x, height: Math.max(...ys) + margin - y };
}

/** @param {Kit} kit @param {Json} view @param {Json[]} arrows @param {(about: string) => void} tell */
function drawSky(kit, view, arrows, tell) {
  const { game, svg, hueOf } = kit;
  /** @type {Json[]} */
  const stars = view.stars;
  const byId = new Map(stars.map((star) => [star.id, star]));
  const label = labeller(kit, stars, arrows);
  /** @param {string} look @param {Json} from @param {Json | undefined} to */
  const lane = (look, from, to) =>
    svg(`path.${look}`, { d: `M${from.x} ${from.y}L${to?.x} ${to?.y}` });
  /** @param {Json} star */
  const captions = ({ name, yield: built, owner }) => [
    built ? `${name} +${built}` : name,
    ...(owner && owner !== game.state.seat
      ? [[...(nameOf(kit, owner) ?? "")].slice(0, 12).join("")]
      : []),
  ];
  return svg(
    "g",
    {},
    stars.flatMap((star) =>
      (star.links ?? []).map((/** @type {number} */ id) =>
        lane(id === star.route ? "standing" : "lane", star, byId.get(id)),
      ),
    ),
    arrows.map(({ look, start, end }) => look === "order" && lane("ordered", start, end)),
    stars.map((star) => drawStar(kit, star, view.orders, tell)),
    arrows.map((arrow) =>
      svg(`path.${arrow.look}`, {
        d: "M1.3 0L-1 -1L-.4 0L-1 1z",
        transform: `translate(${arrow.x} ${arrow.y}) rotate(${arrow.degrees})`,
        "--hue": hueOf(arrow.owner),
        onclick: () => tell(describeFleet(kit, arrow)),
      }),
    ),
    arrows.map((arrow) => arrow.text && label("count", arrow, ARROW / 2 + 0.05, [arrow.text])),
    stars.map((star) => label("name", star, DISC / 2 + 0.05, captions(star))),
  );
}

/**
 * The numbers that have been typed and not sent, by what they are for.
 * @typedef {Map<string, import("../../../src/web/menu.js").Offer>} Drafts
 */

/**
 * A number of ships to type, with when they would arrive.
 * @param {Kit & {drafts: Drafts}} kit @param {Json} action @param {number} most @param {string} label @param {string} verb
 */
function shipsForm({ game, menu, h, drafts }, action, most, label, verb) {
  const key = `${action.type} ${action.from} ${action.to}`;
  const nameOf = (/** @type {number} */ id) =>
    game.state.view.stars.find((/** @type {Json} */ star) => star.id === id).name;
  const when = h("small");
  const count = /** @type {HTMLInputElement} */ (
    h("input", {
      type: "number",
      min: 1,
      max: most,
      inputmode: "numeric",
      value: drafts.get(key)?.action.ships ?? action.ships,
      required: true,
      "aria-label": label,
      "data-key": key,
      oninput: () => (draft(), foretell()),
    })
  );
  const chosen = () => ({ ...action, ships: count.valueAsNumber });
  function draft() {
    const words = `${counted(count.valueAsNumber, "ship")} from ${nameOf(action.from)} to ${nameOf(action.to)}`;
    if (!count.value || (action.type === "change" && count.valueAsNumber === action.ships))
      drafts.delete(key);
    else drafts.set(key, { label: words, action: chosen(), complete: true });
  }
  async function foretell() {
    const asked = count.value;
    const preview = await game.call("game.preview", { action: chosen() }).catch(() => null);
    if (asked === count.value) when.textContent = preview ? arrival(preview.turns) : "";
  }
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    drafts.delete(key);
    menu.choose({ label: verb, action: chosen(), complete: true });
  }
  if (action.type === "send") foretell();
  return h("form.sender", { onsubmit }, count, h("button", { "data-key": label }, verb), when);
}

/** @param {Kit & {drafts: Drafts}} kit @param {Json} view @param {Json} arrow an order, or a standing one */
function drawOrder(kit, view, { look, start, end, ships, turns }) {
  const { game, menu, h } = kit;
  const lane = { from: start.id, to: end.id };
  const words =
    look === "route"
      ? `Every turn, all but ${view.garrison ?? 3} from ${start.name} to ${end.name}.`
      : `${counted(ships, "ship")} from ${start.name} to ${end.name}${turns ? `; ${arrival(turns)}` : ""}.`;
  const change = { type: "change", ...lane, ships };
  const removal = look === "route" ? { type: "unroute", from: start.id } : { ...change, ships: 0 };
  const onclick = () => menu.choose({ label: "Remove", action: removal, complete: true });
  const most = ships + spare(start, view.orders);
  // A game whose rules have no garrison in their view can cancel only all of a star's orders.
  const mayChange = game.yourTurn && view.garrison !== undefined;
  return h(
    "li",
    {},
    h("p", {}, words),
    mayChange &&
      h(
        "div.row",
        {},
        look === "order" && shipsForm(kit, change, most, `${start.name} to ${end.name}`, "Change"),
        h("button.quiet", { type: "button", onclick, "data-key": `remove ${words}` }, "Remove"),
      ),
  );
}

/** @param {Kit & {drafts: Drafts}} kit @param {Json} view @param {Json[]} arrows */
function drawLedger(kit, view, arrows) {
  const { h, hueOf } = kit;
  /** @param {string} look @param {string} title @param {Element[]} items */
  const part = (look, title, items) =>
    items.length > 0 && h(`div.${look}`, {}, h("h2", {}, title), h("ul", {}, items));
  const news = (view.report ?? []).map((/** @type {Json} */ item) =>
    h("li", { class: item.type }, NEWS[item.type](item, nameOf(kit, item.enemy))),
  );
  const [fleets, orders] = [true, false].map((is) =>
    arrows.filter(({ look }) => (look === "fleet") === is),
  );
  return [
    part(
      "plans",
      "Your orders",
      orders.map((order) => drawOrder(kit, view, order)),
    ),
    part("news", "Last turn", news),
    part(
      "flights",
      "In flight",
      fleets.map((fleet) => h("li", {}, describeFleet(kit, fleet))),
    ),
    part(
      "leaders",
      "Most stars",
      view.leaders.map((/** @type {Json} */ { seat, name, stars }) =>
        h(
          "li",
          {},
          h("bdi.speaker", { "--hue": hueOf(seat) }, name),
          `: ${counted(stars, "star")}`,
        ),
      ),
    ),
  ];
}

/** @param {Json} view @param {Json} state */
function describeGoal({ stars, galaxy, goal, turns }, { seat, status }) {
  const held = stars.filter((/** @type {Json} */ { owner }) => owner === seat).length;
  const holding = `${seat ? `You hold ${held} of` : "There are"} ${galaxy} stars.`;
  return status === "over"
    ? holding
    : `${holding} Hold ${goal} to win. After turn ${turns}, whoever holds the most wins.`;
}

/** @param {Kit} given @returns {import("../../../src/web/stage.js").View} */
export default function conquest(given) {
  const kit = { ...given, drafts: /** @type {Drafts} */ (new Map()) };
  const { game, menu, h, svg, refill, drafts } = kit;
  const [facts, ledger] = [h("p.muted"), h("div.ledger")];
  const status = h("div.status", { "aria-live": "polite" });
  const sky = svg("svg.sky", { role: "group", "aria-label": "The star map" });
  const viewport = new kit.Viewport(sky, LARGEST_PX);
  const element = h("div.conquest", {}, status, viewport.element);
  let told = "";

  function drawStatus() {
    const all = menu.offers.find(({ action }) => action.type === "send");
    const hint = ["Pick a star of yours to send from.", "Pick a star to send to."][
      menu.path.length
    ];
    const { stars } = game.state.view;
    const blank = stars
      ? stars.length === 0 && "Only an empire sees through the fog."
      : "The stars come out when the game begins.";
    const text = told || blank || (menu.offers.length > 0 && hint);
    refill(status, all ?? text, () =>
      all ? shipsForm(kit, all.action, all.action.ships, "Ships", "Send these") : text,
    );
  }

  /** @param {string} about */
  function tell(about) {
    told = about;
    drawStatus();
  }

  /** A number is forgotten once its box is gone. */
  function dropStaleDrafts() {
    const boxes = [...status.querySelectorAll("input"), ...ledger.querySelectorAll("input")];
    for (const key of drafts.keys())
      if (!boxes.some(({ dataset }) => dataset.key === key)) drafts.delete(key);
  }

  /** @param {Json} view */
  function draw(view) {
    /** @type {Json[]} */
    const stars = view.stars;
    const own = stars.filter(({ owner }) => owner === game.state.seat);
    const arrows = listArrows(kit, view, new Map(stars.map((star) => [star.id, star])));
    const goal = describeGoal(view, game.state);
    refill(facts, goal, () => goal);
    refill(sky, [view, arrows.length, menu.offers, menu.path], () => {
      const ends = stars.filter(({ id }) => menu.offers.some(({ action }) => action.to === id));
      told = "";
      if (ends.length > 0) viewport.reveal(boxAround(ends, MARGIN / 2));
      return drawSky(kit, view, arrows, tell);
    });
    refill(ledger, [view, arrows.length, game.yourTurn], () => drawLedger(kit, view, arrows));
    if (stars.length > 0)
      viewport.frame(
        boxAround(stars, MARGIN),
        boxAround(own.length > 0 ? own : stars, MARGIN),
        READABLE_PX,
      );
  }

  return {
    element,
    panel: h("div", {}, ledger, facts),
    hidesOrder: true,
    render() {
      if (game.state.view.stars) draw(game.state.view);
      drawStatus();
      dropStaleDrafts();
    },
    unsent: () => [...drafts.values()],
    // A star stands for an order's two ends.
    shows: ({ complete, action }) => !complete && action.type === undefined,
    note: ({ turns }) => turns && arrival(turns),
    foretell: () => "",
  };
}
