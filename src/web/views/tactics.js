// Tactics: the map, whose go it is, and each event acted out in its turn.
import { counted } from "../words.js";
import { mapChoices } from "./tactics/choices.js";
import { BattleMap, hueOfSeat, isShared, looksOf } from "./tactics/map.js";
import { caption, chance, describe, foretell } from "./tactics/words.js";

/** @typedef {import("../connection.js").Json} Json */

const SQUARE_MS = 90;
const DEED_MS = 480;
const POINTS = 3;

/** @param {number} ms */
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));

/** @param {import("../stage.js").Kit} kit @returns {import("../stage.js").View} */
export default function tactics(kit) {
  const { game, menu, h, refill } = kit;
  const map = new BattleMap();
  const choices = mapChoices(kit, map);
  const [who, roster, briefing] = [h("div.who"), h("ul.roster"), h("p.briefing")];
  const pips = Array.from({ length: POINTS }, () => h("i"));
  const bar = h(
    "div.points",
    { role: "meter", "aria-label": "Action points", "aria-valuemax": POINTS },
    pips,
  );
  const element = h(
    "div.tactics",
    {},
    h("div.row.go", {}, who, bar, choices.tools),
    map.viewport.element,
  );
  /** @type {Json} The view as it is shown, which may be some events behind. */
  let shown = { combatants: [] };
  /** @type {unknown} */
  let source;
  /** @type {unknown} */
  let paidFor;

  /** @param {string} name @returns {Json | undefined} */
  const named = (name) => shown.combatants.find((/** @type {Json} */ one) => one.name === name);
  /** @returns {Json | undefined} */
  const whoIsUp = () => shown.combatants.find((/** @type {Json} */ { up }) => up);

  /** @param {Json} one */
  const conditionsOf = (one) =>
    [...one.conditions, one.shield_raised && "shield"]
      .filter(Boolean)
      .join(", ")
      .replaceAll("_", "-");

  /** " (yours)" or " (Ben's)", where that is not plain from its side. @param {Json} one */
  function ownerOf(one) {
    const owner = game.state.seats.find((/** @type {Json} */ { seat }) => seat === one.seat);
    if (!owner || !isShared(one, shown.combatants)) return "";
    return one.seat === game.state.seat ? " (yours)" : ` (${owner.name}'s)`;
  }

  function drawGo() {
    const up = whoIsUp();
    const left = up?.action_points ?? 0;
    const cost = (menu.pointed ?? menu.path[0])?.points ?? 0;
    const held = up?.weapons
      .filter((/** @type {Json} */ weapon) => weapon.held)
      .map((/** @type {Json} */ weapon) => weapon.name)
      .join(", ");
    refill(
      who,
      [up, shown.round],
      () =>
        up && [
          h("h2", {}, up.name, h("small", {}, ownerOf(up))),
          h("small", {}, `round ${shown.round} · ${up.hp}/${up.max_hp} hp · AC ${up.ac} · ${held}`),
        ],
    );
    bar.hidden = !up;
    bar.setAttribute("aria-valuenow", left);
    pips.forEach(
      (pip, index) =>
        (pip.className = index >= left ? "" : index >= left - cost ? "full costs" : "full"),
    );
  }

  function draw() {
    const friends = shown.allegiance ?? shown.combatants[0]?.allegiance;
    map.draw(shown);
    drawGo();
    choices.render(shown.combatants);
    refill(briefing, shown.briefing, () => shown.briefing);
    refill(roster, shown.combatants, () =>
      shown.combatants.map((/** @type {Json} */ one) =>
        h(
          "li",
          {
            class: `${looksOf(one.allegiance, one.allegiance === friends)} ${one.hp > 0 ? "" : "fallen"}`,
          },
          h("b", {}, map.letters(one.name)),
          ` ${one.name}${ownerOf(one)} `,
          h("small", {}, one.hp > 0 ? `${one.hp}/${one.max_hp} ${conditionsOf(one)}` : "fallen"),
        ),
      ),
    );
  }

  /** One's own action empties the bar by what the server said that it costs. @param {Json} actor @param {string} type */
  function passTheGo(actor, type) {
    if (actor.up && menu._sent && paidFor !== menu._sent)
      actor.action_points -= menu._sent.points ?? 0;
    paidFor = menu._sent;
    if (["reactive_strike", "aided", "fell", "revealed"].includes(type)) return;
    for (const one of shown.combatants) one.up = one === actor;
  }

  /** @param {Json} event */
  async function play(event) {
    if (event.type === "revealed" && !named(event.actor)) {
      const known = game.state.view.combatants.find(
        (/** @type {Json} */ { name }) => name === event.actor,
      );
      if (known) shown.combatants.push({ ...known, position: event.position, up: false });
    }
    const actor = named(event.actor);
    const target = named(event.target) ?? actor;
    source = null;
    if (!actor || !target) return;
    passTheGo(actor, event.type);
    target.hp = event.hp ?? target.hp;
    for (const square of event.route ?? []) {
      actor.position = square;
      draw();
      map.reveal(square);
      await pause(SQUARE_MS);
    }
    draw();
    if (!event.route && event.type !== "fell") {
      map.reveal(target.position);
      map.flash(actor.position, target.position, caption(event));
    }
    await pause(event.route ? SQUARE_MS : DEED_MS);
  }

  return {
    element,
    panel: h("div.tactics-notes", {}, briefing, roster),
    confirms: true,
    describe,
    play,
    render() {
      const fresh = source !== game.state.view;
      if (fresh) shown = structuredClone((source = game.state.view));
      draw();
      const first =
        whoIsUp() ??
        shown.combatants.find((/** @type {Json} */ one) => one.seat === game.state.seat);
      if (fresh && first) map.reveal(first.position);
    },
    hueOf: (seat) => hueOfSeat(seat, shown),
    shows: (offer) => Boolean(offer.route),
    note: (offer) =>
      [
        offer.odds && chance(offer),
        offer.targets && counted(offer.targets.length, "target"),
        offer.reveals && "⚠",
        "◆".repeat(offer.points ?? 0),
        offer.uses && `${offer.uses} left`,
      ]
        .filter(Boolean)
        .join(" "),
    foretell: (_offer, { steps = [] }) => foretell(steps),
  };
}
