//! The file of pins, and the rule for when it may be rewritten.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fmt, fs};

const BLESS: &str = "`QUARREL_BLESS=1 cargo test --test e2e pins`";

#[derive(Clone, Debug, PartialEq)]
pub struct Pins {
    /// The `SIMULATION_VERSION` that played them.
    pub version: u32,
    /// By scenario and seed.
    pub pins: BTreeMap<String, Pin>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// The hash of what was played.
    pub content: String,
    pub play: Play,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Play {
    pub ticks: u32,
    pub events: u64,
    /// The BLAKE3 hash of the events, as `--json` prints them.
    pub stream: String,
    /// The hash of the world after the last tick.
    pub hash: String,
}

#[derive(Clone, Copy)]
pub enum Mode {
    Check,
    Bless,
}

/// Each has a line for every pin that causes it.
#[derive(Debug)]
pub enum Failure {
    /// The same content plays differently, and the version has not gone up.
    PlayChanged(Vec<String>),
    /// The file is out of date in ways that blessing mends.
    Stale(Vec<String>),
}

impl Pins {
    /// Compares these pins with the stored ones, and stores them if that is asked for and allowed.
    pub fn settle(&self, file: &Path, mode: Mode) -> Result<(), Failure> {
        let text = fs::read_to_string(file).expect("the file of pins");
        match (self.compare(&Self::parse(&text)), mode) {
            (Err(Failure::Stale(_)), Mode::Bless) => {
                fs::write(file, self.to_string()).unwrap();
                Ok(())
            }
            (outcome, _) => outcome,
        }
    }

    fn compare(&self, stored: &Self) -> Result<(), Failure> {
        let (mut changed, mut stale) = (Vec::new(), Vec::new());
        if self.version != stored.version {
            let line = format!("the version was {}, and is {}", stored.version, self.version);
            if self.version < stored.version {
                return Err(Failure::PlayChanged(vec![line]));
            }
            stale.push(line);
        }
        for name in stored.pins.keys().chain(self.pins.keys()).collect::<BTreeSet<_>>() {
            match (stored.pins.get(name), self.pins.get(name)) {
                (None, _) => stale.push(format!("{name} has no pin")),
                (_, None) => stale.push(format!("{name} is no longer played")),
                (Some(old), Some(new)) if old == new => {}
                (Some(old), Some(new)) if old.play == new.play => {
                    stale.push(format!("{name} has other content, and plays the same"));
                }
                (Some(old), Some(new)) => {
                    let plays = format!("\n    was {}\n    now {}", old.play, new.play);
                    if old.content != new.content {
                        stale.push(format!(
                            "{name} has other content, and plays differently{plays}"
                        ));
                    } else if self.version > stored.version {
                        stale.push(format!("{name} plays differently{plays}"));
                    } else {
                        changed.push(format!("{name} plays differently{plays}"));
                    }
                }
            }
        }
        if !changed.is_empty() {
            return Err(Failure::PlayChanged(changed));
        }
        if stale.is_empty() { Ok(()) } else { Err(Failure::Stale(stale)) }
    }

