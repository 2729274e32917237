"""Daemons on PostgreSQL, and the pair on which TURNHOST_CLUSTER=1 runs the other tests."""

import re

import postgres
from harness import SOURCE, Case, Daemon, Refused, wait_until

# These are about SQLite's file or the one process, and run on one daemon in any case.
SINGLE = ("test_storage.Damage", "test_storage.Fixtures.test_database", "test_released",
          "test_service.Monitoring", "a_disk_that_takes_no_more", "a_backup_is_a_whole_server",
          "no_secret_is_logged_or_stored", "the_public_server_of_the_manual", "test_kills",
          "a_log_that_nobody_reads", "a_terminal_is_shown_a_qr_code", "test_cluster",
          "the_unused_parts_of_pages")

# These files are about rules, tools and listeners. On a pair they would take three times as long,
# and reach no code of the store or the cluster that the others do not.
SINGLE += tuple(f"test_{name}." for name in (
    "author_loop", "authors", "choices", "conquest", "defaults", "fairness", "gym", "http",
    "identity", "lua", "names", "package", "passing", "proposals", "proxies", "python_client",
    "results", "second_thoughts", "steering", "tactics", "tools", "turns"))

LEDGER = f"""presets = ( {{ name = "p"; ruleset = "{SOURCE}/tests/games/ledger.lua";
                            timer = {{ type = "basic"; length = "1h"; }}; }} );"""
WEB = """listen = ( { address = "127.0.0.1"; port = 0; },
                    { address = "127.0.0.1"; port = 0; protocol = "http"; metrics = true; } );"""


def insist(client, method, **params):
    """Asks again for as long as the server is unavailable."""
    def attempt():
        try:
            return [client.call(method, **params)]
        except Refused as refused:
            assert refused.reason == "unavailable", refused.error
            return None

    return wait_until(attempt)[0]


def start_games(count, *players):
    games = [players[0].call("game.create", preset="p")["game"] for _ in range(count)]
    for player in players:
        for game_id in games:
            player.call("game.join", game=game_id)
    return games


def chat_heard(client, game_id):
    return [event["text"] for note in client.notes
            if note["method"] == "game.events" and note["params"]["game"] == game_id
            for event in note["params"]["events"] if event["type"] == "chat"]


class Node(Daemon):
    """With no name, it has the database to itself."""

    def __init__(self, folder, config, database, name=None, **cluster):
        self.database = database
        self.name = name
        self.cluster = {"name": name, "address": "127.0.0.1", "port": 0} | cluster
        super().__init__(folder, config)

    def configure(self, text):
        super().configure(text)
        text, found = re.subn(r"\bserver = \{", rf'\g<0> database = "{self.database}";',
                              self.config.read_text(), 1)
        if not found:
            text += f'\nserver = {{ database = "{self.database}"; }};'
        if self.name:
            members = " ".join(f"{key} = {value!r};".replace("'", '"')
                               for key, value in self.cluster.items())
            text += f"\ncluster = {{ {members} }};"
        self.config.write_text(text)

    def nodes(self):
        return {node["name"]: node for node in self.ctl("nodes")["nodes"]}

    def shards(self):
        return {name: node["shards"] for name, node in self.nodes().items()}


class Pair(Node):
    """The clients' node, which holds no shard; and behind it the games' node."""

    def __init__(self, folder, config):
        self.back = None
        super().__init__(folder, config, postgres.shared().database(), "front", weight=0,
                         lease="30s")
        (self.folder / "back").mkdir()
        self.back = Node(self.folder / "back", "", self.database, "back", lease="30s")

    def copy_config(self):
        """Beside the other, so that its paths lead to the same files."""
        self.back.config = self.folder / "back.conf"
        text = self.config.read_text().replace('name = "front";', 'name = "back";')
        text = re.sub(r"weight = 0;|state_dir = .*?;", "", text)
        text = re.sub(r"\bport = \d+", "port = 0", text)
        self.back.config.write_text(text.replace(
            "server = {", f'server = {{ state_dir = "{self.back.state}";', 1))

    def log(self):
        return super().log() + self.back.log()

    def start(self, **options):
        self.copy_config()
        self.back.program = self.program
        self.back.start(**options)
        return super().start(**options)

    def kill(self):
        self.back.kill()
        super().kill()

    def stop(self):
        try:
            self.back.stop()
        finally:
            super().stop()

    def ctl_text(self, *arguments, stdin=""):
        done = super().ctl_text(*arguments, stdin=stdin)
        if "reload" in arguments and done.returncode == 0:
            self.copy_config()
            self.back.ctl("reload")
        return done


def daemon_for(case, config):
    single = any(name in case.id() for name in SINGLE)
    return (Daemon if single else Pair)(case.folder(), config)


class ClusterCase(Case):
    def node(self, config, database, name=None, start=True, **cluster):
        node = Node(self.folder(), config, database, name, **cluster)
        self.addCleanup(node.stop)
        return node.start() if start else node

    def cluster(self, config, names="abc", database=None, **cluster):
        """Returns once the shards have evened out."""
        database = database or postgres.shared().database()
        nodes = [self.node(config, database, name, **cluster) for name in names]
        for node in nodes:
            wait_until(lambda: is_even(node.shards(), len(nodes)))
        return nodes


def is_even(shards, count):
    return (len(shards) == count and sum(shards.values()) == 256 and
            max(shards.values()) - min(shards.values()) <= 1)
