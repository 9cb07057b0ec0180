//! Automatic targeting.

use quarrel_rules::{Ability, Fixed, Preference, Relation};
use smallvec::SmallVec;

use super::{Attempt, Sides, UnitId, World};
use crate::{Scope, Target};

impl World {
    /// The units that an ability can be used on and that its preferences leave tied.
    pub(crate) fn best_targets(
        &self,
        user: UnitId,
        ability: &Ability,
        scope: &mut Scope,
        attempt: Attempt,
    ) -> SmallVec<[UnitId; 8]> {
        let mut found = SmallVec::new();
        let (Some(reach), Some(auto)) = (&ability.reach, &ability.auto) else { return found };
        let (metric, from, cause) = (self.metric_of(reach), scope.from, scope.cause);
        let (sort, range) = (reach.target.as_ref(), self.range(ability, scope));
        let sides = match sort.map_or(Relation::Enemy, |sort| sort.relation) {
            Relation::Enemy => Sides::Against(cause.team),
            Relation::Ally | Relation::Team => Sides::Only(cause.team),
            Relation::Any | Relation::Other => Sides::All,
        };
        let score = |preference: &Preference, id: UnitId| match (preference, &self[id]) {
            (Preference::Nearest, unit) => self.distance(metric, from, unit.at),
            (Preference::Farthest, unit) => -self.distance(metric, from, unit.at),
            (Preference::Least(stat), unit) => unit.stat(*stat),
            (Preference::Most(stat), unit) => -unit.stat(*stat),
            (Preference::Tagged(tag), unit) => {
                Fixed::from(u32::from(!unit.profile.tags.contains(*tag)))
            }
        };
        let mut ranked = SmallVec::<[(Fixed, UnitId); 32]>::new();
        self.any_near((from, range, metric), sides, |id| {
            if sort.map_or_else(
                || self.is_related(Relation::Enemy, &cause, id),
                |it| self.fits(it, &cause, id),
            ) && range.is_none_or(|range| self.within(metric, from, self[id].at, range))
            {
                ranked.push((auto.prefer.first().map_or(Fixed::ZERO, |it| score(it, id)), id));
            }
            false
        });
        if ranked.is_empty() {
            return found;
        }
        // The full check is the dear part, so it goes from the best down, and only as far as it must.
        ranked.sort_unstable();
        for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
            found.extend(tied.iter().map(|&(_, id)| id).filter(|&id| {
                self.check_aim(user, ability, scope, Target::Unit(id), attempt).is_ok()
                    && (auto.when_ordered
                        || self.unit_sees(user, self[id].at)
                        || self.sees_unit(cause.team, id))
            }));
            if !found.is_empty() {
                break;
            }
        }
        for preference in auto.prefer.iter().skip(1) {
            let best = found.iter().map(|&id| score(preference, id)).min();
            found.retain(|id| Some(score(preference, *id)) == best);
        }
        found
    }
}
