//! `quarrel run`.

use clap::Args;
use quarrel_host::Watcher;

use crate::flags::play::Play;
use crate::flags::real_time::Pace;
use crate::flags::setup::Setup;
use crate::outcome::Outcome;

/// Play a match
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    play: Play,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let (game, scenario) = (self.setup.start()?, &self.setup.scenario);
        let files = self.play.recording.claim(&game, &[])?;
        let watcher = || Watcher::new(&self.setup.loader(), scenario, game.content());
        let live = self.pace.start(scenario, self.play.json, watcher);
        self.play.finish(game, files, scenario, live)
    }
}
