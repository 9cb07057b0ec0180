"""What is compared with what, and how each side is set up and run."""

import json
import os
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

import load
import threads
from common import HERE, ROOT, build_old_quarrel, build_quarrel, prepare, run_side, target_folder

PEERS = HERE / "peers"
PYTHON_PEERS = ("magent2==0.3.4", "griddly==1.6.7", "tcod==21.2.2", "pyrvo==0.4.3")
ROBOCODE_JAR = Path("/usr/share/java/robocode.jar")
SAMPLE_ROBOTS = Path("/usr/share/games/robocode/robots/sample")
JAVA_OPTIONS = (
    "-Xmx512M",
    "-Djava.awt.headless=true",
    # Robocode predates the Java versions that turn these two off.
    "-Djava.security.manager=allow",
    "--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED",
)
# Of two battles. The first is not timed, which leaves out start-up and most of Java's compiling.
ROBOCODE_ROUNDS = ("60", "40")
TICKS_PER_UPDATE = 3
LIVE_TICKS = 100
# What `quarrel balance` plays, and for about how many seconds on one thread.
THREADED = "hexwar/skirmish"
THREADED_SECONDS = 3
# Scenarios that are timed against the first release, and how many matches of each.
STUDIED = {"arena/duel": 60, "archery/courtyard": 20, "runes/hunt": 60}
# A scenario of each other game.
GAMES = {
    "hexwar/skirmish": 20,
    "vehicles/duel": 20,
    "warband/duel": 50,
    "frontline/pass": 2,
}

Report = dict[str, Any]


@dataclass(frozen=True)
class Sample:
    """One side's result in one round."""

    rate: float
    mib: float | None
    # What shows that both sides did the same work, such as the survivors.
    check: float | None
    report: Report


@dataclass(frozen=True)
class Comparison:
    """Two sides, and the ratio of their rates that is aimed for."""

    name: str
    peer_name: str
    # What a rate counts.
    unit: str
    goal: float
    ours: Callable[[], Sample]
    peer: Callable[[], Sample]


@dataclass(frozen=True)
class Outcome:
    """Both sides' results, round by round."""

    of: Comparison
    ours: list[Sample]
    peer: list[Sample]

    @property
    def ratios(self) -> list[float]:
        """Our rate over the peer's, for each round."""
        return [a.rate / b.rate for a, b in zip(self.ours, self.peer, strict=True)]

    @property
    def ratio(self) -> float:
        """The median of the rounds."""
        return median(self.ratios)


def sample(count: str, *command: str | Path, cwd: Path | None = None) -> Sample:
    """Runs a side whose report has `count` and `cpu_seconds`."""
    report, process_mib = run_side(*command, cwd=cwd)
    # A query's memory is lost in that of its process.
    own_mib = process_mib - report.get("drawn_mib", 0)
    mib = None if "mean" in report else report.get("engine_mib", own_mib)
    check = report.get("mean", report.get("metres", report.get("alive")))
    return Sample(report[count] / report["cpu_seconds"], mib, check, report)


