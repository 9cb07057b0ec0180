//! Each name in the table and the notes of `docs/embedder/rust.md`, and those that other pages give.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use quarrel_host::{
    Bundle, Content, Error, Event, Library, Limits, Loader, Match, Options, Order, Orders, Pacer,
    Replay, Resume, Watcher,
};

use crate::support::{ROOT, files_in, folder, write};

const MANIFEST: &str = "name = 'ring'\nversion = '1.0.0'";

const RULES: &str = r#"
[rules]
sight = 2
ticks = 20

[option.power]
type = "whole"
default = 4

[unit.boxer]
stats.hp = 10
abilities = ["jab", "walk", "slip"]
look = { icon = "b" }

[ability.jab]
reach.range = 1
effects.hurt = { type = "damage", amount = { option = "power" } }

[ability.walk]
phase = "move"
effects.go = { type = "step" }

[ability.slip]
reach.range = 1
effects.hurt = { type = "script", lua = "slip.fall" }

[brain.chaser]
lua = "slip.think"
"#;

const SLIP: &str = r#"
return {
  fall = function() error("slipped") end,
  think = function(ctx) ctx:order(ctx.unit, "jab", { target = ctx:enemies()[1] }) end,
}
"#;

/// `cedar` is out of the others' sight.
const BOUT: &str = r#"
map = "......"
unit = [
  { name = "ash", type = "boxer", team = "red", at = [0, 0] },
  { name = "birch", type = "boxer", team = "blue", at = [1, 0] },
  { name = "cedar", type = "boxer", team = "green", at = [5, 0] },
]
"#;

const FILES: [(&str, &str); 4] = [
    ("pack.toml", MANIFEST),
    ("rules.toml", RULES),
    ("scripts/slip.lua", SLIP),
    ("scenarios/bout.toml", BOUT),
];

fn library() -> Library {
    let mut library = Library::default();
    library.add_pack(FILES);
    library
}

fn start(loader: Loader) -> Result<Match, Error> {
    Match::new(&loader.load("ring/bout")?, Options::default().with_seed(7))
}

/// Plays a tick on which `ash` jabs `birch`.
fn jab(game: &mut Match) -> Result<Vec<Event>, Error> {
    game.order(Order::new("ash", "jab").at_unit("birch"))?;
    Ok(game.step())
}

fn hp(game: &Match, name: &str) -> f64 {
    game.view().units.iter().find(|unit| unit.name == name).unwrap().stats["hp"]
}

