//! One match, or one series of them, on a thread of its own.

mod admin;
mod changes;
mod clients;
mod clock;
mod dialect;
mod door;
mod frames;
mod marks;
mod opening;
mod requests;
mod saves;
mod seats;
mod status;
#[cfg(test)]
mod tests;
mod timeline;

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use quarrel_host::serving::{self, Seat, SeatInfo};
use quarrel_host::{Match, Watcher};
use serde_json::json;

use self::changes::Pending;
use self::clients::Client;
use self::clock::Clock;
pub use self::door::Door;
use self::door::Errand;
use self::marks::Marks;
pub use self::opening::Opening;
use self::seats::Taken;
use crate::hub::Hub;
use crate::net::bot;
use crate::net::link::ClientId;
use crate::recipe::{Change, Recipe};
use crate::tape::Tape;
use crate::{Problem, Spec};

pub const PROTOCOL: u32 = 1;
/// How often an idle room looks for saved files, and for clients that have caught up.
const GLANCE: Duration = Duration::from_millis(50);
/// However many errands wait, a tick that is due comes after this many.
const ERRANDS_AT_ONCE: usize = 256;
const INTERMISSION_SECONDS: u32 = 5;
/// A rotation of which nothing loads is tried again after this long.
const RETRY: Duration = Duration::from_secs(5);
/// A match that was started over HTTP is dropped this long after it has ended and been left.
const ABANDONED: Duration = Duration::from_secs(600);

pub struct Room {
    hub: Arc<Hub>,
    door: Arc<Door>,
    spec: Spec,
    recipe: Recipe,
    game: Match,
    round: Round,
    clock: Clock,
    clients: BTreeMap<ClientId, Client>,
    /// By seat.
    taken: BTreeMap<String, Taken>,
    /// The first is being loaded.
    changes: VecDeque<Pending>,
    watcher: Option<Watcher>,
    /// The threads that are writing replays.
    scribes: Vec<JoinHandle<()>>,
    /// How far the rotation has come.
    rotated: u64,
    visited: Instant,
    saved: Instant,
    closing: bool,
}

/// What begins afresh with each match.
#[derive(Default)]
struct Round {
    number: u32,
    tape: Tape,
    first_tick: u32,
    is_replay: bool,
    seats: Vec<SeatInfo>,
    marks: Marks,
    ended: Option<Instant>,
}

pub fn spawn(
    hub: Arc<Hub>,
    name: String,
    Opening { spec, recipe, game, replay }: Opening,
) -> Result<(Arc<Door>, JoinHandle<()>), Problem> {
    for seat in spec.seats.iter().chain(spec.bots.keys()) {
        Seat::named(&game, seat)?;
    }
    let (door, inbox) = Door::new(name);
    let door = Arc::new(door);
    for (seat, command) in &spec.bots {
        bot::start(&hub, &door, seat, command)?;
    }
    let mut room = Room {
        hub,
        door: door.clone(),
        clock: Clock::new(&spec),
        spec,
        recipe,
        game,
        round: Round::default(),
        clients: BTreeMap::new(),
        taken: BTreeMap::new(),
        changes: VecDeque::new(),
        watcher: None,
        scribes: Vec::new(),
        rotated: 0,
        visited: Instant::now(),
        saved: Instant::now(),
        closing: false,
    };
    room.begin(replay);
    room.post_status();
    let thread = std::thread::Builder::new().name("quarrel-match".into());
    Ok((door, thread.spawn(move || room.run(inbox))?))
}

impl Room {
    fn run(mut self, inbox: Receiver<Errand>) {
        let _span = tracing::info_span!("match", name = self.door.name).entered();
        self.watch_files();
        let played = catch_unwind(AssertUnwindSafe(|| {
            while !self.closing {
                self.pass(&inbox);
            }
            self.save_characters();
            self.game.stop_recording();
        }));
        if played.is_err() {
            tracing::error!("a bug in Quarrel has ended the match");
            self.hub.metrics.failures.inc();
        }
        if self.spec.once && self.round.ended.is_none() {
            self.hub.conclude(Err(Problem::refused("the match was stopped before its end")));
        }
        self.hub.forget(&self.door);
        self.clients.values().for_each(|client| client.outbox.send(&Door::closed().to_json()));
        let scribes = std::mem::take(&mut self.scribes);
        drop((self, inbox));
        scribes.into_iter().for_each(|scribe| _ = scribe.join());
    }

