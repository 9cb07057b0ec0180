//! Sweeping a beam, and noting what it finds in the scanner's state.

use std::sync::Arc;

use quarrel_rules::{Filter, Fixed, Name, Scan};
use quarrel_space::Blocks;

use crate::play::Play;
use crate::world::compass;
use crate::{Plain, PlainTable, Report, Scope, StateKey, UnitId, World};

/// The keys of what a scan stores. Each match has its own, so that threads share no counts.
#[derive(Clone)]
pub(in crate::play) struct Keys([Name; 7]);

const BEARING: usize = 0;
const DISTANCE: usize = 1;
const HEADING: usize = 2;
const POINT: usize = 3;
const POSITION: usize = 4;
const SEEN_AT: usize = 5;
const SPEED: usize = 6;

impl Default for Keys {
    fn default() -> Self {
        let words = ["bearing", "distance", "heading", "point", "position", "seen_at", "speed"];
        Self(words.map(Name::from))
    }
}

impl Keys {
    fn field(&self, key: usize, value: impl Into<Plain>) -> (Plain, Plain) {
        (Plain::Text(self.0[key].clone()), value.into())
    }
}

impl Play<'_> {
    /// `None` if a formula failed.
    pub(super) fn scan(&mut self, id: UnitId, scan: &Scan, scope: &Scope) -> Option<Report> {
        let bearing = compass(self.value(&scan.bearing, scope)?);
        let (range, width) = (self.value(&scan.range, scope)?, self.value(&scan.width, scope)?);
        let status = scope.status.map(|(status, _)| self.rules.names.label(status));
        let pack = status.or(scope.cause.ability.map(|it| self.rules.names.label(it)))?.pack;
        let keys = &*self.scratch.scan_keys.get_or_insert_default();
        let (world, from) = (&*self.world, self.world[id].at);

        let mut echo = Vec::with_capacity(3 + scan.finds.len());
        echo.push(keys.field(BEARING, bearing));
        let line = (bearing.to_f64(), range.to_f64());
        if let Some((distance, at)) = world.first_blocker(from, line, Blocks::Sight) {
            echo.push(keys.field(DISTANCE, Fixed::from_f64(distance).unwrap_or_default()));
            echo.push(keys.field(POINT, position(world, at)));
        }
        let in_beam = world.beam(from, (bearing, range), width, |other| other != id);
        let nearest = |sort: &Filter| {
            in_beam.iter().copied().find(|&other| world.fits(sort, &scope.cause, other))
        };
        let sighting = |other: UnitId| {
            let at = world[other].at;
            [
                keys.field(BEARING, world.bearing(from, at)),
                keys.field(DISTANCE, world.distance(world.rules.game.metric, from, at)),
                keys.field(POSITION, position(world, at)),
            ]
        };
        for (name, other) in scan.finds.iter().filter_map(|(n, sort)| Some((n, nearest(sort)?))) {
            put(&mut echo, name, table(sighting(other).into()));
        }
        let mut tracked = Vec::new();
        for (name, other) in scan.tracks.iter().filter_map(|(n, sort)| Some((n, nearest(sort)?))) {
            let [bearing, distance, position] = sighting(other);
            let heading = world[other].detail().motion.as_ref().map(|motion| motion.heading);
            let now =
                f64::from(world.tick().max(1) - 1) / world.rules.game.ticks_per_second.to_f64();
            let fields = vec![
                bearing,
                distance,
                keys.field(HEADING, heading.unwrap_or_default()),
                position,
                keys.field(SEEN_AT, Plain::Number(now)),
                keys.field(SPEED, world.speed(other)),
            ];
            tracked.push((name, table(fields)));
        }
        let report = Report { other: in_beam.first().copied(), ..Report::DONE };

        let known = self.world.state.tables.entry(StateKey::Unit(id, pack)).or_default();
        let known = &mut Arc::make_mut(known).fields;
        put(known, &scan.into, table(echo));
        tracked.into_iter().for_each(|(name, sighting)| put(known, name, sighting));
        Some(report)
    }
}

fn position(world: &World, at: quarrel_space::Point) -> Plain {
    let [x, y] = world.coordinates(at);
    Plain::Position(x, y)
}

/// `fields` must be in order.
fn table(fields: Vec<(Plain, Plain)>) -> Plain {
    PlainTable { list: Vec::new(), fields }.into()
}

/// Sets a field, and keeps the fields in order.
fn put(fields: &mut Vec<(Plain, Plain)>, name: &Name, value: Plain) {
    let key = Plain::Text(name.clone());
    match fields.binary_search_by(|(own, _)| own.key_order(&key)) {
        Ok(place) => fields[place].1 = value,
        Err(place) => fields.insert(place, (key, value)),
    }
}
