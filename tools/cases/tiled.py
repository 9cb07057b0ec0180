"""Loads each map in a folder of Tiled's files, and compares it with a reading made here.

    python3 tools/cases/tiled.py target/debug/quarrel FOLDER

Each layer in turn is given a terrain's class. The match must then have the map's size, and that
terrain in just the cells where the layer has a tile.
"""

import argparse
import base64
import json
import shutil
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from xml.etree import ElementTree

PACK = {
    "pack.toml": "name = 'maps'\nversion = '1.0.0'",
    "survey.toml": "terrain.marked.symbol = 'm'\nsystem.survey.hooks.match_start = 'survey.all'",
    "scenarios/look.toml": "ticks = 1\nmap = 'marked'",
    "scripts/survey.lua": """return { all = function(ctx)
      for y = 0, ctx.map.height - 1 do
        local row = ""
        for x = 0, ctx.map.width - 1 do row = row .. ctx:terrain_at({ x, y }):sub(1, 1) end
        ctx:emit("row", { cells = row })
      end
    end }""",
}


def tiles(data: ElementTree.Element) -> list[int]:
    if data.attrib["encoding"] == "csv":
        return [int(number) for number in (data.text or "").split(",")]
    packed = base64.b64decode(data.text or "")
    # With these window bits, zlib takes gzip's header too.
    plain = zlib.decompress(packed, 47) if "compression" in data.attrib else packed
    return [number for (number,) in struct.iter_unpack("<I", plain)]


def expected(head: dict[str, str], numbers: list[int]) -> list[str]:
    """Rows of the initials of marked, floor and wall, turned as docs/modder/tiled.md says."""
    cells, width = "".join("m" if number else "f" for number in numbers), int(head["width"])
    rows = [cells[start : start + width] for start in range(0, len(cells), width)]
    if head["orientation"] == "hexagonal":
        if head["staggeraxis"] == "x":
            rows = ["".join(column) for column in zip(*rows, strict=True)]
        if head["staggerindex"] == "even":
            rows.insert(0, "w" * len(rows[0]))
    return rows


def agrees(quarrel: Path, pack: Path, tmx: Path) -> bool:
    tree = ElementTree.parse(tmx)
    head, layers = tree.getroot().attrib, tree.findall("layer")
    space = "hex" if head["orientation"] == "hexagonal" else "square"
    (pack / "rules.toml").write_text(f"rules.space = '{space}'")
    for layer in layers:
        layer.set("class", "marked")
        tree.write(pack / "maps/marked.tmx")
        layer.set("class", "")
        lines = subprocess.check_output([quarrel, "run", pack / "look", "--json"]).splitlines()
        rows = [event["cells"] for event in map(json.loads, lines) if event["event"] == "row"]
        if rows != expected(head, tiles(layer.findall("data")[0])):
            return False
    return bool(layers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quarrel", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        pack = Path(scratch)
        for name in ("maps", "scenarios", "scripts"):
            (pack / name).mkdir()
        for name, text in PACK.items():
            (pack / name).write_text(text)
        for path in args.folder.glob("*.tsx"):
            shutil.copyfile(path, pack / "maps" / path.name)
        found = {tmx.name: agrees(args.quarrel, pack, tmx) for tmx in args.folder.glob("*.tmx")}
    for name, is_right in sorted(found.items()):
        print(f"{name}: {'ok' if is_right else 'DIFFERS'}")
    return 0 if found and all(found.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
