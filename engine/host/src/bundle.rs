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
/// It is held in memory and never unpacked. To have one is to know that it is within the limits,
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
}

impl Loader {
    /// Loads a bundle's pack as well, in place of any other of its name, wherever that is found.
    pub fn with_bundle(mut self, bundle: &Bundle) -> Self {
        Arc::make_mut(&mut self.library).replace_with(bundle.0.clone());
        if !self.packs.iter().any(|pack| pack == bundle.name()) {
            self.packs.push(bundle.name().into());
        }
        self
    }

    /// [Checks](Self::check) the loader's packs [with a bundle](Self::with_bundle), then plays the
    /// bundle's tests, and returns how many there are. The loader's settings take no part. The error
    /// lists all that is wrong, each unmet expectation at its line. Tests that take over a minute in
    /// all are given up, and fail.
    pub fn try_bundle(&self, bundle: &Bundle) -> Result<usize, Error> {
        let mut loader = self.clone().with_bundle(bundle);
        loader.settings.clear();
        loader.require_sound()?;
        let (mut count, mut failures) = (0, Vec::new());
        let deadline = Instant::now() + TEST_TIME;
        for (file, content) in loader.tests(bundle.name())? {
            count += 1;
            let Some(found) = content?.test_while(|| Instant::now() < deadline)? else {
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

    /// The bytes of a bundle of `pack`, which must pass a [check](Self::check) beside the loader's
    /// own packs. The same text and key always give the same bytes.
    #[doc(hidden)]
    pub fn bundle(
        &self,
        pack: &str,
        with_dependencies: bool,
        key: Option<&SecretKey>,
    ) -> Result<Vec<u8>, Error> {
        self.clone().with_packs([pack]).require_sound()?;
        let (packs, available) = (vec![pack.into()], self.packs.clone());
        let sources = self.gather(&Request { packs, available, ..Request::default() })?;
        Ok(quarrel_packs::Bundle::make(&sources, with_dependencies, key, &self.limits)?)
    }

    fn require_sound(&self) -> Result<(), Error> {
        let found = self.check();
        let is_sound = found.iter().all(|found| found.severity != Severity::Error);
        if is_sound { Ok(()) } else { Err(Error::Content(found)) }
    }
}
