//! The one function that says whether an ability can be aimed at something. It serves orders, the
//! check after a wind-up, automatic targeting and previews. It changes nothing and draws no chance.

use quarrel_rules::{Ability, Adjusted, Delivery, Filter, Fixed, Reach, Relation};
use quarrel_space::{Blocks, Metric, Point};

use super::{NO_TEAM, UnitId, World};
use crate::{Cause, Refusal, Scope, Target};

impl World {
    /// Aims `scope` at `target` from `scope.from`, or says why it cannot be.
    #[inline(always)]
    pub(crate) fn reach(
        &self,
        ability: &Ability,
        scope: &mut Scope,
        target: Target,
    ) -> Result<(), Refusal> {
        self.point_at(ability, scope, target)?;
        let (from, aim) = (scope.from, scope.aim);
        let flies = ability.delivery.is_straight();
        Refusal::BadTarget.unless(!flies || aim != from)?;
        let mounted = flies && self.field.is_some() && ability.delivery.mount().is_some();
        let Some(reach) = ability.reach.as_ref().filter(|_| !mounted) else { return Ok(()) };
        Refusal::BadTarget.unless(target != Target::None && (reach.own_position || aim != from))?;
        if let Target::Unit(id) = target {
            Refusal::Dead.unless(self[id].alive)?;
            let direct = matches!(ability.delivery, Delivery::Instant | Delivery::Homing(_));
            Refusal::BadTarget.unless(!direct || self.touchable(id, &scope.cause))?;
        }
        if ability.plan.needs_unit {
            let fits =
                |id| reach.target.as_ref().is_none_or(|sort| self.fits(sort, &scope.cause, id));
            Refusal::BadTarget.unless(scope.target.is_some_and(fits))?;
        }
        Refusal::OutOfRange.unless(self.in_range(ability, reach, scope, aim))?;
        Refusal::Blocked.unless(!reach.open || !self.blocks(aim, Blocks::Shots))?;
        Refusal::Blocked.unless(!reach.clear_shot || self.clear(from, aim, Blocks::Shots))?;
        Refusal::NotVisible.unless(!reach.sight || self.clear(from, aim, Blocks::Sight))?;
        Refusal::NotVisible.unless(!reach.seen || self.perceives_aim(scope))
    }

    /// Fills in the place and the unit that `target` means, with no check of range or sight.
    #[inline(always)]
    pub(crate) fn point_at(
        &self,
        ability: &Ability,
        scope: &mut Scope,
        target: Target,
    ) -> Result<(), Refusal> {
        scope.exact = matches!(target, Target::Point(_));
        scope.aim = match target {
            Target::Point(point) => point,
            Target::Unit(id) => self[id].at,
            Target::Dir(dir) => {
                self.grid.topology().step(scope.from, dir).ok_or(Refusal::BadTarget)?
            }
            Target::None => scope.from,
        };
        if let (Some(mount), Some(user), true) =
            (ability.delivery.mount(), scope.cause.source, self.field.is_some())
        {
            // Far enough that rounding the place hardly bends the line.
            let way = quarrel_space::Vec2::along(self.mount(user, mount).to_f64()) * 1000.0;
            (scope.aim, scope.exact, scope.target) =
                ((way + scope.from.into()).point(), false, None);
            return Ok(());
        }
        scope.target = match target {
            _ if ability.reach.is_none() => scope.cause.source,
            Target::Unit(id) => Some(id),
            _ => match self.occupant(scope.aim) {
                Some(id) if self.touchable(id, &scope.cause) => Some(id),
                _ => None,
            },
        };
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn in_range(
        &self,
        ability: &Ability,
        reach: &Reach,
        scope: &Scope,
        place: Point,
    ) -> bool {
        let metric = self.metric_of(reach);
        if let Some(range) = self.range(ability, scope)
            && !self.within(metric, scope.from, place, range)
        {
            return false;
        }
        let Some(least) = &reach.min_range else { return true };
        !self.within(
            metric,
            scope.from,
            place,
            self.steady(least, scope) - Fixed::from_millionths(1),
        )
    }

    /// An ability's range after adjustments, if it has one.
    #[inline(always)]
    pub(crate) fn range(&self, ability: &Ability, scope: &Scope) -> Option<Fixed> {
        let base = self.steady(ability.reach.as_ref()?.range.as_ref()?, scope);
        Some(self.adjusted(Adjusted::Range, ability, scope, base))
    }

    #[inline]
    pub(crate) fn metric_of(&self, reach: &Reach) -> Metric {
        reach.metric.unwrap_or(self.rules.game.metric)
    }

    /// Whether the target was out of range where it stood when this tick began.
    pub(crate) fn just_arrived(&self, ability: &Ability, scope: &Scope) -> bool {
        let (Some(reach), Some(target)) = (&ability.reach, scope.target) else { return false };
        let target = &self[target];
        target.moved_on == self.tick() && !self.in_range(ability, reach, scope, target.came_from)
    }

    /// Whether a unit is of the sort that `filter` asks for, as `cause` sees it.
    #[inline(always)]
    pub fn fits(&self, filter: &Filter, cause: &Cause, id: UnitId) -> bool {
        self.is_related(filter.relation, cause, id) && self.has_tags_of(filter, id)
    }

    #[inline(always)]
    pub(crate) fn has_tags_of(&self, filter: &Filter, id: UnitId) -> bool {
        let tags = || &self[id].profile.tags;
        (filter.tags.is_empty() || tags().has_all(&filter.tags)) && !filter.without.has_any(tags())
    }

    #[inline(always)]
    pub(crate) fn is_related(&self, relation: Relation, cause: &Cause, id: UnitId) -> bool {
        let (unit, own) = (&self[id], cause.source == Some(id));
        // In a crowd these are coin tosses, so no branch depends on them.
        let sided = (unit.team != NO_TEAM) & (cause.team != NO_TEAM) & !own;
        let (ally, enemy) = (sided & (unit.team == cause.team), sided & (unit.team != cause.team));
        // A bit each for a stranger, oneself, an ally and an enemy.
        let accepted: u8 = match relation {
            Relation::Any => 0b1111,
            Relation::Other => 0b1101,
            Relation::Enemy => 0b1000,
            Relation::Team => 0b0110,
            Relation::Ally => 0b0100,
        };
        accepted >> (u8::from(own) + 2 * u8::from(ally) + 3 * u8::from(enemy)) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn touchable(&self, id: UnitId, cause: &Cause) -> bool {
        !self[id].profile.untouchable || cause.source == Some(id)
    }

    fn perceives_aim(&self, scope: &Scope) -> bool {
        match scope.target.filter(|_| !scope.exact) {
            Some(unit) => self.sees_unit(scope.cause.team, unit),
            None => self.sees_place(scope.cause.team, scope.aim),
        }
    }
}
