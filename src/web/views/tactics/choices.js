// The server's offers, laid on the map: lit squares, targets with their odds, and the route.
import { button, h, refill, svg } from "../../dom.js";
import { isKeyboardInUse } from "../../gestures.js";
import { centre, label } from "./map.js";
import { chance } from "./words.js";

/** @typedef {import("../../connection.js").Json} Json */
/** @typedef {import("../../menu.js").Offer} Offer */
/** @typedef {import("./map.js").Square} Square */

/** @type {Record<string, Square>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The choice that an offer makes. @param {Offer} offer @returns {Json} */
const choiceOf = ({ action }) => action.steps?.at(-1) ?? action;

/** The prefix that asks where one can go on to, by way of an offer's square. @param {Offer} offer @returns {Offer} */
function asWaypoint(offer) {
  const action = structuredClone(offer.action);
  const choice = action.steps?.at(-1) ?? action;
  const text = `via ${choice.to}`;
  choice.via = [...(choice.via ?? []), choice.to];
  delete choice.to;
  return { label: text, action, complete: false, waypoint: choice.via.at(-1) };
}

/** It lies within its creature's own square, so that it covers no other. @param {Json} told */
const drawOdds = (told) =>
  svg(
    "g.chance",
    { transform: "translate(0 -.35)" },
    svg("rect", { x: -0.38, y: -0.15, width: 0.76, height: 0.3, rx: 0.15 }),
    label("odds", chance(told)),
  );

/** @param {import("../../stage.js").Kit} kit @param {import("./map.js").BattleMap} map */
export function mapChoices({ menu }, map) {
  const tools = h("div.row.tools");
  let placing = false;
  /** @type {Offer[]} */
  let squares = [];

  /** @param {Offer} offer @param {number} index */
  function drawSquare(offer, index) {
    const props = menu.bind(offer, true);
    const [x, y] = choiceOf(offer).to;
    /** @param {MouseEvent | KeyboardEvent} event */
    function onclick(event) {
      const waypoint = (placing || event.shiftKey) && offer.action.type !== "step";
      placing = false;
      return waypoint ? menu.choose(asWaypoint(offer)) : props.onclick();
    }
    /** @param {KeyboardEvent} event */
    function onkeydown(event) {
      if (event.key === "Enter" || event.key === " ") onclick(event);
      else if (ARROWS[event.key]) moveFocus([x, y], ARROWS[event.key]);
      else return;
      event.preventDefault();
    }
    return svg("rect.lit", {
      ...props,
      class: offer.reveals && "exposed",
      onclick,
      onkeydown,
      x,
      y,
      width: 1,
      height: 1,
      role: "button",
      tabindex: index === 0 ? 0 : -1,
      "aria-label": offer.label,
    });
  }

  /** To the nearest lit square that way. @param {Square} from @param {Square} way */
  function moveFocus([x, y], [dx, dy]) {
    const distances = squares.map((offer) => {
      const [toX, toY] = choiceOf(offer).to;
      const ahead = (toX - x) * dx + (toY - y) * dy;
      return ahead > 0 ? ahead + 4 * Math.abs((toX - x) * dy + (toY - y) * dx) : Infinity;
    });
    const least = Math.min(...distances);
    if (least < Infinity)
      /** @type {SVGElement} */ (map.choices.children[distances.indexOf(least)]).focus();
  }

  /** Each enemy in reach stands for the first roll that is offered against it. @param {Json[]} combatants */
  function drawTargets(combatants) {
    return combatants.flatMap(({ name, position }) => {
      const offer = menu.offers.find((one) => choiceOf(one).target === name && one.odds);
      if (!offer) return [];
      const { onfocus: _focus, onblur: _blur, ...props } = menu.bind(offer, true);
      return svg(
        "g.target",
        { ...props, transform: centre(position), "aria-hidden": true },
        svg("title", {}, offer.label),
        svg("rect.square", { x: -0.5, y: -0.5, width: 1, height: 1 }),
        svg("circle", { r: 0.48 }),
        drawOdds(offer),
      );
    });
  }

  /** @param {Json[]} combatants */
  function drawRoute(combatants) {
    const { path, pointed, preview } = menu;
    const steps = pointed ? [...path, pointed] : path;
    // An offer through waypoints has the whole route, so a waypoint counts only while it is last.
    const route = steps.flatMap((step) => step.route ?? []);
    const start = combatants.find(({ up }) => up)?.position;
    const target = pointed && combatants.find(({ name }) => name === choiceOf(pointed).target);
    const dangers = (preview?.steps ?? []).flatMap((/** @type {Json} */ step) => step.reactions);
    /** @type {Json[]} */
    const caught = pointed?.targets ?? [];
    return (
      start && [
        caught.map((one) =>
          svg(
            "g",
            {
              transform: centre(
                combatants.find(({ name }) => name === one.name)?.position ?? start,
              ),
            },
            svg("circle.aim", { r: 0.5 }),
            one.odds && drawOdds({ ...one, save: true }),
          ),
        ),
        svg("polyline", { points: [start, ...route].join(" "), transform: "translate(.5 .5)" }),
        route.length > 0 && svg("circle.ghost", { r: 0.3, transform: centre(route.at(-1)) }),
        path.map(
          ({ waypoint }) =>
            waypoint && svg("circle.waypoint", { r: 0.17, transform: centre(waypoint) }),
        ),
        target && svg("circle.aim", { r: 0.5, transform: centre(target.position) }),
        dangers.map((/** @type {Json} */ { at }) =>
          svg("g", { transform: centre(at) }, label("float", "⚠")),
        ),
      ]
    );
  }

  /** @param {Json[]} combatants */
  function render(combatants) {
    const wereLit = squares.length > 0;
    squares = menu.offers.filter((offer) => offer.route);
    placing &&= squares.length > 0;
    refill(map.choices, [menu.offers, combatants], () => [
      squares.map(drawSquare),
      drawTargets(combatants),
    ]);
    refill(
      map.route,
      [menu.path, menu.pointed, menu.preview, menu.offers.length],
      () => menu.offers.length > 0 && drawRoute(combatants),
    );
    map.aim(squares.map((offer) => choiceOf(offer).to));
    if (!wereLit && squares.length > 0) map.reveal(squares[0].route[0]);
    const strides = squares.length > 0 && squares[0].action.type !== "step";
    const toggle = () => ((placing = !placing), render(combatants));
    refill(
      tools,
      [strides, placing],
      () =>
        strides &&
        button(placing ? "Pick the waypoint…" : "Add a waypoint", toggle, placing ? "primary" : ""),
    );
    // Whoever chose the move by keyboard goes on with the arrow keys.
    if (!wereLit && squares.length > 0 && isKeyboardInUse())
      /** @type {SVGElement} */ (map.choices.firstChild).focus();
  }
  return { tools, render };
}
