// The game that the peers host: two fighters strike in turn.

export const HP = 1_000_000;

export const boardgame = {
  name: "duel",
  setup: () => ({ hp: [HP, HP] }),
  turn: { minMoves: 1, maxMoves: 1 },
  disableUndo: true,
  deltaState: true,
  moves: {
    attack: ({ G, playerID }) => {
      G.hp[1 - Number(playerID)] -= 1;
    },
  },
};
