//! Files that are cut short, damaged, foreign or tampered with, and disks that fill.

use std::fs;
use std::io::{self, Write};

use quarrel_host::{Order, Replay, SIMULATION_VERSION};

use super::support::*;
use crate::support::{Output, quarrel};

/// A whole recording of 600 ticks, with an order for tick 20.
fn recording(gym: &Gym) -> Vec<u8> {
    let mut game = gym.record(600);
    play_to(&mut game, 19);
    game.order(Order::new("ash", "cross").at_unit("birch")).unwrap();
    play_to(&mut game, 600);
    fs::read(gym.file("match.replay")).unwrap()
}

fn verify(gym: &Gym, file: &[u8]) -> Output {
    fs::write(gym.file("f"), file).unwrap();
    quarrel(gym, &["replay", "f", "--verify"])
}

#[track_caller]
fn refused(output: Output, words: &[&str]) {
    assert_eq!((output.code, &*output.stdout), (1, ""), "{}", output.stderr);
    assert!(words.iter().all(|word| output.stderr.contains(word)), "{}", output.stderr);
}

#[test]
fn a_file_cut_anywhere_opens_up_to_its_last_whole_chunk() {
    let gym = Gym::new();
    let file = recording(&gym);
    let (all, chunks) = (shown(&gym.replay()), chunks(&file));
    for (place, chunk) in chunks.iter().enumerate() {
        let (start, end) = (chunk.bytes.start, chunk.bytes.end);
        for cut in [start, start + 1, start + 21, (start + end) / 2, end - 1] {
            let opened = Replay::read(&file[..cut]);
            if place < 3 {
                assert!(opened.err().unwrap().to_string().contains("before the match begins"));
                continue;
            }
            let (replay, last) = (opened.unwrap(), chunks[place - 1].tick);
            assert_eq!((replay.ticks(), replay.is_cut_short()), (0..=last, true));
            if cut == start {
                replay.verify().unwrap();
                let later = gym.replay().events(last + 1).map(Result::unwrap).collect::<Vec<_>>();
                assert_eq!(shown(&replay) + &lines(later), all);
            }
        }
    }
    let output = verify(&gym, &file[..file.len() - 1]);
    assert_eq!(output.code, 0);
    assert!(output.stderr.contains("cut short") && output.stderr.contains("tick 600"));
}

#[test]
fn a_file_whose_tail_is_zeros_opens_as_one_that_was_cut_there() {
    let gym = Gym::new();
    let file = recording(&gym);
    for chunk in chunks(&file).iter().skip(3) {
        let (start, end) = (chunk.bytes.start, chunk.bytes.end);
        for cut in [start, start + 1, start + 17, start + 21, (start + end) / 2] {
            let ticks = Replay::read(&file[..cut]).unwrap().ticks();
            for zeros in [file.len() - cut, 200_000] {
                let mut zeroed = [&file[..cut], &vec![0; zeros]].concat();
                let replay = Replay::read(&zeroed[..]).unwrap();
                assert_eq!((replay.ticks(), replay.is_cut_short()), (ticks.clone(), true));
                zeroed.push(1);
                assert!(Replay::read(&zeroed[..]).is_err(), "zeros before other bytes are damage");
            }
        }
    }
    assert!(!Replay::read(&[&file[..], &[0; 4096]].concat()[..]).unwrap().is_cut_short());
}

#[test]
fn a_file_that_is_damaged_after_it_was_opened_gives_errors() {
    let gym = Gym::new();
    let (file, replay) = (recording(&gym), gym.replay());
    for left in [vec![0; file.len()], file[..file.len() / 2].to_vec()] {
        fs::write(gym.file("match.replay"), left).unwrap();
        assert!(replay.seek(590).is_err() && replay.events(0).last().unwrap().is_err());
    }
}

#[test]
fn damage_to_any_part_of_any_chunk_is_an_error() {
    let gym = Gym::new();
    let file = recording(&gym);
    for chunk in chunks(&file) {
        let start = chunk.bytes.start;
        for at in (start..start + 22).chain([chunk.bytes.end - 1]) {
            let mut file = file.clone();
            file[at] ^= 0x40;
            let error = Replay::read(&file[..]).err().unwrap().to_string();
            assert!(error.contains(&format!("chunk at byte {start} is damaged")), "{error}");
        }
    }
    let mut damaged = file.clone();
    damaged[file.len() / 2] ^= 1;
    refused(verify(&gym, &damaged), &["error: f: ", "damaged"]);

    let lost = chunks(&file).into_iter().find(|chunk| chunk.kind == b'T').unwrap().bytes;
    refused(verify(&gym, &[&file[..lost.start], &file[lost.end..]].concat()), &["damaged"]);
    let huge = [&file[..12], &pack_chunk(b'H', 0, &[0], u32::MAX)].concat();
    refused(verify(&gym, &huge), &["size is impossible"]);
}

