//! A generated game with a mod and a scenario, and the edits that a designer might make to them.

use quarrel_host::{Content, Error, Library, Limits, Loader, Order};

use super::grammar::Dice;

const UNITS: usize = 6;

/// Each definition's heading, and what follows it.
const DEFINITIONS: &[(&str, &str)] = &[
    ("rules", "<rules>"),
    ("phase.move", "<phase>"),
    ("phase.attack", "<phase>"),
    ("terrain.marsh", "symbol = '~'\n<terrain>"),
    ("stat.hp", "<health>"),
    ("stat.mana", "<pool>"),
    ("stat.gold", "<purse>"),
    ("stat.might", "<plain_stat>"),
    ("stat.pace", "<plain_stat>"),
    ("stat.spin", ""),
    ("stat.aim", ""),
    ("stat.eye", "<eye>"),
    ("stat.secret", "<secret>"),
    ("unit.t0", "<unit>"),
    ("unit.t1", "<unit>"),
    ("unit.t2", "extends = <'t0'|['t1', 't0']>\nstats.hp = <1..9>"),
    ("item.i0", "<item>"),
    ("item.i1", "<item>"),
    ("item.i2", "<trinket>"),
    ("style.y0", "<style>"),
    ("status.s0", "<status>"),
    ("status.s1", "<status>"),
    ("status.s2", "<status>"),
    ("ability.walk", "<walk>"),
    ("ability.a0", "<ability>"),
    ("ability.a1", "<ability>"),
    ("ability.a2", "<ability>"),
    ("ability.a3", "<ability>"),
    ("ability.a4", "<ability>"),
    ("ability.a5", "extends = 'a0'\neffects.third = <effect>"),
];
const SCRIPTED: &[(&str, &str)] = &[
    ("brain.watcher", "lua = 'main.watch'"),
    ("brain.captain", "lua = 'main.watch'\nteam = true\n?every = 2"),
    ("system.fate", "<system>"),
];

#[derive(Clone)]
pub struct Pack {
    definitions: Vec<String>,
    script: Option<String>,
    patches: String,
    scenario: String,
    /// The name that the status `s0` now has.
    renamed: Option<&'static str>,
}

impl Pack {
    pub fn new(dice: &mut Dice) -> Self {
        let scripted = dice.flavours.contains(&"lua");
        let count = DEFINITIONS.len() + if scripted { SCRIPTED.len() } else { 0 };
        Self {
            definitions: (0..count).map(|index| definition(index, dice)).collect(),
            script: scripted.then(|| dice.expand("<script>")),
            patches: String::new(),
            scenario: scenario(dice),
            renamed: None,
        }
    }

    pub fn with_scenario(&self, scenario: String) -> Self {
        Self { scenario, ..self.clone() }
    }

    /// Some edits leave it broken, or unfit for the match in progress.
    pub fn edited(&self, dice: &mut Dice) -> Self {
        let mut pack = self.clone();
        for _ in 0..=dice.below(6) {
            let index = dice.below(pack.definitions.len());
            match dice.below(40) {
                0 => pack.definitions[index].clear(),
                1 => pack.definitions[index] += "= oops",
                2 => pack.scenario = scenario(dice),
                3..6 => pack.renamed = Some("hexed"),
                6..10 => pack.patches = dice.expand("[[patch]]\n<patch>"),
                10..14 => pack.script = pack.script.map(|_| dice.expand("<script>")),
                _ => pack.definitions[index] = definition(index, dice),
            }
        }
        pack
    }

    pub fn metric(&self) -> &'static str {
        let is_set = |metric: &&str| self.definitions[0].contains(metric);
        ["manhattan", "euclidean"].into_iter().find(is_set).unwrap_or("chebyshev")
    }

    pub fn files(&self) -> [Vec<(&'static str, String)>; 2] {
        let renamed = self.renamed.map(|new| format!("renamed.status.s0 = '{new}'"));
        let rename = |text: &str| text.replace("s0", self.renamed.unwrap_or("s0"));
        let mut game = vec![
            ("pack.toml", "name = 'game'\nversion = '1.0.0'".into()),
            ("renamed.toml", renamed.unwrap_or_default()),
            ("rules.toml", rename(&self.definitions.join("\n"))),
            ("scenarios/it.toml", self.scenario.clone()),
        ];
        game.extend(self.script.as_deref().map(|script| ("scripts/main.lua", rename(script))));
        let manifest = "name = 'mod'\nversion = '1.0.0'\ndepends.game = '1'".to_owned();
        [game, vec![("pack.toml", manifest), ("patches.toml", rename(&self.patches))]]
    }

    pub fn load(&self) -> Result<Content, Error> {
        self.loader().load("game/it")
    }

    pub fn loader(&self) -> Loader {
        let mut library = Library::default();
        self.files().into_iter().for_each(|files| library.add_pack(files));
        Loader::new(library).with_limits(limits()).with_packs(["mod"])
    }
}

/// Limits that a short match can reach.
pub fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.units, limits.projectiles, limits.nesting) = (16, 12, 16);
    (limits.effects_per_order, limits.effects_per_tick) = (40, 150);
    (limits.script_steps, limits.script_steps_per_tick) = (4000, 30_000);
    limits.state_bytes = 4000;
    limits
}

pub fn order(dice: &mut Dice) -> Order {
    dice.expand("<order>").parse::<toml::Value>().unwrap().try_into().unwrap()
}

fn definition(index: usize, dice: &mut Dice) -> String {
    let (heading, body) = DEFINITIONS.iter().chain(SCRIPTED).nth(index).unwrap();
    format!("[{heading}]\n{}\n", dice.expand(body))
}

fn scenario(dice: &mut Dice) -> String {
    let (width, height) = (4 + dice.below(5), 3 + dice.below(4));
    let mut cells: Vec<_> = (0..width * height).map(|_| dice.expand("<cell>")).collect();
    let mut free: Vec<_> = (0..cells.len()).collect();
    let mut take = |dice: &mut Dice| {
        let cell = free.swap_remove(dice.below(free.len()));
        cells[cell] = ".".into();
        (cell % width, cell / width)
    };
    let on_plane = dice.flavours.contains(&"plane");
    let mut parts = String::new();
    for number in 0..UNITS {
        let (x, y) = take(dice);
        let at = match on_plane {
            true => format!("[{x}.5, {y}.5], heading = <0..359>"),
            false => format!("[{x}, {y}]"),
        };
        let team = if dice.one_in(12) { "" } else { "team = '<team>', " };
        parts += &dice.expand(&format!("{{ name = 'u{number}', {team}at = {at}, <outfit> }},\n"));
    }
    parts += "]\n";
    if on_plane {
        let [(x, y), (u, v)] = [take(dice), take(dice)];
        parts += &format!(
            "obstacle = [{{ type = 'circle', at = [{x}.5, {y}.5], radius = 0.45 }},\n\
             {{ type = 'polygon', corners = [[{u}, {v}], [{u}.9, {v}.2], [{u}.3, {v}.9]] }}]\n"
        );
    }
    let rows: Vec<_> = cells.chunks(width).map(<[_]>::concat).collect();
    let pacts = dice.expand("<pacts>");
    format!(
        "{pacts}\nticks = {}\nmap = '''\n{}'''\nunit = [\n{parts}",
        8 + dice.below(20),
        rows.join("\n")
    )
}
