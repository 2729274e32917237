"""HAProxy on loopback, set up as turnhost-cluster(7) says."""

import contextlib
import shutil
import socket
import subprocess

from harness import wait_until
from postgres import free_port

CONFIG = """
defaults
    timeout connect 1s
    timeout client 1h
    timeout server 1h
listen turnhost
    bind 127.0.0.1:{port}
    option httpchk GET /healthz
    option redispatch
    default-server check inter 300ms fall 2 rise 1 on-marked-down shutdown-sessions
"""


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def balancing(folder, ports):
    """Each of ports is a node's port for clients, and its HTTP port. Gives the balancer's."""
    port = free_port()
    config = folder / "haproxy.cfg"
    config.write_text(CONFIG.format(port=port) + "".join(
        f"    server n{served} 127.0.0.1:{served} port {http}\n" for served, http in ports))
    with subprocess.Popen([shutil.which("haproxy") or "/usr/sbin/haproxy", "-db", "-q", "-f",
                           config]) as process:
        try:
            wait_until(lambda: accepts(port))
            yield port
        finally:
            process.kill()
