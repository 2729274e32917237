// The lobby: one's own games, the open ones, and new ones.
import { showAccount } from "./account.js";
import { mayAskToNotify } from "./attention.js";
import { everyTick } from "./clock.js";
import { addressOf, button, fill, h, refill, toast } from "./dom.js";
import { isPointerBusy, steadier } from "./gestures.js";
import { ownResultRow } from "./history.js";
import { isOpenToPlayers, presetCard } from "./presets.js";
import { share } from "./share.js";
import { isPlaying } from "./standpoint.js";
import { counted, localTime, titled } from "./words.js";

/** @typedef {import("./connection.js").Connection} Connection */
/** @typedef {import("./connection.js").Json} Json */

const POLL_MS = 3000;
const PAGE = 50;
const MOST = 1000;
const FIRST_SHOWN = 6;
const NAMES_SHOWN = 4;

/** @param {Json} game */
function whoPlays({ players }) {
  /** @type {string[]} */
  const all = players;
  const shown = all
    .slice(0, NAMES_SHOWN)
    .map((name, index) => [index > 0 && ", ", h("bdi", {}, name)]);
  return all.length > 0 && h("p.players", {}, shown, all.length > NAMES_SHOWN && " and others");
}

/** @param {Connection} connection @param {Json} game */
function gameCard(connection, game) {
  /** @type {Json[]} */
  const presets = connection.info.presets;
  const joins = !game.seat && game.free > 0;
  const facts = [
    titled(game.ruleset),
    { waiting: "waiting for players", running: `turn ${game.turn}` }[String(game.status)] ??
      game.status,
    game.free > 0 && counted(game.free, "free seat"),
    game.status === "waiting" && game.free === 0 && "no free seat",
    joins && presets.some(({ name, rated }) => rated && name === game.preset) && "rated",
    game.paused && "paused",
    game.locked && "password",
  ];
  const verb = joins ? "Join" : game.your_turn ? "Play" : game.seat ? "Open" : "Watch";
  /** @param {string} label @param {string} path @param {string} look */
  const link = (label, path, look) =>
    h(
      `a.button.${look}`,
      {
        href: `#/${path}/${game.game}`,
        "data-key": label + game.game,
        "aria-label": `${label} ${game.title}`,
      },
      label,
    );
  return h(
    "li.card",
    { class: (game.your_turn || game.hasBot) && "due" },
    h("h3", {}, game.title),
    whoPlays(game),
    h("p.muted", {}, facts.filter(Boolean).join(" · ")),
    game.deadline && h("p.muted", {}, `Until ${localTime(game.deadline)}`),
    game.hasBot && h("p", {}, "A bot is playing for you. Open the game to take over."),
    h(
      "p.row",
      {},
      link(verb, joins ? "join" : "game", joins || game.your_turn ? "primary" : ""),
      joins && link("Watch", "game", "quiet"),
      button("Share", () => share(connection, game.game), "quiet", {
        "data-key": `Share${game.game}`,
      }),
    ),
  );
}

/** @param {Json} game @param {() => unknown} decline */
function invitationCard(game, decline) {
  const accept = {
    href: `#/join/${game.game}`,
    "aria-label": `Accept ${game.title}`,
    "data-key": `Accept${game.game}`,
  };
  return h(
    "li.card.due",
    {},
    h("h3", {}, game.title),
    whoPlays(game),
    h("p.muted", {}, `${titled(game.ruleset)} · a seat is kept for you`),
    h(
      "p.row",
      {},
      h("a.button.primary", accept, "Accept"),
      button("Decline", decline, "", { "data-key": `Decline${game.game}` }),
      h(
        "a.button.quiet",
        { href: `#/game/${game.game}`, "aria-label": `Look at ${game.title}` },
        "Look",
      ),
    ),
  );
}

