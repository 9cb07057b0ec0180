//! What a use would do to a unit: its chance to hit, and its damage.
//!
//! A forecast follows the same definitions through the same lines, shapes, adjustments, formulas and hooks as a use
//! does. But where that draws a number, this takes all that could be drawn. It changes nothing.

mod amounts;
mod flights;
mod tally;

use crate::space::{Cover, facing};
use crate::{Cause, teams};
use quarrel_rules::{Filter, Side};
use std::cell::Cell;

use quarrel_rules::{Ability, AbilityHook, Delivery, Fixed, Id, Name};
use quarrel_space::Point;

pub use self::tally::Odds;
use crate::ability::{self, CheckHooks, reach};
use crate::scripts::Premise;
use crate::{Args, Call, ScriptValue, Target, TeamId, Unit, UnitId, UseContext, World, perception};

/// A forecast that would take more work than this is not given. One effect, or one cell of a flight, is 1.
const MOST_WORK: u64 = 20_000;

/// A use to forecast.
pub struct Question<'a> {
    pub user: UnitId,
    pub ability: Id<Ability>,
    pub target: Target,
    pub args: Args,
    /// Where the user is supposed to stand, if not where it does.
    pub from: Option<Point>,
    /// The unit that the answer is about, if not the one aimed at.
    pub victim: Option<UnitId>,
    /// The team that asks. Without one, everything is known.
    pub side: Option<TeamId>,
    /// That of the forecast whose script asks.
    pub premise: Option<&'a Premise<'a>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Forecast {
    /// Of one shot.
    pub odds: Odds,
    /// How many shots a burst has.
    pub shots: u32,
    /// False if a part of the use could not be followed, such as a script.
    pub is_exact: bool,
    /// What `forecast` hooks have added.
    pub more: Vec<(Name, ScriptValue)>,
}

/// The forecast, and the work that it took. There is none if the target is out of reach, if a script fails, or if it
/// depends on what the team may not know.
pub fn forecast(
    world: &World,
    question: &Question<'_>,
    hooks: &dyn CheckHooks,
) -> (Option<Forecast>, u64) {
    let Question { user, from, side, premise: outer, .. } = *question;
    let moved = from
        .filter(|&from| from != outer.and_then(|it| it.stand_in(user)).unwrap_or(&world[user]).at);
    let stand_in =
        moved.map(|at| (user, Box::new(crate::units::refresh::stand_in(world, user, at, side))));
    let premise = Premise { outer, stand_in, ..Premise::default() };
    let seer = Seer {
        world,
        hooks,
        side,
        premise: &premise,
        is_exact: Cell::new(true),
        work: Cell::new(0),
    };
    (seer.answer(question), seer.work.get())
}

/// One forecast in the making. Its methods give `None` once there can be none.
struct Seer<'a> {
    world: &'a World,
    hooks: &'a dyn CheckHooks,
    side: Option<TeamId>,
    premise: &'a Premise<'a>,
    is_exact: Cell<bool>,
    work: Cell<u64>,
}

impl<'a> Seer<'a> {
    fn answer(&self, question: &Question<'_>) -> Option<Forecast> {
        let (world, user) = (self.world, question.user);
        let id = ability::route(world, user, question.ability);
        let ability = &world.rules[id];
        let mut context = UseContext {
            from: self.unit(user).at,
            ..UseContext::new(world, user, id, question.args.clone())
        };
        let knows_range =
            self.side.is_none_or(|side| perception::knows_range(world, side, user, id));
        (world[user].alive && self.sees(user) && knows_range && !ability.about.disabled)
            .then_some(())?;
        self.aim(ability, &mut context, question.target)?;
        let aimed_at = match question.target {
            Target::Unit(id) => Some(id),
            _ => context.target,
        };
        let victim = question.victim.or(aimed_at).filter(|&id| world[id].alive && self.sees(id));
        if ability.reach.is_none() && matches!(ability.delivery, Delivery::Area(_)) {
            context.aim = context.from;
        }
        self.note_inexact(ability.channel.is_some());
        let odds = match victim {
            Some(victim) => self.delivery(ability, &context, victim)?,
            None => Odds::default(),
        };
        let shots = match &ability.cadence.burst {
            Some(burst) => self.usual(&burst.count, &context)?.count().max(1),
            None => 1,
        };
        let is_exact = self.is_exact.get() && !self.premise.dice.has_skipped();
        let forecast = Forecast { odds, shots, is_exact, more: Vec::new() };
        let context = UseContext { target: victim, ..context };
        ability.hooks.at(AbilityHook::Forecast).try_fold(forecast, |forecast, function| {
            let fields = [("odds", forecast.as_value())];
            self.premise.dice.reset();
            forecast.amended(
                self.ask(Call {
                    fields: &fields,
                    ..Call::for_use(&world.rules, function, &context)
                })?,
            )
        })
    }

