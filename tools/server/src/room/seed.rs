//! A match's seed, and who may have the recording that holds it.

use quarrel_host::Match;

use crate::tokens::Role;
use crate::{Problem, Spec};

/// How long only an admin may download a recording. Whoever has one can foretell every roll.
#[derive(Clone, Copy)]
pub enum Secrecy {
    /// The admin has chosen the seed.
    None,
    UntilTheEnd,
    /// A branch rolls as the match that it came from, which may outlast it.
    Always,
}

impl Secrecy {
    pub fn of(spec: &Spec) -> Self {
        if spec.seed.is_some() { Self::None } else { Self::UntilTheEnd }
    }

    pub fn check(self, role: &Role, game: &Match) -> Result<(), Problem> {
        let which = match self {
            _ if *role == Role::Admin => return Ok(()),
            Self::UntilTheEnd if !game.is_over() => "a match that has not ended",
            Self::Always => "a branch",
            Self::None | Self::UntilTheEnd => return Ok(()),
        };
        let why = "since it foretells the rolls";
        Err(Problem::forbidden(format!("only an admin may have the replay of {which}, {why}")))
    }
}

/// A new one for every match, so that no replay tells of the next. Given the admin's, each `later`
/// match of a rotation has the next seed, or they would all be the same.
pub fn choose(spec: &Spec, later: u64) -> Result<u64, Problem> {
    match spec.seed {
        Some(seed) => Ok(seed.wrapping_add(later)),
        // It has to fit a whole number of TOML, should the match be saved as a test.
        None => getrandom::u64().map(|seed| seed >> 1).map_err(Problem::refused),
    }
}
