//! Finding the place in the designer's files that gives a value just as its tuning does.
//!
//! A value may be inherited, scaled by patches or shared with other definitions. Rather than reason
//! about those, this tries each likely place in memory, and takes the first that loads to the
//! same rules as the tuning gave.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use quarrel_packs::{Loaded, Op, Setting, Sources};
use serde_json::Value;

use super::splice::{self, Field, Splice};
use super::tuning::{Tuning, loaded_value, settings_of};
use super::{FileChange, OwnPack, refuse};
use crate::content::compare::{Differences, same, same_map};
use crate::{Content, Error};

/// Where a mod's new patches go, unless they must come later.
const PATCHES: &str = "patches.toml";

pub struct WrittenChanges {
    /// They have not been written yet.
    pub files: Vec<FileChange>,
    /// Each value's new place, as `FILE:LINE`.
    pub places: Vec<String>,
    /// The tunings that are left.
    pub rest: Vec<Tuning>,
}

/// A change to one file of one of the designer's packs.
struct Candidate<'a> {
    pack: &'a OwnPack,
    path: String,
    splice: Splice,
}

/// Works out how to keep the `chosen` of `tunings`. `untuned` has just been loaded without any of
/// them, and `seen` is what the designer was looking at.
pub fn keep(
    [untuned, seen]: [&Content; 2],
    own: &[OwnPack],
    tunings: &[Tuning],
    chosen: impl Fn(&Tuning) -> bool,
) -> Result<WrittenChanges, Error> {
    let load = |sources: &Sources, tunings: &[Tuning]| {
        let mut sources = sources.clone();
        sources.set(&Vec::from_iter(settings_of(tunings).map(|(path, it)| Setting::new(path, it))));
        quarrel_packs::load(&sources, untuned.limits())
    };
    let mut sources = untuned.sources().clone();
    let wanted = load(&sources, tunings)?;
    let (mut rest, mut places, mut files) = (tunings.to_vec(), Vec::new(), BTreeMap::new());
    for tuning in tunings.iter().filter(|tuning| chosen(tuning)) {
        rest.retain(|other| other.path != tuning.path);
        let without = load(&sources, &rest);
        if without.is_ok_and(|without| is_same([&without, &wanted])) {
            continue;
        }
        check_untouched(untuned, tuning, &wanted)?;
        let all = candidates(&sources, &load(&sources, &[])?, own, tuning);
        let found = all.into_iter().find_map(|candidate| {
            let edited = candidate.applied_to(&sources);
            let loaded = load(&edited, &rest).ok()?;
            is_same([&loaded, &wanted]).then_some((candidate, edited))
        });
        let Some((Candidate { pack, path, splice }, edited)) = found else {
            return refuse(format!(
                "no file of yours can decide `{}`: it belongs to a pack that yours does not depend \
                 on, or something that loads later changes it",
                tuning.path
            ));
        };
        let line = splice.line(text_of(&sources, pack, &path));
        let file = match files.entry((pack.index, path.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                FileChange::editing(seen, pack, &path)?;
                place.insert(FileChange::editing(untuned, pack, &path)?)
            }
        };
        file.after = Some(splice.apply(file.after.as_deref().unwrap_or_default()));
        places.push(format!("{}:{line}", file.shown));
        sources = edited;
    }
    places.dedup();
    // What is left may inherit from what was kept, which is no change behind the designer's back.
    let now = load(&sources, &[])?;
    for tuning in &mut rest {
        if same(&tuning.was, &loaded_value(untuned.loaded(), &tuning.path)) {
            tuning.was = loaded_value(&now, &tuning.path);
        }
    }
    Ok(WrittenChanges { files: files.into_values().collect(), places, rest })
}

/// Refuses to write over a value that somebody has edited since it was tuned.
fn check_untouched(untuned: &Content, tuning: &Tuning, wanted: &Loaded) -> Result<(), Error> {
    let (path, now) = (&tuning.path, loaded_value(untuned.loaded(), &tuning.path));
    if untuned.sources().settings.iter().any(|setting| setting.path == *path) {
        return refuse(format!("`{path}` is given by `--set`, which would win over any file"));
    } else if same(&now, &tuning.was) || same(&now, &loaded_value(wanted, path)) {
        return Ok(());
    }
    let [was, now] = [&tuning.was, &now].map(|value| match value {
        Value::Null => "unset".into(),
        value => value.to_string(),
    });
    refuse(format!(
        "the files have changed `{path}` from {was} to {now} meanwhile, so nothing was written; \
         discard your change, or make it again to keep it"
    ))
}

