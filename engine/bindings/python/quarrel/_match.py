"""A match in progress."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _native
from ._arrays import output, whole
from ._content import Content, Names, Source, names

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Event: TypeAlias = dict[str, Any]

MOST_SEED = 2**64 - 1
MOST_TICK = 2**32 - 1
MOST_NEIGHBOURS = 1024


@dataclass(frozen=True)
class Action:
    """An ability and its aim, which is at most one of the next four."""

    ability: str
    dir: str | None = None
    """A direction, such as `NE`."""
    offset: tuple[float, float] | None = None
    """The place that lies from the unit as this lies from `(0, 0)`."""
    enemy: int | None = None
    """One of the enemies that the team sees: 0 is the nearest."""
    other: int | None = None
    """Likewise among friends, and units with no team."""
    args: Mapping[str, float | str] = field(default_factory=dict, hash=False)


class Match:
    """A match of a scenario, which is `pack/name`, a file or a `Content`.

    `seed` and `ticks` replace the scenario's. `packs` are loaded as well. The brains of the teams
    in `control` stand down. Bad content raises `ContentError`, and an unknown name `ValueError`.
    """

    def __init__(
        self,
        scenario: Source | Content,
        seed: int | None = None,
        packs: Names = (),
        control: Names = (),
        ticks: int | None = None,
    ) -> None:
        if not isinstance(scenario, Content):
            scenario = Content(scenario, packs=packs)
        elif names(packs):
            raise ValueError("the content is loaded already: give `packs` to `Content`")
        seed = None if seed is None else whole(seed, "seed", MOST_SEED)
        ticks = None if ticks is None else whole(ticks, "ticks", MOST_TICK)
        self._adopt(_native.Match.start(scenario._native, seed, ticks))
        self._seed, self._ticks = seed, ticks
        self._take_over(names(control))

    def _adopt(self, native: _native.Match) -> None:
        self._native = native
        self._seed = self._ticks = None
        self._control: list[str] = []
        self._kinds: list[str] | None = None
        self._is_recording = False

    def _take_over(self, teams: list[str]) -> None:
        for team in teams:
            self._native.take_over(team)
        self._control = teams

    @property
    def tick(self) -> int:
        """The last tick played, or 0."""
        return self._native.tick()

    @property
    def is_over(self) -> bool:
        """Whether the match has ended."""
        return self._native.is_over()

    @property
    def winner(self) -> str | None:
        """The team or the alliance that won. None for a draw, or while the match goes on."""
        return self._native.winner()

    @property
    def alive(self) -> int:
        """How many units are alive, passengers included."""
        return self._native.alive()

    @property
    def teams(self) -> list[str]:
        """The names of the teams, in the order that they entered."""
        return self._native.teams()

    @property
    def content(self) -> Content:
        """What it is playing."""
        return Content._of(self._native.content())

    def hash(self) -> str:
        """A hash of the whole match, as the event `ended` has it."""
        return self._native.hash()

    def order(
        self,
        unit: str | Iterable[str],
        ability: str,
        target: str | ArrayLike | None = None,
        *,
        dir: str | None = None,
        path: ArrayLike | None = None,
        args: Mapping[str, float | str] | None = None,
        repeat: bool = False,
        queue: bool = False,
    ) -> None:
        """Gives a unit, or a group, an order for the next tick, as a scenario's `[[order]]` does.

        One that cannot be carried out gives a `refused` event.
        """
        order: dict[str, object] = {"unit": unit} if isinstance(unit, str) else {"units": [*unit]}
        if target is not None:
            order["target"] = target if isinstance(target, str) else _places(target, "target", 1)
        if path is not None:
            order["path"] = _places(path, "path", 2)
        order.update(use=ability, dir=dir, args=dict(args or {}))
        order.update(repeat=bool(repeat), queue=bool(queue))
        self._native.order(json.dumps(order, allow_nan=False, default=float))

    def subscribe(self, kinds: str | Iterable[str]) -> None:
        """Reports only these kinds of event from now on, which is faster."""
        self._kinds = names(kinds)
        self._native.subscribe(self._kinds)

    def step(self) -> list[Event]:
        """Plays one tick and returns its events. Once the match is over, it does nothing."""
        return self._after_step(self._native.step())

    def _after_step(self, events: str | None) -> list[Event]:
        if self._is_recording and self.is_over:
            try:
                self.stop_recording()
            except OSError as error:
                # To raise it would lose the last events too.
                warnings.warn(str(error), RuntimeWarning, stacklevel=3)
        return json.loads(events) if events else []

    def events_for(self, team: str) -> list[Event]:
        """The events of the last tick that a team learns of, with None for what it may not know."""
        return list(json.loads(self._native.events_for(team)))

    def view(self, team: str | None = None) -> dict[str, Any]:
        """The units, shots and areas on the map, or those that a team knows of."""
        return dict(json.loads(self._native.view(team)))

    def map(self) -> dict[str, Any]:
        """The terrain, as the match began."""
        return dict(json.loads(self._native.map()))

    def reset(self, seed: int | None = None) -> None:
        """Starts again, with a new seed or the same. It loads nothing, and ends a recording."""
        seed = self._seed if seed is None else whole(seed, "seed", MOST_SEED)
        self.stop_recording()
        self._native.restart(seed, self._ticks)
        self._seed = seed
        self._take_over(self._control)

    def reload(self, content: Content | None = None) -> None:
        """Carries the match over to other content, or to its own files as they now are.

        After an error it is as it was. Either way, the next step begins with an event that tells.
        """
        self._native.reload(None if content is None else content._native)

    def snapshot(self) -> bytes:
        """The whole match as of its last tick, without its content or the orders given since."""
        return self._native.snapshot()

    def restore(self, snapshot: bytes) -> None:
        """Goes to a snapshot of a match of the same content. It ends a recording."""
        restored = _native.Match.restore(self._native.content(), bytes(memoryview(snapshot)))
        self.stop_recording()
        self._native = restored
        if self._kinds is not None:
            restored.subscribe(self._kinds)

    def fork(self) -> Match:
        """A copy that plays on by itself, with the orders that wait. It is not recorded."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _native=self._native.fork(), _is_recording=False)
        return twin

    def save(self, path: Source) -> None:
        """Writes the match with its packs, for `Replay` or `quarrel resume`."""
        self._native.save(os.fspath(path))

    def record(self, path: Source) -> AbstractContextManager[object]:
        """Writes a replay until the match ends, or a `with` block around this call does."""
        self._native.record(os.fspath(path))
        self._is_recording = True
        block = ExitStack()
        block.callback(self.stop_recording)
        return block

    def stop_recording(self) -> None:
        """Ends any recording, and raises `OSError` if it could not be written."""
        self._is_recording = False
        self._native.stop_recording()

    def ids(self, team: str | None = None) -> NDArray[np.int32]:
        """The living units of a team, or of all, in the order that they entered.

        A unit's id never changes. The arrays of a team have a row for each of its ids.
        """
        return self._native.ids(team)

    def names(self, ids: ArrayLike) -> list[str | None]:
        """What orders and events call each unit, or None if it is long dead."""
        return self._native.names(ids)

    def types(self, ids: ArrayLike) -> list[str | None]:
        """The type of each unit, or None if it has left the match."""
        types = self._native.content().unit_types()
        return [types[place] if place >= 0 else None for place in self._native.types(ids)]

    def stat(self, ids: ArrayLike, name: str) -> NDArray[np.float64]:
        """A stat of each unit, whoever may know it, or NaN if the unit is long dead."""
        return self._native.stat(ids, name)

    def actions(self, unit_type: str) -> list[Action]:
        """What a type of unit can be ordered to do. An action's number is its place in the list."""
        listed = json.loads(self._native.actions(unit_type))
        return [Action(**it | {"offset": it["offset"] and tuple(it["offset"])}) for it in listed]

    def act(self, ids: ArrayLike, actions: ArrayLike) -> None:
        """Gives each unit an action of its type for the next tick, or none for -1.

        After an error no unit has been given one.
        """
        self._native.act(ids, actions)

    def mask(self, team: str, *, out: NDArray[np.bool_] | None = None) -> NDArray[np.bool_]:
        """`[unit, action]`: whether each would be carried out, as far as the team can tell.

        It is as wide as the longest of the units' lists, or as `out` if that is wider.
        """
        given = getattr(out, "shape", ())
        width = max([self._native.most_actions(team), *given[1:2]])
        rows = output(out, (self._native.size_of(team), width), "bool")
        # Rust may not be lent a bool that is neither.
        rows.fill(False)
        self._native.mask(team, width, rows)
        return rows

    def observe(
        self,
        team: str,
        radius: int = 6,
        *,
        channels: Sequence[str] = ("wall", "friend", "enemy", "hp"),
        out: NDArray[np.float32] | None = None,
    ) -> NDArray[np.float32]:
        """`[unit, y, x, channel]`: what the team knows of the cells around each of its units."""
        radius, channels = whole(radius, "radius", _native.MOST_RADIUS), names(channels)
        shape = (self._native.size_of(team), 2 * radius + 1, 2 * radius + 1, len(channels))
        rows = output(out, shape, "float32")
        self._native.observe(team, radius, channels, rows)
        return rows

    def neighbours(
        self,
        team: str,
        count: int = 8,
        *,
        among: Literal["all", "enemies", "others"] = "all",
        channels: Sequence[str] = ("dx", "dy", "unit", "friend", "enemy", "hp"),
        out: NDArray[np.float32] | None = None,
    ) -> NDArray[np.float32]:
        """`[unit, 1 + count, channel]`: each unit itself, then the nearest that its team sees."""
        count, channels = whole(count, "count", MOST_NEIGHBOURS), names(channels)
        rows = output(out, (self._native.size_of(team), 1 + count, len(channels)), "float32")
        self._native.neighbours(team, among, count, channels, rows)
        return rows

    def __repr__(self) -> str:
        return f"<quarrel.Match at tick {self.tick}, {self.alive} alive>"

    def __copy__(self) -> Match:
        return self.fork()

    def __deepcopy__(self, memo: object) -> Match:
        return self.fork()

    def __getstate__(self) -> dict[str, Any]:
        parts = (self.content, self.snapshot(), self._native.waiting_orders())
        return vars(self) | {"_native": parts, "_is_recording": False}

    def __setstate__(self, state: dict[str, Any]) -> None:
        content, snapshot, orders = state["_native"]
        vars(self).update(state, _native=_native.Match.restore(content._native, snapshot))
        if self._kinds is not None:
            self._native.subscribe(self._kinds)
        for order in orders:
            self._native.order(order)


def _places(given: ArrayLike, name: str, dimensions: int) -> object:
    """One position, or a list of them, as plain lists."""
    import numpy as np

    array = np.asarray(given)
    is_empty_path = dimensions == 2 and array.shape == (0,)
    if not is_empty_path and (
        array.shape[dimensions - 1 :] != (2,) or array.dtype.kind not in "iuf"
    ):
        wanted = "a unit's name or `(x, y)`" if dimensions == 1 else "a list of `(x, y)`"
        raise ValueError(f"`{name}` must be {wanted}, not {given!r}")
    return array.tolist()


def step_all(matches: Iterable[Match]) -> list[list[Event]]:
    """Plays one tick of each match, across all cores, and returns the events of each."""
    listed = list(matches)
    if len({id(match) for match in listed}) < len(listed):
        raise ValueError("a match is listed twice")
    played = _native.step_all([match._native for match in listed])
    return [match._after_step(events) for match, events in zip(listed, played, strict=True)]
