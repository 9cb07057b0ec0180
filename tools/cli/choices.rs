//! The options that every command which loads packs has.

use clap::Args;
use quarrel_host::Loader;

use crate::shipped;

/// How to load packs.
#[derive(Args, Clone)]
pub struct Choices {
    /// Set a pack's option, or a field such as `rules.ticks=300`, after all patches; repeatable
    #[arg(long = "set", value_name = "PATH=VALUE", value_parser = path_and_value)]
    settings: Vec<(String, String)>,
}

fn path_and_value(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(path, _)| !path.trim().is_empty());
    parts.map(|(path, value)| (path.into(), value.into())).ok_or("write it as in `rules.ticks=300`")
}

impl Choices {
    pub fn loader(&self) -> Loader {
        let loader = Loader::new(shipped::library());
        self.settings.iter().fold(loader, |loader, (path, value)| loader.with_setting(path, value))
    }

    pub fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }
}
