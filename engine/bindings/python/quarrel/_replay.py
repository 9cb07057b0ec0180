"""Recordings and saves."""

import json
import os
from collections.abc import Iterable

from . import _native
from ._arrays import whole
from ._content import Source, names
from ._match import MOST_TICK, Event, Match


class Replay:
    """A recording or a save, which needs no pack from elsewhere. A damaged one raises `Error`."""

    def __init__(self, path: Source) -> None:
        self._native = _native.Replay.open(os.fspath(path))

    @property
    def ticks(self) -> range:
        """The ticks that `seek` can reach. The first is 0 for a match that was recorded whole."""
        first, last = self._native.ticks()
        return range(first, last + 1)

    def events(
        self, kinds: str | Iterable[str] | None = None, *, first: int = 0, last: int = MOST_TICK
    ) -> list[Event]:
        """The events as they were played: of some kinds or all, from tick `first` to `last`."""
        wanted = [] if kinds is None else names(kinds)
        if kinds is not None and not wanted:
            return []
        ticks = whole(first, "first", MOST_TICK), whole(last, "last", MOST_TICK)
        return list(json.loads(self._native.events(wanted, *ticks)))

    def seek(self, tick: int) -> Match:
        """The match just after a tick. It plays on by its brains, and the orders that you give."""
        match = Match.__new__(Match)
        match._adopt(self._native.seek(whole(tick, "tick", MOST_TICK)))
        return match

    def verify(self) -> None:
        """Plays all of it again, and raises `Error` at the first difference."""
        self._native.verify()
