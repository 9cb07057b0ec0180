//! Steps that several units take at the same moment, a cell at a time.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Outcome};
use quarrel_space::Point;

use crate::space::moves::Extent;
use crate::space::{Cover, Stride};
use crate::{UnitId, World, units};

/// Takes every stride to its end.
pub fn step(world: &mut World, strides: &mut BTreeMap<UnitId, Stride>) {
    loop {
        let mut wishes = wishes(world, strides);
        drop_contested(world, strides, &mut wishes);
        if wishes.is_empty() {
            return;
        }
        units::place_together(world, &wishes);
        for (_, stride) in strides.iter_mut().filter(|(id, _)| wishes.contains_key(id)) {
            stride.report.amount += Fixed::ONE;
        }
    }
}

/// The next cell of each unit that terrain does not stop.
fn wishes(world: &World, strides: &mut BTreeMap<UnitId, Stride>) -> BTreeMap<UnitId, Point> {
    let mut wishes = BTreeMap::new();
    for (&id, stride) in strides.iter_mut().filter(|(_, it)| it.report.outcome == Outcome::Done) {
        let dir = match stride.wanted.0 {
            Extent::Cells { dir, count } if stride.report.amount.count() < count => dir,
            _ => continue,
        };
        match world.space.chart().walkable(world[id].derived.build(), world[id].at, dir) {
            Some(next) => _ = wishes.insert(id, next),
            None => stride.stop(Outcome::Wall, None),
        }
    }
    wishes
}

/// Stops each unit whose cell is taken or wanted by another, and then those behind it.
fn drop_contested(
    world: &World,
    strides: &mut BTreeMap<UnitId, Stride>,
    wishes: &mut BTreeMap<UnitId, Point>,
) {
    let mut claims: BTreeMap<Point, Vec<UnitId>> = BTreeMap::new();
    let cover = |id, at| Cover::of(world, id).moved_to(at);
    let space = &world.space;
    for (&id, &to) in wishes.iter().filter(|(id, _)| world[**id].derived.build().solid) {
        for cell in cover(id, to).cells(space).filter(|&cell| space.occupant(cell) != Some(id)) {
            claims.entry(cell).or_default().push(id);
        }
    }
    let mut stopped = Vec::new();
    for (&cell, claimants) in &claims {
        for &id in claimants {
            // Following someone works if they really leave, but not changing places with them.
            let stays = |other: &UnitId| {
                wishes.get(other).is_none_or(|&to| {
                    cover(*other, to).any(space, |it| it == cell || space.occupant(it) == Some(id))
                })
            };
            let rival = || claimants.iter().copied().find(|&other| other != id);
            if let Some(other) = world.space.occupant(cell).filter(stays).or_else(rival) {
                stopped.push((id, other));
            }
        }
    }
    while let Some((id, other)) = stopped.pop() {
        if wishes.remove(&id).is_some() {
            strides.entry(id).and_modify(|stride| stride.stop(Outcome::Unit, Some(other)));
            let behind =
                Cover::of(world, id).cells(space).filter_map(|cell| claims.get(&cell)).flatten();
            stopped.extend(behind.map(|&behind| (behind, id)));
        }
    }
}
