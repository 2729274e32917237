// Teams, seats, setups, secret turns and channels, in Spades and Werewolf.
import assert from "node:assert/strict";
import test from "node:test";
import {
  button,
  chatBox,
  Daemon,
  inspect,
  post,
  press,
  say,
  shoot,
  shows,
  until,
} from "./harness.js";
import { findGame, open, POCKET } from "./players.js";

const LAPTOP = { viewport: { width: 1440, height: 900 } };

async function guest(daemon, name) {
  const { token } = await post(daemon, null, "auth.guest", { name });
  return { name, token, call: (method, params) => post(daemon, token, method, params) };
}

test("partners seek Spades together, bid, and play", async (t) => {
  const daemon = await Daemon.start(
    t,
    `presets = ({ name = "spades"; title = "Spades"; ruleset = "spades"; seats = 4; seed = 1; });`,
  );
  const players = await Promise.all(
    ["Ann", "Ben", "Cat", "Dan"].map((name) => guest(daemon, name)),
  );
  const ann = await open(daemon, players[0], "", POCKET);
  await press(ann, "With a partner");
  await ann.getByLabel("Your partner's name").fill(" Ben ");
  await ann.keyboard.press("Enter");
  const link = await ann.getByLabel("A link for Ben").inputValue();
  await inspect(ann, "seek-partner");
  const ben = await open(daemon, players[1], new URL(link).hash, LAPTOP);
  const [game] = await Promise.all(players.slice(2).map((one) => findGame(daemon, one, "spades")));
  await shows(ann, ".sitter.north", "Ben");
  await shows(ben, ".sitter.north", "Ann");

  for (let moves = 0; moves < 11; moves++) {
    const { active, turn, seats } = await players[0].call("game.state", { game });
    const player = players.find(({ name }) => name === seats[active - 1].name);
    const page = { Ann: ann, Ben: ben }[player.name];
    if (page) {
      await shows(page, ".turn", `Turn ${turn}`);
      const choice =
        moves < 4
          ? button(page, page === ann ? "Nil" : "Bid 4")
          : page.locator(".hand button").first();
      await (page === ann ? choice.tap() : choice.press("Enter"));
      if (page === ann && moves < 8)
        await inspect(ann, `spades-${moves < 4 ? "bid" : "play"}-phone`);
      if (page === ann) await press(ann, "Confirm");
    } else {
      const { actions } = await player.call("game.actions", { game });
      await player.call("game.act", { game, turn, action: (actions[3] ?? actions[0]).action });
    }
    await until(async () => (await player.call("game.state", { game })).turn > turn);
  }
  await shows(ben, ".sitter.north", "nil");
  await shows(ben, ".teams p:has-text('We')", "of 4 tricks");
  await shows(ben, ".last-trick", "Last trick");
  await inspect(ben, "spades");

  await players[1].call("game.resign", { game });
  await shows(ben, ".headline", "You have resigned");
  assert.equal(await button(ben, "Take over").count(), 0);
});

