// Arena: a card for each fighter, with its health, its meter and its orders.
import { initials, titled } from "../words.js";

/** @typedef {import("../connection.js").Json} Json */

const BEAT_MS = 420;
const MOST_CARDS = 120;

/** @type {Record<string, (event: Json) => string>} */
const WORDS = {
  attack: (e) => `attacks ${e.target} for ${e.damage}`,
  quick: (e) => `jabs at ${e.target} for ${e.damage}`,
  guard: () => "guards",
  haste: (e) => `hastes ${e.target} to speed ${e.speed}`,
  slow: (e) => `slows ${e.target} to speed ${e.speed}`,
  delay: (e) => `delays ${e.target}`,
  heal: (e) => `heals ${e.target} for ${e.healed}`,
  summon: (e) => `summons ${e.helper}`,
};

/** @type {Record<string, string>} */
const HINTS = {
  guard: "softens attacks until the next go",
  delay: "pushes their next go back",
  summon: "a helper joins the fight",
};

/** @param {string} type @param {Json} preview */
function effect(type, { damage, healed, hp, speed, wasted }) {
  if (wasted) return "wasted, since your earlier orders fell the target";
  if (damage !== undefined) return `${damage} damage, ${hp > 0 ? `leaving ${hp}` : "a knockout"}`;
  if (healed !== undefined) return `heals ${healed}, to ${hp}`;
  return speed !== undefined ? `speed becomes ${speed}` : HINTS[type];
}

/** @param {import("../stage.js").Kit} kit @returns {import("../stage.js").View} */
export default function arena({ game, menu, h, refill, hueOf }) {
  const element = h("div.arena");
  /** @type {Json[]} As they are shown, which may be some events behind. */
  let fighters = [];
  /** @type {Json[]} */
  let orders = [];

  /** @param {string} label @param {number} value @param {number} most @param {string} text */
  const gauge = (label, value, most, text) =>
    h(
      "div.gauge",
      {
        class: label.toLowerCase(),
        role: "meter",
        "aria-label": label,
        "aria-valuenow": Math.max(Math.min(value, most), 0),
        "aria-valuemax": most,
        "--full": Math.max(Math.min(value / most, 1), 0),
      },
      h("span", {}, label),
      h("b", {}, text),
    );

  /** @param {Json} fighter @param {boolean} metered */
  function card(fighter, metered) {
    const { name, seat, hp, max_hp, meter } = fighter;
    const own = seat === game.state.seat;
    const owner = game.state.seats.find((/** @type {Json} */ one) => one.seat === seat)?.name;
    const queued = orders.filter(({ actor }) => actor === name);
    return h(
      "li.fighter",
      {
        "data-name": name,
        class: `${own ? "own" : ""} ${hp > 0 ? "" : "fallen"}`,
        "--hue": hueOf(seat),
      },
      h(
        "header",
        {},
        h("span.portrait", { "aria-hidden": true }, hp > 0 ? initials(name) : "✕"),
        h("div", {}, h("h2", {}, name), h("small", {}, own ? "yours" : h("bdi", {}, owner))),
      ),
      gauge("Health", hp, max_hp, hp > 0 ? `${hp} / ${max_hp}` : "fallen"),
      hp > 0 && metered && gauge("Ready", meter, 100, `${Math.min(meter, 100)}%`),
      hp > 0 && h("small.stats", {}, `attack ${fighter.attack} · speed ${fighter.speed}`),
      h(
        "ul.chips",
        {},
        fighter.conditions.map((/** @type {string} */ condition) => {
          const rounds = fighter.rounds_left?.[condition];
          return h(
            "li",
            {},
            condition,
            rounds && ` · ${rounds > 1 ? `${rounds} rounds` : "last round"}`,
          );
        }),
      ),
      queued.length > 0 &&
        h(
          "ol.orders",
          { "aria-label": "Orders" },
          queued.map((order) =>
            h("li", {}, titled(order.type), order.target && ` ${order.target}`),
          ),
        ),
    );
  }

  function draw() {
    /** @param {Json} fighter */
    const rank = (fighter) =>
      fighter.seat === game.state.seat
        ? 0
        : fighters.length > MOST_CARDS && fighter.hp === 0
          ? 2
          : 1;
    const shown = [...fighters].sort((a, b) => rank(a) - rank(b)).slice(0, MOST_CARDS);
    const owners = game.state.seats.map((/** @type {Json} */ { name }) => name);
    const metered = game.state.view.metered;
    refill(element, [shown, orders, game.state.seat, owners], () => [
      fighters.length === 0 && h("p.empty", {}, "The fighters enter when the game begins."),
      h(
        "ul.fighters",
        { class: shown.length > 2 && "many" },
        shown.map((fighter) => card(fighter, metered)),
      ),
      fighters.length > shown.length &&
        h("p.muted", {}, `and ${fighters.length - shown.length} more`),
    ]);
  }

  /** @param {string} look @param {string | undefined} name @param {string} [caption] */
  function mark(look, name, caption) {
    for (const one of element.querySelectorAll(".fighter")) {
      const it = one.getAttribute("data-name") === name;
      one.classList.toggle(look, it);
      if (it && caption)
        one.append(
          h(
            "span.burst",
            {
              "aria-hidden": true,
              onanimationend: (/** @type {Json} */ { target }) => target.remove(),
            },
            caption,
          ),
        );
    }
  }

  return {
    element,
    confirms: true,
    render() {
      fighters = structuredClone(game.state.view.fighters);
      orders = game.state.status === "over" ? [] : game.state.view.orders;
      draw();
      mark("acting", undefined);
      mark("aimed", menu.pointed?.action.target);
    },
    describe: (event) =>
      WORDS[event.type] &&
      `${event.actor} ${WORDS[event.type](event)}.${event.hp === 0 ? ` ${event.target} falls!` : ""}`,
    foretell: (offer, preview) =>
      [
        effect(offer.action.type, preview),
        preview.damage && game.state.mode === "simultaneous" && "unless they guard",
        preview.later && "in a later round",
      ]
        .filter(Boolean)
        .join(", "),
    async play(event) {
      const target = fighters.find(({ name }) => name === event.target);
      if (!WORDS[event.type]) return;
      if (target) target.hp = event.hp ?? target.hp;
      draw();
      mark("acting", event.actor);
      mark(
        "aimed",
        event.target ?? event.actor,
        "damage" in event
          ? `−${event.damage}`
          : "healed" in event
            ? `+${event.healed}`
            : event.type,
      );
      await new Promise((wake) =>
        setTimeout(wake, Math.min(BEAT_MS, (8 * BEAT_MS) / fighters.length)),
      );
    },
  };
}
