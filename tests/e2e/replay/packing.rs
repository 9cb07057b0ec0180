//! Events, batches and changes in their packed forms.

use std::fs;

use quarrel_host::internal::{Playhead, flush_recording};
use quarrel_host::{Aim, Batch, Content, Event, Library, Loader, Match, Options, Order, Replay};
use quarrel_host::{Resume, Search};
use serde_json::Value;

use super::support::*;
use crate::support::{files_in, folder};

/// The pack `scrum`, with a text in its files replaced.
fn scrum(old: &str, new: &str) -> Content {
    let mut library = Library::default();
    let edit = |(path, bytes)| (path, String::from_utf8(bytes).unwrap().replace(old, new));
    library.add_pack(files_in("tests/formats/scrum").into_iter().map(edit));
    Loader::new(library).load("scrum/pitch").unwrap()
}

/// Gives a tick's orders: one by name between two batches, with every sort of aim.
fn give_orders(game: &mut Match, shove: &str) {
    let [hop, trot, shove, shout] =
        ["hop", "trot", shove, "shout"].map(|name| game.content().ability(name).unwrap());
    let (tick, mut batch) = (game.tick(), Batch::new());
    batch.push(0, hop, Aim::Offset([1.0, f64::from(tick % 3)]));
    batch.push(1, shove, Aim::Unit(0));
    batch.push(5, trot, Aim::Toward(["S", "N", "W"][tick as usize % 3]));
    game.order_batch(&mut batch).unwrap();
    game.order(Order::new("player#1", "hop").at([0.0, 2.0])).unwrap();
    flush_recording(game);
    batch.push(0, hop, Aim::At([0.0, 0.0]));
    batch.push(7, hop, Aim::Offset([0.0, 0.0]));
    batch.push(2, shout, Aim::None);
    batch.push(3, shove, Aim::Offset([-4096.0, 0.0]));
    game.order_batch(&mut batch).unwrap();
}

/// The events of a match that reloads halfway, and the view after each tick.
fn play(game: &mut Match, shove: &str) -> (Vec<Event>, Vec<Value>) {
    let (mut events, mut views) = (Vec::new(), vec![picture(game)]);
    while !game.is_over() {
        give_orders(game, shove);
        if game.tick() == 6 {
            game.reload(&scrum("shove", shove)).unwrap();
        }
        events.extend(game.step());
        views.push(picture(game));
    }
    (events, views)
}

/// A recording of it, made with nothing subscribed to.
fn recording(shove: &str) -> Vec<u8> {
    let (home, mut game) =
        (folder(&[]), Match::new(&scrum("shove", shove), Options::default()).unwrap());
    game.subscribe([]);
    game.record(fs::File::create(home.path().join("r")).unwrap());
    assert!(play(&mut game, shove).0.iter().all(|event| event.name() == "reloaded"));
    fs::read(home.path().join("r")).unwrap()
}

#[test]
fn a_recording_holds_every_event_and_order_whether_or_not_its_names_can_be_packed() {
    for shove in ["shove".into(), "s".repeat(128), "s".repeat(129)] {
        let mut unrecorded = Match::new(&scrum("shove", &shove), Options::default()).unwrap();
        let ((events, views), file) = (play(&mut unrecorded, &shove), recording(&shove));
        for kind in ["used", "moved", "refused", "damage", "healed"] {
            assert!(events.iter().any(|event| event.name() == kind), "no {kind}");
        }
        let replay = Replay::read(&file[..]).unwrap();
        assert_eq!(shown(&replay), lines(events.clone()));
        replay.verify().unwrap();
        let mut resumed = replay.resume(Resume::default().from_tick(0)).unwrap();
        assert_eq!(lines(play_to(&mut resumed, 12)), lines(events));

        let old = Replay::read(&of_another_simulation(&file)[..]).unwrap();
        let mut playhead = Playhead::default();
        for (tick, view) in (0..).zip(&views) {
            let drawn = picture(playhead.show(&old, tick).unwrap().0);
            assert_eq!(difference(&drawn, view), None, "on tick {tick}");
        }
    }
}

#[test]
fn a_run_with_any_byte_changed_is_read_or_refused() {
    let file = of_another_simulation(&recording("shove"));
    let chunk = chunks(&file).into_iter().find(|chunk| chunk.kind == b'T').unwrap();
    let (start, mut refusals) = (&file[..chunk.bytes.start], 0);
    for (at, byte) in (0..chunk.body.len()).flat_map(|at| [(at, 0x7f), (at, 0xff)]) {
        let mut body = chunk.body.clone();
        body[at] = byte;
        let packed = lz4_flex::block::compress(&body);
        let file = [start, &pack_chunk(b'T', chunk.tick, &packed, body.len() as u32)].concat();
        let found = Replay::read(&file[..]).unwrap().search(Search::default()).last();
        refusals += usize::from(
            found.is_some_and(|it| it.is_err_and(|it| it.to_string().contains("a run"))),
        );
    }
    assert!(refusals > 0);
}

#[test]
fn a_run_or_a_glossary_that_stands_for_too_much_is_refused() {
    let file = recording("shove");
    let start = &file[..chunks(&file)[2].bytes.end];
    let error = |name_length: u8, events: u32| {
        // One kind of event, with one flag.
        let name = [&[0xd9, name_length][..], &vec![b'e'; name_length.into()]].concat();
        let glossary = [b"\x93\x90\x90\x91\x92", &name[..], b"\x91\x92\xa1x\xa4flag"].concat();
        let run = [&(2 + 2 * events).to_be_bytes()[..], &[1], &vec![0; 1 + 2 * events as usize]];
        let body = [&glossary[..], b"\x81\xa4tick\x01\x91\xc6", &run.concat()].concat();
        let chunk = pack_chunk(b'T', 1, &lz4_flex::block::compress(&body), body.len() as u32);
        let replay = Replay::read(&[start, &chunk].concat()[..]).unwrap();
        replay.events(0).next().unwrap().err().map(|error| error.to_string())
    };
    assert_eq!(error(128, 10), None);
    assert!(error(129, 10).unwrap().contains("glossary"));
    assert!(error(1, 2_000_000).unwrap().contains("past the limit"));
}
