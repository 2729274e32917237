"""Several nodes on one database, and one node alone on it."""

import json
import signal
import socket
import ssl
import subprocess
import threading

import postgres
from harness import LOOPBACK, NO_LIMITS, PASSWORD, PATIENCE, fetch, game, run, wait_until
from nodes import LEDGER, WEB, ClusterCase, chat_heard, insist, is_even, start_games
from proxy import Proxy
from receivers import DIRECT, serve


class Alone(ClusterCase):
    def test_a_second_daemon_is_refused_unless_both_are_in_a_cluster(self):
        database = postgres.shared().database()
        first = self.node("", database)
        for name in (None, "b"):
            second = self.node("", database, name, start=False)
            self.fails(run("turnhostd", "--config", second.config), "has no cluster group")
        self.assertEqual(first.shards(), {None: 256})

    def test_mistakes_are_named_and_no_password_is(self):
        closed = postgres.free_port()
        for database, phrase, status in (
                (f"postgresql://me:hunter2@127.0.0.1:{closed}/x", "cannot open the PostgreSQL", 1),
                ("postgresql://me:hunter2%zz@[/x", "server.database: is not a URI that libpq", 78)):
            done = run("turnhostd", "--config", self.node("", database, start=False).config)
            self.fails(done, phrase, status=status)
            self.assertNotIn("hunter2", done.stderr)
        for config, phrase in (('server = { database = "db1"; };', "must be a URI"),
                               ('cluster = { name = "a"; address = "::1"; };', "needs server.data"),
                               ('cluster = { name = "a"; address = "0.0.0.0"; };', "other nodes")):
            daemon = self.daemon(config, start=False)
            daemon.config.write_text(config)
            self.fails(run("turnhostd", "--config", daemon.config), phrase, status=78)

    def test_it_does_not_start_afresh_when_the_config_has_lost_its_database(self):
        node = self.node("", postgres.shared().database())
        node.stop()
        node.config.write_text(LOOPBACK)
        self.fails(run("turnhostd", "--config", node.config), "Set server.database", status=78)
        self.assertFalse((node.state / "turnhost.db").exists())

    def test_a_newer_format_is_refused(self):
        server = postgres.shared()
        name = server.create()
        node = self.node("", postgres.uri(name, server.port))
        node.stop()
        server.sql("UPDATE turnhost_format SET version = 99", name)
        self.fails(run("turnhostd", "--config", node.config), "newer turnhost")

    def test_it_refuses_while_the_database_is_away_and_then_carries_on(self):
        server = postgres.Postgres()
        self.addCleanup(server.remove)
        node = self.node(LEDGER + WEB, server.database())
        ann, ben = node.guest("Ann"), node.guest("Ben")
        made, = start_games(1, ann, ben)
        ann.call("game.chat", game=made, text="before")
        server.stop(crash=True)
        wait_until(lambda: fetch(node.ports[1], "/healthz")[0] == 503)
        self.refused("unavailable", ann, "game.chat", game=made, text="lost")
        server.start()
        insist(ann, "game.chat", game=made, text="after")
        ben.call("game.state", game=made)
        self.assertEqual(chat_heard(ben, made), ["before", "after"])
        self.assertEqual(fetch(node.ports[1], "/healthz")[0], 200)


