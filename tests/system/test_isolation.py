"""What one client, game or file does is not another's trouble, and nothing that is owed is lost."""

import contextlib
import http.client
import json
import os
import re
import socket
import ssl
import struct
import subprocess

from harness import PATIENCE, SOURCE, STURDY, Case, game, wait_until
from websocket import CLOSE, TEXT, WebSocket, frame, handshake

INFO = b'{"jsonrpc":"2.0","id":1,"method":"server.info"}'
HTTP = '{ protocol = "http"; address = "127.0.0.1"; port = 0; %s }'
LINES = '{ address = "127.0.0.1"; port = 0; %s }'
TLS = "tls = { self_signed = true; };"
SECURE = f"listen = ( {LINES % TLS}, {HTTP % TLS} );"


def trusting():
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


class Dialling(Case):
    def dial(self, daemon, listener=0):
        connection = socket.create_connection(("127.0.0.1", daemon.ports[listener]), PATIENCE)
        self.addCleanup(connection.close)
        return connection

    def websocket(self, daemon, listener=0):
        daemon.clients.append(WebSocket(self.dial(daemon, listener)))
        return daemon.clients[-1]

    def browser(self, daemon, listener=0):
        connection = http.client.HTTPConnection("127.0.0.1")
        connection.sock = self.dial(daemon, listener)
        return connection


class Storage(Case):
    def backup_bytes(self, daemon):
        path = daemon.folder / "copy.db"
        daemon.ctl("backup", path)
        size = path.stat().st_size
        path.unlink()
        return size

    def test_a_script_is_stored_once_for_all_its_games_snapshots_and_loads(self):
        daemon = self.daemon('presets = ( { name = "p"; ruleset = "t.lua"; seats = 1; } );', False)
        (daemon.folder / "t.lua").write_text("--" + "x" * 200_000 + "\nreturn {}")
        ann = daemon.start().guest("Ann")
        before = self.backup_bytes(daemon)
        for _ in range(20):
            game_id = ann.call("game.create", preset="p")["game"]
            ann.call("game.join", game=game_id)
        ann.call("game.save", game=game_id, name="s")
        for _ in range(20):
            ann.call("game.load", game=game_id, name="s")
        daemon.stop()
        self.assertLess(self.backup_bytes(daemon) - before, 3 * 200_000)
        daemon.start().ctl("verify", game_id)

    def test_the_space_of_deleted_games_comes_back(self):
        daemon = self.daemon('presets = ( { name = "p"; ruleset = "arena"; } );')
        ann = daemon.guest("Ann")
        games = [ann.call("game.create", preset="p")["game"] for _ in range(20)]
        for game_id in games * 2:
            ann.call("game.join", game=game_id)
            ann.send([ann.request("game.chat", game=game_id, text="x" * 1000) for _ in range(50)])
            ann.answer()
        full = self.backup_bytes(daemon)
        self.assertGreater(full, 2_000_000)
        for game_id in games:
            daemon.admin().call("admin.delete", game=game_id)
        wait_until(lambda: sum(path.stat().st_size for path in daemon.state.glob("turnhost.db*"))
                   < full / 5)
        self.assertLess(self.backup_bytes(daemon), full / 5)

    def test_loading_again_and_again_meets_the_stated_rate(self):
        daemon = self.daemon("""limits = { stored_per_hour = 100000; requests_per_second = 0; };
            presets = ( { name = "p"; ruleset = "arena"; seats = 1; bots = 1; } );""")
        ann = daemon.guest("Ann")
        game_id = ann.call("game.create", preset="p")["game"]
        ann.call("game.join", game=game_id)
        ann.call("game.save", game=game_id, name="s")
        ann.send([ann.request("game.load", game=game_id, name="s") for _ in range(100)])
        self.assertEqual(ann.answer()[-1]["error"]["data"]["reason"], "rate_limited")
        wait_until(lambda: "turned away Ann, by limits.stored_per_hour" in daemon.log())
        self.refused("rate_limited", daemon.resume(ann), "game.create", preset="p")
        daemon.guest("Ben").call("game.create", preset="p")
        ann.call("game.resign", game=game_id)

    def test_a_log_that_nobody_reads_stops_nothing(self):
        daemon = self.daemon('server = { log_level = "debug"; };', start=False)
        process = subprocess.Popen([daemon.program, "-c", daemon.config], stderr=subprocess.PIPE)
        for step in (process.stderr.close, process.wait, process.kill):
            self.addCleanup(step)
        daemon.ports = [int(re.search(rb"on port (\d+)", next(
            line for line in process.stderr if b"listening" in line))[1])]
        ann = daemon.guest("Ann")
        for _ in range(200):
            ann.send([ann.request("game.state", game="x" * 60) for _ in range(100)])
            self.assertEqual(len(ann.answer()), 100)
        self.assertTrue(any(b"lines of the log were dropped" in line for line in process.stderr))


