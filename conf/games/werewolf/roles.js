// The roles: what each is told, and its picture in a square of 48.

/** @type {Record<string, {title: string, night: string, outline: string}>} */
export const ROLES = {
  wolf: {
    title: "a werewolf",
    night: "Pick tonight's victim.",
    outline:
      "M8 4l11 9h10l11-9l1 19l4 6l-13 6l-5 9h-6l-5-9l-13-6l4-6zM13 22l3 5h5zM35 22l-8 5h5zM21 35l3 4l3-4z",
  },
  seer: {
    title: "the seer",
    night: "Pick a player, and learn at dawn whether they are a wolf.",
    outline:
      "M2 27q22-26 44 0q-22 26-44 0zM24 18a9 9 0 1 0 .1 0zM24 23a4 4 0 1 0 .1 0zM22 3h4v8h-4zM7 9l3-2l5 7l-3 2zM41 9l-3-2l-5 7l3 2z",
  },
  doctor: {
    title: "the doctor",
    night: "Pick a player to protect tonight.",
    outline: "M17 3h14v5h-2v9a15 15 0 1 1-10 0v-9h-2zM22 23v6h-6v4h6v6h4v-6h6v-4h-6v-6z",
  },
  villager: {
    title: "a villager",
    night: "You sleep until dawn.",
    outline: "M24 4l9 8v-5h5v10l8 8h-6v19h-32v-19h-6zM20 30v14h8v-14zM24 17a3.5 3.5 0 1 0 .1 0z",
  },
};

/** For a player whose role one does not know. */
export const STRANGER = "M24 5a10 10 0 1 0 .1 0zM6 44q0-16 18-16t18 16z";
export const SUN =
  "M24 14a10 10 0 1 0 .1 0zM22 1h4v9h-4zM22 38h4v9h-4zM1 22h9v4h-9zM38 22h9v4h-9zM6 9l3-3l6 6l-3 3zM33 36l3-3l6 6l-3 3zM6 39l6-6l3 3l-6 6zM33 12l6-6l3 3l-6 6z";
export const MOON =
  "M25 4a20 20 0 1 0 19 26a16 16 0 0 1-19-26zM37 7l1 4l4 1l-4 1l-1 4l-1-4l-4-1l4-1z";
