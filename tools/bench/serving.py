"""A server of a benchmark's own, on loopback."""

import json
import os
import re
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any


@dataclass
class Server:
    pid: int
    address: str
    admin: str

    def request(self, method: str, path: str, body: object = None) -> bytes:
        connection = HTTPConnection(self.address)
        headers = {"Authorization": f"Bearer {self.admin}"}
        connection.request(method, path, json.dumps(body) if body else None, headers)
        response = connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(f"{method} {path}: {answer.decode()}")
        return answer

    def api(self, method: str, path: str, body: object = None) -> Any:  # noqa: ANN401
        return json.loads(self.request(method, f"/api/{path}", body))

    def metrics(self) -> dict[str, float]:
        lines = re.findall(r"^quarrel_(\S+) (\S+)$", self.request("GET", "/metrics").decode(), re.M)
        return {name: float(value) for name, value in lines}

    def socket(self, token: str, match: str) -> str:
        return f"ws://{self.address}/ws?protocol=1&token={token}&match={match}"

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serve(quarrel: Path, *arguments: str | Path) -> Iterator[Server]:
    admin = secrets.token_hex(16)
    command = [quarrel, "serve", "--port", "0", *arguments]
    environment = {**os.environ, "QUARREL_ADMIN_TOKEN": admin}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        try:
            first = child.stdout.readline() if child.stdout else ""
            yield Server(child.pid, first.split("/")[2], admin)
        finally:
            child.terminate()
