import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, inspect, PHONE, shoot, pick, shows, until } from "./harness.js";

const CONFIG = `presets = (
  { name = "tutorial"; title = "Learn tactics"; ruleset = "tactics"; seats = 1; seed = 1; },
  { name = "ford"; title = "The ford"; ruleset = "tactics"; seats = 1; seed = 1;
    options = { scenario = "ford"; }; });`;

async function begin(t, title, options) {
  const ann = await (await Daemon.start(t, CONFIG)).guest("Ann", "", options);
  await button(ann, `(\\+ )?${title}`).click();
  await button(ann, "Create and join").click();
  await button(ann, "Stride").waitFor();
  return ann;
}

const square = (page, at) => page.locator(`.lit[aria-label$=" to ${at}"]`);
const points = (page, count) => page.locator(`.points[aria-valuenow="${count}"]`).waitFor();
const stands = (page, name) =>
  page.locator(`.token[data-name="${name}"]`).evaluate((token) => token.style.translate);

test("one browser plays the tutorial to a win", async (t) => {
  const ann = await begin(t, "Learn tactics");
  const offered = () => ann.locator(".offers button").allTextContents();
  const lines = () => ann.locator(".lines li").count();
  while (!/won/.test(await ann.locator(".headline").textContent())) {
    const before = await lines();
    const labels = await offered();
    const strike = labels.some((label) => label.startsWith("Strike"));
    if (strike) {
      await ann.locator(".target").first().hover();
      await shows(ann, ".outlook", /\d+% to succeed/);
      await shoot(ann, "tactics-strike");
      await ann.locator(".target").first().click();
    } else {
      await button(
        ann,
        labels.some((label) => label.startsWith("Raise")) ? "Raise shield" : "End go",
      ).click();
    }
    await until(async () => (await lines()) > before);
    await ann.locator(".menu:not([hidden]) .offers button, .controls.over").first().waitFor();
  }
  await shows(ann, ".headline", "You won!");
  await shows(ann, ".lines", "victory for party");
});

test("a stride lights squares, takes waypoints, and is walked square by square", async (t) => {
  const ann = await begin(t, "Learn tactics");
  await points(ann, 3);
  await button(ann, "Stride").click();
  await square(ann, "1,2").click({ modifiers: ["Shift"] });
  await shows(ann, ".trail", "Stride › via 1,2");
  await square(ann, "3,1").hover();
  await shows(ann, ".outlook", "20 feet");
  assert.match(
    await ann.locator(".route polyline").getAttribute("points"),
    /^1,4 1,3 1,2 2,[12] 3,1$/,
  );
  await shoot(ann, "tactics-route");
  await ann.locator(".token[data-name=Warden]").evaluate((token) => {
    window.trodden = new Set();
    new MutationObserver(() => window.trodden.add(token.style.translate)).observe(token, {
      attributes: true,
    });
  });
  await square(ann, "3,1").click();
  await points(ann, 2);
  await button(ann, "Stride").waitFor();
  assert.equal(await stands(ann, "Warden"), "3.5px 1.5px");
  assert.ok(
    await ann.evaluate(
      () => window.trodden.has("1.5px 3.5px") && window.trodden.has("1.5px 2.5px"),
    ),
  );
  await button(ann, "End go").click();
  await shows(ann, ".turn", "Turn 2");
  await button(ann, "Interact").waitFor();
  await points(ann, 3);
});

test("the keyboard moves on the map, and a save puts things back", async (t) => {
  const ann = await begin(t, "Learn tactics");
  await pick(ann, "Saves");
  await ann.getByLabel("Name").fill("at the gate");
  await ann.keyboard.press("Enter");
  await shows(ann, "#toast", "Saved as at the gate");
  await button(ann, "Step").press("Enter");
  await ann.locator(".lit:focus").waitFor();
  for (const key of ["ArrowUp", "ArrowUp", "ArrowRight", "Enter"]) await ann.keyboard.press(key);
  await shows(ann, ".lines", "Warden steps to 2,4");
  await pick(ann, "Saves");
  await button(ann, "Load").click();
  await ann.locator("dialog .danger").click();
  await until(async () => (await stands(ann, "Warden")) === "1.5px 4.5px");
  await points(ann, 3);
});

test("a composite is built step by step, on a phone", async (t) => {
  const ann = await begin(t, "The ford", PHONE);
  await shoot(ann, "tactics-phone-start");
  await until(async () => {
    await button(ann, "Interact").waitFor();
    const ready = (await button(ann, "Sudden charge").count()) > 0;
    const turn = await ann.locator(".turn").textContent();
    if (!ready) await button(ann, "End go").tap();
    if (!ready) await until(async () => (await ann.locator(".turn").textContent()) !== turn);
    return ready;
  });
  await button(ann, "Sudden charge").tap();
  await ann.locator(".lit").first().tap();
  await shows(ann, ".trail", "Sudden charge › Stride to ");
  await shoot(ann, "tactics-phone");
  await ann.locator(".lit").first().tap();
  await button(ann, "Sudden charge: ").tap();
  await shows(ann, ".outlook", /feet.*then .*% to succeed/);
  await button(ann, "Confirm").tap();
  await shows(ann, ".lines", "Warden uses Sudden charge");
  await shows(ann, ".lines", "Warden strikes at");
});

test("what is pointed at after an action is what the page tells of", async (t) => {
  const ann = await begin(t, "Learn tactics");
  await button(ann, "Raise shield").click();
  await points(ann, 2);
  await button(ann, "Seek").hover();
  await shows(ann, ".outlook", /^Seek: looks for/);
  assert.equal(await ann.locator(".points .costs").count(), 1);
  await inspect(ann, "tactics");
});

const SPELLS = `scenarios = ({ name = "s"; map = "yard"; combatants = (
  { name = "Warlock"; creature = "mender"; allegiance = "red"; position = [2, 5]; seat = 1; },
  { name = "Warden"; creature = "hexer"; allegiance = "red"; position = [2, 6]; seat = 2; },
  { name = "Dummy"; creature = "guard"; allegiance = "blue"; position = [9, 5]; }); });`;

test("a spell shows its effect, uses and chance to work, and tokens show whose they are", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "tactics"; seats = 2; seed = 1;
      options = { scenario = "s"; data = ["spells.conf"]; }; });`,
    { files: { "spells.conf": SPELLS } },
  );
  const pages = [await daemon.guest("Ann", "#/join/g"), await daemon.guest("Ben", "#/join/g")];
  await until(() => daemon.ctl("show", "g").active);
  const ann = pages[0];
  if (daemon.ctl("show", "g").active === 2) await button(pages[1], "End go").click();
  await button(ann, "Mend").hover();
  await shows(ann, ".outlook", "heals nothing, at full health");
  assert.match(await button(ann, "Mend").textContent(), /3 left/);
  const spell = button(ann, "(Ember dart|Dread)");
  await spell.hover();
  await shows(
    ann,
    ".outlook",
    `${/\d+%/.exec(await spell.textContent())} that they fail their save`,
  );
  await shows(ann, ".roster", /Warlock \(yours\).*Warden \(Ben's\)/);
  const letters = await ann.locator(".token .initials").allTextContents();
  assert.equal(new Set(letters).size, 3);
  const fill = (name) =>
    ann.locator(`.token[data-name=${name}] .body`).evaluate((body) => getComputedStyle(body).fill);
  assert.deepEqual(
    [await fill("Warlock"), await fill("Dummy")],
    ["rgb(176, 53, 43)", "rgb(29, 95, 168)"],
  );
  await shoot(ann, "tactics-spell");
});
