//! Units entering and leaving the match.

use super::{auras, cargo};
use crate::tick::resources::{self, Held, Work};
use quarrel_rules::{Brain, Deaths, Fixed, HP, Id, Name, Outfit, Stage, UnitHook, UnitType};
use quarrel_space::Point;

use super::{DerivedStats, StatChange, Unit, UnitExtras, UnitId, Units, motion, refresh, statuses};
use crate::ability::channel;
use crate::events::emit;
use crate::scripts::hooks::{self, News};
use crate::space::{Build, Circle, Cover};
use crate::tick::toss::{Toss, occasion};
use crate::tick::{budget, lineup};
use crate::world::RestoreError;
use crate::{Cause, Refusal, Report, Spawn, TeamId, Tick, World};

/// A unit that is about to enter.
struct Newcomer {
    kind: Id<UnitType>,
    team: TeamId,
    at: Point,
    heading: Option<Fixed>,
    brain: Option<Id<Brain>>,
    extras: UnitExtras,
}

/// Adds one of the scenario's units.
pub(crate) fn place_outfit(
    world: &mut World,
    outfit: &Outfit,
    name: Option<Name>,
    team: TeamId,
    at: Point,
) {
    let rules = &*world.rules;
    let mut extras = UnitExtras {
        name,
        changes: outfit.stats.iter().map(|(&stat, &value)| (stat, StatChange::to(value))).collect(),
        style: outfit.style.clone(),
        ..UnitExtras::default()
    };
    extras.items.extend(&rules[outfit.kind].carry);
    for &item in &outfit.equip {
        extras.items.entry(item).or_insert(1);
    }
    extras.items.extend(&outfit.carry);
    extras.items.retain(|_, count| *count > 0);
    let carried = outfit.equip.iter().filter(|item| extras.items.contains_key(item));
    extras.equipped.extend(carried.filter_map(|&item| Some((rules[item].slot.clone()?, item))));
    let Outfit { kind, heading, brain, .. } = *outfit;
    let id = add(world, Newcomer { kind, team, at, heading, brain, extras });
    for (&pool, &value) in &outfit.pools {
        world.units.get_mut(id).set_pool(pool, value);
    }
    if world[id].hp == Fixed::ZERO {
        world.units.dying.push((id, Cause::default()));
    }
}

/// Brings a new unit in during the match.
pub(crate) fn spawn(tick: &mut Tick<'_>, spawn: &Spawn, cause: &Cause) -> Report {
    let (&Spawn { kind, at, team, within }, rules) = (spawn, tick.rules);
    let most = tick.world.limits.units;
    if tick.world.teams.population() >= most as usize {
        budget::limit_reached(tick, cause, format!("the match has more than {most} units"));
        return Report::FAILED;
    } else if tick.world.units.entered() >= u32::MAX.into() {
        budget::limit_reached(tick, cause, format!("the match has had {} units", u32::MAX));
        return Report::FAILED;
    } else if !resources::hold(tick, Held::Unit, cause) {
        return Report::FAILED;
    }
    let world = &mut *tick.world;
    let toss = Toss::new(world, occasion::WAY)
        .by(cause.source.map(|id| world.units.lot(id)).unwrap_or_default());
    let around = Circle { centre: at, range: Some(within), metric: rules.game.metric };
    let (build, user) = (Build::of(&rules[kind]), cause.source.map(|id| Cover::of(world, id)));
    let has_room = |place| world.space.has_room(build, place, |_| true);
    let place = world.space.nearest_around(user, around, toss, has_room);
    let searched = world.space.most_cells_within(within.min(Fixed::whole(64)));
    if place != Some(at) {
        resources::work(tick, Work::Search(searched as u64), cause);
    }
    let world = &mut *tick.world;
    let Some(at) = place.filter(|_| !rules[kind].grants.about.disabled) else {
        return Report::FAILED;
    };
    let carried = rules[kind].carry.iter().filter(|(_, count)| **count > 0);
    let extras = UnitExtras {
        number: super::names::draw_number(world, cause.source),
        owner: cause.source.map(|source| world.units.owner_of(source)),
        items: carried.map(|(&item, &count)| (item, count)).collect(),
        ..UnitExtras::default()
    };
    let heading = cause.source.and_then(|it| motion::heading(&world[it]));
    let id = add(world, Newcomer { kind, team, at, heading, brain: None, extras });
    emit!(
        tick,
        Some(id),
        Spawned {
            unit: id,
            r#type: rules.name(kind).clone(),
            team: tick.world.teams.name(team).cloned(),
            at,
            source: cause.source,
        }
    );
    hooks::greet(tick, id);
    check(tick, id, cause);
    crate::orders::ongoing::agenda::send_to_rally(tick, id, cause);
    Report { other: Some(id), ..Report::DONE }
}

