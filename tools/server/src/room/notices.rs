//! Telling those who see everything what is amiss, now and whenever they join.

use std::fmt::Display;
use std::time::{Duration, Instant};

use quarrel_host::internal::changes_of_start;
use quarrel_host::{Content, Match};

use super::Room;
use super::people::client::Client;
use crate::protocol::{Notices, ServerMessage};

/// A script may fail on every tick, and its count need not be sent so often.
const INTERVAL: Duration = Duration::from_millis(200);
const MOST_LINES: usize = 200;

pub struct NoticeBoard {
    /// What the match began with.
    started: Content,
    broken: Option<String>,
    unused: Vec<String>,
    sent: Notices,
    looked: Instant,
}

impl NoticeBoard {
    pub fn new(game: &Match) -> Self {
        let (started, looked) = (game.content().clone(), Instant::now());
        Self { started, broken: None, unused: Vec::new(), sent: Notices::default(), looked }
    }

    pub fn set_broken(&mut self, why: &impl Display) {
        self.broken = Some(why.to_string());
    }

    /// The files have loaded, and the match has taken them unless it `is_over`.
    pub fn note_load(&mut self, content: &Content, game: &Match, is_over: bool) {
        self.broken = None;
        self.unused = changes_of_start(&self.started, content, game.tick());
        if is_over {
            let since_end = content.changes_since(game.content());
            self.unused.retain(|line| !since_end.contains(line));
            self.unused.extend(since_end);
        }
        self.unused.truncate(MOST_LINES);
    }
}

impl Room {
    pub(super) fn post_notices(&mut self) {
        if self.notices.looked.elapsed() < INTERVAL {
            return;
        }
        self.notices.looked = Instant::now();
        self.marks.faults().drop_mended(self.game.tick());
        let now = Notices {
            broken: self.notices.broken.clone(),
            unused: self.notices.unused.clone(),
            faults: self.marks.faults().groups().cloned().collect(),
        };
        if now != self.notices.sent {
            self.notices.sent = now;
            self.clients.viewers(&self.game).for_each(|client| self.send_notices(client));
        }
    }

    /// For a client that has just been greeted, and so knows of none.
    pub(super) fn send_any_notices(&self, client: &Client) {
        if self.notices.sent != Notices::default() {
            self.send_notices(client);
        }
    }

    fn send_notices(&self, client: &Client) {
        if self.may_see_all(client.role()).is_ok() {
            client.outbox().send(&ServerMessage::Notices(&self.notices.sent));
        }
    }
}
