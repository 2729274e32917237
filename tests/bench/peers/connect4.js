// boardgame.io's MCTSBot at Connect Four. For each line of input, which has a number of playouts
// and the columns played so far, it prints its move and the CPU seconds that that took.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(import.meta.url);
const { MCTSBot } = require("boardgame.io/ai");
const { Client } = require("boardgame.io/client");

const ROWS = 6;
const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [1, -1],
];

function run(columns, player, column, height, across, up) {
  let count = 0;
  while (columns[(column += across)]?.[(height += up)] === player) count++;
  return count;
}

const game = {
  setup: () => ({ columns: Array.from({ length: 7 }, () => []), free: 7 * ROWS, winner: null }),
  disableUndo: true,
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    drop({ G, playerID }, column) {
      const height = G.columns[column].push(playerID) - 1;
      const count = (across, up) => run(G.columns, playerID, column, height, across, up);
      G.free--;
      if (DIRECTIONS.some(([x, y]) => count(x, y) + count(-x, -y) >= 3)) G.winner = playerID;
    },
  },
  endIf: ({ G }) =>
    (G.winner !== null ? { winner: G.winner } : G.free === 0 && { draw: true }) || undefined,
  ai: {
    enumerate: (G) =>
      G.columns.flatMap((discs, column) =>
        discs.length < ROWS ? [{ move: "drop", args: [column] }] : [],
      ),
  },
};

console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const [iterations, ...played] = line.split(" ").map(Number);
  const client = Client({ game, debug: false });
  for (const column of played) client.moves.drop(column - 1);
  const state = client.store.getState();
  const bot = new MCTSBot({ game, enumerate: game.ai.enumerate, iterations });
  const before = process.cpuUsage();
  const { action } = await bot.play(state, state.ctx.currentPlayer);
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify([action.payload.args[0] + 1, (user + system) / 1e6]));
}
