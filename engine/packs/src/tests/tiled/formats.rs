//! JSON, and the spellings of Tiled's versions.

use super::*;

fn json(rest: &str) -> Packs {
    let size = r#""width": 3, "height": 2, "tilewidth": 16, "tileheight": 16"#;
    let map = format!("{{\"orientation\": \"orthogonal\", {size},\n{rest}}}");
    game(CONTENT).file("maps/m.tmj", &map).scenario("map = 'm'")
}

#[test]
fn json_of_each_version_gives_the_same_map() {
    let now = r#""tilesets": [{"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tiles": [
          {"id": 1, "type": "wall"},
          {"id": 2, "properties": [{"name": "terrain", "type": "string", "value": "water"}]}]}],
        "layers": [{"type": "tilelayer", "width": 3, "height": 2, "data": [1, 2, 3, 0, 0, 2147483650]},
          {"type": "objectgroup", "objects": [{"id": 4, "name": "", "type": "man", "x": 32, "y": 32,
            "polygon": [{"x": 0, "y": 0}, {"x": -16, "y": 0}, {"x": 0, "y": -16}],
            "properties": [{"name": "team", "type": "string", "value": "red"}]}]}]"#;
    let nine = now
        .replace(r#""type": "wall""#, r#""class": "wall""#)
        .replace(r#""type": "man""#, r#""class": "man""#);
    let old = r#""tilesets": [{"firstgid": 1, "tilewidth": 16, "tileheight": 16,
          "tileproperties": {"1": {"note": 1}, "2": {"terrain": "water"}}, "tiles": {"1": {"type": "wall"}}}],
        "layers": [{"type": "tilelayer", "width": 3, "height": 2, "encoding": "base64",
            "data": "AQAAAAIAAAADAAAAAAAAAAAAAAACAAAA"},
          {"type": "objectgroup", "objects": [{"id": 4, "type": "man", "x": 16, "y": 16,
            "properties": {"team": "red", "stats.hp": "7"}, "propertytypes": {"team": "string"}}]}]"#;
    for text in [now, &nine, old] {
        assert_eq!(drawn(&json(text)), [".#~", "..#"]);
        assert_eq!(units(&json(text)), ["man_4 red [1, 1]"]);
    }
}

#[test]
fn an_infinite_map_in_json_has_chunks() {
    let text = r#""infinite": true, "layers": [{"type": "tilelayer", "class": "wall", "startx": -2,
        "chunks": [{"x": -2, "y": 0, "width": 2, "height": 1, "data": [1, 0]},
                   {"x": 0, "y": 0, "width": 2, "height": 1, "data": [0, 1]}]}]"#;
    assert_eq!(drawn(&json(text)), ["#..#"]);
}

#[test]
fn mistakes_in_json_name_their_line() {
    let object = |rest: &str| {
        json(&format!(
            "\"layers\": [{{\"type\": \"objectgroup\", \"objects\": [\n{{\"id\": 1,\n{rest}}}]}}]"
        ))
    };
    object("\"type\": \"man\",\n\"x\": 99").fails(&["m.tmj:5:|off the map"]);
    object("\"type\": \"man\",\n\"x\": \"left\"").fails(&["m.tmj:5:|`x` must be a number"]);
    object("\"type\": \"man\", \"properties\": [\n\n{\"name\": \"taem\", \"value\": \"red\"}]")
        .fails(&["m.tmj:6:|unknown key `taem`"]);
    object("\n\"template\": \"gone.tj\"").fails(&["m.tmj:5:|no file `maps/gone.tj`"]);
    object("\n\n,").fails(&["m.tmj:6:|damaged"]);
    assert_warns(&object("\"type\": \"mann\"").load(), &["m.tmj:4:|`man`"]);
    json(&format!("\"layers\": {}[]{}", "[{\"layers\": ".repeat(500), "}]".repeat(500)))
        .fails(&["limit of 64"]);
}

#[test]
fn what_tiled_writes_and_the_engine_has_no_use_for_is_passed_over() {
    let unset = "<properties><property name='ambient' type='color' value=''/>
        <property name='notes'>two\nlines</property><property name='new' type='vector' value='1'/></properties>
        <editorsettings><export target='m.json'/></editorsettings>
        <imagelayer class='sky'><image source='gone.png'/></imagelayer>";
    let cells = "<tile/><tile gid='2'/><tile gid='3'/><tile/><tile/><tile/>";
    let map =
        tmx(SQUARE, &format!("{unset}<layer width='3' height='2'><data>{cells}</data></layer>"))
            .replace(
                "type=\"wall\"/>",
                "type='wall'><objectgroup><object template='gone.tx'/></objectgroup></tile>",
            );
    assert_eq!(drawn(&on("square", &map)), [".#~", "..."]);
    assert_warns(&on("square", &map).load(), &[]);
}
