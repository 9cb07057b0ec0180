"""The exceptions that are Quarrel's own."""

import json
from collections.abc import Iterable
from typing import Any


class Error(Exception):
    """A replay or a snapshot is damaged or does not fit, or a match cannot be carried over."""


class ContentError(Error):
    """The packs or the scenario are bad. Its text has every diagnostic."""

    diagnostics: list[dict[str, Any]]
    """Each has `severity`, `message`, `help`, `file`, `line`, `column` and `text`."""

    def __init__(self, text: str, diagnostics: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(text)
        self.diagnostics = list(diagnostics)


def content_error(text: str, diagnostics: str) -> ContentError:
    """What the compiled module raises, with its diagnostics as JSON."""
    return ContentError(text, json.loads(diagnostics))


# Tracebacks and pickles name them as users do.
Error.__module__ = ContentError.__module__ = "quarrel"
