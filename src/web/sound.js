// The page's sounds, which are made here from sine waves; a view's own; and their switch.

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
  tap: [[440, 0, 0.08]],
  good: [
    [523, 0, 0.2],
    [659, 0.09, 0.2],
    [784, 0.18, 0.4],
  ],
  bad: [
    [311, 0, 0.3],
    [233, 0.18, 0.5],
  ],
};
const SOUND_FILE = /\.(mp3|m4a|ogg|opus|flac|wav)$/;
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

/**
 * Returns a view's sound(name), which plays a file of its folder or else one of the tunes.
 * @param {Connection} connection
 * @param {(matches: (name: string) => boolean) => string | undefined} find gives a file's URL
 */
export function viewSounds(connection, find) {
  /** @type {Map<string, Promise<AudioBuffer>>} */
  const decoded = new Map();

  /** @param {AudioContext} context @param {string} url */
  async function playFile(context, url) {
    const load = async () => context.decodeAudioData(await (await fetch(url)).arrayBuffer());
    if (!decoded.has(url)) decoded.set(url, load());
    const source = new AudioBufferSourceNode(context, { buffer: await decoded.get(url) });
    source.connect(context.destination);
    source.start();
  }

  return (/** @type {string} */ name) => {
    const ending = `/${name.toLowerCase()}`;
    const url = find(
      (file) =>
        SOUND_FILE.test(file) &&
        [file, file.replace(SOUND_FILE, "")].some((one) => `/${one}`.endsWith(ending)),
    );
    if (!url && Object.hasOwn(TUNES, name))
      playSound(connection, /** @type {keyof TUNES} */ (name));
    else if (!url) console.warn(`This game has no sound "${name}".`);
    else if (audio && isSoundOn(connection))
      playFile(audio, url).catch(
        (error) => (decoded.delete(url), console.warn(`${url}: ${error}`)),
      );
  };
}
