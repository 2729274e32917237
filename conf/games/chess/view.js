// Chess: a board for dragging, tapping or the keyboard, with the moves beside it.
import { PIECES } from "./pieces.js";
import { numberedMoves, wholePgn } from "./record.js";

/** @typedef {import("../../../src/web/menu.js").Offer} Offer */

/** Until the game begins, the view does not say which position it begins from. */
const EMPTY = "8/8/8/8/8/8/8/8";

/** As White sees them, from the top left. */
const SQUARES = [..."87654321"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));

/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -8, ArrowDown: 8 };

/** A press that moves less than this is a tap. */
const DRAG_PX = 6;

/** The letter on each square, or a space. @param {string} fen */
function piecesOf(fen) {
  const letters = fen
    .split(" ")[0]
    .replaceAll("/", "")
    .replace(/\d/g, (count) => " ".repeat(Number(count)));
  return Object.fromEntries(SQUARES.map((name, index) => [name, letters[index]]));
}

/** @param {string} letter */
const colourOf = (letter) => (letter < "a" ? "white" : "black");

/** @param {import("../../../src/web/stage.js").Kit} kit @returns {import("../../../src/web/stage.js").View} */
export default function chess({ game, menu, h, svg, refill, sound }) {
  const cells = SQUARES.map((_, index) =>
    h("button.square", {
      type: "button",
      tabindex: index === 52 ? 0 : -1,
      onclick: (/** @type {MouseEvent} */ { detail }) => detail === 0 && press(order()[index]),
      onkeydown: (/** @type {KeyboardEvent} */ event) => moveFocus(event, index),
    }),
  );
  const grid = h(
    "div.squares",
    {
      role: "group",
      "aria-label": "The board",
      onpointerdown: lift,
      onpointermove: carry,
      onpointerup: drop,
      onpointercancel: putBack,
      // Without a click, the page lets the next tap come at once.
      ontouchend: (/** @type {Event} */ event) => event.cancelable && event.preventDefault(),
    },
    cells,
  );
  const picker = h("div.promotion", { role: "group", "aria-label": "Promote to", hidden: true });
  const element = h("div.chess", {}, grid, picker);
  const sheet = h("ol.moves", { tabindex: 0, "aria-label": "The moves" });
  const tools = h("div.row.tools");
  const panel = h("div.chess-record", {}, sheet, tools);
  let isFlipped = false;
  /** @type {string | null} */
  let selected = null;
  /** @type {Offer[]} The promotions to choose among. */
  let choices = [];
  /** @type {{x: number, y: number, piece: SVGElement, wasSelected: boolean} | null} */
  let drag = null;
  /** @type {string | undefined} The game as it was last drawn. */
  let drawn;
  let wasDropped = false;

  const order = () => ((game.state.seat === 2) !== isFlipped ? [...SQUARES].reverse() : SQUARES);
  const cellOf = (/** @type {string} */ name) => cells[order().indexOf(name)];
  const movesFrom = (/** @type {string | null} */ name) =>
    menu.offers.filter(({ action }) => action.from === name);

  /** @param {PointerEvent} event @returns {string | undefined} */
  function squareAt({ clientX, clientY }) {
    const { left, top, width } = grid.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top].map((px) => Math.floor((8 * px) / width));
    return x >= 0 && x < 8 ? order()[8 * y + x] : undefined;
  }

  /** Moves the selected piece there, or else selects what is there. @param {string | undefined} name */
  function press(name) {
    const moves = movesFrom(selected).filter(({ action }) => action.to === name);
    choices = moves.length > 1 ? moves : [];
    if (moves.length === 1) menu.choose(moves[0]);
    selected = name && name !== selected && movesFrom(name).length > 0 ? name : null;
    render();
    picker.querySelector("button")?.focus();
  }

  /** @param {PointerEvent} event */
  function lift(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    const name = squareAt(event);
    const wasSelected = name === selected;
    event.preventDefault();
    grid.setPointerCapture(event.pointerId);
    wasDropped = false;
    if (!wasSelected) press(name);
    const piece = selected && cellOf(selected).querySelector("svg");
    drag = piece ? { x: event.clientX, y: event.clientY, piece, wasSelected } : null;
  }

  /** @param {PointerEvent} event */
  function carry({ clientX, clientY, isPrimary }) {
    if (!drag || !isPrimary) return;
    const [x, y] = [clientX - drag.x, clientY - drag.y];
    if (Math.hypot(x, y) > DRAG_PX) drag.piece.classList.add("carried");
    if (drag.piece.classList.contains("carried")) drag.piece.style.translate = `${x}px ${y}px`;
  }

  function putBack() {
    drag?.piece.classList.remove("carried");
    drag?.piece.style.removeProperty("translate");
    drag = null;
  }

  /** @param {PointerEvent} event */
  function drop(event) {
    if (!drag || !event.isPrimary) return;
    const { wasSelected } = drag;
    const name = squareAt(event);
    putBack();
    wasDropped = name !== selected;
    if (wasDropped || wasSelected) press(name);
  }

  /** @param {KeyboardEvent} event @param {number} index */
  function moveFocus(event, index) {
    const next = cells[index + ARROWS[event.key]];
    if (event.key === "Escape") press(undefined);
    if (!next) return;
    event.preventDefault();
    [cells[index].tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  }

  /** @param {string} letter */
  function drawPiece(letter) {
    const [, outline, lines] = PIECES[letter.toLowerCase()];
    return svg(
      `svg.piece.${colourOf(letter)}`,
      { viewBox: "0 0 100 100", "aria-hidden": true },
      svg("path", { d: outline }),
      lines && svg("path.etching", { d: lines }),
    );
  }

  function drawSquares() {
    const { fen = EMPTY, last, check } = game.state.view;
    const pieces = piecesOf(fen);
    const targets = movesFrom(selected).map(({ action }) => action.to);
    order().forEach((name, index) => {
      const [cell, letter] = [cells[index], pieces[name].trim()];
      const looks = {
        dark: (index + (index >> 3)) % 2 === 1,
        last: name === last?.from || name === last?.to,
        checked: name === check,
        target: targets.includes(name),
        movable: movesFrom(name).length > 0,
      };
      const words = [
        name,
        letter && `${colourOf(letter)} ${PIECES[letter.toLowerCase()][0]}`,
        looks.checked && "in check",
        looks.target && "move here",
      ];
      for (const [look, on] of Object.entries(looks)) cell.classList.toggle(look, on);
      cell.dataset.square = name;
      cell.setAttribute("aria-label", words.filter(Boolean).join(", "));
      cell.setAttribute("aria-pressed", String(name === selected));
      refill(cell, [name, letter], () => [
        index % 8 === 0 && h("i.rank", { "data-text": name[1] }),
        index >= 56 && h("i.file", { "data-text": name[0] }),
        letter && drawPiece(letter),
      ]);
    });
  }

  /** Slides the piece that has moved, unless the player has carried it there. */
  function showMove() {
    const { last, pgn } = game.state.view;
    const [from, to] = [last.from, last.to].map((name) => cellOf(name).getBoundingClientRect());
    if (!wasDropped && !matchMedia("(prefers-reduced-motion)").matches)
      cellOf(last.to)
        .querySelector("svg")
        ?.animate(
          { translate: [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"] },
          { duration: 160, easing: "ease-out" },
        );
    wasDropped = false;
    sound(/x\S* \S+$/.test(pgn) ? "capture" : "move");
  }

  function download() {
    const href = URL.createObjectURL(
      new Blob([wholePgn(game.state)], { type: "application/x-chess-pgn" }),
    );
    h("a", { href, download: `${game.id}.pgn` }).click();
    URL.revokeObjectURL(href);
  }

  /** @param {Offer} offer */
  function drawChoice(offer) {
    const kind = offer.action.promotion;
    const onclick = () => (menu.choose(offer), press(undefined));
    return h(
      "button",
      { type: "button", "aria-label": PIECES[kind][0], onclick },
      drawPiece(game.state.seat === 1 ? kind.toUpperCase() : kind),
    );
  }

  function render() {
    const { pgn, last, ending } = game.state.view;
    if (menu.offers.length === 0) [selected, choices] = [null, []];
    drawSquares();
    picker.hidden = choices.length === 0;
    refill(picker, choices, () => choices.map(drawChoice));
    refill(sheet, pgn, () =>
      [...numberedMoves(pgn ?? ""), ending].map((text) => text && h("li", {}, text)),
    );
    refill(tools, Boolean(pgn), () => [
      h(
        "button.quiet",
        { type: "button", onclick: () => ((isFlipped = !isFlipped), render()) },
        "Flip",
      ),
      pgn && h("button.quiet", { type: "button", onclick: download }, "Save PGN"),
    ]);
    if (pgn === drawn) return;
    sheet.scrollTo(sheet.scrollWidth, sheet.scrollHeight);
    if (drawn && last && numberedMoves(pgn).join() !== numberedMoves(drawn).join()) showMove();
    drawn = pgn;
  }

  return { element, panel, render, hidesOrder: true, hidesSetup: true, shows: () => true };
}
