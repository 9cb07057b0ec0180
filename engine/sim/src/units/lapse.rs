//! Stopping what a unit has under way when the reason for it has gone: the unit has changed sides,
//! or has lost the ability.

use std::collections::BTreeSet;

use quarrel_rules::{Ability, Id, Rules};
use serde::{Deserialize, Serialize};

use super::{Unit, UnitId, gear};
use crate::ability::{channel, windup};
use crate::orders::recall;
use crate::{Refusal, TeamId, Tick, UseContext, World};

/// Why a use cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lapse {
    ChangedSides,
    LostAbility,
}

impl Lapse {
    pub fn refusal(self) -> Refusal {
        match self {
            Self::ChangedSides => Refusal::ChangedSides,
            Self::LostAbility => Refusal::UnknownAbility,
        }
    }
}

/// A unit's side and abilities, noted before a change.
pub(super) struct Footing {
    team: TeamId,
    abilities: Vec<Id<Ability>>,
}

/// What a change has taken from a unit.
struct Loss {
    side: bool,
    /// With those that only they were routed to.
    abilities: BTreeSet<Id<Ability>>,
}

impl Footing {
    pub fn of(unit: &Unit) -> Self {
        Self { team: unit.team, abilities: unit.derived.abilities().to_vec() }
    }

    fn loss(&self, rules: &Rules, unit: &Unit) -> Option<Loss> {
        let (side, now) = (unit.team != self.team, unit.derived.abilities());
        let mut abilities = BTreeSet::new();
        if self.abilities != now {
            let kept = with_routes(rules, now.iter().chain(&rules.innate));
            abilities.extend(with_routes(rules, &self.abilities).difference(&kept));
        }
        (unit.alive && (side || !abilities.is_empty())).then_some(Loss { side, abilities })
    }
}

impl Loss {
    fn takes(&self, ability: Id<Ability>) -> bool {
        self.abilities.contains(&ability)
    }

    /// Why a use that is under way cannot go on, if it cannot.
    fn ends(&self, context: &UseContext) -> Option<Lapse> {
        if self.side {
            return Some(Lapse::ChangedSides);
        }
        self.takes(context.cause.ability?).then_some(Lapse::LostAbility)
    }

    fn takes_selection(&self, unit: &Unit) -> bool {
        unit.extras().selection.as_ref().is_some_and(|it| self.takes(it.ability))
    }

    fn drop_orders_and_plan(&self, world: &mut World, id: UnitId) {
        if self.side {
            recall::all(world, id);
            world.brains.memories.forget(id);
        } else {
            recall::of_abilities(world, id, |ability| self.takes(ability));
            world.brains.memories.drop_plan(id);
        }
    }
}

/// Some abilities, and all that an order for one of them may be routed to.
fn with_routes<'a>(
    rules: &Rules,
    abilities: impl IntoIterator<Item = &'a Id<Ability>>,
) -> BTreeSet<Id<Ability>> {
    let (mut found, mut next) = (BTreeSet::new(), Vec::from_iter(abilities.into_iter().copied()));
    while let Some(ability) = next.pop() {
        if found.insert(ability) {
            next.extend(rules[ability].route.values().filter_map(|route| route.to));
        }
    }
    found
}

/// Stops whatever a unit had under way on a footing that it has lost.
pub(super) fn follow(tick: &mut Tick<'_>, id: UnitId, before: &Footing) {
    let Some(loss) = before.loss(tick.rules, &tick.world[id]) else { return };
    loss.drop_orders_and_plan(tick.world, id);
    if loss.takes_selection(&tick.world[id]) {
        gear::select(tick, id, None, Vec::new());
    }
    // A use that has paid with the last of the item that gave its ability still lands.
    let paid_up = gear::uses_that_spent_items(&tick.world.units, id);
    let ends = |context: &UseContext| {
        let is_paid_up = !loss.side && paid_up.contains(&context.cause.use_id);
        loss.ends(context).filter(|_| context.cause.source == Some(id) && !is_paid_up)
    };
    let reason = |context: &UseContext| ends(context).map(|lapse| lapse.refusal().name());
    for held in recall::held(tick.world, |context| ends(context).is_some()) {
        windup::report_interrupted(tick, id, &held, reason(&held).unwrap_or_default());
    }
    if let Some(why) = tick.world[id].extras().windup.as_ref().and_then(|it| reason(&it.context)) {
        windup::interrupt(tick, id, why);
    }
    if let Some(why) = tick.world[id].extras().channel.as_ref().and_then(|it| reason(&it.context)) {
        channel::end(tick, id, Some(why));
    }
}

/// Likewise for a reload. That has no events, so a wind-up or channel is only marked, and ends on
/// the next tick before it does any more. `carried_over` gives an old ability's new id.
pub(super) fn follow_reload(
    old: &World,
    new: &mut World,
    id: UnitId,
    carried_over: impl Fn(Id<Ability>) -> Option<Id<Ability>>,
) {
    let had = with_routes(&old.rules, old[id].derived.abilities().iter().chain(&old.rules.innate));
    let abilities = had.into_iter().filter_map(carried_over).collect();
    let before = Footing { team: old[id].team, abilities };
    let Some(loss) = before.loss(&new.rules, &new[id]) else { return };
    loss.drop_orders_and_plan(new, id);
    let deselects = loss.takes_selection(&new[id]);
    let Some(extras) = &mut new.units.get_mut(id).extras else { return };
    extras.selection.take_if(|_| deselects);
    if let Some(windup) = &mut extras.windup {
        windup.lapse = windup.lapse.or(loss.ends(&windup.context));
    }
    if let Some(channel) = &mut extras.channel {
        channel.lapse = channel.lapse.or(loss.ends(&channel.context));
    }
}
