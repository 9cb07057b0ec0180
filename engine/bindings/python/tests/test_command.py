import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from subprocess import PIPE
from urllib.request import ProxyHandler, build_opener

import pytest

import quarrel

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals or names of bytes")


@contextmanager
def started(*command):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = dict(stdout=PIPE, stderr=PIPE, text=True)
    with subprocess.Popen(command, preexec_fn=as_in_a_terminal, **pipes) as child:
        try:
            yield child
        finally:
            child.kill()


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        (["--version"], 0, f"quarrel {quarrel.__version__}"),
        (["new", "pack", "mine"], 0, "mine"),
        (["run", "nowhere/duel"], 1, "nowhere"),
        (["run"], 2, "Usage: quarrel run"),
        pytest.param([b"run", b"\xff"], 2, "UTF-8", marks=on_unix),
    ],
)
def test_exit_codes(program, arguments, code, text):
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    assert done.returncode == code
    assert text in done.stdout + done.stderr and "Traceback" not in done.stderr


def test_the_command_starts_without_numpy():
    code = "import sys, quarrel.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@on_unix
def test_a_closed_pipe_ends_it_quietly(program):
    with started(program, "run", "horde/bolts-200", "--json") as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == ("", 0)


@on_unix
def test_ctrl_c_ends_it(program):
    with started(program, "run", "horde/bolts-200", "--json") as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert (child.wait(60), child.stderr.read()) == (-signal.SIGINT, "")


@on_unix
def test_it_serves_the_viewer_until_ctrl_c(program):
    with started(program, "serve", "arena/duel", "--port", "0") as child:
        found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in child.stdout)
        address, fetch = next(filter(None, found))[0], build_opener(ProxyHandler({})).open
        assert b"<canvas" in fetch(address).read()
        assert fetch(f"{address}/main.js").status == fetch(f"{address}/healthz").status == 200
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 0
