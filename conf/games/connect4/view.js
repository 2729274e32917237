// Connect Four: a rack of discs, in which a whole column is one button.

/** @typedef {import("../../../src/web/connection.js").Json} Json */

/** @type {Record<string, string>} */
const COLOURS = { R: "red", Y: "yellow" };

/** @param {import("../../../src/web/stage.js").Kit} kit @returns {import("../../../src/web/stage.js").View} */
export default function connect4({ game, menu, h, refill }) {
  const rack = h("div.rack");
  const element = h("div.connect4", {}, rack);
  let discs = -1;

  /** @param {Json} view @param {number} column @param {boolean} isNew whether a disc has just fallen */
  function drawColumn({ board, last, line = [], you_are }, column, isNew) {
    /** @type {string[]} */
    const places = board.map((/** @type {string[]} */ row) => row[column - 1]);
    const top = places.filter((disc) => !disc).length;
    const offer = menu.offers.find(({ action }) => action.column === column);
    const held = places.flatMap((disc) => COLOURS[disc] ?? []).reverse();
    const label = `Column ${column}: ${held.join(", ") || "empty"}`;
    const holes = places.map((disc, row) => {
      const isLast = column === last && row === top;
      const looks = [
        COLOURS[disc],
        offer && row === top - 1 && `ghost ${you_are.toLowerCase()}`,
        isLast && (isNew ? "last falling" : "last"),
        line.some((/** @type {Json} */ at) => at.column === column && at.row === row + 1) && "won",
      ];
      return h(
        "span",
        {},
        h("i.disc", { class: looks.filter(Boolean).join(" "), "--row": row + 1 }),
      );
    });
    return offer
      ? h("button.column", { type: "button", ...menu.bind(offer), "aria-label": label }, holes)
      : h("div.column", { role: "img", "aria-label": label }, holes);
  }

  function render() {
    const { view } = game.state;
    const count = view.board?.flat().filter(Boolean).length ?? 0;
    const isNew = count === discs + 1;
    discs = count;
    if (!view.board) return;
    rack.style.setProperty("--columns", view.board[0].length);
    refill(rack, [view, menu.offers], () =>
      view.board[0].map((/** @type {string} */ _, /** @type {number} */ index) =>
        drawColumn(view, index + 1, isNew),
      ),
    );
  }

  return {
    element,
    render,
    hidesOrder: true,
    hueOf: (seat) => (seat === 1 ? 4 : 42),
    shows: () => true,
    play: async ({ type }) => {
      if (type !== "drop") return;
      render();
      await new Promise((landed) => setTimeout(landed, 300));
    },
  };
}
