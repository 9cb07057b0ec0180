//! What becomes of an order that a person means to give.

use quarrel_sim::ability::{CheckHooks, Grounds, Obstacle, TargetProblem, Wait, preview};
use quarrel_sim::orders::outlook;
use quarrel_sim::{Refusal, UnitId, World, turns};
use schemars::JsonSchema;
use serde::Serialize;

use super::RefusalDetail;
use crate::Order;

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
    Refused(RefusalDetail),
}

impl Verdict {
    pub fn of(
        (world, hooks): (&World, &dyn CheckHooks),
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
        let stands = outlook::stands(order);
        // While a person takes a turn, no tick passes.
        let is_endless = |wait: &Refusal| match wait {
            Refusal::NotReady(Wait::NotCharging) => true,
            Refusal::NotReady(_) => takes_turns && !stands,
            _ => false,
        };
        if let Some(wait) = wait.filter(is_endless) {
            return Self::Refused(detail(wait.into()));
        }
        match (preview::check(world, order, hooks, is_leaving), wait) {
            (Err(grounds), _) if order.path.is_empty() && stands && is_about_reach(&grounds) => {
                match world.rules[order.ability].approach {
                    Some(_) => Self::Ready,
                    None => Self::Stands(detail(grounds)),
                }
            }
            (Err(grounds), _) => Self::Refused(detail(grounds)),
            (Ok(()), Some(wait)) if !stands => Self::Early(detail(wait.into())),
            (Ok(()), _) => Self::Ready,
        }
    }

    pub fn finding(self, order: &Order) -> Option<Finding> {
        let (refused, why) = match self {
            Self::Ready => return None,
            Self::Stands(why) | Self::Early(why) => (false, why),
            Self::Refused(why) => (true, why),
        };
        Some(Finding { order: order.clone(), refused, why })
    }
}

/// Whether it might pass if the user or its target stood somewhere else.
pub(super) fn is_about_reach(grounds: &Grounds) -> bool {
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
