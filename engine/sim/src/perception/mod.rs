//! What each team can know. Geometry is symmetric, but each unit sees only as far as its own sight.

mod concealment;
mod hazards;
mod known;
mod numbering;
mod retelling;
mod survey;
#[cfg(test)]
mod tests;

use crate::space::Cover;
use std::collections::{BTreeMap, BTreeSet};

use quarrel_rules::{Ability, Audience, Fixed, Id, Input, Name, Stat, Steady, Ticks};
use quarrel_space::Point;

pub(crate) use self::concealment::{Found, bump};
pub use self::hazards::*;
use self::known::KnownEnemies;
pub(crate) use self::known::places_of_known_enemies;
pub use self::numbering::Numbering;
pub use self::retelling::retell;
pub(crate) use self::retelling::{Cast, Presence};
pub use self::survey::survey;
use crate::space::{Circle, Sides, nearby};
use crate::teams::Seat;
use crate::{ScriptValue, TeamId, UnitId, World, ability, teams};

/// The last tick on which a team sees a unit wherever it is, for those that scripts have revealed.
pub(crate) type Revealed = BTreeMap<(UnitId, TeamId), Ticks>;
/// The teams that saw each unit die or be removed, in fog.
pub(crate) type Witnesses = BTreeSet<(UnitId, TeamId)>;
/// What each team's brains call the shots and areas that they know.
pub(crate) type Numberings = BTreeMap<TeamId, Numbering>;

/// What teams know that does not follow from where their units stand.
#[derive(Clone, Debug, Default)]
pub(crate) struct Perception {
    revealed: Revealed,
    witnesses: Witnesses,
    numberings: Numberings,
    known: KnownEnemies,
}

impl Perception {
    pub fn restore(revealed: Revealed, witnesses: Witnesses, numberings: Numberings) -> Self {
        Self { revealed, witnesses, numberings, known: KnownEnemies::default() }
    }

    pub fn stored(&self) -> (&Revealed, &Witnesses, &Numberings) {
        (&self.revealed, &self.witnesses, &self.numberings)
    }

    pub fn reveal(&mut self, unit: UnitId, team: TeamId, until: Ticks) {
        let known = self.revealed.entry((unit, team)).or_default();
        *known = until.max(*known);
    }

    pub fn drop_caches(&mut self) {
        self.known.clear();
    }

    pub fn forget_before(&mut self, tick: Ticks) {
        if !self.revealed.is_empty() {
            self.revealed.retain(|_, until| *until >= tick);
        }
    }
}

/// Notes the teams that see a unit as it leaves the match. The others never learn that it has.
#[inline]
pub(crate) fn note_witnesses(world: &mut World, id: UnitId) {
    if world.has_fog() {
        let is_witness =
            |&team: &TeamId| team != world[id].home_team() && sees_unit(world, team, id);
        let teams = Vec::from_iter(world.teams.ids().filter(is_witness));
        world.perception.witnesses.extend(teams.into_iter().map(|team| (id, team)));
    }
}

/// Whether one unit sees a place, or some of a box, with its own eyes.
#[inline(always)]
pub fn unit_sees(world: &World, id: UnitId, place: impl Into<Cover>) -> bool {
    if world.rules.has_footprints {
        return any_eye_sees(world, id, place.into());
    }
    sees_from(world, world[id].at.into(), world[id].derived.sight(), place.into().at.into())
}

#[inline(never)]
fn any_eye_sees(world: &World, id: UnitId, place: Cover) -> bool {
    Cover::of(world, id)
        .any_part(&world.space, |eye| sees_from(world, eye, world[id].derived.sight(), place))
}

#[inline(always)]
fn sees_from(world: &World, eye: Cover, sight: Option<Fixed>, place: Cover) -> bool {
    sight.is_none_or(|sight| eye.sees(world, place, sight))
}

/// Whether any unit of a team, or of an ally that shares its sight, sees a place or some of a box.
pub fn sees_place(world: &World, team: TeamId, place: impl Into<Cover>) -> bool {
    let place = place.into();
    let (sees, range) =
        (|id| unit_sees(world, id, place), world.units.longest_sight() + place.span());
    let looks = |team| any_member_near(world, team, place.at, range, sees);
    world.rules.game.sight.is_none() || world.teams.sharing_sight(team).any(looks)
}

/// Whether a team sees any of a site of terrain.
pub(crate) fn sees_site(world: &World, team: TeamId, site: Point) -> bool {
    if world.rules.game.sight.is_none() {
        return true;
    }
    let Circle { centre, range, .. } = world.space.around_site(site);
    let range = range.unwrap_or_default() + world.units.longest_sight();
    let looks =
        |team| any_member_near(world, team, centre, range, |id| unit_sees_site(world, id, site));
    world.teams.sharing_sight(team).any(looks)
}

