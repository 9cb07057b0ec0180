//! What each client is shown of a tick.

use axum::extract::ws::Utf8Bytes;
use quarrel_host::internal::{Inspected, Seat};
use quarrel_host::{Event, Match};

use crate::Problem;
use crate::protocol::{Frame, ServerMessage};

/// All that decides what is in a frame. Clients with the same viewpoint share one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Viewpoint {
    /// The seat whose knowledge is shown. `None` is everything.
    pub seat: Option<String>,
    pub inspecting: Option<String>,
    /// A player may inspect only its own units.
    pub is_player: bool,
}

impl Viewpoint {
    /// `events` are those of the last tick, unless the client has had them already.
    pub fn frame(
        &self,
        game: &Match,
        events: Option<&[Event]>,
        past: bool,
    ) -> Result<Utf8Bytes, Problem> {
        let seat = self.seat.as_ref().map(|name| Seat::named(game, name)).transpose()?;
        // Events come before the view, so that a team's numbers follow the order of what happened.
        let known = seat.filter(|_| events.is_some()).map(|seat| seat.events(game));
        let player = seat.filter(|_| self.is_player);
        let unit = self.inspecting.as_ref().filter(|_| !self.is_player || player.is_some());
        let frame = Frame {
            tick: game.tick(),
            view: seat.map_or_else(|| game.view(), |seat| seat.view(game)),
            events: known.as_deref().or(events).unwrap_or_default(),
            fog: seat.and_then(|seat| seat.fog(game)),
            inspected: unit.and_then(|unit| Inspected::of(game, unit, player)).map(Box::new),
            past,
        };
        Ok(ServerMessage::Frame(frame).to_text())
    }
}
