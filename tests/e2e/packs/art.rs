//! Pictures, sounds and translations: cutting them up, refusing them, and shipping them.

use std::fs;
use std::path::Path;

use quarrel_host::internal::Description;
use quarrel_host::{Content, Match, Options};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::rule_packs::{fails, succeeds, with_mods};
use crate::support::{ROOT, loader, quarrel, write};

pub fn svg(width: u32, height: u32) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}'>\n</svg>")
}

/// Silence, at 100 bytes a second.
fn wav(bytes: u32) -> Vec<u8> {
    let numbers = |all: &[u32]| Vec::from_iter(all.iter().flat_map(|it| it.to_le_bytes()));
    let format = numbers(&[16, 0x0001_0001, 100, 100, 0x0008_0001]);
    let (length, data) = (numbers(&[36 + bytes]), numbers(&[bytes]));
    [b"RIFF", &*length, b"WAVEfmt ", &format, b"data", &data, &vec![128; bytes as usize]].concat()
}

/// 288 x 32.
fn png() -> Vec<u8> {
    fs::read(Path::new(ROOT).join("content/breach/maps/tiles.png")).unwrap()
}

/// `game`, and the mod `skin`, which sets these keys of the boxer from line 4 of its `a.toml`.
fn skin(keys: &str, files: &[(&str, &[u8])]) -> TempDir {
    let home =
        with_mods(&[("skin", &format!("[[patch]]\ntarget = 'unit.boxer'\n[patch.set]\n{keys}"))]);
    files.iter().for_each(|(path, bytes)| put(&home, &format!("skin/{path}"), bytes));
    home
}

fn put(home: &TempDir, path: &str, bytes: &[u8]) {
    write(home.path().join(path), "");
    fs::write(home.path().join(path), bytes).unwrap();
}

fn load(home: &TempDir, packs: &[&str]) -> Content {
    let packs = packs.iter().map(|pack| home.path().join(pack).display().to_string());
    let scenario = home.path().join("game/scenarios/bout.toml");
    loader().with_packs(packs).load(scenario.to_str().unwrap()).unwrap()
}

fn art(content: &Content) -> Value {
    let game = Match::new(content, Options::default()).unwrap();
    serde_json::to_value(Description::of(&game)).unwrap()["art"].take()
}

