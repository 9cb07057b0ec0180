"""Plays each row of a file of reference fights against the `warband` pack.

    python3 tools/cases/fights.py target/debug/quarrel CASES.json

A row has an `attacker` and a `defender`. Each has `hp`, `max_hp`, `damage`, `strikes`, its own
`chance` to hit in percent, any of `slows`, `drains`, `first_strike` and `undrainable`, and as
`final` the exact chance of each hp that it may end with.

Each row is fought thousands of times. How often a side ends with each hp, and with at most that
hp, is put to an exact binomial test. The tests share one allowance for false alarms, so right
rules fail a file less than once in a million. An error of 8 in 100 in any of those chances is
all but sure to be found, and smaller ones are near 0 and 1.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from runes import toml

Table = dict[str, Any]

SIDES = ("attacker", "defender")
SPECIALS = {"slows": "slow", "drains": "drain", "first_strike": "first_strike"}
KEYS = {"hp", "max_hp", "damage", "strikes", "chance", "final", "undrainable", *SPECIALS}
# A match holds a block of pairs, which are too far apart to meet.
COLUMNS, ROWS, SPACING = 40, 25, 3
SEEDS = 4
FIGHTS = COLUMNS * ROWS * SEEDS
FALSE_ALARMS = 1e-6
# Chances are given to six places.
ROUNDING = 1e-6


class PlayError(Exception):
    """The fights of a row could not be played."""


def scenario(row: Table) -> str:
    """A scenario in which each of many attackers fights its own defender on the first tick."""
    units: Table = {}
    abilities: Table = {"attack": {"extends": "melee", "auto": {}}}
    blocks = []
    for column, (name, other) in enumerate(zip(SIDES, reversed(SIDES), strict=True)):
        side = row[name]
        if unknown := set(side) - KEYS:
            raise KeyError(f"unknown keys {sorted(unknown)}")
        specials = [special for key, special in SPECIALS.items() if side.get(key)]
        abilities[f"{name}_weapon"] = {"extends": ["melee_strike", *specials]}
        units[name] = {
            "extends": "foot",
            "abilities": ["attack"] if name == "attacker" else [],
            "data": {"melee": f"{name}_weapon"},
            "stats": {
                "hp": side["max_hp"],
                "melee_damage": side["damage"],
                "melee_strikes": side["strikes"],
                "defence": 100 - row[other]["chance"],
                "drainable": 0 if side.get("undrainable") else 1,
            },
        }
        block = {"at": [column, 0], "size": [COLUMNS, ROWS], "spacing": SPACING}
        blocks.append({"type": name, "teams": [name], "pools": {"hp": side["hp"]}, **block})
    fields = {
        "packs": ["warband"],
        "ticks": 1,
        "map": {"size": [COLUMNS * SPACING, ROWS * SPACING]},
        "define": {"unit": units, "ability": abilities},
        "block": blocks,
    }
    return "".join(f"{key} = {toml(value)}\n" for key, value in fields.items())


def play(binary: str, text: str, first_seed: int) -> dict[str, Counter[float]]:
    """How often each side ends with each hp."""
    finals: dict[str, Counter[float]] = {side: Counter() for side in SIDES}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "case.toml"
        file.write_text(text, encoding="utf-8")
        for seed in range(first_seed, first_seed + SEEDS):
            command = [binary, "run", str(file), "--json", "--seed", str(seed)]
            run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
            lines = run.stdout.splitlines()
            if run.returncode != 0 or not lines:
                raise PlayError(f"the run failed: {run.stderr.strip()}")
            if fault := next((line for line in lines if '"event":"fault"' in line), None):
                raise PlayError(fault)
            for unit in json.loads(lines[-1])["units"].values():
                finals[unit["type"]][unit["stats"]["hp"]] += 1
    if any(counts.total() != FIGHTS for counts in finals.values()):
        raise PlayError("some units are missing from the result")
    return finals


def at_least(count: int, chance: float) -> float:
    """The chance that something happens in this many of the fights, or more."""
    if count <= 0 or chance >= 1:
        return 1
    hit, miss, ways = math.log(chance), math.log1p(-chance), math.lgamma(FIGHTS + 1)
    return sum(
        math.exp(
            ways - math.lgamma(k + 1) - math.lgamma(FIGHTS - k + 1) + k * hit + (FIGHTS - k) * miss
        )
        for k in range(count, FIGHTS + 1)
    )


def compare(expected: dict[float, float], seen: Counter[float], allowance: float) -> list[str]:
    """The outcomes that came too often or too seldom. Chance alone gives any within `allowance`."""
    claims = [("an hp that is not listed", set(seen) - set(expected))]
    for hp in sorted(expected):
        claims.append((f"{hp:g} hp", {hp}))
        claims.append((f"at most {hp:g} hp", {it for it in (*seen, *expected) if it <= hp}))
    slack = ROUNDING * (len(expected) + 1)
    found = []
    for outcome, hps in claims:
        count, chance = sum(seen[hp] for hp in hps), sum(expected.get(hp, 0) for hp in hps)
        too_often = at_least(count, chance + slack)
        too_seldom = at_least(FIGHTS - count, max(1 - chance, 0) + slack)
        if min(too_often, too_seldom) < allowance / (2 * len(claims)):
            found.append(f"ends with {outcome} in {count / FIGHTS:.4f} of fights, not {chance:.4f}")
    return found


def mismatches(binary: str, row: Table, number: int, allowance: float) -> list[str]:
    """How the fights differ from the row."""
    expected = {
        side: {float(hp): chance for hp, chance in dict(row[side]["final"]).items()}
        for side in SIDES
    }
    for side in SIDES:
        chances = expected[side].values()
        if min(chances, default=0) < 0 or abs(sum(chances) - 1) > ROUNDING * (len(chances) + 1):
            return [f"the {side}'s `final` is not a set of chances that add up to 1"]
    try:
        seen = play(binary, scenario(row), number * SEEDS)
    except PlayError as error:
        return [str(error)]
    return [
        f"the {side} {problem}"
        for side in SIDES
        for problem in compare(expected[side], seen[side], allowance / len(SIDES))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description="Checks `warband` against reference fights.")
    parser.add_argument("binary", help="the quarrel binary")
    parser.add_argument("cases", type=Path, help="a JSON list of rows")
    args = parser.parse_args()
    matched = 0
    try:
        rows = json.loads(args.cases.read_text(encoding="utf-8-sig"))

        def check(number: int, row: Table) -> list[str]:
            return mismatches(args.binary, row, number, FALSE_ALARMS / len(rows))

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for number, problems in enumerate(pool.map(check, range(len(rows)), rows), start=1):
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