class Crowds(Dialling):
    def open_the_page(self, daemon, name):
        """As a browser does: six connections that stay open, and a WebSocket."""
        for _ in range(6):
            browser = self.browser(daemon)
            browser.request("GET", "/")
            response = browser.getresponse()
            response.read()
            self.assertEqual(response.status, 200)
        player = self.websocket(daemon)
        player.call("auth.guest", name=name)
        return player

    def test_fifty_people_behind_one_address_can_play(self):
        daemon = self.daemon(f"listen = ( {HTTP % ''} ); limits = {{ }};")
        players = [self.open_the_page(daemon, f"p{number}") for number in range(50)]
        for player in players:
            player.call("game.list")
        self.assertNotIn("turned away", daemon.log())

    def test_the_lan_config_admits_a_party_of_200(self):
        text = (SOURCE / "conf/lan.conf").read_text()
        daemon = self.daemon(re.sub(r"port = \d+;", 'address = "127.0.0.1"; port = 0;', text))
        for number in range(200):
            self.websocket(daemon).call("auth.guest", name=f"p{number}")
        self.assertEqual(daemon.ctl("status")["connections"], 201)

    def test_the_log_names_the_limit_that_turns_people_away(self):
        daemon = self.daemon("limits = { signups_per_hour = 1; connections_per_address = 2; };")
        daemon.guest("Ann")
        self.refused("rate_limited", daemon.connect(), "auth.guest", name="Ben")
        daemon.connect().read()
        for key in ("signups_per_hour", "connections_per_address"):
            wait_until(lambda: f"turned away 127.0.0.1, by limits.{key}" in daemon.log())


class LongAnswers(Dialling):
    def test_a_batch_larger_than_the_limit_on_unread_output_arrives_whole(self):
        daemon = self.daemon(game(STURDY) + f"""listen = ( {LINES % ''}, {HTTP % ''} );
            limits = {{ unsent_output = 1000000; chat_per_minute = 0; requests_per_second = 0; }};
            """)
        ann = daemon.guest("Ann", "g")
        for _ in range(100):
            ann.call("game.chat", game="g", text="x" * 1000)
        batch = [ann.request("game.history", game="g") for _ in range(100)]
        socketed = self.websocket(daemon, 1)
        socketed.call("auth.resume", token=ann.token)
        browser = self.browser(daemon, 1)
        ann.send(batch)
        socketed.send(batch)
        browser.request("POST", "/rpc", json.dumps(batch), {"Authorization": f"Bearer {ann.token}"})
        daemon.guest("Ben", "g").call("game.chat", game="g", text="hello")

        for answers in (ann.answer(), socketed.answer(), json.load(browser.getresponse())):
            self.assertEqual([answer["id"] for answer in answers], [one["id"] for one in batch])
            self.assertGreaterEqual(min(len(one["result"]["events"]) for one in answers), 100)
        ann.wait("turn.started")


