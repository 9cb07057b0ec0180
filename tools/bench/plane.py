#!/usr/bin/env python3
"""Times a duel against Robocode, and crowds of moving bodies, and prints Markdown tables.

The two sides of each comparison take turns, and each round gives one ratio of
CPU time, so that a machine whose speed drifts slows both alike.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from common import HERE, arguments, build_quarrel, prepare, ratio_cell, run_side, table_row

ROBOCODE_JAR = Path("/usr/share/java/robocode.jar")
SAMPLE_ROBOTS = Path("/usr/share/games/robocode/robots/sample")
JAVA_OPTIONS = (
    "-Xmx512M",
    "-Djava.awt.headless=true",
    # Robocode predates the Java versions that turn these two off.
    "-Djava.security.manager=allow",
    "--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED",
)
# Rounds of Robocode's battles. The first battle is
# not timed, which leaves out start-up and most of Java's compiling.
WARM_UP_ROUNDS = 100
TIMED_ROUNDS = 100
TICKS_PER_UPDATE = 3
WORKLOADS = ("duel", "bodies")

Side = Callable[[], float]


def take_turns(name: str, rounds: int, first: Side, second: Side) -> tuple[str, float, float]:
    """Runs two sides in turn, and returns the first over the second, and each one's median."""
    pairs = []
    for number in range(1, rounds + 1):
        print(f"{name}: round {number} of {rounds}", file=sys.stderr)
        pairs.append((first(), second()))
    ratios = ratio_cell([a / b for a, b in pairs])
    return ratios, median(a for a, _ in pairs), median(b for _, b in pairs)


def quarrel_updates(quarrel: Path) -> float:
    """Updates of both programs for each CPU second."""
    programs = HERE / "programs"
    report, _ = run_side(
        *(quarrel, "bench", HERE / "duel.toml", "--json", "--pack", "vehicles"),
        *("--brain", f"red={programs / 'spinner.lua'}"),
        *("--brain", f"blue={programs / 'weaver.lua'}"),
    )
    return float(report["ticks"] / TICKS_PER_UPDATE / report["cpu_seconds"])


def robocode_turns(folder: Path) -> float:
    """Turns for each CPU second of the whole Java process."""
    report, _ = run_side(
        "java",
        *JAVA_OPTIONS,
        *(f"-DWORKINGDIRECTORY={folder}", "-cp", f"{ROBOCODE_JAR}{os.pathsep}{folder / 'classes'}"),
        *("RobocodeDuel", folder, str(WARM_UP_ROUNDS), str(TIMED_ROUNDS)),
        cwd=folder,
    )
    return float(report["turns"] / report["cpu_seconds"])


def duel(quarrel: Path, rounds: int) -> str:
    """Measures the duel, and returns its table."""
    with tempfile.TemporaryDirectory(prefix="robocode-") as name:
        folder = Path(name)
        shutil.copytree(SAMPLE_ROBOTS, folder / "robots" / "sample")
        prepare("javac", "-cp", ROBOCODE_JAR, "-d", folder / "classes", HERE / "RobocodeDuel.java")
        ratio, ours, peer = take_turns(
            "duel", rounds, lambda: quarrel_updates(quarrel), lambda: robocode_turns(folder)
        )
    return (
        "| Workload | Ratio (range) | Goal | Quarrel | Robocode |\n|---|---|---|---|---|\n"
        + table_row(["Duel", ratio, "at least 10x", f"{ours:,.0f}", f"{peer:,.0f}"])
        + "\n\nRates are medians, per CPU second: Quarrel's updates"
        f" ({TICKS_PER_UPDATE} ticks and both programs),\nand Robocode's turns after a warm-up."
    )


def body_cost(quarrel: Path, size: str) -> float:
    """Nanoseconds of CPU for each body and tick."""
    scenario = HERE / "swarm" / "scenarios" / f"bodies-{size}.toml"
    report, _ = run_side(quarrel, "bench", scenario, "--json")
    return float(1e9 * report["cpu_seconds"] / report["unit_steps"])


def bodies(quarrel: Path, rounds: int) -> str:
    """Measures both crowds, and returns their table."""
    ratio, large, small = take_turns(
        "bodies", rounds, lambda: body_cost(quarrel, "10k"), lambda: body_cost(quarrel, "1k")
    )
    return (
        "| Workload | Ratio (range) | Goal | 10,000 | 1,000 |\n|---|---|---|---|---|\n"
        + table_row(["Moving bodies", ratio, "at most 2x", f"{large:,.0f}", f"{small:,.0f}"])
        + "\n\nCosts are medians, in nanoseconds of CPU for each body and tick."
    )


def main() -> None:
    """Sets up, measures and reports."""
    parser = arguments(__doc__)
    parser.add_argument(
        "--only",
        nargs="+",
        action="extend",
        choices=WORKLOADS,
        help="the workloads to run (default: all)",
    )
    args = parser.parse_args()
    names = dict.fromkeys(args.only or WORKLOADS)
    if "duel" in names and not (ROBOCODE_JAR.exists() and shutil.which("javac")):
        sys.exit(
            "error: the duel needs Robocode and a Java compiler. On Debian, run"
            " `sudo apt-get install robocode default-jdk`, or pass `--only bodies`."
        )
    measures = {"duel": duel, "bodies": bodies}
    try:
        quarrel = args.quarrel.absolute() if args.quarrel else build_quarrel()
        tables = [measures[name](quarrel, args.rounds) for name in names]
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    print("\n\n".join(tables))


if __name__ == "__main__":
    main()
