//! The read-only check that comes before any use of an ability.

use quarrel_rules::{
    Ability, Arg, Condition, Definition, Effect, EffectKind, Either, Fixed, Id, Name, Param,
    ParamKind, Pick, Tick,
};
use quarrel_space::Vec2;
use quarrel_space::{Dir, Metric, Point};

use super::{ClockKey, UnitId, World};
use crate::{Args, Cause, Refusal, Scope, Target};

/// How an order is being tried.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt {
    /// The ability may already have been used on this tick, even if it has no cadence.
    pub tracked: bool,
    /// Steps are simultaneous, so a unit in the way may yet leave.
    pub together: bool,
    /// A unit that came into range on this tick is a fair target.
    pub arrivals: bool,
}

impl Attempt {
    pub const PLAIN: Self = Self { tracked: true, together: false, arrivals: true };
}

impl World {
    /// Whether an order would be carried out now, but for its `check` hook.
    pub fn can_use(
        &self,
        user: UnitId,
        ordered: Id<Ability>,
        target: Target,
        args: &Args,
    ) -> Result<(), Refusal> {
        Refusal::UnknownAbility.unless(self.has_ability(user, ordered))?;
        let ability = self.route(user, ordered);
        let mut scope = self.scope(user, ability, args.clone());
        self.check_user(user, ability, &scope, Attempt::PLAIN)?;
        self.check_aim(user, &self.rules[ability], &mut scope, target, Attempt::PLAIN)
    }

    /// Whether a target is in an ability's reach, from where its user stands or from elsewhere.
    pub fn can_reach(
        &self,
        user: UnitId,
        ordered: Id<Ability>,
        target: Target,
        from: Option<Point>,
    ) -> Result<(), Refusal> {
        let ability = self.route(user, ordered);
        let mut scope = self.scope(user, ability, None);
        scope.from = from.unwrap_or(scope.from);
        self.reach(&self.rules[ability], &mut scope, target)
    }

    /// The range of an ability for this unit, after routes and adjustments, if it has one.
    pub fn range_of(&self, user: UnitId, ordered: Id<Ability>) -> Option<Fixed> {
        let ability = self.route(user, ordered);
        self.range(&self.rules[ability], &self.scope(user, ability, None))
    }

    pub fn has_ability(&self, user: UnitId, ability: Id<Ability>) -> bool {
        self.rules[ability].innate || self[user].profile.abilities.contains(&ability)
    }

    /// The ability that an order for `ordered` comes to.
    #[inline(always)]
    pub fn route(&self, user: UnitId, ordered: Id<Ability>) -> Id<Ability> {
        if self.rules[ordered].route.is_empty() {
            ordered
        } else {
            self.follow_routes(user, ordered)
        }
    }

    fn follow_routes(&self, user: UnitId, mut ability: Id<Ability>) -> Id<Ability> {
        let selected = self[user].detail().selection.as_ref().map(|selection| selection.ability);
        // A selection can close a loop that the loader cannot see.
        for _ in 0..self.limits.nesting {
            let def = &self.rules[ability];
            let next = (def.route.values().filter(|_| !def.about.disabled))
                .filter(|route| route.when.as_ref().is_none_or(|when| self.meets(user, when)))
                .find_map(|route| if route.selected { selected } else { route.to });
            let Some(next) = next else { break };
            ability = next;
        }
        ability
    }

    /// The start of a use, not yet aimed.
    #[inline(always)]
    pub(crate) fn scope(&self, user: UnitId, ability: Id<Ability>, args: Args) -> Scope {
        let at = self[user].at;
        Scope { cause: self.cause(user, ability), from: at, aim: at, args, ..Scope::default() }
    }

    #[inline(always)]
    pub(crate) fn cause(&self, user: UnitId, ability: Id<Ability>) -> Cause {
        Cause {
            source: Some(user),
            team: self[user].team,
            ability: Some(ability),
            ..Cause::default()
        }
    }

