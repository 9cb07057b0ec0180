//! The three ways that a room begins: a new match, a branch of another, or a replay file.

use std::sync::Arc;

use quarrel_host::internal::{
    Intervention, SharedContent, chosen_length, intervene, note_admin_action, resume, seats,
};
use quarrel_host::{Bundle, Content, Loader, Match, Options, Orders, Resume};

use super::Room;
use super::round::OpenedReplay;
use super::seed::{self, Secrecy};
use crate::content_source::ContentSource;
use crate::hub::Hub;
use crate::recording::Recording;
use crate::shelf::Shelf;
use crate::tokens::Role;
use crate::{Problem, Spec};

pub struct Opening {
    pub spec: Spec,
    pub(super) source: ContentSource,
    pub(super) game: Match,
    pub(super) shared: Option<Arc<SharedContent>>,
    pub(super) replay: Option<OpenedReplay>,
    pub(super) shelf: Option<Shelf>,
    pub(super) secrecy: Secrecy,
}

/// What a new match takes over from the one that it plays on from.
pub struct Branch {
    from: BranchPoint,
    source: ContentSource,
    spec: Spec,
}

enum BranchPoint {
    /// What an admin has changed since the last tick is in no recording yet.
    Present(Box<Match>),
    Past(Recording, u32),
}

impl Room {
    pub fn branch(&mut self, tick: u32, paused: bool) -> Result<Branch, Problem> {
        let from = match tick == self.game.tick() && !self.is_over() {
            true => BranchPoint::Present(self.game.fork()?.into()),
            false => BranchPoint::Past(self.recording(&Role::Admin)?, tick),
        };
        let spec = Spec {
            paused,
            speed: Some(self.clock.speed()).filter(|&speed| speed != 1.0),
            ticks: self.spec.ticks.or(chosen_length(&self.game)),
            seed: self.spec.seed,
            ..Spec::default()
        };
        Ok(Branch { from, source: self.source.clone(), spec })
    }
}

impl Opening {
    /// With a `shelf`, its bundles are put back on, and later ones are kept there.
    pub fn new(
        hub: &Hub,
        spec: Spec,
        loader: Loader,
        shelf: Option<(Shelf, Vec<Bundle>)>,
    ) -> Result<Self, Problem> {
        let (shelf, bundles) = shelf.unzip();
        let (source, content) =
            ContentSource::new(loader, spec.entries()?, bundles.unwrap_or_default())?;
        content.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        let shared = hub.contents.share(&content);
        let (game, secrecy) = (start(&spec, shared.content(), 0)?, Secrecy::of(&spec));
        Ok(Self { game, shared: Some(shared), spec, source, replay: None, shelf, secrecy })
    }

    /// Plays on from a tick of a recording, under the rules as they now are, with no seat taken.
    pub fn branch(Branch { from, source, spec }: Branch) -> Result<Self, Problem> {
        let (mut game, note) = match from {
            BranchPoint::Present(game) => (*game, None),
            BranchPoint::Past(recording, tick) => {
                let how = Resume::default().from_tick(tick).with_orders(Orders::Live);
                resume(&*recording.through(tick)?, how)?
            }
        };
        if game.is_over() {
            return Err(Problem::refused("the match had ended by then; choose an earlier tick"));
        }
        game.reload(&source.load()?)?;
        if let Some(note) = note {
            note_admin_action(&mut game, "branch", &note);
        }
        for seat in seats(&game).into_iter().filter(|seat| seat.held) {
            intervene(&mut game, Intervention::Hold { seat: seat.name, held: false })?;
        }
        Ok(Self {
            spec,
            source,
            game,
            shared: None,
            replay: None,
            shelf: None,
            secrecy: Secrecy::Always,
        })
    }

    pub fn replay(bytes: &[u8], hub: &Hub) -> Result<Self, Problem> {
        let recording = Recording::of_upload(bytes)?;
        let replay = recording.through(u32::MAX)?;
        let (first, last) = replay.ticks().into_inner();
        let game = replay.seek(last)?;
        let source = ContentSource::stored(hub.built_ins.loader.clone(), game.content().clone());
        Ok(Self {
            spec: Spec::default(),
            source,
            game,
            shared: None,
            shelf: None,
            secrecy: Secrecy::UntilTheEnd,
            replay: Some(OpenedReplay { recording, first_tick: first }),
        })
    }
}

/// `later` counts the matches that a rotation has played.
pub(super) fn start(spec: &Spec, content: &Content, later: u64) -> Result<Match, Problem> {
    let seed = seed::choose(spec, later)?;
    Ok(Match::new(content, Options::default().with_seed(seed).with_ticks(spec.ticks))?)
}
