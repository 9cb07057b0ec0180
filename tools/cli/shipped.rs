//! The packs and Lua stubs that are built into the binary, and the folder of installed packs.

use std::path::PathBuf;

use include_dir::{Dir, DirEntry, include_dir};
use quarrel_host::Library;
use quarrel_host::internal::STD_SCRIPTS;

static CONTENT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/content");
static STUBS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/scripts");

pub fn library() -> Library {
    let mut library = Library::default();
    for pack in CONTENT.dirs() {
        library.add_pack(files(pack, pack));
    }
    pack_folder().into_iter().for_each(|folder| library.set_pack_folder(folder));
    library
}

/// Where `quarrel install` puts packs.
pub fn pack_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("QUARREL_PACKS").filter(|folder| !folder.is_empty());
    chosen.map(Into::into).or_else(|| Some(dirs::data_dir()?.join("quarrel").join("packs")))
}

/// The names of the shipped packs.
pub fn names() -> Vec<&'static str> {
    CONTENT.dirs().filter_map(|pack| pack.path().to_str()).collect()
}

/// All the files of a shipped pack, by their paths within it.
pub fn pack(name: &str) -> Option<Vec<(String, &'static [u8])>> {
    CONTENT.dirs().find(|pack| pack.path().as_os_str() == name).map(|pack| files(pack, pack))
}

/// The shipped scenarios, with their descriptions. None is loaded, which would take seconds.
pub fn scenarios() -> Vec<(String, Option<String>)> {
    let describe = |name: &str| {
        let file = CONTENT.get_file(format!("{}.toml", name.replacen('/', "/scenarios/", 1)))?;
        let table: toml::Table = file.contents_utf8()?.parse().ok()?;
        Some(table.get("description")?.as_str()?.to_owned())
    };
    library().scenario_names().iter().map(|name| (name.clone(), describe(name))).collect()
}

/// What an editor needs to know Lua by: the stubs in `types/`, and the modules in `std/`.
pub fn scripts() -> Vec<(String, &'static [u8])> {
    let modules = STD_SCRIPTS.iter().map(|(file, text)| (format!("std/{file}"), text.as_bytes()));
    files(&STUBS, &STUBS).into_iter().chain(modules).collect()
}

/// The end of `--help`.
pub fn help() -> String {
    format!("Shipped scenarios: {}", library().scenario_names().join(", "))
}

/// The files below `folder`, by their paths from `root`.
pub fn files(root: &Dir<'static>, folder: &Dir<'static>) -> Vec<(String, &'static [u8])> {
    let entries = folder.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(inner) => files(root, inner),
        DirEntry::File(file) => {
            let path = file.path().strip_prefix(root.path()).unwrap_or(file.path());
            vec![(path.to_string_lossy().replace('\\', "/"), file.contents())]
        }
    });
    entries.collect()
}