    /// The checks that do not depend on the target.
    #[inline(always)]
    pub(crate) fn check_user(
        &self,
        user: UnitId,
        id: Id<Ability>,
        scope: &Scope,
        attempt: Attempt,
    ) -> Result<(), Refusal> {
        let (unit, ability) = (&self[user], &self.rules[id]);
        Refusal::Dead.unless(unit.alive)?;
        Refusal::InvalidState.unless(!unit.profile.blocks.has_any(&ability.about.tags))?;
        if ability.plan.conditional || attempt.tracked {
            self.check_conditions(user, id, scope)?;
        }
        Ok(())
    }

    fn check_conditions(
        &self,
        user: UnitId,
        id: Id<Ability>,
        scope: &Scope,
    ) -> Result<(), Refusal> {
        let (unit, ability) = (&self[user], &self.rules[id]);
        Refusal::Disabled.unless(!ability.about.disabled)?;
        Refusal::NotReady.unless(self.is_ready(user, id))?;
        if let Some(group) = &ability.group {
            let free_at = unit.cooldown(&ClockKey::Group(group.clone())).ready_at;
            Refusal::Busy.unless(free_at <= self.tick().into())?;
        }
        if let Some(pending) = unit.detail().windup.as_ref().and_then(|w| w.scope.cause.ability) {
            let winds_up = ability.windup.is_some() || ability.cadence.burst.is_some();
            let rival = ability.group.is_some() && ability.group == self.rules[pending].group;
            Refusal::Busy.unless(!winds_up && !rival)?;
        }
        Refusal::Moving.unless(
            ability.channel.as_ref().is_none_or(|channel| self.is_still_enough(user, channel)),
        )?;
        Refusal::BadArgument.unless(self.bad_argument(ability, scope).is_none())?;
        Refusal::Requirement.unless(ability.requires.as_ref().is_none_or(|c| self.meets(user, c)))
    }

    /// An argument that is unknown, missing or out of bounds.
    #[inline]
    pub(crate) fn bad_argument(&self, ability: &Ability, scope: &Scope) -> Option<Name> {
        if scope.args.is_none() && ability.params.is_empty() {
            return None;
        }
        self.find_bad_argument(ability, scope)
    }

    #[inline(never)]
    fn find_bad_argument(&self, ability: &Ability, scope: &Scope) -> Option<Name> {
        let mut given = scope.args.as_ref().map_or(&[][..], |args| args).iter().map(|it| &it.0);
        let invalid =
            |(name, param)| (!allows(param, self.arg(scope, Name::as_ref(name)))).then_some(name);
        let unknown = given.find(|&name| ability.params.keys().all(|known| known != name));
        unknown.or_else(|| ability.params.iter().find_map(invalid)).cloned()
    }

