//! The one shortcut past the pipeline: bare moves that nobody is listening for.

use std::hint::select_unpredictable;

use super::Play;
use super::intake::{Origin, Pending};
use crate::{EventKind, Target, World};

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
            || !self.budget.allows_orders(orders.len())
        {
            return 0;
        }
        let World { state, board, grid, .. } = &mut *self.world;
        let (abilities, grid) = (&self.rules.definitions.abilities[..], &**grid);
        let (units, tick, mut uses) = (&mut state.units[..], state.tick, 0);
        let plain = orders.iter().take_while(|pending| {
            let unit = &mut units[pending.unit.index()];
            let bare = pending.origin == Origin::Random
                && abilities[pending.ability.index()].plan.bare_move;
            if !bare || unit.moved_on == tick || !unit.profile.moves_freely {
                return false;
            }
            let (from, layer) = (unit.at, unit.profile.layer());
            let to = match pending.target {
                Target::Point(to) => to,
                Target::Dir(dir) => match grid.topology().step(from, dir) {
                    Some(to) if grid.can_step(from, to, layer) => to,
                    _ => return true,
                },
                Target::None | Target::Unit(_) => return false,
            };
            let (true, Some(old), Some(new)) = (unit.alive, grid.index(from), grid.index(to))
            else {
                return true;
            };
            // In a crowd, whether there is room is a coin toss, so no branch depends on it.
            let open = grid.passable_at(new, layer);
            let moves = open & (board.solid[new] == 0);
            uses += u64::from(moves | open & (new == old));
            let own = std::mem::take(&mut board.solid[old]);
            board.solid[select_unpredictable(moves, new, old)] = own;
            unit.moved_on = select_unpredictable(moves, tick, unit.moved_on);
            unit.came_from = select_unpredictable(moves, from, unit.came_from);
            unit.at = select_unpredictable(moves, to, from);
            board.note_team(from, None);
            board.note_team(unit.at, Some(unit.team));
            true
        });
        let count = plain.count();
        state.serial = state.serial.wrapping_add(uses);
        self.budget.spend_orders(uses);
        count
    }
}
