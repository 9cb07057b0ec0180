//! One match, or one series of them.
//!
//! A [`Room`] joins parts that each keep their own state. Its turn is here. Its other methods are in
//! `connections` (coming, going and seats), `requests` (clients' messages), `admin` (commands),
//! `reloading` and `editing` (changes of rules), `saving` (characters), `turns` (ending those),
//! `planning` (orders that it holds), `rematch` (the next match), and `reports` and `notices` (what it sends unasked).

mod admin;
mod change_queue;
mod clock;
mod editing;
mod faults;
mod frames;
mod gallery;
mod handle;
mod marks;
mod notices;
mod opening;
mod people;
mod reloading;
mod rematch;
mod reports;
mod requests;
mod round;
mod seed;
#[cfg(test)]
mod tests;
mod timeline;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use quarrel_host::internal::{
    AssetFile, NamedData, Seat, SharedContent, find_asset_files, named, pending_events,
};
use quarrel_host::{Content, Event, Match, Watcher};

use self::change_queue::ChangeQueue;
use self::clock::{Clock, Situation, Waiting};
use self::gallery::Gallery;
pub use self::handle::RoomHandle;
use self::handle::RoomJob;
use self::marks::Marks;
use self::notices::NoticeBoard;
pub use self::opening::Opening;
use self::people::clients::Clients;
use self::people::seats::Seats;
use self::round::Round;
use self::seed::Secrecy;
use crate::content_source::{Change, ContentSource};
use crate::hub::Hub;
use crate::net::{bot, link};
use crate::pool::Task;
use crate::protocol::ServerMessage;
use crate::shelf::Shelf;
use crate::workbench::Workbench;
use crate::{Mode, Problem, Spec};

/// How often an idle room looks for saved files, and for clients that have caught up.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A room that watches no files is not idle while it has a tick due within this time.
const BUSY_INTERVAL: Duration = Duration::from_millis(125);
/// However many jobs wait, a tick that is due comes after this many.
const JOBS_AT_ONCE: usize = 256;
const SAVE_INTERVAL: Duration = Duration::from_secs(5);
/// A rotation of which nothing loads is tried again after this long.
const RETRY: Duration = Duration::from_secs(5);
/// A match that was started over HTTP is dropped this long after it has ended and been left.
const ABANDONED: Duration = Duration::from_secs(600);

pub struct Room {
    hub: Arc<Hub>,
    handle: Arc<RoomHandle>,
    inbox: Receiver<RoomJob>,
    spec: Spec,
    source: ContentSource,
    /// `None` if the match would not outlast the server anyway.
    shelf: Option<Shelf>,
    game: Match,
    /// What its match began with, which other rooms may be playing too.
    shared: Option<Arc<SharedContent>>,
    secrecy: Secrecy,
    round: Round,
    marks: Marks,
    gallery: Gallery,
    notices: NoticeBoard,
    /// The content that last loaded. It is the match's own, unless that had ended by then.
    latest: Content,
    workbench: Workbench,
    clock: Clock,
    clients: Clients,
    seats: Seats,
    changes: ChangeQueue,
    watcher: Option<Watcher>,
    /// The threads that are writing replays.
    writers: Vec<JoinHandle<()>>,
    /// How far the rotation has come.
    rotated: u64,
    /// When it last had a client or a match in progress.
    used: Instant,
    /// When the characters were last saved.
    saved: Instant,
    /// When a restart that has been announced takes place.
    restart_at: Option<Instant>,
    closing: bool,
}

pub fn spawn(
    hub: Arc<Hub>,
    name: String,
    Opening { spec, source, game, shared, replay, shelf, secrecy }: Opening,
) -> Result<Arc<RoomHandle>, Problem> {
    for seat in spec.seats.iter().chain(spec.bots.keys()) {
        Seat::named(&game, seat)?;
    }
    let (handle, inbox) = RoomHandle::new(name, hub.pool.clone());
    let (handle, now) = (Arc::new(handle), Instant::now());
    for (seat, command) in &spec.bots {
        bot::start(&hub, &handle, seat, command)?;
    }
    let mut room = Room {
        hub: hub.clone(),
        inbox,
        handle: handle.clone(),
        marks: replay.as_ref().map(|replay| Marks::of(&replay.recording)).unwrap_or_default(),
        round: replay.map_or_else(|| Round::new(1, &game), Round::of_replay),
        notices: NoticeBoard::new(&game),
        latest: game.content().clone(),
        workbench: Workbench::default(),
        clock: Clock::new(&spec, now),
        gallery: Gallery::default(),
        clients: Clients::default(),
        seats: Seats::new(&game),
        changes: ChangeQueue::default(),
        spec,
        source,
        shelf,
        game,
        shared,
        secrecy,
        watcher: None,
        writers: Vec::new(),
        rotated: 0,
        used: now,
        saved: now,
        restart_at: None,
        closing: false,
    };
    room.begin_round();
    room.post_status();
    handle.send(Room::watch_files);
    hub.pool.start(handle.task, Box::new(room))?;
    Ok(handle)
}

