//! Where things stand. Each expected cell is worked out from where Tiled draws the thing.

use super::*;

fn man(rest: &str) -> String {
    objects(&format!("<object id='1' name='m' type='man' {rest}</object>"))
}

fn stands(space: &str, map: &str) -> String {
    units(&on(space, map))[0].replace("m - ", "")
}

fn sized(shape: &str, width: u32, height: u32, body: &str) -> String {
    tmx(&format!("{shape} "), body).replacen(
        "width='3' height='2'",
        &format!("width='{width}' height='{height}'"),
        1,
    )
}

#[test]
fn an_object_stands_at_the_centre_of_what_is_drawn() {
    for (object, at) in [
        ("x='48' y='48'><polygon points='0,0 -16,0 -16,-16 0,-16'/>", "[2, 2]"),
        ("x='0' y='0'><polyline points='0,0 80,48'/>", "[2, 1]"),
        ("x='0' y='0' width='48' height='48'><text>boss</text>", "[1, 1]"),
        ("x='32' y='32' width='16' height='16' rotation='90'>", "[1, 2]"),
        ("x='32' y='32' width='32' height='32' rotation='180'>", "[1, 1]"),
        ("x='32' y='32' width='48' height='48'><point/>", "[2, 2]"),
        // A tile stands on its bottom left corner. It has its own size, and a flip does not move it.
        ("gid='1' x='32' y='32'>", "[2, 1]"),
        ("gid='3221225473' x='32' y='32' width='16' height='16'>", "[2, 1]"),
        ("gid='1' x='32' y='32' rotation='90'>", "[2, 2]"),
    ] {
        assert_eq!(stands("square", &sized(SQUARE, 9, 9, &man(object))), at, "{object}");
    }
}

#[test]
fn a_tile_object_follows_its_tilesets_alignment_and_offset() {
    let map = sized(SQUARE, 9, 9, &man("gid='1' x='64' y='64' width='48' height='48'>"));
    let aligned = |how| map.replace("name=\"t\"", &format!("objectalignment='{how}'"));
    assert_eq!(stands("square", &aligned("topleft")), "[5, 5]");
    assert_eq!(stands("square", &aligned("bottomright")), "[2, 2]");
    assert_eq!(stands("plane", &aligned("center")), "[4, 4]");
    // The offset grows with the picture, here three times.
    let offset = aligned("topleft").replace("<image", "<tileoffset x='16' y='-16'/><image");
    assert_eq!(stands("square", &offset), "[8, 2]");
}

#[test]
fn terrain_moves_with_the_offsets_of_layers_groups_and_tilesets() {
    let wall = |attributes: &str| layer(attributes, "2,0,0,0,0,0");
    assert_eq!(drawn(&square(&wall("offsetx='8' offsety='-8'"))), ["#..", "..."]);
    assert_eq!(drawn(&square(&wall("offsetx='9'"))), [".#.", "..."]);
    assert_eq!(drawn(&square(&wall("x='2' y='1'"))), ["...", "..#"]);
    let nested = format!("<group offsetx='16' offsety='16'>{}</group>", wall("offsetx='16'"));
    assert_eq!(drawn(&square(&nested)), ["...", "..#"]);
    assert_warns(&square(&wall("offsety='-16'")).load(), &["m.tmx:8:|off the map"]);

    let offset =
        |by: &str| tmx(SQUARE, &wall("")).replace("<image", &format!("<tileoffset {by}/><image"));
    assert_eq!(drawn(&on("square", &offset("x='32' y='16'"))), ["...", "..#"]);
    assert_eq!(drawn(&on("square", &offset("x='4' y='-4'"))), ["#..", "..."]);
    // This only lines a wide picture up with its cell.
    let wide = offset("x='-16' y='0'").replace("tilewidth=\"16\"", "tilewidth='48'");
    assert_eq!(drawn(&on("square", &wide)), ["#..", "..."]);
}

#[test]
fn a_pictures_tile_lies_in_the_cell_of_its_terrain() {
    let tiles = square(&layer("offsetx='35'", "2,0,0,0,0,0")).load().art.tiles.clone().unwrap();
    assert_eq!(
        (&tiles.layers[0].cells, tiles.layers[0].offset),
        (&vec![0, 0, 16, 0, 0, 0], [3.0, 0.0])
    );
}

#[test]
fn hexes_of_odd_size_are_halved_as_the_version_of_tiled_does() {
    // Columns are 64 apart. Rows are 22 + 45 apart, but 21 + 45 before 1.10.1.
    for (version, pitch) in [("1.11.2", 67), ("1.10.0", 66)] {
        let shape = format!(
            "tiledversion='{version}' orientation='hexagonal' tilewidth='65' tileheight='89' \
             hexsidelength='45' staggeraxis='y' staggerindex='odd'"
        );
        let object = man(&format!("x='{}' y='{}'>", 90 * 64 + 32, 96 * pitch + 44));
        assert_eq!(stands("hex", &sized(&shape, 100, 100, &object)), "[90, 96]");
    }
}

#[test]
fn the_tips_of_a_flattened_hex_are_its_own() {
    // The second hex of the top row has its corners at y = 0, 16, 24 and 40, from x = 128 to 256.
    let shape = "orientation='hexagonal' tilewidth='128' tileheight='40' hexsidelength='8'";
    for (x, y, at) in [(140, 26, "[1, 0]"), (140, 29, "[0, 1]"), (192, 39, "[1, 0]")] {
        assert_eq!(stands("hex", &tmx(shape, &man(&format!("x='{x}' y='{y}'>")))), at);
    }
}

