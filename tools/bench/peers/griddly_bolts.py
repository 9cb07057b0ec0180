"""Plays the bolts workload in Griddly and prints one line of JSON.

An order there names a cell, not a unit, so an untimed episode draws the orders
and the timed ones repeat them. No observations are computed.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

from usage import LEAST_CPU_SECONDS, peak_mib

# isort: split
import numpy as np
from griddly import GriddlyLoader

TICKS = 100
SEED = 1
TEAMS = (1, 2)


def level(rows: int) -> str:
    """A walled map, with `rows` rows of twice as many soldiers."""
    width, height = 4 * rows + 5, 2 * rows + 5
    cells = [["w", *"." * (width - 2), "w"] for _ in range(height)]
    cells[0] = cells[-1] = ["w"] * width
    for row in range(rows):
        for column in range(2 * rows):
            cells[3 + 2 * row][3 + 2 * column] = f"s{TEAMS[(row + column) % 2]}"
    return "".join(" ".join(line) + "\n" for line in cells)


class Bolts:
    """One game, which can be played again from its start."""

    def __init__(self, rows: int) -> None:
        rules = GriddlyLoader().load(str(Path(__file__).with_suffix(".yaml")))
        self.verbs = [rules.get_action_names().index(it) for it in ("move", "strike", "shoot")]
        self.game = rules.create_game("None")
        self.game.load_level_string(level(rows))
        self.players = [self.game.register_player(f"team{team}", "None") for team in TEAMS]
        self.game.init(False)

    def reset(self) -> None:
        """Puts every soldier back at its start."""
        self.game.reset()
        self.game.seed(SEED)

    def soldiers(self) -> list[list[list[int]]]:
        """The cells of each team's living soldiers."""
        found = [it for it in self.game.get_state()["Objects"] if it["Name"] == "soldier"]
        return [sorted(it["Location"] for it in found if it["PlayerId"] == team) for team in TEAMS]

    def tick(self, orders: list[Any]) -> None:
        """Gives each team its orders. The last team's end the tick."""
        self.players[0].step_multi(orders[0], False)
        self.players[1].step_multi(orders[1], True)

    def draw_episode(self) -> list[list[Any]]:
        """Plays at random, and returns each tick's orders as rows of x, y, verb and direction."""
        chance = np.random.default_rng(SEED)

        def draw(cells: list[list[int]]) -> object:
            verbs, ways = chance.choice(self.verbs, len(cells)), chance.integers(1, 5, len(cells))
            return np.column_stack([np.reshape(cells, (-1, 2)), verbs, ways]).astype(np.int32)

        episode = []
        for _ in range(TICKS):
            episode.append([draw(cells) for cells in self.soldiers()])
            self.tick(episode[-1])
        return episode


def main() -> None:
    """Measures one size of army."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, help="the rows of soldiers")
    driver_mib = peak_mib()
    bolts = Bolts(parser.parse_args().rows)
    bolts.reset()
    episode = bolts.draw_episode()
    survivors = bolts.soldiers()

    cpu_seconds, episodes = 0.0, 0
    while cpu_seconds < LEAST_CPU_SECONDS:
        bolts.reset()
        started = time.process_time()
        for orders in episode:
            bolts.tick(orders)
        cpu_seconds += time.process_time() - started
        episodes += 1
        if bolts.soldiers() != survivors:
            sys.exit("a timed episode differs from the one that was drawn")

    report = {
        "unit_steps": sum(len(team) for orders in episode for team in orders),
        "cpu_seconds": cpu_seconds / episodes,
        "alive": sum(map(len, survivors)),
        "engine_mib": peak_mib() - driver_mib,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
