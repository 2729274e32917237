// The battle map, in SVG with one unit to a square: ground, tokens, and marks over them.
import { refill, svg } from "../../dom.js";
import { hueOf, uniqueInitials } from "../../words.js";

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

/** @param {Json} combatant @param {boolean} friend @param {string} letters @param {boolean} shared whether its side has several players */
function drawToken(combatant, friend, letters, shared) {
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
    shared &&
      svg(
        "g",
        { transform: "translate(-.33 -.33)", "--hue": hueOf(seat) },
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

  /** @param {Json} view */
  draw({ rows, traps, dropped, combatants, allegiance }) {
    const friends = allegiance ?? combatants[0]?.allegiance;
    this.element.setAttribute("viewBox", `0 0 ${rows[0].length} ${rows.length}`);
    this.element.style.setProperty("--columns", rows[0].length);
    this.element.style.setProperty("--rows", rows.length);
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
      const shared = isShared(combatant, combatants);
      refill(token, [combatant, friend, shared], () =>
        drawToken(combatant, friend, this.letters(name), shared),
      );
    }
  }

  /**
   * Scrolls a map that is larger than its frame, if the square is near the edge.
   * @param {Square} square @param {ScrollBehavior} [behavior]
   */
  reveal(square, behavior = "smooth") {
    const frame = this.element.parentElement;
    if (!frame) return;
    const size =
      this.element.clientWidth / Number(this.element.style.getPropertyValue("--columns"));
    const [left, top] = [
      (square[0] + 0.5) * size - frame.clientWidth / 2,
      (square[1] + 0.5) * size - frame.clientHeight / 2,
    ];
    const far =
      Math.abs(left - frame.scrollLeft) > frame.clientWidth / 4 ||
      Math.abs(top - frame.scrollTop) > frame.clientHeight / 4;
    if (far) frame.scrollTo({ left, top, behavior });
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
