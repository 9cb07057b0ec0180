//! The configuration file, and the description of a match that it shares with the HTTP API.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use axum::http::uri::Authority;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Problem;

/// A whole server.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub listen: SocketAddr,
    /// The names that it is reached by, other than those of loopback.
    pub hosts: Vec<Host>,
    /// A folder for a replay of each match.
    pub record: Option<PathBuf>,
    /// An SQLite file.
    pub characters: Option<PathBuf>,
    /// A folder for the live bundles of its own matches.
    pub bundles: Option<PathBuf>,
    /// With any, a bundle must be signed by one of them.
    pub trusted_keys: Vec<String>,
    /// Saved files reload the matches that use them.
    pub watch: bool,
    /// An admin may write to the folders of the loaded packs.
    pub write_packs: bool,
    pub limits: Limits,
    #[serde(rename = "match")]
    pub matches: Vec<Spec>,
}

/// A name that the server is reached by. Without a port, it stands for any.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Host {
    pub name: String,
    pub port: Option<u16>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub message_bytes: usize,
    pub messages_per_second: u32,
    /// What may wait to be sent to one client.
    pub backlog_bytes: usize,
    /// A bundle or a replay.
    pub upload_bytes: usize,
    /// How long a client may go without answering a ping.
    pub silence_seconds: NonZeroU16,
    pub clients: usize,
    pub matches: usize,
}

/// A match, or a series of them under one name.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    pub name: Option<String>,
    /// In place of `rotation`: one match, with these `packs`.
    pub scenario: Option<String>,
    pub packs: Vec<String>,
    /// Played in turn, for ever.
    pub rotation: Vec<Entry>,
    pub intermission_seconds: Option<u32>,
    pub seed: Option<u64>,
    pub ticks: Option<u32>,
    pub mode: Option<Mode>,
    pub speed: Option<f64>,
    pub deadline_ms: Option<u32>,
    pub paused: bool,
    /// The first tick waits until each of these has a player.
    pub seats: Vec<String>,
    /// The command that plays each of these seats.
    pub bots: BTreeMap<String, String>,
    /// The character that each unit is saved as, if not its own name.
    pub characters: BTreeMap<String, String>,
    /// The first tick waits until somebody is connected.
    #[serde(skip)]
    pub await_viewer: bool,
    /// The server stops when it ends.
    #[serde(skip)]
    pub once: bool,
    /// It is kept when it has ended and nobody is looking.
    #[serde(skip)]
    pub stays: bool,
}

/// The matches of a file with their positions, so that an error can give its line.
#[derive(Deserialize)]
struct SpannedMatches {
    #[serde(default)]
    r#match: Vec<toml::Spanned<Spec>>,
}

/// A scenario with its rule packs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub scenario: String,
    #[serde(default)]
    pub packs: Vec<String>,
    /// As `--set` takes them.
    #[serde(default)]
    pub set: Vec<String>,
    pub lock: Option<PathBuf>,
}

/// What a tick waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Only the clock.
    #[default]
    RealTime,
    /// Every player, before each turn.
    Turns,
    /// Every player, before each tick, and not the clock.
    Lockstep,
}

impl TryFrom<String> for Host {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_whole = |it: &Authority| {
            !text.contains('@')
                && !it.host().is_empty()
                && (it.port().is_some() || it.host() == text)
        };
        match text.parse().ok().filter(is_whole) {
            Some(parts) => Ok(Self { name: parts.host().into(), port: parts.port_u16() }),
            None => Err(format!("`{text}` is no host; write `example.org` or `example.org:8443`")),
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 7878).into(),
            hosts: Vec::new(),
            record: None,
            characters: None,
            bundles: None,
            trusted_keys: Vec::new(),
            watch: false,
            write_packs: false,
            limits: Limits::default(),
            matches: Vec::new(),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 64 << 10,
            messages_per_second: 100,
            backlog_bytes: 32 << 20,
            upload_bytes: 64 << 20,
            silence_seconds: const { NonZeroU16::new(20).unwrap() },
            clients: 2000,
            matches: 1000,
        }
    }
}

impl Config {
    /// Reads a file. The paths in it are relative to it.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let shown = path.display();
        let text = std::fs::read_to_string(path)
            .map_err(|error| Problem::refused(format!("{shown}: {error}")))?;
        let at = |offset: usize, message: &str| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Problem::refused(format!("{shown}:{line}: {message}"))
        };
        let located =
            |error: toml::de::Error| at(error.span().map_or(0, |span| span.start), error.message());
        let mut config: Self = toml::from_str(&text).map_err(located)?;
        for spec in toml::from_str::<SpannedMatches>(&text).map_err(located)?.r#match {
            spec.get_ref().entries().map_err(|problem| at(spec.span().start, &problem.message))?;
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let beside = |path: &mut PathBuf| *path = folder.join(&path);
        // Anything else is the name of a shipped or installed pack.
        let if_beside = |name: &mut String| {
            if folder.join(&name).exists() {
                *name = folder.join(&name).display().to_string();
            }
        };
        config
            .record
            .iter_mut()
            .chain(&mut config.characters)
            .chain(&mut config.bundles)
            .for_each(beside);
        for spec in &mut config.matches {
            spec.scenario.iter_mut().chain(&mut spec.packs).for_each(if_beside);
            for entry in &mut spec.rotation {
                entry.packs.iter_mut().chain([&mut entry.scenario]).for_each(if_beside);
                entry.lock.iter_mut().for_each(beside);
            }
        }
        Ok(config)
    }

    /// Whether only this machine can reach it.
    pub(crate) fn is_local(&self) -> bool {
        self.listen.ip().is_loopback() && self.hosts.is_empty()
    }
}

impl Spec {
    /// What it plays, if it makes sense. Never empty.
    pub(crate) fn entries(&self) -> Result<Vec<Entry>, Problem> {
        self.speed.map(check_speed).transpose()?;
        if self.name.as_ref().is_some_and(|name| !is_plain(name) || name.len() > 64) {
            return Err(Problem::bad_message(
                "a match's name is 1 to 64 of A-Z, a-z, 0-9, `-` and `_`",
            ));
        }
        let mut entries = match (&self.scenario, self.rotation.is_empty()) {
            (Some(scenario), true) => {
                vec![Entry { scenario: scenario.clone(), ..Entry::default() }]
            }
            (None, false) => self.rotation.clone(),
            _ => return Err(Problem::bad_message("a match has either `scenario` or `rotation`")),
        };
        entries.iter_mut().for_each(|entry| entry.packs.extend(self.packs.clone()));
        Ok(entries)
    }
}

pub(crate) fn check_speed(speed: f64) -> Result<f64, Problem> {
    let allowed = Some(speed).filter(|speed| (0.01..=1000.0).contains(speed));
    allowed.ok_or_else(|| Problem::bad_message("`speed` is from 0.01 to 1000"))
}

/// Whether it can stand as it is in an address, a header or a file's name.
pub(crate) fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}
