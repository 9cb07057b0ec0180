"""Plays each row of a file of reference attacks against the `runes` pack.

    python3 tools/cases/runes.py target/debug/quarrel CASES.json

A row has `use`, an `attacker` (`stats`, `equip`, `style`), a `target` (`type`, `stats`), the
`expected` fields of the first `rolled` event and, optionally, the `ticks_between` two attacks.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Table = dict[str, Any]

RUNES = ["air_rune", "water_rune", "earth_rune", "fire_rune", "mind_rune", "chaos_rune"]
# Chances are given to six places, and either side may have rounded the last.
TOLERANCE = 1.5e-6
# Long enough for two attacks at any speed in the pack.
TICKS = 12
STURDY = 1000
PLENTY = 100


def toml(value: object) -> str:
    """A value as inline TOML."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(toml(item) for item in value) + "]"
    return json.dumps(value, ensure_ascii=False)


def scenario(row: Table) -> str:
    """A scenario in which the row's attacker keeps attacking a target that outlasts it."""
    attacker, target = row["attacker"], row["target"]
    arrows = [item for item in attacker.get("equip", []) if item.endswith("_arrow")]
    carry = dict.fromkeys(RUNES + arrows, PLENTY)
    stats = {"hp": STURDY, **target.get("stats", {})}
    fields = {
        "packs": ["runes"],
        "ticks": TICKS,
        "map": "...",
        "unit": [
            {"name": "a", "type": "player", "team": "a", "at": [0, 0], "carry": carry, **attacker},
            {"name": "b", "team": "b", "at": [1, 0], **target, "stats": stats},
        ],
        "order": [{"tick": 1, "unit": "a", "use": row["use"], "target": "b", "repeat": True}],
    }
    return "".join(f"{key} = {toml(value)}\n" for key, value in fields.items())


def mismatches(binary: str, row: Table, file: Path) -> list[str]:
    """How the match differs from the row."""
    file.write_text(scenario(row), encoding="utf-8")
    command = [binary, "run", str(file), "--json"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if run.returncode != 0:
        return [f"the run failed: {run.stderr.strip()}"]
    events = [json.loads(line) for line in run.stdout.splitlines()]
    found = [json.dumps(event) for event in events if event["event"] in ("fault", "refused")]
    rolls = [event for event in events if event["event"] == "rolled"]
    if len(rolls) < 2:
        return [*found, f"{len(rolls)} attacks in {TICKS} ticks"]
    actual = {**rolls[0], "ticks_between": rolls[1]["tick"] - rolls[0]["tick"]}
    expected = dict(row["expected"])
    if "ticks_between" in row:
        expected["ticks_between"] = row["ticks_between"]
    for key, value in expected.items():
        if key not in actual or abs(actual[key] - value) > TOLERANCE:
            found.append(f"{key} is {actual.get(key)}, not {value}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description="Checks `runes` against reference attacks.")
    parser.add_argument("binary", help="the quarrel binary")
    parser.add_argument("cases", type=Path, help="a JSON list of rows")
    args = parser.parse_args()
    matched = 0
    try:
        rows = json.loads(args.cases.read_text(encoding="utf-8-sig"))
        with tempfile.TemporaryDirectory() as folder:
            for number, row in enumerate(rows, start=1):
                problems = mismatches(args.binary, row, Path(folder) / "case.toml")
                matched += not problems
                for problem in problems:
                    print(f"row {number}: {problem}", file=sys.stderr)
    except (OSError, ValueError) as error:
        parser.error(f"cannot check {args.cases}: {error}")
    except (KeyError, TypeError) as error:
        parser.error(f"{args.cases} is not a list of complete rows: {error!r}")
    print(f"{matched} of {len(rows)} rows match")
    return 0 if rows and matched == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