class Together(ClusterCase):
    def test_shards_and_games_even_out_and_follow_the_weights(self):
        a, b, c = self.cluster(LEDGER + game())
        start_games(30, a.guest("Ann"))
        nodes = b.nodes()
        self.assertEqual([node["self"] for node in nodes.values()], [False, True, False])
        self.assertEqual(sum(node["games"] for node in nodes.values()), 31)
        self.assertGreater(min(node["games"] for node in nodes.values()), 3)
        self.assertRegex(c.ctl_text("nodes").stdout, r"\nc +127.0.0.1:\d+ .* this node\n")
        c.cluster["weight"] = 2
        c.configure(LEDGER + game())
        self.assertIn("cluster.weight: changed", c.ctl("reload")["changed"])
        wait_until(lambda: a.shards() == {"a": 64, "b": 64, "c": 128})

    def test_a_cluster_in_which_no_node_takes_games_says_so(self):
        self.assertIn("no game runs", self.node("", postgres.shared().database(), "a", weight=0,
                                                lease="1s").log())

    def test_a_name_that_is_running_is_refused(self):
        a, = self.cluster("", "a")
        self.fails(run("turnhostd", "--config", self.node("", a.database, "a", False).config),
                   'a node named "a" is running already')

    def test_a_node_that_cannot_understand_the_others_is_refused(self):
        server = postgres.shared()
        name = server.create()
        a, = self.cluster("", "a", postgres.uri(name, server.port))
        server.sql("""CREATE FUNCTION age() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            NEW.about = NEW.about::jsonb || '{"link": 0, "version": "0.0.1"}'; RETURN NEW; END $$;
            CREATE TRIGGER age BEFORE UPDATE ON nodes FOR EACH ROW EXECUTE FUNCTION age();
            UPDATE nodes SET about = about""", name)
        self.fails(run("turnhostd", "--config", self.node("", a.database, "b", False).config),
                   "the node a runs turnhost 0.0.1, which cannot work with")

    def test_nodes_whose_configs_differ_say_so(self):
        a, b = self.cluster(LEDGER, "ab")
        self.assertNotIn("differs", a.log() + b.log())
        b.configure(LEDGER + "accounts = { guests = false; };")
        b.ctl("reload")
        wait_until(lambda: "the config of the node b differs" in a.log())
        self.assertIn("its config differs", a.ctl_text("nodes").stdout)

    def test_only_a_key_from_the_database_gets_a_link(self):
        server = postgres.shared()
        name = server.create()
        a, _ = self.cluster("", "ab", postgres.uri(name, server.port))
        card = json.loads(server.sql("SELECT about FROM nodes WHERE name = 'a'", name))["card"]
        process = int(server.sql("SELECT process FROM nodes WHERE name = 'b'", name))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        pem = a.folder / "other.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=x",
                        "-keyout", pem, "-out", pem], check=True, capture_output=True)
        tls.load_cert_chain(pem)

        def answer_to(knock, secure):
            with socket.create_connection(("127.0.0.1", card["port"]), PATIENCE) as link:
                try:
                    link.sendall(knock)
                    with tls.wrap_socket(link) if secure else link as stream:
                        return stream.recv(100)
                except (ConnectionError, ssl.SSLError):
                    return b""

        self.assertEqual(answer_to(b"GET / HTTP/1.1\r\n\r\n".ljust(100), False), b"")
        self.assertEqual(answer_to(b"", True), b"")
        self.assertEqual(answer_to(f"{card['password']}{process:020}".encode(), True), b"")
        self.assertTrue(a.nodes()["b"]["reachable"])

    def test_names_and_quotas_hold_when_two_nodes_are_asked_at_once(self):
        nodes = self.cluster(LEDGER + NO_LIMITS.replace("player = 0", "player = 3"), "ab")

        def race(clients, method, **params):
            for client in clients:
                client.send(client.request(method, **params))
            return ["result" in client.answer() for client in clients].count(True)

        for number in range(10):
            clients = [node.connect() for node in nodes]
            self.assertEqual(race(clients, "auth.guest", name=f"p{number}"), 1)
            ann = nodes[0].guest(f"Ann{number}")
            clients = [node.resume(ann) for node in nodes * 4]
            self.assertEqual(race(clients, "game.create", preset="p"), 3)

    def test_sign_outs_bans_and_rights_reach_every_node_before_they_are_answered(self):
        a, b = self.cluster("", "ab")
        a.ctl("account", "add", "Ann", stdin=PASSWORD)
        ann = b.connect()
        ann.token = ann.call("auth.login", name="Ann", password=PASSWORD)["token"]
        a.ctl("account", "admin", "Ann")
        self.assertTrue(ann.call("auth.status")["admin"])
        a.resume(ann).call("auth.logout")
        self.refused("unauthenticated", ann, "auth.status")
        ann.call("auth.login", name="Ann", password=PASSWORD)
        a.ctl("account", "ban", "Ann")
        self.refused("unauthenticated", ann, "auth.status")
        self.assertEqual([note["params"]["reason"] for note in ann.notes], ["logout", "ban"])

    def test_a_seat_is_online_while_any_node_has_its_player(self):
        a, b, c = self.cluster(LEDGER)
        ann, ben = a.guest("Ann"), c.guest("Ben")
        twin = b.resume(ann)
        games = start_games(4, ann, twin, ben)

        def online():
            return {ben.call("game.state", game=one)["seats"][0]["online"] for one in games}

        for one in games:
            ann.call("game.leave", game=one, keep_seat=True)
        self.assertEqual(online(), {True})
        twin.close()
        wait_until(lambda: online() == {False})

    def test_one_node_sends_every_games_webhooks(self):
        mock = serve(self)
        hook = f'webhooks = ( {{ url = "http://127.0.0.1:{mock.server_port}/"; secret = "s"; }} );'
        database = postgres.shared().database()
        a, b = (self.node(LEDGER + hook, database, name, False).start(**DIRECT) for name in "ab")
        wait_until(lambda: is_even(a.shards(), 2))
        games = start_games(8, a.guest("Ann"), b.guest("Ben"))
        posts = [mock.posts.get(timeout=PATIENCE)[1] for _ in games]
        self.assertEqual(sorted(post["game"] for post in posts), sorted(games))

    def test_seeks_invitations_mutes_and_address_bans_hold_across_nodes(self):
        a, b, c = self.cluster(LEDGER)
        ann, ben, cat = a.guest("Ann"), b.guest("Ben"), c.guest("Cat")
        for pair in ((ann, ben), (ben, cat), (cat, ann)):
            for player in pair:
                player.call("match.seek", preset="p")
            made, = {player.wait("match.found")["game"] for player in pair}
        for _ in range(6):
            invited = ann.call("game.create", preset="p", invite=["Ben"])["game"]
            ben.wait("game.invited", game=invited)
        b.ctl("account", "mute", "Cat", "1h")
        self.refused("forbidden", cat, "game.chat", game=made, text="hi")
        b.ctl("say", "--all", "hello")
        cat.wait("server.notice", text="hello")
        b.ctl("address", "ban", "127.0.0.1")
        for player in (ann, ben, cat):
            player.wait("auth.ended", reason="ban")

    def test_metrics_pass_promtool(self):
        a, _ = self.cluster(LEDGER + WEB, "ab")
        start_games(8, a.guest("Ann"))
        text = fetch(a.ports[1], "/metrics")[1]
        subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
        for line in ("nodes 2", "node_links 1", "shards_held 128", "leases_lost_total 0"):
            self.assertIn(f"\nturnhost_{line}\n", text)
        self.assertRegex(text, r"forwarded_total [1-9]")
        self.assertRegex(text, r"database_delay_seconds_count [1-9]")


