//! What bodies meet as they move, apart from each other.

use quarrel_space::Vec2;
use quarrel_space::crowd::{Manner, Member, Surroundings};

use crate::space::{Build, Roads, roads};
use crate::{TeamId, UnitId, World, perception};

/// The roads of each team and sort of body, made as they are first needed.
pub(super) struct Atlas<'a> {
    pub world: &'a World,
    roads: Vec<(Option<TeamId>, Roads<'a>)>,
}

impl<'a> Atlas<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, roads: Vec::new() }
    }

    /// As a team knows them, or else as they are.
    #[inline]
    pub fn roads(&mut self, team: Option<TeamId>, build: Build) -> Option<&Roads<'a>> {
        let team = team.filter(|_| self.world.has_fog());
        let place = self.roads.iter().rposition(|(own, roads)| *own == team && roads.suit(build));
        if place.is_none() {
            self.roads.push((team, Roads::new(self.world, team, build)?));
        }
        self.roads.get(place.unwrap_or(self.roads.len() - 1)).map(|(_, roads)| roads)
    }
}

/// The surroundings of the members of a throng.
pub(super) struct Scene<'a, 'b> {
    pub atlas: &'b mut Atlas<'a>,
    /// By member.
    pub ids: &'b [UnitId],
    /// By member: the wall or building that it has met.
    pub met: &'b mut [Option<Option<UnitId>>],
}

impl Surroundings for Scene<'_, '_> {
    #[inline]
    fn knows(&self, member: usize, other: usize) -> bool {
        let (world, own) = (self.atlas.world, self.ids[member]);
        perception::sees_unit_with(world, world[own].team, Some(own), self.ids[other])
    }

    fn each_wall(
        &mut self,
        index: usize,
        member: &Member,
        reach: f64,
        visit: impl FnMut(Vec2, f64),
    ) {
        let build = self.atlas.world[self.ids[index]].derived.build();
        if let Some(roads) = self.atlas.roads(None, build) {
            roads.each_wall(member.at, reach, visit);
        }
    }

    #[inline]
    fn slide(&mut self, index: usize, member: &Member, by: Vec2) -> Vec2 {
        let (world, id, Member { at, radius, .. }) = (self.atlas.world, self.ids[index], *member);
        // Most moves are in the open. The margin is more than a body keeps from what it meets.
        let is_open = |it: &Roads<'_>| it.is_open(radius + 2e-3, at, at + by);
        if member.manner == Manner::Travelling
            && self.atlas.roads(None, world[id].derived.build()).is_some_and(is_open)
        {
            return (at + by).point().into();
        }
        let glide = roads::slide(world, &world.units.body(id), by);
        self.met[index] = self.met[index].or(glide.met);
        glide.to.into()
    }
}