@dataclass
class Bench:
    """The programs of one run, each made ready when it is first needed."""

    given: Path | None
    folder: Path
    rounds: int
    given_old: Path | None = None

    @cached_property
    def old(self) -> Path:
        """The binary of the first release."""
        return self.given_old.absolute() if self.given_old else build_old_quarrel()

    @property
    def old_name(self) -> str:
        """What the tables call that."""
        return f"`{self.given_old.name}`" if self.given_old else "Quarrel 0.1.0"

    @cached_property
    def quarrel(self) -> Path:
        """The release binary, with `orders` and `spatial` beside it."""
        return self.given.absolute() if self.given else build_quarrel()

    @cached_property
    def python(self) -> Path:
        """A Python that has the peers, which are installed the first time."""
        venv = target_folder() / "peers"
        python, pins = venv / "bin" / "python", venv / "pins"
        if not pins.exists() or pins.read_text().split() != list(PYTHON_PEERS):
            prepare(sys.executable, "-m", "venv", "--clear", venv)
            prepare(python, "-m", "pip", "install", "--quiet", *PYTHON_PEERS)
            pins.write_text("\n".join(PYTHON_PEERS))
        return python

    @cached_property
    def robocode(self) -> Callable[[], Sample]:
        """Robocode's side of the duel, in turns."""
        if not (ROBOCODE_JAR.exists() and shutil.which("javac")):
            sys.exit(
                "error: the duel needs Robocode and a Java compiler. On Debian, run"
                " `sudo apt-get install robocode default-jdk`, or leave it out with `--only`."
            )
        home = self.folder / "robocode"
        shutil.copytree(SAMPLE_ROBOTS, home / "robots" / "sample")
        prepare("javac", "-cp", ROBOCODE_JAR, "-d", home / "classes", PEERS / "RobocodeDuel.java")
        places = (f"-DWORKINGDIRECTORY={home}", "-cp", f"{ROBOCODE_JAR}{os.pathsep}classes")
        command = ("java", *JAVA_OPTIONS, *places, "RobocodeDuel", str(home), *ROBOCODE_ROUNDS)
        return partial(sample, "turns", *command, cwd=home)

    @cached_property
    def spatial_inputs(self) -> Path:
        """A file with a map that is one fifth wall, places to look from, and routes to find."""
        side, margin, chance = 256, 21, random.Random(1)
        rows = ["".join(chance.choices("#.", (1, 4), k=side)) for _ in range(side)]
        floor = {(x, y) for y in range(side) for x in range(side) if rows[y][x] == "."}
        # Every route must exist, so only the floor that joins the centre is used.
        joined = [min(floor, key=lambda at: (abs(at[0] - 128) + abs(at[1] - 128), at))]
        floor.remove(joined[0])
        for x, y in joined:
            for cell in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if cell in floor:
                    floor.remove(cell)
                    joined.append(cell)
        inner = [at for at in joined if margin <= min(at) and max(at) < side - margin]
        routes = [chance.choices(joined, k=2) for _ in range(200)]
        path = self.folder / "spatial.json"
        inputs = {"rows": rows, "origins": chance.choices(inner, k=1000), "routes": routes}
        path.write_text(json.dumps(inputs))
        return path

    def play(self, count: str, *arguments: str | Path) -> Callable[[], Sample]:
        """A side that is `quarrel bench`."""
        return partial(sample, count, self.quarrel, "bench", "--json", *arguments)

    def order(
        self, scenario: str, ticks: int, matches: int, *flags: str | Path
    ) -> Callable[[], Sample]:
        """A side that is `orders.rs`, which plays through the public API."""
        arguments = (ROOT / "content", scenario, str(ticks), str(matches), *flags)
        return partial(sample, "unit_steps", self.quarrel.with_name("orders"), *arguments)

    def drive(self, count: str, driver: str, *arguments: str | Path) -> Callable[[], Sample]:
        """A side that is one of the peers' drivers."""
        return partial(sample, count, self.python, PEERS / driver, *arguments)

    def spatial(self, *job: str) -> Callable[[], Sample]:
        """A side that is a job of `spatial.rs`."""
        program = self.quarrel.with_name("spatial")
        return partial(sample, "queries", program, self.spatial_inputs, *job)

    def compare(self, comparison: Comparison) -> Outcome:
        """Runs both sides in turn."""
        outcome = Outcome(comparison, [], [])
        for number in range(1, self.rounds + 1):
            print(f"{comparison.name}: round {number} of {self.rounds}", file=sys.stderr)
            outcome.ours.append(comparison.ours())
            outcome.peer.append(comparison.peer())
        return outcome

    def game(self, scenario: str) -> list[Sample]:
        """Plays a shipped game."""
        print(scenario, file=sys.stderr)
        side = self.play("matches", scenario, "--matches", str(GAMES[scenario]))
        return [side() for _ in range(self.rounds)]


def updates(ticks: Callable[[], Sample]) -> Sample:
    """A duel's rate in updates of both programs."""
    found = ticks()
    return Sample(found.rate / TICKS_PER_UPDATE, found.mib, None, found.report)


def crossing(bench: Bench, scenario: str) -> Sample:
    """A crowd's rate, with the mean of the metres that its bodies have gone toward their goals."""

    def progress(*flags: str) -> float:
        units = run_side(bench.quarrel, "run", "--json", scenario, *flags)[0]["units"].values()
        return fmean(it["at"][0] * (1 if it["team"] == "red" else -1) for it in units)

    found = bench.play("unit_steps", scenario, "--matches", "3")()
    return replace(found, check=round(progress() - progress("--ticks", "0"), 2))


def balance(quarrel: Path, seeds: int, thread_count: int) -> Sample:
    """Matches for each second of wall time, loading included."""
    seconds, report, _ = threads.play(quarrel, THREADED, seeds, thread_count)
    return Sample(seeds / seconds, None, None, report)


def whole_matches(quarrel: Path, scenario: str) -> Sample:
    """Matches for each CPU second, with their set-up, and the ticks of each."""
    report, mib = run_side(
        quarrel, "bench", "--json", scenario, "--matches", str(STUDIED[scenario])
    )
    rate = report["matches"] / (report["cpu_seconds"] + report["setup_cpu_seconds"])
    return Sample(rate, mib, round(report["ticks"] / report["matches"]), report)


