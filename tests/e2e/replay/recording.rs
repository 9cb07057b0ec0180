//! Recording, showing, verifying and seeking.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quarrel_host::{Library, Limits, Loader, Match, Options, Order, Replay};

use super::support::*;
use crate::support::quarrel;

#[test]
fn a_replay_prints_what_the_run_printed() {
    let gym = Gym::new();
    let run = quarrel(&gym, &["run", "hexwar/skirmish", "--ticks=300", "--json", "--record=r"]);
    assert_eq!(quarrel(&gym, &["replay", "r", "--json"]).stdout, run.stdout);
    assert_eq!(quarrel(&gym, &["replay", "r", "--json", "--verify"]).stdout, run.stdout);
    let mut late = run.events();
    let from = late[late.len() / 2]["tick"].as_u64().unwrap();
    late.retain(|event| event["tick"].as_u64().unwrap() >= from);
    assert_eq!(
        quarrel(&gym, &["replay", "r", "--json", "--from", &from.to_string()]).events(),
        late
    );
    let told = quarrel(&gym, &["replay", "r"]);
    assert!(told.stdout.contains(" moves from ") && told.stdout.contains("on tick 300. Hash"));
    assert_eq!(told.stderr, "");
}

#[test]
fn a_bad_reload_a_good_one_then_the_sources_are_deleted() {
    let gym = Gym::new();
    let mut game = gym.record(30);
    let mut events = play_to(&mut game, 5);
    gym.edit("rules.toml", "amount = 4", "amount = = 4");
    gym.reload(&mut game);
    events.extend(play_to(&mut game, 10));
    gym.edit("rules.toml", "amount = = 4", "amount = 9");
    gym.reload(&mut game);
    events.extend(play_to(&mut game, 30));
    fs::remove_dir_all(gym.file("spar")).unwrap();

    let verified = quarrel(&gym, &["replay", "match.replay", "--verify", "--json"]);
    assert_eq!(verified.stdout, lines(events));
    let events = verified.events();
    let tick_of = |name: &str| &events.iter().find(|event| event["event"] == name).unwrap()["tick"];
    assert_eq!([tick_of("reload_failed"), tick_of("reloaded")], [5, 10]);
    let jabs =
        events.iter().filter(|event| event["event"] == "damage" && event["ability"] == "jab");
    let amounts: Vec<_> = jabs.map(|event| &event["amount"]).collect();
    assert_eq!(amounts, [4, 4, 4, 4, 9, 9, 9, 9, 9, 9], "on ticks 1, 4, 7 and so on");

    let file = fs::read(gym.file("match.replay")).unwrap();
    let holds_script =
        |chunk: &&Chunk| String::from_utf8_lossy(&chunk.body).contains("local corner");
    assert_eq!(chunks(&file).iter().filter(holds_script).count(), 1, "an unchanged file");
}

#[test]
fn seek_to_9000_then_to_100() {
    let gym = Gym::new();
    let (mut game, mut hashes) = (gym.record(9100), Vec::new());
    for tick in [0, 100, 255, 256, 257, 5000, 5001, 9000, 9100] {
        play_to(&mut game, tick);
        hashes.push((tick, game.hash()));
        if tick == 256 || tick == 5000 {
            gym.edit("rules.toml", "cooldown = ", "cooldown = 1");
            gym.reload(&mut game);
            game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
        }
    }
    let replay = gym.replay();
    for place in [7, 1, 8, 0, 6, 2, 5, 3, 4] {
        let (tick, hash) = &hashes[place];
        assert_eq!(replay.seek(*tick).unwrap().hash(), *hash, "at {tick}");
    }
    assert!(replay.seek(9101).err().unwrap().to_string().contains("ticks 0 to 9100"));
}

#[test]
fn every_event_is_recorded_whatever_the_host_subscribed_to() {
    let gym = Gym::new();
    let (mut game, all) = (gym.record(20), play_to(&mut gym.start(20), 20));
    game.subscribe(["damage"]);
    let damage: Vec<_> = all.iter().filter(|event| event.name() == "damage").cloned().collect();
    assert_eq!(play_to(&mut game, 20), damage);
    assert_eq!(shown(&gym.replay()), lines(all));
}

#[test]
fn a_recording_may_begin_and_end_between_a_reload_and_its_tick() {
    let gym = Gym::new();
    let mut game = gym.start(50);
    play_to(&mut game, 10);
    game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
    gym.edit("rules.toml", "hp = 100000", "hp = 500");
    gym.reload(&mut game);
    game.record(fs::File::create(gym.file("match.replay")).unwrap());
    let events = play_to(&mut game, 20);
    gym.restore("rules.toml");
    gym.reload(&mut game);
    game.stop_recording();
    let replay = gym.replay();
    replay.verify().unwrap();
    assert_eq!((replay.ticks(), replay.is_cut_short()), (10..=20, false));
    assert_eq!(shown(&replay), lines(events));
}

