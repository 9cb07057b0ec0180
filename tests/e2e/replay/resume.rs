//! Saving, resuming under the same or edited rules, forking and rewinding.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use quarrel_host::{Match, Order};
use serde_json::Value;

use super::support::*;
use crate::support::{command, quarrel, write};

fn json(gym: &Gym, args: &[&str]) -> Vec<Value> {
    quarrel(gym, &[args, &["--json"]].concat()).events()
}

fn after(tick: u64, mut events: Vec<Value>) -> Vec<Value> {
    events.retain(|event| event["tick"].as_u64().unwrap() > tick);
    events
}

/// The tick and the amount of each hit with an ability.
fn hits(events: &[Value], ability: &str) -> Vec<(u64, f64)> {
    let hits =
        events.iter().filter(|event| event["event"] == "damage" && event["ability"] == ability);
    hits.map(|hit| (hit["tick"].as_u64().unwrap(), hit["amount"].as_f64().unwrap())).collect()
}

/// A recording of 20 ticks. After tick 10 a cross is ordered, and the jab is reloaded to 5.
fn eventful(gym: &Gym) {
    let mut game = gym.record(20);
    play_to(&mut game, 10);
    gym.edit("rules.toml", "amount = 4", "amount = 5");
    gym.reload(&mut game);
    game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
    play_to(&mut game, 20);
    gym.restore("rules.toml");
}

fn add_mod(gym: &Gym, rules: &str) {
    write(gym.file("mod/pack.toml"), "name = 'mod'\nversion = '1.0.0'\n[depends]\nspar = '1'");
    write(gym.file("mod/rules.toml"), rules);
}

#[test]
fn a_save_or_a_replay_plays_on_as_straight_play_without_its_sources() {
    let gym = Gym::new();
    let straight = json(&gym, &["run", BOUT, "--save=middle", "--save-at=25", "--record=r"]);
    json(&gym, &["run", BOUT, "--save=short", "--ticks=25"]);
    let longer = json(&gym, &["run", BOUT, "--ticks=90", "--save=last"]);
    fs::remove_dir_all(gym.file("spar")).unwrap();
    for start in [&["middle"][..], &["short"], &["r", "--from=25"]] {
        assert_eq!(json(&gym, &[&["resume"], start].concat()), after(25, straight.clone()));
    }
    assert_eq!(json(&gym, &["resume", "r", "--ticks=90"]), after(60, longer));
    for (args, words) in [
        (&["resume", "last"][..], "nothing is left to play"),
        (&["resume", "middle", "--from=3"], "only tick 25"),
        (&["resume", "r", "--from=3", "--record=r"], "would overwrite"),
        (&["replay", "middle"], "is a save"),
    ] {
        let output = quarrel(&gym, args);
        assert!(output.code == 1 && output.stderr.contains(words), "{}", output.stderr);
    }
}

#[test]
fn a_match_that_was_won_on_its_last_tick_stays_over() {
    let gym = Gym::new();
    gym.edit("rules.toml", "amount = 4", "amount = 100000");
    json(&gym, &["run", BOUT, "--ticks=1", "--save=s"]);
    assert_eq!(quarrel(&gym, &["resume", "s", "--ticks=9"]).code, 1);
}

#[test]
fn a_weapon_renamed_after_a_save() {
    let gym = Gym::new();
    json(&gym, &["run", BOUT, "--ticks=10", "--save=s"]);
    for (old, new) in [("glove", "mitt"), ("jab", "poke")] {
        gym.edit("rules.toml", old, new);
        gym.edit("scenarios/bout.toml", old, new);
    }
    for edited in ["--current", "--pack=spar"] {
        let output = quarrel(&gym, &["resume", "s", edited]);
        let names_it = output.stderr.contains("spar:glove") || output.stderr.contains("spar:jab");
        assert!(output.code == 1 && names_it, "{}", output.stderr);
    }
    write(gym.file("spar/renamed.toml"), "[renamed]\nitem.glove = 'mitt'\nability.jab = 'poke'");
    for edited in ["--current", "--pack=spar"] {
        let events = json(&gym, &["resume", "s", edited, "--ticks=16"]);
        assert_eq!(events[0]["event"], "reloaded");
        assert_eq!(hits(&events, "poke"), [(13, 4.0), (16, 4.0)]);
    }
}

#[test]
fn later_orders_and_reloads_come_from_the_recording_unless_live() {
    let gym = Gym::new();
    eventful(&gym);
    let resume =
        |flags: &[&str]| json(&gym, &[&["resume", "match.replay", "--from=7"], flags].concat());
    assert_eq!(resume(&[]), json(&gym, &["replay", "match.replay", "--from=8"]));
    let live = resume(&["--live"]);
    assert_eq!(hits(&live, "jab"), [(10, 4.0), (13, 4.0), (16, 4.0), (19, 4.0)]);
    assert_eq!(hits(&live, "cross"), []);

    // An added pack stays over the recorded reload, and needs no `spar` on disk.
    add_mod(&gym, "[[patch]]\ntarget = 'ability.jab'\nadd.effects.hurt.amount = 10");
    fs::rename(gym.file("spar"), gym.file(".away")).unwrap();
    let modded = resume(&["--pack=mod", "--record=second"]);
    assert_eq!(hits(&modded, "jab"), [(10, 14.0), (13, 15.0), (16, 15.0), (19, 15.0)]);
    assert_eq!(hits(&modded, "cross"), [(11, 7.0)]);
    assert_eq!(json(&gym, &["replay", "second", "--verify"]), modded);

    // The rules on disk stay too, and a recorded order follows its ability's new name.
    fs::rename(gym.file(".away"), gym.file("spar")).unwrap();
    gym.edit("rules.toml", "cross", "smash");
    write(gym.file("spar/renamed.toml"), "[renamed]\nability.cross = 'smash'");
    let current = resume(&["--current"]);
    assert_eq!(hits(&current, "jab"), hits(&live, "jab"));
    assert_eq!(hits(&current, "smash"), [(11, 7.0)]);
}

