"""A game with no server, in the shape of PettingZoo's AEC interface."""

from __future__ import annotations

import json
import os
import subprocess
from typing import Any, Iterator, Mapping

from .game import Json
from .policy import Choice, move_for
from .refusal import Refusal

REWARDS = {"win": 1.0, "loss": -1.0}


class Env:
    """Each seat that no built-in bot plays is an agent: "seat_1", "seat_2" and so on."""

    def __init__(self, config: str | os.PathLike[str], name: str, *,
                 bots: Mapping[int, str] | None = None, choices: Mapping[str, Any] | None = None,
                 setup: Any = None, program: str | os.PathLike[str] = "turnhostctl") -> None:
        command = [os.fspath(program), "--config", os.fspath(config), "--json", "play"]
        command += [f"--choose={key}={json.dumps(value)}" for key, value in (choices or {}).items()]
        command += [] if setup is None else [f"--setup={json.dumps(setup)}"]
        self._process = subprocess.Popen([*command, "--", name], stdin=subprocess.PIPE,
                                         stdout=subprocess.PIPE)
        self._bots = {str(seat): bot for seat, bot in (bots or {}).items()}
        self._shown: Json = {}
        self.metadata: Json = self._call({"method": "info"})
        self._seats = {f"seat_{seat}": seat for seat in range(1, self.metadata["seats"] + 1)
                       if str(seat) not in self._bots}
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.agent_selection = ""
        self.rewards: dict[str, float] = {}
        self.terminations: dict[str, bool] = {}
        self.truncations: dict[str, bool] = {}
        self.infos: dict[str, Json] = {}
        self.result: Json | None = None

    def __enter__(self) -> Env:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    @property
    def num_agents(self) -> int:
        return len(self.agents)

    def reset(self, seed: int | str | None = None, options: Json | None = None) -> None:
        """Without a seed, it gives the next of the games that follow from the last one."""
        request: Json = {"method": "reset", "bots": self._bots}
        self._begin(self._call(request if seed is None else {**request, "seed": seed}))

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        """The agent that is to move; and once the game is over, each agent once more."""
        for _ in range(max_iter):
            if not self.agents:
                return
            yield self.agent_selection

    def observe(self, agent: str) -> Json:
        if self._shown.get("seat") == self._seats[agent]:
            return self._shown
        return self._call({"method": "observe", "seat": self._seats[agent]})

    def last(self, observe: bool = True) -> tuple[Json | None, float, bool, bool, Json]:
        """The observation, reward, termination, truncation and info of the selected agent."""
        agent = self.agent_selection
        if agent not in self.agents:
            raise Refusal("No game is under way; begin with reset.", {"reason": "conflict"})
        return (self.observe(agent) if observe else None, self.rewards[agent],
                self.terminations[agent], self.truncations[agent], self.infos[agent])

    def step(self, action: Choice) -> None:
        """Takes an offer, its index, an action, or None to finish. A Refusal changes nothing."""
        if self._shown.get("type") == "over" and self.agents and action is None:
            self._retire(self.agent_selection)
        else:
            move = move_for(action, self._shown.get("actions", []))
            self._show(self._call({"method": "step", **move}))

    def clone(self) -> int:
        """A number for this position, with its dice. It is good until a reset."""
        number: int = self._call({"method": "clone"})["clone"]
        return number

    def restore(self, clone: int) -> None:
        self._begin(self._call({"method": "restore", "clone": clone}))

    def drop(self, clone: int) -> None:
        self._call({"method": "drop", "clone": clone})

    def _begin(self, shown: Json) -> None:
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._show(shown)

    def _show(self, shown: Json) -> None:
        self._shown = shown
        self.agent_selection = f"seat_{shown['seat']}"
        self.result = shown.get("result")
        if shown["type"] == "over":
            for agent in self.agents:
                self.rewards[agent] = REWARDS.get(shown["outcomes"][self._seats[agent] - 1], 0.0)
                self.terminations[agent] = self.result is not None
                self.truncations[agent] = self.result is None

    def _retire(self, agent: str) -> None:
        self.agents.remove(agent)
        del self.rewards[agent], self.terminations[agent], self.truncations[agent]
        del self.infos[agent]
        if self.agents:
            self.agent_selection = self.agents[0]

    def _call(self, request: Json) -> Json:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            line = self._process.stdout.readline()
        except BrokenPipeError:
            line = b""
        if not line:
            self.close()
            raise Refusal("turnhostctl has ended; it says why on standard error.",
                          {"reason": "disconnected"})
        answer: Json = json.loads(line.decode())
        if "error" in answer:
            raise Refusal(answer["error"]["message"], answer["error"])
        return answer
