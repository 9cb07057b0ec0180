//! Everything that happens to a server, in a seeded order, against a model of one character that
//! only play, `give` and `set` change. `QUARREL_SEEDS=0..100` plays more.

use std::collections::BTreeMap;

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::Value;
use tempfile::TempDir;

use super::guild::*;

const STEPS: usize = 60;
const GAMES: [&str; 2] = ["guild", "union"];
const RULE_PACKS: [(&str, &str); 3] = [
    ("gems", "[stat.fame]\nsaved = true\n[item.opal]"),
    ("austere", "ban = ['item.pick', 'item.charm']"),
    ("lean", "[[patch]]\ntarget = 'unit.miner'\nset.stats.skill = 25"),
];

/// What the character has, by the first name of each stat and item. Zeros are left out.
type Holdings = BTreeMap<String, i64>;

struct Trial {
    home: TempDir,
    session: Session,
    chance: Pcg32,
    model: Holdings,
    /// For each name of the game.
    bundles: [Vec<Vec<u8>>; 2],
    game: usize,
    deployed: usize,
    writes_fail: bool,
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn only_play_and_an_admin_change_a_character() {
    let range = std::env::var("QUARREL_SEEDS").unwrap_or("0..3".into());
    let (first, end) = range.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut trial = Trial::new(seed);
        trial.check();
        for step in 0..STEPS {
            let done = trial.act();
            println!("seed {seed}, step {step}: {done}");
            trial.check();
        }
    }
}

impl Trial {
    fn new(seed: u64) -> Self {
        let home = guild();
        let bundles = GAMES.map(|game| {
            rename_game(&home, game, "");
            let packs = RULE_PACKS.iter().map(|(name, rules)| rule_pack(&home, game, name, rules));
            packs.chain([renaming(&home, game)]).collect()
        });
        rename_game(&home, GAMES[0], "");
        let mut session = Session::start(&home, &[]);
        session.step();
        session.wear("charm");
        let model = [("skill".into(), 150), ("charm".into(), 1)].into();
        let chance = Pcg32::seed_from_u64(seed);
        Self { home, session, chance, model, bundles, game: 0, deployed: 0, writes_fail: false }
    }

    fn below(&mut self, end: u32) -> usize {
        (self.chance.next_u32() % end) as usize
    }

    fn act(&mut self) -> String {
        let when = ["now", "next"][self.below(2)];
        match self.below(16) {
            0..=2 => {
                self.session.dig();
                self.add("skill", 7);
                self.add("ore", 1);
                "dug".into()
            }
            3 | 4 => {
                let mut items = self.usable("item");
                items.retain(|item| item != "charm");
                let (item, count) =
                    (&items[self.below(items.len() as u32)], self.below(9) as i64 - 3);
                self.session.give(item, count);
                self.add(first_name(item), count);
                format!("gave {count} {item}")
            }
            5 => {
                let stats = self.usable("stat");
                let (stat, value) =
                    (&stats[self.below(stats.len() as u32)], self.below(900) as i64 + 1);
                self.session.set(stat, value);
                self.model.insert(first_name(stat).into(), value);
                format!("set {stat} to {value}")
            }
            6..=8 => {
                let which = self.below(4);
                let is_on = self.session.change("bundle", when, &self.bundles[self.game][which]);
                self.deployed += usize::from(is_on);
                format!("bundle {which}, {when}: {is_on}")
            }
            9 | 10 => {
                let is_off = self.session.change("rollback", when, b"");
                assert_eq!(is_off, self.deployed > 0);
                self.deployed -= usize::from(is_off);
                format!("rollback, {when}: {is_off}")
            }
            11 => {
                self.session.log_in_again();
                self.check_stats_in_play();
                "logged in again".into()
            }
            12 => {
                self.session.next_match();
                self.check_stats_in_play();
                "restarted the match".into()
            }
            13 => {
                self.writes_fail ^= true;
                fail_writes(&self.home, self.writes_fail);
                format!("writes fail: {}", self.writes_fail)
            }
            _ => self.restart_server(),
        }
    }

    fn restart_server(&mut self) -> String {
        let renames_game = self.below(3) == 0;
        while renames_game && self.deployed > 0 {
            assert!(self.session.change("rollback", "next", b""));
            self.deployed -= 1;
        }
        // A kill may take what has not been acknowledged, and nothing is while writes fail.
        let signal = ["TERM", "HUP", "KILL"][self.below(if self.writes_fail { 2 } else { 3 })];
        self.session.server.signal(signal);
        let code = self.session.server.child.wait().unwrap().code();
        assert_eq!(code, (signal != "KILL").then_some(i32::from(self.writes_fail)));
        if std::mem::take(&mut self.writes_fail) {
            fail_writes(&self.home, false);
        }
        if renames_game {
            self.game ^= 1;
            let declared = ["", "[renamed.unit]\n'guild:miner' = 'miner'"][self.game];
            rename_game(&self.home, GAMES[self.game], declared);
        }
        self.session = Session::start(&self.home, &[]);
        self.check_stats_in_play();
        format!("{signal}, and started as {}", GAMES[self.game])
    }

    fn add(&mut self, name: &str, change: i64) {
        *self.model.entry(name.into()).or_default() += change;
        self.model.retain(|_, amount| *amount > 0);
    }

    /// The items that can be had now, or the stats that are saved.
    fn usable(&mut self, kind: &str) -> Vec<String> {
        self.session.player.settle();
        let content = self.session.player.heard.iter().rfind(|it| it["type"] == "content").unwrap();
        let all = content["definitions"][kind].as_object().unwrap().iter();
        let usable =
            all.filter(|(_, it)| it["disabled"] != true && (kind == "item" || it["saved"] == true));
        usable.map(|(name, _)| name.clone()).collect()
    }

    fn expected(&self, name: &str) -> i64 {
        self.model.get(first_name(name)).copied().unwrap_or(0)
    }

    /// In mid-match, a patch or a ban may move the unit's stat, so this follows only a fresh load.
    fn check_stats_in_play(&mut self) {
        for stat in self.usable("stat") {
            assert_eq!(self.session.stat(&stat), Some(self.expected(&stat) as f64), "{stat}");
        }
    }

    fn check(&mut self) {
        let carried = self.session.items();
        for item in self.usable("item") {
            assert_eq!(carried[&item].as_i64().unwrap_or(0), self.expected(&item), "{item}");
        }
        assert_eq!(self.session.save(), !self.writes_fail);
        if !self.writes_fail {
            let rows = rows(&database(&self.home));
            assert_eq!(rows.len(), 1);
            assert_eq!(holdings(&rows["guild"]), self.model);
            assert!(rows["guild"]["equipped"]["neck"].as_str().unwrap().ends_with(":charm"));
        }
    }
}

fn first_name(name: &str) -> &str {
    match name.rsplit(':').next().unwrap() {
        "lore" => "skill",
        "iron" => "ore",
        bare => bare,
    }
}

fn holdings(data: &Value) -> Holdings {
    let mut all = Holdings::new();
    for (name, amount) in ["stats", "items"].iter().flat_map(|it| data[it].as_object().unwrap()) {
        let earlier = all.insert(first_name(name).into(), amount.as_i64().unwrap());
        assert_eq!(earlier, None, "{name} is stored under two names");
    }
    all
}
