"""Signing in, what each role may do, and TLS."""

import hashlib
import json
import re
import socket
import ssl
import subprocess
import warnings

from harness import PASSWORD, PATIENCE, SOURCE, STURDY, Case, Refused, game, run, wait_until

SECRET = PASSWORD


class Accounts(Case):
    def test_names_that_look_alike_are_one(self):
        daemon = self.daemon("")
        self.assertEqual(daemon.connect().call("auth.guest", name=" Zoe\u0308  Weiß ")["player"],
                         "Zoë Weiß")
        client = daemon.connect()
        for name in ("ZOË WEISS", "Ｚoë Weiß", "Zoë\u00a0Weiß", "Zo\u200dë Weiß"):
            self.refused("conflict", client, "auth.guest", name=name)
        for name in ("", " ", "a\nb", "a\u202eb", "a\u200bb", "\u3164", "x" * 33):
            self.refused("invalid_params", client, "auth.guest", name=name)

    def test_a_guest_who_registers_keeps_their_seat(self):
        daemon = self.daemon(game())
        _, ben = daemon.players(2)
        self.refused("conflict", daemon.connect(), "auth.register", name="p2", password=SECRET)
        self.refused("invalid_params", ben, "auth.register", name="p2", password="short")
        ben.call("auth.register", name="p2", password=SECRET)
        again = daemon.connect()
        self.assertEqual(again.call("auth.login", name="P2", password=SECRET)["player"], "p2")
        self.assertEqual(again.call("game.join", game="g")["seat"], 2)

    def test_a_name_that_falls_free_brings_no_seats(self):
        daemon = self.daemon(game())
        ann, _ = daemon.players(2)
        ann.call("auth.logout")
        self.refused("unauthenticated", ann, "auth.resume", token=ann.token)
        self.assertIsNone(daemon.guest("p1").call("game.state", game="g")["seat"])

    def test_tokens_expire(self):
        daemon = self.daemon('accounts = { token_lifetime = "1s"; };')
        ann = daemon.guest("ann")
        client = daemon.connect()

        def name_is_free():
            client.send(client.request("auth.guest", name="ann"))
            return "result" in client.answer()

        wait_until(name_is_free)
        self.refused("unauthenticated", daemon.connect(), "auth.resume", token=ann.token)

    def test_a_new_password_ends_the_other_tokens_and_their_sessions(self):
        daemon = self.daemon("")
        ann, other = daemon.account("ann"), daemon.connect()
        token = other.call("auth.login", name="ann", password=SECRET)["token"]
        self.refused("unauthenticated", ann, "auth.password", old="wrong", new="battery staple")
        ann.call("auth.password", old=SECRET, new="battery staple")
        other.wait("auth.ended")
        self.refused("unauthenticated", other, "game.list")
        self.refused("unauthenticated", other, "auth.resume", token=token)
        self.refused("unauthenticated", other, "auth.login", name="ann", password=SECRET)
        other.call("auth.login", name="ann", password="battery staple")
        daemon.resume(ann)

    def test_guessing_is_slowed_but_the_owner_gets_in(self):
        daemon = self.daemon("limits = { failed_logins_per_hour = 5; };")
        daemon.account("ann")

        def tries(source):
            client = daemon.connect(source=source)
            return [client.refusal("auth.login", name="ann", password="guess").reason
                    for _ in range(7)].count("unauthenticated")

        self.assertEqual([tries("127.0.0.2"), tries("127.0.0.3")], [5, 3])
        owner = daemon.connect(source="127.0.0.4")
        for _ in range(7):
            owner.call("auth.login", name="ann", password=SECRET)

    def test_the_password_queue_is_bounded(self):
        daemon = self.daemon("limits = { password_queue = 1; };")
        clients = [daemon.connect() for _ in range(40)]
        for number, client in enumerate(clients):
            client.send(client.request("auth.register", name=f"p{number}", password=SECRET))
        codes = {client.answer().get("error", {}).get("code") for client in clients}
        self.assertEqual(codes, {None, 8})

    def test_an_admin_manages_accounts(self):
        daemon = self.daemon("accounts = { guests = false; registration = false; };")
        client = daemon.connect()
        self.assertEqual(daemon.ctl("account", "list"), {"accounts": []})
        self.refused("forbidden", client, "auth.guest", name="ann")
        self.refused("forbidden", client, "auth.register", name="ann", password=SECRET)
        daemon.ctl("account", "add", "ann", stdin=SECRET + "\r\n")
        self.fails(daemon.ctl_text("account", "add", "ANN", stdin=SECRET), "taken")
        token = client.call("auth.login", name="ann", password=SECRET)["token"]
        daemon.ctl("account", "admin", "ann")
        client.call("admin.status")
        self.assertRegex(daemon.ctl_text("account", "list").stdout, "ann +admin")
        daemon.ctl("account", "admin", "ann", "--off")
        self.refused("forbidden", client, "admin.status")
        daemon.ctl("account", "ban", "ann")
        self.refused("unauthenticated", client, "game.list")
        self.refused("forbidden", client, "auth.resume", token=token)
        self.refused("forbidden", client, "auth.login", name="ann", password=SECRET)
        daemon.ctl("account", "unban", "ann")
        daemon.ctl("account", "password", "ann", stdin="battery staple")
        self.refused("unauthenticated", client, "auth.resume", token=token)
        client.call("auth.login", name="ann", password="battery staple")

    def test_no_secret_is_logged_or_stored_and_the_state_is_private(self):
        daemon = self.daemon(game('password = "open sesame";'), start=False)
        daemon.state.mkdir(mode=0o755)
        ann = daemon.start().account("ann")
        ann.call("game.join", game="g", password="open sesame")
        ann.refusal("auth.login", name=SECRET, password="ann")
        files = [daemon.state, *daemon.state.iterdir()]
        self.assertEqual({path.stat().st_mode & 0o077 for path in files}, {0})
        everything = b"".join(p.read_bytes() for p in [daemon.log_path, *files] if p.is_file())
        self.assertIn(b"$argon2id$", everything)
        for secret in (SECRET, "open sesame", ann.token):
            self.assertNotIn(secret.encode(), everything)


