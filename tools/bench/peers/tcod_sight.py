"""Times libtcod's symmetric shadowcasting and prints one line of JSON.

Each origin gets its own small map beforehand, so that only the C call is timed.
"""

import argparse
import json
import time
import warnings
from pathlib import Path

from usage import LEAST_CPU_SECONDS

# isort: split
import numpy as np
import tcod
from tcod.cffi import lib


def main() -> None:
    """Measures one radius."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=Path)
    parser.add_argument("radius", type=int)
    args = parser.parse_args()
    inputs, radius = json.loads(args.inputs.read_text()), args.radius
    clear = np.array([[symbol != "#" for symbol in row] for row in inputs["rows"]])

    # `Map` is deprecated, but nothing else reaches the C function without a copy.
    warnings.simplefilter("ignore")
    windows = []
    for x, y in inputs["origins"]:
        windows.append(tcod.map.Map(2 * radius + 1, 2 * radius + 1))
        windows[-1].transparent[:] = clear[y - radius : y + radius + 1, x - radius : x + radius + 1]
    maps = [window.map_c for window in windows]
    compute, algorithm = lib.TCOD_map_compute_fov, tcod.constants.FOV_SYMMETRIC_SHADOWCAST

    started, queries, cpu_seconds = time.process_time(), 0, 0.0
    while cpu_seconds < LEAST_CPU_SECONDS:
        for each in maps:
            compute(each, radius, radius, radius, True, algorithm)
        queries, cpu_seconds = queries + len(maps), time.process_time() - started
    mean = sum(int(window.fov.sum()) for window in windows) / len(windows)
    print(json.dumps({"queries": queries, "cpu_seconds": cpu_seconds, "mean": mean}))


if __name__ == "__main__":
    main()