impl Task for Room {
    fn take_turn(mut self: Box<Self>) -> Option<(Box<dyn Task>, Instant)> {
        let _span = tracing::info_span!("match", name = self.handle.name).entered();
        let played = catch_unwind(AssertUnwindSafe(|| {
            let loan = self.shared.as_ref().and_then(|shared| shared.lend_vm(&mut self.game));
            let alarm = self.do_what_is_due();
            loan.into_iter().for_each(|loan| loan.end(&mut self.game));
            if self.closing {
                self.game.stop_recording();
            }
            alarm
        }));
        match played {
            Ok(alarm) if !self.closing => return Some((self, alarm)),
            Ok(_) => {}
            Err(_) => {
                tracing::error!("a bug in Quarrel has ended the match");
                self.hub.metrics.failures.inc();
            }
        }
        // The pool must hear that the turn is over, whatever happens.
        _ = catch_unwind(AssertUnwindSafe(|| self.close()));
        None
    }
}

impl Room {
    fn close(mut self) {
        self.save_characters();
        if self.spec.once && !self.is_over() {
            self.hub.conclude(Err(Problem::refused("the match was stopped before its end")));
        }
        self.hub.forget(&self.handle);
        // Whoever hears that it has closed must find its characters free.
        self.seats.parties().for_each(|party| drop(std::mem::take(party)));
        let closed = RoomHandle::closed();
        self.clients.all().for_each(|client| client.outbox().say_goodbye(Some(&closed)));
        let writers = std::mem::take(&mut self.writers);
        drop(self);
        writers.into_iter().for_each(|writer| _ = writer.join());
    }

    /// Returns when there may be more to do, if no job comes sooner.
    fn do_what_is_due(&mut self) -> Instant {
        let mut jobs = 0;
        while jobs < JOBS_AT_ONCE
            && let Ok(job) = self.inbox.try_recv()
        {
            job(self);
            jobs += 1;
        }
        self.reload_saved_files();
        let marks = self.marks.add_pending(pending_events(&self.game));
        self.announce_marks(&marks);
        if self.game.awaits_orders() && !self.clock.is_paused() {
            self.hand_over_orders();
        }
        self.restart_if_due();
        if self.due().is_some_and(|due| due <= Instant::now()) && !self.closing {
            self.tick();
        }
        self.send_frames(None);
        self.post_notices();
        self.post_status();
        self.clean_up();
        if jobs == JOBS_AT_ONCE { Instant::now() } else { self.next_alarm() }
    }

    fn next_alarm(&mut self) -> Instant {
        let (due, now) = (self.due(), Instant::now());
        let poll = self.hub.pool.beat_from(now + POLL_INTERVAL);
        match due {
            Some(due) if self.watcher.is_none() && due <= now + BUSY_INTERVAL => due,
            _ => due.map_or(poll, |due| due.min(poll)),
        }
    }

    /// When the next tick is to be played, unless something happens first. `None` is never.
    fn due(&mut self) -> Option<Instant> {
        if self.is_over() {
            return None;
        }
        let is_first_tick = self.is_before_first_tick();
        if is_first_tick {
            self.seats.note_arrivals(&self.spec.seats, &self.game);
        }
        let lacks_viewer = self.spec.await_viewer && is_first_tick && self.clients.is_empty();
        let waiting = if lacks_viewer || !self.absent_seats().is_empty() {
            Waiting::Arrivals
        } else if !self.seats.undecided(self.mode(), &self.game).is_empty() {
            Waiting::Decisions
        } else {
            Waiting::Nothing
        };
        let situation = Situation {
            mode: self.mode(),
            ticks_per_second: self.game.content().ticks_per_second(),
            has_players: self.seats.any_taken(),
            is_first_tick,
            waiting,
        };
        self.clock.due(situation, Instant::now())
    }

