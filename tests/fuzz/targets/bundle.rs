//! A bundle. Most mutations are made to one entry, and the zip is then written again.
#![no_main]

use std::io::{Cursor, Read, Write};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use quarrel_fuzz::grammar::Dice;
use quarrel_fuzz::{mutated, play, project, seed, small_limits};
use quarrel_host::internal::{SecretKey, make_bundle};
use quarrel_host::{Bundle, Library, Loader};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

type Entries = Vec<(String, Vec<u8>)>;

/// Plain, signed, carrying a dependency, zipped by hand, and zipped again in a folder.
fn samples() -> Vec<Vec<u8>> {
    let (spar, key) = (project("tests/formats/spar"), SecretKey::generate().unwrap());
    let (spar, folder) = (spar.to_str().unwrap(), tempfile::tempdir().unwrap());
    let manifest = "name = 'extra'\nversion = '1.0.0'\ndepends.spar = '*'";
    std::fs::write(folder.path().join("pack.toml"), manifest).unwrap();
    let loader = Loader::new(Library::default()).with_packs([spar]);
    let packs = [(spar, None), (spar, Some(&key)), (folder.path().to_str().unwrap(), None)];
    let made = packs.map(|(pack, key)| make_bundle(&loader, pack, true, key).unwrap());
    let by_hand = made.iter().map(|bundle| {
        let mut entries = unpack(bundle).unwrap();
        entries.retain(|(path, _)| !["index", "signature"].iter().any(|own| path.contains(own)));
        pack(&entries, CompressionMethod::Deflated).unwrap()
    });
    let in_a_folder = made.iter().map(|bundle| {
        let moved = unpack(bundle).unwrap().into_iter().map(|(path, it)| (format!("a/{path}"), it));
        pack(&moved.collect(), CompressionMethod::Deflated).unwrap()
    });
    by_hand.chain(in_a_folder).chain(made.clone()).collect()
}

fn unpack(bytes: &[u8]) -> Option<Entries> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let read = |index| {
        let (entry, mut bytes) = (zip.by_index(index).ok()?, Vec::new());
        let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
        entry.take(1 << 16).read_to_end(&mut bytes).ok()?;
        Some((path, bytes))
    };
    Some((0..64).map_while(read).collect()).filter(|entries: &Entries| !entries.is_empty())
}

fn pack(entries: &Entries, method: CompressionMethod) -> Option<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in entries {
        zip.start_file(path, SimpleFileOptions::DEFAULT.compression_method(method)).ok()?;
        zip.write_all(bytes).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut dice = Dice::new(seed.into());
    let entries = unpack(&data[..size]).filter(|_| !dice.one_in(3));
    let repacked = entries.and_then(|mut entries| {
        let chosen = dice.below(entries.len());
        let (path, bytes) = entries[chosen].clone();
        let other_path = || String::from_utf8_lossy(&mutated(path.as_bytes())).into_owned();
        match dice.below(8) {
            0 => drop(entries.remove(chosen)),
            1 => entries.push((other_path(), bytes)),
            2..5 => entries[chosen].0 = other_path(),
            _ => entries[chosen].1 = mutated(&bytes),
        }
        pack(&entries, [CompressionMethod::Stored, CompressionMethod::Deflated][dice.below(2)])
    });
    let Some(bytes) = repacked.filter(|bytes| bytes.len() <= max_size) else {
        return fuzzer_mutate(data, size, max_size);
    };
    data[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
});

fuzz_target!(init: seed("bundle", samples()), |data: &[u8]| {
    match Bundle::open(data, &small_limits()) {
        Ok(bundle) => {
            let loader = Loader::new(Library::default()).with_limits(small_limits());
            play(&loader.with_bundle(&bundle), "spar/bout");
        }
        Err(error) => _ = error.to_string(),
    }
});
