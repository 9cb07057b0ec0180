//! What a unit could do with an ability.

use mlua::Result;
use quarrel_rules::{Ability, Fixed, Id};
use quarrel_sim::ability;
use quarrel_sim::delivery::forecast;
use quarrel_sim::orders::ongoing::journey;
use quarrel_sim::{Refusal, Target, TeamId, UnitId, perception};
use quarrel_space::Point;

use crate::api::ActiveCall;
use crate::api::declare::{Topic, methods, record};
use crate::api::input::Arguments;
use crate::api::output::Verdict;

/// A check does about as much as this many steps of a script.
const CHECK_STEPS: usize = 8;

const UNSEEN: Refusal = Refusal::NotVisible(ability::Unseen::Target);

record! {
    /// A cell that a shot crosses.
    struct ShotCell {
        /// Its column.
        x: i32,
        /// Its row.
        y: i32,
        /// When the shot is there.
        tick: u32,
    }
}

pub const TOPIC: Topic = Topic {
    title: "Abilities",
    classes: &[ShotCell::CLASS],
    methods: methods! {
        /// Whether an order would be carried out now, and else the reason. It asks the ability's
        /// `check` hooks too, unless it is called from one. A brain may ask only about its own team's units.
        Anyone fn can_use(
            env, unit: UnitId, ability: Id<Ability>, target: Option<Target>,
            args: Option<Arguments>,
        ) -> Verdict {
            env.require_control(unit)?;
            let mut target = target.unwrap_or_default();
            if !env.may_check(unit, ability, target, None)? {
                return Ok(Err(UNSEEN.into()));
            }
            if let Some(to) = journey::destination(env.world, (unit, ability), target) {
                let way = super::paths::search(env, (unit, Some(ability)), |fares, budget| fares.way_to(to, budget))?;
                match way.as_ref().and_then(|way| way.first()) {
                    Some(&first) => target = Target::Point(first),
                    None if journey::is_beside(env.world, unit, to) => {}
                    None => return Ok(Err(Refusal::NoPath.into())),
                }
            }
            env.with_checks(|hooks| ability::can_use(env.world, (unit, ability), target, &args, hooks))
        }

        /// Whether a target is in an ability's reach, from where the unit stands or from elsewhere,
        /// and else the reason. Cadence and cost do not count.
        Anyone fn can_reach(
            env, unit: UnitId, ability: Id<Ability>, target: Target, from: Option<Point>,
        ) -> Verdict {
            if !env.may_check(unit, ability, target, from)? {
                return Ok(Err(UNSEEN.into()));
            }
            let from = from.unwrap_or(env.world[unit].at);
            Ok(ability::can_reach_from(env.world, (unit, ability), target, from, env.asker(unit)).map_err(Into::into))
        }

        /// An ability's range for a unit, after routes and adjustments. Nil if it has none, or if it
        /// comes from a stat that the brain may not read.
        Anyone fn range_of(env, unit: UnitId, ability: Id<Ability>) -> Option<Fixed> {
            Ok(env.knows_reach(unit, ability)?.then(|| ability::range_of(env.world, unit, ability)).flatten())
        }

        /// The ticks until an ability is ready, or 0 if it is. Each turn of a wait in turns counts as
        /// `ticks_per_turn`. Nil if it is not charging at all. A brain gets nil for an enemy, unless
        /// `rules.reveal.cooldowns` is set.
        Anyone fn ready_in(env, unit: UnitId, ability: Id<Ability>) -> Option<u32> {
            let is_known = |&unit: &UnitId| env.frame.side.is_none_or(|side| perception::knows_cooldowns(env.world, side, unit));
            let (world, unit) = (env.world, env.if_seen(Some(unit))?.filter(is_known));
            Ok(unit.and_then(|unit| ability::shown_wait(world, unit, ability::route(world, unit, ability))))
        }

        /// The cells that a projectile would cross if it were fired now and met no unit. Nil if the
        /// ability fires none, or if its speed is a roll or a formula.
        Anyone fn preview_shot(
            env, unit: UnitId, ability: Id<Ability>, target: Target, from: Option<Point>,
        ) -> Option<Vec<ShotCell>> {
            if !env.sees(unit)? || !env.may_aim_at(target)? {
                return Ok(None);
            }
            let cell = |(Point { x, y }, tick)| ShotCell { x, y, tick };
            let cells = forecast::preview_shot(env.world, unit, ability, target, from, env.frame.side);
            Ok(cells.map(|cells| cells.into_iter().map(cell).collect()))
        }
    },
};

impl ActiveCall<'_> {
    /// Charges for a check, and says whether its answer is one that the script may know.
    pub fn may_check(
        &self,
        unit: UnitId,
        ability: Id<Ability>,
        target: Target,
        from: Option<Point>,
    ) -> Result<bool> {
        if !self.knows_reach(unit, ability)? || !self.may_aim_at(target)? {
            return Ok(false);
        }
        let world = self.world;
        let (def, from) =
            (&self.rules()[ability::route(world, unit, ability)], from.unwrap_or(world[unit].at));
        let aim = match target {
            Target::Unit(other) => world[other].at,
            Target::Point(cell) => cell,
            Target::Dir(dir) => world.space.step(from, dir).unwrap_or(from),
            Target::None => from,
        };
        self.charge(CHECK_STEPS)?;
        self.charge_line(from, aim)?;
        self.charge_looks(def.reach.as_ref().is_some_and(|reach| reach.seen).into())?;
        Ok(true)
    }

    fn knows_reach(&self, unit: UnitId, ability: Id<Ability>) -> Result<bool> {
        let is_known = |side| perception::knows_range(self.world, side, unit, ability);
        Ok(self.sees(unit)? && self.frame.side.is_none_or(is_known))
    }

    /// The team by whose knowledge a question about a unit's abilities is answered.
    pub fn asker(&self, unit: UnitId) -> TeamId {
        self.frame.side.unwrap_or(self.world[unit].team)
    }
}
