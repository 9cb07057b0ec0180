//! What a unit could do with an ability.

use mlua::Result;
use quarrel_rules::{Ability, Fixed, Id};
use quarrel_sim::{Refusal, Target, UnitId};
use quarrel_space::Point;

use crate::api::Setting;
use crate::api::declare::{Topic, methods, record};
use crate::api::input::Arguments;
use crate::api::output::Verdict;

/// A check does about as much as this many steps of a script.
const CHECK_STEPS: usize = 8;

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
        /// Whether an order would be carried out now, and else the reason. It does not run the
        /// ability's `check` hook. A brain may ask only about its own team's units.
        Anyone fn can_use(
            env, unit: UnitId, ability: Id<Ability>, target: Option<Target>,
            args: Option<Arguments>,
        ) -> Verdict {
            env.require_control(unit)?;
            let target = target.unwrap_or_default();
            if !env.may_check(unit, ability, target, None)? {
                return Ok(Err(Refusal::NotVisible));
            }
            Ok(env.world.can_use(unit, ability, target, &args))
        }

        /// Whether a target is in an ability's reach, from where the unit stands or from elsewhere,
        /// and else the reason. Cadence and cost do not count.
        Anyone fn can_reach(
            env, unit: UnitId, ability: Id<Ability>, target: Target, from: Option<Point>,
        ) -> Verdict {
            if !env.may_check(unit, ability, target, from)? {
                return Ok(Err(Refusal::NotVisible));
            }
            Ok(env.world.can_reach(unit, ability, target, from))
        }

        /// An ability's range for a unit, after routes and adjustments. Nil if it has none.
        Anyone fn range_of(env, unit: UnitId, ability: Id<Ability>) -> Option<Fixed> {
            Ok(env.if_seen(Some(unit))?.and_then(|unit| env.world.range_of(unit, ability)))
        }

        /// The ticks until an ability is ready, or 0. Nil if it is not charging at all.
        Anyone fn ready_in(env, unit: UnitId, ability: Id<Ability>) -> Option<u32> {
            let (world, unit) = (env.world, env.if_seen(Some(unit))?);
            Ok(unit.and_then(|unit| world.ready_in(unit, world.route(unit, ability))))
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
            let cells = env.world.preview_shot(unit, ability, target, from);
            Ok(cells.map(|cells| cells.into_iter().map(cell).collect()))
        }
    },
};

impl Setting<'_> {
    /// Charges for a check, and says whether its answer is one that the script may know.
    pub fn may_check(
        &self,
        unit: UnitId,
        ability: Id<Ability>,
        target: Target,
        from: Option<Point>,
    ) -> Result<bool> {
        if !self.sees(unit)? || !self.may_aim_at(target)? {
            return Ok(false);
        }
        let world = self.world;
        let (def, from) =
            (&self.rules()[world.route(unit, ability)], from.unwrap_or(world[unit].at));
        let aim = match target {
            Target::Unit(other) => world[other].at,
            Target::Point(cell) => cell,
            Target::Dir(dir) => world.grid().topology().step(from, dir).unwrap_or(from),
            Target::None => from,
        };
        self.charge(CHECK_STEPS)?;
        self.charge_line(from, aim)?;
        self.charge_scans(def.reach.as_ref().is_some_and(|reach| reach.seen).into())?;
        // These answers depend on who stands in the cell.
        let probes = (def.plan.needs_unit || def.plan.gated) && !matches!(target, Target::Unit(_));
        Ok(!probes || self.if_seen(world.occupant(aim))?.is_some() || self.sees_place(aim)?)
    }
}
