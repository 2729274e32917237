"""A node's connections to PostgreSQL: what they insist on, and what follows when one fails."""

import os
import pathlib
import pwd
import re
import subprocess

import postgres
from harness import PATIENCE, fetch, run, wait_until
from namespaces import isolated, shell
from nodes import LEDGER, WEB, ClusterCase, chat_heard, insist, start_games
from proxy import Proxy
from receivers import DIRECT, serve

# A connection's name ends with its number: 0 writes games, and those from 3 on read.
WRITER, READERS = r"turnhost \d+ 0", r"turnhost \d+ ([3-9]|10)"


class DatabaseCase(ClusterCase):
    def server(self, primary=None, **settings):
        server = postgres.Postgres(primary, **settings)
        self.addCleanup(server.remove)
        return server

    def certify(self, server, name):
        """Restarts a server with TLS, and gives its certificate."""
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                        f"/CN={name}", "-keyout", "server.key", "-out", "server.crt"], check=True,
                       cwd=server.folder / "data", capture_output=True, **postgres.unprivileged())
        server.stop()
        server.settings["ssl"] = "on"
        server.start()
        return server.folder / "data/server.crt"

    def proxy(self):
        proxy = Proxy("127.0.0.1", 0, postgres.shared().port)
        self.addCleanup(proxy.close)
        return proxy


class Durability(DatabaseCase):
    def test_commits_wait_for_a_standby_whatever_the_databases_default(self):
        server = postgres.shared()
        for default in ("off", "local", "remote_write", "remote_apply"):
            name = server.create()
            node = self.node("", postgres.uri(name, server.port))
            node.stop()
            server.sql(f"""ALTER DATABASE {name} SET synchronous_commit = {default};
                ALTER TABLE players ADD seen text DEFAULT current_setting('synchronous_commit')""",
                       name)
            node.start().guest("Ann")
            self.assertEqual(server.sql("SELECT seen FROM players", name),
                             default if default == "remote_apply" else "on")

    def test_a_commit_whose_wait_for_a_standby_is_cancelled_is_not_acknowledged(self):
        primary = self.server(synchronous_standby_names="*")
        standby = self.server(primary)
        node = self.node(LEDGER, primary.database(), "a", lease="10m")
        ann = node.guest("Ann")
        made, = start_games(1, ann)
        standby.stop()
        ann.send(ann.request("game.chat", game=made, text="hello"))
        waiting = ("FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND "
                   f"application_name ~ '^{WRITER}$'")
        first = wait_until(lambda: primary.sql(f"SELECT pid {waiting}"))
        primary.sql(f"SELECT pg_cancel_backend({first})")
        wait_until(lambda: primary.sql(f"SELECT pid {waiting} AND pid != {first}"))
        standby.start()
        self.assertIn("result", ann.answer())
        self.assertEqual([event["text"] for event in ann.history(made) if event["type"] == "chat"],
                         ["hello"])


class Secrecy(DatabaseCase):
    @isolated
    def test_a_host_that_is_not_local_must_prove_itself_to_the_daemons_user(self):
        home, nobody = self.folder(), pwd.getpwnam("nobody")
        (home / ".postgresql").mkdir()
        (home / "hosts").write_text("127.0.0.1 localhost\n192.0.2.1 db other\n")
        (home / "passwd").write_text(re.sub(r"(?m)^(nobody(:[^:]*){4}):[^:]*", rf"\1:{home}",
                                            pathlib.Path("/etc/passwd").read_text()))
        shell(f"""ip address add 192.0.2.1 dev lo; chown -R {nobody.pw_uid} {home}
                  mount --bind {home}/hosts /etc/hosts; mount --bind {home}/passwd /etc/passwd""")
        server = self.server(listen_addresses="*", hba="host all all 192.0.2.1/32 trust")
        name = server.create()

        def node(hosts, query=""):
            made = self.node('server = { user = "nobody"; };',
                             f"postgresql://turnhost@{hosts}/{name}?port={server.port}{query}",
                             start=False)
            made.folder.chmod(0o755)
            return made

        def starts(*where):
            # LeakSanitizer cannot trace a process that has changed its user.
            node(*where).start(env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}).stop()

        def is_refused(hosts, why):
            self.fails(run("turnhostd", "--config", node(hosts).config), why)

        is_refused("db", "SSL was required")
        starts("db", "&sslmode=disable")
        starts("db,localhost")
        certificate = self.certify(server, "db")
        is_refused("db", f"{home}/.postgresql/root.crt")
        shell(f"install -m 644 {certificate} {home}/.postgresql/root.crt")
        is_refused("other", "does not match host name")
        starts("db")


