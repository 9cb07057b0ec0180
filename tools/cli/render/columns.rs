//! Rows of text, lined up for a terminal.

use crate::outcome::printable;

/// Indents the rows and pads their columns. The first `words` are flush left, and the rest, which
/// hold numbers, flush right.
pub fn columns(rows: &[Vec<String>], words: usize) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0)
    };
    // One long cell is left to overflow, rather than pushing every row aside.
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(|n| width(n).min(80)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            let cell = printable(cell).replace(['\n', '\t'], " ");
            if column < words { format!("  {cell:width$}") } else { format!("  {cell:>width$}") }
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
