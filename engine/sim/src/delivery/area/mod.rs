//! Areas: those that strike at once, and those that linger.

mod migrate;
mod stage;

use crate::space::Cover;
use crate::space::{Cone, Space};
use crate::tick::resources::{self, Held, Work};
use crate::turns::{self, Time};
use quarrel_rules::Rules;
use quarrel_rules::{Ability, Adjusted, Delivery, Fixed, Stage, Ticks};
use quarrel_space::{Hull, Point};
use serde::{Deserialize, Serialize};

pub(super) use self::migrate::fit;
pub(crate) use self::stage::{count_turn, run_all};
use super::Landing;
use crate::ability::{numbers, reach};
use crate::events::emit;
use crate::space::{AreaShape, HORIZON, Shielding, Sides, nearby};
use crate::tick::{budget, lineup};
use crate::{Cause, Tick, UnitId, UseContext, World, is_default, teams};

type Definition = quarrel_rules::Area;

/// An area that lingers. It is centred on `context.aim`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Area {
    pub serial: u64,
    #[serde(rename = "scope")]
    pub context: UseContext,
    pub radius: Fixed,
    /// The tick of its next strike, and the ticks between strikes.
    strikes_on: Option<Ticks>,
    interval: Option<Ticks>,
    /// Its fuse has run out.
    #[serde(default, skip_serializing_if = "is_default")]
    struck: bool,
    /// Its last tick.
    pub until: Ticks,
    /// While its fuse counts turns, the ticks that it is to last after that.
    #[serde(default, skip_serializing_if = "is_default")]
    lasts: Option<Ticks>,
    /// Those that it would hit, as of its last look, in the order that they entered the match.
    #[serde(default, skip_serializing_if = "is_default")]
    inside: Vec<UnitId>,
    /// It has ended, and goes when the others have had their turn.
    #[serde(skip)]
    spent: bool,
}

impl Area {
    /// The ticks on which it will strike, up to the [`HORIZON`].
    pub fn strikes(&self) -> impl Iterator<Item = Ticks> + '_ {
        let all = std::iter::successors(self.strikes_on, |tick| tick.checked_add(self.interval?));
        all.take_while(|&tick| tick <= self.until && turns::as_tick(tick).is_some())
            .take(HORIZON as usize)
    }

    /// Where it has come from.
    pub fn origin(&self, rules: &Rules) -> Point {
        match self.context.cause.ability.map(|id| &rules[id].delivery) {
            Some(Delivery::Area(def)) => origin(def, &self.context),
            _ => self.context.aim,
        }
    }

    /// Whether it hides what is in it or behind it now.
    pub(crate) fn blocks_sight(&self, world: &World) -> bool {
        let is_lit = self.struck || self.strikes_on.is_some_and(|due| due <= world.tick());
        is_lit && stage::definition(&world.rules, self).is_some_and(|def| def.blocks_sight)
    }

    /// How far from its centre it can spread.
    pub(crate) fn extent(&self, world: &World) -> Fixed {
        let core = stage::definition(&world.rules, self).map(|def| core(world, def, &self.context));
        self.radius + Cover { hull: core.unwrap_or_default(), ..self.context.aim.into() }.span()
    }

    /// No more cells than this are listed for it.
    pub(crate) fn listed_cells(&self, world: &World) -> usize {
        AreaShape::most_listed(&world.space, self.radius)
    }

    /// The cells that it covers, as far as a team knows, unless they are too many to list or the map has none.
    pub fn cells(&self, world: &World, team: Option<crate::TeamId>) -> Option<Vec<Point>> {
        let Delivery::Area(def) = &world.rules[self.context.cause.ability?].delivery else {
            return None;
        };
        shape(world, def, &self.context, self.radius).cells_on(world.chart(team))
    }

    /// Likewise, but on the plane it lists the middles of square metres.
    pub fn cells_for_scripts(
        &self,
        world: &World,
        team: Option<crate::TeamId>,
    ) -> Option<Vec<Point>> {
        shape_of(world, self)?.cells_for_scripts(world.chart(team))
    }
}

/// The areas on the ground, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Areas(Vec<Area>);

impl Areas {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Area> {
        self.0.iter().filter(|area| !area.spent)
    }

