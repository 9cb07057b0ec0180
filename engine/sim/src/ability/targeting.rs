//! How an ability chooses its own target.

use crate::space::Cover;
use quarrel_rules::{Ability, Audience, Fixed, Id, Preference, Relation, Rules, Stat};
use smallvec::SmallVec;

use super::veto::{self, Asker};
use super::{CheckOptions, TargetProblem, check_aim, reach};
use crate::space::nearest::{self, Search, Ties};
use crate::space::{Circle, Sides, nearby};
use crate::tick::toss::{Toss, occasion};
use crate::{Refusal, Target, UnitId, UseContext, World, perception, teams};

const NONE_IN_REACH: Refusal = Refusal::BadTarget(TargetProblem::NoneInReach);

/// A search for the nearest that passes over fewer units is not charged for them.
const WORTH_COUNTING: usize = 64;

/// The lower, the better.
type Rank = (SmallVec<[Fixed; 4]>, u32, UnitId);

/// Where one use looks for a target, and what it wants.
struct Hunt<'a> {
    world: &'a World,
    user: UnitId,
    ability: &'a Ability,
    preferences: &'a [Preference],
    relation: Relation,
    circle: Circle,
    sides: Sides,
    toss: Toss,
}

/// The unit that an ability's preferences pick among those it can be used on. A coin breaks a tie.
pub(super) fn choose(
    world: &World,
    user: UnitId,
    id: Id<Ability>,
    context: &mut UseContext,
    options: CheckOptions,
) -> Result<UnitId, Refusal> {
    let mut hunt = Hunt::new(world, user, id, context).ok_or(NONE_IN_REACH)?;
    let Hunt { circle, sides, toss, ability, .. } = hunt;
    if let [Preference::Nearest, others @ ..] = hunt.preferences
        && !Cover::of(world, user).is_large()
    {
        let far_places = || match sides {
            Sides::Against(team) if !ability.reach.as_ref()?.unseen => {
                perception::places_of_known_enemies(world, team)
            }
            _ => None,
        };
        let search = Search { circle, sides, toss, ties: Ties::Toss };
        let mut tried = 0;
        let nearest = nearest::find(world, search, far_places, &mut |it| {
            tried += 1;
            hunt.will_do(it, context, options)
        });
        if tried >= WORTH_COUNTING {
            hunt.count_passed_over(nearest);
        }
        let nearest = nearest.ok_or(NONE_IN_REACH)?;
        if others.is_empty() {
            return Ok(nearest);
        }
        hunt.circle.range = Some(hunt.distance(nearest) + Cover::of(world, user).span());
    }
    // The full check is the dear part, so only a unit that would be the best so far gets it.
    let mut best: Option<Rank> = None;
    nearby::any_near(world, hunt.circle, sides, |other| {
        let rank = hunt.circle.reaches(world, other).then(|| hunt.rank(other));
        let is_weighed = rank.is_some() && sides.has(world[other].team);
        world.weighed.set(world.weighed.get() + u64::from(is_weighed));
        if rank.is_some()
            && (best.is_none() || rank < best)
            && hunt.will_do(other, context, options)
        {
            best = rank;
        }
        false
    });
    best.map(|(.., id)| id).ok_or(NONE_IN_REACH)
}

/// Whether an automatic ability surely has no target, which is how most tries end.
#[inline]
pub(crate) fn finds_nobody(world: &World, user: UnitId, id: Id<Ability>) -> bool {
    let ability = &world.rules[id];
    ability.auto.is_some()
        && ability.route.is_empty()
        && Hunt::new(world, user, id, &UseContext::new(world, user, id, None)).is_none()
}

/// Whether a unit is winding an ability up, or has something to use it on, ready or not: the target of
/// a standing order, or one that it would choose by itself.
pub(crate) fn has_target(tick: &mut crate::Tick<'_>, user: UnitId, ordered: Id<Ability>) -> bool {
    let (world, options) = (&*tick.world, CheckOptions::USUAL);
    let (id, extras) = (super::route(world, user, ordered), world[user].extras());
    let is_in_reach = |order: &crate::Order| {
        order.ability == ordered
            && super::can_reach(world, user, ordered, order.next_target()).is_ok()
    };
    if !world[user].derived.has_ability(&world.rules, ordered) {
        return false;
    } else if extras.winding_up() == Some(id) || extras.standing.iter().any(is_in_reach) {
        return true;
    }
    let mut context = UseContext::new(world, user, id, None);
    let Ok(target) = choose(world, user, id, &mut context, options) else { return false };
    let rules = tick.rules;
    rules[id].hooks.is_empty()
        || reach::point_at(world, &rules[id], &mut context, Target::Unit(target)).is_ok()
            && super::check_hooks(tick, rules, &mut context, Target::None, options).is_ok()
}

