//! Content as a tree whose nodes know where they were written, and what they were before.

use std::sync::Arc;

use indexmap::IndexMap;
use quarrel_rules::{Fixed, Name};
use serde::Serialize;

use crate::diagnostics::report::Span;

/// The keys that say where a computed value comes from.
const INPUTS: [&str; 6] = ["stat", "target_stat", "arg", "from", "roll", "lua"];
/// The keys that scale a computed value.
const SCALING: [&str; 3] = ["mul", "add", "round"];

pub type Table = IndexMap<Name, Node>;

/// Lists and tables are shared until they change, so a child costs only what it overrides.
#[derive(Clone, Debug)]
pub enum Value {
    Bool(bool),
    Whole(i64),
    Decimal(f64),
    Text(Name),
    List(Arc<Vec<Node>>),
    Table(Arc<Table>),
}

/// What gave a field its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// A definition wrote it.
    Define,
    /// A definition wrote it over the value that it inherited.
    Extends,
    Set,
    Add,
    Mul,
    Append,
    Remove,
}

impl Op {
    /// As content and `explain` spell it.
    pub const fn name(self) -> &'static str {
        ["define", "extends", "set", "add", "mul", "append", "remove"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    /// Where the value was written. Its names resolve from that file's pack.
    pub span: Span,
    /// Where its key was written. In a list, the same as `span`.
    pub key: Span,
    pub op: Op,
    /// What it was before `op`, as an index into the [`History`].
    pub before: Option<u32>,
}

/// Values that have been replaced. A flat list, so that dropping a long history cannot recurse.
#[derive(Debug, Default)]
pub struct History(Vec<ReplacedValue>);

#[derive(Debug)]
pub struct ReplacedValue {
    pub node: Node,
    /// It was this many of the entries of the list that followed it. Keeping a copy for each
    /// `append` would be quadratic.
    pub prefix: Option<usize>,
}

impl History {
    pub fn keep(&mut self, node: Node, prefix: Option<usize>) -> Option<u32> {
        self.0.push(ReplacedValue { node, prefix });
        Some(self.0.len() as u32 - 1)
    }

    /// Puts `new` in the place of `node`.
    pub fn replace(&mut self, node: &mut Node, new: &Node, op: Op) {
        let old = std::mem::replace(node, Node { op, ..new.clone() });
        node.before = self.keep(old, None);
    }

    /// What `node` has been, latest first.
    pub fn of(&self, node: &Node) -> impl Iterator<Item = &ReplacedValue> {
        let at = |index: Option<u32>| index.map(|index| &self.0[index as usize]);
        std::iter::successors(at(node.before), move |past| at(past.node.before))
    }
}

impl From<Fixed> for Value {
    fn from(number: Fixed) -> Self {
        if number.is_whole() { Self::Whole(number.floor()) } else { Self::Decimal(number.to_f64()) }
    }
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self { value, span, key: span, op: Op::Define, before: None }
    }

    pub fn empty(span: Span) -> Self {
        Self::new(Value::Table(Arc::default()), span)
    }

    pub fn table(&self) -> Option<&Table> {
        if let Value::Table(table) = &self.value { Some(table) } else { None }
    }

    pub fn table_mut(&mut self) -> Option<&mut Table> {
        if let Value::Table(table) = &mut self.value { Some(Arc::make_mut(table)) } else { None }
    }

    pub fn list(&self) -> Option<&[Node]> {
        if let Value::List(list) = &self.value { Some(list) } else { None }
    }

    pub fn text(&self) -> Option<&Name> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<Fixed> {
        match self.value {
            Value::Whole(number) => Some(Fixed::whole(number)),
            Value::Decimal(number) => Fixed::from_f64(number),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.table()?.get(key)
    }

    /// The node at a dotted path of table keys.
    pub fn at(&self, path: &str) -> Option<&Node> {
        path.split('.').try_fold(self, Node::get)
    }

    pub fn take(&mut self, key: &str) -> Option<Node> {
        self.get(key)?;
        self.table_mut()?.shift_remove(key)
    }

    /// Whether `key` is `true`.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key).is_some_and(|node| matches!(node.value, Value::Bool(true)))
    }

    /// A table's `type`.
    pub fn variant(&self) -> Option<&str> {
        self.get("type")?.text().map(|text| &**text)
    }

