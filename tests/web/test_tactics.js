import assert from "node:assert/strict";
import test from "node:test";
import { button, Daemon, PHONE, shoot, shows, until } from "./harness.js";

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
  await button(ann, "Saves").click();
  await ann.getByLabel("Name").fill("at the gate");
  await ann.keyboard.press("Enter");
  await shows(ann, "#toast", "Saved as at-the-gate");
  await button(ann, "Step").press("Enter");
  await ann.locator(".lit:focus").waitFor();
  for (const key of ["ArrowUp", "ArrowUp", "ArrowRight", "Enter"]) await ann.keyboard.press(key);
  await shows(ann, ".lines", "Warden steps to 2,4");
  await button(ann, "Saves").click();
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
