//! When statuses start, pulse and end.

use crate::turns;
use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Id, Phase, Rules, Stage, Ticks, UnitHook};

use super::{ActiveStatus, activate, context_of, end, stands_behind, status_mut};
use crate::ability::numbers;
use crate::events::StatusEnd;
use crate::scripts::hooks;
use crate::tick::{lineup, phase_runs};
use crate::units::Grantor;
use crate::{Tick, UnitId, World, effects};

/// A moment in the life of a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    Start,
    Interval,
    End,
}

impl Moment {
    fn of(self, status: &ActiveStatus) -> Option<Ticks> {
        match self {
            Self::Start => (!status.active).then_some(status.from),
            Self::Interval => {
                status.pulse.filter(|&due| status.until.is_none_or(|last| due <= last))
            }
            Self::End => status.until,
        }
    }
}

/// Indexes of every unit's statuses. An entry that no longer holds is harmless.
#[derive(Clone, Debug, Default)]
pub(crate) struct StatusSchedule {
    /// When each status, by its bearer and serial number, next needs looking at.
    due: BTreeSet<(Moment, Ticks, UnitId, u64)>,
    /// Each giver of a status that ends with it, and the bearer.
    bonds: BTreeSet<(UnitId, UnitId)>,
    /// The last tick on which the pulses have had their stage.
    pulsed_on: Option<Ticks>,
    /// How many statuses the living have.
    pub count: usize,
}

impl StatusSchedule {
    /// Enters a status that is new or has changed.
    pub(super) fn note(&mut self, rules: &Rules, bearer: UnitId, status: &ActiveStatus) {
        for moment in [Moment::Start, Moment::Interval, Moment::End] {
            if let Some(tick) = moment.of(status).and_then(turns::as_tick) {
                self.due.insert((moment, tick, bearer, status.serial));
            }
        }
        if let Some(giver) = status.cause.source.filter(|_| rules[status.status].ends_with_giver) {
            self.bonds.insert((giver, bearer));
        }
    }

    /// Takes out the units that may bear a status which ends with this giver.
    pub(super) fn take_bonds(&mut self, giver: UnitId) -> Vec<UnitId> {
        if self.bonds.is_empty() {
            return Vec::new();
        }
        let all = (giver, UnitId::new(0))..=(giver, UnitId::LAST);
        self.bonds.extract_if(all, |_| true).map(|(_, bearer)| bearer).collect()
    }
}

/// Builds the indexes afresh.
pub(crate) fn reschedule(world: &mut World) {
    world.statuses = StatusSchedule::default();
    for id in world.units.in_match() {
        for status in world.units[id].extras().statuses.iter() {
            world.statuses.note(&world.rules, id, status);
            world.statuses.count += 1;
        }
    }
}

/// Starts the statuses that have waited for this tick.
#[inline]
pub(crate) fn start_due(tick: &mut Tick<'_>) {
    run_due(tick, Moment::Start);
}

/// Runs the pulses that are due. A status that they give waits for the next call.
#[inline]
pub(crate) fn pulse_due(tick: &mut Tick<'_>) {
    tick.world.statuses.pulsed_on = Some(tick.world.tick());
    run_due(tick, Moment::Interval);
}

/// Ends the statuses whose last tick this is. First, those given since the pulses have theirs.
#[inline]
pub(crate) fn expire_due(tick: &mut Tick<'_>) {
    if tick.world.statuses.pulsed_on == Some(tick.world.tick()) {
        run_due(tick, Moment::Interval);
    }
    run_due(tick, Moment::End);
}

/// The statuses of a unit that have a wait which counts turns.
fn counting_turns(world: &World, id: UnitId, wait: fn(&ActiveStatus) -> Option<Ticks>) -> Vec<u64> {
    let statuses = world[id].extras().statuses.iter();
    statuses
        .filter(|it| wait(it).and_then(turns::turns_left).is_some())
        .map(|it| it.serial)
        .collect()
}

/// Takes a turn off each of a unit's intervals that counts them, and runs the pulses that are then due.
pub(crate) fn start_turn(tick: &mut Tick<'_>, id: UnitId) {
    let now = tick.world.tick();
    for serial in counting_turns(tick.world, id, |status| status.pulse) {
        let due = status_mut(&mut tick.world.units, id, serial).and_then(|it| it.pulse.as_mut());
        if due.is_some_and(|due| turns::count_down(due, now)) {
            pulse(tick, id, serial, now);
        }
    }
}

/// Takes a turn off each of a unit's durations that counts them. Returns the statuses that have had their last.
pub(crate) fn count_turn(world: &mut World, id: UnitId) -> Vec<u64> {
    let (now, mut serials) = (world.tick(), counting_turns(world, id, |status| status.until));
    serials.retain(|&serial| {
        let last = status_mut(&mut world.units, id, serial).and_then(|it| it.until.as_mut());
        last.is_some_and(|last| turns::count_down(last, now))
    });
    serials
}

