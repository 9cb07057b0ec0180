"""Any pack as a PettingZoo environment. `quarrel.parallel_env` makes one."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from . import _native
from ._arrays import whole
from ._content import Names, names
from ._match import MOST_SEED, Match

__all__ = ["Env"]

Observation: TypeAlias = dict[str, NDArray[Any]]
Infos: TypeAlias = dict[str, dict[str, Any]]

VIEW_CHANNELS = ("wall", "friend", "enemy", "neutral", "hp", "seen", "shot", "area")
UNIT_CHANNELS = ("unit", "dx", "dy", "x", "y", "heading", "friend", "enemy", "hp")
SPARE = 32
MOST_SPARE = 100_000


@dataclass
class _Seat:
    """What an agent plays."""

    team: str
    unit: int | None
    # It takes the next unit that joins its team, and outlives each.
    is_spare: bool = False
    # The stat that rewards follow, as it was when they were last paid.
    score: float = 0.0
    # How many actions its unit has, while that is on the map for its team.
    actions: int | None = None


class Env(ParallelEnv):  # type: ignore[misc]
    """A match whose agents are units. Action 0 waits, and n is `match.actions(type)[n - 1]`.

    An agent's `observation` is a table of `unit_channels` and then a view of `view_channels`, both
    flattened. The table's rows are the unit, its 4 nearest enemies, and the 4 nearest others.
    """

    metadata = {"name": "quarrel_v0", "render_modes": []}
    render_mode = None

    def __init__(
        self,
        match: Match,
        *,
        control: Names | None,
        radius: int,
        reward: str | None,
        spare: int | None,
    ) -> None:
        content = match.content._native
        self.match = match
        match.subscribe([])
        self._teams = list(dict.fromkeys(match.teams if control is None else names(control)))
        match._take_over(self._teams)
        self._radius = whole(radius, "radius", _native.MOST_RADIUS)
        self._reward = "reward" if reward is None and content.has_stat("reward") else reward
        if spare is None:
            spare = SPARE if content.may_gain_units() else 0
        self._spare = whole(spare, "spare", MOST_SPARE)
        self._seeds = random.Random()

        self.view_channels = list(VIEW_CHANNELS)
        self.unit_channels = [
            *UNIT_CHANNELS,
            *(f"stat:{name}" for name in content.shown_stats()),
            *(f"type:{name}" for name in content.unit_types()),
        ]
        self._counts = [len(match.actions(name)) for name in content.unit_types()]
        self._width = 1 + max(self._counts, default=0)
        self._table_size = (1 + 2 * _native.NEAREST) * len(self.unit_channels)
        self._size = self._table_size + (2 * radius + 1) ** 2 * len(self.view_channels)
        self._observation_space = spaces.Dict(
            observation=spaces.Box(-np.inf, np.inf, (self._size,), np.float32),
            action_mask=spaces.Box(0, 1, (self._width,), np.int8),
        )
        self.observation_spaces: dict[str, spaces.Dict] = {}
        self.action_spaces: dict[str, spaces.Space[Any]] = {}
        self.possible_agents: list[str] = []
        self.agents: list[str] = []
        self._seats: dict[str, _Seat] = {}
        self._spares_made: dict[str, int] = {}
        self._seat_everyone()
        if not self._seats:
            raise ValueError("no unit is of a team that the agents control")

    def observation_space(self, agent: str) -> spaces.Dict:
        """The same for every agent."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The same size for every agent. Its mask tells which actions are its own."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Starts a match with this seed, or with one that follows from the last that was given."""
        if seed is None:
            seed = self._seeds.getrandbits(63)
        else:
            seed = whole(seed, "seed", MOST_SEED)
            self._seeds.seed(seed)
        self.match.reset(seed)
        self._seat_everyone()
        self._play_others()
        self._seat_arrivals()
        self.agents = list(self._seats)
        return self._observe(), self._infos()

    def step(
        self, actions: dict[str, int]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Plays a tick, and where sides take turns, on to the next turn of an agent."""
        if not self.agents:
            if self.match.tick == 0:
                raise RuntimeError("call `reset` before `step`")
            return {}, {}, {}, {}, {}
        self._act(actions)
        self.match.step()
        self._play_others()

        gone = self._find_gone()
        rewards = self._pay(gone)
        self._seat_arrivals()
        observations, infos = self._observe(), self._infos()
        match, left = self.match, {it for it in gone if not self._seats[it].is_spare}
        is_over = match.is_over
        is_cut = match._native.has_timed_out() and match.winner is None
        terminations = {it: it in left or is_over and not is_cut for it in self._seats}
        truncations = {it: is_cut and it not in left for it in self._seats}
        rewards = dict.fromkeys(self._seats, 0.0) | rewards
        self._seats = {it: seat for it, seat in self._seats.items() if it not in left}
        self.agents = [] if is_over else list(self._seats)
        return observations, rewards, terminations, truncations, infos

    def render(self) -> None:
        """Draws nothing. Record `env.match`, and watch that in the viewer."""

    def close(self) -> None:
        """Ends any recording."""
        self.match.stop_recording()

    def _seat_everyone(self) -> None:
        self._seats, self._spares_made = {}, {}
        self.possible_agents.clear()
        for team in self._teams:
            ids = self.match.ids(team)
            scores = self._scores(ids.tolist())
            for unit, name, score in zip(ids.tolist(), self.match.names(ids), scores, strict=True):
                self._add(str(name), _Seat(team, unit, score=score))
        for team in self._teams:
            for _ in range(self._spare):
                self._add_spare(team)

    def _add(self, agent: str, seat: _Seat) -> None:
        self._seats[agent] = seat
        self.possible_agents.append(agent)
        if agent not in self.action_spaces:
            self.observation_spaces[agent] = self._observation_space
            self.action_spaces[agent] = spaces.Discrete(self._width)

    def _add_spare(self, team: str) -> _Seat:
        seat = _Seat(team, None, is_spare=True)
        number = self._spares_made[team] = self._spares_made.get(team, 0) + 1
        self._add(f"{team}+{number}", seat)
        return seat

    def _seat_arrivals(self) -> None:
        """Gives each unit that has joined a team a spare agent, or a new one if none is free."""
        for team in self._teams:
            seats = [seat for seat in self._seats.values() if seat.team == team]
            present = set(self.match.ids(team).tolist())
            for seat in seats:
                if seat.is_spare and seat.unit not in present:
                    seat.unit = None
            arrivals = sorted(present - {seat.unit for seat in seats})
            free = (seat for seat in seats if seat.unit is None)
            for unit, score in zip(arrivals, self._scores(arrivals), strict=True):
                seat = next(free, None) or self._add_spare(team)
                seat.unit, seat.score = unit, score

    def _play_others(self) -> None:
        while not (self.match.is_over or self.match._native.takes_orders()):
            self.match.step()

    def _act(self, actions: dict[str, int]) -> None:
        ids, numbers = [], []
        for agent, action in actions.items():
            if agent not in self.action_spaces:
                raise ValueError(f"no agent is named {agent!r}")
            number, seat = (
                whole(action, f"actions[{agent!r}]", self._width - 1),
                self._seats.get(agent),
            )
            if seat and seat.unit is not None and 0 < number <= (seat.actions or 0):
                ids.append(seat.unit)
                numbers.append(number - 1)
        self.match.act(np.array(ids, np.int32), np.array(numbers, np.int32))

    def _units(self) -> dict[str, int]:
        return {agent: seat.unit for agent, seat in self._seats.items() if seat.unit is not None}

    def _find_gone(self) -> set[str]:
        units = self._units()
        types = self.match._native.types(np.array([*units.values()], np.int32))
        return {agent for agent, place in zip(units, types, strict=True) if place < 0}

    def _scores(self, units: list[int]) -> list[float]:
        if self._reward is None:
            return [0.0] * len(units)
        return list(self.match.stat(np.array(units, np.int32), self._reward).tolist())

    def _pay(self, gone: set[str]) -> dict[str, float]:
        if self._reward is not None:
            units, rewards = self._units(), {}
            for agent, score in zip(units, self._scores([*units.values()]), strict=True):
                seat = self._seats[agent]
                # A converted unit earns nothing for its old team, and a forgotten one has NaN.
                if seat.actions is not None and not math.isnan(score):
                    rewards[agent] = score - seat.score
                seat.score = score
            return rewards
        winner = self.match.winner
        if winner is None:
            return dict.fromkeys(gone, -1.0)
        won = {team: self.match._native.alliance_of(team) == winner for team in self._teams}
        return {agent: 1.0 if won[seat.team] else -1.0 for agent, seat in self._seats.items()}

    def _observe(self) -> dict[str, Observation]:
        """An agent whose unit is not on the map sees zeros, and may only wait."""
        match, places = self.match, {agent: row for row, agent in enumerate(self._seats)}
        seen = np.zeros((len(places), self._size), np.float32)
        masks = np.zeros((len(places), self._width), np.int8)
        masks[:, 0] = 1
        agents = {(seat.team, seat.unit): agent for agent, seat in self._seats.items()}
        for seat in self._seats.values():
            seat.actions = None
        for team in self._teams:
            ids = match.ids(team)
            if not len(ids):
                continue
            own = [agents[team, unit] for unit in ids.tolist()]
            for agent, place in zip(own, match._native.types(ids), strict=True):
                self._seats[agent].actions = self._counts[place]
            count, channels = _native.NEAREST, self.unit_channels
            parts = (
                match.neighbours(team, count, among="enemies", channels=channels),
                match.neighbours(team, count, among="others", channels=channels)[:, 1:],
                match.observe(team, self._radius, channels=self.view_channels),
            )
            rows, mask = [places[agent] for agent in own], match.mask(team)
            seen[rows] = np.concatenate([part.reshape(len(ids), -1) for part in parts], axis=1)
            masks[rows, 1 : 1 + mask.shape[1]] = mask
        return {
            it: {"observation": seen[row], "action_mask": masks[row]} for it, row in places.items()
        }

    def _infos(self) -> Infos:
        units = self._units()
        ids = np.array([*units.values()], np.int32)
        described = zip(self.match.names(ids), self.match.types(ids), strict=True)
        known = dict(zip(units, described, strict=True))
        infos: Infos = {}
        for agent, seat in self._seats.items():
            name, unit_type = known[agent] if seat.actions is not None else (None, None)
            infos[agent] = {"team": seat.team, "unit": name, "type": unit_type}
        return infos