    /// Aims a use as an order would, if its target is in reach.
    fn aim(&self, ability: &Ability, context: &mut UseContext, target: Target) -> Option<()> {
        let (world, team) = (self.world, self.side.unwrap_or(context.cause.team));
        match target {
            Target::Unit(id) if !self.sees(id) => None,
            // The map does not have it there, so only the distance can be checked.
            Target::Unit(id) if let Some(unit) = self.premise.stand_in(id) => {
                (context.target, context.aim) = (Some(id), unit.at);
                ability.reach.as_ref().map_or(Some(()), |it| {
                    reach::check_range(world, ability, it, context, self.cover(id).part_at(unit.at))
                        .ok()
                })
            }
            _ => reach::aim_as_known_to(world, team, ability, context, target).ok(),
        }
    }

    /// A unit, where it is supposed to be.
    fn unit(&self, id: UnitId) -> &'a Unit {
        self.premise.stand_in(id).unwrap_or(&self.world[id])
    }

    fn cover(&self, id: UnitId) -> Cover {
        Cover::of(self.world, id).moved_to(self.unit(id).at)
    }

    /// The side of a target on which its attacker is supposed to stand, if anything asks.
    fn side_attacked(&self, source: Option<UnitId>, target: Option<UnitId>) -> Option<Side> {
        let (source, target) = source.zip(target).filter(|_| self.world.rules.has_headings)?;
        Some(facing::side_at(self.world, target, self.cover(target), self.cover(source)))
    }

    fn fits(&self, filter: &Filter, cause: &Cause, id: UnitId) -> bool {
        teams::fits_from(self.world, filter, cause, id, || {
            cause.source.map(|source| self.cover(source))
        })
    }

    fn sees(&self, id: UnitId) -> bool {
        self.side.is_none_or(|side| perception::sees_unit(self.world, side, id))
    }

    fn note_inexact(&self, is_inexact: bool) {
        self.is_exact.set(self.is_exact.get() && !is_inexact);
    }

    fn spend(&self, work: u64) -> Option<()> {
        self.work.set(self.work.get() + work);
        (self.work.get() <= MOST_WORK).then_some(())
    }

    /// Calls a script, which knows only what the team does.
    fn ask(&self, call: Call<'_>) -> Option<ScriptValue> {
        self.spend(8)?;
        self.hooks.ask(
            self.world,
            &Call { side: self.side, is_check: true, premise: Some(self.premise), ..call },
        )
    }
}

impl Forecast {
    fn as_value(&self) -> ScriptValue {
        let Odds { chance, least, most, expected } = self.odds;
        let numbers = [
            ("chance", chance),
            ("least", least),
            ("most", most),
            ("expected", expected),
            ("shots", self.shots.into()),
        ];
        ScriptValue::record(
            numbers
                .map(|(key, number)| (key, number.into()))
                .into_iter()
                .chain([("exact", self.is_exact.into())]),
        )
    }

    /// With what a `forecast` hook has returned. One that gives any number vouches for them all.
    fn amended(mut self, answer: ScriptValue) -> Option<Self> {
        let table = match answer {
            ScriptValue::Table(table) => table,
            ScriptValue::Nil => return Some(self),
            _ => return None,
        };
        let (before, mut expected, mut is_exact) = (self.odds, None, None);
        for (key, value) in table.named() {
            let number = || match value {
                ScriptValue::Number(number) => Fixed::from_f64(*number),
                _ => None,
            };
            match &**key {
                "chance" => self.odds.chance = super::accuracy::bounded(number()?),
                "least" => self.odds.least = number()?,
                "most" => self.odds.most = number()?,
                "expected" => expected = Some(number()?),
                "shots" => self.shots = number()?.count(),
                "exact" => is_exact = Some(*value == ScriptValue::Bool(true)),
                _ => {
                    self.more.retain(|(other, _)| other != key);
                    self.more.push((key.clone(), value.clone()));
                    continue;
                }
            }
            self.is_exact = true;
        }
        let Odds { chance, least, most, .. } = self.odds;
        let midway = (self.odds != before)
            .then(|| (least + most) * Fixed::from_millionths(500_000) * chance);
        self.odds.expected = expected.or(midway).unwrap_or(before.expected);
        self.is_exact = is_exact.unwrap_or(self.is_exact);
        Some(self)
    }
}
