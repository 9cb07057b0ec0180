//! Files as people really save them: the same match, or a message that names the cause.

use std::fs;
use std::process::Stdio;

use tempfile::TempDir;

use crate::support::{Output, command, quarrel};

/// Accents and spaces in the pack's folder, its files, and every kind of name.
const PACK: [(&str, &str); 6] = [
    ("pack.toml", "name = 'mêlée à deux'\nversion = '1.0.0'\n"),
    (
        "mes règles.toml",
        r#"[rules]
[terrain.marais]
symbol = "≈"
[unit."maître d'armes"]
stats.hp = 10
abilities = ["coup d'épée"]
[ability."coup d'épée"]
reach.range = 1
auto = {}
accuracy = 0.5
effects.hurt = { type = "damage", amount = { lua = "épée longue.weigh" } }
"#,
    ),
    (
        "scripts/épée longue.lua",
        "return { weigh = function(ctx)\n  return ctx:random(2, 4)\nend }\n",
    ),
    ("programs/oisif.lua", "function update()\n  log('zzz')\nend\n"),
    ("maps/pré carré.txt", "..#\n.≈.\n"),
    (
        "tests/le duel.toml",
        r#"map = "pré carré"
unit = [
  { name = "zoë b", type = "maître d'armes", team = "côté cour", at = [0, 0], brain = "oisif" },
  { name = "bay", type = "maître d'armes", team = "blue", at = [1, 1] },
]
[[expect]]
event = "died"
"#,
    ),
];
const FOLDER: &str = "Mes packs/mêlée (2)";
const DUEL: &str = "Mes packs/mêlée (2)/tests/le duel.toml";

/// The pack, with each file's path and text put through `save`.
fn saved(save: impl Fn(&str, &str) -> (String, Vec<u8>)) -> TempDir {
    let here = TempDir::new().unwrap();
    for (path, bytes) in PACK.map(|(path, text)| save(path, text)) {
        add(&here, &path, &bytes);
    }
    here
}