class Outages(DatabaseCase):
    def behind(self, *proxies):
        uri = postgres.uri(postgres.shared().create(), *(proxy.port for proxy in proxies))
        return self.node(LEDGER + WEB, uri + "&sslmode=disable", "a", lease="2s")

    def cut(self, proxy, connections):
        proxy.is_cut = lambda first: re.search(connections.encode() + b"\0", first)

    def test_a_node_whose_writes_hang_says_so_and_recovers(self):
        proxy = self.proxy()
        node = self.behind(proxy)
        ann = node.guest("Ann")
        made, = start_games(1, ann)
        self.cut(proxy, WRITER)
        ann.send(ann.request("game.chat", game=made, text="in doubt"))
        wait_until(lambda: fetch(node.ports[1], "/healthz")[0] == 503)
        self.cut(proxy, "none")
        kept = ["in doubt"] * ("result" in ann.answer())
        insist(ann, "game.chat", game=made, text="after")
        insist(ann, "game.state", game=made)
        self.assertEqual(chat_heard(ann, made), [*kept, "after"])
        wait_until(lambda: fetch(node.ports[1], "/healthz")[0] == 200)

    def test_a_read_that_hangs_is_given_up(self):
        proxy = self.proxy()
        ann = self.behind(proxy).guest("Ann")
        ann.call("game.list")
        self.cut(proxy, READERS)
        self.refused("unavailable", ann, "game.list")
        self.cut(proxy, "none")
        insist(ann, "game.list")

    def test_a_short_lease_is_had_again_although_the_first_host_is_silent(self):
        first, second = self.proxy(), self.proxy()
        node = self.behind(first, second)
        ann = node.guest("Ann")
        made, = start_games(1, ann)
        first.is_cut = lambda _: True
        wait_until(lambda: "the database can be written again" in node.log())
        insist(ann, "game.chat", game=made, text="after")

    def test_an_idle_tls_connection_that_the_server_has_closed_costs_no_request(self):
        server = self.server()
        self.certify(server, "db")
        ann = self.node("", server.database() + "&sslmode=require", "a", lease="10m").guest("Ann")
        ann.call("game.list")
        readers = f"FROM pg_stat_activity WHERE application_name ~ '^{READERS}$'"
        wait_until(lambda: not server.sql(f"SELECT pid {readers} AND state != 'idle'"))
        for pid in server.sql(f"SELECT pid {readers}").split():
            server.sql(f"SELECT pg_terminate_backend({pid})")
            wait_until(lambda: not os.path.exists(f"/proc/{pid}"))
        ann.call("game.list")

    def test_a_webhook_whose_message_cannot_be_read_is_tried_again(self):
        mock, server = serve(self), postgres.shared()
        name = server.create()
        hook = f'webhooks = ( {{ url = "http://127.0.0.1:{mock.server_port}/"; secret = "s"; }} );'
        node = self.node(LEDGER + hook, postgres.uri(name, server.port), start=False)
        mock.open.clear()
        games = start_games(2, node.start(**DIRECT).guest("Ann"), node.guest("Ben"))
        self.assertEqual(mock.posts.get(timeout=PATIENCE)[1]["game"], games[0])
        server.sql("ALTER TABLE posts RENAME body TO hidden", name)
        mock.open.set()
        wait_until(lambda: 'column "body" does not exist' in (server.folder / "log").read_text())
        server.sql("ALTER TABLE posts RENAME hidden TO body", name)
        self.assertEqual(mock.posts.get(timeout=PATIENCE)[1]["game"], games[1])
