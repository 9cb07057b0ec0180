#!/usr/bin/env python3
"""Builds the release archive, and tries it outside the checkout.

    tools/release.py [--binary FILE] [--out FOLDER]     for this machine
    .ci/cross TARGET tools/release.py ...               for ARM Linux or for Windows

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
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The manual links to the sources of the shipped packs.
COPIED = [":(glob)*.md", "LICENSE", "docs", "content", "examples", "include"]
COMPLETIONS = {
    "bash": "quarrel.bash",
    "zsh": "_quarrel",
    "fish": "quarrel.fish",
    "powershell": "quarrel.ps1",
}

# `.ci/cross` names the target, its linker and its emulator.
TARGET = (
    os.environ.get("CARGO_BUILD_TARGET")
    or subprocess.check_output(["rustc", "--print=host-tuple"], text=True).strip()
)
CC = os.environ.get(f"CARGO_TARGET_{TARGET.upper().replace('-', '_')}_LINKER", "cc")
RUNNER = os.environ.get("QUARREL_RUNNER", "").split()
IS_WINDOWS = "windows" in TARGET
# The C library: shared, and then static, or on Windows what a linker needs of the shared one.
LIBRARIES = ["quarrel.dll", "libquarrel.dll.a"] if IS_WINDOWS else ["libquarrel.so", "libquarrel.a"]
# MinGW's runtime and threads are linked in.
MINGW_LICENCE = Path("/usr/share/doc/mingw-w64-common/copyright")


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
    platform = f"--filter-platform={TARGET}"
    metadata = output("cargo", "metadata", "--locked", "--format-version=1", platform)
    parts = []
    for crate in json.loads(metadata)["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            parts.append(f"==== {crate['name']} {crate['version']} ({crate['license']})")
            files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
            named = (f for f in files if re.match("licen[cs]e|copying|notice", f.name, re.I))
            parts.extend(f.read_text("utf-8", "replace") for f in named if f.is_file())
    if IS_WINDOWS:
        parts += ["==== mingw-w64", MINGW_LICENCE.read_text("utf-8")]
    return "\n\n".join(parts)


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
        script = output(*RUNNER, binary, "completions", shell)
        (folder / "completions" / name).write_text(script, "utf-8")


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def pack(folder: Path, into: Path) -> Path:
    """Makes an archive of the folder in another, and unpacks it there."""
    if IS_WINDOWS:
        archive = into / f"{folder.name}.zip"
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
            for path in sorted(folder.rglob("*")):
                zipped.write(path, path.relative_to(folder.parent))
        shutil.unpack_archive(archive, into)
    else:
        archive = into / f"{folder.name}.tar.gz"
        with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
            tar.add(folder, folder.name, filter=anonymous)
        output("tar", "-xzf", archive, within=into)
    return archive


def try_out(quarrel: Path, work: Path) -> None:
    """Uses the binary in an empty folder, with no installed packs."""
    os.environ["QUARREL_PACKS"] = str(work / "installed")
    ended = output(*RUNNER, quarrel, "run", "arena/duel", "--json", within=work).splitlines()[-1]
    if json.loads(ended)["event"] != "ended":
        raise SystemExit(f"the match did not end: {ended}")
    for line in ["new pack frost", "new weapon icicle --in frost", "test frost"]:
        output(*RUNNER, quarrel, *line.split(), within=work)

    serve = [*RUNNER, str(quarrel), "serve", "frost/icicle", "--port", "0"]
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
    """Links the C example against each library. The binary must verify what it records."""
    home = quarrel.parent
    shared = [f"-L{home}/lib", "-lquarrel"]
    ways = [[*shared, f"-Wl,-rpath,{home}/lib"], [f"{home}/lib/libquarrel.a", "-lstdc++", "-lm"]]
    if IS_WINDOWS:
        ways = [shared]
        shutil.copy(home / "lib/quarrel.dll", work)
    for linked in ways:
        source, siege = home / "examples/c/main.c", work / f"siege{quarrel.suffix}"
        output(CC, source, f"-I{home}/include", *linked, "-o", siege, within=work)
        output(*RUNNER, siege, home / "examples/siege", "siege.replay", within=work)
        output(*RUNNER, quarrel, "replay", "siege.replay", "--verify", within=work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="pack this, in place of a release build")
    parser.add_argument("--out", type=Path, default=ROOT / "target/dist")
    args = parser.parse_args()
    binary = (args.binary or built()).resolve()
    name = f"quarrel-{output(*RUNNER, binary, '--version').split()[-1]}-{TARGET}"
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        gather(binary, scratch / "gathered" / name)
        archive = pack(scratch / "gathered" / name, scratch)
        (scratch / "work").mkdir()
        try_out(scratch / name / binary.name, scratch / "work")
        try_library(scratch / name / binary.name, scratch / "work")
        args.out.mkdir(parents=True, exist_ok=True)
        print(shutil.move(archive, args.out / archive.name))


if __name__ == "__main__":
    main()