/** @param {import("./app.js").Page} page @param {number} limit */
async function fetchGames({ connection, attention }, limit) {
  const [mine, { tournaments }, configured, ...pages] = await Promise.all([
    attention.poll(),
    connection.call("tournament.list", { limit: PAGE }),
    connection.call("game.list", { configured: true, limit }),
    ...["waiting", "running"].map((status) => connection.call("game.list", { status, limit })),
  ]);
  const own = new Set(mine.map(({ game }) => game));
  /** @type {Json[]} */
  const servers = configured.games.filter(
    (/** @type {Json} */ { game, status }) => !own.has(game) && status !== "over",
  );
  const listed = new Set([...own, ...servers.map(({ game }) => game)]);
  for (const game of mine) {
    const followed = connection._following(game.game);
    const me = followed?.state.seats && followed.me;
    game.hasBot = game.status === "running" && isPlaying(me) && me.control === "ruleset";
  }
  return {
    mine,
    servers,
    /** @type {Json[]} */
    tournaments,
    tournamentRow: tournaments.length > 0 ? (await import("./tournaments.js")).tournamentRow : null,
    /** @type {Json[]} Those that need no password first. */
    others: pages
      .flatMap((page) => page.games)
      .filter(({ game }) => !listed.has(game))
      .sort((a, b) => a.locked - b.locked),
    hasMore: [configured, ...pages].some((page) => page.next),
  };
}

