//! Sweeping a beam, and noting what it finds in the scanner's state.

use quarrel_rules::{Filter, Fixed, Name, Scan};
use quarrel_space::{Blocks, Point};

use crate::ability::numbers;
use crate::space::{Beam, compass};
use crate::units::motion;
use crate::{Report, ScriptTable, ScriptValue, StateKey, Tick, UnitId, UseContext, World, teams};

/// The keys of what a scan stores, in the order that a table keeps them.
#[derive(Clone, Copy)]
enum Key {
    Bearing,
    Distance,
    Heading,
    Point,
    Position,
    SeenAt,
    Speed,
}

thread_local! {
    /// Each thread has its own, so that matches on different threads share no reference counts.
    static KEYS: [Name; 7] =
        ["bearing", "distance", "heading", "point", "position", "seen_at", "speed"].map(Name::from);
}

type Fields = Vec<(ScriptValue, ScriptValue)>;

fn field(key: Key, value: impl Into<ScriptValue>) -> (ScriptValue, ScriptValue) {
    (ScriptValue::Text(KEYS.with(|keys| keys[key as usize].clone())), value.into())
}

/// `None` if a formula failed.
pub(super) fn run(
    tick: &mut Tick<'_>,
    id: UnitId,
    scan: &Scan,
    context: &UseContext,
) -> Option<Report> {
    let bearing = compass(numbers::read(tick, &scan.bearing, context)?);
    let range = numbers::read(tick, &scan.range, context)?;
    let width = numbers::read(tick, &scan.width, context)?;
    let (world, names) = (&*tick.world, &tick.rules.names);
    let status = context.status.map(|(status, _)| names.label(status));
    let pack = status.or(context.cause.ability.map(|it| names.label(it)))?.pack;
    let beam = Beam { from: world[id].at, bearing, range };

    let mut echo = Vec::with_capacity(3 + scan.finds.len());
    echo.push(field(Key::Bearing, bearing));
    if let Some(hit) = beam.first_blocker(world.chart(None), Blocks::Sight, |_| true) {
        echo.push(field(Key::Distance, Fixed::from_f64(hit.distance).unwrap_or_default()));
        echo.push(field(Key::Point, position(world, hit.at)));
    }
    let mut echo = ScriptTable::from_sorted(Vec::new(), echo);
    let in_beam = beam.units(world, width, |other| other != id);
    let nearest = |(name, sort): (_, &Filter)| {
        let found =
            in_beam.iter().find(|&&other| teams::fits(world, sort, &context.cause, other))?;
        Some((name, *found))
    };
    for (name, other) in scan.finds.iter().filter_map(nearest) {
        echo.set(&name.into(), table(sighting(world, beam.from, other).into()));
    }
    let tracked = scan.tracks.iter().filter_map(nearest);
    let tracked =
        Vec::from_iter(tracked.map(|(name, other)| (name, track(world, beam.from, other))));

    let (memory, key) = (&mut tick.world.memory, StateKey::Unit(id, pack));
    memory.set_field(key, &scan.into, echo.into());
    for (name, fields) in tracked {
        memory.set_field(key, name, table(fields));
    }
    Some(Report { other: in_beam.first().copied(), ..Report::DONE })
}

fn sighting(world: &World, from: Point, other: UnitId) -> [(ScriptValue, ScriptValue); 3] {
    let at = world[other].at;
    [
        field(Key::Bearing, world.space.bearing(from, at)),
        field(Key::Distance, world.space.distance(world.rules.game.metric, from, at)),
        field(Key::Position, position(world, at)),
    ]
}

fn track(world: &World, from: Point, other: UnitId) -> Fields {
    let [bearing, distance, position] = sighting(world, from, other);
    let now = f64::from(world.tick().max(1) - 1) / world.rules.game.ticks_per_second.to_f64();
    vec![
        bearing,
        distance,
        field(Key::Heading, motion::heading(&world[other]).unwrap_or_default()),
        position,
        field(Key::SeenAt, ScriptValue::Number(now)),
        field(Key::Speed, motion::speed(world, other)),
    ]
}

fn position(world: &World, at: Point) -> ScriptValue {
    let [x, y] = world.space.coordinates(at);
    ScriptValue::Position(x, y)
}

/// `fields` must be in order.
fn table(fields: Fields) -> ScriptValue {
    ScriptTable::from_sorted(Vec::new(), fields).into()
}
