"""A server of a benchmark's own, on loopback."""

import json
import os
import re
import resource
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import IO, Any


@dataclass
class Server:
    process: subprocess.Popen[str]
    address: str
    admin: str

    def answer(self, method: str, path: str, body: object = None) -> tuple[int, bytes]:
        """The status and the body. A `body` of bytes goes as it is, and any other as JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        with closing(HTTPConnection(self.address, timeout=60)) as connection:
            connection.request(method, path, body, {"Authorization": f"Bearer {self.admin}"})
            response = connection.getresponse()
            return response.status, response.read()

    def request(self, method: str, path: str, body: object = None) -> bytes:
        status, answer = self.answer(method, path, body)
        if status != 200:
            raise RuntimeError(f"{method} {path}: {answer.decode()}")
        return answer

    def api(self, method: str, path: str, body: object = None) -> Any:  # noqa: ANN401
        return json.loads(self.request(method, f"/api/{path}", body))

    def status(self, match: str) -> dict[str, Any]:
        return next(dict(it) for it in self.api("GET", "matches") if it["match"] == match)

    def metrics(self) -> dict[str, float]:
        lines = re.findall(r"^quarrel_(\S+) (\S+)$", self.request("GET", "/metrics").decode(), re.M)
        return {name: float(value) for name, value in lines}

    def socket(self, token: str, match: str) -> str:
        return f"ws://{self.address}/ws?protocol=1&token={token}&match={match}"

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serve(
    quarrel: Path, *arguments: str | Path, cap_mib: int | None = None, log: IO[str] | None = None
) -> Iterator[Server]:
    admin = secrets.token_hex(16)
    command = [quarrel, "serve", "--port", "0", *arguments]
    environment = {**os.environ, "QUARREL_ADMIN_TOKEN": admin}
    errors = log or subprocess.DEVNULL
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
    ) as child:
        try:
            if cap_mib:
                resource.prlimit(child.pid, resource.RLIMIT_DATA, (cap_mib << 20, cap_mib << 20))
            first = child.stdout.readline() if child.stdout else ""
            if not first:
                raise RuntimeError("the server did not start")
            yield Server(child, first.split("/")[2], admin)
        finally:
            child.terminate()
            try:
                child.wait(60)
            except subprocess.TimeoutExpired:
                child.kill()
