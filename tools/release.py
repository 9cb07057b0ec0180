#!/usr/bin/env python3
"""Builds the release archive for this machine, and tries it outside the checkout.

    tools/release.py [--binary FILE] [--out FOLDER]

The archive is kept only if the binary in it plays a match, makes a pack that passes its tests, and
serves the viewer, and if the C example links against its libraries and plays. Those are taken from
beside the binary.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The manual links to the sources of the shipped packs.
COPIED = [":(glob)*.md", "LICENSE", "docs", "content", "examples", "include"]
# The C library: shared, and static.
LIBRARIES = ["libquarrel.so", "libquarrel.a"]
COMPLETIONS = {"bash": "quarrel.bash", "zsh": "_quarrel", "fish": "quarrel.fish"}


def output(*command: str | Path, within: Path = ROOT) -> str:
    return subprocess.check_output(command, cwd=within, encoding="utf-8")


def built() -> Path:
    messages = output("cargo", "build", "--locked", "--release", "--message-format=json")
    return Path(
        next(filter(None, (json.loads(m).get("executable") for m in messages.splitlines())))
    )


def notices() -> str:
    """The licences of the crates that are linked in, and of the C and C++ that they carry."""
    tree = output("cargo", "tree", "--locked", "--edges=no-dev", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    platform = f"--filter-platform={host()}"
    metadata = output("cargo", "metadata", "--locked", "--format-version=1", platform)
    parts = []
    for crate in json.loads(metadata)["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            parts.append(f"==== {crate['name']} {crate['version']} ({crate['license']})")
            files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
            named = (f for f in files if re.match("licen[cs]e|copying|notice", f.name, re.I))
            parts.extend(f.read_text("utf-8", "replace") for f in named if f.is_file())
    return "\n\n".join(parts)


def host() -> str:
    return output("rustc", "--print=host-tuple").strip()


def gather(binary: Path, folder: Path) -> None:
    for path in output("git", "ls-files", "-z", *COPIED).split("\0")[:-1]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, folder / path)
    shutil.copy(binary, folder)
    (folder / "lib").mkdir()
    for library in LIBRARIES:
        shutil.copy(binary.with_name(library), folder / "lib")
    (folder / "THIRD-PARTY.txt").write_text(notices(), "utf-8")
    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_text(output(binary, "completions", shell), "utf-8")


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def try_out(quarrel: Path, work: Path) -> None:
    """Uses the binary in an empty folder, with no installed packs."""
    os.environ["QUARREL_PACKS"] = str(work / "installed")
    ended = output(quarrel, "run", "arena/duel", "--json", within=work).splitlines()[-1]
    if json.loads(ended)["event"] != "ended":
        raise SystemExit(f"the match did not end: {ended}")
    for line in ["new pack frost", "new weapon icicle --in frost", "test frost"]:
        output(quarrel, *line.split(), within=work)

    serve = [str(quarrel), "serve", "frost/icicle", "--port", "0"]
    with subprocess.Popen(serve, cwd=work, stdout=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in server.stdout or [])
            address = next(filter(None, found))[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            if b"<canvas" not in direct.open(address, timeout=30).read():
                raise SystemExit(f"{address} is not the viewer")
        finally:
            server.terminate()


def try_library(quarrel: Path, work: Path) -> None:
    """Links the C example both ways. The binary must verify what each records."""
    home = quarrel.parent
    shared = [f"-L{home}/lib", "-lquarrel", f"-Wl,-rpath,{home}/lib"]
    static = [f"{home}/lib/libquarrel.a", "-lstdc++", "-lm"]
    for linked in [shared, static]:
        source = home / "examples/c/main.c"
        output("cc", source, f"-I{home}/include", *linked, "-o", "siege", within=work)
        output(work / "siege", home / "examples/siege", "siege.replay", within=work)
        output(quarrel, "replay", "siege.replay", "--verify", within=work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="pack this, in place of a release build")
    parser.add_argument("--out", type=Path, default=ROOT / "target/dist")
    args = parser.parse_args()
    binary = (args.binary or built()).resolve()
    name = f"quarrel-{output(binary, '--version').split()[-1]}-{host()}"
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        archive = scratch / f"{name}.tar.gz"
        gather(binary, scratch / "gathered")
        with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
            tar.add(scratch / "gathered", name, filter=anonymous)
        output("tar", "-xzf", archive, within=scratch)
        (scratch / "work").mkdir()
        try_out(scratch / name / binary.name, scratch / "work")
        try_library(scratch / name / binary.name, scratch / "work")
        args.out.mkdir(parents=True, exist_ok=True)
        print(shutil.move(archive, args.out / archive.name))


if __name__ == "__main__":
    main()
