use super::*;

const CONTENT: &str = "stat.power = {}
ability.zap = {}
style.calm = {}
unit.man.slots = ['hand', 'arm']
unit.coin.solid = false
item.sword = { slot = 'hand', styles.guard = 'calm' }
item.pike = { slot = 'hand', excludes = ['arm'] }
item.shield.slot = 'arm'
item.bread = {}
";

pub fn drawn(packs: &Packs) -> Vec<String> {
    let loaded = packs.load();
    let ground = &loaded.scenario.as_ref().unwrap().ground;
    let symbol = |&tile: &u8| loaded.rules[ground.palette[usize::from(tile)]].symbol;
    ground.tiles.chunks(ground.width as usize).map(|row| row.iter().map(symbol).collect()).collect()
}

#[test]
fn a_map_is_rows_a_file_or_a_size() {
    let map = |map: &str| {
        game("").file("maps/yard.txt", "\u{feff}.#\r\n#.\r\n\r\n").scenario(&format!("map = {map}"))
    };
    assert_eq!(drawn(&map("'..#'")), ["..#"]);
    assert_eq!(drawn(&map("'''\r\n\r\n  .#  \r\n  #.\r\n\r\n  '''")), [".#", "#."]);
    assert_eq!(drawn(&map("'yard'")), [".#", "#."]);
    assert_eq!(drawn(&map("{ size = [3, 3], border = 'wall' }")), ["###", "#.#", "###"]);
    map("'yrad'").fails(&[":1:|no map|`yard`"]);
    map("'''\n..\n.\n'''").fails(&[":3:|1 cells"]);
    map("'''\n\n..\n.?\n'''").fails(&[":4:|symbol `?`"]);
    map("''").fails(&["empty"]);
    let mut wide = map("{ size = [4097, 1] }");
    wide.fails(&["limit is 4096"]);
    wide.limits.map_side = 5000;
    wide.fails(&["limit is 4096"]);
    map(&format!("'{}'", ".".repeat(4097))).fails(&["limit is 4096"]);
    map("'yard'").file("maps/yard.txt", "..\n?.").fails(&["game/maps/yard.txt:2:"]);
}

#[test]
fn a_packs_terrain_takes_a_built_in_symbol() {
    let loaded = game("terrain.grass.symbol = '.'").scenario("map = '.'").load();
    assert_eq!(&**loaded.rules.name(loaded.scenario.unwrap().ground.palette[0]), "grass");
}

#[test]
fn a_bad_unit_is_an_error_on_its_line() {
    let with = |unit: &str| {
        let first = "{ name = 'a', type = 'man', at = [0, 0] }";
        game(CONTENT).scenario(&format!("map = '..#'\nunit = [{first},\n{{ {unit} }}]"))
    };
    for (unit, expected) in [
        ("name = 'a', type = 'man', at = [1, 0]", "two units"),
        ("name = 'b#1', type = 'man', at = [1, 0]", "`#`"),
        ("name = 'b', type = 'man', at = [3, 0]", "off the map"),
        ("name = 'b', type = 'man', at = [0, -1]", "off the map"),
        ("name = 'b', type = 'man', at = [2, 0]", "`wall`"),
        ("name = 'b', type = 'man', at = [0, 0]", "another solid"),
        ("name = 'b', type = 'mann', at = [1, 0]", "`man`"),
        ("name = 'b', type = 'coin', at = [1, 0], equip = ['sword']", "no slot `hand`"),
        ("name = 'b', type = 'man', at = [1, 0], equip = ['bread']", "only be carried"),
        ("name = 'b', type = 'man', at = [1, 0], equip = ['sword', 'pike']", "both fill"),
        ("name = 'b', type = 'man', at = [1, 0], equip = ['pike', 'shield']", "exclude"),
        ("name = 'b', type = 'man', at = [1, 0], equip = ['shield', 'pike']", "exclude"),
        ("name = 'b', type = 'man', at = [1, 0], style = 'guard'", "not offered"),
        ("name = 'b', type = 'man', at = [1, 0], pools.power = 1", "not a pool"),
    ] {
        with(unit).fails(&[&format!("s.toml:3:|{expected}")]);
    }
    for unit in [
        "name = 'b', type = 'coin', at = [0, 0]",
        "name = 'b', type = 'man', at = [1, 0], equip = ['sword', 'shield'], style = 'guard', pools.hp = 1",
    ] {
        assert_eq!(with(unit).load().scenario.unwrap().units.len(), 2);
    }
}

