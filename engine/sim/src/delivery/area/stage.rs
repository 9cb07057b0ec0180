//! Running the lingering areas for one tick.

use crate::tick::resources::{self, Work};
use crate::turns::{self, Boundary};
use std::collections::BTreeMap;

use quarrel_rules::{Delivery, DeliveryHook, Id, Rules, Stage, Status};

use super::{Area, Definition, aim, shape, units_in};
use crate::ability::reach;
use crate::delivery::{land, run_hooks};
use crate::events::{AreaEnd, emit};
use crate::scripts::commands::Steering;
use crate::tick::budget::{self, Chain};
use crate::tick::lineup;
use crate::units::statuses::{self, Span};
use crate::{Tick, UnitId, UseContext};

/// A unit that is to lose what an area has given it.
struct Departure {
    unit: UnitId,
    area: u64,
    /// The area has run its time, so it covers all of this tick.
    ran_out: bool,
}

/// Keeps a unit that passes from one area into another from losing their status in between.
struct Departures {
    /// How many areas give each status.
    givers: BTreeMap<Id<Status>, usize>,
    /// Those that wait until every area has looked.
    waiting: Vec<(Chain, Departure)>,
}

impl Departures {
    fn add(&mut self, tick: &mut Tick<'_>, area: &Area, departure: Departure) {
        let status = definition(tick.rules, area).and_then(|def| def.status);
        match status.and_then(|it| self.givers.get(&it)) {
            Some(2..) => self.waiting.push((Chain::of(&area.context.cause, None), departure)),
            _ => departure.carry_out(tick),
        }
    }
}

impl Departure {
    fn carry_out(self, tick: &mut Tick<'_>) {
        if self.ran_out {
            statuses::pulse_tied_to(tick, self.unit, self.area);
        }
        statuses::end_tied_to(tick, self.unit, self.area);
    }
}

pub(super) fn definition<'a>(rules: &'a Rules, area: &Area) -> Option<&'a Definition> {
    match &rules[area.context.cause.ability?].delivery {
        Delivery::Area(def) => Some(def),
        _ => None,
    }
}

/// Runs every area, and then any that were added meanwhile.
pub(crate) fn run_all(tick: &mut Tick<'_>) {
    let mut done = 0;
    while done < tick.world.areas.0.len() {
        let areas = &tick.world.areas.0;
        let mut departures = Departures { givers: BTreeMap::new(), waiting: Vec::new() };
        for status in areas[done..].iter().filter_map(|it| definition(tick.rules, it)?.status) {
            *departures.givers.entry(status).or_default() += 1;
        }
        let mut places = Vec::from_iter(done..areas.len());
        lineup::sort(tick.world, Stage::Areas, &mut places, |&it| areas[it].context.cause.source);
        done = areas.len();
        for place in places {
            if tick.budget.resources.is_spent {
                break;
            }
            run_at(tick, place, &mut departures);
        }
        for (chain, departure) in departures.waiting {
            budget::in_chain(tick, chain, |tick| departure.carry_out(tick));
        }
    }
    tick.world.areas.0.retain(|area| !area.spent);
}

/// Takes a turn off each area's waits that count those of its user, and ends the areas that have had their last.
pub(crate) fn count_turn(tick: &mut Tick<'_>, boundary: Boundary) {
    let (now, mut ended) = (tick.world.tick(), Vec::new());
    for place in 0..tick.world.areas.0.len() {
        let cause = tick.world.areas.0[place].context.cause;
        let (starts, ends) =
            (boundary.counts_start(tick.world, &cause), boundary.counts_end(tick.world, &cause));
        let area = &mut tick.world.areas.0[place];
        let is_lit = area.struck || area.strikes_on.is_some_and(|due| due <= now);
        if ends && is_lit && turns::count_down(&mut area.until, now) && area.struck {
            ended.push(place);
        } else if let Some(due) = area.strikes_on.as_mut().filter(|_| starts) {
            turns::count_down(due, now);
        }
    }
    let mut departures = Departures { givers: BTreeMap::new(), waiting: Vec::new() };
    for &place in &ended {
        let mut area = tick.world.areas.0[place].clone();
        budget::in_chain(tick, Chain::of(&area.context.cause, None), |tick| {
            end(tick, &mut area, AreaEnd::Time, &mut departures);
            put_back(tick.world, place, area);
        });
    }
    if !ended.is_empty() {
        tick.world.areas.0.retain(|area| !area.spent);
    }
}

/// Stores an area that has had its turn. One that has moved or ended may leave more to be seen.
fn put_back(world: &mut crate::World, place: usize, area: Area) {
    if area.blocks_sight(world) {
        world.units.note_rearranged();
    }
    world.areas.0[place] = area;
}

