//! How other threads reach a room.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use super::Room;
use crate::pool::{Pool, TaskId};
use crate::protocol::Status;
use crate::{ErrorCode, Problem};

pub type RoomJob = Box<dyn FnOnce(&mut Room) + Send>;

pub struct RoomHandle {
    pub name: String,
    jobs: Sender<RoomJob>,
    status: Mutex<Status>,
    pool: Arc<Pool>,
    pub(super) task: TaskId,
}

impl RoomHandle {
    pub(super) fn new(name: String, pool: Arc<Pool>) -> (Self, Receiver<RoomJob>) {
        let (jobs, inbox) = mpsc::channel();
        (Self { name, jobs, status: Mutex::default(), task: pool.new_id(), pool }, inbox)
    }

    /// Has the room do something between two ticks. A room that has closed drops it.
    pub fn send(&self, job: impl FnOnce(&mut Room) + Send + 'static) {
        _ = self.jobs.send(Box::new(job));
        self.pool.wake(self.task);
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
        Problem::new(ErrorCode::Closed, "the match has been stopped")
    }

    pub fn status(&self) -> Status {
        self.status.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Stores the status for other threads. If anything but its tick is new, returns the one before.
    pub(super) fn post(&self, status: &Status) -> Option<Status> {
        let mut posted = self.status.lock().unwrap_or_else(PoisonError::into_inner);
        posted.tick = status.tick;
        (*posted != *status).then(|| std::mem::replace(&mut *posted, status.clone()))
    }
}
