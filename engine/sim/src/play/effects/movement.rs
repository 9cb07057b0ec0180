//! Steps, pushes and teleports, one at a time or all at once.

use quarrel_space::Vec2;
use std::collections::BTreeMap;

use quarrel_rules::{Effect, Fixed, Id, Outcome, Tags, UnitHook};
use quarrel_space::{Dir, Point};

use crate::event::fields;
use crate::play::Play;
use crate::play::hooks::News;
use crate::{Cause, EventKind, Report, Scope, UnitId};

/// A step in a `together` phase, waiting to be taken with the others.
#[derive(Clone)]
pub(in crate::play) struct Stride {
    unit: UnitId,
    dir: Dir,
    /// Cells still to go. 0 once it has stopped.
    left: u32,
    report: Report,
    sequel: (Id<Effect>, Scope),
}

impl Stride {
    pub fn new(unit: UnitId, dir: Dir, distance: u32, sequel: (Id<Effect>, Scope)) -> Self {
        Self { unit, dir, left: distance, report: Report::DONE, sequel }
    }

    fn stop(&mut self, outcome: Outcome, other: Option<UnitId>) {
        (self.left, self.report) = (0, Report { outcome, other, ..self.report });
    }
}

impl Play<'_> {
    #[inline(always)]
    pub(super) fn teleport(&mut self, id: UnitId, to: Point, cause: &Cause) -> Report {
        if self.world.has_room(id, to) { self.put(id, to, cause) } else { Report::FAILED }
    }

    /// Teleports a unit to a place that has room for it.
    #[inline(always)]
    pub(in crate::play) fn put(&mut self, id: UnitId, to: Point, cause: &Cause) -> Report {
        let from = self.world[id].at;
        if from != to {
            self.world.lift(id);
            self.world.set_down_at(id, to);
            self.arrived(id, from, "teleport", cause);
            if self.world.has_loose_units() {
                self.touch(id, to, cause);
            }
        }
        Report::DONE
    }

    pub(super) fn push(&mut self, id: UnitId, dir: Dir, distance: u32, cause: &Cause) -> Report {
        match self.resist(id, distance.into(), cause) {
            Some(distance) => self.slide(id, (dir, distance.count()), "push", cause),
            None => Report::FAILED,
        }
    }

    /// How far a push moves a unit, after its immunities and hooks.
    fn resist(&mut self, id: UnitId, distance: Fixed, cause: &Cause) -> Option<Fixed> {
        if self.world[id].profile.immune.has_any(&self.world.tags_of(cause, &Tags::default())) {
            return None;
        }
        let distance = self.amend(id, UnitHook::BeforePush, News::to(id, cause, Some(distance)));
        distance.filter(|_| self.world[id].alive).map(|distance| distance.max(Fixed::ZERO))
    }

    /// A step or a push on the plane.
    pub(super) fn shove(&mut self, id: UnitId, by: Vec2, push: bool, cause: &Cause) -> Report {
        let length = Fixed::from_f64(by.length()).unwrap_or_default();
        let Some(length) = (if push { self.resist(id, length, cause) } else { Some(length) })
        else {
            return Report::FAILED;
        };
        let (to, report) =
            self.world.shove(id, by.unit().unwrap_or_default() * length.to_f64(), |_| true);
        let reason = if push { "push" } else { "step" };
        self.glide_to(id, to, reason, cause);
        self.report_stop(id, to, report, reason);
        report
    }

    /// Moves a body to a place on the plane that it has been found to reach.
    pub(in crate::play) fn glide_to(&mut self, id: UnitId, to: Point, reason: &str, cause: &Cause) {
        let from = self.world[id].at;
        if from != to {
            self.world.lift(id);
            self.world.set_down_at(id, to);
            let brushed =
                if self.rules.has_touch_hooks { self.world.brushed(id, from) } else { Vec::new() };
            self.arrived(id, from, reason, cause);
            self.tell_touched(id, brushed, cause);
        }
    }

    fn report_stop(&mut self, id: UnitId, at: Point, report: Report, reason: &str) {
        if report.outcome != Outcome::Done {
            self.emit(EventKind::Stopped, Some(id), |_| {
                fields![
                    "unit" = id,
                    "at" = at,
                    "reason" = reason,
                    "by" = report.outcome.name(),
                    "other" = report.other
                ]
            });
        }
    }

    pub(in crate::play) fn slide(
        &mut self,
        id: UnitId,
        (dir, distance): (Dir, u32),
        reason: &str,
        cause: &Cause,
    ) -> Report {
        let (from, (to, report)) = (self.world[id].at, self.world.slide(id, dir, distance));
        if from != to {
            self.world.lift(id);
            self.world.set_down_at(id, to);
        }
        self.slid(id, (from, dir), report, reason, cause);
        report
    }

    /// Tells of a move along a line that has been made.
    fn slid(
        &mut self,
        id: UnitId,
        (from, dir): (Point, Dir),
        report: Report,
        reason: &str,
        cause: &Cause,
    ) {
        let to = self.world[id].at;
        if report.amount > Fixed::ZERO {
            self.arrived(id, from, reason, cause);
        }
        self.report_stop(id, to, report, reason);
        if self.world.has_loose_units() {
            let topology = self.world.grid.topology();
            let cells = std::iter::successors(Some(from), |&at| topology.step(at, dir));
            cells
                .skip(1)
                .take(report.amount.count() as usize)
                .for_each(|cell| self.touch(id, cell, cause));
        }
    }

    #[inline(always)]
    fn arrived(&mut self, id: UnitId, from: Point, reason: &str, cause: &Cause) {
        let to = self.world[id].at;
        self.emit(EventKind::Moved, Some(id), |_| {
            fields!["unit" = id, "from" = from, "to" = to, "reason" = reason]
        });
        if self.world[id].profile.listens(UnitHook::Moved) {
            std::hint::cold_path();
            let distance = self.world.distance(self.rules.game.metric, from, to);
            let fields = [("from", from.into()), ("to", to.into()), ("reason", reason.into())];
            self.notify(
                id,
                UnitHook::Moved,
                News { fields: &fields, ..News::to(id, cause, Some(distance)) },
            );
        }
    }

    /// Tells the units that are not solid in a cell that another has entered it.
    fn touch(&mut self, id: UnitId, cell: Point, cause: &Cause) {
        self.tell_touched(id, self.world.loose_at(cell).collect(), cause);
    }

    fn tell_touched(&mut self, id: UnitId, others: Vec<UnitId>, cause: &Cause) {
        for other in others.into_iter().filter(|&other| other != id) {
            if self.world[id].alive && self.world[other].alive {
                self.notify(
                    other,
                    UnitHook::Touched,
                    News { source: Some(other), ..News::to(id, cause, None) },
                );
            }
        }
    }

    /// Takes the steps of a `together` phase, all at once and a cell at a time.
    pub(in crate::play) fn take_strides(&mut self) {
        // What follows one round of steps may be more steps, and a unit takes one in each round.
        while let Some(all) =
            self.strides.as_mut().map(std::mem::take).filter(|all| !all.is_empty())
        {
            let mut by_unit = BTreeMap::new();
            for stride in all.into_iter().filter(|stride| self.world[stride.unit].alive) {
                match by_unit.contains_key(&stride.unit) {
                    true => self.strides.iter_mut().for_each(|later| later.push(stride.clone())),
                    false => drop(by_unit.insert(stride.unit, stride)),
                }
            }
            let starts: Vec<_> = by_unit.keys().map(|&id| self.world[id].at).collect();
            while self.advance(&mut by_unit) {}
            for (Stride { unit, dir, report, sequel: (effect, scope), .. }, from) in
                by_unit.into_values().zip(starts)
            {
                self.budget.next_order();
                self.slid(unit, (from, dir), report, "step", &scope.cause);
                self.follow(self.rules.effect(effect), &scope, report);
            }
        }
    }

    /// Moves everyone who can go one cell further. Returns whether anyone did.
    fn advance(&mut self, strides: &mut BTreeMap<UnitId, Stride>) -> bool {
        let world = &mut *self.world;
        let mut wishes = BTreeMap::new();
        for stride in strides.values_mut().filter(|stride| stride.left > 0) {
            match world.walkable(stride.unit, world[stride.unit].at, stride.dir) {
                Some(next) => drop(wishes.insert(stride.unit, next)),
                None => stride.stop(Outcome::Wall, None),
            }
        }
        let mut claims: BTreeMap<Point, Vec<UnitId>> = BTreeMap::new();
        for (&id, &cell) in wishes.iter().filter(|(id, _)| world[**id].profile.solid) {
            claims.entry(cell).or_default().push(id);
        }
        let mut stopped = Vec::new();
        for (&cell, claimants) in &claims {
            for &id in claimants {
                // Following someone works if they really leave, but not changing places with them.
                let stays = |other: &UnitId| wishes.get(other).is_none_or(|&to| to == world[id].at);
                let rival = || claimants.iter().copied().find(|&other| other != id);
                stopped.extend(
                    world.occupant(cell).filter(stays).or_else(rival).map(|other| (id, other)),
                );
            }
        }
        while let Some((id, other)) = stopped.pop() {
            if wishes.remove(&id).is_some() {
                strides.entry(id).and_modify(|stride| stride.stop(Outcome::Unit, Some(other)));
                stopped.extend(
                    claims.get(&world[id].at).into_iter().flatten().map(|&behind| (behind, id)),
                );
            }
        }
        wishes.keys().for_each(|&id| world.lift(id));
        for (&id, &cell) in &wishes {
            world.set_down_at(id, cell);
            strides.entry(id).and_modify(|stride| {
                stride.left -= 1;
                stride.report.amount += Fixed::ONE;
            });
        }
        !wishes.is_empty()
    }
}
