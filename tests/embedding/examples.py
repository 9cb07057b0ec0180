#!/usr/bin/env python3
"""Builds and runs the embedding examples, and the C library's own tests.

    tests/embedding/examples.py BUILD [-k WORD]

BUILD is the folder with `quarrel` and the C library in it. `.ci/run embedding` installs the tools.
"""

import json
import os
import queue
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
KEPT = BUILD / "embedding"
SIEGE = ROOT / "examples/siege"
PATIENCE = 600
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT}/include"]
SHARED = [f"-L{BUILD}", "-lquarrel"]
STATIC = [f"{BUILD}/libquarrel.a", "-lstdc++", "-lm"]
SANITISED = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
VALGRIND = ["valgrind", "-q", "--leak-check=full", "--error-exitcode=9", "--fair-sched=yes"]
VALGRIND += [f"--suppressions={ROOT}/tests/embedding/threads.supp"]

os.environ["LD_LIBRARY_PATH"] = str(BUILD)


def run(*command: str | Path, within: Path = ROOT, **variables: str) -> str:
    done = subprocess.run(
        command,
        cwd=within,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        timeout=PATIENCE,
        check=False,
    )
    assert done.returncode == 0, f"{command[0]} exited with {done.returncode}:\n{done.stdout}"
    return done.stdout


def events(*arguments: str | Path) -> list[dict[str, object]]:
    return [json.loads(it) for it in run(BUILD / "quarrel", *arguments, "--json").splitlines()]


@cache
def compiled(source: str, name: str, *linked: str) -> Path:
    run("cc", "-std=c11", "-Wl,--fatal-warnings", *STRICT, source, *linked, "-o", KEPT / name)
    return KEPT / name


def built_by_dotnet(project: str) -> Path:
    artifacts = f"--artifacts-path={KEPT}/dotnet"
    run("dotnet", "build", project, artifacts, "--disable-build-servers", "--verbosity=quiet")
    name = Path(project).stem
    return KEPT / f"dotnet/bin/{name}/debug/{name}.dll"


def cargo_artifacts(*arguments: str) -> dict[str, str]:
    """The file of each library that a build gives."""
    messages = map(
        json.loads,
        run("cargo", "build", "--locked", "--message-format=json", *arguments).splitlines(),
    )
    return {it["target"]["name"]: it["filenames"][0] for it in messages if "filenames" in it}


@cache
def siege_in_c() -> str:
    """What each of the examples must print."""
    return run(compiled("examples/c/main.c", "siege", *SHARED), SIEGE, KEPT / "siege.replay")


