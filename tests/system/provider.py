"""An OpenID provider on loopback, whose ID tokens a test can spoil."""

import base64
import functools
import hashlib
import hmac
import http.server
import json
import secrets
import subprocess
import tempfile
import threading
import time
import urllib.parse

from harness import PATIENCE

SECRET = "s:e/c+r e%t"


def encode(data):
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Key:
    def __init__(self, kid, bits):
        self.file = tempfile.NamedTemporaryFile()
        self.openssl("genrsa", "-out", self.file.name, str(bits))
        modulus = self.openssl("rsa", "-in", self.file.name, "-noout", "-modulus").split(b"=")[1]
        self.jwk = {"kty": "RSA", "kid": kid, "e": "AQAB",
                    "n": encode(bytes.fromhex(modulus.decode()))}

    @staticmethod
    def openssl(*words, data=None):
        return subprocess.run(["openssl", *words], input=data, capture_output=True,
                              check=True).stdout

    def sign(self, claims, **header):
        header = {"alg": "RS256", "kid": self.jwk["kid"], **header}
        text = f"{encode(header)}.{encode(claims)}".encode()
        signature = {
            "none": lambda: b"",
            "HS256": lambda: hmac.digest(json.dumps(self.jwk).encode(), text, "sha256"),
            "RS256": lambda: self.openssl("dgst", "-sha256", "-sign", self.file.name, data=text),
        }[header["alg"]]()
        return f"{text.decode()}.{encode(signature)}"


@functools.cache
def key(kid, bits=2048):
    return Key(kid, bits)


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, status, body):
        self.server.open.wait(PATIENCE)
        text = json.dumps(body).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Length", len(text))
            self.end_headers()
            self.wfile.write(text)
        except ConnectionError:
            return

    def do_GET(self):
        self.server.is_asked.set()
        self.answer(200, {"keys": [one.jwk for one in self.server.keys]} if self.path == "/keys"
                    else self.server.metadata)

    def do_POST(self):
        form = dict(urllib.parse.parse_qsl(
            self.rfile.read(int(self.headers["Content-Length"])).decode()))
        basic = base64.b64decode(self.headers.get("Authorization", "x ").split(" ")[1]).decode()
        secret = form.get("client_secret") or urllib.parse.unquote_plus(basic.split(":")[1])
        asked, token = self.server.codes.get(form["code"], ({}, None))
        challenge = encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if secret != SECRET:
            self.answer(401, {"error": "invalid_client"})
        elif (asked.get("code_challenge"), asked.get("redirect_uri")) != (challenge,
                                                                          form["redirect_uri"]):
            self.answer(400, {"error": "invalid_grant"})
        else:
            self.answer(200, {"id_token": token, "token_type": "Bearer", "access_token": "x"})

    def log_message(self, *_):
        return


class Provider(http.server.ThreadingHTTPServer):
    """Unlike a real one, it takes a code more than once."""

    def __init__(self, case):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.metadata = {"issuer": self.issuer, "authorization_endpoint": f"{self.issuer}/auth?a=b",
                         "token_endpoint": f"{self.issuer}/token",
                         "jwks_uri": f"{self.issuer}/keys"}
        self.keys, self.codes = [key("1")], {}
        self.open, self.is_asked = threading.Event(), threading.Event()
        self.open.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        for step in (self.server_close, self.shutdown, self.open.set):
            case.addCleanup(step)

    def visit(self, url, subject, sign=None, **changes):
        """As a browser whose user signs in there. Returns what it comes back with."""
        asked = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(url).query))
        claims = {"iss": self.issuer, "sub": subject, "aud": asked["client_id"],
                  "nonce": asked["nonce"], "iat": int(time.time()), "exp": int(time.time()) + 600}
        code = secrets.token_urlsafe() + "&=+"
        self.codes[code] = asked, (sign or self.keys[-1].sign)({**claims, **changes})
        return {"code": code, "state": asked["state"]}
