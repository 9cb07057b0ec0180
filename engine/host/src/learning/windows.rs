//! The square of cells around each unit. What the team knows is drawn once, and each window is copied from that.

use quarrel_rules::Id;
use quarrel_sim::space::Cover;
use quarrel_sim::teams::NO_TEAM;
use quarrel_sim::{TeamId, UnitId, UseContext, World, perception};
use quarrel_space::{PER_METRE, Point, Topology};

use super::Channels;

/// No window reaches further from its unit.
pub const MOST_RADIUS: u32 = 128;
/// Units that would need a larger picture are drawn in several.
const MOST_CELLS: usize = 1 << 18;

/// Something to draw in a cell.
#[derive(Clone, Copy)]
enum Thing {
    Unit(UnitId),
    /// With -1 for a friend's, and else 1.
    Shot(f32),
    Area(f32),
}

/// The cell of a unit, and which of the windows is its own.
type Eye = (Point, u32);

/// A rectangle of cells, which may reach off the map.
#[derive(Clone, Copy)]
struct Region {
    corner: Point,
    width: usize,
    height: usize,
}

impl Region {
    /// A cell's place, row by row, if it lies within.
    #[inline]
    fn place(self, cell: Point) -> Option<usize> {
        let x = cell.x.wrapping_sub(self.corner.x) as usize;
        let y = cell.y.wrapping_sub(self.corner.y) as usize;
        (x < self.width && y < self.height).then(|| y * self.width + x)
    }
}

/// Fills the windows of one team. On the plane, a cell is a square metre.
pub(super) struct Painter<'a> {
    world: &'a World,
    team: TeamId,
    radius: i32,
    channels: &'a Channels,
    /// The channels of an empty cell: off the map, and then of each terrain.
    grounds: Vec<f32>,
    picture: &'a mut Vec<f32>,
    out: &'a mut [f32],
}

impl<'a> Painter<'a> {
    pub fn new(
        world: &'a World,
        team: TeamId,
        radius: u32,
        channels: &'a Channels,
        picture: &'a mut Vec<f32>,
        out: &'a mut [f32],
    ) -> Self {
        let terrains = world.rules.definitions.terrains.len();
        let mut grounds = vec![0.0; (terrains + 1) * channels.count];
        for row in 0..=terrains {
            for &(place, channel) in &channels.of_ground {
                grounds[row * channels.count + place] =
                    channel.read(&world.rules, row.checked_sub(1).map(Id::new));
            }
        }
        Self {
            world,
            team,
            radius: radius.min(MOST_RADIUS) as i32,
            channels,
            grounds,
            picture,
            out,
        }
    }

    pub fn paint(mut self, units: &[UnitId]) {
        if !self.out.is_empty() {
            let cells = units.iter().map(|&id| self.cell_of(self.world[id].at));
            let mut eyes = Vec::from_iter(cells.zip(0..));
            let things = self.things();
            self.paint_some(&mut eyes, &things);
        }
    }

    #[inline]
    fn cell_of(&self, at: Point) -> Point {
        match self.world.space.has_whole_coordinates() {
            true => at,
            false => Point::new(at.x.div_euclid(PER_METRE), at.y.div_euclid(PER_METRE)),
        }
    }

    #[inline]
    fn middle_of(&self, cell: Point) -> Point {
        let middle = |whole: i32| whole.saturating_mul(PER_METRE).saturating_add(PER_METRE / 2);
        match self.world.space.has_whole_coordinates() {
            true => cell,
            false => Point::new(middle(cell.x), middle(cell.y)),
        }
    }

    /// All that the team sees, with what matters most last, so that it is drawn over the rest.
    fn things(&self) -> Vec<(Point, Thing)> {
        let (world, team) = (self.world, self.team);
        let mut things = Vec::with_capacity(world.units.listed_living().len());
        let sign = |context: &UseContext| match world.teams.are_allied(team, context.cause.team) {
            true => -1.0,
            false => 1.0,
        };
        if !self.channels.shots.is_empty() {
            let seen = world.projectiles.iter();
            for shot in seen.filter(|shot| perception::sees_projectile(world, team, shot)) {
                let cell = self.cell_of(shot.flight.course.at());
                things.push((cell, Thing::Shot(sign(&shot.context))));
            }
        }
        if !self.channels.areas.is_empty() {
            for area in world.areas.iter().filter(|area| perception::sees_area(world, team, area)) {
                let cells = area.cells_for_scripts(world, Some(team)).into_iter().flatten();
                things.extend(cells.map(|at| (self.cell_of(at), Thing::Area(sign(&area.context)))));
            }
        }
        things.sort_by_key(|(_, thing)| matches!(thing, Thing::Shot(1.0) | Thing::Area(1.0)));
        let mut neutrals = Vec::new();
        for id in world.units.living().filter(|&id| perception::sees_unit(world, team, id)) {
            let list = if world[id].team == NO_TEAM { &mut neutrals } else { &mut things };
            let cover = Cover::of(world, id);
            if cover.is_large() && world.space.has_whole_coordinates() {
                list.extend(cover.cells(&world.space).map(|cell| (cell, Thing::Unit(id))));
            } else {
                list.push((self.cell_of(cover.at), Thing::Unit(id)));
            }
        }
        things.splice(..0, neutrals);
        things
    }