    /// The checks that follow: reach, cost, and effects that could not take place.
    #[inline(always)]
    pub(crate) fn check_aim(
        &self,
        user: UnitId,
        ability: &Ability,
        scope: &mut Scope,
        target: Target,
        attempt: Attempt,
    ) -> Result<(), Refusal> {
        self.reach(ability, scope, target)?;
        Refusal::OutOfRange.unless(attempt.arrivals || !self.just_arrived(ability, scope))?;
        if ability.plan.conditional && !ability.cost.is_free() {
            self.bill(user, ability, scope)?;
        }
        if let Some(channel) = &ability.channel {
            let claim = scope.target.filter(|_| channel.claims);
            Refusal::Taken.unless(claim.is_none_or(|target| !self.is_taken(target, user)))?;
            Refusal::CannotPay.unless(self.can_keep_up(user, channel, scope))?;
        }
        if ability.plan.gated {
            for effect in ability.effects.values().filter(|effect| effect.gates()) {
                self.check_effect(user, effect, scope, attempt)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn check_effect(
        &self,
        user: UnitId,
        effect: &Effect,
        scope: &Scope,
        attempt: Attempt,
    ) -> Result<(), Refusal> {
        match &effect.kind {
            EffectKind::Teleport => Refusal::Blocked.unless(self.has_room(user, scope.aim)),
            EffectKind::Step { distance } if self.field.is_some() => {
                let by = self.stride(scope, self.peek(distance, scope).unwrap_or(Fixed::MAX))?;
                Refusal::Blocked.unless(self.shove(user, by, |_| true).0 != self[user].at)
            }
            EffectKind::Step { distance } => {
                let most = self.peek(distance, scope).map_or(Tick::MAX, Fixed::count);
                let (dir, _) = self.heading(scope, most)?;
                let next = self.walkable(user, scope.from, dir).ok_or(Refusal::Blocked)?;
                Refusal::Blocked.unless(attempt.together || self.in_the_way(user, next).is_none())
            }
            EffectKind::Spawn { unit, within } => {
                let kind = self.pick(unit, scope)?.ok_or(Refusal::BadArgument)?;
                Refusal::Disabled.unless(!self.rules[kind].grants.about.disabled)?;
                Refusal::Blocked.unless(within.is_some() || self.has_room_for(kind, scope.aim))
            }
            gear => self.check_gear(scope.target.unwrap_or(user), gear, scope),
        }
    }

    /// A step of at most `most` metres on the plane. One toward a position ends there if it can.
    pub(crate) fn stride(&self, scope: &Scope, most: Fixed) -> Result<Vec2, Refusal> {
        let way = Vec2::from(scope.aim) - scope.from.into();
        let most =
            most.clamp(Fixed::ZERO, Fixed::from(self.limits.map_side) * Fixed::whole(2)).to_f64();
        Ok(way.unit().ok_or(Refusal::BadTarget)?
            * if scope.exact { way.length().min(most) } else { most })
    }

    /// The direction and the number of cells of a step of at most `most`.
    pub(crate) fn heading(&self, scope: &Scope, most: u32) -> Result<(Dir, u32), Refusal> {
        let topology = self.grid.topology();
        let dir = topology.direction(scope.from, scope.aim).ok_or(Refusal::BadTarget)?;
        if !scope.exact {
            return Ok((dir, most));
        }
        if most > 0 && self.field.is_none() && topology.step(scope.from, dir) == Some(scope.aim) {
            return Ok((dir, 1));
        }
        let cells = self.distance(Metric::Chebyshev, scope.from, scope.aim).count();
        Refusal::OutOfRange.unless(cells <= most.min(self.limits.map_side))?;
        let end = (0..cells).try_fold(scope.from, |at, _| topology.step(at, dir));
        Refusal::BadTarget.unless(end == Some(scope.aim)).map(|()| (dir, cells))
    }

    /// The definition that content names, or that the order does. `None` if the order names none.
    pub(crate) fn pick<T: Definition>(
        &self,
        pick: &Pick<T>,
        scope: &Scope,
    ) -> Result<Option<Id<T>>, Refusal> {
        let name = match pick {
            Either::Short(id) => return Ok(Some(*id)),
            Either::Long(from) => self.word(scope, &from.arg)?,
        };
        let names = &self.rules.names;
        let pack = scope.cause.ability.map(|ability| names.label(ability).pack);
        let resolve = |name| names.resolve(name, pack).or_else(|_| names.resolve(name, None));
        name.map(|name| resolve(name).map_err(|_| Refusal::BadArgument)).transpose()
    }

    pub(crate) fn word<'a>(
        &'a self,
        scope: &'a Scope,
        arg: &str,
    ) -> Result<Option<&'a str>, Refusal> {
        match self.arg(scope, arg) {
            Some(Arg::Text(word)) => Ok(Some(word)),
            Some(Arg::Number(_)) => Err(Refusal::BadArgument),
            None => Ok(None),
        }
    }

    pub fn meets(&self, id: UnitId, condition: &Condition) -> bool {
        let unit = &self[id];
        let stat = |stat| unit.stat(stat);
        unit.profile.tags.has_all(&condition.tags)
            && !unit.profile.tags.has_any(&condition.without)
            && condition.stats.iter().all(|(&id, least)| stat(id) >= least.of_unit(stat))
    }
}

fn allows(param: &Param, arg: Option<&Arg>) -> bool {
    match (param.kind, arg) {
        (_, None) => param.optional,
        (ParamKind::Number, Some(Arg::Number(number))) => {
            param.min.is_none_or(|min| *number >= min) && param.max.is_none_or(|max| *number <= max)
        }
        (ParamKind::Text, Some(Arg::Text(word))) => {
            param.choices.as_ref().is_none_or(|choices| choices.contains(word))
        }
        _ => false,
    }
}
