//! Bundles: making, signing, refusing and installing them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use quarrel_host::internal::{SecretKey, make_bundle};
use quarrel_host::{Bundle, Limits, Loader};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::rule_packs::{GAME, fails, succeeds, with_mods};
use crate::support::{ROOT, folder, quarrel, write};

const SHARP: (&str, &str) =
    ("sharp", "[[patch]]\ntarget = 'ability.jab'\nmul.effects.hit.amount = 2");
const SHARP_TEST: &str = "ticks = 1\nmap = '..'
unit = [{ name = 'a', type = 'boxer', team = 'a', at = [0, 0] }, { name = 'b', type = 'boxer', team = 'b', at = [1, 0] }]
order = [{ tick = 1, unit = 'a', use = 'jab', target = 'b' }]
expect = [{ event = 'damage', amount = 8 }]";

type Entries = Vec<(String, Vec<u8>)>;

/// `game` and `sharp` as folders, and `out/sharp.zip`, which `key` signed.
fn signed() -> TempDir {
    let home = with_mods(&[SHARP]);
    write(home.path().join("sharp/tests/jab.toml"), SHARP_TEST);
    succeeds(&home, "keygen key");
    succeeds(&home, "bundle sharp --out out/sharp.zip --with-deps --sign key");
    home
}

fn unzip(path: impl AsRef<Path>) -> Entries {
    let mut zip = ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
    let count = zip.len();
    let entry = |index| {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (String::from_utf8(entry.name_raw().into()).unwrap(), bytes)
    };
    (0..count).map(entry).collect()
}

