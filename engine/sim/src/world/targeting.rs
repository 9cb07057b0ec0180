//! Automatic targeting.

use quarrel_rules::{Ability, Fixed, Preference, Relation};

use super::{Attempt, UnitId, World};
use crate::{Scope, Target};

impl World {
    /// The units that an ability can be used on and that its preferences leave tied.
    pub(crate) fn best_targets(
        &self,
        user: UnitId,
        ability: &Ability,
        scope: &mut Scope,
        attempt: Attempt,
    ) -> Vec<UnitId> {
        let (Some(reach), Some(auto)) = (&ability.reach, &ability.auto) else { return Vec::new() };
        let (metric, from, team) = (self.metric_of(reach), scope.from, scope.cause.team);
        let enemies = Relation::Enemy.into();
        let sort = reach.target.as_ref().unwrap_or(&enemies);
        let mut found = self.units_within(from, self.range(ability, scope), metric);
        found.retain(|&id| {
            self.fits(sort, &scope.cause, id)
                && self.check_aim(user, ability, scope, Target::Unit(id), attempt).is_ok()
                && (auto.when_ordered
                    || self.unit_sees(user, self[id].at)
                    || self.sees_unit(team, id))
        });
        for preference in &auto.prefer {
            let score = |id: &UnitId| match (preference, &self[*id]) {
                (Preference::Nearest, unit) => self.distance(metric, from, unit.at),
                (Preference::Farthest, unit) => -self.distance(metric, from, unit.at),
                (Preference::Least(stat), unit) => unit.stat(*stat),
                (Preference::Most(stat), unit) => -unit.stat(*stat),
                (Preference::Tagged(tag), unit) => {
                    Fixed::from(u32::from(!unit.profile.tags.contains(*tag)))
                }
            };
            let best = found.iter().map(score).min();
            found.retain(|id| Some(score(id)) == best);
        }
        found
    }
}