fn unit_sees_site(world: &World, id: UnitId, site: Point) -> bool {
    world[id].derived.sight().is_none_or(|sight| world.is_site_in_sight(id, site, sight))
}

/// Those of some sites that a team sees, at a cost that follows how many lie near its units.
pub(crate) fn seen_among<T>(
    world: &World,
    team: TeamId,
    cells: &BTreeMap<Point, T>,
) -> BTreeSet<Point> {
    if world.rules.game.sight.is_none() {
        return cells.keys().copied().collect();
    }
    let mut seen = BTreeSet::new();
    for id in world.units.living().filter(|&id| world.teams.share_sight(world[id].team, team)) {
        let range = world[id].derived.sight().unwrap_or_default() + Cover::of(world, id).span();
        let near = world.space.sites_near(world[id].at, range).map(|run| cells.range(run));
        let near = near.into_iter().flatten().map(|(&site, _)| site);
        seen.extend(near.filter(|&site| unit_sees_site(world, id, site)));
    }
    seen
}

/// Whether one unit perceives another with its own senses.
pub fn unit_perceives(world: &World, id: UnitId, other: UnitId) -> bool {
    let (own, at) = (&world[id], world[other].at);
    id == other
        || !concealment::is_enclosed(world, other, at)
            && Cover::of(world, other).any_part(&world.space, |cell| {
                match is_concealed_from(world, own.team, other) {
                    true => concealment::unit_detects(world, id, cell),
                    false => unit_sees(world, id, cell),
                }
            })
}

#[inline(always)]
fn is_concealed_from(world: &World, team: TeamId, id: UnitId) -> bool {
    world.rules.landscape.has_concealment
        && world[id].derived.is_concealed()
        && !world.teams.are_allied(team, world[id].team)
}

/// Whether a unit is a team's own, in its sight, or revealed to it. Of the dead, a team knows those
/// that it saw die.
#[inline]
pub fn sees_unit(world: &World, team: TeamId, id: UnitId) -> bool {
    sees_unit_with(world, team, None, id)
}

/// [`sees_unit`], which is quicker if `scout` is a unit that is likely to see it.
#[inline(always)]
pub(crate) fn sees_unit_with(
    world: &World,
    team: TeamId,
    scout: Option<UnitId>,
    id: UnitId,
) -> bool {
    !world.has_fog()
        || world.teams.share_sight(world[id].team, team)
        || sees_other(world, team, scout, id)
}

fn sees_other(world: &World, team: TeamId, scout: Option<UnitId>, id: UnitId) -> bool {
    let spots = |scout: UnitId, cell: Cover| {
        world[scout].alive && world[scout].team == team && unit_sees(world, scout, cell)
    };
    is_revealed(world, team, id)
        || match world[id].alive {
            true if concealment::has_found(world, team, id) => true,
            true if concealment::is_enclosed(world, id, world[id].at) => false,
            true if is_concealed_from(world, team, id) => Cover::of(world, id)
                .any_part(&world.space, |cell| concealment::detects(world, team, cell)),
            true => Cover::of(world, id).any_part(&world.space, |cell| {
                scout.is_some_and(|it| spots(it, cell)) || sees_place(world, team, cell)
            }),
            false => world.perception.witnesses.contains(&(id, team)),
        }
}

#[inline(always)]
fn is_revealed(world: &World, team: TeamId, id: UnitId) -> bool {
    if world.perception.revealed.is_empty() {
        return false;
    }
    let mut lasts =
        world.teams.sharing_sight(team).filter_map(|it| world.perception.revealed.get(&(id, it)));
    lasts.any(|&until| until >= world.tick())
}

/// The cells that a team's units see, some of them several times. `None` if sight is not limited, or
/// the map has no cells.
pub fn seen_cells(world: &World, team: TeamId) -> Option<impl Iterator<Item = Point>> {
    let has_fog =
        world.rules.game.sight.is_some() && world.space.most_cells_within(Fixed::ZERO) > 0;
    has_fog.then(|| {
        let eyes =
            world.units.living().filter(move |&id| world.teams.share_sight(world[id].team, team));
        eyes.flat_map(move |id| {
            let sight = world[id].derived.sight().unwrap_or_default();
            Cover::of(world, id).cells(&world.space).flat_map(move |eye| {
                world.chart(None).field_of_view(world.rules.game.metric, eye, sight)
            })
        })
    })
}

