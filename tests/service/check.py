#!/usr/bin/env python3
"""Tries the files of docs/admin/service on loopback, with a temporary folder in place of `/`.

    tests/service/check.py QUARREL

systemd verifies the unit. Its command then runs as an unprivileged user that can write only its
state folder, behind nginx. It needs `systemd-analyze`, `nginx` and `openssl`.
"""

import configparser
import json
import os
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

SERVICE = Path(__file__).resolve().parents[2] / "docs/admin/service"
NAME = "arena.example.org"
TOKEN = "a-token-for-the-service-check"
NOBODY = 65534
MIB = 1 << 20
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
NGINX_MAIN = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    include quarrel.conf;
}
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise SystemExit(f"{what}: got {got!r}, and not {wanted!r}")
    print(f"ok: {what}")


class Machine:
    """The files as the manual installs them, with only their root and their ports changed."""

    def __init__(self, root: Path, quarrel: Path) -> None:
        self.root, self.server_port, self.proxy_port = root, free_port(), free_port()
        self.keys = root / "etc/letsencrypt/live" / NAME
        self.keys.mkdir(parents=True)
        for folder in ["etc/quarrel", "etc/nginx", "usr/local/bin", "var/log/nginx"]:
            (root / folder).mkdir(parents=True)
        shutil.copy(quarrel, root / "usr/local/bin/quarrel")
        self.unit = self.install("quarrel.service", "etc/quarrel.service")
        self.install("server.toml", "etc/quarrel/server.toml")
        self.install("nginx.conf", "etc/nginx/quarrel.conf")
        (root / "etc/nginx/nginx.conf").write_text(NGINX_MAIN)
        (root / "etc/quarrel/token").write_text(f"QUARREL_ADMIN_TOKEN={TOKEN}\n")
        (root / "etc/quarrel").chmod(0o555)
        root.chmod(0o755)
        request = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -days 1"
        files = f"-addext subjectAltName=DNS:{NAME} -keyout privkey.pem -out fullchain.pem"
        subprocess.run(f"{request} {files}".split(), cwd=self.keys, check=True, capture_output=True)

    def install(self, name: str, place: str) -> Path:
        text = (SERVICE / name).read_text()
        text = re.sub(r"/(etc|var|usr)/", lambda found: f"{self.root}{found[0]}", text)
        text = text.replace(":7878", f":{self.server_port}")
        text = text.replace("listen 443", f"listen 127.0.0.1:{self.proxy_port}")
        (self.root / place).write_text(text)
        return self.root / place

    @contextmanager
    def server(self) -> Iterator[None]:
        """Runs the unit's command as systemd would, and stops it likewise."""
        unit = configparser.ConfigParser(interpolation=None)
        unit.read(self.unit)
        service, user = unit["Service"], NOBODY if os.geteuid() == 0 else None
        state = self.root / "var/lib" / service["StateDirectory"]
        state.mkdir(parents=True, exist_ok=True)
        if user:
            os.chown(state, user, user)
        settings = [service["Environment"], *Path(service["EnvironmentFile"]).read_text().split()]
        process = subprocess.Popen(
            shlex.split(service["ExecStart"]),
            cwd=service["WorkingDirectory"],
            env=dict(setting.split("=", 1) for setting in settings),
            user=user,
            group=user,
            extra_groups=[] if user else None,
            stdout=subprocess.DEVNULL,
        )
        with running(process, self.server_port):
            yield
        expect("the exit code after SIGTERM", process.returncode, 0)

    @contextmanager
    def proxy(self) -> Iterator[None]:
        command = ["nginx", "-p", str(self.root / "etc/nginx"), "-c", "nginx.conf", "-e", "stderr"]
        with running(subprocess.Popen(command), self.proxy_port):
            yield

    def ask(
        self, request: str, body: bytes = b"", headers: dict[str, str] | None = None
    ) -> tuple[int, bytes]:
        """As the admin's browser would, through the proxy."""
        connection = HTTPConnection(NAME, self.proxy_port)
        plain = socket.create_connection(("127.0.0.1", self.proxy_port), timeout=60)
        trust = ssl.create_default_context(cafile=self.keys / "fullchain.pem")
        connection.sock = trust.wrap_socket(plain, server_hostname=NAME)
        usual = {"Authorization": f"Bearer {TOKEN}", "Origin": f"https://{NAME}:{self.proxy_port}"}
        method, path = request.split()
        connection.request(method, path, body, usual | (headers or {}))
        response = connection.getresponse()
        answer = response.status, response.read()
        connection.close()
        return answer

    def error(
        self, request: str, body: bytes = b"", headers: dict[str, str] | None = None
    ) -> tuple[int, str]:
        status, answer = self.ask(request, body, headers)
        return status, json.loads(answer)["code"]


