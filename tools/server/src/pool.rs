//! The threads that matches take turns on.
//!
//! Most turns take a fraction of a millisecond, and are quickest one after another on one thread.
//! But any turn may take seconds. So a timekeeper watches the queue, and calls on another thread
//! whenever it is held up.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::STACK_BYTES;

/// Alarms that are set on this beat go off together.
pub const BEAT: Duration = Duration::from_millis(10);
/// A thread whose turn has taken this long is no longer counted on.
const LONG_TURN: Duration = Duration::from_millis(3);
/// A thread that has had nothing to do for this long ends.
const LONGEST_REST: Duration = Duration::from_secs(10);

pub type TaskId = u64;

pub trait Task: Send {
    /// Does what is due. Returns itself and when to be woken at the latest, unless it is over.
    fn take_turn(self: Box<Self>) -> Option<(Box<dyn Task>, Instant)>;
}

pub struct Pool {
    state: Mutex<State>,
    /// For the timekeeper.
    changed: Condvar,
    emptied: Condvar,
    first_beat: Instant,
    cores: usize,
}

#[derive(Default)]
struct State {
    tasks: HashMap<TaskId, Entry>,
    last_id: TaskId,
    alarms: BTreeSet<(Instant, TaskId)>,
    /// Those that wait for a thread, and since when there have been any.
    queue: VecDeque<TaskId>,
    waiting_since: Option<Instant>,
    /// The turns in progress, each with its start.
    turns: Vec<(TaskId, Instant)>,
    /// The last has rested least.
    resting: Vec<Thread>,
    /// A thread has been called on, and has yet to look at the queue.
    is_calling: bool,
    /// When the timekeeper looks next. `None` while there is none.
    next_look: Option<Instant>,
}

enum Entry {
    Asleep { task: Box<dyn Task>, alarm: Instant },
    Queued(Box<dyn Task>),
    Running { is_woken: bool },
}

impl Pool {
    pub fn new() -> Arc<Self> {
        let (state, changed, emptied) = Default::default();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Arc::new(Self { state, changed, emptied, first_beat: Instant::now(), cores })
    }

    /// The id for a task that is about to be [started](Self::start).
    pub fn new_id(&self) -> TaskId {
        let mut state = self.lock();
        state.last_id += 1;
        state.last_id
    }

    /// Gives a task its first turn.
    pub fn start(self: &Arc<Self>, id: TaskId, task: Box<dyn Task>) -> io::Result<()> {
        let (mut state, now) = (self.lock(), Instant::now());
        if state.next_look.is_none() {
            let pool = self.clone();
            thread::Builder::new().name("quarrel-clock".into()).spawn(move || pool.keep_time())?;
            state.next_look = Some(now);
        }
        state.enqueue(id, task, now);
        self.see_to_queue(&mut state, now);
        Ok(())
    }

    /// Gives a task a turn that begins after this call, unless it is over.
    pub fn wake(self: &Arc<Self>, id: TaskId) {
        let (mut state, now) = (self.lock(), Instant::now());
        state.wake(id, now);
        self.see_to_queue(&mut state, now);
    }

    /// The first beat that is not before `time`.
    pub fn beat_from(&self, time: Instant) -> Instant {
        let past = time.saturating_duration_since(self.first_beat).as_nanos() % BEAT.as_nanos();
        if past == 0 { time } else { time + BEAT - Duration::from_nanos(past as u64) }
    }

    pub fn wait_until_empty(&self) {
        drop(self.emptied.wait_while(self.lock(), |state| !state.tasks.is_empty()));
    }

    /// Calls on a thread if the queue needs one, and has the timekeeper look again soon.
    fn see_to_queue(self: &Arc<Self>, state: &mut State, now: Instant) {
        let Some(waiting_since) = state.waiting_since else { return };
        let quick = state.turns.iter().filter(|(_, start)| *start + LONG_TURN > now).count();
        let is_held_up = quick == 0 || quick < self.cores && waiting_since + BEAT <= now;
        if is_held_up && !state.is_calling {
            state.is_calling = self.call_thread(state);
        }
        // A thread that is on its way sees to the rest of the queue itself.
        if !state.is_calling {
            self.look_by(state, now + LONG_TURN);
        }
    }

    fn call_thread(self: &Arc<Self>, state: &mut State) -> bool {
        if let Some(thread) = state.resting.pop() {
            thread.unpark();
            return true;
        }
        let (pool, thread) = (self.clone(), thread::Builder::new().name("quarrel-match".into()));
        let started = thread.stack_size(STACK_BYTES).spawn(move || pool.work());
        started.inspect_err(|error| tracing::debug!(%error, "cannot start a thread")).is_ok()
    }

    fn look_by(&self, state: &mut State, time: Instant) {
        if state.next_look.is_some_and(|next| next > time) {
            state.next_look = Some(time);
            self.changed.notify_one();
        }
    }