    fn tick(&mut self) {
        let started = Instant::now();
        self.hand_over_orders();
        self.end_turn_if_done();
        if let Some(late) = self.clock.count_tick(started) {
            self.hub.metrics.lateness_seconds.observe(late.as_secs_f64());
        }
        self.clock.join_beat(self.game.content(), &self.hub.pool, started);
        let events = self.game.step();
        if !self.is_mid_turn() {
            self.clock.ask(started);
        }
        self.absorb_progress();
        self.seats.after_tick(self.mode(), &self.game);
        self.report_tick(&events);
        if let Some(error) = self.game.take_recording_error() {
            tracing::error!(%error);
        }
        let metrics = &self.hub.metrics;
        let faults = events.iter().filter(|it| matches!(named(it).data, NamedData::Fault { .. }));
        metrics.faults.inc_by(faults.count() as u64);
        metrics.ticks.inc();
        metrics.tick_seconds.observe(started.elapsed().as_secs_f64());
        let is_the_end = |event: &&Event| matches!(named(event).data, NamedData::Ended { .. });
        if let Some(ended) = events.iter().rfind(is_the_end) {
            self.end_round(ended);
        }
    }

    /// Replaces the match with a new one, for the same clients.
    fn next_round(&mut self, game: Match, source: ContentSource) {
        self.save_characters();
        self.game.stop_recording();
        self.round = Round::new(self.round.number() + 1, &game);
        (self.marks, self.seats) = (Marks::default(), Seats::new(&game));
        (self.notices, self.latest) = (NoticeBoard::new(&game), game.content().clone());
        self.workbench.begin_round();
        (self.game, self.source) = (game, source);
        self.secrecy = Secrecy::of(&self.spec);
        self.restart_at = None;
        self.clock.restart(Instant::now());
        self.begin_round();
        self.reseat_all();
    }

    pub fn asset(&self, hash: &str) -> Option<AssetFile> {
        self.gallery.get(hash)
    }

    /// Only a replay's files have to be looked for.
    fn update_gallery(&mut self) {
        self.gallery.show(find_asset_files(self.game.content(), &self.hub.built_ins.loader));
    }

    fn begin_round(&mut self) {
        self.update_gallery();
        let name = &self.handle.name;
        if !self.round.is_replay() {
            self.writers.retain(|writer| !writer.is_finished());
            match self.round.record(&mut self.game, name, self.hub.config.record.as_deref()) {
                Ok(writer) => self.writers.push(writer),
                Err(error) => tracing::error!(%error, "cannot record"),
            }
        }
        if let Some(store) = self.hub.characters.as_ref().filter(|_| !self.round.is_replay()) {
            store.learn(self.game.content());
        }
        let scenario = self.source.scenario();
        tracing::info!(name, scenario, content = self.game.content().hash(), "started");
    }

    fn end_round(&mut self, ended: &Event) {
        tracing::info!(tick = self.game.tick(), winner = self.game.winner(), "ended");
        self.round.end_at(Instant::now());
        self.save_characters();
        let message = ServerMessage::Ended { tick: self.game.tick(), winner: self.game.winner() };
        self.clients.seated().for_each(|client| client.outbox().send(&message));
        if self.spec.once {
            self.hub.conclude(Ok(ended.to_string()));
        }
    }

    /// Drops slow clients, saves characters, and moves on or closes once the match has ended.
    fn clean_up(&mut self) {
        while let Some(id) = self.clients.with_backlog_over(self.hub.config.limits.backlog_bytes) {
            self.dismiss(id, Some(link::too_slow()));
        }
        if self.saved.elapsed() >= SAVE_INTERVAL && !self.is_over() {
            self.save_characters();
        }
        if !self.clients.is_empty() || !self.is_over() {
            self.used = Instant::now();
        }
        if !self.is_over() {
            return;
        }
        if self.rotates_at().is_none() {
            self.closing |= !self.spec.stays && self.used.elapsed() > ABANDONED;
        } else if self.changes.is_empty() && self.rotates_at() <= Some(Instant::now()) {
            self.change(Change::Next, |room, result| {
                if result.is_err() {
                    room.round.end_at(Instant::now() + RETRY);
                }
            });
        }
    }

    fn mode(&self) -> Mode {
        self.clock.mode(self.game.content())
    }

    /// The seats that must still get a player before the first tick.
    fn absent_seats(&self) -> Vec<&String> {
        if !self.is_before_first_tick() {
            return Vec::new();
        }
        self.seats.absent(&self.spec.seats, &self.game)
    }

    fn is_before_first_tick(&self) -> bool {
        self.game.tick() == self.round.first_tick()
    }

    fn is_over(&self) -> bool {
        self.round.ended().is_some()
    }

    fn in_progress(&self) -> Result<(), Problem> {
        if self.is_over() { Err(Problem::refused("the match has ended")) } else { Ok(()) }
    }
}