/// Adds a unit with its pools as they start. There must be room for it.
fn add(world: &mut World, newcomer: Newcomer) -> UnitId {
    let Newcomer { kind, team, at, heading, brain, mut extras } = newcomer;
    let brain = players_brain(world, extras.name.as_ref(), team).or(brain);
    let brain = brain.or(world.rules[kind].brain);
    if let Some(brain) = brain.filter(|&brain| world.rules[brain].team) {
        world.teams.add_brain(team, brain);
    }
    if world.space.has_bearings() {
        motion::start(&mut extras, &world.rules[kind], heading.unwrap_or_default());
    } else if world.rules.has_headings || heading.is_some() {
        motion::start_on_grid(&mut extras, heading.unwrap_or_default());
    }
    let is_bare = extras.name.is_none()
        && extras.number.is_none()
        && extras.owner.is_none()
        && extras.changes.is_empty()
        && extras.items.is_empty()
        && extras.style.is_none()
        && extras.motion.is_none();
    let id = UnitId::new(world.units.count());
    world.units.list.push(Unit {
        kind,
        team,
        alive: true,
        at,
        hp: Fixed::ZERO,
        moved_on: 0,
        came_from: Point::default(),
        brain,
        last_use: Default::default(),
        extras: (!is_bare).then(|| extras.into()),
        derived: DerivedStats::placeholder(),
    });
    refresh::off_the_map(world, id);
    fill_pools(world, id);
    enrol(world, id);
    id
}

/// Adds a unit that is dead and has nothing, and is in no index.
pub(super) fn add_placeholder(world: &mut World, kind: Id<UnitType>) {
    world.units.list.push(Unit {
        kind,
        team: crate::teams::NO_TEAM,
        alive: false,
        at: Point::default(),
        hp: Fixed::ZERO,
        moved_on: 0,
        came_from: Point::default(),
        brain: world.rules[kind].brain,
        last_use: Default::default(),
        extras: None,
        derived: DerivedStats::placeholder(),
    });
}

pub(super) fn fill_pools(world: &mut World, id: UnitId) {
    let unit = world.units.get_mut(id);
    for &pool in world.rules.pools.iter().chain(&[HP]) {
        let start = world.rules[pool].start.as_ref().map(|start| start.of_unit(|it| unit.max(it)));
        unit.set_pool(pool, start.unwrap_or(unit.max(pool)));
    }
}

/// The brain that a player has chosen for a unit, or else for its team.
fn players_brain(world: &World, name: Option<&Name>, team: TeamId) -> Option<Id<Brain>> {
    let chosen = |side: &Name| world.scenario.players.iter().rfind(|(own, _)| own == side);
    let found = name.and_then(chosen).or_else(|| chosen(world.teams.name(team)?));
    found.map(|&(_, brain)| brain)
}

/// Fills an empty store from a snapshot.
pub(crate) fn restore(
    world: &mut World,
    list: Vec<Unit>,
    dying: Vec<(UnitId, Cause)>,
    entries: super::Entries,
) -> Result<(), RestoreError> {
    world.units = Units { list, dying, entries, ..Units::default() };
    for id in world.units.everyone() {
        refresh::find_ground(world, id);
        refresh::derive(&mut world.units, &world.rules, id);
        let unit = &world[id];
        if unit.alive && !world.space.has_room(unit.derived.build(), unit.at, |_| true) {
            let (name, [x, y]) = (world.name_of(id), world.space.coordinates(unit.at));
            return Err(RestoreError(format!("{name} would have no room at [{x}, {y}]")));
        }
        if let Some(carrier) = unit.extras().carrier
            && (unit.alive || !world[carrier].alive)
        {
            return Err(RestoreError(format!("{} cannot be a passenger", world.name_of(id))));
        }
        enrol(world, id);
    }
    statuses::reschedule(world);
    Ok(())
}

/// Enters a unit in the indexes.
fn enrol(world: &mut World, id: UnitId) {
    let units = &mut world.units;
    units.enrol_name(id);
    let unit = &units.list[id.index()];
    if unit.alive {
        units.living.push(id);
        units.ever.brains.extend(unit.brain);
        units.ever.was_found |= unit.extras().found.is_some();
        units.ever.had_motion |= unit.extras().motion.is_some();
        world.teams.count_in(unit.home_team(), world.rules[unit.kind].vital);
        world.channels.note(id, unit);
        world.space.add(&world.units.body(id));
        world.units.note_rearranged();
    } else if let Some(carrier) = unit.extras().carrier {
        units.carried.insert((carrier, id));
        units.ever.brains.extend(unit.brain);
        units.ever.had_motion |= unit.extras().motion.is_some();
        world.teams.count_in(unit.home_team(), world.rules[unit.kind].vital);
    }
}

