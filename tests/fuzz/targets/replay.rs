//! A replay or a save. Most mutations are made inside a chunk, whose checksums are then repaired.
#![no_main]

use std::io::{Read, Seek};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use quarrel_fuzz::grammar::Dice;
use quarrel_fuzz::{exercise, generated, mutated, project, seed, step};
use quarrel_host::internal::Playhead;
use quarrel_host::{Match, Options, Orders, Replay, Resume};

const SIGNATURE: usize = 12;
const HEAD: usize = 21;

fn samples() -> Vec<Vec<u8>> {
    let kept = ["tests/formats/v1.replay", "tests/formats/v1.save"];
    let mut samples = kept.map(|path| std::fs::read(project(path)).unwrap()).to_vec();
    let mut dice = Dice::new(0);
    for (pack, content) in generated(6) {
        let mut game = Match::new(&content, Options::default().with_ticks(4)).unwrap();
        let (mut file, mut bytes) = (tempfile::tempfile().unwrap(), Vec::new());
        game.record(file.try_clone().unwrap());
        while !game.is_over() {
            step(&mut game, &mut dice);
            if game.tick() == 2 {
                _ = pack.edited(&mut dice).load().map(|edited| game.reload(&edited));
            }
        }
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        samples.push(bytes);
    }
    samples
}

/// Each chunk's kind and tick, and then its unpacked body.
fn unpack(file: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (mut rest, mut chunks) = (file.get(SIGNATURE..)?, Vec::new());
    while let Some(head) = rest.split_off(..HEAD) {
        let [length, size] =
            [5, 9].map(|at| u32::from_le_bytes(*head[at..].first_chunk().unwrap()));
        let body = lz4_flex::block::decompress(
            rest.split_off(..length as usize)?,
            size.min(1 << 20) as usize,
        );
        chunks.push([&head[..5], &body.ok()?].concat());
    }
    (!chunks.is_empty()).then_some(chunks)
}

fn pack(chunk: &[u8]) -> Vec<u8> {
    let Some((start, body)) = chunk.split_at_checked(5) else { return Vec::new() };
    let packed = lz4_flex::block::compress(body);
    let numbers = [packed.len() as u32, body.len() as u32, crc32fast::hash(&packed)];
    let head = [start, numbers.map(u32::to_le_bytes).as_flattened()].concat();
    [&head[..], &crc32fast::hash(&head).to_le_bytes(), &packed].concat()
}

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut dice = Dice::new(seed.into());
    let Some(mut chunks) = unpack(&data[..size]).filter(|_| !dice.one_in(20)) else {
        return fuzzer_mutate(data, size, max_size);
    };
    let [chosen, other] = [(); 2].map(|()| dice.below(chunks.len()));
    match dice.below(30) {
        0 => drop(chunks.remove(chosen)),
        1 => chunks.insert(other, chunks[chosen].clone()),
        _ => chunks[chosen] = mutated(&chunks[chosen]),
    }
    let bytes: Vec<_> = chunks
        .iter()
        .flat_map(|chunk| pack(chunk))
        .take(max_size.saturating_sub(SIGNATURE))
        .collect();
    data[SIGNATURE..][..bytes.len()].copy_from_slice(&bytes);
    SIGNATURE + bytes.len()
});

fuzz_target!(init: seed("replay", samples()), |data: &[u8]| {
    let Ok(replay) = Replay::read(data) else { return };
    replay.events(0).flatten().for_each(|event| _ = (event.tick(), event.to_string()));
    _ = replay.verify();
    let mut playhead = Playhead::default();
    for tick in replay.ticks().take(8) {
        _ = playhead.show(&replay, tick).map(|(game, _)| game.view());
    }
    let orders = [Orders::Outside, Orders::Recorded][data.len() % 2];
    let how = Resume::default().from_tick(*replay.ticks().start()).with_orders(orders);
    if let Ok(mut game) = replay.resume(how) {
        exercise(&mut game);
    }
});
