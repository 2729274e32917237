// A game's links, for other players and for a big screen.
import { button, dialog, h, toast } from "./dom.js";

/** @param {string} label @param {string} hash @param {string} verb @param {string} [look] */
function linkRow(label, hash, verb, look) {
  const link = new URL(hash, location.href).href;
  const box = /** @type {HTMLInputElement} */ (
    h("input", { readonly: true, value: link, "aria-label": label })
  );
  async function copy() {
    box.select();
    // There is no clipboard API over plain HTTP, which is what a LAN has.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else document.execCommand("copy");
    toast("The link is copied.");
  }
  return h("div.row.link", {}, box, button(verb, copy, look));
}

/** @param {string} id @param {boolean} locked */
export function share(id, locked) {
  dialog("Share this game", () => [
    h(
      "p",
      {},
      locked
        ? "This game has a password, which is not in the link. Tell it to those whom you invite."
        : "Whoever opens this link can watch, or take a free seat.",
    ),
    linkRow("Link", `#/game/${id}`, "Copy", "primary"),
    h("p.muted", {}, "For a big screen, which shows what onlookers may see:"),
    linkRow("Big screen", `#/screen/${id}`, "Copy this"),
  ]);
}
