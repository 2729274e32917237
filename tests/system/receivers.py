"""Webhooks' receivers on loopback, which answer as Discord and Slack document."""

import http.server
import json
import os
import queue
import threading
import time

from harness import PATIENCE

DIRECT = {"env": os.environ | {"no_proxy": "*", "NO_PROXY": "*"}}


def discord(body):
    if 0 < len(body.get("content", "")) <= 2000:
        return 200, {}, "{}"
    return 400, {}, '{"message": "Cannot send an empty message", "code": 50006}'


def slack(body):
    return (200, {}, "ok") if body.get("text") else (400, {}, "no_text")


class Receiver(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        usual = {"/discord?wait=true": discord, "/slack": slack}.get(self.path,
                                                                     lambda _: (200, {}, ""))
        self.server.paths.append(self.path)
        status, headers, text = (self.server.script.pop(0) if self.server.script
                                 else self.server.outage or usual(json.loads(raw)))
        self.server.posts.put((status, json.loads(raw), raw, self.headers, time.monotonic()))
        self.server.open.wait(PATIENCE)
        try:
            self.send_response(status)
            for name, value in {"Content-Length": len(text), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())
        except ConnectionError:
            return

    def log_message(self, *_):
        return


def serve(case, script=()):
    mock = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
    mock.posts, mock.script, mock.outage = queue.Queue(), list(script), None
    mock.open, mock.paths = threading.Event(), []
    mock.open.set()
    threading.Thread(target=mock.serve_forever, args=(0.02,)).start()
    for step in (mock.server_close, mock.shutdown, mock.open.set):
        case.addCleanup(step)
    return mock
