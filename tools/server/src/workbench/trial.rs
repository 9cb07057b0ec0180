//! Win rates with and without one tuning, played in the background.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use quarrel_analysis::balance::{Figures, Plan, Rate, Report, Ruleset, Study, TimeUnit};
use quarrel_host::Content;
use quarrel_host::internal::editing::Tuning;
use serde::Serialize;
use tokio::sync::Notify;

use super::Overview;
use crate::Problem;
use crate::hub::Hub;

const USUAL_SEEDS: u64 = 100;
const MOST_SEEDS: u64 = 10_000;
const LONGEST: Duration = Duration::from_secs(60);

pub struct Trial {
    pub tuning: Tuning,
    /// Of the content that has the tuning.
    content_hash: String,
    seeds: u64,
    played: AtomicU64,
    is_cancelled: AtomicBool,
    on_cancel: Notify,
    outcome: OnceLock<Result<Comparison, Problem>>,
}

#[derive(Clone, Serialize)]
struct Comparison {
    time_unit: TimeUnit,
    before: Side,
    after: Side,
    /// In each team's win rate.
    changes: BTreeMap<String, Rate>,
}

#[derive(Clone, Serialize)]
struct Side {
    win_rates: BTreeMap<String, Rate>,
    draw_rate: Rate,
    mean_length: f64,
}

#[derive(Serialize)]
pub struct TrialReport {
    state: TrialState,
    played: u64,
    seeds: u64,
    /// Something else has changed since it was played.
    stale: bool,
    #[serde(flatten)]
    comparison: Option<Comparison>,
    problem: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum TrialState {
    Running,
    Done,
    Cancelled,
    OutOfTime,
    Failed,
}

impl Trial {
    pub fn new(overview: &Overview, path: &str, seeds: Option<u64>) -> Result<Arc<Self>, Problem> {
        let seeds = seeds.unwrap_or(USUAL_SEEDS);
        if !(1..=MOST_SEEDS).contains(&seeds) {
            return Err(Problem::bad_message(format!("`seeds` is from 1 to {MOST_SEEDS}")));
        }
        let tuning = overview.source.unkept().tunings.iter().find(|tuning| tuning.path == path);
        let tuning =
            tuning.ok_or_else(|| Problem::unknown(format!("`{path}` has not been changed")))?;
        Ok(Arc::new(Self {
            tuning: tuning.clone(),
            content_hash: overview.content.hash(),
            seeds,
            played: AtomicU64::new(0),
            is_cancelled: AtomicBool::new(false),
            on_cancel: Notify::new(),
            outcome: OnceLock::new(),
        }))
    }

    /// Plays it once no other trial of the server is playing.
    pub fn start(self: Arc<Self>, hub: &Hub, overview: Overview) {
        let turn = hub.trial_turn.clone();
        hub.runtime.spawn(async move {
            let trial = self.clone();
            let outcome = tokio::select! {
                _turn = turn.lock() => {
                    let played = tokio::task::spawn_blocking(move || trial.play(&overview)).await;
                    played.unwrap_or_else(|panic| Err(Problem::refused(panic)))
                }
                () = self.on_cancel.notified() => Err(Problem::refused("it was cancelled")),
            };
            _ = self.outcome.set(outcome);
        });
    }

    pub fn cancel(&self) {
        self.is_cancelled
            .store(self.outcome.get().is_none() || self.is_cancelled.load(Relaxed), Relaxed);
        self.on_cancel.notify_one();
    }

    fn play(
        &self,
        Overview { source, content, ticks, .. }: &Overview,
    ) -> Result<Comparison, Problem> {
        let deadline = Instant::now() + LONGEST;
        let without =
            source.with_unkept(source.unkept().without(Some(&self.tuning.path))).load()?;
        let ruleset = |content: Content| Ruleset {
            label: String::new(),
            value: None,
            arguments: Vec::new(),
            content,
        };
        let plan = Plan {
            scenario: String::new(),
            seeds: 0..self.seeds,
            ticks: *ticks,
            swept: None,
            shard: None,
            threads: Some(NonZero::<usize>::MIN),
        };
        let study = Study::play_while(
            &plan,
            &ruleset(without),
            &[ruleset(content.clone())],
            || _ = self.played.fetch_add(1, Relaxed),
            || !self.is_cancelled.load(Relaxed) && Instant::now() < deadline,
        );
        let study = study.map_err(Problem::refused)?;
        let report = Report::of(&study);
        let owned = |rates: &BTreeMap<&str, Rate>| {
            rates.iter().map(|(&team, &rate)| (team.into(), rate)).collect()
        };
        let side = |figures: &Figures| Side {
            win_rates: owned(&figures.win_rates),
            draw_rate: figures.draw_rate,
            mean_length: figures.length.mean,
        };
        Ok(Comparison {
            time_unit: report.time_unit,
            before: side(&report.base),
            after: side(&report.variants[0]),
            changes: owned(&report.variants[0].changes),
        })
    }

    pub fn report(&self, content_hash: &str) -> TrialReport {
        let (outcome, played) = (self.outcome.get(), self.played.load(Relaxed));
        let state = match outcome {
            Some(Ok(_)) if played == self.seeds => TrialState::Done,
            None => TrialState::Running,
            _ if self.is_cancelled.load(Relaxed) => TrialState::Cancelled,
            Some(Ok(_)) => TrialState::OutOfTime,
            Some(Err(_)) => TrialState::Failed,
        };
        let problem = outcome
            .and_then(|it| it.as_ref().err())
            .filter(|_| matches!(state, TrialState::Failed));
        TrialReport {
            state,
            played,
            seeds: self.seeds,
            stale: self.content_hash != content_hash,
            comparison: outcome.and_then(|it| it.as_ref().ok()).filter(|_| played > 0).cloned(),
            problem: problem.map(ToString::to_string),
        }
    }
}