/// Takes a unit out of the match without a death.
pub(crate) fn remove(tick: &mut Tick<'_>, id: UnitId) -> Report {
    retire(tick.world, id);
    emit!(tick, Some(id), Removed { unit: id });
    cargo::follow_carrier(tick, id, None);
    clear_out(tick, id);
    Report::DONE
}

/// Whether a unit with no hp leaves now, rather than in the `deaths` stage or after a `together` phase.
#[inline(always)]
pub(crate) fn deaths_are_immediate(world: &World) -> bool {
    world.rules.game.deaths == Deaths::AtOnce && !world.steps.are_collected()
}

/// Sees to a unit that may have lost its last hp.
#[inline]
pub(crate) fn check(tick: &mut Tick<'_>, id: UnitId, cause: &Cause) {
    if tick.world[id].hp > Fixed::ZERO || !tick.world[id].alive {
        return;
    }
    match deaths_are_immediate(tick.world) {
        true => die(tick, id, cause),
        false => tick.world.units.dying.push((id, *cause)),
    }
}

/// Those who were left with no hp leave, unless they have regained some.
pub(crate) fn reap(tick: &mut Tick<'_>) {
    while !tick.world.units.dying.is_empty() {
        let mut dying = std::mem::take(&mut tick.world.units.dying);
        lineup::sort(tick.world, Stage::Deaths, &mut dying, |&(id, _)| id);
        for (id, cause) in dying {
            if tick.world[id].alive && tick.world[id].hp == Fixed::ZERO {
                die(tick, id, &cause);
            }
        }
    }
}

fn die(tick: &mut Tick<'_>, id: UnitId, cause: &Cause) {
    if tick.world[id].derived.listens(UnitHook::BeforeDeath) {
        let news = News::to(id, cause, Some(Fixed::ZERO));
        let left = hooks::amend(tick, id, UnitHook::BeforeDeath, news, &mut ());
        let unit = tick.world.units.get_mut(id);
        if !unit.alive {
            return;
        }
        unit.set_pool(HP, unit.hp.max(left.unwrap_or(Fixed::ONE)));
        if unit.hp > Fixed::ZERO {
            return;
        }
    }
    perish(tick, id, cause);
}

/// A unit dies, and nothing can save it.
pub(super) fn perish(tick: &mut Tick<'_>, id: UnitId, cause: &Cause) {
    tick.world.units.get_mut(id).hp = Fixed::ZERO;
    retire(tick.world, id);
    let source = cause.source;
    emit!(tick, Some(id), Died { unit: id, source, ability: cause.ability_name(tick.rules) });
    cargo::follow_carrier(tick, id, Some(cause));
    hooks::notify(tick, id, UnitHook::Died, News::to(id, cause, None));
    if let Some(killer) = source {
        hooks::notify(tick, killer, UnitHook::Killed, News::to(id, cause, None));
    }
    clear_out(tick, id);
}

/// Takes a unit off the map or out of its carrier, and out of its team's count.
fn retire(world: &mut World, id: UnitId) {
    if world[id].alive {
        crate::perception::note_witnesses(world, id);
        world.space.remove(&world.units.body(id));
        if world[id].derived.build().blocks_sight {
            world.units.note_rearranged();
        }
        world.units.get_mut(id).alive = false;
        world.units.departed.push(id);
    } else {
        cargo::disembark(world, id);
    }
    world.teams.count_out(world[id].home_team(), world.rules[world[id].kind].vital);
}

/// Drops what only a living unit needs. Its name, stats and items stay readable.
fn clear_out(tick: &mut Tick<'_>, id: UnitId) {
    channel::end(tick, id, Some(Refusal::Dead { unit: id }.name()));
    crate::travel::halt(tick.world, id);
    if let Some(extras) = &mut tick.world.units.get_mut(id).extras {
        (extras.standing, extras.clocks, extras.windup) = Default::default();
        extras.agenda = None;
        let ended = std::mem::take(&mut extras.statuses).len();
        if ended > 0 || extras.ground.is_some() {
            tick.world.statuses.count -= ended;
            refresh::silently(tick.world, id);
        }
    }
    tick.world.brains.memories.forget(id);
    statuses::end_bonds_with(tick, id);
    auras::end_all_of(tick, id);
}

/// Drops the departed from the list of the living, without fetching every unit from memory.
pub(crate) fn forget_departed(units: &mut Units) {
    if units.departed.is_empty() {
        return;
    }
    units.departed.sort_unstable();
    // Each run of survivors is moved up as a whole.
    let (living, mut kept, mut next) = (&mut units.living, 0, 0);
    for id in units.departed.drain(..) {
        if let Ok(run) = living[next..].binary_search(&id) {
            living.copy_within(next..next + run, kept);
            (kept, next) = (kept + run, next + run + 1);
        }
    }
    living.drain(kept..next);
}
