// node serve.js boardgame|colyseus PORT: hosts the duel on loopback, in memory, until its input ends.
import { createRequire } from "node:module";
import { boardgame, HP } from "./duel.js";

const require = createRequire(import.meta.url);
const [peer, port] = process.argv.slice(2);

async function serveBoardgame() {
  const { Server } = require("boardgame.io/server");
  const server = Server({ games: [boardgame], origins: false });
  const listen = server.app.listen.bind(server.app);
  server.app.listen = (number, ready) => listen(number, "127.0.0.1", ready);
  await server.run(Number(port));
}

// The least that a room can do: no schema, no patches, and one message a move.
async function serveColyseus() {
  const { Room, Server } = require("@colyseus/core");
  const { WebSocketTransport } = require("@colyseus/ws-transport");

  class Duel extends Room {
    maxClients = 2;
    hp = [HP, HP];
    up = 0;

    onCreate() {
      this.patchRate = null;
      this.onMessage("attack", (client) => {
        if (client !== this.clients[this.up]) return;
        this.up = 1 - this.up;
        this.hp[this.up] -= 1;
        this.broadcast("moved", { up: this.up, hp: this.hp });
      });
    }
  }

  const server = new Server({ transport: new WebSocketTransport(), greet: false });
  server.define("duel", Duel);
  await server.listen(Number(port), "127.0.0.1");
}

await { boardgame: serveBoardgame, colyseus: serveColyseus }[peer]();
console.log("ready");
process.stdin.on("end", () => process.exit()).resume();
