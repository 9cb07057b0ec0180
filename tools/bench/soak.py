#!/usr/bin/env python3
"""Keeps a server busy with reloads, new matches, failing scripts and clients that come and go, and
prints its memory as time passes. It needs Linux, and `pip install websockets`.
"""

import json
import random
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from common import ROOT, arguments, build_quarrel, count
from serving import Server, serve
from websockets.exceptions import ConnectionClosedOK
from websockets.sync.client import connect

CONFIG = """
watch = true
characters = "characters.db"

[[match]]
name = "edited"
speed = 5
intermission_seconds = 0
rotation = [{ scenario = "arena/scenarios/duel.toml" }]

[[match]]
name = "mixed"
speed = 20
ticks = 100
mode = "real_time"
intermission_seconds = 0
rotation = [{ scenario = "runes/hunt" }, { scenario = "archery/courtyard" }]

[[match]]
name = "failing"
ticks = 20
intermission_seconds = 0
rotation = [{ scenario = "vehicles/scenarios/duel.toml" }]
"""
SAMPLES = 10


def visit(server: Server, chance: random.Random) -> None:
    """One client, which looks around for a moment and goes without a word."""
    status = chance.choice(server.api("GET", "matches"))
    token = chance.choice([server.admin, status["tokens"][status["seats"][0]["name"]]])
    wishes = [{"type": "seek", "tick": 5}, {"type": "why", "tick": 9}, {"type": "save"}]
    address = server.socket(token, status["match"])
    # The rotation may have moved on to a match that lacks the seat, which closes the connection.
    with suppress(ConnectionClosedOK), connect(address, proxy=None, max_queue=None) as socket:
        socket.send(json.dumps(chance.choice([*wishes, {"type": "reload"}, {"type": "leave"}])))
        time.sleep(0.05)


def churn(server: Server, folder: Path, chance: random.Random) -> None:
    amount = chance.choice([*map(str, range(8, 16)), "broken"])
    patch = f'[[patch]]\ntarget = "ability.ranged"\nset.effects.hit.amount = {amount}\n'
    (folder / "arena" / "edit.toml").write_text(patch)
    extra = server.api("POST", "matches", {"scenario": "hexwar/skirmish"})
    for _ in range(5):
        visit(server, chance)
    server.api("DELETE", f"matches/{extra['match']}")


def lay_out(folder: Path) -> None:
    for pack in ["arena", "vehicles"]:
        shutil.copytree(ROOT / "content" / pack, folder / pack)
    system = '[system.failing]\nhooks.match_start = "failing.start"'
    (folder / "vehicles" / "failing.toml").write_text(system)
    endless = "return { start = function() while true do end end }"
    (folder / "vehicles" / "scripts" / "failing.lua").write_text(endless)
    (folder / "server.toml").write_text(CONFIG)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=count, default=300)
    options = parser.parse_args()
    quarrel, chance, rounds = options.quarrel or build_quarrel(), random.Random(1), 0
    with tempfile.TemporaryDirectory() as name:
        lay_out(Path(name))
        with serve(quarrel, "--config", Path(name) / "server.toml") as server:
            print("seconds  edits  clients  matches   ticks  faults  failures  MiB")
            started = time.monotonic()
            for sample in range(1, SAMPLES + 1):
                while time.monotonic() - started < options.seconds * sample / SAMPLES:
                    churn(server, Path(name), chance)
                    rounds += 1
                played = rounds + sum(status["round"] for status in server.api("GET", "matches"))
                seen = server.metrics()
                print(
                    f"{time.monotonic() - started:7.0f}{rounds:7}{5 * rounds:9}{played:9}"
                    f"{seen['ticks_total']:8.0f}{seen['script_faults_total']:8.0f}"
                    f"{seen['match_failures_total']:10.0f}{server.resident_mib():5.0f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
