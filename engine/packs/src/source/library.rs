//! Packs that a program carries with it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quarrel_rules::{Limits, STD};

use crate::assets::{Asset, is_asset};
use crate::bundle::Bundle;
use crate::diagnostics::report::Report;
use crate::source::MANIFEST;
use crate::source::folder::{decode, is_content, portable, too_large};
use crate::source::manifest;
use crate::source::tools::is_tool_config;
use crate::{Diagnostic, PackInfo, PackSource};

type Embedded = BTreeMap<String, Arc<[u8]>>;

/// The Lua modules of the pack `std`: each one's file and text.
pub const STD_SCRIPTS: &[(&str, &str)] = &[
    ("chase.lua", include_str!("../../std/chase.lua")),
    ("cover.lua", include_str!("../../std/cover.lua")),
    ("dodge.lua", include_str!("../../std/dodge.lua")),
    ("geometry.lua", include_str!("../../std/geometry.lua")),
    ("kite.lua", include_str!("../../std/kite.lua")),
    ("tactics.lua", include_str!("../../std/tactics.lua")),
];

/// The packs that a request can name. A new one holds only `std`, with its modules and brains.
#[derive(Clone, Debug)]
pub struct Library {
    packs: BTreeMap<String, Embedded>,
    std_scripts: Embedded,
    /// The folder of installed packs.
    pub(crate) installed: Option<PathBuf>,
    /// By name. Each is loaded in place of any other pack of that name.
    pub(crate) replacements: BTreeMap<String, Arc<Bundle>>,
    /// Why packs could not be added. Every gathering reports these.
    pub(crate) errors: Vec<Diagnostic>,
}

fn embed(
    prefix: &str,
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) -> Embedded {
    let named = files.into_iter().map(|(path, bytes)| (portable(path.as_ref()), bytes));
    let named = named.map(|(path, bytes)| (format!("{prefix}{path}"), bytes.as_ref().into()));
    named.filter(|(path, _)| is_content(path) || is_asset(path)).collect()
}

impl Default for Library {
    fn default() -> Self {
        Self {
            packs: BTreeMap::new(),
            std_scripts: embed("scripts/", STD_SCRIPTS.iter().copied()),
            installed: None,
            replacements: BTreeMap::new(),
            errors: Vec::new(),
        }
    }
}

impl Library {
    /// Adds a pack, from its files' paths within it and their bytes. It takes the name in its
    /// `pack.toml`, and replaces any pack of that name.
    pub fn add_pack(
        &mut self,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) {
        let files = embed("", files);
        let text = files.get(MANIFEST).and_then(|b| decode(MANIFEST, b, &Limits::default()).ok());
        match text.and_then(|text| manifest::name_in(&text)) {
            Some(name) => drop(self.packs.insert(name, files)),
            None => {
                let message = "an embedded pack has no pack.toml that gives its `name`";
                self.errors.push(Diagnostic::error(message, None));
            }
        }
    }

    /// Also knows the packs, as folders or `.zip` bundles, that lie in `folder` when a name is
    /// looked for. They win over those that were added. The folder need not exist.
    pub fn set_pack_folder(&mut self, folder: impl Into<PathBuf>) {
        self.installed = Some(folder.into());
    }

    #[cfg(feature = "bundles")]
    #[doc(hidden)]
    pub fn replace_with(&mut self, bundle: Arc<Bundle>) {
        self.replacements.insert(bundle.own().name.clone(), bundle);
    }

    /// Whether one of the bundles given to `replace_with` holds this pack.
    #[doc(hidden)]
    pub fn has_bundled(&self, pack: &PackInfo) -> bool {
        self.replacements.values().flat_map(|bundle| bundle.packs()).any(|it| it.hash == pack.hash)
    }

    /// Whether a pack's canonical folder lies among the installed ones.
    #[doc(hidden)]
    pub fn is_installed(&self, folder: &Path) -> bool {
        let installed = self.installed.as_ref().and_then(|it| it.canonicalize().ok());
        installed.is_some_and(|installed| folder.starts_with(installed))
    }

    /// Adds modules that every pack can use: `paths.lua` becomes `std.paths`. Each replaces any
    /// module of its name.
    pub fn add_std_scripts(
        &mut self,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) {
        self.std_scripts.extend(embed("scripts/", files));
    }

    /// The names of its packs, sorted.
    pub fn pack_names(&self) -> Vec<String> {
        self.packs.keys().cloned().collect()
    }

    /// Its packs' scenarios as `pack/name`, sorted.
    pub fn scenario_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (pack, files) in &self.packs {
            let own =
                files.keys().filter_map(|p| p.strip_prefix("scenarios/")?.strip_suffix(".toml"));
            names.extend(own.map(|name| format!("{pack}/{name}")));
        }
        names
    }

    pub(crate) fn has_pack(&self, name: &str) -> bool {
        self.packs.contains_key(name)
    }

    pub(crate) fn open(&self, name: &str, limits: &Limits, report: &Report) -> Option<PackSource> {
        self.packs.get(name).map(|files| unpack(name, files, limits, report))
    }

    /// The built-in pack. It is the engine's own, so a host's limits do not bind it.
    pub(crate) fn std(&self, report: &Report) -> PackSource {
        let mut pack = unpack(STD, &self.std_scripts, &Limits::default(), report);
        pack.files.insert("std.toml".into(), include_str!("std.toml").replace('\r', "").into());
        pack
    }
}

fn unpack(name: &str, files: &Embedded, limits: &Limits, report: &Report) -> PackSource {
    let mut pack = PackSource {
        name: name.into(),
        root: name.into(),
        folder: None,
        requested: false,
        files: BTreeMap::new(),
        assets: BTreeMap::new(),
    };
    if files.values().map(|bytes| bytes.len() as u64).sum::<u64>() > limits.pack_bytes {
        report.push(Diagnostic::error(too_large(limits), None).in_file(name));
        return pack;
    }
    for (path, bytes) in files {
        if is_asset(path) {
            pack.assets
                .extend(Asset::new(path, bytes.clone(), limits).map(|it| (path.clone(), it)));
            continue;
        }
        match decode(&pack.shown(path), bytes, limits) {
            Ok(text) if is_tool_config(path, &text) => {}
            Ok(text) => drop(pack.files.insert(path.clone(), text)),
            Err(error) => report.push(*error),
        }
    }
    pack
}