fn run_at(tick: &mut Tick<'_>, place: usize, departures: &mut Departures) {
    let mut area = tick.world.areas.0[place].clone();
    let def = definition(tick.rules, &area);
    budget::in_chain(tick, Chain::of(&area.context.cause, None), |tick| {
        let ending = def.map_or(Some(AreaEnd::Time), |def| run(tick, &mut area, def, departures));
        if let Some(reason) = ending {
            end(tick, &mut area, reason, departures);
        }
        put_back(tick.world, place, area);
    });
}

/// Runs one area for a tick. Returns the reason if it is over.
fn run(
    tick: &mut Tick<'_>,
    area: &mut Area,
    def: &Definition,
    departures: &mut Departures,
) -> Option<AreaEnd> {
    if let Some(followed) = area.context.target.filter(|_| def.follow) {
        if !tick.world[followed].alive {
            return Some(AreaEnd::Dead);
        }
        area.context.aim = tick.world[followed].at;
        // An aura changes sides with the unit that gives it off.
        if area.context.cause.source == Some(followed) {
            area.context.cause.team = tick.world[followed].team;
        }
    }
    match run_hooks(tick, &def.hooks, DeliveryHook::Tick, area.serial, &area.context, &[]) {
        Some(Steering::Toward(to)) => area.context.aim = to,
        Some(Steering::Finish) => return Some(AreaEnd::Script),
        None => {}
    }
    let (shape, now) = (shape(tick.world, def, &area.context, area.radius), tick.world.tick());
    if def.status.is_some() || !def.hooks.is_empty() || !area.inside.is_empty() {
        super::charge_look(tick, shape, &area.context.cause).then_some(())?;
        let (world, cause) = (&*tick.world, &area.context.cause);
        let mut inside = units_in(world, def, shape, cause);
        // Those already inside stay so, or a status that hides its bearer would end itself.
        inside.retain(|id| {
            reach::is_touchable(world, *id, cause) || area.inside.binary_search(id).is_ok()
        });
        resources::work(tick, Work::Look(inside.len() as u64), &area.context.cause);
        note_inside(tick, area, inside, false, departures);
    }
    if area.strikes_on.is_some_and(|due| due <= now) {
        area.struck = true;
        area.strikes_on = area.interval.and_then(|interval| {
            turns::as_tick(interval).map_or(Some(interval), |it| now.checked_add(it))
        });
        area.until = area.lasts.take().map_or(area.until, |ticks| now.saturating_add(ticks));
        let landing = aim(tick, def, shape, area.context.clone(), Some(area.serial));
        land(tick, landing);
    }
    (now >= area.until).then_some(AreaEnd::Time)
}

fn end(tick: &mut Tick<'_>, area: &mut Area, reason: AreaEnd, departures: &mut Departures) {
    area.spent = true;
    note_inside(tick, area, Vec::new(), reason == AreaEnd::Time, departures);
    let (cause, at) = (area.context.cause, area.context.aim);
    emit!(tick, cause.source, at: at, AreaEnded {
        source: cause.source,
        ability: cause.ability_name(tick.rules),
        at,
        id: area.serial,
        r#use: cause.use_id,
        reason,
    });
    if let Some(def) = definition(tick.rules, area) {
        let fields = [("reason", reason.name().into())];
        run_hooks(tick, &def.hooks, DeliveryHook::Ended, area.serial, &area.context, &fields);
    }
}

/// Sees to those who have left an area, and then to those who have entered it.
fn note_inside(
    tick: &mut Tick<'_>,
    area: &mut Area,
    now: Vec<UnitId>,
    ran_out: bool,
    departures: &mut Departures,
) {
    let (before, def) = (std::mem::replace(&mut area.inside, now), definition(tick.rules, area));
    let tell = |tick: &mut Tick<'_>, unit: UnitId, moment| {
        if let Some(def) = def.filter(|def| !def.hooks.is_empty()) {
            let context = UseContext { target: Some(unit), ..area.context.clone() };
            run_hooks(tick, &def.hooks, moment, area.serial, &context, &[]);
        }
    };
    let left = before.iter().copied().filter(|id| area.inside.binary_search(id).is_err());
    for unit in lineup::of_units(tick.world, Stage::Areas, left) {
        departures.add(tick, area, Departure { unit, area: area.serial, ran_out });
        tell(tick, unit, DeliveryHook::Left);
    }
    let entered = area.inside.iter().copied().filter(|id| before.binary_search(id).is_err());
    for unit in lineup::of_units(tick.world, Stage::Areas, entered) {
        if let Some(status) = def.and_then(|def| def.status) {
            statuses::give(tick, unit, status, Span::TiedTo(area.serial), &area.context.cause);
        }
        tell(tick, unit, DeliveryHook::Entered);
    }
}