#[test]
fn a_foreign_or_newer_file_is_named_as_such() {
    let gym = Gym::new();
    for file in [&b""[..], b"QUARREL", b"{\"tick\":1,\"event\":\"ended\"}\n"] {
        refused(verify(&gym, file), &["not a Quarrel replay"]);
    }
    refused(quarrel(&gym, &["replay", "absent"]), &["absent: cannot read"]);
    refused(quarrel(&gym, &["replay", "spar"]), &["spar: cannot read"]);
    let mut newer = recording(&gym);
    newer[8] = 3;
    refused(verify(&gym, &newer), &["format version 3", "reads 1 to 2", "newer Quarrel"]);
}

#[test]
fn another_simulation_version_is_shown_but_not_verified() {
    let gym = Gym::new();
    let own = [&b"simulation"[..], &[SIMULATION_VERSION as u8]].concat();
    let other = tampered(&recording(&gym), b'H', &own, b"simulation\x63");
    let this = format!("simulation version {SIMULATION_VERSION},");
    refused(verify(&gym, &other), &["simulation version 99", &this]);
    assert_eq!(quarrel(&gym, &["replay", "f", "--json"]).stdout, shown(&gym.replay()));
}

#[test]
fn a_file_cannot_lift_the_limits() {
    let gym = Gym::new();
    let lifted = tampered(&recording(&gym), b'H', b"nesting\x40", b"nesting\x41");
    refused(verify(&gym, &lifted), &["`nesting` at 65", "64 is allowed"]);
    let mut limits = quarrel_host::Limits::default();
    limits.nesting = 65;
    Replay::read(&lifted[..]).unwrap().with_limits(limits).verify().unwrap();
}

#[test]
fn tampering_is_found_with_its_tick_and_field() {
    let gym = Gym::new();
    let file = recording(&gym);
    let order = tampered(&file, b'T', b"use\xa5cross", b"use\xa4hook");
    refused(verify(&gym, &order), &["tick 20 ", "`ability`", "\"cross\" in the recording"]);
    let rule = tampered(&file, b'C', b"amount = 7", b"amount = 8");
    refused(verify(&gym, &rule), &["tick 20 ", "`amount`", "is 7 in the recording and 8"]);

    // No event shows this, so the hash gives the tick and the next snapshot gives the field.
    let first = Replay::read(&file[..])
        .unwrap()
        .events(0)
        .map(Result::unwrap)
        .find(|event| event.name() == "damage" && event["ability"] == "hook");
    let hidden = tampered(&file, b'C', b"swings or 0", b"swings or 3");
    let tick = format!("tick {} played differently", first.unwrap().tick());
    refused(verify(&gym, &hidden), &[&tick, "by tick 256", "tables"]);
}

/// Takes this many bytes.
struct SmallDisk(usize);

impl Write for SmallDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_disk_that_fills_stops_the_recording_and_not_the_match() {
    let gym = Gym::new();
    let (mut game, room) = (gym.start(600), recording(&gym).len() / 2);
    game.record(SmallDisk(room));
    assert!(game.take_recording_error().is_none());
    assert_eq!(play_to(&mut game, 600), play_to(&mut gym.start(600), 600));
    assert!(game.take_recording_error().unwrap().to_string().contains("recording stopped"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_told_once() {
    let gym = Gym::new();
    let full = quarrel(&gym, &["run", BOUT, "--json", "--record=/dev/full"]);
    assert_eq!((full.code, &full.stdout), (1, &quarrel(&gym, &["run", BOUT, "--json"]).stdout));
    assert_eq!(full.stderr.matches("the recording stopped").count(), 1, "{}", full.stderr);
}

#[test]
fn a_file_that_cannot_be_written_is_an_error() {
    let gym = Gym::new();
    refused(quarrel(&gym, &["run", BOUT, "--record=absent/r"]), &["cannot record to absent/r"]);
    for flags in [
        ["--save=absent/s", "--save-at=5"],
        ["--save=spar", "--json"],
        ["--save=s", "--save-at=61"],
    ] {
        let output = quarrel(&gym, &[&["run", BOUT], &flags[..]].concat());
        assert!(output.code == 1 && output.stderr.contains("save"), "{}", output.stderr);
    }
    assert_eq!(fs::read_dir(&gym).unwrap().count(), 1, "nothing is left beside the pack");
}
