"""Balance studies: many seeds of a match, on this machine's cores or on an executor."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._arrays import whole
from ._content import Content, Names, Source, names, toml
from ._match import MOST_SEED, MOST_TICK

if TYPE_CHECKING:
    from concurrent.futures import Executor

Table: TypeAlias = list[dict[str, Any]]

SHARES = 64
MOST_SHARES = 100_000
MOST_THREADS = 1024


@dataclass(frozen=True, repr=False)
class Balance:
    """What came of a study. Each table is a list of rows, as `pandas.DataFrame` takes it.

    Every row begins with its `variant`, and the `value` that it has in a sweep.
    """

    report: dict[str, Any]
    """All of it, as `quarrel balance --json` prints it."""

    @property
    def variants(self) -> Table:
        """How many matches, draws, timeouts and faults each variant had, and how long they were."""
        counts = ("matches", "draws", "timeouts", "faults")
        return [
            head | {name: it[name] for name in counts} | _spread("length", it["length"])
            for head, it in self._each()
        ]

    @property
    def wins(self) -> Table:
        """Each team's wins and rate with its 95% interval, and that rate's change from the base."""
        return [
            head
            | {"team": team, "wins": wins}
            | it["win_rates"][team]
            | _change(it.get("changes", {}).get(team, {}))
            for head, it in self._each()
            for team, wins in it["wins"].items()
        ]

    @property
    def kills(self) -> Table:
        """How many units of each type died, and the time that it took to kill one."""
        return [
            head | {"type": unit_type, "kills": times["count"]} | _spread("time", times)
            for head, it in self._each()
            for unit_type, times in it["time_to_kill"].items()
        ]

    @property
    def abilities(self) -> Table:
        """Each team's uses, hits, damage and damage per second with each ability."""
        return [head | row for head, it in self._each() for row in it["abilities"]]

    @property
    def odd(self) -> Table:
        """The seeds that are worth a look, each with why and the command that plays it."""
        return [head | row for head, it in self._each() for row in it["odd"]]

    def _each(self) -> list[tuple[dict[str, Any], dict[str, Any]]]:
        figures = [self.report, *self.report["variants"]]
        return [({"variant": it["label"], "value": it.get("value")}, it) for it in figures]

    def __repr__(self) -> str:
        scenario, matches, wins = (self.report[key] for key in ("scenario", "matches", "wins"))
        return f"<quarrel.Balance of {scenario}: {matches} seeds, wins {wins}>"


def _spread(name: str, spread: dict[str, float]) -> dict[str, float]:
    return {f"{name}_{part}": spread[part] for part in ("mean", "min", "median", "max")}


def _change(rate: dict[str, float]) -> dict[str, float | None]:
    return {"change": rate.get("rate")} | {
        f"change_{end}": rate.get(end) for end in ("low", "high")
    }


@dataclass(frozen=True)
class _Variant:
    label: str
    value: float | None
    packs: list[str]
    settings: dict[str, str]


def balance(
    scenario: Source,
    seeds: int | range = 100,
    *,
    packs: Names = (),
    settings: Mapping[str, object] | None = None,
    brains: Mapping[str, Source] | None = None,
    ticks: int | None = None,
    vary: Mapping[str, Iterable[object]] | None = None,
    against: Names = (),
    threads: int | None = None,
    executor: Executor | None = None,
    shares: int = SHARES,
) -> Balance:
    """Plays each of a range of seeds, or so many from 0, as `quarrel balance` does.

    It plays them again for each value of the one path in `vary`, or with each pack in `against`.
    With an `executor`, the seeds go to it in `shares` tasks that carry the packs, and `threads` is
    for each task: 1 by default. The result is the same however the work is shared.
    """
    seeds = seeds if isinstance(seeds, range) else range(whole(seeds, "seeds", MOST_SEED))
    if not seeds or seeds.step != 1 or seeds.start < 0 or seeds.stop > MOST_SEED:
        raise ValueError("`seeds` must be a count, or a range such as `range(100, 200)`")
    count = min(whole(shares, "shares", MOST_SHARES, 1), seeds.stop - seeds.start)
    ticks = None if ticks is None else whole(ticks, "ticks", MOST_TICK)
    threads = None if threads is None else whole(threads, "threads", MOST_THREADS, 1)
    scenario, against = os.fspath(scenario), names(against)
    written = {path: toml(value) for path, value in (settings or {}).items()}
    base = _Variant("base", None, [it for it in names(packs) if it not in against], written)
    variants = [base, *_variants(base, vary or {}, against)]

    contents = [
        Content(scenario, packs=it.packs, settings=it.settings, brains=brains) for it in variants
    ]
    for pack, content in zip(against, contents[1:], strict=False):
        if content.hash() == contents[0].hash():
            raise ValueError(f"the match loads `{pack}` anyway, so it cannot be played without")
    request: dict[str, object] = {
        "scenario": scenario,
        "seeds": [seeds.start, seeds.stop],
        "ticks": ticks,
        "swept": next(iter(vary or {}), None),
        "threads": threads or (None if executor is None else 1),
        "variants": [
            [it.label, it.value, [scenario, *_flags(it, ticks, brains or {})]] for it in variants
        ],
    }
    natives = [content._native for content in contents]
    if executor is None:
        return Balance(json.loads(_native.play_study(json.dumps(request), natives)))
    return Balance(json.loads(_share_out(executor, request, natives, count)))


def _variants(
    base: _Variant, vary: Mapping[str, Iterable[object]], against: list[str]
) -> list[_Variant]:
    if len(vary) + bool(against) > 1:
        raise ValueError("give one path in `vary`, or packs in `against`")
    variants = [_Variant(f"with {it}", None, [*base.packs, it], base.settings) for it in against]
    for path, values in vary.items():
        if isinstance(values, str):
            raise TypeError("`vary` takes a list of values, such as `range(4, 9)`")
        for value in islice(values, _native.MOST_SWEEP_VALUES + 1):
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            text = toml(value)
            number = float(text) if is_number else None
            variants.append(_Variant(text, number, base.packs, base.settings | {path: text}))
        if len(variants) > _native.MOST_SWEEP_VALUES:
            raise ValueError(f"a sweep may have at most {_native.MOST_SWEEP_VALUES} values")
    return variants


def _flags(variant: _Variant, ticks: int | None, brains: Mapping[str, Source]) -> list[str]:
    """Those with which `quarrel run` plays a variant."""
    flags = [] if ticks is None else [("--ticks", str(ticks))]
    flags += [("--pack", pack) for pack in variant.packs]
    flags += [("--brain", f"{side}={os.fspath(brain)}") for side, brain in brains.items()]
    flags += [("--set", f"{path}={value}") for path, value in variant.settings.items()]
    return [word for flag in flags for word in flag]


def _share_out(
    executor: Executor, request: dict[str, object], contents: list[_native.Content], count: int
) -> str:
    parcels, tasks = tuple(content.parcel() for content in contents), []
    try:
        for number in range(1, count + 1):
            share = json.dumps(request | {"share": [number, count]})
            tasks.append(executor.submit(play_share, share, parcels))
        return _native.merge_shares([task.result() for task in tasks])
    except BaseException:
        for task in tasks:
            task.cancel()
        raise


def play_share(request: str, parcels: tuple[bytes, ...]) -> str:
    """What a worker runs."""
    return _native.play_study(request, _load(tuple(parcels)))


@lru_cache(maxsize=1)
def _load(parcels: tuple[bytes, ...]) -> list[_native.Content]:
    return [_native.Content.from_parcel(parcel) for parcel in parcels]
