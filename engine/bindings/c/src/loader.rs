//! Choosing packs, and loading them.

use std::ffi::c_char;

use quarrel_host::{Library, Loader};

use crate::content::QuarrelContent;
use crate::handles::{free, make, with, with_deep};
use crate::pointers::{array, text};
use crate::status::{Outcome, QuarrelStatus, call};

/// Which packs to load, and with what settings.
#[derive(Default)]
pub struct QuarrelLoader {
    library: Library,
    packs: Vec<String>,
    settings: Vec<(String, String)>,
}

/// A file of a pack, in memory.
#[repr(C)]
pub struct QuarrelFile {
    /// Within the pack, such as "scripts/wolf.lua".
    pub path: *const c_char,
    pub bytes: *const u8,
    pub count: usize,
}

impl QuarrelLoader {
    pub(crate) fn build(&self) -> Loader {
        let loader = Loader::new(self.library.clone()).with_packs(&self.packs);
        self.settings.iter().fold(loader, |loader, (path, value)| loader.with_setting(path, value))
    }
}

/// A loader that knows only `std`, with its modules and brains.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_loader_new(out: Option<&mut *mut QuarrelLoader>) -> QuarrelStatus {
    make(out, || Ok(QuarrelLoader::default()))
}

#[unsafe(no_mangle)]
pub extern "C" fn quarrel_loader_free(loader: *mut QuarrelLoader) -> QuarrelStatus {
    free(loader)
}

/// Loads this pack too, as `--pack` does: a folder, a bundle, or the name of an embedded pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_loader_add_pack(
    loader: *mut QuarrelLoader,
    pack: *const c_char,
) -> QuarrelStatus {
    call(|| {
        let pack = unsafe { text(pack, "pack") }?;
        with(loader, |loader| {
            loader.packs.push(pack.into());
            Ok(())
        })
    })
}

/// Copies in a pack that is not on disk. It goes by the name in its pack.toml, and is loaded where a
/// scenario, another pack or quarrel_loader_add_pack names it. A folder of that name in the working folder
/// wins over it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_loader_embed_pack(
    loader: *mut QuarrelLoader,
    files: *const QuarrelFile,
    count: usize,
) -> QuarrelStatus {
    call(|| {
        let read = |file: &QuarrelFile| unsafe {
            Ok((text(file.path, "path")?, array(file.bytes, file.count, "bytes")?))
        };
        let files = unsafe { array(files, count, "files") }?.iter().map(read);
        let files = files.collect::<Outcome<Vec<_>>>()?;
        with_deep(loader, |loader| {
            loader.library.add_pack(files);
            Ok(())
        })
    })
}

/// Sets an option or a field, as `--set` does: "ability.bolt.reach.range" to "9", say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_loader_set(
    loader: *mut QuarrelLoader,
    path: *const c_char,
    value: *const c_char,
) -> QuarrelStatus {
    call(|| {
        let (path, value) = unsafe { (text(path, "path")?, text(value, "value")?) };
        with(loader, |loader| {
            loader.settings.push((path.into(), value.into()));
            Ok(())
        })
    })
}

/// Reads the packs as they are now, with a scenario: a file, or "pack/name".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_loader_load(
    loader: *const QuarrelLoader,
    scenario: *const c_char,
    out: Option<&mut *mut QuarrelContent>,
) -> QuarrelStatus {
    make(out, || {
        let scenario = unsafe { text(scenario, "scenario") }?;
        with_deep(loader, |loader| Ok(QuarrelContent(loader.build().load(scenario)?)))
    })
}
