//! A refusal with its evidence by name, for a client to put into its player's words.

use quarrel_rules::{Ability, Fixed, Id};
use quarrel_sim::ability::{
    self, Busy, CostEntry, Grounds, Lack, Obstacle, RangeProblem, TargetProblem, Unmet, Unseen,
    Wait,
};
use quarrel_sim::{Refusal, UnitId, World};
use schemars::JsonSchema;
use serde::Serialize;

/// Why an order cannot be carried out, or not yet. It holds only what the unit's team knows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct RefusalDetail {
    /// As in a `refused` event.
    reason: String,
    /// Which case of that reason it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'static str>,
    /// The unit that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    /// The stat, item, slot, status, tag or ability that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// The amount, the distance or the wait as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    has: Option<f64>,
    /// What it would have to be.
    #[serde(skip_serializing_if = "Option::is_none")]
    needs: Option<f64>,
    /// The place that is in the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<[f64; 2]>,
}

impl RefusalDetail {
    /// Of an order for a unit to use an ability.
    pub(super) fn of(
        world: &World,
        (user, ordered): (UnitId, Id<Ability>),
        grounds: &Grounds,
    ) -> Self {
        let bare = Self { reason: grounds.reason().into(), ..Self::default() };
        let Grounds::Check(refusal) = *grounds else { return bare };
        let rules = &world.rules;
        let case = |case| Self { case: Some(case), ..bare.clone() };
        let about = |id| Some(world.name_of(id).to_string());
        let named = |kind, name: &str| Self { name: Some(name.into()), ..case(kind) };
        let tag = |kind, tag: Id<quarrel_rules::Tag>| named(kind, &rules.names.tags[tag.index()]);
        match refusal {
            Refusal::Dead { unit } | Refusal::Carried { unit } => {
                Self { unit: about(unit), ..bare }
            }
            Refusal::NotReady(Wait::Ticks(ticks)) => case("ticks").with(ticks.into(), None),
            Refusal::NotReady(Wait::Turns(turns)) => case("turns").with(turns.into(), None),
            Refusal::NotReady(Wait::NotCharging) => case("never"),
            Refusal::NotReady(Wait::NoPhase) => case("phase"),
            Refusal::InvalidState => {
                let tags = &rules[ability::route(world, user, ordered)].about.tags;
                let borne = world[user].extras().statuses.iter().filter(|it| it.active);
                let blocker = borne.map(|it| it.status).find(|&status| {
                    let grants = &rules[status].grants;
                    grants.blocks.has_any(tags) && !grants.about.look.hidden
                });
                blocker.map_or(bare.clone(), |status| named("status", rules.name(status)))
            }
            Refusal::Busy(Busy::WindingUp(other)) => named("winding_up", rules.name(other)),
            Refusal::Requirement(Unmet::LacksTag(it)) => tag("lacks_tag", it),
            Refusal::Requirement(Unmet::HasTag(it)) => tag("has_tag", it),
            Refusal::Requirement(Unmet::Stat { stat, least, has }) => {
                named("stat", rules.name(stat)).with(has, Some(least))
            }
            Refusal::BadTarget(TargetProblem::Nobody(_)) => case("nobody"),
            Refusal::BadTarget(TargetProblem::OwnPosition) => case("own_position"),
            Refusal::BadTarget(TargetProblem::NotStraight) => case("not_straight"),
            Refusal::BadTarget(TargetProblem::WrongSide { unit, .. }) => {
                Self { unit: about(unit), ..case("side") }
            }
            Refusal::BadTarget(
                TargetProblem::Untouchable(unit)
                | TargetProblem::WrongRelation(unit)
                | TargetProblem::WrongTags(unit),
            ) => Self { unit: about(unit), ..case("unit") },
            Refusal::OutOfRange(RangeProblem::TooFar { distance, range }) => {
                case("too_far").with(distance, Some(range))
            }
            Refusal::OutOfRange(RangeProblem::TooNear { distance, least }) => {
                case("too_near").with(distance, Some(least))
            }
            Refusal::OutOfRange(RangeProblem::BeyondStep { .. }) => case("beyond_step"),
            Refusal::Blocked(Obstacle::Line | Obstacle::Place) => case("line"),
            Refusal::Blocked(Obstacle::Unit(unit)) => Self { unit: about(unit), ..case("room") },
            Refusal::Blocked(Obstacle::Barred { at, .. }) => {
                Self { at: Some(world.space.coordinates(at)), ..case("barred") }
            }
            Refusal::Blocked(Obstacle::NoRoom { at, unit, .. }) => Self {
                at: Some(world.space.coordinates(at)),
                unit: unit.and_then(about),
                ..case("room")
            },
            Refusal::NotVisible(Unseen::ByUser) => case("line"),
            Refusal::CannotPay(Lack::Pool { stat, has } | Lack::Upkeep { stat, has }) => {
                named("stat", rules.name(stat)).with(has, None)
            }
            Refusal::CannotPay(Lack::Step { stat, cost, has }) => {
                named("stat", rules.name(stat)).with(has, Some(cost))
            }
            Refusal::CannotPay(Lack::Item { item, has, .. }) => {
                named("item", rules.name(item)).with(has.into(), None)
            }
            Refusal::CannotPay(Lack::EmptySlot(CostEntry::Slot(place))) => {
                let slots = &rules[ability::route(world, user, ordered)].cost.slots;
                slots.get_index(place as usize).map_or(bare.clone(), |(it, _)| named("slot", it))
            }
            _ => bare,
        }
    }

    /// That of an order which is aimed at a unit that its seat does not see, or at none that exists.
    pub(super) fn unseen() -> Self {
        Self::plain(Refusal::NotVisible(Unseen::Target))
    }

    /// One with no evidence.
    pub(super) fn plain(refusal: Refusal) -> Self {
        Self { reason: refusal.name().into(), ..Self::default() }
    }

    fn with(self, has: Fixed, needs: Option<Fixed>) -> Self {
        Self { has: Some(has.to_f64()), needs: needs.map(Fixed::to_f64), ..self }
    }
}
