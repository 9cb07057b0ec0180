//! The packs in a bundle: opening one, and making one.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use quarrel_rules::Limits;
use unicode_normalization::UnicodeNormalization;

use super::index::{self, INDEX, SIGNATURE};
use super::keys::{PublicKey, SecretKey};
use super::{CARRIED, archive};
use crate::assets::{Asset, is_asset};
use crate::diagnostics::report::Report;
use crate::source::MANIFEST;
use crate::source::folder::{decode, is_content, read_file, shown};
use crate::source::manifest::Manifest;
use crate::{Diagnostic, Diagnostics, PackInfo, PackSource, Sources};

/// Bytes by path.
pub(super) type Entries = BTreeMap<String, Vec<u8>>;

/// A bundle that is whole, and whose signature, if it has one, fits.
#[derive(Debug)]
pub struct Bundle {
    /// Its own pack, then those that it carries.
    packs: Vec<Packed>,
    signer: Option<PublicKey>,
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
        let mut entries = archive::read(bytes, limits).map_err(refuse)?;
        let signer = index::verify(&mut entries).map_err(refuse)?;
        let top = archive::top(entries.keys().map(String::as_str))
            .ok_or_else(|| refuse(format!("it has no {MANIFEST}")))?
            .to_owned();
        let name = entries.get(&format!("{top}{MANIFEST}")).and_then(|bytes| {
            crate::source::manifest::name_in(&decode(MANIFEST, bytes, limits).ok()?)
        });
        let root = file.or(name.as_deref()).unwrap_or("bundle");
        let folders: Vec<_> = entries.keys().filter_map(|path| folder_of_manifest(path)).collect();
        let carried = folders.iter().filter(|folder| {
            folder.strip_prefix(CARRIED).is_some_and(|name| name.matches('/').count() == 1)
        });
        let mut report = Report::default();
        let packs: Vec<_> = std::iter::once(&&*top)
            .chain(carried)
            .filter_map(|folder| Packed::read(&entries, folder, root, limits, &mut report))
            .collect();
        if report.has_errors() { Err(report.finish()) } else { Ok(Self { packs, signer }) }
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

    pub(crate) fn carried(&self) -> impl Iterator<Item = &PackSource> {
        self.packs[1..].iter().map(|packed| &packed.source)
    }
}

impl Packed {
    /// The pack in one `folder` of the zip, which is empty or ends with a slash. `None` once its
    /// errors are reported.
    fn read(
        entries: &Entries,
        folder: &str,
        root: &str,
        limits: &Limits,
        report: &mut Report,
    ) -> Option<Self> {
        let root = format!("{root}/{folder}").trim_end_matches('/').to_owned();
        let (name, files, assets) = Default::default();
        let mut source = PackSource { name, root, folder: None, requested: false, files, assets };
        let mut notes = Entries::new();
        // As on disk, a pack within a pack is not part of it.
        let is_nested = |path: &str| {
            let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
            above.any(|above| entries.contains_key(&format!("{folder}{above}/{MANIFEST}")))
        };
        let from_here = entries.range(folder.to_owned()..);
        for (path, bytes) in
            from_here.map_while(|(p, bytes)| Some((p.strip_prefix(folder)?, bytes)))
        {
            if is_content(path) && !is_nested(path) {
                let text = decode(&source.shown(path), bytes, limits);
                source.files.insert(path.into(), text.map_err(|error| report.push(*error)).ok()?);
            } else if is_asset(path) && !is_nested(path) {
                let asset = Asset::new(path, bytes[..].into(), limits);
                source.assets.extend(asset.map(|asset| (path.nfc().collect(), asset)));
            } else if is_note(path) {
                notes.insert(path.into(), bytes.clone());
            }
        }
        let manifest = Manifest::read(&source, limits, report)?;
        source.name.clone_from(&manifest.fields.name);
        Some(Self { info: PackInfo::new(&source, &manifest), source, notes })
    }
}

/// The folder, with its slash, if `path` is a manifest.
pub(super) fn folder_of_manifest(path: &str) -> Option<&str> {
    path.strip_suffix(MANIFEST).filter(|folder| folder.is_empty() || folder.ends_with('/'))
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
