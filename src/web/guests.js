// Further guests of this browser's own, for a big screen or for playing several seats.
import { Connection } from "./connection.js";

const MOST_NAME = 32;
const TRIES = 5;
const MOST_REMEMBERED = 50;

/** Whether this browser plays all of a game's seats. @param {Connection} connection @param {string} id */
export const isPlayedAlone = (connection, id) => (connection._recall("alone") ?? []).includes(id);

/** @param {Connection} connection @param {string} id */
export function rememberPlayedAlone(connection, id) {
  const known = connection._recall("alone") ?? [];
  if (!known.includes(id)) connection._remember("alone", [id, ...known].slice(0, MOST_REMEMBERED));
}

/**
 * Signs in under the name or, if that is taken, one like it. The same role gives the same guest again.
 * @param {string} role @param {string} stem @param {string} suffix @param {AbortSignal} signal
 */
export async function connectGuest(role, stem, suffix, signal) {
  const store = {
    getItem: (/** @type {string} */ key) => localStorage.getItem(`${role} ${key}`),
    setItem: (/** @type {string} */ key, /** @type {string} */ value) =>
      localStorage.setItem(`${role} ${key}`, value),
  };
  const connection = new Connection(
    new URL("rpc", location.href),
    navigator.cookieEnabled ? store : undefined,
  );
  signal.addEventListener("abort", () => connection.close());
  await connection.call("server.info");
  for (let tries = 1; !connection.player; tries++) {
    const end = tries === 1 ? suffix : `${suffix} ${Math.floor(Math.random() * 10000)}`;
    const name = [...stem].slice(0, MOST_NAME - end.length).join("") + end;
    await connection.signIn("guest", { name }).catch((error) => {
      if (error.reason !== "conflict" || tries === TRIES) throw error;
    });
  }
  return connection;
}