#[test]
fn recorded_orders_stand_in_for_an_edited_brain() {
    let gym = Gym::new();
    let hooks = hits(&after(5, json(&gym, &["run", BOUT, "--record=r"])), "hook");
    assert!(!hooks.is_empty());
    gym.edit("scripts/corner.lua", "ctx:random(1, 4) == 1", "false");
    assert_eq!(hits(&json(&gym, &["resume", "r", "--from=5", "--current"]), "hook"), []);
    let args = ["resume", "r", "--from=5", "--current", "--recorded-orders", "--sync-test"];
    let dictated = json(&gym, &[&args[..], &["--record=second"]].concat());
    assert_eq!(hits(&dictated, "hook"), hooks);
    assert_eq!(json(&gym, &["replay", "second", "--verify"]), dictated);
}

#[test]
fn a_fork_plays_as_its_parent_until_they_are_told_apart() {
    let gym = Gym::new();
    let mut game = gym.record(40);
    play_to(&mut game, 10);
    game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
    let mut fork = game.fork().unwrap();
    assert_eq!(play_to(&mut fork, 20), play_to(&mut game, 20));
    fork.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
    assert_ne!(play_to(&mut fork, 40), play_to(&mut game, 40));
    gym.replay().verify().unwrap();
}

#[test]
fn a_rewind_undoes_orders_and_reloads_as_far_back_as_the_history_reaches() {
    let gym = Gym::new();
    let mut game = gym.start(500);
    assert!(game.rewind(0).unwrap_err().to_string().contains("no history"));
    game.keep_history(40);
    let mut past = vec![(game.hash(), game.content().hash())];
    for tick in 1..=100 {
        if tick % 7 == 0 {
            game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
        }
        if tick == 83 {
            gym.edit("rules.toml", "amount = 4", "amount = 5");
            gym.reload(&mut game);
        }
        game.step();
        past.push((game.hash(), game.content().hash()));
    }
    for tick in [101, 50] {
        assert!(game.rewind(tick).unwrap_err().to_string().contains("history covers"));
    }
    for tick in [100, 99, 84, 83, 82, 60] {
        game.rewind(tick).unwrap();
        assert_eq!((game.hash(), game.content().hash()), past[tick as usize], "at {tick}");
    }
    let events = play_to(&mut game, 90);
    assert!(events.iter().all(|event| event["ability"] != "cross" && event.name() != "reloaded"));
    game.rewind(60).unwrap();
    assert_eq!(play_to(&mut game, 90), events);
    game.record(std::io::sink());
    assert!(game.rewind(89).unwrap_err().to_string().contains("being recorded"));
}

#[test]
fn a_resumed_match_follows_its_files_and_its_recording_survives_a_kill() {
    let gym = Gym::new();
    json(&gym, &["run", BOUT, "--ticks=5", "--save=s"]);
    let args = ["resume", "s", "--ticks=1200", "--watch", "--json", "--record=match.replay"];
    let mut child =
        command(&gym).args(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    events.find(|event| event["ability"] == "jab").unwrap();
    gym.edit("rules.toml", "amount = 4", "amount = 9");
    let harder = events.find(|event| event["ability"] == "jab" && event["amount"] == 9).unwrap();
    let is_written =
        || gym.replay().events(0).any(|it| Some(it.unwrap().fields()) == harder.as_object());
    let written = events.any(|event| event["event"] != "ended" && is_written());
    child.kill().unwrap();
    child.wait().unwrap();
    let verified = quarrel(&gym, &["replay", "match.replay", "--verify", "--json"]);
    assert!(
        written && verified.events().contains(&harder) && verified.stderr.contains("cut short")
    );
}

#[test]
fn the_brain_of_those_with_no_team_outlives_its_unit_in_a_restored_match() {
    let gym = Gym::new();
    gym.edit("rules.toml", "[rules]", "[rules]\nends = 'script'");
    gym.edit("rules.toml", "[brain.corner]", "[brain.corner]\nteam = true");
    let script =
        "return { swing = function() return 1 end, think = function(ctx) ctx:log('on') end }";
    write(gym.file("spar/scripts/corner.lua"), script);
    gym.edit("scenarios/bout.toml", "\"..\"", "\"...\"");
    let strays = "stats.hp = 1, at = [1, 0], brain = 'corner' },\n{ name = 'cob', type = 'boxer', at = [2, 0] }";
    gym.edit("scenarios/bout.toml", "team = \"blue\", at = [1, 0], brain = \"corner\" }", strays);
    let mut game = gym.start(9);
    assert!(play_to(&mut game, 3).iter().any(|event| event.name() == "died"));
    let mut restored = Match::restore(game.content(), &game.snapshot()).unwrap();
    assert_eq!(restored.step().iter().filter(|event| event.name() == "log").count(), 1);
}
