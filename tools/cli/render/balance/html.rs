//! A report as one page, which runs no script and loads nothing.

use std::collections::BTreeSet;

use html_escape::encode_text as text;
use quarrel_analysis::balance::{Figures, Rate, Report, Spread, TimeUnit};

use super::chart::{self, Bar};
use super::tables::{self, Table, percent};

/// The classes of `page.css`. A team that has one of these names gets that colour.
const COLOURS: [&str; 6] = ["blue", "red", "green", "yellow", "purple", "orange"];
/// More bars than this say less than their table does.
const MOST_BARS: usize = 40;

struct Page<'a> {
    report: &'a Report<'a>,
    teams: BTreeSet<&'a str>,
}

pub fn page(report: &Report) -> String {
    let teams = report.all().flat_map(|figures| figures.wins.keys().copied()).collect();
    let page = Page { report, teams };
    let sections = [
        section(&tables::wins(report), &page.wins(), "Whiskers and bands cover the 95% interval."),
        section(&tables::lengths(report), &page.lengths(), ""),
        section(
            &tables::kills(report),
            &page.kills(),
            "Bars are means. Whiskers run from the least to the most.",
        ),
        section(
            &tables::damage(report),
            &page.damage(),
            &format!("Bars are damage for each {} that a user was alive.", report.time_unit.name()),
        ),
        section(&tables::odd(report), "", ""),
    ];
    let extent = tables::extent(report);
    let (title, extent) = (text(report.scenario), text(&extent));
    format!(
        "<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n\
         <meta name='viewport' content='width=device-width, initial-scale=1'>\n\
         <meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>Balance of {title}</title>\n<style>\n{}</style>\n\
         <h1>Balance of {title}</h1>\n<p>{extent}</p>\n{}</html>\n",
        include_str!("page.css"),
        sections.concat()
    )
}

fn section(table: &Table, chart: &str, note: &str) -> String {
    if table.rows.len() < 2 {
        return String::new();
    }
    let rows = table.rows.iter().enumerate().map(|(number, row)| {
        let tag = if number == 0 { "th" } else { "td" };
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let class = if column < table.words { "" } else { " class='number'" };
            format!("<{tag}{class}>{}</{tag}>", text(cell))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    });
    let figure = match chart {
        "" => String::new(),
        _ => format!("<figure>{chart}<figcaption>{note}</figcaption></figure>\n"),
    };
    let (title, rows) = (&table.title, rows.collect::<String>());
    format!("<section>\n<h2>{title}</h2>\n{figure}<table>\n{rows}</table>\n</section>\n")
}

impl Page<'_> {
    fn colour(&self, team: Option<&str>) -> String {
        let Some(team) = team else { return "neutral".into() };
        let spare = COLOURS.iter().filter(|colour| !self.teams.contains(**colour));
        let others = self.teams.iter().filter(|team| !COLOURS.contains(team));
        let given = others.zip(spare.cycle()).find(|(other, _)| **other == team).map(|it| it.1);
        COLOURS.iter().find(|colour| **colour == team).or(given).unwrap_or(&"neutral").to_string()
    }

    /// The bars of every variant, with like beside like.
    fn bars(&self, name: &str, bars_of: impl Fn(&Figures) -> Vec<Bar>) -> String {
        let all =
            self.report.all().flat_map(|it| bars_of(it).into_iter().map(move |bar| (bar, it)));
        let mut all: Vec<_> = all.collect();
        all.sort_by(|a, b| a.0.label.cmp(&b.0.label));
        let named = all.into_iter().map(|(bar, figures)| match self.report.variants[..] {
            [] => bar,
            _ => Bar { label: format!("{} · {}", bar.label, figures.label), ..bar },
        });
        let bars: Vec<_> = named.collect();
        if bars.len() > MOST_BARS { String::new() } else { chart::bars(name, &bars) }
    }

    fn wins(&self) -> String {
        let outcomes = || self.teams.iter().copied().map(Some).chain([None]);
        let rate = |figures: &Figures, team: Option<&str>| match team {
            Some(team) => {
                figures.win_rates.get(team).copied().unwrap_or(Rate::of(0, figures.matches))
            }
            None => figures.draw_rate,
        };
        let mut sweep: Vec<_> =
            self.report.variants.iter().filter_map(|it| Some((it.value?, it))).collect();
        sweep.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(path) = self.report.swept.filter(|_| sweep.len() > 1) else {
            return self.bars("Win rates", |figures| {
                let bar = |team: Option<&str>| {
                    let (Rate { rate, low, high }, colour) =
                        (rate(figures, team), self.colour(team));
                    let label = team.unwrap_or("(draw)").into();
                    Bar {
                        label,
                        colour,
                        value: rate,
                        range: Some([low, high]),
                        shown: percent(rate),
                    }
                };
                outcomes().map(bar).collect()
            });
        };
        let curve = |team| sweep.iter().map(|&(value, it)| (value, rate(it, team))).collect();
        let series: Vec<_> = outcomes().map(|team| (self.colour(team), curve(team))).collect();
        let keys = outcomes().map(|team| {
            format!("<li class='{}'>{}</li>", self.colour(team), text(team.unwrap_or("(draw)")))
        });
        format!("<ul>{}</ul>{}", keys.collect::<String>(), chart::curves(path, &series))
    }

    fn lengths(&self) -> String {
        match &self.report.base.length {
            _ if !self.report.variants.is_empty() => self.bars("The lengths of matches", |it| {
                vec![time("mean", &it.length, self.report.time_unit)]
            }),
            length if length.counts.len() > 1 => chart::histogram(length, self.report.time_unit),
            _ => String::new(),
        }
    }

    fn kills(&self) -> String {
        self.bars("Time to kill", |it| {
            it.time_to_kill.iter().map(|(kind, it)| time(kind, it, self.report.time_unit)).collect()
        })
    }

    fn damage(&self) -> String {
        self.bars(&format!("Damage per {}", self.report.time_unit.name()), |figures| {
            let bars = figures.abilities.iter().map(|it| Bar {
                label: [it.team, it.ability].map(|name| name.unwrap_or("(none)")).join(" "),
                colour: self.colour(it.team),
                value: it.dps,
                range: None,
                shown: format!("{:.2}", it.dps),
            });
            bars.collect()
        })
    }
}

fn time(label: &str, spread: &Spread, unit: TimeUnit) -> Bar {
    let (range, shown) =
        (Some([spread.min, spread.max]), format!("{:.2} {}", spread.mean, chart::symbol(unit)));
    Bar { label: label.into(), colour: "neutral".into(), value: spread.mean, range, shown }
}
