// The sounds, which are made here from sine waves, and their switch.

/** @typedef {import("./connection.js").Connection} Connection */

/** Each note is its pitch in hertz, and its start and length in seconds. */
const TUNES = {
  turn: [
    [659, 0, 0.25],
    [988, 0.11, 0.45],
  ],
  hurry: [
    [880, 0, 0.1],
    [880, 0.16, 0.1],
    [880, 0.32, 0.1],
  ],
};
const LOUDNESS = 0.16;

/** @type {AudioContext | undefined} */
let audio;

// A browser lets a page make sound only once the player has pressed something.
for (const type of ["click", "keydown"])
  addEventListener(type, () => void (audio ??= new AudioContext()).resume().catch(() => {}), true);

/** @param {Connection} connection */
export const isSoundOn = (connection) => connection._recall("sound") !== false;

/** @param {Connection} connection @param {boolean} on */
export function switchSound(connection, on) {
  connection._remember("sound", on);
  playSound(connection, "turn");
}

/** @param {Connection} connection @param {keyof TUNES} tune */
export function playSound(connection, tune) {
  if (!audio || !isSoundOn(connection)) return;
  for (const [frequency, start, length] of TUNES[tune]) {
    const at = audio.currentTime + start;
    const note = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, at);
    volume.gain.linearRampToValueAtTime(LOUDNESS, at + 0.01);
    volume.gain.exponentialRampToValueAtTime(0.001, at + length);
    note.connect(volume).connect(audio.destination);
    note.start(at);
    note.stop(at + length);
  }
}
