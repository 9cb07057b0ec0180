//! Command lines as text: those that we print for a user to paste, and those that a user gives us.

use std::path::Path;

use quarrel_packs::path_text;

/// Words as a line that the user's shell passes on unchanged.
pub fn join<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let shell = Shell::of_user();
    Vec::from_iter(words.into_iter().map(|word| shell.quote(word))).join(" ")
}

/// A path as a word of such a line, which is not taken for an option.
pub fn path_word(path: &Path) -> String {
    let text = path_text(path);
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    join([&*text])
}

/// The words of a command, by the habits of this system. `None` if a quote is not closed.
pub fn split(command: &str) -> Option<Vec<String>> {
    if cfg!(windows) { split_as_windows(command) } else { shlex::split(command) }
}

#[derive(Clone, Copy, PartialEq)]
enum Shell {
    Posix,
    Cmd,
    /// What is written for it suits Git Bash too, unless it holds a quote.
    Pwsh,
}

impl Shell {
    fn of_user() -> Self {
        if !cfg!(windows) {
            Self::Posix
        } else if std::env::var_os("PROMPT").is_some() {
            // Of the shells of Windows, only cmd sets this.
            Self::Cmd
        } else {
            Self::Pwsh
        }
    }

    fn quote(self, word: &str) -> String {
        let is_plain = |c: char| c.is_alphanumeric() || "_-./:=+".contains(c);
        match self {
            Self::Posix => {
                shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into()
            }
            _ if !word.is_empty() && word.chars().all(is_plain) => word.into(),
            Self::Pwsh if word.contains(['$', '`', '"', '“', '”', '„']) => {
                let doubled = |c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 });
                format!("'{}'", String::from_iter(word.chars().flat_map(doubled)))
            }
            _ => self.in_double_quotes(word),
        }
    }

    fn in_double_quotes(self, word: &str) -> String {
        let (mut quoted, mut backslashes) = (String::from('"'), 0);
        for c in word.chars() {
            let written = match c {
                '"' => "\"\"".into(),
                // cmd fills in `%NAME%` even within quotes.
                '%' if self == Self::Cmd => "\"^%\"".into(),
                _ => c.to_string(),
            };
            // Backslashes mean themselves, but before a quote.
            if written.starts_with('"') {
                quoted += &"\\".repeat(backslashes);
            }
            backslashes = if c == '\\' { backslashes + 1 } else { 0 };
            quoted += &written;
        }
        quoted + &"\\".repeat(backslashes) + "\""
    }
}

/// As a Windows program reads its command line, where a backslash is special only before a double
/// quote. A word may also begin with a single quote, since PowerShell 5 loses double ones on the way.
fn split_as_windows(command: &str) -> Option<Vec<String>> {
    let (mut words, mut chars) = (Vec::new(), command.chars().peekable());
    while let Some(&first) = chars.peek() {
        if first.is_ascii_whitespace() {
            chars.next();
            continue;
        }
        let (mut word, mut is_quoted) = (String::new(), false);
        if chars.next_if_eq(&'\'').is_some() {
            word.extend(std::iter::from_fn(|| chars.next_if(|&c| c != '\'')));
            chars.next()?;
        }
        while let Some(c) = chars.next_if(|c| is_quoted || !c.is_ascii_whitespace()) {
            match c {
                '\\' => {
                    let run = 1 + std::iter::from_fn(|| chars.next_if_eq(&'\\')).count();
                    let is_before_quote = chars.peek() == Some(&'"');
                    word += &"\\".repeat(if is_before_quote { run / 2 } else { run });
                    if is_before_quote && run % 2 == 1 {
                        word.extend(chars.next());
                    }
                }
                '"' if is_quoted && chars.next_if_eq(&'"').is_some() => word.push('"'),
                '"' => is_quoted = !is_quoted,
                _ => word.push(c),
            }
        }
        if is_quoted {
            return None;
        }
        words.push(word);
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_on_windows_keeps_its_backslashes() {
        for (command, words) in [
            (r"python bots\mine.py", &["python", r"bots\mine.py"][..]),
            (
                r#" "C:\Program Files\a.exe"  \\host\b\ "#,
                &[r"C:\Program Files\a.exe", r"\\host\b\"],
            ),
            (r"py 'my bots\a.py' C:\O'Brien", &["py", r"my bots\a.py", r"C:\O'Brien"]),
            (r#"a\"b "c\\" "d""e" """#, &["a\"b", r"c\", "d\"e", ""]),
        ] {
            assert_eq!(split_as_windows(command).unwrap(), words, "{command}");
        }
        for open in [r#"py "a b"#, "py 'a b", r#"py "a\""#] {
            assert_eq!(split_as_windows(open), None, "{open}");
        }
    }

    #[test]
    fn each_shell_of_windows_gets_its_own_quotes() {
        for (word, cmd, pwsh) in [
            ("C:/mods/é-1/a=2", "C:/mods/é-1/a=2", "C:/mods/é-1/a=2"),
            ("it's a&b", r#""it's a&b""#, r#""it's a&b""#),
            (r"my mods\a\", r#""my mods\a\\""#, r#""my mods\a\\""#),
            ("$it's", r#""$it's""#, "'$it''s'"),
            (r#"a="b""#, r#""a=""b""""#, r#"'a="b"'"#),
            ("a%OS%b", r#""a"^%"OS"^%"b""#, r#""a%OS%b""#),
            ("", r#""""#, r#""""#),
        ] {
            assert_eq!([Shell::Cmd.quote(word), Shell::Pwsh.quote(word)], [cmd, pwsh]);
        }
    }
}
