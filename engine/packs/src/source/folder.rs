//! Reading a pack's files as people really save them.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use quarrel_rules::Limits;
use unicode_normalization::UnicodeNormalization;
use walkdir::{DirEntry, WalkDir};

use crate::assets::{Asset, Assets, is_asset};
use crate::diagnostics::report::Report;
use crate::source::MANIFEST;
use crate::source::misnamed::{intended, left_out};
use crate::source::tools::is_tool_config;
use crate::{Diagnostic, PackSource};

/// Whether the loader has a use for the file at `path` within a pack. Editors' backups fail this by
/// their endings.
pub fn is_content(path: &str) -> bool {
    let wanted = match path.split_once('/') {
        Some(("scripts" | "programs", _)) => lua_stem(path).is_some_and(|it| !it.ends_with(".d")),
        Some(("maps", _)) => {
            is_json_map(path)
                || is_tiled_project(path)
                || [".txt", ".tmx", ".tsx", ".tx"].iter().any(|end| path.ends_with(end))
        }
        _ => path.ends_with(".toml") || is_tiled_project(path),
    };
    wanted && !path.split('/').any(is_hidden)
}

/// Whether a file in `maps/` is a map, a tileset or a template in Tiled's JSON format.
pub fn is_json_map(path: &str) -> bool {
    [".tmj", ".tsj", ".tj", ".json"].iter().any(|end| path.ends_with(end))
}

/// Whether it holds the classes of Tiled: a project, or the list that versions before 1.9 keep.
pub fn is_tiled_project(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.ends_with(".tiled-project") || matches!(name, "objecttypes.xml" | "objecttypes.json")
}

/// The path of a Lua file without its ending.
pub fn lua_stem(path: &str) -> Option<&str> {
    path.strip_suffix(".lua").or_else(|| path.strip_suffix(".luau"))
}

pub fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '#', '~']) || matches!(name, "__MACOSX" | "node_modules")
}

/// A relative path with `/` between its folders.
pub fn portable(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// An absolute path as shown to the user: relative to the working folder if it lies within.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().and_then(|here| here.canonicalize());
    match here.ok().filter(|here| here.parent().is_some()).and_then(|h| path.strip_prefix(h).ok()) {
        Some(within) => portable(within),
        None => crate::path_text(path),
    }
}

/// A file's text, without a byte-order mark and with `\n` ending its lines.
pub fn decode(file: &str, bytes: &[u8], limits: &Limits) -> Result<Arc<str>, Box<Diagnostic>> {
    let help = || Some("save it as UTF-8".to_string());
    if bytes.len() as u64 > limits.file_bytes {
        let message = format!("this file is larger than the limit of {} bytes", limits.file_bytes);
        return Err(Diagnostic::error(message, None).in_file(file).into());
    }
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, ..] | [0, 1..=0x7f, ..])
    {
        return Err(
            Diagnostic::at_line(file, "", 1, "this file is UTF-16, not UTF-8", help()).into()
        );
    }
    match std::str::from_utf8(bytes) {
        Ok(text) => {
            let text = text.strip_prefix('\u{feff}').unwrap_or(text);
            Ok(text.replace("\r\n", "\n").replace('\r', "\n").into())
        }
        Err(error) => {
            let (good, bad) = bytes.split_at(error.valid_up_to());
            let line = good.iter().filter(|&&byte| byte == b'\n').count() as u32 + 1;
            let message = format!("this file is not UTF-8: it has the byte {:#04x}", bad[0]);
            let text = String::from_utf8_lossy(bytes);
            Err(Diagnostic::at_line(file, &text, line, message, help()).into())
        }
    }
}

#[cfg(test)]
thread_local!(pub static FILES_READ: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

pub fn read_file(path: &Path, limits: &Limits) -> Result<Arc<str>, Box<Diagnostic>> {
    #[cfg(test)]
    FILES_READ.set(FILES_READ.get() + 1);
    let file = shown(path);
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|opened| opened.take(limits.file_bytes.saturating_add(1)).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::error(format!("cannot read: {error}"), None).in_file(&file))?;
    decode(&file, &bytes, limits)
}

/// Reads the pack at `folder`, which is canonical. Its name is left for its manifest to give.
pub fn read_pack(folder: &Path, limits: &Limits, report: &Report) -> PackSource {
    let refuse = |path: &Path, message: String| {
        report.push(Diagnostic::error(message, None).in_file(&shown(path)));
    };
    // A Mac writes the accents of a file's name apart from their letters, and a keyboard does not.
    let within = |entry: &DirEntry| -> String {
        portable(entry.path().strip_prefix(folder).unwrap_or(folder)).nfc().collect()
    };
    let escapes = |entry: &DirEntry| {
        let is_inside = || entry.path().canonicalize().is_ok_and(|real| real.starts_with(folder));
        entry.path_is_symlink() && !is_inside()
    };
    let admit = |entry: &DirEntry| {
        if entry.file_type().is_file() && intended(&within(entry)).is_some() {
            left_out(&within(entry), &shown(entry.path()))
                .into_iter()
                .for_each(|it| report.push(it));
            return false;
        }
        let wanted = match entry.file_type().is_dir() {
            // A pack within a pack is not part of it.
            true => {
                !is_hidden(&entry.file_name().to_string_lossy())
                    && !entry.path().join(MANIFEST).exists()
            }
            false => entry.file_type().is_file() && is_content(&within(entry)),
        };
        if wanted && escapes(entry) {
            refuse(entry.path(), "this link leads out of its pack".into());
            return false;
        }
        wanted || (entry.file_type().is_file() && is_asset(&within(entry)))
    };
    let (mut files, mut asset_files) = (BTreeMap::new(), Vec::new());
    let mut size = 0;
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(admit) {
        // Counting each entry bounds a pack of empty files, or of folders linked many times over.
        const ENTRY_BYTES: u64 = 256;
        size += ENTRY_BYTES;
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if is_asset(&within(&entry)) => asset_files.push(entry),
            Ok(entry) => match read_file(entry.path(), limits) {
                Ok(text) if is_tool_config(&within(&entry), &text) => {}
                Ok(text) => {
                    size += text.len() as u64;
                    files.insert(within(&entry), text);
                }
                Err(error) => report.push(*error),
            },
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // Editors leave hidden links to nowhere as locks.
                if path.is_dir() || is_content(&portable(path.strip_prefix(folder).unwrap_or(path)))
                {
                    refuse(path, format!("cannot read: {error}"));
                }
            }
        }
        if size > limits.pack_bytes {
            refuse(folder, too_large(limits));
            break;
        }
    }
    // These come last, and are errors only where they are named, so no stray file keeps a pack from loading.
    let mut assets = Assets::new();
    for entry in asset_files {
        let (path, length) = (within(&entry), entry.metadata().map_or(0, |about| about.len()));
        let asset = if escapes(&entry) {
            Some(Asset::unread("is a link that leads out of its pack".into()))
        } else if size + length.min(limits.file_bytes) > limits.pack_bytes {
            Some(Asset::unread(format!("is left out: {}", too_large(limits))))
        } else {
            size += length.min(limits.file_bytes);
            Asset::read(entry.path(), &path, limits)
        };
        assets.extend(asset.map(|asset| (path, asset)));
    }
    let (name, root) = (String::new(), shown(folder));
    PackSource { name, root, folder: Some(folder.into()), requested: false, files, assets }
}

pub fn too_large(limits: &Limits) -> String {
    format!("this pack is larger than the limit of {} bytes", limits.pack_bytes)
}