class Tls(Dialling):
    def say_and_end(self, connection, text):
        """Sends text and close_notify at once, and returns all that comes back."""
        incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        tls = trusting().wrap_bio(incoming, outgoing)
        while True:
            try:
                tls.do_handshake()
                break
            except ssl.SSLWantReadError:
                connection.sendall(outgoing.read())
                incoming.write(connection.recv(65536))
        tls.write(text)
        with contextlib.suppress(ssl.SSLWantReadError):
            tls.unwrap()
        connection.sendall(outgoing.read())
        for piece in iter(lambda: connection.recv(65536), b""):
            incoming.write(piece)
        heard = b""
        with contextlib.suppress(ssl.SSLZeroReturnError, ssl.SSLWantReadError):
            while piece := tls.read(65536):
                heard += piece
        return heard

    def test_every_request_before_close_notify_is_answered(self):
        presets = ", ".join(f'{{ name = "p{n}"; ruleset = "arena"; }}' for n in range(60))
        daemon = self.daemon(f"{SECURE} presets = ( {presets} );")
        post = b"POST /rpc HTTP/1.1\r\nHost: here\r\nContent-Length: %d\r\n\r\n" % len(INFO) + INFO
        for count in (1, 1000):
            for listener, head, one in ((0, b"", INFO + b"\n"), (1, b"", post),
                                        (1, handshake(), frame(TEXT, INFO))):
                with self.subTest(count=count, request=one[:4]):
                    heard = self.say_and_end(self.dial(daemon, listener), head + one * count)
                    self.assertEqual(heard.count(b'"registration":'), count)

    def test_tls_1_2_takes_no_cbc_suite(self):
        daemon = self.daemon(SECURE)
        context = trusting()
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers("ECDHE-ECDSA-AES128-GCM-SHA256")
        daemon.adopt(context.wrap_socket(self.dial(daemon))).call("server.info")
        context.set_ciphers("ALL:!AESGCM:!CHACHA20:!AESCCM:!ARIAGCM")
        with self.assertRaises(OSError):
            context.wrap_socket(self.dial(daemon))

    def test_a_reload_that_hangs_and_then_fails_leaves_every_connection_alone(self):
        daemon = self.daemon(SECURE + game(STURDY))
        ann = daemon.adopt(trusting().wrap_socket(self.dial(daemon)))
        ann.call("auth.guest", name="Ann")
        os.mkfifo(slow := daemon.folder / "slow.pem")
        daemon.configure("listen = ( %s );" % (
            LINES % 'tls = { certificate = "slow.pem"; key = "slow.pem"; };'))
        admin = daemon.admin()
        admin.send(admin.request("admin.reload"))
        with slow.open("w"):
            ann.call("game.join", game="g")
        self.assertIn("cannot use the key", admin.answer()["error"]["message"])
        ann.call("game.state", game="g")
        daemon.adopt(trusting().wrap_socket(self.dial(daemon))).call("server.info")


class Messages(Dialling):
    def test_json_that_the_server_cannot_hold_is_refused_under_its_own_id(self):
        client = self.daemon("").connect()
        for value in (r'"\u0000"', r'"\ud800"', "9" * 30, "1e999"):
            request = '{"jsonrpc":"2.0","method":"auth.guest","params":{"name":%s},"id":7}' % value
            client.socket.sendall(f"{request}\n[{request},{INFO.decode()}]\n".encode())
            alone, batch = client.read(), client.read()
            self.assertEqual((alone["id"], alone["error"]["code"]), (7, -32700))
            self.assertEqual([answer["id"] for answer in batch], [7, 1])

    def test_a_close_is_answered_by_its_code_and_reason(self):
        daemon = self.daemon(f"listen = ( {HTTP % ''} );")
        for code, reason, expected in ((1000, b"bye", 1000), (4999, "é\0".encode(), 1000),
                                       (999, b"", 1002), (1005, b"", 1002), (2999, b"", 1002),
                                       (5000, b"", 1002), (1000, b"\xff", 1007)):
            client = self.websocket(daemon)
            client.socket.sendall(frame(CLOSE, struct.pack("!H", code) + reason))
            self.assertEqual(client.rest(), ([], expected), code)
