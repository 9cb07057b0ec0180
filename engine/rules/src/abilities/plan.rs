//! What linking works out about an ability: what it is for, and which stages a use can skip.

use quarrel_space::{Metric, Point, Topology};

use crate::{
    Ability, Delivery, Effect, EffectKind, Either, Fixed, Game, Id, Phase, Reach, Relation, Slot,
    Steady,
};

/// Routes may form a loop, so an attack is looked for only this many routes away.
const DEEPEST_ROUTE: usize = 4;

/// What linking worked out about an ability.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub slots: Vec<Slot>,
    /// Its phase, if it has just one and that has no conditions.
    pub only_phase: Option<Id<Phase>>,
    /// It has a cadence, group, wind-up, parameters, a requirement or a cost, or is disabled.
    pub conditional: bool,
    /// Its cadence is the default: once a tick.
    pub once_a_tick: bool,
    /// Its effects land as it is used: nothing waits, travels, rolls to hit or calls a hook.
    pub immediate: bool,
    /// An effect, such as a step, can refuse the order.
    pub gated: bool,
    /// It steps, so the ground that it enters scales its cooldown.
    pub steps: bool,
    /// It steps, and pays for that ground from a pool instead.
    pub pays_terrain: bool,
    /// It steps or jumps, so it is aimed at where its user is to be.
    pub moves_user: bool,
    /// It has a `travel` effect.
    pub travels: bool,
    /// Aimed at a far cell, it walks there.
    pub finds_way: bool,
    /// It was written to `travel`, on a grid. It steps, and its orders stand until they arrive.
    pub walks: bool,
    /// The `stop_for` of that `travel`.
    pub halts_for: Option<Id<Ability>>,
    /// It makes its user hold.
    pub holds: bool,
    /// It can only be aimed at a unit.
    pub needs_unit: bool,
    /// Aiming it at a unit only gives it a place to go to.
    pub aims_at_places: bool,
    /// Aimed at a place, it is refused unless a unit stands there in this relation to its user.
    pub needs_occupant: Option<Relation>,
    /// What it does, if that is nothing but move its user.
    pub bare_move: Option<BareMove>,
    /// It is one step of one cell, and its standing order waits in silence for as long as that is taken.
    pub queues_up: bool,
    /// While it cools, trying it can only be refused in silence.
    pub can_rest: bool,
    /// It deals damage to others, is aimed at enemies, or is routed to an ability that is an attack.
    pub attacks: bool,
    /// An item, a style or a status gives it, so a unit may come to have it.
    pub can_be_gained: bool,
    /// How it walks its user, if it does.
    pub gait: Option<Gait>,
}

/// A move with no cost, cadence, hook or condition, so that room is all that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BareMove {
    /// A step of one cell.
    Step,
    /// A teleport to a place whose [remoteness](quarrel_space::Topology::remoteness) is from `least`
    /// to `most`.
    Jump { metric: Metric, least: u64, most: u64, short: ShortHops },
}

/// Some of the offsets that a jump on squares may take: a bit for each from -4 to 3 along both axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShortHops(u64);

impl ShortHops {
    fn of(allows: impl Fn(Point) -> bool) -> Self {
        let allowed = (0..64).filter(|bit| allows(Point::new(bit % 8 - 4, bit / 8 - 4)));
        Self(allowed.fold(0, |bits, bit| bits | 1 << bit))
    }

    #[inline(always)]
    pub fn contains(self, by: Point) -> bool {
        let (x, y) = (by.x.wrapping_add(4) as u32, by.y.wrapping_add(4) as u32);
        x | y < 8 && self.0 >> (y * 8 + x) & 1 == 1
    }
}

/// How an ability walks its user. Brains prefer the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gait {
    /// It travels on the plane.
    Travel,
    OneCell,
    Other,
}

