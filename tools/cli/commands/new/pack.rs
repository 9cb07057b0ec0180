//! `quarrel new pack`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use quarrel_analysis::shell::{self, path_word};
use quarrel_host::internal::{describe_packs, is_device_name};
use quarrel_host::{Loader, PackInfo};
use toml::de::DeTable;

use super::files::{Files, NewFiles, listing};
use super::{MANIFEST, editor, refuse, tell, template};
use crate::outcome::{Failure, Outcome, report};
use crate::shipped;

#[derive(Args)]
pub struct Pack {
    /// The folder to make it in, which also gives its name
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// Make a mod that depends on this pack: a shipped or installed one, or one beside DIR
    #[arg(long, value_name = "PACK", conflicts_with = "from")]
    on: Option<String>,
    /// Copy this shipped pack
    #[arg(long, value_name = "PACK", value_parser = shipped::names())]
    from: Option<String>,
    /// The sort of game to start
    #[arg(long, value_name = "SORT", value_enum, default_value_t, conflicts_with_all = ["on", "from"])]
    template: Template,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Template {
    /// Fighters on squares, who all act at once
    #[default]
    Brawl,
    /// Team turns on hexes, with movement points, terrain costs and gold
    Army,
    /// Team turns on squares in fog, with cover and overwatch
    Squad,
    /// Armies in real time on the plane, with group orders and a factory
    War,
}

impl Template {
    fn folder(self) -> &'static str {
        match self {
            Self::Brawl => "game",
            Self::Army => "army",
            Self::Squad => "squad",
            Self::War => "war",
        }
    }
}

impl Pack {
    pub fn create(self) -> Outcome {
        let (folder, name) = (&self.folder, name_of(&self.folder)?);
        let files = match (&self.on, &self.from) {
            (Some(base), _) => modification(folder, &name, base)?,
            (_, Some(original)) => copy(&name, original),
            _ => template(self.template.folder(), &name),
        };
        let made = NewFiles::write(folder, &files)?;
        loads(folder)?;
        editor::set_up(folder)?;
        made.keep();

        let list = match self.from {
            Some(original) => format!("  {} files of `{original}`\n", files.len()),
            None => listing(folder, &files),
        };
        let scenario =
            files.keys().find_map(|path| path.strip_prefix("scenarios/")?.strip_suffix(".toml"));
        let play =
            scenario.map(|name| format!("  quarrel play {}\n", path_word(&folder.join(name))));
        let play = play.or_else(|| {
            let prefix = format!("{}/", self.on?);
            let all = shipped::library().scenario_names();
            let scenario = shell::join([&**all.iter().find(|name| name.starts_with(&prefix))?]);
            Some(format!("  quarrel play {scenario} --pack {}\n", path_word(folder)))
        });
        let (play, folder) = (play.unwrap_or_default(), path_word(folder));
        tell(&format!(
            "Made the pack `{name}`:\n{list}\nNext:\n  quarrel test {folder}\n{play}  \
            quarrel new weapon NAME --in {folder}"
        ))
    }
}

/// Reports what keeps the pack in `folder` from loading.
pub fn loads(folder: &Path) -> Outcome {
    let (loader, pack) = (Loader::new(shipped::library()), folder.to_string_lossy());
    loader.tests(&pack).map(drop).map_err(|error| {
        report(&error);
        refuse("the pack would not load, so nothing was made")
    })
}

/// The folder's own name, as far as a pack can have it.
fn name_of(folder: &Path) -> Result<String, Failure> {
    let whole = folder.canonicalize().or_else(|_| std::path::absolute(folder))?;
    let own = whole.file_name().unwrap_or_default().to_string_lossy();
    let words = own.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty());
    Ok(match &*words.collect::<Vec<_>>().join("-") {
        "" => "my-pack".into(),
        reserved @ ("std" | "scenario") => format!("my-{reserved}"),
        device if is_device_name(device) => format!("my-{device}"),
        name => name.into(),
    })
}

fn modification(folder: &Path, name: &str, base: &str) -> Result<Files, Failure> {
    let beside = folder.with_file_name(base);
    let place =
        if beside.join(MANIFEST).is_file() { beside.to_string_lossy() } else { base.into() };
    let (mut packs, _) = describe_packs(&Loader::new(shipped::library()).with_packs([place]))?;
    let PackInfo { name: base, version, .. } = packs.pop().expect("it loads after all it needs");
    if base == name {
        return Err(refuse(format!("a mod for `{base}` needs a folder of another name")));
    }
    let mut files = template("mod", name);
    let depends = toml::Table::from_iter([(base, version.into())]);
    files.entry(MANIFEST.into()).or_default().extend(depends.to_string().bytes());
    Ok(files)
}

fn copy(name: &str, original: &str) -> Files {
    let files = shipped::pack(original).into_iter().flatten();
    let mut files: Files = files.map(|(path, bytes)| (path, bytes.into())).collect();
    let mut manifest = String::from_utf8_lossy(&files[MANIFEST]).into_owned();
    let written =
        DeTable::parse(&manifest).ok().and_then(|keys| Some(keys.get_ref().get("name")?.span()));
    if let Some(span) = written {
        manifest.replace_range(span, &format!("\"{name}\""));
    }
    files.insert(MANIFEST.into(), manifest.into());
    files
}
