//! Where a match's scripts spend their steps and their time.

use quarrel_sim::tick::{self, Host};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use quarrel_host::{Error, Match, internal};
use quarrel_lua::{HookCost, Profiler};
use quarrel_sim::{Subscription, World};
use serde::Serialize;

/// Packs, hooks and lines are three ways of dividing the cost of `scripts`. Each list starts with
/// the most steps.
#[derive(Default, Serialize)]
pub struct Profile {
    pub ticks: u32,
    /// Of the world at the end.
    pub hash: String,
    /// The whole match, scripts included.
    pub seconds: f64,
    pub scripts: Cost,
    pub packs: Vec<PackRow>,
    pub hooks: Vec<HookRow>,
    pub lines: Vec<LineRow>,
}

/// What some calls took together.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Cost {
    pub calls: u64,
    pub faults: u64,
    pub steps: u64,
    /// In one call.
    pub most_steps: u64,
    pub seconds: f64,
}

/// The calls of one pack's functions, or with no `pack`, of all programs.
#[derive(Serialize)]
pub struct PackRow {
    pub pack: Option<String>,
    #[serde(flatten)]
    pub cost: Cost,
}

/// The calls of one function for one definition.
#[derive(Serialize)]
pub struct HookRow {
    pub pack: Option<String>,
    pub function: String,
    pub definition: Option<String>,
    #[serde(flatten)]
    pub cost: Cost,
}

/// One line, whichever hooks ran it.
#[derive(Serialize)]
pub struct LineRow {
    pub pack: Option<String>,
    pub file: String,
    pub line: u32,
    pub text: String,
    pub steps: u64,
    pub seconds: f64,
}

impl Cost {
    fn add(&mut self, hook: &HookCost) {
        self.calls += hook.calls;
        self.faults += hook.faults;
        self.steps += hook.spent.steps;
        self.most_steps = self.most_steps.max(hook.most_steps);
        self.seconds += hook.spent.time.as_secs_f64();
    }
}

/// Plays two copies of the match to the end: one to time the calls, and a slow one to divide
/// them among lines.
pub fn profile(game: &Match) -> Result<Profile, Error> {
    let Run { profiler: timed, took, .. } = play_copy(game, false)?;
    let Run { profiler: traced, world, .. } = play_copy(game, true)?;
    let (ticks, hash, seconds) = (world.tick(), world.hash(), took.as_secs_f64());
    let mut profile = Profile { ticks, hash, seconds, ..Profile::default() };

    let (mut packs, mut hooks) = (BTreeMap::<_, Cost>::new(), BTreeMap::<_, Cost>::new());
    for hook in timed.hooks.values() {
        let definition = hook.owner.map(|owner| {
            let (kind, label) = owner.label(&world.rules);
            format!("{}.{}", kind.key(), label.shown)
        });
        let key = (hook.pack.clone(), hook.function.clone(), definition);
        hooks.entry(key).or_default().add(hook);
        packs.entry(hook.pack.clone()).or_default().add(hook);
        profile.scripts.add(hook);
    }
    profile.packs.extend(packs.into_iter().map(|(pack, cost)| PackRow { pack, cost }));
    for ((pack, function, definition), cost) in hooks {
        profile.hooks.push(HookRow { pack, function, definition, cost });
    }
    profile.lines = lines(&timed, &traced);
    profile.packs.sort_by_key(|row| std::cmp::Reverse(row.cost.steps));
    profile.hooks.sort_by_key(|row| std::cmp::Reverse(row.cost.steps));
    profile.lines.sort_by_key(|row| std::cmp::Reverse(row.steps));
    Ok(profile)
}

/// A copy of a match that has been played to its end.
struct Run {
    profiler: Profiler,
    world: World,
    took: Duration,
}

fn play_copy(game: &Match, by_line: bool) -> Result<Run, Error> {
    let (mut world, mut events) = (internal::world(game).clone(), Vec::new());
    let mut profiler = Profiler::new(internal::fresh_vm(game.content())?, by_line);
    let (mut orders, no_events) = (internal::waiting_orders(game), Subscription::to([]));
    let started = Instant::now();
    while world.progress.result().is_none() {
        tick::play(
            &mut world,
            &std::mem::take(&mut orders),
            Host::new(&mut profiler, no_events, &mut events),
        );
        events.clear();
    }
    Ok(Run { profiler, world, took: started.elapsed() })
}

/// Tracing distorts time, so it only decides each line's share of the time that its hook really took.
fn lines(timed: &Profiler, traced: &Profiler) -> Vec<LineRow> {
    let mut rows = BTreeMap::new();
    for (key, hook) in &traced.hooks {
        let all = hook.files.values().flat_map(|file| file.lines.values());
        let slowed = all.map(|spent| spent.time).sum::<Duration>().max(Duration::from_nanos(1));
        let scale = timed.hooks.get(key).map_or(0.0, |it| it.spent.time.div_duration_f64(slowed));
        for (name, file) in &hook.files {
            let texts = Vec::from_iter(file.source.text.lines());
            for (&line, spent) in &file.lines {
                let text = (line as usize).checked_sub(1).and_then(|index| texts.get(index));
                let row = rows.entry((name, line)).or_insert_with(|| LineRow {
                    pack: file.pack().map(Into::into),
                    file: name.clone(),
                    line,
                    text: text.map_or("", |text| text.trim()).into(),
                    steps: 0,
                    seconds: 0.0,
                });
                row.steps += spent.steps;
                row.seconds += spent.time.as_secs_f64() * scale;
            }
        }
    }
    rows.into_values().collect()
}
