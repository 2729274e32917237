"""A bot is a function from an observation to a choice, wherever it plays."""

from __future__ import annotations

import contextlib
import json
import operator
import random
import sys
from typing import Any, Callable, Dict, SupportsIndex, Union

from .refusal import Refusal

Json = Dict[str, Any]

# An offer, its index in the observation's actions, an action, or None to finish.
Choice = Union[Json, SupportsIndex, None]
Policy = Callable[[Json], Choice]


def move_for(choice: Choice, offers: list[Json]) -> Json:
    """As the line protocol has a move."""
    if choice is None:
        return {"finish": True}
    if not isinstance(choice, dict):
        index = operator.index(choice)
        if not -len(offers) <= index < len(offers):
            raise Refusal(f"There is no offer {index}; there are {len(offers)}.",
                          {"reason": "illegal_action"})
        choice = offers[index]
    if "label" in choice and isinstance(choice.get("action"), dict):
        return {"action": choice["action"], "complete": choice.get("complete", True)}
    return {"action": choice}


def serve(policy: Policy) -> None:
    """Plays as an exec: bot of turnhostctl simulate. What it prints goes to standard error."""
    answers = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        for line in sys.stdin.buffer:
            shown = json.loads(line)
            if shown["type"] == "start":
                random.seed(shown["seed"])
            elif shown["type"] == "turn":
                print(json.dumps(move_for(policy(shown), shown["actions"])), file=answers,
                      flush=True)
