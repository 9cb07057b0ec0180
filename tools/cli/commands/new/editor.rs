//! What editors need to check and complete a pack.

use std::fs;
use std::path::Path;

use super::files::{Files, NewFiles};
use super::{refuse, template};
use crate::outcome::{Outcome, cannot_write};
use crate::shipped;

/// The folder of generated files. Hidden, so that the loader passes it by.
pub const OWN: &str = ".quarrel";

/// Replaces the generated files, and adds the settings that point at them where the pack has none.
pub fn set_up(pack: &Path) -> Outcome {
    let own = pack.join(OWN);
    if own.is_symlink() {
        return Err(refuse(format!("`{}` is a link, so nothing was written", own.display())));
    }
    for stale in ["schemas", "lua"].map(|name| own.join(name)).iter().filter(|path| path.exists()) {
        fs::remove_dir_all(stale).map_err(cannot_write(stale))?;
    }
    let settings =
        template("editor", "").into_iter().map(|(name, text)| (format!(".{name}"), text));
    let mut files: Files = settings.filter(|(name, _)| !pack.join(name).exists()).collect();
    for (name, schema) in quarrel_host::internal::schemas() {
        files.insert(format!("{OWN}/schemas/{name}.json"), format!("{schema:#}\n").into());
    }
    for (path, text) in shipped::scripts().into_iter().filter(|(path, _)| path.ends_with(".lua")) {
        files.insert(format!("{OWN}/lua/{path}"), text.into());
    }
    NewFiles::write(pack, &files).map(NewFiles::keep)
}
