"""The melee, played through the Python package."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from common import ROOT, prepare, target_folder
from workloads import PEERS, Bench, Comparison, sample


def install(wheel: Path | None) -> Path:
    """A Python that has the package: from a wheel, or else built from the checkout."""
    venv = target_folder() / "bench-python"
    python = venv / "bin" / "python"
    prepare(sys.executable, "-m", "venv", "--clear", venv)
    prepare(python, "-m", "pip", "install", "--quiet", wheel.absolute() if wheel else ROOT)
    return python


def python_comparisons(bench: Bench, wheel: Path | None) -> Iterator[Comparison]:
    """Each size with orders alone, and then with a view for each unit."""
    ours = partial(sample, "unit_steps", install(wheel), PEERS / "quarrel_melee.py")
    for way, flags, goal in (("from Python", [], 1.3), ("from Python, with views", ["--views"], 3)):
        for scenario, size in (("horde/melee-2k", "160"), ("horde/melee-20k", "500")):
            peer = bench.drive("unit_steps", "magent2_melee.py", size, *flags)
            side = partial(ours, scenario, *flags)
            yield Comparison(f"`{scenario}` {way}", "MAgent2", "unit-steps", goal, side, peer)