test("a player chooses a seat and brings a setup, and wins with their team", async (t) => {
  const rules = `return { seats = 4, teams = { { 1, 3 }, { 2, 4 } }, proposals = { "pause" },
    check_setup = function(setup) return type(setup) ~= "table" and "Bring a list." or nil end,
    actions = function() return { { label = "Win", action = { win = true } } } end,
    choose = function() end, may_finish = function() return true end,
    view = function(_, seat) return { brought = seat and game.setup(seat) } end,
    act = function(_, seat) game.over(seat) end }`;
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; ruleset = "t"; seats = 4; seating = "chosen"; });`,
    {
      files: { "t/rules.lua": rules },
    },
  );
  const ann = await daemon.guest("Ann", "#/game/g", POCKET);
  await press(ann, "Take seat 3, in team 1");
  await press(ann, "Take seat 2, in team 2");
  await shows(ann, ".seats li:has-text('Ann')", "team 2");
  await inspect(ann, "seats-phone");
  await press(ann, "Bring a setup");
  await ann.getByLabel("Your setup").fill("a sword");
  await press(ann, "Bring it");
  await shows(ann, ".problem", "Bring a list.");
  await ann.getByLabel("Your setup").fill('["<b>a sword</b>"]');
  await press(ann, "Bring it");
  await ann.locator("dialog").waitFor({ state: "detached" });
  daemon.ctl("start", "g");
  await shows(ann, ".stage", "<b>a sword</b>");
  await press(ann, "Win");
  await shows(ann, ".headline", "Your team won");
  await button(ann, "Back to the lobby").waitFor();
  assert.equal(await button(ann, "(Rematch|Try again)").count(), 0);
});

test("Werewolf's night is secret, and each line of chat keeps to its channel", async (t) => {
  const daemon = await Daemon.start(
    t,
    `games = ({ name = "g"; title = "Werewolf"; ruleset = "werewolf"; seats = 12; seed = 1; timers = { night = { max_length = "1h"; }; }; });`,
  );
  const call = (player, method, params) => player.call(`game.${method}`, { game: "g", ...params });
  const players = [];
  for (const name of "Ann Ben Cat Dan Eve Fay Gus Hal Ida Jon Kim Bartholomew".split(" ")) {
    players.push(await guest(daemon, name));
    await call(players.at(-1), "join");
  }
  for (const player of players) player.role = (await call(player, "state")).view.role;
  const [wolves, villagers] = ["wolf", "villager"].map((role) =>
    players.filter((one) => one.role === role),
  );
  const wolf = await open(daemon, wolves[0], "#/game/g", POCKET);
  const victim = await open(daemon, villagers[0], "#/game/g", LAPTOP);
  await shows(victim, ".headline", "This turn is secret");
  assert.ok(await chatBox(victim).isDisabled());
  await say(wolf, "Whom tonight?");
  await shows(wolf, ".chat:has(.channel:text('wolves'))", "Whom tonight?");
  await wolf.getByTitle(`Attack ${villagers[0].name}`).tap();
  await inspect(wolf, "werewolf-night-phone");
  await press(wolf, "Confirm");
  await shows(wolf, ".sky", "Wait for the dawn");
  await press(wolf, "You are a werewolf");
  await shows(wolf, ".headline", /^This turn is secret/);
  assert.doesNotMatch(await wolf.locator(".table").innerText(), /finish|picks/i);
  await press(wolf, "Show your role");
  await press(wolf, "Chat");
  await chatBox(wolf).fill("Act innocent.");

  daemon.ctl("end-turn", "g");
  await shows(wolf, ".sky", "Day 1");
  await chatBox(wolf).press("Enter");
  await shows(wolf, ".chat:has(.channel:text('wolves'))", "Act innocent.");
  await wolf.getByLabel("To whom").selectOption({ label: "to village" });
  await chatBox(wolf).fill("How dreadful!");
  await chatBox(wolf).press("Enter");
  await shows(victim, ".chat", "How dreadful!");
  await inspect(wolf, "werewolf-chat-phone");
  await press(wolf, "Game");
  await say(victim, "It was you.");
  await shows(victim, ".chat:has(.channel:text('dead'))", "It was you.");
  assert.equal(await victim.locator(".chat").count(), 2);

  const { turn } = await call(wolves[0], "state");
  for (const player of villagers.slice(1, 3))
    await call(player, "act", { turn, action: { target: players.indexOf(wolves[1]) + 1 } });
  await shows(wolf, ".votes", "2");
  assert.equal(await wolf.locator(".chat").count(), 3);
  await inspect(wolf, "werewolf-day-phone");
  await inspect(victim, "werewolf");
  await wolf.setViewportSize({ width: 1024, height: 640 });
  await wolf.getByLabel("To whom").selectOption({ label: "to wolves" });
  await chatBox(wolf).fill("Hush.");
  assert.ok((await chatBox(wolf).boundingBox()).width > 200);
  await shoot(wolf, "werewolf-chat");
  await press(wolf, "You are a werewolf");
  assert.equal(await wolf.locator(".neighbour.wolf").count(), 0);
  await wolf.getByLabel("To whom").waitFor({ state: "hidden" });
  assert.equal(await chatBox(wolf).inputValue(), "");
  await press(wolf, "Show your role");
  await wolf.locator(".log .private").waitFor();
  assert.equal(await chatBox(wolf).inputValue(), "Hush.");
  await press(wolf, "You are a werewolf");
  await wolf.reload();
  await shows(wolf, ".chat", "How dreadful!");
  assert.doesNotMatch(await wolf.locator(".log").innerText(), /You are|picks|wolves|tonight/);

  const watcher = await daemon.guest("Zoe", "#/game/g");
  await say(watcher, "Exciting.");
  await shows(watcher, ".chat:has(.channel:text('spectators'))", "Exciting.");
  assert.equal(await watcher.locator(".chat:has-text('Exciting') .report").count(), 0);
});
