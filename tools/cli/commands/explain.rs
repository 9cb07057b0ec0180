//! `quarrel explain`.

use std::io::{self, Write};

use clap::Args;
use quarrel_host::internal::{Explanation, Step, explain};

use crate::flags::loading::Loading;
use crate::outcome::{Outcome, printable, usage_error};
use crate::render::columns::columns;

/// Show where a value came from: its file and line, its parents, and each patch
#[derive(Args)]
#[command(override_usage = "quarrel explain <PATH> --pack <PACK>... [OPTIONS]")]
pub struct Explain {
    /// Such as `ability.shoot.cadence.cooldown`, `unit.archer` or `rules.ticks`
    path: Option<String>,
    /// The packs to load; repeatable
    #[arg(long = "pack", value_name = "PACK", num_args = 1.., required_unless_present = "scenario")]
    packs: Vec<String>,
    /// Load this scenario too, with its own packs and patches
    #[arg(long, value_name = "SCENARIO")]
    scenario: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: Loading,
}

impl Explain {
    pub fn execute(mut self) -> Outcome {
        // `--pack` takes every word after it, and so also a path that is written last.
        let has_spare = self.packs.len() > 1;
        let path = self.path.or_else(|| self.packs.pop_if(|_| has_spare));
        let path = path.unwrap_or_else(|| usage_error("give a PATH, such as `rules.ticks`"));
        let loader = self.loading.loader().with_packs(&self.packs);
        let found = explain(&loader, &path, self.scenario.as_deref())?;
        let text = match self.json {
            true => format!("{}\n", serde_json::json!(found)),
            false => printable(&describe(&path, &found)),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}

fn describe(path: &str, found: &Explanation) -> String {
    let is_table = found.steps.iter().any(|step| step.key.is_some());
    let mut text = match &found.value {
        _ if is_table => format!("{path}\n"),
        serde_json::Value::Null => format!("{path} was removed\n"),
        value => format!("{path} = {value}\n"),
    };
    if !found.parents.is_empty() {
        text += &format!("  extends {}\n", found.parents.join(", which extends "));
    }
    let row = |step: &Step| {
        let value = if step.value.is_null() { String::new() } else { step.value.to_string() };
        let place = format!("{}:{}", step.file, step.line);
        let what = [step.op.name().into(), value, step.pack.to_string(), place];
        let source = (!is_table).then(|| step.text.clone());
        step.key.clone().into_iter().chain(what).chain(source).collect()
    };
    text + &columns(&found.steps.iter().map(row).collect::<Vec<_>>(), usize::MAX)
}