    fn keep_time(self: Arc<Self>) {
        let mut state = self.lock();
        while !state.tasks.is_empty() {
            let now = Instant::now();
            while let Some(&(_, id)) = state.alarms.first().filter(|(alarm, _)| *alarm <= now) {
                state.wake(id, now);
            }
            let alarm = state.alarms.first().map_or(now + LONGEST_REST, |&(alarm, _)| alarm);
            let next = if state.queue.is_empty() { alarm } else { alarm.min(now + LONG_TURN) };
            state.next_look = Some(next);
            self.see_to_queue(&mut state, now);
            let waited = self.changed.wait_timeout(state, next - now);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        state.next_look = None;
    }

    fn work(self: Arc<Self>) {
        let (mut state, own) = (self.lock(), thread::current());
        loop {
            state.is_calling = false;
            while let Some((id, task)) = state.begin_turn() {
                self.see_to_queue(&mut state, Instant::now());
                drop(state);
                let rest = task.take_turn();
                state = self.lock();
                self.end_turn(&mut state, id, rest);
            }
            let until = Instant::now() + LONGEST_REST;
            state.resting.push(own.clone());
            while let Some(place) = state.resting.iter().rposition(|it| it.id() == own.id()) {
                if state.tasks.is_empty() || until <= Instant::now() {
                    state.resting.remove(place);
                    return;
                }
                drop(state);
                thread::park_timeout(until.saturating_duration_since(Instant::now()));
                state = self.lock();
            }
        }
    }

    fn end_turn(&self, state: &mut State, id: TaskId, rest: Option<(Box<dyn Task>, Instant)>) {
        state.turns.retain(|&(other, _)| other != id);
        let is_woken = matches!(state.tasks.remove(&id), Some(Entry::Running { is_woken: true }));
        let now = Instant::now();
        match rest {
            Some((task, alarm)) if is_woken || alarm <= now => state.enqueue(id, task, now),
            Some((task, alarm)) => {
                state.tasks.insert(id, Entry::Asleep { task, alarm });
                state.alarms.insert((alarm, id));
                self.look_by(state, alarm);
            }
            None if state.tasks.is_empty() => {
                state.resting.iter().for_each(Thread::unpark);
                self.changed.notify_one();
                self.emptied.notify_all();
            }
            None => {}
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn enqueue(&mut self, id: TaskId, task: Box<dyn Task>, now: Instant) {
        self.tasks.insert(id, Entry::Queued(task));
        self.queue.push_back(id);
        self.waiting_since.get_or_insert(now);
    }

    fn wake(&mut self, id: TaskId, now: Instant) {
        match self.tasks.remove(&id) {
            Some(Entry::Asleep { task, alarm }) => {
                self.alarms.remove(&(alarm, id));
                self.enqueue(id, task, now);
            }
            Some(Entry::Running { .. }) => {
                _ = self.tasks.insert(id, Entry::Running { is_woken: true })
            }
            Some(queued) => _ = self.tasks.insert(id, queued),
            None => {}
        }
    }

    fn begin_turn(&mut self) -> Option<(TaskId, Box<dyn Task>)> {
        let id = self.queue.pop_front()?;
        self.waiting_since.take_if(|_| self.queue.is_empty());
        let Some(Entry::Queued(task)) = self.tasks.insert(id, Entry::Running { is_woken: false })
        else {
            unreachable!("only a queued task is in the queue");
        };
        self.turns.push((id, Instant::now()));
        Some((id, task))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::mpsc::channel;

    use super::*;

    const NEVER: Duration = Duration::from_secs(3600);

    /// It sleeps for as long as its closure says, or ends.
    struct Turns<F>(F);

    impl<F: FnMut() -> Option<Duration> + Send + 'static> Task for Turns<F> {
        fn take_turn(mut self: Box<Self>) -> Option<(Box<dyn Task>, Instant)> {
            let alarm = Instant::now() + self.0()?;
            Some((self, alarm))
        }
    }

    fn start(pool: &Arc<Pool>, turn: impl FnMut() -> Option<Duration> + Send + 'static) -> TaskId {
        let id = pool.new_id();
        pool.start(id, Box::new(Turns(turn))).unwrap();
        id
    }

    #[test]
    fn turns_that_do_not_end_hold_up_no_other() {
        let pool = Pool::new();
        let count = pool.cores + 3;
        let all_begun = Arc::new(Barrier::new(count));
        let (done, finished) = channel();
        for _ in 0..count {
            let (all_begun, done, mut has_slept) = (all_begun.clone(), done.clone(), false);
            start(&pool, move || {
                if !std::mem::replace(&mut has_slept, true) {
                    return Some(BEAT);
                }
                all_begun.wait();
                done.send(()).ok().and(None)
            });
        }
        pool.wait_until_empty();
        assert_eq!(finished.try_iter().count(), count);
    }

    #[test]
    fn a_task_that_is_woken_during_its_turn_or_its_sleep_gets_one_more() {
        let pool = Pool::new();
        // The second time, the timekeeper has had cause to end.
        for _ in 0..2 {
            let ((begun, beginnings), (answer, answers)) = (channel(), channel());
            let id = start(&pool, move || begun.send(()).ok().and(answers.recv().unwrap()));
            beginnings.recv().unwrap();
            pool.wake(id);
            pool.wake(id);
            answer.send(Some(NEVER)).unwrap();
            beginnings.recv().unwrap();
            answer.send(Some(NEVER)).unwrap();
            while pool.lock().alarms.is_empty() {
                thread::yield_now();
            }
            pool.wake(id);
            answer.send(None).unwrap();
            pool.wait_until_empty();
            assert_eq!(beginnings.try_iter().count(), 1);
        }
    }
}
