"""Framing, JSON-RPC's rules, and the limits."""

import os
import resource
import signal
import socket

from harness import PATIENCE, STURDY, Case, Refused, attack, game, run, wait_until

INFO = b'{"jsonrpc":"2.0","id":1,"method":"server.info"}'


class Framing(Case):
    def test_wrong_messages_get_their_errors_and_the_connection_lives(self):
        client = self.daemon(game()).guest("ann")
        for line, code in (
                (b"hello", -32700), (b'{"a":"\xff"}', -32700), (b"\0", -32700),
                (b'{"id":1,"id":2}', -32700), (b"[]", -32600), (b"7", -32600),
                (b'{"id":1,"method":"server.info"}', -32600),
                (b'{"jsonrpc":"2.0","id":[],"method":"server.info"}', -32600),
                (b'{"jsonrpc":"2.0","id":1,"method":"game.jion"}', -32601),
                (b'{"jsonrpc":"2.0","id":1,"method":"game.join","params":["g"]}', -32602),
                (b"[" * 33 + b"]" * 33, 9), (b"[" + b",".join([INFO] * 101) + b"]", 9)):
            with self.subTest(line=line[:60]):
                client.socket.sendall(line + b"\n")
                self.assertEqual(client.read()["error"]["code"], code)

    def test_wrong_parameters_are_named_and_change_nothing(self):
        ann, _ = self.daemon(game(STURDY)).players(2)
        before = ann.call("game.state", game="g")
        for name, params in (("trun", {"trun": 1, "action": {}}), ("turn", {"action": {}}),
                             ("turn", {"turn": "1", "action": {}}),
                             ("action", {"turn": 1, "action": "guard"}),
                             ("key", {"turn": 1, "action": {}, "key": "k" * 129})):
            error = self.refused("invalid_params", ann, "game.act", game="g", **params)
            self.assertIn(f'"{name}"', error["message"])
        self.refused("illegal_action", ann, "game.act", game="g", turn=1, action=attack("Ann"))
        self.refused("invalid_params", ann, "game.chat", game="g", text="\x1b[2J")
        self.refused("invalid_params", ann, "game.chat", game="g", text="hi", to=[9])
        self.assertEqual(ann.call("game.state", game="g") | {"now": 0}, before | {"now": 0})

    def test_crlf_blank_lines_pieces_and_a_last_line_with_no_end(self):
        client = self.daemon("").connect()
        for piece in (b"\r\n \n" + INFO[:9], INFO[9:] + b"\r", b"\n" + INFO):
            client.socket.sendall(piece)
        client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual([client.read()["result"]["protocol"] for _ in range(2)], [1, 1])
        self.assertRaises(ConnectionError, client.read)

    def test_a_batch_and_what_follows_keep_their_order_across_a_password_hash(self):
        client = self.daemon(game("seats = 1;")).connect()
        silent = {"jsonrpc": "2.0", "method": "server.info"}
        client.send([client.request("auth.register", name="ann", password="long enough"), silent,
                     client.request("game.join", game="g")],
                    silent, client.request("game.finish", game="g", turn=1))
        client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual([(a["id"], "result" in a) for a in client.read()], [(1, True), (2, True)])
        self.assertEqual(client.answer(), {"jsonrpc": "2.0", "id": 3, "result": {"turn": 1}})

    def test_ipv6(self):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this system has no IPv6")
        daemon = self.daemon('listen = ( { address = "::1"; port = 0; } );')
        daemon.connect(host="::1").call("auth.guest", name="ann")
        self.assertIn("ann signed in from ::/64", daemon.log())