/// Aims a use whose target a `check` hook has refused at the best that none refuses. Returns whether
/// there is one.
#[inline(never)]
pub(super) fn choose_again(
    asker: &mut impl Asker,
    rules: &Rules,
    context: &mut UseContext,
    options: CheckOptions,
) -> bool {
    let (Some(user), Some(id), world) =
        (context.cause.source, context.cause.ability, asker.world())
    else {
        return false;
    };
    let Some(hunt) = Hunt::new(world, user, id, context) else { return false };
    let mut others =
        nearby::units_within(world, hunt.circle, hunt.sides, |it| Some(it) != context.target);
    let mut attempt = context.clone();
    others.retain(|&other| hunt.will_do(other, &mut attempt, options));
    others.sort_by_cached_key(|&other| hunt.rank(other));
    for other in others {
        if reach::point_at(asker.world(), &rules[id], &mut attempt, Target::Unit(other)).is_err() {
            continue;
        }
        match veto::objection(asker, rules, &attempt) {
            Some(objection) if objection.is_fault() => break,
            Some(_) => {}
            None => {
                *context = attempt;
                return true;
            }
        }
    }
    false
}

impl<'a> Hunt<'a> {
    /// `None` if nobody is near enough, which is how most searches end.
    #[inline(always)]
    fn new(world: &'a World, user: UnitId, id: Id<Ability>, context: &UseContext) -> Option<Self> {
        let ability = &world.rules[id];
        let (reach, preferences) = (ability.reach.as_ref()?, &ability.auto.as_ref()?.prefer[..]);
        let (range, metric) =
            (reach::range(world, ability, context), reach::metric_of(world, reach));
        let circle = Circle { centre: context.from, range, metric }.widened(Cover::of(world, user));
        let relation = reach.target.as_ref().map_or(Relation::Enemy, |sort| sort.relation);
        let sides = Sides::of(world, relation, &context.cause);
        nearby::any_near(world, circle, sides, |_| true).then(|| {
            let toss =
                Toss::new(world, occasion::TARGET + id.index() as u64).by(world.units.lot(user));
            Self { world, user, ability, preferences, relation, circle, sides, toss }
        })
    }

    #[inline]
    fn will_do(&self, target: UnitId, context: &mut UseContext, options: CheckOptions) -> bool {
        let Self { world, user, ability, .. } = *self;
        teams::is_related(world, self.relation, &context.cause, target)
            && check_aim(world, user, ability, context, Target::Unit(target), options).is_ok()
    }

    /// Counts the units that any search for the nearest must have tried, whatever index it had.
    #[cold]
    fn count_passed_over(&self, nearest: Option<UnitId>) {
        let Self { world, circle, sides, .. } = *self;
        let nearer = |id: UnitId| {
            let to = Cover::of(world, id).part_at(world[id].at);
            Cover::from(circle.centre).distance(&world.space, circle.metric, to)
                - Fixed::from_millionths(1)
        };
        let (circle, team) = (
            Circle { range: nearest.map(nearer).or(circle.range), ..circle },
            world[self.user].team,
        );
        let is_foe = |id: UnitId| {
            !matches!(sides, Sides::Against(_)) || world.teams.are_enemies(team, world[id].team)
        };
        let is_known = |id: UnitId| {
            sides.has(world[id].team) && is_foe(id) && perception::sees_unit(world, team, id)
        };
        let passed = nearby::units_within(world, circle, sides, is_known).len();
        if passed >= WORTH_COUNTING {
            world.weighed.set(world.weighed.get() + passed as u64);
        }
    }

    #[inline]
    fn distance(&self, id: UnitId) -> Fixed {
        let (world, own) = (self.world, Cover::of(self.world, self.user));
        let from = if own.is_large() { own } else { own.moved_to(self.circle.centre) };
        from.distance(&world.space, self.circle.metric, Cover::of(world, id))
    }

    fn rank(&self, id: UnitId) -> Rank {
        let (world, unit) = (self.world, &self.world[id]);
        let distance = || self.distance(id);
        // Units whose stat the team may not read come last, and tie with each other.
        let known = |stat: Id<Stat>| {
            let is_known = world.rules[stat].audience == Audience::Seen
                || self.ability.reach.as_ref().is_some_and(|reach| reach.unseen)
                || perception::knows_stat(world, world[self.user].team, id, stat);
            is_known.then(|| world.stat(unit, stat))
        };
        let score = |preference: &Preference| match *preference {
            Preference::Nearest => distance(),
            Preference::Farthest => -distance(),
            Preference::Least(stat) => known(stat).unwrap_or(Fixed::MAX),
            Preference::Most(stat) => known(stat).map_or(Fixed::MAX, |value| -value),
            Preference::Tagged(tag) => Fixed::from(u32::from(!unit.derived.tags().contains(tag))),
        };
        (self.preferences.iter().map(score).collect(), self.toss.of_unit(world.units.lot(id)), id)
    }
}
