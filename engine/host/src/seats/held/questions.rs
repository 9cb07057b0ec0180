//! What is asked of one order, whether it is held or stands.

use quarrel_sim::orders::outlook;
use quarrel_sim::space::gathering;
use quarrel_sim::{Order, Refusal, Target, UnitId, World, ability};

use super::verdict::{Asker, Verdict, is_about_reach};
use crate::seats::RefusalDetail;

/// An order as each of its units has it.
pub(super) fn shares(order: &Order) -> impl Iterator<Item = Order> + '_ {
    order.units().map(|unit| Order { unit, others: None, ..order.clone() })
}

/// The same order for some of its units, if there are any.
pub(super) fn only_for(order: Order, units: Vec<UnitId>) -> Option<Order> {
    match order.others {
        Some(_) => order.for_group(units),
        None => (!units.is_empty()).then_some(order),
    }
}

/// Turns an order's target into a path.
pub(super) fn find_way(
    asker: Asker<'_>,
    order: &mut Order,
    is_leaving: impl Fn(UnitId) -> bool,
    budget: &mut u64,
) -> Verdict {
    if let Target::Point(to) = order.target {
        let Some(path) =
            gathering::way(asker, (order.unit, order.ability), to, &is_leaving, budget)
        else {
            return Verdict::Refused(RefusalDetail::plain(Refusal::NoPath));
        };
        (order.path, order.target, order.repeat) = (path.into(), Target::None, true);
    }
    Verdict::of(asker, order, is_leaving)
}

pub(super) fn has_path(world: &World, id: UnitId) -> bool {
    let mut standing = world[id].extras().standing.iter();
    standing.any(|order| !order.path.is_empty() && !is_walked(world, order))
}

/// A path that has been walked to its end stands until the next tick.
pub(super) fn is_walked(world: &World, order: &Order) -> bool {
    !order.path.is_empty() && order.path.iter().all(|&cell| cell == world[order.unit].at)
}

/// Why a standing order is idle, if that is for its cost or for where its target is.
pub(super) fn hindrance(world: &World, order: &Order) -> Option<RefusalDetail> {
    let (user, ability) = (order.unit, order.ability);
    let stays = order.target != Target::None && !outlook::walks(world, order);
    let out_of_reach =
        || ability::can_reach(world, user, ability, order.target).err().map(Into::into);
    let lack =
        ability::hindrance(world, user, ability).err().filter(|it| *it != Refusal::NotYourTurn);
    let grounds =
        lack.map(Into::into).or_else(|| out_of_reach().filter(|it| stays && is_about_reach(it)))?;
    Some(RefusalDetail::of(world, (user, ability), &grounds))
}
