//! The one shortcut past the pipeline: bare moves that nobody is listening for.

use std::hint::select_unpredictable;

use quarrel_space::prefetch;

use super::Play;
use super::intake::{Origin, Pending};
use crate::world::{AHEAD, fetch_unit};
use crate::{EventKind, Target, World};

/// The budget is asked about at most this many orders at once.
const MOST: usize = 1024;

impl Play<'_> {
    /// Whether an order may be one for [`Play::move_barely`].
    #[inline(always)]
    pub(super) fn is_bare(&self, pending: &Pending) -> bool {
        pending.origin == Origin::Random && self.rules[pending.ability].plan.bare_move
    }

    /// Resolves the leading orders that need only a test for room, and returns how many there were.
    ///
    /// The random brain's choices are in range as they are listed, and that holds while their user
    /// has neither moved nor had its abilities blocked or adjusted.
    #[inline(never)]
    pub(super) fn move_barely(&mut self, orders: &[Pending]) -> usize {
        let heard = self.wanted.has(EventKind::Used) || self.wanted.has(EventKind::Moved);
        let on_plain_board = self.world.field.is_none() && !self.world.has_loose_units();
        if heard
            || !on_plain_board
            || !self.is_settled()
            || !self.budget.allows_orders(orders.len().min(MOST))
        {
            return 0;
        }
        let large = self.world.outgrows_cache();
        let World { state, board, grid, .. } = &mut *self.world;
        let (abilities, grid) = (&self.rules.definitions.abilities[..], &**grid);
        let (units, tick, mut uses) = (&mut state.units[..], state.tick, 0);
        let (solid, roster) = (&mut board.solid[..], &mut board.roster);
        let (mut count, mut known_bare) = (0, None);
        while let Some(pending) = orders.get(count).filter(|_| count < MOST) {
            if large && let Some(later) = orders.get(count + AHEAD) {
                fetch_unit(units, Some(&later.unit));
                if let Target::Point(at) = later.target {
                    prefetch(solid.as_ptr().wrapping_add(grid.rough_index(at)));
                    grid.fetch(grid.rough_index(at));
                }
                let sooner = units[orders[count + AHEAD / 2].unit.index()].at;
                prefetch(solid.as_ptr().wrapping_add(grid.rough_index(sooner)));
            }
            let unit = &mut units[pending.unit.index()];
            let bare = pending.origin == Origin::Random
                && (known_bare.replace(pending.ability) == Some(pending.ability)
                    || abilities[pending.ability.index()].plan.bare_move);
            if !bare || unit.moved_on == tick || !unit.profile.moves_freely {
                break;
            }
            let (from, layer) = (unit.at, unit.profile.layer());
            let to = match pending.target {
                Target::Point(to) => Some(to),
                Target::Dir(dir) => {
                    grid.topology().step(from, dir).filter(|&to| grid.can_step(from, to, layer))
                }
                Target::None | Target::Unit(_) => break,
            };
            count += 1;
            let Some(to) = to.filter(|&to| unit.alive && grid.contains(to)) else { continue };
            let (old, new) = (grid.rough_index(from), grid.rough_index(to));
            // In a crowd, whether there is room is a coin toss, so no branch depends on it.
            let open = grid.passable_at(new, layer);
            let moves = open & (solid[new] == 0);
            uses += u64::from(moves | open & (new == old));
            let Some(own) = solid.get_mut(old).map(std::mem::take) else { continue };
            solid[select_unpredictable(moves, new, old)] = own;
            unit.moved_on = select_unpredictable(moves, tick, unit.moved_on);
            unit.came_from = select_unpredictable(moves, from, unit.came_from);
            unit.at = select_unpredictable(moves, to, from);
            if let Some(roster) = roster {
                std::hint::cold_path();
                roster.note(from, None);
                roster.note(unit.at, Some(unit.team));
            }
        }
        state.serial = state.serial.wrapping_add(uses);
        self.budget.spend_orders(uses);
        count
    }
}
