//! Where a value came from.

use quarrel_rules::{Kind, Name, Names, Origin};
use serde::Serialize;
use serde_json::Value as Json;

use crate::Diagnostic;
use crate::diagnostics::report::{Files, locate, suggest_or_list};
use crate::merge::draft::{Draft, Drafts, Removal, Subject};
use crate::merge::edit::split_path;
use crate::merge::options::Options;
use crate::syntax::tree::{Node, Op, Value};

/// A value, and how it came to be.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Null if it was removed.
    pub value: Json,
    /// Earliest first.
    pub steps: Vec<Step>,
    /// What its definition extends, nearest first, each as `kind.name`.
    pub parents: Vec<String>,
}

/// One thing that happened to a value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The pack that took it.
    pub pack: Name,
    /// Its file, as shown to the user.
    pub file: Name,
    /// Counted from 1.
    pub line: u32,
    /// What it did.
    pub op: Op,
    /// The value after this step.
    pub value: Json,
    /// When a whole table is explained, the dotted key within it that this step concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// That line of the file.
    pub text: String,
    /// Where its value is written in the file's text, whose lines end in `\n`.
    #[serde(skip)]
    pub bytes: std::ops::Range<usize>,
}

/// The trees that loading ended with, which hold their own history.
#[derive(Debug)]
pub struct Provenance {
    pub drafts: Drafts,
    pub options: Options,
    pub files: Files,
    pub written: Names,
    pub references: crate::validate::lints::References,
}

impl Provenance {
    pub fn explain(&self, path: &str) -> Result<Explanation, Box<Diagnostic>> {
        if let Some(name) = path.strip_prefix("option.") {
            let (value, mut steps) = (self.options.value(name, &self.written.packs)?, Vec::new());
            self.trace(value, None, &mut steps);
            return Ok(Explanation { value: value.to_json(), steps, parents: Vec::new() });
        }
        let (draft, field) = self.subject(path)?;
        let steps = if field.is_empty() { Vec::new() } else { split_path(field, &draft.tree) };
        let parents = self.drafts.ancestors(draft).map(Draft::title).collect();
        let mut explanation = Explanation { value: Json::Null, steps: Vec::new(), parents };
        if let Some(node) = draft.tree.find(&steps) {
            explanation.value = node.to_json();
            self.trace(node, None, &mut explanation.steps);
        } else if let Some(removal) = self.removal(draft, &steps) {
            self.history(&removal.mark, Json::Null, None, &mut explanation.steps);
            self.follow_default(draft, &steps, &mut explanation);
        } else if !self.follow_default(draft, &steps, &mut explanation) {
            let depth = (0..steps.len()).rfind(|&n| draft.tree.find(&steps[..n]).is_some());
            let depth = depth.unwrap_or(0);
            let known = draft.tree.find(&steps[..depth]).into_iter().flat_map(Node::steps);
            let message = format!("no pack sets `{field}` of `{}`", draft.title());
            return Err(Diagnostic::error(message, suggest_or_list(&steps[depth], known)).into());
        }
        Ok(explanation)
    }

    /// What took the field, or a table that held it, from this draft or from one that it extends.
    fn removal<'a>(&'a self, draft: &'a Draft, steps: &[Name]) -> Option<&'a Removal> {
        let mut line = std::iter::once(draft).chain(self.drafts.ancestors(draft));
        line.find_map(|draft| draft.removed.iter().rfind(|it| steps.starts_with(&it.path)))
    }

    /// Goes on to a stat's default, if `steps` lead to a stat that a unit does not give.
    fn follow_default(&self, draft: &Draft, steps: &[Name], into: &mut Explanation) -> bool {
        let (Subject::Definition(Kind::Unit), [table, stat]) = (draft.subject, steps) else {
            return false;
        };
        let stat = self.subject(&format!("stat.{stat}")).map(|(stat, _)| stat);
        let Some(stat) = stat.ok().filter(|_| &**table == "stats") else { return false };
        let zero = Node::new(Value::Whole(0), stat.heading());
        let default = stat.tree.get("default").unwrap_or(&zero);
        into.value = default.to_json();
        self.trace(default, None, &mut into.steps);
        true
    }

