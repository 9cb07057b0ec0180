//! The map, drawn as text.

use std::collections::BTreeMap;

use quarrel_host::{Match, UnitView, internal};

/// Larger maps would only scroll by.
const WIDEST: usize = 60;
const TALLEST: usize = 60;

/// The map with what is on it, or `None` if it is too large to read. A unit is its team's mark and
/// its type's icon, a shot is `*`, and ground under an area is `!`.
pub fn draw(game: &Match) -> Option<String> {
    draw_with(game, usize::MAX, |text, _| text.into())
}

/// As [`draw`], but cut to `columns`. `paint` gets each cell's text and the team that it shows.
pub fn draw_with(
    game: &Match,
    columns: usize,
    paint: impl Fn(&str, Option<&str>) -> String,
) -> Option<String> {
    let (mut map, view) = (game.map(), game.view());
    for changed in &view.terrain {
        if let Some(obstacle) = changed.obstacle.and_then(|it| map.obstacles.get_mut(it)) {
            obstacle.terrain.clone_from(&changed.terrain);
        }
    }
    let (rows, side) = super::raster::rows(&map, |terrain| symbol(game, terrain));
    let width = rows.first().map_or(0, |row| row.chars().count());
    if width > WIDEST || rows.len() > TALLEST {
        return None;
    }
    let marks = team_marks(game);
    // A cell is named by its centre, and a place on the plane by its distance from the edge.
    let on_plane = map.space == "plane";
    let cell =
        |at: &[f64; 2]| at.map(|n| if on_plane { (n / side).floor() } else { n.round() } as i64);
    let mut things = BTreeMap::new();
    things.extend(
        view.terrain.iter().map(|it| (cell(&it.at), ([' ', symbol(game, &it.terrain)], None))),
    );
    things.extend(
        view.areas.iter().flat_map(|area| &area.cells).map(|at| (cell(at), ([' ', '!'], None))),
    );
    things.extend(
        view.projectiles.iter().map(|shot| (cell(&shot.at), ([' ', '*'], shot.team.as_deref()))),
    );
    // Units with a team are drawn over the pickups that they stand on.
    let (sided, neutral): (Vec<_>, Vec<_>) =
        view.units.iter().partition(|unit| unit.team.is_some());
    for unit in neutral.into_iter().chain(sided) {
        let mark = unit.team.as_deref().map_or(' ', |team| marks[team]);
        things.insert(cell(&unit.at), ([mark, icon(game, unit)], unit.team.as_deref()));
    }
    let hex = map.space == "hex";
    let margin = if hex { 6 } else { 4 };
    let room = columns.saturating_sub(margin);
    // A map that is too wide for its gaps is drawn without them.
    let gap = if hex {
        "  "
    } else if on_plane {
        ""
    } else {
        " "
    };
    let gap = if width * (2 + gap.len()) > room { "" } else { gap };
    let (width, shift) = (width.min(room / (2 + gap.len())), " ".repeat(1 + gap.len() / 2));
    let header: String = match on_plane {
        true => (0..width).step_by(4).map(|x| format!(" {:<7}", x as f64 * side)).collect(),
        false => (0..width).map(|x| format!("{x:>2}{gap}")).collect(),
    };
    let mut lines = vec![format!("    {header}")];
    for (y, row) in (0..).zip(&rows) {
        let mut line =
            format!("{:>3} {}", y as f64 * side, if hex && y % 2 == 1 { &shift } else { "" });
        for (x, symbol) in (0..).zip(row.chars().take(width)) {
            let (signs, team) = things.get(&[x, y]).copied().unwrap_or(([' ', symbol], None));
            line.push_str(&paint(&String::from_iter(signs), team));
            line.push_str(gap);
        }
        lines.push(line);
    }
    Some(lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n"))
}

/// What the marks, icons and symbols stand for.
pub fn legend(game: &Match) -> String {
    let list = |entries: Vec<(char, String)>| {
        entries.iter().map(|(sign, name)| format!("{sign} {name}")).collect::<Vec<_>>().join("   ")
    };
    let (view, marks) = (game.view(), team_marks(game));
    let types: BTreeMap<_, _> =
        view.units.iter().map(|unit| (unit.kind.clone(), icon(game, unit))).collect();
    let quarrel_host::Map { mut legend, obstacles, .. } = game.map();
    let terrains =
        std::collections::BTreeSet::from_iter(obstacles.into_iter().map(|it| it.terrain));
    legend.extend(terrains.into_iter().map(|terrain| (symbol(game, &terrain), terrain)));
    legend.extend(view.terrain.iter().map(|it| (symbol(game, &it.terrain), it.terrain.clone())));
    format!(
        "teams    {}\nunits    {}\nterrain  {}",
        list(game.teams().into_iter().map(|team| (marks[team], team.into())).collect()),
        list(types.into_iter().map(|(name, icon)| (icon, name)).collect()),
        list(legend.into_iter().collect()),
    )
}

fn symbol(game: &Match, terrain: &str) -> char {
    let written = game.content().definition("terrain", terrain);
    written.and_then(|it| it["symbol"].as_str()?.chars().next()).unwrap_or('?')
}

/// For each team, the first letter of its name that no earlier team has, or else a digit.
fn team_marks(game: &Match) -> BTreeMap<&str, char> {
    let mut marks = BTreeMap::new();
    for team in game.teams() {
        let mut letters = team
            .chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .chain('1'..='9');
        let mark = letters.find(|letter| marks.values().all(|taken| taken != letter));
        marks.insert(team, mark.unwrap_or('?'));
    }
    marks
}

fn icon(game: &Match, unit: &UnitView) -> char {
    let own = internal::unit_icon(game.content(), &unit.kind);
    let initial = || unit.kind.rsplit(':').next()?.chars().next()?.to_uppercase().next();
    own.and_then(|icon| icon.chars().next()).or_else(initial).unwrap_or('?')
}
