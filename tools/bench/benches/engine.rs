//! The cost of single operations: `cargo bench -p quarrel-bench`.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use quarrel_host::{Content, Library, Loader, Match, Options};
use quarrel_space::{
    Blocks, Coin, Costs, Diagonals, Grid, Layer, Metric, Point, Terrain, Topology, Walker,
};

const SIDE: u32 = 256;
/// The units of the packs below, which stand in a square.
const UNITS: u64 = 32 * 32;

/// A map that is about one fifth wall, scattered by a hash.
fn rubble(topology: Topology) -> Grid {
    let is_wall =
        |cell: u32| (cell.wrapping_mul(0x9e37_79b9) ^ cell << 7).wrapping_mul(0x85eb_ca6b);
    let tiles = (0..SIDE * SIDE).map(|cell| u8::from(is_wall(cell) < u32::MAX / 5)).collect();
    let floor = Terrain {
        blocks_layers: 0,
        blocks_shots: false,
        blocks_sight: false,
        cost: Costs::even(1),
        height: 0,
    };
    let kinds = vec![floor, Terrain { blocks_layers: 1, blocks_sight: true, ..floor }];
    Grid::new(topology, SIDE, SIDE, tiles, kinds, false)
}

/// Floor cells from all over the map, without end.
fn places(grid: &Grid) -> impl FnMut() -> Point {
    let all = (0..500).map(|n| Point::new(24 + n * 37 % 208, 24 + n * 101 % 207));
    let floor: Vec<_> = all.filter(|&cell| grid.passable(cell, Layer(0))).collect();
    let mut next = floor.into_iter().cycle();
    move || next.next().expect("some of the map is floor")
}

fn sight(criterion: &mut Criterion) {
    for topology in [Topology::Square, Topology::Hex] {
        let (grid, mut seen) = (rubble(topology), Vec::new());
        let mut place = places(&grid);
        let mut group = criterion.benchmark_group(format!("sight/{}", topology.name()));
        for radius in [8, 20] {
            let range = radius * 1_000_000;
            group.bench_function(format!("field of {radius}"), |bench| {
                bench.iter(|| grid.field_of_view(place(), Metric::Euclidean, range, &mut seen));
            });
        }
        group.bench_function("line", |bench| {
            bench.iter(|| {
                let from = place();
                grid.clear(from, Point::new(from.x + 7, from.y + 3), Blocks::Sight)
            });
        });
    }
}

fn paths(criterion: &mut Criterion) {
    for topology in [Topology::Square, Topology::Hex] {
        let grid = rubble(topology);
        let mut place = places(&grid);
        criterion.bench_function(&format!("paths/{}", topology.name()), |bench| {
            bench.iter(|| {
                let (from, to, mut budget) = (place(), place(), u64::MAX);
                Walker::new(&grid, Layer(0), Diagonals::RootTwo, Coin::default()).path(
                    from,
                    to,
                    |_| false,
                    &mut budget,
                )
            });
        });
    }
}

/// A pack whose units each have a brain called on every tick, and `spare` abilities that none has.
fn loader(think: &str, spare: usize) -> Loader {
    let mut rules = "[rules]\nticks = 4_000_000_000\n[unit.pawn]\nstats.hp = 9\n\
                     brain = 'hook.think'\n"
        .to_owned();
    for number in 0..spare {
        rules += &format!(
            "[ability.blow{number}]\ncadence.cooldown = 3\nreach.range = 2\n\
             effects.hurt = {{ type = 'damage', amount = {number} }}\n"
        );
    }
    let scenario = "map.size = [32, 32]\n\
                    block = [{ type = 'pawn', teams = ['a', 'b'], at = [0, 0], size = [32, 32] }]";
    let mut library = Library::default();
    library.add_pack([
        ("pack.toml", "name = 'board'\nversion = '1.0.0'"),
        ("rules.toml", &rules),
        ("scripts/hook.lua", &format!("return {{ think = function(ctx) {think} end }}")),
        ("scenarios/full.toml", scenario),
    ]);
    Loader::new(library)
}

fn load(loader: &Loader) -> Content {
    loader.load("board/full").expect("the pack is sound")
}

fn start(content: &Content) -> Match {
    Match::new(content, Options::default()).expect("its scripts load")
}

fn hooks(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("hooks");
    group.throughput(Throughput::Elements(UNITS));
    for (name, body) in [
        ("empty", ""),
        ("read a stat", "return ctx.unit.stats.hp"),
        ("read a position", "return ctx.unit.at.x"),
        ("count in state", "ctx.state.count = (ctx.state.count or 0) + 1"),
        ("list 25 units", "return #ctx:units({ within = 2, of = ctx.unit })"),
    ] {
        let mut game = start(&load(&loader(body, 0)));
        assert!(game.step().is_empty(), "`{name}` has a fault");
        group.bench_function(name, |bench| bench.iter(|| game.step()));
    }
}

fn snapshots(criterion: &mut Criterion) {
    let content = load(&loader("ctx.state.count = ctx.tick", 0));
    let mut game = start(&content);
    game.step();
    let snapshot = game.snapshot();
    let mut group = criterion.benchmark_group("snapshots");
    group.throughput(Throughput::Elements(UNITS));
    group.bench_function("take", |bench| bench.iter(|| game.snapshot()));
    group.bench_function("hash", |bench| bench.iter(|| game.hash()));
    group.bench_function("restore", |bench| {
        bench.iter(|| Match::restore(&content, black_box(&snapshot)).expect("it is whole"));
    });
}

fn loading(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("loading");
    group.sample_size(20);
    for definitions in [100, 1_000, 10_000] {
        let loader = loader("", definitions);
        group.bench_function(format!("{definitions} definitions"), |bench| {
            bench.iter_batched(|| &loader, load, BatchSize::PerIteration);
        });
    }
    let content = load(&loader("", 100));
    group.bench_function("start a match", |bench| bench.iter(|| start(&content)));
}

criterion_group!(benches, sight, paths, hooks, snapshots, loading);
criterion_main!(benches);
