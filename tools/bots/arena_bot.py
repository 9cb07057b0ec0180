#!/usr/bin/env python3
"""A small bot for the arena. It keeps out of danger and in the zone, closes in, and shoots.

    quarrel serve arena/duel --bot red="python3 tools/bots/arena_bot.py" --once

With an address it uses a WebSocket instead, for which it needs `pip install websockets`:

    arena_bot.py "ws://127.0.0.1:7878/ws?protocol=1&token=TOKEN"
"""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

Json = dict[str, Any]
Tile = tuple[int, int]

STEPS = {
    "N": (0, -1),
    "NE": (1, -1),
    "E": (1, 0),
    "SE": (1, 1),
    "S": (0, 1),
    "SW": (-1, 1),
    "W": (-1, 0),
    "NW": (-1, -1),
}
FAVOURITE_RANGE = 3


def tile(pair: list[int]) -> Tile:
    return pair[0], pair[1]


def distance(a: Tile, b: Tile) -> int:
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]))


class Bot:
    def __init__(self, hello: Json) -> None:
        width, height = hello["map"]["width"], hello["map"]["height"]
        walls = {tile(wall) for wall in hello["map"]["walls"]}
        self.floor = {(x, y) for x in range(width) for y in range(height)} - walls
        self.centre = min(self.floor, key=lambda at: (distance(at, (width // 2, height // 2)), at))
        self.attacks = hello["rules"]["attacks"]

    def steps_from(self, x: int, y: int) -> dict[str, Tile]:
        """A diagonal step may not cut a corner."""
        return {
            name: (x + dx, y + dy)
            for name, (dx, dy) in STEPS.items()
            if {(x + dx, y + dy), (x + dx, y), (x, y + dy)} <= self.floor
        }

    def distances_to(self, goal: Tile) -> dict[Tile, int]:
        found, queue = {goal: 0}, deque([goal])
        while queue:
            here = queue.popleft()
            for there in self.steps_from(*here).values():
                if there not in found:
                    found[there] = found[here] + 1
                    queue.append(there)
        return found

    def move(self, seen: Json, enemy: Tile | None) -> str | None:
        here = tile(seen["self"]["pos"])
        away = self.distances_to(enemy or self.centre)
        zone = seen["zone"] and (seen["zone"]["next"] or seen["zone"]["safe"])

        def cost(at: Tile) -> float:
            harm = sum(it["damage"] for it in seen["danger"] if tile(it["tile"]) == at)
            outside = zone and max(
                max(zone["min"][axis] - at[axis], at[axis] - zone["max"][axis], 0)
                for axis in (0, 1)
            )
            wanted = FAVOURITE_RANGE if enemy else 0
            return float(harm + 20 * (outside or 0) + abs(away.get(at, 99) - wanted))

        choices: dict[str | None, Tile] = {None: here}
        if seen["self"]["cooldowns"]["step"] == 0:
            choices.update(self.steps_from(*here).items())
        return min(choices, key=lambda name: cost(choices[name]))

    def attack(self, seen: Json, enemy: Tile) -> Json | None:
        apart = distance(tile(seen["self"]["pos"]), enemy)
        for name, reach in [("repulsor", 1), ("ranged", 8), ("frostburst", 6)]:
            if name in self.attacks and apart <= reach and seen["self"]["cooldowns"][name] == 0:
                return {"name": name, "target": enemy}
        return None

    def turn(self, seen: Json) -> Json:
        enemy = next((tile(it["pos"]) for it in seen["enemies"] if it["state"] != "dead"), None)
        if seen["self"]["state"] != "normal":
            return {"tick": seen["tick"]}
        attack = enemy and self.attack(seen, enemy)
        return {"tick": seen["tick"], "move": self.move(seen, enemy), "attack": attack}


def play(lines: Iterable[str | bytes], send: Callable[[str], object]) -> None:
    for line in lines:
        message = json.loads(line)
        if message["type"] == "hello":
            bot = Bot(message)
        elif message["type"] == "observation":
            send(json.dumps(bot.turn(message)))


def main() -> None:
    if len(sys.argv) < 2:
        play(sys.stdin, lambda text: print(text, flush=True))
        return
    from websockets.sync.client import connect

    with connect(sys.argv[1]) as socket:
        play(socket, socket.send)


if __name__ == "__main__":
    main()
