// The service worker, which shows a push and opens its game or tournament. It stores nothing, and fetches nothing.

const worker = /** @type {any} */ (self);

/** A game's message takes the place of its last. @param {any} event */
function showPush(event) {
  const { title, body, game, tournament } = event.data.json();
  const page = `#/${game ? "game" : "tournament"}/${encodeURIComponent(game ?? tournament)}`;
  const options = {
    body,
    tag: game ?? tournament,
    renotify: true,
    icon: "icon-192.png",
    data: page,
  };
  event.waitUntil(worker.registration.showNotification(title, options));
}

/** @param {string} hash */
async function openPage(hash) {
  const address = new URL(hash, worker.registration.scope).href;
  const pages = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const open = pages.find((/** @type {any} */ page) => page.url === address);
  await (open ? open.focus() : worker.clients.openWindow(address));
}

worker.addEventListener("push", showPush);
worker.addEventListener("notificationclick", (/** @type {any} */ event) => {
  event.notification.close();
  event.waitUntil(openPage(event.notification.data));
});
