//! A unit's orders, as its player is shown them.

use quarrel_rules::{Ability, Id, Ticks};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};

use super::ongoing::agenda;
use crate::{Order, Target, UnitId, UseContext, World, travel, turns};

/// One order that is under way, or waits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedOrder {
    pub ability: Id<Ability>,
    /// For a path, its end.
    pub target: Target,
    /// What `cancel` knows it by, if it was queued.
    pub number: Option<u32>,
    /// The ticks on which its wind-up began and is due.
    pub windup: Option<(Ticks, Ticks)>,
}

impl ListedOrder {
    fn of(order: &Order) -> Self {
        let target = match (order.target, order.path.back()) {
            (Target::None, Some(&end)) => Target::Point(end),
            (target, _) => target,
        };
        let number = Some(order.number).filter(|&number| number > 0);
        Self { ability: order.ability, target, number, windup: None }
    }

    fn bare(ability: Id<Ability>, target: Target) -> Self {
        Self { ability, target, number: None, windup: None }
    }
}

/// What is under way, and then what waits. A standing order is listed if it was queued or travels.
/// The others change too often, in games that have no use for the list.
pub fn of(world: &World, id: UnitId) -> Vec<ListedOrder> {
    let (unit, rules) = (&world[id], &*world.rules);
    let Some(extras) = unit.own_extras().filter(|_| unit.alive) else { return Vec::new() };
    let agenda = agenda::of(unit);
    if let Some(drawn) = agenda.and_then(|it| it.drawn.as_ref()) {
        return drawn.clone();
    }
    let begun = |context: &UseContext, due: Option<Ticks>| {
        let begun = agenda::begun_as(unit, context)?;
        let windup = due.and_then(turns::as_tick).map(|due| (begun.tick, due));
        let bare = ListedOrder::bare(context.cause.ability?, Target::None);
        Some(ListedOrder { number: Some(begun.number), windup, ..bare })
    };
    let mut listed = Vec::new();
    listed.extend(extras.windup.as_ref().and_then(|it| begun(&it.context, Some(it.due()))));
    listed.extend(extras.channel.as_ref().and_then(|it| begun(&it.context, None)));
    let approaches_far =
        |order: &Order| rules[order.ability].approach.is_some_and(|walk| rules[walk].goes_far());
    let is_shown = |order: &&Order| {
        order.queue || agenda::routed(world, order).goes_far() || approaches_far(order)
    };
    if let Some(journey) = travel::journey(unit).filter(|it| !it.is_errand()) {
        let places = journey.stops().map(Target::Point).filter(|_| journey.quarry().is_none());
        let targets = journey.quarry().map(Target::Unit).into_iter().chain(places);
        let number = agenda.and_then(|it| it.journey);
        listed.extend(
            targets.map(|it| ListedOrder { number, ..ListedOrder::bare(journey.ability, it) }),
        );
    }
    listed.extend(extras.standing.iter().filter(is_shown).map(ListedOrder::of));
    if let Some(agenda) = agenda {
        listed.extend(agenda.holds.map(|ability| ListedOrder::bare(ability, Target::None)));
        listed.extend(agenda.queued.iter().map(ListedOrder::of));
    }
    listed
}

/// Makes a unit of a drawn world show what a recording lists for it.
pub(crate) fn draw(world: &mut World, id: UnitId, orders: &[ListedOrder], rally: Option<Point>) {
    let has_agenda = agenda::of(&world[id]).is_some();
    if has_agenda || !orders.is_empty() || rally.is_some() || !of(world, id).is_empty() {
        let agenda = world.units.agenda_mut(id);
        *agenda = Default::default();
        agenda.drawn = Some(orders.into());
        // A drawing is never played, so any ability will do.
        agenda.rally = rally.map(|at| (Id::default(), at));
    }
}
