#!/usr/bin/env python3
"""Keeps a server busy on loopback under a cap of 2 GiB, and then stops it in each way in turn.

It mixes a runaway match, endless waves, failing scripts, edits, live bundles, logins, failed saves,
backups, seeks and silent clients. It exits with 1 unless memory stayed flat, no character changed
and the ordinary matches kept time. It needs Linux, and `pip install websockets`.
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import median
from threading import Event

import soak_clients
from common import HERE, ROOT, build_quarrel, count
from serving import Server, serve
from soak_clients import Timekeeper
from soak_guild import Guild

CONFIG = """
watch = true
characters = "characters.db"
record = "replays"
limits.silence_seconds = 5

[[match]]
name = "steady"
intermission_seconds = 0
rotation = [{ scenario = "arena/duel" }, { scenario = "arena/ruins" }]

[[match]]
name = "guild"
scenario = "guild/scenarios/hall.toml"

[[match]]
name = "waves"
scenario = "hive/scenarios/waves.toml"
speed = 2

[[match]]
name = "edited"
speed = 5
intermission_seconds = 0
rotation = [{ scenario = "arena/scenarios/duel.toml" }]

[[match]]
name = "mixed"
speed = 10
ticks = 100
mode = "real_time"
intermission_seconds = 0
rotation = [{ scenario = "runes/hunt" }, { scenario = "archery/courtyard" }]

[[match]]
name = "failing"
ticks = 20
intermission_seconds = 0
rotation = [{ scenario = "vehicles/scenarios/duel.toml" }]

