//! Reads a tree into typed definitions, and reports every error in it.
//!
//! Serde gives up at its first error. So the node at fault is reported and set aside, and reading
//! starts again without it. Errors that only follow from a node being set aside are not reported.

mod access;
mod deserializer;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeOwned};

use self::deserializer::Source;
use crate::diagnostics::report::{Report, Span, suggest};
use crate::syntax::tree::Node;
use crate::typed::scope::Scope;

/// Bounds the work on one definition, however much is wrong with it.
const MOST_ATTEMPTS: usize = 400;

#[derive(Debug)]
pub enum Error {
    /// The node cannot be what is wanted, whatever it holds.
    Wrong { span: Span, message: String, help: Option<String> },
    /// A table lacks a key.
    Missing(&'static str),
    /// A type refused what it was given.
    Refused(String),
    /// The node at fault has been set aside.
    SetAside,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrong { message, .. } | Self::Refused(message) => f.write_str(message),
            Self::Missing(key) => write!(f, "the key `{key}` is missing"),
            Self::SetAside => f.write_str("a value was set aside"),
        }
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::Refused(message.to_string())
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Missing(key)
    }
}

pub struct Reader<'a> {
    report: &'a Report,
    scope: Option<&'a Scope>,
    /// The tree is only part of a definition, so what it lacks is no error.
    partial: bool,
    /// Nodes by address, since a patch puts one span in many places.
    set_aside: RefCell<HashSet<*const Node>>,
    /// The keys that a table's unknown keys were probably meant to be.
    misspelt: RefCell<HashSet<(*const Node, &'static str)>>,
    sound: Cell<bool>,
}

impl<'a> Reader<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        Self { scope: Some(scope), ..Self::without_names(&scope.report) }
    }

    /// For types that name no definitions.
    pub fn without_names(report: &'a Report) -> Self {
        let (set_aside, misspelt) = Default::default();
        Self { report, scope: None, partial: false, set_aside, misspelt, sound: Cell::new(true) }
    }

    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// `None` if anything in `node` is wrong.
    pub fn read<T: DeserializeOwned>(self, node: &Node) -> Option<T> {
        self.read_with(node, |source| T::deserialize(source))
    }

    pub fn read_with<T>(
        self,
        node: &Node,
        mut read: impl FnMut(Source) -> Result<T, Error>,
    ) -> Option<T> {
        for _ in 0..MOST_ATTEMPTS {
            match read(Source::new(&self, node)) {
                Ok(value) => return self.sound.get().then_some(value),
                Err(Error::SetAside) if !self.report.is_full() => {}
                Err(error) => {
                    self.blame(node, None, error);
                    break;
                }
            }
        }
        None
    }

    fn is_set_aside(&self, node: &Node) -> bool {
        !self.sound.get() && self.set_aside.borrow().contains(&std::ptr::from_ref(node))
    }

    fn put_aside(&self, node: &Node) {
        self.sound.set(false);
        self.set_aside.borrow_mut().insert(node);
    }

    /// Reports an error that reading `node` met, and sets the node aside. `within` is the table of
    /// named entries that holds it, and its name there.
    fn blame(&self, node: &Node, within: Option<(&Node, &str)>, error: Error) -> Error {
        let mut inner =
            node.entries().map(|(_, inner)| inner).chain(node.list().unwrap_or_default());
        match &error {
            Error::SetAside => return error,
            Error::Wrong { span, message, help } => self.report.error(*span, message, help.clone()),
            Error::Missing(key) => {
                let misspelt = self.misspelt.borrow().contains(&(std::ptr::from_ref(node), *key));
                if !self.partial && !misspelt && node.get(key).is_none() {
                    // A misspelling in the name of an inherited entry makes a new one, with keys missing.
                    let help = within.and_then(|(table, name)| {
                        suggest(name, table.steps().filter(|other| *other != name))
                    });
                    self.report.error(node.key, error.to_string(), help);
                }
            }
            Error::Refused(_) if self.partial && node.table().is_some() => {}
            Error::Refused(_) if inner.any(|inner| self.is_set_aside(inner)) => {}
            Error::Refused(message) => self.report.error(node.span, message, None),
        }
        self.put_aside(node);
        Error::SetAside
    }
}
