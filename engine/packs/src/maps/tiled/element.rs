//! One tree for Tiled's XML and its JSON, whose every part knows where it was written. It has the
//! names and the shape of the XML, except that properties lie directly in what has them.

use std::str::FromStr;

use quarrel_rules::Name;

use crate::diagnostics::report::Span;

/// Why a map cannot be read.
pub struct Problem {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// An attribute's value.
#[derive(Clone)]
pub struct Word {
    pub text: Name,
    pub span: Span,
}

pub struct Element {
    pub name: Name,
    pub span: Span,
    /// Sorted by key.
    attributes: Vec<(Name, Word)>,
    pub children: Vec<Element>,
    pub text: String,
}

impl Element {
    pub fn new(name: &str, span: Span, mut attributes: Vec<(Name, Word)>) -> Self {
        attributes.sort_by(|a, b| a.0.cmp(&b.0));
        Self { name: name.into(), span, attributes, children: Vec::new(), text: String::new() }
    }

    /// Roughly the bytes that it takes, without its children.
    pub fn weight(&self) -> u64 {
        const ELEMENT: u64 = 128;
        const ATTRIBUTE: u64 = 64;
        ELEMENT + ATTRIBUTE * self.attributes.len() as u64
    }

    pub fn repeated_key(&self) -> Option<&Name> {
        self.attributes.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| &pair[0].0)
    }

    /// An attribute, unless it is empty, which to Tiled is the same as unset.
    pub fn word(&self, key: &str) -> Option<&Word> {
        let place = self.attributes.binary_search_by(|(own, _)| (**own).cmp(key)).ok()?;
        Some(&self.attributes[place].1).filter(|word| !word.text.is_empty())
    }

    pub fn get(&self, key: &str) -> &str {
        self.word(key).map_or("", |word| &word.text)
    }

    /// Where an attribute is, or else where this is.
    pub fn span_of(&self, key: &str) -> Span {
        self.word(key).map_or(self.span, |word| word.span)
    }

    /// Tiled 1.9 calls it `class` everywhere. The others call that of a tile or an object `type`.
    pub fn class(&self) -> Option<&Word> {
        let has_type = matches!(&*self.name, "tile" | "object");
        self.word("class").or(self.word("type").filter(|_| has_type))
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.word(key).map(|word| !matches!(&*word.text, "0" | "false"))
    }

    pub fn number(&self, key: &str) -> Result<Option<f64>> {
        let read = |word: &Word| {
            let problem = || Problem::new(word.span, format!("`{key}` must be a number"));
            decimal(&word.text).ok_or_else(problem)
        };
        self.word(key).map(read).transpose()
    }

    /// Two numbers, each 0 if it is unset.
    pub fn pair(&self, [x, y]: [&str; 2]) -> Result<[f64; 2]> {
        Ok([self.number(x)?.unwrap_or(0.0), self.number(y)?.unwrap_or(0.0)])
    }

    pub fn whole<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let read = |word: &Word| whole(&word.text).ok_or_else(|| self.needs(key));
        self.word(key).map(read).transpose()
    }

    pub fn required<T: FromStr>(&self, key: &str) -> Result<T> {
        self.whole(key)?.ok_or_else(|| self.needs(key))
    }

    fn needs(&self, key: &str) -> Problem {
        Problem::new(self.span_of(key), format!("`{key}` must be a whole number here"))
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| &*child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| &*child.name == name)
    }
}

pub fn decimal(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Scripts that write maps often give whole numbers a fraction of zero.
pub fn whole<T: FromStr>(text: &str) -> Option<T> {
    let text = text.trim();
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}
