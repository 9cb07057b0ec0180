//! Small matches for the tests of each mechanic: a few lines of TOML, with closures for scripts.
//!
//! Wherever a test gives keys of TOML, `;` stands for a new line.

use std::collections::BTreeMap;
use std::rc::Rc;

use proptest::test_runner::{Config, RngSeed};
use quarrel_packs::{Library, Loaded, Request};
use quarrel_rules::{Definition, Fixed, Id, Limits, Origin, Position};
use quarrel_space::Point;
use serde_json::Value as Json;

use crate::effects::Use;
use crate::tick::{self, Host};
use crate::{
    Action, Call, Callee, Command, Event, Fault, ScriptValue, Scripts, Subscription, Target,
    TeamId, Transaction, UnitId, World,
};

/// The keys of an effect that deals 10.
pub const HIT: &str = "effects.hit = { type = 'damage', amount = 10 }";

pub fn fixed(number: impl Into<f64>) -> Fixed {
    Fixed::from_f64(number.into()).unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A pack and a scenario. Unless a test says otherwise, the map is 12 by 12 squares of floor, only a
/// script ends the match early, and each unit is a `pawn` with 100 hp. A `ghost` is a pawn that is
/// not solid.
#[derive(Clone, Default)]
pub struct Setup {
    tables: BTreeMap<String, String>,
    abilities: Vec<String>,
    scenario_keys: String,
    scenario_lists: String,
    scripts: Closures,
    limits: Limits,
}

impl Setup {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds keys to a table, such as `rules` or `status.rage`.
    pub fn define(mut self, table: &str, keys: &str) -> Self {
        *self.tables.entry(table.into()).or_default() += &format!("{keys};");
        self
    }

    /// Defines an ability that pawns have.
    pub fn ability(mut self, name: &str, keys: &str) -> Self {
        self.abilities.push(name.into());
        self.define(&format!("ability.{name}"), keys)
    }

    /// Likewise, with the effect [`HIT`] first.
    pub fn attack(self, name: &str, keys: &str) -> Self {
        self.ability(name, &format!("{HIT}; {keys}"))
    }

    /// Adds keys to the scenario.
    pub fn scenario(mut self, keys: &str) -> Self {
        self.scenario_keys += &format!("{keys};");
        self
    }

    /// Rows of terrain, with spaces between them.
    pub fn map(self, rows: &str) -> Self {
        self.scenario(&format!("map = '''\n{}\n'''", rows.replace(' ', "\n")))
    }

    /// Places a unit, with its `team` and any other keys.
    pub fn unit(mut self, name: &str, at: [impl Into<f64>; 2], keys: &str) -> Self {
        let at = at.map(|along| fixed(along).to_string()).join(", ");
        let kind = if keys.contains("type =") { "" } else { "type = 'pawn'" };
        self.scenario_lists += &format!("[[unit]]; name = '{name}'; at = [{at}]; {kind}; {keys};");
        self
    }

    pub fn blue(self, name: &str, at: [impl Into<f64>; 2]) -> Self {
        self.unit(name, at, "team = 'blue'")
    }

    pub fn red(self, name: &str, at: [impl Into<f64>; 2]) -> Self {
        self.unit(name, at, "team = 'red'")
    }

    /// Blue `ada` at `[0, 0]`, and red `bo` at `[3, 0]`.
    pub fn duel(self) -> Self {
        self.blue("ada", [0, 0]).red("bo", [3, 0])
    }

    pub fn order(mut self, tick: u32, unit: &str, ability: &str, keys: &str) -> Self {
        self.scenario_lists +=
            &format!("[[order]]; tick = {tick}; unit = '{unit}'; use = '{ability}'; {keys};");
        self
    }

    /// Defines the function that content calls `test.NAME`.
    pub fn script(mut self, name: &str, function: impl Fn(&mut Context<'_>) + 'static) -> Self {
        self.scripts.0.insert(format!("test.{name}"), Rc::new(function));
        self
    }

    /// Calls a function at the end of every tick.
    pub fn each_tick(self, function: impl Fn(&mut Context<'_>) + 'static) -> Self {
        self.define("phase.last", "after = 'expiry'; lua = 'test.last'").script("last", function)
    }

    pub fn limits(mut self, change: impl FnOnce(&mut Limits)) -> Self {
        change(&mut self.limits);
        self
    }

    #[track_caller]
    pub fn load(&self) -> Loaded {
        let abilities = format!("abilities = {:?}", self.abilities);
        let mut tables = self.tables.clone();
        for (table, usual) in [
            ("rules", "size = [12, 12]"),
            ("rules", "ends = 'script'"),
            ("unit.pawn", "stats.hp = 100"),
            ("unit.pawn", &abilities),
            ("unit.ghost", "extends = 'pawn'; solid = false"),
        ] {
            let (keys, key) = (tables.entry(table.into()).or_default(), usual.split('=').next());
            if !keys.contains(key.unwrap()) {
                *keys += &format!("{usual};");
            }
        }
        let content = tables.iter().map(|(table, keys)| format!("[{table}]; {keys}")).collect();
        let files = [
            ("pack.toml", "name = 'game'; version = '1.0.0'".into()),
            ("game.toml", content),
            ("scripts/test.lua", "return {}".into()),
            ("scenarios/s.toml", format!("{}{}", self.scenario_keys, self.scenario_lists)),
        ];
        let mut library = Library::default();
        library.add_pack(files.map(|(path, text): (_, String)| (path, text.replace(';', "\n"))));
        let request = Request { scenario: Some("game/s".into()), ..Request::default() };
        let sources = quarrel_packs::gather(&request, &library, &Limits::default());
        let loaded = sources.and_then(|sources| quarrel_packs::load(&sources, &Limits::default()));
        loaded.unwrap_or_else(|errors| panic!("{errors}"))
    }

    /// The match after so many ticks.
    #[track_caller]
    pub fn play(&self, ticks: u32) -> Game {
        let Loaded { rules, scenario, .. } = self.load();
        let scenario = scenario.unwrap();
        let length = rules.game.length_of(&scenario);
        let world = World::new(rules, scenario, self.limits.clone(), 0, length);
        let mut game = Game { world, events: Vec::new(), scripts: self.scripts.clone() };
        game.play(ticks);
        game
    }
}

/// A match, and all that has happened in it.
pub struct Game {
    pub world: World,
    pub events: Vec<Event>,
    scripts: Closures,
}

impl Game {
    /// Plays each tick twice: once as it is, and once from a snapshot with nobody listening and no
    /// explanations, which takes every shortcut. Both must come to the same state.
    #[track_caller]
    pub fn play(&mut self, ticks: u32) {
        for _ in 0..ticks {
            let (mut twin, mut unheard) = (self.restored(), Vec::new());
            let counted = [&self.world, &twin].map(crate::scripts::memory::total_bytes);
            assert_eq!(counted[0], counted[1], "script memory is miscounted");
            for (world, wanted, events) in [
                (&mut self.world, Subscription::ALL, &mut self.events),
                (&mut twin, Subscription::NONE, &mut unheard),
            ] {
                tick::play(
                    world,
                    &crate::Batch::default(),
                    Host::new(&mut self.scripts, wanted, events),
                );
            }
            assert_eq!(self.world.hash(), twin.hash(), "the twin differs on tick {}", twin.tick());
        }
    }

    /// Changes a unit between two ticks.
    pub fn act(&mut self, unit: &str, action: Action) {
        let unit = self.id(unit);
        let host = Host::new(&mut self.scripts, Subscription::ALL, &mut self.events);
        tick::intervene(&mut self.world, unit, vec![action], host);
    }

    /// Gives a status between two ticks, for its own duration.
    pub fn give(&mut self, unit: &str, status: &str) {
        self.act(unit, Action::Status { status: self.def(status), duration: None });
    }

    /// The action of delivering an ability at a unit, with no checks.
    pub fn use_at(&self, ability: &str, target: &str) -> Action {
        let (ability, target) = (self.def(ability), Target::Unit(self.id(target)));
        Action::Use(Use { ability, target, from: None, args: None, checked: false })
    }

    pub fn restored(&self) -> World {
        let World { rules, scenario, limits, .. } = &self.world;
        World::restore(&self.world.snapshot(), rules.clone(), scenario.clone(), limits.clone())
            .unwrap()
    }

    /// Some fields of each event of a kind: `seen("damage", "tick amount")` may be `"1 10, 3 10"`.
    /// With several kinds, their events come in the order that they happened.
    pub fn seen(&self, kinds: &str, fields: &str) -> String {
        let wanted = |event: &&Event| kinds.split(' ').any(|kind| kind == event.data.name());
        let show = |event: &Event| {
            let all = crate::events::NamedEvent::of(event, &self.world).to_fields();
            let shown = fields.split(' ').filter_map(|field| all.get(field)).map(|it| match it {
                Json::String(text) => text.clone(),
                other => other.to_string(),
            });
            Vec::from_iter(shown).join(" ")
        };
        Vec::from_iter(self.events.iter().filter(wanted).map(show)).join(", ")
    }

    /// Likewise in the order of the alphabet, for what a toss puts in order.
    pub fn seen_sorted(&self, kinds: &str, fields: &str) -> String {
        let seen = self.seen(kinds, fields);
        let mut each = Vec::from_iter(seen.split(", "));
        each.sort_unstable();
        each.join(", ")
    }

    pub fn id(&self, unit: &str) -> UnitId {
        self.world.unit_named(unit).unwrap()
    }

    pub fn team(&self, name: &str) -> TeamId {
        self.world.teams.named(name).unwrap()
    }

    pub fn def<T: Definition>(&self, name: &str) -> Id<T> {
        self.world.rules.names.resolve(name, None).unwrap()
    }

    pub fn point(&self, at: [impl Into<f64>; 2]) -> Point {
        self.world.space.point(Position(at.map(fixed))).unwrap()
    }

    pub fn at(&self, unit: &str) -> [f64; 2] {
        self.world.space.coordinates(self.world[self.id(unit)].at)
    }

    /// For a pool, its current value.
    pub fn stat(&self, unit: &str, stat: &str) -> f64 {
        self.world.stat(&self.world[self.id(unit)], self.def(stat)).to_f64()
    }
}

/// What a closure has in place of Lua's `ctx`.
pub struct Context<'a> {
    pub world: &'a World,
    pub call: &'a Call<'a>,
    pub transaction: &'a mut Transaction,
    result: Result<ScriptValue, Box<Fault>>,
}

impl Context<'_> {
    pub fn id(&self, unit: &str) -> UnitId {
        self.world.unit_named(unit).unwrap()
    }

    pub fn ask(&mut self, command: Command) {
        self.transaction.commands.push(command);
    }

    pub fn act(&mut self, unit: &str, action: Action) {
        self.ask(Command::Act { unit: self.id(unit), action, then: None });
    }

    pub fn log(&mut self, message: impl ToString) {
        self.ask(Command::Log(message.to_string().into()));
    }

    /// Sets what the call returns.
    pub fn answer(&mut self, value: impl Into<ScriptValue>) {
        self.result = Ok(value.into());
    }

    pub fn fail(&mut self) {
        self.result = Err(Fault { message: "it failed".into(), ..Fault::default() }.into());
    }
}

/// Damage with no tags.
pub fn damage(amount: u32) -> Action {
    Action::Damage { amount: amount.into(), tags: Default::default(), source: None }
}

type Closure = Rc<dyn Fn(&mut Context<'_>)>;

#[derive(Clone, Default)]
struct Closures(BTreeMap<String, Closure>);

impl Scripts for Closures {
    fn call(
        &mut self,
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<ScriptValue, Box<Fault>> {
        let mut context = Context { world, call, transaction, result: Ok(ScriptValue::Nil) };
        self.0[&call.function.name(&world.rules)](&mut context);
        context.result
    }

    fn begin_round(&mut self) {}

    fn locate(&self, _: &Callee) -> Origin {
        Origin::default()
    }
}
