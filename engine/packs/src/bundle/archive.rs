//! The zip file of a bundle, which may come from anyone.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use quarrel_rules::Limits;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipArchive, ZipWriter};

use super::contents::{Entries, folder_of_manifest};
use crate::source::MANIFEST;
use crate::source::folder::{decode, is_hidden};
use crate::source::manifest::name_in;

pub const MOST_ENTRIES: usize = 65_535;
const LONGEST_PATH: usize = 1024;
const DEEPEST_PATH: usize = 64;

/// Its files, or the reason for refusing it. Sizes are bounded as declared, before anything is
/// inflated, and then as read, since a declaration can lie.
pub fn read(bytes: &[u8], limits: &Limits) -> Result<Entries, String> {
    let Limits { file_bytes, pack_bytes, .. } = *limits;
    if bytes.len() as u64 > pack_bytes {
        return Err(format!("it is larger than the limit of {pack_bytes} bytes"));
    }
    let damaged = |error| format!("it is not a zip file, or is damaged: {error}");
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if zip.len() > MOST_ENTRIES {
        return Err(format!("it has more than the limit of {MOST_ENTRIES} entries"));
    }
    if zip.has_duplicate_names() {
        return Err("two of its entries have one name".into());
    }
    let (mut files, mut total) = (Vec::new(), 0u64);
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(damaged)?;
        // Many tools write UTF-8 without saying so.
        let name = String::from_utf8_lossy(entry.name_raw());
        let path = name.strip_prefix("./").unwrap_or(&name);
        if let Some(fault) = fault_in(path).or(entry.is_symlink().then_some("is a link")) {
            return Err(format!("its entry `{}` {fault}", name.escape_debug()));
        }
        if entry.size() > file_bytes {
            return Err(format!(
                "its entry `{path}` is larger than the limit of {file_bytes} bytes"
            ));
        }
        total = total.saturating_add(entry.size());
        if total > pack_bytes {
            return Err(format!("unpacked, it is larger than the limit of {pack_bytes} bytes"));
        }
        files.extend((!entry.is_dir()).then(|| (index, path.to_owned(), entry.size())));
    }
    let mut entries = Entries::new();
    for (index, path, size) in files {
        let (unreadable, mut bytes) =
            (format!("its entry `{path}` is damaged or altered"), Vec::new());
        let entry =
            zip.by_index(index).map_err(|error| format!("cannot read `{path}`: {error}"))?;
        let read = entry.take(size.saturating_add(1)).read_to_end(&mut bytes);
        if read.map_err(|error| format!("{unreadable}: {error}"))? as u64 != size {
            return Err(format!("{unreadable}: it is not of the size that it declares"));
        }
        if entries.insert(path, bytes).is_some() {
            return Err("two of its entries have one name".into());
        }
    }
    Ok(entries)
}

/// What would make a path unsafe for whoever unpacks it, on any system.
fn fault_in(path: &str) -> Option<&'static str> {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let mut steps = path.split_terminator(['/', '\\']);
    Some(match () {
        _ if path.starts_with(['/', '\\']) || has_drive => "has an absolute path",
        _ if steps.clone().any(|step| step == "..") => "climbs out of its folder with `..`",
        _ if path.contains('\\') => "has a backslash, where a zip needs `/`",
        _ if path.len() > LONGEST_PATH || steps.clone().count() > DEEPEST_PATH => {
            "has too long a path"
        }
        _ if path.contains(char::is_control) || steps.any(|step| matches!(step, "" | ".")) => {
            "has a malformed path"
        }
        _ => return None,
    })
}

/// The folder that holds the pack: the top, or else the only one there that has a manifest, as
/// when a pack's folder is zipped by hand.
pub fn top<'a>(paths: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let folders = paths.filter_map(folder_of_manifest).filter(|folder| !is_hidden(folder));
    let near: Vec<_> = folders.filter(|folder| folder.matches('/').count() <= 1).collect();
    if near.contains(&"") { Some("") } else { near.first().copied().filter(|_| near.len() == 1) }
}

/// The name of the pack in a zip file, without reading the rest or vouching for it.
pub fn peek_name(path: &Path, limits: &Limits) -> Option<String> {
    let file = std::fs::File::open(path).ok()?;
    file.metadata().ok().filter(|about| about.len() <= limits.pack_bytes)?;
    let mut zip = ZipArchive::new(std::io::BufReader::new(file)).ok()?;
    let manifest = format!("{}{MANIFEST}", top(zip.file_names_raw().flat_map(str::from_utf8))?);
    let mut bytes = Vec::new();
    zip.by_name(&manifest).ok()?.take(limits.file_bytes).read_to_end(&mut bytes).ok()?;
    name_in(&decode(MANIFEST, &bytes, limits).ok()?)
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
