//! A game whose characters earn things, and a server with a player in it.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::serve::support::*;
use crate::support::{folder, quarrel, write};

/// `dig` earns 7 `skill` and 1 `ore`. Wearing the `charm` is worth 50 `skill`.
const RULES: &str = r#"
[rules]
ticks = 1000000
saves = ["items", "style"]

[stat.skill]
saved = true

[item.ore]

[item.pick]
slot = "hand"

[item.charm]
slot = "neck"
hooks = { added = "charm.on", ended = "charm.off" }

[unit.miner]
stats = { hp = 10, skill = 100 }
slots = ["hand", "neck"]
abilities = ["dig", "equip"]

[ability.dig]
effects.learn = { type = "set_stat", stat = "skill", add = 7, to = "source" }
effects.find = { type = "give", item = "ore", to = "source" }
"#;

const CHARM: &str = r#"
return {
  on = function(ctx) ctx:add_stat(ctx.target, "skill", 50) end,
  off = function(ctx) ctx:add_stat(ctx.target, "skill", -50) end,
}
"#;

const SHAFT: &str = r#"
map = "....."
unit = [
  { name = "ida", type = "miner", team = "red", at = [0, 0] },
  { name = "joe", type = "miner", team = "blue", at = [4, 0] },
]
"#;

pub const FLAGS: [&str; 4] = ["game/scenarios/shaft.toml", "--characters", "saves.db", "--paused"];

/// The game, in the folder `game`, under the name `guild`.
pub fn guild() -> TempDir {
    let home = folder(&[]);
    write_game(&home, "game", "guild", RULES);
    home
}

/// Calls the game something else. `renamed` is added to its rules.
pub fn rename_game(home: &TempDir, name: &str, renamed: &str) {
    write_game(home, "game", name, &format!("{RULES}\n{renamed}"));
}

fn write_game(home: &TempDir, folder: &str, name: &str, rules: &str) {
    let file = |path| home.path().join(folder).join(path);
    write(file("pack.toml"), &format!("name = '{name}'\nversion = '1.0.0'"));
    write(file("rules.toml"), rules);
    write(file("scenarios/shaft.toml"), SHAFT);
    let skill = if rules.contains("[stat.lore]") { "lore" } else { "skill" };
    write(file("scripts/charm.lua"), &CHARM.replace("skill", skill));
}

/// A bundle of a pack that builds on the game.
pub fn rule_pack(home: &TempDir, game: &str, name: &str, rules: &str) -> Vec<u8> {
    let manifest = format!("name = '{name}'\nversion = '1.0.0'\ndepends.{game} = '1'");
    write(home.path().join(name).join("pack.toml"), &manifest);
    write(home.path().join(name).join("rules.toml"), rules);
    bundle(home, &[name, "--pack", "game"])
}

/// A bundle of the game itself, in which `skill` has become `lore`, and `ore` has become `iron`.
pub fn renaming(home: &TempDir, game: &str) -> Vec<u8> {
    let rules = RULES.replace(".ore", ".iron").replace("\"ore", "\"iron").replace("skill", "lore");
    let renamed = "[renamed]\nstat.skill = 'lore'\nitem.ore = 'iron'";
    write_game(home, "next/game", game, &format!("{rules}\n{renamed}"));
    bundle(home, &["next/game"])
}

fn bundle(home: &TempDir, args: &[&str]) -> Vec<u8> {
    let made = quarrel(home, &[&["bundle", "--out", "made.zip"], args].concat());
    assert_eq!(made.code, 0, "{}", made.stderr);
    std::fs::read(home.path().join("made.zip")).unwrap()
}

pub fn database(home: &TempDir) -> Connection {
    Connection::open(home.path().join("saves.db")).unwrap()
}

/// Makes every write fail at once, as a full disk does, or ends that.
pub fn fail_writes(home: &TempDir, on: bool) {
    let fail = "CREATE TRIGGER fail BEFORE INSERT ON characters \
        BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";
    database(home).execute_batch(if on { fail } else { "DROP TRIGGER fail" }).unwrap();
}

/// The stored data of `ida`, by game.
pub fn rows(database: &Connection) -> BTreeMap<String, Value> {
    let mut query =
        database.prepare("SELECT game, data FROM characters WHERE name = 'ida'").unwrap();
    let rows = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?))).unwrap();
    rows.map(Result::unwrap).map(|(game, data)| (game, data.parse().unwrap())).collect()
}

/// A paused server, its admin, and the player of `ida`.
pub struct Session {
    pub server: Server,
    pub admin: Client,
    pub player: Client,
}

impl Session {
    pub fn start(home: &TempDir, flags: &[&str]) -> Self {
        write(home.path().join("fast.toml"), "limits.messages_per_second = 100000");
        let server = Server::start(home, &[&FLAGS[..], &["--config", "fast.toml"], flags].concat());
        Self { admin: server.viewer(ADMIN), player: server.player("ida"), server }
    }

    pub fn log_in_again(&mut self) {
        self.player.send(json!({ "type": "leave" }));
        while self.player.read().is_some() {}
        self.player = self.server.player("ida");
    }

    pub fn command(&mut self, message: Value) {
        self.admin.send(message);
        self.admin.settle();
    }

    pub fn give(&mut self, item: &str, count: i64) {
        self.command(json!({ "type": "give", "unit": "ida", "item": item, "count": count }));
    }

    pub fn set(&mut self, stat: &str, value: i64) {
        self.command(json!({ "type": "set", "unit": "ida", "stat": stat, "value": value }));
    }

    pub fn step(&mut self) {
        let tick = self.look()["tick"].as_u64().unwrap() as u32;
        self.admin.send(json!({ "type": "step" }));
        self.admin.frame(tick + 1);
    }

    pub fn dig(&mut self) {
        self.play(json!({ "type": "order", "use": "dig" }));
    }

    pub fn wear(&mut self, item: &str) {
        self.give(item, 1);
        self.play(json!({ "type": "order", "use": "equip", "args": { "item": item } }));
    }

    fn play(&mut self, order: Value) {
        self.player.send(order);
        self.player.settle();
        self.step();
    }

    pub fn next_match(&mut self) {
        self.admin.settle();
        self.admin.send(json!({ "type": "restart" }));
        self.admin.next("hello");
    }

    /// `action` is `bundle` or `rollback`. Returns whether it was accepted.
    pub fn change(&self, action: &str, when: &str, body: &[u8]) -> bool {
        self.server.api(&format!("POST /api/matches/main/{action}?apply={when}"), body).0 == 200
    }

    /// Returns whether it is on disk.
    pub fn save(&mut self) -> bool {
        self.player.send(json!({ "type": "save" }));
        self.player.until(|it| it["type"] == "saved" || it["type"] == "error")["type"] == "saved"
    }

    /// A frame that inspects `ida`.
    pub fn look(&mut self) -> Value {
        self.player.settle();
        // An answer comes before the frames that were owed when it was asked for.
        self.player.settle();
        self.player.send(json!({ "type": "inspect", "unit": "ida" }));
        self.player.until(|message| message["inspected"].is_object())
    }

    pub fn stat(&mut self, name: &str) -> Option<f64> {
        unit(&self.look(), "ida")["stats"][name].as_f64()
    }

    pub fn items(&mut self) -> Value {
        self.look()["inspected"]["items"].take()
    }
}
