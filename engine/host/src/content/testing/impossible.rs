//! `[[expect]]` entries that no event could ever be like.

use quarrel_packs::PackSource;
use quarrel_rules::{Data, did_you_mean, nearest};
use quarrel_sim::EventKind;
use serde_json::json;

use crate::Content;

/// The fields of the engine's events that hold the name of a definition.
const NAMES: [&str; 3] = ["ability", "status", "item"];

/// What is wrong with an entry about one of the engine's events. Content can add fields and report
/// under other names, so any word that a pack has is given the benefit of the doubt.
pub fn reason(fields: &Data, content: &Content) -> Option<String> {
    let event = fields.get("event")?.as_str()?;
    let declared = Vec::from_iter(EventKind::of(event).fields()?.chain(["tick", "event"]));
    let (sources, entries) =
        (content.sources(), json!(content.scenario().expectations).to_string());
    let is_written = |word: &str, packs: &[PackSource]| {
        let mut files = packs.iter().flat_map(|pack| &pack.files);
        let is_beyond_entries =
            |text: &str| text.matches(word).count() > entries.matches(word).count();
        files.any(|(path, text)| !path.starts_with("tests/") && text.contains(word))
            || sources.scenario.iter().any(|test| is_beyond_entries(&test.text))
    };
    let beside_std = sources.packs.get(1..)?;
    fields.iter().find_map(|(key, value)| {
        if !declared.contains(&&**key) && !is_written(key, beside_std) {
            let help = nearest(key, declared.iter().copied()).map(|it| did_you_mean(key, it));
            let help = help.unwrap_or_else(|| format!("it has {}", declared.join(", ")));
            return Some(format!("no `{event}` event has a field `{key}`; {help}"));
        }
        let name = value.as_str().filter(|_| NAMES.contains(&&**key))?;
        let bare = name.rsplit(':').next()?;
        (!is_written(bare, &sources.packs)).then(|| format!("no {key} is named `{name}`"))
    })
}
