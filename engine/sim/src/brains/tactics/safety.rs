//! Getting away: from enemies, out of their sight, and out of the way of shots.

use std::sync::Arc;

use quarrel_rules::{Ability, Fixed, HP, Id, Ticks};
use quarrel_space::{Blocks, Metric, Point};

use super::Mind;
use super::memory::Wounds;
use crate::{UnitId, ability, perception};

/// The distance that it keeps if its attack has no range.
const KEEP: Fixed = Fixed::whole(4);

/// How many steps it will go to be safe, unless it is told; and the most that it can be told.
const STEPS_TO_SAFETY: u32 = 3;
const MOST_STEPS_TO_SAFETY: u32 = 64;

/// Two that take cover can duck each other's every shot. After this many such ticks, they stop.
const PATIENCE: Ticks = 200;

/// What came of trying to hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hiding {
    Ordered,
    /// It is hidden where it stands.
    Hidden,
    /// It has nothing to hide from, or nowhere to go.
    Neither,
}

/// A place to hide from, and how far its threat goes.
type Threat = (Point, Option<Fixed>);

impl Mind<'_> {
    /// Steps away from the enemies while one is nearer than `keep`.
    pub fn retreat(&mut self) -> bool {
        let (world, here) = (self.world, self.here());
        // Finding who is in reach settles which attack leads.
        self.enemy_in_reach();
        let range = self.lead_range();
        let keep = self.options.keep.or(range).unwrap_or(KEEP);
        let Some(nearest) = self.nearest_enemy(Some(keep - Fixed::from_millionths(1))) else {
            return false;
        };
        let Some(walk) = self.ready_ability() else { return false };
        if self.is_fleeing() {
            return true;
        }
        // One step, in any metric, makes no enemy beyond this the nearest.
        let gap = self.distance(here, world[nearest].at) + Fixed::whole(2);
        let enemies = self.enemies_with(nearest, Some(gap + gap));
        // The straight distance breaks ties, so that it slides along a wall at its back.
        let room = |cell| {
            let least = |metric| {
                enemies.iter().map(|&it| world.space.distance(metric, cell, world[it].at)).min()
            };
            (least(world.rules.game.metric), least(Metric::Euclidean))
        };
        // A step out of its own range would waste its attack, and it would only have to come back.
        let limit = range.filter(|&range| keep <= range);
        let worth = |cell| {
            let room = room(cell);
            (limit.is_none_or(|limit| room.0 <= Some(limit)), room, self.toss.of_place(cell))
        };
        let (now, mut best, mut most) = (room(here), None, None);
        let (has_cells, around) = (self.walker().is_some(), self.places_around(1));
        for cell in world.space.neighbours(here).filter(|_| has_cells).chain(around) {
            let worth = worth(cell);
            if worth.1 > now
                && Some(worth) > most
                && !(self.options.careful && self.hit_on(cell).is_some())
                && (!has_cells || self.can_step(walk, cell))
            {
                (best, most) = (Some(cell), Some(worth));
            }
        }
        self.steps += 8 * enemies.len() as u64;
        best.is_some_and(
            |cell| if has_cells { self.step(walk, cell) } else { self.flee(walk, cell) },
        )
    }

    /// Whether it has no enemy in reach, and terrain lies between it and the one that it is after. The
    /// way into reach may then pass close by, and backing away would undo every step of it.
    pub(super) fn is_going_round(&mut self) -> bool {
        let (chart, here) = (self.chart(), self.here());
        let is_screened =
            |at| !chart.clear(here, at, Blocks::Shots) || !chart.clear(here, at, Blocks::Sight);
        !self.attacks().is_empty()
            && self.memory.last_seen.is_some_and(is_screened)
            && self.enemy_in_reach().is_none()
    }

    /// If a shot or an area will hit its cell, steps toward the nearest cell that none will hit.
    pub fn evade(&mut self) -> bool {
        let Some(due) = self.hit_on(self.here()) else { return false };
        self.step_to_safety(
            |mind, first| mind.hit_on(first).is_none_or(|tick| tick >= due),
            |mind, goal| mind.hit_on(goal).is_none(),
        )
    }

    /// Steps toward the nearest cell that no enemy has a line of sight to. Against an enemy who is
    /// winding up, a cell beyond that ability's range will do. In fog with no enemy in sight, it hides
    /// from where one was last seen.
    pub fn hide(&mut self) -> Hiding {
        let enemies = self.nearest_enemy(None).map(|nearest| self.enemies_with(nearest, None));
        self.hide_from(&enemies.unwrap_or_default())
    }

    fn hide_from(&mut self, enemies: &[UnitId]) -> Hiding {
        let world = self.world;
        let threat = |&enemy: &UnitId| {
            let winding_up = world[enemy].extras().winding_up();
            (world[enemy].at, winding_up.and_then(|it| self.known_range(enemy, it)))
        };
        let mut threats: Vec<Threat> = enemies.iter().map(threat).collect();
        if threats.is_empty() {
            threats.extend(self.memory.last_seen.map(|at| (at, None)));
        }
        let is_hidden = |mind: &Self, cell| {
            threats.iter().all(|&(at, range)| {
                range.is_some_and(|range| mind.distance(at, cell) > range)
                    || !mind.chart().clear(at, cell, Blocks::Sight)
            })
        };
        if threats.is_empty() {
            Hiding::Neither
        } else if is_hidden(self, self.here()) {
            Hiding::Hidden
        } else if self.step_to_safety(
            |mind, first| !mind.options.careful || mind.hit_on(first).is_none(),
            is_hidden,
        ) {
            Hiding::Ordered
        } else {
            Hiding::Neither
        }
    }

    /// Orders the first step of the shortest way to a safe cell.
    fn step_to_safety(
        &mut self,
        may_begin: impl Fn(&Self, Point) -> bool,
        is_safe: impl Fn(&Self, Point) -> bool,
    ) -> bool {
        let most = self.options.within.unwrap_or(STEPS_TO_SAFETY).min(MOST_STEPS_TO_SAFETY);
        let Some((walk, walker)) = self.ready_walk() else {
            return self.roam_to_safety(most, is_safe);
        };
        let mut looked_at = 0;
        let may_enter = |cell, steps| {
            looked_at += 1;
            !self.is_taken(cell) && (steps > 1 || may_begin(self, cell))
        };
        let first = walker.first_step_to(self.here(), most, may_enter, |cell| is_safe(self, cell));
        self.steps += 4 * looked_at;
        first.is_some_and(|cell| self.step(walk, cell))
    }

    /// Attacks, and hides while its attack cools down or an enemy winds up. When a fight has stalled,
    /// it stays in the open until someone is hurt.
    pub(super) fn fight_from_cover(&mut self) {
        let nearest = self.nearest_enemy(None);
        let is_patient = self.note_wounds(nearest).saturating_add(PATIENCE) > self.world.tick();
        if self.attack() {
            return;
        }
        // Hiding would spoil its own wind-up, so it keeps its enemy in reach until that is over.
        if is_patient && self.world[self.id].extras().winding_up().is_none() {
            let enemies =
                nearest.map(|nearest| self.enemies_with(nearest, None)).unwrap_or_default();
            if self.is_wary_of(&enemies) && self.hide_from(&enemies) != Hiding::Neither {
                return;
            }
        }
        self.approach();
    }

    /// Whether its attack is cooling down, or an enemy is winding up something that could reach it.
    fn is_wary_of(&self, enemies: &[UnitId]) -> bool {
        let world = self.world;
        let threatens = |&enemy: &UnitId| {
            world[enemy].extras().winding_up().is_some_and(|ability| {
                let range = self.known_range(enemy, ability);
                range.is_none_or(|range| self.distance(self.here(), world[enemy].at) <= range)
            })
        };
        enemies.iter().any(threatens)
            || self.lead_attack().is_none_or(|attack| !self.is_ready(attack))
    }

    /// The range of an enemy's ability, if it has one that the team can tell.
    fn known_range(&self, enemy: UnitId, ability: Id<Ability>) -> Option<Fixed> {
        let is_known =
            perception::knows_range(self.world, self.world[self.id].team, enemy, ability);
        ability::range_of(self.world, enemy, ability).filter(|_| is_known)
    }

    /// The last tick on which it or its nearest enemy lost hp, or else its first.
    fn note_wounds(&mut self, nearest: Option<UnitId>) -> Ticks {
        let (world, unit, before) =
            (self.world, &self.world[self.id], self.memory.wounds.as_deref());
        let known = nearest.filter(|&enemy| perception::knows_stat(world, unit.team, enemy, HP));
        let enemy_hp = known.map(|enemy| world[enemy].hp).or(before.and_then(|it| it.enemy_hp));
        let unhurt = before.filter(|before| unit.hp >= before.hp && enemy_hp >= before.enemy_hp);
        let wounds =
            Wounds { hp: unit.hp, enemy_hp, hurt_on: unhurt.map_or(world.tick(), |it| it.hurt_on) };
        let hurt_on = wounds.hurt_on;
        if before != Some(&wounds) {
            self.memory.wounds = Some(Arc::new(wounds));
        }
        hurt_on
    }
}
