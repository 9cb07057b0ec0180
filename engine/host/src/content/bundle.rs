//! Bundles: making them, opening them, and trying them before use.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quarrel_packs::{PackInfo, Request, SecretKey};

use crate::{Diagnostic, Error, Limits, Loader, Severity};

/// A test may ask for billions of ticks, and a server must not wait for them.
const TEST_TIME: Duration = Duration::from_secs(60);

/// A pack as one zip file, perhaps with those that it depends on. A clone shares it.
///
/// It is held in memory and never unpacked. One that has opened is within the limits,
/// has no link or unsafe path, and fits its own index and signature. Whether its signer is to be
/// trusted is for [`check_signer`](Self::check_signer) to say.
#[derive(Clone, Debug)]
pub struct Bundle(Arc<quarrel_packs::Bundle>);

impl Bundle {
    /// Opens the bytes of a bundle, or refuses them with the reason.
    pub fn open(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        Ok(Self(quarrel_packs::Bundle::open(bytes, None, limits)?.into()))
    }

    /// Likewise for a file.
    pub fn read(path: impl AsRef<Path>, limits: &Limits) -> Result<Self, Error> {
        Ok(Self(quarrel_packs::Bundle::read(path.as_ref(), limits)?.into()))
    }

    /// The name of its pack.
    pub fn name(&self) -> &str {
        &self.0.own().name
    }

    /// The version of its pack.
    pub fn version(&self) -> &str {
        &self.0.own().version
    }

    /// Its own pack, then those that it carries.
    pub fn packs(&self) -> impl Iterator<Item = &PackInfo> {
        self.0.packs()
    }

    /// The public key that signed it, in hex.
    pub fn signer(&self) -> Option<String> {
        self.0.signer()
    }

    /// Refuses it unless one of these public keys, each in hex or PEM, signed it. So an empty list
    /// refuses every bundle.
    pub fn check_signer(&self, trusted: &[impl AsRef<str>]) -> Result<(), Error> {
        Ok(self.0.check_signer(trusted)?)
    }

    pub(super) fn shared(&self) -> Arc<quarrel_packs::Bundle> {
        self.0.clone()
    }
}

/// Checks a loader that already has the bundle, and plays the bundle's tests.
pub(super) fn check_and_test(loader: &Loader, bundle: &Bundle) -> Result<usize, Error> {
    require_no_errors(loader)?;
    let (mut count, mut failures) = (0, Vec::new());
    let deadline = Instant::now() + TEST_TIME;
    for (file, content) in loader.tests(bundle.name())? {
        count += 1;
        let Some(found) = super::testing::run_while(&content?, || Instant::now() < deadline)?
        else {
            let message = format!("the tests ran past the limit of {TEST_TIME:?} in this one");
            failures.push(Diagnostic::at_line(&file, "", 1, message, None));
            break;
        };
        for unmet in found {
            let message = format!("a test fails: {}", unmet.message);
            failures.push(Diagnostic::at_line(&unmet.file, "", unmet.line, message, None));
        }
    }
    if failures.is_empty() { Ok(count) } else { Err(Error::Content(failures)) }
}

/// The bytes of a bundle of `pack`, which must pass a [check](Loader::check) beside the loader's
/// own packs. The same text and key always give the same bytes.
pub fn make_bundle(
    loader: &Loader,
    pack: &str,
    with_dependencies: bool,
    key: Option<&SecretKey>,
) -> Result<Vec<u8>, Error> {
    require_no_errors(&loader.clone().with_packs([pack]))?;
    let (packs, available) = (vec![pack.into()], loader.packs().to_vec());
    let sources = loader.gather(&Request { packs, available, ..Request::default() })?;
    Ok(quarrel_packs::Bundle::make(&sources, with_dependencies, key, loader.limits())?)
}

fn require_no_errors(loader: &Loader) -> Result<(), Error> {
    let found = loader.check();
    let is_sound = found.iter().all(|found| found.severity != Severity::Error);
    if is_sound { Ok(()) } else { Err(Error::Content(found)) }
}
