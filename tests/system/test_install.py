"""An installed copy, far from the source: and the manual's walk through a public server."""

import json
import os
import re
import shutil
import ssl
import subprocess
import urllib.request

from harness import BUILD, PATIENCE, Case, wait_until
from manual import example

STAGE = os.environ.get("TURNHOST_STAGE", BUILD / ".stage")


class Installed(Case):
    def install(self, config):
        self.server = self.daemon(config, start=False)
        self.root = shutil.copytree(STAGE, self.server.folder / "root")
        self.server.program = next(self.root.rglob("bin/turnhostctl")).parents[1] / "sbin/turnhostd"
        self.token = None
        return self.server

    def get(self, path, body=None, tls=None):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                             urllib.request.HTTPSHandler(context=tls))
        url = f"http{'s' if tls else ''}://127.0.0.1:{self.server.ports[0]}/{path}"
        request = urllib.request.Request(url, body, {"Authorization": f"Bearer {self.token}"})
        with opener.open(request, timeout=PATIENCE) as response:
            return response.read().decode()

    def call(self, method, tls=None, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return json.loads(self.get("rpc", json.dumps(request).encode(), tls))["result"]

    def test_moved_elsewhere_it_hosts_games_from_its_own_client_and_data(self):
        daemon = self.install(
            """listen = ( { protocol = "http"; address = "127.0.0.1"; port = 0; } );
            games = ( { name = "t"; ruleset = "tactics"; seats = 1; },
                      { name = "c"; ruleset = "conquest.lua"; seats = 1; bots = 1; } );""")
        for name, old in (("index.html", "Connecting"), ("scenarios.conf", "Grey Hound")):
            path = next(self.root.rglob(name))
            path.chmod(0o600)
            path.write_text(path.read_text().replace(old, "Moved"))
        daemon.start()
        self.assertIn("Moved", self.get(""))
        for view in json.loads(self.get("views.json")):
            self.get(f"views/{view}")
        folders = json.loads(self.get("folders.json"))
        self.assertIn("star map", self.get(f"files/{folders['conquest']}/view.js"))
        self.token = self.call("auth.guest", name="Ann")["token"]
        self.assertIn("Moved", json.dumps(self.call("game.join", game="t")))
        self.assertEqual(len(self.call("game.join", game="c")["view"]["leaders"]), 2)

    def test_the_public_server_of_the_manual_is_set_up_backed_up_and_restored(self):
        config = re.sub(r"(address = \S+ )?port = \d+", 'address = "127.0.0.1"; port = 0',
                        example("turnhostd.8", "public.conf"))
        daemon = self.install(
            config.replace(
                "/var/lib/turnhost",
                "state").replace(
                "/etc/turnhost/",
                ""))
        subprocess.run(
            "openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -addext subjectAltName="
            "IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem".split(),
            cwd=daemon.folder,
            check=True,
            capture_output=True)
        tls = ssl.create_default_context(cafile=daemon.folder / "fullchain.pem")
        daemon.start()
        self.token = self.call("auth.register", tls, name="Ann", password="long enough")["token"]
        self.call("game.join", tls, game="war")
        daemon.ctl("backup", daemon.folder / "backup.db")
        daemon.ctl("delete", "war")
        daemon.stop()
        for path in daemon.state.glob("turnhost.db*"):
            path.unlink()
        shutil.copy(daemon.folder / "backup.db", daemon.state / "turnhost.db")
        daemon.start()
        self.assertEqual(wait_until(lambda: self.call("game.state", tls, game="war"))["seat"], 1)