    pub(crate) fn get(&self, serial: u64) -> Option<&Area> {
        let place = self.0.binary_search_by_key(&serial, |area| area.serial).ok()?;
        Some(&self.0[place]).filter(|area| !area.spent)
    }

    pub(super) fn uses_mut(&mut self) -> impl Iterator<Item = (u64, &mut UseContext)> {
        self.0.iter_mut().map(|area| (area.serial, &mut area.context))
    }
}

/// The ground that a lingering area covers.
pub(crate) fn shape_of(world: &World, area: &Area) -> Option<AreaShape> {
    Some(shape(world, stage::definition(&world.rules, area)?, &area.context, area.radius))
}

/// The ground that a use covers, around the place that it is aimed at.
pub(super) fn shape(
    world: &World,
    def: &Definition,
    context: &UseContext,
    radius: Fixed,
) -> AreaShape {
    let shape = shape_around(world, def, origin(def, context), context.aim, radius);
    AreaShape { core: core(world, def, context), ..shape }
}

/// The body from whose edge an area spreads: one that it follows, or else its user's if it begins there.
#[inline]
fn core(world: &World, def: &Definition, context: &UseContext) -> Hull {
    if !world.rules.has_edges {
        return Hull::default();
    }
    let is_aimed = context.cause.ability.is_some_and(|id| world.rules[id].reach.is_some());
    let is_around_user = def.arc.is_some() || !is_aimed && context.aim == context.from;
    let user = context.cause.source.filter(|_| is_around_user);
    let unit = context.target.filter(|_| def.follow).or(user);
    unit.map(|id| Cover::of(world, id).hull).unwrap_or_default()
}

/// Where an area has come from. One that follows a unit comes from that unit.
fn origin(def: &Definition, context: &UseContext) -> Point {
    if def.follow && context.target.is_some() { context.aim } else { context.from }
}

pub(super) fn shape_around(
    world: &World,
    def: &Definition,
    from: Point,
    centre: Point,
    radius: Fixed,
) -> AreaShape {
    let metric = def.metric.unwrap_or(world.rules.game.metric);
    if let Some(degrees) = def.arc {
        let shielding = if def.shielded { Shielding::From(centre) } else { Shielding::None };
        return AreaShape {
            centre,
            core: Hull::default(),
            radius,
            metric,
            shielding,
            cone: Some(Cone { toward: from, degrees }),
        };
    }
    let shielding = match def.shielded {
        true => Shielding::of(&world.space, from, centre, radius),
        false => Shielding::None,
    };
    AreaShape { centre, core: Hull::default(), radius, metric, shielding, cone: None }
}

/// Centres a use of a cone on its user. Its `from` is then the place that it points at.
pub(super) fn centre_cone(def: &Definition, context: &mut UseContext) {
    if def.arc.is_some() {
        std::mem::swap(&mut context.from, &mut context.aim);
    }
}

/// How the amounts of an area weaken toward its rim.
#[derive(Clone, Copy)]
pub(crate) struct Falloff {
    shape: AreaShape,
    at_rim: Fixed,
}

impl Falloff {
    pub fn of(def: &Definition, shape: AreaShape) -> Option<Self> {
        def.falloff.map(|at_rim| Self { shape, at_rim })
    }

    /// The millionths that are lost by a place, or by the edge of a body.
    pub fn loss_at(self, space: &Space, place: impl Into<Cover>) -> u32 {
        let AreaShape { radius, metric, .. } = self.shape;
        let distance = self.shape.origin().distance(space, metric, place.into());
        let lost = (Fixed::ONE - self.at_rim).scaled(distance.min(radius), radius);
        lost.unwrap_or_default().clamp(Fixed::ZERO, Fixed::ONE).millionths() as u32
    }
}

