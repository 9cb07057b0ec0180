#!/usr/bin/env python3
"""Many arena matches in real time on one server, with two clients each. It needs Linux."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

from common import arguments, build_quarrel, count
from serving import serve

TICKS_PER_SECOND = 10
SEATS = ("red", "blue")
MATCHES = 200


def p99_bound(metrics: dict[str, float]) -> float:
    """The bucket of the server's own histogram that holds the 99th percentile."""
    total = metrics["tick_lateness_seconds_count"]
    buckets = (name for name in metrics if name.startswith("tick_lateness_seconds_bucket"))
    return min(float(name.split('"')[1]) for name in buckets if metrics[name] >= 0.99 * total)


def measure(quarrel: Path, clients: Path, matches: int, ticks: int) -> dict[str, Any]:
    """Plays the matches. CPU time counts from the first connection to the last tick."""
    spec = {"scenario": "arena/duel", "seats": SEATS, "ticks": ticks}
    with serve(quarrel) as server:
        started = [server.api("POST", "matches", {**spec, "seed": seed}) for seed in range(matches)]
        seats = [server.socket(it["tokens"][seat], it["match"]) for it in started for seat in SEATS]
        cpu, clock = server.cpu_seconds(), time.monotonic()
        output = subprocess.check_output([clients, str(ticks)], input="\n".join(seats), text=True)
        cpu, clock = server.cpu_seconds() - cpu, time.monotonic() - clock
        metrics = server.metrics()
        return {
            **json.loads(output),
            "match_seconds": metrics["ticks_total"] / TICKS_PER_SECOND,
            "cpu_seconds": cpu,
            "seconds": clock,
            "p99_lateness_seconds": p99_bound(metrics),
            "mib": server.resident_mib(),
        }


def main() -> None:
    """Measures one server, and prints what it took."""
    parser = arguments(__doc__)
    parser.add_argument("--matches", type=count, default=MATCHES)
    parser.add_argument("--ticks", type=count, default=250)
    options = parser.parse_args()
    quarrel = options.quarrel or build_quarrel()
    found = measure(quarrel, quarrel.with_name("clients"), options.matches, options.ticks)
    median, p99 = (1000 * found[f"{it}_delay_seconds"] for it in ("median", "p99"))
    print(f"{options.matches} matches, with two clients each, for {options.ticks} ticks")
    print(f"matches that one core would hold: {found['match_seconds'] / found['cpu_seconds']:.0f}")
    print(f"lateness at the server: 99% under {1000 * found['p99_lateness_seconds']:.1f} ms")
    print(f"lateness at the clients: median {median:.1f} ms, 99% {p99:.1f} ms")
    print(f"server: {found['cpu_seconds'] / found['seconds']:.2f} cores, {found['mib']:.0f} MiB")
    print(f"clients: {found['clients_cpu_seconds'] / found['seconds']:.2f} cores")


if __name__ == "__main__":
    main()
