//! Loaded packs and a scenario.

use pyo3::prelude::*;
use quarrel_host::{Loader, internal};

use crate::errors::Result;

#[pyclass(frozen, module = "quarrel._native")]
pub struct Content(pub quarrel_host::Content);

/// One that knows the shipped and the installed packs, as the command does.
pub fn loader() -> Loader {
    Loader::new(quarrel_cli::library())
}

#[pymethods]
impl Content {
    #[staticmethod]
    fn load(
        py: Python<'_>,
        scenario: &str,
        packs: Vec<String>,
        settings: Vec<(String, String)>,
        brains: Vec<(String, String)>,
    ) -> Result<Self> {
        py.detach(|| {
            let mut loader = loader().with_packs(packs);
            for (path, value) in settings {
                loader = loader.with_setting(path, value);
            }
            for (side, brain) in brains {
                loader = loader.with_brain(side, brain);
            }
            Ok(Self(loader.load(scenario)?))
        })
    }

    #[staticmethod]
    fn from_parcel(py: Python<'_>, parcel: &[u8]) -> Result<Self> {
        Ok(Self(py.detach(|| internal::from_parcel(parcel))?))
    }

    fn parcel(&self) -> Result<Vec<u8>> {
        Ok(internal::to_parcel(&self.0)?)
    }

    fn hash(&self) -> String {
        self.0.hash()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }

    fn unit_types(&self) -> Vec<&str> {
        self.0.unit_types()
    }

    fn shown_stats(&self) -> Vec<&str> {
        internal::shown_stats(&self.0)
    }

    fn has_stat(&self, name: &str) -> bool {
        self.0.definition("stat", name).is_some()
    }

    fn may_gain_units(&self) -> bool {
        internal::may_gain_units(&self.0)
    }
}
