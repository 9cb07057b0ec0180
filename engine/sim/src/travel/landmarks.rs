//! The buildings that a team's ways go round: those that it sees, and those that it last saw standing.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_space::navigation::{Outlines, Sketch};
use quarrel_space::{Point, Shape, Vec2};

use crate::teams::NO_TEAM;
use crate::{TeamId, World, perception};

/// A building's centre, and half its size.
type Plot = (Point, Point);

/// In fog, the buildings that each team knew of when bodies last moved. No set is empty.
pub(crate) type Remembered = BTreeMap<TeamId, BTreeSet<Plot>>;

/// Some plots, and their outlines.
type Traced = (BTreeSet<Plot>, Arc<Outlines>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Landmarks {
    remembered: Remembered,
    /// For each team, the plots that it was last asked about.
    outlines: RefCell<BTreeMap<TeamId, Traced>>,
}

impl Landmarks {
    pub fn remembered(&self) -> &Remembered {
        &self.remembered
    }

    pub fn restore(&mut self, remembered: Remembered) {
        self.remembered = remembered;
    }
}

/// The solid buildings that a team sees, or else all.
fn seen(world: &World, team: TeamId) -> BTreeSet<Plot> {
    let is_seen = |id| team == NO_TEAM || perception::sees_unit(world, team, id);
    let boxes = world.space.boxes().filter(|it| it.build.solid && is_seen(it.id));
    boxes.filter_map(|it| Some((it.at, it.build.half?.point()))).collect()
}

/// Those that it remembers, apart from the ones `seen`, and whose ground is still out of its sight.
fn unseen<'a>(
    world: &'a World,
    team: TeamId,
    seen: &'a BTreeSet<Plot>,
) -> impl Iterator<Item = Plot> {
    let remembered = world.travel.landmarks.remembered.get(&team).into_iter().flatten();
    remembered
        .copied()
        .filter(move |it| !seen.contains(it) && !perception::sees_place(world, team, it.0))
}

fn known(world: &World, team: TeamId) -> BTreeSet<Plot> {
    let mut plots = seen(world, team);
    plots.extend(Vec::from_iter(unseen(world, team, &plots)));
    plots
}

fn shape_of((centre, half): Plot) -> Shape {
    Shape::between(Vec2::from(centre) - half.into(), Vec2::from(centre) + half.into())
}

/// The outlines of the buildings that a team knows of, or else of all.
pub(crate) fn known_buildings(world: &World, team: Option<TeamId>) -> Arc<Outlines> {
    let team = team.filter(|_| world.has_fog()).unwrap_or(NO_TEAM);
    let (plots, mut cache) = (known(world, team), world.travel.landmarks.outlines.borrow_mut());
    let (cached, outlines) = cache.entry(team).or_default();
    if *cached != plots {
        let mut sketch = Sketch::default();
        plots.iter().for_each(|&plot| sketch.add_shape(&shape_of(plot)));
        (*cached, *outlines) = (plots, sketch.finish().into());
    }
    outlines.clone()
}

/// The buildings that a team only remembers.
pub(crate) fn unseen_buildings(world: &World, team: TeamId) -> impl Iterator<Item = Shape> {
    Vec::from_iter(unseen(world, team, &seen(world, team))).into_iter().map(shape_of)
}

/// Has each team remember the buildings that it knows of now.
pub(super) fn remember(world: &mut World) {
    let has_any =
        world.space.boxes().next().is_some() || !world.travel.landmarks.remembered.is_empty();
    if world.has_fog() && has_any {
        let all = world
            .teams
            .ids()
            .filter(|&team| team != NO_TEAM)
            .map(|team| (team, known(world, team)));
        world.travel.landmarks.remembered = all.filter(|(_, plots)| !plots.is_empty()).collect();
    }
}
