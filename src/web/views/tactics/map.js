// The battle map, in SVG with one unit to a square: ground, tokens, and marks over them.
import { refill, svg } from "../../dom.js";
import { Viewport } from "../../viewport.js";
import { uniqueInitials } from "../../words.js";

/** @typedef {import("../../connection.js").Json} Json */
/** @typedef {number[]} Square */

/** @type {Record<string, [string, string]>} For each kind of ground, a class and a drawing. */
const GROUND = {
  "#": ["wall", "h1v1h-1z"],
  "~": ["rough", "h1v1h-1z"],
  "%": ["barricade", "m.14 .14h.72v.72h-.72zl.72 .72m0 -.72l-.72 .72"],
  "+": ["door", "m.12 .06h.76v.88h-.76zm.38 0v.88"],
  "/": ["doorway", "m.12 .06h.76v.88h-.76z"],
};
const RIPPLES = "m.2 .4q.15 -.15 .3 0t.3 0m-.6 .25q.15 -.15 .3 0t.3 0";

/** In pixels: a square at its largest, one that can be read, and one that a finger can hit. */
const [LARGEST_PX, READABLE_PX, TAPPABLE_PX] = [110, 17, 32];

/** @type {Record<string, number[]>} For the seats of a side. The first is the colour of its tokens. */
const HUES = { blue: [212, 165, 262, 120], red: [4, 32, 325, 52], green: [135, 85, 170, 105] };

/** The box round some squares, with a margin. @param {Square[]} squares @param {number} margin */
function boxAround(squares, margin) {
  const [xs, ys] = [0, 1].map((axis) => squares.map((square) => square[axis]));
  const [x, y] = [Math.min(...xs) - margin, Math.min(...ys) - margin];
  return {
    x,
    y,
    width: Math.max(...xs) + 1 + margin - x,
    height: Math.max(...ys) + 1 + margin - y,
  };
}

/** Allies have hues that are akin, and far from their enemies'. @param {number} seat @param {Json} view */
export function hueOfSeat(seat, { combatants, allegiance: own }) {
  /** @type {Json[]} */
  const all = combatants;
  const side = all.find((one) => one.seat === seat)?.allegiance;
  if (!side) return undefined;
  const isFriend = side === (own ?? all[0].allegiance);
  const hues =
    HUES[/^(red|blue|green)$/i.test(side) ? side.toLowerCase() : isFriend ? "blue" : "red"];
  const seats = new Set(
    all.filter((one) => one.allegiance === side && one.seat).map((one) => one.seat),
  );
  return hues[[...seats].sort((a, b) => a - b).indexOf(seat) % hues.length];
}

/** @param {Square} square */
export const centre = ([x, y]) => `translate(${x + 0.5} ${y + 0.5})`;

/** Text is drawn large and scaled down, since browsers round small sizes up. @param {string} look @param {string} text */
export const label = (look, text) =>
  svg("g", { transform: "scale(.01)" }, svg(`text.${look}`, {}, text));

/** @param {string[]} rows */
function drawGround(rows) {
  const [width, height] = [rows[0].length, rows.length];
  /** @param {string} kind @param {string} drawing */
  const everywhere = (kind, drawing) =>
    rows
      .flatMap((row, y) =>
        [...row].map((square, x) => (square === kind ? `M${x} ${y}${drawing}` : "")),
      )
      .join("");
  const grid = [
    ...rows.map((_, y) => `M0 ${y}h${width}`),
    ...[...rows[0]].map((_, x) => `M${x} 0v${height}`),
  ];
  return [
    svg("rect.floor", { width, height }),
    ...Object.entries(GROUND).map(([kind, [look, drawing]]) =>
      svg(`path.${look}`, { d: everywhere(kind, drawing) }),
    ),
    svg("path.ripples", { d: everywhere("~", RIPPLES) }),
    svg("path.grid", { d: grid.join("") }),
  ];
}

/** A side that is called after a colour has it; otherwise one's own is blue, and the others red. @param {string} allegiance @param {boolean} friend */
export const looksOf = (allegiance, friend) =>
  `${friend ? "friend" : "foe"} ${/^(red|blue|green)$/i.test(allegiance) ? allegiance.toLowerCase() : ""}`;

