//! The packs in a bundle: opening one, and making one.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use quarrel_rules::Limits;

use super::archive::{Archive, Entry, folder_of};
use super::index::{self, INDEX, SIGNATURE};
use super::keys::{PublicKey, SecretKey};
use super::{CARRIED, archive};
use crate::assets::{Asset, is_asset};
use crate::diagnostics::report::Report;
use crate::source::MANIFEST;
use crate::source::folder::{decode, is_content, read_file, shown, too_large};
use crate::source::manifest::Manifest;
use crate::source::misnamed::{intended, left_out};
use crate::source::tools::is_tool_config;
use crate::{Diagnostic, Diagnostics, PackInfo, PackSource, Sources};

/// Bytes by path.
pub(super) type Entries = BTreeMap<String, Vec<u8>>;

/// A bundle that is whole, and whose signature, if it has one, fits.
#[derive(Debug)]
pub struct Bundle {
    /// Its own pack, then those that it carries.
    packs: Vec<Packed>,
    signer: Option<PublicKey>,
    warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
struct Packed {
    source: PackSource,
    info: PackInfo,
    notes: Entries,
}

impl Bundle {
    /// `file` is what diagnostics call it. Without one, its files are shown under its pack's name.
    pub fn open(bytes: &[u8], file: Option<&str>, limits: &Limits) -> Result<Self, Diagnostics> {
        let refuse = |reason: String| {
            let error = Diagnostic::error(format!("the bundle is refused: {reason}"), None);
            Diagnostic { file: file.map(Into::into), ..error }
        };
        let archive = Archive::open(Cursor::new(bytes), bytes.len() as u64, limits);
        let mut archive = archive.map_err(refuse)?;
        let signer = index::verify(&mut archive).map_err(refuse)?;
        let (top, name) = (archive.top.clone(), archive.name());
        let root = file.or(name.as_deref()).unwrap_or("bundle");
        if !archive.files.contains_key(&format!("{top}{MANIFEST}")) {
            return Err(refuse(format!("it has no {MANIFEST}")).into());
        }
        let mut folders = vec![top.clone()];
        for (path, _) in archive.within(&format!("{top}{CARRIED}")) {
            let own = folder_of(&path, MANIFEST).filter(|own| own.matches('/').count() == 1);
            folders.extend(own.map(|own| format!("{top}{CARRIED}{own}")));
        }
        archive.rewind();
        let (mut report, mut packs, mut warnings) = (Report::default(), Vec::new(), Vec::new());
        for (path, _) in own_files(&archive, &top) {
            warnings.extend(left_out(&path, &format!("{root}/{top}{path}")));
        }
        for folder in folders {
            let packed = Packed::read(&mut archive, &folder, root, limits, &mut report);
            packs.extend(packed.map_err(refuse)?);
        }
        if report.has_errors() {
            return Err(report.finish());
        }
        Ok(Self { packs, signer, warnings })
    }

    /// Opens a file, having read no more of it than the limit.
    pub fn read(path: &Path, limits: &Limits) -> Result<Self, Diagnostics> {
        let (file, mut bytes) = (shown(path), Vec::new());
        let most = limits.pack_bytes.saturating_add(1);
        std::fs::File::open(path)
            .and_then(|opened| opened.take(most).read_to_end(&mut bytes))
            .map_err(|e| Diagnostic::error(format!("cannot read: {e}"), None).in_file(&file))?;
        let mut bundle = Self::open(&bytes, Some(&file), limits)?;
        bundle.packs[0].source.folder = path.canonicalize().ok();
        Ok(bundle)
    }

    /// The bytes of a bundle of the requested pack of `sources`. They depend only on
    /// its files and on the key.
    pub fn make(
        sources: &Sources,
        with_dependencies: bool,
        key: Option<&SecretKey>,
        limits: &Limits,
    ) -> Result<Vec<u8>, Diagnostics> {
        let files = sources.packs.iter().filter_map(|pack| pack.folder.as_deref());
        let bundles: Vec<_> = files.filter_map(|file| Self::read(file, limits).ok()).collect();
        let mut entries = Entries::new();
        for pack in sources.packs.iter().skip(1).filter(|pack| pack.requested || with_dependencies)
        {
            let folder =
                if pack.requested { String::new() } else { format!("{CARRIED}{}/", pack.name) };
            let mut packed = bundles.iter().flat_map(|bundle| &bundle.packs);
            let notes = match packed.find(|packed| packed.source.root == pack.root) {
                Some(packed) => packed.notes.clone(),
                None => notes_on_disk(pack, limits)?,
            };
            let texts =
                pack.files.iter().map(|(path, text)| (path.clone(), text.as_bytes().into()));
            let assets = pack.assets.iter();
            let assets =
                assets.filter_map(|(path, it)| Some((path.clone(), it.bytes.as_deref()?.into())));
            entries.extend(
                texts
                    .chain(assets)
                    .chain(notes)
                    .map(|(path, bytes)| (folder.clone() + &path, bytes)),
            );
        }
        let index = index::write(&entries);
        entries.extend(key.map(|key| (SIGNATURE.into(), index::sign(&index, key).into())));
        entries.insert(INDEX.into(), index.into());
        let bytes = archive::write(&entries)
            .map_err(|error| Diagnostic::error(format!("cannot make the zip: {error}"), None))?;
        // So that none is made which would be refused.
        Self::open(&bytes, None, limits)?;
        Ok(bytes)
    }

