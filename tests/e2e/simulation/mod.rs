//! Generated packs, maps, orders, reloads, script faults and snapshots, all at once.
//!
//! `QUARREL_SEEDS=1000..2000 cargo test --test e2e simulation` plays other seeds, the last left out.

mod fairness;
mod geometry;
mod grammar;
mod pack;
mod referee;
mod secrecy;

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use quarrel_host::internal::Playhead;
use quarrel_host::{Content, Match, Options, Replay};

use grammar::Dice;
use pack::Pack;
use referee::Referee;

use crate::replay::support::{difference, of_another_simulation, picture};

const USUAL_SEEDS: Range<u64> = 0..30;

/// How often each thing happened.
type Tally = BTreeMap<String, usize>;

#[test]
fn generated_matches_keep_every_invariant() {
    let seeds = seeds_or(USUAL_SEEDS);
    let (failed, tally) = play_seeds(seeds.clone());
    println!("{tally:?}");
    assert!(failed.is_empty(), "these seeds failed; QUARREL_SEEDS plays them again: {failed:?}");
    if seeds == USUAL_SEEDS {
        let wanted = "square hex plane reloaded reload_failed restored fault log damage died moved \
                      spawned status_added launched area_struck channel_ended turn_ended";
        wanted.split(' ').for_each(|name| assert!(tally.contains_key(name), "no {name}"));
    }
}

/// Each has found a fault.
#[test]
fn the_seeds_that_once_failed() {
    let plain = [251, 408, 430, 342_972].map(|seed| (seed, None));
    let flavoured = [
        (100_956, "shapes"),
        (100_972, "ground"),
        (303_284, "ground"),
        (321_842, "ground"),
        (346_893, "ground"),
    ];
    for (seed, flavour) in plain.into_iter().chain(flavoured.map(|(seed, it)| (seed, Some(it)))) {
        assert_eq!(play_flavoured(seed..seed + 1, flavour).0, [0; 0]);
    }
}

#[test]
fn generated_matches_with_changing_terrain_keep_every_invariant() {
    let seeds = seeds_or(USUAL_SEEDS);
    let (failed, tally) = play_flavoured(seeds.clone(), Some("ground"));
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(seeds != USUAL_SEEDS || tally.contains_key("terrain_changed"), "{tally:?}");
}

