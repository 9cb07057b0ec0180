//! Shots that fly straight, and hit in every cell that they cross.

use quarrel_rules::{Ability, Delivery, DeliveryHook, Fixed, Value};
use quarrel_space::Point;

use super::Steering;
use super::barrier::Barrier;
use crate::event::fields;
use crate::play::Play;
use crate::world::{Course, Leg, Projectile};
use crate::{EventKind, Scope};

impl<'a> Play<'a> {
    pub(super) fn launch_projectile(
        &mut self,
        ability: &Ability,
        def: &quarrel_rules::Projectile,
        scope: &mut Scope,
    ) -> Option<()> {
        let speed = self.value(&def.speed, scope);
        let mut read = |value: &Option<Value>| self.value(value.as_ref()?, scope);
        let (range, bounces, pierce) = (read(&def.range), read(&def.bounces), read(&def.pierce));
        let flight = self.world.aim_flight(ability, scope, [speed, range, bounces])?;
        self.has_capacity("projectiles", self.world.state.projectiles.len(), &scope.cause)
            .then_some(())?;
        let (serial, cause) = (self.world.next_serial(), &scope.cause);
        self.emit(EventKind::Launched, cause.source, |world| {
            fields![
                "source" = cause.source,
                "ability" = world.cause_name(cause),
                "from" = scope.from,
                "to" = def.mount.is_none().then_some(scope.aim),
                "bearing" = world.bearing(scope.from, scope.aim),
                "id" = serial,
                "use" = cause.use_id,
            ]
        });
        let pierce = pierce.map_or(0, Fixed::count);
        let (struck, met) = (Vec::new(), Vec::new());
        let shot = match self.scratch.spent_shots.pop() {
            // Filled in place, which spares copying the scope twice more.
            Some(mut shot) => {
                (shot.serial, shot.flight, shot.pierce) = (serial, flight, pierce);
                (shot.struck, shot.met, shot.spent) = (struck, met, false);
                std::mem::swap(&mut shot.scope, scope);
                shot
            }
            None => {
                let scope = std::mem::take(scope);
                Box::new(Projectile { serial, scope, flight, pierce, struck, met, spent: false })
            }
        };
        self.world.state.projectiles.push(shot);
        Some(())
    }

    /// Flies every shot, those launched meanwhile included.
    #[inline(never)]
    pub(in crate::play) fn fly_projectiles(&mut self) {
        let (mut index, barriers) = (0, self.barriers());
        loop {
            let hit = match barriers.is_empty() && self.is_settled() {
                true => self.coast_from(&mut index),
                false => None,
            };
            let Some(shot) = self.world.state.projectiles.get(index) else { break };
            // It stays in the world as it is until it has flown, so that hooks see all of them.
            if let Some((ability, victim, at)) = hit {
                let mut scope = shot.scope.clone();
                (scope.from, scope.aim, scope.target) =
                    (shot.flight.ray.origin(), at, Some(victim));
                let chain = self.resume(&scope.cause, None);
                self.strike(ability, &scope);
                self.world.state.projectiles[index].spent = true;
                self.suspend(chain);
            } else {
                let mut shot = Projectile::clone(shot);
                let chain = self.resume(&shot.scope.cause, None);
                shot.spent = !self.fly(&mut shot, &barriers);
                *self.world.state.projectiles[index] = shot;
                self.suspend(chain);
            }
            index += 1;
        }
        let shots = &mut self.world.state.projectiles;
        let mut kept = 0;
        for index in 0..shots.len() {
            let flies_on = !shots[index].spent;
            shots.swap(kept, index);
            kept += usize::from(flies_on);
        }
        self.scratch.spent_shots.extend(shots.drain(kept..));
        self.world.state.flown = self.world.tick();
    }

