import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import crypto from "node:crypto";
import { once } from "node:events";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import test from "node:test";
import { button, Daemon, inspect, post, require, shows, signIn, until } from "./harness.js";

const ece = require("http_ece");
const PEM = execFileSync(
  "openssl",
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=push -addext subjectAltName=IP:127.0.0.1".split(
    " ",
  ),
  { stdio: ["ignore", "pipe", "ignore"] },
);

// A push service on loopback, with one browser's keys. script has the statuses of its next answers.
async function serve(t) {
  const pair = crypto.createECDH("prime256v1");
  const keys = {
    p256dh: pair.generateKeys("base64url"),
    auth: crypto.randomBytes(16).toString("base64url"),
  };
  const service = { keys, posts: [], script: [] };
  const server = https.createServer({ key: PEM, cert: PEM }, async (request, response) => {
    const plain = ece.decrypt(await buffer(request), {
      version: "aes128gcm",
      privateKey: pair,
      authSecret: keys.auth,
    });
    const status = service.script.shift() ?? 201;
    service.posts.push({
      path: request.url,
      headers: request.headers,
      status,
      ...JSON.parse(plain),
    });
    response.writeHead(status, { Location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  service.origin = `https://127.0.0.1:${server.address().port}`;
  service.next = () => until(() => service.posts.shift());
  return service;
}

const start = (t, hosts = '"127.0.0.1"') =>
  Daemon.start(
    t,
    `push = { hosts = [${hosts}]; ca_file = "push.pem"; };
     presets = ({ name = "p"; title = "Noughts"; ruleset = "tictactoe.lua"; timer = { max_length = "1h"; }; },
                { name = "q"; ruleset = "tictactoe.lua"; timer = { max_length = "1h"; warnings = "59m59s"; }; });`,
    { files: { "push.pem": PEM } },
  );

// A player who is never online.
async function player(daemon, name, service, path = "/one") {
  const { token } = await post(daemon, null, "auth.guest", { name });
  const call = (method, params) => post(daemon, token, method, params);
  if (service)
    await call("push.subscribe", { endpoint: service.origin + path, keys: service.keys });
  return call;
}

const seat = (daemon, players, preset = "p") =>
  daemon.ctl("create", preset, "--players", players).game;
const mark = (call, game, turn) =>
  call("game.act", { game, turn, action: { row: 1, column: turn } });

function verify({ authorization }, key) {
  const [, header, claims, signature, named] = /^vapid t=(.+)\.(.+)\.(.+), k=(.+)$/.exec(
    authorization,
  );
  const point = Buffer.from(key, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) =>
    half.toString("base64url"),
  );
  const own = { key: { kty: "EC", crv: "P-256", x, y }, format: "jwk", dsaEncoding: "ieee-p1363" };
  assert.equal(named, key);
  assert.ok(
    crypto.verify(
      "sha256",
      Buffer.from(`${header}.${claims}`),
      own,
      Buffer.from(signature, "base64url"),
    ),
  );
  return JSON.parse(Buffer.from(claims, "base64url"));
}

test("each kind of news is pushed, signed with a key that outlasts a kill", async (t) => {
  const [daemon, service] = [await start(t), await serve(t)];
  const [ann, ben] = [await player(daemon, "Ann", service), await player(daemon, "Ben")];
  const { key } = await ann("push.key");
  await daemon.kill();
  await daemon.run();
  const game = seat(daemon, "Ann,Ben");
  const turn = await service.next();
  assert.deepEqual([turn.kind, turn.game, turn.title], ["turn", game, "Noughts"]);
  const { aud, exp, sub } = verify(turn.headers, key);
  assert.equal(aud, service.origin);
  assert.ok(exp * 1000 > Date.now() && exp * 1000 < Date.now() + 86400000);
  assert.match(sub, /^mailto:/);
  assert.ok(turn.headers.ttl > 3000 && turn.headers.ttl <= 3600);
  assert.match(turn.headers.topic, /^[\w-]{1,32}$/);

  await ben("game.propose", { game, kind: "draw" });
  const vote = await service.next();
  assert.deepEqual([vote.kind, vote.headers.topic], ["vote", turn.headers.topic]);
  await ben("game.create", { preset: "p", invite: ["Ann"] });
  const invitation = await service.next();
  assert.equal(invitation.body, "You are invited by Ben.");
  assert.notEqual(invitation.headers.topic, turn.headers.topic);
  const { tournament } = daemon.ctl("tournament", "create", "p", "swiss", "--players", "Ann,Ben");
  daemon.ctl("tournament", "start", tournament);
  assert.equal((await service.next()).body, "You are paired, and it is your turn.");
  seat(daemon, "Ann,Ben", "q");
  await until(() => service.posts.some(({ kind }) => kind === "deadline"));
});

test("a bye and a cancellation are pushed", async (t) => {
  const [daemon, service] = [await start(t), await serve(t)];
  for (const name of ["Ann", "Ben"]) await player(daemon, name);
  await player(daemon, "Cat", service);
  const { tournament } = daemon.ctl(
    "tournament",
    "create",
    "p",
    "swiss",
    "--players",
    "Ann,Ben,Cat",
  );
  daemon.ctl("tournament", "start", tournament);
  const bye = await service.next();
  assert.deepEqual(
    [bye.kind, bye.tournament, bye.body],
    ["bye", tournament, "You have a bye in round 1."],
  );
  daemon.ctl("tournament", "cancel", tournament);
  assert.equal((await service.next()).kind, "cancellation");
});

test("a failure is tried again, a redirect is not followed, and 404 and 410 end it", async (t) => {
  const [daemon, service] = [await start(t), await serve(t)];
  const [ann] = [await player(daemon, "Ann", service), await player(daemon, "Ben")];
  service.script.push(503, 307);
  const game = seat(daemon, "Ann,Ben");
  assert.deepEqual([(await service.next()).game, (await service.next()).game], [game, game]);
  await until(() => daemon.log.includes("is dropped: status 307"));
  for (const status of [404, 410]) {
    await ann("push.subscribe", { endpoint: `${service.origin}/one`, keys: service.keys });
    service.script.push(status);
    seat(daemon, "Ann,Ben");
    assert.equal((await service.next()).path, "/one");
    await until(async () => (await ann("account.show")).devices.length === 0);
  }
  assert.ok(!daemon.log.includes("/one"));
});

test("an endpoint must be https and listed, and its name must not lead to loopback", async (t) => {
  const [daemon, service] = [await start(t, '"*.localhost"'), await serve(t)];
  const [ann] = [await player(daemon, "Ann"), await player(daemon, "Ben")];
  const endpoint = service.origin.replace("127.0.0.1", "push.localhost");
  const subscribe = (more) => ann("push.subscribe", { endpoint, keys: service.keys, ...more });
  await assert.rejects(subscribe({ endpoint: endpoint.replace("https", "http") }), /https/);
  await assert.rejects(subscribe({ endpoint: service.origin }), /push\.hosts/);
  await assert.rejects(subscribe({ keys: { ...service.keys, auth: "short" } }), /16 bytes/);
  await subscribe();
  seat(daemon, "Ann,Ben");
  await until(() => daemon.log.includes("is dropped: its address is not a public one"));
});

test("a page subscribes, is told only once it is closed, and signing out ends that", async (t) => {
  const [daemon, service] = [await start(t), await serve(t)];
  const page = await daemon.page();
  const context = page.context();
  // The browser's own service is on the internet, so the test's takes its place.
  await context.addInitScript(
    (own) => {
      Object.defineProperty(Notification, "permission", { value: "granted" });
      Notification.requestPermission = async () => "granted";
      PushManager.prototype.subscribe = async () => ({ toJSON: () => own });
    },
    { endpoint: `${service.origin}/page`, expirationTime: null, keys: service.keys },
  );
  await signIn(page, `${daemon.url}#/account`, "Ann");
  await button(page, "Turn on").click();
  await shows(page, ".push", "This device is told");
  await inspect(page, "push");
  const session = await context.newCDPSession(page);
  const { errors, data } = await session.send("Page.getAppManifest");
  assert.deepEqual([errors, JSON.parse(data).display], [[], "standalone"]);

  const [worker] = await until(
    () => context.serviceWorkers().length > 0 && context.serviceWorkers(),
  );
  const shown = await worker.evaluate(
    (text) =>
      new Promise((resolve) => {
        self.registration.showNotification = (title, { tag }) => resolve([title, tag]);
        self.dispatchEvent(new self.PushEvent("push", { data: text }));
      }),
    JSON.stringify({ title: "Noughts", body: "It is your turn.", game: "g" }),
  );
  assert.deepEqual(shown, ["Noughts", "g"]);

  const ben = await player(daemon, "Ben");
  const game = seat(daemon, "Ben,Ann");
  await mark(ben, game, 1);
  await ben("game.create", { preset: "p", invite: ["Ann"] });
  assert.equal((await service.next()).kind, "invitation");
  await page.goto("about:blank");
  assert.equal((await service.next()).game, game);

  await page.goto(daemon.url);
  await button(page, "Ann").click();
  await page.getByLabel("Password").fill("correct horse");
  await button(page, "Keep this name").click();
  await shows(page, "#toast", "The name is yours");
  assert.equal(daemon.ctl("account", "show", "Ann").devices.length, 1);
  await button(page, "Ann").click();
  await button(page, "Sign out").click();
  await page.getByLabel("Your name").waitFor();
  assert.deepEqual(daemon.ctl("account", "show", "Ann").devices, []);
});
