//! A report as CSV: one figure to a row, so that any of them can be filtered or pivoted.

use std::io;

use quarrel_analysis::balance::{Figures, Rate, Report, Spread};

const HEADINGS: [&str; 7] = ["variant", "measure", "team", "subject", "value", "low", "high"];

/// A measure, its team and its subject; then a value and the ends of its range.
type Row<'a> = ([&'a str; 3], [String; 3]);

pub fn sheet(report: &Report) -> io::Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record(HEADINGS)?;
    for figures in report.all() {
        for (names, numbers) in rows(figures) {
            let names = std::iter::once(figures.label).chain(names).map(escape_formula);
            sheet.write_record(names.chain(numbers))?;
        }
    }
    sheet.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn escape_formula(text: &str) -> String {
    let runs =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if runs && !text.parse().is_ok_and(f64::is_finite) { "'" } else { "" })
}

fn rows<'a>(figures: &'a Figures) -> Vec<Row<'a>> {
    let plain = |value: &dyn ToString| [value.to_string(), String::new(), String::new()];
    let rate = |it: &Rate| [it.rate, it.low, it.high].map(|number| number.to_string());
    let spread = |it: &Spread| [it.mean, it.min, it.max].map(|number| number.to_string());
    let mut rows = vec![
        (["matches", "", ""], plain(&figures.matches)),
        (["draws", "", ""], plain(&figures.draws)),
        (["draw_rate", "", ""], rate(&figures.draw_rate)),
        (["timeouts", "", ""], plain(&figures.timeouts)),
        (["faults", "", ""], plain(&figures.faults)),
        (["length", "", ""], spread(&figures.length)),
    ];
    for (&team, wins) in &figures.wins {
        rows.push((["wins", team, ""], plain(wins)));
        rows.push((["win_rate", team, ""], rate(&figures.win_rates[team])));
        rows.extend(figures.changes.get(team).map(|change| (["change", team, ""], rate(change))));
    }
    for (&kind, kills) in &figures.time_to_kill {
        rows.push((["kills", "", kind], plain(&kills.count)));
        rows.push((["time_to_kill", "", kind], spread(kills)));
    }
    for it in &figures.abilities {
        let (team, ability) = (it.team.unwrap_or_default(), it.ability.unwrap_or_default());
        let all: [(_, &dyn ToString); 4] =
            [("uses", &it.uses), ("hits", &it.hits), ("damage", &it.damage), ("dps", &it.dps)];
        rows.extend(all.map(|(measure, value)| ([measure, team, ability], plain(value))));
    }
    rows.extend(figures.odd.iter().map(|odd| (["odd_seed", "", &*odd.why], plain(&odd.seed))));
    rows
}
