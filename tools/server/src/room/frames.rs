//! What each client is shown of a tick.

use axum::extract::ws::Utf8Bytes;
use quarrel_host::internal::{Inspected, Seat, Viewport};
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
    pub viewport: Viewport,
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
        let events = known.as_deref().or(events).unwrap_or_default();
        let excerpt = self.viewport.excerpt(game, seat, self.inspecting.as_deref());
        let events_in_view = excerpt.as_ref().map(|excerpt| excerpt.events(events));
        let frame = Frame {
            tick: game.tick(),
            view: match (&excerpt, seat) {
                (Some(excerpt), _) => excerpt.view(),
                (None, Some(seat)) => seat.view(game),
                (None, None) => game.view(),
            },
            events: events_in_view.as_deref().unwrap_or(events),
            crowd: excerpt.map(|excerpt| Box::new(excerpt.crowd)),
            fog: seat.and_then(|seat| seat.fog(game)),
            inspected: unit.and_then(|unit| Inspected::of(game, unit, player)).map(Box::new),
            past,
        };
        Ok(ServerMessage::Frame(frame).to_text())
    }
}
