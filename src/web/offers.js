// The buttons for what may be done, and the turn order as each would leave it.
import { button, h, refill } from "./dom.js";
import { hueOf, inline } from "./words.js";

/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./menu.js").Menu} Menu */

/** Past this many, a box to search in comes with them. */
const MOST_BUTTONS = 60;

/** @param {string} label */
const bare = (label) => label.replace(/\.\.\.$/, "");

/** @param {Menu} menu @param {() => import("./table.js").View} currentView */
export function menuPanel(menu, currentView) {
  const trail = h("div.row.trail");
  const search = /** @type {HTMLInputElement} */ (
    h("input", {
      type: "search",
      "aria-label": "Find an action",
      placeholder: "Find…",
      oninput: render,
    })
  );
  const buttons = h("div.offers");
  const outlook = h("div.row.outlook", { "aria-live": "polite" });
  const element = h("div.menu", { tabindex: -1 }, trail, search, buttons, outlook);
  let hadFocus = false;

  /** @param {import("./menu.js").Offer} offer @param {Json} preview */
  const foretell = (offer, preview) =>
    currentView().foretell?.(offer, preview) ??
    inline(Object.fromEntries(Object.entries(preview).filter(([key]) => key !== "forecast")));

  function render() {
    const view = currentView();
    const { offers, path, pointed, preview, _selected: selected } = menu;
    const listed = offers.filter((offer) => !view.shows?.(offer));
    search.hidden = listed.length <= MOST_BUTTONS;
    if (search.hidden) search.value = "";
    const found = listed
      .filter(({ label }) => label.toLowerCase().includes(search.value.trim().toLowerCase()))
      .slice(0, MOST_BUTTONS);
    const steps = offers.length > 0 ? path.map(({ label }) => bare(label)) : [];

    // The buttons go when it is not one's turn; the keyboard's place among them is kept.
    hadFocus =
      buttons.contains(document.activeElement) ||
      trail.contains(document.activeElement) ||
      (hadFocus && document.activeElement === document.body);
    refill(
      trail,
      steps,
      () =>
        steps.length > 0 && [button("‹ Back", () => menu.back()), h("b", {}, steps.join(" › "))],
    );
    refill(buttons, found, () =>
      found.map((offer) =>
        h(
          "button",
          { type: "button", ...menu.bind(offer, view.confirms) },
          offer.complete ? offer.label : `${bare(offer.label)}…`,
          view.note?.(offer) && h("small", {}, view.note(offer)),
        ),
      ),
    );
    found.forEach((offer, index) =>
      buttons.children[index].classList.toggle("chosen", offer.label === selected?.label),
    );
    if (hadFocus && document.activeElement === document.body)
      buttons.querySelector("button")?.focus({ preventScroll: true });

    const told = pointed && preview && foretell(pointed, preview);
    refill(
      outlook,
      [pointed, told, selected],
      () =>
        pointed && [
          h("span", {}, h("b", {}, bare(pointed.label)), told && `: ${told}`),
          selected && button("Confirm", () => menu.choose(selected), "primary"),
        ],
    );
    element.hidden = offers.length === 0;
  }
  return { element, render };
}

/** Gives each entry a name that is its own in the list: "Bob 2" for Bob's second go. @param {Json[]} forecast */
function nameGoes(forecast) {
  const counts = new Map();
  return forecast
    .filter((entry) => "actor" in entry)
    .map(({ actor }) => `${actor} ${counts.set(actor, (counts.get(actor) ?? 0) + 1).get(actor)}`);
}

/** @param {import("./connection.js").Game} game @param {Menu} menu */
export function orderStrip(game, menu) {
  const element = h("section.strip", { "aria-label": "Turn order", tabindex: 0 });
  /** @type {Json[]} */
  let forecast = [];
  /** @type {unknown[]} */
  let known = [];

  async function fetch() {
    const asked = known;
    const answer =
      game.state.status === "running" && (await game.call("game.forecast").catch(() => null));
    if (asked !== known) return;
    forecast = answer ? answer.forecast : [];
    render();
  }

  /** @param {Json[]} shown @param {boolean} changed */
  function draw(shown, changed) {
    const [before, after] = [nameGoes(forecast), nameGoes(shown)];
    let go = 0;
    return [
      h("b", {}, changed ? "Then" : "Order"),
      h(
        "ol",
        {},
        shown.map((entry, index) => {
          if (!("actor" in entry))
            return h(
              "li.round",
              { title: `The end of round ${entry.round}` },
              `end ${entry.round}`,
            );
          const was = before.indexOf(after[go++]);
          const moved = !changed || was === go - 1 ? "" : was < 0 || was >= go ? "sooner" : "later";
          const own = entry.seat !== null && entry.seat === game.state.seat;
          const up = index === 0 && game.state.mode === "sequential";
          return h(
            "li",
            { class: `${moved} ${own ? "own" : ""} ${up ? "up" : ""}`, "--hue": hueOf(entry.seat) },
            up && "▶ ",
            entry.actor,
            own && h("small", {}, "you"),
            moved &&
              h(
                "i",
                { title: moved, role: "img", "aria-label": moved },
                moved === "sooner" ? "◂" : "▸",
              ),
          );
        }),
      ),
    ];
  }

  function render() {
    const { turn, view, status, seats, seat } = game.state;
    const facts = [turn, view, status, seats.filter((/** @type {Json} */ one) => one.alive).length];
    if (facts.some((fact, index) => fact !== known[index])) {
      known = facts;
      fetch();
    }
    const shown = menu.preview?.forecast ?? forecast;
    const changed = JSON.stringify(shown) !== JSON.stringify(forecast);
    element.hidden = forecast.length === 0;
    element.classList.toggle("changed", changed);
    refill(element, [shown, forecast, seat], () => draw(shown, changed));
  }
  return { element, render };
}
