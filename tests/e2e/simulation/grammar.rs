//! Random text from `grammar.toml`.
//!
//! A rule is a text, or a list of texts of which one is chosen. In a text:
//!
//! - `<name>` is that rule, `<a|b>` is either, and `<1..5>` is a number with both ends included.
//! - Each `?` that starts a line keeps it one time in three, and `;` ends a line.
//!
//! The rule `name_hex` takes the place of `name` while `hex` is one of the flavours.

use std::sync::LazyLock;

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use toml::{Table, Value};

static RULES: LazyLock<Table> = LazyLock::new(|| {
    [
        include_str!("grammar.toml"),
        include_str!("ground.toml"),
        include_str!("arms.toml"),
        include_str!("army.toml"),
    ]
    .concat()
    .parse()
    .unwrap()
});

pub struct Dice {
    rng: Pcg64,
    pub flavours: Vec<&'static str>,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { rng: Pcg64::seed_from_u64(seed), flavours: Vec::new() }
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.rng.next_u64() % end as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn expand(&mut self, text: &str) -> String {
        let mut lines = Vec::new();
        for line in text.split('\n') {
            let bare = line.trim_start_matches('?');
            if (bare.len()..line.len()).all(|_| self.one_in(3)) {
                lines.push(self.line(bare));
            }
        }
        lines.join("\n")
    }

    fn line(&mut self, line: &str) -> String {
        let (mut out, mut choices) = (String::new(), Vec::new());
        let (mut depth, mut start) = (0, 0);
        for (at, mark) in line.char_indices() {
            match (mark, depth) {
                ('<', 0) => start = at + 1,
                ('|' | '>', 1) => choices.push(&line[std::mem::replace(&mut start, at + 1)..at]),
                (';', 0) => out.push('\n'),
                (_, 0) => out.push(mark),
                _ => {}
            }
            depth += i32::from(mark == '<') - i32::from(mark == '>');
            if depth == 0 && !choices.is_empty() {
                let choice = choices[self.below(choices.len())];
                out += &self.choice(choice, choices.len() == 1);
                choices.clear();
            }
        }
        out
    }

    fn choice(&mut self, text: &str, alone: bool) -> String {
        if let Some((Ok(low), Ok(high))) =
            text.split_once("..").map(|(low, high)| (low.parse::<i32>(), high.parse::<i32>()))
        {
            return (low + self.below((high - low + 1) as usize) as i32).to_string();
        }
        // Among several choices, a word such as `might` is meant as it stands.
        if !alone {
            return self.line(text);
        }
        let special =
            self.flavours.iter().find_map(|flavour| RULES.get(&format!("{text}_{flavour}")));
        let rule = match special.unwrap_or_else(|| &RULES[text]) {
            Value::Array(texts) => &texts[self.below(texts.len())],
            only => only,
        };
        self.expand(rule.as_str().unwrap())
    }
}
