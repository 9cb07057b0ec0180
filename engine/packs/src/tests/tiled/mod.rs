mod classes;
mod formats;
mod geometry;

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::scenarios::drawn;
use super::*;

const CONTENT: &str = "terrain.water.symbol = '~'
unit.man.slots = ['hand', 'arm']
item.sword.slot = 'hand'
item.shield.slot = 'arm'
";
const SQUARE: &str = "orientation='orthogonal' tilewidth='16' tileheight='16'";

/// Tile 1 is plain, 2 a wall by its class, 3 water by a property, and 4 a man.
const TILES: &str = r#"<tileset firstgid="1" name="t" tilewidth="16" tileheight="16">
<image source="tiles.svg" width="64" height="16"/>
<tile id="1" type="wall"/>
<tile id="2" class="pond"><properties><property name="terrain" value="water"/></properties></tile>
<tile id="3" type="man"><properties><property name="team" value="blue"/></properties></tile>
</tileset>"#;

/// A map of 3 x 2, whose `body` starts on line 8.
fn tmx(shape: &str, body: &str) -> String {
    format!("<map version='1.10' width='3' height='2' {shape}>\n{TILES}\n{body}\n</map>")
}

fn layer(attributes: &str, tiles: &str) -> String {
    format!("<layer width='3' height='2' {attributes}><data encoding='csv'>{tiles}</data></layer>")
}

fn on(space: &str, map: &str) -> Packs {
    let rules = format!("rules.space = '{space}'");
    let tiles = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 64 16'/>";
    game(CONTENT)
        .file("maps/tiles.svg", tiles)
        .file("rules.toml", &rules)
        .file("maps/m.tmx", map)
        .scenario("map = 'm'")
}

fn square(body: &str) -> Packs {
    on("square", &tmx(SQUARE, body))
}

fn objects(objects: &str) -> String {
    format!("<objectgroup>{objects}</objectgroup>")
}

fn units(packs: &Packs) -> Vec<String> {
    let scenario = packs.load().scenario.unwrap();
    let units = scenario.units.iter();
    units.map(|u| format!("{} {} {}", u.name, u.team.as_deref().unwrap_or("-"), u.at)).collect()
}

#[test]
fn the_top_layer_that_names_a_terrain_decides() {
    let ground = layer("", "1,2,3,\n0,2,2");
    assert_eq!(drawn(&square(&ground)), [".#~", ".##"]);
    let above = layer("", "0,1,0,0,3,0");
    let pond = format!("<group class='water'>{}</group>", layer("visible='0'", "1,0,0,2,0,0"));
    assert_eq!(drawn(&square(&format!("{ground}{above}{pond}"))), ["~#~", "#~#"]);
    let sea = "<properties><property name='terrain' value='water'/></properties>";
    assert_eq!(drawn(&square(&format!("{sea}{ground}"))), ["~#~", "~##"]);
}

#[test]
fn every_layer_format_and_flip_gives_the_same_map() {
    let bytes = [1, 0x8000_0002, 0x1000_0003, 0, 0xf000_0002, 2].map(u32::to_le_bytes).concat();
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    for (compression, packed) in [
        ("compression='zlib'", zlib.finish().unwrap()),
        ("compression='gzip'", gzip.finish().unwrap()),
        ("compression='zstd'", zstd::encode_all(&*bytes, 0).unwrap()),
        ("", bytes),
    ] {
        let body = layer("", &format!("\n {}\n", BASE64_STANDARD.encode(packed)));
        let map = tmx(SQUARE, &body.replace("'csv'", &format!("'base64' {compression}")));
        let saved = format!("\u{feff}{}", map.replace('\n', "\r\n"));
        assert_eq!(drawn(&on("square", &saved)), [".#~", ".##"], "{compression}");
    }
}

#[test]
fn tilesets_and_templates_come_from_the_pack() {
    let body =
        layer("", "1,2,3,0,0,0") + &objects("<object id='7' template='a/man.tx' x='40' y='20'/>");
    let map = tmx(SQUARE, &body).replace(TILES, "<tileset firstgid='1' source='a/../t.tsx'/>");
    let packs =
        on("square", &map).file("maps/a/man.tx", "<template><object type='man'/></template>");
    packs.fails(&["m.tmx:2:|no file `maps/t.tsx`"]);
    let packs = packs.file("maps/t.tsx", TILES);
    assert_eq!(drawn(&packs), [".#~", "..."]);
    assert_eq!(units(&packs), ["man_7 - [2, 1]"]);
    let misspelt = packs.clone().file("maps/t.tsx", &TILES.replace("water", "watre"));
    misspelt.fails(&["t.tsx:4:|no terrain is named `watre`|`water`"]);
    let circle = packs.file("maps/a/man.tx", "<template>\n<object template='man.tx'/></template>");
    circle.fails(&["man.tx:2:|only a map's own objects"]);
}

