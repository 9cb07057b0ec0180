//! Custom properties, with the defaults that a project's classes give them.

use std::collections::HashMap;

use indexmap::IndexMap;
use quarrel_rules::Name;

use super::element::{Element, Problem, Result, Word, decimal};
use super::files::{File, Files};
use crate::source::folder::is_tiled_project;
use crate::syntax::tree::{Node, Table, Value};

/// What working out one property is counted as.
const PROPERTY_BYTES: u64 = 256;

/// The classes and enums of a map's project.
pub struct Types<'a> {
    files: &'a Files<'a>,
    /// Classes that are for different things may share a name.
    by_name: HashMap<Name, Vec<Element>>,
}

impl<'a> Types<'a> {
    pub fn of(map: File, files: &'a Files<'a>) -> Result<Self> {
        let mut by_name: HashMap<Name, Vec<Element>> = HashMap::new();
        for is_project in [true, false] {
            let is_wanted = |it: &File| {
                is_tiled_project(it.path) && it.path.ends_with(".tiled-project") == is_project
            };
            for own in nearest_types(map, files.all().filter(is_wanted).collect(), files)? {
                by_name.entry(own.get("name").into()).or_default().push(own);
            }
        }
        Ok(Self { files, by_name })
    }

    /// The type of this name that can be used as an `object`, a `tile`, a `property` and so on.
    fn named(&self, name: &Word, usage: &str) -> Result<Option<&Element>> {
        for own in self.by_name.get(&name.text).into_iter().flatten() {
            self.files.spend(1 + own.children.len() as u64, name.span)?;
            if own.child("useAs").is_none() || own.all("useAs").any(|it| it.get("value") == usage) {
                return Ok(Some(own));
            }
        }
        Ok(None)
    }

    /// The properties of `owners`, each of which overrides those before it, over the members of
    /// a class.
    pub fn properties(
        &self,
        class: Option<&Word>,
        usage: &str,
        owners: &[&Element],
    ) -> Result<Table> {
        let class = class.map(|name| self.named(name, usage)).transpose()?.flatten();
        self.table(&Vec::from_iter(class.into_iter().chain(owners.iter().copied())), 0)
    }

    fn table(&self, owners: &[&Element], depth: usize) -> Result<Table> {
        let mut by_name: IndexMap<&str, Vec<&Element>> = IndexMap::new();
        for owner in owners {
            self.files.spend(owner.children.len() as u64, owner.span)?;
            for property in owner.all("property") {
                let length = property.get("name").len() + written(property).len();
                self.files.spend(PROPERTY_BYTES + length as u64, property.span)?;
                by_name.entry(property.get("name")).or_default().push(property);
            }
        }
        by_name.into_iter().map(|(name, all)| Ok((name.into(), self.value(&all, depth)?))).collect()
    }

    /// The value of a property that is written in these places. The last counts, but the members of
    /// a class are each decided apart.
    fn value(&self, places: &[&Element], depth: usize) -> Result<Node> {
        let last = places[places.len() - 1];
        self.files.check_depth(depth, last.span)?;
        let custom = places.iter().rev().find_map(|it| it.word("propertytype"));
        let custom = custom.map(|name| self.named(name, "property")).transpose()?.flatten();
        let text = written(last);
        let value = match (last.get("type"), decimal(text)) {
            ("class", _) => {
                let owners = Vec::from_iter(custom.into_iter().chain(places.iter().copied()));
                Value::Table(self.table(&owners, depth + 1)?.into())
            }
            ("list", _) => {
                let item = |item: &Element| {
                    self.files.spend(PROPERTY_BYTES + written(item).len() as u64, item.span)?;
                    self.value(&[item], depth + 1)
                };
                Value::List(last.children.iter().map(item).collect::<Result<Vec<_>>>()?.into())
            }
            ("bool", _) => Value::Bool(!matches!(text, "" | "0" | "false")),
            ("int" | "float" | "object", Some(stored)) => {
                match custom.and_then(|choices| chosen(choices, stored as u64)) {
                    Some(names) => {
                        self.files.spend(names.len() as u64, last.span)?;
                        Value::Text(names.into())
                    }
                    None => number(stored),
                }
            }
            _ => Value::Text(text.into()),
        };
        Ok(Node { key: last.span_of("name"), ..Node::new(value, last.span_of("value")) })
    }
}

/// A string of several lines is the element's text, and an old list of types has `default`.
fn written(property: &Element) -> &str {
    property.word("value").or(property.word("default")).map_or(&property.text, |it| &it.text)
}

/// What a number means, if `choices` is an enum: a name, or for flags a list with commas.
fn chosen(choices: &Element, stored: u64) -> Option<String> {
    let mut names = choices.all("values").map(|it| it.get("value"));
    if choices.flag("valuesAsFlags") != Some(true) {
        return names.nth(usize::try_from(stored).ok()?).map(Into::into);
    }
    let set = (0..u64::BITS).zip(names).filter(|(bit, _)| stored >> bit & 1 == 1);
    Some(set.map(|(_, name)| name).collect::<Vec<_>>().join(","))
}

pub fn number(number: f64) -> Value {
    let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
    if is_whole { Value::Whole(number as i64) } else { Value::Decimal(number) }
}

/// The types of the project in the map's folder or the nearest above, or else anywhere in the pack.
fn nearest_types(map: File, projects: Vec<File>, files: &Files) -> Result<Vec<Element>> {
    let closeness = |project: &File| {
        let folder = &project.path[..project.path.rfind('/').map_or(0, |slash| slash + 1)];
        map.path.starts_with(folder).then_some(folder.len())
    };
    let nearest = projects.iter().map(closeness).max().flatten();
    let mut found: Option<(File, Vec<Element>)> = None;
    for &project in projects.iter().filter(|it| closeness(it) == nearest) {
        let mut types = files.parse(project)?.children;
        types.retain(|it| matches!(&*it.name, "propertyType" | "objecttype"));
        match (&found, types.first()) {
            (_, None) => {}
            (None, Some(_)) => found = Some((project, types)),
            (Some((other, _)), Some(first)) => {
                let (map, one, other) = (map.path, other.path, project.path);
                let message = format!("the classes of `{map}` could be in `{one}` or in `{other}`");
                let help = "keep one of them, or put each in the folder of its own maps";
                return Err(Problem::new(first.span, message).with_help(help));
            }
        }
    }
    Ok(found.map_or(Vec::new(), |(_, types)| types))
}