ROLES = ("stranger", "outsider", "spectator", "other seat", "dead seat", "owner", "admin")
LETTERS = {"stale_turn": "S",
           None: ".", "unauthenticated": "U", "forbidden": "F", "not_your_turn": "N",
           "conflict": "C", "not_found": "?", "invalid_params": "P"}
MOVE = {"game": "g", "action": {"type": "guard"}}

# The game is locked and sequential, and it is the owner's go. A letter for each of ROLES.
TABLE = [
    ("server.info", {}, "......."),
    ("server.qr_code", {"text": "a"}, "......."),
    ("rpc.discover", {}, "......."),
    ("auth.guest", {"name": "owner"}, "CCCCCCC"),
    ("auth.register", {"name": "admin", "password": SECRET}, "CCCCCCC"),
    ("auth.login", {"name": "owner", "password": SECRET}, "UUUUUUU"),
    ("auth.resume", {"token": "0"}, "UUUUUUU"),
    ("auth.password", {"old": SECRET, "new": SECRET}, "UFFFFF."),
    ("game.list", {}, "U......"),
    ("game.create", {"preset": "p"}, "U......"),
    ("game.state", {"game": "g"}, "UF....."),
    ("game.history", {"game": "g"}, "UF....."),
    ("game.forecast", {"game": "g"}, "UF....."),
    ("game.actions", {"game": "g"}, "UF....."),
    ("game.join", {"game": "g"}, "UFC...C"),
    ("game.start", {"game": "g"}, "UFFCCCC"),
    ("game.chat", {"game": "g", "text": "hi"}, "UF....."),
    ("game.preview", MOVE, "UNNNN.N"),
    ("game.finish", {"game": "g", "turn": 1}, "UNNNN.N"),
    ("game.unfinish", {"game": "g", "turn": 1}, "UNNNN.N"),
    ("game.act", MOVE | {"turn": 1}, "UNNNN.N"),
    ("game.autopilot", {"game": "g", "on": False}, "UNN.N.N"),
    ("game.agree", {"game": "g", "on": True}, "UNN...N"),
    ("game.save", {"game": "g", "name": "s"}, "UFFFFFF"),
    ("game.saves", {"game": "g"}, "UFFFFFF"),
    ("game.load", {"game": "g", "name": "s"}, "UFFFFFF"),
    ("game.delete_save", {"game": "g", "name": "s"}, "UFFFFFF"),
    ("game.cancel", {"game": "g"}, "UFFFFFF"),
    ("game.results", {}, "U......"),
    ("game.replay", {"game": "g", "turn": 1, "seat": 1}, "UFFFF.F"),
    ("game.propose", {"game": "g", "kind": "rematch"}, "UNNCCCN"),
    ("game.vote", {"game": "g", "proposal": 1, "yes": True}, "UNN???N"),
    ("game.watch", {"game": "g"}, "UF....."),
    ("game.stand_in", {"game": "g"}, "UNN...N"),
    ("game.pause", {"game": "g"}, "UFFFF.."),
    ("game.resume", {"game": "g"}, "UFFFF.."),
    ("game.extend", {"game": "g", "by": "1m"}, "UFFFF.."),
    ("game.end_turn", {"game": "g", "turn": 0}, "USSSSSS"),
    ("game.relieve", {"game": "g", "seat": 3}, "UFFFFCC"),
    ("admin.reload", {}, "UFFFFF."),
    ("admin.create", {"preset": "p", "as": "made"}, "UFFFFF."),
    ("admin.start", {"game": "made"}, "UFFFFFC"),
    ("admin.delete", {"game": "made"}, "UFFFFF."),
    ("admin.follow", {"game": "g"}, "UFFFFF."),
    ("admin.say", {"game": "g", "text": "hi"}, "UFFFFF."),
    ("admin.kick", {"game": "g", "player": "dead seat"}, "UFFFFF."),
    ("admin.seat", {"game": "g", "seat": 3, "player": "dead seat"}, "UFFFFF."),
    ("admin.status", {}, "UFFFFF."),
    ("admin.nodes", {}, "UFFFFF."),
    ("admin.games", {}, "UFFFFF."),
    ("admin.show", {"game": "g"}, "UFFFFF."),
    ("admin.pause", {"game": "g"}, "UFFFFF."),
    ("admin.resume", {"game": "g"}, "UFFFFF."),
    ("admin.extend", {"game": "g", "by": "1m"}, "UFFFFF."),
    ("admin.end_turn", {"game": "g"}, "UFFFFF."),
    ("admin.save", {"game": "g", "name": "s"}, "UFFFFF."),
    ("admin.saves", {}, "UFFFFF."),
    ("admin.load", {"name": "s", "as": "h"}, "UFFFFF."),
    ("admin.delete_save", {"name": "s"}, "UFFFFF."),
    ("admin.rollback", {"game": "g", "turn": 99}, "UFFFFF?"),
    ("admin.end", {"game": "h", "draw": True}, "UFFFFF."),
    ("admin.export", {"game": "g"}, "UFFFFF."),
    ("admin.import", {"save": {}}, "UFFFFFP"),
    ("admin.upgrade", {"game": "g", "entry": {}}, "UFFFFFP"),
    ("admin.accounts", {}, "UFFFFF."),
    ("admin.account_add", {"name": "new", "password": SECRET}, "UFFFFF."),
    ("admin.account_password", {"name": "new", "password": SECRET}, "UFFFFF."),
    ("admin.account_admin", {"name": "new", "on": True}, "UFFFFF."),
    ("admin.account_ban", {"name": "new", "on": True}, "UFFFFF."),
    ("admin.account_moderator", {"name": "new", "on": True}, "UFFFFF."),
    ("admin.account_show", {"name": "new"}, "UFFFFF."),
    ("admin.account_export", {"name": "new"}, "UFFFFF."),
    ("admin.account_rename", {"name": "new", "to": "newer"}, "UFFFFF."),
    ("moderation.mute", {"player": "newer", "for": "1h"}, "UFFFFF."),
    ("player.show", {"player": "newer"}, "U......"),
    ("player.block", {"player": "newer", "on": True}, "U......"),
    ("admin.account_delete", {"name": "newer"}, "UFFFFF."),
    ("admin.address_ban", {"address": "192.0.2.1", "on": True}, "UFFFFF."),
    ("admin.address_bans", {}, "UFFFFF."),
    ("admin.announce", {"text": "hi"}, "UFFFFF."),
    ("admin.standings", {"preset": "p"}, "UFFFFF."),
    ("admin.void", {"game": "h"}, "UFFFFF."),
    ("standings.list", {"preset": "p"}, "U......"),
    ("standings.results", {"preset": "p"}, "U......"),
    ("game.ratings", {"game": "g"}, "U......"),
    ("game.invitation", {"game": "g", "code": "x"}, "FFFFFFF"),
    ("match.seek", {"preset": "none"}, "U??????"),
    ("match.cancel", {}, "U......"),
    ("admin.results", {"game": "h"}, "UFFFFF."),
    ("game.invite", {"game": "g"}, "UFFFFFC"),
    ("game.uninvite", {"game": "g"}, "UFFFFF?"),
    ("game.kick", {"game": "g", "player": "owner"}, "UFFFFFC"),
    ("admin.invite", {"game": "g"}, "UFFFFFC"),
    ("admin.uninvite", {"game": "g"}, "UFFFFF?"),
    ("game.decline", {"game": "g"}, "U??????"),
    ("game.report", {"game": "g", "seq": 9999}, "UF?????"),
    ("game.block_author", {"game": "g", "seq": 9999}, "UF?????"),
    ("moderation.reports", {}, "UFFFFF."),
    ("moderation.dismiss", {"report": 1}, "UFFFFF?"),
    ("moderation.redact", {"game": "g", "seq": 9999}, "UFFFFF?"),
    ("tournament.create", {"preset": "p", "format": "swiss"}, "UFFFFFC"),
    ("tournament.list", {}, "......."),
    ("tournament.show", {"tournament": "t"}, "???????"),
    ("tournament.join", {"tournament": "t"}, "U??????"),
    ("tournament.leave", {"tournament": "t"}, "U??????"),
    ("tournament.add", {"tournament": "t", "player": "owner"}, "UFFFFF?"),
    ("tournament.remove", {"tournament": "t", "player": "owner"}, "UFFFFF?"),
    ("tournament.start", {"tournament": "t"}, "UFFFFF?"),
    ("tournament.cancel", {"tournament": "t"}, "UFFFFF?"),
    ("push.key", {}, "U......"),
    ("push.subscribe", {"endpoint": "x", "keys": {}}, "UPPPPPP"),
    ("push.unsubscribe", {"endpoint": "x"}, "U......"),
    ("account.show", {}, "U......"),
    ("account.export", {}, "U......"),
    ("account.email", {"password": SECRET, "address": "a@example.org"}, "UFFFFFF"),
    ("account.mail", {"turn": True}, "UCCCCCC"),
    ("auth.provider_begin", {"provider": "x", "redirect_uri": "x"}, "???????"),
    ("auth.provider_finish", {"provider": "x", "redirect_uri": "x", "ticket": "x" * 32,
                              "state": "x", "code": "x"}, "???????"),
    ("auth.provider_register", {"ticket": "x" * 32, "name": "x"}, "???????"),
    ("auth.code", {"code": "x"}, "???????"),
    ("account.link", {"ticket": "x" * 32}, "U?????P"),
    ("account.unlink", {"provider": "x"}, "U??????"),
    ("admin.token", {"external": "x"}, "UFFFFF."),
    ("admin.account_bot", {"name": "owner", "on": False}, "UFFFFF."),
    ("auth.confirm", {"code": "x"}, "???????"),
    ("auth.unsubscribe", {"code": "x"}, "???????"),
    ("auth.forgot", {"name": "admin"}, "FFFFFFF"),
    ("auth.reset", {"code": "x", "password": SECRET}, "???????"),
    ("game.resign", {"game": "g"}, "UNN..CN"),
    ("game.leave", {"game": "g"}, "U......"),
    ("auth.status", {}, "U......"),
    ("auth.logout", {}, "U......"),
    ("account.delete", {}, "UUUUUUU"),
]


