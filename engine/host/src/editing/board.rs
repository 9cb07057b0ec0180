//! A scenario's map and units, as they are being edited.

use std::collections::BTreeSet;

use quarrel_rules::{Definition, Holder, Id, Item, Rules, Stat, Terrain, UnitType};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::placement::entry;
use super::{refuse, toml_text};
use crate::{Content, Error, Match, Options, Order};

/// Each unit becomes a line of a file.
const MOST_UNITS: usize = 5000;
/// The keys of a scenario that a board decides.
const KEYS: [&str; 5] = ["map", "unit", "block", "order", "team"];

/// A scenario's keys, as its TOML reads after patches.
#[derive(Clone)]
pub struct Board(pub(super) Map<String, Value>);

/// One change to a board. Whether the result makes sense is for the loader to say.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum BoardEdit {
    Paint {
        terrain: String,
        cells: Vec<[u32; 2]>,
    },
    Place {
        unit_type: String,
        team: Option<String>,
        at: [f64; 2],
    },
    Move {
        unit: String,
        to: [f64; 2],
    },
    Remove {
        unit: String,
    },
    Team {
        unit: String,
        team: Option<String>,
    },
    /// An item that has no slot is carried.
    Equip {
        unit: String,
        item: String,
    },
    Unequip {
        unit: String,
        item: String,
    },
}

impl Board {
    /// The scenario's start, without what only a test has.
    pub fn as_written(content: &Content) -> Self {
        let Some(Value::Object(mut keys)) = content.loaded().scenario_effective() else {
            return Self(Map::new());
        };
        keys.retain(|key, _| key != "expect" && key != "seeds");
        Self(keys)
    }

    /// The scenario's start, with a name and an entry for each unit of a block or of a Tiled map.
    pub fn at_start(content: &Content) -> Result<Self, Error> {
        let (mut board, scenario) = (Self::as_written(content), content.scenario());
        check_size(scenario.placed())?;
        let listed = board.list("unit").len();
        if listed == scenario.placed() {
            return Ok(board);
        }
        let game = Match::new(content, Options::default())?;
        let (world, view) = (game.world(), game.view());
        let unlisted = view.units.iter().filter_map(|unit| {
            let is_listed = scenario.units[..listed].iter().any(|it| *it.name == unit.name);
            world.unit_named(&unit.name).filter(|_| !is_listed).map(|id| entry(world, id, unit))
        });
        let unlisted = Vec::from_iter(unlisted);
        board.list("unit").extend(unlisted);
        board.list("block").clear();
        if listed < scenario.units.len() {
            // The map would place its units a second time.
            board.paint(content, [])?;
        }
        board.list("order").iter_mut().for_each(rename_units);
        Ok(board)
    }

    /// A match as it stands: its terrain, its living units with their stats, gear and standing
    /// orders, and its teams' stats. Statuses, waits, shots and script state are left behind.
    pub fn on_show(game: &Match) -> Result<Self, Error> {
        check_size(game.alive())?;
        let (content, world, view) = (game.content(), game.world(), game.view());
        let (mut board, mut units, mut orders) =
            (Self::as_written(content), Vec::new(), Vec::new());
        let has_spawns = board.list("unit").len() < content.scenario().units.len();
        for unit in &view.units {
            let Some(id) = world.unit_named(&unit.name) else { continue };
            units.push(entry(world, id, unit));
            let standing = world[id].extras().standing.iter();
            orders.extend(standing.map(|order| order_entry(1, &Order::of(world, order))));
        }
        for mut order in std::mem::take(board.list("order")) {
            let later = order["tick"].as_u64().and_then(|at| at.checked_sub(game.tick().into()));
            order["tick"] = later.into();
            orders.extend(later.filter(|&later| later > 0).map(|_| order));
        }
        (*board.list("unit"), *board.list("order")) = (units, orders);
        board.list("block").clear();
        board.drop_stray_orders();
        if has_spawns || !view.terrain.is_empty() {
            let changed =
                view.terrain.iter().map(|it| (it.at.map(|along| along as u32), &*it.terrain));
            board.paint(content, changed)?;
        }
        for (name, team) in &view.teams {
            for (stat, value) in &team.stats {
                if matches!(world.rules[named::<Stat>(&world.rules, stat)?].of, Holder::Team) {
                    board.0.entry("team").or_insert(json!({}))[name]["stats"][stat] = json!(value);
                }
            }
        }
        Ok(board)
    }

