//! `quarrel resume`.

use std::path::PathBuf;

use clap::Args;
use quarrel_host::{Orders, Watcher, internal};

use super::replay::Opening;
use crate::flags::loading::Loading;
use crate::flags::play::Play;
use crate::flags::real_time::Pace;
use crate::outcome::{Failure, Outcome, say};

/// Play on from a save or a replay, as it was or under edited rules
#[derive(Args)]
pub struct Resume {
    /// What `--save` or `--record` wrote
    file: PathBuf,
    /// Start just after this tick of a replay, in place of its last
    #[arg(long, value_name = "TICK")]
    from: Option<u32>,
    /// End after this tick, counted from the start of the match
    #[arg(long, value_name = "N")]
    ticks: Option<u32>,
    /// Add a pack, or replace the stored one of its name; repeatable
    #[arg(long = "pack", value_name = "PACK")]
    packs: Vec<String>,
    /// Read every pack again from where it came from
    #[arg(long)]
    current: bool,
    /// Take no later orders or reloads from the replay
    #[arg(long)]
    live: bool,
    /// Repeat the orders that scripted brains gave, in place of calling them
    #[arg(long, conflicts_with = "live")]
    recorded_orders: bool,
    #[command(flatten)]
    opening: Opening,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    play: Play,
}

impl Resume {
    pub fn execute(self) -> Outcome {
        let file = self.file.display().to_string();
        let orders = match (self.live, self.recorded_orders) {
            (true, _) => Orders::Live,
            (_, true) => Orders::Recorded,
            _ => Orders::Outside,
        };
        let how = quarrel_host::Resume::default().from_tick(self.from).with_ticks(self.ticks);
        let (mut how, loader) = (how.with_orders(orders), self.loading.loader());
        if self.current || self.pace.watch {
            how = how.with_current(loader.clone());
        }
        let is_overlaid = !self.packs.is_empty() || self.loading.has_settings();
        if is_overlaid {
            how = how.with_packs(loader.clone().with_packs(&self.packs));
        }
        let (game, note) = internal::resume(&self.opening.open(&self.file)?, how)?;
        let files = self.play.recording.claim(&game, std::slice::from_ref(&self.file))?;
        let tick = game.tick();
        if game.is_over() || self.ticks.is_some_and(|ticks| ticks <= tick) {
            say(format_args!(
                "error: nothing is left to play after tick {tick}; start earlier with --from, or \
                 give a match that ran out of ticks more with --ticks"
            ));
            return Err(Failure::Reported);
        }
        if let Some(note) = note {
            say(format_args!("warning: {note}"));
        }
        if self.current || is_overlaid {
            game.content().warnings().iter().for_each(say);
        }
        let title = format!("{file} after tick {tick}");
        let watcher = || Watcher::resumed(&loader, game.content());
        let live = self.pace.start(&title, self.play.json, watcher);
        self.play.finish(game, files, &title, live)
    }
}
