//! Shots that cross their whole range at once.

use quarrel_rules::{Ability, Fixed, Ray};

use super::Landing;
use crate::event::fields;
use crate::play::Play;
use crate::world::Leg;
use crate::{EventKind, Scope};

impl Play<'_> {
    /// Flies it as a projectile of endless speed would fly, and fixes whom it hits.
    pub(super) fn launch_ray(
        &mut self,
        ability: &Ability,
        def: &Ray,
        scope: Scope,
    ) -> Option<Landing> {
        let [range, pierce] =
            [&def.range, &def.pierce].map(|value| self.value(value.as_ref()?, &scope));
        let (world, cause) = (&*self.world, scope.cause);
        let mut flight = world.aim_flight(ability, &scope, [Some(Fixed::ZERO), range, None])?;
        flight.speed = Fixed::MAX;
        let most = pierce.map_or(0, Fixed::count).saturating_add(1);
        let (mut victims, mut end) = (Vec::new(), scope.from);
        while let Leg::Cell(next) = flight.advance(world) {
            let open = |id| {
                cause.source != Some(id)
                    && world.fits(&def.hits, &cause, id)
                    && world.touchable(id, &cause)
            };
            victims.extend(world.met_by_shot((end, next), most, open));
            end = next;
            if let Some(&(_, at)) = victims.get(most as usize - 1) {
                victims.truncate(most as usize);
                end = at;
                break;
            }
        }
        self.emit(EventKind::Launched, cause.source, |world| {
            let name = world.cause_name(&cause);
            fields![
                "source" = cause.source,
                "ability" = name,
                "from" = scope.from,
                "to" = end,
                "use" = cause.use_id
            ]
        });
        // Its hits come from the user, as an area's come from its centre.
        Some(Landing { scope: Scope { aim: scope.from, ..scope }, victims: Some(victims) })
    }
}