class Leaving(ClusterCase):
    def test_a_seek_outlasts_the_node_that_pairs(self):
        a, b = self.cluster(LEDGER, "ab", lease="1s")
        ann, ben = b.guest("Ann"), b.guest("Ben")
        insist(ann, "match.seek", preset="p")
        a.kill()
        insist(ben, "match.seek", preset="p")
        self.assertEqual(ann.wait("match.found"), ben.wait("match.found"))

    def test_a_seeker_hears_of_their_game_although_a_link_has_failed(self):
        database, port = postgres.shared().database(), postgres.free_port()
        way_in = Proxy("127.0.0.2", port, port)
        self.addCleanup(way_in.close)
        # The newer node dials the older, and only the older one has games.
        a = self.node(LEDGER, database, "a", address="127.0.0.2", listen="127.0.0.1", port=port,
                      lease="10m")
        b = self.node(LEDGER, database, "b", weight=0, lease="10m")
        ann, ben = a.guest("Ann"), b.guest("Ben")
        ben.call("match.seek", preset="p")
        # This follows Ben's presence on the link.
        ben.call("game.create", preset="p")
        way_in.is_cut = lambda _: True
        ann.call("match.seek", preset="p")
        self.assertEqual(ann.wait("match.found"), ben.wait("match.found"))
        way_in.is_cut = lambda _: False

    def play_through(self, nodes, mishap):
        """Ann chats in every game meanwhile. Ben must hear each line once."""
        ann, ben = nodes[0].guest("Ann"), nodes[0].guest("Ben")
        games = start_games(12, ann, ben)
        said = []
        thread = threading.Thread(target=mishap)
        thread.start()
        while thread.is_alive() or len(said) < 3:
            said.append(str(len(said)))
            for one in games:
                insist(ann, "game.chat", game=one, text=said[-1])
        for one in games:
            insist(ben, "game.state", game=one)
            self.assertEqual(chat_heard(ben, one), said)
            nodes[0].ctl("verify", one)

    def test_a_killed_nodes_games_move_and_nobody_misses_a_line(self):
        nodes = self.cluster(LEDGER, lease="2s")
        self.play_through(nodes, nodes[2].kill)
        wait_until(lambda: is_even(nodes[0].shards(), 2))

    def test_a_frozen_node_loses_its_games_and_joins_again_when_it_wakes(self):
        a, b = nodes = self.cluster(LEDGER, "ab", lease="2s")

        def freeze():
            b.process.send_signal(signal.SIGSTOP)
            try:
                wait_until(lambda: a.shards() == {"a": 256})
            finally:
                b.process.send_signal(signal.SIGCONT)
            wait_until(lambda: is_even(a.shards(), 2))

        self.play_through(nodes, freeze)
        self.assertIn("the database can be written again", b.log())

    def test_an_upgrade_rolls_with_no_restart_of_any_game(self):
        nodes = self.cluster(LEDGER.replace("1h", "100s"), lease="30s")

        def roll():
            for node in nodes[1:]:
                node.stop()
                node.start()

        self.play_through(nodes, roll)
        watcher = nodes[0].guest("Cat")
        for listed in watcher.call("game.list")["games"]:
            state = watcher.call("game.state", game=listed["game"])
            self.assertEqual(state["deadline"] - state["began"], 100_000)
        self.assertNotIn("lease", nodes[0].log())


