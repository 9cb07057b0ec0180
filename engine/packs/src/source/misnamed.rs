//! Files and folders whose names are nearly right. Some systems ignore case, and some hide endings.

use std::path::{Path, PathBuf};

use crate::Diagnostic;
use crate::diagnostics::report::did_you_mean;
use crate::source::MANIFEST;
use crate::source::folder::is_content;

/// The folders of a pack that mean something.
const FOLDERS: [&str; 5] = ["scripts", "programs", "maps", "scenarios", "tests"];

/// The path within a pack under which the loader would take this file as it was meant, if that differs.
pub fn intended(path: &str) -> Option<String> {
    let (folder, rest) = match path.split_once('/') {
        Some((top, rest)) if FOLDERS.contains(&&*top.to_lowercase()) => {
            (top.to_lowercase() + "/", rest)
        }
        _ => (String::new(), path),
    };
    let (stem, ending) = rest.rsplit_once('.')?;
    let lowered = format!("{folder}{stem}.{}", ending.to_lowercase());
    // Notepad adds `.txt` to whatever it is given.
    let candidates = [Some(&*lowered), lowered.strip_suffix(".txt")];
    let meant = candidates.into_iter().flatten().find(|it| is_content(it))?;
    (meant != path).then(|| meant.into())
}

/// The warning for the file at `path` within a pack, if its name is only nearly right.
pub fn left_out(path: &str, shown: &str) -> Option<Diagnostic> {
    let help = format!("rename it `{}`", intended(path)?);
    let message = "this file is left out, because of the case or the ending of its name";
    Some(Diagnostic::error(message, Some(help)).in_file(shown).into_warning())
}

/// Help for a path that does not exist, if one that differs only in case does.
pub fn case_help(path: &Path) -> Option<String> {
    let step = |found: PathBuf, part: &std::ffi::OsStr| {
        if found.join(part).exists() {
            return Some(found.join(part));
        }
        let wanted = part.to_str()?.to_lowercase();
        let entries = Path::new(".").join(&found).read_dir().ok()?.flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        Some(found.join(names.filter(|name| name.to_lowercase() == wanted).min()?))
    };
    let found = path.iter().try_fold(PathBuf::new(), step).filter(|found| found != path)?;
    Some(did_you_mean(path.to_str()?, found.to_str()?))
}

/// Likewise for a pack's folder, or else for its manifest.
pub fn pack_case_help(folder: &Path) -> Option<String> {
    case_help(folder).or_else(|| case_help(&folder.join(MANIFEST)))
}
