"""Jobs that are played at one size and at ten times that, to see how their costs grow."""

import resource
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from common import HERE, run_side
from workloads import Bench, Comparison, Sample

MELEE = 'packs = ["horde"]\nticks = {ticks}\nmap.size = [{side}, {side}]\n'
BRAWL = """
[[block]]
type = "brawler"
teams = ["red", "blue"]
at = [0, 0]
size = [64, 32]
stats.hp = 1_000_000
"""
IDLERS = """
[[block]]
type = "idler"
teams = ["red"]
at = [0, 200]
size = [500, {rows}]

[define.unit.idler]
stats.hp = 1
"""
ALARMS = """
[[unit]]
name = "clock"
type = "clock"
at = [0, 200]

[[order]]
tick = 1
unit = "clock"
use = "wind"
repeat = true

[define.unit.clock]
stats.hp = 1
abilities = ["wind"]

[define.ability.wind]
cadence.magazine = {{ size = 100, reload = 1_000_000 }}
"""
ALARM = 'effects.ring{number} = {{ type = "cancel", delay = 1_000_000 }}\n'
DEFINITION = """
[define.ability.blow{number}]
cadence.cooldown = 3
reach.range = 2
effects.hurt = {{ type = "damage", amount = {number} }}
"""
CURSED = """
unit = [{ name = "cursed", type = "cursed", at = [0, 0] }]
order = [{ tick = 1, unit = "cursed", use = "curse", repeat = true }]

[define.unit.cursed]
stats.hp = 1
abilities = ["curse"]

[define.ability.curse]
cadence.cooldown = 4
"""
CURSE = 'effects.curse{number} = {{ type = "status", status = "curse{number}" }}\n'
STATUS = "[define.status.curse{number}]\nduration = 2\nmodifiers.might.add = 1\n"
MASON = """
unit = [{ name = "mason", type = "mason", team = "red", at = [0, 0] }]
order = [{ tick = 1, unit = "mason", use = "rebuild", target = [20, 20], repeat = true }]

[define.unit.mason]
stats.hp = 1
abilities = ["rebuild"]

[define.ability.rebuild]
reach = {}
delivery = { type = "area", radius = 10, shielded = false }
effects.raise = { type = "set_terrain", terrain = "wall" }
effects.raze = { type = "set_terrain", terrain = "floor" }
"""
GHOSTS = """
[define.unit.ghost]
solid = false
stats.hp = 1_000_000
abilities = ["haunt"]

[define.ability.haunt]
auto = {}
reach = { range = 1, target = "enemy" }
effects.hurt = { type = "damage", amount = 1 }
"""
GHOST_PAIR = """
[[unit]]
name = "red{number}"
type = "ghost"
team = "red"
at = [0, 0]

[[unit]]
name = "blue{number}"
type = "ghost"
team = "blue"
at = [0, 0]
"""
MIXED_CROWD = """
packs = ["horde"]
ticks = 50
map.size = [2000, 2000]
patch = [{ target = "rules", set.space = "plane" }]
define.ability.cross.effects.go.type = "travel"
define.brain.crossing = { lua = "horde:crowd.set_out", team = true, every = 1000 }
"""
CROSSERS = """
[[block]]
type = "size{number}"
teams = ["red", "blue"]
at = [300, {top}]
size = [{columns}, {rows}]
spacing = {spacing}

[define.unit.size{number}]
stats.hp = 1
abilities = ["cross"]
brain = "crossing"
body = {{ radius = {radius}, top_speed = 2, mass = {radius} }}
"""


