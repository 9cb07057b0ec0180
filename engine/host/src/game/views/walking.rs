//! Where a unit could walk, for a game or a viewer to show.

use quarrel_sim::space::Fares;
use schemars::JsonSchema;
use serde::Serialize;

use crate::game::order::{point, unit_named};
use crate::{Error, Match};

/// The cells that one question may search.
const MOST_CELLS_SEARCHED: u64 = 20_000;

/// A cell that a unit can walk to.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ReachableCell {
    /// Where it is.
    pub at: [f64; 2],
    /// What the cheapest way there costs.
    pub cost: f64,
}

impl Match {
    /// Each cell that a unit can afford to walk to now, by what its team knows: cheapest first, starting
    /// with its own, and at most 20,000. The plane has none. It may run hooks, but changes nothing.
    pub fn reachable(&mut self, unit: &str) -> Result<Vec<ReachableCell>, Error> {
        let cells =
            self.with_fares(unit, |fares| fares.reachable(None, &mut { MOST_CELLS_SEARCHED }))?;
        let cell = |(at, cost): (_, quarrel_rules::Fixed)| ReachableCell {
            at: self.world().space.coordinates(at),
            cost: cost.to_f64(),
        };
        Ok(cells.into_iter().flatten().map(cell).collect())
    }

    /// The cells to enter on a unit's cheapest way to one, by what its team knows, if there is a way. It
    /// may run hooks, but changes nothing.
    pub fn path(&mut self, unit: &str, to: [f64; 2]) -> Result<Option<Vec<[f64; 2]>>, Error> {
        let to = point(self.world(), &to)?;
        let way = self.with_fares(unit, |fares| fares.way_to(to, &mut { MOST_CELLS_SEARCHED }))?;
        Ok(way
            .map(|way| way.into_iter().map(|cell| self.world().space.coordinates(cell)).collect()))
    }

    fn with_fares<R>(&mut self, unit: &str, ask: impl FnOnce(Fares<'_>) -> R) -> Result<R, Error> {
        let id = unit_named(self.world(), unit)?;
        Ok(self
            .simulation
            .inquire(|world, hooks| ask(Fares::new(world, (id, None), world[id].team, hooks))))
    }
}
