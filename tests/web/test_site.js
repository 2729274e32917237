import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import {
  boxOf,
  button,
  Daemon,
  DUEL,
  freePort,
  LAN,
  PHONE,
  say,
  shoot,
  shows,
  signIn,
  SOURCE,
  until,
  which,
} from "./harness.js";

test("markup in a name, a title or chat shows as text", async (t) => {
  const daemon = await Daemon.start(t, LAN);
  const [name, title, line] = [
    "<img src=x onerror=alert(1)>",
    "<h1>&amp;</h1>",
    "<script>alert(2)</script>",
  ];
  const ann = await daemon.guest(name);
  await button(ann, "(\\+ )?Duel").click();
  await ann.getByLabel("Title").fill(title);
  await button(ann, "Create and join").click();
  await say(ann, line);
  const ben = await daemon.guest("Ben");
  await ben.getByRole("link", { name: `Join ${title}` }).click();
  await shows(ben, ".chat", `${name}: ${line}`);
  await shows(ben, ".seats", name);
  await shows(ben, ".fighter", name);
  assert.deepEqual(await ben.locator("h1").allTextContents(), [title]);
  assert.equal(await ben.locator("body img, body script").count(), 0);
});

test("the first load, even of a battle, is under 150 KB and asks no other host", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "tactics"; seats = 1; });`,
  );
  const page = await daemon.page();
  const requests = [];
  page.on("request", (request) => requests.push(request));
  await signIn(page, `${daemon.url}#/join/g`, "Ann");
  await button(page, "Stride").waitFor();
  const sizes = await Promise.all(requests.map((request) => request.sizes()));
  const bytes = sizes.reduce(
    (sum, size) => sum + size.responseBodySize + size.responseHeadersSize,
    0,
  );
  t.diagnostic(`${bytes} bytes in ${requests.length} requests`);
  assert.ok(bytes > 10000 && bytes < 150000, `${bytes} bytes`);
  assert.deepEqual(
    requests.map((request) => request.url()).filter((url) => !url.startsWith(daemon.url)),
    [],
  );
});

test("a guest keeps their name, and finds their turn first on another device", async (t) => {
  const daemon = await Daemon.start(t, LAN);
  const ann = await daemon.guest("Ann");
  await button(ann, "(\\+ )?Practice").click();
  await button(ann, "Create and join").click();
  await ann.getByRole("link", { name: "Lobby" }).click();
  await shows(ann, "h2", "Your turn");
  await shoot(ann, "lobby");
  await button(ann, "Ann").click();
  await ann.getByLabel("Password").fill("correct horse");
  await button(ann, "Keep this name").click();
  await shows(ann, "#toast", "yours now");

  const phone = await daemon.page({ ...PHONE, colorScheme: "dark" });
  await phone.goto(daemon.url);
  await phone.getByLabel("Your name").fill("ann");
  await button(phone, "Play").tap();
  await shows(phone, ".problem", "Somebody has that name");
  await shoot(phone, "sign-in");
  await button(phone, "Sign in").tap();
  await phone.getByLabel("Password").fill("correct horse");
  await phone.keyboard.press("Enter");
  await shows(phone, "section:first-child", /Your turn\s*Practice against a bot/);
  await shoot(phone, "lobby-phone");
  await button(phone, "Ann").tap();
  await button(phone, "Sign out").tap();
  await phone.getByLabel("Your name").waitFor();
});

test("a locked game asks for its password, and a missing one says so", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "arena"; password = "open up"; });`,
  );
  const ann = await daemon.guest("Ann");
  await ann.goto(`${daemon.url}#/game/nowhere`);
  await shows(ann, ".card", 'There is no game "nowhere"');
  await ann.goto(`${daemon.url}#/join/g`);
  await ann.getByLabel("Password").fill("wrong");
  await button(ann, "Enter").click();
  await shows(ann, ".problem", "not this game's password");
  await ann.getByLabel("Password").fill("open up");
  await button(ann, "Enter").click();
  await shows(ann, ".seats", "Ann");
});

test("a turn that comes while one looks elsewhere is notified", async (t) => {
  const daemon = await Daemon.start(t, DUEL);
  const ann = await daemon.guest("Ann", "#/join/g");
  await ann.evaluate(() => {
    document.hasFocus = () => false;
    window.Notification = class {
      static permission = "granted";
      constructor(title, { body }) {
        window.notified = `${title}: ${body}`;
      }
    };
  });
  await ann.getByRole("link", { name: "Lobby" }).click();
  await daemon.guest("Ben", "#/join/g");
  assert.equal(await until(() => ann.evaluate(() => window.notified)), "Your turn: The pit");
});

