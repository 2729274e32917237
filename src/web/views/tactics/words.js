// Tactics' events and odds, in words.
import { signed, titled } from "../../words.js";

/** @typedef {import("../../connection.js").Json} Json */

/** @param {string} name */
const spaced = (name) => name.replaceAll("_", " ");

/** @type {Record<string, (event: Json) => string>} */
const DEEDS = {
  stride: (e) => `strides to ${e.route.at(-1)}`,
  step: (e) => `steps to ${e.route.at(-1)}`,
  strike: (e) => `strikes at ${e.target} (${spaced(e.weapon)})`,
  reactive_strike: (e) => `reacts, and strikes at ${e.target}`,
  trip: (e) => `tries to trip ${e.target}`,
  disarm: (e) => `tries to disarm ${e.target}`,
  grapple: (e) => `tries to grapple ${e.target}`,
  escape: () => "tries to escape",
  aid: (e) => `gets ready to aid ${e.target}`,
  aided: (e) => `aids ${e.target}`,
  stand: () => "stands up",
  raise_shield: () => "raises a shield",
  hide: () => "tries to hide",
  seek: () => "looks about",
  interact: (e) =>
    ({
      drink: "drinks a potion",
      open: "opens a door",
      pick_up: `picks up the ${e.weapon}`,
      swap: `swaps the ${e.weapon} for the ${e.for}`,
    })[String(e.do)] ?? `${e.do}s the ${e.weapon}`,
  feat: (e) => `uses ${titled(e.feat)}`,
  heal: (e) => `heals ${e.target}`,
  damage: (e) => `assails ${e.target}`,
  condition: (e) =>
    e.condition ? `leaves ${e.target} ${spaced(e.condition)}` : `fails to affect ${e.target}`,
  bonus: (e) =>
    e.stat ? `gives ${e.target} ${signed(e.value)} to ${e.stat}` : `fails to affect ${e.target}`,
  trap: () => "springs a trap",
  trap_found: (e) => `finds a trap at ${e.position}`,
  revealed: () => "is revealed",
  fell: () => "falls",
};

/** In these the roll is the victim's. */
const SAVED_AGAINST = ["damage", "condition", "bonus", "trap"];

/** @param {Json} event */
export function describe(event) {
  const { type, actor, roll, modifier, dc, result, damage, healed } = event;
  if (type === "ended")
    return event.winner
      ? `The battle is over: victory for ${spaced(event.winner)}.`
      : "The battle ends in a draw.";
  if (!DEEDS[type]) return undefined;
  const outcome = [
    result &&
      `${SAVED_AGAINST.includes(type) ? "save " : ""}${roll}${signed(modifier)} against ${dc}, ${spaced(result)}`,
    damage !== undefined && `${damage} damage`,
    healed !== undefined && `${healed} healed`,
  ].filter(Boolean);
  return `${actor} ${DEEDS[type](event)}${outcome.length > 0 ? ": " : ""}${outcome.join("; ")}.`;
}

/** What floats over the map. @param {Json} event */
export function caption({ type, damage, healed, result, condition, feat }) {
  if (damage !== undefined) return `−${damage}`;
  if (healed !== undefined) return `+${healed}`;
  if (result?.endsWith("failure") && !SAVED_AGAINST.includes(type))
    return type.endsWith("strike") ? "miss" : `${type} fails`;
  return spaced(condition ?? feat ?? type);
}

/** The chance that an action works: that its roll succeeds, or that the target's save fails. @param {Json} told an offer, or a step of a preview */
export function chance({ odds, save }) {
  const success = odds.success + odds.critical_success;
  return `${save ? 100 - success : success}%`;
}

/** What a spell's step does. @param {Json} step of a preview */
function effect({ do: deed, least, most, condition, stat, value, goes, on, range }) {
  const amount = least === most ? most : `${least} to ${most}`;
  const what = {
    heal: most > 0 ? `heals ${amount}` : "heals nothing, at full health",
    damage: `${amount} damage`,
    condition: condition && `makes ${spaced(condition).replace(" ", "-")}`,
    bonus: stat && `${signed(value)} to ${stat} for ${goes} ${goes === 1 ? "go" : "goes"}`,
  }[String(deed)];
  return what && (on && on !== "self" ? `${what}, for all ${on} within ${range} feet` : what);
}

/** @param {Json} step of a preview */
function foretellRoll(step) {
  const { do: deed, odds, save, modifier, dc } = step;
  const lessened = deed === "damage" ? "a save halves it" : "a save prevents it";
  if (step.targets?.length === 0) return "but nobody in sight is in range";
  if (step.targets) {
    const all = step.targets.map((/** @type {Json} */ one) =>
      one.odds ? `${one.name} ${chance({ ...one, save })}` : one.name,
    );
    return `${all.join(", ")}${save ? ` to fail their save; ${lessened}` : ""}`;
  }
  if (!odds) return save && lessened;
  const roll = `d20${signed(modifier)} against ${dc}`;
  return save
    ? `${chance(step)} that they fail their save (${roll}); ${lessened}`
    : `${chance(step)} to succeed, ${odds.critical_success}% critically (${roll})`;
}

/** @type {Record<string, string>} */
const HINTS = {
  raise_shield: "+2 AC until your next go",
  seek: "looks for hidden enemies and traps",
  aid: "may help their next attack",
  stand: "no longer prone",
};

/** @param {Json} step of a preview */
function foretellStep(step) {
  const { cost, reactions } = step;
  return [
    cost !== undefined && `${cost} feet`,
    HINTS[step.do],
    effect(step),
    foretellRoll(step),
    reactions.length > 0 &&
      `⚠ provokes ${reactions.map((/** @type {Json} */ { actor }) => actor).join(" and ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** @param {Json[]} steps of a preview */
export const foretell = (steps) =>
  [
    steps.map(foretellStep).filter(Boolean).join("; then "),
    steps.some(({ reveals }) => reveals) && "⚠ gives your hiding place away",
  ]
    .filter(Boolean)
    .join("; ");