    /// What makes a loader play this in place of the scenario's own.
    pub fn settings(&self) -> Vec<(String, String)> {
        let set = KEYS.iter().filter_map(|key| Some((key, self.0.get(*key)?)));
        set.map(|(key, value)| (format!("scenario.*.{key}"), toml_text::value(value))).collect()
    }

    /// Makes a change, and says what that was. `content` has the board's map.
    pub fn edit(&mut self, content: &Content, edit: BoardEdit) -> Result<String, Error> {
        let rules = content.rules();
        Ok(match edit {
            BoardEdit::Paint { terrain, cells } => {
                self.paint(content, cells.iter().map(|&cell| (cell, &*terrain)))?;
                format!("painted {terrain}")
            }
            BoardEdit::Place { unit_type, team, at } => {
                let bare = &rules.names.label(named::<UnitType>(rules, &unit_type)?).bare;
                let units = self.list("unit");
                check_size(units.len() + 1)?;
                let taken = BTreeSet::from_iter(units.iter().filter_map(|it| it["name"].as_str()));
                let mut names = (1..).map(|number| format!("{bare}_{number}"));
                let name = names.find(|name| !taken.contains(&**name)).unwrap_or_default();
                units.push(json!({ "name": name, "type": unit_type, "team": team, "at": at }));
                format!("placed {name}")
            }
            BoardEdit::Move { unit, to } => {
                self.unit(&unit)?["at"] = json!(to);
                // A path is listed from where its unit stood.
                let name = plain_name(&unit);
                self.list("order").retain(|it| it["unit"] != name || it.get("path").is_none());
                format!("moved {unit}")
            }
            BoardEdit::Remove { unit } => {
                let gone = self.unit(&unit)?.clone();
                self.list("unit").retain(|other| *other != gone);
                self.drop_orders_for(|name| gone["name"] == name);
                format!("removed {unit}")
            }
            BoardEdit::Team { unit, team } => {
                self.unit(&unit)?["team"] = json!(team);
                format!("changed the team of {unit}")
            }
            BoardEdit::Equip { unit, item } => {
                let (slot, entry) = (&rules[named::<Item>(rules, &item)?].slot, self.unit(&unit)?);
                if slot.is_some() {
                    take_off(entry, rules, |other| rules[other].slot == *slot).push(json!(item));
                    if let Some(carried) = entry["carry"].as_object_mut() {
                        carried.retain(|name, count| *name != item || *count != 0);
                    }
                } else {
                    entry["carry"][&item] = json!(entry["carry"][&item].as_u64().unwrap_or(0) + 1);
                }
                format!("gave {item} to {unit}")
            }
            BoardEdit::Unequip { unit, item } => {
                let (id, entry) = (named::<Item>(rules, &item)?, self.unit(&unit)?);
                take_off(entry, rules, |other| other == id);
                let kind = named::<UnitType>(rules, entry["type"].as_str().unwrap_or_default())?;
                if rules[kind].carry.contains_key(&id) {
                    entry["carry"][&item] = json!(0);
                } else if let Some(carried) = entry["carry"].as_object_mut() {
                    carried.shift_remove(&item);
                }
                format!("took {item} from {unit}")
            }
        })
    }

    pub(super) fn list(&mut self, key: &str) -> &mut Vec<Value> {
        list_in(self.0.entry(key).or_insert(Value::Null))
    }

    /// Gives orders the names that the board has for their units, and drops those for any other.
    pub(super) fn drop_stray_orders(&mut self) {
        let names = self.list("unit").iter().filter_map(|it| Some(it["name"].as_str()?.to_owned()));
        let names = BTreeSet::from_iter(names);
        self.list("order").iter_mut().for_each(rename_units);
        self.drop_orders_for(|name| !names.contains(name));
    }