#[test]
fn generated_matches_with_boxes_keep_every_invariant() {
    let (failed, _) = play_flavoured(seeds_or(0..16), Some("shapes"));
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

#[test]
fn generated_matches_of_armies_keep_every_invariant() {
    let (failed, tally) = play_flavoured(seeds_or(0..16), Some("army"));
    println!("{tally:?}");
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

fn seeds_or(usual: Range<u64>) -> Range<u64> {
    std::env::var("QUARREL_SEEDS").map_or(usual, |range| {
        let (first, end) = range.split_once("..").expect("QUARREL_SEEDS is like 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// Returns the seeds that failed. If only one is played, its packs are printed.
pub fn play_seeds(seeds: Range<u64>) -> (Vec<u64>, Tally) {
    play_flavoured(seeds, None)
}

/// With one more flavour, which comes before the others and has scripts.
fn play_flavoured(seeds: Range<u64>, flavour: Option<&'static str>) -> (Vec<u64>, Tally) {
    let (mut tally, verbose) = (Tally::new(), seeds.end == seeds.start + 1);
    let fails = |&seed: &u64| {
        let mut run = Run { dice: Dice::new(seed), tally: &mut tally, verbose, flavour };
        let outcome = catch_unwind(AssertUnwindSafe(|| run.play(seed)));
        outcome.inspect_err(|_| eprintln!("seed {seed} failed")).is_err()
    };
    (seeds.filter(fails).collect(), tally)
}

struct Run<'a> {
    dice: Dice,
    tally: &'a mut Tally,
    verbose: bool,
    flavour: Option<&'static str>,
}

impl Run<'_> {
    fn count(&mut self, name: &str) {
        *self.tally.entry(name.into()).or_default() += 1;
    }

    fn load(&mut self, pack: &Pack) -> Result<Content, quarrel_host::Error> {
        if self.verbose {
            pack.files().iter().flatten().for_each(|(path, text)| println!("--- {path}\n{text}"));
        }
        pack.load()
    }

    fn first_pack(&mut self) -> (Pack, Content) {
        let space = ["square", "hex", "plane"][self.dice.below(3)];
        self.dice.flavours = vec![space, if self.dice.one_in(2) { "lua" } else { "toml" }];
        if self.flavour == Some("shapes") {
            self.dice.flavours = vec!["shapes", "ground", "plane", "lua"];
        } else if let Some(flavour) = self.flavour {
            self.dice.flavours = vec![flavour, space, "lua"];
        }
        self.count(space);
        for _ in 0..100 {
            let pack = Pack::new(&mut self.dice);
            match self.load(&pack) {
                Ok(content) => return (pack, content),
                Err(_) => self.count("unloadable"),
            }
        }
        panic!("the grammar no longer makes packs that load");
    }

    fn play(&mut self, seed: u64) {
        let (mut pack, content) = self.first_pack();
        let mut game = Match::new(&content, Options::default().with_seed(seed)).unwrap();
        let mut file = tempfile::tempfile().unwrap();
        game.record(file.try_clone().unwrap());
        let mut referee = Referee::new(&game, pack.metric());
        if self.flavour.is_some() {
            referee.allow_detection(2.0);
        }
        match self.flavour {
            Some("shapes") => referee.allow_bulk(1.5),
            Some("army") => referee.allow_bulk(3.0),
            _ => {}
        }
        let (mut events, mut hashes) = (Vec::new(), vec![game.hash()]);
        // Once there is one, it hears no events and is given the same inputs.
        let mut twin: Option<Match> = None;
        let mut views = Vec::new();
        while !game.is_over() {
            if self.dice.one_in(25) {
                let edited = pack.edited(&mut self.dice);
                if self.reload(&edited, &mut game, twin.as_mut()) {
                    pack = edited;
                    referee.note_reload(&game, pack.metric());
                    referee.check_units(&game, &game.view());
                }
            }
            if self.dice.one_in(15) {
                let mut restored = Match::restore(game.content(), &game.snapshot()).unwrap();
                assert_eq!(restored.hash(), game.hash(), "a snapshot lost something");
                restored.subscribe([]);
                twin = Some(restored);
                self.count("restored");
            }
            for _ in 0..self.dice.below(5) {
                let order = pack::order(&mut self.dice);
                if self.verbose {
                    println!("{order:?}");
                }
                twin.iter_mut().for_each(|twin| _ = twin.order(order.clone()));
                _ = game.order(order);
            }
            let played = game.step();
            if self.verbose {
                played.iter().for_each(|event| println!("{event}"));
            }
            let teams = game.teams();
            referee.check(&game, &played, teams.chunks(1).nth(self.dice.below(3)).unwrap_or(&[]));
            hashes.push(game.hash());
            views.push(picture(&game));
            if let Some(twin) = &mut twin {
                twin.step();
                assert_eq!(Some(&twin.hash()), hashes.last(), "a restored match went its own way");
            }
            events.extend(played);
        }
        events.iter().for_each(|event| self.count(event.name()));

        file.seek(SeekFrom::Start(0)).unwrap();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).unwrap();
        let later = Replay::read(&of_another_simulation(&bytes)[..]).unwrap();
        let mut playhead = Playhead::default();
        for (tick, view) in (1..).zip(&views) {
            let drawn = picture(playhead.show(&later, tick).unwrap().0);
            assert_eq!(difference(&drawn, view), None, "a later version would misdraw tick {tick}");
        }
        let replay = Replay::read(&bytes[..]).unwrap();
        replay.verify().unwrap();
        assert_eq!(replay.events(0).map(Result::unwrap).collect::<Vec<_>>(), events);
        if self.dice.one_in(8) {
            let tick = self.dice.below(hashes.len());
            assert_eq!(replay.seek(tick as u32).unwrap().hash(), hashes[tick], "seeking {tick}");
        }
    }

    /// Whether the match took the pack. If not, it must be as it was.
    fn reload(&mut self, pack: &Pack, game: &mut Match, twin: Option<&mut Match>) -> bool {
        let before = game.hash();
        let taken = match self.load(pack) {
            Ok(content) => {
                _ = twin.map(|twin| twin.reload(&content));
                game.reload(&content).is_ok()
            }
            Err(error) => {
                game.reload_failed(&error);
                false
            }
        };
        assert!(taken || game.hash() == before, "a refused reload changed the match");
        taken
    }
}
