//! Running hooks for a search that only asks, outside any script's call.

use std::cell::{Cell, RefCell};

use crate::ability::CheckHooks;
use crate::tick::budget;
use crate::{Call, Cause, ScriptValue, Scripts, Tick, Transaction, World};

/// Scripts, lent out for some steps. Nothing that they do takes effect, and their faults go unreported.
pub struct Inquiry<'a> {
    scripts: RefCell<&'a mut dyn Scripts>,
    most: u64,
    steps: Cell<u64>,
}

impl<'a> Inquiry<'a> {
    /// Once they have taken `most` steps, every hook fails.
    pub fn new(scripts: &'a mut dyn Scripts, most: u64) -> Self {
        Self { scripts: RefCell::new(scripts), most, steps: Cell::new(0) }
    }
}

impl CheckHooks for Inquiry<'_> {
    fn ask(&self, world: &World, call: &Call<'_>) -> Option<ScriptValue> {
        if self.steps.get() >= self.most {
            return None;
        }
        let mut transaction = Transaction::default();
        let answer = self.scripts.borrow_mut().call(world, call, &mut transaction);
        // Even an empty hook takes time.
        self.steps.set(self.steps.get().saturating_add(transaction.steps.max(1)));
        answer.ok()
    }
}

/// Lends out a tick's world and its scripts, whose steps count toward the tick's.
#[inline]
pub(crate) fn inquire<R>(
    tick: &mut Tick<'_>,
    cause: &Cause,
    ask: impl FnOnce(&World, &dyn CheckHooks) -> R,
) -> R {
    let (had_steps, limits) = (tick.budget.has_steps(), &tick.world.limits);
    let inquiry = Inquiry::new(&mut *tick.scripts, if had_steps { limits.script_steps } else { 0 });
    let answer = ask(tick.world, &inquiry);
    let (steps, most) = (inquiry.steps.get(), limits.script_steps_per_tick);
    tick.budget.spend_steps(steps);
    if had_steps && !tick.budget.has_steps() {
        let message =
            format!("scripts took more than {most} steps in one tick, so the rest are skipped");
        budget::limit_reached(tick, cause, message);
    }
    answer
}