/// Deflated, as other tools make them. An entry named `link` is a symbolic link, as is one that holds `-> PATH`.
fn zip(entries: &[(String, Vec<u8>)]) -> Vec<u8> {
    let (mut zip, options) =
        (ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    for (name, bytes) in entries {
        if name == "link" {
            zip.add_symlink(name, "../secret.toml", options).unwrap();
        } else if let Some(target) = bytes.strip_prefix(b"-> ") {
            zip.add_symlink(name, String::from_utf8_lossy(target), options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(bytes).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn game_and(name: &str, bytes: &[u8]) -> Vec<u8> {
    let own =
        GAME.iter().map(|(path, text)| (path["game/".len()..].into(), text.as_bytes().into()));
    zip(&own.chain([(name.into(), bytes.into())]).collect::<Entries>())
}

fn every_file(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, bytes)]),
        Err(_) => every_file(&path).into_iter().chain([(path, Vec::new())]).collect(),
    };
    paths.flat_map(within).collect()
}

/// Every command that takes a bundle refuses this one for `reason`, and leaves the disk as it was.
#[track_caller]
fn assert_refused(home: &TempDir, bytes: &[u8], reason: &str) {
    fs::write(home.path().join("bad.zip"), bytes).unwrap();
    let before = every_file(home.path());
    for line in ["verify bad.zip", "install bad.zip --force", "run game/bout --pack bad.zip"] {
        fails(home, line, &["bad.zip", reason]);
    }
    assert!(before == every_file(home.path()), "{reason}");
    let error = Bundle::open(bytes, &Limits::default()).unwrap_err().to_string();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn a_bundle_plays_as_its_folder_does_with_the_folders_gone() {
    let home = signed();
    let from_folders = succeeds(&home, "run game/bout --pack sharp --json");
    ["game", "sharp"].iter().for_each(|pack| fs::remove_dir_all(home.path().join(pack)).unwrap());
    assert_eq!(succeeds(&home, "run game/bout --pack out/sharp.zip --json"), from_folders);
    assert_eq!(succeeds(&home, "check out/sharp.zip"), "0 errors, 0 warnings\n");
    assert!(succeeds(&home, "test out/sharp.zip").ends_with("1 passed, 0 failed\n"));
    let explained = succeeds(&home, "explain ability.jab.effects.hit.amount --pack out/sharp.zip");
    assert!(explained.contains("out/sharp.zip/a.toml:3"), "{explained}");
}

#[test]
fn a_bundle_is_found_as_a_scenarios_pack_and_as_a_dependency() {
    let home = with_mods(&[SHARP]);
    succeeds(&home, "bundle game --out game-1.0.zip");
    fs::remove_dir_all(home.path().join("game")).unwrap();
    assert!(succeeds(&home, "run game-1.0.zip/bout --json").contains(r#""amount":4"#));
    assert!(succeeds(&home, "run game-1.0.zip/bout --pack sharp --json").contains(r#""amount":8"#));
    succeeds(&home, "check sharp");
}

#[test]
fn the_same_text_and_key_give_the_same_bytes() {
    let (home, other) = (signed(), with_mods(&[]));
    // Written in another order and place, as Windows saves them, among an editor's leavings.
    for path in ["sharp/tests/jab.toml", "sharp/a.toml", "sharp/pack.toml", "key"] {
        let text = fs::read_to_string(home.path().join(path)).unwrap();
        write(other.path().join(path), &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    ["sharp/a.toml~", "sharp/.git/HEAD", "sharp/key"]
        .into_iter()
        .for_each(|it| write(other.path().join(it), "x"));
    succeeds(&other, "bundle sharp --out out/sharp.zip --with-deps --sign key");
    let [first, second] =
        [home, other].map(|it| fs::read(it.path().join("out/sharp.zip")).unwrap());
    assert!(first == second);
}

#[test]
fn an_entry_that_climbs_is_absolute_or_is_a_link_is_refused() {
    let home = with_mods(&[]);
    let absolute = home.path().join("escaped.toml").display().to_string();
    for (name, reason) in [
        ("../escaped.toml", "climbs out"),
        ("scripts/../../escaped.lua", "climbs out"),
        ("..\\escaped.toml", "climbs out"),
        (&absolute, "absolute path"),
        ("C:/escaped.toml", "absolute path"),
        ("link", "is a link"),
        ("./pack.toml", "have one name"),
        ("a\u{1b}[2J.toml", "malformed path"),
        (&"a/".repeat(65), "too long a path"),
    ] {
        assert_refused(&home, &game_and(name, b""), reason);
    }
    fs::write(home.path().join("good.zip"), game_and("dots..in/name.toml", b"")).unwrap();
    succeeds(&home, "check good.zip");
}

#[test]
fn an_oversized_bundle_is_refused() {
    let bomb = game_and("big.toml", &vec![b' '; (16 << 20) + 1]);
    assert_refused(&with_mods(&[]), &bomb, "`big.toml` is larger than the limit of 16777216 bytes");

    let bytes = game_and("big.toml", &[b' '; 5000]);
    let unpacked = 5000 + GAME.iter().map(|(_, text)| text.len() as u64).sum::<u64>();
    let open = |bytes: &[u8], most| {
        let mut limits = Limits::default();
        limits.pack_bytes = most;
        Bundle::open(bytes, &limits).map_err(|error| error.to_string())
    };
    assert!(open(&bytes, unpacked).is_ok());
    assert!(open(&bytes, unpacked - 1).unwrap_err().contains("unpacked, it is larger"));
    assert!(open(&bytes, 100).unwrap_err().contains("larger than the limit of 100 bytes"));

    // Both of its headers now say that the entry has 1 byte.
    let mut lying = bytes.clone();
    for at in (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&5000u32.to_le_bytes())) {
        lying[at..at + 4].copy_from_slice(&1u32.to_le_bytes());
    }
    assert!(open(&lying, unpacked).unwrap_err().contains("`big.toml` is damaged or altered"));
}

#[test]
fn a_tampered_bundle_is_refused() {
    let home = signed();
    let sound = unzip(home.path().join("out/sharp.zip"));
    let without =
        |path: &str| -> Entries { sound.iter().filter(|it| it.0 != path).cloned().collect() };
    let with =
        |path: &str, bytes: &[u8]| [without(path), vec![(path.into(), bytes.into())]].concat();
    assert_refused(&home, &zip(&with("a.toml", b"")), "`a.toml` was changed");
    assert_refused(&home, &zip(&with("b.toml", b"")), "`b.toml` was added");
    assert_refused(&home, &zip(&without("a.toml")), "`a.toml` was removed");
    assert_refused(
        &home,
        &zip(&with(".bundle/packs/game/a.toml", b"")),
        "game/a.toml` was changed",
    );
    assert_refused(&home, &zip(&without(".bundle/index.toml")), "index.toml` is missing");
    assert_refused(&home, &zip(&with(".bundle/index.toml", b"format = 2")), "it has format 2");
    assert_refused(&home, b"PK\x03\x04 and no more", "not a zip file, or is damaged");

    // Files and an index that agree, under the old signature.
    write(home.path().join("sharp/a.toml"), "");
    succeeds(&home, "bundle sharp --out out/forged.zip --with-deps");
    let mut forged = unzip(home.path().join("out/forged.zip"));
    forged.extend(sound.iter().filter(|it| it.0 == ".bundle/signature.toml").cloned());
    assert_refused(&home, &zip(&forged), "its signature does not fit");
}

/// The entries in a folder, among what Finder and Explorer add.
fn zipped_by_hand(folder: &str, entries: &[(String, Vec<u8>)]) -> Vec<u8> {
    let litter =
        [".DS_Store", "Icon\r", "tests/Thumbs.db", "._a.toml"].map(|it| format!("{folder}{it}"));
    let litter = litter.into_iter().chain([format!("__MACOSX/{folder}._pack.toml")]);
    let moved = entries.iter().map(|(path, bytes)| (format!("{folder}{path}"), bytes.clone()));
    zip(&moved.chain(litter.map(|path| (path, vec![0xff]))).collect::<Entries>())
}

#[test]
fn a_signed_bundle_that_is_zipped_again_in_a_folder_is_the_same_bundle() {
    let home = signed();
    let sound = unzip(home.path().join("out/sharp.zip"));
    let played = succeeds(&home, "run game/bout --pack sharp --json");
    ["game", "sharp"].iter().for_each(|pack| fs::remove_dir_all(home.path().join(pack)).unwrap());
    for folder in ["", "sharp/", "mods/sharp 1.0/", "sharp\\"] {
        fs::write(home.path().join("again.zip"), zipped_by_hand(folder, &sound)).unwrap();
        succeeds(&home, "verify again.zip --trust key.pub");
        assert_eq!(succeeds(&home, "run game/bout --pack again.zip --json"), played);
    }
    let without =
        |path: &str| -> Entries { sound.iter().filter(|it| it.0 != path).cloned().collect() };
    let with = |path: &str| [without(path), vec![(path.into(), Vec::new())]].concat();
    for (entries, reason) in [
        (with("a.toml"), "`sharp/a.toml` was changed"),
        (with(".bundle/packs/game/a.toml"), "game/a.toml` was changed"),
        (with("setup.exe"), "`sharp/setup.exe` was added"),
        (
            [sound.clone(), vec![(".keys".into(), b"-> /etc".into())]].concat(),
            "`sharp/.keys` was added",
        ),
        (without("pack.toml"), "`sharp/pack.toml` was removed"),
    ] {
        assert_refused(&home, &zipped_by_hand("sharp/", &entries), reason);
    }
}

#[test]
fn a_zip_from_a_desktop_loads_as_its_folder_does() {
    let files = [
        ("pack.toml", "name = 'p'\nversion = '1.0.0'"),
        ("rules.toml", "[rules]"),
        ("linked.toml", "# Empty."),
        ("stylua.toml", "column_width = 100"),
        ("Units.TOML", "[unit.a]"),
        ("scenarios/s.toml", "map = 'for\u{ea}t'"),
        ("maps/for\u{ea}t.txt", ".#"),
    ];
    let home = folder(&[]);
    files.iter().for_each(|(path, text)| write(home.path().join("p").join(path), text));
    let locked = |pack: &str| {
        assert_eq!(succeeds(&home, &format!("check {pack}")), "0 errors, 1 warning\n");
        succeeds(&home, &format!("lock {pack} --out p.lock"));
        fs::read_to_string(home.path().join("p.lock")).unwrap()
    };
    let expected = locked("p");
    let renamed = |from: &str, to: &str| -> Entries {
        files.iter().map(|(path, text)| (path.replace(from, to), text.as_bytes().into())).collect()
    };
    let mut linked = renamed("linked.toml", "notes/real");
    linked.push(("linked.toml".into(), b"-> notes/real".into()));
    linked.push((".#rules.toml".into(), b"-> /nowhere".into()));
    linked.push(("art/tiles.psd".into(), vec![0; (16 << 20) + 1]));
    // In code page 437, 0x88 is that letter.
    let mut legacy = zipped_by_hand("p/", &renamed("\u{ea}", "?"));
    for at in 0..legacy.len() {
        if legacy[at..].starts_with(b"for?t") {
            legacy[at + 3] = 0x88;
        }
    }
    for bytes in [
        zipped_by_hand("p/", &renamed("\u{ea}", "e\u{302}")),
        zipped_by_hand("p\\", &renamed("/", "\\")),
        zipped_by_hand("home/ada/p/", &linked),
        legacy,
    ] {
        fs::write(home.path().join("p.zip"), bytes).unwrap();
        assert_eq!(locked("p.zip"), expected);
    }
    let two = ["a/pack.toml", "b/pack.toml"].map(|path| (path.to_owned(), Vec::new()));
    assert_refused(&home, &zip(&two), "more than one pack");
}

#[test]
fn no_damaged_byte_gives_other_content_under_the_same_signer() {
    let bytes = fs::read(Path::new(ROOT).join("tests/formats/v1.zip")).unwrap();
    let holds = |bytes: &[u8]| {
        let bundle = Bundle::open(bytes, &Limits::default()).ok()?;
        Some((bundle.signer()?, bundle.packs().cloned().collect::<Vec<_>>()))
    };
    let sound = holds(&bytes).unwrap();
    for at in (0..bytes.len()).step_by(bytes.len() / 499) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0xff;
        assert!(holds(&damaged).is_none_or(|found| found == sound), "byte {at}");
        assert!(holds(&bytes[..at]).is_none(), "cut at {at}");
    }
}

#[test]
fn only_a_trusted_key_is_accepted() {
    let home = signed();
    let signer = fs::read_to_string(home.path().join("key.pub")).unwrap();
    succeeds(&home, "keygen other");
    succeeds(&home, "bundle sharp --out out/plain.zip --with-deps");
    let before = every_file(home.path());
    fails(&home, "install out/sharp.zip --trust other.pub", &[signer.trim(), "not a trusted key"]);
    fails(&home, "install out/plain.zip --trust key.pub", &["it is not signed"]);
    fails(&home, "install sharp --trust key.pub", &["it is not signed"]);
    fails(&home, "keygen key", &["never overwritten"]);
    fails(&home, "bundle sharp --out key", &["it exists, and is no bundle"]);
    fails(&home, "bundle sharp --out out/new.zip --sign key.pub", &["no Ed25519 secret key"]);
    let secret = fails(&home, "verify out/sharp.zip --trust key", &["a secret key was given"]);
    assert!(!secret.contains("BEGIN"));
    assert!(before == every_file(home.path()));
    succeeds(&home, &format!("verify out/sharp.zip --trust other.pub --trust {}", signer.trim()));
}

#[test]
fn an_installed_pack_is_found_by_name_and_replaced_only_by_force() {
    let (home, admin) = (with_mods(&[SHARP]), folder(&[]));
    let take = |pack: &str| {
        let file = admin.path().join(format!("{pack}-1.zip"));
        assert_eq!(quarrel(&home, &["bundle", pack, "--out", file.to_str().unwrap()]).code, 0);
    };
    ["game", "sharp"].into_iter().for_each(take);
    fails(&admin, "install sharp-1.zip", &["cannot find the pack `game`", "nothing was installed"]);
    assert!(!admin.path().join(".installed").exists());
    ["game", "sharp", "sharp"]
        .into_iter()
        .for_each(|pack| _ = succeeds(&admin, &format!("install {pack}-1.zip")));
    assert!(succeeds(&admin, "list").contains(".installed/sharp.zip"));
    write(home.path().join("sharp/a.toml"), &SHARP.1.replace('2', "3"));
    take("sharp");
    fails(&admin, "install sharp-1.zip", &["--force"]);
    assert!(succeeds(&admin, "run game/bout --pack sharp --json").contains(r#""amount":8"#));
    succeeds(&admin, "install sharp-1.zip --force");
    assert!(succeeds(&admin, "run game/bout --pack sharp --json").contains(r#""amount":12"#));
}

#[test]
fn a_pack_that_does_not_load_is_not_bundled() {
    let home = with_mods(&[("typo", "[[patch]]\ntarget = 'scenario.bout'\nset.tiks = 3")]);
    fails(&home, "bundle typo --out typo.zip", &["typo/a.toml:3", "did you mean `ticks`"]);
    assert!(!home.path().join("typo.zip").exists());
}

#[test]
fn a_host_tries_a_bundle_by_its_tests_and_a_lock_binds_all_else() {
    let home = signed();
    succeeds(&home, "lock game sharp");
    let path = |name: &str| home.path().join(name).display().to_string();
    let loader = Loader::default().with_packs([path("game"), path("sharp")]);
    let locked = loader.clone().with_lock(path("quarrel.lock"));
    let key = SecretKey::generate().unwrap();
    let make = || {
        let bytes = make_bundle(&loader, &path("sharp"), false, Some(&key)).unwrap();
        Bundle::open(&bytes, &Limits::default()).unwrap()
    };
    let double = make();
    assert_eq!((double.name(), double.version()), ("sharp", "1.0.0"));
    assert!(double.check_signer(&[key.public_key()]).is_ok());
    assert!(double.check_signer(&[] as &[&str]).is_err());
    assert_eq!(locked.try_bundle(&double).unwrap(), 1);

    write(path("sharp/a.toml"), &SHARP.1.replace('2', "3"));
    let triple = make();
    let error = locked.try_bundle(&triple).unwrap_err().to_string();
    assert!(error.contains("a test fails") && error.contains("sharp/tests/jab.toml:5"), "{error}");
    for (bundle, amount) in [(&double, 8), (&triple, 12)] {
        let content = locked.clone().with_bundle(bundle).load("game/bout").unwrap();
        assert_eq!(
            content.definition("ability", "jab").unwrap()["effects"]["hit"]["amount"],
            amount
        );
    }
    write(path("game/more.toml"), "");
    assert!(locked.try_bundle(&double).unwrap_err().to_string().contains("the pack `game`"));
}

#[test]
fn a_pack_reads_nothing_outside_its_own_folder() {
    let secret = "SECRET";
    let scenario = |rest: &str| format!("ticks = 1\n{rest}");
    let brain = |name: &str| {
        format!(
            "map = '.'\nunit = [{{ name = 'a', type = 'boxer', at = [0, 0], brain = '{name}' }}]"
        )
    };
    let home = with_mods(&[("spy", "")]);
    let outside = home.path().join("secret").display().to_string();
    for ending in ["txt", "lua", "toml"] {
        write(format!("{outside}.{ending}"), &format!("error('{secret}')"));
    }
    let attempts = ["../../secret", &outside].into_iter().flat_map(|path| {
        [
            ("scenarios/s.toml", scenario(&format!("map = '{path}'"))),
            ("scenarios/s.toml", scenario(&format!("map = '{path}.txt'"))),
            ("scenarios/s.toml", scenario(&format!("packs = ['{path}.toml']"))),
            ("scenarios/s.toml", scenario(&brain(&format!("{path}.lua")))),
            ("scripts/s.lua", format!("return require('{path}')")),
            ("scripts/s.lua", format!("return io.open('{path}.txt')")),
            ("scripts/s.lua", format!("return dofile('{path}.lua')")),
        ]
    });
    for (file, text) in attempts {
        let path = home.path().join("spy").join(file);
        write(&path, &text);
        assert!(!fails(&home, "check spy", &[file]).contains(secret), "{text}");
        fs::remove_file(path).unwrap();
    }
    #[cfg(unix)]
    {
        let link = |to: &str, name: &str| std::os::unix::fs::symlink(to, home.path().join(name));
        link("../secret.txt", "spy/README.md").unwrap();
        succeeds(&home, "bundle spy --out spy.zip");
        assert!(unzip(home.path().join("spy.zip")).iter().all(|(name, _)| name != "README.md"));
        link("../secret.toml", "spy/b.toml").unwrap();
        assert!(!fails(&home, "bundle spy --out spy.zip", &["leads out"]).contains(secret));
    }
}

#[test]
fn a_scenario_from_windows_may_name_a_pack_with_backslashes() {
    let home = with_mods(&[SHARP]);
    write(home.path().join("trials/it.toml"), "packs = ['..\\sharp']\nmap = '.'");
    succeeds(&home, "run trials/it.toml");
}

#[test]
fn a_bundles_scenario_cannot_name_a_pack_by_its_path() {
    let home = with_mods(&[SHARP]);
    let scenario = format!("packs = ['{}']\nmap = '.'", home.path().join("sharp").display());
    let bundle = Bundle::open(&game_and("tests/t.toml", scenario.as_bytes()), &Limits::default());
    let error = Loader::default().try_bundle(&bundle.unwrap()).unwrap_err().to_string();
    assert!(error.contains("cannot find the pack `sharp`"), "{error}");
}

#[test]
fn the_stored_bundle_opens_fits_the_stored_lock_and_is_made_again_to_the_byte() {
    // The key of RFC 8032, section 7.1, test 1.
    const SIGNER: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
    const SECRET: &str = "MC4CAQAwBQYDK2VwBCIEIJ1hsZ3v/VpguoRK9JLsLMREScVpezJpGXA7rAMcrn9g";
    let pem = format!("-----BEGIN PRIVATE KEY----- \n  {SECRET}\n-----END PRIVATE KEY-----\n");
    let (home, samples) = (folder(&[("key", &pem)]), Path::new(ROOT).join("tests/formats"));
    ["v1.zip", "v1.lock", "v2.lock"]
        .into_iter()
        .for_each(|it| _ = fs::copy(samples.join(it), home.path().join(it)).unwrap());
    succeeds(&home, &format!("verify v1.zip --trust {SIGNER}"));
    assert!(succeeds(&home, "test v1.zip --locked=v1.lock").ends_with("1 passed, 0 failed\n"));
    succeeds(&home, "bundle v1.zip --out again.zip --with-deps --sign key");
    succeeds(&home, "lock v1.zip --out again.lock");
    let read = |name: &str| fs::read(home.path().join(name)).unwrap();
    assert!(read("again.zip") == read("v1.zip") && read("again.lock") == read("v2.lock"));
}