test("a ruleset's own view is used, and one that fails gives way to the plain one", async (t) => {
  const view = `export default ({ game, h }) => {
    const element = h("p.mine");
    return { element, render() {
      if (game.state.turn > 1) throw new Error("no more");
      element.textContent = game.state.view.fighters.length + " fighters";
    } };
  };`;
  const files = { "arena.js": view, "arena.css": ".mine { width: 77px; }" };
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "arena"; seats = 1; bots = 1; });`,
    { files },
  );
  const ann = await daemon.guest("Ann", "#/join/g");
  await shows(ann, ".mine", "2 fighters");
  assert.equal((await boxOf(ann.locator(".mine"))).width, 77);
  await button(ann, "Finish turn").click();
  await shows(ann, "#toast", "no more");
  await shows(ann, ".plain td", "Knight");
  await button(ann, "Attack Rogue").click();
  await shows(ann, ".plain .whole", /Orders.*attack.*Rogue/);
  await shoot(ann, "plain");
});

test("another site's page can import the connection only from an allowed origin", async (t) => {
  const port = await freePort();
  const daemon = await Daemon.start(t, DUEL, {
    listener: `allowed_origins = "http://127.0.0.1:${port}";`,
  });
  const { createServer } = await import("node:http");
  const site = createServer((_request, response) => response.end()).listen(port, "127.0.0.1");
  t.after(() => site.close().closeAllConnections());
  const page = await daemon.page();
  await page.goto(`http://127.0.0.1:${port}/`);
  const seat = await page.evaluate(async (url) => {
    const { Connection } = await import(`${url}connection.js`);
    const connection = new Connection(`${url}rpc`);
    await connection.signIn("guest", { name: "Bot" });
    return (await connection.follow("g", { join: true })).state.seat;
  }, daemon.url);
  assert.equal(seat, 1);
  await page.goto(`http://localhost:${port}/`);
  const outcome = await page.evaluate(
    (url) =>
      new Promise((resolve) => {
        const socket = new WebSocket(`${url.replace("http", "ws")}rpc`);
        socket.onopen = socket.onerror = ({ type }) => resolve(type);
      }),
    daemon.url,
  );
  assert.equal(outcome, "error");
  await until(() => daemon.log.includes("allowed_origins would let it in"));
});

test("it plays behind nginx under a sub-path, set up as the manual says", async (t) => {
  const daemon = await Daemon.start(t, DUEL, { listener: `trusted_proxies = "127.0.0.9";` });
  const port = await freePort();
  const manual = fs.readFileSync(path.join(SOURCE, "man/turnhost-web.7"), "utf8");
  const location = /^location [^]*?^}/m.exec(manual)[0].replace("6980", daemon.port);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path .;`,
  );
  fs.writeFileSync(
    path.join(daemon.folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${temporary.join(" ")}
      server { listen 127.0.0.1:${port}; proxy_bind 127.0.0.9; ${location} } }`,
  );
  daemon.helpers.push(
    spawn(which("nginx"), ["-p", daemon.folder, "-c", "nginx.conf", "-e", "stderr"], {
      stdio: "inherit",
    }),
  );
  const url = `http://127.0.0.1:${port}/games`;
  await until(() => fetch(url).catch(() => null));

  const ann = await signIn(await daemon.page(), `${url}#/join/g`, "Ann");
  await button(ann, "Invite").click();
  assert.equal(await ann.getByLabel("Link").inputValue(), `${url}/#/game/g`);
  await ann.keyboard.press("Escape");
  await daemon.guest("Ben", "#/join/g");
  await button(ann, "Guard").click();
  await shows(ann, ".orders", "Guard");
  const body = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "auth.guest",
    params: { name: "Cat" },
  });
  await fetch(`${url}/rpc`, { method: "POST", body, headers: { "X-Forwarded-For": "192.0.2.1" } });
  await until(() => daemon.log.includes("Cat signed in from 127.0.0.1\n"));
  assert.match(daemon.log, /Ann signed in from 127\.0\.0\.1\n/);
});
