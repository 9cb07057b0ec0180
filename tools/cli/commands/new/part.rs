//! `quarrel new weapon`, `spell`, `unit` and `style`.

use std::path::Path;

use clap::Args;
use quarrel_analysis::shell::path_word;
use quarrel_host::Loader;
use quarrel_host::internal::is_device_name;

use super::files::{NewFiles, listing};
use super::pack::loads;
use super::{PackFolder, tell, template};
use crate::outcome::Outcome;
use crate::shipped;

#[derive(Args)]
pub struct Part {
    /// What to call it, and its files
    #[arg(value_parser = bare_key)]
    name: String,
    #[command(flatten)]
    within: PackFolder,
}

fn bare_key(name: &str) -> Result<String, &'static str> {
    if is_device_name(name) {
        return Err("Windows keeps this name for a device, and could not hold the files");
    }
    let fits = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    fits.then(|| name.into()).ok_or("use a to z, digits, `_` and `-`, and start with a letter")
}

impl Part {
    pub fn create(self, kind: &str) -> Outcome {
        let (folder, name) = (self.within.pack()?, &self.name);
        let mut files = template(kind, name);
        if kind == "spell" && !has_mana(&folder) {
            files.extend(template("mana", name));
        }
        let made = NewFiles::write(&folder, &files)?;
        loads(&folder)?;
        made.keep();

        let list = listing(&folder, &files);
        let scenario = path_word(&folder.join(name));
        tell(&format!(
            "Made the {kind} `{name}`:\n{list}\nNext:\n  quarrel test {}\n  quarrel play {scenario}",
            path_word(&folder)
        ))
    }
}

/// Whether the pack has that stat already, of its own or from a dependency.
fn has_mana(pack: &Path) -> bool {
    let loader = Loader::new(shipped::library()).with_packs([pack.to_string_lossy()]);
    quarrel_host::internal::explain(&loader, "stat.mana", None).is_ok()
}
