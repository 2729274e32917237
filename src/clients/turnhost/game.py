"""A game that is followed: its state, kept current, and its events, each once and in order."""

from __future__ import annotations

import collections
import secrets
from typing import TYPE_CHECKING, Any, Callable, Dict, Iterator

from .policy import Policy, move_for
from .refusal import Refusal

if TYPE_CHECKING:
    from .connection import Connection

Json = Dict[str, Any]

# Past this many that nobody has taken, the oldest are dropped.
MAX_UNREAD_EVENTS = 100_000

# The members that a notification gives to the state as they are.
COPIED = {
    "turn.started": ("turn", "began", "deadline", "awaited", "active", "clocks"),
    "turn.actions": ("your_turn", "may_finish", "actions"),
    "turn.deadline": ("deadline", "left"),
    "game.events": ("view",),
    "game.seats": ("awaited", "finished"),
    "game.over": ("winners", "result", "clocks"),
    "game.host": ("host",),
    "game.channels": ("channels",),
    "game.proposals": ("proposals",),
    "game.rematch": ("rematch",),
}
NOT_TO_MOVE: Json = {"your_turn": False, "may_finish": False, "actions": []}


class Game:
    def __init__(self, connection: Connection, game: str, password: str | None) -> None:
        self.id = game
        self.state: Json = {}
        self._connection = connection
        self._password = password
        self._seq = 0
        self._unread: collections.deque[Json] = collections.deque(maxlen=MAX_UNREAD_EVENTS)
        self._held: list[Json] | None = None
        self._lost: Refusal | None = None
        self._changes = 0

    def call(self, method: str, /, **params: Any) -> Json:
        """A game.* method, on this game."""
        return self._connection.call(method, game=self.id, **params)

    def act(self, action: Json) -> bool:
        """Takes effect once, however often it has to be sent. False if it comes too late."""
        return self._order("game.act", action=action, key=secrets.token_hex(12))

    def finish(self) -> bool:
        """False if the turn has ended already."""
        return self._order("game.finish")

    def leave(self) -> None:
        """Stops following, and frees one's seat if the game has not begun."""
        self._lose(Refusal("You have left this game.", {"reason": "not_found"}))
        self.call("game.leave")

    def take_events(self) -> list[Json]:
        """The events since the last such call, or since it was followed."""
        events = list(self._unread)
        self._unread.clear()
        return events

    def events(self) -> Iterator[Json]:
        """Waits for each event, until the game is over."""
        while self._unread or self._goes_on():
            if self._unread:
                yield self._unread.popleft()
            else:
                self._connection.wait()

    def turns(self) -> Iterator[list[Json]]:
        """Gives one's actions each time that the game waits for one's move, until it is over."""
        while self._goes_on():
            seen = self._changes
            # Asked for afresh, since what was pushed may be from before one's own last move.
            fresh = self.call("game.state", actions=True) if self.state["your_turn"] else None
            if fresh and fresh["your_turn"] and fresh["turn"] == self.state["turn"]:
                self.state.update({key: fresh[key] for key in NOT_TO_MOVE})
                yield fresh["actions"]
            elif seen == self._changes:
                self._connection.wait()

    def play(self, policy: Policy) -> None:
        """Lets a bot play one's seat, with observations as an Env gives them, until the end."""
        for actions in self.turns():
            shown = {key: self.state[key] for key in ("seat", "turn", "view", "may_finish")}
            shown.update(type="turn", actions=actions, events=self.take_events())
            while not (move := move_for(policy(shown), shown["actions"])).get("complete", True):
                further = self.call("game.actions", prefix=move["action"])["actions"]
                shown = {**shown, "actions": further, "may_finish": False}
            if "action" in move:
                self.act(move["action"])
            else:
                self.finish()

    def _order(self, method: str, /, **params: Any) -> bool:
        try:
            self.call(method, turn=self.state["turn"], **params)
        except Refusal as refusal:
            if refusal.reason == "stale_turn" or self.state["status"] == "over":
                return False
            raise
        return True

    def _goes_on(self) -> bool:
        if self._lost:
            raise self._lost
        return bool(self.state["status"] != "over")

    def _look(self, call: Callable[..., Json]) -> Json:
        try:
            return call("game.state", game=self.id)
        except Refusal as refusal:
            if refusal.reason != "forbidden":
                raise
            return {}

    def _enter(self, call: Callable[..., Json], join: bool, **wishes: Any) -> None:
        # To join blindly would take a seat in whatever game has this id by now.
        state = {} if join else self._look(call)
        if self.state.get("seat") and not state.get("seat") and state.get("previous"):
            self._rename(state["previous"])
            state = self._look(call)
        if state.get("status") == "halted":
            self.state = state
        elif join or state.get("seat"):
            state = call("game.join", game=self.id, password=self._password, actions=True,
                         patches=True, **{k: v for k, v in wishes.items() if v is not None})
        else:
            state = call("game.watch", game=self.id, password=self._password, patches=True)
        is_continued = self.state and state["seq"] >= self._seq
        self.state, self._lost = state, None
        self._changes += 1
        self._connection._games[self.id] = self
        if is_continued:
            self._catch_up(call, state["seq"])
        else:
            self._seq = state["seq"]

    def _catch_up(self, call: Callable[..., Json], last: int) -> None:
        missed: list[Json] = []
        held = self._held = []
        try:
            after = self._seq
            while after is not None and after < last:
                page = call("game.history", game=self.id, after=after, limit=1000)
                missed += [event for event in page["events"] if event["seq"] <= last]
                after = page["next"]
        finally:
            self._held = None
        self._tell(missed + held)

    def _tell(self, events: list[Json]) -> None:
        if self._held is not None:
            self._held += events
            return
        for event in events:
            if event["seq"] > self._seq:
                self._seq = event["seq"]
                self._unread.append(event)
        self.state["seq"] = max(self.state["seq"], self._seq)

    def _rename(self, game: str) -> None:
        self._connection._games.pop(self.id, None)
        self.id = self.state["game"] = game
        self._connection._games[game] = self

    def _lose(self, why: Refusal) -> None:
        self._connection._games.pop(self.id, None)
        self._lost = why

    def _hear(self, method: str, note: Json) -> None:
        state = self.state
        self._changes += 1
        state.update({key: note[key] for key in COPIED.get(method, ()) if key in note})
        if method == "turn.started":
            self._begin_turn(note)
        elif method == "turn.deadline" and note["reason"] in ("paused", "resumed"):
            state["paused"] = note["reason"] == "paused"
        elif method == "turn.deadline" and note["reason"] != "warning":
            state["deadline_reason"] = note["reason"]
        elif method == "game.events":
            self._tell(note["events"])
        elif method == "game.seats":
            seats = {seat["seat"]: seat for seat in state["seats"] + note["seats"]}
            taken = [seat for _, seat in sorted(seats.items()) if seat["name"] is not None]
            state.update(seats=taken, free=max(state["free"] + len(state["seats"]) - len(taken), 0))
        elif method == "game.over":
            state.update(NOT_TO_MOVE, status="over", deadline=None, active=None, free=0,
                         secret=False)
            self._rename(note.get("kept_as", self.id))
        elif method == "game.halted":
            state.update(NOT_TO_MOVE, status="halted", deadline=None)
        elif method == "game.reset":
            self.state = note["state"]
        elif method == "game.deleted":
            self._lose(Refusal("It has been deleted.", {"reason": "not_found"}))

    def _begin_turn(self, note: Json) -> None:
        state = self.state
        state.update(NOT_TO_MOVE, status="running", finished=0, extra="asked" in note,
                     deadline_reason=None, now=note["began"], secret="secret" in note)
        # game.seats follows, but may take a moment.
        for seat in state["seats"]:
            seat["finished"] = False
            if state["secret"]:
                seat["awaited"] = note["awaited"] > 0 and seat["seat"] == state["seat"]
            elif "asked" in note:
                seat["awaited"] = seat["seat"] in note["asked"]
            elif state["mode"] == "sequential":
                seat["awaited"] = note["awaited"] > 0 and seat["seat"] == note["active"]
