//! Checks path lengths against a folder of MovingAI benchmarks, each a `.map` with its `.map.scen`.
//!
//! `cargo run -p quarrel-space --example movingai -- FOLDER` exits 1 on a mismatch or a bad file.

use std::f64::consts::SQRT_2;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use quarrel_space::{Coin, Costs, Diagonals, Grid, Layer, Point, Terrain, Topology, Walker};

/// The files give lengths to six significant digits.
const TOLERANCE: f64 = 1e-5;
const MAX_SIDE: usize = 4096;

fn main() -> ExitCode {
    let Some(folder) = std::env::args_os().nth(1) else {
        eprintln!("usage: movingai FOLDER");
        return ExitCode::from(2);
    };
    match check_folder(Path::new(&folder)) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

/// Prints a summary and returns the number of mismatches.
fn check_folder(folder: &Path) -> Result<usize, String> {
    let mut files: Vec<PathBuf> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(|error| format!("{}: {error}", folder.display()))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "scen"));
    files.sort();
    let (mut checked, mut mismatches) = (0, 0);
    for file in &files {
        let grid = read_map(&file.with_extension(""))?;
        for (place, line) in read_lines(file)?.iter().skip(1) {
            let (from, to, expected) = parse_query(line)
                .ok_or_else(|| format!("{place}: expected two cells and a length at the end"))?;
            let found = length(&grid, from, to);
            checked += 1;
            if !found.is_some_and(|found| (found - expected).abs() <= TOLERANCE * expected) {
                let found = found.map_or("no path".into(), |found| found.to_string());
                eprintln!("{place}: from {from} to {to}, expected {expected} and found {found}");
                mismatches += 1;
            }
        }
    }
    if checked == 0 {
        return Err(format!("{}: no .map.scen file with a query", folder.display()));
    }
    println!("{} maps, {checked} paths, {mismatches} mismatches", files.len());
    Ok(mismatches)
}

/// The lines that are not blank, each after its `file:line`.
fn read_lines(file: &Path) -> Result<Vec<(String, String)>, String> {
    let text = fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    Ok(lines.map(|(number, line)| (format!("{}:{number}", file.display()), line.into())).collect())
}

fn read_map(file: &Path) -> Result<Grid, String> {
    let lines = read_lines(file)?;
    let rows: Vec<_> = lines.iter().skip_while(|(_, line)| line != "map").skip(1).collect();
    let width = rows.first().map_or(0, |(_, row)| row.len());
    if width == 0 || width.max(rows.len()) > MAX_SIDE {
        let file = file.display();
        return Err(format!("{file}: expected `map`, then 1 to {MAX_SIDE} rows and columns"));
    }
    if let Some((place, _)) = rows.iter().find(|(_, row)| row.len() != width) {
        return Err(format!("{place}: expected {width} cells, as in the first row"));
    }
    let symbols = rows.iter().flat_map(|(_, row)| row.bytes());
    let tiles = symbols.map(|symbol| u8::from(!b".GS".contains(&symbol))).collect();
    let open = Terrain {
        blocks_layers: 0,
        blocks_shots: false,
        blocks_sight: false,
        cost: Costs::even(1),
        height: 0,
    };
    let kinds = vec![open, Terrain { blocks_layers: 1, ..open }];
    Ok(Grid::new(Topology::Square, width as u32, rows.len() as u32, tiles, kinds, false))
}

fn parse_query(line: &str) -> Option<(Point, Point, f64)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let [.., from_x, from_y, to_x, to_y, length] = fields[..] else { return None };
    let point = |x: &str, y: &str| Some(Point::new(x.parse().ok()?, y.parse().ok()?));
    Some((point(from_x, from_y)?, point(to_x, to_y)?, length.parse().ok()?))
}

fn length(grid: &Grid, from: Point, to: Point) -> Option<f64> {
    let mut budget = u64::MAX;
    let path = Walker::new(grid, Layer(0), Diagonals::RootTwo, Coin::default()).path(
        from,
        to,
        |_| false,
        &mut budget,
    )?;
    let steps = std::iter::once(&from).chain(&path).zip(&path);
    Some(steps.map(|(a, b)| if a.x != b.x && a.y != b.y { SQRT_2 } else { 1.0 }).sum())
}