class Roles(Case):
    def test_the_table_and_the_manual_have_every_method(self):
        source = "".join(path.read_text() for path in SOURCE.glob("src/methods/*.c"))
        methods = set(re.findall(r'{\s*"(\w+\.\w+)",', source))
        self.assertEqual(methods, {row[0] for row in TABLE})
        manual = (SOURCE / "man/turnhost-protocol.7").read_text()
        self.assertEqual([name for name in methods if f"Ic {name}" not in manual], [])

    def test_every_method_against_every_role(self):
        daemon = self.daemon('presets = ( { name = "p"; ruleset = "arena"; } );' + game(
            STURDY + """mode = "sequential"; seats = 3; password = "pw"; hosted = true;
                        timer = { type = "basic"; length = "1h"; };"""))
        clients = {role: daemon.guest(role) for role in ROLES[1:-1]}
        clients = {"stranger": daemon.connect(), **clients, "admin": daemon.connect()}
        daemon.ctl("account", "add", "admin", stdin=SECRET)
        clients["admin"].call("auth.login", name="admin", password=SECRET)
        daemon.ctl("account", "admin", "admin")
        for role in ("owner", "other seat", "dead seat"):
            clients[role].call("game.join", game="g", password="pw")
        clients["spectator"].call("game.watch", game="g", password="pw")
        clients["dead seat"].call("game.resign", game="g")

        def letter(client, method, params):
            try:
                client.call(method, **params)
            except Refused as refusal:
                return LETTERS[refusal.reason]
            return "."

        for method, params, expected in TABLE:
            with self.subTest(method=method):
                self.assertEqual("".join(letter(clients[r], method, params) for r in ROLES),
                                 expected)


