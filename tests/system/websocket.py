"""A WebSocket client that can also misbehave."""

import json
import struct

from harness import Client

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10

# The example in RFC 6455, section 1.3.
KEY, PROOF = "dGhlIHNhbXBsZSBub25jZQ==", "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="


def frame(opcode, payload=b"", fin=True, masked=True, rsv=0, length=None):
    length = len(payload) if length is None else length
    head = bytes([fin << 7 | rsv << 4 | opcode])
    if length < 126:
        head += bytes([masked << 7 | length])
    else:
        wide = length > 0xffff
        head += bytes([masked << 7 | 126 + wide]) + struct.pack("!Q" if wide else "!H", length)
    mask = b"\x01\x02\x03\x04" if masked else b""
    return head + mask + bytes(b ^ mask[i % 4] if masked else b for i, b in enumerate(payload))


def handshake(**headers):
    headers = {"Host": "here", "Upgrade": "WebSocket", "Connection": "keep-alive, Upgrade",
               "Sec-WebSocket-Key": KEY, "Sec-WebSocket-Version": 13} | headers
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"GET /rpc HTTP/1.1\r\n{lines}\r\n".encode()


class Closed(ConnectionError):
    pass


class WebSocket(Client):
    def __init__(self, connection, early=b"", **headers):
        super().__init__(connection)
        self.pongs = []
        connection.sendall(handshake(**headers) + early)
        self.status = int(self.lines.readline().split()[1])
        self.head = b"".join(iter(self.lines.readline, b"\r\n")).decode()

    def send(self, *messages):
        self.socket.sendall(b"".join(frame(TEXT, json.dumps(m).encode()) for m in messages))

    def read_frame(self):
        if len(head := self.lines.read(2)) < 2:
            raise Closed(None)
        length = head[1]
        if length >= 126:
            length = int.from_bytes(self.lines.read(2 if length == 126 else 8), "big")
        self.is_last = head[0] >> 7
        return head[0] & 15, self.lines.read(length)

    def read(self):
        text = b""
        while True:
            opcode, payload = self.read_frame()
            if opcode == (CONTINUATION if text else TEXT):
                text += payload
                if self.is_last:
                    return json.loads(text)
            elif opcode == CLOSE:
                raise Closed(int.from_bytes(payload, "big"))
            elif opcode == PONG:
                self.pongs.append(payload)
            else:
                self.socket.sendall(frame(PONG, payload))

    def rest(self):
        """The messages that are left, and the code that it closed with."""
        messages = []
        try:
            while True:
                messages.append(self.read())
        except Closed as closed:
            return messages, closed.args[0]