def serving(bench: Bench, quarrel: Path) -> Sample:
    """The seconds of live matches that a server plays in each second of its CPU time."""
    found = load.measure(quarrel, bench.quarrel.with_name("clients"), load.MATCHES, LIVE_TICKS)
    return Sample(found["match_seconds"] / found["cpu_seconds"], found["mib"], None, found)


def comparisons(bench: Bench, group: str) -> Iterator[Comparison]:
    """The comparisons that `--only` calls by this name."""

    def horde(
        name: str, matches: int, goal: float, peer: tuple[str, str, int], ordered_ticks: int = 0
    ) -> Comparison:
        """With `ordered_ticks`, the units get orders from outside for that long."""
        ours = bench.play("unit_steps", f"horde/{name}", "--seed", "1", "--matches", str(matches))
        if ordered_ticks:
            ours = bench.order(f"horde/{name}", ordered_ticks, matches)
        theirs = bench.drive("unit_steps", peer[1], str(peer[2]))
        return Comparison(f"`horde/{name}`", peer[0], "unit-steps", goal, ours, theirs)

    magent, griddly = ("MAgent2", "magent2_melee.py"), ("Griddly", "griddly_bolts.py")
    if group == "melee":
        yield horde("melee-2k", 60, 1.5, (*magent, 160), 200)
        yield horde("melee-20k", 8, 1.5, (*magent, 500), 200)
        yield horde("melee-200k", 1, 4, (*magent, 1582), 200)
        yield horde("melee-20k-lua", 3, 1, (*magent, 500), 200)
        yield horde("melee-20k-lua-distance", 3, 1, (*magent, 500), 200)
        yield horde("melee-2k-brains", 6, 0.12, (*magent, 160))
    elif group == "recording":
        recorded = bench.order("horde/melee-2k", 200, 15, "--record", bench.folder / "melee.replay")
        plain = bench.drive("unit_steps", magent[1], "160")
        name = "`horde/melee-2k`, recorded"
        yield Comparison(name, "MAgent2, unrecorded", "unit-steps", 0.25, recorded, plain)
    elif group == "live":
        now, then = (partial(serving, bench, it) for it in (bench.quarrel, bench.old))
        yield Comparison("Live `arena` matches", bench.old_name, "match-seconds", 3, now, then)
    elif group == "matches":
        for scenario in STUDIED:
            now, then = (partial(whole_matches, it, scenario) for it in (bench.quarrel, bench.old))
            yield Comparison(f"Matches of `{scenario}`", bench.old_name, "matches", 3, now, then)
    elif group == "chase":
        for name, matches in (("1k", 20), ("10k", 2), ("1k-fog", 20), ("10k-fog", 2)):
            yield horde(f"chase-{name}", matches, 0.1, ("MAgent2's melee", magent[1], 500))
    elif group == "war":
        yield horde("war", 1, 0.25, ("MAgent2's melee", magent[1], 500))
    elif group == "bolts":
        yield horde("bolts-200", 150, 100, (*griddly, 10), 100)
        yield horde("bolts-2k", 15, 100, (*griddly, 32), 100)
    elif group == "crowd":
        crowd = partial(crossing, bench, "horde/crowd-10k")
        rvo = bench.drive("unit_steps", "rvo_crowd.py")
        yield Comparison("`horde/crowd-10k`", "RVO2", "unit-steps", 2, crowd, rvo)
    elif group == "sight":
        for radius in ("8", "20"):
            ours = bench.spatial("sight", radius)
            peer = bench.drive("queries", "tcod_sight.py", bench.spatial_inputs, radius)
            yield Comparison(f"Field of view, radius {radius}", "libtcod", "views", 1.5, ours, peer)
    elif group == "paths":
        ours, peer = bench.spatial("paths"), bench.spatial("peer-paths")
        yield Comparison("Shortest path", "`pathfinding`", "paths", 2, ours, peer)
    elif group == "duel":
        red, blue = (HERE / "programs" / name for name in ("spinner.lua", "weaver.lua"))
        sides = ("--brain", f"red={red}", "--brain", f"blue={blue}")
        ticks = bench.play("ticks", HERE / "duel.toml", "--pack", "vehicles", *sides)
        yield Comparison("Duel", "Robocode", "updates", 8, partial(updates, ticks), bench.robocode)
    elif group == "threads":
        seeds = threads.seeds_for(bench.quarrel, THREADED, THREADED_SECONDS)
        two, one = (partial(balance, bench.quarrel, seeds, count) for count in (2, 1))
        yield Comparison("Two threads", "one thread", "matches", 1.8, two, one)
