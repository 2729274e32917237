// Values as people read them.

/** "raise_shield" as "Raise shield". @param {string} name */
export const titled = (name) =>
  name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** An offer's label without the dots of an incomplete one. @param {string} label */
export const bare = (label) => label.replace(/\.\.\.$/, "");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} value */
export const signed = (value) => (value < 0 ? `−${-value}` : `+${value}`);

/** Two letters to stand for a name. @param {string} name */
export function initials(name) {
  const words = name.split(" ").map((word) => [...word]);
  return words.length > 1 ? words[0][0] + (words.at(-1)?.[0] ?? "") : words[0].slice(0, 2).join("");
}

/** Gives each name it is asked about two letters that no other has had. */
export function uniqueInitials() {
  /** @type {Map<string, string>} */
  const given = new Map();
  return (/** @type {string} */ name) => {
    if (!given.has(name)) {
      const [first, ...rest] = [...name.replaceAll(" ", "")];
      const tails = [...rest.slice(1), ...Array.from({ length: given.size + 1 }, (_, n) => n + 2)];
      const taken = new Set(given.values());
      const all = [initials(name), ...tails.map((tail) => first + tail)];
      given.set(name, all.find((letters) => !taken.has(letters)) ?? name);
    }
    return given.get(name) ?? name;
  };
}

/** "Ann and Ben", or "4 players". @param {{name: string}[] | import("./connection.js").Json[]} seats */
export const names = (seats) =>
  seats.length > 3
    ? counted(seats.length, "player")
    : new Intl.ListFormat("en").format(seats.map(({ name }) => name));

/** "1st", "22nd". @param {number} rank */
export function ordinal(rank) {
  /** @type {Record<string, string>} */
  const endings = { one: "st", two: "nd", few: "rd" };
  return rank + (endings[new Intl.PluralRules("en", { type: "ordinal" }).select(rank)] ?? "th");
}

/** "90 seconds" or "2 days": in the largest unit that gives a whole number. @param {number} ms */
export function duration(ms) {
  const units = Object.entries({ week: 604800, day: 86400, hour: 3600, minute: 60 });
  const [unit, seconds] = units.find(([, size]) => ms % (size * 1000) === 0) ?? ["second", 1];
  return counted(ms / seconds / 1000, unit);
}

/** A hue of its own for each seat; neighbours differ most. @param {number | null} seat */
export const hueOf = (seat) => (seat ? (seat * 137.5 + 62) % 360 : 8);

/** "0:27", "3h 05m" or "2d 4h". @param {number} ms */
export function span(ms) {
  const seconds = Math.max(Math.ceil(ms / 1000), 0);
  const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.floor(seconds / unit));
  const pad = (/** @type {number} */ value) => String(value % 60).padStart(2, "0");
  if (days > 0) return `${days}d ${hours % 24}h`;
  return hours > 0 ? `${hours}h ${pad(minutes)}m` : `${minutes}:${pad(seconds)}`;
}

/** An instant in the reader's own zone. @param {number} ms */
export const localTime = (ms) =>
  new Date(ms).toLocaleString([], {
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
  });

/** The same, where there is little room. @param {number} ms */
export const shortTime = (ms) =>
  new Date(ms).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });

/** Any JSON on one line. @param {unknown} value @returns {string} */
export function inline(value) {
  if (Array.isArray(value)) return value.map(inline).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value === null || typeof value !== "object") return String(value ?? "");
  return Object.entries(value)
    .map(([key, item]) => `${key.replaceAll("_", " ")} ${inline(item)}`)
    .join(", ");
}

/** The time of day alone. @param {number} ms */
export const clockTime = (ms) => new Date(ms).toLocaleTimeString();

/** The date alone. @param {number} ms */
export const localDate = (ms) => new Date(ms).toLocaleDateString([], { dateStyle: "medium" });