#[test]
fn an_isometric_map_keeps_tileds_columns_and_rows() {
    let shape = "orientation='isometric' tilewidth='64' tileheight='32'";
    assert_eq!(drawn(&on("square", &tmx(shape, &layer("", "1,2,3,0,0,2")))), [".#~", "..#"]);
    let lowered = layer("offsetx='32' offsety='16'", "2,0,0,0,0,0");
    assert_eq!(drawn(&on("square", &tmx(shape, &lowered))), [".#.", "..."]);
    for object in [
        "x='80' y='48'><point/>",
        "x='64' y='32' width='32' height='32'>",
        // A picture stands on the middle of its lower edge.
        "gid='1' x='96' y='64' width='64' height='32'>",
        "gid='1' x='96' y='64' width='64' height='128'>",
        "gid='1' x='80' y='48' width='32' height='64'>",
    ] {
        assert_eq!(stands("square", &tmx(shape, &man(object))), "[2, 1]", "{object}");
    }
    assert_eq!(stands("plane", &tmx(shape, &man("x='80' y='48'>"))), "[2.5, 1.5]");
}

#[test]
fn a_staggered_map_is_turned_so_that_its_diamonds_are_squares() {
    let map = |index: &str, body: &str| {
        let size = "tilewidth='64' tileheight='32'";
        tmx(&format!("orientation='staggered' {size} staggeraxis='y' staggerindex='{index}'"), body)
    };
    // Tiled's rows run up to the right. The second lies to the right of the first, or below it.
    let water = layer("", "3,1,1,1,1,3");
    assert_eq!(drawn(&on("square", &map("odd", &water))), ["##.~", "#..#", "~.##"]);
    assert_eq!(drawn(&on("square", &map("even", &water))), ["##.", "#.~", "~.#", ".##"]);
    assert_eq!(stands("square", &map("odd", &man("x='192' y='32'>"))), "[3, 0]");
}

#[test]
fn an_infinite_map_reaches_as_far_as_what_is_on_it() {
    let chunk =
        |x, y, tiles| format!("<chunk x='{x}' y='{y}' width='2' height='2'>{tiles}</chunk>");
    let infinite = |shape: &str, chunks: &str, more: &str| {
        let layer =
            format!("<layer width='9' height='9'><data encoding='csv'>{chunks}</data></layer>");
        tmx(&format!("{shape} infinite='1'"), &(layer + more))
    };
    let positive = infinite(SQUARE, &chunk(2, 0, "2,0,0,0"), "");
    assert_eq!(drawn(&on("square", &positive)), ["..#"]);
    let chunks = chunk(-2, -2, "0,0,0,2") + &chunk(0, 0, "3,0,0,0");
    let negative = infinite(SQUARE, &chunks, &man("x='24' y='-8'>"));
    assert_eq!(drawn(&on("square", &negative)), ["#..", ".~."]);
    assert_eq!(stands("square", &negative), "[2, 0]");
    // Row -1 is odd, so a row of wall goes above it.
    let hexes = "orientation='hexagonal' tilewidth='32' tileheight='32' hexsidelength='16'";
    assert_eq!(drawn(&on("hex", &infinite(hexes, &chunks, ""))), ["##", "#.", ".~"]);
    on("square", &infinite(SQUARE, &chunk(2_000_000_000, 0, "2,0,0,0"), ""))
        .fails(&["the limit is 4096"]);
}

#[test]
fn a_shape_with_a_terrain_covers_cells_or_is_an_obstacle() {
    let wall = |rest: &str| objects(&format!("<object id='1' type='wall' {rest}</object>"));
    for (shape, rows) in [
        ("x='16' y='0' width='32' height='32'>", [".##", ".##"]),
        ("x='0' y='17' width='50' height='3'>", ["...", "###"]),
        ("x='16' y='0' width='32' height='16' rotation='90'>", ["#..", "#.."]),
        ("x='0' y='0'><polygon points='0,0 48,0 0,30'/>", ["##.", "#.."]),
        ("x='2' y='2'><polyline points='0,0 40,0 40,20'/>", ["###", "..#"]),
        ("x='40' y='20'><point/>", ["...", "..#"]),
    ] {
        assert_eq!(drawn(&square(&wall(shape))), rows, "{shape}");
    }
    let plain =
        "<object id='1' width='16' height='32'/><object id='2' x='40' y='8'><point/></object>";
    assert_eq!(
        drawn(&square(&format!("<objectgroup class='water'>{plain}</objectgroup>"))),
        ["~..", "~.."]
    );

    let outline = |shape| {
        let scenario = on("plane", &tmx(SQUARE, &wall(shape))).load().scenario.unwrap();
        match &scenario.obstacles[0].outline {
            quarrel_rules::Outline::Circle { at, radius } => format!("{at} {radius}"),
            quarrel_rules::Outline::Polygon { corners } => format!("{} {}", corners[0], corners[2]),
            other => format!("{other:?}"),
        }
    };
    assert_eq!(outline("x='8' y='8' width='16' height='16'><ellipse/>"), "[1, 1] 0.5");
    assert_eq!(outline("x='4' y='8' width='20' height='4'>"), "[0.25, 0.5] [1.5, 0.75]");
}