class Limits(Case):
    def test_a_message_past_the_size_limit_closes_the_connection(self):
        daemon = self.daemon("limits = { message_size = 100; };")
        client = daemon.connect()
        client.socket.sendall(INFO.ljust(100) + b"\r\n" + b"x" * 300_000)
        self.assertIn("result", client.read())
        self.assertEqual(client.read()["error"]["data"]["reason"], "too_large")
        self.assertRaises(ConnectionError, client.read)

    def test_requests_are_limited_and_told_how_long_to_wait(self):
        client = self.daemon("limits = { requests_per_second = 2; };").connect()
        client.send([client.request("server.info") for _ in range(50)])
        answers = client.read()
        self.assertTrue(all("result" in answer for answer in answers[:4]))
        self.assertIn(answers[-1]["error"]["data"]["retry_after_ms"], range(1, 501))

    def test_connections_in_all_and_per_address(self):
        daemon = self.daemon("limits = { connections = 3; connections_per_address = 2; };")
        for source, phrase in (("127.0.0.1", None), ("127.0.0.1", None),
                               ("127.0.0.1", "your address"), ("127.0.0.2", None),
                               ("127.0.0.3", "as many connections")):
            client = daemon.connect(source=source)
            if phrase:
                self.assertIn(phrase, client.read()["error"]["message"])
            else:
                client.call("server.info")

    def test_a_stranger_has_only_so_long_to_sign_in(self):
        client = self.daemon('limits = { sign_in_time = "100ms"; };').connect()
        self.assertEqual(client.read()["error"]["data"]["reason"], "unauthenticated")
        self.assertRaises(ConnectionError, client.read)

    def test_sign_ups_games_orders_and_chat(self):
        daemon = self.daemon(game(STURDY) + """
            presets = ( { name = "p"; ruleset = "arena"; } );
            limits = { signups_per_hour = 2; games_per_player = 2; games_per_connection = 1;
                       orders_per_turn = 1; chat_length = 5; chat_per_minute = 1; };""")
        ann, _ = daemon.players(2)
        self.refused("rate_limited", daemon.connect(), "auth.guest", name="third")
        daemon.connect(source="127.0.0.2").call("auth.guest", name="third")
        made = ann.call("game.create", preset="p")["game"]
        self.refused("conflict", ann, "game.create", preset="p")
        self.refused("conflict", ann, "game.join", game=made)
        daemon.resume(ann).call("game.join", game=made)
        ann.call("game.act", game="g", turn=1, action=attack("Ben"))
        self.refused("too_large", ann, "game.act", game="g", turn=1, action=attack("Ben"))
        self.refused("too_large", ann, "game.chat", game="g", text="sixsix")
        ann.call("game.chat", game="g", text="fünf!")
        self.refused("rate_limited", ann, "game.chat", game="g", text="more")

    def test_a_client_that_never_reads_is_dropped_alone(self):
        daemon = self.daemon(game(STURDY) + """limits = { unsent_output = 10000; chat_length = 0;
            chat_per_minute = 0; requests_per_second = 0; };""")
        ann, _ = daemon.players(2)
        for _ in range(2000):
            ann.call("game.chat", game="g", text="x" * 60_000)
            ann.notes.clear()
            if "stopped reading" in daemon.log():
                break
        self.assertIn("stopped reading", daemon.log())
        wait_until(lambda: not ann.call("game.state", game="g")["seats"][1]["online"])

    def test_players_cannot_use_up_the_descriptors(self):
        daemon = self.daemon(
            game(STURDY + 'timer = { type = "calendar"; timezone = "Asia/Tokyo"; };'),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)))
        ann, _ = daemon.players(2)
        crowd = [daemon.connect() for _ in range(60)]
        self.assertIn("as many connections", crowd[-1].read()["error"]["message"])
        self.assertIsNotNone(daemon.ctl("end-turn", "g")["deadline"])
        ann.call("game.finish", game="g", turn=2)

    def test_with_no_descriptor_at_all_accepting_waits_and_games_go_on(self):
        if not hasattr(resource, "prlimit"):
            self.skipTest("needs prlimit")
        daemon = self.daemon(game(STURDY))
        ann, _ = daemon.players(2)
        pid = daemon.process.pid
        before = resource.prlimit(pid, resource.RLIMIT_NOFILE)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, before[1]))
        waiting = daemon.connect()
        wait_until(lambda: "cannot accept" in daemon.log())
        ann.call("game.finish", game="g", turn=1)
        # A loop that spins is never seen asleep in its poll.
        with open(f"/proc/{pid}/stat") as status:
            wait_until(lambda: os.pread(status.fileno(), 200, 0).split()[2] == b"S")
        resource.prlimit(pid, resource.RLIMIT_NOFILE, before)
        waiting.call("server.info")


class Lifetime(Case):
    def test_both_signals_stop_it_cleanly(self):
        for number in (signal.SIGTERM, signal.SIGINT):
            daemon = self.daemon(game())
            ann = daemon.guest("ann", "g")
            daemon.process.send_signal(number)
            self.assertEqual(daemon.process.wait(PATIENCE), 0)
            self.assertRaises((ConnectionError, Refused), ann.call, "server.info")
            self.assertFalse((daemon.state / "admin.sock").exists())

    def test_a_port_in_use_is_named(self):
        port = self.daemon("").ports[0]
        second = self.daemon(f'listen = ( {{ address = "127.0.0.1"; port = {port}; }} );', False)
        self.fails(run("turnhostd", "--config", second.config), f"port {port} of 127.0.0.1")

    def test_a_second_daemon_on_the_directory_is_refused_and_harms_nothing(self):
        daemon = self.daemon("")
        self.fails(run("turnhostd", "--config", daemon.config), "already running")
        self.assertTrue(daemon.ctl("status")["writable"])

    def test_a_state_directory_too_deep_for_a_socket_address(self):
        daemon = self.daemon(f'server = {{ state_dir = "{"d" * 120}"; }};')
        self.assertTrue(daemon.ctl("status")["writable"])

    def test_clients_that_vanish_with_answers_on_the_way(self):
        daemon = self.daemon(game())
        for number in range(20):
            client = daemon.connect()
            client.send(client.request("auth.register", name=f"p{number}", password="long enough"),
                        *[client.request("game.watch", game="g") for _ in range(50)])
            client.close()
        wait_until(lambda: daemon.ctl("status")["connections"] == 1)
