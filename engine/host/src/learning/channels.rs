//! What the numbers of a view, or of a list of neighbours, stand for.

use quarrel_rules::{Audience, Definition, Either, HP, Id, Rules, Stat, Status, Terrain, UnitType};
use quarrel_sim::teams::NO_TEAM;
use quarrel_sim::{TeamId, UnitId, World, perception};

use crate::{Error, Match};

const OF_UNITS: &str =
    "unit, friend, enemy, neutral, hp, x, y, heading, stat:NAME, type:NAME, status:NAME";
const OF_VIEWS: &str = "wall, height, terrain:NAME, seen, shot, area";
const OF_NEIGHBOURS: &str = "dx, dy";

/// Channels that have been looked up, each with its place. They hold until their match is reloaded.
#[derive(Default)]
pub struct Channels {
    pub(super) count: usize,
    pub(super) of_units: Vec<(usize, OfUnit)>,
    pub(super) of_ground: Vec<(usize, OfGround)>,
    pub(super) seen: Vec<usize>,
    pub(super) shots: Vec<usize>,
    pub(super) areas: Vec<usize>,
    /// With the axis of each.
    pub(super) offsets: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub(super) enum OfUnit {
    Present,
    Friend,
    Enemy,
    Neutral,
    Health,
    Along(usize),
    Heading,
    Stat(Id<Stat>),
    Type(Id<UnitType>),
    Status(Id<Status>),
}

#[derive(Clone, Copy)]
pub(super) enum OfGround {
    Wall,
    Height,
    Terrain(Id<Terrain>),
}

impl Channels {
    pub fn for_views(game: &Match, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        let (rules, mut all) = (&game.world().rules, Self::default());
        for (place, name) in names.iter().map(AsRef::as_ref).enumerate() {
            match name.split_once(':').map_or((name, None), |(sort, of)| (sort, Some(of))) {
                ("wall", None) => all.of_ground.push((place, OfGround::Wall)),
                ("height", None) => all.of_ground.push((place, OfGround::Height)),
                ("terrain", Some(of)) => {
                    all.of_ground.push((place, OfGround::Terrain(named(rules, of)?)));
                }
                ("seen", None) => all.seen.push(place),
                ("shot", None) => all.shots.push(place),
                ("area", None) => all.areas.push(place),
                _ => all.of_units.push((place, OfUnit::named(rules, name, OF_VIEWS)?)),
            }
        }
        Ok(Self { count: names.len(), ..all })
    }

    pub fn for_neighbours(game: &Match, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        let (rules, mut all) = (&game.world().rules, Self::default());
        for (place, name) in names.iter().map(AsRef::as_ref).enumerate() {
            match name {
                "dx" => all.offsets.push((place, 0)),
                "dy" => all.offsets.push((place, 1)),
                _ => all.of_units.push((place, OfUnit::named(rules, name, OF_NEIGHBOURS)?)),
            }
        }
        Ok(Self { count: names.len(), ..all })
    }
}

impl OfUnit {
    /// `others` are the names that the caller would have taken too.
    fn named(rules: &Rules, name: &str, others: &str) -> Result<Self, Error> {
        Ok(match name.split_once(':').map_or((name, None), |(sort, of)| (sort, Some(of))) {
            ("unit", None) => Self::Present,
            ("friend", None) => Self::Friend,
            ("enemy", None) => Self::Enemy,
            ("neutral", None) => Self::Neutral,
            ("hp", None) => Self::Health,
            ("x", None) => Self::Along(0),
            ("y", None) => Self::Along(1),
            ("heading", None) => Self::Heading,
            ("stat", Some(of)) => Self::Stat(named(rules, of)?),
            ("type", Some(of)) => Self::Type(named(rules, of)?),
            ("status", Some(of)) => Self::Status(named(rules, of)?),
            _ => {
                return Err(Error::Unknown(format!(
                    "no channel is named `{name}`; here they are {OF_UNITS}, {others}"
                )));
            }
        })
    }

    /// Its number for a unit that a team sees. What the team may not know is 0.
    #[inline]
    pub fn read(self, world: &World, team: TeamId, id: UnitId) -> f32 {
        let (unit, flag) = (&world[id], f32::from);
        let knows = |stat: Id<Stat>| {
            world.rules[stat].audience == Audience::Seen
                || perception::knows_stat(world, team, id, stat)
        };
        match self {
            Self::Present => 1.0,
            Self::Friend => flag(world.teams.are_allied(team, unit.team)),
            Self::Enemy => flag(world.teams.are_enemies(team, unit.team)),
            Self::Neutral => flag(unit.team == NO_TEAM),
            Self::Health if knows(HP) => {
                unit.hp.millionths() as f32 / unit.max(HP).millionths().max(1) as f32
            }
            Self::Stat(stat) if knows(stat) => world.stat(unit, stat).to_f64() as f32,
            Self::Health | Self::Stat(_) => 0.0,
            Self::Along(axis) => world.space.coordinates(unit.at)[axis] as f32,
            Self::Heading => {
                unit.extras().motion.as_ref().map_or(0.0, |it| it.heading.to_f64() as f32)
            }
            Self::Type(kind) => flag(unit.kind == kind),
            Self::Status(status) => flag(
                !world.rules[status].grants.about.look.hidden
                    && unit.extras().statuses.iter().any(|it| it.active && it.status == status),
            ),
        }
    }
}

impl OfGround {
    /// Its number for a terrain, or for what lies off the map.
    pub fn read(self, rules: &Rules, terrain: Option<Id<Terrain>>) -> f32 {
        let is_wall = |id: Id<Terrain>| match &rules[id].blocks_movement {
            None => false,
            Some(Either::Short(blocks)) => *blocks,
            Some(Either::Long(layers)) => {
                rules.game.layers.first().is_some_and(|first| layers.contains(first))
            }
        };
        match self {
            Self::Wall => terrain.is_none_or(is_wall).into(),
            Self::Height => terrain.map_or(0.0, |id| rules[id].height as f32),
            Self::Terrain(wanted) => (terrain == Some(wanted)).into(),
        }
    }
}

fn named<T: Definition>(rules: &Rules, name: &str) -> Result<Id<T>, Error> {
    rules.names.resolve(name, None).map_err(|error| Error::Unknown(error.message(T::KIND, name)))
}