/** @param {import("./app.js").Page} page */
export function showLobby(page) {
  const { connection, root, signal } = page;
  const lists = h("div.lists", {}, h("p.loading", {}, "Fetching the games"));
  const filter = /** @type {HTMLInputElement} */ (
    h("input", {
      type: "search",
      placeholder: "Find a game or a player…",
      "aria-label": "Filter",
      oninput: () => (limit < MOST ? fetchAll() : draw()),
    })
  );
  const notify = button(
    "Notify me",
    async () => {
      const isAllowed = (await Notification.requestPermission()) === "granted";
      notify.remove();
      const { canPush, turnPushOn } = await import("./push.js");
      if (isAllowed && canPush(connection)) await turnPushOn(connection);
    },
    "quiet.wide",
  );
  const motd = h("p.motd");
  const newGame = button("New game", goToPresets, "primary.fixed");
  /** @type {Awaited<ReturnType<typeof fetchGames>>} */
  let known = {
    mine: [],
    servers: [],
    tournaments: [],
    tournamentRow: null,
    others: [],
    hasMore: false,
  };
  /** The latest results, and the games that were unfinished when they were fetched. */
  let finished = { results: /** @type {Json[]} */ ([]), asOf: /** @type {string | null} */ (null) };
  const steadily = steadier(lists, () => toast("The list has just changed. Look again."));
  /** @type {Set<string>} The sections that show all their games. */
  const opened = new Set();
  let limit = PAGE;

  /** @param {Json} entry a game or a preset */
  function matches({ title, ruleset, players = [] }) {
    const text = [title, ruleset, ...players].join(" ").toLowerCase();
    return filter.value
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word));
  }

  /** @param {string} title @param {Json[]} games @param {boolean} [isShort] */
  function section(title, games, isShort = false) {
    /** @param {Json} one */
    const card = (one) =>
      one.you_are_invited
        ? invitationCard(one, () =>
            connection.call("game.decline", { game: one.game }).then(refresh),
          )
        : gameCard(connection, one);
    const found = games.filter(matches);
    const shown = isShort && !opened.has(title) ? found.slice(0, FIRST_SHOWN) : found;
    const open = () => (opened.add(title), fetchAll());
    return (
      found.length > 0 &&
      h(
        "section",
        {},
        h("h2", {}, title),
        h("ul.cards", {}, shown.map(card)),
        found.length > shown.length && button(`Show all ${title.toLowerCase()}`, open, "quiet"),
      )
    );
  }

  /** @param {string} title @param {Json[]} presets */
  const presetSection = (title, presets) =>
    presets.length > 0 &&
    h(
      "section.presets",
      {},
      h("h2", {}, title),
      h(
        "ul.cards",
        {},
        presets.map((one) => presetCard(connection, one)),
      ),
    );

  /** @param {Json[]} results */
  const finishedSection = (results) =>
    results.length > 0 &&
    h(
      "section",
      {},
      h("h2", {}, "Finished games"),
      h("ul.card.entries", {}, results.map(ownResultRow)),
      h(
        "a.button.quiet",
        { href: addressOf("player", connection.player ?? "") },
        "All your results",
      ),
    );

  function tournamentSection() {
    const { tournaments: all, tournamentRow } = known;
    const unfinished = all.filter(({ status }) => status !== "over");
    const shown = (unfinished.length > 0 ? unfinished : all.slice(0, 1)).filter(matches);
    return (
      tournamentRow &&
      shown.length > 0 &&
      h(
        "section",
        {},
        h("h2", {}, "Tournaments"),
        h("ul.card.entries", {}, shown.map(tournamentRow)),
        h("a.button.quiet", { href: "#/tournaments" }, "All tournaments"),
      )
    );
  }

  /** A reload of the server's config can change these while the lobby is open. */
  function drawInfo() {
    const { info } = connection;
    refill(motd, info.motd, () => info.motd);
    motd.hidden = !info.motd;
    newGame.hidden = !info.presets.some(isOpenToPlayers);
  }

  function draw() {
    drawInfo();
    const { mine, servers, others, hasMore } = known;
    /** @type {Json[]} */
    const presets = connection.info.presets.filter(matches);
    const results = finished.results.filter(matches);
    const due = mine
      .filter((game) => game.your_turn)
      .sort((a, b) => (a.deadline ?? 2 ** 53) - (b.deadline ?? 2 ** 53));
    refill(lists, [known, results, presets, filter.value, [...opened]], () => [
      section("Your turn", due),
      section(
        "Invitations",
        mine.filter((game) => game.you_are_invited),
        true,
      ),
      tournamentSection(),
      section("On this server", servers),
      section(
        "Your games",
        mine.filter((game) => !game.your_turn && !game.you_are_invited),
      ),
      section(
        "Open games",
        others.filter((game) => game.free > 0),
        true,
      ),
      presetSection("New game", presets.filter(isOpenToPlayers)),
      presetSection(
        "Set up by the organiser",
        presets.filter((one) => !isOpenToPlayers(one)),
      ),
      section(
        "Games under way",
        others.filter((game) => game.free === 0 && game.status === "running"),
        true,
      ),
      section(
        "Waiting to begin",
        others.filter((game) => game.free === 0 && game.status === "waiting"),
        true,
      ),
      finishedSection(results),
      hasMore && limit === MOST && h("p.muted", {}, "There are more games than can be listed."),
      presets.length === 0 &&
        ![...mine, ...servers, ...others, ...results].some(matches) &&
        h("p.muted", {}, filter.value ? "No game matches that." : "This server has no games yet."),
    ]);
  }

  async function refresh() {
    const games = await fetchGames(page, limit);
    const asOf = games.mine.map(({ game }) => game).join();
    if (asOf !== finished.asOf) {
      const { results } = await connection.call("game.results", { limit: FIRST_SHOWN });
      finished = { results, asOf };
    }
    known = games;
    steadily(draw);
  }

  function fetchAll() {
    limit = MOST;
    draw();
    refresh().catch(toast);
  }

  /** The list does not change while the pointer is on its way through it. */
  function poll() {
    const isAiming = isPointerBusy() && lists.matches(":hover");
    if (!document.hidden && connection.online && !isAiming) refresh().catch(() => {});
  }

  function goToPresets() {
    filter.value = "";
    draw();
    lists.querySelector(".presets")?.scrollIntoView();
    /** @type {HTMLElement | null} */ (lists.querySelector(".preset"))?.focus();
  }

  drawInfo();
  fill(
    root,
    h(
      "header.bar",
      {},
      h("img", { src: "icon.svg", alt: "", width: 32, height: 32 }),
      h("h1", {}, connection.info.name),
      mayAskToNotify() && notify,
      newGame,
      button(connection.player ?? "", () => showAccount(connection)),
    ),
    h("main.lobby", {}, motd, filter, lists),
  );
  connection.addEventListener("notification", poll, { signal });
  connection.addEventListener("change", poll, { signal });
  everyTick(poll, signal, POLL_MS);
  refresh().catch(toast);
}
