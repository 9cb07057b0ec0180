//! The work of loading many packs, counted rather than timed.

use super::folders::Disk;
use super::*;
use crate::Gatherer;
use crate::source::folder::FILES_READ;

const MODS: usize = 40;

/// `game`, and mods of two files each. `depends` gives the manifest lines of each.
fn disk(depends: impl Fn(usize) -> String) -> (Disk, Vec<String>) {
    let disk = Disk::new();
    disk.pack("game", "game", "").write("game/a.toml", "[rules]");
    for index in 0..MODS {
        let name = format!("m{index}");
        disk.pack(&name, &name, &depends(index)).write(&format!("{name}/s.toml"), "");
    }
    let paths = (0..MODS).map(|index| disk.path(&format!("m{index}"))).collect();
    (disk, paths)
}

fn files_read(work: impl FnOnce()) -> usize {
    let before = FILES_READ.get();
    work();
    FILES_READ.get() - before
}

/// Each manifest in the folder once for its name, and then both files of each pack that is used.
fn expected_reads(used: usize) -> usize {
    (MODS + 1) + 2 * used
}

#[test]
fn a_folder_is_listed_once_however_its_packs_depend_on_each_other() {
    let on_earlier = |from: usize, to: usize| -> String {
        (from..to).map(|index| format!("depends.m{index} = '1'\n")).collect::<String>() + ON_GAME
    };
    for reach in [0, 1, MODS] {
        let (_disk, packs) = disk(|index| on_earlier(index.saturating_sub(reach), index));
        let request = Request { packs, ..Request::default() };
        let read = files_read(|| {
            gather(&request, &Library::default(), &Limits::default()).unwrap();
        });
        assert_eq!(read, expected_reads(MODS + 1), "each depends on {reach} mods");
    }
}

#[test]
fn of_an_unused_pack_that_is_installed_and_lies_beside_only_the_manifest_is_read() {
    let (disk, _) = disk(|_| ON_GAME.into());
    let mut library = Library::default();
    library.set_pack_folder(disk.path(""));
    let request = Request { packs: vec!["m0".into()], ..Request::default() };
    let read = files_read(|| _ = gather(&request, &library, &Limits::default()).unwrap());
    assert_eq!(read, expected_reads(2));
}

#[test]
fn a_gatherer_reads_its_packs_once_and_gives_what_gather_would() {
    let (disk, mut available) = disk(|_| ON_GAME.into());
    available.push(disk.path("game"));
    let (library, limits) = (Library::default(), Limits::default());
    let request = |index: usize| Request::default().inside(&format!("m{index}"), "s.toml");
    let mut all = Vec::new();
    let read = files_read(|| {
        let gatherer = Gatherer::new(&available, &library, &limits);
        all.extend((0..MODS).map(|index| gatherer.gather(&request(index)).unwrap()));
    });
    assert_eq!(read, expected_reads(MODS + 1));
    let last = Request { available, ..request(MODS - 1) };
    assert_eq!(all.pop(), gather(&last, &library, &limits).ok());
}

#[test]
fn a_gatherer_lets_the_requested_pack_win_over_an_available_namesake() {
    let disk = Disk::new();
    disk.pack("first", "mod", "").pack("second", "mod", "");
    let (library, limits) = (Library::default(), Limits::default());
    let gatherer = Gatherer::new(&[disk.path("first"), disk.path("second")], &library, &limits);
    let sources = gatherer.gather(&disk.request(None, &["second"])).unwrap();
    assert_eq!(sources.packs[1].root, disk.shown("second"));
}

#[test]
fn a_wildcard_is_charged_only_for_what_its_pack_sees() {
    // Looking at a definition counts 8 bytes, so looking at all of them each time would be over.
    const PACKS: usize = 300;
    const ITEMS: usize = 10;
    let items: String = (0..ITEMS).map(|index| format!("item.x{index} = {{}}\n")).collect();
    let content = items + "[[patch]]\ntarget = 'item.*0'\nset.data.v = 1";
    let mut packs = game("");
    packs.limits.pack_bytes = (8 * PACKS * PACKS * ITEMS) as u64;
    for index in 0..PACKS {
        packs = packs.pack(&format!("m{index}"), ON_GAME, &content);
    }
    assert_eq!(value(&packs.load(), "item.m7:x0.data.v"), 1);
}
