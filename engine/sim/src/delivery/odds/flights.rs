//! Whether a use would get to a unit.

use quarrel_rules::{Ability, Adjusted, Delivery, Filter, Fixed, Input, ReadAt, Value};
use quarrel_space::{Blocks, Point};

use super::{Odds, Seer};
use crate::ability::reach;
use crate::delivery::accuracy;
use crate::delivery::area::{self, Falloff};
use crate::delivery::projectile::{FlightNumbers, aim_flight, resting_place};
use crate::space::{Flight, FlightStep, Sides, Stretch};
use crate::{UnitId, UseContext};

/// A use as it stands at the two moments when its numbers may be read.
#[derive(Clone, Copy)]
pub(super) struct Moments<'a> {
    /// Unless all of them are read at impact.
    pub launch: Option<&'a UseContext>,
    pub impact: &'a UseContext,
}

impl<'a> Moments<'a> {
    pub fn at(impact: &'a UseContext) -> Self {
        Self { launch: None, impact }
    }

    /// The use as it is when the amount of one of the ability's own effects is read.
    pub fn for_amount(self, amount: &Value) -> &'a UseContext {
        self.launch
            .filter(|_| !matches!(amount.input(), Some(Input::TargetStat(_))))
            .unwrap_or(self.impact)
    }
}

/// Where a shot would go, past the units that the team knows of.
struct Track {
    flight: Flight,
    /// Whom it hits, and where.
    met: Vec<(UnitId, Point)>,
    stopper: Option<UnitId>,
}

