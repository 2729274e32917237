"""The connection: it reconnects, signs in again, catches up and retries."""

from __future__ import annotations

import collections
import json
import random
import re
import socket
import ssl
import time
from typing import Any

from . import _transport
from ._views import Views
from .game import Game, Json
from .refusal import Refusal

HEARTBEAT = 15.0
LONGEST_PAUSE = 4.0
PASSING = ("unavailable", "rate_limited")

# Sent twice, these would act twice, unless they have a key.
UNREPEATABLE = re.compile(
    r"auth\.(?!status)|admin\.|moderation\.(?!reports)|(match\.seek|"
    r"account\.(email|delete|link|unlink)|tournament\.(create|start)|"
    r"game\.(create|chat|load|extend|propose|vote|cancel|delete_save|decline|report|invite|"
    r"uninvite))$")

# These are sent to a player, whichever games they follow.
PERSONAL = re.compile(r"match\.|server\.|tournament\.|game\.(invited|declined)$")
KEPT_NOTIFICATIONS = 1000


class Connection:
    """For one thread. It hears the server only during a call or a wait."""

    def __init__(self, url: str, token: str | None = None, *,
                 ssl_context: ssl.SSLContext | None = None) -> None:
        """Raises OSError if the server cannot be reached now. Later it tries for ever."""
        self.token = token
        self.player: str | None = None
        self.info: Json = {}
        self._url = url
        self._ssl_context = ssl_context
        self._link: _transport.Lines | None = None
        self._is_closed = False
        self._last_id = 0
        self._heard_at = 0.0
        self._skew_ms = 0.0
        self._notes: collections.deque[Json] = collections.deque()
        self._games: dict[str, Game] = {}
        self._views = Views()
        self._personal: collections.deque[Json] = collections.deque(maxlen=KEPT_NOTIFICATIONS)
        self._connect()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closed = True
        self._drop()

    def now(self) -> float:
        """Unix milliseconds, by the server's clock."""
        return time.time() * 1000 + self._skew_ms

    def sign_in(self, way: str, /, **params: Any) -> None:
        """way is guest, login, register or resume."""
        self._become(self.call(f"auth.{way}", **params))

    def sign_out(self) -> None:
        self.call("auth.logout")
        self._become({})

    def follow(self, game: str, *, join: bool = False, password: str | None = None,
               code: str | None = None, seat: int | None = None, setup: Any = None) -> Game:
        """Returns to one's seat; or else watches, or with join takes one as game.join does."""
        followed = self._games.get(game) or Game(self, game, password)
        followed._enter(self.call, join, code=code, seat=seat, setup=setup)
        return followed

    def take_notifications(self) -> list[Json]:
        """Those that have come and belong to no followed game, each with method and params."""
        return [self._personal.popleft() for _ in range(len(self._personal))]

    def call(self, method: str, /, **params: Any) -> Json:
        """Waits for the connection, and sends again whatever is safe to."""
        is_safe = params.get("key") or not UNREPEATABLE.match(method)
        while True:
            self._reconnect()
            try:
                return self._ask(method, **params)
            except OSError as error:
                self._drop()
                if not is_safe:
                    raise Refusal("The connection was lost.", {"reason": "disconnected"}) from error
            except Refusal as refusal:
                if refusal.reason != "unavailable" or not is_safe:
                    raise
                time.sleep(1)

    def wait(self, timeout: float = HEARTBEAT) -> None:
        """Returns once a game may have changed, or after so many seconds."""
        if self._notes or not self._link:
            self._reconnect()
            self._deliver()
            return
        try:
            try:
                self._notes.append(self._receive(max(min(timeout, HEARTBEAT), 0.001)))
            except socket.timeout:
                if time.monotonic() - self._heard_at >= HEARTBEAT:
                    self._set_clock()
            self._deliver()
        except OSError:
            self._drop()

    def _receive(self, timeout: float) -> Json:
        if not self._link:
            raise ConnectionError("there is no connection")
        message: Json = json.loads(self._link.receive(timeout))
        self._heard_at = time.monotonic()
        if "method" in message:
            self._views.hear(message["method"], message.get("params", {}))
        return message

    def _ask(self, method: str, /, **params: Any) -> Json:
        """One try, on this connection."""
        while self._link:
            self._last_id += 1
            request = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
            self._link.send(json.dumps(request).encode())
            while "method" in (answer := self._receive(_transport.PATIENCE)):
                self._notes.append(answer)
            self._deliver()
            if "error" not in answer:
                if method == "account.delete":
                    self._become({})
                result: Json = answer["result"]
                self._views.answered(method, params, result)
                return result
            error = answer["error"]
            pause = error["data"].get("retry_after_ms", float("inf")) / 1000
            if pause > LONGEST_PAUSE:
                raise Refusal(error["message"], error["data"])
            time.sleep(pause)
        raise ConnectionError("there is no connection")

    def _deliver(self) -> None:
        while self._notes:
            note = self._notes.popleft()
            if note.get("method") == "auth.ended":
                self._become({})
            elif PERSONAL.match(note.get("method", "")):
                self._personal.append({"method": note["method"], "params": note["params"]})
            elif game := self._games.get(note.get("params", {}).get("game")):
                game._hear(note["method"], note["params"])

    def _become(self, who: Json) -> None:
        if self.player and who.get("player") != self.player:
            for game in set(self._games.values()):
                game._lose(Refusal("You were signed out.", {"reason": "unauthenticated"}))
        self.player, self.token = who.get("player"), who.get("token")

    def _set_clock(self) -> None:
        sent = time.time()
        self.info = self._ask("server.info")
        self._skew_ms = self.info["now"] - (sent + time.time()) * 500

    def _connect(self) -> None:
        self._link = _transport.dial(self._url, self._ssl_context)
        try:
            self._set_clock()
            if self.token:
                self._become(self._ask("auth.resume", token=self.token))
            for game in set(self._games.values()):
                self._return_to(game)
        except (OSError, Refusal):
            self._drop()
            raise

    def _return_to(self, game: Game) -> None:
        try:
            game._enter(self._ask, False)
        except Refusal as refusal:
            if refusal.reason in PASSING:
                raise
            game._lose(refusal)

    def _reconnect(self) -> None:
        pause = 0.2
        while not self._link:
            if self._is_closed:
                raise Refusal("The connection is closed.", {"reason": "disconnected"})
            # Spread out, so that a restarted server does not meet everybody in one instant.
            time.sleep(pause * (0.5 + random.random()))
            pause = min(2 * pause, LONGEST_PAUSE)
            try:
                self._connect()
            except OSError:
                continue
            except Refusal as refusal:
                if refusal.reason not in PASSING:
                    self._become({})

    def _drop(self) -> None:
        if self._link:
            self._link.close()
        self._link = None
        self._notes.clear()
        self._views = Views()
