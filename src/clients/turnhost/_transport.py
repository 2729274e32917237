"""Whole messages over a socket: a line each, or in WebSocket frames."""

from __future__ import annotations

import base64
import os
import socket
import ssl
import struct
import urllib.parse

PATIENCE = 10.0
MAX_MESSAGE_BYTES = 1 << 28
DEFAULT_PORTS = {"tcp": 6981, "tls": 6981, "ws": 80, "http": 80, "wss": 443, "https": 443}
TEXT, CLOSE, PING, PONG = 1, 8, 9, 10


class Lines:
    """Every failure is an OSError. After a socket.timeout it can be read again."""

    def __init__(self, link: socket.socket) -> None:
        self._link = link
        self._unread = bytearray()

    def close(self) -> None:
        self._link.close()

    def send(self, message: bytes) -> None:
        self._write(message + b"\n")

    def receive(self, timeout: float) -> bytes:
        return self._read_until(b"\n", timeout)

    def _write(self, data: bytes) -> None:
        self._link.settimeout(PATIENCE)
        self._link.sendall(data)

    def _fill(self, timeout: float) -> None:
        self._link.settimeout(timeout)
        data = self._link.recv(1 << 16)
        if not data:
            raise ConnectionError("the server has closed the connection")
        if len(self._unread) > MAX_MESSAGE_BYTES:
            raise ConnectionError(f"a message has more than {MAX_MESSAGE_BYTES} bytes")
        self._unread += data

    def _read_until(self, mark: bytes, timeout: float) -> bytes:
        searched = 0
        while (end := self._unread.find(mark, searched)) < 0:
            searched = max(len(self._unread) - len(mark), 0)
            self._fill(timeout)
        text = bytes(self._unread[:end])
        del self._unread[:end + len(mark)]
        return text


class WebSocket(Lines):
    def __init__(self, link: socket.socket, host: str, path: str) -> None:
        super().__init__(link)
        self._fragments = bytearray()
        key = base64.b64encode(os.urandom(16)).decode()
        self._write(f"GET {path} HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\n"
                    f"Connection: Upgrade\r\nSec-WebSocket-Key: {key}\r\n"
                    "Sec-WebSocket-Version: 13\r\n\r\n".encode())
        status = self._read_until(b"\r\n\r\n", PATIENCE).split(b"\r\n")[0]
        if status.split()[1:2] != [b"101"]:
            raise ConnectionError(f"there is no WebSocket at {path}: {status!r}")

    def send(self, message: bytes) -> None:
        self._send_frame(TEXT, message)

    def receive(self, timeout: float) -> bytes:
        while True:
            is_last, kind, payload = self._read_frame(timeout)
            if kind == CLOSE:
                raise ConnectionError("the server has closed the connection")
            if kind == PING:
                self._send_frame(PONG, payload)
            elif kind != PONG:
                self._fragments += payload
                if is_last:
                    message, self._fragments = bytes(self._fragments), bytearray()
                    return message

    def _send_frame(self, kind: int, payload: bytes) -> None:
        size, mask = len(payload), os.urandom(4)
        if size < 126:
            head = struct.pack("!BB", 0x80 | kind, 0x80 | size)
        elif size < 1 << 16:
            head = struct.pack("!BBH", 0x80 | kind, 0x80 | 126, size)
        else:
            head = struct.pack("!BBQ", 0x80 | kind, 0x80 | 127, size)
        self._write(head + mask + bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload)))

    def _peek(self, count: int, timeout: float) -> bytes:
        while len(self._unread) < count:
            self._fill(timeout)
        return bytes(self._unread[:count])

    def _read_frame(self, timeout: float) -> tuple[bool, int, bytes]:
        first, size = self._peek(2, timeout)
        head = 2 + {126: 2, 127: 8}.get(size, 0)
        if head > 2:
            size = int.from_bytes(self._peek(head, timeout)[2:], "big")
        payload = self._peek(head + size, timeout)[head:]
        del self._unread[:head + size]
        return bool(first & 0x80), first & 0x0F, payload


def dial(url: str, context: ssl.SSLContext | None) -> Lines:
    parts = urllib.parse.urlsplit(url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError(f"{url!r} is no URL like http://host:6980/rpc or tcp://host:6981")
    address = parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme]
    link = socket.create_connection(address, PATIENCE)
    try:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if parts.scheme in ("tls", "wss", "https"):
            context = context or ssl.create_default_context()
            link = context.wrap_socket(link, server_hostname=parts.hostname)
        if parts.scheme in ("tcp", "tls"):
            return Lines(link)
        path = parts.path if parts.path.endswith("/rpc") else parts.path.rstrip("/") + "/rpc"
        return WebSocket(link, parts.netloc, path)
    except OSError:
        link.close()
        raise
