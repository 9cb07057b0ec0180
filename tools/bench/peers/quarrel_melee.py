"""Plays a melee through Quarrel's Python package, and prints one line of JSON.

It is timed as `magent2_melee.py` is: actions are drawn beforehand, and a first untimed episode
warms it up and counts the units.
"""

import argparse
import json
import sys
import time

from usage import LEAST_CPU_SECONDS, peak_mib

# isort: split
import numpy as np

import quarrel

TICKS = 200
SEED = 1
TEAMS = ("red", "blue")
RADIUS = 6


def main() -> None:
    """Measures one scenario."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario")
    parser.add_argument("--views", action="store_true", help="read each unit's view on each tick")
    args = parser.parse_args()

    before_mib = peak_mib()
    match = quarrel.Match(args.scenario, seed=SEED, control=TEAMS, ticks=TICKS)
    match.subscribe([])
    shape, count = (TICKS, len(TEAMS), len(match.ids("red"))), len(match.actions("brawler"))
    table = np.random.default_rng(SEED).integers(count, size=shape, dtype=np.int32)
    drawn = [list(zip(TEAMS, rows, strict=True)) for rows in table]

    def play(*, views: bool, count: bool) -> int:
        unit_steps = 0
        for tick in drawn:
            if count:
                unit_steps += match.alive
            for team, actions in tick:
                if views:
                    match.observe(team, radius=RADIUS)
                ids = match.ids(team)
                match.act(ids, actions[: len(ids)])
            match.step()
        return unit_steps

    unit_steps, alive = play(views=False, count=True), match.alive
    cpu_seconds, episodes = 0.0, 0
    while cpu_seconds < LEAST_CPU_SECONDS:
        match.reset()
        started = time.process_time()
        play(views=args.views, count=False)
        cpu_seconds += time.process_time() - started
        episodes += 1
        if match.alive != alive:
            sys.exit("a timed episode differs from the one that was counted")

    report = {
        "unit_steps": unit_steps,
        "cpu_seconds": cpu_seconds / episodes,
        "alive": alive,
        "engine_mib": peak_mib() - before_mib - table.nbytes / 2**20,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
