#!/usr/bin/env python3
"""Many arena matches in real time on one server, with two clients each. It needs Linux, and
`pip install websockets`.
"""

import asyncio
import json
import random
import re
import time
from statistics import quantiles

from common import arguments, build_quarrel, count
from serving import Server, serve
from websockets.asyncio.client import connect

PERIOD = 0.1
DIRECTIONS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]


async def play(address: str, chance: random.Random, last_tick: int) -> dict[int, float]:
    """Moves and shoots on every tick, and returns when each observation came."""
    arrivals = {}
    # People do not all connect in the same instant.
    await asyncio.sleep(chance.random())
    async with connect(address, proxy=None) as socket:
        async for message in socket:
            now, text = time.monotonic(), str(message)
            found = '"type":"observation"' in text and re.findall(r'"tick":(\d+),"type":"obs', text)
            if not found:
                continue
            tick = int(found[-1])
            arrivals[tick] = now
            if tick > last_tick:
                break
            attack = {"name": "ranged", "target": [chance.randrange(21), chance.randrange(21)]}
            await socket.send(json.dumps({"move": chance.choice(DIRECTIONS), "attack": attack}))
    return arrivals


def delays(arrivals: dict[int, float]) -> list[float]:
    """How far each observation was behind the beat, which the promptest of them marks."""
    offsets = [at - tick * PERIOD for tick, at in arrivals.items() if tick > 1]
    beat = min(offsets)
    return [offset - beat for offset in offsets]


def p99_bound(metrics: dict[str, float]) -> float:
    """The bucket of the server's own histogram that holds the 99th percentile."""
    total = metrics["tick_lateness_seconds_count"]
    buckets = (name for name in metrics if name.startswith("tick_lateness_seconds_bucket"))
    return min(float(name.split('"')[1]) for name in buckets if metrics[name] >= 0.99 * total)


async def measure(server: Server, matches: int, ticks: int) -> None:
    spec = {"scenario": "arena/duel", "seats": ["red", "blue"]}
    started = [server.api("POST", "matches", {**spec, "seed": seed}) for seed in range(matches)]
    seats = [server.socket(it["tokens"][s], it["match"]) for it in started for s in spec["seats"]]
    cpu, clock = server.cpu_seconds(), time.monotonic()
    clients = await asyncio.gather(*(play(s, random.Random(n), ticks) for n, s in enumerate(seats)))
    cores = (server.cpu_seconds() - cpu) / (time.monotonic() - clock)
    late = quantiles([delay for client in clients for delay in delays(client)], n=100)
    slowest = min((ticks - 1) / (client[ticks + 1] - client[2]) for client in clients)
    print(f"{matches} matches and {len(clients)} clients, for {ticks} ticks")
    print(f"slowest match: {slowest:.2f} ticks a second")
    print(f"lateness at the server: 99% under {1000 * p99_bound(server.metrics()):.1f} ms")
    print(f"lateness at the clients: median {1000 * late[49]:.1f} ms, 99% {1000 * late[98]:.1f} ms")
    print(f"server: {cores:.2f} cores, {server.resident_mib():.0f} MiB")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--matches", type=count, default=200)
    parser.add_argument("--ticks", type=count, default=250)
    options = parser.parse_args()
    with serve(options.quarrel or build_quarrel()) as server:
        asyncio.run(measure(server, options.matches, options.ticks))


if __name__ == "__main__":
    main()
