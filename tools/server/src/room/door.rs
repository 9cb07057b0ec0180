//! The way into a room from other threads.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::Room;
use super::status::Status;
use crate::Problem;

pub type Errand = Box<dyn FnOnce(&mut Room) + Send>;

pub struct Door {
    pub name: String,
    errands: Sender<Errand>,
    status: Mutex<Status>,
}

impl Door {
    pub(super) fn new(name: String) -> (Self, Receiver<Errand>) {
        let (errands, inbox) = mpsc::channel();
        (Self { name, errands, status: Mutex::default() }, inbox)
    }

    /// Has the room do something between two ticks. A room that has closed drops it.
    pub fn send(&self, errand: impl FnOnce(&mut Room) + Send + 'static) {
        _ = self.errands.send(Box::new(errand));
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Room) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        let (reply, answer) = tokio::sync::oneshot::channel();
        self.send(move |room| _ = reply.send(question(room)));
        answer.await.map_err(|_| Self::closed())
    }

    pub fn close(&self) {
        self.send(|room| room.closing = true);
    }

    pub fn closed() -> Problem {
        Problem::new("closed", "the match has been stopped")
    }

    pub fn status(&self) -> Value {
        json!(*self.status.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Returns whether anything but the tick is new.
    pub(super) fn post(&self, status: &Status) -> bool {
        let mut posted = self.status.lock().unwrap_or_else(PoisonError::into_inner);
        posted.tick = status.tick;
        let is_new = *posted != *status;
        if is_new {
            posted.clone_from(status);
        }
        is_new
    }
}
