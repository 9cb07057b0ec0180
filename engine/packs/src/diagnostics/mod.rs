//! What is wrong with content, where, and how to mend it.

pub mod report;

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::{Deserialize, Serialize};

/// The most characters of a line that a diagnostic keeps.
const LONGEST_TEXT: usize = 200;
/// The most characters of a message, which may quote content of any length.
const LONGEST_MESSAGE: usize = 2000;

/// Whether a diagnostic stops the content from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The content cannot be used.
    Error,
    /// It can, but is likely not what was meant.
    Warning,
}

/// One error or warning. `Display` shows it with its line of source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the load.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// The file's path, as shown to the user.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// Counted from 1, in characters.
    pub column: Option<u32>,
    /// That line of the file. A long one is cut to the part around the column.
    pub text: Option<String>,
}

impl Diagnostic {
    /// An error that belongs to no file.
    #[doc(hidden)]
    pub fn error(message: impl Into<String>, help: Option<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: excerpt(&message.into(), 0, LONGEST_MESSAGE),
            help,
            file: None,
            line: None,
            column: None,
            text: None,
        }
    }

    /// An error on a line (counted from 1) of `file`, whose whole text is `file_text`.
    #[doc(hidden)]
    pub fn at_line(
        file: &str,
        file_text: &str,
        line: u32,
        message: impl Into<String>,
        help: Option<String>,
    ) -> Self {
        let error = Self::error(message, help).in_file(file);
        match file_text.lines().nth(line.saturating_sub(1) as usize) {
            Some(text) => {
                let indent = text.chars().take_while(|c| c.is_whitespace()).count();
                error.on_line(line.max(1), indent as u32 + 1, text)
            }
            None => Self { line: Some(line), ..error },
        }
    }

    /// The same, as a warning.
    #[doc(hidden)]
    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub(crate) fn on_line(self, line: u32, column: u32, text: &str) -> Self {
        let text = excerpt(text, cut_before(column), LONGEST_TEXT);
        Self { line: Some(line), column: Some(column), text: Some(text), ..self }
    }
}

/// How many characters are dropped from the start of a line to keep `column` in view.
fn cut_before(column: u32) -> usize {
    let column = column as usize;
    if column > LONGEST_TEXT * 3 / 4 { column - LONGEST_TEXT / 4 } else { 0 }
}

fn excerpt(text: &str, skip: usize, most: usize) -> String {
    let mut rest = text.chars().skip(skip);
    let kept: String = rest.by_ref().take(most).collect();
    let dots = |cut| if cut { "..." } else { "" };
    format!("{}{kept}{}", dots(skip > 0), dots(rest.next().is_some()))
}

/// The bytes of the quoted text or the word that `text` starts with.
fn token_length(text: &str) -> usize {
    let in_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    match text.chars().next() {
        None => 0,
        Some(quote @ ('"' | '\'')) => text[1..].find(quote).map_or(text.len(), |end| end + 2),
        Some(first) if !in_word(first) => first.len_utf8(),
        Some(first) => {
            let goes_on = |c| in_word(c) || (c == '.' && !first.is_alphabetic());
            text.find(|c| !goes_on(c)).unwrap_or(text.len())
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        let renderer = Renderer::plain().term_width(LONGEST_TEXT * 4);
        let (Some(file), Some(line), Some(column), Some(text)) =
            (&self.file, self.line, self.column, &self.text)
        else {
            if let Some(file) = &self.file {
                let origin = Origin::path(file);
                group = group.element(match self.line {
                    Some(line) => origin.line(line as usize),
                    None => origin,
                });
            }
            let group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
            return f.write_str(&renderer.render(&[group]));
        };
        let shown = match cut_before(column) {
            0 => column as usize,
            cut => column as usize - cut + "...".len(),
        };
        let start = text.char_indices().nth(shown.saturating_sub(1)).map_or(text.len(), |c| c.0);
        let mark = AnnotationKind::Primary.span(start..start + token_length(&text[start..]));
        let snippet = Snippet::source(text).path(file).line_start(line as usize).fold(false);
        let group = group.element(snippet.annotation(mark.label(self.help.as_deref())));
        // The renderer counts columns in the excerpt, and the reader needs them in the file.
        let place = |column: usize| format!(":{line}:{column}\n");
        f.write_str(&renderer.render(&[group]).replacen(&place(shown), &place(column as usize), 1))
    }
}

/// Everything that a failed run found: at least one error, and any warnings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// Those that are not warnings.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter().filter(|found| found.severity == Severity::Error)
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(only: Diagnostic) -> Self {
        Self(vec![only])
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}
