//! A match. Threads that share one take turns at it.

use std::path::PathBuf;
use std::sync::{LockResult, Mutex, MutexGuard};

use numpy::{PyArray1, PyArrayDyn};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use quarrel_host::internal::{self, Among, Channels, Controller, Draft, REPLAY, SAVE, Squad};
use quarrel_host::{Options, Order};

use crate::arrays::{Integers, Output};
use crate::content::{Content, loader};
use crate::errors::{Result, bad_value, cannot_write, failed};
use crate::json;

#[pyclass(frozen, module = "quarrel._native")]
pub struct Match(Mutex<State>);

struct State {
    controller: Controller,
    recording: Option<Draft>,
}

impl State {
    fn game(&self) -> &quarrel_host::Match {
        self.controller.game()
    }

    fn game_mut(&mut self) -> &mut quarrel_host::Match {
        self.controller.game_mut()
    }

    fn stop_recording(&mut self) -> Result<()> {
        let Some(draft) = self.recording.take() else { return Ok(()) };
        self.game_mut().stop_recording();
        match self.game_mut().take_recording_error() {
            Some(error) => Err(cannot_write(error)),
            None => Ok(draft.commit()?),
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            _ = self.stop_recording();
        }
    }
}

impl From<Controller> for Match {
    fn from(controller: Controller) -> Self {
        Self(Mutex::new(State { controller, recording: None }))
    }
}

impl From<quarrel_host::Match> for Match {
    fn from(game: quarrel_host::Match) -> Self {
        Controller::new(game).into()
    }
}

fn unless_broken(locked: LockResult<MutexGuard<'_, State>>) -> Result<MutexGuard<'_, State>> {
    locked.map_err(|_| failed("the match has been lost to an earlier panic"))
}

impl Match {
    /// For quick work.
    fn lock(&self, py: Python<'_>) -> Result<MutexGuard<'_, State>> {
        unless_broken(self.0.lock_py_attached(py))
    }

    /// For slow work, which other Python threads need not wait for.
    fn detached<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut State) -> Result<T> + Send,
    ) -> Result<T> {
        py.detach(|| work(&mut *unless_broken(self.0.lock())?))
    }

    /// Returns its events, if it has any. The interpreter must be detached.
    pub fn play_tick(&self) -> Result<Option<String>> {
        let events = unless_broken(self.0.lock())?.game_mut().step();
        Ok((!events.is_empty()).then(|| json(&events)))
    }
}

#[pymethods]
impl Match {
    #[staticmethod]
    fn start(
        py: Python<'_>,
        content: &Content,
        seed: Option<u64>,
        ticks: Option<u32>,
    ) -> Result<Self> {
        let options = Options::default().with_seed(seed).with_ticks(ticks);
        Ok(py.detach(|| quarrel_host::Match::new(&content.0, options))?.into())
    }

    #[staticmethod]
    fn restore(py: Python<'_>, content: &Content, snapshot: &[u8]) -> Result<Self> {
        Ok(py.detach(|| quarrel_host::Match::restore(&content.0, snapshot))?.into())
    }

    fn restart(&self, py: Python<'_>, seed: Option<u64>, ticks: Option<u32>) -> Result<()> {
        let options = Options::default().with_seed(seed).with_ticks(ticks);
        self.detached(py, |state| {
            state.controller.restart(&options);
            Ok(())
        })
    }

    fn fork(&self, py: Python<'_>) -> Result<Self> {
        self.detached(py, |state| Ok(state.controller.fork()?.into()))
    }

    fn content(&self, py: Python<'_>) -> Result<Content> {
        Ok(Content(self.lock(py)?.game().content().clone()))
    }

    fn reload(&self, py: Python<'_>, content: Option<&Content>) -> Result<()> {
        self.detached(py, |state| {
            let game = state.game_mut();
            let content = match content {
                Some(content) => content.0.clone(),
                None => {
                    loader().load_again(game.content()).inspect_err(|it| game.reload_failed(it))?
                }
            };
            Ok(game.reload(&content)?)
        })
    }

