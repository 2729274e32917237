// The service worker, which shows a push and opens its game. It stores nothing, and fetches nothing.

const worker = /** @type {any} */ (self);

/** A game's message takes the place of its last. @param {any} event */
function showPush(event) {
  const { title, body, game } = event.data.json();
  const options = { body, tag: game, renotify: true, icon: "icon-192.png", data: game };
  event.waitUntil(worker.registration.showNotification(title, options));
}

/** @param {string} game */
async function openGame(game) {
  const address = new URL(`#/game/${encodeURIComponent(game)}`, worker.registration.scope).href;
  const pages = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const open = pages.find((/** @type {any} */ page) => page.url === address);
  await (open ? open.focus() : worker.clients.openWindow(address));
}

worker.addEventListener("push", showPush);
worker.addEventListener("notificationclick", (/** @type {any} */ event) => {
  event.notification.close();
  event.waitUntil(openGame(event.notification.data));
});