fn names(events: &[Event]) -> Vec<&str> {
    events.iter().map(Event::name).collect()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn mods_settings_and_limits() -> Result<(), Error> {
    let mut library = library();
    library.add_pack([
        ("pack.toml", "name = 'tough'\nversion = '1.0.0'\ndepends.ring = '1'"),
        ("rules.toml", "[[patch]]\ntarget = 'unit.boxer'\nmul.stats.hp = 3"),
    ]);
    let loader = Loader::new(library).with_packs(["tough"]).with_setting("option.power", 7);
    let mut game = start(loader.clone())?;
    jab(&mut game)?;
    assert_eq!(hp(&game, "birch"), 10.0 * 3.0 - 7.0);

    let mut limits = Limits::default();
    limits.file_bytes = 10;
    limits.units = 2;
    let Err(Error::Content(found)) = loader.with_limits(limits).load("ring/bout") else {
        panic!("content past a limit is an error");
    };
    assert!(!found.is_empty());
    Ok(())
}

#[test]
fn bundles_and_locks() -> Result<(), Error> {
    const SIGNER: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
    let samples = Path::new(ROOT).join("tests/formats");
    let bundle = Bundle::open(&fs::read(samples.join("v1.zip")).unwrap(), &Limits::default())?;
    bundle.check_signer(&[SIGNER])?;
    assert!(bundle.check_signer(&[SIGNER.replace('d', "e")]).is_err());
    assert_eq!(Loader::default().try_bundle(&bundle)?, 1, "it has one test");

    // The bundle's pack doubles a jab of 4, against 20 hp.
    let home = folder(&[("bout.toml", BOUT)]);
    let content =
        Loader::default().with_bundle(&bundle).load(text(&home.path().join("bout.toml")))?;
    let mut game = Match::new(&content, Options::default())?;
    jab(&mut game)?;
    assert_eq!(hp(&game, "birch"), 12.0);

    let locked = Loader::new(library()).with_lock(samples.join("v1.lock"));
    assert!(start(locked).is_err(), "that lock does not list `ring`");
    Ok(())
}

#[test]
fn programs_and_the_built_in_brains() -> Result<(), Error> {
    let home = folder(&[("mine.lua", SLIP)]);
    let program = home.path().join("mine.lua");
    let mut game = start(Loader::new(library()).with_brain("red", text(&program)))?;
    game.step();
    assert_eq!(hp(&game, "birch"), 6.0);

    let loader = Loader::new(library()).with_setting("brain.chaser.lua", "'std.chase.think'");
    let mut game = start(loader.with_brain("blue", "chaser"))?;
    game.step();
    assert_eq!(hp(&game, "ash"), 6.0);
    Ok(())
}

#[test]
fn a_library_has_every_module_of_std_and_takes_more() -> Result<(), Error> {
    let modules =
        files_in("engine/packs/std").into_iter().map(|(file, _)| file.replace(".lua", ""));
    let all = String::from_iter(modules.map(|name| format!("require('std.{name}')\n")));
    assert!(all.contains("std.chase"));
    let mut library = library();
    library.add_std_scripts([("own.lua", all + "return { think = require('std.chase').think }")]);
    let loader = Loader::new(library).with_setting("brain.chaser.lua", "'std.own.think'");
    let mut game = start(loader.with_brain("blue", "chaser"))?;
    game.step();
    assert_eq!(hp(&game, "ash"), 6.0);
    Ok(())
}

#[test]
fn drawing_and_what_one_side_knows() -> Result<(), Error> {
    let mut game = start(Loader::new(library()))?;
    let map = game.map();
    assert_eq!((map.space, map.size, map.rows), ("square", [6, 1], vec!["......".to_owned()]));
    let kind = &game.view().units[0].kind;
    assert_eq!(game.content().definition("unit", kind).unwrap()["look"]["icon"], "b");

    jab(&mut game)?;
    assert_eq!([game.view().units.len(), game.view_for("red")?.units.len()], [3, 2]);
    assert_eq!(names(&game.events_for("blue")?), ["used", "damage"]);
    assert!(game.events_for("green")?.is_empty());
    assert!(matches!(game.view_for("pink"), Err(Error::Unknown(_))));
    Ok(())
}

#[test]
fn the_plane_is_drawn_in_metres() -> Result<(), Error> {
    let rules = r#"
        rules.space = "plane"
        [stat.aim]
        [unit.tank]
        stats.hp = 10
        abilities = ["smoke"]
        body = { radius = 1, mounts.turret.aim = "aim" }
        [ability.smoke]
        delivery = { type = "area", radius = 2.5, fuse = 5 }
        effects.hurt = { type = "damage", amount = 1 }
    "#;
    let field = r#"
        map.size = [40, 30]
        obstacle = [{ type = "circle", at = [20, 20], radius = 3 }]
        unit = [{ name = "ash", type = "tank", team = "red", at = [5.5, 6], heading = 90 }]
    "#;
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", MANIFEST),
        ("rules.toml", rules),
        ("scenarios/bout.toml", field),
    ]);
    let mut game = start(Loader::new(library))?;
    game.order(Order::new("ash", "smoke"))?;
    game.step();
    let (map, view) = (game.map(), game.view());
    assert!(map.rows.is_empty() && map.obstacles.iter().any(|obstacle| obstacle.radius == 3.0));
    assert_eq!((view.units[0].at, view.units[0].heading), ([5.5, 6.0], Some(90.0)));
    assert!(view.units[0].mounts.contains_key("turret"));
    assert!(view.areas[0].radius == 2.5 && view.areas[0].cells.is_empty());
    Ok(())
}

#[test]
fn refusals_faults_subscriptions_and_explanations() -> Result<(), Error> {
    let mut game = start(Loader::new(library()))?;
    game.subscribe(["refused", "fault", "damage"]);
    game.order(Order::new("cedar", "jab").at_unit("ash"))?;
    let refused = game.step();
    assert!(names(&refused) == ["refused"] && refused[0]["reason"] == "not_visible");
    game.order(Order::new("ash", "slip").at_unit("birch"))?;
    assert_eq!(names(&game.step()), ["fault"]);
    assert!(game.order(Order::new("nobody", "jab")).is_err());

    assert!(jab(&mut game)?[0]["why"].is_null());
    game.explain_events(true);
    let hit = jab(&mut game)?;
    assert_eq!(hit[0]["why"].as_array().unwrap().last().unwrap()["value"], 4);
    Ok(())
}