impl Seer<'_> {
    /// What an aimed use would do to a unit, wherever it scatters to.
    pub(super) fn delivery(
        &self,
        ability: &Ability,
        context: &UseContext,
        victim: UnitId,
    ) -> Option<Odds> {
        let range =
            ability.delivery.scatter().map_or(Some(Fixed::ZERO), |it| self.usual(it, context))?;
        if range <= Fixed::ZERO {
            return self.arrival(ability, context, context, victim);
        }
        let (mut places, are_all) =
            self.world.space.scatter_places(self.world.rules.game.metric, context.aim, range);
        places.retain(|&place| accuracy::may_scatter_to(&ability.delivery, context, place));
        self.note_inexact(!are_all);
        let each = places.into_iter().map(|aim| {
            self.arrival(ability, context, &UseContext { aim, ..context.clone() }, victim)
        });
        Some(Odds::one_of(&each.collect::<Option<Vec<_>>>()?))
    }

    /// `launch` is the use as it was aimed, and `sent` as it has scattered.
    fn arrival(
        &self,
        ability: &Ability,
        launch: &UseContext,
        sent: &UseContext,
        victim: UnitId,
    ) -> Option<Odds> {
        self.spend(1)?;
        let (world, cause) = (self.world, &sent.cause);
        let early = (ability.read_at == ReadAt::Launch).then_some(launch);
        let at = |from, aim| UseContext { target: Some(victim), from, aim, ..sent.clone() };
        let optional = |value: &Option<Value>| {
            value.as_ref().map_or(Some(None), |it| self.usual(it, sent).map(Some))
        };
        match &ability.delivery {
            Delivery::Instant | Delivery::Homing(_) if sent.target == Some(victim) => {
                self.strike(ability, sent, Moments::at(sent), victim)
            }
            Delivery::Instant | Delivery::Homing(_) => {
                self.effects(&ability.effects, Moments::at(sent), None, victim)
            }
            Delivery::Area(def) => {
                // How often it strikes depends on whether its victim stays.
                self.note_inexact(!def.hooks.is_empty() || def.lingers());
                let radius =
                    self.adjusted(Adjusted::Radius, ability, sent, self.usual(&def.radius, sent)?)?;
                let mut centred = sent.clone();
                area::centre_cone(def, &mut centred);
                let shape = area::shape(world, def, &centred, radius.max(Fixed::ZERO));
                let is_covered = |cell| shape.covers_on(world.chart(self.side), cell);
                let place =
                    self.cover(victim).nearest(world, shape.metric, shape.centre, is_covered);
                let struck = self.cover(victim).part_at(place);
                let is_struck = shape.strikes(&world.space, Some(world.chart(self.side)), struck);
                if !is_struck || !self.is_mark(&def.hits, sent, victim) {
                    return Some(Odds::default());
                }
                let fallen_off =
                    Falloff::of(def, shape).map_or(0, |it| it.loss_at(&world.space, struck));
                let impact = UseContext { fallen_off, ..at(shape.centre, place) };
                self.strike(
                    ability,
                    &impact,
                    Moments { launch: early.filter(|_| def.lingers()), impact: &impact },
                    victim,
                )
            }
            Delivery::Ray(def) => {
                let numbers = FlightNumbers {
                    speed: Fixed::ZERO,
                    range: optional(&def.range)?,
                    bounces: None,
                };
                let track = self.track(
                    aim_flight(world, ability, sent, numbers)?,
                    sent,
                    &def.hits,
                    optional(&def.pierce)?,
                )?;
                self.shot(ability, early, &track, sent, victim)
            }
            Delivery::Projectile(def) => {
                self.note_inexact(!def.hooks.is_empty());
                let numbers = FlightNumbers {
                    speed: Fixed::ZERO,
                    range: optional(&def.range)?,
                    bounces: optional(&def.bounces)?,
                };
                let track = self.track(
                    aim_flight(world, ability, sent, numbers)?,
                    sent,
                    &def.hits,
                    optional(&def.pierce)?,
                )?;
                let odds = self.shot(ability, early, &track, sent, victim)?;
                if def.on_end.is_empty() {
                    return Some(odds);
                }
                let at_end = track.flight.course.at();
                let is_open = !world.chart(self.side).blocks(at_end, Blocks::Shots);
                let aim = if is_open { at_end } else { resting_place(&world.space, &track.flight) };
                let end = UseContext {
                    cause: *cause,
                    target: track.stopper,
                    ..at(track.flight.course.origin(), aim)
                };
                Some(odds.and(self.effects(&def.on_end, Moments::at(&end), None, victim)?))
            }
        }
    }

    fn shot(
        &self,
        ability: &Ability,
        launch: Option<&UseContext>,
        track: &Track,
        sent: &UseContext,
        victim: UnitId,
    ) -> Option<Odds> {
        let Some(&(_, aim)) = track.met.iter().find(|(id, _)| *id == victim) else {
            return Some(Odds::default());
        };
        let impact = UseContext { target: Some(victim), aim, ..sent.clone() };
        self.strike(ability, launch.unwrap_or(&impact), Moments { launch, impact: &impact }, victim)
    }

    fn is_mark(&self, hits: &Filter, context: &UseContext, id: UnitId) -> bool {
        self.fits(hits, &context.cause, id) && reach::is_touchable(self.world, id, &context.cause)
    }

    /// Flies a shot to its end, with every unit standing still.
    fn track(
        &self,
        mut flight: Flight,
        context: &UseContext,
        hits: &Filter,
        pierce: Option<Fixed>,
    ) -> Option<Track> {
        let (world, mut left) = (self.world, pierce.map_or(0, Fixed::count).saturating_add(1));
        let (sides, mut met) =
            (Sides::of(world, hits.relation, &context.cause), Vec::<(UnitId, Point)>::new());
        // No team knows how the coin will fall between two units that a shot meets at once.
        let ties = |_| 0;
        let chart = world.chart(self.side);
        flight.speed = Fixed::MAX;
        let (mut last, mut step) = (context.from, FlightStep::To(context.from));
        loop {
            self.spend(1)?;
            let stretch = match step {
                FlightStep::To(to) if !flight.is_lobbed => {
                    Some(Stretch { from: std::mem::replace(&mut last, to), to })
                }
                FlightStep::End(_) if flight.is_lobbed => {
                    Some(Stretch { from: flight.course.at(), to: flight.course.at() })
                }
                _ => None,
            };
            let counts = |id| {
                Some(id) != context.cause.source
                    && self.is_mark(hits, context, id)
                    && met.iter().all(|it| it.0 != id)
                    && self.sees(id)
                    && self.premise.stand_in(id).is_none()
            };
            let mut found = stretch
                .map(|it| it.units_met(&world.space, ties, sides, left, counts))
                .unwrap_or_default();
            // The map does not have a unit where it is only supposed to be.
            if let Some((stretch, id)) = stretch.zip(context.target)
                && let Some(unit) = self.premise.stand_in(id)
                && met.is_empty()
                && found.is_empty()
                && stretch.passes(&world.space, unit.at, unit.derived.build())
                && self.is_mark(hits, context, id)
            {
                found.push((id, unit.at));
            }
            for (id, at) in found {
                met.push((id, at));
                left -= 1;
                if left == 0 {
                    flight.course.stop_at(at);
                    return Some(Track { flight, met, stopper: Some(id) });
                }
            }
            match step {
                FlightStep::End(crate::events::ShotEnd::Wall) => {
                    let door = flight
                        .course
                        .screen_struck(&world.space)
                        .filter(|&id| self.is_mark(hits, context, id) && self.sees(id));
                    met.extend(door.map(|id| (id, world[id].at)));
                    return Some(Track { flight, met, stopper: None });
                }
                FlightStep::End(_) | FlightStep::Rest => {
                    return Some(Track { flight, met, stopper: None });
                }
                // It may hit the same unit again on its way back.
                FlightStep::Bounce => self.note_inexact(!met.is_empty()),
                FlightStep::To(_) => {}
            }
            step = flight.advance_on(&chart);
        }
    }
}
