//! The default cadence, once a tick, without a clock.

use quarrel_rules::{Ability, Id, Ticks};
use serde::{Deserialize, Serialize};

use crate::world::Survivors;

/// An ability that a unit has used on a tick, and that is ready again on the next.
///
/// Most units use one such ability a tick, and this notes it in the six bytes that a unit has to
/// spare. A second one, or one whose index does not fit, gets a cooldown like any other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(Ticks, Id<Ability>)", into = "(Ticks, Id<Ability>)")]
#[repr(C, packed(2))]
pub(crate) struct LastUse {
    /// 0, which is no tick, while there is none.
    tick: Ticks,
    ability: u16,
}

impl LastUse {
    #[inline(always)]
    pub fn new(tick: Ticks, ability: Id<Ability>) -> Option<Self> {
        Some(Self { tick, ability: ability.index().try_into().ok()? })
    }

    /// Whether it notes no use on this tick, and so has room for one.
    #[inline(always)]
    pub fn is_free_on(self, tick: Ticks) -> bool {
        self.tick != tick
    }

    #[inline(always)]
    pub(super) fn is(self, tick: Ticks, ability: Id<Ability>) -> bool {
        self.tick == tick && tick != 0 && usize::from(self.ability) == ability.index()
    }

    /// Forgets an ability that a reload removes.
    pub fn prune(&mut self, survivors: &Survivors<'_>) {
        let (tick, ability) = (*self).into();
        if tick != 0 && !survivors.has::<Ability>(ability) {
            *self = Self::default();
        }
    }
}

impl From<(Ticks, Id<Ability>)> for LastUse {
    fn from((tick, ability): (Ticks, Id<Ability>)) -> Self {
        Self::new(tick, ability).unwrap_or_default()
    }
}

impl From<LastUse> for (Ticks, Id<Ability>) {
    fn from(last: LastUse) -> Self {
        (last.tick, Id::new(last.ability.into()))
    }
}