    /// Its own pack, then those that it carries.
    pub fn packs(&self) -> impl Iterator<Item = &PackInfo> {
        self.packs.iter().map(|packed| &packed.info)
    }

    pub fn own(&self) -> &PackInfo {
        &self.packs[0].info
    }

    /// The public key that signed it.
    pub fn signer(&self) -> Option<String> {
        self.signer.as_ref().map(PublicKey::to_string)
    }

    /// Refuses it unless one of these public keys signed it.
    pub fn check_signer(&self, trusted: &[impl AsRef<str>]) -> Result<(), Diagnostics> {
        let keys: Result<Vec<_>, _> = trusted.iter().map(|key| key.as_ref().parse()).collect();
        let keys: Vec<PublicKey> = keys.map_err(|reason| Diagnostic::error(reason, None))?;
        let reason = match &self.signer {
            Some(signer) if keys.contains(signer) => return Ok(()),
            Some(signer) => format!("it is signed by {signer}, which is not a trusted key"),
            None => "it is not signed, and only trusted keys are accepted".into(),
        };
        let message = format!("the bundle of `{}` is refused: {reason}", self.own().name);
        Err(Diagnostic::error(message, None).into())
    }

    pub(crate) fn source(&self) -> &PackSource {
        &self.packs[0].source
    }

    /// The files that were left out for a slip in their names.
    pub(crate) fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub(crate) fn carried(&self) -> impl Iterator<Item = &PackSource> {
        self.packs[1..].iter().map(|packed| &packed.source)
    }
}

impl Packed {
    /// The pack in one `folder` of the zip, which is empty or ends with a slash. `None` once its
    /// errors are reported. The error is a reason to refuse the whole zip.
    fn read(
        archive: &mut Archive<impl Read + Seek>,
        folder: &str,
        root: &str,
        limits: &Limits,
        report: &mut Report,
    ) -> Result<Option<Self>, String> {
        let root = format!("{root}/{folder}").trim_end_matches('/').to_owned();
        let (name, files, assets) = Default::default();
        let mut source = PackSource { name, root, folder: None, requested: false, files, assets };
        let (own, mut notes) = (own_files(archive, folder), Entries::new());
        for (path, entry) in own.iter().filter(|(path, _)| is_content(path)) {
            if intended(path).is_some() {
                continue;
            }
            let bytes = archive.read(&format!("{folder}{path}"), *entry)?;
            match decode(&source.shown(path), &bytes, limits) {
                Ok(text) if is_tool_config(path, &text) => {}
                Ok(text) => _ = source.files.insert(path.clone(), text),
                Err(error) => {
                    report.push(*error);
                    return Ok(None);
                }
            }
        }
        // As in a folder, none of the rest keeps a pack from loading by its size.
        for (path, entry) in own.into_iter().filter(|(path, _)| intended(path).is_none()) {
            let (most, full) = (limits.file_bytes, format!("{folder}{path}"));
            let has_room = archive.has_room_for(entry.size.min(most));
            if is_asset(&path) {
                let asset = match has_room {
                    true => Asset::new(&path, archive.inflate(&full, entry, most)?.into(), limits),
                    false => Some(Asset::unread(format!("is left out: {}", too_large(limits)))),
                };
                source.assets.extend(asset.map(|asset| (path, asset)));
            } else if is_note(&path) && has_room && entry.size <= most {
                notes.insert(path, archive.read(&full, entry)?);
            }
        }
        let Some(manifest) = Manifest::read(&source, limits, report) else { return Ok(None) };
        source.name.clone_from(&manifest.fields.name);
        Ok(Some(Self { info: PackInfo::new(&source, &manifest), source, notes }))
    }
}

/// The files of the pack in a folder. As on disk, a pack within a pack is not part of it.
fn own_files(archive: &Archive<impl Read + Seek>, folder: &str) -> Vec<(String, Entry)> {
    let is_nested = |path: &str| {
        let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
        above.any(|above| archive.files.contains_key(&format!("{folder}{above}/{MANIFEST}")))
    };
    archive.within(folder).into_iter().filter(|(path, _)| !is_nested(path)).collect()
}

/// Whether it is a file for people that travels with its pack.
fn is_note(path: &str) -> bool {
    let name = path.strip_suffix(".md").or(path.strip_suffix(".txt")).unwrap_or(path);
    let starts = ["README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "CHANGELOG"];
    name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        && starts.iter().any(|start| name.to_ascii_uppercase().starts_with(start))
}

/// Links are left out, since they could lead anywhere.
fn notes_on_disk(pack: &PackSource, limits: &Limits) -> Result<Entries, Diagnostics> {
    let entries = pack.folder.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let named = files.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()));
    let read = |(name, path): (String, std::path::PathBuf)| {
        let text: Arc<str> = read_file(&path, limits).map_err(|error| *error)?;
        Ok((name, text.as_bytes().into()))
    };
    named.filter(|(name, _)| is_note(name)).map(read).collect()
}
