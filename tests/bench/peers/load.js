// node load.js SERVER PORT GAMES: opens the games and prints "ready". Then, for each line
// "SECONDS [MOVES_A_SECOND]" that it reads, it plays them all for so long, and prints a JSON line.
import { createInterface } from "node:readline";
import { players, traffic } from "./players.js";

const [server, port, count] = process.argv.slice(2);
const games = [];
let onSeen;

// Games are opened twenty at a time, but for the floor, which pairs by order of arrival.
async function openGames() {
  let opened = 0;
  const open = async () => {
    while (opened < Number(count)) {
      const number = opened++;
      games[number] = await players[server](Number(port), number, () => onSeen(number));
    }
  };
  await Promise.all(Array.from({ length: server === "floor" ? 1 : 20 }, open));
}

function play(seconds, rate) {
  const end = performance.now() + seconds * 1000;
  const gapMs = (games.length / rate) * 1000;
  const due = games.map(() => performance.now());
  let playing = games.length;
  let moves = 0;
  const move = (number, afterMs) => {
    if (!rate) return games[number]();
    due[number] += afterMs;
    setTimeout(games[number], due[number] - performance.now());
  };
  traffic.sent = traffic.received = 0;
  return new Promise((resolve) => {
    onSeen = (number) => {
      moves++;
      if (performance.now() < end) move(number, gapMs);
      else if (--playing === 0) resolve({ moves, ...traffic });
    };
    games.forEach((_, number) => move(number, (gapMs * number) / games.length));
  });
}

await openGames();
console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await play(...line.split(" ").map(Number))));
}
process.exit();
