"""Loading packs and a scenario."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from . import _native

Source: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = Source | Iterable[Source]


def names(given: Names) -> list[str]:
    """A list of names or paths. One alone stands for a list of it."""
    listed = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(name) for name in listed]


def toml(value: object) -> str:
    """A setting's value, as `--set` takes it."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    return plain if isinstance(plain, str) else _literal(plain)


def _literal(value: object) -> str:
    if isinstance(value, Mapping):
        fields = (f"{_literal(key)} = {_literal(inner)}" for key, inner in value.items())
        return f"{{ {', '.join(fields)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if value is None:
        raise TypeError("a setting cannot be None")
    return json.dumps(value, ensure_ascii=False)


class Content:
    """Packs and a scenario, loaded once for any number of matches. A pickle of it holds the packs.

    `scenario` is `pack/name` or a file. Each of `packs` is a name, a folder or a bundle. `settings`
    and `brains` are those of `--set` and `--brain`. Bad content raises `ContentError`.
    """

    def __init__(
        self,
        scenario: Source,
        *,
        packs: Names = (),
        settings: Mapping[str, object] | None = None,
        brains: Mapping[str, Source] | None = None,
    ) -> None:
        self._native = _native.Content.load(
            os.fspath(scenario),
            names(packs),
            [(path, toml(value)) for path, value in (settings or {}).items()],
            [(side, os.fspath(brain)) for side, brain in (brains or {}).items()],
        )
        for warning in self._native.warnings():
            warnings.warn(warning, stacklevel=2)

    @classmethod
    def _of(cls, native: _native.Content) -> Content:
        content = cls.__new__(cls)
        content._native = native
        return content

    @property
    def unit_types(self) -> list[str]:
        """The names of the types of unit."""
        return self._native.unit_types()

    def hash(self) -> str:
        """A hash of the packs, the scenario and the settings, wherever they lie on disk."""
        return self._native.hash()

    def __getstate__(self) -> bytes:
        return self._native.parcel()

    def __setstate__(self, parcel: bytes) -> None:
        self._native = _native.Content.from_parcel(parcel)