    /// Waits for whatever comes next, and does it.
    fn pass(&mut self, inbox: &Receiver<Errand>) {
        let until_tick = self.due().map(|due| due.saturating_duration_since(Instant::now()));
        let first = inbox.recv_timeout(until_tick.map_or(GLANCE, |wait| wait.min(GLANCE)));
        for errand in first.into_iter().chain(inbox.try_iter()).take(ERRANDS_AT_ONCE) {
            errand(self);
        }
        self.take_saved_files();
        self.mark_pending();
        if self.due().is_some_and(|due| due <= Instant::now()) && !self.closing {
            self.tick();
        }
        self.send_frames(None);
        self.post_status();
        self.keep_house();
    }

    fn tick(&mut self) {
        let started = Instant::now();
        if let Some(late) = self.wind_clock(started) {
            self.hub.metrics.lateness_seconds.observe(late.as_secs_f64());
        }
        let events = self.game.step();
        if self.game.tick() == 1 {
            self.round.seats = serving::seats(&self.game);
        }
        self.taken.values_mut().for_each(Taken::next_tick);
        self.mark_played(&events);
        self.send_frames(Some(&events));
        self.observe_all();
        if let Some(error) = self.game.take_recording_error() {
            tracing::error!(%error);
        }
        self.hub.metrics.ticks.inc();
        self.hub.metrics.tick_seconds.observe(started.elapsed().as_secs_f64());
        if let Some(ended) = events.iter().rfind(|event| event.name() == "ended") {
            self.end(ended.to_string());
        }
    }

    /// Starts a round with the match that is in `game`.
    fn begin(&mut self, replay: Option<(Tape, u32)>) {
        let (number, is_replay) = (self.round.number + 1, replay.is_some());
        let (tape, first_tick) = replay.unwrap_or_else(|| (Tape::default(), self.game.tick()));
        let (seats, ended) = (serving::seats(&self.game), is_replay.then(Instant::now));
        let marks = if is_replay { Marks::of(&tape) } else { Marks::default() };
        self.round = Round { number, tape, first_tick, is_replay, seats, marks, ended };
        self.clock.restart();
        if !is_replay {
            self.record();
        }
        let (name, scenario) = (&self.door.name, self.recipe.scenario());
        tracing::info!(name, scenario, content = self.game.content().hash(), "started");
    }

    fn record(&mut self) {
        let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let file = format!("{}-{since_1970}-{}.replay", self.door.name, self.round.number);
        let file = self.hub.config.record.as_ref().map(|folder| folder.join(file));
        match self.round.tape.writer(file) {
            Ok((writer, scribe)) => {
                self.game.record(writer);
                self.scribes.retain(|scribe| !scribe.is_finished());
                self.scribes.extend(scribe);
            }
            Err(error) => tracing::error!(%error, "cannot record"),
        }
    }

    fn end(&mut self, event: String) {
        tracing::info!(tick = self.game.tick(), winner = self.game.winner(), "ended");
        self.round.ended = Some(Instant::now());
        self.save_characters();
        let ended =
            json!({ "type": "ended", "tick": self.game.tick(), "winner": self.game.winner() });
        let players = self.clients.values().filter(|client| client.seat.is_some());
        players.for_each(|client| client.outbox.send(&ended));
        if self.spec.once {
            self.hub.conclude(Ok(event));
        }
    }

    fn keep_house(&mut self) {
        self.drop_stragglers();
        self.save_now_and_then();
        if !self.clients.is_empty() || self.round.ended.is_none() {
            self.visited = Instant::now();
        }
        let Some(ended) = self.round.ended else { return };
        let pause = self.spec.intermission_seconds.unwrap_or(INTERMISSION_SECONDS);
        if self.spec.rotation.is_empty() || self.spec.once {
            self.closing |= !self.spec.stays && self.visited.elapsed() > ABANDONED;
        } else if self.changes.is_empty()
            && ended + Duration::from_secs(pause.into()) <= Instant::now()
        {
            self.change(Change::Next, |room, result| {
                if result.is_err() {
                    room.round.ended = Some(Instant::now() + RETRY);
                }
            });
        }
    }

    fn is_over(&self) -> bool {
        self.round.ended.is_some()
    }

    fn in_progress(&self) -> Result<(), Problem> {
        if self.is_over() { Err(Problem::refused("the match has ended")) } else { Ok(()) }
    }
}
