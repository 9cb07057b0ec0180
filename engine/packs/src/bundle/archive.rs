//! The zip file of a bundle, which may come from anyone.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Seek, Write};
use std::path::Path;

use quarrel_rules::Limits;
use unicode_normalization::UnicodeNormalization;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipArchive, ZipWriter};

use super::contents::Entries;
use super::index::{INDEX, SIGNATURE};
use crate::assets::beside;
use crate::source::MANIFEST;
use crate::source::folder::{decode, is_hidden};
use crate::source::manifest::name_in;

pub const MOST_ENTRIES: usize = 65_535;
const LONGEST_PATH: usize = 1024;
const DEEPEST_PATH: usize = 64;
/// The most links that may lead to one another.
const LONGEST_CHAIN: usize = 8;

/// The files of a zip. Each is inflated only when it is asked for, so one that no pack reads costs
/// nothing, as in a folder.
pub struct Archive<R> {
    zip: ZipArchive<R>,
    /// By their [plain](plain_path) paths. A link has become the files that it leads to.
    pub files: BTreeMap<String, Entry>,
    /// The folder that holds the pack. It is empty or ends with a slash.
    pub top: String,
    /// The links that no pack would follow, which are in no other way looked at.
    pub unfollowed: Vec<String>,
    limits: Limits,
    /// The bytes that have been inflated.
    unpacked: u64,
}

#[derive(Clone, Copy)]
pub struct Entry {
    index: usize,
    /// As it is declared, which can be a lie.
    pub size: u64,
}

impl<R: Read + Seek> Archive<R> {
    /// The error is the reason for refusing it.
    pub fn open(source: R, length: u64, limits: &Limits) -> Result<Self, String> {
        if length > limits.pack_bytes {
            return Err(format!("it is larger than the limit of {} bytes", limits.pack_bytes));
        }
        let damaged = |error| format!("it is not a zip file, or is damaged: {error}");
        let zip = ZipArchive::new(source).map_err(damaged)?;
        if zip.len() > MOST_ENTRIES {
            return Err(too_many());
        }
        if zip.has_duplicate_names() {
            return Err("two of its entries have one name".into());
        }
        let (mut files, mut links) = (BTreeMap::new(), Vec::new());
        for index in 0..zip.len() {
            let about = zip.by_index_data(index).map_err(damaged)?;
            let name = about.name().map_err(damaged)?;
            let (path, entry) = (plain_path(&name), Entry { index, size: about.size() });
            if let Some(fault) = fault_in(&name, &path) {
                return Err(format!("its entry `{}` {fault}", name.escape_debug()));
            } else if about.is_dir() || is_litter(&path) {
                continue;
            } else if about.is_symlink() {
                links.push((path, entry));
            } else if files.insert(path, entry).is_some() {
                return Err("two of its entries have one name".into());
            }
        }
        let top = top(files.keys().chain(links.iter().map(|(path, _)| path)))?.to_owned();
        let mut archive =
            Self { zip, files, top, unfollowed: Vec::new(), limits: limits.clone(), unpacked: 0 };
        archive.follow(links)?;
        Ok(archive)
    }

    /// Gives each link the files that it leads to, which must lie in the pack.
    fn follow(&mut self, links: Vec<(String, Entry)>) -> Result<(), String> {
        let mut waiting = Vec::new();
        for (path, entry) in links {
            let within = path.strip_prefix(&self.top);
            // Editors leave hidden links to nowhere as locks.
            let Some(within) = within.filter(|it| !it.split('/').any(is_hidden)) else {
                self.unfollowed.push(path);
                continue;
            };
            let target = self.inflate(&path, entry, LONGEST_PATH as u64)?;
            let target: String = String::from_utf8_lossy(&target).nfc().collect();
            let target = beside(within, target.trim_end_matches('/'));
            let target = target.ok_or_else(|| stray_link(&path))?;
            waiting.push((path, format!("{}{target}", self.top)));
        }
        // Links to files come first, since a linked folder may hold some.
        for with_folders in [false, true] {
            for _ in 0..LONGEST_CHAIN {
                for (path, target) in std::mem::take(&mut waiting) {
                    let found = self.files_at(&target, with_folders);
                    if found.is_empty() {
                        waiting.push((path, target));
                        continue;
                    }
                    for (rest, entry) in found {
                        let alias = format!("{path}{rest}");
                        if alias.len() > LONGEST_PATH || self.files.len() >= MOST_ENTRIES {
                            return Err(too_many());
                        } else if self.files.insert(alias, entry).is_some() {
                            return Err("two of its entries have one name".into());
                        }
                    }
                }
            }
        }
        waiting.first().map_or(Ok(()), |(path, _)| Err(stray_link(path)))
    }

    /// The file at `path`, or else those beneath it, each with the rest of its path.
    fn files_at(&self, path: &str, with_folders: bool) -> Vec<(String, Entry)> {
        match self.files.get(path) {
            Some(&entry) => vec![(String::new(), entry)],
            None if with_folders => {
                let inner = self.within(&format!("{path}/")).into_iter();
                inner.map(|(rest, entry)| (format!("/{rest}"), entry)).collect()
            }
            None => Vec::new(),
        }
    }

    /// The files beneath a folder, which is empty or ends with a slash, by their paths in it.
    pub fn within(&self, folder: &str) -> Vec<(String, Entry)> {
        let from_here = self.files.range(folder.to_owned()..);
        from_here.map_while(|(path, it)| Some((path.strip_prefix(folder)?.into(), *it))).collect()
    }

