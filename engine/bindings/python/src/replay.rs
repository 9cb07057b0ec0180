//! Recordings and saves.

use std::path::PathBuf;

use pyo3::prelude::*;
use quarrel_host::Search;

use crate::errors::Result;
use crate::game::Match;
use crate::json;

#[pyclass(frozen, module = "quarrel._native")]
pub struct Replay(quarrel_host::Replay);

#[pymethods]
impl Replay {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| quarrel_host::Replay::open(path))?))
    }

    fn ticks(&self) -> (u32, u32) {
        self.0.ticks().into_inner()
    }

    fn events(&self, py: Python<'_>, kinds: Vec<String>, first: u32, last: u32) -> Result<String> {
        py.detach(|| {
            let search = Search::default().with_kinds(kinds).with_ticks(first..=last);
            Ok(json(&self.0.search(search).collect::<std::result::Result<Vec<_>, _>>()?))
        })
    }

    fn seek(&self, py: Python<'_>, tick: u32) -> Result<Match> {
        Ok(py.detach(|| self.0.seek(tick))?.into())
    }

    fn verify(&self, py: Python<'_>) -> Result<()> {
        Ok(py.detach(|| self.0.verify())?)
    }
}
