//! `quarrel install`.

use std::io;
use std::path::Path;

use clap::Args;
use quarrel_host::internal::{Output, catalogue, make_bundle};
use quarrel_host::{Bundle, Limits, Loader, Severity};

use super::bundle::{Trust, show};
use crate::files::{INSTALLED, file_error};
use crate::outcome::{Failure, Outcome, say};
use crate::shipped;

/// Check a pack and put it in your pack folder, where every command finds it by name
#[derive(Args)]
pub struct Install {
    /// A bundle or a folder
    pack: String,
    /// Replace an installed pack of its name
    #[arg(long)]
    force: bool,
    /// Check it beside this pack, such as a game that it does not depend on; repeatable
    #[arg(long = "pack", value_name = "PACK")]
    packs: Vec<String>,
    #[command(flatten)]
    trust: Trust,
}

impl Install {
    pub fn execute(self) -> Outcome {
        let no_home = || io::Error::other("there is no home folder; set QUARREL_PACKS");
        let folder = shipped::pack_folder().ok_or_else(no_home)?;
        let loader = Loader::new(shipped::library()).with_packs(&self.packs);
        let bytes = self.bytes(&loader)?;
        let bundle = Bundle::open(&bytes, &Limits::default())?;
        self.trust.check(&bundle)?;
        // In memory it has no neighbours, as it will have none once it is installed.
        let found = loader.clone().with_bundle(&bundle).check();
        found.iter().for_each(|found| say(format_args!("{found}\n")));
        if found.iter().any(|found| found.severity == Severity::Error) {
            say("nothing was installed; any packs that it depends on must be installed first");
            return Err(Failure::Reported);
        }
        let file = folder.join(format!("{}.zip", bundle.name()));
        let is_ours = |path: &str| Path::new(path).canonicalize().ok() == file.canonicalize().ok();
        let (known, _) = catalogue(&loader);
        let namesakes = known.into_iter().filter(|pack| pack.name == bundle.name());
        let is_installed = std::fs::read(&file).is_ok_and(|old| old == bytes);
        let obstacle = match namesakes.filter_map(|pack| pack.path).find(|path| !is_ours(path)) {
            Some(other) => Some(format!("{other} holds a pack of that name; remove it first")),
            None if bundle.name().starts_with(['#', '~']) => Some("its name is hidden".into()),
            None if self.force || is_installed || !file.exists() => None,
            None => Some("another of that name is installed; replace it with --force".into()),
        };
        if let Some(obstacle) = obstacle {
            return Err(file_error("install", &file)(io::Error::other(obstacle)).into());
        }
        if !is_installed {
            Output::claim(&file, &INSTALLED, [])?.write(&bytes)?;
        }
        show(io::stdout(), &file, &bundle)
    }

    /// A bundle is kept as it is, with its signature.
    fn bytes(&self, loader: &Loader) -> Result<Vec<u8>, Failure> {
        let path = Path::new(&self.pack);
        if !path.is_file() {
            return Ok(make_bundle(loader, &self.pack, false, None)?);
        }
        // This names the file in a refusal, and reads no more of it than the limit.
        Bundle::read(path, &Limits::default())?;
        Ok(std::fs::read(path).map_err(file_error("read", path))?)
    }
}
