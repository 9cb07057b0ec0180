//! `quarrel new`.

mod editor;
mod files;
mod pack;
mod part;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, Subcommand};
use include_dir::{Dir, include_dir};
use quarrel_host::internal::path_text;

use self::files::Files;
use crate::outcome::{Failure, Outcome, printable};
use crate::shipped;

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/tools/cli/commands/new/templates");

const MANIFEST: &str = "pack.toml";

/// Start a pack, or add something to one with a test and a scenario
#[derive(Args)]
pub struct New {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// Start a small game, a mod for another pack, or a copy of a shipped one
    Pack(pack::Pack),
    /// Add an ability that fires a projectile
    Weapon(part::Part),
    /// Add an ability that costs mana, and sets an area alight
    Spell(part::Part),
    /// Add a type of unit that walks and fights
    Unit(part::Part),
    /// Add a stance that trades defence for damage
    Style(part::Part),
    /// Set a pack up for editors, or bring its schemas and Lua stubs up to date
    Editor(PackFolder),
}

#[derive(Args)]
struct PackFolder {
    /// The pack's folder [default: the pack that holds this folder]
    #[arg(long = "in", value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: Option<PathBuf>,
}

impl New {
    pub fn execute(self) -> Outcome {
        match self.what {
            What::Pack(pack) => pack.create(),
            What::Weapon(part) => part.create("weapon"),
            What::Spell(part) => part.create("spell"),
            What::Unit(part) => part.create("unit"),
            What::Style(part) => part.create("style"),
            What::Editor(within) => {
                let folder = within.pack()?;
                editor::set_up(&folder)?;
                tell(&format!(
                    "Wrote the schemas and stubs in {}",
                    path_text(&folder.join(editor::OWN))
                ))
            }
        }
    }
}

impl PackFolder {
    fn pack(&self) -> Result<PathBuf, Failure> {
        let is_pack = |folder: &PathBuf| folder.join(MANIFEST).is_file();
        let Some(folder) = self.folder.clone() else {
            let depth = std::env::current_dir()?.ancestors().count();
            let above = (1..depth).map(|up| std::iter::repeat_n("..", up).collect());
            let found = std::iter::once(".".into()).chain(above).find(is_pack);
            return found
                .ok_or_else(|| refuse("this folder is in no pack: name one with `--in DIR`"));
        };
        let shown = folder.display().to_string();
        match (is_pack(&folder), shipped::pack(&shown)) {
            (true, _) => Ok(folder),
            (false, Some(_)) => Err(refuse(format!(
                "`{shown}` is built in: start a mod for it with `quarrel new pack DIR --on {shown}`"
            ))),
            (false, None) => Err(refuse(format!(
                "`{shown}` has no {MANIFEST}: start a pack with `quarrel new pack DIR`"
            ))),
        }
    }
}

/// A folder of templates, with `name` for each `NAME` in their paths and their text.
fn template(folder: &str, name: &str) -> Files {
    let folder = TEMPLATES.get_dir(folder).expect("the template is built in");
    let fill = |text: &str| text.replace("NAME", name);
    let filled = shipped::files(folder, folder).into_iter();
    filled.map(|(path, text)| (fill(&path), fill(&String::from_utf8_lossy(text)).into())).collect()
}

fn refuse(message: impl Into<String>) -> Failure {
    io::Error::other(message.into()).into()
}

fn tell(text: &str) -> Outcome {
    Ok(writeln!(io::stdout(), "{}", printable(text))?)
}
