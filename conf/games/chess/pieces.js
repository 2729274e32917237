// The pieces, each in a square of 100: its outline, and then the lines that are drawn on it.

const FOOT = "M24 88v-5q0-6 7-7h38q7 1 7 7v5z";

/** @type {Record<string, [name: string, outline: string, lines: string]>} */
export const PIECES = {
  p: [
    "pawn",
    "M28 88v-4q0-6 7-9q8-7 9-22h-7q-1-7 6-10a13 13 0 1 1 14 0q7 3 6 10h-7q1 15 9 22q7 3 7 9v4z",
    "",
  ],
  r: [
    "rook",
    `M32 76l4-35l-8-7v-18h10v8h7v-8h10v8h7v-8h10v18l-8 7l4 35z${FOOT}`,
    "M39 41h22M35 76h30",
  ],
  n: [
    "knight",
    `M32 76q0-14 14-23q4-3 3-8q-5 5-13 6l-7 7q-8 1-12-8q8-11 12-21q3-5 9-8l1-11l9 8q29 4 25 58z${FOOT}`,
    "M36 33l2-1M55 27q11 10 11 35M35 76h32",
  ],
  b: [
    "bishop",
    `M37 76l4-12q-11-6-10-17q1-12 16-24a6 6 0 1 1 6 0q15 12 16 24q1 11-10 17l4 12z${FOOT}`,
    "M56 36l-7 13M44 64h12M39 76h22",
  ],
  q: [
    "queen",
    `M31 76l-14-42a5 5 0 1 1 4-1l14 20l1-29a5 5 0 1 1 4-1l10 27l10-27a5 5 0 1 1 4 1l1 29l14-20a5 5 0 1 1 4 1l-14 42z${FOOT}`,
    "M33 66q17-5 34 0M34 76h32",
  ],
  k: [
    "king",
    `M32 76q-1-8-9-16q-8-10-1-18q9-8 24 0v-16h-8v-8h8v-8h8v8h8v8h-8v16q15-8 24 0q7 8-1 18q-8 8-9 16z${FOOT}`,
    "M50 47v16M34 67q16-5 32 0M35 76h30",
  ],
};
