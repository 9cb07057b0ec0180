#!/usr/bin/env python3
"""Times `quarrel balance` on two threads against one, and prints a Markdown table.

The two take turns, and each round gives one ratio of wall time, loading included.
It needs two cores that nothing else is using.
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from common import arguments, build_quarrel, count, ratio_cell, run_side, table_row

SCENARIOS = ("hexwar/skirmish", "arena/duel")
TRIAL_SEEDS = 10
# Memory is measured again on this many times fewer seeds.
FEWER = 10


def play(
    quarrel: Path, scenario: str, seeds: int, threads: int
) -> tuple[float, dict[str, Any], float]:
    """Returns the wall seconds, the report and the peak MiB of one run."""
    started = time.perf_counter()
    report, mib = run_side(
        quarrel, "balance", scenario, "--seeds", f"0..{seeds}", "--threads", str(threads), "--json"
    )
    return time.perf_counter() - started, report, mib


def seeds_for(quarrel: Path, scenario: str, seconds: int) -> int:
    """How many seeds keep one thread busy for about so long."""
    seeds = TRIAL_SEEDS
    while (taken := play(quarrel, scenario, seeds, 1)[0]) < seconds / 4:
        seeds *= 2
    return max(TRIAL_SEEDS, round(seeds * seconds / taken))


def measure(quarrel: Path, scenario: str, rounds: int, seconds: int) -> str:
    """Measures one scenario, and returns its row."""
    seeds = seeds_for(quarrel, scenario, seconds)
    pairs, peak = [], 0.0
    for number in range(1, rounds + 1):
        print(f"{scenario}: round {number} of {rounds}", file=sys.stderr)
        one, alone, _ = play(quarrel, scenario, seeds, 1)
        two, together, mib = play(quarrel, scenario, seeds, 2)
        if alone != together:
            sys.exit(f"error: {scenario} gave another report on two threads than on one")
        pairs.append((one, two))
        peak = max(peak, mib)
    rates = [f"{seeds / median(side):,.1f}" for side in zip(*pairs, strict=True)]
    memory = f"{peak:.0f} ({play(quarrel, scenario, seeds // FEWER, 2)[2]:.0f})"
    ratio = ratio_cell([one / two for one, two in pairs])
    return table_row([f"`{scenario}`", f"{seeds:,}", ratio, "at least 1.8x", *rates, memory])


def main() -> None:
    """Sets up, measures and reports."""
    parser = arguments(__doc__)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS, metavar="SCENARIO")
    parser.add_argument(
        "--seconds", type=count, default=6, help="the length of a turn on one thread (default: 6)"
    )
    args = parser.parse_args()
    try:
        quarrel = args.quarrel.absolute() if args.quarrel else build_quarrel()
        rows = [measure(quarrel, name, args.rounds, args.seconds) for name in args.scenarios]
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    headings = ["Scenario", "Seeds", "Ratio (range)", "Goal", "One thread", "Two threads", "MiB"]
    print(table_row(headings), "|---" * len(headings) + "|", *rows, sep="\n")
    print(
        "\nRates are medians, in matches a second. MiB is the peak on two threads,"
        f"\nand in brackets the peak for 1 in {FEWER} of the seeds."
    )


if __name__ == "__main__":
    main()
