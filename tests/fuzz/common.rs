//! What the targets share: their first inputs, small limits, and a workout for a match.

pub mod calls;
pub mod foreign;
#[path = "../e2e/simulation/grammar.rs"]
pub mod grammar;
#[path = "../e2e/simulation/pack.rs"]
pub mod pack;

use std::fs;
use std::path::{Path, PathBuf};

use quarrel_host::{Content, Limits, Loader, Match, Options};

use grammar::Dice;
use pack::Pack;

/// A path within the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Writes a target's first inputs to where `cargo fuzz run` looks for them.
pub fn seed(target: &str, samples: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let folder = project("tests/fuzz/corpus").join(target);
    fs::create_dir_all(&folder).unwrap();
    for (number, sample) in samples.into_iter().enumerate() {
        fs::write(folder.join(format!("sample-{number}")), sample).unwrap();
    }
}

/// The files beneath a folder, by their paths within it.
pub fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let read = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned();
        Some((path, fs::read(entry.path()).ok()?))
    };
    entries.filter_map(read).collect()
}

/// The simulation test's packs, in each space and with and without Lua.
pub fn generated(count: usize) -> Vec<(Pack, Content)> {
    let mut dice = Dice::new(0);
    let draw = |number: usize| {
        dice.flavours = vec![["square", "hex", "plane"][number % 3], ["toml", "lua"][number % 2]];
        let mut packs = std::iter::repeat_with(|| Pack::new(&mut dice));
        packs.find_map(|pack| pack.load().ok().map(|content| (pack, content))).unwrap()
    };
    (0..count).map(draw).collect()
}

/// Plays a tick of a generated pack, with some orders.
pub fn step(game: &mut Match, dice: &mut Dice) {
    (0..4).for_each(|_| _ = game.order(pack::order(dice)));
    game.step();
}

/// Low enough that no input is slow just by being allowed to be.
pub fn small_limits() -> Limits {
    let mut limits = pack::limits();
    (limits.file_bytes, limits.pack_bytes, limits.script_memory) = (1 << 20, 4 << 20, 16 << 20);
    limits.map_side = 128;
    limits
}

/// Plays a scenario for a little, if it loads. What it has become must then be fit to save.
pub fn play(loader: &Loader, scenario: &str) {
    match loader.load(scenario).and_then(|content| Match::new(&content, Options::default())) {
        Ok(mut game) => {
            exercise(&mut game);
            let restored = Match::restore(game.content(), &game.snapshot()).unwrap();
            assert_eq!(restored.hash(), game.hash());
        }
        Err(error) => _ = error.to_string(),
    }
}

/// Plays a few ticks, and asks all that a host would.
pub fn exercise(game: &mut Match) {
    game.map();
    for _ in 0..4 {
        game.view();
        for team in game.teams().into_iter().take(2) {
            _ = (game.view_for(team), game.events_for(team));
        }
        game.step();
    }
    _ = (game.winner(), game.alive(), game.hash());
}

/// For a mutator: some bytes after one of libFuzzer's own mutations.
pub fn mutated(bytes: &[u8]) -> Vec<u8> {
    let mut buffer = [bytes, &[0; 64]].concat();
    let size = libfuzzer_sys::fuzzer_mutate(&mut buffer, bytes.len(), bytes.len() + 64);
    buffer.truncate(size);
    buffer
}
