//! What a player who commands an army would call an ability, and the keys that serve such armies.

use quarrel_space::Topology;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Ability, EffectKind, Either, Fixed, Game, Id, Name, UnitType, Value, Who};

/// Makes a mount turn toward the target first. Until it points there, the ability is `not_ready`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Turret {
    /// A mount of the user's body. A user that lacks it does not wait.
    pub mount: Name,
    /// It may fire once it points within so many degrees of the target.
    #[serde(default = "five_degrees")]
    pub within: Fixed,
}

fn five_degrees() -> Fixed {
    Fixed::whole(5)
}

/// What an ability is to a player who commands an army.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Role {
    Move,
    AttackMove,
    Attack,
    Stop,
    Hold,
    Build,
    Produce,
    Rally,
    Deploy,
    Board,
    Unload,
}

impl Ability {
    /// Its role if it has one, with the type of unit that it makes if that is fixed.
    pub fn role(&self) -> Option<(Role, Option<Id<UnitType>>)> {
        if self.plan.walks {
            let role = if self.plan.halts_for.is_some() { Role::AttackMove } else { Role::Move };
            return Some((role, None));
        } else if self.plan.attacks {
            return self.approach.map(|_| (Role::Attack, None));
        }
        self.effects.values().find_map(|effect| {
            let is_on_user = self.reach.is_none() || effect.who() == Who::Source;
            let role = match effect.kind {
                EffectKind::Travel { stop_for: None } => Role::Move,
                EffectKind::Travel { stop_for: Some(_) } => Role::AttackMove,
                EffectKind::Cancel { .. } if is_on_user => Role::Stop,
                EffectKind::Hold if is_on_user => Role::Hold,
                EffectKind::Spawn { .. } if self.reach.is_some() => Role::Build,
                EffectKind::Spawn { .. } => Role::Produce,
                EffectKind::Rally { .. } => Role::Rally,
                EffectKind::Transform { .. } if is_on_user => Role::Deploy,
                EffectKind::Load if effect.who() == Who::Source => Role::Board,
                EffectKind::Unload { .. } => Role::Unload,
                _ => return None,
            };
            match effect.kind {
                EffectKind::Spawn { unit: Either::Short(made), .. }
                | EffectKind::Transform { unit: Either::Short(made) } => Some((role, Some(made))),
                _ => Some((role, None)),
            }
        })
    }

    /// Whether it has a `travel` effect, in any space.
    #[inline]
    pub fn goes_far(&self) -> bool {
        self.plan.travels || self.plan.walks
    }
}

/// On a grid, makes an ability's `travel` the step of one cell that its orders repeat. Returns the
/// effect as it was written.
pub(crate) fn travel_as_step(ability: &mut Ability, game: &Game) -> Option<EffectKind> {
    let mut effects = ability.effects.values_mut().filter(|_| game.space != Topology::Plane);
    let travel = effects
        .find(|it| matches!(it.kind, EffectKind::Travel { .. }) && it.who() == Who::Source)?;
    let step = EffectKind::Step { distance: Value::one() };
    Some(std::mem::replace(&mut std::sync::Arc::make_mut(travel).kind, step))
}

/// Completes the plan of an ability that [`travel_as_step`] has changed.
pub(crate) fn plan_walk(ability: &mut Ability, travel: &EffectKind) {
    if let EffectKind::Travel { stop_for } = *travel {
        let plan = &mut ability.plan;
        (plan.walks, plan.finds_way, plan.halts_for, plan.bare_move) = (true, true, stop_for, None);
    }
}

/// Keeps the orders that replace a unit's others from going straight into the queue of their phase.
pub(crate) fn link_commands(abilities: &mut [Ability]) {
    let any_travels = abilities.iter().any(Ability::goes_far);
    for ability in abilities {
        let role = ability.role().map(|(role, _)| role);
        ability.plan.holds = role == Some(Role::Hold);
        let may_matter = !ability.route.is_empty() || role == Some(Role::Stop);
        if ability.plan.holds || ability.goes_far() || any_travels && may_matter {
            ability.plan.only_phase = None;
        }
    }
}
