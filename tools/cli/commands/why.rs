//! `quarrel why`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use quarrel_host::internal::{Extra, NamedData, Playhead, named};
use quarrel_host::{Event, Search};

use super::replay::Opening;
use crate::outcome::{Failure, Outcome, printable, say};
use crate::render::narration::sentence;

/// The events that have steps.
const EXPLAINED: [&str; 3] = ["damage", "missed", "refused"];

/// Show step by step how a hit in a recording got its amount, what chance a miss had, or why an order was refused
///
/// With no --tick, --unit or --ability, it lists the hits, misses and refusals that can be asked about.
#[derive(Args)]
#[command(after_help = "Examples:
  quarrel run armoury/showcase --record match.replay
  quarrel why match.replay
  quarrel why match.replay --tick 124 --unit spectre")]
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
    #[command(flatten)]
    opening: Opening,
}

impl Why {
    pub fn execute(self) -> Outcome {
        let replay = self.opening.open_recording(&self.file)?;
        let asks = self.tick.is_some() || self.unit.is_some() || self.ability.is_some();
        let ticks = self.tick.map_or(0..=u32::MAX, |tick| tick..=tick);
        let search =
            Search::default().with_kinds(EXPLAINED).with_units(&self.unit).with_ticks(ticks);
        let (mut out, mut playhead) = (BufWriter::new(io::stdout().lock()), Playhead::default());
        let (mut has_found, mut explained_tick) = (false, None);
        let mut explained = Vec::new().into_iter();
        for event in replay.search(search) {
            let event = event?;
            if !self.selects(&event) {
                continue;
            }
            has_found = true;
            if !asks {
                self.show(&mut out, &event)?;
                continue;
            }
            if explained_tick.replace(event.tick()) != Some(event.tick()) {
                explained = playhead.explain(&replay, event.tick())?.into_iter();
            }
            // What an admin's change caused between two ticks comes last, and has no steps.
            let twin = explained.find(|twin| twin.tick() == event.tick() && self.selects(twin));
            self.show(&mut out, &twin.unwrap_or(event))?;
        }
        out.flush()?;
        match (asks, has_found) {
            (true, true) => {}
            (true, false) => {
                let file = quarrel_analysis::shell::path_word(&self.file);
                say(format_args!("error: no hit or refusal fits; `quarrel why {file}` lists them"));
                return Err(Failure::Reported);
            }
            (false, false) => say("Nobody was hit or refused in this recording."),
            (false, true) => say("Choose among these with --tick, --unit or --ability."),
        }
        Ok(())
    }

    fn selects(&self, event: &Event) -> bool {
        let (units, ability) = match &named(event).data {
            NamedData::Damage { source, target, ability, .. } => {
                ([source.as_deref(), Some(&**target)], ability.as_deref())
            }
            NamedData::Missed { source, target, ability, .. } => {
                ([source.as_deref(), target.as_deref()], ability.as_deref())
            }
            NamedData::Refused { unit, ability, .. } => ([Some(&**unit), None], Some(&**ability)),
            _ => return false,
        };
        self.tick.is_none_or(|tick| event.tick() == tick)
            && self.unit.as_deref().is_none_or(|wanted| units.contains(&Some(wanted)))
            && self.ability.as_deref().is_none_or(|wanted| ability == Some(wanted))
    }

    fn show(&self, out: &mut impl Write, event: &Event) -> io::Result<()> {
        if self.json {
            return writeln!(out, "{event}");
        }
        writeln!(out, "{:>6}  {}", event.tick(), printable(&sentence(event)))?;
        let (NamedData::Damage { why: Extra::Present(steps), .. }
        | NamedData::Missed { why: Extra::Present(steps), .. }
        | NamedData::Refused { why: Extra::Present(steps), .. }) = &named(event).data
        else {
            return Ok(());
        };
        let width = steps.iter().map(|step| step.text.chars().count()).max().unwrap_or(0);
        for step in steps {
            let value = step.value.as_ref().map(ToString::to_string).unwrap_or_default();
            let place =
                step.file.as_ref().zip(step.line).map(|(file, line)| format!("{file}:{line}"));
            let row = format!("{value:>16}  {:width$}  {}", step.text, place.unwrap_or_default());
            writeln!(out, "{}", printable(row.trim_end()))?;
        }
        writeln!(out)
    }
}
