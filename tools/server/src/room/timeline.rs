//! Looking into the past. It is played again on another thread, so the match is not held up.

use axum::extract::ws::Utf8Bytes;
use serde_json::json;

use super::Room;
use super::frames::{self, Lens};
use crate::Problem;
use crate::net::link::ClientId;
use crate::past::Past;
use crate::tape::Tape;
use crate::tokens::Role;

/// One client's requests. A newer one replaces one of its kind that has not begun.
#[derive(Default)]
pub struct Timeline {
    /// The tick that it has turned back to.
    at: Option<u32>,
    seek_due: bool,
    why_due: Option<u32>,
    past: Option<Past>,
    /// The hash of the content that it was last sent, if that came from the past.
    content: Option<String>,
    is_busy: bool,
}

impl Timeline {
    pub fn is_in_past(&self) -> bool {
        self.at.is_some()
    }

    pub fn reset(&mut self) {
        *self = Self { is_busy: self.is_busy, ..Self::default() };
    }
}

enum Answer {
    Frame { frame: Utf8Bytes, hash: String, content: Option<Utf8Bytes> },
    Why(Utf8Bytes),
}

impl Room {
    /// The recording so far.
    pub fn recording(&mut self, role: &Role) -> Result<Tape, Problem> {
        self.may_see_all(role)?;
        self.game.flush_recording();
        Ok(self.round.tape.clone())
    }

    /// `None` returns to the present.
    pub(super) fn seek(&mut self, id: ClientId, tick: Option<u32>) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let timeline = &mut client.timeline;
        (timeline.at, timeline.seek_due, client.stale) = (tick, tick.is_some(), true);
        if tick.is_none() && timeline.content.take().is_some() {
            client.outbox.send(&frames::content(&self.game));
        }
        self.visit(id);
    }

    /// Sends a client its frame again, wherever it is.
    pub(super) fn reshow(&mut self, id: ClientId) {
        self.seek(id, self.clients.get(&id).and_then(|client| client.timeline.at));
    }

    pub(super) fn explain(&mut self, id: ClientId, tick: u32) {
        self.clients.entry(id).and_modify(|client| client.timeline.why_due = Some(tick));
        self.visit(id);
    }

    fn visit(&mut self, id: ClientId) {
        let Some(client) = self.clients.get_mut(&id).filter(|it| !it.timeline.is_busy) else {
            return;
        };
        let (lens, timeline) = (Lens::of(client), &mut client.timeline);
        let why = timeline.why_due.take();
        let seek = || timeline.at.filter(|_| std::mem::take(&mut timeline.seek_due));
        let Some(tick) = why.or_else(seek) else { return };
        timeline.is_busy = true;
        self.game.flush_recording();
        let mut past = timeline.past.take().unwrap_or_else(|| Past::new(self.round.tape.clone()));
        let known = timeline.content.clone().unwrap_or_else(|| self.game.content().hash());
        let (door, round) = (self.door.clone(), self.round.number);
        self.hub.runtime.spawn_blocking(move || {
            let answer = match why {
                Some(_) => explain(&mut past, tick),
                None => show(&mut past, tick, &lens, &known),
            };
            door.send(move |room| room.come_back(id, round, past, answer));
        });
    }

    fn come_back(&mut self, id: ClientId, round: u32, past: Past, answer: Result<Answer, Problem>) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let (timeline, outbox) = (&mut client.timeline, &client.outbox);
        timeline.is_busy = false;
        if round == self.round.number {
            timeline.past = Some(past);
            match answer {
                Ok(Answer::Frame { .. }) if timeline.at.is_none() => {}
                Ok(Answer::Frame { frame, hash, content }) => {
                    content.into_iter().chain([frame]).for_each(|text| outbox.send_text(text));
                    timeline.content = Some(hash);
                }
                Ok(Answer::Why(text)) => outbox.send_text(text),
                Err(problem) => outbox.send(&problem.to_json()),
            }
        }
        self.visit(id);
    }

    /// Sends new content to those in the present. The others get it when they come back.
    pub(super) fn send_content(&mut self, before: &str) {
        let text = frames::text(&self.content_message());
        for client in self.clients.values_mut().filter(|client| client.timeline.is_in_past()) {
            client.timeline.content.get_or_insert_with(|| before.into());
        }
        let present = self.viewers().filter(|client| !client.timeline.is_in_past());
        present.for_each(|client| client.outbox.send_text(text.clone()));
    }
}

fn show(past: &mut Past, tick: u32, lens: &Lens, known: &str) -> Result<Answer, Problem> {
    let (game, events) = past.visit(tick, false)?;
    let hash = game.content().hash();
    let content = (hash != known).then(|| frames::text(&frames::content(game)));
    Ok(Answer::Frame { frame: lens.frame(game, Some(&events), true)?, hash, content })
}

fn explain(past: &mut Past, tick: u32) -> Result<Answer, Problem> {
    let (game, mut events) = past.visit(tick, true)?;
    events.retain(|event| matches!(event.name(), "damage" | "refused"));
    Ok(Answer::Why(frames::text(&json!({ "type": "why", "tick": game.tick(), "events": events }))))
}
