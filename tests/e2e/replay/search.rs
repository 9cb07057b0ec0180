//! Finding events by kind, unit and tick.

use quarrel_host::{Replay, Search};
use serde_json::Value;

use super::support::*;
use crate::support::quarrel;

#[test]
fn a_search_finds_what_a_pass_over_every_event_does() {
    let gym = Gym::new();
    let all =
        quarrel(&gym, &["run", "hexwar/skirmish", "--ticks=600", "--json", "--record=r"]).events();
    let replay = Replay::open(gym.file("r")).unwrap();
    let unit =
        all.iter().find(|event| event["event"] == "damage").unwrap()["target"].as_str().unwrap();
    let kinds: [&[&str]; 4] = [&[], &["damage"], &["moved", "ended"], &["dam"]];
    // A unit's name is also the start of others, and a team's is no unit's.
    let units: [&[&str]; 4] = [&[], &[unit], &[&unit[..4]], &["red", "blue"]];
    let mut found_some = 0;
    for (from, to) in [(0, u32::MAX), (256, 256), (255, 513), (600, 700), (601, 700)] {
        for (kinds, units) in kinds.iter().flat_map(|kinds| units.map(|units| (*kinds, units))) {
            let fits = |event: &&Value| {
                let names = ["unit", "source", "target", "other"].map(|field| &event[field]);
                (from.into()..=to.into()).contains(&event["tick"].as_u64().unwrap())
                    && (kinds.is_empty() || kinds.iter().any(|kind| event["event"] == *kind))
                    && (units.is_empty()
                        || units.iter().any(|unit| names.iter().any(|it| *it == unit)))
            };
            let search = Search::default().with_kinds(kinds.to_vec()).with_units(units.to_vec());
            let found = replay.search(search.with_ticks(from..=to));
            let found = Vec::from_iter(found.map(|event| serde_json::json!(event.unwrap())));
            assert!(found.iter().eq(all.iter().filter(fits)), "{kinds:?} {units:?} {from} {to}");
            found_some += usize::from(!found.is_empty());
        }
    }
    assert!(found_some >= 10);

    let flags =
        ["--event=damage", "--event=died", "--unit", unit, "--from=2", "--to=500", "--json"];
    let printed = quarrel(&gym, &[&["replay", "r"], &flags[..]].concat()).stdout;
    let search =
        Search::default().with_kinds(["damage", "died"]).with_units([unit]).with_ticks(2..501);
    assert_eq!(printed, lines(replay.search(search).map(Result::unwrap)));
    assert_eq!(quarrel(&gym, &["replay", "r", "--from=5", "--to=4"]).code, 2);
}

#[test]
fn a_search_by_kind_unpacks_no_chunk_that_lacks_it() {
    let gym = Gym::new();
    let mut game = gym.record(1000);
    quarrel_host::internal::flush_only_on_demand(&mut game);
    play_to(&mut game, 900);
    gym.reload(&mut game);
    play_to(&mut game, 1000);
    let file = std::fs::read(gym.file("match.replay")).unwrap();
    let all = chunks(&file);
    let listed = &all[all.iter().position(|chunk| chunk.kind == b'k').unwrap() + 1];
    let garbled = pack_chunk(b'T', listed.tick, &lz4_flex::block::compress(&[0xc1]), 1);
    let file = [&file[..listed.bytes.start], &garbled, &file[listed.bytes.end..]].concat();
    let replay = Replay::read(&file[..]).unwrap();
    let search = |kind| Vec::from_iter(replay.search(Search::default().with_kinds([kind])));
    assert!(matches!(&search("reloaded")[..], [Ok(event)] if event.tick() == 900));
    assert!(search("damage").last().unwrap().is_err());
    let just_then = Search::default().with_kinds(["reloaded"]).with_ticks(900..=900);
    assert_eq!(replay.search(just_then).count(), 1);
}
