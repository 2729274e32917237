from __future__ import annotations

from typing import Any


class Refusal(Exception):
    """The server's refusal; or, with the reason "disconnected", the lack of an answer."""

    def __init__(self, message: str, data: dict[str, Any]) -> None:
        super().__init__(message)
        self.data = data
        self.reason: str = data["reason"]
