"""Turns measurements into the tables and the chart of docs/performance.md."""

import html
import math
import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from common import ROOT, table_row
from workloads import Outcome, Sample

PAGE = ROOT / "docs" / "performance.md"
CHART = PAGE.with_suffix(".svg")


def figure(number: float) -> str:
    """Three significant digits, with a suffix for thousands and millions."""
    scale, suffix = (1e6, "M") if number >= 999_500 else (1e3, "k") if number >= 9_995 else (1, "")
    scaled = float(f"{number / scale:.3g}")
    return f"{scaled:,.{max(0, 2 - math.floor(math.log10(scaled or 1)))}f}{suffix}"


def spread(values: list[float], suffix: str = "") -> str:
    """The median of the rounds, and their range."""
    return f"{figure(median(values))}{suffix} ({figure(min(values))} to {figure(max(values))})"


def table(heading: str, rows: Iterable[list[str]]) -> str:
    """A Markdown table, or nothing if it has no rows."""
    names, lines = heading.split(" | "), list(map(table_row, rows))
    return "\n".join([table_row(names), "|---" * len(names) + "|", *lines]) if lines else ""


def rate(side: list[Sample]) -> float:
    """The median of a side's rounds."""
    return median(it.rate for it in side)


def peak(*sides: list[Sample]) -> str:
    """The most memory that each side held, if that was measured."""
    if sides[0][0].mib is None:
        return ""
    return " / ".join(f"{max(it.mib or 0 for it in side):.0f}" for side in sides)


def ratio_row(outcome: Outcome) -> list[str]:
    """One comparison with a peer."""
    of, sides = outcome.of, (outcome.ours, outcome.peer)
    checks = [side[0].check for side in sides]
    return [
        of.name,
        of.peer_name,
        spread(outcome.ratios, "x"),
        " / ".join(figure(rate(side)) for side in sides) + f" {of.unit}",
        peak(*sides),
        " / ".join(f"{round(check, 2):,g}" for check in checks if check is not None),
    ]


def tick_row(outcome: Outcome) -> list[str]:
    """How long a scenario's ticks take."""
    keys = ("median_tick_seconds", "p99_tick_seconds")
    times = ([1e3 * it.report[key] for it in outcome.ours] for key in keys)
    return [outcome.of.name, *map(spread, times)]


def game_row(scenario: str, samples: list[Sample]) -> list[str]:
    """One shipped game."""
    reports = [it.report for it in samples]
    rates = [it["matches"] / (it["cpu_seconds"] + it["setup_cpu_seconds"]) for it in reports]
    ticks = reports[0]["ticks"] / reports[0]["matches"]
    return [f"`{scenario}`", spread(rates), f"{ticks:,.0f}", peak(samples)]


def growth_row(outcome: Outcome) -> list[str]:
    """One job at two sizes."""
    sides = (outcome.ours, outcome.peer)
    times = " / ".join(figure(1e3 / rate(side)) for side in sides)
    return [outcome.of.name, spread(outcome.ratios, "x"), times, peak(*sides)]


def machine(rounds: int) -> str:
    """Where the figures come from."""
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.machine()
    return (
        f"Machine: {processor}, {os.cpu_count()} cores, {platform.system()}."
        f" Each figure is the median of {rounds} rounds, with their range.\n"
        f"The load average was {os.getloadavg()[1]:.1f}, of which the benchmark itself is about 1."
    )


def sections(
    outcomes: list[Outcome], games: dict[str, list[Sample]], growths: list[Outcome], rounds: int
) -> dict[str, str]:
    """The parts of the page, by the names of their markers."""
    timed = [it for it in outcomes if "median_tick_seconds" in it.ours[0].report]
    large = [it for it in timed if re.search("(war|20+k|10k)[a-z-]*`$", it.of.name)]
    return {
        "machine": machine(rounds),
        "ratios": table(
            "Workload | Peer | Ratio | Each second | Peak MiB | Check", map(ratio_row, outcomes)
        ),
        "ticks": table("Scenario | Median tick, ms | 99th percentile, ms", map(tick_row, large)),
        "games": table(
            "Scenario | Matches a CPU second | Ticks a match | Peak MiB",
            (game_row(*game) for game in games.items()),
        ),
        "scaling": table(
            "Two sizes | Growth in time | CPU ms | Peak MiB", map(growth_row, growths)
        ),
    }


def shortfalls(outcomes: list[Outcome]) -> str:
    """The comparisons that fall short of what the project aims for."""
    short = (it for it in outcomes if it.ratio < it.of.goal)
    rows = ([it.of.name, f"{figure(it.ratio)}x", f"{it.of.goal:g}x"] for it in short)
    return table("Short of its goal | Ratio | Goal", rows)


def chart(outcomes: list[Outcome]) -> str:
    """Each ratio with its range, on a logarithmic scale."""
    left, width, top, pitch = 390, 370, 44, 26
    powers, bottom = range(-2, 4), top + pitch * len(outcomes)

    def across(ratio: float) -> str:
        share = (math.log10(ratio) - powers[0]) / (len(powers) - 1)
        return f"{left + width * min(max(share, 0), 1):.1f}"

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 {bottom + 30}" role="img"'
        ' font-family="sans-serif" font-size="13" fill="#1f2933">',
        "<title>Quarrel's speed as a multiple of each peer's</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="24"><tspan font-weight="bold">Speed as a multiple of the peer\'s.</tspan>'
        " A bar spans the rounds, and a dot is their median.</text>",
    ]
    for power in powers:
        x, colour = across(10**power), "#dde2e7" if power else "#7b8794"
        parts.append(f'<path d="M{x} {top}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{10**power:,}x</text>')
    for row, outcome in enumerate(outcomes):
        of, y = outcome.of, top + pitch * row + pitch // 2
        label = html.escape(f"{of.name} / {of.peer_name}".replace("`", ""))
        low, high = across(min(outcome.ratios)), across(max(outcome.ratios))
        colour = "#1565c0" if outcome.ratio >= 1 else "#c2410c"
        parts += [
            f'<text x="{left - 12}" y="{y + 4}" text-anchor="end">{label}</text>',
            f'<path d="M{low} {y}H{high}" stroke="{colour}" stroke-width="4" opacity=".4"/>',
            f'<circle cx="{across(outcome.ratio)}" cy="{y}" r="4" fill="{colour}"/>',
            f'<text x="{across(max(outcome.ratios))}" dx="9" y="{y + 4}"'
            f' fill="{colour}">{figure(outcome.ratio)}x</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def write(parts: dict[str, str], outcomes: list[Outcome]) -> None:
    """Replaces what lies between each pair of the page's markers, and the chart."""
    page = PAGE.read_text()
    for name, text in parts.items():
        before, opening, rest = page.partition(f"<!-- {name} -->\n")
        _, closing, after = rest.partition("<!-- end -->")
        if not closing:
            raise SystemExit(f"error: {PAGE} has no markers for `{name}`")
        page = f"{before}{opening}{text}\n{closing}{after}"
    PAGE.write_text(page)
    CHART.write_text(chart(outcomes))
