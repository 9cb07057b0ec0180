//! What takes Rust to check. tests/embedding/api.c uses the library as C does.

use std::ffi::{CStr, CString, c_char};
use std::{ptr, slice, thread};

use quarrel_host::{Content, Library, Loader, Match, Options, Order, View};

use crate::data::{QuarrelData, quarrel_data_free};
use crate::frame::*;
use crate::game::*;
use crate::handles::{make, with, with_deep};
use crate::orders::*;
use crate::status::QuarrelStatus::*;
use crate::status::{QuarrelStatus, call, quarrel_last_error};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

fn load(folder: &str, scenario: &str) -> Content {
    Loader::default().with_packs([format!("{ROOT}/{folder}")]).load(scenario).unwrap()
}

/// The scenario `duel` of each shipped pack that has one.
fn shipped_duels() -> impl Iterator<Item = Content> {
    let folders = std::fs::read_dir(format!("{ROOT}/content")).unwrap().map(Result::unwrap);
    folders.filter(|it| it.path().join("scenarios/duel.toml").exists()).map(|folder| {
        let pack = folder.file_name().into_string().unwrap();
        load(&format!("content/{pack}"), &format!("{pack}/duel"))
    })
}

fn embedded(rules: &str, script: &str, scenario: &str) -> Content {
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'it'\nversion = '1.0.0'"),
        ("rules.toml", rules),
        ("scripts/it.lua", script),
        ("scenarios/it.toml", scenario),
    ]);
    Loader::new(library).load("it/it").unwrap()
}

/// The same match twice: behind a handle, and as Rust has it.
fn twins(content: &Content) -> (*mut QuarrelMatch, Match) {
    let (start, mut handle) = (|| Match::new(content, Options::default()), ptr::null_mut());
    ok(make(Some(&mut handle), || Ok(start()?.into())));
    (handle, start().unwrap())
}

#[track_caller]
fn ok(status: QuarrelStatus) {
    assert_eq!(status, QuarrelOk, "{:?}", text(quarrel_last_error()));
}

fn text<'a>(pointer: *const c_char) -> Option<&'a str> {
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str().unwrap())
}

fn list<'a, T>(start: *const T, count: usize) -> &'a [T] {
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(start, count) } }
}

fn pair(point: &QuarrelPoint) -> [f64; 2] {
    [point.x, point.y]
}

fn known(number: f64) -> Option<f64> {
    Some(number).filter(|number| !number.is_nan())
}

fn look(handle: *mut QuarrelMatch, team: Option<&str>, check: impl FnOnce(&QuarrelFrame)) {
    let (team, mut frame) = (team.map(|team| CString::new(team).unwrap()), ptr::null());
    let team = team.as_deref().map_or(ptr::null(), CStr::as_ptr);
    ok(unsafe { quarrel_match_frame(handle, team, Some(&mut frame)) });
    check(unsafe { &*frame });
    ok(quarrel_frame_free(frame));
}

fn terrain(frame: &QuarrelFrame, place: u16) -> &str {
    text(list(frame.terrains, frame.terrain_count)[usize::from(place)]).unwrap()
}

fn assert_shows(frame: &QuarrelFrame, view: &View, game: &Match) {
    let counts = [view.units.len(), view.projectiles.len(), view.areas.len()];
    assert_eq!([frame.unit_count, frame.shot_count, frame.area_count], counts);
    assert_eq!((frame.tick, text(frame.winner)), (view.tick, game.winner()));
    for (unit, viewed) in list(frame.units, frame.unit_count).iter().zip(&view.units) {
        let names = [Some(&*viewed.name), Some(&*viewed.kind), viewed.team.as_deref()];
        assert_eq!([unit.name, unit.kind, unit.team].map(text), names);
        assert_eq!(unit.index, game.unit_index(&viewed.name).unwrap());
        assert_eq!((pair(&unit.at), known(unit.heading)), (viewed.at, viewed.heading));
        let hp = [viewed.stats.get("hp").copied(), viewed.max.get("hp").copied()];
        assert_eq!([unit.hp, unit.max_hp].map(known), hp);
        let size = viewed.size.or(viewed.footprint.map(|cells| cells.map(f64::from)));
        assert!(size.is_none_or(|size| size == pair(&unit.size)));
    }
    for (shot, viewed) in list(frame.shots, frame.shot_count).iter().zip(&view.projectiles) {
        assert_eq!((shot.id, pair(&shot.at)), (viewed.id, viewed.at));
        let names = [viewed.ability.as_deref(), viewed.team.as_deref()];
        assert_eq!([shot.ability, shot.team].map(text), names);
    }
    for (area, viewed) in list(frame.areas, frame.area_count).iter().zip(&view.areas) {
        assert_eq!((area.id, pair(&area.at), area.radius), (viewed.id, viewed.at, viewed.radius));
        assert_eq!(
            Vec::from_iter(list(area.cells, area.cell_count).iter().map(pair)),
            viewed.cells
        );
        assert_eq!(area.strikes, viewed.strikes.unwrap_or(0));
    }
    let map = game.map();
    assert_eq!(
        ([frame.width, frame.height], frame.obstacle_count),
        (map.size, map.obstacles.len())
    );
    let symbols = map.rows.iter().flat_map(|row| row.chars());
    let mut cells = Vec::from_iter(symbols.map(|symbol| &map.legend[&symbol]));
    for cell in view.terrain.iter().filter(|_| !map.rows.is_empty()) {
        cells[(cell.at[1] * f64::from(map.size[0]) + cell.at[0]) as usize] = &cell.terrain;
    }
    assert!(list(frame.cells, frame.cell_count).iter().map(|&it| terrain(frame, it)).eq(cells));
}

