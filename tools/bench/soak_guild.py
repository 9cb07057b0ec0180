"""The soak's characters: all that happens around them, and a model of what they should have."""

import json
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from serving import Server
from soak_clients import Client, Message

NAMES = ["ida", "joe", "kit", "lou"]
RULE_PACKS = {
    "gems": "[stat.fame]\nsaved = true\n[item.opal]",
    "austere": 'ban = ["item.charm"]',
    "lean": '[[patch]]\ntarget = "unit.miner"\nset.stats.skill = 25',
}
FULL_DISK = "CREATE TRIGGER fail BEFORE INSERT ON characters BEGIN SELECT RAISE(ABORT, 'full'); END"
MOST_BUNDLES = 4

# What a character has, by the first name of each stat and item.
Holdings = dict[str, int]


class Guild:
    def __init__(self, quarrel: Path, folder: Path) -> None:
        self.quarrel, self.folder, self.database = quarrel, folder, folder / "characters.db"
        self.chance = random.Random(1)
        self.bundles = {name: self.rule_pack(name, rules) for name, rules in RULE_PACKS.items()}
        self.bundles["guild"] = self.renaming()
        self.deployed: list[str] = []
        self.model: dict[str, Holdings] = {}
        self.players: dict[str, Client] = {}
        self.checks = 0
        # The first time that each character differed from the model.
        self.changed: dict[str, str] = {}

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [self.quarrel, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=60)

    def bundle(self, *arguments: str) -> bytes:
        self.run("bundle", "--out", "made.zip", *arguments).check_returncode()
        return (self.folder / "made.zip").read_bytes()

    def rule_pack(self, name: str, rules: str) -> bytes:
        pack = self.folder / "mods" / name
        pack.mkdir(parents=True)
        (pack / "pack.toml").write_text(f'name = "{name}"\nversion = "1.0.0"\ndepends.guild = "1"')
        (pack / "rules.toml").write_text(rules)
        return self.bundle(f"mods/{name}", "--pack", "guild")

    def renaming(self) -> bytes:
        """The game itself, with `skill` renamed to `lore`."""
        pack = shutil.copytree(self.folder / "guild", self.folder / "next/guild")
        for file in [pack / "rules.toml", pack / "scripts/charm.lua"]:
            file.write_text(file.read_text().replace("skill", "lore"))
        (pack / "renamed.toml").write_text('renamed.stat.skill = "lore"')
        return self.bundle("next/guild")

    def arrive(self, server: Server) -> None:
        """Logs everyone in to a server that has just started."""
        playing = [bundle["name"] for bundle in server.status("guild")["bundles"]]
        # A later one may not fit, but the first always does.
        if playing[:1] != self.deployed[:1]:
            raise RuntimeError(f"it started with the bundles {playing}, not {self.deployed}")
        for name in NAMES:
            self.log_in(server, name)

    def log_in(self, server: Server, name: str) -> None:
        if old := self.players.get(name):
            old.socket.close()
        self.players[name] = Client(server, "guild", name)
        self.players[name].next("frame")

    def earn(self, server: Server) -> None:
        """Gives each character things of the game and of a bundle, and has it wear its charm."""
        self.put_on(server, "gems", "now")
        with Client(server, "guild") as admin:
            for number, name in enumerate(NAMES, 1):
                items = {"ore": 10 * number, "opal": number, "charm": 1}
                for item, count in items.items():
                    admin.send("give", unit=name, item=item, count=count)
                admin.send("set", unit=name, stat="fame", value=900 + number)
                admin.settle()
                self.players[name].send("order", use="equip", args={"item": "charm"})
                self.players[name].until(partial(is_dressed, name))
                self.model[name] = {**items, "fame": 900 + number, "skill": 150, "neck": 1}

    def act(self, server: Server) -> None:
        """Does one thing, and then compares every character with the model."""
        deeds = [self.leave_and_return, self.change_rules, self.restart_match]
        rare = [self.fail_writes, self.back_up, self.start_a_rival]
        deed = self.chance.choice(4 * deeds + rare)
        deed(server)
        self.check(deed.__name__)

    def leave_and_return(self, server: Server) -> None:
        name = self.chance.choice(NAMES)
        self.players[name].send("leave")
        for _ in self.players[name].socket:
            pass
        self.log_in(server, name)

    def change_rules(self, server: Server) -> None:
        when = self.chance.choice(["now", "next"])
        if len(self.deployed) > self.chance.randrange(MOST_BUNDLES):
            server.api("POST", f"matches/guild/rollback?apply={when}")
            self.deployed.pop()
        else:
            self.put_on(server, self.chance.choice(list(self.bundles)), when)

    def put_on(self, server: Server, name: str, when: str) -> None:
        path = f"/api/matches/guild/bundle?apply={when}"
        # One that names `skill` is refused while that is renamed.
        if server.answer("POST", path, self.bundles[name])[0] == 200:
            self.deployed.append(name)

    def restart_match(self, server: Server) -> None:
        with Client(server, "guild") as admin:
            admin.next("frame")
            admin.send("restart")
            admin.next("hello")

    def break_writes(self, server: Server) -> None:
        """Makes every save fail, with a gift that has yet to be saved."""
        self.execute(FULL_DISK)
        name = self.chance.choice(NAMES)
        with Client(server, "guild") as admin:
            admin.send("give", unit=name, item="ore")
            admin.settle()
        self.model[name]["ore"] += 1
        await_health(server, 503)

    def mend_writes(self) -> None:
        self.execute("DROP TRIGGER fail")

    def fail_writes(self, server: Server) -> None:
        self.break_writes(server)
        self.restart_match(server)
        self.mend_writes()
        await_health(server, 200)

    def back_up(self, _: Server) -> None:
        self.run("backup", self.database, "--out", "backup.db").check_returncode()
        self.compare(self.folder / "backup.db", "a backup")

    def start_a_rival(self, _: Server) -> None:
        said = self.run("serve", "--port", "0", "--characters", self.database).stderr
        if "another server is using it" not in said:
            raise RuntimeError(f"a second server on the database said: {said}")

    def execute(self, statement: str) -> None:
        with closing(sqlite3.connect(self.database, timeout=60)) as database:
            database.execute(statement)

    def check(self, after: str) -> None:
        for player in self.players.values():
            player.send("save")
        for player in self.players.values():
            if (answer := player.next("saved", "error"))["type"] == "error":
                raise RuntimeError(f"a save after {after} failed: {answer['message']}")
        self.compare(self.database, after)

    def compare(self, file: Path, after: str) -> None:
        with closing(sqlite3.connect(file)) as database:
            rows = dict(database.execute("SELECT name, data FROM characters WHERE game = 'guild'"))
        self.checks += 1
        for name, wanted in self.model.items():
            if (found := holdings(rows.get(name, "{}"))) != wanted:
                self.changed.setdefault(name, f"after {after} it had {found}, and not {wanted}")


def is_dressed(name: str, message: Message) -> bool:
    units = message["view"]["units"] if message["type"] == "frame" else []
    return any(unit["name"] == name and unit.get("equipped") for unit in units)


def holdings(stored: str) -> Holdings:
    data = json.loads(stored)
    found = dict.fromkeys(data.get("equipped", {}), 1)
    for name, amount in [*data.get("stats", {}).items(), *data.get("items", {}).items()]:
        first_name = name.partition(":")[2].replace("lore", "skill")
        found[first_name] = found.get(first_name, 0) + amount
    return found


def await_health(server: Server, status: int) -> None:
    for _ in range(300):
        if server.answer("GET", "/healthz")[0] == status:
            return
        time.sleep(0.1)
    raise RuntimeError(f"/healthz never answered {status}")
