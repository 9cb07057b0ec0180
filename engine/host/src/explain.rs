//! Where a value came from.

use quarrel_packs::{Request, Sources};

use crate::{Error, Explanation, Loader};

impl Loader {
    /// The history of the value at a path such as `ability.shoot.cadence.cooldown`, in this loader's
    /// packs. With a `scenario`, that one's packs and patches count too.
    #[doc(hidden)]
    pub fn explain(&self, path: &str, scenario: Option<&str>) -> Result<Explanation, Error> {
        let sources = match scenario {
            Some(scenario) => self.sources(scenario)?,
            None => {
                let packs =
                    self.gather(&Request { packs: self.packs.clone(), ..Request::default() })?;
                scenario_of(path, &packs).map_or(Ok(packs), |scenario| self.sources(&scenario))?
            }
        };
        Ok(quarrel_packs::load(&sources, &self.limits)?.explain(path)?)
    }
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