impl Plan {
    pub(crate) fn of(ability: &Ability, game: &Game, default_phase: Id<Phase>) -> Self {
        let always = |name| vec![Slot { name, moved: None, arrivals: true }];
        let slots = match &ability.phase {
            None => always(default_phase),
            Some(Either::Short(phase)) => always(*phase),
            Some(Either::Long(slots)) => slots.clone(),
        };
        let (cadence, effects) = (&ability.cadence, || ability.effects.values());
        let instant = matches!(ability.delivery, Delivery::Instant);
        let waits = ability.windup.is_some()
            || cadence.burst.is_some()
            || ability.deliver_in.is_some()
            || ability.channel.is_some();
        let sort = ability.reach.as_ref().and_then(|reach| reach.target.as_ref());
        let is_homing = matches!(ability.delivery, Delivery::Homing(_));
        let needs_unit = ability.reach.is_some() && (sort.is_some() || is_homing);
        let aims_as_ordered = ability.route.is_empty() && ability.delivery.mount().is_none();
        let mut plan = Self {
            only_phase: match slots[..] {
                [Slot { name, moved: None, arrivals: true }] => Some(name),
                _ => None,
            },
            slots,
            conditional: waits
                || ability.about.disabled
                || cadence.is_timed()
                || cadence.timer.is_some()
                || ability.group.is_some()
                || ability.requires.is_some()
                || !ability.params.is_empty()
                || !ability.cost.is_free(),
            once_a_tick: !cadence.is_timed()
                && !cadence.free
                && cadence.timer.is_none()
                && cadence.charges.is_none(),
            immediate: instant
                && !waits
                && ability.accuracy.is_none()
                && ability.hooks.is_empty()
                && effects().len() == 1
                && effects().all(|effect| effect.delay.is_none()),
            gated: instant && effects().any(|effect| effect.gates()),
            steps: instant && effects().any(|it| it.gates() && gait(it).is_some()),
            needs_unit,
            aims_at_places: !needs_unit
                && !is_homing
                && (!instant || ability.reach.is_none() || effects().any(|it| it.gates())),
            needs_occupant: (needs_unit && aims_as_ordered)
                .then(|| sort.map_or(Relation::Any, |sort| sort.relation)),
            moves_user: instant
                && effects().any(|it| {
                    it.gates() && matches!(it.kind, EffectKind::Step { .. } | EffectKind::Teleport)
                }),
            travels: effects().any(|it| it.gates() && matches!(it.kind, EffectKind::Travel { .. })),
            pays_terrain: false,
            finds_way: false,
            walks: false,
            halts_for: None,
            holds: false,
            bare_move: None,
            queues_up: false,
            can_rest: cadence.per_turn.is_none()
                && ability.route.is_empty()
                && ability.stop_on.is_empty(),
            can_be_gained: false,
            attacks: sort.is_some_and(|sort| sort.relation == Relation::Enemy)
                || hurts_others(ability),
            gait: effects().filter(|effect| effect.to.is_none()).find_map(|effect| gait(effect)),
        };
        if plan.travels && game.space == Topology::Plane {
            plan.gait = Some(Gait::Travel);
        }
        plan.queues_up = plan.steps
            && plan.can_rest
            && plan.gait == Some(Gait::OneCell)
            && effects().len() == 1
            && ability.cost.is_free()
            && ability.reach.is_none()
            && ability.channel.is_none();
        plan.pays_terrain = plan.steps && ability.cost.pools.values().any(Steady::is_from_terrain);
        if plan.steps && game.space != Topology::Plane {
            plan.finds_way =
                plan.gait == Some(Gait::OneCell) && ability.finds_way.unwrap_or(plan.pays_terrain);
        }
        if plan.immediate && plan.once_a_tick && !plan.conditional && !plan.needs_unit {
            plan.bare_move = bare_move(ability, game);
        }
        plan
    }
}

fn gait(effect: &Effect) -> Option<Gait> {
    let EffectKind::Step { distance } = &effect.kind else { return None };
    Some(if distance.literal() == Some(Fixed::ONE) { Gait::OneCell } else { Gait::Other })
}

/// With neither a reach nor a delivery, an ability's damage would fall on its user.
fn hurts_others(ability: &Ability) -> bool {
    let hurts = |it: &Effect| it.to.is_none() && matches!(it.kind, EffectKind::Damage { .. });
    (ability.reach.is_some() || !matches!(ability.delivery, Delivery::Instant))
        && ability.effects.values().any(|effect| hurts(effect))
}

/// Marks the abilities that are routed to attacks, or whose shots end in one, as attacks too.
pub(crate) fn mark_attacks(abilities: &mut [Ability]) {
    for _ in 0..DEEPEST_ROUTE {
        let leads_to_one = |ability: &Ability| {
            let mut routes =
                ability.route.values().filter_map(|route| abilities.get(route.to?.index()));
            let mut bursts = ability.delivery.on_end().filter_map(|effect| match effect.kind {
                EffectKind::Use { ability, .. } => abilities.get(ability.index()),
                _ => None,
            });
            routes.any(|to| to.plan.attacks) || bursts.any(|it| it.plan.attacks)
        };
        let found = Vec::from_iter((0..abilities.len()).filter(|&it| leads_to_one(&abilities[it])));
        for index in found {
            abilities[index].plan.attacks = true;
        }
    }
}

/// For an ability whose one effect lands at once.
fn bare_move(ability: &Ability, game: &Game) -> Option<BareMove> {
    let effect = &ability.effects[0];
    let is_plain = effect.to.is_none()
        && effect.only.is_none()
        && effect.chance.is_none()
        && effect.on.is_empty()
        && ability.route.is_empty()
        && ability.auto.is_none();
    match (&effect.kind, &ability.reach) {
        (EffectKind::Teleport, Some(reach)) if is_plain => jump(reach, game),
        (_, None) if is_plain && gait(effect) == Some(Gait::OneCell) => Some(BareMove::Step),
        _ => None,
    }
}

/// `None` unless distances that are written out are all that limits the reach.
fn jump(reach: &Reach, game: &Game) -> Option<BareMove> {
    if reach.sight || reach.clear_shot || reach.seen || reach.open {
        return None;
    }
    let metric = reach.metric.unwrap_or(game.metric);
    let written = |limit: &Option<Steady>, unset| {
        limit.as_ref().map_or(Some(unset), |it| it.value().literal())
    };
    let (range, min_range) =
        (written(&reach.range, Fixed::MAX)?, written(&reach.min_range, Fixed::ZERO)?);
    let too_near = game.space.remoteness_within(metric, min_range.millionths().saturating_sub(1));
    let least = too_near.map_or(0, |it| it.saturating_add(1)).max(u64::from(!reach.own_position));
    let most = game.space.remoteness_within(metric, range.millionths())?;
    let allows =
        |by| (least..=most).contains(&Topology::Square.remoteness(metric, Point::default(), by));
    Some(BareMove::Jump { metric, least, most, short: ShortHops::of(allows) })
}
