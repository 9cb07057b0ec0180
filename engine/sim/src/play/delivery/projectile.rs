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
        scope: Scope,
    ) -> Option<()> {
        let speed = self.value(&def.speed, &scope);
        let mut read = |value: &Option<Value>| self.value(value.as_ref()?, &scope);
        let (range, bounces, pierce) = (read(&def.range), read(&def.bounces), read(&def.pierce));
        let flight = self.world.aim_flight(ability, &scope, [speed, range, bounces])?;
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
        self.world.state.projectiles.push(Projectile {
            serial,
            scope,
            flight,
            pierce,
            struck: Vec::new(),
            met: Vec::new(),
            spent: false,
        });
        Some(())
    }

    /// Flies every shot, those launched meanwhile included.
    #[inline(never)]
    pub(in crate::play) fn fly_projectiles(&mut self) {
        let (mut index, mut any_spent, barriers) = (0, false, self.barriers());
        while index < self.world.state.projectiles.len() {
            if !(barriers.is_empty() && self.coast(index)) {
                // It stays in the world while a copy flies, so that its hooks see all of them.
                let mut shot = self.world.state.projectiles[index].clone();
                let chain = self.resume(&shot.scope.cause, None);
                shot.spent = !self.fly(&mut shot, &barriers);
                self.world.state.projectiles[index] = shot;
                self.suspend(chain);
            }
            any_spent |= self.world.state.projectiles[index].spent;
            index += 1;
        }
        if any_spent {
            self.world.state.projectiles.retain(|shot| !shot.spent);
        }
        self.world.state.flown = self.world.tick();
    }

    /// Flies a shot in place through a tick on which there is nothing to tell, or returns false.
    #[inline(always)]
    fn coast(&mut self, index: usize) -> bool {
        let (world, shot) = (&*self.world, &self.world.state.projectiles[index]);
        let def = match shot.scope.cause.ability.map(|id| &self.rules[id].delivery) {
            Some(Delivery::Projectile(def)) if def.hooks.is_empty() && self.is_settled() => def,
            _ => return false,
        };
        let mut flight = shot.flight;
        let meets = |stretch| world.meets_any(stretch, |id| world.is_mark(shot, &def.hits, id));
        let spent = match flight.coast(world, meets) {
            Some(Leg::Rest) => false,
            Some(Leg::End(_)) if !self.wanted.has(EventKind::Spent) => true,
            _ => return false,
        };
        let shot = &mut self.world.state.projectiles[index];
        (shot.flight, shot.spent) = (flight, spent);
        true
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
        let fresh = |id| world.is_mark(shot, &def.hits, id);
        for (victim, at) in world.met_by_shot(stretch, shot.pierce.saturating_add(1), fresh) {
            shot.flight.ray.stop_at(at);
            self.strike(ability, &Scope { target: Some(victim), ..here(shot) });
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
fn here(shot: &Projectile) -> Scope {
    Scope { from: shot.flight.ray.origin(), aim: shot.flight.ray.cell(), ..shot.scope.clone() }
}