    fn parse(text: &str) -> Self {
        let mut lines = text.lines().filter(|line| !line.starts_with('#'));
        let version = lines.next().and_then(|line| line.strip_prefix("simulation version "));
        let pin = |line| parse_pin(line).unwrap_or_else(|| panic!("this is not a pin: {line}"));
        Self {
            version: version.expect("the version comes first").parse().unwrap(),
            pins: lines.map(pin).collect(),
        }
    }
}

fn parse_pin(line: &str) -> Option<(String, Pin)> {
    let (name, fields) = line.split_once(": ")?;
    let fields: BTreeMap<_, _> = fields.split(' ').filter_map(|it| it.split_once('=')).collect();
    let field = |key| fields.get(key).map(ToString::to_string);
    let play = Play {
        ticks: field("ticks")?.parse().ok()?,
        events: field("events")?.parse().ok()?,
        stream: field("stream")?,
        hash: field("hash")?,
    };
    Some((name.to_owned(), Pin { content: field("content")?, play }))
}

impl fmt::Display for Pins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Written by {BLESS}. See docs/formats.md.")?;
        writeln!(f, "simulation version {}", self.version)?;
        for (name, Pin { content, play }) in &self.pins {
            writeln!(f, "{name}: {play} content={content}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Play {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks, events, stream, hash } = self;
        write!(f, "ticks={ticks} events={events} stream={stream} hash={hash}")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PlayChanged(lines) => write!(
                f,
                "{}\n\nThe same content and seed no longer play as pinned, and nothing was written. \
                 To see how, compare `quarrel run SCENARIO --seed N --json` before and after your \
                 change. If it is meant, raise SIMULATION_VERSION, then run {BLESS}.",
                lines.join("\n")
            ),
            Self::Stale(lines) => {
                write!(f, "{}\n\nThe pins are out of date. Run {BLESS}.", lines.join("\n"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::folder;

    /// Pins of these names, each with a hash of its content and a digest of its events.
    fn pins(version: u32, pins: &[[&str; 3]]) -> Pins {
        let pin = |[name, content, stream]: &[&str; 3]| {
            let play = Play { ticks: 9, events: 4, stream: stream.to_string(), hash: "h".into() };
            (name.to_string(), Pin { content: content.to_string(), play })
        };
        Pins { version, pins: pins.iter().map(pin).collect() }
    }

    const DUEL: [&str; 3] = ["game/duel seed 2", "rules", "events"];

    /// Settles against a file that pins `DUEL` at version 5, and returns what the file then holds.
    fn settle(played: &Pins, mode: Mode) -> (Result<(), Failure>, Pins) {
        let home = folder(&[("pins.txt", &pins(5, &[DUEL]).to_string())]);
        let file = home.path().join("pins.txt");
        (played.settle(&file, mode), Pins::parse(&fs::read_to_string(&file).unwrap()))
    }

    #[test]
    fn blessing_refuses_other_play_of_the_same_content_and_version() {
        let changes: [fn(&mut Play); 4] = [
            |play| play.ticks += 1,
            |play| play.events += 1,
            |play| play.stream.push('x'),
            |play| play.hash.push('x'),
        ];
        for change in changes {
            // The new pin could be blessed, were it alone.
            let mut played = pins(5, &[DUEL, ["game/new seed 1", "rules", "events"]]);
            change(&mut played.pins.get_mut(DUEL[0]).unwrap().play);
            for mode in [Mode::Check, Mode::Bless] {
                let (outcome, stored) = settle(&played, mode);
                let message = outcome.unwrap_err().to_string();
                assert!(message.starts_with("game/duel seed 2 plays differently"), "{message}");
                assert!(message.contains("raise SIMULATION_VERSION"), "{message}");
                assert_eq!(stored, pins(5, &[DUEL]));
            }
        }
    }

    #[test]
    fn blessing_refuses_a_lower_version() {
        let (outcome, stored) = settle(&pins(4, &[DUEL]), Mode::Bless);
        assert!(matches!(outcome, Err(Failure::PlayChanged(_))));
        assert_eq!(stored, pins(5, &[DUEL]));
    }

    #[test]
    fn any_other_change_fails_until_it_is_blessed() {
        assert!(settle(&pins(5, &[DUEL]), Mode::Check).0.is_ok());
        for played in [
            pins(5, &[DUEL, ["game/new seed 1", "rules", "events"]]),
            pins(5, &[]),
            pins(5, &[[DUEL[0], "edited", "events"]]),
            pins(5, &[[DUEL[0], "edited", "other"]]),
            pins(6, &[DUEL]),
            pins(6, &[[DUEL[0], "rules", "other"]]),
        ] {
            let (outcome, stored) = settle(&played, Mode::Check);
            assert!(matches!(outcome, Err(Failure::Stale(_))), "{played}");
            assert_eq!(stored, pins(5, &[DUEL]));
            let (outcome, stored) = settle(&played, Mode::Bless);
            assert!(outcome.is_ok(), "{played}");
            assert_eq!(stored, played);
        }
    }
}
