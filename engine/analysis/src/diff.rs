//! Every effective change between two sets of packs, with the lines that caused it.

use std::collections::{BTreeMap, BTreeSet};

pub use quarrel_host::internal::ChangeKind;
use quarrel_host::internal::{
    Difference, Differences, gather, link, own_request, paired, same, same_map,
};
use quarrel_host::{Error, Loader};
use quarrel_packs::{Loaded, PackSource, Request, Sources};
pub use quarrel_packs::{Overwrite, Step};
use quarrel_rules::Origin;
use serde::Serialize;
use serde_json::Value;

/// All that differs.
#[derive(Debug, Serialize)]
pub struct Diff {
    pub changes: Vec<Change>,
    /// Among the new packs.
    pub overwrites: Vec<Overwrite>,
}

/// One field, definition, pack or file that differs.
#[derive(Debug, PartialEq, Serialize)]
pub struct Change {
    /// The only scenario in which it holds, as `pack/name`.
    pub scenario: Option<String>,
    pub path: String,
    #[serde(rename = "change")]
    pub kind: ChangeKind,
    pub old: Option<Value>,
    pub new: Option<Value>,
    pub causes: Vec<Cause>,
}

/// A line that had a part in a change.
#[derive(Debug, PartialEq, Serialize)]
pub struct Cause {
    pub pack: String,
    pub file: String,
    pub line: u32,
    pub op: &'static str,
    /// It is a line of the old packs, and causes the change by its absence.
    pub gone: bool,
}

/// How the packs of `loader` differ from those of `old`. Without one, that is its packs less its
/// settings and the mods that it lists.
pub fn diff(loader: &Loader, old: Option<&Loader>) -> Result<Diff, Error> {
    let load = |sources: Sources| {
        let loaded = link(loader, &sources)?;
        Ok::<_, Error>(Side { sources, loaded })
    };
    let sides = |[before, after]: [Request; 2]| {
        let new = load(gather(loader, &after)?)?;
        let old = match old {
            Some(old) => gather(old, &before)?,
            None => new.without_mods(),
        };
        Ok::<_, Error>([load(old)?, new])
    };
    let requests = [old.unwrap_or(loader), loader].map(own_request);
    let [before, after] = sides(requests.clone())?;
    let mut changes = packs([&before, &after]);
    changes.extend(fields([&before, &after]));
    changes.extend(files([&before.sources, &after.sources]));
    let mut diff = Diff { changes, overwrites: after.loaded.overwrites() };
    let general: BTreeSet<_> = diff.changes.iter().map(Change::key).collect();
    for name in after.scenarios().intersection(&before.scenarios()) {
        let [before, after] = sides([
            requests[0].playing(name, &before.sources),
            requests[1].playing(name, &after.sources),
        ])?;
        let found = fields([&before, &after]).into_iter();
        let own = found.filter(|change| !general.contains(&change.key()));
        diff.changes.extend(own.map(|it| Change { scenario: Some(name.clone()), ..it }));
        diff.overwrites.extend(after.loaded.overwrites());
    }
    let mut seen = BTreeSet::new();
    diff.overwrites.retain(|found| seen.insert(serde_json::json!(found).to_string()));
    Ok(diff)
}

/// The old packs, or the new.
struct Side {
    sources: Sources,
    loaded: Loaded,
}

impl Side {
    /// Keeps the game, the scenario's pack, and any that is needed by a pack that stays.
    fn without_mods(&self) -> Sources {
        let mut sources = Sources { settings: Vec::new(), ..self.sources.clone() };
        let game = self.loaded.game_pack().map(ToString::to_string);
        let home = self.sources.scenario.as_ref().and_then(|scenario| scenario.pack.clone());
        let mut needed = BTreeSet::new();
        for (index, pack) in self.sources.packs.iter().enumerate().rev() {
            let is_base = game.iter().chain(&home).any(|name| *name == pack.name);
            if is_base || !pack.requested || needed.contains(&index) {
                needed
                    .extend(self.loaded.rules.names.packs[index].sees.iter().map(|id| id.index()));
            } else {
                sources.packs.remove(index);
            }
        }
        sources
    }

    /// Each as `pack/name`.
    fn scenarios(&self) -> BTreeSet<String> {
        let of = |pack: &PackSource| -> Vec<_> {
            pack.scenario_names().map(|name| format!("{}/{name}", pack.name)).collect()
        };
        self.sources.packs.iter().flat_map(of).collect()
    }

    fn has_line(&self, step: &Step) -> bool {
        let files = self.sources.pack(&step.pack).into_iter().flat_map(|pack| pack.files.values());
        let mut texts = files.chain(self.sources.scenario.iter().map(|scenario| &scenario.text));
        texts.any(|text| text.contains(step.text.trim_matches('.')))
    }

    fn history(&self, subject: &Option<String>, keys: &[String]) -> Vec<Step> {
        subject.iter().flat_map(|subject| self.loaded.history(subject, keys)).collect()
    }
}

impl Change {
    fn new(
        path: String,
        kind: ChangeKind,
        [old, new]: [Option<Value>; 2],
        causes: Vec<Cause>,
    ) -> Self {
        Self { scenario: None, path, kind, old, new, causes }
    }

    fn key(&self) -> String {
        format!("{} {} {:?} {:?}", self.path, self.kind, self.old, self.new)
    }
}

/// The packs that come, go or have another version.
fn packs(sides: [&Side; 2]) -> Vec<Change> {
    let [old, new] = sides.map(|side| {
        let packs = side.loaded.rules.names.packs.iter().take(side.sources.packs.len());
        packs.map(|pack| (&pack.name, Value::from(&*pack.version))).collect::<BTreeMap<_, _>>()
    });
    let change = |(name, kind, versions): (_, _, [Option<&Value>; 2])| {
        Change::new(format!("pack.{name}"), kind, versions.map(|it| it.cloned()), Vec::new())
    };
    paired(&old, &new).map(change).collect()
}