/// Ends those statuses, unless they have been prolonged since.
pub(crate) fn end_turn(tick: &mut Tick<'_>, id: UnitId, mut serials: Vec<u64>) {
    serials.retain(|&serial| is_due(tick.world, Moment::End, id, serial));
    if !serials.is_empty() {
        end(tick, id, &serials, StatusEnd::Expired);
    }
}

/// Runs this tick's pulse of what an area or a channel has given a unit, as that runs out.
pub(crate) fn pulse_tied_to(tick: &mut Tick<'_>, id: UnitId, serial: u64) {
    let tied = tick.world[id].extras().statuses.tied_to(serial).map(|status| status.serial);
    for serial in Vec::from_iter(tied) {
        pulse_before_ending(tick, id, serial);
    }
}

#[inline]
fn run_due(tick: &mut Tick<'_>, moment: Moment) {
    if !tick.world.statuses.due.is_empty() {
        run_each_due(tick, moment);
    }
}

fn is_due(world: &World, moment: Moment, id: UnitId, serial: u64) -> bool {
    let status = world[id].extras().statuses.get(serial);
    status.and_then(|status| moment.of(status)).is_some_and(|due| due <= world.tick())
}

/// Takes the bearers one at a time, and each one's statuses from the oldest.
fn run_each_due(tick: &mut Tick<'_>, moment: Moment) {
    let now = tick.world.tick();
    let all = (moment, 0, UnitId::new(0), 0)..=(moment, now, UnitId::LAST, u64::MAX);
    let mut by_unit: BTreeMap<UnitId, Vec<u64>> = BTreeMap::new();
    for (.., id, serial) in Vec::from_iter(tick.world.statuses.due.extract_if(all, |_| true)) {
        if is_due(tick.world, moment, id, serial) {
            by_unit.entry(id).or_default().push(serial);
        }
    }
    let stage = if moment == Moment::End { Stage::Expiry } else { Stage::Timers };
    let mut by_unit = Vec::from_iter(by_unit);
    lineup::sort(tick.world, stage, &mut by_unit, |(id, _)| *id);
    for (id, mut serials) in by_unit {
        serials.sort_unstable();
        serials.dedup();
        for &serial in &serials {
            // What went before may have ended or prolonged it.
            match moment {
                _ if !is_due(tick.world, moment, id, serial) => {}
                Moment::Start => activate(tick, id, serial),
                Moment::Interval => pulse_all_owed(tick, id, serial),
                Moment::End => pulse_before_ending(tick, id, serial),
            }
        }
        if moment == Moment::End {
            serials.retain(|&serial| is_due(tick.world, moment, id, serial));
            end(tick, id, &serials, StatusEnd::Expired);
        }
        tick.settle();
    }
}

/// A status that is about to end has its last pulse now, if it would have had one on this tick.
fn pulse_before_ending(tick: &mut Tick<'_>, id: UnitId, serial: u64) {
    let world = &*tick.world;
    let pulses = |&phase: &Id<Phase>| {
        world.rules[phase].stage == Some(Stage::Timers) && phase_runs(world, phase)
    };
    if is_due(world, Moment::Interval, id, serial) && world.rules.schedule.iter().any(pulses) {
        pulse_all_owed(tick, id, serial);
    }
}

/// A status that was given too late in the last tick for its first pulse has that one as well.
fn pulse_all_owed(tick: &mut Tick<'_>, id: UnitId, serial: u64) {
    let (now, status) = (tick.world.tick(), tick.world[id].extras().statuses.get(serial));
    let missed = status.and_then(|status| status.pulse.filter(|&due| due == status.from));
    if let Some(missed) = missed.filter(|&due| due.saturating_add(1) == now) {
        pulse(tick, id, serial, missed);
    }
    if is_due(tick.world, Moment::Interval, id, serial) {
        pulse(tick, id, serial, now);
    }
}

/// Runs one pulse, and counts the wait for the next from the tick `of`.
fn pulse(tick: &mut Tick<'_>, id: UnitId, serial: u64, of: Ticks) {
    let Some(status) = tick.world[id].extras().statuses.get(serial) else { return };
    let (kind, mut context) = (status.status, context_of(tick.world, id, status));
    let (def, is_echo) = (&tick.rules[kind], stands_behind(tick.world, id, status));
    context.cause.depth = 0;
    let wait = def.interval.as_ref().and_then(|interval| numbers::time(tick, interval, &context));
    let next = wait
        .map(|wait| wait.in_turns(tick.world).unwrap_or(of.saturating_add(wait.count().max(1))));
    let Some(status) = status_mut(&mut tick.world.units, id, serial) else { return };
    status.pulse = next;
    if let Some(next) = next.and_then(turns::as_tick) {
        tick.world.statuses.due.insert((Moment::Interval, next, id, serial));
    }
    if !def.grants.about.disabled && !is_echo {
        effects::run_all(tick, &def.effects, &context);
        let grantor = Grantor::Status(kind, serial);
        hooks::of_grantor(tick, id, grantor, UnitHook::Interval, &context.cause, &[]);
    }
}