#[test]
fn a_frame_shows_each_team_what_its_view_does_in_every_space() {
    let (mut shots, mut hidden) = (0, 0);
    let spaces = [
        ("square", QuarrelSpace::QuarrelSquare),
        ("hex", QuarrelSpace::QuarrelHex),
        ("plane", QuarrelSpace::QuarrelPlane),
    ];
    let mut untried = Vec::from(spaces);
    for content in shipped_duels() {
        let (handle, mut game) = twins(&content);
        let map = serde_json::json!(game.map());
        let (_, space) = spaces.into_iter().find(|(name, _)| map["space"] == *name).unwrap();
        untried.retain(|(_, it)| *it != space);
        for _ in 0..60 {
            ok(quarrel_match_step(handle));
            game.step();
            for team in game.teams().into_iter().map(Some).chain([None]) {
                let view = team.map_or_else(|| game.view(), |team| game.view_for(team).unwrap());
                look(handle, team, |frame| {
                    assert_eq!(frame.space, space);
                    assert_shows(frame, &view, &game);
                });
                shots += view.projectiles.len();
                hidden += game.alive() - view.units.len();
            }
        }
        ok(quarrel_match_free(handle));
    }
    assert_eq!(untried, []);
    assert!(shots > 0 && hidden > 0, "{shots} shots, {hidden} hidden units");
}

#[test]
fn orders_by_index_play_as_those_by_name_do_in_rust() {
    use QuarrelAim::*;
    let (handle, mut game) = twins(&load("examples/siege", "siege/cellar"));
    let hero = |ability| Order::new("hero", ability);
    let directions = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"].into_iter().zip(0..);
    let round = directions
        .map(|(dir, it)| (c"walk", QuarrelAimToward, it, [0.0; 2], hero("walk").toward(dir)));
    let east = (4..=7)
        .map(|x| (c"walk", QuarrelAimOffset, 0, [1.0, 0.0], hero("walk").at([x.into(), 7.0])));
    let attacks = [
        (c"bomb", QuarrelAimAt, 0, [12.0, 4.0], hero("bomb").at([12.0, 4.0])),
        (c"bolt", QuarrelAimUnit, 1, [0.0; 2], hero("bolt").at_unit("north")),
        (c"cancel", QuarrelAimNone, 0, [0.0; 2], hero("cancel")),
    ];
    let (mut areas, mut changes) = (0, 0);
    for (ability, aim, target, [x, y], named) in east.chain(attacks).chain(round) {
        let (ability, aim) = (ability.as_ptr(), aim as u32);
        let order = QuarrelOrder { ability, unit: 0, aim, target, x, y };
        ok(unsafe { quarrel_match_order_batch(handle, &order, 1) });
        game.order(named).unwrap();
        for _ in 0..5 {
            let mut events = ptr::null_mut();
            ok(quarrel_match_step(handle));
            ok(unsafe { quarrel_match_events(handle, ptr::null(), Some(&mut events)) });
            let told = with(events, |events: &mut QuarrelData| Ok(events.0.clone())).ok();
            assert_eq!(told, serde_json::to_value(game.step()).ok());
            ok(quarrel_data_free(events));
            let view = game.view_for("blue").unwrap();
            look(handle, Some("blue"), |frame| assert_shows(frame, &view, &game));
            (areas, changes) = (areas + view.areas.len(), changes + view.terrain.len());
        }
    }
    assert!(areas > 0 && changes > 0, "{areas} areas, {changes} changed cells");
    let mut hash = [0; 33];
    ok(unsafe { quarrel_match_hash(handle, hash.as_mut_ptr(), hash.len(), None) });
    assert_eq!(text(hash.as_ptr()), Some(&*game.hash()));
    ok(quarrel_match_free(handle));
}

