//! A pack's files, each after a line such as `--- rules.toml`.
#![no_main]

use libfuzzer_sys::fuzz_target;
use quarrel_fuzz::{files_in, foreign, generated, play, project, seed, small_limits};
use quarrel_host::{Library, Loader};

const SCENARIO: &str = "scenarios/it.toml";

fn joined<'a>(files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    files.flat_map(|(path, text)| [b"\n--- ", path.as_bytes(), b"\n", text].concat()).collect()
}

/// Each test and scenario of the project's small packs, with the rest of its pack.
fn samples() -> Vec<Vec<u8>> {
    let mut samples = Vec::new();
    for folder in
        ["tests/packs", "content"].map(project).iter().flat_map(|all| all.read_dir().unwrap())
    {
        let files = files_in(&folder.unwrap().path());
        let is_played = |path: &str| path.starts_with("tests/") || path.starts_with("scenarios/");
        let rest = files.iter().filter(|(path, _)| !is_played(path) && !path.ends_with(".md"));
        for (_, text) in files.iter().filter(|(path, _)| is_played(path)) {
            let rest = rest.clone().map(|(path, text)| (&**path, &**text));
            samples.push(joined(rest.chain([(SCENARIO, &**text)])));
        }
    }
    for (pack, _) in generated(12) {
        let [game, _] = pack.files();
        samples.push(joined(game.iter().map(|(path, text)| (*path, text.as_bytes()))));
    }
    for files in foreign::packs() {
        samples.push(joined(files.iter().map(|(path, bytes)| (*path, &**bytes))));
    }
    samples.retain(|sample| sample.len() < 12_000);
    samples
}

fuzz_target!(init: seed("pack", samples()), |data: &[u8]| {
    let mut files: Vec<(String, Vec<u8>)> = Vec::new();
    for line in data.split_inclusive(|&byte| byte == b'\n') {
        match (line.strip_prefix(b"--- "), files.last_mut()) {
            (Some(path), _) => files.push((String::from_utf8_lossy(path).trim().into(), Vec::new())),
            (None, Some((_, text))) => text.extend(line),
            (None, None) => {}
        }
    }
    let mut library = Library::default();
    library.add_pack(files);
    let name = library.pack_names().pop().unwrap_or_default();
    // Any other name could be taken for a path on this machine.
    if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        play(&Loader::new(library).with_limits(small_limits()), &format!("{name}/it"));
    }
});
