//! The two ends of a connection: the room's, which never waits, and the transport's.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use axum::extract::ws::Utf8Bytes;
use quarrel_host::internal::Viewport;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::hub::Hub;
use crate::protocol::{ClientMessage, ServerMessage};
use crate::room::RoomHandle;
use crate::tokens::Role;
use crate::{ErrorCode, Problem};

/// A client that takes no message for this long is cut off.
pub const SEND_TIMEOUT: Duration = Duration::from_secs(10);
/// With this much waiting, a client misses frames.
const BEHIND_BYTES: usize = 256 << 10;

pub type ClientId = u64;

#[derive(Default)]
struct Gauges {
    backlog: AtomicUsize,
    /// Messages that the client has been asked for, which its rate limit does not count.
    invited: AtomicU32,
    /// Why the room has let the client go. `None` is at its own wish.
    parting: OnceLock<Option<ErrorCode>>,
}

/// The room's end. Dropping it closes the connection, after what is waiting.
pub struct Outbox {
    messages: UnboundedSender<Utf8Bytes>,
    gauges: Arc<Gauges>,
}

impl Outbox {
    pub fn send(&self, message: &ServerMessage<'_>) {
        self.send_text(message.to_text());
    }

    pub fn send_problem(&self, problem: &Problem) {
        self.send(&ServerMessage::Error(problem));
    }

    /// Says why the connection is about to close, unless the client has asked for that.
    pub fn say_goodbye(&self, problem: Option<&Problem>) {
        problem.into_iter().for_each(|problem| self.send_problem(problem));
        _ = self.gauges.parting.set(problem.map(|problem| problem.code));
    }

    pub fn send_text(&self, text: Utf8Bytes) {
        self.gauges.backlog.fetch_add(text.len(), Relaxed);
        _ = self.messages.send(text);
    }

    pub fn backlog(&self) -> usize {
        self.gauges.backlog.load(Relaxed)
    }

    pub fn is_behind(&self) -> bool {
        self.backlog() > BEHIND_BYTES
    }

    /// Lets the next few messages past the rate limit. In lockstep, each tick asks for an answer,
    /// however fast the ticks come.
    pub fn invite(&self) {
        self.gauges.invited.store(8, Relaxed);
    }
}

/// What the transport is to send.
pub struct Outgoing {
    messages: UnboundedReceiver<Utf8Bytes>,
    gauges: Arc<Gauges>,
}

impl Outgoing {
    /// `None` once the room has let the client go.
    pub async fn next(&mut self) -> Option<Utf8Bytes> {
        let text = self.messages.recv().await?;
        self.gauges.backlog.fetch_sub(text.len(), Relaxed);
        Some(text)
    }

    /// The error that the room has let the client go with. A room that said nothing has closed.
    pub fn parting_error(&self) -> Option<ErrorCode> {
        self.gauges.parting.get().copied().unwrap_or(Some(ErrorCode::Closed))
    }
}

/// Takes what the transport receives. Dropping it tells the room that the client has gone.
pub struct Incoming {
    id: ClientId,
    hub: Arc<Hub>,
    handle: Arc<RoomHandle>,
    gauges: Arc<Gauges>,
    /// The messages that it may still send, as of `counted`.
    allowance: f64,
    counted: Instant,
}

pub fn join(
    hub: &Arc<Hub>,
    handle: Arc<RoomHandle>,
    role: Role,
    native: bool,
    viewport: Viewport,
) -> (Incoming, Outgoing) {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let (id, gauges) = (NEXT.fetch_add(1, Relaxed), Arc::<Gauges>::default());
    let (sender, messages) = mpsc::unbounded_channel();
    let outbox = Outbox { messages: sender, gauges: gauges.clone() };
    handle.send(move |room| {
        room.join(id, role, native, outbox);
        room.set_viewport(id, viewport);
    });
    hub.metrics.clients.inc();
    let (allowance, counted) = (hub.config.limits.messages_per_second.into(), Instant::now());
    let incoming =
        Incoming { id, hub: hub.clone(), handle, gauges: gauges.clone(), allowance, counted };
    (incoming, Outgoing { messages, gauges })
}

impl Incoming {
    /// Counts anything that the client sends against its rate.
    pub fn count(&mut self) -> Result<(), Problem> {
        self.hub.metrics.messages.inc();
        if self.gauges.invited.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok() {
            return Ok(());
        }
        let (rate, now) = (f64::from(self.hub.config.limits.messages_per_second), Instant::now());
        let earned = (now - std::mem::replace(&mut self.counted, now)).as_secs_f64() * rate;
        self.allowance = (self.allowance + earned).min(rate) - 1.0;
        match self.allowance < 0.0 {
            true => Err(Problem::new(
                ErrorCode::TooFast,
                format!("the limit is {rate} messages a second"),
            )),
            false => Ok(()),
        }
    }

    pub fn deliver(&mut self, bytes: &[u8]) -> Result<(), Problem> {
        self.count()?;
        let malformed = |why: String| Problem::new(ErrorCode::Malformed, why);
        let fields = serde_json::from_slice(bytes).map_err(|error| malformed(error.to_string()))?;
        let (id, message) = (self.id, ClientMessage::parse(fields));
        self.handle.send(move |room| room.receive(id, message));
        Ok(())
    }

    /// How long the client may go without a word.
    pub fn patience(&self) -> Duration {
        Duration::from_secs(self.hub.config.limits.silence_seconds.get().into())
    }

    pub fn too_large(&self) -> Problem {
        let most = self.hub.config.limits.message_bytes;
        Problem::new(ErrorCode::TooLarge, format!("the limit is {most} bytes in a message"))
    }

    /// Has the room tell the client why, and let it go.
    pub fn cut_off(&self, problem: Problem) {
        let id = self.id;
        self.handle.send(move |room| room.dismiss(id, Some(problem)));
    }
}

pub fn too_slow() -> Problem {
    Problem::new(ErrorCode::TooSlow, "it has stopped reading")
}

impl Drop for Incoming {
    fn drop(&mut self) {
        let id = self.id;
        self.handle.send(move |room| room.dismiss(id, None));
        self.hub.metrics.clients.dec();
    }
}
