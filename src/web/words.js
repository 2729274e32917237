// Values as people read them.

/** "raise_shield" as "Raise shield". @param {string} name */
export const titled = (name) =>
  name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} value */
export const signed = (value) => (value < 0 ? `−${-value}` : `+${value}`);

/** Two letters to stand for a name. @param {string} name */
export function initials(name) {
  const words = name.split(" ").map((word) => [...word]);
  return words.length > 1 ? words[0][0] + (words.at(-1)?.[0] ?? "") : words[0].slice(0, 2).join("");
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

/** Any JSON on one line. @param {unknown} value @returns {string} */
export function inline(value) {
  if (Array.isArray(value)) return value.map(inline).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value === null || typeof value !== "object") return String(value ?? "");
  return Object.entries(value)
    .map(([key, item]) => `${key.replaceAll("_", " ")} ${inline(item)}`)
    .join(", ");
}
