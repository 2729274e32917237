// A QR code of a short text: in byte mode, at the lowest level of error correction, with mask 0.

/** For the versions 1 to 6: the blocks, and each one's bytes of data and of error correction. */
const VERSIONS = [
  [1, 19, 7],
  [1, 34, 10],
  [1, 55, 15],
  [1, 80, 20],
  [1, 108, 26],
  [2, 68, 18],
];

/** That level and that mask, with their own error correction. */
const FORMAT = 0b111011111000100;

/** In the field of 256 elements. @param {number} a @param {number} b */
function multiply(a, b) {
  let product = 0;
  for (; b; b >>= 1, a = (a << 1) ^ (a & 0x80 ? 0x11d : 0)) if (b & 1) product ^= a;
  return product;
}

/** Reed and Solomon's. @param {number[]} data @param {number} length */
function correction(data, length) {
  let divisor = [1];
  for (let root = 1; divisor.length <= length; root = multiply(root, 2))
    divisor = [...divisor, 0].map((term, i, all) => term ^ multiply(all[i - 1] ?? 0, root));
  const rest = [...data, ...Array(length).fill(0)];
  for (let at = 0; at < data.length; at++) {
    const factor = rest[at];
    divisor.forEach((term, i) => (rest[at + i] ^= multiply(term, factor)));
  }
  return rest.slice(data.length);
}

/** @param {Uint8Array} bytes @param {number[]} version */
function codewords(bytes, [count, length, correcting]) {
  // The mode takes half a byte, so all that follows is shifted by as much.
  const whole = [0b0100, bytes.length, ...bytes];
  const data = whole.map((byte, i) => ((byte << 4) & 0xff) | ((whole[i + 1] ?? 0) >> 4));
  for (let i = 0; data.length < count * length; i++) data.push(i % 2 ? 0x11 : 0xec);
  const blocks = Array.from({ length: count }, (_, i) => data.slice(i * length, (i + 1) * length));
  /** @param {number[][]} lists */
  const interleave = (lists) => lists[0].flatMap((_, i) => lists.map((list) => list[i]));
  return [...interleave(blocks), ...interleave(blocks.map((one) => correction(one, correcting)))];
}

/** The modules that do not depend on the text; the others are undefined. @param {number} size */
function patterns(size) {
  /** @type {boolean[][]} */
  const rows = Array.from({ length: size }, () => Array(size));
  /** @param {number} x @param {number} y @param {number[]} rings from the middle; 1 is dark */
  function square(x, y, rings) {
    rows.forEach((row, j) => {
      for (let i = 0; i < size; i++) {
        const ring = Math.max(Math.abs(i - x), Math.abs(j - y));
        if (ring < rings.length) row[i] = rings[ring] === 1;
      }
    });
  }
  for (let i = 0; i < size; i++) rows[6][i] = rows[i][6] = i % 2 === 0;
  for (const [x, y] of [
    [3, 3],
    [size - 4, 3],
    [3, size - 4],
  ])
    square(x, y, [1, 1, 0, 1, 0]);
  if (size > 21) square(size - 7, size - 7, [1, 0, 1]);
  for (let i = 0; i < 15; i++) {
    const isDark = ((FORMAT >> i) & 1) === 1;
    if (i < 8) rows[i < 6 ? i : i + 1][8] = rows[8][size - 1 - i] = isDark;
    else rows[8][i === 8 ? 7 : 14 - i] = rows[size - 15 + i][8] = isDark;
  }
  rows[size - 8][8] = true;
  return rows;
}

/** @param {string} text @returns {boolean[][] | null} rows of modules, true for dark; null for over 134 bytes */
export function qrCode(text) {
  const bytes = new TextEncoder().encode(text);
  const index = VERSIONS.findIndex(([count, length]) => bytes.length + 2 <= count * length);
  if (index < 0) return null;
  const size = 21 + 4 * index;
  const rows = patterns(size);
  const words = codewords(bytes, VERSIONS[index]);
  let bit = 0;
  // From the right, two columns at a time, up and down in turn. Column 6 is a pattern.
  for (let right = size - 1, isUp = true; right > 0; right -= right === 8 ? 3 : 2, isUp = !isUp) {
    for (let i = 0; i < 2 * size; i++) {
      const [x, y] = [right - (i % 2), isUp ? size - 1 - (i >> 1) : i >> 1];
      if (rows[y][x] !== undefined) continue;
      rows[y][x] = (((words[bit >> 3] ?? 0) >> (7 - (bit % 8))) & 1) !== (x + y + 1) % 2;
      bit++;
    }
  }
  return rows;
}
