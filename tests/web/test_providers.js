import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { button, Daemon, example, inspect, PHONE, require, shows } from "./harness.js";

const { default: Provider } = await import(pathToFileURL(require.resolve("oidc-provider")));
const SECRET = "a secret & more";
const GAME = `games = ({ name = "g"; ruleset = "tictactoe"; });`;

async function serve(t, handler) {
  const server = http.createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => (server.closeAllConnections(), server.close()));
  return server;
}

// Its own pages would fetch a font from another site, so ours signs in whoever is named.
async function start(t, change = (config) => config) {
  const server = await serve(t);
  const issuer = `http://localhost:${server.address().port}`;
  const config = example("turnhost-league.7", "providers").replace(
    "https://id.example.org",
    issuer,
  );
  const daemon = await Daemon.start(t, change(config) + GAME, { files: { "club-secret": SECRET } });
  const provider = new Provider(issuer, {
    clients: [{ client_id: "turnhost", client_secret: SECRET, redirect_uris: [daemon.url] }],
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    conformIdTokenClaims: false,
    claims: { profile: ["preferred_username"] },
    findAccount: (_, id) => ({
      accountId: id,
      claims: () => ({ sub: id, preferred_username: id }),
    }),
  });
  async function interact(request, response, accountId) {
    if (accountId === null)
      return response
        .setHeader("Content-Type", "text/html")
        .end("<form><label>Member <input name=member></label></form>");
    const grant = new provider.Grant({ accountId, clientId: "turnhost" });
    grant.addOIDCScope("openid profile");
    const result = accountId
      ? { login: { accountId }, consent: { grantId: await grant.save() } }
      : { error: "access_denied" };
    await provider.interactionFinished(request, response, result);
  }
  const callback = provider.callback();
  server.on("request", (request, response) =>
    request.url.startsWith("/interaction/")
      ? interact(request, response, new URL(request.url, issuer).searchParams.get("member"))
      : callback(request, response),
  );
  return daemon;
}

async function beMember(page, member) {
  await page.getByLabel("Member").fill(member);
  await page.keyboard.press("Enter");
}

async function signInAs(daemon, member, hash = "", options = {}) {
  const page = await daemon.page(options);
  await page.goto(daemon.url + hash);
  await button(page, "Sign in with Chess Club").click();
  await beMember(page, member);
  return page;
}

test("a member signs in at the provider, chooses a name, and is where the link led", async (t) => {
  const daemon = await start(t);
  const visitor = await daemon.page(PHONE);
  await visitor.goto(daemon.url);
  await button(visitor, "Sign in with Chess Club").waitFor();
  assert.equal(await visitor.locator("input").count(), 0);
  await inspect(visitor, "provider-sign-in");

  const ann = await signInAs(daemon, "ann", "#/join/g", PHONE);
  assert.equal(await ann.getByLabel("Your name").inputValue(), "ann");
  assert.equal(ann.url(), daemon.url);
  await inspect(ann, "provider-name");
  await ann.getByLabel("Your name").fill("Annie");
  await ann.keyboard.press("Enter");
  await shows(ann, ".seats", "Annie");

  const again = await signInAs(daemon, "ann");
  await button(again, "Annie").click();
  await button(again, "Sign out").waitFor();
  assert.equal(await again.getByLabel("Current password").count(), 0);
});

test("a refusal, or an answer that this tab has not asked for, signs nobody in", async (t) => {
  const daemon = await start(t);
  const page = await signInAs(daemon, "");
  await shows(page, "[role=alert]", "cancelled or refused");
  await page.getByRole("link", { name: "Back to the lobby" }).click();
  await button(page, "Sign in with").waitFor();
  await page.goto(`${daemon.url}?code=stolen&state=x`);
  await shows(page, "[role=alert]", "has not asked");
});

test("a guest links the provider, and can then sign in anywhere", async (t) => {
  const daemon = await start(t, (config) => config.replace("passwords = false;", ""));
  const ben = await daemon.guest("Ben");
  await ben.goto(`${daemon.url}#/account`);
  await button(ben, "Link Chess Club").click();
  await beMember(ben, "member-2");
  await button(ben, "Link").click();
  await button(ben, "Unlink Chess Club").waitFor();
  await inspect(ben, "provider-linked");
  await button(await signInAs(daemon, "member-2"), "Ben").waitFor();
});

test("a site embeds the page with a link that signs in once; another site cannot", async (t) => {
  const frame = (_, response) =>
    response
      .setHeader("Content-Type", "text/html")
      .end(`<iframe width=900 height=700 src="${link}">`);
  const [club, other] = (await Promise.all([serve(t, frame), serve(t, frame)])).map(
    (server) => `http://localhost:${server.address().port}`,
  );
  const daemon = await Daemon.start(t, GAME, { listener: `frame_ancestors = ["${club}"];` });
  const link = `${daemon.url}#/token/${daemon.ctl("account", "token", "user-1", "Cat").code}/join/g`;

  const stranger = await (await daemon.page()).context().newPage();
  await Promise.all([
    stranger.waitForEvent("console", (line) => line.text().includes("frame-ancestors")),
    stranger.goto(other),
  ]);
  const page = await daemon.page();
  await page.goto(club);
  await shows(page.frameLocator("iframe"), ".seats", "Cat");

  const second = await daemon.page();
  await second.goto(link);
  await shows(second, "[role=alert]", "has been used");
  await second.goto(`${daemon.url}#/token/${daemon.ctl("account", "token", "2", "Dan").code}`);
  await button(second, "Dan").waitFor();
  await second.goto(link.replace("/join/g", ""));
  await shows(second, "#toast", "still signed in as Dan");
});

test("a program is marked beside its name, and a seeker may ask for one", async (t) => {
  const daemon = await Daemon.start(t, `presets = ({ name = "p"; ruleset = "tictactoe"; });`);
  const deep = await daemon.guest("Deep");
  daemon.ctl("account", "bot", "Deep");
  await deep.goto(`${daemon.url}#/seek/p`);
  const dan = await daemon.guest("Dan");
  await dan.goto(`${daemon.url}#/seek/p`);
  await dan.getByLabel("Also against").click();
  await shows(dan, ".seats li:has-text('Deep')", "program");
});
