#!/usr/bin/env python3
"""Times the melee scenarios against MAgent2 and prints a Markdown table.

The two sides take turns, and each round gives one ratio of unit-steps per CPU
second, so that a machine whose speed drifts slows both alike.
"""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from common import (
    HERE,
    arguments,
    build_quarrel,
    prepare,
    ratio_cell,
    run_side,
    table_row,
    target_folder,
)

PEER_VERSION = "0.3.4"
# The side of the peer's map for each scenario. The peer has no scripts, so the
# Lua scenario is set against its plain melee.
SCENARIOS = {
    "melee-2k": 160,
    "melee-20k": 500,
    "melee-200k": 1582,
    "melee-20k-lua": 500,
}


@dataclass(frozen=True)
class Sample:
    """One side's result in one round."""

    rate: float
    alive: int
    mib: float


@dataclass(frozen=True)
class Rounds:
    """Both sides' results for one scenario, round by round."""

    ours: list[Sample]
    peer: list[Sample]


def install_peer() -> Path:
    """Returns a Python that has MAgent2, installing it the first time."""
    venv = target_folder() / f"magent2-{PEER_VERSION}"
    python, complete = venv / "bin" / "python", venv / "complete"
    if not complete.exists():
        prepare(sys.executable, "-m", "venv", "--clear", venv)
        prepare(python, "-m", "pip", "install", "--quiet", f"magent2=={PEER_VERSION}")
        complete.touch()
    return python


def measure(*command: str | Path) -> Sample:
    """Runs one side."""
    report, process_mib = run_side(*command)
    return Sample(
        rate=report["unit_steps"] / report["cpu_seconds"],
        alive=report["alive"],
        mib=report.get("engine_mib", process_mib),
    )


def compare(name: str, quarrel: Path, python: Path, rounds: int) -> Rounds:
    """Runs both sides of one scenario in turn."""
    result = Rounds([], [])
    for number in range(1, rounds + 1):
        print(f"{name}: round {number} of {rounds}", file=sys.stderr)
        result.ours.append(measure(quarrel, "bench", f"horde/{name}", "--json"))
        result.peer.append(measure(python, HERE / "magent2_melee.py", str(SCENARIOS[name])))
    return result


def rate(samples: list[Sample]) -> float:
    """The median of unit-steps per CPU second."""
    return median(sample.rate for sample in samples)


def row(name: str, rounds: Rounds) -> str:
    """One scenario's line of the table."""
    ratios = [a.rate / b.rate for a, b in zip(rounds.ours, rounds.peer, strict=True)]
    sides = (rounds.ours, rounds.peer)
    cells = [
        f"`horde/{name}`",
        ratio_cell(ratios),
        *(f"{rate(side) / 1e6:.1f}M" for side in sides),
        " / ".join(f"{side[0].alive:,}" for side in sides),
        " / ".join(f"{max(sample.mib for sample in side):.0f}" for side in sides),
    ]
    return table_row(cells)


def print_table(results: dict[str, Rounds]) -> None:
    """Prints the table and its notes."""
    print("| Scenario | Ratio (range) | Quarrel | MAgent2 | Survivors | Peak MiB |")
    print("|---|---|---|---|---|---|")
    for name, rounds in results.items():
        print(row(name, rounds))
    print(
        "\nRates are medians, in unit-steps per CPU second."
        " Pairs are Quarrel / MAgent2.\n"
        "Quarrel's memory is its whole process, and never reads below that of this"
        " script,\nfrom which it is started. MAgent2's leaves out Python and the"
        " actions drawn for it."
    )
    small, large = results.get("melee-20k"), results.get("melee-200k")
    if small and large:
        print(
            "\nCost per unit at 200k over 20k:"
            f" Quarrel {rate(small.ours) / rate(large.ours):.2f}x,"
            f" MAgent2 {rate(small.peer) / rate(large.peer):.2f}x."
        )


def main() -> None:
    """Sets up both sides, measures them and reports."""
    parser = arguments(__doc__)
    parser.add_argument(
        "--python", type=Path, metavar="PATH", help="a Python that already has MAgent2"
    )
    parser.add_argument(
        "--only",
        nargs="+",
        action="extend",
        choices=SCENARIOS,
        type=lambda name: name.removeprefix("horde/"),
        help="the scenarios to run (default: all)",
    )
    args = parser.parse_args()
    try:
        quarrel = args.quarrel.absolute() if args.quarrel else build_quarrel()
        python = args.python or install_peer()
        names = dict.fromkeys(args.only or SCENARIOS)
        results = {name: compare(name, quarrel, python, args.rounds) for name in names}
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    print_table(results)


if __name__ == "__main__":
    main()