@contextmanager
def running(process: subprocess.Popen[bytes], port: int) -> Iterator[None]:
    try:
        while process.poll() is None:
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        else:
            raise SystemExit(f"{process.args!r} did not start")
        yield
    finally:
        process.terminate()
        process.wait()


def large_bundle(machine: Machine) -> bytes:
    """A rule pack of 2 MiB, which nginx would refuse by default."""
    pack = machine.root / "house"
    pack.mkdir()
    (pack / "pack.toml").write_text('name = "house"\nversion = "1.0.0"\ndepends.arena = "*"\n')
    for number in range(4):
        (pack / f"notes{number}.toml").write_text("# ballast\n" * (MIB // 20))
    quarrel, bundle = machine.root / "usr/local/bin/quarrel", machine.root / "house.zip"
    subprocess.run([quarrel, "bundle", pack, "--out", bundle], check=True)
    return bundle.read_bytes()


def use(machine: Machine) -> None:
    expect("the health check", machine.ask("GET /healthz"), (200, b"ok"))
    expect("the viewer", b"<canvas" in machine.ask("GET /")[1], True)
    glade = json.loads(machine.ask("GET /api/matches")[1])[1]
    seat = f"GET /ws?protocol=1&token={glade['tokens']['mage']}"
    expect("a WebSocket", machine.ask(seat, headers=UPGRADE)[0], 101)
    upload = "POST /api/matches/cup/bundle"
    expect("a large bundle", machine.ask(upload, large_bundle(machine))[0], 200)
    too_long = {"Content-Length": str(64 * MIB + 1)}
    expect("a body over the limit", machine.error(upload, b"", too_long), (413, "too_large"))
    foreign = {"Origin": "https://other.example"}
    expect("another site's page", machine.error("GET /", b"", foreign), (403, "forbidden"))
    anonymous = machine.error("GET /api/matches", b"", {"Authorization": ""})
    expect("no token", anonymous, (401, "token_needed"))
    expect("the metrics from outside", machine.error("GET /metrics"), (404, "unknown"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder), Path(sys.argv[1]))
        verified = subprocess.run(["systemd-analyze", "verify", machine.unit], capture_output=True)
        expect("systemd's verdict", (verified.returncode, verified.stderr), (0, b""))
        with machine.proxy():
            with machine.server():
                use(machine)
            expect("a server that is down", machine.error("GET /")[1], "unavailable")
            with machine.server():
                cup = json.loads(machine.ask("GET /api/matches")[1])[0]
                expect("bundles after a restart", [it["name"] for it in cup["bundles"]], ["house"])
        state, quarrel = machine.root / "var/lib/quarrel", machine.root / "usr/local/bin/quarrel"
        backup: list[str | Path] = [quarrel, "backup", state / "characters.db", "--out", "copy.db"]
        said = subprocess.check_output(backup, cwd=folder, text=True)
        expect("the saved characters", said, "copy.db: 1 character\n")
        expect("replays", any(state.glob("replays/*.replay")), True)
        log = (machine.root / "var/log/nginx/quarrel.log").read_text()
        expect("a log without tokens", ("GET /ws" in log, "token" in log), (True, False))


if __name__ == "__main__":
    main()
