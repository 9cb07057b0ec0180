//! A scenario that is the same from both ends is even, under any rules and whichever side is listed first.

use quarrel_host::{Content, Match, Options, UnitView};

use super::grammar::Dice;
use super::pack::Pack;
use super::seeds_or;

const WIDTH: usize = 7;
const HEIGHT: usize = 7;
const MATCHES: u64 = 40;
/// How many standard deviations from even a lead may be. By chance, one in 37,000 is further.
const INTERVAL: f64 = 4.2;

type Cell = (usize, usize);

/// What turns one side's half of the map into the other's.
#[derive(Clone, Copy, Debug)]
enum Mirror {
    EastWest,
    NorthSouth,
    HalfTurn,
}

struct Layout {
    space: &'static str,
    mirror: Mirror,
}

impl Layout {
    /// Odd rows of hexes are shifted right, so a wall in their last cell makes the map symmetric.
    fn width_of(&self, row: usize) -> usize {
        WIDTH - usize::from(self.space == "hex" && row % 2 == 1)
    }

    fn opposite(&self, (x, y): Cell) -> Cell {
        let (across, down) = (self.width_of(y) - 1 - x, HEIGHT - 1 - y);
        match self.mirror {
            Mirror::EastWest => (across, y),
            Mirror::NorthSouth => (x, down),
            Mirror::HalfTurn => (across, down),
        }
    }

    fn written(&self, (x, y): Cell) -> String {
        if self.space == "plane" { format!("[{x}.5, {y}.5]") } else { format!("[{x}, {y}]") }
    }

    /// A unit's place from the middle of the map, as its own side sees it.
    fn as_seen(&self, unit: &UnitView) -> [f64; 2] {
        let [x, y] = unit.at.map(|along| along - if self.space == "plane" { 3.5 } else { 3.0 });
        let x = x + if self.space == "hex" { unit.at[1] % 2.0 / 2.0 } else { 0.0 };
        match self.mirror {
            _ if unit.team.as_deref() == Some("red") => [x, y],
            Mirror::EastWest => [-x, y],
            Mirror::NorthSouth => [x, -y],
            Mirror::HalfTurn => [-x, -y],
        }
    }

    /// With red listed first, and with blue.
    fn scenarios(&self, dice: &mut Dice) -> [String; 2] {
        let cells = (0..HEIGHT).flat_map(|y| (0..self.width_of(y)).map(move |x| (x, y)));
        let mut half = Vec::from_iter(cells.filter(|&cell| cell <= self.opposite(cell)));
        let mut rows = vec![vec!["#".to_owned(); WIDTH]; HEIGHT];
        let mut lay = |cell: Cell, terrain: String| {
            for (x, y) in [cell, self.opposite(cell)] {
                rows[y][x] = terrain.clone();
            }
        };
        half.iter().for_each(|&cell| lay(cell, dice.expand("<cell>")));
        half.retain(|&cell| cell != self.opposite(cell));
        let (mut units, mut orders) =
            ([String::new(), String::new()], [String::new(), String::new()]);
        let count = 1 + dice.below(3);
        for number in 0..count {
            let (cell, outfit) =
                (half.swap_remove(dice.below(half.len())), dice.expand("<outfit>"));
            lay(cell, ".".into());
            let heading = dice.below(360);
            for (side, team, at, heading) in
                [(0, "red", cell, heading), (1, "blue", self.opposite(cell), heading + 180)]
            {
                let heading = if self.space == "plane" {
                    format!(", heading = {}", heading % 360)
                } else {
                    String::new()
                };
                units[side] += &format!(
                    "{{ name = '{team}{number}', team = '{team}', at = {}{heading}, {outfit} }},\n",
                    self.written(at)
                );
            }
        }
        for _ in 0..12 {
            let start = dice.expand(&format!(
                "tick = <1..8>, use = '<ability_name>', repeat = <true|false>, unit = 'OWN<0..{}>'",
                count - 1
            ));
            let (place, foe) = (half[dice.below(half.len())], dice.below(2 * count));
            for (side, own, other, place) in
                [(0, "red", "blue", place), (1, "blue", "red", self.opposite(place))]
            {
                let target =
                    if foe < count { format!("'{other}{foe}'") } else { self.written(place) };
                orders[side] +=
                    &format!("{{ {}, target = {target} }},\n", start.replace("OWN", own));
            }
        }
        let map = Vec::from_iter(rows.iter().map(|row| row.concat())).join("\n");
        [(0, 1), (1, 0)].map(|(first, second)| {
            format!(
                "ticks = 10\nmap = '''\n{map}'''\nunit = [{}{}]\norder = [{}{}]",
                units[first], units[second], orders[first], orders[second]
            )
        })
    }

    /// For the result, hp, and each axis: in how many matches red is ahead, and blue.
    fn leads(&self, content: &Content) -> [[f64; 2]; 4] {
        let mut leads = [[0.0; 2]; 4];
        for seed in 0..MATCHES {
            let mut game = Match::new(content, Options::default().with_seed(seed)).unwrap();
            game.subscribe([]);
            while !game.is_over() {
                game.step();
            }
            let mut scores = [[0.0; 2]; 4];
            for (side, team) in ["red", "blue"].into_iter().enumerate() {
                scores[0][side] = f64::from(game.winner() == Some(team));
                for unit in
                    game.view().units.iter().filter(|unit| unit.team.as_deref() == Some(team))
                {
                    let [x, y] = self.as_seen(unit);
                    (1..)
                        .zip([unit.stats["hp"], x, y])
                        .for_each(|(measure, value)| scores[measure][side] += value);
                }
            }
            for (lead, [red, blue]) in leads.iter_mut().zip(scores) {
                // The plane rounds to a tenth of a millimetre.
                lead[usize::from(blue > red)] += f64::from((red - blue).abs() > 0.01);
            }
        }
        leads
    }
}

#[test]
fn a_mirrored_scenario_is_even_whichever_side_is_listed_first() {
    let (mut uneven, mut decided) = (Vec::new(), 0.0);
    for seed in seeds_or(0..24) {
        let mut dice = Dice::new(seed);
        let space = ["square", "hex", "plane"][dice.below(3)];
        let mirror = [Mirror::EastWest, Mirror::NorthSouth, Mirror::HalfTurn][dice.below(3)];
        // A body that turns has a hand, which only a half turn keeps.
        let layout =
            Layout { space, mirror: if space == "plane" { Mirror::HalfTurn } else { mirror } };
        dice.flavours = vec!["mirrored", space, if seed % 2 == 0 { "toml" } else { "ground" }];
        let mut attempts = std::iter::repeat_with(|| {
            let pack = Pack::new(&mut dice);
            layout
                .scenarios(&mut dice)
                .map(|it| pack.with_scenario(it))
                .map(|pack| Some((pack.load().ok()?, pack)))
        });
        let listings = attempts
            .by_ref()
            .take(100)
            .find(|both| both.iter().all(Option::is_some))
            .expect("a pack that loads");
        for (content, pack) in listings.into_iter().flatten() {
            let leads = layout.leads(&content);
            decided += leads[1][0] + leads[1][1];
            if leads.iter().any(|[red, blue]| (red - blue).abs() > INTERVAL * (red + blue).sqrt()) {
                pack.files()
                    .iter()
                    .flatten()
                    .for_each(|(path, text)| println!("--- {path}\n{text}"));
                uneven.push(format!("seed {seed}, {space}, {:?}: {leads:?}", layout.mirror));
            }
        }
    }
    assert!(uneven.is_empty(), "{uneven:#?}");
    assert!(decided > 0.0, "every match was a draw");
}
