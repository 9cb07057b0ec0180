//! A path as text for people.

use std::path::Path;

/// A path in a form that every shell passes on, and that opens the same file. On Windows it has `/`
/// between its folders, and lacks the `\\?\` that a canonical path begins with.
pub fn path_text(path: &Path) -> String {
    let text = path.display().to_string();
    if cfg!(windows) { plain_windows_path(&text) } else { text }
}

fn plain_windows_path(text: &str) -> String {
    let plain = match text.strip_prefix(r"\\?\") {
        Some(rest) if rest.get(1..2) == Some(":") => rest.into(),
        Some(rest) if rest.starts_with(r"UNC\") => rest.replacen("UNC", r"\", 1),
        // A volume with no letter has no other name.
        Some(_) => return text.into(),
        None => text.into(),
    };
    plain.replace('\\', "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_canonical_path_of_windows_loses_its_prefix() {
        for (text, plain) in [
            (r"\\?\C:\mods\frost", "C:/mods/frost"),
            (r"\\?\UNC\host\share\frost", "//host/share/frost"),
            (r"\\?\Volume{1}\frost", r"\\?\Volume{1}\frost"),
            (r"frost\tests/a.toml", "frost/tests/a.toml"),
        ] {
            assert_eq!(plain_windows_path(text), plain);
        }
    }
}
