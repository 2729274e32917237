"""Who a client is: behind nginx and HAProxy, by the PROXY protocol, and from the internet."""

import http.client
import json
import socket
import ssl
import struct

from balancer import haproxy, nginx
from harness import PASSWORD, PATIENCE, Case, game, wait_until
from namespaces import isolated, shell
from postgres import free_port
from websocket import WebSocket

SIGNATURE = b"\r\n\r\n\0\r\nQUIT\n"
TRUSTING = """listen = (
    { address = "127.0.0.1"; port = 0; trusted_proxies = "127.0.0.1"; },
    { address = "127.0.0.1"; port = 0; trusted_proxies = "127.0.0.1";
      tls = { self_signed = true; }; },
    { address = "127.0.0.1"; port = 0; trusted_proxies = "127.0.0.1"; protocol = "http"; } );"""


def message(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def dial(port, source="127.0.0.1", host="127.0.0.1"):
    return socket.create_connection((host, port), PATIENCE, (source, 0))


def secure(daemon, connection):
    tls = ssl.create_default_context(cafile=daemon.state / "self-signed.pem")
    return tls.wrap_socket(connection, server_hostname="localhost")


def binary(command, family, rest):
    return SIGNATURE + struct.pack("!BBH", command, family, len(rest)) + rest


class HttpProxies(Case):
    def assert_nothing_is_forged(self, daemon, port):
        """Each request has a second one as its body, or names another client in a trailer."""
        inner = message("auth.guest", name="Forger")
        forged = (f"POST /rpc HTTP/1.1\r\nHost: h\r\nX-Forwarded-For: 192.0.2.66\r\n"
                  f"Content-Length: {len(inner)}\r\n\r\n{inner}")
        attempts = [f"{method} /healthz HTTP/1.1\r\nHost: h\r\nContent-Length: {len(forged)}\r\n"
                    f"\r\n{forged}" for method in ("HEAD", "TRACE", "GET", "OPTIONS")]
        own = message("auth.guest", name="Ann")
        attempts.append(f"POST /rpc HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n"
                        f"{len(own):x}\r\n{own}\r\n0\r\nX-Forwarded-For: 192.0.2.66\r\n\r\n")
        for attempt in attempts:
            with dial(port, "127.0.0.7") as connection:
                connection.sendall(attempt.encode())
                with http.client.HTTPResponse(connection, method=attempt.split()[0]) as response:
                    response.begin()
                    response.read()
        self.assertIn("Ann signed in from 127.0.0.7\n", daemon.log())
        daemon.clients.append(WebSocket(dial(port, "127.0.0.8")))
        daemon.clients[-1].call("auth.guest", name="Forger")
        self.assertIn("Forger signed in from 127.0.0.8\n", daemon.log())
        self.assertNotIn("192.0.2.66", daemon.log())

    def test_haproxy_reuses_connections_and_no_address_is_forged(self):
        daemon, port = self.daemon(TRUSTING), free_port()
        self.enterContext(haproxy(daemon.folder, port, f"""
            mode http
            option forwardfor
            http-reuse always
            server a 127.0.0.1:{daemon.ports[2]}"""))
        self.assert_nothing_is_forged(daemon, port)

    def test_nginx_reuses_connections_and_no_address_is_forged(self):
        daemon, port = self.daemon(TRUSTING), free_port()
        self.enterContext(nginx(daemon.folder, port, daemon.ports[2]))
        self.assert_nothing_is_forged(daemon, port)


class ProxyProtocol(Case):
    def test_haproxy_names_each_client_in_either_version_and_before_tls(self):
        daemon = self.daemon(TRUSTING + "limits = { connections_per_address = 1; };")
        for number, (option, listener) in enumerate(
                [("send-proxy", 0), ("send-proxy", 1), ("send-proxy-v2", 1),
                 ("send-proxy-v2 proxy-v2-options crc32c", 0)], 10):
            port = free_port()
            self.enterContext(haproxy(
                self.folder(), port, f"server a 127.0.0.1:{daemon.ports[listener]} {option}"))
            connection = dial(port, f"127.0.0.{number}")
            client = daemon.adopt(secure(daemon, connection) if listener else connection)
            client.call("auth.guest", name=f"p{number}")
            self.assertIn(f"p{number} signed in from 127.0.0.{number}\n", daemon.log())
        self.assertIn("too many connections from your address",
                      daemon.adopt(dial(port, "127.0.0.10")).read()["error"]["message"])

    def test_a_header_is_read_in_any_pieces_and_no_further(self):
        daemon = self.daemon(TRUSTING)
        far = socket.inet_pton(socket.AF_INET6, "2001:db8:0:2::1")
        for number, (header, address) in enumerate([
                (b"PROXY TCP4 192.0.2.1 192.0.2.2 65535 6981\r\n", "192.0.2.1"),
                (b"PROXY TCP6 2001:db8:0:1::1 ::1 1 2\r\n", "2001:db8:0:1::/64"),
                (b"PROXY UNKNOWN\r\n", "127.0.0.1"),
                (binary(0x21, 0x11, bytes([192, 0, 2, 3]) + bytes(8)), "192.0.2.3"),
                (binary(0x21, 0x21, far + bytes(20) + b"\x04\x00\x02ab"), "2001:db8:0:2::/64"),
                (binary(0x20, 0x11, bytes([192, 0, 2, 4]) + bytes(8)), "127.0.0.1"),
                (binary(0x21, 0x00, b""), "127.0.0.1")]):
            for size in (1, 7, 999):
                name = f"p{number}-{size}"
                data = header + message("auth.guest", name=name).encode() + b"\n"
                client = daemon.connect()
                client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for at in range(0, len(data), size):
                    client.socket.sendall(data[at:at + size])
                self.assertIn("result", client.answer())
                self.assertIn(f"{name} signed in from {address}\n", daemon.log())

    def assert_closed(self, client):
        with self.assertRaises(ConnectionError):
            client.read()

    def test_a_proxy_must_send_one_and_nobody_else_can(self):
        daemon = self.daemon(TRUSTING)
        for header in (b"", b"PROXY TCP4 ::1 ::1 1 2\r\n", b"PROXY TCP4 192.0.2.1 192.0.2.2 1\r\n",
                       b"PROXY TCP4 192.0.2.1 192.0.2.2 1 65536\r\n",
                       b"PROXY UNKNOWN " + b"x" * 92 + b"\r\n", binary(0x11, 0x11, bytes(12)),
                       binary(0x21, 0x11, bytes(11)), binary(0x21, 0x11, bytes(4081))):
            client = daemon.connect()
            client.socket.sendall(header + message("auth.guest", name="Ann").encode() + b"\n")
            self.assert_closed(client)
        wait_until(lambda: "did not begin with a header of the PROXY protocol" in daemon.log())
        stranger = daemon.connect(source="127.0.0.9")
        stranger.socket.sendall(b"PROXY TCP4 192.0.2.1 192.0.2.2 1 2\r\n")
        self.assertEqual(stranger.answer()["error"]["data"]["reason"], "parse_error")
        stranger.call("auth.guest", name="Ann")
        self.assertIn("Ann signed in from 127.0.0.9\n", daemon.log())

    def test_a_header_that_never_ends_is_given_up(self):
        client = self.daemon(TRUSTING + 'limits = { request_time = "100ms"; };').connect()
        client.socket.sendall(b"PROXY TCP4")
        self.assert_closed(client)


class Internet(Case):
    @isolated
    def test_without_listen_only_this_machine_can_connect(self):
        shell("ip address add 192.0.2.1/32 dev lo")
        daemon = self.daemon("# No listen = at all.")
        self.assertEqual(daemon.ports, [6980, 6981])
        for port in daemon.ports:
            dial(port).close()
            with self.assertRaises(ConnectionRefusedError):
                dial(port, "192.0.2.1", "192.0.2.1")

    @isolated
    def test_no_accounts_password_crosses_the_internet_in_plain_text(self):
        public = ("192.0.2.1", "172.32.0.1", "2001:db8::1")
        private = ("10.1.2.3", "172.31.0.1", "192.168.0.1", "100.64.0.1", "fd00::1")
        for address in (*public, *private, "192.0.2.2"):
            shell(f"ip address add {address} dev lo {'nodad' * (':' in address)}")
        daemon = self.daemon(game('password = "shared";') + """listen = (
            { port = 0; trusted_proxies = "192.0.2.2"; },
            { port = 0; tls = { self_signed = true; }; }, { port = 0; protocol = "http"; } );""")
        daemon.ctl("account", "add", "Ann", stdin=PASSWORD)
        daemon.ctl("account", "admin", "Ann")
        login = {"name": "Ann", "password": PASSWORD}

        def connect(address, listener=0):
            return dial(daemon.ports[listener], address, address)

        proxy = connect("192.0.2.2")
        proxy.sendall(b"PROXY TCP4 192.0.2.1 192.0.2.2 1 2\r\n")
        for safe in (proxy, secure(daemon, connect(public[0], 1)), *map(connect, private)):
            token = daemon.adopt(safe).call("auth.login", **login)["token"]
        daemon.clients.append(WebSocket(connect(public[0], 2)))
        for client in (daemon.clients[-1], *(daemon.adopt(connect(one)) for one in public)):
            error = self.refused("forbidden", client, "auth.login", **login)
            self.assertIn("TLS", error["message"])
        post = http.client.HTTPConnection(public[0], daemon.ports[2], PATIENCE)
        self.addCleanup(post.close)
        post.request("POST", "/rpc", message("auth.login", **login),
                     {"X-Forwarded-For": "127.0.0.1"})
        self.assertIn("TLS", json.load(post.getresponse())["error"]["message"])

        client.call("auth.resume", token=token)
        client.call("game.join", game="g", password="shared")
        methods = {method["name"]: [param["name"] for param in method["params"]]
                   for method in client.call("rpc.discover")["methods"]}
        guarded = [name for name, params in methods.items()
                   if {"password", "old"} & set(params) and not name.startswith("game.")]
        self.assertLessEqual({"auth.register", "auth.password", "auth.reset", "account.delete",
                              "account.email", "admin.account_password"}, set(guarded))
        for name in guarded:
            params = dict.fromkeys(methods[name], "x" * 32)
            self.assertIn("TLS", self.refused("forbidden", client, name, **params)["message"], name)
