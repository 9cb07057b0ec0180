//! The options that every command which loads packs has.

use std::path::PathBuf;

use clap::Args;
use quarrel_host::Loader;

use crate::shipped;

pub const LOCK_FILE: &str = "quarrel.lock";

/// Which packs may be loaded.
#[derive(Args, Clone)]
pub struct Locking {
    /// Refuse any pack that is not as `quarrel lock` recorded it, in quarrel.lock or in FILE
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = LOCK_FILE)]
    locked: Option<PathBuf>,
}

impl Locking {
    pub fn loader(&self) -> Loader {
        self.locked.iter().fold(Loader::new(shipped::library()), Loader::with_lock)
    }
}

/// How to load packs.
#[derive(Args, Clone)]
pub struct Loading {
    /// Set a pack's option, or a field such as `rules.ticks=300`, after all patches; repeatable
    #[arg(long = "set", value_name = "PATH=VALUE", value_parser = path_and_value)]
    settings: Vec<(String, String)>,
    #[command(flatten)]
    pub locking: Locking,
}

fn path_and_value(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(path, _)| !path.trim().is_empty());
    parts.map(|(path, value)| (path.into(), value.into())).ok_or("write it as in `rules.ticks=300`")
}

impl Loading {
    pub fn loader(&self) -> Loader {
        let loader = self.locking.loader();
        self.settings.iter().fold(loader, |loader, (path, value)| loader.with_setting(path, value))
    }

    /// Adds a setting, as a last `--set` would.
    pub fn set(&mut self, path: &str, value: &str) {
        self.settings.push((path.into(), value.into()));
    }

    /// The settings, as they are given on the command line.
    pub fn arguments(&self) -> impl Iterator<Item = [String; 2]> {
        self.settings.iter().map(|(path, value)| ["--set".into(), format!("{path}={value}")])
    }

    pub fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }
}
