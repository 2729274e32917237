// Web Push: having this browser told of the player's games while the page is closed.
import { button, fill, h } from "./dom.js";

/** @typedef {import("./connection.js").Connection} Connection */

const WORKER = "worker.js";

/** Browsers have it only over HTTPS and on localhost. @param {Connection} connection */
export const canPush = ({ info }) =>
  Boolean(info.push) && isSecureContext && "PushManager" in window;

/** Whether the player has turned it on here. @param {Connection} connection */
const isOn = (connection) =>
  canPush(connection) &&
  connection._recall("push") === true &&
  Notification.permission === "granted";

/** The page's policy lets only a trusted value be the address of a script. */
const workerAddress =
  /** @type {any} */ (window).trustedTypes
    ?.createPolicy("worker", { createScriptURL: () => WORKER })
    .createScriptURL("") ?? WORKER;

const findSubscription = async () =>
  (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();

/** @param {Connection} connection */
async function subscribe(connection) {
  const { key } = await connection.call("push.key");
  const bytes = Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (one) =>
    one.charCodeAt(0),
  );
  await navigator.serviceWorker.register(workerAddress);
  const { pushManager } = await navigator.serviceWorker.ready;
  const old = await pushManager.getSubscription();
  // The server has another key if its database is a new one.
  if (old && new Uint8Array(old.options.applicationServerKey ?? []).join() !== bytes.join())
    await old.unsubscribe();
  const own = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: bytes });
  await connection.call("push.subscribe", { ...own.toJSON(), site: location.origin });
}

/** It must follow a press, or the browser will not ask. @param {Connection} connection */
export async function turnPushOn(connection) {
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("This browser does not allow notifications from this site; see its settings.");
  await subscribe(connection);
  connection._remember("push", true);
}

/** @param {Connection} connection */
async function turnPushOff(connection) {
  const own = await findSubscription();
  if (own && connection.player)
    await connection.call("push.unsubscribe", { endpoint: own.endpoint });
  await own?.unsubscribe();
  connection._remember("push", null);
}

/**
 * For a browser that has turned it on. A subscription can change, and belongs to one sign-in.
 * @param {Connection} connection
 */
export function renewPush(connection) {
  if (isOn(connection)) return connection.player ? subscribe(connection) : turnPushOff(connection);
}

/** @param {Connection} connection */
export function pushControls(connection) {
  const place = h("div.push");
  function draw() {
    const on = isOn(connection);
    const change = () => (on ? turnPushOff : turnPushOn)(connection).then(draw);
    fill(
      place,
      h(
        "p",
        {},
        `This device ${on ? "is" : "can be"} told of a turn, a near deadline, a vote, an invitation and a pairing, even while this page is closed.`,
      ),
      canPush(connection)
        ? h(
            "p.row",
            {},
            button(on ? "Turn off" : "Turn on", change, on ? "" : "primary", {
              "data-key": "push",
            }),
          )
        : h(
            "p.muted",
            {},
            "That needs HTTPS. On an iPhone, first add this page to the home screen, and open it from there.",
          ),
    );
  }
  draw();
  return place;
}
