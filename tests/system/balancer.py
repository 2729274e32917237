"""HAProxy and nginx on loopback, set up as the manual says."""

import contextlib
import shutil
import socket
import subprocess

from harness import wait_until
from postgres import free_port

HAPROXY = """
defaults
    timeout connect 1s
    timeout client 1h
    timeout server 1h
listen turnhost
    bind 127.0.0.1:{port}
    {settings}
"""

BALANCING = """
    option httpchk GET /healthz
    option redispatch
    default-server check inter 300ms fall 2 rise 1 on-marked-down shutdown-sessions
"""

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    upstream turnhost {{ server 127.0.0.1:{target}; keepalive 1; }}
    server {{
        listen 127.0.0.1:{port};
        location / {{
            proxy_pass http://turnhost;
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection upgrade;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        }}
    }}
}}
"""


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def serving(port, program, *arguments):
    with subprocess.Popen([shutil.which(program) or f"/usr/sbin/{program}", *arguments]) as process:
        try:
            wait_until(lambda: accepts(port))
            yield port
        finally:
            process.kill()


def haproxy(folder, port, settings):
    config = folder / "haproxy.cfg"
    config.write_text(HAPROXY.format(port=port, settings=settings))
    return serving(port, "haproxy", "-db", "-q", "-f", config)


def nginx(folder, port, target):
    (folder / "nginx.conf").write_text(NGINX.format(port=port, target=target))
    return serving(port, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "nginx.log")


def balancing(folder, ports):
    """Each of ports is a node's port for clients, and its HTTP port. Gives the balancer's."""
    return haproxy(folder, free_port(), BALANCING + "".join(
        f"    server n{served} 127.0.0.1:{served} port {http}\n" for served, http in ports))