/// Options, rules and definitions, and the scenario if one is loaded.
fn fields(sides: [&Side; 2]) -> Vec<Change> {
    let loaded = sides.map(|side| &side.loaded);
    let mut found = options(loaded);
    found.extend(Differences::of_rules(loaded).0);
    if let Some(scenario) = &sides[1].sources.scenario {
        let title = format!("scenario.{}", scenario.name());
        found.extend(Differences::of_scenarios(&title, loaded).0);
        found.extend((!same_map(loaded)).then(|| Difference {
            path: format!("{title}.map"),
            kind: ChangeKind::Changed,
            values: [None, None],
            subjects: [Some(title.clone()), Some(title)],
            keys: vec!["map".into()],
        }));
    }
    let change = |found: Difference| {
        let causes = causes(&found, sides);
        Change::new(found.path, found.kind, found.values, causes)
    };
    found.into_iter().map(change).collect()
}

fn options(loaded: [&Loaded; 2]) -> Vec<Difference> {
    let [old, new] = loaded.map(|loaded| {
        let entry = |option: quarrel_packs::PackOption| {
            let bare = option.name.rsplit(':').next().unwrap_or_default();
            (format!("option.{}:{bare}", option.pack), (option.name, option.value))
        };
        loaded.options().into_iter().map(entry).collect::<BTreeMap<_, _>>()
    });
    let differences = paired(&old, &new).filter_map(|(id, kind, [old, new])| {
        let is_same = old.zip(new).is_some_and(|(old, new)| same(&old.1, &new.1));
        Some(Difference {
            path: format!("option.{}", new.or(old).filter(|_| !is_same)?.0),
            kind,
            values: [old, new].map(|option| Some(option?.1.clone())),
            subjects: [old, new].map(|option| option.map(|_| id.clone())),
            keys: Vec::new(),
        })
    });
    differences.collect()
}

/// The steps that only the new value took, then those of the old value that are gone.
fn causes(found: &Difference, [old, new]: [&Side; 2]) -> Vec<Cause> {
    let [was, is] = &found.subjects;
    if found.keys.is_empty() && !found.path.starts_with("option.") {
        let (side, subject) = if is.is_some() { (new, is) } else { (old, was) };
        let origin = subject.as_ref().and_then(|subject| side.loaded.origin(subject));
        let cause = |Origin { pack, file, line }| {
            let (pack, file) = (pack.to_string(), file.to_string());
            Cause { pack, file, line, op: "define", gone: is.is_none() }
        };
        return origin.map(cause).into_iter().collect();
    }
    let (before, after) = (old.history(was, &found.keys), new.history(is, &found.keys));
    // A line is the same wherever in its pack it has moved to, and whatever number it starts from.
    let identity = |step: &Step| {
        let is_relative = matches!(step.op.name(), "add" | "mul" | "append" | "remove");
        let value = (!is_relative).then(|| step.value.to_string());
        (step.pack.clone(), step.op.name(), is_relative.then(|| step.text.clone()), value)
    };
    let only_in = |steps: &[Step], others: &[Step]| -> Vec<Step> {
        let others: BTreeSet<_> = others.iter().map(identity).collect();
        steps.iter().filter(|step| !others.contains(&identity(step))).cloned().collect()
    };
    let (taken, mut gone) = (only_in(&after, &before), only_in(&before, &after));
    if !taken.is_empty() {
        // A line that was only edited or overwritten is no second cause.
        gone.retain(|step| taken.iter().all(|it| it.pack != step.pack) && !new.has_line(step));
    }
    let mut causes: Vec<_> = taken.iter().map(|step| Cause::of(step, false)).collect();
    causes.extend(gone.iter().map(|step| Cause::of(step, true)));
    if causes.is_empty() {
        // The same steps, in another order or with another operand.
        let alike = |(a, b): &(&Step, &Step)| a.pack == b.pack && a.value == b.value;
        let first = before.iter().zip(&after).take_while(alike).count();
        let rest = &after[first.min(after.len().saturating_sub(1))..];
        causes.extend(rest.iter().map(|step| Cause::of(step, false)));
    }
    causes.dedup();
    causes
}

impl Cause {
    fn of(step: &Step, gone: bool) -> Self {
        let (pack, file) = (step.pack.to_string(), step.file.to_string());
        Self { pack, file, line: step.line, op: step.op.name(), gone }
    }
}

/// Scripts, programs and maps that differ, each at its first line that does, and the scenarios that
/// come or go.
fn files(sources: [&Sources; 2]) -> Vec<Change> {
    let [old, new] = sources.map(|sources| {
        let packs = sources.packs.iter();
        let all = packs.flat_map(|pack| pack.files.iter().map(move |file| (pack, file)));
        all.map(|(pack, (path, text))| ((&pack.name, path), text)).collect::<BTreeMap<_, _>>()
    });
    let changes = paired(&old, &new).filter_map(|(&(pack, path), kind, [old, new])| {
        let is_scenario = path.starts_with("scenarios/") && kind != ChangeKind::Changed;
        if path.ends_with(".toml") && !is_scenario {
            return None;
        }
        let lines = old.into_iter().zip(new).flat_map(|(old, new)| old.lines().zip(new.lines()));
        let line = 1 + lines.take_while(|(old, new)| old == new).count() as u32;
        let file = sources[usize::from(new.is_some())].pack(pack)?.shown(path);
        let cause = Cause { pack: pack.clone(), file, line, op: "define", gone: new.is_none() };
        Some(Change::new(format!("{pack}/{path}"), kind, [None, None], vec![cause]))
    });
    changes.collect()
}