#[test]
fn bad_blocks_orders_and_expectations_are_errors_on_their_line() {
    let with = |line: &str| {
        let start = "map.size = [4, 4]\nunit = [{ name = 'ash', type = 'man', at = [0, 0] }]";
        let block = "[[block]]\ntype = 'man'\nteams = ['red']\nat = [1, 0]\nsize = [2, 1]";
        game(CONTENT).scenario(&format!(
            "{start}\n{line}\n{}",
            if line.starts_with("block") { "" } else { block }
        ))
    };
    let order = |fields: &str| format!("order = [{{ use = 'zap', {fields} }}]");
    let block = |fields: &str| format!("block = [{{ type = 'man', teams = ['red'], {fields} }}]");
    for (line, expected) in [
        (order("tick = 1, unit = 'ahs'"), "`ash`"),
        (order("tick = 1, unit = 'ash', target = 'bob'"), "no unit is named `bob`"),
        (order("tick = 1, unit = 'man#1'"), "no unit"),
        (order("tick = 1, unit = 'man#4'"), "no unit"),
        (order("tick = 1, unit = 'mn#3'"), "`man#3`"),
        (order("tick = 0, unit = 'ash'"), "1 or more"),
        (order("tick = 1, unit = 'ash', target = [1, 1], dir = 'N'"), "at most one"),
        (order("tick = 1, unit = 'ash', path = [[-2147483648, 0]]"), "within 1000000"),
        (block("at = [0, 0], size = [2, 2]"), "another solid"),
        (block("at = [1, 1], size = [4, 1]"), "off the map"),
        (block("at = [1, 1], size = [4294967295, 4294967295]"), "limit of 1000000"),
        (block("at = [1, 1], size = [0, 4294967295]"), "at least one unit"),
        ("expect = [{}]".into(), "empty"),
        ("expect = [{ event = 'used', count = 1.5 }]".into(), "`count`"),
        ("sed = 1".into(), "`seed`"),
    ] {
        with(&line).fails(&[&format!("s.toml:3:|{expected}")]);
    }
    assert_eq!(
        with(&order("tick = 1, unit = 'man#2', target = 'man#3'"))
            .load()
            .scenario
            .unwrap()
            .orders
            .len(),
        1
    );
    let origins =
        &with("expect = [{ event = 'used' }]").load().scenario.unwrap().expectation_origins;
    assert_eq!((&*origins[0].file, origins[0].line), ("game/scenarios/s.toml", 3));
}

#[test]
fn a_scenario_defines_and_patches_last_and_prefers_its_own_pack() {
    let scenario = "map = '..'\nunit = [{ name = 'a', type = 'man', at = [0, 0] }, { name = 'b', type = 'big', at = [1, 0] }]
        define.unit.big.extends = 'game:man'\npatch = [{ target = 'unit.game:man', mul.stats.hp = 3 }]";
    let patch = "unit.man = {}\npatch = [{ target = 'unit.game:man', add.stats.hp = 1 }]";
    let loaded = game(CONTENT).pack("mod", ON_GAME, patch).scenario(scenario).load();
    assert_eq!(value(&loaded, "unit.scenario:big.stats.hp"), (1 + 1) * 3);
    assert_eq!(&**loaded.rules.name(loaded.scenario.unwrap().units[0].outfit.kind), "mod:man");
}

#[test]
fn a_pack_patches_a_scenario_and_its_map() {
    let units = "unit = [{ name = 'a', type = 'man', at = [0, 0] }, { name = 'b', type = 'man', at = [1, 0] }]";
    let patch = "[[patch]]\ntarget = 'scenario.s*'\nset = { map = 'wide', unit.a.at = [2, 0] }\nremove = ['unit.b']
        append.unit.a.equip = ['sword']";
    let base = game(CONTENT).scenario(&format!("map = '..'\n{units}"));
    let mut packs = base.clone().pack("mod", ON_GAME, patch).file("maps/wide.txt", "...");
    let scenario = packs.load().scenario.unwrap();
    let [unit] = &scenario.units[..] else { panic!("b should be gone") };
    assert_eq!((scenario.ground.width, unit.at.0[0].floor(), unit.outfit.equip.len()), (3, 2, 1));
    packs.scenario = None;
    assert!(packs.load().scenario.is_none(), "the patch waits for its scenario");
    base.pack("mod", ON_GAME, "[[patch]]\ntarget = 'scenario.s'\nset.unit.c.team = 'x'")
        .fails(&["mod/a.toml:3:|unit.c"]);
}

#[test]
#[cfg(not(feature = "tiled"))]
fn without_its_feature_a_tiled_map_is_refused_only_where_it_is_used() {
    let packs = game("").file("maps/m.tmx", "<map/>");
    packs.clone().scenario("map = '..'").load();
    packs.scenario("\nmap = 'm'").fails(&["s.toml:2|`maps/m.tmx`|the Cargo feature `tiled`"]);
}
