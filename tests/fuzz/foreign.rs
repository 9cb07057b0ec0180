//! Small packs with the files of other programs: Tiled's, Aseprite's, pictures and sounds.

use crate::project;

type Files = Vec<(&'static str, Vec<u8>)>;

const XML_MAP: &str = r#"<map tiledversion="1.11.2" orientation="ORIENTATION" infinite="INFINITE" width="4"
height="4" tilewidth="16" tileheight="16" hexsidelength="8" staggeraxis="y" staggerindex="odd">
<properties><property name="team.red.alliance" value="north"/></properties>
<tileset firstgid="1" source="t.tsx"/>
<group offsetx="16"><layer width="2" height="2"><data encoding="csv">1,2,0,1</data></layer></group>
<layer class="wall"><data encoding="base64">
<chunk x="3" y="0" width="1" height="1">AQAAAA==</chunk></data></layer>
<objectgroup><object id="1" template="m.tx" x="8" y="8"/>
<object id="2" type="wall" x="50" y="50" rotation="30"><polygon points="0,0 9,0 0,9"/></object>
<object id="3" type="wall" x="50" y="30" width="8" height="8"><ellipse/></object></objectgroup>
</map>"#;
const XML_TILESET: &str = r#"<tileset tilewidth="16" tileheight="16" objectalignment="center">
<tileoffset x="1" y="0"/><image source="t.png"/>
<tile id="1"><properties><property name="height" type="int" value="2"/></properties></tile>
</tileset>"#;
const XML_TEMPLATE: &str = r#"<template><tileset firstgid="1" source="t.tsx"/>
<object name="ash" type="man" gid="1" width="16" height="16"/></template>"#;
const JSON_MAP: &str = r#"{"orientation": "orthogonal", "width": 4, "height": 4, "tilewidth": 16,
"tileheight": 16, "tilesets": [{"firstgid": 1, "source": "t.tsj"}], "layers": [
{"type": "tilelayer", "width": 2, "height": 1, "data": [1, 2]},
{"type": "group", "layers": [{"type": "tilelayer", "chunks": [
  {"x": 3, "y": 0, "width": 1, "height": 1, "data": [2]}]}]},
{"type": "objectgroup", "objects": [{"id": 1, "template": "m.tj", "x": 8, "y": 40, "properties": [
  {"name": "footprint", "type": "string", "value": "2x1"},
  {"name": "stats", "type": "class", "propertytype": "numbers", "value": {"hp": 3}}]},
  {"id": 2, "type": "wall", "x": 56, "y": 40, "polyline": [{"x": 0, "y": 0}, {"x": 0, "y": 9}]}]}]}"#;
const JSON_TILESET: &str = r#"{"tilewidth": 16, "tileheight": 16, "image": "t.png",
"tiles": [{"id": 1, "type": "wall"}], "tileproperties": {"0": {"height": 1}}}"#;
const JSON_TEMPLATE: &str = r#"{"object": {"type": "man", "point": true}}"#;
const PROJECT: &str = r#"{"propertyTypes": [{"name": "side", "type": "enum", "values": ["red"]},
{"name": "numbers", "type": "class", "members": [{"name": "hp", "type": "int", "value": 5}]},
{"name": "man", "type": "class", "useAs": ["object"], "members": [
  {"name": "stats", "type": "class", "propertyType": "numbers", "value": {}},
  {"name": "team", "type": "int", "propertyType": "side", "value": 0}]}]}"#;
const SHEET: &str = r#"{"frames": [{"frame": {"x": 0, "y": 0, "w": 16, "h": 16}, "duration": 90,
"spriteSourceSize": {"x": 1, "y": 1, "w": 16, "h": 16}, "sourceSize": {"w": 18, "h": 18}}],
"meta": {"image": "../maps/t.png",
"frameTags": [{"name": "walk_left", "from": 0, "to": 0, "direction": "pingpong"}]}}"#;
const LOOKS: &str = "[unit.man]
look = { sprite = 'art/a.json', portrait = 'art/a.svg', impact = 'art/a.webp', colour = 'red' }
sounds = { died = 'art/a.wav', moved = 'art/a.ogg' }";
const SVG: &str =
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 8'><path d='M0 0h8'/></svg>";
/// The header of a lossless picture of one pixel.
const WEBP: &[u8] = b"RIFF\x1a\0\0\0WEBPVP8L\x0d\0\0\0\x2f\0\0\0\0\0\0\0\0\0\0\0\0\0";
const WAV: &[u8] =
    b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0\
    data\x04\0\0\0\x80\x80\x80\x80";
/// One page, whose checksum the `ogg` crate does not check in a fuzzer.
const OGG: &[u8] = b"OggS\0\x06\x80\xbb\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\x01\x08OpusHead";

fn pack(rules: &str, scenario: &str, own: &[(&'static str, &[u8])]) -> Files {
    let picture = std::fs::read(project("content/breach/maps/tiles.png")).unwrap();
    let common = [
        ("pack.toml", "name = 'foreign'\nversion = '1.0.0'".as_bytes()),
        ("rules.toml", rules.as_bytes()),
        ("scenarios/it.toml", scenario.as_bytes()),
        ("maps/t.png", &picture[..]),
    ];
    common.iter().chain(own).map(|(path, bytes)| (*path, bytes.to_vec())).collect()
}

pub fn packs() -> Vec<Files> {
    let rules = |space: &str| format!("rules.space = '{space}'\nunit.man = {{}}");
    let project = ("game.tiled-project", PROJECT.as_bytes());
    let mut packs = Vec::new();
    for (space, orientation, infinite) in [
        ("plane", "orthogonal", "0"),
        ("square", "isometric", "1"),
        ("square", "staggered", "0"),
        ("hex", "hexagonal", "1"),
    ] {
        let map = XML_MAP.replace("ORIENTATION", orientation).replace("INFINITE", infinite);
        let own = [
            ("maps/m.tmx", map.as_bytes()),
            ("maps/t.tsx", XML_TILESET.as_bytes()),
            ("maps/m.tx", XML_TEMPLATE.as_bytes()),
            project,
        ];
        packs.push(pack(&rules(space), "map = 'm'", &own));
    }
    let json = [
        ("maps/m.tmj", JSON_MAP.as_bytes()),
        ("maps/t.tsj", JSON_TILESET.as_bytes()),
        ("maps/m.tj", JSON_TEMPLATE.as_bytes()),
        project,
    ];
    packs.push(pack(&rules("square"), "map = 'm'", &json));
    let art = [
        ("art/a.json", SHEET.as_bytes()),
        ("art/a.svg", SVG.as_bytes()),
        ("art/a.webp", WEBP),
        ("art/a.wav", WAV),
        ("art/a.ogg", OGG),
    ];
    packs.push(pack(&format!("[rules]\n{LOOKS}"), "map = '.'", &art));
    packs
}