#[test]
fn the_plane_shows_changed_ground_over_its_obstacles_and_keeps_secret_hp() {
    let rules = "
        rules.space = 'plane'
        stat.hp.audience = 'team'
        terrain.mud.symbol = '~'
        unit.digger = { stats.hp = 9, body.radius = 0.25, abilities = ['dig'] }
        ability.dig.effects.it = { type = 'set_terrain', terrain = 'mud' }";
    let scenario = "
        map = '....#'
        unit = [
            { name = 'a', type = 'digger', team = 'red', at = [0.5, 0.5] },
            { name = 'b', type = 'digger', team = 'blue', at = [1.5, 0.5] },
        ]
        order = [{ tick = 1, unit = 'a', use = 'dig', target = [2.25, 0.75] }]";
    let (handle, _) = twins(&embedded(rules, "return {}", scenario));
    ok(quarrel_match_step(handle));
    look(handle, Some("red"), |frame| {
        let [wall, mud] = list(frame.obstacles, frame.obstacle_count) else { panic!("two") };
        assert_eq!([wall, mud].map(|it| terrain(frame, it.terrain)), ["wall", "mud"]);
        let corners = Vec::from_iter(list(mud.corners, mud.corner_count).iter().map(pair));
        assert_eq!(corners, [[2.0, 0.0], [3.0, 0.0], [3.0, 1.0], [2.0, 1.0]]);
        let [own, other] = list(frame.units, frame.unit_count) else { panic!("two") };
        assert_eq!(pair(&own.size), [0.5, 0.5]);
        assert_eq!([own.hp, other.hp, other.max_hp].map(known), [Some(9.0), None, None]);
    });
    ok(quarrel_match_free(handle));
}

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_panic_is_an_error_and_leaves_a_handle_that_can_only_be_freed() {
    let content = load("examples/siege", "siege/cellar");
    let handles = [(); 2].map(|()| twins(&content).0.addr());
    on_small_stack(move || {
        let [broken, sound] = handles.map(ptr::without_provenance_mut::<QuarrelMatch>);
        assert_eq!(call(|| with_deep(broken, |_| panic!("on purpose"))), QuarrelInternal);
        assert_eq!(text(quarrel_last_error()), Some("a bug in Quarrel: on purpose"));
        assert_eq!(quarrel_match_step(broken), QuarrelInternal);
        ok(quarrel_match_step(sound));
        [broken, sound].into_iter().for_each(|handle| ok(quarrel_match_free(handle)));
    });
    assert_eq!(text(quarrel_last_error()), Some(""), "each thread has its own message");
}

#[test]
fn a_script_that_recurses_without_end_is_a_fault_on_a_small_stack_too() {
    let script = "local function f() return (('a'):gsub('a', f)) end\nreturn { think = f }";
    let scenario = "map = '.'\nunit = [{ name = 'a', type = 'it', team = 'red', at = [0, 0] }]";
    let handle =
        twins(&embedded("[rules]\n[unit.it]\nbrain = 'it.think'", script, scenario)).0.addr();
    on_small_stack(move || {
        let (handle, mut events) = (ptr::without_provenance_mut(handle), ptr::null_mut());
        ok(quarrel_match_step(handle));
        ok(unsafe { quarrel_match_events(handle, ptr::null(), Some(&mut events)) });
        ok(call(|| {
            with(events, |events: &mut QuarrelData| {
                assert_eq!(events.0[0]["event"], "fault");
                Ok(())
            })
        }));
        ok(quarrel_data_free(events));
        ok(quarrel_match_free(handle));
    });
}

#[test]
fn threads_take_turns_with_one_match() {
    let (handle, mut game) = twins(&load("examples/siege", "siege/cellar"));
    let shared = handle.addr();
    let play = || (0..10).for_each(|_| ok(quarrel_match_step(ptr::without_provenance_mut(shared))));
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(play)));
    (0..40).for_each(|_| _ = game.step());
    assert_eq!(with(handle, |it| Ok(it.game.hash())).ok(), Some(game.hash()));
    ok(quarrel_match_free(handle));
}
