// Werewolf: the time of day, one's role, and the village as tiles to pick from.
import { MOON, ROLES, STRANGER, SUN } from "./roles.js";

/** @typedef {import("../../../src/web/connection.js").Json} Json */

/** The events that only some players are told. */
const SECRETS = ["role", "prey", "vision"];

/** @param {import("../../../src/web/stage.js").Kit} kit @returns {import("../../../src/web/stage.js").View} */
export default function werewolf({ game, menu, h, svg, refill, hueOf, sound, secrets }) {
  const sky = h("div.sky");
  const village = h("div.village", { role: "group", "aria-label": "The village" });
  const foot = h("div.abstain-row");
  const element = h("div.werewolf", {}, sky, village, foot);
  /** For a player whose neighbours can see their screen. */
  let isCovered = secrets.areHidden();
  /** @type {string | undefined} */
  let shownPhase;

  /** @param {string} outline */
  const picture = (outline) =>
    svg("svg", { viewBox: "0 0 48 48", "aria-hidden": true }, svg("path", { d: outline }));

  /** @param {Json} view */
  function advice({ phase, role, winner, wolves }) {
    const count = `${wolves} ${wolves === 1 ? "wolf is" : "wolves are"} alive.`;
    if (winner) return winner === "wolves" ? "The wolves win." : "The village wins.";
    if (!game.me?.alive) return count;
    if (phase === "day") return `${count} Talk, and vote.`;
    if (isCovered) return "The village sleeps.";
    return game.yourTurn || role === "villager" ? ROLES[role].night : "Wait for the dawn.";
  }

  /** @param {Json} view */
  function drawSky(view) {
    const { phase, day, role } = view;
    const title = phase === "over" ? "The end" : `${phase === "day" ? "Day" : "Night"} ${day}`;
    const onclick = () => (secrets.toggle(), render());
    return [
      picture(phase === "night" ? MOON : SUN),
      h("div", {}, h("h2", {}, title), h("p", {}, advice(view))),
      role &&
        h(
          "button.own-role",
          { type: "button", "data-key": "role", title: "Hide or show what you know", onclick },
          picture(isCovered ? STRANGER : ROLES[role].outline),
          isCovered ? "Show your role" : `You are ${ROLES[role].title}`,
        ),
    ];
  }

  /** What is shown under a player's name. @param {Json} player @param {Json} view */
  function noteOn({ role, fate, is_wolf, pick }, { players, phase }) {
    if (fate) return role;
    if (pick !== undefined && (phase === "day" || !isCovered))
      return ["→ ", h("bdi", {}, players[pick - 1]?.name ?? "nobody")];
    if (isCovered && phase !== "over") return "";
    return role ?? (is_wolf === undefined ? "" : is_wolf ? "a wolf!" : "no wolf");
  }

  /** @param {Json} player @param {Json} view */
  function drawPlayer(player, view) {
    const { seat, name, alive, is_wolf } = player;
    const isOpen = !isCovered || !alive || view.winner;
    const role = isOpen && (player.role ?? (is_wolf && "wolf"));
    const offer =
      (view.phase === "day" || !isCovered) &&
      menu.offers.find(({ action }) => action.target === seat);
    const votes =
      view.phase === "day" &&
      view.players.filter((/** @type {Json} */ one) => one.alive && one.pick === seat).length;
    return h(
      `${offer ? "button" : "div"}.neighbour`,
      {
        ...(offer && { type: "button", title: offer.label, ...menu.bind(offer, true) }),
        class: `${alive ? "" : "gone"} ${role === "wolf" ? "wolf" : ""}`,
        "data-seat": seat,
        "--hue": hueOf(seat),
      },
      picture(ROLES[role]?.outline ?? STRANGER),
      h("bdi.name", {}, seat === game.state.seat ? "You" : name),
      h("small", {}, noteOn(player, view)),
      votes > 0 && h("b.votes", { title: "Votes" }, votes),
    );
  }

  function render() {
    const { view, seat } = game.state;
    const count = view.players?.length ?? 0;
    isCovered = secrets.areHidden();
    if (shownPhase && shownPhase !== view.phase) sound(view.phase === "night" ? "bad" : "good");
    shownPhase = view.phase;
    element.classList.toggle("night", view.phase === "night");
    village.style.setProperty("--columns", count > 9 ? "4" : "3");
    refill(sky, [view, isCovered, game.yourTurn, game.me?.alive], () =>
      view.phase
        ? drawSky(view)
        : [picture(SUN), h("p", {}, "The roles are dealt when the game begins.")],
    );
    refill(village, [view, seat, isCovered, menu.offers], () =>
      view.players?.map((/** @type {Json} */ player) => drawPlayer(player, view)),
    );
    const nobody =
      (view.phase === "day" || !isCovered) && menu.offers.find(({ action }) => action.target === 0);
    refill(
      foot,
      nobody,
      () => nobody && h("button", { type: "button", ...menu.bind(nobody, true) }, nobody.label),
    );
    for (const tile of village.children)
      tile.classList.toggle(
        "chosen",
        tile.getAttribute("data-seat") === String(menu.pointed?.action.target),
      );
  }

  return {
    element,
    render,
    hidesOrder: true,
    confirms: true,
    shows: () => true,
    conceals: ({ type, channel }) =>
      (SECRETS.includes(type) || channel === "wolves") && secrets.areHidden(),
  };
}