fn is_same(pair: [&Loaded; 2]) -> bool {
    let options = pair.map(Loaded::options);
    Differences::of_rules(pair).0.is_empty()
        && Differences::of_scenarios("", pair).0.is_empty()
        && same_map(pair)
        && options[0] == options[1]
}

fn text_of<'a>(sources: &'a Sources, pack: &OwnPack, path: &str) -> &'a str {
    sources.packs[pack.index].files.get(path).map_or("", |text| text)
}

impl Candidate<'_> {
    fn applied_to(&self, sources: &Sources) -> Sources {
        let text: Arc<str> = self.splice.apply(text_of(sources, self.pack, &self.path)).into();
        let mut edited = sources.clone();
        if let Some(scenario) = &mut edited.scenario
            && scenario.pack.as_ref() == Some(&self.pack.name)
            && scenario.path == self.path
        {
            scenario.text = text.clone();
        }
        edited.packs[self.pack.index].files.insert(self.path.clone(), text);
        edited
    }
}

/// The target of a patch, and the keys within it.
pub(super) fn split(path: &str) -> (String, Vec<&str>) {
    let mut keys = Vec::from_iter(path.split('.'));
    let length = if keys[0] == "rules" { 1 } else { keys.len().min(2) };
    (Vec::from_iter(keys.drain(..length)).join("."), keys)
}

/// The best first: the value where it is written, a key of its definition, and then patches.
fn candidates<'a>(
    sources: &Sources,
    loaded: &Loaded,
    own: &'a [OwnPack],
    tuning: &Tuning,
) -> Vec<Candidate<'a>> {
    let own_file = |shown: &str| {
        own.iter().find_map(|pack| {
            let source = &sources.packs[pack.index];
            Some((pack, source.files.keys().find(|path| source.shown(path) == shown)?.clone()))
        })
    };
    let mut all = Vec::new();
    let mut offer = |(pack, path): &(&'a OwnPack, String),
                     make: &dyn Fn(&str) -> Option<Splice>| {
        let splice = make(text_of(sources, pack, path));
        all.extend(splice.map(|splice| Candidate { pack, path: path.clone(), splice }));
    };
    let (target, keys) = split(&tuning.path);
    let scenario = sources.scenario.as_ref().and_then(|scenario| own_file(&scenario.file));

    let last = loaded.explain(&tuning.path).ok().and_then(|mut found| found.steps.pop());
    let last = last.and_then(|step| Some((own_file(&step.file)?, step)));
    let is_literal = |op| matches!(op, Op::Define | Op::Extends | Op::Set);
    if let Some((file, step)) =
        last.as_ref().filter(|(_, it)| it.key.is_none() && is_literal(it.op))
    {
        offer(file, &|text| {
            // A table here stands for an option, which other definitions may share.
            text.get(step.bytes.clone()).filter(|old| !old.starts_with('{'))?;
            Some(Splice { bytes: step.bytes.clone(), text: tuning.value.clone() })
        });
    }

    if let Some(file) = loaded.origin(&target).and_then(|origin| own_file(&origin.file)) {
        let is_scenario =
            scenario.as_ref().is_some_and(|it| (it.0.index, &it.1) == (file.0.index, &file.1));
        let heading = target.split('.').map(|name| name.rsplit(':').next().unwrap_or(name));
        let whole = is_scenario.then_some("define").into_iter().chain(heading).chain(keys.clone());
        let field = (whole.collect(), &*tuning.value);
        offer(&file, &|text| splice::add_key(text, &field));
    }

    let fields: Vec<Field> =
        tuning.settings().map(|(path, value)| (split(path).1, value)).collect();
    let patched_in = last.filter(|(_, step)| !matches!(step.op, Op::Define | Op::Extends));
    let usual = own.iter().rev().map(|pack| (pack, PATCHES.to_owned()));
    for file in patched_in.map(|(file, _)| file).into_iter().chain(usual).chain(scenario) {
        offer(&file, &|text| splice::extend_patch(text, &target, &fields[0]));
        offer(&file, &|text| splice::add_patch(text, &target, &fields));
    }
    all
}
