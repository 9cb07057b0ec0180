"""Loads each map in a folder of Tiled's files, and checks its size against the file's own.

    python3 tools/cases/tiled.py target/debug/quarrel FOLDER

A unit must fit in the last cell, and one that is a column or a row further must be off the map.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree


def problem(quarrel: Path, pack: Path, tmx: Path) -> str | None:
    head = ElementTree.parse(tmx).getroot().attrib
    is_hex = head["orientation"] == "hexagonal"
    width, height = int(head["width"]), int(head["height"])
    if is_hex and head["staggeraxis"] == "x":
        width, height = height, width
    height += is_hex and head["staggerindex"] == "even"
    space = "hex" if is_hex else "square"
    (pack / "rules.toml").write_text(f"rules.space = '{space}'\nunit.scout = {{}}")
    scenario = pack / "scenarios/look.toml"
    for x, y, fits in [(width - 1, height - 1, True), (width, 0, False), (0, height, False)]:
        unit = f"{{ name = 'a', type = 'scout', at = [{x}, {y}] }}"
        scenario.write_text(f"ticks = 1\nmap = '{tmx.name}'\nunit = [{unit}]")
        done = subprocess.run([quarrel, "run", scenario], capture_output=True, text=True)
        if done.returncode != 0 if fits else "off the map" not in done.stderr:
            return f"a unit at [{x}, {y}]: exit code {done.returncode}\n{done.stderr}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quarrel", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        pack = Path(scratch)
        (pack / "scenarios").mkdir()
        (pack / "maps").mkdir()
        (pack / "pack.toml").write_text("name = 'maps'\nversion = '1.0.0'")
        for path in args.folder.glob("*.t[ms]x"):
            shutil.copyfile(path, pack / "maps" / path.name)
        found = {tmx.name: problem(args.quarrel, pack, tmx) for tmx in pack.glob("maps/*.tmx")}
    for name, why in sorted(found.items()):
        print(f"{name}: {why or 'ok'}")
    return 1 if not found or any(found.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