def children_cpu_seconds() -> float:
    """What the processes that have ended so far have taken."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def whole_run(quarrel: Path, scenario: str | Path) -> Sample:
    """Times a whole process, so that loading and set-up count too."""
    before = children_cpu_seconds()
    report, mib = run_side(quarrel, "bench", "--json", scenario)
    return Sample(1 / (children_cpu_seconds() - before), mib, None, report)


def brawl(extra: str = "", side: int = 500, ticks: int = 1000) -> str:
    """A scenario in which 2,048 brawlers never die."""
    return MELEE.format(ticks=ticks, side=side) + BRAWL + extra


def numbered(template: str, count: int) -> str:
    """So many copies of a piece of TOML."""
    return "".join(template.format(number=number) for number in range(count))


def mixed_crowd(rows: int) -> str:
    """A scenario with 100 bodies in each row, most of them small, and two giants."""
    text, top = MIXED_CROWD, 10.0
    blocks = ((0.2, 50, rows), (0.5, 40, rows), (2, 10, rows), (200, 2, 1))
    for number, (radius, columns, count) in enumerate(blocks):
        spacing = 3 * radius
        sizes = {"columns": columns, "rows": count, "spacing": spacing, "radius": radius}
        text += CROSSERS.format(number=number, top=top + radius, **sizes)
        top += count * spacing
    return text


def growths(bench: Bench) -> Iterator[Comparison]:
    """The small job is ours and the large one the peer's, so a ratio is the growth in time."""

    def growth(name: str, *scenarios: str | Path) -> Comparison:
        small, large = (partial(whole_run, bench.quarrel, it) for it in scenarios)
        return Comparison(name, "", "", 10, small, large)

    def written(name: str, *texts: str) -> Comparison:
        paths = [bench.folder / f"{name.split(':')[0]}-{size}.toml" for size in ("small", "large")]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return growth(name, *paths)

    yield growth("Fighting units: 20,000 and 199,712", "horde/melee-20k", "horde/melee-200k")
    yield growth("Chasing units: 1,000 and 10,000", "horde/chase-1k", "horde/chase-10k")
    yield growth("The same in fog", "horde/chase-1k-fog", "horde/chase-10k-fog")
    swarms = (HERE / "swarm" / "scenarios" / f"bodies-{size}.toml" for size in ("1k", "10k"))
    yield growth("Moving bodies: 1,000 and 10,000", *swarms)
    yield growth("Travelling bodies: 1,000 and 10,000", "horde/crowd-1k", "horde/crowd-10k")
    yield written("The same, with radii from 0.2 to 200 m", mixed_crowd(10), mixed_crowd(100))
    empty = MELEE.format(ticks=400, side=2)
    curses = (empty + CURSED + numbered(CURSE, n) + numbered(STATUS, n) for n in (300, 3000))
    yield written("Statuses on one unit: 300 and 3,000", *curses)
    ghosts = (empty + GHOSTS + numbered(GHOST_PAIR, count) for count in (250, 2500))
    yield written("Units fighting in one cell: 500 and 5,000", *ghosts)
    ledgers = (HERE / "ledger" / "scenarios" / f"{size}.toml" for size in ("small", "large"))
    yield growth("Entries of a state table, with one touched a tick: 5,000 and 50,000", *ledgers)
    lengths = (brawl(ticks=ticks) for ticks in (1000, 10_000))
    yield written("Ticks: 1,000 and 10,000", *lengths)
    maps = (brawl(side=side) for side in (500, 1582))
    yield written("Cells: 250,000 and 2.5 million", *maps)
    sites = (MELEE.format(ticks=5000, side=side) + MASON for side in (500, 1582))
    yield written("Changes of terrain: on 250,000 and 2.5 million cells", *sites)
    idlers = (brawl(IDLERS.format(rows=rows)) for rows in (10, 100))
    yield written("Idle units: 5,000 and 50,000", *idlers)
    timers = (brawl(ALARMS.format() + numbered(ALARM, count)) for count in (50, 500))
    yield written("Waiting timers: 5,000 and 50,000", *timers)
    unused = (brawl(numbered(DEFINITION, count)) for count in (1000, 10_000))
    yield written("Definitions: 1,000 and 10,000", *unused)
