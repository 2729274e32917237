"""An SMTP server on loopback: Debian's aiosmtpd, run by Debian's Python.

As a program it takes a folder and a socket, and writes the messages there. Files in the folder
steer it. It answers RCPT with the text of "answer", and a message with that of "verdict"; an empty
verdict hangs up. It takes a message for slow@ and answers only once there is a file "go". With a
certificate, it wants STARTTLS and the password "secret"."""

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

    def answer(self, text, file="answer"):
        (self.folder / "next").write_text(text)
        (self.folder / "next").rename(self.folder / file)

    def next(self):
        self.read += 1
        path = self.folder / f"{self.read}.eml"
        wait_until(path.exists)
        assert all(len(line) <= 998 and line.isascii() for line in path.read_bytes().splitlines())
        return email.message_from_bytes(path.read_bytes(), policy=email.policy.default)


class Handler:
    def __init__(self):
        self.count = 0

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        envelope.rcpt_tos.append(address)
        answer = pathlib.Path("answer")
        return answer.read_text() if answer.exists() else "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.count += 1
        pathlib.Path("part").write_bytes(
            f"Delivered-To: {','.join(envelope.rcpt_tos)}\r\nHelo: {session.host_name}\r\n".encode()
            + envelope.content)
        verdict = pathlib.Path("verdict").read_text() if os.path.exists("verdict") else "250 OK"
        os.rename("part", f"{self.count}.eml")
        while envelope.rcpt_tos[0].startswith("slow@") and not os.path.exists("go"):
            await asyncio.sleep(0.02)
        if not verdict:
            server.transport.abort()
        return verdict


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
