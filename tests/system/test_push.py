"""When a push is sent, and to whom. The browser's tests look inside one."""

import http.server
import queue
import ssl
import subprocess
import threading

from duel import config
from harness import PASSWORD, PATIENCE, Case, run, wait_until

# The browser's in the example of RFC 8291.
KEYS = {"p256dh": "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRp"
                  "kNtoIAiw4",
        "auth": "BTBZMqHH6r4Tts7J_aSIgg"}


class Service(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.status
        self.server.posts.put((self.path, self.headers["Topic"], status))
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        return


class Pushes(Case):
    def setUp(self):
        pem = f"{self.folder()}/push.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                        "/CN=push", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                        pem + ".key", "-out", pem], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem, pem + ".key")
        self.service = service = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Service)
        service.socket = context.wrap_socket(service.socket, server_side=True)
        service.posts, service.status = queue.Queue(), 201
        threading.Thread(target=service.serve_forever, args=(0.02,)).start()
        self.addCleanup(service.server_close)
        self.addCleanup(service.shutdown)
        self.server = self.daemon(config(
            'timer = { max_length = "1h"; };',
            top=f'push = {{ hosts = ["127.0.0.1"]; ca_file = "{pem}"; }};'))
        self.ann, self.ben = self.server.account("Ann"), self.server.guest("Ben")

    def subscribe(self, client, path):
        client.call("push.key")
        client.call("push.subscribe", keys=KEYS,
                    endpoint=f"https://127.0.0.1:{self.service.server_port}{path}")

    def invite_ann(self):
        self.ben.call("game.create", preset="p", invite=["Ann"])

    def next_post(self):
        return self.service.posts.get(timeout=PATIENCE)

    def devices(self):
        return self.server.ctl("account", "show", "Ann")["devices"]

    def test_a_turn_is_pushed_until_it_is_taken_also_after_a_kill(self):
        self.subscribe(self.ann, "/phone")
        self.ann.close()
        self.service.status = 503
        self.server.ctl("create", "p", "--players", "Ann,Ben")
        path, topic, _ = self.next_post()
        self.server.kill()
        self.service.status = 201
        self.server.start()
        wait_until(lambda: self.next_post() == (path, topic, 201))

    def test_a_ca_file_must_have_a_certificate(self):
        daemon = self.daemon(f'push = {{ ca_file = "{self.server.config}"; }};', start=False)
        self.fails(run("turnhostd", "--config", daemon.config, "--check"), "PEM")

    def test_each_device_is_told_until_it_is_gone_or_signs_out(self):
        other = self.server.connect()
        other.call("auth.login", name="Ann", password=PASSWORD)
        self.subscribe(self.ann, "/phone")
        self.subscribe(other, "/desk")
        for client in (self.ann, other):
            client.close()
        self.invite_ann()
        self.assertCountEqual([self.next_post()[0], self.next_post()[0]], ["/phone", "/desk"])

        ann = self.server.resume(self.ann)
        ann.call("auth.logout")
        self.assertEqual(len(self.devices()), 1)
        self.service.status = 410
        self.invite_ann()
        self.assertEqual(self.next_post()[0], "/desk")
        wait_until(lambda: not self.devices())

    def test_a_player_with_a_push_that_waits_can_be_deleted(self):
        self.subscribe(self.ann, "/phone")
        self.assertEqual(len(self.ann.call("account.export")["account"]["devices"]), 1)
        self.ann.close()
        self.service.status = 503
        self.invite_ann()
        self.next_post()
        self.server.ctl("account", "delete", "Ann")
        self.assertEqual(self.server.account("Ann").call("account.show")["devices"], [])
