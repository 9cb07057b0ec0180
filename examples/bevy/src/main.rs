//! Plays the wizard of examples/siege for 300 ticks inside a Bevy app, with no window.
//!
//!     cargo run -p quarrel-bevy -- examples/siege
//!
//! The match decides what happens, and an entity follows each unit that the player sees. A game would
//! put these systems in `FixedUpdate`, at the content's `ticks_per_second`, and add sprites.

use std::collections::BTreeMap;

use bevy_app::{App, AppExit, ScheduleRunnerPlugin, Update};
use bevy_ecs::prelude::*;
use quarrel_host::{Aim, Batch, Loader, Match, Options, UnitTable};

const TEAM: &str = "blue";

/// What happened in the match, for any system to read.
#[derive(Message)]
struct News(quarrel_host::Event);

/// A unit's index in the match.
#[derive(Component)]
struct Unit(u32);

#[derive(Component)]
struct Position([f64; 2]);

#[derive(Component)]
struct Enemy;

/// Stands in for a player: it shoots at the newest enemy in sight.
fn give_orders(mut game: NonSendMut<Match>, enemies: Query<&Unit, With<Enemy>>) -> Result {
    if let Some(newest) = enemies.iter().map(|unit| unit.0).max() {
        let mut batch = Batch::new();
        batch.push(game.unit_index("hero")?, game.content().ability("bolt")?, Aim::Unit(newest));
        game.order_batch(&mut batch)?;
    }
    Ok(())
}

fn step(mut game: NonSendMut<Match>, mut news: MessageWriter<News>) -> Result {
    game.step();
    news.write_batch(game.events_for(TEAM)?.into_iter().map(News));
    Ok(())
}

/// Gives each unit in sight an entity, moves it, and takes it away when the unit is dead or unseen.
fn follow_units(
    game: NonSend<Match>,
    mut table: Local<UnitTable>,
    mut entities: Query<(Entity, &Unit, &mut Position)>,
    mut commands: Commands,
) -> Result {
    game.read_units_for(TEAM, &mut table)?;
    let mut rows = BTreeMap::from_iter(table.indices().iter().copied().zip(0..));
    for (entity, unit, mut position) in &mut entities {
        match rows.remove(&unit.0) {
            Some(row) => position.0 = table.positions()[row],
            None => commands.entity(entity).despawn(),
        }
    }
    let teams = game.teams();
    for (index, row) in rows {
        let mut entity = commands.spawn((Unit(index), Position(table.positions()[row])));
        if table.teams()[row].is_some_and(|team| teams[team as usize] != TEAM) {
            entity.insert(Enemy);
        }
    }
    Ok(())
}

fn report(game: NonSend<Match>, mut news: MessageReader<News>, mut exit: MessageWriter<AppExit>) {
    for News(event) in news.read().filter(|News(event)| event.name() == "died") {
        println!("{}: {} dies", event.tick(), event["unit"].as_str().unwrap_or("someone"));
    }
    if game.is_over() {
        println!("hash {}", game.hash());
        exit.write(AppExit::Success);
    }
}

fn main() -> AppExit {
    let content = Loader::default().with_packs(std::env::args().skip(1)).load("siege/cellar");
    let options = Options::default().with_seed(7).with_ticks(300);
    let game = match content.and_then(|content| Match::new(&content, options)) {
        Ok(game) => game,
        Err(error) => {
            eprintln!("{error}");
            return AppExit::error();
        }
    };
    App::new()
        .add_plugins(ScheduleRunnerPlugin::default())
        // A match is not `Sync`, so it is no ordinary resource.
        .insert_non_send(game)
        .add_message::<News>()
        .add_systems(Update, (follow_units, give_orders, step, report).chain())
        .run()
}
