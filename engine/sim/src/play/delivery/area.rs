//! Areas: those that strike at once, and those that linger.

use quarrel_rules::{Ability, Adjusted, Delivery, DeliveryHook, Fixed, Tick};

use super::{Landing, Steering};
use crate::event::fields;
use crate::play::Play;
use crate::play::usage::ticks;
use crate::world::{Area, Footprint};
use crate::{EventKind, Fields, Plain, Scope, UnitId, World};

type Definition = quarrel_rules::Area;

impl<'a> Play<'a> {
    pub(super) fn launch_area(
        &mut self,
        ability: &Ability,
        def: &Definition,
        scope: Scope,
    ) -> Option<Landing> {
        let radius = self.value(&def.radius, &scope)?;
        let radius =
            self.world.adjusted(Adjusted::Radius, ability, &scope, radius).max(Fixed::ZERO);
        if !def.lingers() {
            let shape = self.world.footprint(def, scope.aim, radius);
            return Some(self.aim_area(def, shape, scope, None));
        }
        let numbers = [&def.fuse, &def.interval, &def.duration];
        let [fuse, interval, duration] =
            numbers.map(|value| Some(ticks(self.value(value.as_ref()?, &scope)?)));
        self.has_capacity("areas", self.world.state.areas.len(), &scope.cause).then_some(())?;
        let first: Tick = self.world.tick().saturating_add(fuse.unwrap_or(0));
        let area = Area {
            serial: self.world.next_serial(),
            radius,
            strikes_on: Some(first),
            interval: interval.map(|ticks| ticks.max(1)),
            until: first.saturating_add(duration.unwrap_or(1).saturating_sub(1)),
            inside: Vec::new(),
            struck: false,
            spent: false,
            scope,
        };
        self.emit_at(EventKind::AreaAdded, (area.scope.cause.source, area.scope.aim), |world| {
            let more = fields!["radius" = radius, "strikes" = first, "until" = area.until];
            [about(world, &area.scope, Some(area.serial)), more].concat()
        });
        self.world.state.areas.push(area);
        None
    }

    /// Fixes whom an area strikes.
    fn aim_area(
        &mut self,
        def: &Definition,
        shape: Footprint,
        scope: Scope,
        serial: Option<u64>,
    ) -> Landing {
        self.emit_at(EventKind::AreaStruck, (scope.cause.source, scope.aim), |world| {
            [about(world, &scope, serial), fields!["cells" = Plain::list(world.cells_in(shape))]]
                .concat()
        });
        let world = &*self.world;
        let inside = world.units_in(shape, &def.hits, &scope.cause).into_iter();
        let victims =
            inside.filter(|&id| world.touchable(id, &scope.cause)).map(|id| (id, world[id].at));
        Landing { victims: Some(victims.collect()), scope }
    }

    /// Runs every area, those added meanwhile included.
    pub(in crate::play) fn run_areas(&mut self) {
        let mut index = 0;
        while let Some(mut area) = self.world.state.areas.get(index).cloned() {
            let chain = self.resume(&area.scope.cause, None);
            let def = area.scope.cause.ability.and_then(|id| match &self.rules[id].delivery {
                Delivery::Area(def) => Some(def),
                _ => None,
            });
            let reason = def.map_or(Some("time"), |def| self.run_area(&mut area, def));
            if let Some(reason) = reason {
                self.end_area(&mut area, def, reason);
            }
            self.world.state.areas[index] = area;
            self.suspend(chain);
            index += 1;
        }
        self.world.state.areas.retain(|area| !area.spent);
    }

    /// Runs one area for a tick. Returns the reason if it is over.
    fn run_area(&mut self, area: &mut Area, def: &'a Definition) -> Option<&'static str> {
        if let Some(followed) = area.scope.target.filter(|_| def.follow) {
            if !self.world[followed].alive {
                return Some("dead");
            }
            area.scope.aim = self.world[followed].at;
        }
        match self.delivery_hook((&def.hooks, DeliveryHook::Tick), area.serial, &area.scope, &[]) {
            Some(Steering::Toward(to)) => area.scope.aim = to,
            Some(Steering::Finish) => return Some("script"),
            None => {}
        }
        let (shape, now) =
            (self.world.footprint(def, area.scope.aim, area.radius), self.world.tick());
        if def.status.is_some() || !def.hooks.is_empty() || !area.inside.is_empty() {
            let mut inside = self.world.units_in(shape, &def.hits, &area.scope.cause);
            // Those already inside stay so, or a status that hides its bearer would end itself.
            inside.retain(|id| {
                self.world.touchable(*id, &area.scope.cause)
                    || area.inside.binary_search(id).is_ok()
            });
            self.note_inside(area, Some(def), inside);
        }
        if area.strikes_on.is_some_and(|tick| tick <= now) {
            area.struck = true;
            area.strikes_on = area.interval.and_then(|interval| now.checked_add(interval));
            let landing = self.aim_area(def, shape, area.scope.clone(), Some(area.serial));
            self.land(landing);
        }
        (now >= area.until).then_some("time")
    }

    fn end_area(&mut self, area: &mut Area, def: Option<&'a Definition>, reason: &str) {
        area.spent = true;
        self.note_inside(area, def, Vec::new());
        self.emit_at(EventKind::AreaEnded, (area.scope.cause.source, area.scope.aim), |world| {
            [about(world, &area.scope, Some(area.serial)), fields!["reason" = reason]].concat()
        });
        if let Some(def) = def {
            self.delivery_hook(
                (&def.hooks, DeliveryHook::Ended),
                area.serial,
                &area.scope,
                &[("reason", reason.into())],
            );
        }
    }

    /// Both lists are sorted.
    fn note_inside(&mut self, area: &mut Area, def: Option<&'a Definition>, now: Vec<UnitId>) {
        let before = std::mem::replace(&mut area.inside, now);
        let left = before
            .iter()
            .filter(|id| area.inside.binary_search(id).is_err())
            .map(|&id| (id, DeliveryHook::Left));
        let entered = area
            .inside
            .iter()
            .filter(|id| before.binary_search(id).is_err())
            .map(|&id| (id, DeliveryHook::Entered));
        for (unit, moment) in left.chain(entered) {
            let scope = Scope { target: Some(unit), ..area.scope.clone() };
            if moment == DeliveryHook::Left {
                self.end_statuses(unit, "left", |borne| borne.area == Some(area.serial));
            } else if let Some(status) = def.and_then(|def| def.status) {
                self.give_status(unit, status, (None, Some(area.serial)), &scope.cause);
            }
            if let Some(def) = def {
                self.delivery_hook((&def.hooks, moment), area.serial, &scope, &[]);
            }
        }
    }
}

/// The fields that every event about an area has.
fn about(world: &World, scope: &Scope, serial: Option<u64>) -> Fields {
    let cause = &scope.cause;
    fields![
        "source" = cause.source,
        "ability" = world.cause_name(cause),
        "at" = scope.aim,
        "id" = serial,
        "use" = cause.use_id
    ]
}
