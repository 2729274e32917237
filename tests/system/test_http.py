"""HTTP listeners: WebSocket, POST, the site, and who is let in."""

import http.client
import json
import os
import pty
import random
import re
import socket
import ssl
import subprocess
import zlib

from harness import BUILD, PATIENCE, SOURCE, STURDY, Case, attack, game, run, wait_until
from websocket import (BINARY, CLOSE, PING, PROOF, TEXT, Closed, WebSocket, frame, handshake)

INFO = b'{"jsonrpc":"2.0","id":1,"method":"server.info"}'


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


class HttpCase(Case):
    def serve(self, config="", listener=""):
        self.server = self.daemon(f"""{config}
            listen = ( {{ protocol = "http"; address = "127.0.0.1"; port = 0; {listener} }} );""")

    def dial(self):
        connection = socket.create_connection(("127.0.0.1", self.server.ports[0]), PATIENCE)
        self.addCleanup(connection.close)
        return connection

    def websocket(self, early=b"", wrap=lambda plain: plain, **headers):
        self.server.clients.append(WebSocket(wrap(self.dial()), early, **headers))
        return self.server.clients[-1]

    def ask(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1")
        connection.sock = self.dial()
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def post(self, message, token=None, **headers):
        if token:
            headers["Authorization"] = f"bearer  {token}"
        return json.loads(self.ask("POST", "/rpc", json.dumps(message), **headers).body)

    def assert_unharmed(self):
        self.assertEqual(self.websocket().call("server.info")["protocol"], 1)


class WebSockets(HttpCase):
    def test_a_game_is_played_over_tls(self):
        self.serve(game(STURDY), "tls = { self_signed = true; };")
        tls = ssl.create_default_context(cafile=self.server.state / "self-signed.pem")
        players = [self.websocket(wrap=lambda s: tls.wrap_socket(s, server_hostname="localhost"))
                   for _ in range(2)]
        self.assertIn(f"Sec-WebSocket-Accept: {PROOF}", players[0].head)
        for number, player in enumerate(players):
            player.call("auth.guest", name=f"p{number}")
            player.call("game.join", game="g")
        players[0].call("game.act", game="g", turn=1, action=attack("Ben"))
        for player in players:
            player.call("game.finish", game="g", turn=1)
        self.assertEqual(players[1].wait("turn.started", turn=2)["awaited"], 2)
        self.assertIn("play at https://127.0.0.1:", self.server.log())

    def test_messages_arrive_whole_however_they_are_cut(self):
        self.serve()
        client, dice = self.websocket(frame(TEXT, INFO)), random.Random(1)
        self.assertEqual(client.answer()["id"], 1)
        for number in range(100):
            name = "é" * dice.choice([0, 40, 5000, 32000]) + str(number)
            text = json.dumps(rpc("server.info") | {"id": name}, ensure_ascii=False).encode()
            cuts = [0, *sorted(dice.choices(range(len(text)), k=dice.randrange(4))), len(text)]
            data = b"".join(frame(PING, b"hi") + frame(0 if i else dice.choice([TEXT, BINARY]),
                                                       text[cuts[i]:cuts[i + 1]],
                                                       fin=i == len(cuts) - 2)
                            for i in range(len(cuts) - 1))
            while data:
                data = data[client.socket.send(data[:dice.choice([1, 3, 9000])]):]
            self.assertEqual(client.answer()["id"], name)
            self.assertEqual(client.pongs, [b"hi"] * (len(cuts) - 1))
            client.pongs.clear()

    def test_requests_behind_a_password_keep_their_order_and_precede_the_close(self):
        self.serve()
        client = self.websocket()
        client.send(client.request("auth.register", name="Ann", password="long enough"),
                    client.request("auth.status"))
        client.socket.sendall(frame(CLOSE, b"\x03\xe8"))
        answers, code = client.rest()
        self.assertEqual(answers[1]["result"], {"player": "Ann", "guest": False, "admin": False})
        self.assertEqual(code, 1000)

    def test_broken_frames_close_with_their_code_after_what_came_before(self):
        self.serve()
        for data, code in [(frame(TEXT, INFO, masked=False), 1002), (frame(3), 1002),
                           (frame(TEXT, INFO, rsv=4), 1002), (frame(11), 1002),
                           (frame(0, INFO), 1002), (frame(PING, b"x" * 126), 1002),
                           (frame(PING, fin=False), 1002), (frame(CLOSE, b"x"), 1002),
                           (frame(TEXT, b"{", fin=False) + frame(TEXT, b"}"), 1002),
                           (frame(TEXT, b"x", length=1 << 63), 1002),
                           (frame(TEXT, b'"\xff"'), 1007)]:
            with self.subTest(data=data):
                answers, got = self.websocket(frame(TEXT, INFO) + data).rest()
                self.assertEqual(([answer["id"] for answer in answers], got), ([1], code))
        self.assert_unharmed()

    def test_bad_json_is_survived_and_an_oversized_message_is_not(self):
        self.serve("limits = { message_size = 1000; };")
        client = self.websocket(frame(TEXT, b"{") + frame(TEXT) + frame(TEXT, INFO.ljust(1000)))
        self.assertEqual([client.answer().get("error", {}).get("code") for _ in range(3)],
                         [-32700, -32700, None])
        for data in (frame(TEXT, INFO.ljust(1001)), frame(TEXT, b"x", length=1 << 40),
                     frame(TEXT, b" " * 600, fin=False) + frame(0, b" " * 600, fin=False)):
            answers, code = self.websocket(data).rest()
            self.assertEqual((answers[0]["error"]["data"]["reason"], code), ("too_large", 1009))

    def test_a_client_that_answers_no_ping_goes_offline(self):
        self.serve(game() + 'limits = { ping_interval = "1s"; };')
        client = self.websocket()
        client.call("auth.guest", name="Ann")
        client.call("game.join", game="g")
        while client.read_frame()[0] != PING:
            pass
        wait_until(lambda: not self.server.ctl("show", "g")["seats"][0]["online"])
        with self.assertRaises(Closed):
            while True:
                client.read_frame()

    def test_a_wrong_handshake_is_explained(self):
        self.serve()
        for wrong in ({"Sec-WebSocket-Version": 8}, {"Sec-WebSocket-Key": "x"}, {"Upgrade": "h2"},
                      {"Connection": "close"}):
            self.assertEqual(self.websocket(**wrong).status, 426)
        self.assertIn(b"A proxy must pass on", self.ask("GET", "/rpc").body)

    def test_a_stopping_server_says_that_it_is_going_away(self):
        self.serve()
        client = self.websocket()
        client.call("server.info")
        self.server.process.terminate()
        self.assertEqual(client.rest(), ([], 1001))


class Posts(HttpCase):
    def test_a_game_is_played_by_token_and_nothing_but_answers_comes_back(self):
        self.serve(game("seats = 1; bots = 1;" + STURDY))
        signed_in = self.post(rpc("auth.register", name="Ann", password="long enough"))
        token = signed_in["result"]["token"]
        answers = self.post([rpc("game.join", game="g"), rpc("game.finish", game="g", turn=1),
                             rpc("game.state", game="g")], token)
        self.assertEqual([answer["result"]["turn"] for answer in answers], [1, 1, 2])
        self.assertIn("Bearer", self.post(rpc("game.list"))["error"]["message"])
        self.assertEqual(self.post(rpc("admin.status"), token)["error"]["code"], 2)
        self.post(rpc("auth.logout"), token)
        self.assertIn("has ended", self.post(rpc("game.list"), token)["error"]["message"])

    def test_one_connection_carries_many_and_none_inherits_a_sign_in(self):
        self.serve()
        connection = http.client.HTTPConnection("127.0.0.1")
        connection.sock = self.dial()
        answers = []
        for message in (rpc("auth.guest", name="Ann"), rpc("auth.status")):
            connection.request("POST", "/rpc", json.dumps(message))
            answers.append(json.load(connection.getresponse()))
        self.assertEqual((answers[0]["result"]["player"], answers[1]["error"]["code"]), ("Ann", 1))

    def test_the_limits_are_those_of_a_connection(self):
        self.serve("limits = { message_size = 1000; requests_per_second = 1; };")
        self.assertEqual(self.ask("POST", "/rpc", INFO.replace(b'"id":1,', b"")).status, 204)
        self.assertEqual(json.loads(self.ask("POST", "/rpc", b"").body)["error"]["code"], -32700)
        wait_until(lambda: self.post(rpc("server.info")).get("error", {}).get("code") == 8)
        refused = self.ask("POST", "/rpc", INFO.ljust(1001))
        self.assertEqual((refused.status, json.loads(refused.body)["error"]["code"]), (413, 9))
        self.assertEqual(self.ask("POST", "/rpc", INFO.ljust(1 << 20)).status, 413)

    def test_a_client_may_vanish_while_its_password_is_hashed(self):
        self.serve()
        for number in range(5):
            body = json.dumps(rpc("auth.register", name=f"p{number}", password="long enough"))
            with self.dial() as connection:
                connection.sendall(f"POST /rpc HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n"
                                   f"{body}".encode())
        wait_until(lambda: self.server.log().count("signed in") == 5)
        wait_until(lambda: self.server.ctl("status")["connections"] == 1)

    def test_half_sent_and_senseless_requests_are_dropped(self):
        self.serve('limits = { request_time = "500ms"; };')
        pieces = [b"", b"GET / HT", handshake()[:-2], b"\x16\x03\x01\x02\x00" * 9 + b"\r\n\r\n",
                  b"POST /rpc HTTP/1.1\r\nContent-Length: 50\r\n\r\n{",
                  b"POST /rpc HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
                  b"POST /rpc HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffff",
                  b"CONNECT here:1 HTTP/1.1\r\n\r\n", b"GET / HTTP/1.1\r\nX: " + b"x" * 17000]
        connections = [self.dial() for _ in pieces]
        for connection, piece in zip(connections, pieces):
            connection.sendall(piece)
        for connection in connections:
            try:
                with connection.makefile("rb") as said:
                    self.assertNotRegex(said.read(), rb"^HTTP/1.\d [12]")
            except ConnectionResetError:
                continue


class Framing(HttpCase):
    """Where a request ends. A second one follows each, and must be answered only if it is one."""

    NEXT = b"GET /healthz HTTP/1.1\r\n\r\n"

    def exchange(self, data):
        connection = self.dial()
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as said:
            return said.read()

    def statuses(self, data):
        return [int(status) for status in re.findall(rb"HTTP/1.[01] (\d+) ", self.exchange(data))]

    def test_a_body_is_read_whatever_the_method(self):
        self.serve()
        inner = b"GET /inner HTTP/1.1\r\n\r\n"
        for method in b"HEAD GET TRACE OPTIONS DELETE PUT CONNECT BREW".split():
            for body in (b"Content-Length: %d\r\n\r\n%s" % (len(inner), inner),
                         b"Transfer-Encoding: Chunked\r\n\r\n%X;a=b\r\n%s\r\n0\r\nA: b\r\n\r\n"
                         % (len(inner), inner)):
                self.assertEqual(self.statuses(method + b" / HTTP/1.1\r\n" + body + self.NEXT),
                                 [200 if method in (b"HEAD", b"GET") else 405, 200], method)

    def test_a_request_that_can_be_read_two_ways_is_refused_and_is_the_last(self):
        self.serve()
        chunked = b"Transfer-Encoding: chunked\r\n"
        for rest in (chunked + b"Content-Length: 5\r\n\r\n0\r\n\r\n",
                     chunked + chunked + b"\r\n0\r\n\r\n",
                     b"Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
                     b"Transfer-Encoding: identity\r\n\r\n", b"Transfer-Encoding:\r\n\r\n",
                     b"Content-Length: 0\r\nContent-Length: 25\r\n\r\n",
                     b"Content-Length: +0\r\n\r\n", b"Content-Length: 0x0\r\n\r\n",
                     b"Content-Length:\r\n\r\n", b"Content-Length: 18446744073709551616\r\n\r\n",
                     b"Content-Length : 25\r\n\r\n", b"A: b\r\n Content-Length: 25\r\n\r\n",
                     b"A: b\nContent-Length: 0\r\n\r\n", b"A: b\rc\r\n\r\n", b"A: b\0c\r\n\r\n",
                     b"Host: a\r\nHost: b\r\n\r\n", chunked + b"\r\n0x0\r\n\r\n",
                     chunked + b"\r\n\r\n0\r\n\r\n", chunked + b"\r\n0;a\n\r\n",
                     chunked + b"\r\n1\r\nab\r\n0\r\n\r\n"):
            for method in (b"POST /rpc", b"HEAD /"):
                self.assertEqual(self.statuses(method + b" HTTP/1.1\r\n" + rest + self.NEXT), [400],
                                 rest)
        self.assertEqual(self.statuses(b"GET / HTTP/1.0\r\nConnection: keep-alive\r\n" + chunked +
                                       b"\r\n0\r\n\r\n" + self.NEXT), [400])

    def test_a_request_that_is_too_large_is_the_last(self):
        self.serve("limits = { message_size = 10; };")
        chunked = b"Transfer-Encoding: chunked\r\n\r\n"
        for rest, status in ((b"Content-Length: 25\r\n\r\n", 413),
                             (chunked + b"6\r\nsix ch\r\n5\r\n", 413),
                             (chunked + b"1" + b"0" * 16 + b"\r\n\r\n", 413),
                             (b"A: " + b"b" * 16384 + b"\r\n\r\n", 431),
                             (b"A: b\r\n" * 101 + b"\r\n", 431)):
            for start in (b"POST /rpc", b"HEAD /"):
                self.assertEqual(self.statuses(start + b" HTTP/1.1\r\n" + rest + self.NEXT),
                                 [status], rest[:40])

    def test_neither_of_two_origins_or_tokens_counts(self):
        self.serve()
        token = self.post(rpc("auth.guest", name="Ann"))["result"]["token"]
        body = json.dumps(rpc("auth.status"))

        def post(*headers):
            return self.exchange("\r\n".join(["POST /rpc HTTP/1.1", "Host: here", *headers,
                                              f"Content-Length: {len(body)}", "", body]).encode())

        own = f"Authorization: Bearer {token}"
        self.assertIn(b'"Ann"', post(own, "Origin: http://here"))
        self.assertIn(b"unauthenticated", post(own, "Authorization: Bearer other"))
        self.assertIn(b" 403 ", post(own, "Origin: http://here", "Origin: http://there"))

    def test_a_connection_lasts_as_its_version_and_its_client_say(self):
        self.serve()
        for first, count in ((b"/ HTTP/1.0", 1), (b"/ HTTP/1.0\r\nConnection: Keep-Alive", 2),
                             (b"/ HTTP/1.1\r\nConnection: te, close", 1),
                             (b"http://here/healthz?a HTTP/1.1", 2)):
            self.assertEqual(self.statuses(b"GET " + first + b"\r\n\r\n" + self.NEXT),
                             [200] * count, first)

    def test_a_long_answer_comes_in_chunks_or_in_http_1_0_ends_with_the_connection(self):
        self.serve()
        batch = json.dumps([rpc("rpc.discover")] * 100)
        connection = http.client.HTTPConnection("127.0.0.1")
        connection.sock = self.dial()
        for _ in range(2):
            connection.request("POST", "/rpc", batch)
            answer = connection.getresponse()
            self.assertEqual((answer.chunked, len(json.load(answer))), (True, 100))
        said = self.exchange(f"POST /rpc HTTP/1.0\r\nConnection: keep-alive\r\nContent-Length: "
                             f"{len(batch)}\r\n\r\n{batch}".encode() + self.NEXT)
        self.assertEqual(len(json.loads(said.partition(b"\r\n\r\n")[2])), 100)

    def test_a_client_that_waits_for_leave_to_send_its_body_gets_it(self):
        self.serve()
        connection = self.dial()
        said = self.enterContext(connection.makefile("rb"))
        connection.sendall(b"POST /rpc HTTP/1.1\r\nExpect: 100-continue\r\nConnection: close\r\n"
                           b"Content-Length: %d\r\n\r\n" % len(INFO))
        self.assertEqual(said.readline() + said.readline(), b"HTTP/1.1 100 Continue\r\n\r\n")
        connection.sendall(INFO)
        self.assertIn(b'"protocol":1', said.read())


class Site(HttpCase):
    def test_files_have_validators_and_a_strict_policy(self):
        self.serve()
        page = self.ask("GET", "/?from=qr")
        self.assertEqual(page.body, (SOURCE / "src/web/index.html").read_bytes())
        self.assertIn("default-src 'none'", page.getheader("Content-Security-Policy"))
        self.assertNotIn("unsafe", page.getheader("Content-Security-Policy"))
        tag = page.getheader("ETag")
        self.assertEqual(self.ask("GET", "/", If_None_Match=f'"x", W/{tag}').status, 304)
        script = self.ask("HEAD", "/app.js", If_None_Match=tag)
        self.assertEqual((script.status, script.body), (200, b""))
        self.assertEqual(script.getheader("Content-Type"), "text/javascript; charset=utf-8")
        self.assertEqual(self.ask("PUT", "/app.js", b"x").status, 405)

    def test_a_file_is_compressed_for_those_who_accept_that(self):
        self.serve()
        plain = (SOURCE / "src/web/app.js").read_bytes()
        self.assertEqual(zlib.decompress(
            self.ask("GET", "/app.js", Accept_Encoding="gzip, Deflate;q=0.5").body), plain)
        for accepted in ("gzip", "deflate;q=0, br"):
            self.assertEqual(self.ask("GET", "/app.js", Accept_Encoding=accepted).body, plain)

    def test_plain_http_to_the_https_port_is_told_so(self):
        self.serve("", "tls = { self_signed = true; };")
        answer = self.ask("GET", "/", X_Filler="x" * 4000)
        self.assertEqual(answer.status, 400)
        self.assertIn(b"https://", answer.body)

    def test_no_path_leads_out_of_the_web_folder(self):
        self.serve()
        for path in ("/../../README", "/views/../../../tests/web/harness.js", "/%2e%2e/web/app.js",
                     "/..%2fweb%2fapp.js", f"/{SOURCE}/src/web/app.js", "/app.js%00", "/views/",
                     "/test.conf", "/state/turnhost.db"):
            self.assertIn(self.ask("GET", path).status, (400, 404), path)

    def test_a_terminal_is_shown_a_qr_code(self):
        if "-DHAVE_QRENCODE" not in (BUILD / "Makefile").read_text():
            self.skipTest("built without libqrencode")
        self.serve()
        self.assertNotIn("█", self.server.log())
        self.server.stop()
        ours, theirs = pty.openpty()
        self.server.process = subprocess.Popen(
            [BUILD / "turnhostd", "--config", self.server.config], stderr=theirs)
        self.addCleanup(os.close, ours)
        os.close(theirs)
        shown = b""
        while b" is ready " not in shown:
            shown += os.read(ours, 9999)
        self.assertEqual(shown.decode().count("█▀▀▀▀▀█ "), 3)
        self.server.stop()


class Guards(HttpCase):
    def test_only_our_own_pages_and_allowed_origins_connect(self):
        self.serve(listener='allowed_origins = ["HTTPS://Friend.example:443/", "http://[::1]:81"];')
        for origin, status in [("http://here", 101), ("https://friend.example", 101),
                               ("http://[::1]:81", 101), ("http://friend.example", 403),
                               ("http://here:81", 403), ("http://here.example", 403),
                               ("https://friend.example.net", 403), ("null", 403)]:
            self.assertEqual(self.websocket(Origin=origin).status, status, origin)
        guest = json.dumps(rpc("auth.guest", name="Ann"))
        self.assertEqual(self.ask("POST", "/rpc", guest, Origin="http://x.example").status, 403)
        self.assertNotIn("signed in", self.server.log())
        check = self.ask("OPTIONS", "/rpc", Origin="https://friend.example")
        self.assertEqual(check.getheader("Access-Control-Allow-Origin"), "https://friend.example")

    def test_only_a_trusted_proxy_names_the_client(self):
        hops = "192.0.2.1, [2001:db8::7]:5000, 10.200.0.1:5000"
        for proxies, client in [('"::1"', "127.0.0.1"), ('"127.0.0.0/8"', "10.200.0.1"),
                                ('["127.0.0.1", "10.128.0.0/9"]', "2001:db8::/64"),
                                ('["127.0.0.1", "10.0.0.0/9"]', "10.200.0.1")]:
            self.serve(listener=f"trusted_proxies = {proxies};")
            self.post(rpc("auth.guest", name="Ann"), X_Forwarded_For=hops)
            self.assertIn(f"Ann signed in from {client}\n", self.server.log())

    def test_connections_count_against_the_client_and_not_the_proxy(self):
        self.serve("limits = { connections_per_address = 2; };", 'trusted_proxies = "127.0.0.1";')
        statuses = [self.websocket(X_Forwarded_For=f"192.0.2.{n}").status for n in (1, 1, 2, 1, 2)]
        self.assertEqual(statuses, [101, 101, 101, 429, 101])

    def test_a_silent_connection_counts_too(self):
        self.serve("limits = { connections_per_address = 2; };")
        silent = [self.dial(), self.dial()]
        self.assertIn(b"429 Too Many", self.dial().recv(999))
        silent[0].close()
        wait_until(lambda: not self.is_turned_away())

    def is_turned_away(self):
        try:
            return self.ask("GET", "/").status == 429
        except ConnectionError:
            return True

    def test_mistaken_guards_are_named(self):
        daemon = self.daemon("""listen = (
            { protocol = "http"; port = 1; allowed_origins = "example.org"; },
            { protocol = "http"; port = 2; trusted_proxies = ["10.0.0.0/33"]; },
            { port = 3; allowed_origins = "*"; } );""", start=False)
        self.fails(run("turnhostd", "--check", "--config", daemon.config),
                   ':2: listen[0].allowed_origins: "example.org" must be a scheme and a host',
                   ':3: listen[1].trusted_proxies: "10.0.0.0/33" must be an IP address',
                   ":4: listen[2].allowed_origins: is only for")
