//! Files that are long, and small ones that claim to be.

use std::fs;

use quarrel_host::{Match, Options, Replay, Resume};

use super::support::*;
use crate::support::{folder, loader, quarrel};

/// The header, the sources and the first snapshot of a recording.
fn opening(gym: &Gym) -> Vec<u8> {
    drop(gym.record(10_000));
    fs::read(gym.file("match.replay")).unwrap()
}

/// A chunk that is `start`, and then its last byte again until it has `size` bytes.
fn padded_chunk(kind: u8, tick: u32, start: &[u8], size: usize) -> Vec<u8> {
    let length = |rest: usize| [vec![255; rest / 255], vec![(rest % 255) as u8]].concat();
    let (last, literals) = (start[start.len() - 1], start.len());
    let own = if literals < 15 {
        vec![(literals as u8) << 4 | 15]
    } else {
        [vec![255], length(literals - 15)].concat()
    };
    let copied = [&[1, 0][..], &length(size - literals - 19 - 12)].concat();
    pack_chunk(kind, tick, &[&own, start, &copied, &[0xc0], &[last; 12]].concat(), size as u32)
}

#[track_caller]
fn assert_refused(gym: &Gym, file: &[u8], flags: &[&str], words: &str) {
    fs::write(gym.file("f"), file).unwrap();
    let output = quarrel(gym, flags);
    assert!(output.code == 1 && output.stderr.contains(words), "{}", output.stderr);
}

#[test]
fn a_small_file_that_unpacks_to_gigabytes_is_refused() {
    let gym = Gym::new();
    let start = opening(&gym);
    for kind in [b'C', b'S', b'T'] {
        let chunk = padded_chunk(kind, (kind == b'T').into(), &[0], 1 << 30);
        assert_refused(&gym, &[&start[..], &chunk].concat(), &["replay", "f"], "past the limit");
    }
    let many = (1..=100).flat_map(|tick| padded_chunk(b'T', tick, &[0], 20 << 20));
    let file = [start, many.collect()].concat();
    assert_refused(&gym, &file, &["replay", "f"], "past the limit");
    assert_eq!(Replay::open_trusted(gym.file("f")).unwrap().ticks(), 0..=100);
}

#[test]
fn a_few_bytes_that_stand_for_millions_of_values_are_refused() {
    let gym = Gym::new();
    let (start, count) = (opening(&gym), 20_000_000u32);
    let list_of = |item: u8| [&[0xdd][..], &count.to_be_bytes(), &[item]].concat();
    let event = [b"\x81\xa4tick\x01\x91\x82\xa5event\xa1e\xa1x", &list_of(0xc0)[..]].concat();
    let inputs = [b"\x82\xa4tick\x01\xa6inputs", &list_of(0xc0)[..]].concat();
    let teams = [b"\x01\x80\x81\xa5teams", &list_of(0x80)[..]].concat();
    for (kind, body, command) in
        [(b'T', event, "replay"), (b'T', inputs, "resume"), (b'S', teams, "resume")]
    {
        let chunk =
            padded_chunk(kind, (kind == b'T').into(), &body, body.len() + count as usize - 1);
        assert_refused(
            &gym,
            &[&start[..], &chunk].concat(),
            &[command, "f"],
            "values, which is past",
        );
    }
}

#[test]
fn resuming_keeps_no_more_of_the_later_ticks_than_the_file_could_hold() {
    let gym = Gym::new();
    let with_notices = |ticks: u32| {
        let chunk = |tick: u32| {
            let frame = [b"\x82\xa4tick", &[tick as u8][..], b"\xa6inputs\x91\x81\xa6notice"];
            let notice = [b"\x82\xa5event\xa1e\xa1x\xdd", &1_000_000u32.to_be_bytes()[..]];
            let body =
                [frame.concat(), notice.concat(), vec![0xc0; 1_000_000], vec![0x90]].concat();
            pack_chunk(b'T', tick, &lz4_flex::block::compress(&body), body.len() as u32)
        };
        [opening(&gym), (1..=ticks).flat_map(chunk).collect()].concat()
    };
    let replay = Replay::read(&with_notices(2)[..]).unwrap();
    assert!(replay.resume(Resume::default().from_tick(0)).is_ok());
    assert_refused(&gym, &with_notices(3), &["resume", "f", "--from=0"], "past the limit");
}

#[test]
fn no_seek_plays_more_than_4096_ticks() {
    let gym = Gym::new();
    let file = |tick| [opening(&gym), pack_chunk(b'T', tick, &[0x10, 0xc0], 1)].concat();
    assert!(Replay::read(&file(4096)[..]).is_ok());
    assert_refused(&gym, &file(4097), &["resume", "f"], "over 4096 ticks from a snapshot");
}

#[test]
fn a_file_with_more_snapshots_than_the_index_holds_is_sought_as_any_other() {
    let gym = Gym::new();
    let mut game = gym.record(700);
    let mut hashes = vec![game.hash()];
    for tick in 1..=700 {
        if tick == 300 {
            gym.edit("rules.toml", "amount = 4", "amount = 5");
            gym.reload(&mut game);
        }
        game.step();
        hashes.push(game.hash());
    }
    let file = fs::read(gym.file("match.replay")).unwrap();
    let first = chunks(&file).remove(2).bytes;
    let file =
        [&file[..first.start], &file[first.clone()].repeat(9001), &file[first.end..]].concat();
    let replay = Replay::read(&file[..]).unwrap();
    for tick in [0, 255, 256, 299, 300, 301, 556, 699, 700] {
        assert_eq!(replay.seek(tick).unwrap().hash(), hashes[tick as usize], "on tick {tick}");
    }
    assert_eq!(
        replay.events(600).next().unwrap().unwrap().tick(),
        gym.replay().events(600).next().unwrap().unwrap().tick()
    );
}

#[test]
fn the_changes_of_a_tick_take_no_room_for_the_units_that_stand_still() {
    let ticks_bytes = |bystanders: usize| {
        let crowd: String = (0..bystanders)
            .map(|x| format!("{{ name = 'u{x}', type = 'u', at = [{x}, 1] }},"))
            .collect();
        let scenario =
            format!("ticks = 50\nunit = [{{ name = 'm', type = 'mender', at = [0, 0] }}, {crowd}]");
        let rules = "[rules]\nsize = [99, 2]\n[stat.mana]\npool = true\nregen = 1\nstart = 0\n\
                     [unit.u]\n[unit.mender]\nstats.mana = 99";
        let home = folder(&[
            ("p/pack.toml", "name = 'p'\nversion = '1.0.0'"),
            ("p/rules.toml", rules),
            ("p/scenarios/s.toml", &scenario),
        ]);
        let content =
            loader().load(home.path().join("p/scenarios/s.toml").to_str().unwrap()).unwrap();
        let mut game = Match::new(&content, Options::default()).unwrap();
        game.record(fs::File::create(home.path().join("r")).unwrap());
        play_to(&mut game, 49);
        drop(game);
        let ticks = chunks(&fs::read(home.path().join("r")).unwrap()).into_iter();
        ticks.filter(|chunk| chunk.kind == b'T').map(|chunk| chunk.body.len()).sum::<usize>()
    };
    assert_eq!(ticks_bytes(90), ticks_bytes(1));
}