#[test]
fn a_fault_that_depends_on_the_machine_is_repeated() {
    let gym = Gym::new();
    let hoard = "if ctx.tick == 3 then\n local all = {}\n for i = 1, 100000 do all[i] = { i, i, i } end\n end\n";
    gym.edit("scripts/corner.lua", "think(ctx)\n", &format!("think(ctx)\n{hoard}"));
    let mut limits = Limits::default();
    limits.script_memory = 4 << 20;
    let loader = Loader::new(Library::default()).with_limits(limits);
    let content = loader.load(gym.file(BOUT).to_str().unwrap()).unwrap();
    let mut game = Match::new(&content, Options::default()).unwrap();
    game.record(fs::File::create(gym.file("r")).unwrap());
    let events = play_to(&mut game, 60);
    let fault = events.iter().find(|event| event.name() == "fault").unwrap();
    assert!(fault.tick() == 3 && fault.to_string().contains("memory"), "{fault}");

    // With 16 times the memory, the call would succeed by itself.
    let [old, new] = [b"script_memory\xce\x00\x40", b"script_memory\xce\x04\x00"];
    let roomy = tampered(&fs::read(gym.file("r")).unwrap(), b'H', old, new);
    let replay = Replay::read(&roomy[..]).unwrap();
    replay.verify().unwrap();
    let mut resumed = replay.resume(quarrel_host::Resume::default().from_tick(0)).unwrap();
    assert_eq!(play_to(&mut resumed, 60), events);
    assert!(play_to(&mut replay.seek(0).unwrap(), 60).iter().all(|event| event.name() != "fault"));
}

#[test]
fn a_replay_tells_no_more_of_the_disk_than_diagnostics_do() {
    let gym = Gym::new();
    quarrel(&gym, &["run", BOUT, "--json", "--record=r"]).events();
    let private = gym.as_ref().file_name().unwrap().to_str().unwrap();
    for chunk in chunks(&fs::read(gym.file("r")).unwrap()) {
        assert!(!String::from_utf8_lossy(&chunk.body).contains(private));
    }
}

/// A file, some text in it, and what that becomes, with `#` for a number.
const EDITS: [(&str, &str, &str); 10] = [
    ("rules.toml", "amount = 4", "amount = #"),
    ("rules.toml", "cooldown = 3", "cooldown = #"),
    ("rules.toml", "hp = 100000", "hp = #000"),
    ("rules.toml", "[status.dazed]", "[status.dazed]\n[status.added#]"),
    ("scripts/corner.lua", "random(1, 6)", "random(1, #)"),
    ("scripts/corner.lua", "return ctx", "assert(ctx.tick % # > 0)\nreturn ctx"),
    ("rules.toml", "amount = 7", "amount = = #"),
    ("rules.toml", "status = \"dazed\"", "status = \"missing#\""),
    ("scripts/corner.lua", "return corner", "return return #"),
    // It loads, but the match cannot be carried over to it.
    ("rules.toml", "[rules]", "[rules]\nspace = \"hex\""),
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_edits_verify_and_end_on_the_rules_of_a_cold_load(
        edits in prop::collection::vec((0..60u32, 0..EDITS.len(), 1..10u32, any::<bool>()), 1..8),
    ) {
        let gym = Gym::new();
        let (mut game, mut events) = (gym.record(500), Vec::new());
        for (wait, edit, number, orders) in edits {
            let (file, old, new) = EDITS[edit];
            let tick = game.tick() + wait;
            events.extend(play_to(&mut game, tick));
            if orders {
                game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
            }
            gym.restore(file);
            let path = gym.file("spar").join(file);
            let (good, before) = (fs::read(&path).unwrap(), game.content().hash());
            gym.edit(file, old, &new.replace('#', &number.to_string()));
            gym.reload(&mut game);
            if edit >= 6 {
                prop_assert_eq!(game.content().hash(), before);
                fs::write(path, good).unwrap();
                gym.reload(&mut game);
            }
        }
        events.extend(play_to(&mut game, 500));
        let (replay, cold) = (gym.replay(), gym.load().unwrap());
        replay.verify().unwrap();
        prop_assert_eq!(shown(&replay), lines(events));
        let last = replay.seek(game.tick()).unwrap();
        prop_assert_eq!(last.hash(), game.hash());
        for content in [game.content(), last.content()] {
            prop_assert_eq!(content.hash(), cold.hash());
            for (kind, name) in [("ability", "jab"), ("ability", "hook"), ("unit", "boxer")] {
                prop_assert_eq!(content.definition(kind, name), cold.definition(kind, name));
            }
        }
    }
}
