"""Clients and bots for turnhost: see turnhost-clients(7) and turnhost-bots(7)."""

from .connection import Connection
from .env import Env
from .game import Game
from .policy import serve
from .refusal import Refusal

__all__ = ["Connection", "Env", "Game", "Refusal", "serve"]
