// The real daemon on loopback, and browsers pointed at it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const SOURCE =
  process.env.TURNHOST_SOURCE ?? fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = process.env.TURNHOST_BUILD ?? path.join(SOURCE, "build");
export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

// Only what is broken waits this long.
const PATIENCE_MS = 60000;

export const require = createRequire(path.join(BUILD, ".node/"));
const { chromium } = require("playwright-core");
let browser;
after(async () => (await browser)?.close());

export function which(name) {
  const folders = [...process.env.PATH.split(path.delimiter), "/usr/sbin"];
  const found = folders.map((folder) => path.join(folder, name)).find(fs.existsSync);
  return found ?? assert.fail(`${name} is not installed`);
}

export async function until(condition) {
  for (const giveUp = Date.now() + PATIENCE_MS; ; await sleep(20)) {
    const result = await condition();
    if (result) return result;
    assert.ok(Date.now() < giveUp, `waited in vain for ${condition}`);
  }
}

// Below the range that the system hands out, so that no other test's socket takes it meanwhile.
export async function freePort() {
  for (;;) {
    const port = 12000 + Math.floor(Math.random() * 18000);
    const server = net.createServer().listen(port, "127.0.0.1");
    if (await once(server, "listening").catch(() => null)) {
      await once(server.close(), "close");
      return port;
    }
  }
}

async function end(child, signal) {
  if (child.exitCode === null && child.signalCode === null && child.kill(signal))
    await once(child, "exit");
}

export class Daemon {
  log = "";
  contexts = [];
  helpers = [];
  errors = [];

  // files go beside the config; listener is more settings for it.
  static async start(
    t,
    config,
    { files = {}, listener = "", program = path.join(BUILD, "turnhostd") } = {},
  ) {
    const daemon = new Daemon();
    daemon.program = program;
    daemon.folder = fs.mkdtempSync(path.join(os.tmpdir(), "turnhost-"));
    daemon.port = await freePort();
    daemon.url = `http://127.0.0.1:${daemon.port}/`;
    const listen = `listen = ({ protocol = "http"; address = "127.0.0.1"; port = ${daemon.port}; ${listener} });`;
    for (const [name, text] of Object.entries({
      ...files,
      "test.conf": `${config}\n${listen}\n`,
    })) {
      fs.mkdirSync(path.dirname(path.join(daemon.folder, name)), { recursive: true });
      fs.writeFileSync(path.join(daemon.folder, name), text);
    }
    t.after(() => daemon.#finish());
    await daemon.run();
    return daemon;
  }

  async run() {
    this.log = "";
    this.process = spawn(this.program, ["--config", "test.conf"], {
      cwd: this.folder,
    });
    this.process.stderr.on("data", (text) => (this.log += text));
    await until(() => this.log.includes(" is ready ") || this.process.exitCode !== null);
    assert.equal(this.process.exitCode, null, this.log);
  }

  kill() {
    return end(this.process, "SIGKILL");
  }

  ctl(...words) {
    const all = ["--config", "test.conf", "--json", ...words];
    return JSON.parse(execFileSync(path.join(BUILD, "turnhostctl"), all, { cwd: this.folder }));
  }

  async page(options = {}) {
    browser ??= chromium.launch({
      // The whole browser loads its own interface for each page, at seven times the cost.
      executablePath: which("chromium-headless-shell"),
      chromiumSandbox: process.getuid() !== 0,
      args: ["--disable-gpu", "--disable-quic", "--no-proxy-server"],
    });
    const context = await (
      await browser
    ).newContext({
      viewport: { width: 1280, height: 800 },
      ...options,
    });
    this.contexts.push(context);
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    page.on("pageerror", (error) => this.errors.push(error.stack));
    page.on(
      "console",
      (line) =>
        /Content.Security.Policy|TrustedHTML/.test(line.text()) && this.errors.push(line.text()),
    );
    return page;
  }

  async guest(name, hash = "", options = {}) {
    return signIn(await this.page(options), this.url + hash, name);
  }

  async #finish() {
    for (const context of this.contexts) await context.close();
    for (const child of [...this.helpers, this.process]) await end(child, "SIGTERM");
    fs.rmSync(this.folder, { recursive: true });
    assert.deepEqual(this.errors, []);
    assert.equal(this.process.exitCode, 0, this.log);
  }
}