def listener(tls):
    return f'listen = ( {{ address = "127.0.0.1"; port = 0; tls = {{ {tls} }}; }} );'


def secure(daemon, context):
    plain = socket.create_connection(("127.0.0.1", daemon.ports[0]), PATIENCE)
    return daemon.adopt(context.wrap_socket(plain, server_hostname="localhost"))


def trusting():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def issue(folder, name, issuer=None):
    signer = ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key"] if issuer else []
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key",
                    "-out", f"{name}.pem", "-subj", f"/CN={name}",
                    "-addext", f"subjectAltName=DNS:{name}",
                    "-addext", "keyUsage=digitalSignature,keyCertSign", *signer],
                   cwd=folder, check=True, capture_output=True)
    return (folder / f"{name}.pem").read_text()


class Tls(Case):
    def test_a_self_signed_certificate_is_kept_and_its_fingerprint_printed(self):
        daemon = self.daemon(listener("self_signed = true;"))
        seen = set()
        for name in ("ann", "ben"):
            client = secure(daemon, trusting())
            client.call("auth.register", name=name, password=SECRET)
            seen.add(hashlib.sha256(client.socket.getpeercert(True)).digest().hex(":").upper())
            daemon.stop()
            daemon.start()
        (fingerprint,) = seen
        self.assertIn(fingerprint, daemon.log())

    def test_a_late_reader_who_has_ended_their_input_gets_every_answer(self):
        daemon = self.daemon(listener("self_signed = true;"))
        client = secure(daemon, trusting())
        expected = client.call("rpc.discover")
        # More than the sockets hold, each answer in several records.
        count = 8_000_000 // len(json.dumps(expected, separators=",:"))
        client.send(*(client.request("rpc.discover") for _ in range(count)))
        socket.socket.shutdown(client.socket, socket.SHUT_WR)
        daemon.ctl("status")
        for number in range(count):
            self.assertEqual(client.answer(),
                             {"jsonrpc": "2.0", "id": 2 + number, "result": expected})
        self.assertRaises(ConnectionError, client.read)

    def test_old_versions_and_plain_text_are_refused(self):
        daemon = self.daemon(listener("self_signed = true;"))
        old = trusting()
        old.set_ciphers("ALL:@SECLEVEL=0")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            old.minimum_version = old.maximum_version = ssl.TLSVersion.TLSv1_1
        self.assertRaises(OSError, secure, daemon, old)
        self.assertRaises(ConnectionError, daemon.connect().call, "server.info")
        newer = trusting()
        newer.maximum_version = ssl.TLSVersion.TLSv1_2
        secure(daemon, newer).call("server.info")

    def test_a_chain_is_served_and_a_wrong_key_is_named(self):
        daemon = self.daemon(listener('certificate = "chain.pem"; key = "root.key";'), False)
        root = issue(daemon.folder, "root")
        middle = issue(daemon.folder, "middle", "root")
        own = issue(daemon.folder, "localhost", "middle")
        (daemon.folder / "chain.pem").write_text(own + middle)
        self.fails(run("turnhostd", "--config", daemon.config),
                   "test.conf:1: listen[0].tls", "root.key does not belong to", status=78)
        daemon.configure(listener('certificate = "chain.pem"; key = "lost.key";'))
        self.fails(run("turnhostd", "--check", "--config", daemon.config), "No such file")
        daemon.configure(listener('certificate = "chain.pem"; key = "localhost.key";'))
        secure(daemon.start(), ssl.create_default_context(cadata=root)).call("server.info")
