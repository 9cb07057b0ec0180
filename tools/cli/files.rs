//! The sorts of file that commands write, and the files that they read.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use quarrel_host::Loader;
use quarrel_host::internal::{Output, Sort, file_start, gather, own_request};

/// A lock of thousands of packs is smaller than this.
const LONGEST_LOCK: u64 = 16 << 20;

pub static BUNDLE: Sort = Sort::new("bundle", is_bundle).making_folders();
/// In the pack folder, a pack that was zipped by hand is as good as a bundle.
pub static INSTALLED: Sort = Sort::new("bundle", is_zipped_pack).making_folders();
pub static LOCK: Sort = Sort::new("lock file", is_lock).making_folders();
pub static BACKUP: Sort = Sort::new("backup of characters", is_backup).making_folders();
pub static JUNIT: Sort = Sort::new("JUnit report of `quarrel test`", is_junit);
pub static BALANCE_PAGE: Sort = Sort::new("balance report", is_balance_page);
pub static SHARD: Sort = Sort::new("shard of `quarrel balance`", is_shard).making_folders();
pub static SECRET_KEY: Sort = Sort::never_replacing("key").secret();
pub static PUBLIC_KEY: Sort = Sort::never_replacing("key");
pub static NEW_FILE: Sort = Sort::never_replacing("file");

/// A zip file with no index is someone's own work, even if it holds a pack.
fn is_bundle(path: &Path) -> bool {
    let zip = File::open(path).ok().and_then(|file| zip::ZipArchive::new(file).ok());
    zip.is_some_and(|zip| zip.index_for_name(".bundle/index.toml").is_some())
}

fn is_zipped_pack(path: &Path) -> bool {
    file_start(path, 2) == b"PK"
}

fn is_lock(path: &Path) -> bool {
    let text = String::from_utf8_lossy(&file_start(path, LONGEST_LOCK)).into_owned();
    match text.parse::<toml::Table>() {
        Ok(table) => {
            table.get("format").is_some_and(toml::Value::is_integer)
                && table.keys().all(|key| key == "format" || key == "pack")
        }
        // Writing it again is the way out of a merge conflict.
        Err(_) => text.starts_with("# Written by `quarrel lock`.") && text.contains("\nformat = "),
    }
}

fn is_backup(path: &Path) -> bool {
    quarrel_server::Backup::starts(&file_start(path, 100))
}

fn is_junit(path: &Path) -> bool {
    let start = String::from_utf8_lossy(&file_start(path, 256)).into_owned();
    let Some(root) = start.strip_prefix("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ")
    else {
        return false;
    };
    let attributes = root.split('>').next().unwrap_or_default().split(' ');
    attributes.filter_map(|it| it.split('=').next()).eq(["tests", "failures", "errors", "time"])
}

fn is_balance_page(path: &Path) -> bool {
    let start = String::from_utf8_lossy(&file_start(path, 512)).into_owned();
    start.starts_with("<!doctype html>\n<html lang='en'>\n") && start.contains("<title>Balance of ")
}

fn is_shard(path: &Path) -> bool {
    use quarrel_analysis::balance::{MergeError, merge};
    file_start(path, 11) == b"{\"version\":"
        && !matches!(merge(&[path.into()]), Err(MergeError::Unreadable { .. }))
}

/// The files of a loader's own packs, and of all that they need. They are read only if asked for.
pub fn files_of(loader: &Loader) -> impl Iterator<Item = PathBuf> {
    let sources = std::iter::once_with(|| gather(loader, &own_request(loader)));
    let read = sources.flatten().flat_map(|sources| quarrel_host::internal::files_read(&sources));
    loader_arguments(loader).into_iter().chain(read)
}

fn loader_arguments(loader: &Loader) -> Vec<PathBuf> {
    own_request(loader).packs.into_iter().map(PathBuf::from).collect()
}

/// Where a command prints its results: stdout, unless one of its files goes there.
pub fn printer<'a>(outputs: impl IntoIterator<Item = &'a Output>) -> Box<dyn Write> {
    if outputs.into_iter().any(Output::takes_stdout) {
        Box::new(io::stderr())
    } else {
        Box::new(io::stdout())
    }
}

/// Puts what was being done, and to which file, into an error.
pub fn file_error(verb: &str, path: &Path) -> impl Fn(io::Error) -> io::Error + use<> {
    let start = format!("cannot {verb} {}", path.display());
    move |error| io::Error::other(format!("{start}: {error}"))
}
