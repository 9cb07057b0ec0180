"""Sends bodies across MovingAI's maps on the plane, and compares their ways with an oracle's.

The oracle is Dijkstra's search over every free line between places round the convex corners.
Those lie just outside the true arcs, so its ways are a little longer than the shortest.

    tools/cases/plane_paths.py QUARREL FOLDER
"""

import heapq
import itertools
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

Place = tuple[float, float]

RADII = (0.1, 0.45)
# Of each map's queries, about so many are tried.
QUERIES = 40
LONGEST = 1.02
RULES = """
[rules]
space = "plane"
[unit.ghost]
stats.hp = 1
solid = false
abilities = ["go"]
body = {{ radius = {radius}, top_speed = 4 }}
[ability.go]
reach = {{}}
effects.say = {{ type = "script", lua = "probe.way" }}
effects.go = {{ type = "travel" }}
"""
PROBE = """
return { way = function(ctx)
  ctx:emit("way", { unit = ctx.source, places = ctx:path_to(ctx.source, ctx.at) })
end }
"""


class Oracle:
    """The ways of one size of body on one map."""

    def __init__(self, rows: list[str], radius: float) -> None:
        self.rows, self.radius = rows, radius
        self.places: list[Place] = []
        out = (radius + 0.004) / math.cos(math.pi / 12)
        for x, y in itertools.product(range(len(rows[0]) + 1), range(len(rows) + 1)):
            walls = [(u, v) for u in (-1, 1) for v in (-1, 1) if self.is_wall(x + u / 2, y + v / 2)]
            if len(walls) == 1:
                ((u, v),) = walls
                angles = map(math.radians, (15, 45, 75))
                self.places += [
                    (x - u * out * math.cos(a), y - v * out * math.sin(a)) for a in angles
                ]
        self.lines: list[list[int]] = [[] for _ in self.places]
        for a, b in itertools.combinations(range(len(self.places)), 2):
            if self.is_free(self.places[a], self.places[b]):
                self.lines[a].append(b)
                self.lines[b].append(a)

    def is_wall(self, x: float, y: float) -> bool:
        """Whether a place is in a wall, or off the map."""
        is_on_map = 0 <= y < len(self.rows) and 0 <= x < len(self.rows[0])
        return not is_on_map or self.rows[int(y)][int(x)] == "#"

    def is_free(self, a: Place, b: Place) -> bool:
        """Whether the body can go straight. Its ends must have room."""
        length = math.dist(a, b)
        if length == 0:
            return True
        across, down = (b[0] - a[0]) / length, (b[1] - a[1]) / length
        samples = [(a[0] + across * n / 2, a[1] + down * n / 2) for n in range(int(2 * length) + 2)]
        if any(self.is_wall(*it) for it in samples[:-1]):
            return False
        corners = {(int(x) + u, int(y) + v) for x, y in samples for u in (0, 1) for v in (0, 1)}
        cells = {(x - u, y - v) for x, y in corners for u in (0, 1) for v in (0, 1)}
        for left, top in (it for it in cells if self.is_wall(*it)):
            offsets = [(left + u - a[0], top + v - a[1]) for u in (0, 1) for v in (0, 1)]
            seen = [(x * across + y * down, y * across - x * down) for x, y in offsets]
            if any(0 <= ahead <= length and abs(aside) < self.radius for ahead, aside in seen):
                return False
            is_astride = min(it[1] for it in seen) < 0 < max(it[1] for it in seen)
            if is_astride and 0 < sum(it[0] for it in seen) / 4 < length:
                return False
        return True

    def shortest(self, start: Place, goal: Place) -> float:
        """The length of its way."""
        if self.is_free(start, goal):
            return math.dist(start, goal)
        numbered = list(enumerate(self.places))
        waiting = [(math.dist(start, it), n) for n, it in numbered if self.is_free(start, it)]
        heapq.heapify(waiting)
        best, done = math.inf, set()
        while waiting:
            length, number = heapq.heappop(waiting)
            here = self.places[number]
            if number not in done and length + math.dist(here, goal) < best:
                done.add(number)
                if self.is_free(here, goal):
                    best = length + math.dist(here, goal)
                for other in self.lines[number]:
                    heapq.heappush(waiting, (length + math.dist(here, self.places[other]), other))
        return best


def play(
    quarrel: str, rows: list[str], radius: float, trips: list[tuple[Place, Place]]
) -> tuple[dict[str, list[Place]], dict[str, int]]:
    """By unit: the way that `path_to` gives, and the tick on which it arrives."""
    scenario = 'ticks = 400\nmap = """\n' + "\n".join(rows) + '"""\n'
    for number, (start, goal) in enumerate(trips):
        scenario += f'[[unit]]\nname = "u{number}"\ntype = "ghost"\nat = {list(start)}\n'
        scenario += f'[[order]]\ntick = 1\nunit = "u{number}"\nuse = "go"\ntarget = {list(goal)}\n'
    files = {
        "pack.toml": 'name = "ways"\nversion = "1.0.0"',
        "rules.toml": RULES.format(radius=radius),
        "scripts/probe.lua": PROBE,
        "scenarios/all.toml": scenario,
    }
    with tempfile.TemporaryDirectory() as home:
        for name, text in files.items():
            Path(home, name).parent.mkdir(exist_ok=True)
            Path(home, name).write_text(text)
        command = (quarrel, "run", "--json", f"{home}/scenarios/all.toml")
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    events = [json.loads(line) for line in lines]
    ways = {it["unit"]: it.get("places", []) for it in events if it["event"] == "way"}
    arrivals = {it["unit"]: it["tick"] for it in events if it["event"] == "arrived"}
    return {name: [(x, y) for x, y in way] for name, way in ways.items()}, arrivals


def main() -> None:
    """Prints the worst ratios, and exits with 1 if a way is too long, too tight or missing."""
    quarrel, folder = sys.argv[1:]
    failures = 0
    for file, radius in itertools.product(sorted(Path(folder).glob("*.map")), RADII):
        lines = file.read_text().split("map\n")[1].split()
        rows = ["".join("." if it in ".GS" else "#" for it in line) for line in lines]
        queries = [
            it.split()[-5:-1] for it in Path(f"{file}.scen").read_text().strip().split("\n")[1:]
        ]
        ends = [[int(it) + 0.5 for it in query] for query in queries[:: len(queries) // QUERIES]]
        trips = [((x, y), (u, v)) for x, y, u, v in ends if (x, y) != (u, v)]
        oracle, (ways, arrivals) = Oracle(rows, radius), play(quarrel, rows, radius, trips)
        ratios, delays = [], []
        for number, (start, goal) in enumerate(trips):
            way, shortest = [start, *ways[f"u{number}"]], oracle.shortest(start, goal)
            legs = list(itertools.pairwise(way))
            ratios.append(sum(itertools.starmap(math.dist, legs)) / shortest)
            delays.append(arrivals.get(f"u{number}", math.inf) - math.ceil(shortest / 0.4))
            is_sound = way[-1] == goal and all(itertools.starmap(oracle.is_free, legs))
            if not is_sound or ratios[-1] > LONGEST or delays[-1] == math.inf:
                print(f"{file.name}: from {start} to {goal}: {way}", file=sys.stderr)
                failures += 1
        print(
            f"{file.name}, radius {radius}: {len(trips)} ways, from {min(ratios):.4f} to"
            f" {max(ratios):.4f} of the oracle's, walked at most {max(delays)} ticks late"
        )
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