#[test]
fn pacing() {
    let (mut pacer, start) = (Pacer::new(10.0), Instant::now());
    let due = [0, 99, 100].map(|millis| pacer.is_due(start + Duration::from_millis(millis)));
    assert_eq!(due, [true, false, true]);
    let later = start + Duration::from_secs(1);
    pacer.pause();
    assert!(pacer.is_paused() && !pacer.is_due(later));
    pacer.step();
    assert_eq!([pacer.is_due(later), pacer.is_due(later)], [true, false]);
    pacer.set_rate(20.0);
    pacer.play();
    assert!(pacer.is_due(later));
}

#[test]
fn reloading_what_a_watcher_finds() -> Result<(), Error> {
    let home = folder(&[]);
    let file = |path| home.path().join("ring").join(path);
    FILES.iter().for_each(|(path, text)| write(file(*path), text));
    let (loader, scenario) = (Loader::default(), file("scenarios/bout.toml"));
    let mut game = Match::new(&loader.load(text(&scenario))?, Options::default())?;
    let watcher = Watcher::new(&loader, text(&scenario), game.content())?;
    assert!(watcher.poll().is_none());
    // Only a test that is failing waits this long.
    let saved = || watcher.wait(Duration::from_secs(60)).expect("the save is noticed");

    write(file("rules.toml"), &RULES.replace("default = 4", "default = 9"));
    let edited = saved()?;
    assert!(edited.changes_since(game.content()).iter().any(|line| line.ends_with("4 -> 9")));
    game.reload(&edited)?;
    write(file("rules.toml"), "[rules");
    game.reload_failed(&saved().err().expect("it does not load"));
    assert_eq!(names(&jab(&mut game)?), ["reloaded", "reload_failed", "used", "damage"]);
    assert_eq!(hp(&game, "birch"), 1.0);
    Ok(())
}

#[test]
fn rolling_back_and_branching() -> Result<(), Error> {
    let mut game = start(Loader::new(library()))?;
    game.keep_history(10);
    jab(&mut game)?;
    let (snapshot, hash, mut fork) = (game.snapshot(), game.hash(), game.fork()?);
    jab(&mut game)?;
    assert_eq!([hp(&game, "birch"), hp(&fork, "birch")], [2.0, 6.0]);
    jab(&mut fork)?;
    assert!(fork.hash() == game.hash() && fork.hash() != hash);
    game.rewind(1)?;
    assert_eq!(game.hash(), hash);
    assert_eq!(Match::restore(game.content(), &snapshot)?.hash(), hash);
    Ok(())
}

#[test]
fn recording_saving_and_reading_back() -> Result<(), Error> {
    let home = folder(&[]);
    let (recording, save) = (home.path().join("a.replay"), home.path().join("a.save"));
    let mut game = start(Loader::new(library()))?;
    game.subscribe([]);
    game.step();
    game.record(File::create(&recording).unwrap());
    jab(&mut game)?;
    game.save(&save)?;
    jab(&mut game)?;
    game.keep_history(10);
    assert!(game.rewind(3).is_err(), "it is being recorded");
    game.stop_recording();
    assert!(game.take_recording_error().is_none());

    let replay = Replay::read(File::open(&recording).unwrap())?.with_limits(Limits::default());
    replay.verify()?;
    let events = replay.events(0).collect::<Result<Vec<_>, _>>()?;
    assert_eq!(names(&events), ["used", "damage", "used", "damage"]);
    assert_eq!(hp(&replay.seek(2)?, "birch"), 6.0);
    for (orders, left) in [(Orders::Outside, 2.0), (Orders::Live, 6.0)] {
        let mut resumed = replay.resume(Resume::default().from_tick(2).with_orders(orders))?;
        resumed.step();
        assert_eq!(hp(&resumed, "birch"), left);
    }
    assert_eq!(Replay::open(&save)?.resume(Resume::default())?.tick(), 2);
    Ok(())
}

#[test]
fn content_is_shared_between_threads_and_a_match_is_sent() -> Result<(), Error> {
    let content: Content = Loader::new(library()).load("ring/bout")?;
    let mut sent = Match::new(&content.clone(), Options::default())?;
    let hashes = std::thread::scope(|scope| {
        let shared = scope.spawn(|| {
            let mut game = Match::new(&content, Options::default())?;
            jab(&mut game).map(|_| game.hash())
        });
        let moved = scope.spawn(move || jab(&mut sent).map(|_| sent.hash()));
        (shared.join().unwrap(), moved.join().unwrap())
    });
    assert_eq!(hashes.0?, hashes.1?);
    Ok(())
}
