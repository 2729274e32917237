// The players whom one has blocked. The server still sends their public chat, which the page hides.

/** @typedef {import("./connection.js").Connection} Connection */

/** @type {Set<string>} */
let blocked = new Set();

/** @param {Connection} connection */
export async function fetchBlocks(connection) {
  blocked = new Set((await connection.call("account.show")).blocked);
}

/** @param {string} name */
export const isBlocked = (name) => blocked.has(name);

/** @param {import("./connection.js").GameEvent} event */
export const isBlockedLine = ({ type, name }) => type === "chat" && blocked.has(name);

/** Whoever wrote it may have another name by now, which this returns. @param {import("./connection.js").Game} game @param {import("./connection.js").GameEvent} line */
export async function blockAuthor(game, { seq }) {
  const { player } = await game.call("game.block_author", { seq });
  blocked.add(player);
  return player;
}

/** @param {Connection} connection @param {string} player @param {boolean} on */
export async function block(connection, player, on) {
  await connection.call("player.block", { player, on });
  if (on) blocked.add(player);
  else blocked.delete(player);
}
