"""An SMTP server on loopback: Debian's aiosmtpd, run by Debian's Python.

As a program it takes a folder and a socket, and writes the messages there. It answers
RCPT with the text of the file "answer", if there is one. With a certificate in the folder, it wants
STARTTLS and the password "secret"."""

import asyncio
import email
import email.policy
import os
import pathlib
import socket
import ssl
import subprocess
import sys

from harness import wait_until


class Relay:
    def __init__(self, case, tls=False):
        self.folder = case.folder()
        self.process = None
        self.read = 0
        self.socket = socket.socket()
        self.socket.bind(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]
        if tls:
            subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                            "/CN=relay", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key",
                            "-out", "certificate"], cwd=self.folder, check=True,
                           capture_output=True)
        case.addCleanup(self.stop)

    def start(self):
        """Until then its port is held, and refuses connections."""
        self.socket.listen()
        self.process = subprocess.Popen(
            ["/usr/bin/python3", "-B", __file__, self.folder, str(self.socket.fileno())],
            pass_fds=[self.socket.fileno()], stderr=subprocess.DEVNULL)
        return self

    def stop(self):
        self.socket.close()
        if self.process:
            self.process.kill()
            self.process.wait()

    def answer(self, text):
        (self.folder / "next").write_text(text)
        (self.folder / "next").rename(self.folder / "answer")

    def next(self):
        self.read += 1
        path = self.folder / f"{self.read}.eml"
        wait_until(path.exists)
        return email.message_from_bytes(path.read_bytes(), policy=email.policy.default)


class Handler:
    def __init__(self):
        self.count = 0

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        envelope.rcpt_tos.append(address)
        answer = pathlib.Path("answer")
        return answer.read_text() if answer.exists() else "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        self.count += 1
        pathlib.Path("part").write_bytes(
            f"Delivered-To: {','.join(envelope.rcpt_tos)}\r\n".encode() + envelope.content)
        os.rename("part", f"{self.count}.eml")
        return "250 OK"


async def serve(listener):
    from aiosmtpd.smtp import SMTP, AuthResult
    handler, options = Handler(), {}
    if os.path.exists("certificate"):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain("certificate", "key")
        options = {"tls_context": context, "require_starttls": True, "auth_required": True,
                   "authenticator": lambda *given: AuthResult(
                       success=given[-1].password == b"secret", handled=False)}
    await asyncio.get_running_loop().create_server(
        lambda: SMTP(handler, hostname="relay", **options), sock=listener)
    await asyncio.sleep(600)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    asyncio.run(serve(socket.socket(fileno=int(sys.argv[2]))))
