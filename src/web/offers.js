// The buttons for what may be done, and what each would bring.
import { button, h, markOverflow, refill } from "./dom.js";
import { bare, inline } from "./words.js";

/** @typedef {import("./connection.js").Json} Json */
/** @typedef {import("./menu.js").Menu} Menu */

/** Past this many, a box to search in comes with them. */
const MOST_BUTTONS = 60;

/** @param {Menu} menu @param {import("./stage.js").Stage} stage */
export function menuPanel(menu, stage) {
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
  const problem = h("p.problem", { role: "alert" });
  const list = h("div.list", {}, problem, trail, search, buttons);
  const element = h("div.menu", {}, list, h("div.slot", {}, outlook));
  const showMore = markOverflow(list);

  /** @param {import("./menu.js").Offer} offer @param {Json} preview */
  const foretell = (offer, preview) =>
    stage.view.foretell?.(offer, preview) ??
    inline(Object.fromEntries(Object.entries(preview).filter(([key]) => key !== "forecast")));

  function render() {
    const { view } = stage;
    const { offers, path, pointed, preview, _selected: selected } = menu;
    const listed = offers.filter((offer) => !view.shows?.(offer));
    search.hidden = listed.length <= MOST_BUTTONS;
    if (search.hidden) search.value = "";
    const matching = listed.filter(({ label }) =>
      label.toLowerCase().includes(search.value.trim().toLowerCase()),
    );
    const found = matching.slice(0, MOST_BUTTONS);
    const rest = matching.length - found.length;
    const steps = offers.length > 0 ? path.map(({ label }) => bare(label)) : [];

    refill(problem, menu._problem, () => menu._problem);
    refill(
      trail,
      steps,
      () =>
        steps.length > 0 && [button("‹ Back", () => menu.back()), h("b", {}, steps.join(" › "))],
    );
    refill(buttons, [found, rest], () => [
      found.map((offer) =>
        h(
          "button",
          { type: "button", ...menu.bind(offer, view.confirms) },
          offer.complete ? offer.label : `${bare(offer.label)}…`,
          view.note?.(offer) && h("small", {}, view.note(offer)),
        ),
      ),
      rest > 0 && h("p.muted", {}, `and ${rest} more: type to find them`),
    ]);
    found.forEach((offer, index) =>
      buttons.children[index].classList.toggle("chosen", offer === selected),
    );

    const told = pointed && preview && foretell(pointed, preview);
    const isTelling = pointed && (told || pointed === selected);
    refill(
      outlook,
      [pointed, told, selected],
      () =>
        isTelling && [
          h("span", {}, h("b", {}, bare(pointed.label)), told && `: ${told}`),
          pointed === selected && button("Confirm", () => menu.choose(pointed), "primary"),
        ],
    );
    list.hidden = found.length + steps.length === 0 && search.hidden && !menu._problem;
    element.hidden = offers.length === 0 && !menu._problem;
    element.classList.toggle("confirms", Boolean(view.confirms));
    showMore();
  }
  return { element, render };
}