#[test]
fn an_object_with_a_class_is_a_unit() {
    let packs = square(
        "<objectgroup offsetx='16'><properties><property name='team' value='red'/></properties>
        <object id='1' name='ada' type='man' x='1' y='1'><point/><properties>
          <property name='stats.hp' type='float' value='100.1'/>
          <property name='equip' value='sword, shield'/></properties></object>
        <object id='2' gid='4' x='0' y='32' width='16' height='16'/>
        <object id='3' type='man' x='10' y='10' width='20' height='20'/>
        <object id='4' name='a note' x='0' y='0'/></objectgroup>",
    );
    assert_eq!(units(&packs), ["ada red [1, 0]", "man_2 blue [1, 1]", "man_3 red [2, 1]"]);
    let scenario = packs.load().scenario.unwrap();
    let ada = &scenario.units[0].outfit;
    assert_eq!((ada.equip.len(), ada.stats[0].to_string()), (2, "100.1".into()));
    packs.scenario("map = 'm.tmx'\norder = [{ tick = 1, unit = 'ada', use = 'cancel' }]").load();

    let plane = on("plane", &tmx(SQUARE, &objects("<object id='1' type='man' x='20' y='12'/>")));
    assert_eq!(units(&plane), ["man_1 - [1.25, 0.75]"]);
}

#[test]
fn every_hex_layout_keeps_its_neighbours() {
    // A wall in Tiled's column 2 of row 0, and a man at the centre of column 1 of row 1.
    for (axis, index, (x, y), rows, at) in [
        ("y", "odd", (64, 40), &["..#", "..."][..], "[1, 1]"),
        ("y", "even", (48, 40), &["###", "..#", "..."], "[1, 2]"),
        ("x", "odd", (40, 64), &["..", "..", "#."], "[1, 1]"),
        ("x", "even", (40, 48), &["##", "..", "..", "#."], "[1, 2]"),
    ] {
        let shape = format!(
            "orientation='hexagonal' tilewidth='32' tileheight='32' hexsidelength='16' \
            staggeraxis='{axis}' staggerindex='{index}'"
        );
        for (dx, dy) in [(0, 0), (13, 0), (-13, 0), (0, 13), (0, -13)] {
            let man = format!("<object id='1' type='man' x='{}' y='{}'/>", x + dx, y + dy);
            let packs = on("hex", &tmx(&shape, &(layer("", "1,1,2,1,1,1") + &objects(&man))));
            assert_eq!(drawn(&packs), rows);
            assert_eq!(units(&packs), [format!("man_1 - {at}")], "{axis} {index} {dx} {dy}");
        }
    }
}

#[test]
fn mistakes_name_their_line() {
    let man =
        |more: &str| square(&objects(&format!("\n<object id='1' type='man' {more}</object>")));
    man("x='99'>").fails(&["m.tmx:9:|off the map"]);
    man("x='1e30'>").fails(&["m.tmx:9:"]);
    man("><properties><property name='taem' value='red'/></properties>")
        .fails(&["m.tmx:9:|unknown key `taem`|`team`"]);
    let stray = square(&objects("<object id='1' type='mann'/>"));
    assert_warns(&stray.load(), &["m.tmx:8:|no unit is named `mann`|`man`"]);
    square(&layer("", "1,2")).fails(&["m.tmx:8:|6 tiles"]);
    square(&layer("", "1,x")).fails(&["m.tmx:8:|damaged"]);
    square("<layer><data>1</data></layer>").fails(&["m.tmx:8:|`width`"]);
    square("<layer>").fails(&["m.tmx:9:|damaged"]);
    on("hex", &tmx(SQUARE, "")).fails(&["m.tmx:1:|orthogonal|`hex`"]);
    on("square", &tmx(&format!("{SQUARE} infinite='1'"), "")).fails(&["m.tmx:1:|empty"]);
    on("square", &tmx(&SQUARE.replace("orthogonal", "oblique"), "")).fails(&["m.tmx:1:|oblique"]);
    on("square", "").fails(&["m.tmx:1:|cannot read"]);
    square("").file("maps/m.txt", ".").fails(&["s.toml:1:|`m.tmx` or `m.txt`"]);
}

#[test]
fn a_small_file_cannot_claim_much_memory_or_stack() {
    square(&"<group>".repeat(100_000)).fails(&["deeper than the limit of 64"]);
    let huge = tmx(SQUARE, &layer("", "1")).replace("'3'", "'4000000000'");
    on("square", &huge).fails(&["m.tmx:8:|more than the limit"]);
    let wide = tmx(SQUARE, "").replace("'3'", "'4097'");
    on("square", &wide).fails(&["m.tmx:1:|4097 x 2"]);
    let counted =
        tmx(SQUARE, &layer("", "2,2,2,1,1,1")).replace("name=\"t\"", "tilecount='4000000000'");
    assert_eq!(drawn(&on("square", &counted)), ["###", "..."]);
}

#[test]
fn a_large_unit_covers_its_object_or_starts_at_a_small_one() {
    let at = |object: &str| {
        let map =
            tmx(SQUARE, &objects(&format!("<object id='1' name='g' type='giant' {object}/>")));
        units(&on("square", &map).file("giant.toml", "unit.giant.footprint = [2, 2]"))
    };
    assert_eq!(at("x='16' y='0' width='32' height='32'"), ["g - [1, 0]"]);
    assert_eq!(at("x='16' y='0' width='16' height='16'"), ["g - [1, 0]"]);
    assert_eq!(at("x='3' y='3'"), ["g - [0, 0]"]);
}
