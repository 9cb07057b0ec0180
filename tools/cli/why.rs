//! `quarrel why`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use quarrel_host::{Event, Replay, Resume};

use crate::account::sentence;
use crate::outcome::{Failure, Outcome, printable, say};

/// The events that have steps.
const EXPLAINED: [&str; 2] = ["damage", "refused"];

/// Show step by step how a hit in a recording got its amount, or why an order was refused
///
/// With no --tick, --unit or --ability, it lists the hits and refusals that can be asked about.
#[derive(Args)]
#[command(after_help = "Examples:
  quarrel run armoury/showcase --record match.replay
  quarrel why match.replay
  quarrel why match.replay --tick 4 --unit spectre")]
pub struct Why {
    /// What `--record` wrote
    file: PathBuf,
    /// Only those of this tick
    #[arg(long, value_name = "TICK")]
    tick: Option<u32>,
    /// Only those in which this unit hit, was hit or was refused
    #[arg(long, value_name = "NAME")]
    unit: Option<String>,
    /// Only those of this ability
    #[arg(long, value_name = "NAME")]
    ability: Option<String>,
    /// Print each event as a line of JSON, with its steps in the field `why`
    #[arg(long)]
    json: bool,
}

impl Why {
    pub fn execute(self) -> Outcome {
        let replay = crate::replay::open_recording(&self.file)?;
        let asks = self.tick.is_some() || self.unit.is_some() || self.ability.is_some();
        let (mut out, mut chosen) = (BufWriter::new(io::stdout().lock()), Vec::new());
        let mut listed = 0;
        for event in replay.events(self.tick.unwrap_or(0)) {
            match event? {
                event if self.tick.is_some_and(|tick| event.tick() > tick) => break,
                event if !self.selects(&event) => {}
                event if asks => chosen.push(event),
                event => {
                    self.show(&mut out, &event)?;
                    listed += 1;
                }
            }
        }
        if asks {
            self.explain(&mut out, &replay, &chosen)?;
        }
        out.flush()?;
        match (asks, listed) {
            (true, _) => {}
            (false, 0) => say("Nobody was hit or refused in this recording."),
            (false, _) => say("Choose among these with --tick, --unit or --ability."),
        }
        Ok(())
    }

    fn selects(&self, event: &Event) -> bool {
        let names = |wanted: &Option<String>, fields: &[&str]| {
            wanted.as_ref().is_none_or(|name| fields.iter().any(|field| event[field] == **name))
        };
        EXPLAINED.contains(&event.name())
            && self.tick.is_none_or(|tick| event.tick() == tick)
            && names(&self.unit, &["unit", "source", "target"])
            && names(&self.ability, &["ability"])
    }

    /// Plays the recording from its start, since a shot's amount may be read long before it lands.
    fn explain(&self, out: &mut impl Write, replay: &Replay, chosen: &[Event]) -> Outcome {
        let file = self.file.display();
        let (Some(first), Some(last)) = (chosen.first(), chosen.last()) else {
            say(format_args!("error: no hit or refusal fits; `quarrel why {file}` lists them"));
            return Err(Failure::Reported);
        };
        let mut game = replay.resume(Resume::default().from_tick(*replay.ticks().start()))?;
        game.explain_events(true);
        game.subscribe([]);
        let (mut recorded, mut agrees) = (chosen.iter(), true);
        while agrees && game.tick() < last.tick() && !game.is_over() {
            if game.tick() + 1 == first.tick() {
                game.subscribe(EXPLAINED);
            }
            for event in game.step().iter().filter(|event| self.selects(event)) {
                let played = event.fields().iter().filter(|(key, _)| *key != "why");
                agrees &= recorded.next().is_some_and(|was| was.fields().iter().eq(played));
                if agrees {
                    self.show(out, event)?;
                }
            }
        }
        if agrees && recorded.next().is_none() {
            return Ok(());
        }
        out.flush()?;
        say(format_args!(
            "error: by tick {} the match does not play as it was recorded, so its steps would be \
             wrong; `quarrel replay {file} --verify` tells why",
            game.tick()
        ));
        Err(Failure::Reported)
    }

    fn show(&self, out: &mut impl Write, event: &Event) -> io::Result<()> {
        if self.json {
            return writeln!(out, "{event}");
        }
        writeln!(out, "{:>6}  {}", event.tick(), printable(&sentence(event)))?;
        let Some(steps) = event["why"].as_array() else { return Ok(()) };
        let text = |step: &serde_json::Value| step["text"].as_str().unwrap_or_default().to_owned();
        let width = steps.iter().map(|step| text(step).chars().count()).max().unwrap_or(0);
        for step in steps {
            let value = step["value"].as_number().map(ToString::to_string).unwrap_or_default();
            let place = step["file"].as_str().map(|file| format!("{file}:{}", step["line"]));
            let row = format!("{value:>16}  {:width$}  {}", text(step), place.unwrap_or_default());
            writeln!(out, "{}", printable(row.trim_end()))?;
        }
        writeln!(out)
    }
}
