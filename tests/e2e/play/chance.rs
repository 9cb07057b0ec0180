//! A match depends on its content and seed alone, and its chance is fair.

use std::path::Path;

use quarrel_host::{Content, Event, Loader, Match, Options};

use crate::support::{ROOT, folder, loader, quarrel};

const DRAWS: &str = "tests/packs/scripting/tests/pitfall_hook_draws_for_each_key.toml";

fn load(file: &str) -> Content {
    Loader::default().load(Path::new(ROOT).join(file).to_str().unwrap()).unwrap()
}

fn play(game: &mut Match) -> Vec<Event> {
    std::iter::from_fn(|| (!game.is_over()).then(|| game.step())).flatten().collect()
}

#[test]
fn a_seed_gives_one_output_in_every_process_and_another_seed_differs() {
    for (scenario, ticks) in [("hexwar/skirmish", "200"), (DRAWS, "2")] {
        let run = |seed| {
            quarrel(ROOT, &["run", scenario, "--json", "--seed", seed, "--ticks", ticks]).events()
        };
        let first = run("7");
        assert_eq!(first, run("7"), "{scenario}");
        assert_ne!(first, run("8"), "{scenario}");
    }
}

#[test]
fn subscriptions_never_change_the_hash() {
    let tests = ["commands", "hooks_of_the_match", "limit_event_hook_emits_its_own_event"];
    let files = tests.map(|test| format!("tests/packs/scripting/tests/{test}.toml"));
    for file in files.iter().map(String::as_str).chain(["content/hexwar/tests/contested_hex.toml"])
    {
        let content = load(file);
        let hash = |kinds: Option<&[&str]>| {
            let mut game = Match::new(&content, Options::default()).unwrap();
            kinds.inspect(|kinds| game.subscribe(kinds.iter().copied()));
            play(&mut game);
            game.hash()
        };
        assert_eq!(hash(Some(&[])), hash(None), "{file}");
        assert_eq!(hash(Some(&["damage", "moved"])), hash(None), "{file}");
    }
}

#[test]
fn moves_and_shots_that_nobody_hears_of_end_as_heard_ones_do() {
    let scenarios =
        [("horde", "bolts-200", 30), ("horde", "melee-2k", 3), ("armoury", "brawl", 20)];
    for (pack, name, ticks) in scenarios {
        let file = format!("{ROOT}/content/{pack}/scenarios/{name}.toml");
        let content = loader().load(&file).unwrap();
        let start = || Match::new(&content, Options::default()).unwrap();
        let (mut heard, mut unheard) = (start(), start());
        unheard.subscribe([]);
        for tick in 1..=ticks {
            heard.step();
            unheard.step();
            assert_eq!(heard.hash(), unheard.hash(), "{name}, tick {tick}");
        }
    }
}

#[test]
fn the_coin_is_fair() {
    let content = load("content/hexwar/tests/contested_hex.toml");
    let west_wins = |seed: &u64| {
        let mut game = Match::new(&content, Options::default().with_seed(*seed)).unwrap();
        game.subscribe(["moved"]);
        play(&mut game)[0]["unit"] == "west"
    };
    // 400 tosses have a standard deviation of 10.
    let wins = (0..400).filter(west_wins).count();
    assert!((165..=235).contains(&wins), "{wins}");
}

#[test]
fn a_failed_script_leaves_the_hash_of_one_that_did_nothing() {
    let hash = |function: &str| {
        let scenario = format!(
            r#"packs = ['{ROOT}/tests/packs/scripting']
            ticks = 3
            map = ".."
            unit = [{{ name = "ash", type = "dummy", team = "red", at = [0, 0] }}]
            order = [{{ tick = 1, unit = "ash", use = "try" }}]
            [define.ability.try]
            innate = true
            effects.run = {{ type = "script", lua = "faults.{function}" }}"#
        );
        let events =
            quarrel(folder(&[("try.toml", &scenario)]), &["run", "try.toml", "--json"]).events();
        events.last().unwrap()["hash"].as_str().unwrap().to_owned()
    };
    let idle = hash("nothing");
    for function in ["fail", "spin", "spin_in_pcall"] {
        assert_eq!(hash(function), idle, "{function}");
    }
    assert_ne!(hash("patient"), idle);
}
