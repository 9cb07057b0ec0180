use std::path::Path;

use tempfile::TempDir;

use super::*;
use crate::Sources;

pub struct Disk(TempDir);

impl Disk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, path: &str) -> String {
        self.0.path().canonicalize().unwrap().join(path).display().to_string()
    }

    /// The path as messages have it.
    pub fn shown(&self, path: &str) -> String {
        crate::path_text(Path::new(&self.path(path)))
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    pub fn pack(&self, folder: &str, name: &str, more: &str) -> &Self {
        self.write(
            &format!("{folder}/pack.toml"),
            format!("name = '{name}'\nversion = '1.0.0'\n{more}"),
        )
    }

    pub fn request(&self, scenario: Option<&str>, packs: &[&str]) -> Request {
        Request {
            available: Vec::new(),
            scenario: scenario.map(|s| self.path(s)),
            packs: packs.iter().map(|p| self.path(p)).collect(),
        }
    }

    fn gather(&self, scenario: Option<&str>, packs: &[&str]) -> Result<Sources, Diagnostics> {
        gather(&self.request(scenario, packs), &shipped(), &Limits::default())
    }
}

fn shipped() -> Library {
    let mut library = Library::default();
    library.add_pack([("pack.toml", "name = 'extra'\nversion = '1.0.0'")]);
    library.add_pack([
        ("pack.toml", "name = 'game'\nversion = '1.0.0'"),
        ("rules.toml", "[rules]"),
        ("scenarios/yard.toml", "map = '.'"),
        ("tests/more.toml", "packs = ['extra']\nmap = '.'"),
    ]);
    library
}

fn names(sources: &Sources) -> Vec<&str> {
    sources.packs.iter().map(|pack| &*pack.name).collect()
}

#[track_caller]
fn assert_refused(result: Result<Sources, Diagnostics>, expected: &str) {
    assert_found(&Vec::from_iter(result.unwrap_err().errors().map(brief)), &[expected]);
}

#[test]
fn listed_packs_win_then_neighbours_then_shipped_ones() {
    let disk = Disk::new();
    disk.pack("a/mod", "mod", ON_GAME).pack("b/game", "game", "");
    let alone = disk.gather(None, &["a/mod"]).unwrap();
    assert_eq!((names(&alone), &alone.packs[1].folder), (vec!["std", "game", "mod"], &None));
    assert_eq!((alone.requested(), alone.warnings.len()), (vec!["mod"], 0));

    disk.pack("a/game-1.0", "game", "");
    let beside = disk.gather(None, &["a/mod"]).unwrap();
    assert_eq!(beside.packs[1].root, disk.shown("a/game-1.0"));
    assert_found(
        &Vec::from_iter(beside.warnings.iter().map(brief)),
        &["a/game-1.0|not the shipped `game`"],
    );

    let listed = disk.gather(None, &["a/mod", "b/game"]).unwrap();
    assert_eq!(listed.packs[1].root, disk.shown("b/game"));
    assert_found(
        &Vec::from_iter(listed.warnings.iter().map(brief)),
        &["b/game`, and not|a/game-1.0", "not the shipped `game`"],
    );
}

#[test]
fn a_scenario_brings_its_own_pack_and_those_it_lists() {
    let disk = Disk::new();
    disk.pack("mod", "mod", ON_GAME).pack("far/away", "away", "");
    disk.write("mod/scenarios/s.toml", "packs = ['../../far/away', 'extra']\nmap = '.'");
    disk.write("loose.toml", "packs = ['mod']\nmap = '.'").write("lost.toml", "\npacks = ['mdo']");
    for scenario in ["mod/scenarios/s.toml", "mod/s"] {
        assert_eq!(
            names(&disk.gather(Some(scenario), &[]).unwrap()),
            ["std", "game", "mod", "away", "extra"]
        );
    }
    let loose = disk.gather(Some("loose.toml"), &[]).unwrap();
    assert_eq!(loose.folders(), [Path::new(&disk.path("mod")), Path::new(&disk.path(""))]);
    assert!(load(&loose, &Limits::default()).unwrap().scenario.is_some());
    assert_refused(disk.gather(Some("lost.toml"), &[]), "lost.toml:2:|`mod`");
}

#[test]
fn shipped_scenarios_and_tests_are_found_by_name() {
    let (library, limits) = (shipped(), Limits::default());
    assert_eq!(
        (library.pack_names().join(" "), library.scenario_names().join(" ")),
        ("extra game".into(), "game/yard".into())
    );
    let request = Request { available: Vec::new(), scenario: None, packs: vec!["game".into()] };
    let sources = gather(&request, &library, &limits).unwrap();
    assert_eq!(
        (sources.scenarios("game"), sources.tests("game")),
        (vec!["scenarios/yard.toml"], vec!["tests/more.toml"])
    );
    let by_name = |name: &str| {
        gather(&Request { scenario: Some(name.into()), ..request.clone() }, &library, &limits)
    };
    assert_eq!(sources.with_scenario("game", "scenarios/yard.toml"), by_name("game/yard").ok());
    let test = gather(&request.inside("game", "tests/more.toml"), &library, &limits).unwrap();
    assert_eq!(names(&test), ["std", "game", "extra"]);
    assert_refused(by_name("game/yrad"), "`yard`");
    assert_refused(by_name("gmae/yard"), "`game/yard`");
}

