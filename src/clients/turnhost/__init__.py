"""A connection to turnhostd that outlives the network: see turnhost-clients(7)."""

from .connection import Connection
from .game import Game
from .refusal import Refusal

__all__ = ["Connection", "Game", "Refusal"]
