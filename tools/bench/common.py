"""What the benchmark scripts share: their flags, the build, and running a side."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from subprocess import PIPE
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
# The commit of release 0.1.0.
OLD_COMMIT = "3a3b773"


def count(text: str) -> int:
    """Reads a flag's whole number, which is at least 1."""
    number = int(text)
    if number < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser with the flags that every benchmark has."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--quarrel", type=Path, metavar="PATH", help="a binary to use, not building one"
    )
    parser.add_argument("--rounds", type=count, default=5, help="turns for each side (default: 5)")
    return parser


def target_folder() -> Path:
    """Where Cargo builds."""
    named = os.environ.get("CARGO_TARGET_DIR")
    return Path(named).resolve() if named else ROOT / "target"


def prepare(*command: str | Path) -> None:
    """Runs a step of the set-up, keeping stdout for the table."""
    subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)


def build_old_quarrel() -> Path:
    """Builds the first release from the project's history, unless that has been done."""
    folder = target_folder() / f"quarrel-{OLD_COMMIT}"
    binary = folder / "target" / "release" / "quarrel"
    if not binary.exists():
        folder.mkdir(parents=True, exist_ok=True)
        prepare("git", "archive", "--output", folder / "source.tar", OLD_COMMIT)
        prepare("tar", "--extract", "--file", folder / "source.tar", "--directory", folder)
        places = ("--manifest-path", folder / "Cargo.toml", "--target-dir", folder / "target")
        # That release had no flags of its own for Luau.
        flags = ("--config", 'env.LUAU_CXXFLAGS=""', "--release", "--locked")
        prepare("cargo", "build", *flags, "--bin", "quarrel", *places)
    return binary


def build_quarrel() -> Path:
    """Builds the release binary, and the programs of `tools/bench` beside it."""
    target = target_folder()
    crates = ("-p", "quarrel", "-p", "quarrel-bench")
    prepare("cargo", "build", "--release", "--locked", *crates, "--target-dir", target)
    return target / "release" / "quarrel"


def run_side(*command: str | Path, cwd: Path | None = None) -> tuple[dict[str, Any], float]:
    """Runs one side, and returns the JSON on its last line of output and its peak MiB."""
    with (
        # The peers warn of much that does not matter, so it is shown only after a failure.
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, cwd=cwd, stdout=PIPE, stderr=errors, text=True) as child,
    ):
        output = child.stdout.read() if child.stdout else ""
        # Unlike `wait`, this gives the peak memory of this child alone.
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            errors.seek(0)
            sys.stderr.write(errors.read())
            raise subprocess.CalledProcessError(child.returncode, command)
    mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    report = json.loads(output.splitlines()[-1])
    # The system's figure is never below this script's own memory, which the child began with.
    return report, report.get("peak_mib") or mib


def ratio_cell(ratios: list[float]) -> str:
    """The median of the rounds' ratios, and their range."""
    return f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


def table_row(cells: list[str]) -> str:
    """A line of a Markdown table."""
    return f"| {' | '.join(cells)} |"