#[test]
fn the_hash_follows_the_text_and_not_how_or_where_it_was_saved() {
    let (clean, messy) = (Disk::new(), Disk::new());
    clean.pack("p", "p", "").write("p/a.toml", "[rules]\n# é\n");
    messy.pack("q", "p", "").write("q/a.toml", "\u{feff}[rules]\r\n# é\r\n");
    for junk in
        ["q/.a.toml", "q/a.toml~", "q/#a.toml#", "q/a.toml.bak", "q/.git/x.toml", "q/art.psd"]
    {
        messy.write(junk, [0xff]);
    }
    let hash = |disk: &Disk, pack| disk.gather(None, &[pack]).unwrap().content_hash();
    assert_eq!(hash(&clean, "p"), hash(&messy, "q"));
    messy.write("q/scripts/a.lua", "");
    assert_ne!(hash(&clean, "p"), hash(&messy, "q"));
}

#[test]
fn stored_sources_load_after_their_files_are_gone() {
    let disk = Disk::new();
    disk.pack("game", "game", "").write("game/a.toml", "rules.ticks = 7");
    let sources = disk.gather(None, &["game"]).unwrap();
    drop(disk);
    let mut stored: Sources =
        serde_json::from_str(&serde_json::to_string(&sources).unwrap()).unwrap();
    assert_eq!(stored, sources);
    assert_eq!(load(&stored, &Limits::default()).unwrap().rules.game.ticks, Some(7));
    stored.packs[0].files.clear();
    assert!(load(&stored, &Limits::default()).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn unreadable_and_oversized_files_name_the_cause() {
    let disk = Disk::new();
    disk.pack("p", "p", "").write("p/a.toml", b"[rules]\n# caf\xe9\n");
    assert_refused(disk.gather(None, &["p"]), "a.toml:2:|not UTF-8");
    disk.write("p/a.toml", b"\xff\xfe[\0");
    assert_refused(disk.gather(None, &["p"]), "UTF-16");
    disk.write("p/a.toml", "#".repeat(2001));
    for (file_bytes, pack_bytes, expected) in
        [(2000, 9000, "a.toml|limit of 2000"), (2001, 1500, "limit of 1500")]
    {
        let mut limits = Limits::default();
        (limits.file_bytes, limits.pack_bytes) = (file_bytes, pack_bytes);
        let errors = gather(&disk.request(None, &["p"]), &shipped(), &limits);
        assert_refused(errors, expected);
    }
    assert_refused(disk.gather(None, &[""]), "has no pack.toml");
}

#[cfg(unix)]
#[test]
fn a_link_may_not_lead_out_of_its_pack() {
    let disk = Disk::new();
    disk.pack("p", "p", "").write("p/notes", "[rules]").write("outside.toml", "");
    let link =
        |target, name| std::os::unix::fs::symlink(disk.path(target), disk.path(name)).unwrap();
    link("p/notes", "p/a.toml");
    link("nowhere", "p/.#a.toml");
    assert_eq!(&*disk.gather(None, &["p"]).unwrap().packs[1].files["a.toml"], "[rules]");
    link("outside.toml", "p/b.toml");
    assert_refused(disk.gather(None, &["p"]), "b.toml|leads out");
}

#[test]
#[cfg(not(feature = "bundles"))]
fn without_its_feature_a_bundle_is_refused_only_where_it_may_be_needed() {
    let disk = Disk::new();
    disk.write("base-1.0.0.zip", b"PK\x05\x06").pack("alone", "alone", "");
    disk.pack("mod", "mod", "depends.base = '1'");
    assert!(disk.gather(None, &["alone"]).is_ok());
    for pack in ["base-1.0.0.zip", "mod"] {
        let errors: Vec<_> = disk.gather(None, &[pack]).unwrap_err().errors().map(brief).collect();
        assert_found(&errors, &["base-1.0.0.zip|the Cargo feature `bundles`"]);
    }
}

#[test]
fn other_tools_settings_are_no_part_of_a_pack_but_content_of_their_names_is() {
    let disk = Disk::new();
    disk.pack("p", "p", "").write("p/stylua.toml", "indent_type = 'Spaces'");
    disk.write("p/selene.toml", "std = 'luau'\n[rules]\nshadowing = 'allow'");
    disk.write("p/tools/Cargo.toml", "[package]\n[patch.crates-io]");
    disk.write("p/node_modules/a/b.toml", "c = 1");
    disk.write("p/cliff.toml", "[terrain.cliff]").write("p/foreman.toml", "[unti.foreman]");
    disk.write("p/scenarios/fly.toml", "map = '.'");
    let sources = disk.gather(None, &["p"]).unwrap();
    let kept = ["cliff.toml", "foreman.toml", "pack.toml", "scenarios/fly.toml"];
    assert_eq!(Vec::from_iter(sources.packs[1].files.keys()), kept);
}