export async function signIn(page, url, name) {
  await page.goto(url);
  await page.getByLabel("Your name").fill(name);
  await page.keyboard.press("Enter");
  await page.locator(".bar").waitFor();
  return page;
}

// One request, with no connection that is kept.
export async function post(daemon, token, method, params = {}) {
  const response = await fetch(`${daemon.url}rpc`, {
    method: "POST",
    headers: { Connection: "close", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  const { result, error } = await response.json();
  if (error) throw new Error(error.message);
  return result;
}

// The manual's example that is marked by a comment with this name.
export function example(page, name) {
  const text = fs.readFileSync(path.join(SOURCE, "man", page), "utf8");
  const block = text.split(`.\\" ${name}\n`)[1];
  return block.slice(block.indexOf("\n") + 1, block.indexOf(".Ed\n"));
}

// A button, by the beginning of its name.
export const button = (page, start) =>
  page.getByRole("button", { name: new RegExp(`^${start}`) }).first();

// A redraw may replace the element between finding and measuring it, which gives no box.
export const boxOf = (locator) => until(() => locator.boundingBox());

export const shows = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor();

// Presses by keyboard, which does not have to wait for the shield that a click leaves.
export const press = (page, name) => button(page, name).press("Enter");

// Chooses from a game's menu.
export async function pick(page, name) {
  await until(async () => {
    await page.keyboard.press("Escape");
    await press(page, "Menu");
    return button(page.locator(".extras"), name).count();
  });
  await press(page.locator(".extras"), name);
}

export async function menuOf(page) {
  await press(page, "Menu");
  const entries = await page.locator(".extras button").allTextContents();
  await page.keyboard.press("Escape");
  return entries;
}

export const chatBox = (page) => page.getByLabel("Chat", { exact: true });

export async function say(page, text) {
  await chatBox(page).waitFor();
  const isSmall = await page.locator(".shortcut").isVisible();
  if (isSmall) await press(page, "Chat");
  await chatBox(page).fill(text);
  await page.keyboard.press("Enter");
  if (isSmall) await press(page, "Game");
}

// With TURNHOST_SHOTS set to a folder, the tests leave pictures there.
export async function shoot(page, name) {
  const folder = process.env.TURNHOST_SHOTS;
  if (folder) await page.screenshot({ path: path.join(folder, `${name}.png`) });
}

export const DUEL = `games = ({ name = "g"; title = "The pit"; ruleset = "arena"; repeat = true;
  timer = { type = "threshold"; percent = 50; grace = "5m"; };
  options = { fighters = ({ name = "Knight"; hp = 12; attack = 5; },
                          { name = "Rogue"; hp = 12; attack = 2; }); }; });`;

// Without play_on, so that no game runs ahead of a slow test that has turned on autopilot.
export const LAN = fs
  .readFileSync(path.join(SOURCE, "conf/lan.conf"), "utf8")
  .replace(/^listen = .*$/m, "")
  .replaceAll("ruleset = ", "play_on = false; $&");

// Makes a game from the preset with that title. choices are options' labels, by their field's.
export async function create(page, title, choices = {}) {
  await button(page, `(\\+ )?${title}`).click();
  for (const [name, label] of Object.entries(choices))
    await page
      .locator("label", { hasText: name })
      .locator("select")
      .first()
      .selectOption({ label });
  await button(page, "Create and join").click();
  await page.waitForURL(/#\/game\//);
  return page.url().split("/").at(-1);
}

// Asserts that axe-core finds nothing on the screen, and leaves a picture of it.
export async function inspect(page, name) {
  await shoot(page, name);
  if (!(await page.evaluate(() => "axe" in window)))
    await page.evaluate(require("axe-core").source);
  const faults = await page.evaluate(async () =>
    (await window.axe.run({ preload: false })).violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`),
    ),
  );
  assert.deepEqual(faults, [], name);
}
