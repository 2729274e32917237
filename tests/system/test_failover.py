"""The commands of turnhost-cluster(7), on three machines with Debian's PostgreSQL."""

import os
import pathlib
import re
import subprocess

import postgres
from harness import PATIENCE, wait_until
from manual import example
from namespaces import isolated, shell
from nodes import LEDGER, ClusterCase, insist, start_games

VERSION = pathlib.Path(postgres.program("postgres")).parents[1].name
PASSWORD = "the password"

NETWORK = """ip link add lan address 02:00:00:00:00:05 type bridge
    ip address add 192.0.2.5/24 dev lan; ip link set lan up
    printf '127.0.0.1 localhost\\n192.0.2.1 db1\\n192.0.2.2 db2\\n192.0.2.3 db3\\n' >{0}/hosts
    mount --bind {0}/hosts /etc/hosts"""

# Without ARP: a lookup that began while a cable was out fails connections made after it is back in.
NEIGHBOURS = """for number in 1 2 3 5; do
        ip neighbour add 192.0.2.$number lladdr 02:00:00:00:00:0$number nud permanent dev {0}
    done"""

# What a machine has once the package is installed.
INSTALL = """hostname db{number}; ip link set lo up
    ip address add 192.0.2.{number}/24 dev eth0; ip link set eth0 up
    for folder in /run /dev/shm; do mount -t tmpfs none $folder; done
    for folder in /etc /var/lib /var/log; do
        mount -t tmpfs -o mode=755 none $folder/postgresql; chown postgres: $folder/postgresql
    done
    pg_createcluster {version} main --start -- --no-sync"""


class Machine:
    def __init__(self, number, folder):
        self.name, self.folder = f"db{number}", folder
        self.process = subprocess.Popen(
            ["unshare", "--net", "--mount", "--uts", "--ipc", "sh", "-c", "echo; read _"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.process.stdout.readline()
        peer = f"name eth0 address 02:00:00:00:00:0{number} netns {self.process.pid}"
        shell(f"""ip link add {self.name} type veth peer {peer}
                  ip link set {self.name} master lan up""")
        self.run(INSTALL.format(number=number, version=VERSION))
        self.run(NEIGHBOURS.format("eth0"))

    def run(self, script):
        """Without a terminal, so that a password is read from the input."""
        done = subprocess.run(
            ["nsenter", f"--target={self.process.pid}", "--net", "--mount", "--uts", "--ipc", "sh",
             "-ec", f"cd {self.folder}\n{script}"], input=f"{PASSWORD}\n" * 2, text=True,
            capture_output=True, timeout=PATIENCE, start_new_session=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def follow(self, name, primary=None):
        """Runs an example of the manual."""
        script = example("turnhost-cluster.7", name).replace("15", VERSION)
        return self.run(re.sub(r"(?m)^primary=\w+", f"primary={primary.name}", script)
                        if primary else script)

    def plug(self, is_in):
        shell(f"ip link set {self.name} {'up' if is_in else 'down'}")

    def await_standbys(self, count):
        wait_until(lambda: self.follow("replication.sh").count("quorum") == count)


class Failover(ClusterCase):
    def build(self):
        """Gives the machines, with the primary first, and a node on them."""
        folder = self.folder()
        folder.chmod(0o755)
        shell(NETWORK.format(folder))
        shell(NEIGHBOURS.format("lan"))
        first, *others = machines = [Machine(number, folder) for number in (1, 2, 3)]
        for machine in machines:
            machine.follow("listen.sh")
            machine.run(f"cp /etc/postgresql/{VERSION}/main/server.crt {machine.name}.crt")
        for name in ("role.sh", "replicator.sh"):
            first.follow(name)
        for machine in machines:
            machine.follow("trust.sh")
        for machine in others:
            machine.follow("standby.sh", first)
        for machine in machines:
            machine.follow("synchronous.sh")
        first.await_standbys(2)
        (folder / ".pgpass").write_text(example("turnhost-cluster.7", "pgpass"))
        shell(f"""cd {folder}; chmod 600 .pgpass
                  mkdir .postgresql; cat db?.crt >.postgresql/root.crt""")
        uri = re.search(r'"(.*)"', example("turnhost-cluster.7", "hosts.conf"))[1]
        node = self.node(LEDGER, uri, "a", start=False, lease="2s")
        return machines, node.start(env=os.environ | {"HOME": str(folder)})

    @isolated
    def test_nothing_that_was_acknowledged_is_lost_in_two_failovers(self):
        (primary, *standbys), node = self.build()
        ann = node.guest("Ann")
        made, = start_games(1, ann)
        said = []

        def say(text):
            insist(ann, "game.chat", game=made, text=text)
            said.append(text)

        # The standby that lags is first the one that was made first, and then the rebuilt one.
        for lagging in (standbys[0], primary):
            lagging.plug(False)
            say(f"while {lagging.name} lags")
            primary.plug(False)
            primary.run(f"pg_ctlcluster {VERSION} main stop --mode immediate")
            lagging.plug(True)

            behind, ahead = sorted(standbys, key=lambda one: int(one.follow("position.sh")))
            self.assertIs(behind, lagging)
            ahead.follow("promote.sh")
            behind.follow("follow.sh", ahead)
            say(f"on {ahead.name}")
            primary.plug(True)
            primary.follow("standby.sh", ahead)
            primary, standbys = ahead, [behind, primary]
            primary.await_standbys(2)
        events = insist(ann, "game.history", game=made)["events"]
        self.assertEqual([event["text"] for event in events if event["type"] == "chat"], said)
