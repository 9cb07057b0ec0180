//! The built-in brain that picks evenly among a unit's [actions](crate::orders::actions).

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_rules::{Ability, Id};
use quarrel_space::prefetch;

use super::thinks_now;
use crate::orders::actions::Span;
use crate::orders::{Act, Batch};
use crate::teams::{Seat, seats};
use crate::tick::phase_runs;
use crate::tick::toss::{Toss, occasion};
use crate::units::{AHEAD, DerivedStats};
use crate::{TeamId, World, turns};

/// Stats that keep changing a range would otherwise fill memory with lists.
const MOST_LISTS: usize = 256;

type Choices = Arc<[Act]>;

/// The actions of units, by what they depend on.
#[derive(Clone, Debug, Default)]
pub(super) struct ChoiceLists(BTreeMap<Vec<Span>, Choices>);

impl ChoiceLists {
    /// The actions of a unit's abilities that some phase of this tick takes.
    fn of(&mut self, world: &World, derived: &DerivedStats) -> Choices {
        let has_phase = |&id: &Id<Ability>| {
            world.rules[id].plan.slots.iter().any(|slot| phase_runs(world, slot.name))
        };
        let abilities = derived.abilities().iter().copied().filter(has_phase);
        let spans = Vec::from_iter(abilities.map(|id| Span::of(world, derived, id)));
        if self.0.len() >= MOST_LISTS {
            self.0.clear();
        }
        let list = |spans: &Vec<Span>| {
            spans
                .iter()
                .flat_map(|span| span.actions(world))
                .map(|(id, aim)| Act::new(id, aim))
                .collect()
        };
        self.0.entry(spans).or_insert_with_key(list).clone()
    }
}

/// Adds an order for each unit that has this brain.
pub(crate) fn think(world: &mut World, orders: &mut Batch) {
    if !world.units.brains().any(|brain| world.rules[brain].random) {
        return;
    }
    let is_idle = |team| Seat::Team(team).is_held(world) || world.teams[team].alive() == 0;
    if (0..world.teams.slots()).map(TeamId::new).all(is_idle) {
        return;
    }
    let (mut lists, toss) =
        (std::mem::take(&mut world.brains.choices), Toss::new(world, occasion::PICK));
    let (units, mut rest) = (world.units.stored(), world.units.listed_living());
    let anyone_is_held = !world.teams.held().is_empty();
    let takes_turns = turns::are_taken(world);
    // Units mostly come in runs that share their brain and their stats.
    while let [first, ..] = rest {
        let first = &units[first.index()];
        let picks = first
            .brain
            .map(|brain| &world.rules[brain])
            .is_some_and(|it| it.random && thinks_now(world, it));
        let choices = picks.then(|| lists.of(world, &first.derived));
        let choices = choices.as_deref().unwrap_or_default();
        while let [id, later @ ..] = rest {
            prefetch(units.as_ptr().wrapping_add(id.index() + 2 * AHEAD));
            let unit = &units[id.index()];
            if unit.brain != first.brain || !Arc::ptr_eq(&unit.derived, &first.derived) {
                break;
            }
            if !choices.is_empty()
                && unit.alive
                && !(anyone_is_held && seats::is_held(world, *id))
                && (!takes_turns || turns::may_act(world, *id))
            {
                orders.push(*id, choices[toss.by(world.units.lot(*id)).below(choices.len())]);
            }
            rest = later;
        }
    }
    world.brains.choices = lists;
}
