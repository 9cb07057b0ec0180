//! Fitting what is on its way. Shots and areas take the new speed and size, and waits keep their
//! fraction.

use std::mem::{discriminant, take};

use quarrel_rules::{Ability, Adjusted, Delivery, Fixed, Id, Value};

use super::scale::{Fitter, number};
use crate::world::{Task, Timer, World};

impl Fitter<'_> {
    pub(super) fn deliveries(&mut self, new: &mut World) -> Result<(), String> {
        let old = self.old;
        for (was, now) in in_flight(old).zip(in_flight(new)) {
            if discriminant(&old.rules[was].delivery) != discriminant(&new.rules[now].delivery) {
                let name = new.rules.name(now);
                return Err(format!(
                    "`{name}` has a shot or an area in play, so its delivery cannot change type"
                ));
            }
        }
        self.projectiles(new);
        self.areas(new);
        self.homing(new);
        self.timers(new);
        Ok(())
    }

    fn projectiles(&self, new: &mut World) {
        let old = self.old;
        for (index, was) in old.state.projectiles.iter().enumerate() {
            let speed = |world: &World| {
                number(world, &world.state.projectiles[index].scope, Some(Adjusted::Speed), |a| {
                    match &a.delivery {
                        Delivery::Projectile(projectile) => Some(&projectile.speed),
                        _ => None,
                    }
                })
            };
            let changed = speed(new).filter(|&speed_now| speed(old) != Some(speed_now));
            new.state.projectiles[index].flight.speed =
                changed.unwrap_or(was.flight.speed).max(Fixed::ZERO);
        }
    }

    fn areas(&mut self, new: &mut World) {
        let old = self.old;
        for (index, was) in old.state.areas.iter().enumerate() {
            let both = |adjusted, of: fn(&quarrel_rules::Area) -> Option<&Value>| {
                let [before, after] = [old, &*new].map(|world| {
                    number(world, &world.state.areas[index].scope, adjusted, |ability| {
                        match &ability.delivery {
                            Delivery::Area(area) => of(area),
                            _ => None,
                        }
                    })
                });
                before.zip(after)
            };
            let radii = both(Some(Adjusted::Radius), |area| Some(&area.radius));
            let (fuses, intervals) =
                (both(None, |a| a.fuse.as_ref()), both(None, |a| a.interval.as_ref()));
            let durations = both(None, |area| area.duration.as_ref());
            let changed =
                |pair: Option<(Fixed, Fixed)>| pair.filter(|(a, b)| a != b).map(|(_, after)| after);
            let (area, key) =
                (&mut new.state.areas[index], |part| format!("area {} {part}", was.serial));
            area.radius = changed(radii).unwrap_or(was.radius).max(Fixed::ZERO);
            area.interval = changed(intervals).map(|ticks| ticks.count().max(1)).or(was.interval);
            let waits = if was.struck { intervals } else { fuses };
            area.strikes_on =
                was.strikes_on.map(|tick| self.deadline(|| key("strike"), tick, waits));
            area.until = match (was.struck, area.strikes_on.zip(was.strikes_on)) {
                (false, Some((first, first_was))) => {
                    let lasts = changed(durations).map(|ticks| ticks.count().saturating_sub(1));
                    first.saturating_add(lasts.unwrap_or(was.until.saturating_sub(first_was)))
                }
                _ => self.deadline(|| key("end"), was.until, durations),
            };
        }
    }

    fn homing(&mut self, new: &mut World) {
        let old = self.old;
        for (((lands, serial), shot), was) in
            take(&mut new.state.homing).into_iter().zip(old.state.homing.values())
        {
            let [before, after] = [(old, was), (&*new, &shot)].map(|(world, shot)| {
                number(world, &shot.scope, None, |ability| match &ability.delivery {
                    Delivery::Homing(homing) => Some(&homing.delay),
                    _ => None,
                })
            });
            let lands = self.deadline(|| format!("shot {serial}"), lands, before.zip(after));
            new.state.homing.insert((lands, serial), shot);
        }
    }

    /// A script's timer keeps its tick, since a script chose its length.
    fn timers(&mut self, new: &mut World) {
        let old = self.old;
        let delay = |world: &World, timer: &Timer| match timer.task {
            Task::Effect(id) => world.peek(world.rules.effect(id).delay.as_ref()?, &timer.scope),
            Task::Script { .. } => None,
        };
        for (((due, serial), timer), was) in
            take(&mut new.state.timers).into_iter().zip(old.state.timers.values())
        {
            let delays = delay(old, was).zip(delay(new, &timer));
            let due = self.deadline(|| format!("timer {serial}"), due, delays);
            new.state.timers.insert((due, serial), timer);
        }
    }
}

/// The ability behind each shot and area.
fn in_flight(world: &World) -> impl Iterator<Item = Id<Ability>> + '_ {
    let state = &world.state;
    let scopes = (state.projectiles.iter().map(|shot| &shot.scope))
        .chain(state.homing.values().map(|shot| &shot.scope))
        .chain(state.areas.iter().map(|area| &area.scope));
    scopes.filter_map(|scope| scope.cause.ability)
}