    /// The name that its pack's manifest gives.
    pub fn name(&mut self) -> Option<String> {
        let path = format!("{}{MANIFEST}", self.top);
        let bytes = self.read(&path, *self.files.get(&path)?).ok()?;
        name_in(&decode(MANIFEST, &bytes, &self.limits).ok()?)
    }

    /// Starts the count of unpacked bytes again, for a second pass over the same files.
    pub fn rewind(&mut self) {
        self.unpacked = 0;
    }

    /// Whether so many more bytes could be unpacked.
    pub fn has_room_for(&self, bytes: u64) -> bool {
        self.unpacked.saturating_add(bytes) <= self.limits.pack_bytes
    }

    /// A whole file, which must be within the limits.
    pub fn read(&mut self, path: &str, entry: Entry) -> Result<Vec<u8>, String> {
        let most = self.limits.file_bytes;
        if entry.size > most {
            let path = path.escape_debug();
            return Err(format!("its entry `{path}` is larger than the limit of {most} bytes"));
        }
        self.inflate(path, entry, most)
    }

    /// A file, or its first bytes if it has more than `most`: one more than that.
    pub fn inflate(&mut self, path: &str, entry: Entry, most: u64) -> Result<Vec<u8>, String> {
        let (path, size) = (path.escape_debug(), entry.size.min(most));
        if !self.has_room_for(size) {
            let most = self.limits.pack_bytes;
            return Err(format!("unpacked, it is larger than the limit of {most} bytes"));
        }
        self.unpacked += size;
        let file = self.zip.by_index(entry.index);
        let file = file.map_err(|error| format!("cannot read `{path}`: {error}"))?;
        let (damaged, mut bytes) =
            (format!("its entry `{path}` is damaged or altered"), Vec::new());
        let read = file.take(size.saturating_add(1)).read_to_end(&mut bytes);
        let read = read.map_err(|error| format!("{damaged}: {error}"))? as u64;
        if read != entry.size.min(most.saturating_add(1)) {
            return Err(format!("{damaged}: it is not of the size that it declares"));
        }
        Ok(bytes)
    }
}

fn too_many() -> String {
    format!("it has more than the limit of {MOST_ENTRIES} entries")
}

fn stray_link(path: &str) -> String {
    format!("its entry `{}` is a link that leads to no file of its pack", path.escape_debug())
}

/// One spelling for a path. PowerShell writes backslashes, and a Mac writes accents apart from their
/// letters.
pub fn plain_path(name: &str) -> String {
    let steps = name.split(['/', '\\']).filter(|step| !matches!(*step, "" | "."));
    steps.collect::<Vec<_>>().join("/").nfc().collect()
}

/// Whether it is a file that a desktop puts into folders and zips by itself.
fn is_litter(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let names = [".DS_Store", "Icon\r", "Thumbs.db", "desktop.ini", ".directory"];
    name.starts_with("._") || names.iter().any(|it| name.eq_ignore_ascii_case(it))
}

/// What would make an entry unsafe for whoever unpacks it, on any system.
fn fault_in(name: &str, path: &str) -> Option<&'static str> {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let steps = || path.split('/');
    Some(match () {
        // Some tools list the zip's own top as a folder.
        _ if path.is_empty() => return None,
        _ if name.starts_with(['/', '\\']) || has_drive => "has an absolute path",
        _ if steps().any(|step| step == "..") => "climbs out of its folder with `..`",
        _ if path.len() > LONGEST_PATH || steps().count() > DEEPEST_PATH => "has too long a path",
        _ if path.contains(char::is_control) && !is_litter(path) => "has a malformed path",
        _ => return None,
    })
}

/// The folder that holds the pack: the one nearest the top that has a manifest or an index.
fn top<'a>(paths: impl Iterator<Item = &'a String>) -> Result<&'a str, String> {
    let depth = |folder: &str| folder.matches('/').count();
    let marked = paths.flat_map(|path| [MANIFEST, INDEX, SIGNATURE].map(|it| folder_of(path, it)));
    let mut folders: Vec<_> = marked.flatten().filter(|it| !it.split('/').any(is_hidden)).collect();
    folders.sort_by_key(|folder| (depth(folder), *folder));
    folders.dedup();
    match folders[..] {
        [] => Err(format!("it has no {MANIFEST}")),
        [one, other, ..] if depth(one) == depth(other) => Err(format!(
            "it holds more than one pack, in `{one}` and `{other}`: zip each by itself"
        )),
        [top, ..] => Ok(top),
    }
}

/// The folder, with its slash, if `path` is `file` in some folder.
pub fn folder_of<'a>(path: &'a str, file: &str) -> Option<&'a str> {
    path.strip_suffix(file).filter(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// The name of the pack in a zip file, without reading the rest or vouching for it.
pub fn peek_name(path: &Path, limits: &Limits) -> Option<String> {
    let file = std::fs::File::open(path).ok()?;
    let length = file.metadata().ok()?.len();
    Archive::open(std::io::BufReader::new(file), length, limits).ok()?.name()
}

/// Entries are sorted, undated and not compressed: what deflate writes differs between versions of
/// a library, and between processors.
pub fn write(entries: &Entries) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    let options = options.system(System::Unix).unix_permissions(0o644);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in entries {
        zip.start_file(path, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
