//! Questions about a set of packs: what is in it, what it needs, and where a value came from.

use std::collections::{BTreeMap, HashSet};

use quarrel_packs::{Explanation, PackInfo, PackOption, Request, Sources};
use quarrel_rules::STD;

use super::batch::LoadBatch;
use super::link::link;
use crate::{Diagnostic, Error, Loader};

/// Each of the loader's packs, and all that it, its scenarios and its tests need, for a lock
/// file. They need not load together, and a scenario may stand
/// for its packs.
pub fn needed_packs(loader: &Loader) -> Result<Vec<PackInfo>, Error> {
    let each_alone = LoadBatch::drawing_on(loader, &[]);
    let (packs, scenarios): (Vec<_>, Vec<_>) =
        loader.packs().iter().cloned().partition(|name| !is_scenario(&each_alone, name));
    let (batch, base) = (LoadBatch::drawing_on(loader, &packs), Request::default());
    let mut requests: Vec<_> =
        packs.into_iter().map(|pack| Request { packs: vec![pack], ..base.clone() }).collect();
    requests.extend(scenarios.into_iter().map(|it| Request { scenario: Some(it), ..base.clone() }));
    let (mut found, mut described) = (BTreeMap::<String, PackInfo>::new(), HashSet::new());
    while let Some(request) = requests.pop() {
        let mut sources = batch.gather(&request)?;
        for own in sources.packs.iter().filter(|pack| pack.requested) {
            let paths = sources.scenarios(&own.name).into_iter().chain(sources.tests(&own.name));
            let listing = paths.filter(|path| own.files[*path].contains("packs"));
            requests.extend(listing.map(|path| base.inside(&own.name, path)));
        }
        // Hashing a game again for each of its mods would take time by both their sizes.
        sources
            .packs
            .retain(|it| it.name == STD || described.insert((it.name.clone(), it.root.clone())));
        for pack in sources.describe(loader.limits()) {
            match found.get(&pack.name) {
                Some(known) if known.hash != pack.hash => return Err(name_clash(known, &pack)),
                Some(_) => {}
                None => _ = found.insert(pack.name.clone(), pack),
            }
        }
    }
    Ok(found.into_values().collect())
}

fn is_scenario(batch: &LoadBatch, name: &str) -> bool {
    let as_pack = Request { available: vec![name.into()], ..Request::default() };
    let as_scenario = Request { scenario: Some(name.into()), ..Request::default() };
    batch.gather(&as_pack).is_err() && batch.gather(&as_scenario).is_ok()
}

/// The loader's packs and their dependencies in load order, and the options that they declare.
pub fn describe_packs(loader: &Loader) -> Result<(Vec<PackInfo>, Vec<PackOption>), Error> {
    let sources = loader.own_sources()?;
    Ok((sources.describe(loader.limits()), link(&sources, loader.limits())?.loaded.options()))
}

/// The packs that the loader knows by name, installed ones first, and the errors of any that cannot
/// be read.
pub fn catalogue(loader: &Loader) -> (Vec<PackInfo>, Vec<Diagnostic>) {
    quarrel_packs::catalogue(loader.library(), loader.limits())
}

fn name_clash(a: &PackInfo, b: &PackInfo) -> Error {
    let [first, second] = [a, b].map(|pack| pack.path.as_deref().unwrap_or("the shipped packs"));
    let message =
        format!("two different packs are named `{}`: in {first}, and in {second}", a.name);
    Error::Content(vec![Diagnostic::error(message, Some("list the one that is meant".into()))])
}

/// The history of the value at a path such as `ability.shoot.cadence.cooldown`, in the loader's
/// packs. With a `scenario`, that one's packs and patches count too.
pub fn explain(loader: &Loader, path: &str, scenario: Option<&str>) -> Result<Explanation, Error> {
    let sources = match scenario {
        Some(scenario) => loader.sources(scenario)?,
        None => {
            let packs = loader.own_sources()?;
            match scenario_of(path, &packs) {
                Some(scenario) => loader.sources(&scenario)?,
                None => packs,
            }
        }
    };
    Ok(quarrel_packs::load(&sources, loader.limits())?.explain(path)?)
}

/// The scenario, as `pack/name`, that a path such as `scenario.duel.ticks` lies in.
fn scenario_of(path: &str, sources: &Sources) -> Option<String> {
    let name = path.strip_prefix("scenario.")?.split('.').next()?;
    let file = format!("scenarios/{name}.toml");
    let holder = sources.packs.iter().rfind(|pack| pack.files.contains_key(&file))?;
    Some(format!(
        "{}/{name}",
        holder.folder.as_deref().and_then(|it| it.to_str()).unwrap_or(&holder.name)
    ))
}