fn add(here: &TempDir, path: &str, bytes: &[u8]) {
    let path = here.path().join(FOLDER).join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn rewritten(rewrite: impl Fn(&str) -> String) -> TempDir {
    saved(|path, text| (path.into(), rewrite(text).into()))
}

fn renamed(old: &str, new: &str) -> TempDir {
    saved(|path, text| (path.replace(old, new), text.into()))
}

fn check(here: &TempDir) -> Output {
    quarrel(here, &["check", "--deny-warnings", FOLDER])
}

#[track_caller]
fn assert_names(output: Output, parts: &str) {
    assert_eq!(output.code, 1, "{parts}: {}", output.stdout);
    parts
        .split('|')
        .for_each(|part| assert!(output.stderr.contains(part), "{part}: {}", output.stderr));
}

#[test]
fn however_a_pack_is_saved_it_is_clean_and_plays_the_same_match() {
    let littered = rewritten(str::to_owned);
    let litter = "mes règles.toml~|mes règles.toml.bak|mes règles.toml.orig|.mes règles.toml.swp|\
        #pack.toml#|.#pack.toml|._pack.toml|~$pack.toml|.DS_Store|Thumbs.db|desktop.ini|README.md|\
        __MACOSX/pack.toml|.git/a.toml|.vscode/a.toml|scripts/épée longue.lua~|scripts/._a.lua|\
        maps/._a.txt|tests/le duel.toml.bak|tests/.le duel.toml|programs/._oisif.lua";
    litter.split('|').for_each(|path| add(&littered, path, b"\0\xff"));
    let play = |here: &TempDir| quarrel(here, &["run", DUEL, "--json"]).events();
    let clean = play(&rewritten(str::to_owned));
    assert!(clean.iter().any(|event| event["event"] == "died"));
    for (how, here) in [
        ("CRLF and a mark", rewritten(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")))),
        ("CR", rewritten(|text| text.replace('\n', "\r"))),
        ("trailing spaces", rewritten(|text| text.replace('\n', " \t\n"))),
        ("blank rows", rewritten(|text| format!("\n \n{text}\n\t\n\n"))),
        ("indented", rewritten(|text| text.lines().map(|line| format!("\t{line}\n")).collect())),
        ("no last line end", rewritten(|text| text.trim_end().into())),
        ("accents as a Mac names files", renamed("é", "e\u{301}")),
        ("editors' litter", littered),
    ] {
        assert_eq!(check(&here).stderr, "", "{how}");
        assert_eq!(play(&here), clean, "{how}");
    }
}

#[test]
fn each_kind_of_file_that_is_not_utf_8_is_named() {
    let latin_1 = |text: &str| [b"\xe9", text.as_bytes()].concat();
    let utf_16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (path, text) in PACK {
        let marked = format!("\u{feff}{text}");
        for (bytes, cause) in
            [(latin_1(text), "not UTF-8"), (utf_16(&marked), "UTF-16"), (utf_16(text), "UTF-16")]
        {
            let here = rewritten(str::to_owned);
            add(&here, path, &bytes);
            assert_names(check(&here), &format!("{path}:1|{cause}|save it as UTF-8"));
        }
    }
}

#[test]
fn a_slip_in_a_file_gets_a_message_that_names_its_cause() {
    for (old, new, parts) in [
        (".≈.", ".≈", "pré carré.txt:2|2 cells, and the first has 3"),
        ("#\n.≈", "#\n\n.≈", "pré carré.txt:2|0 cells"),
        ("0.5", "0,5", "règles.toml:10|decimal comma"),
        ("0.5", "'0,5'", "règles.toml:10|decimal comma"),
        ("reach.range = 1", "reach = { range = 1,5 }", "règles.toml:8|decimal comma"),
        ("accuracy", "Accuracy", "règles.toml:10|case differ"),
        ("[ability.", "[Ability.", "règles.toml:7|case differ"),
        ("\"damage\"", "\"Damage\"", "règles.toml:11|case differ"),
        ("[\"coup d'épée", "[\"COUP D'ÉPÉE", "règles.toml:6|case differ"),
        ("\"épée longue", "\"Épée longue", "règles.toml:11|case differ"),
        (".weigh", ".Weigh", "règles.toml:11|case differ"),
        ("\"pré carré", "\"Pré Carré", "duel.toml:1|case differ"),
        ("\"died\"", "\"Died\"", "duel.toml:6|case differ"),
        ("auto = {}", "auto = {}\nrecheck = False", "règles.toml:10|`false`"),
    ] {
        assert_names(check(&rewritten(|text| text.replace(old, new))), parts);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems ignore the case of a path")]
fn a_file_or_a_folder_in_the_wrong_case_is_named() {
    for (old, new, parts) in [
        ("règles.toml", "règles.TOML", "règles.TOML|rename it `mes règles.toml`"),
        ("règles.toml", "règles.toml.txt", "règles.toml.txt|rename it `mes règles.toml`"),
        ("scripts/", "Scripts/", "rename it `scripts/épée longue.lua`"),
        ("tests/", "Tests/", "rename it `tests/le duel.toml`"),
        ("pack.toml", "Pack.toml", "Pack.toml|case differ"),
    ] {
        assert_names(check(&renamed(old, new)), parts);
    }
    let here = rewritten(str::to_owned);
    for (verb, path) in [("check", FOLDER), ("run", DUEL)] {
        assert_names(
            quarrel(&here, &[verb, &path.to_lowercase()]),
            &format!("`{path}`|case differ"),
        );
    }
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let here = rewritten(str::to_owned);
    assert_eq!(quarrel(&here, &["run", DUEL, "--record", "replay"]).code, 0);
    let shard = quarrel(&here, &["balance", DUEL, "--seeds", "0..2", "--shard", "1/1"]);
    fs::write(here.path().join("shard"), shard.stdout).unwrap();
    for args in [
        &["--help"][..],
        &["run", DUEL],
        &["run", DUEL, "--json"],
        &["run", DUEL, "--speed", "1000"],
        &["replay", "replay"],
        &["resume", "replay", "--from", "1"],
        &["check", FOLDER],
        &["test", FOLDER],
        &["explain", "stat.hp", "--pack", FOLDER],
        &["balance", DUEL, "--seeds", "0..2"],
        &["merge", "shard", "--csv"],
        &["bench", DUEL],
        &["profile", DUEL],
        &["why", "replay", "--unit", "bay"],
        &["lock", FOLDER],
        &["keygen", "key"],
        &["bundle", FOLDER, "--out", "a.zip", "--sign", "key"],
        &["verify", "a.zip"],
        &["list"],
        &["diff", "runes-hardcore"],
        &["install", "a.zip"],
        &["new", "pack", "fresh"],
        &["completions", "bash"],
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let output =
            command(&here).args(args).stdin(Stdio::null()).stdout(closed).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), &*stderr), (Some(0), ""), "{args:?}");
    }
}

#[test]
fn a_closed_pipe_cuts_no_recording_or_save_short() {
    let here = rewritten(str::to_owned);
    let whole = quarrel(&here, &["run", DUEL, "--json"]).events();
    let (_, closed) = std::io::pipe().unwrap();
    let args = ["run", DUEL, "--record", "replay", "--save", "save"];
    assert!(command(&here).args(args).stdout(closed).status().unwrap().success());
    assert_eq!(quarrel(&here, &["replay", "replay", "--json"]).events(), whole);
    assert!(here.path().join("save").exists());
}
