//! Charts as inline SVG, which need no script. `page.css` colours them.

use html_escape::encode_text as text;
use quarrel_analysis::balance::{Rate, Spread, TimeUnit};

use super::tables::percent;

const WIDTH: f64 = 900.0;
/// The room for labels beside bars, and the characters that fit in it.
const LABELS: (f64, usize) = (290.0, 40);
const ROW: f64 = 24.0;
/// The edges of a plot that has two axes: left, right, top and bottom.
const PLOT: [f64; 4] = [56.0, WIDTH - 24.0, 12.0, 232.0];
const BINS: usize = 30;

/// One bar, with a whisker over its range.
pub struct Bar {
    pub label: String,
    /// The class that colours it.
    pub colour: String,
    pub value: f64,
    pub range: Option<[f64; 2]>,
    /// Its value, as written at the end of its row.
    pub shown: String,
}

fn svg(name: &str, height: f64, body: &str) -> String {
    format!("<svg role='img' aria-label='{name}' viewBox='0 0 {WIDTH} {height}'>{body}</svg>\n")
}

fn label([x, y]: [f64; 2], anchor: &str, words: &str) -> String {
    format!("<text x='{x:.1}' y='{y:.1}' text-anchor='{anchor}'>{}</text>", text(words))
}

fn line(class: &str, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) -> String {
    format!("<path class='{class}' d='M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}'/>")
}

fn rectangle(class: &str, [x, y]: [f64; 2], [width, height]: [f64; 2], tip: &str) -> String {
    let size = format!("x='{x:.1}' y='{y:.1}' width='{width:.1}' height='{height:.1}'");
    format!("<rect class='{class}' {size}><title>{}</title></rect>", text(tip))
}

/// Where `value` lies between two places, as it does between two numbers.
fn place(value: f64, [low, high]: [f64; 2], [from, to]: [f64; 2]) -> f64 {
    from + (to - from) * if high > low { (value - low) / (high - low) } else { 0.5 }
}

pub fn bars(name: &str, bars: &[Bar]) -> String {
    let most =
        bars.iter().map(|bar| bar.range.map_or(bar.value, |[_, high]| high)).fold(1e-6, f64::max);
    let x = |value| place(value, [0.0, most], [LABELS.0, WIDTH - 90.0]);
    let mut body = String::new();
    for (row, bar) in bars.iter().enumerate() {
        let middle = ROW * (row as f64 + 0.5);
        let cut = bar.label.chars().count().saturating_sub(LABELS.1);
        let kept: String = bar.label.chars().skip(cut).collect();
        body += &label(
            [LABELS.0 - 8.0, middle],
            "end",
            &if cut > 0 { format!("…{kept}") } else { kept },
        );
        body += &rectangle(
            &bar.colour,
            [x(0.0), middle - 8.0],
            [x(bar.value) - x(0.0), 16.0],
            &bar.label,
        );
        let [low, high] = bar.range.unwrap_or([bar.value; 2]).map(x);
        body += &line("whisker", [low, middle], [high, middle]);
        body += &label([WIDTH - 2.0, middle], "end", &bar.shown);
    }
    let height = ROW * bars.len() as f64;
    svg(name, height, &(body + &line("rule", [x(0.0), 0.0], [x(0.0), height])))
}

/// Rules up to a share of `most`, and numbers along the foot, each at its place.
fn axes(most: f64, marks: impl Iterator<Item = (f64, f64)>, title: &str) -> String {
    let [left, right, top, bottom] = PLOT;
    let rules = (0..=4).map(|step| {
        let (share, y) = (f64::from(step) / 4.0, place(step.into(), [0.0, 4.0], [bottom, top]));
        line("rule", [left, y], [right, y]) + &label([left - 8.0, y], "end", &percent(most * share))
    });
    let marks = marks.map(|(value, x)| label([x, bottom + 14.0], "middle", &value.to_string()));
    rules.chain(marks).collect::<String>()
        + &label([left.midpoint(right), bottom + 36.0], "middle", title)
}

/// Rates against the value of a sweep: for each colour, a line within the band of its interval.
pub fn curves(title: &str, series: &[(String, Vec<(f64, Rate)>)]) -> String {
    let [left, right, top, bottom] = PLOT;
    let values: Vec<_> =
        series.iter().take(1).flat_map(|(_, all)| all).map(|(value, _)| *value).collect();
    let ends = [values.first(), values.last()].map(|end| end.copied().unwrap_or(0.0));
    let x = |value| place(value, ends, [left, right]);
    let point =
        |value, rate| format!("{:.1},{:.1} ", x(value), place(rate, [0.0, 1.0], [bottom, top]));
    let marks =
        values.iter().step_by(values.len().div_ceil(12).max(1)).map(|&value| (value, x(value)));
    let mut body = axes(1.0, marks, title);
    for (colour, rates) in series {
        let above = rates.iter().map(|(value, it)| point(*value, it.high));
        let band: String =
            above.chain(rates.iter().rev().map(|(value, it)| point(*value, it.low))).collect();
        let curve: String = rates.iter().map(|(value, it)| point(*value, it.rate)).collect();
        body += &format!("<polygon class='band {colour}' points='{band}'/>");
        body += &format!("<polyline class='curve {colour}' points='{curve}'/>");
    }
    svg("Win rates over the sweep", bottom + 48.0, &body)
}

/// What follows a length of time.
pub fn symbol(unit: TimeUnit) -> &'static str {
    if unit == TimeUnit::Rounds { "rounds" } else { "s" }
}

/// The share of matches of each length.
pub fn histogram(spread: &Spread, unit: TimeUnit) -> String {
    let ([left, right, top, bottom], ends) = (PLOT, [spread.min, spread.max]);
    // Lengths are whole ticks, and bins narrower than their gaps would look like a comb.
    let gap = spread.counts.windows(2).map(|pair| pair[1].0 - pair[0].0).fold(f64::MAX, f64::min);
    let width = gap * ((ends[1] - ends[0] + gap) / gap / BINS as f64).ceil().max(1.0);
    let bin = |seconds: f64| (((seconds - ends[0]) / width + 1e-6) as usize).min(BINS);
    let mut shares = vec![0.0; bin(ends[1]) + 1];
    for &(seconds, count) in &spread.counts {
        shares[bin(seconds.min(ends[1]))] += count as f64 / spread.count as f64;
    }
    let most = (shares.iter().copied().fold(0.0, f64::max) * 25.0).ceil() / 25.0;
    let x = |bin: usize| place(bin as f64, [0.0, shares.len() as f64], [left, right]);
    let start = |bin: usize| ((ends[0] + width * bin as f64) * 100.0).round() / 100.0;
    let marks =
        (0..shares.len()).step_by(shares.len().div_ceil(10)).map(|bin| (start(bin), x(bin)));
    let mut body = axes(most, marks, &format!("{}s", unit.name()));
    for (bin, &share) in shares.iter().enumerate() {
        let y = place(share, [0.0, most], [bottom, top]);
        let tip = format!("{} from {} {}", percent(share), start(bin), symbol(unit));
        body += &rectangle("neutral", [x(bin), y], [x(1) - x(0) - 2.0, bottom - y], &tip);
    }
    svg("The lengths of matches", bottom + 48.0, &body)
}
