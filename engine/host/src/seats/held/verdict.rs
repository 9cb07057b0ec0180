//! What becomes of an order that a person means to give.

use quarrel_sim::ability::{CheckHooks, Grounds, Obstacle, TargetProblem, Wait, preview};
use quarrel_sim::orders::outlook;
use quarrel_sim::{Refusal, UnitId, World, turns};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Order;
use crate::seats::RefusalDetail;

/// A world, and the means to ask its hooks.
pub(super) type Asker<'a> = (&'a World, &'a dyn CheckHooks);

/// What keeps an order from being carried out at once.
#[derive(Serialize, JsonSchema)]
pub struct Finding {
    pub(super) order: Order,
    /// It has been dropped. Otherwise it waits.
    pub(super) refused: bool,
    pub(super) why: RefusalDetail,
}

pub(super) enum Verdict {
    /// It can be given for the coming tick.
    Ready,
    /// It can be given, and will stand idle until this changes.
    Stands(RefusalDetail),
    /// It would be refused if it were given before this has passed.
    Early(RefusalDetail),
    /// It is for one use, and its unit must first walk into reach.
    Distant,
    Refused(RefusalDetail),
}

impl Verdict {
    pub fn of(
        (world, hooks): Asker<'_>,
        order: &quarrel_sim::Order,
        is_leaving: impl Fn(UnitId) -> bool,
    ) -> Self {
        let detail =
            |grounds: Grounds| RefusalDetail::of(world, (order.unit, order.ability), &grounds);
        let takes_turns = turns::are_taken(world);
        if takes_turns && world.turns.open().is_none() {
            return Self::Early(detail(Refusal::NotYourTurn.into()));
        }
        let wait = preview::wait(world, order.unit, order.ability);
        let stands = outlook::stands(world, order);
        // While a person takes a turn, no tick passes.
        let is_endless = |wait: &Refusal| match wait {
            Refusal::NotReady(Wait::NotCharging) => true,
            Refusal::NotReady(_) => takes_turns && !stands,
            _ => false,
        };
        if let Some(wait) = wait.filter(is_endless) {
            return Self::Refused(detail(wait.into()));
        }
        let approaches = world.rules[order.ability].approach.is_some();
        match (preview::check(world, order, hooks, is_leaving), wait) {
            (Err(grounds), _) if order.path.is_empty() && is_about_reach(&grounds) => {
                match (stands, approaches) {
                    (true, true) => Self::Ready,
                    (false, true) => Self::Distant,
                    (true, false) => Self::Stands(detail(grounds)),
                    (false, false) => Self::Refused(detail(grounds)),
                }
            }
            (Err(grounds @ Grounds::Check(Refusal::CannotPay(_) | Refusal::InvalidState)), _)
                if order.queue =>
            {
                Self::Stands(detail(grounds))
            }
            (Err(grounds), _) => Self::Refused(detail(grounds)),
            (Ok(()), Some(wait)) if !stands => Self::Early(detail(wait.into())),
            (Ok(()), _) => Self::Ready,
        }
    }

    pub fn finding(self, world: &World, order: &quarrel_sim::Order) -> Option<Finding> {
        let (refused, why) = match self {
            Self::Ready | Self::Distant => return None,
            Self::Stands(why) | Self::Early(why) => (false, why),
            Self::Refused(why) => (true, why),
        };
        Some(Finding { order: Order::of(world, order), refused, why })
    }
}

/// Whether it might pass if the user or its target stood somewhere else.
pub(crate) fn is_about_reach(grounds: &Grounds) -> bool {
    matches!(
        grounds,
        Grounds::Check(
            Refusal::OutOfRange(_)
                | Refusal::NotVisible(_)
                | Refusal::Blocked(Obstacle::Line | Obstacle::Place)
                | Refusal::BadTarget(TargetProblem::WrongSide { .. })
        )
    )
}
