//! The three ways that a room begins: a new match, a branch of another, or a replay file.

use quarrel_host::serving::{Intervention, seats};
use quarrel_host::{Content, Loader, Match, Options, Orders, Replay, Resume};

use crate::hub::Hub;
use crate::recipe::Recipe;
use crate::tape::Tape;
use crate::{Problem, Spec};

pub struct Opening {
    pub spec: Spec,
    pub(super) recipe: Recipe,
    pub(super) game: Match,
    /// A file's bytes, and its first tick.
    pub(super) replay: Option<(Tape, u32)>,
}

impl Opening {
    pub fn new(spec: Spec, loader: Loader) -> Result<Self, Problem> {
        let (recipe, content) = Recipe::new(loader, spec.entries()?)?;
        content.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self { game: start(&spec, &content, 0)?, spec, recipe, replay: None })
    }

    /// Plays on from a tick of a recording, under the rules as they now are, with every brain awake.
    pub fn branch(tape: &Tape, tick: u32, recipe: Recipe, paused: bool) -> Result<Self, Problem> {
        let how = Resume::default().from_tick(tick).with_orders(Orders::Live);
        let mut game = Replay::read(&tape.bytes()[..])?.resume(how)?;
        if game.is_over() {
            return Err(Problem::refused("the match had ended by then; choose an earlier tick"));
        }
        game.reload(&recipe.load()?)?;
        for seat in seats(&game).into_iter().filter(|seat| seat.held) {
            game.intervene(Intervention::Hold { seat: seat.name, held: false })?;
        }
        Ok(Self { spec: Spec { paused, ..Spec::default() }, recipe, game, replay: None })
    }

    pub fn replay(bytes: Vec<u8>, hub: &Hub) -> Result<Self, Problem> {
        let replay = Replay::read(&bytes[..])?;
        let (first, last) = replay.ticks().into_inner();
        let game = replay.seek(last)?;
        let recipe = Recipe::stored(hub.shelf.loader.clone(), game.content().clone());
        Ok(Self { spec: Spec::default(), recipe, game, replay: Some((Tape::of(bytes), first)) })
    }
}

/// Each later match of a rotation has the next seed, or they would all be the same.
pub(super) fn start(spec: &Spec, content: &Content, later: u64) -> Result<Match, Problem> {
    let seed = spec.seed.unwrap_or(quarrel_host::serving::seed(content)).wrapping_add(later);
    Ok(Match::new(content, Options::default().with_seed(seed).with_ticks(spec.ticks))?)
}
