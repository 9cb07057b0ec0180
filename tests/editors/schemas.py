"""Holds the JSON Schemas that `quarrel new` writes against real files and against slips.

    python3 tests/editors/schemas.py target/debug/quarrel FOLDER...

Every TOML file of every pack below the folders must be accepted. So must each sample here, and it
must be rejected once any one of its keys is misspelt.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

# A `!` follows each key that the engine defines. The others are names, which may be anything.
SAMPLES = {
    "pack": """
        name! = "a"
        version! = "1.0.0"
        depends!.base = "1"
        conflicts! = ["b"]
    """,
    "definitions": """
        rules!.space! = "hex"
        unit!.man = { extends! = "base", look!.icon! = "m", hooks!.killed! = "a.b" }
        unit!.imp.hooks!.died!.mine = { lua! = "a.b", priority! = 1 }
        ability!.zap.delivery! = { type! = "projectile", speed! = { stat! = "wit", mul! = 2 } }
        ability!.zap.effects!.a = { type! = "push", delay! = 1, on!.wall!.b.amount! = 3 }
        option!.pace = { type! = "whole", default! = 2, min! = 1 }
        option!.sudden_death = true
        rules!.ticks!.option! = "pace"
        rules!.metric!.option! = "metric"
        ability!.zap.windup!.option! = "pace"
        ban! = ["item.bow", { target! = "unit.*", tag! = "air", when!.sudden_death = true }]
        ability!.heir.effects!.a.distance! = 2
        [[patch!]]
        target! = "ability.*"
        set!.cadence!.cooldown! = { stat! = "wit" }
        set!."reach.range" = 2
        mul!.effects!.a.amount! = 2
        append!.tags! = ["x"]
        [[patch]]
        target = "rules"
        when!.sudden_death = true
        add!.ticks! = 1
        set!.sight!.option! = "pace"
    """,
    "scenario": """
        packs! = ["a"]
        option!.pace = 3
        ban! = "item.bow"
        map! = { size! = [2, 2] }
        unit! = [{ name! = "a", type! = "man", at! = [0, 0], stats!.hp = 1 }]
        order! = [{ tick! = 1, unit! = "a", use! = "zap", repeat! = true }]
        obstacle! = [{ type! = "circle", at! = [1, 1], radius! = 1, terrain! = "wall" }]
        expect! = [{ event = "ended" }]
        define!.stat!.wit.pool! = true
        patch! = [{ target! = "scenario.s", set!.unit!.a.team = "red" }]
    """,
}


def schema_for(path: Path) -> str:
    """The name of the schema for a path within a pack."""
    if path.parts[0] in ("scenarios", "tests"):
        return "scenario"
    return "pack" if path.name == "pack.toml" else "definitions"


def objection(validator: Draft7Validator, text: str) -> str | None:
    error = best_match(validator.iter_errors(tomllib.loads(text)))
    return None if error is None else f"{error.json_path}: {error.message}"


def slips(sample: str) -> Iterator[tuple[str, str]]:
    """Each marked key, and the sample with that key's last letter doubled."""
    for key in re.finditer(r"\w+!", sample):
        end = key.end() - 1
        yield key[0], (sample[:end] + sample[end - 1] + sample[end:]).replace("!", "")


def made_pack(quarrel: Path, scratch: Path) -> Path:
    pack = scratch / "made"
    subprocess.run([quarrel, "new", "pack", pack], check=True, capture_output=True)
    for kind in ("weapon", "spell", "unit", "style"):
        subprocess.run([quarrel, "new", kind, kind, "--in", pack], check=True, capture_output=True)
    return pack


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quarrel", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    args = parser.parse_args()
    problems, files, rejected = [], 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        made = made_pack(args.quarrel, Path(scratch))
        validators = {}
        for path in (made / ".quarrel/schemas").iterdir():
            schema = json.loads(path.read_text("utf-8"))
            Draft7Validator.check_schema(schema)
            validators[path.stem] = Draft7Validator(schema)
        manifests = [found for top in [made, *args.folders] for found in top.rglob("pack.toml")]
        for pack in (manifest.parent for manifest in manifests):
            for path in pack.rglob("[!.]*.toml"):
                files += 1
                validator = validators[schema_for(path.relative_to(pack))]
                if why := objection(validator, path.read_text("utf-8")):
                    problems.append(f"{path}: {why}")
    for name, sample in SAMPLES.items():
        if why := objection(validators[name], sample.replace("!", "")):
            problems.append(f"the sample of {name}: {why}")
        for key, text in slips(sample):
            if objection(validators[name], text):
                rejected += 1
            else:
                problems.append(f"the schema of {name} accepts a slip in `{key[:-1]}`")
    print(*problems, f"{files} files read, {rejected} slips rejected", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
