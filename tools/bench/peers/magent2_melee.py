"""Plays the melee workload in MAgent2 and prints one line of JSON.

Only the engine is timed: actions are drawn beforehand, a first untimed episode
warms it up and counts the units, and no rewards are computed. Nor are
observations, without `--views`.
"""

import argparse
import json
import sys
import time

from usage import LEAST_CPU_SECONDS, peak_mib

# isort: split
import magent2
import numpy as np
from magent2.environments.battle import battle

TICKS = 200
ACTIONS = 21
SEED = 1


def checkerboard(size: int) -> list[list[tuple[int, int, int]]]:
    """Each team's places (x, y, direction) in a block at the map's centre."""
    height = size // 5
    left, top = (size - 2 * height) // 2, (size - height) // 2
    teams: list[list[tuple[int, int, int]]] = [[], []]
    for column in range(2 * height):
        for row in range(height):
            teams[(column + row) % 2].append((left + column, top + row, 0))
    return teams


class Melee:
    """One world, with the actions that every episode in it repeats."""

    def __init__(self, size: int) -> None:
        self.places = checkerboard(size)
        shape = (TICKS, 2, len(self.places[0]))
        table = np.random.default_rng(SEED).integers(ACTIONS, size=shape, dtype=np.int32)
        self.actions = [(red, blue) for red, blue in table]
        # Python, NumPy and the actions are no part of the engine's memory.
        self.driver_mib = peak_mib()
        config = battle.get_config(size, False, SEED, **battle.default_reward_args)
        config.reward_rules.clear()
        self.world = magent2.GridWorld(config)

    def reset(self) -> None:
        """Puts every unit back at its start."""
        self.world.reset()
        self.world.set_seed(SEED)
        for team, places in zip(self.world.get_handles(), self.places, strict=True):
            self.world.add_agents(team, method="custom", pos=places)

    def alive(self) -> int:
        """How many units live."""
        return sum(int(self.world.get_num(team)) for team in self.world.get_handles())

    def play(self, *, count: bool, views: bool = False) -> int:
        """Plays one episode. With `count`, returns its unit-steps."""
        world = self.world
        red, blue = world.get_handles()
        unit_steps = 0
        for red_actions, blue_actions in self.actions:
            if count:
                unit_steps += self.alive()
            if views:
                world.get_observation(red)
                world.get_observation(blue)
            world.set_action(red, red_actions)
            world.set_action(blue, blue_actions)
            world.step()
            world.clear_dead()
        return unit_steps


def main() -> None:
    """Measures one size of map."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, help="the side of the map")
    parser.add_argument("--views", action="store_true", help="read each unit's view on each tick")
    args = parser.parse_args()
    melee = Melee(args.size)

    melee.reset()
    unit_steps = melee.play(count=True)
    alive = melee.alive()

    cpu_seconds, episodes = 0.0, 0
    while cpu_seconds < LEAST_CPU_SECONDS:
        melee.reset()
        started = time.process_time()
        melee.play(count=False, views=args.views)
        cpu_seconds += time.process_time() - started
        episodes += 1
        if melee.alive() != alive:
            sys.exit("a timed episode differs from the one that was counted")

    report = {
        "unit_steps": unit_steps,
        "cpu_seconds": cpu_seconds / episodes,
        "alive": alive,
        "engine_mib": peak_mib() - melee.driver_mib,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
