// The page as a LAN's guests meet it: over plain HTTP, at an address that is not loopback.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import {
  BUILD,
  button,
  Daemon,
  DUEL,
  require,
  chatBox,
  PHONE,
  press,
  shows,
  signIn,
  until,
} from "./harness.js";

// The processes are the namespace's too, so none outlives it.
const UNSHARE = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
// An IPv6 address would come a second or two late, and Chromium drops its requests at such a change.
const ISOLATE = `ip link set lo up; ip link add lan type veth peer name far
  ip link set lan addrgenmode none; ip link set far addrgenmode none
  ip address add 192.0.2.1/24 dev lan; ip link set lan up; ip link set far up
  until ip link show lan | grep -q 'state UP'; do sleep 0.1; done
  exec "$@"`;

// The picture has two rows to a line, in block characters.
function readCode(output) {
  const lines = [...output.matchAll(/107m([ ▀▄█]+)/g)].map(([, line]) => [...line]);
  const scale = 4;
  const [width, height] = [lines[0].length * scale, lines.length * 2 * scale];
  const pixels = Uint8ClampedArray.from({ length: width * height * 4 }, (_, index) => {
    const [x, y] = [(index >> 2) % width, (index >> 2) / width].map((at) => Math.floor(at / scale));
    return (y % 2 ? "▄█" : "▀█").includes(lines[y >> 1][x]) && index % 4 < 3 ? 0 : 255;
  });
  return require("jsqr")(pixels, width, height).data;
}

async function joinByCode(t) {
  const daemon = await Daemon.start(t, DUEL);
  const presets = `presets = ({ name = "Marks"; ruleset = "tictactoe.lua"; });`;
  const config = `${DUEL} ${presets} server = { state_dir = "lan"; }; listen = ({ protocol = "http"; port = 6980; });`;
  fs.writeFileSync(path.join(daemon.folder, "lan.conf"), config);
  // The code is drawn only on a terminal.
  const terminal = spawn("script", ["-qefc", 'exec "$DAEMON" --config lan.conf', "/dev/null"], {
    cwd: daemon.folder,
    env: { ...process.env, DAEMON: path.join(BUILD, "turnhostd"), SHELL: "/bin/sh" },
  });
  let output = "";
  daemon.helpers.push(terminal);
  terminal.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  await until(() => output.includes(" is ready "));
  const url = readCode(output);
  assert.equal(url, "http://192.0.2.1:6980/");

  const ann = await signIn(await daemon.page(), `${url}#/join/g`, "Ann");
  assert.equal(await ann.evaluate(() => isSecureContext), false);
  await button(ann, "Invite").click();
  await button(ann, "Copy").click();
  await shows(ann, "#toast", "copied");
  await ann.keyboard.press("Escape");
  await chatBox(ann).press("Control+V");
  assert.equal(await chatBox(ann).inputValue(), `${url}#/game/g`);

  await ann.goto(`${url}#/`);
  await press(ann, "(\\+ )?Marks");
  await press(ann, "Create and join");
  await press(ann, "Invite");
  await press(ann, "Keep a seat for a new link");
  const link = await ann.getByLabel("Invitation 1", { exact: true }).inputValue();
  await ann.keyboard.press("Escape");
  const ben = await signIn(await daemon.page(PHONE), link, "Ben");
  for (const [move, [row, column]] of ["11", "12", "22", "13", "33"].entries())
    await [ann, ben][move % 2].getByLabel(`Row ${row}, column ${column}`).press("Enter");
  await shows(ben, ".headline", "Ann won");
}

test("a LAN's guest comes in by the QR code, copies a link, and invites a friend to play", async (t) => {
  if (process.env.TURNHOST_ISOLATED) return joinByCode(t);
  if (spawnSync("unshare", [...UNSHARE, "true"]).status) return t.skip("namespaces need root");
  const command = ["sh", "-ec", ISOLATE, "sh", process.execPath, fileURLToPath(import.meta.url)];
  const { status, stdout, stderr } = spawnSync("unshare", [...UNSHARE, ...command], {
    env: { ...process.env, TURNHOST_ISOLATED: "yes" },
    encoding: "utf8",
    timeout: 180000,
  });
  assert.equal(status, 0, stdout + stderr);
});
