//! A report as tables of text, which the terminal and the page both show.

use quarrel_analysis::balance::{Figures, Rate, Report, Spread};

use crate::outcome::printable;
use crate::render::columns::columns;

pub struct Table {
    pub title: String,
    /// The first holds the headings.
    pub rows: Vec<Vec<String>>,
    /// How many columns hold words. The rest hold numbers.
    pub words: usize,
}

struct Layout<'a> {
    title: &'a str,
    /// Separated by `|`.
    headings: &'a str,
    /// How many columns hold words.
    words: usize,
}

/// Where there are variants, a first column tells which one a row is of.
fn table(
    report: &Report,
    Layout { title, headings, words }: Layout,
    rows_of: impl Fn(&Figures) -> Vec<Vec<String>>,
) -> Table {
    let skipped = usize::from(report.variants.is_empty());
    let row = |label: &str, cells: Vec<String>| {
        std::iter::once(label.into()).chain(cells).skip(skipped).collect()
    };
    let mut rows = vec![row("variant", headings.split('|').map(Into::into).collect())];
    for figures in report.all() {
        let own = rows_of(figures).into_iter().enumerate();
        rows.extend(own.map(|(n, cells)| row(if n == 0 { figures.label } else { "" }, cells)));
    }
    Table { title: title.into(), rows, words: words + 1 - skipped }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

pub fn wins(report: &Report) -> Table {
    let compared = if report.variants.is_empty() { "" } else { "|change|95% interval|verdict" };
    let headings = format!("winner|matches|rate|95% interval{compared}");
    table(report, Layout { title: "Win rates", headings: &headings, words: 1 }, |figures| {
        let row = |name: &str, count: u64, Rate { rate, low, high }, change: Option<&Rate>| {
            let interval = format!("{} to {}", percent(low), percent(high));
            let change = change.map_or_else(Default::default, |it| {
                let [rate, low, high] =
                    [it.rate, it.low, it.high].map(|n| format!("{:+.1}", n * 100.0));
                [
                    rate,
                    format!("{low} to {high}"),
                    if it.is_clear() { "clear" } else { "unclear" }.into(),
                ]
            });
            let own = [name.into(), count.to_string(), percent(rate), interval];
            own.into_iter().chain(change.into_iter().filter(|_| !compared.is_empty())).collect()
        };
        let teams = figures.win_rates.iter();
        let teams = teams
            .map(|(team, rate)| row(team, figures.wins[team], *rate, figures.changes.get(team)));
        teams.chain([row("(draw)", figures.draws, figures.draw_rate, None)]).collect()
    })
}

fn times(spread: &Spread) -> impl Iterator<Item = String> {
    [spread.mean, spread.min, spread.median, spread.max].into_iter().map(|it| format!("{it:.2}"))
}

pub fn lengths(report: &Report) -> Table {
    let layout = Layout {
        title: &format!("Length of a match, in {}s", report.time_unit.name()),
        headings: "mean|min|median|max|out of time|with faults",
        words: 0,
    };
    table(report, layout, |it| {
        vec![times(&it.length).chain([it.timeouts, it.faults].map(|n| n.to_string())).collect()]
    })
}

pub fn kills(report: &Report) -> Table {
    let layout = Layout {
        title: &format!("Time to kill, in {}s from the first wound", report.time_unit.name()),
        headings: "victim|kills|mean|min|median|max",
        words: 1,
    };
    let row = |(kind, spread): (&&str, &Spread)| {
        [kind.to_string(), spread.count.to_string()].into_iter().chain(times(spread)).collect()
    };
    table(report, layout, |figures| figures.time_to_kill.iter().map(row).collect())
}

pub fn damage(report: &Report) -> Table {
    let layout = Layout {
        title: "Damage by ability",
        headings: &format!("team|ability|uses|hits|damage|per {}", report.time_unit.name()),
        words: 2,
    };
    table(report, layout, |figures| {
        let rows = figures.abilities.iter().map(|it| {
            let names = [it.team, it.ability].map(|name| name.unwrap_or("(none)").into());
            let counts = [it.uses, it.hits].map(|count| count.to_string());
            [names, counts, [format!("{:.1}", it.damage), format!("{:.2}", it.dps)]].concat()
        });
        rows.collect()
    })
}

pub fn odd(report: &Report) -> Table {
    table(report, Layout { title: "Odd matches", headings: "why|to see it", words: 2 }, |figures| {
        figures.odd.iter().map(|odd| vec![odd.why.clone(), odd.command.clone()]).collect()
    })
}

/// What was played, as a phrase.
pub fn extent(report: &Report) -> String {
    let ([first, end], matches) = (report.seeds, report.base.matches);
    let each = match report.swept {
        Some(path) => format!(" for each value of {path}"),
        None if report.variants.is_empty() => String::new(),
        None => " of each variant".into(),
    };
    format!(
        "{matches} {}{each}, on seeds {first}..{end}",
        if matches == 1 { "match" } else { "matches" }
    )
}

pub fn text(report: &Report) -> String {
    let tables = [wins, lengths, kills, damage, odd].map(|table| table(report));
    let tables = tables.iter().filter(|table| table.rows.len() > 1);
    let shown: String =
        tables.map(|it| format!("\n{}\n{}", it.title, columns(&it.rows, it.words))).collect();
    printable(&format!("{}: {}\n{shown}", report.scenario, extent(report)))
}