    /// Units that are far apart are halved, so that no picture is larger than the windows cut from it.
    fn paint_some(&mut self, eyes: &mut [Eye], things: &[(Point, Thing)]) {
        let (region, side) = (self.region_of(eyes), self.side());
        let cells = region.width * region.height;
        if eyes.len() == 1 || cells <= MOST_CELLS.min(eyes.len() * side * (side + 1)) {
            self.draw_ground(region);
            self.draw_things(region, things);
            return self.copy_windows(region, eyes);
        }
        let middle = eyes.len() / 2;
        let is_wide = region.width > region.height;
        eyes.select_nth_unstable_by_key(middle, |(at, _)| if is_wide { at.x } else { at.y });
        let (first, second) = eyes.split_at_mut(middle);
        for half in [first, second] {
            let region = self.region_of(half);
            let near = things.iter().copied().filter(|&(cell, _)| region.place(cell).is_some());
            self.paint_some(half, &Vec::from_iter(near));
        }
    }

    fn side(&self) -> usize {
        2 * self.radius as usize + 1
    }

    /// It has one more column than the windows need on squares, for the rows of hexes that are shifted.
    fn region_of(&self, eyes: &[Eye]) -> Region {
        let (mut min, mut max) = (eyes[0].0, eyes[0].0);
        for (at, _) in eyes {
            min = Point::new(min.x.min(at.x), min.y.min(at.y));
            max = Point::new(max.x.max(at.x), max.y.max(at.y));
        }
        Region {
            corner: Point::new(min.x - self.radius, min.y - self.radius),
            width: (max.x - min.x) as usize + self.side() + 1,
            height: (max.y - min.y) as usize + self.side(),
        }
    }

    fn draw_ground(&mut self, region: Region) {
        let (world, count) = (self.world, self.channels.count);
        let (chart, mut picture) = (world.chart(Some(self.team)), std::mem::take(self.picture));
        picture.resize(region.width * region.height * count, 0.0);
        for (y, row) in (region.corner.y..).zip(picture.chunks_exact_mut(region.width * count)) {
            for (x, cell) in (region.corner.x..).zip(row.chunks_exact_mut(count)) {
                let at = self.middle_of(Point::new(x, y));
                let terrain = chart.terrain_at(at);
                let ground = terrain.map_or(0, |id| id.index() + 1);
                cell.copy_from_slice(&self.grounds[ground * count..][..count]);
                for &place in self.channels.seen.iter().filter(|_| terrain.is_some()) {
                    cell[place] = perception::sees_place(world, self.team, at).into();
                }
            }
        }
        *self.picture = picture;
    }

    /// Where several things share a cell, each channel has the last of their numbers that is not 0.
    fn draw_things(&mut self, region: Region, things: &[(Point, Thing)]) {
        let (world, channels) = (self.world, self.channels);
        for &(at, thing) in things {
            let Some(place) = region.place(at) else { continue };
            let cell = &mut self.picture[place * channels.count..][..channels.count];
            match thing {
                Thing::Unit(id) => {
                    for &(place, channel) in &channels.of_units {
                        let number = channel.read(world, self.team, id);
                        cell[place] =
                            std::hint::select_unpredictable(number == 0.0, cell[place], number);
                    }
                }
                Thing::Shot(sign) => channels.shots.iter().for_each(|&place| cell[place] = sign),
                Thing::Area(sign) => channels.areas.iter().for_each(|&place| cell[place] = sign),
            }
        }
    }

    /// On hexes, a place in a window lies the same way from its unit whichever row that stands in.
    fn copy_windows(&mut self, region: Region, eyes: &[Eye]) {
        let (count, side) = (self.channels.count, self.side());
        let (length, stride) = (side * count, region.width * count);
        let is_hex = self.world.rules.game.space == Topology::Hex;
        for &(at, window) in eyes {
            let window = &mut self.out[window as usize * side * length..][..side * length];
            let corner = Point::new(at.x - self.radius, at.y - self.radius);
            let start = region.place(corner).expect("the region holds each window") * count;
            let shift = if is_hex && at.y & 1 == 1 { count } else { 0 };
            for (y, row) in window.chunks_exact_mut(length).enumerate() {
                let is_odd = (y + self.radius as usize) & 1;
                row.copy_from_slice(&self.picture[start + y * stride + is_odd * shift..][..length]);
            }
        }
    }
}
