//! Healing.

use quarrel_rules::{Adjusted, Fixed, Tags, UnitHook};

use super::damage;
use crate::events::emit;
use crate::scripts::hooks::{self, News};
use crate::units::pools;
use crate::{Cause, Report, Tick, UnitId};

pub(super) fn run(tick: &mut Tick<'_>, id: UnitId, amount: Fixed, cause: &Cause) -> Report {
    let tags = damage::tags_of(tick.rules, cause, &Tags::default());
    let amount = tick.world[id].derived.adjust(tick.rules, Adjusted::HealingTaken, &tags, amount);
    let news = News::to(id, cause, Some(amount.max(Fixed::ZERO)));
    let amount = hooks::amend(tick, id, UnitHook::BeforeHeal, news, &mut ());
    let Some(amount) = amount.filter(|_| tick.world[id].alive) else { return Report::FAILED };
    let gained = pools::add_hp(&mut tick.world.units, id, amount.max(Fixed::ZERO));
    emit!(
        tick,
        Some(id),
        Healed {
            source: cause.source,
            target: id,
            ability: cause.ability_name(tick.rules),
            amount: gained,
            hp: tick.world[id].hp,
        }
    );
    Report::done(gained)
}
