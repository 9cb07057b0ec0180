//! Loaded content, and following its files.

use std::ffi::c_char;

use quarrel_host::{Content, Watcher};
use serde_json::Value;

use crate::data::QuarrelData;
use crate::handles::{free, make, make_optional, with};
use crate::loader::QuarrelLoader;
use crate::pointers::text;
use crate::status::{Outcome, QuarrelStatus};

/// Loaded packs and a scenario. It never changes, and any number of matches can play it.
pub struct QuarrelContent(pub(crate) Content);

/// Loads content again, on a thread of its own, whenever its files are saved.
pub struct QuarrelWatcher(Watcher);

pub fn content_of(handle: *const QuarrelContent) -> Outcome<Content> {
    with(handle, |content| Ok(content.0.clone()))
}

#[unsafe(no_mangle)]
pub extern "C" fn quarrel_content_free(content: *mut QuarrelContent) -> QuarrelStatus {
    free(content)
}

/// What loaded, but is likely not what was meant: a list of texts.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_content_warnings(
    content: *const QuarrelContent,
    out: Option<&mut *mut QuarrelData>,
) -> QuarrelStatus {
    make(out, || {
        let content = content_of(content)?;
        Ok(QuarrelData(Value::from_iter(content.warnings().iter().map(ToString::to_string))))
    })
}

/// A definition after inheritance and patches, such as that of the "unit" "archer", with its `look`.
/// Keys that were left to their defaults are absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_content_definition(
    content: *const QuarrelContent,
    kind: *const c_char,
    name: *const c_char,
    out: Option<&mut *mut QuarrelData>,
) -> QuarrelStatus {
    make(out, || {
        let (kind, name) = unsafe { (text(kind, "kind")?, text(name, "name")?) };
        let missing =
            || QuarrelStatus::QuarrelNotFound.because(format!("no {kind} is named `{name}`"));
        Ok(QuarrelData(content_of(content)?.definition(kind, name).ok_or_else(missing)?.clone()))
    })
}

/// Starts watching the files of `content`, which is what `loader` loaded for `scenario`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_watcher_new(
    loader: *const QuarrelLoader,
    scenario: *const c_char,
    content: *const QuarrelContent,
    out: Option<&mut *mut QuarrelWatcher>,
) -> QuarrelStatus {
    make(out, || {
        let scenario = unsafe { text(scenario, "scenario") }?;
        let loader = with(loader, |loader| Ok(loader.build()))?;
        Ok(QuarrelWatcher(Watcher::new(&loader, scenario, &content_of(content)?)?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn quarrel_watcher_free(watcher: *mut QuarrelWatcher) -> QuarrelStatus {
    free(watcher)
}

/// Takes what came of the latest save, without waiting: new content for quarrel_match_reload, or
/// QUARREL_BAD_CONTENT. With nothing new, `out` gets NULL.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_watcher_poll(
    watcher: *mut QuarrelWatcher,
    out: Option<&mut *mut QuarrelContent>,
) -> QuarrelStatus {
    make_optional(out, || {
        with(watcher, |watcher| Ok(watcher.0.poll().transpose()?.map(QuarrelContent)))
    })
}