/** @param {Json} combatant @param {boolean} friend @param {string} letters @param {number} [hue] of its player, if its side has several */
function drawToken(combatant, friend, letters, hue) {
  const { name, hp, max_hp, up, leader, conditions, shield_raised, seat } = combatant;
  const notes = [
    ...conditions.map((/** @type {string} */ one) => one.replace("_", "-")),
    shield_raised && "shield raised",
    leader && "leader",
  ].filter(Boolean);
  return [
    svg("title", {}, [`${name}: ${hp} of ${max_hp}`, ...notes].join(", ")),
    up && svg("circle.halo", { r: 0.54 }),
    friend
      ? svg("circle.body", { r: 0.41 })
      : svg("path.body", { d: "M0 -.47L.42 -.23V.23L0 .47L-.42 .23V-.23z" }),
    label("initials", hp > 0 ? letters : "✕"),
    hue !== undefined &&
      svg(
        "g",
        { transform: "translate(-.33 -.33)", "--hue": hue },
        svg("circle.owner", { r: 0.19 }),
        label("seat", seat),
      ),
    hp > 0 && svg("rect.hurt", { x: -0.4, y: 0.33, width: 0.8, height: 0.13 }),
    hp > 0 && svg("rect.hale", { x: -0.4, y: 0.33, width: (0.8 * hp) / max_hp, height: 0.13 }),
    hp > 0 &&
      notes.length > 0 &&
      svg(
        "g",
        { transform: "translate(.33 -.33)" },
        svg("circle.flag", { r: 0.17 }),
        label("sign", conditions.length > 0 ? "!" : shield_raised ? "◗" : "★"),
      ),
  ];
}

/** Whether the combatant is a player's, on a side that has other players too. @param {Json} one @param {Json[]} all */
export const isShared = (one, all) =>
  Boolean(one.seat) &&
  all.some(({ allegiance, seat }) => allegiance === one.allegiance && seat && seat !== one.seat);

export class BattleMap {
  letters = uniqueInitials();
  #ground = svg("g");
  #things = svg("g");
  #tokens = svg("g");
  /** @type {Map<string, SVGElement>} */
  #byName = new Map();
  choices = svg("g");
  route = svg("g.route");
  element = svg(
    "svg.map",
    { role: "group", "aria-label": "The map" },
    this.#ground,
    this.#things,
    this.#tokens,
    this.choices,
    this.route,
  );

  viewport = new Viewport(this.element, LARGEST_PX);
  #bounds = { x: 0, y: 0, width: 1, height: 1 };
  /** Round the player's own side, as it stood when it was first drawn. @type {import("../../viewport.js").Box | undefined} */
  #home;

  /** @param {Json} view */
  draw(view) {
    const { rows, traps, dropped, combatants, allegiance } = view;
    const friends = allegiance ?? combatants[0]?.allegiance;
    const own = combatants.filter((/** @type {Json} */ one) => one.allegiance === friends);
    this.#bounds = { x: 0, y: 0, width: rows[0].length, height: rows.length };
    if (own.length > 0)
      this.#home ??= boxAround(
        own.map((/** @type {Json} */ one) => one.position),
        1,
      );
    refill(this.#ground, rows, () => drawGround(rows));
    /** @param {Json} thing @param {string} sign */
    const mark = (thing, sign) =>
      svg(
        "g",
        { transform: centre(thing.position) },
        svg("title", {}, thing.name),
        label("thing", sign),
      );
    refill(this.#things, [traps, dropped], () => [
      traps.map((/** @type {Json} */ trap) => mark(trap, trap.spent ? "△" : "▲")),
      dropped.map((/** @type {Json} */ weapon) => mark(weapon, "†")),
    ]);

    for (const [name, token] of this.#byName) {
      if (combatants.some((/** @type {Json} */ one) => one.name === name)) continue;
      token.remove();
      this.#byName.delete(name);
    }
    for (const combatant of combatants) {
      const { name, hp, hidden, position } = combatant;
      const token =
        this.#byName.get(name) ?? this.#tokens.appendChild(svg("g", { "data-name": name }));
      const friend = combatant.allegiance === friends;
      this.#byName.set(name, token);
      if (hp === 0 && !token.classList.contains("fallen")) this.#tokens.prepend(token);
      token.setAttribute(
        "class",
        `token ${looksOf(combatant.allegiance, friend)} ${hp > 0 ? "" : "fallen"} ${hidden ? "lurking" : ""}`,
      );
      token.style.translate = `${position[0] + 0.5}px ${position[1] + 0.5}px`;
      const hue = isShared(combatant, combatants) ? hueOfSeat(combatant.seat, view) : undefined;
      refill(token, [combatant, friend, hue], () =>
        drawToken(combatant, friend, this.letters(name), hue),
      );
    }
  }

  /** A small screen shows the map whole, except while there are squares to tap. @param {Square[]} squares */
  aim(squares) {
    if (squares.length > 0) this.viewport.frame(this.#bounds, boxAround(squares, 0), TAPPABLE_PX);
    else this.viewport.frame(this.#bounds, this.#home ?? this.#bounds, READABLE_PX);
  }

  /** @param {Square} square */
  reveal(square) {
    this.viewport.reveal(boxAround([square], 1));
  }

  /** Floats a word over a square, with a line from whoever caused it. @param {Square} from @param {Square} to @param {string} text */
  flash(from, to, text) {
    const line = svg("path", { d: `M${from[0] - to[0]} ${from[1] - to[1]}L0 0` });
    const flash = this.element.appendChild(
      svg("g.flash", { transform: centre(to) }, line, label("float", text)),
    );
    setTimeout(() => flash.remove(), 800);
  }
}