class Scratch(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class C(Scratch):
    def use_every_function(self, **variables: str) -> None:
        api = compiled("tests/embedding/api.c", "api", *SANITISED, *SHARED)
        version, played = run(api, SIEGE, within=self.folder, **variables).splitlines()
        self.assertEqual(version, run(BUILD / "quarrel", "--version").strip())

        ordered = self.folder / "ordered.toml"
        orders = """order = [
            { tick = 1, unit = "hero", use = "walk", dir = "SE" },
            { tick = 10, unit = "hero", use = "bolt", dir = "E", repeat = true },
        ]"""
        ordered.write_text((SIEGE / "scenarios/cellar.toml").read_text() + orders)
        told = events("run", ordered, "--pack", SIEGE, f"--seed={2**64 - 2}", "--ticks=120")
        self.assertTrue(any(it["event"] == "damage" and it["source"] == "hero" for it in told))
        self.assertEqual(played, f"hash {told[-1]['hash']}")

    def test_every_function_is_clean_and_plays_as_the_command_line_does(self) -> None:
        self.use_every_function(LC_ALL="C")

    def test_the_host_s_locale_changes_nothing(self) -> None:
        run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", KEPT / "de_DE")
        self.use_every_function(LOCPATH=str(KEPT), LC_ALL="de_DE")

    def test_the_example_records_what_the_command_line_verifies(self) -> None:
        *deaths, last = siege_in_c().splitlines()
        run(BUILD / "quarrel", "replay", KEPT / "siege.replay", "--verify")
        told = events("replay", KEPT / "siege.replay")
        self.assertEqual(last, f"hash {told[-1]['hash']}")
        died = [f"{it['tick']}: {it['unit']} dies" for it in told if it["event"] == "died"]
        self.assertTrue(deaths and set(deaths) <= set(died), deaths)

    def test_the_example_links_statically_and_is_clean(self) -> None:
        static = compiled("examples/c/main.c", "siege-static", *STATIC)
        self.assertEqual(run(*VALGRIND, static, SIEGE, LD_LIBRARY_PATH=""), siege_in_c())

    def test_the_manual_s_program_prints_what_it_says(self) -> None:
        page, source = (ROOT / "docs/embedder/c.md").read_text("utf-8"), self.folder / "manual.c"
        source.write_text(page.split("```c\n")[1].split("```")[0])
        printed = run(compiled(str(source), "manual", *SHARED)).splitlines()
        self.assertIn(f"That prints `{'` and `'.join(printed)}`.", page)

    def test_the_library_exports_just_what_the_header_declares(self) -> None:
        header = ROOT / "include/quarrel.h"
        run("c++", "-fsyntax-only", *STRICT, "-xc++", header)
        declared = set(re.findall(r"^\w[^(\n]*\b(quarrel_\w+)\(", header.read_text(), re.M))
        exported = run("nm", "-D", "--defined-only", "--just-symbols", BUILD / "libquarrel.so")
        self.assertEqual(set(exported.split()), declared)
        for user in ["tests/embedding/api.c", "examples/csharp/Quarrel/Native.cs"]:
            named = re.findall(r"(quarrel_\w+)\(", (ROOT / user).read_text("utf-8"))
            self.assertEqual(set(named), declared, user)


class CSharp(Scratch):
    def test_the_example_plays_as_c_does(self) -> None:
        example = built_by_dotnet("examples/csharp/Siege.csproj")
        self.assertEqual(run("dotnet", example, SIEGE), siege_in_c())

    def test_the_wrapper_matches_the_header(self) -> None:
        run("dotnet", built_by_dotnet("tests/embedding/csharp/Wrapper.csproj"), within=self.folder)


class Rust(unittest.TestCase):
    def test_the_bevy_example_is_free_of_lints_and_plays_as_c_does(self) -> None:
        # `cargo run -p quarrel-bevy` would build the engine anew, since Bevy turns on more features
        # of crates that the two share. So each is built apart, and the example is linked to both.
        as_in_ci = ["--workspace", "--exclude=quarrel-bench", "--exclude=quarrel-bevy"]
        engine = cargo_artifacts(*as_in_ci, "--lib", "--bins", "--examples")
        quick = '--config=profile.dev.package."*".opt-level=0'
        bevy = cargo_artifacts("--manifest-path=examples/bevy/Cargo.toml", "-p", "bevy_app", quick)
        crates = {"quarrel_host": engine, "bevy_app": bevy, "bevy_ecs": bevy}
        externs = [f"--extern={name}={files[name]}" for name, files in crates.items()]
        source, example = "examples/bevy/src/main.rs", KEPT / "siege-bevy"
        flags = ["--edition=2024", "-Dwarnings", f"-Ldependency={BUILD}/deps", *externs]
        # Bevy's macros look for the names of its crates in the manifest.
        manifest = str(ROOT / "examples/bevy")
        run("clippy-driver", *flags, source, "-o", example, CARGO_MANIFEST_DIR=manifest)
        self.assertEqual(run(example, SIEGE), siege_in_c())


class Love(Scratch):
    def start(self, *command: str | Path) -> subprocess.Popen[str]:
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        return process

    def test_keys_play_the_game_and_saved_files_change_it(self) -> None:
        screen = self.start("Xvfb", "-displayfd", "1", "-screen", "0", "936x640x24")
        self.addCleanup(screen.wait)
        self.addCleanup(screen.terminate)
        os.environ["DISPLAY"] = ":" + next(iter(screen.stdout or [])).strip()
        pack, replay = shutil.copytree(SIEGE, self.folder / "siege"), self.folder / "love.replay"
        rules = pack / "rules.toml"
        # However slow the machine is, the wizard and the match outlast the test.
        lasting = rules.read_text().replace("hp = 40", "hp = 40000").replace("= 3000", "= 300000")
        rules.write_text(lasting)
        game = self.start("love", ROOT / "examples/love", pack, replay)
        lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=lambda: [*map(lines.put, game.stdout or [])], daemon=True).start()

        def wait_for(words: str) -> None:
            while words not in (line := lines.get(timeout=PATIENCE / 3)):
                self.assertNotIn("Error", line)

        wait_for("Burn both nests")
        run("xdotool", "mousemove", "300", "270", "key", "d", "click", "3", "keydown", "space")
        wait_for("dies.")
        rules.write_text(lasting.replace("speed = 1.5", "sped = 1.5"))
        wait_for("did you mean `speed`")
        rules.write_text(lasting)
        wait_for("Reloaded.")
        (pack / "scripts/bolt.lua").write_text("return { damage = function() error('oops') end }")
        wait_for("bolt.lua:1: oops")
        run("xdotool", "keyup", "space", "key", "Escape")
        self.assertEqual(game.wait(PATIENCE), 0)

        run(BUILD / "quarrel", "replay", replay, "--verify")
        own = [it for it in events("replay", replay) if it.get("unit") == "hero"]
        self.assertEqual(next(it["to"] for it in own if it["event"] == "moved"), [4, 7])
        self.assertEqual(
            {it["ability"] for it in own if it["event"] == "used"}, {"walk", "bolt", "bomb"}
        )


if __name__ == "__main__":
    KEPT.mkdir(exist_ok=True)
    unittest.main(verbosity=2)