/// Whether a seat is in the audience of something about a unit that was at `at`. For the seat of
/// one unit, `owner` leaves its teammates out, and a radius is counted to its own units.
fn in_audience(world: &World, seat: Seat, audience: Audience, about: UnitId, at: Point) -> bool {
    let team = seat.team(world);
    let is_teammate = world[about].team == team;
    match audience {
        Audience::Owner => seat.plays(world, about),
        Audience::Team => is_teammate,
        Audience::Seen => sees_unit(world, team, about),
        Audience::Radius(radius) => {
            let is_near = |id: UnitId| {
                seat.plays(world, id)
                    && world.space.within(world.rules.game.metric, world[id].at, at, radius)
            };
            seat.plays(world, about) || any_member_near(world, team, at, radius, is_near)
        }
        Audience::All => true,
    }
}

/// Whether a team is in the audience of something about a unit, where that stands now.
pub fn knows_of(world: &World, team: TeamId, audience: Audience, about: UnitId) -> bool {
    seat_knows_of(world, Seat::Team(team), audience, about)
}

/// Whether a team can read one of a unit's stats.
pub fn knows_stat(world: &World, team: TeamId, id: UnitId, stat: Id<Stat>) -> bool {
    knows_of(world, team, world.rules[stat].audience, id)
}

/// Whether a team can read a shared stat of another's. It needs to see one of that team's units, as it
/// would for a stat of the unit's own.
pub fn knows_team_stat(world: &World, team: TeamId, of: TeamId, stat: Id<Stat>) -> bool {
    let def = &world.rules[stat];
    match def.audience {
        _ if team == of => true,
        Audience::All => true,
        Audience::Seen if !world.has_fog() || def.of == quarrel_rules::Holder::Match => true,
        _ => teams::members(world, of).any(|id| knows_stat(world, team, id, stat)),
    }
}

/// Whether a team can tell how long a unit's abilities have to wait.
pub fn knows_cooldowns(world: &World, team: TeamId, id: UnitId) -> bool {
    (world.rules.game.reveal.cooldowns || !world.teams.are_enemies(team, world[id].team))
        && sees_unit(world, team, id)
}

/// Whether a team can work out a number for a unit that it sees.
pub fn knows_number(world: &World, team: TeamId, id: UnitId, number: Option<&Steady>) -> bool {
    match number.and_then(|it| it.value().input()) {
        Some(&Input::Stat(stat)) => world[id].team == team || knows_stat(world, team, id, stat),
        _ => true,
    }
}

/// Whether a team can tell how far an ability reaches, for a unit that it sees.
pub fn knows_range(world: &World, team: TeamId, id: UnitId, ordered: Id<Ability>) -> bool {
    world.rules[ability::route(world, id, ordered)].reach.as_ref().is_none_or(|reach| {
        [&reach.range, &reach.min_range].iter().all(|it| knows_number(world, team, id, it.as_ref()))
    })
}

/// Whether there is anything in a match that some seat may not know of, apart from others' orders,
/// items and cooldowns.
pub fn has_secrets(world: &World) -> bool {
    let is_narrow = |audience: &Audience| !matches!(audience, Audience::Seen | Audience::All);
    world.has_fog()
        || world.rules.game.audiences.values().any(is_narrow)
        || world.rules.definitions.stats.iter().any(|stat| is_narrow(&stat.audience))
}

/// Whether a seat is in the audience of something about a unit, where that stands now.
pub fn seat_knows_of(world: &World, seat: Seat, audience: Audience, about: UnitId) -> bool {
    in_audience(world, seat, audience, about, world[about].at)
}

/// The values that scripts have published: those for one seat, or all.
pub fn published(world: &World, seat: Option<Seat>) -> impl Iterator<Item = (&Name, &ScriptValue)> {
    let shown = world.memory.published().iter().filter(move |(_, entry)| {
        seat.zip(entry.about)
            .is_none_or(|(seat, about)| seat_knows_of(world, seat, entry.audience, about))
    });
    shown.map(|(name, entry)| (name, &entry.value))
}

/// Whether `test` holds for a living unit of a team. It must fail for any that is out of `range`.
#[inline]
fn any_member_near(
    world: &World,
    team: TeamId,
    centre: Point,
    range: Fixed,
    test: impl Fn(UnitId) -> bool,
) -> bool {
    let circle = Circle { centre, range: Some(range), metric: world.rules.game.metric };
    nearby::any_near(world, circle, Sides::Only(team), |id| world[id].team == team && test(id))
}