class Moving(ClusterCase):
    def test_a_server_goes_to_a_cluster_and_comes_back_as_a_backup(self):
        single = self.daemon(LEDGER)
        ann = single.guest("Ann")
        ended, running = start_games(2, ann, single.guest("Ben"))
        single.ctl("end", ended, "--draw")
        ann.call("game.chat", game=running, text="one")
        single.ctl("save", running, "kept")
        database = postgres.shared().database()
        self.fails(single.ctl_text("migrate", "--to", database), "is in use; stop turnhostd")
        single.stop()
        for _ in range(2):
            done = single.ctl_text("migrate", "--to", database)
            self.assertIn("migrated and verified 2 games and 2 players", done.stdout)
            self.assertIn("verified journals: 2", done.stderr)
        self.assertIn("replacing an earlier migration's games: 2", done.stderr)
        for options, status in (([], 78), (["--check"], 1)):
            self.fails(run("turnhostd", "--config", single.config, *options), "moved to PostgreSQL",
                       f"delete {single.state / 'database'}", status=status)
        (single.state / "database").unlink()
        single.start().stop()

        a, b = self.cluster(LEDGER, "ab", database)
        self.fails(single.ctl_text("migrate", "--to", database), "it is in use")
        b.resume(ann).call("game.chat", game=running, text="two")
        start_games(3, a.resume(ann))
        restored = self.daemon(LEDGER, start=False)
        restored.state.mkdir()
        b.ctl("backup", restored.state / "turnhost.db")
        a.stop()
        b.stop()
        self.fails(single.ctl_text("migrate", "--to", database), "holds a server already")

        ann = restored.start().resume(ann)
        self.assertEqual([event["text"] for event in ann.history(running)
                          if event["type"] == "chat"], ["one", "two"])
        self.assertEqual([result["game"] for result in ann.call("game.results")["results"]],
                         [ended])
        self.assertEqual(restored.ctl("load", "kept", "--as", "copy")["turn"], 1)
        start_games(1, ann)
        self.assertEqual(len(ann.call("game.list")["games"]), 7)