    /// The draft that a path starts with, and the rest of the path.
    fn subject<'a>(&self, path: &'a str) -> Result<(&Draft, &'a str), Box<Diagnostic>> {
        let split = |path: &'a str| path.split_once('.').unwrap_or((path, ""));
        let drafts = &self.drafts;
        let (key, rest) = split(path);
        let (name, field) = split(rest);
        match (Kind::from_key(key), key, drafts.rules, drafts.scenario) {
            (Some(kind), ..) => match self.written.resolve_index(kind, name, None) {
                Ok(index) => Ok((&drafts.all[drafts.written[kind as usize][index]], field)),
                Err(error) => {
                    let (message, help) = error.explain(kind, name);
                    Err(Diagnostic::error(message, help).into())
                }
            },
            (_, "rules", Some(rules), _) => Ok((&drafts.all[rules], rest)),
            (_, "scenario", _, Some(scenario)) if *drafts.all[scenario].name == *name => {
                Ok((&drafts.all[scenario], field))
            }
            (_, "scenario", ..) => {
                Err(Diagnostic::error(format!("the scenario `{name}` is not loaded"), None).into())
            }
            _ => {
                let known = Kind::ALL.iter().map(|kind| kind.key()).chain(["rules", "scenario"]);
                let message = format!("no kind of definition is named `{key}`");
                Err(Diagnostic::error(message, suggest_or_list(key, known)).into())
            }
        }
    }

    fn trace(&self, node: &Node, key: Option<String>, steps: &mut Vec<Step>) {
        if node.entries().next().is_none() || node.is_computed() {
            return self.history(node, node.to_json(), key, steps);
        }
        for (name, inner) in node.entries() {
            let key = key.as_ref().map_or(name.to_string(), |key| format!("{key}.{name}"));
            self.trace(inner, Some(key), steps);
        }
    }

    fn history(&self, node: &Node, value: Json, key: Option<String>, steps: &mut Vec<Step>) {
        let mut past = self.past(node);
        past.last_mut().into_iter().for_each(|(_, last)| *last = value.clone());
        steps.extend(past.into_iter().map(|(node, value)| self.step(node, value, key.clone())));
    }

    /// What a node has been and is, earliest first, with each value.
    pub fn past<'a>(&'a self, node: &'a Node) -> Vec<(&'a Node, Json)> {
        let mut value = node.to_json();
        let mut all = vec![(node, value.clone())];
        for past in self.drafts.history.of(node) {
            match (past.prefix, &mut value) {
                (Some(length), Json::Array(list)) => list.truncate(length),
                _ => value = past.node.to_json(),
            }
            all.push((&past.node, value.clone()));
        }
        all.reverse();
        all
    }

    pub fn step(&self, node: &Node, value: Json, key: Option<String>) -> Step {
        let Origin { pack, file, line } = self.files.origin(node.span);
        let place = locate(self.files.get(node.span.file), node.span.start, String::new(), None);
        let text = place.text.unwrap_or_default().trim().into();
        let bytes = node.span.start as usize..node.span.end as usize;
        Step { pack, file, line, op: node.op, value, key, text, bytes }
    }

    /// Where `rules`, or a definition such as `ability.shoot`, is written.
    pub fn origin(&self, subject: &str) -> Option<Origin> {
        let (draft, _) = self.subject(subject).ok().filter(|(_, rest)| rest.is_empty())?;
        Some(self.files.origin(draft.heading()))
    }

    /// The steps that led to what lies at `keys` within a subject, or to its absence. A key of a
    /// list is a row's name or its index.
    pub fn steps_to(&self, subject: &str, keys: &[String]) -> Vec<Step> {
        let Ok((draft, _)) = self.subject(subject) else {
            return self.explain(subject).map_or(Vec::new(), |option| option.steps);
        };
        let (mut node, mut steps) = (&draft.tree, Vec::new());
        for key in keys {
            let row = || node.list()?.get(key.parse::<usize>().ok()?);
            let Some(inner) = node.child(key).or_else(row) else {
                let path: Vec<Name> = keys.iter().map(|key| key.as_str().into()).collect();
                let removal = self.removal(draft, &path).map(|removal| &removal.mark);
                let cause = removal.or(node.before.and(Some(node)));
                return cause.map(|it| self.step(it, it.to_json(), None)).into_iter().collect();
            };
            node = inner;
        }
        self.history(node, node.to_json(), None, &mut steps);
        steps
    }
}