    /// Flies one shot for a tick. Returns whether it goes on.
    fn fly(&mut self, shot: &mut Projectile, barriers: &[Barrier<'a>]) -> bool {
        let Some(ability) = shot.scope.cause.ability.map(|id| &self.rules[id]) else {
            return false;
        };
        let Delivery::Projectile(def) = &ability.delivery else { return false };
        let mut leg = Leg::Cell(shot.flight.ray.cell());
        if !def.hooks.is_empty() {
            match self.delivery_hook(
                (&def.hooks, DeliveryHook::Tick),
                shot.serial,
                &here(shot),
                &[],
            ) {
                Some(Steering::Toward(to)) => self.steer(shot, to),
                Some(Steering::Finish) => leg = Leg::End("script"),
                None => {}
            }
        }
        let mut last = shot.flight.ray.cell();
        while let Leg::Cell(cell) = leg {
            let stretch = (std::mem::replace(&mut last, cell), cell);
            let met = self.cross(stretch, shot, (ability, def), barriers);
            leg = met.unwrap_or_else(|| shot.flight.advance(self.world));
        }
        let (cause, at, id) = (shot.scope.cause, shot.flight.ray.cell(), shot.serial);
        let about = |world: &crate::World| {
            fields![
                "source" = cause.source,
                "ability" = world.cause_name(&cause),
                "at" = at,
                "id" = id
            ]
        };
        if leg == Leg::Bounce {
            shot.scope.cause.ricochet = true;
            shot.forget();
            self.emit_at(EventKind::Bounced, (cause.source, at), about);
        }
        let Leg::End(reason) = leg else { return true };
        self.emit_at(EventKind::Spent, (cause.source, at), |world| {
            [about(world), fields!["reason" = reason]].concat()
        });
        if !def.hooks.is_empty() {
            self.delivery_hook(
                (&def.hooks, DeliveryHook::Ended),
                id,
                &here(shot),
                &[("reason", reason.into())],
            );
        }
        false
    }

    /// Meets the areas and the units on one stretch, in order. Returns what cuts the flight short.
    #[inline]
    fn cross(
        &mut self,
        (mut from, to): (Point, Point),
        shot: &mut Projectile,
        fired: (&'a Ability, &quarrel_rules::Projectile),
        barriers: &[Barrier<'a>],
    ) -> Option<Leg> {
        while let Some((barrier, edge)) = self.next_barrier(barriers, shot, (from, to)) {
            if self.world.plane().is_some() && self.hit_in((from, edge), shot, fired) {
                return Some(Leg::End("hit"));
            }
            if let Some(leg) = self.challenge(barrier, edge, shot) {
                return Some(leg);
            }
            from = edge;
        }
        self.hit_in((from, to), shot, fired).then_some(Leg::End("hit"))
    }

    /// Hits whoever is in the cell that it has entered, or on the stretch that it has flown. Returns whether that stops the shot.
    fn hit_in(
        &mut self,
        stretch: (Point, Point),
        shot: &mut Projectile,
        (ability, def): (&'a Ability, &quarrel_rules::Projectile),
    ) -> bool {
        let world = &*self.world;
        let fresh = |id| {
            world.is_mark((&shot.scope, shot.flight.ray.origin(), &shot.struck), &def.hits, id)
        };
        for (victim, at) in world.met_by_shot(stretch, shot.pierce.saturating_add(1), fresh) {
            shot.flight.ray.stop_at(at);
            let mut scope = here(shot);
            scope.target = Some(victim);
            self.strike(ability, &scope);
            let Some(pierce) = shot.pierce.checked_sub(1) else { return true };
            shot.pierce = pierce;
            shot.struck.push(victim);
        }
        shot.flight.ray.stop_at(stretch.1);
        false
    }

    fn steer(&mut self, shot: &mut Projectile, to: Point) {
        let (grid, old) = (&self.world.grid, &shot.flight.ray);
        let Some(ray) =
            Course::new(grid.topology(), old.cell(), to).filter(|_| to != old.through())
        else {
            return;
        };
        let along = |ray: &Course| {
            let (from, to) = (ray.origin(), ray.through());
            (i64::from(to.x) - i64::from(from.x), i64::from(to.y) - i64::from(from.y))
        };
        let (before, after) = (along(old), along(&ray));
        if before.0 * after.0 + before.1 * after.1 < 0 {
            shot.forget();
        }
        shot.flight.turn(self.world, ray);
    }
}

/// The use, as it stands where its shot is.
#[inline(always)]
fn here(shot: &Projectile) -> Scope {
    Scope { from: shot.flight.ray.origin(), aim: shot.flight.ray.cell(), ..shot.scope.clone() }
}
