//! Areas that have a say about the projectiles which enter them.

use quarrel_rules::{Delivery, DeliveryHook, Fixed, Position};
use quarrel_space::{Metric, Point};

use crate::play::Play;
use crate::world::{Course, Footprint, Leg, Projectile};
use crate::{Call, Plain, Scope, StateKey};

/// An area with a `before_shot` hook, as it stands while this tick's projectiles fly.
pub(super) struct Barrier<'a> {
    serial: u64,
    scope: Scope,
    shape: Footprint,
    def: &'a quarrel_rules::Area,
}

impl<'a> Play<'a> {
    pub(super) fn barriers(&self) -> Vec<Barrier<'a>> {
        let barriers = self.world.state.areas.iter().filter_map(|area| {
            let Delivery::Area(def) = &self.rules[area.scope.cause.ability?].delivery else {
                return None;
            };
            def.hooks.at(DeliveryHook::BeforeShot).next()?;
            let shape = self.world.footprint(def, area.scope.aim, area.radius);
            Some(Barrier { serial: area.serial, scope: area.scope.clone(), shape, def })
        });
        barriers.collect()
    }

    /// The first barrier that a shot enters on a stretch, and the last place before it. A shot
    /// leaves freely from one that its line began in.
    #[inline]
    pub(super) fn next_barrier<'b>(
        &self,
        barriers: &'b [Barrier<'a>],
        shot: &Projectile,
        stretch: (Point, Point),
    ) -> Option<(&'b Barrier<'a>, Point)> {
        let (world, origin) = (&*self.world, shot.flight.ray.origin());
        (barriers.iter())
            .filter_map(|barrier| Some((barrier, world.way_in(barrier.shape, stretch)?)))
            .filter(|(it, _)| !shot.met.contains(&it.serial) && !world.covers(it.shape, origin))
            .min_by_key(|(_, edge)| world.distance(Metric::Chebyshev, stretch.0, *edge))
    }

    /// Asks a barrier's hooks about a shot at its `edge`. Returns what cuts the flight short.
    pub(super) fn challenge(
        &mut self,
        barrier: &Barrier<'a>,
        edge: Point,
        shot: &mut Projectile,
    ) -> Option<Leg> {
        shot.met.push(barrier.serial);
        let (guard, names) = (barrier.scope.cause, &self.rules.names.tags);
        let tags = self.world.tags_of(&shot.scope.cause, &Default::default());
        let tags = tags.iter().map(|tag| (names[tag.index()].clone(), true.into()));
        let fields = [("tags", Plain::record(tags))];
        for function in barrier.def.hooks.at(DeliveryHook::BeforeShot) {
            let call = Call {
                state: Some(StateKey::Serial(barrier.serial)),
                other: shot.scope.cause.source,
                amount: Some(self.world.threat(&shot.scope)),
                from: Some(edge),
                fields: &fields,
                ..self.call_in(function, &barrier.scope)
            };
            let toward = match self.invoke(&call, guard) {
                None | Some(Plain::Nil | Plain::Bool(true)) => continue,
                Some(Plain::Bool(false)) => Ok(edge),
                Some(answer) => self.place_in(&answer),
            };
            match toward {
                Ok(toward) => return Some(self.turn_away(shot, (edge, toward), barrier)),
                Err(message) => self.misbehaved(&call, message),
            }
        }
        None
    }

    fn place_in(&self, answer: &Plain) -> Result<Point, String> {
        let number = |along| Fixed::from_f64(along).unwrap_or(Fixed::MAX);
        match *answer {
            Plain::Unit(id) => Ok(self.world[id].at),
            Plain::Position(x, y) => Position([x, y].map(number)).point(self.rules.game.space),
            _ => Err("`before_shot` must return nil, false, a unit or `{ x = 1, y = 2 }`".into()),
        }
    }

    /// Sends a shot from `edge` toward a place, or stops it there if that gives it no direction.
    fn turn_away(
        &mut self,
        shot: &mut Projectile,
        (edge, toward): (Point, Point),
        barrier: &Barrier<'a>,
    ) -> Leg {
        let line_to = |place| Course::new(self.rules.game.space, edge, place);
        let Some(course) = line_to(toward) else {
            // On a grid it is in the cell beyond the edge by now.
            if let Some(course) = line_to(shot.flight.ray.cell()) {
                shot.flight.turn(self.world, course);
            }
            return Leg::End("area");
        };
        shot.flight.turn(self.world, course);
        let (cause, guard) = (&mut shot.scope.cause, barrier.scope.cause);
        (cause.source, cause.team) = (guard.source, guard.team);
        Leg::Bounce
    }
}
