//! What the loader does with a bundle in a build without the feature `bundles`.

use std::path::Path;

use quarrel_rules::Limits;

use crate::source::folder::shown;
use crate::{Diagnostic, Diagnostics, PackInfo, PackSource};

/// No bundle can be opened, so this has no values.
#[derive(Debug)]
pub enum Bundle {}

impl Bundle {
    pub fn read(path: &Path, _: &Limits) -> Result<Self, Diagnostics> {
        let message = "this is a bundle, and this program was built without the Cargo feature \
                       `bundles`";
        let help = "turn that feature of `quarrel-host` on, or unzip the pack into a folder";
        Err(Diagnostic::error(message, Some(help.into())).in_file(&shown(path)).into())
    }

    pub fn packs(&self) -> std::iter::Empty<&PackInfo> {
        match *self {}
    }

    pub fn source(&self) -> &PackSource {
        match *self {}
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        match *self {}
    }

    pub fn carried(&self) -> std::iter::Empty<&PackSource> {
        match *self {}
    }
}

/// The name of the pack in a zip file, which this build cannot read.
pub fn peek_name(_: &Path, _: &Limits) -> Option<String> {
    None
}