    /// Drops the orders that are given to such a unit or aimed at one, and takes it out of groups.
    fn drop_orders_for(&mut self, is_gone: impl Fn(&str) -> bool) {
        let is_gone = |unit: &Value| unit.as_str().is_some_and(&is_gone);
        self.list("order").retain_mut(|order| {
            if let Some(Value::Array(group)) = order.get_mut("units") {
                group.retain(|unit| !is_gone(unit));
            }
            order["units"] != json!([]) && !is_gone(&order["unit"]) && !is_gone(&order["target"])
        });
    }

    fn unit(&mut self, name: &str) -> Result<&mut Value, Error> {
        let plain = plain_name(name);
        let found = self.list("unit").iter_mut().find(|unit| unit["name"] == plain);
        found.ok_or_else(|| Error::Unknown(format!("the board has no unit named `{name}`")))
    }

    /// Writes the map as rows, with these cells changed.
    fn paint<'a>(
        &mut self,
        content: &Content,
        cells: impl IntoIterator<Item = ([u32; 2], &'a str)>,
    ) -> Result<(), Error> {
        if content.loaded().map_needs_tiled {
            let reason = "its heights, footprints, shapes or teams could not be kept";
            return refuse(format!("edit this map and its units in Tiled: {reason}"));
        }
        let (rules, ground) = (content.rules(), &content.scenario().ground);
        let symbol = |&tile: &u8| rules[ground.palette[usize::from(tile)]].symbol;
        let mut symbols = Vec::from_iter(ground.tiles.iter().map(symbol));
        for ([x, y], terrain) in cells {
            if x >= ground.width || y >= ground.height {
                return refuse(format!("[{x}, {y}] is off the map"));
            }
            symbols[(y * ground.width + x) as usize] =
                rules[named::<Terrain>(rules, terrain)?].symbol;
        }
        let rows = symbols.chunks(ground.width.max(1) as usize);
        let rows: String = rows.flat_map(|row| row.iter().chain(&['\n'])).collect();
        self.0.insert("map".into(), rows.into());
        Ok(())
    }
}

fn check_size(units: usize) -> Result<(), Error> {
    if units > MOST_UNITS {
        return refuse(format!("a board of over {MOST_UNITS} units cannot be edited"));
    }
    Ok(())
}

fn named<T: Definition>(rules: &Rules, name: &str) -> Result<Id<T>, Error> {
    rules.names.resolve(name, None).map_err(|error| Error::Unknown(error.message(T::KIND, name)))
}

fn list_in(value: &mut Value) -> &mut Vec<Value> {
    if !value.is_array() {
        *value = json!([]);
    }
    value.as_array_mut().expect("it has just been made a list")
}

/// Drops some of a unit's `equip`, and returns the rest.
fn take_off<'a>(
    unit: &'a mut Value,
    rules: &Rules,
    goes: impl Fn(Id<Item>) -> bool,
) -> &'a mut Vec<Value> {
    let worn = list_in(&mut unit["equip"]);
    worn.retain(|item| !named(rules, item.as_str().unwrap_or_default()).is_ok_and(&goes));
    worn
}

/// A scenario may not use the `#` of the names that the engine gives.
pub(super) fn plain_name(name: &str) -> String {
    name.replace('#', "_")
}

fn rename_units(order: &mut Value) {
    let rename = |unit: &mut Value| {
        if let Value::String(name) = unit {
            *name = plain_name(name);
        }
    };
    for (key, value) in order.as_object_mut().into_iter().flatten() {
        match (&**key, value) {
            ("units", Value::Array(group)) => group.iter_mut().for_each(rename),
            ("unit" | "target", unit) => rename(unit),
            _ => {}
        }
    }
}

pub(super) fn order_entry(tick: u32, order: &Order) -> Value {
    let mut entry = Map::from_iter([("tick".into(), tick.into())]);
    if let Value::Object(fields) = json!(order) {
        entry.extend(fields);
    }
    entry.into()
}