    fn take_over(&self, py: Python<'_>, team: &str) -> Result<()> {
        Ok(self.lock(py)?.game_mut().take_over(team, true)?)
    }

    fn subscribe(&self, py: Python<'_>, kinds: Vec<String>) -> Result<()> {
        self.lock(py)?.game_mut().subscribe(kinds.iter().map(String::as_str));
        Ok(())
    }

    fn order(&self, py: Python<'_>, order: &str) -> Result<()> {
        let order: Order = serde_json::from_str(order).map_err(bad_value)?;
        Ok(self.lock(py)?.game_mut().order(order)?)
    }

    fn waiting_orders(&self, py: Python<'_>) -> Result<Vec<String>> {
        Ok(internal::waiting_by_name(self.lock(py)?.game_mut()).iter().map(json).collect())
    }

    fn step(&self, py: Python<'_>) -> Result<Option<String>> {
        py.detach(|| self.play_tick())
    }

    fn tick(&self, py: Python<'_>) -> Result<u32> {
        Ok(self.lock(py)?.game().tick())
    }

    fn is_over(&self, py: Python<'_>) -> Result<bool> {
        Ok(self.lock(py)?.game().is_over())
    }

    fn has_timed_out(&self, py: Python<'_>) -> Result<bool> {
        Ok(internal::has_timed_out(self.lock(py)?.game()))
    }

    fn takes_orders(&self, py: Python<'_>) -> Result<bool> {
        Ok(internal::takes_orders(self.lock(py)?.game()))
    }

    fn winner(&self, py: Python<'_>) -> Result<Option<String>> {
        Ok(self.lock(py)?.game().winner().map(Into::into))
    }

    fn alive(&self, py: Python<'_>) -> Result<usize> {
        Ok(self.lock(py)?.game().alive())
    }

    fn teams(&self, py: Python<'_>) -> Result<Vec<String>> {
        Ok(self.lock(py)?.game().teams().into_iter().map(Into::into).collect())
    }

    fn alliance_of(&self, py: Python<'_>, team: &str) -> Result<String> {
        Ok(self.lock(py)?.game().alliance_of(team)?.into())
    }

    fn hash(&self, py: Python<'_>) -> Result<String> {
        self.detached(py, |state| Ok(state.game().hash()))
    }

    fn snapshot(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.detached(py, |state| Ok(state.game().snapshot()))
    }

    fn view(&self, py: Python<'_>, team: Option<&str>) -> Result<String> {
        self.detached(py, |state| {
            let game = state.game();
            Ok(json(&team.map_or_else(|| Ok(game.view()), |team| game.view_for(team))?))
        })
    }

    fn map(&self, py: Python<'_>) -> Result<String> {
        self.detached(py, |state| Ok(json(&state.game().map())))
    }

    fn events_for(&self, py: Python<'_>, team: &str) -> Result<String> {
        self.detached(py, |state| Ok(json(&state.game().events_for(team)?)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.detached(py, |state| {
            let inputs = internal::content_files(state.game().content());
            Ok(internal::save_to(state.game(), &internal::Output::claim(&path, &SAVE, inputs)?)?)
        })
    }

    fn record(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.detached(py, |state| {
            state.stop_recording()?;
            let inputs = internal::content_files(state.game().content());
            let draft = internal::Output::claim(&path, &REPLAY, inputs)?.lasting_draft()?;
            state.game_mut().record(draft.file().try_clone().map_err(cannot_write)?);
            state.recording = Some(draft);
            Ok(())
        })
    }

    fn stop_recording(&self, py: Python<'_>) -> Result<()> {
        self.detached(py, State::stop_recording)
    }

    fn ids<'py>(&self, py: Python<'py>, team: Option<&str>) -> Result<Bound<'py, PyArray1<i32>>> {
        let indices = self.lock(py)?.controller.living_indices(team)?;
        Ok(PyArray1::from_slice(py, &indices))
    }

