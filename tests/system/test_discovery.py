"""Avahi and syslog, inside namespaces of the test's own, with its own D-Bus and avahi-daemon."""

import os
import pathlib
import socket
import subprocess
import sys
import unittest

from harness import PATIENCE, Case, wait_until

BUS = """<busconfig><type>system</type><listen>unix:path=/run/dbus/system_bus_socket</listen>
<policy context="default"><allow user="*"/><allow own="*"/><allow send_destination="*"/>
<allow receive_sender="*"/></policy></busconfig>"""

ANNOUNCED = """server = { name = "Friday night"; announce = true; };
               listen = ( { protocol = "http"; port = 6980; }, { port = 6981; } );"""

# The processes are the namespace's too, so none outlives it.
UNSHARE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]

ISOLATE = """mount -t tmpfs none /run; mkdir /run/dbus /run/dev
    for name in null zero urandom random; do
        touch /run/dev/$name; mount --bind /dev/$name /run/dev/$name
    done
    mount --rbind /run/dev /dev
    ip link set lo up; ip link add lan type veth peer name far
    ip address add 192.0.2.1/24 dev lan; ip link set lan up; ip link set far up
    exec "$@" """


class Isolated(Case):
    def inside(self, name):
        if subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode:
            self.skipTest("making namespaces needs root")
        environment = {k: v for k, v in os.environ.items() if not k.startswith("DBUS_")}
        done = subprocess.run([*UNSHARE, "sh", "-ec", ISOLATE, "sh", sys.executable, "-B", __file__,
                               name], env=environment, capture_output=True, text=True,
                              timeout=3 * PATIENCE, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_server_is_announced_once_avahi_is_there(self):
        self.inside("announced")

    def test_the_log_can_go_to_syslog(self):
        self.inside("syslog")

    def helper(self, *command):
        process = subprocess.Popen(command)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)

    def announced(self):
        def browse(kind):
            return subprocess.run(["avahi-browse", "-tpr", kind], capture_output=True, text=True,
                                  check=False).stdout

        daemon = self.daemon(ANNOUNCED)
        self.assertIn("carrying on without", daemon.log())
        (daemon.folder / "bus").write_text(BUS)
        (daemon.folder / "avahi").write_text("[server]\nuse-ipv6=no\n")
        self.helper("dbus-daemon", "--nofork", f"--config-file={daemon.folder}/bus")
        wait_until(pathlib.Path("/run/dbus/system_bus_socket").exists)
        self.assertIn("avahi-daemon is not running", daemon.ctl("reload")["unchanged"][0])
        self.helper("avahi-daemon", "--no-drop-root", "--no-chroot", "--no-rlimits", "-f",
                    daemon.folder / "avahi")
        self.assertIn(r"Friday\032night", wait_until(
            lambda: ";192.0.2.1;6980;" in (found := browse("_http._tcp")) and found))
        self.assertIn(";6981;", browse("_turnhost._tcp"))
        daemon.configure(ANNOUNCED.replace("true", "false"))
        daemon.ctl("reload")
        wait_until(lambda: not browse("_http._tcp"))

    def syslog(self):
        log = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        log.bind("/dev/log")
        log.settimeout(PATIENCE)
        daemon = self.daemon("")
        daemon.configure('server = { log = "syslog"; };')
        daemon.ctl("reload")
        self.assertRegex(log.recv(999), rb"^<30>.* turnhostd\[\d+\]: server.log: changed")


if __name__ == "__main__":
    sys.exit(not unittest.TextTestRunner().run(Isolated(sys.argv[1])).wasSuccessful())
