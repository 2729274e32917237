// For each server, how to open a game of two. Each returns a function that makes the next move;
// `seen` is called once the player who is then up has seen that move.
import { once } from "node:events";
import { createRequire } from "node:module";
import net from "node:net";
import WebSocket from "ws";
import { boardgame as duel } from "./duel.js";

const require = createRequire(import.meta.url);

export const traffic = { sent: 0, received: 0 };

async function signIn(port, name, onStarted) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/rpc`, { perMessageDeflate: false });
  let answered;
  const send = (method, params) => {
    const text = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    traffic.sent += text.length + 6;
    socket.send(text);
  };
  const call = (method, params) =>
    new Promise((resolve) => {
      answered = resolve;
      send(method, params);
    });
  socket.on("message", (text) => {
    const message = JSON.parse(text);
    traffic.received += text.length + (text.length < 126 ? 2 : 4);
    if (message.error) throw new Error(message.error.message);
    if (message.method === "turn.started") onStarted(message.params);
    if (message.id) answered(message.result);
  });
  await once(socket, "open");
  await call("auth.guest", { name });
  return { send, call };
}

async function turnhost(preset, port, number, seen) {
  const seats = [];
  let now;
  for (const seat of [1, 2]) {
    seats[seat] = await signIn(port, `p${number}x${seat}`, (started) => {
      if (started.active !== seat || !now || started.turn <= now.turn) return;
      now = started;
      seen();
    });
  }
  const { game } = await seats[1].call("game.create", { preset });
  await seats[1].call("game.join", { game });
  now = await seats[2].call("game.join", { game });
  const fighters = now.view.fighters?.map((fighter) => fighter.name);
  return () =>
    seats[now.active].send("game.act", {
      game,
      turn: now.turn,
      action: { type: "attack", target: fighters?.[2 - now.active] },
    });
}

async function colyseus(port, _number, seen) {
  const { Client } = require("colyseus.js");
  const client = new Client(`ws://127.0.0.1:${port}`);
  const first = await client.create("duel");
  const rooms = [first, await client.joinById(first.roomId)];
  let up = 0;
  rooms.forEach((room, seat) =>
    room.onMessage("moved", (move) => {
      if (move.up !== seat) return;
      up = seat;
      seen();
    }),
  );
  return () => rooms[up].send("attack", { target: 1 - up });
}

async function boardgame(port, number, seen) {
  const { Client } = require("boardgame.io/client");
  const { SocketIO } = require("boardgame.io/multiplayer");
  const socketOpts = { transports: ["websocket"], forceNew: true };
  const clients = [];
  let turn = 1;
  for (const playerID of ["0", "1"]) {
    const multiplayer = SocketIO({ server: `127.0.0.1:${port}`, socketOpts });
    const client = Client({
      game: duel,
      matchID: `m${number}`,
      playerID,
      multiplayer,
      debug: false,
    });
    await new Promise((synced) => {
      client.subscribe((state) => {
        if (!state) return;
        synced();
        if (state.ctx.currentPlayer !== playerID || state.ctx.turn <= turn) return;
        turn = state.ctx.turn;
        setImmediate(seen);
      });
      client.start();
    });
    clients.push(client);
  }
  return () => clients[(turn - 1) % 2].moves.attack();
}

// The floor pairs connections as they come, and sends both a line for each one that it reads.
async function floor(port, _number, seen) {
  const request = "x".repeat(Number(process.env.REQUEST_BYTES) - 1) + "\n";
  const sockets = [];
  let up = 0;
  for (const seat of [0, 1]) {
    sockets.push(net.connect({ port, host: "127.0.0.1", noDelay: true }));
    await once(sockets[seat], "connect");
    sockets[seat].on("data", (bytes) => {
      if (!bytes.includes("!")) return;
      up = seat;
      seen();
    });
  }
  return () => sockets[up].write(request);
}

export const players = {
  lua: (...rest) => turnhost("lua", ...rest),
  arena: (...rest) => turnhost("arena", ...rest),
  colyseus,
  boardgame,
  floor,
};