    fn names(&self, py: Python<'_>, ids: &Bound<'_, PyAny>) -> Result<Vec<Option<String>>> {
        let ids = Integers::of(ids, "ids")?;
        Ok(internal::names_of(self.lock(py)?.game(), ids.get())?)
    }

    fn types(&self, py: Python<'_>, ids: &Bound<'_, PyAny>) -> Result<Vec<i32>> {
        let ids = Integers::of(ids, "ids")?;
        Ok(internal::types_of(self.lock(py)?.game(), ids.get())?)
    }

    fn stat<'py>(&self, ids: &Bound<'py, PyAny>, name: &str) -> Result<Bound<'py, PyArray1<f64>>> {
        let (py, ids) = (ids.py(), Integers::of(ids, "ids")?);
        let values = internal::stat_of(self.lock(py)?.game(), ids.get(), name)?;
        Ok(PyArray1::from_slice(py, &values))
    }

    fn actions(&self, py: Python<'_>, unit_type: &str) -> Result<String> {
        Ok(json(&self.lock(py)?.controller.actions(unit_type)?))
    }

    fn act(&self, ids: &Bound<'_, PyAny>, actions: &Bound<'_, PyAny>) -> Result<()> {
        let (py, ids, actions) =
            (ids.py(), Integers::of(ids, "ids")?, Integers::of(actions, "actions")?);
        Ok(self.lock(py)?.controller.act(ids.get(), actions.get())?)
    }

    fn size_of(&self, py: Python<'_>, team: &str) -> Result<usize> {
        Ok(Squad::of(self.lock(py)?.game(), team)?.size())
    }

    fn most_actions(&self, py: Python<'_>, team: &str) -> Result<usize> {
        let mut state = self.lock(py)?;
        let squad = Squad::of(state.game(), team)?;
        Ok(state.controller.most_actions(&squad))
    }

    fn mask(&self, team: &str, width: usize, out: &Bound<'_, PyArrayDyn<bool>>) -> Result<()> {
        let (py, mut out) = (out.py(), Output::of(out)?);
        let controller = &mut self.lock(py)?.controller;
        let squad = Squad::of(controller.game(), team)?;
        let out = out.with_shape(&[squad.size(), width.max(controller.most_actions(&squad))])?;
        py.detach(|| controller.mask(&squad, out));
        Ok(())
    }

    fn observe(
        &self,
        team: &str,
        radius: u32,
        channels: Vec<String>,
        out: &Bound<'_, PyArrayDyn<f32>>,
    ) -> Result<()> {
        let (py, mut out) = (out.py(), Output::of(out)?);
        let controller = &mut self.lock(py)?.controller;
        let (squad, side) = (Squad::of(controller.game(), team)?, 2 * radius as usize + 1);
        let out = out.with_shape(&[squad.size(), side, side, channels.len()])?;
        let channels = Channels::for_views(controller.game(), &channels)?;
        py.detach(|| controller.observe(&squad, radius, &channels, out));
        Ok(())
    }

    fn neighbours(
        &self,
        team: &str,
        among: &str,
        count: usize,
        channels: Vec<String>,
        out: &Bound<'_, PyArrayDyn<f32>>,
    ) -> Result<()> {
        let among = match among {
            "all" => Among::All,
            "enemies" => Among::Enemies,
            "others" => Among::Others,
            _ => return Err(bad_value("`among` must be \"all\", \"enemies\" or \"others\"")),
        };
        let (py, mut out) = (out.py(), Output::of(out)?);
        let controller = &mut self.lock(py)?.controller;
        let squad = Squad::of(controller.game(), team)?;
        let out = out.with_shape(&[squad.size(), count + 1, channels.len()])?;
        let channels = Channels::for_neighbours(controller.game(), &channels)?;
        py.detach(move || controller.neighbours(&squad, (among, count), &channels, out));
        Ok(())
    }
}
