//! Where a unit can stand, and how it gets there. Previews use the functions that movement does.

use quarrel_rules::{Ability, Fixed, Id, Outcome, UnitType};
use quarrel_space::{Dir, Layer, Metric, Point};
use quarrel_space::{Stops, Vec2};

use super::{UnitId, World};
use crate::{Report, Target};

impl World {
    /// The next cell in a direction, if terrain lets this unit step there.
    pub(crate) fn walkable(&self, id: UnitId, from: Point, dir: Dir) -> Option<Point> {
        let next = self.grid.topology().step(from, dir)?;
        self.grid.can_step(from, next, self[id].profile.layer()).then_some(next)
    }

    /// The unit that keeps this one out of a cell.
    #[inline(always)]
    pub(crate) fn in_the_way(&self, id: UnitId, at: Point) -> Option<UnitId> {
        self.occupant(at).filter(|&other| other != id && self[id].profile.solid)
    }

    /// Whether a unit could stand in a cell.
    #[inline(always)]
    pub fn has_room(&self, id: UnitId, at: Point) -> bool {
        if self.field.is_some() {
            std::hint::cold_path();
            return self.has_room_on_plane(self[id].kind, at, |other| other != id);
        }
        self.in_the_way(id, at).is_none() && self.grid.passable(at, self[id].profile.layer())
    }

    /// Whether a new unit could stand in a cell.
    pub fn has_room_for(&self, kind: Id<UnitType>, at: Point) -> bool {
        let def = &self.rules[kind];
        if self.field.is_some() {
            return self.has_room_on_plane(kind, at, |_| true);
        }
        self.grid.passable(at, Layer(def.layer_index))
            && (!def.solid || self.occupant(at).is_none())
    }

    /// Whether a body of a type fits, with only the units that `counts` picks in its way.
    pub fn has_room_on_plane(
        &self,
        kind: Id<UnitType>,
        at: Point,
        counts: impl Fn(UnitId) -> bool,
    ) -> bool {
        let def = &self.rules[kind];
        let (radius, stops) = (def.body.radius.to_f64(), Stops::Movement(Layer(def.layer_index)));
        self.plane().is_some_and(|plane| plane.fits(at.into(), radius, stops))
            && (!def.solid || self.body_at(at, radius, counts).is_none())
    }

    /// The nearest cell with room for a new unit, looking at most 64 cells away.
    pub fn room_near(&self, kind: Id<UnitType>, at: Point, within: Fixed) -> Option<Point> {
        if self.field.is_some() {
            // Rings half a metre apart, each tried at every 15 degrees.
            let rings = (0..=128)
                .map(|ring| f64::from(ring) / 2.0)
                .take_while(|&ring| ring <= within.to_f64().max(0.0));
            let around = |ring| {
                (0..24).map(move |step| {
                    (Vec2::from(at) + Vec2::along(f64::from(step * 15)) * ring).point()
                })
            };
            return rings.flat_map(around).find(|&place| self.has_room_for(kind, place));
        }
        // Widening by halves finds a near cell without looking at the far ones.
        [0, 1, 2, 4, 8, 16, 32, 64].into_iter().find_map(|most| {
            let range = within.min(Fixed::whole(most)).max(Fixed::ZERO);
            let cells = self.grid.disc(self.rules.game.metric, at, range.millionths());
            let free = cells.filter(|&cell| self.has_room_for(kind, cell));
            free.min_by_key(|&cell| self.distance(Metric::Euclidean, at, cell))
        })
    }

    /// So many metres in a direction.
    pub fn metres(&self, dir: Dir, distance: u32) -> Vec2 {
        Vec2::along(f64::from(dir as u8) * 45.0) * distance.into()
    }

    /// Where a step or a push would end, and what would stop it.
    pub fn slide(&self, id: UnitId, dir: Dir, distance: u32) -> (Point, Report) {
        if self.field.is_some() {
            return self.shove(id, self.metres(dir, distance), |_| true);
        }
        let (mut at, mut report) = (self[id].at, Report::DONE);
        for _ in 0..distance {
            let Some(next) = self.walkable(id, at, dir) else {
                return (at, Report { outcome: Outcome::Wall, ..report });
            };
            if let other @ Some(_) = self.in_the_way(id, next) {
                return (at, Report { outcome: Outcome::Unit, other, ..report });
            }
            at = next;
            report.amount += Fixed::ONE;
        }
        (at, report)
    }

    /// The cheapest way for a unit to a cell, around the units that `avoid` picks. `budget` falls
    /// by one for each cell that is looked at.
    pub fn path_to(
        &self,
        id: UnitId,
        to: Point,
        avoid: impl Fn(UnitId) -> bool,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        let (unit, diagonals) = (&self[id], self.rules.game.diagonals);
        let occupied = |cell| self.in_the_way(id, cell).is_some_and(&avoid);
        self.grid.path(unit.at, to, unit.profile.layer(), diagonals, occupied, budget)
    }

    /// The cheapest way to a cell within `slack` of `near` that `goal` accepts.
    pub fn path_to_any(
        &self,
        id: UnitId,
        (near, slack): (Point, Fixed),
        goal: impl Fn(Point) -> bool,
        avoid: impl Fn(UnitId) -> bool,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        let (unit, diagonals) = (&self[id], self.rules.game.diagonals);
        let occupied = |cell| self.in_the_way(id, cell).is_some_and(&avoid);
        let layer = unit.profile.layer();
        self.grid.path_to_any(
            unit.at,
            near,
            slack.millionths(),
            layer,
            diagonals,
            occupied,
            goal,
            budget,
        )
    }

    /// The cheapest way to a cell from which `target` is in an ability's reach.
    pub fn path_into_reach(
        &self,
        id: UnitId,
        (ability, target): (Id<Ability>, Target),
        avoid: impl Fn(UnitId) -> bool,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        let near = match target {
            Target::Unit(unit) => self[unit].at,
            Target::Point(point) => point,
            Target::None | Target::Dir(_) => return None,
        };
        let slack =
            self.range_of(id, ability).unwrap_or(Fixed::MAX).min(self.limits.map_side.into());
        let goal = |cell| self.can_reach(id, ability, target, Some(cell)).is_ok();
        self.path_to_any(id, (near, slack.max(Fixed::ZERO)), goal, avoid, budget)
    }
}
