#!/usr/bin/env python3
"""Builds Quarrel, installs its peers, measures both, and prints Markdown tables.

The two sides of a comparison take turns, and each round gives one ratio, so
that a machine whose speed drifts slows both alike.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import report
from common import arguments
from from_python import python_comparisons
from scaling import growths
from workloads import GAMES, Bench, comparisons

GROUPS = (
    "melee",
    "python",
    "recording",
    "live",
    "matches",
    "chase",
    "war",
    "bolts",
    "crowd",
    "sight",
    "paths",
    "duel",
    "threads",
    "games",
    "scaling",
)


def main() -> None:
    """Sets up, measures and reports."""
    parser = arguments(__doc__)
    parser.add_argument(
        "--only", nargs="+", action="extend", choices=GROUPS, help="what to measure (default: all)"
    )
    parser.add_argument(
        "--write", action="store_true", help="put the tables and the chart in docs/performance.md"
    )
    parser.add_argument(
        "--old", type=Path, metavar="PATH", help="the peer of `live` and `matches`, if built"
    )
    parser.add_argument(
        "--wheel", type=Path, metavar="PATH", help="a wheel to use, not building one"
    )
    args = parser.parse_args()
    if args.write and args.only:
        parser.error("--write replaces every table, so it cannot go with --only")
    groups = args.only or GROUPS
    try:
        with tempfile.TemporaryDirectory(prefix="quarrel-bench-") as folder:
            bench = Bench(args.quarrel, Path(folder), args.rounds, args.old)
            # All are set up before any is measured, so that a missing peer is found at once.
            wanted = [it for group in groups for it in comparisons(bench, group)]
            wanted += python_comparisons(bench, args.wheel) if "python" in groups else ()
            outcomes = [bench.compare(it) for it in wanted]
            games = {name: bench.game(name) for name in GAMES if "games" in groups}
            grown = [bench.compare(it) for it in (growths(bench) if "scaling" in groups else ())]
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    sections = report.sections(outcomes, games, grown, args.rounds)
    print("\n\n".join(filter(None, [*sections.values(), report.shortfalls(outcomes)])))
    if args.write:
        report.write(sections, outcomes)


if __name__ == "__main__":
    main()