    /// A table's entries. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = (&Name, &Node)> {
        self.table().into_iter().flatten()
    }

    /// The entries of the table at a dotted path.
    pub fn entries_at(&self, path: &str) -> impl Iterator<Item = (&Name, &Node)> + use<'_> {
        self.at(path).into_iter().flat_map(Node::entries)
    }

    /// The list at a dotted path, which is empty if there is none.
    pub fn items_at(&self, path: &str) -> &[Node] {
        self.at(path).and_then(Node::list).unwrap_or_default()
    }

    /// The words in the list at a dotted path, and where each is.
    pub fn words_at(&self, path: &str) -> impl Iterator<Item = (&Name, Span)> + use<'_> {
        self.items_at(path).iter().filter_map(|item| Some((item.text()?, item.span)))
    }

    /// What a path calls this entry of a list: its `name`, or the word that it is.
    pub fn label(&self) -> Option<&str> {
        self.get("name").unwrap_or(self).text().map(|text| &**text)
    }

    /// Whether `step` of a path means this entry of a list. An id's pack may be left out.
    pub fn matches_step(&self, step: &str) -> bool {
        let qualifies = |id: &str, bare| id.split_once(':').is_some_and(|(_, name)| name == bare);
        match self.label() {
            Some(label) => label == step || qualifies(label, step) || qualifies(step, label),
            None => self.number().is_some_and(|number| number.to_string() == step),
        }
    }

    /// One step down a path: a table's key, or the name of an entry of a list.
    pub fn child(&self, step: &str) -> Option<&Node> {
        match &self.value {
            Value::List(list) => list.iter().find(|item| item.matches_step(step)),
            _ => self.get(step),
        }
    }

    pub fn child_mut(&mut self, step: &str) -> Option<&mut Node> {
        match &mut self.value {
            Value::List(list) => {
                Arc::make_mut(list).iter_mut().find(|item| item.matches_step(step))
            }
            Value::Table(table) => Arc::make_mut(table).get_mut(step),
            _ => None,
        }
    }

    /// The steps that lead down from here.
    pub fn steps(&self) -> impl Iterator<Item = &str> {
        let labels = self.list().into_iter().flatten().filter_map(Node::label);
        self.entries().map(|(key, _)| &**key).chain(labels)
    }

    pub fn find(&self, path: &[Name]) -> Option<&Node> {
        path.iter().try_fold(self, |node, step| node.child(step))
    }

    pub fn find_mut(&mut self, path: &[Name]) -> Option<&mut Node> {
        path.iter().try_fold(self, |node, step| node.child_mut(step))
    }

    /// Whether it is a table such as `{ stat = "power", mul = 2 }`.
    pub fn is_computed(&self) -> bool {
        let input = |(key, node): (&Name, &Node)| {
            INPUTS.contains(&&**key) && matches!(node.value, Value::Text(_) | Value::List(_))
        };
        self.entries().all(|entry| input(entry) || SCALING.contains(&&**entry.0))
            && self.entries().any(input)
    }

    /// Whether writing this over `old` takes its place, rather than merging with it key by key.
    /// In `free` data, `type` and the keys of computed values mean nothing.
    pub fn replaces(&self, old: &Node, free: bool) -> bool {
        let retyped = self.variant().is_some()
            && old.variant().is_some_and(|old| Some(old) != self.variant());
        self.table().is_none()
            || old.table().is_none()
            || (!free && (retyped || (self.is_computed() && old.is_computed())))
    }

    /// Marks it, and all within it, as the work of `op`.
    pub fn with_op(&self, op: Op) -> Node {
        let mut node = Node { op, ..self.clone() };
        for inner in node.table_mut().into_iter().flat_map(Table::values_mut) {
            *inner = inner.with_op(op);
        }
        node
    }

    /// Roughly the bytes that it takes once it is read.
    pub fn weight(&self) -> u64 {
        const NODE: u64 = 32;
        NODE + match &self.value {
            Value::Text(text) => text.len() as u64,
            Value::List(list) => list.iter().map(Node::weight).sum(),
            Value::Table(table) => {
                table.iter().map(|(k, node)| k.len() as u64 + node.weight()).sum()
            }
            _ => 0,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Bool(flag) => (*flag).into(),
            Value::Whole(number) => (*number).into(),
            Value::Decimal(number) => (*number).into(),
            Value::Text(text) => (**text).into(),
            Value::List(list) => list.iter().map(Node::to_json).collect(),
            Value::Table(table) => {
                table.iter().map(|(key, node)| (key.to_string(), node.to_json())).collect()
            }
        }
    }

    /// What it is, for "expected ..., found ...".
    pub fn describe(&self) -> String {
        match &self.value {
            Value::Bool(flag) => format!("`{flag}`"),
            Value::Whole(number) => format!("the number {number}"),
            Value::Decimal(number) => format!("the number {number}"),
            Value::Text(text) => format!("the text {text:?}"),
            Value::List(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
        }
    }
}

/// Whether a key holds whatever content likes.
pub fn is_free_form(key: &str) -> bool {
    matches!(key, "data" | "fields")
}
