"""The soak's clients, other than the players of its characters."""

import json
import random
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from threading import Event
from typing import Any, Self

from common import ROOT
from serving import Server
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

Message = dict[str, Any]
PATIENCE_SECONDS = 60
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


class Client:
    def __init__(self, server: Server, match: str, seat: str | None = None) -> None:
        """An admin, or the player of a seat."""
        token = server.status(match)["tokens"][seat] if seat else server.admin
        address = f"{server.socket(token, match)}&dialect=native"
        self.socket = connect(address, proxy=None, max_queue=None, max_size=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def send(self, kind: str, **fields: object) -> None:
        self.socket.send(json.dumps({"type": kind, **fields}))

    def until(self, wanted: Callable[[Message], object]) -> Message:
        end = time.monotonic() + PATIENCE_SECONDS
        while not wanted(message := dict(json.loads(self.socket.recv(end - time.monotonic())))):
            if time.monotonic() > end:
                raise TimeoutError("the server never answered")
        return message

    def next(self, *kinds: str) -> Message:
        return self.until(lambda message: message["type"] in kinds)

    def settle(self) -> None:
        """Waits until the server has dealt with all that was sent, none of which may fail."""
        self.send("ready", tick=0)
        if (error := self.next("error"))["code"] != "late":
            raise RuntimeError(error["message"])


@dataclass
class Timekeeper:
    """Watches a match, and compares the time between its frames with what its pace asks for."""

    match: str
    due_seconds: float = 0
    taken_seconds: float = 0
    delays: list[float] = field(default_factory=list)

    def watch(self, server: Server, stop: Event) -> None:
        rate, speed = 1.0, 1.0
        # The tick of the last frame, and when it came.
        last: tuple[int, float | None] | None = None
        with Client(server, self.match) as client:
            while not stop.is_set():
                message, now = client.until(bool), time.monotonic()
                if message["type"] == "hello":
                    last = None
                rate, speed = message.get("ticks_per_second", rate), message.get("speed", speed)
                if message["type"] != "frame" or last and message["tick"] == last[0]:
                    continue
                # The first frame answers the greeting, at any moment of a tick.
                if last and last[1]:
                    due, taken = (message["tick"] - last[0]) / (rate * speed), now - last[1]
                    self.due_seconds += due
                    self.taken_seconds += taken
                    self.delays.append(max(0, taken - 1 / (rate * speed)))
                last = message["tick"], now if last else None

    def pace(self) -> float:
        """1 is on time."""
        return self.due_seconds / self.taken_seconds if self.delays else 0

    def delay_ms(self, share: float) -> float:
        """That share of its frames were no later than this."""
        ranked = sorted(self.delays) or [0]
        return 1000 * ranked[round(share * (len(ranked) - 1))]


def visit(server: Server, chance: random.Random) -> None:
    """Looks around for a moment, and goes without a word."""
    status = server.status(chance.choice(["edited", "mixed", "failing"]))
    token = chance.choice([server.admin, status["tokens"][status["seats"][0]["name"]]])
    wishes = [{"type": "seek", "tick": 5}, {"type": "why", "tick": 9}, {"type": "save"}]
    address = server.socket(token, status["match"])
    # The rotation may have moved on to a match that lacks the seat, which closes the connection.
    with suppress(ConnectionClosed), connect(address, proxy=None, max_queue=None) as socket:
        socket.send(json.dumps(chance.choice([*wishes, {"type": "reload"}, {"type": "leave"}])))
        time.sleep(0.05)


def edit(folder: Path, chance: random.Random) -> None:
    amount = chance.choice([*map(str, range(8, 16)), "broken"])
    patch = f'[[patch]]\ntarget = "ability.ranged"\nset.effects.hit.amount = {amount}\n'
    (folder / "arena" / "edit.toml").write_text(patch)


def seek(client: Client, tick: int) -> None:
    client.send("seek", tick=tick)
    answer = client.until(lambda message: message.get("past") or message["type"] == "error")
    if answer.get("tick") != tick:
        raise RuntimeError(f"a seek to tick {tick} got {str(answer)[:200]}")


def scrub(server: Server, chance: random.Random) -> None:
    """Looks at the past of the match that never ends."""
    with Client(server, "waves") as client:
        now = client.until(lambda message: message["type"] == "frame" and message["tick"])["tick"]
        for _ in range(3):
            seek(client, chance.randint(1, now))


def come_and_go(server: Server) -> None:
    """Starts a match, opens a replay of the first simulation version, and ends both."""
    started = server.api("POST", "matches", {"scenario": "hexwar/skirmish"})
    opened = server.api("POST", "replays", (ROOT / "tests/formats/v1.replay").read_bytes())
    with Client(server, opened["match"]) as client:
        seek(client, 5)
    for status in [started, opened]:
        server.api("DELETE", f"matches/{status['match']}")


def fall_silent(server: Server) -> None:
    """Takes a seat in a game of turns and answers nothing. The other player's turn must go on."""
    spec = {"scenario": "arena/duel", "mode": "turns", "seats": ["red", "blue"]}
    status = server.api("POST", "matches", spec)
    with closing(HTTPConnection(server.address)) as blue:
        blue.request("GET", f"/ws?protocol=1&token={status['tokens']['blue']}", headers=UPGRADE)
        with Client(server, status["match"], "red") as red:
            red.send("ready")
            red.until(lambda message: message["type"] == "frame" and message["tick"] > 0)
    server.api("DELETE", f"matches/{status['match']}")
