//! The samples of the pack `scrum`, at format version 2. On each tick of the replay, a batch has
//! `player#2` shove `player#1` for 2.25, of which 0.5 comes back.

use std::fs;
use std::path::Path;

use quarrel_host::internal::Playhead;
use quarrel_host::{Event, Replay, Resume, Search};

use crate::replay::support::{of_another_simulation, play_to};
use crate::support::ROOT;

fn sample(name: &str) -> Vec<u8> {
    fs::read(Path::new(ROOT).join("tests/formats").join(name)).unwrap()
}

fn hp_after(tick: u32) -> f64 {
    20.0 - 1.75 * f64::from(tick)
}

fn assert_are_the_shoves(events: impl Iterator<Item = Event>) {
    let hits = Vec::from_iter(events.filter(|event| event.name() == "damage"));
    assert_eq!(hits.len(), 11);
    for (tick, hit) in (1..).zip(hits) {
        assert_eq!((hit.tick(), hit["hp"].as_f64()), (tick, Some(hp_after(tick) - 0.5)));
        assert!(hit["source"] == "player#2" && hit["target"] == "player#1", "{hit}");
    }
}

#[test]
fn its_packed_events_orders_and_changes_are_still_read() {
    let replay = Replay::read(&of_another_simulation(&sample("v2.replay"))[..]).unwrap();
    assert_are_the_shoves(replay.search(Search::default().with_ticks(..12)).map(Result::unwrap));
    let mut resumed = replay.resume(Resume::default().from_tick(0)).unwrap();
    assert_are_the_shoves(play_to(&mut resumed, 11).into_iter());
    let mut playhead = Playhead::default();
    for tick in 1..12 {
        let shoved = playhead.show(&replay, tick).unwrap().0.view().units.remove(0);
        assert_eq!(shoved.stats["hp"], hp_after(tick), "on tick {tick}");
    }
}

#[test]
fn its_save_still_resumes() {
    let game = Replay::read(&sample("v2.save")[..]).unwrap().resume(Resume::default()).unwrap();
    assert_eq!((game.tick(), game.alive()), (5, 8));
}
