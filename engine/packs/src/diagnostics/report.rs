//! Places in files, and the list of what was found wrong at them.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use quarrel_rules::{Id, Name, Origin, Pack, nearest};

use crate::{Diagnostic, Diagnostics, Severity};

/// A run stops reporting errors after this many; likewise warnings.
const MOST_REPORTED: usize = 100;

/// Some bytes of one of the [`Files`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: u32, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }
}

#[derive(Debug)]
pub struct File {
    pub pack: Id<Pack>,
    pub pack_name: Name,
    /// As shown to the user.
    pub path: Name,
    pub text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
}

impl File {
    /// The line that holds a byte, counted from 1, and the offset of that line.
    fn line_of(&self, offset: usize) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, starts[line - 1])
    }
}

/// The files that spans point into.
#[derive(Clone, Debug, Default)]
pub struct Files(Vec<Arc<File>>);

impl Files {
    pub fn add(&mut self, pack: Id<Pack>, pack_name: &str, path: &str, text: &Arc<str>) -> u32 {
        self.0.push(Arc::new(File {
            pack,
            pack_name: pack_name.into(),
            path: path.into(),
            text: text.clone(),
            line_starts: OnceLock::new(),
        }));
        self.0.len() as u32 - 1
    }

    pub fn get(&self, file: u32) -> &Arc<File> {
        &self.0[file as usize]
    }

    pub fn origin(&self, span: Span) -> Origin {
        let file = self.get(span.file);
        let line = file.line_of(span.start as usize).0;
        Origin { pack: file.pack_name.clone(), file: file.path.clone(), line }
    }

    /// `file:line`.
    pub fn place(&self, span: Span) -> String {
        let Origin { file, line, .. } = self.origin(span);
        format!("{file}:{line}")
    }
}

/// An error at a byte of `file`.
pub fn locate(file: &File, offset: u32, message: String, help: Option<String>) -> Diagnostic {
    // An error at the very end belongs to the last line that has text.
    let offset = file.text.floor_char_boundary((offset as usize).min(file.text.trim_end().len()));
    let (line, start) = file.line_of(offset);
    let column = file.text[start..offset].chars().count() as u32 + 1;
    let text = file.text[start..].lines().next().unwrap_or_default();
    Diagnostic::error(message, help).in_file(&file.path).on_line(line, column, text)
}

/// Collects diagnostics, one for each place, so that a parent's error is not repeated by children.
#[derive(Clone, Default)]
pub struct Report {
    pub files: Files,
    found: RefCell<Vec<Diagnostic>>,
    places: RefCell<HashSet<(Span, bool)>>,
    errors: Cell<usize>,
    /// Roughly the memory that parsing and patching have asked for.
    spent: Cell<u64>,
}

impl Report {
    pub fn error(&self, span: Span, message: impl Into<String>, help: Option<String>) {
        if !self.is_full() && self.places.borrow_mut().insert((span, true)) {
            self.push(locate(self.files.get(span.file), span.start, message.into(), help));
        }
    }

    pub fn warn(&self, span: Span, message: impl Into<String>, help: Option<String>) {
        let warnings = self.found.borrow().len() - self.errors.get();
        if warnings < MOST_REPORTED && self.places.borrow_mut().insert((span, false)) {
            let found = locate(self.files.get(span.file), span.start, message.into(), help);
            self.push(found.into_warning());
        }
    }

    pub fn push(&self, diagnostic: Diagnostic) {
        if diagnostic.severity == Severity::Error {
            if self.is_full() {
                return;
            }
            self.errors.set(self.errors.get() + 1);
        }
        self.found.borrow_mut().push(diagnostic);
    }

    /// Counts `bytes` more, and returns whether the load is still within `most`. A little text can
    /// stand for a great many values, so the size of files does not bound them. Only the call that
    /// passes the limit reports an error.
    pub fn try_spend(&self, bytes: u64, most: u64, span: Span) -> bool {
        let before = self.spent.replace(self.spent.get().saturating_add(bytes));
        if before <= most && self.spent.get() > most {
            let message = format!(
                "the packs' values and patches come to more than the limit of {most} bytes"
            );
            self.error(span, message, None);
        }
        self.spent.get() <= most
    }

    /// Whether an error at `span` would be dropped, so that looking for help for it is a waste.
    pub fn would_drop_error(&self, span: Span) -> bool {
        self.is_full() || self.places.borrow().contains(&(span, true))
    }

    pub fn is_full(&self) -> bool {
        self.errors.get() >= MOST_REPORTED
    }

    pub fn has_errors(&self) -> bool {
        self.errors.get() > 0
    }

    /// Everything found, by file and line.
    pub fn finish(&self) -> Diagnostics {
        let mut found = self.found.take();
        found.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
        if self.is_full() {
            let message = format!("stopped after {MOST_REPORTED} errors");
            found.push(Diagnostic::error(message, None).into_warning());
        }
        Diagnostics(found)
    }
}

/// Names the candidate that `word` is most likely a misspelling of.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, candidates).map(|meant| did_you_mean(word, meant))
}

/// Like [`suggest`], but lists the candidates if none is near.
pub fn suggest_or_list<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    const MOST_LISTED: usize = 40;
    let all: Vec<&str> = candidates.into_iter().collect();
    let listable = (1..=MOST_LISTED).contains(&all.len());
    suggest(word, all.iter().copied())
        .or_else(|| listable.then(|| format!("expected one of `{}`", all.join("`, `"))))
}

pub fn did_you_mean(word: &str, meant: &str) -> String {
    match word.to_lowercase() == meant.to_lowercase() {
        true => format!("did you mean `{meant}`? Upper and lower case differ"),
        false => format!("did you mean `{meant}`?"),
    }
}