[[match]]
name = "runaway"
intermission_seconds = 2
rotation = [{ scenario = "echo/scenarios/valley.toml" }]
"""
ORDINARY = ["steady", "guild", "waves", "edited", "mixed"]
CAP_MIB = 2048
ROWS = 10
# Memory is flat if the median of the last quarter is within this of the second quarter's.
GROWTH, SLACK_MIB = 1.1, 16
# A match is on time if it keeps this share of its pace, and no frame is later than this.
LEAST_PACE, LATEST_MS = 0.98, 500


class Soak:
    def __init__(self, quarrel: Path, folder: Path) -> None:
        lay_out(folder)
        self.quarrel, self.folder, self.guild = quarrel, folder, Guild(quarrel, folder)
        self.log = (folder / "server.log").open("w")
        self.keepers = [Timekeeper(match) for match in ORDINARY]
        self.memory: list[float] = []
        self.done: Counter[str] = Counter()
        self.stop = Event()

    def server(self) -> AbstractContextManager[Server]:
        config = self.folder / "server.toml"
        return serve(self.quarrel, "--config", config, cap_mib=CAP_MIB, log=self.log)

    def repeat(self, name: str, pause: float, chore: Callable[[], None]) -> None:
        while not self.stop.wait(pause):
            chore()
            self.done[name] += 1

    def keep_busy(self, server: Server, seconds: int) -> None:
        self.guild.arrive(server)
        self.guild.earn(server)
        chores: dict[str, tuple[float, Callable[[], None]]] = {
            "deeds around characters": (0.2, partial(self.guild.act, server)),
            "visits": (0.1, partial(soak_clients.visit, server, random.Random(2))),
            "edits": (0.5, partial(soak_clients.edit, self.folder, random.Random(3))),
            "scrubbers": (2, partial(soak_clients.scrub, server, random.Random(4))),
            "old replays": (1, partial(soak_clients.come_and_go, server)),
            "silent players": (1, partial(soak_clients.fall_silent, server)),
        }
        with ThreadPoolExecutor(len(chores) + len(self.keepers)) as pool:
            work = [pool.submit(self.repeat, name, *chore) for name, chore in chores.items()]
            work += [pool.submit(keeper.watch, server, self.stop) for keeper in self.keepers]
            for each in work:
                each.add_done_callback(lambda _: self.stop.set())
            try:
                self.sample(server, seconds)
            finally:
                self.stop.set()
        for each in work:
            each.result()
        if failures := server.metrics()["match_failures_total"]:
            raise RuntimeError(f"{failures:.0f} matches were ended by a bug")
        if server.status("runaway")["round"] < 2:
            raise RuntimeError("the runaway match never ended")

    def sample(self, server: Server, seconds: int) -> None:
        print("seconds  matches    ticks  runaways  faults  MiB: median  peak")
        started = time.monotonic()
        for row in range(1, ROWS + 1):
            recent = [server.resident_mib()]
            while time.monotonic() - started < seconds * row / ROWS:
                if self.stop.wait(0.1):
                    return
                recent.append(server.resident_mib())
            self.memory += recent
            rounds = {it["match"]: it["round"] for it in server.api("GET", "matches")}
            seen = server.metrics()
            print(
                f"{time.monotonic() - started:7.0f}{sum(rounds.values()):9}"
                f"{seen['ticks_total']:9.0f}{rounds['runaway']:10}"
                f"{seen['script_faults_total']:8.0f}{median(recent):13.0f}{max(recent):6.0f}",
                flush=True,
            )

    def stop_in_each_way(self) -> None:
        """Each start must find the characters and the live bundles as they were."""
        ways = [(signal.SIGKILL, False), (signal.SIGHUP, False), (signal.SIGTERM, True)]
        for way, writes_fail in [*ways, (signal.SIGTERM, False)]:
            with self.server() as server:
                self.guild.arrive(server)
                self.guild.check("a restart")
                for _ in range(3):
                    self.guild.change_rules(server)
                if writes_fail:
                    self.guild.break_writes(server)
                server.process.send_signal(way)
                wanted = -way if way == signal.SIGKILL else int(writes_fail)
                if (code := server.process.wait(60)) != wanted:
                    raise RuntimeError(f"the exit code after {way.name} was {code}, not {wanted}")
            if writes_fail:
                self.guild.mend_writes()
            self.done["restarts"] += 1
        self.guild.compare(self.guild.database, "the last stop")

    def report(self) -> bool:
        print("\n" + ", ".join(f"{times} {name}" for name, times in self.done.items()) + "\n")
        quarter = len(self.memory) // 4
        early, late = median(self.memory[quarter : 2 * quarter]), median(self.memory[-quarter:])
        figures = f"{early:.0f} MiB, then {late:.0f}, and {max(self.memory):.0f} at most"
        results = [verdict("memory is flat", late <= early * GROWTH + SLACK_MIB, figures)]
        changes = "".join(f"\n  {name}: {how}" for name, how in self.guild.changed.items())
        results.append(
            verdict("no character changed", not changes, f"{self.guild.checks} checks{changes}")
        )
        for keeper in self.keepers:
            pace, usual, worst = keeper.pace(), keeper.delay_ms(0.99), keeper.delay_ms(1)
            figures = f"{pace:.1%} of its pace; 99% within {usual:.0f} ms, all within {worst:.0f}"
            is_on_time = pace >= LEAST_PACE and worst <= LATEST_MS
            results.append(verdict(f"`{keeper.match}` is on time", is_on_time, figures))
        return all(results)


def verdict(claim: str, holds: bool, figures: str) -> bool:
    print(f"{'ok    ' if holds else 'FAILED'} {claim}: {figures}")
    return holds


def lay_out(folder: Path) -> None:
    shutil.copytree(HERE / "soak-packs", folder, dirs_exist_ok=True)
    for pack in ["arena", "vehicles"]:
        shutil.copytree(ROOT / "content" / pack, folder / pack)
    system = '[system.failing]\nhooks.match_start = "failing.start"'
    (folder / "vehicles" / "failing.toml").write_text(system)
    endless = "return { start = function() while true do end end }"
    (folder / "vehicles" / "scripts" / "failing.lua").write_text(endless)
    (folder / "server.toml").write_text(CONFIG)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quarrel", type=Path, help="a binary to use, not building one")
    parser.add_argument("--seconds", type=count, default=300, help="how long (default: 300)")
    options = parser.parse_args()
    quarrel = (options.quarrel or build_quarrel()).resolve()
    with tempfile.TemporaryDirectory() as name:
        soak = Soak(quarrel, Path(name))
        try:
            with soak.server() as server:
                soak.keep_busy(server, options.seconds)
            soak.stop_in_each_way()
        except Exception:
            last = Path(soak.log.name).read_text().splitlines()[-10:]
            print("The server's log ends:", *last, sep="\n", file=sys.stderr)
            raise
        sys.exit(not soak.report())


if __name__ == "__main__":
    main()
