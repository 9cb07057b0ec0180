"""These tests run on the installed package, as its users have it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

RULES = """
[rules]
ticks = 50

[stat.secret]
audience = "team"

[unit.boxer]
stats = { hp = 10, secret = 3 }
abilities = ["step", "jab"]

[ability.step]
phase = "move"
effects.go = { type = "step" }

[ability.jab]
reach = { range = 1, min_range = 1, target = "enemy" }
cadence.cooldown = 2
effects.hurt = { type = "damage", amount = 4 }
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QUARREL_PACKS", str(tmp_path / "installed"))


@pytest.fixture
def bout(tmp_path):
    """Writes a pack, and returns its scenario. A unit is a name, a team, a place and any TOML."""

    def write(rows="..", units=(("ash", "red", 0, 0), ("birch", "blue", 1, 0)), **more):
        pack = tmp_path / more.get("folder", "spar")
        (pack / "scenarios").mkdir(parents=True, exist_ok=True)
        (pack / "pack.toml").write_text('name = "spar"\nversion = "1.0.0"\n')
        rules = RULES.replace("[rules]", f"[rules]\n{more.get('rules', '')}")
        (pack / "rules.toml").write_text(rules + more.get("extra", ""))
        if "script" in more:
            (pack / "scripts").mkdir(exist_ok=True)
            (pack / "scripts" / "hooks.lua").write_text(more["script"])
        text = f"map = {json.dumps(rows.replace(' ', chr(10)))}\n"
        for name, team, x, y, *keys in units:
            text += f'[[unit]]\nname = "{name}"\ntype = "boxer"\nteam = "{team}"\n'
            text += "\n".join([f"at = [{x}, {y}]", *keys, ""])
        scenario = pack / "scenarios" / "bout.toml"
        scenario.write_text(text + more.get("scenario", ""))
        return scenario

    return write


@pytest.fixture
def program():
    return Path(sys.executable).with_name("quarrel")


@pytest.fixture
def command(program):
    """Runs `quarrel`, and returns the JSON of each line that it prints."""

    def run(*arguments):
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture(
    params=[
        "archery/courtyard",
        "arena/duel",
        "arena-tournament/final",
        "armoury/brawl",
        "breach/depot",
        "breach/initiative",
        "frontline/duel",
        "hexwar/skirmish",
        "horde/bolts-200",
        "runes/hunt",
        "vehicles/duel",
        "warband/alliance",
    ]
)
def game(request):
    """A scenario of each shipped game."""
    return request.param
