//! Only play, and an admin's `give` and `set`, change a character.

use serde_json::json;

use super::guild::*;
use crate::serve::support::{ADMIN, eventually};
use crate::support::{quarrel, write};

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn logging_in_changes_nothing_whatever_the_hooks_of_gear_do() {
    let home = guild();
    let mut session = Session::start(&home, &["--record", "replays"]);
    session.step();
    session.wear("charm");
    assert!(session.save());
    let before = rows(&database(&home));
    assert_eq!(before["guild"]["stats"]["guild:skill"], 150);
    for steps_before in [0, 2, 0] {
        session.player.send(json!({ "type": "leave" }));
        while session.player.read().is_some() {}
        session.next_match();
        for tick in 1..=steps_before {
            session.admin.send(json!({ "type": "step" }));
            session.admin.frame(tick);
        }
        session.player = session.server.player("ida");
        session.step();
        assert_eq!(session.stat("skill"), Some(150.0));
        assert!(session.save());
        assert_eq!(rows(&database(&home)), before);
    }
    assert_eq!(session.server.stop(), Some(0));
    for file in std::fs::read_dir(home.path().join("replays")).unwrap() {
        let verified =
            quarrel(&home, &["replay", file.unwrap().path().to_str().unwrap(), "--verify"]);
        assert_eq!((verified.code, &*verified.stderr), (0, ""));
    }
}

#[test]
fn what_a_unit_gets_as_it_enters_goes_to_a_character_once() {
    let home = guild();
    let patch = "[[patch]]\ntarget = 'unit.miner'\nset.hooks.added = 'charm.on'";
    write(home.path().join("game/kit.toml"), patch);
    let mut session = Session::start(&home, &[]);
    // It is saved before any tick, and must not miss out.
    session.next_match();
    for _ in 0..2 {
        session.step();
        assert_eq!(session.stat("skill"), Some(150.0));
        session.next_match();
    }
}

#[test]
fn gear_that_a_rule_pack_keeps_off_is_worn_again_without_it() {
    for rules in [
        "ban = ['item.pick']",
        "[[patch]]\ntarget = 'unit.miner'\nset.slots = ['neck']\n[unit.ox]\nstats.hp = 1\nslots = ['hand']",
        "[[patch]]\ntarget = 'item.pick'\nset.requires.stats.skill = 999",
        "[[patch]]\ntarget = 'rules'\nset.saves = []",
    ] {
        let home = guild();
        let mut session = Session::start(&home, &[]);
        session.wear("pick");
        assert!(session.change("bundle", "next", &rule_pack(&home, "guild", "strict", rules)));
        session.next_match();
        session.dig();
        assert_eq!(session.look()["inspected"]["equipped"], json!({}), "{rules}");
        assert!(session.change("rollback", "now", b""));
        assert_eq!(session.look()["inspected"]["equipped"], json!({ "hand": "pick" }), "{rules}");
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_character_that_begins_under_a_patch_has_it_only_while_it_is_loaded() {
    let patch = |target: &str, edit: &str| format!("[[patch]]\ntarget = '{target}'\n{edit}");
    for (rules, flags) in [
        (patch("unit.miner", "set.stats.skill = 300"), &[][..]),
        (patch("unit.*", "mul.stats.skill = 3"), &[]),
        (patch("scenario.shaft", "set.unit.ida.stats.skill = 300"), &[]),
        (String::new(), &["--set", "unit.miner.stats.skill=300"]),
    ] {
        let home = guild();
        rule_pack(&home, "guild", "feast", &rules);
        let with_it = [&["--pack", "feast"], flags].concat();
        for (flags, skill) in [(&with_it[..], 300.0), (&with_it, 307.0), (&[], 114.0)] {
            let mut session = Session::start(&home, flags);
            assert_eq!(session.stat("skill"), Some(skill), "{rules} {flags:?}");
            session.dig();
            assert_eq!(session.server.stop(), Some(0));
        }
        assert_eq!(rows(&database(&home))["guild"]["stats"]["guild:skill"], 121);
    }
}

#[test]
fn a_bundle_that_first_makes_the_rules_keep_something_finds_the_seated_their_characters() {
    let home = guild();
    let off = "[[patch]]\ntarget = 'rules'\nset.saves = []\n\
        [[patch]]\ntarget = 'stat.skill'\nset.saved = false";
    let mut session = Session::start(&home, &[]);
    session.dig();
    assert!(session.change("bundle", "next", &rule_pack(&home, "guild", "casual", off)));
    session.next_match();
    assert_eq!(session.stat("skill"), Some(100.0));
    assert!(session.change("rollback", "now", b""));
    assert_eq!((session.stat("skill"), session.items()), (Some(107.0), json!({ "ore": 1 })));
}

#[test]
#[cfg_attr(not(unix), ignore = "it sends a signal")]
fn a_renamed_game_says_so_and_finds_its_characters_once_an_old_name_is_given() {
    let home = guild();
    let mut session = Session::start(&home, &[]);
    session.dig();
    assert_eq!(session.server.stop(), Some(0));
    assert!(!session.server.log().contains("WARN"));

    rename_game(&home, "union", "");
    let mut session = Session::start(&home, &[]);
    assert!(session.server.log().contains("`union` start anew, and those of `guild` stay"));
    assert_eq!(session.server.stop(), Some(0));

    let declared = "[renamed.unit]\n'guild:miner' = 'miner'";
    for (digs, name, renamed) in [(1, "union", declared), (2, "union", ""), (3, "guild", "")] {
        rename_game(&home, name, renamed);
        let mut session = Session::start(&home, &[]);
        let earned = (Some(f64::from(100 + 7 * digs)), json!({ "ore": digs }));
        assert_eq!((session.stat("skill"), session.items()), earned);
        session.dig();
        assert_eq!(session.server.stop(), Some(0));
    }
}

#[test]
fn a_gift_counts_though_its_admin_hangs_up_at_once() {
    let home = guild();
    let mut session = Session::start(&home, &[]);
    for _ in 0..50 {
        session.server.connect(ADMIN).send(json!({ "type": "give", "unit": "ida", "item": "ore" }));
    }
    eventually(|| session.items() == json!({ "ore": 50 }));
}
