//! `quarrel list`.

use std::io::{self, Write};

use clap::Args;
use quarrel_host::PackInfo;
use quarrel_host::internal::{PackOption, catalogue, describe_packs};
use serde_json::json;

use crate::flags::loading::Loading;
use crate::outcome::{Failure, Outcome, printable, say};

/// List the installed and shipped packs, or some packs' load order and options
#[derive(Args)]
pub struct List {
    /// Show what these load, and the options that they offer
    #[arg(value_name = "PACK")]
    packs: Vec<String>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    loading: Loading,
}

impl List {
    pub fn execute(self) -> Outcome {
        let loader = self.loading.loader().with_packs(&self.packs);
        let ((packs, errors), options) = match self.packs.is_empty() {
            true => (catalogue(&loader), Vec::new()),
            false => {
                describe_packs(&loader).map(|(packs, options)| ((packs, Vec::new()), options))?
            }
        };
        errors.iter().for_each(say);
        let text = match self.json {
            true => json!({ "packs": packs, "options": options }).to_string() + "\n",
            false => printable(&(table(&packs) + &options.iter().map(option).collect::<String>())),
        };
        write!(io::stdout(), "{text}")?;
        if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) }
    }
}

fn table(packs: &[PackInfo]) -> String {
    let title = |pack: &PackInfo| format!("{} {}", pack.name, pack.version);
    let width = packs.iter().map(|pack| title(pack).chars().count()).max().unwrap_or(0).min(60);
    let row = |pack: &PackInfo| {
        let (title, place) = (title(pack), pack.path.as_deref().unwrap_or("shipped"));
        format!("{title:width$}  {place}\n{}", below(pack.description.as_deref()))
    };
    packs.iter().map(row).collect()
}

fn option(PackOption { name, value, allowed, description, .. }: &PackOption) -> String {
    format!("\noption.{name} = {value}  ({allowed})\n{}", below(description.as_deref()))
}

fn below(description: Option<&str>) -> String {
    description.into_iter().flat_map(str::lines).map(|line| format!("    {line}\n")).collect()
}