fn sprite(home: &TempDir) -> Value {
    art(&load(home, &["skin"]))["looks"]["unit"]["boxer"]["sprite"].take()
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[track_caller]
fn assert_refused(home: &TempDir, place: &str, reason: &str) {
    fails(home, "check skin", &[place, reason]);
}

#[test]
fn a_grid_is_cut_row_by_row_within_its_margin_and_spacing() {
    // Three columns and two rows: 1 + 3 * 10 + 2 * 2 + 1 across, and 1 + 2 * 20 + 2 + 1 down.
    let with = |frames: &str| {
        let keys = format!(
            "look.sprite = {{ file = 'Art/Ada.SVG', grid = [10, 20], margin = 1, spacing = 2, animations.moving = {{ frames = {frames}, rows = ['S', 'E'], fps = 8 }} }}"
        );
        skin(&keys, &[("Art/Ada.SVG", svg(36, 44).as_bytes())])
    };
    let reels = &sprite(&with("[0, 2]"))["reels"]["moving"];
    assert_eq!(each(reels, "facing"), json!([180, 90]));
    assert_eq!(each(&reels[1]["cels"], "at"), json!([[1, 23], [25, 23]]));
    assert_eq!(each(&reels[0]["cels"], "ms"), json!([125.0, 125.0]));
    assert_refused(&with("[0, 3]"), "skin/a.toml:4", "frame 6 is off its sheet, whose last is 5");
}

fn aseprite(last_x: u32, tag_end: u32) -> String {
    let frame = |x: u32, ms| {
        format!(
            "\"f{ms}\": {{ \"frame\": {{ \"x\": {x}, \"y\": 0, \"w\": 32, \"h\": 32 }}, \"duration\": {ms} }}"
        )
    };
    format!(
        "\u{feff}{{ \"frames\": {{\r\n{},\r\n{},\r\n{} }},\r\n\"meta\": {{ \"image\": \"C:\\\\work\\\\ada.png\", \"frameTags\": [\r\n{} ] }} }}",
        frame(0, 90),
        frame(32, 50),
        frame(last_x, 70),
        json!({ "name": "Walk_left", "from": 0, "to": tag_end, "direction": "pingpong" })
    )
}

#[test]
fn a_sheet_from_aseprite_brings_its_tags_and_durations() {
    let with = |last_x, tag_end| {
        let sheet = aseprite(last_x, tag_end);
        skin(
            "look.sprite = 'art/ada.json'",
            &[("art/ada.json", sheet.as_bytes()), ("art/ada.png", &png())],
        )
    };
    let reel = &sprite(&with(256, 2))["reels"]["moving"][0];
    assert_eq!(reel["facing"], 270);
    assert_eq!(each(&reel["cels"], "ms"), json!([90.0, 50.0, 70.0, 50.0]));
    assert_refused(&with(257, 2), "skin/art/ada.json:4", "frame 2 is off its sheet");
    assert_refused(&with(256, 3), "skin/art/ada.json:6", "the tag `Walk_left` is off its sheet");
}

#[test]
fn a_bad_file_is_an_error_where_it_is_named_and_otherwise_only_a_warning() {
    let (whole, mut altered) = (png(), png());
    altered[whole.len() - 20] ^= 1;
    let cases: [(&str, &[u8], &str); 10] = [
        ("a.png", &whole[..whole.len() - 1], "ends too soon"),
        ("a.png", &altered, "a checksum in it is wrong"),
        ("a.png", b"", "is empty"),
        ("a.png", &vec![0; (16 << 20) + 1], "larger than the limit"),
        ("a.webp", b"\xff\xd8\xff\xe0 a photograph", "is a JPEG"),
        ("a.svg", &svg(8193, 1).into_bytes(), "is 8193 x 1"),
        ("a.svg", &svg(8, 8).replace("</svg>", "</g>").into_bytes(), "damaged on its line 2"),
        ("a.wav", &wav(6001), "lasts 61 seconds"),
        ("a.wav", &wav(100)[..100], "ends too soon"),
        ("a.ogg", b"OggS\0", "is damaged"),
    ];
    for (path, bytes, reason) in cases {
        let key = if ["a.wav", "a.ogg"].contains(&path) { "sounds.died" } else { "look.sprite" };
        assert_refused(
            &skin(&format!("{key} = '{path}'"), &[(path, bytes)]),
            "skin/a.toml:4",
            reason,
        );
    }
    let stray = quarrel(skin("stats.hp = 5", &[("a.png", b"")]), &["check", "skin"]);
    assert!(stray.code == 0 && stray.stderr.contains("this file is empty"), "{}", stray.stderr);

    let files: [(&str, &[u8]); 2] =
        [("art/a.svg", &svg(8192, 1).into_bytes()), ("a.wav", &wav(6000))];
    succeeds(skin("look.sprite = 'art/a.svg'\nsounds.died = 'a.wav'", &files), "check skin");
    assert_refused(&skin("look.sprite = 'A.svg'", &files), "a.toml:4", "did you mean `art/a.svg`");
    assert_refused(&skin("look.sprite = 'a.wav'", &files), "a.toml:4", "is not a PNG, WebP or SVG");
    assert_refused(&skin("look.sprite = '../game/a.svg'", &files), "a.toml:4", "there is no file");
}

#[test]
fn a_later_pack_replaces_a_file_even_with_one_of_another_format() {
    let home = skin("look.sprite = 'art/ada.svg'", &[("art/ada.svg", svg(8, 8).as_bytes())]);
    put(&home, "hd/pack.toml", b"name = 'hd'\nversion = '1.0.0'\ndepends.skin = '1'");
    put(&home, "hd/replaces/skin/art/ada.png", &png());
    put(&home, "hd/replaces/skin/art/bo.png", &png());
    let content = load(&home, &["hd"]);
    let file = json!({ "hash": blake3::hash(&png()).to_string(), "size": [288, 32] });
    assert_eq!(art(&content)["files"], json!([file]));
    let warned: Vec<_> = content.warnings().iter().map(|it| it.file.as_deref().unwrap()).collect();
    assert!(warned.len() == 1 && warned[0].ends_with("art/bo.png"), "{warned:?}");
}

#[test]
fn bundles_and_locks_cover_assets() {
    let home = skin("look.sprite = 'a.svg'", &[("a.svg", svg(8, 8).as_bytes())]);
    succeeds(&home, "lock skin");
    succeeds(&home, "bundle skin --out out/skin.zip");
    succeeds(&home, "check out/skin.zip game --locked");
    assert_eq!(art(&load(&home, &["out/skin.zip"])), art(&load(&home, &["skin"])));
    put(&home, "skin/a.svg", svg(8, 8).replace('\n', "\r\n").as_bytes());
    succeeds(&home, "check skin --locked");
    put(&home, "skin/a.svg", svg(8, 9).as_bytes());
    fails(&home, "check skin --locked", &["has changed since it was locked"]);
}

#[test]
fn a_lock_from_before_assets_still_fits_but_lets_in_no_replacement() {
    let home = skin("stats.hp = 5", &[]);
    succeeds(&home, "lock skin");
    put(&home, "skin/screenshot.png", &png());
    fails(&home, "check skin --locked", &["has changed since it was locked"]);
    let lock = std::fs::read_to_string(home.path().join("quarrel.lock")).unwrap();
    put(&home, "quarrel.lock", lock.replace("format = 2", "format = 1").as_bytes());
    succeeds(&home, "check skin --locked");
    put(&home, "skin/replaces/game/a.png", &png());
    fails(&home, "check skin --locked", &["has changed since it was locked"]);
}

#[test]
fn reloading_a_picture_runs_no_hook_and_leaves_the_hash_alone() {
    let keys = "look.sprite = 'a.svg'\n[system.count]\nhooks.migrate = 'count.up'";
    let script = b"return { up = function(ctx) ctx.state.reloads = 1 end }";
    let home = skin(keys, &[("a.svg", svg(8, 8).as_bytes()), ("scripts/count.lua", script)]);
    let start = load(&home, &["skin"]);
    let hash_after = |content: &Content| {
        let mut game = Match::new(&start, Options::default()).unwrap();
        game.step();
        game.reload(content).unwrap();
        assert_eq!(game.content().hash(), content.hash());
        game.step();
        game.hash()
    };
    put(&home, "skin/a.svg", svg(9, 9).as_bytes());
    let redrawn = load(&home, &["skin"]);
    assert_eq!(redrawn.changes_since(&start), ["skin/a.svg changed"]);
    assert_eq!(hash_after(&redrawn), hash_after(&start));
    put(&home, "skin/more.toml", b"# Any change of text does run it.");
    assert_ne!(hash_after(&load(&home, &["skin"])), hash_after(&start));
}

#[test]
fn a_tiled_map_in_either_format_keeps_its_visible_tiles_and_their_flips() {
    let xml = "<map version='1.10' orientation='orthogonal' width='3' height='1' tilewidth='32' tileheight='32'>
        <tileset firstgid='1' name='t' tilewidth='32' tileheight='32'><image source='../art/t.png'/></tileset>
        <layer width='3' height='1' opacity='0.5'><data encoding='csv'>3,0,2147483651</data></layer>
        <group visible='0'><layer width='3' height='1'><data encoding='csv'>1,1,1</data></layer></group></map>";
    let layer = |opacity, data| json!({ "type": "tilelayer", "width": 3, "height": 1, "opacity": opacity, "data": data });
    let json = json!({
        "version": "1.10", "orientation": "orthogonal", "width": 3, "height": 1, "tilewidth": 32, "tileheight": 32,
        "tilesets": [{ "firstgid": 1, "name": "t", "tilewidth": 32, "tileheight": 32, "image": "../art/t.png" }],
        "layers": [
            layer(0.5, [3, 0, 2_147_483_651_u32]),
            { "type": "group", "visible": false, "layers": [layer(1.0, [1, 1, 1])] },
        ],
    });
    for (path, text) in [("skin/maps/ring.tmx", xml), ("skin/maps/ring.tmj", &json.to_string())] {
        let home = with_mods(&[("skin", "[[patch]]\ntarget = 'scenario.bout'\nset.map = 'ring'")]);
        put(&home, path, text.as_bytes());
        let bare = load(&home, &["skin"]);
        assert!(bare.warnings()[0].message.contains("there is no file `art/t.png`"));
        assert_eq!(art(&bare)["tiles"], Value::Null);
        put(&home, "skin/art/t.png", &png());
        let tiles = &art(&load(&home, &["skin"]))["tiles"];
        assert_eq!(
            tiles["layers"],
            json!([{ "opacity": 0.5, "offset": [0.0, 0.0], "cells": [16, 0, 24] }])
        );
        assert_eq!(tiles["tiles"][0]["cel"]["at"], json!([64, 0]));
    }
}

#[test]
fn translations_merge_key_by_key_and_must_name_a_definition() {
    let first = "[translation.pt_BR.unit.boxer]\ndisplay_name = 'Um'\ndescription = 'Luta.'";
    let home = with_mods(&[
        ("skin", first),
        ("later", "translation.pt-br.unit.boxer.display_name = 'Dois'"),
    ]);
    let words = &art(&load(&home, &["skin", "later"]))["translations"]["pt-br"]["unit"]["boxer"];
    assert_eq!(*words, json!({ "display_name": "Dois", "description": "Luta." }));
    put(&home, "skin/a.toml", first.replace("boxer", "boxr").as_bytes());
    assert_refused(&home, "skin/a.toml:1", "did you mean `boxer`");
}
