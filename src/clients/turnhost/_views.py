"""Turns the patches that the server sends back into views."""

from __future__ import annotations

import json
from typing import Any

from .game import Json


def _apply(view: Json, operation: Json) -> None:
    """One operation of a JSON Patch."""
    _, *steps, key = (step.replace("~1", "/").replace("~0", "~")
                      for step in operation["path"].split("/"))
    parent: Any = view
    for step in steps:
        parent = parent[int(step) if isinstance(parent, list) else step]
    place = int(key) if isinstance(parent, list) else key
    if operation["op"] == "remove":
        del parent[place]
    elif operation["op"] == "add" and isinstance(place, int):
        parent.insert(place, operation["value"])
    else:
        parent[place] = operation["value"]


class Views:
    """The last view that each subscription was sent, to which its next patch applies. They are kept
    as text, so that nothing which a caller does to a view can change them."""

    def __init__(self) -> None:
        self._last: dict[str, str] = {}

    def answered(self, method: str, params: Json, result: Json) -> None:
        if method in ("game.join", "game.watch"):
            self._last[result["game"]] = json.dumps(result["view"])
        elif method == "game.leave":
            self._last.pop(params["game"], None)

    def hear(self, method: str, note: Json) -> None:
        """Puts a view in the place of any patch. Raises ConnectionError if the patch does not fit,
        since following the game afresh brings the whole view."""
        if method == "game.events" and "patch" in note:
            try:
                note["view"] = json.loads(self._last[note["game"]])
                for operation in note.pop("patch"):
                    _apply(note["view"], operation)
            except (LookupError, TypeError, ValueError) as error:
                raise ConnectionError("a patch does not fit the last view") from error
        if method == "game.events" and "view" in note:
            self._last[note["game"]] = json.dumps(note["view"])
        elif method == "game.reset":
            self._last[note["game"]] = json.dumps(note["state"]["view"])
        elif method == "game.over" and note.get("kept_as") and note["game"] in self._last:
            self._last[note["kept_as"]] = self._last[note["game"]]
        elif method == "game.deleted":
            self._last.pop(note["game"], None)