/// Puts an area on the ground, or returns its landing if it strikes at once.
pub(super) fn launch(
    tick: &mut Tick<'_>,
    ability: &Ability,
    def: &Definition,
    mut context: UseContext,
) -> Option<Landing> {
    let radius = numbers::read(tick, &def.radius, &context)?;
    let radius = numbers::adjusted(tick.world, Adjusted::Radius, ability, &context, radius);
    centre_cone(def, &mut context);
    let (radius, cause, at) = (radius.max(Fixed::ZERO), context.cause, context.aim);
    if !def.lingers() {
        return Some(aim(tick, def, shape(tick.world, def, &context, radius), context, None));
    }
    let [fuse, interval, duration] = [&def.fuse, &def.interval, &def.duration]
        .map(|value| numbers::try_time(tick, value, &context).ok().flatten());
    let held = Held::Area(AreaShape::most_listed(&tick.world.space, radius));
    budget::has_capacity(tick, held, tick.world.areas.0.len(), &cause).then_some(())?;
    let (world, now) = (&mut *tick.world, Time::Ticks(Fixed::ZERO));
    let (serial, strikes) = (world.serials.take(), fuse.unwrap_or(now).after(world, 0));
    let ticks = duration.map_or(1, Time::count).saturating_sub(1);
    let (until, lasts) = match (duration.and_then(|it| it.in_turns(world)), turns::as_tick(strikes))
    {
        (Some(turns), _) => (turns, None),
        (None, Some(strikes)) => (strikes.saturating_add(ticks), None),
        (None, None) => (Ticks::MAX, Some(ticks)),
    };
    let interval = interval.map(|it| it.in_turns(world).unwrap_or(it.count().max(1)));
    emit!(tick, cause.source, at: at, AreaAdded {
        source: cause.source,
        ability: cause.ability_name(tick.rules),
        at,
        id: serial,
        r#use: cause.use_id,
        radius,
        strikes: turns::as_tick(strikes),
        until: turns::as_tick(until).filter(|_| lasts.is_none()),
    });
    tick.world.areas.0.push(Area {
        serial,
        context,
        radius,
        strikes_on: Some(strikes),
        interval,
        lasts,
        struck: false,
        until,
        inside: Vec::new(),
        spent: false,
    });
    None
}

/// Fixes whom an area strikes. `id` is its serial number, if it lingers.
fn aim(
    tick: &mut Tick<'_>,
    def: &Definition,
    shape: AreaShape,
    context: UseContext,
    id: Option<u64>,
) -> Landing {
    let (cause, at) = (context.cause, context.aim);
    let cells = AreaShape::most_listed(&tick.world.space, shape.radius);
    if !resources::work(tick, Work::Strike(cells as u64), &cause)
        || !charge_look(tick, shape, &cause)
    {
        return Landing { victims: Some(Vec::new()), ground: Vec::new(), context, falloff: None };
    }
    emit!(tick, cause.source, at: at, AreaStruck {
        source: cause.source,
        ability: cause.ability_name(tick.rules),
        at,
        id,
        r#use: cause.use_id,
        cells: shape.cells(&tick.world.space).unwrap_or_default(),
    });
    let chart = tick.world.chart(Some(cause.team));
    if !chart.is_real()
        && let Some(event) = tick.events.last_for_host(crate::EventKind::AreaStruck)
    {
        event.expected_cells = shape.cells_on(chart);
    }
    let ground = crate::terrain::hits::ground_of(tick, shape, &context);
    let world = &*tick.world;
    let inside =
        lineup::of_units(world, Stage::Areas, units_in(world, def, shape, &cause)).into_iter();
    let victims = inside
        .filter(|&id| reach::is_touchable(world, id, &cause))
        .map(|id| (id, cell_struck(world, shape, id)));
    Landing { victims: Some(victims.collect()), ground, context, falloff: Falloff::of(def, shape) }
}

/// The units in an area that are of the sort which it hits, in the order that they entered the match.
pub(super) fn units_in(
    world: &World,
    def: &Definition,
    shape: AreaShape,
    cause: &Cause,
) -> Vec<UnitId> {
    let fits = |id| teams::fits(world, &def.hits, cause, id);
    let sides = Sides::of(world, def.hits.relation, cause);
    let mut found = nearby::units_within(world, shape.circle(), sides, fits);
    found.retain(|&id| shape.strikes(&world.space, None, Cover::of(world, id)));
    found
}

/// Where an area strikes a unit that is in it.
pub(super) fn cell_struck(world: &World, shape: AreaShape, id: UnitId) -> Point {
    Cover::of(world, id)
        .nearest(world, shape.metric, shape.centre, |cell| shape.covers(&world.space, cell))
}

/// Counts the work of [`units_in`], and returns whether the tick may go on.
fn charge_look(tick: &mut Tick<'_>, shape: AreaShape, cause: &Cause) -> bool {
    let most = tick.world.space.most_cells_within(shape.radius).min(tick.world.teams.population());
    resources::work(tick, Work::Search(most as u64), cause)
}
