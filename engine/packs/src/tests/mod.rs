//! Tests of the loader as a modder meets it: text in, rules or diagnostics out.

mod checks;
mod errors;
mod folders;
mod inheritance;
mod names;
mod patches;
mod scale;
mod scenarios;
mod spellings;
#[cfg(feature = "tiled")]
mod tiled;

use quarrel_rules::Limits;
use serde_json::Value as Json;

use crate::{Diagnostic, Diagnostics, Library, Loaded, Request, gather, load};

/// Packs in memory, listed in the order added.
#[derive(Clone, Default)]
struct Packs {
    packs: Vec<(String, Vec<(String, String)>)>,
    scenario: Option<String>,
    limits: Limits,
}

/// The pack `game`, which has the rules, and `content` in `a.toml`.
fn game(content: &str) -> Packs {
    Packs::default().pack("game", "", content).file("rules.toml", "[rules]")
}

/// The manifest lines of a pack that depends on `game`.
const ON_GAME: &str = "depends.game = '1'";

impl Packs {
    fn pack(mut self, name: &str, manifest: &str, content: &str) -> Self {
        self.packs.push((name.into(), Vec::new()));
        let manifest = format!("name = '{name}'\nversion = '1.0.0'\n{manifest}");
        self.file("pack.toml", &manifest).file("a.toml", content)
    }

    /// Adds or replaces a file of the last pack.
    fn file(mut self, path: &str, text: &str) -> Self {
        self.packs.last_mut().unwrap().1.push((path.into(), text.into()));
        self
    }

    fn scenario(mut self, text: &str) -> Self {
        self.scenario = Some(format!("{}/s", self.packs.last().unwrap().0));
        self.file("scenarios/s.toml", text)
    }

    fn try_load(&self) -> Result<Loaded, Diagnostics> {
        let mut library = Library::default();
        library.add_std_scripts([("paths.lua", "return {}")]);
        self.packs.iter().for_each(|(_, files)| library.add_pack(files.clone()));
        let packs = self.packs.iter().map(|(name, _)| name.clone()).collect();
        let request = Request { available: Vec::new(), scenario: self.scenario.clone(), packs };
        load(&gather(&request, &library, &self.limits)?, &self.limits)
    }

    #[track_caller]
    fn load(&self) -> Loaded {
        self.try_load().unwrap_or_else(|errors| panic!("{errors}"))
    }

    #[track_caller]
    fn errors(&self) -> Vec<String> {
        self.try_load().expect_err("it should not load").errors().map(brief).collect()
    }

    /// There is exactly one error for each entry of `expected`, in order, which holds all of that
    /// entry's parts between `|`.
    #[track_caller]
    fn fails(&self, expected: &[&str]) {
        assert_found(&self.errors(), expected);
    }
}

fn brief(found: &Diagnostic) -> String {
    let (file, help) = (found.file.as_deref().unwrap_or("-"), found.help.as_deref().unwrap_or(""));
    format!("{file}:{}: {}; {help}", found.line.unwrap_or(0), found.message)
}

#[track_caller]
fn assert_found(found: &[String], expected: &[&str]) {
    let fits = |(found, parts): (&String, &&str)| parts.split('|').all(|part| found.contains(part));
    let all_fit = found.len() == expected.len() && found.iter().zip(expected).all(fits);
    assert!(all_fit, "expected {expected:#?}\nfound {found:#?}");
}

#[track_caller]
fn assert_warns(loaded: &Loaded, expected: &[&str]) {
    assert_found(&loaded.warnings.iter().map(brief).collect::<Vec<_>>(), expected);
}

/// Null if nothing is there.
fn value(loaded: &Loaded, path: &str) -> Json {
    loaded.explain(path).map_or(Json::Null, |explanation| explanation.value)
}
