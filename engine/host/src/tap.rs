//! Watching a tick's script calls, and making them go as they once did.

use quarrel_rules::{Ability, Id, Kind, Name, Origin};
use quarrel_sim::world::Renames;
use quarrel_sim::{
    Args, Call, Callee, Command, Fault, Order, Plain, Rng, Scripts, Target, Transaction, World,
};
use quarrel_space::{Dir, MAX_COORD, Point};
use serde::{Deserialize, Serialize};

/// What a replay keeps of one tick's script calls. This is a stored format.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Calls {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<MachineFault>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thoughts: Vec<Thought>,
    /// The `thoughts` stand in for the brains, which are not called.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dictated: bool,
}

/// A call that ran out of memory or time, which it might not on another machine.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MachineFault {
    /// Its place among the tick's calls, from 1.
    call: u64,
    steps: u64,
    pack: Name,
    file: Name,
    line: u32,
    message: String,
    traceback: String,
}

/// What came of calling a brain. It holds names, so that it still applies under edited rules.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Thought {
    team: Option<Name>,
    unit: Option<Name>,
    orders: Vec<Given>,
    /// The generator afterwards, if the brain drew from it. Later rolls depend on that.
    rng: Option<Rng>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Given {
    unit: Name,
    ability: Name,
    target: Option<Aim>,
    path: Vec<Point>,
    args: Args,
    repeat: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Aim {
    Unit(Name),
    Point(Point),
    Dir(Dir),
}

impl Calls {
    /// Whether scripts may simply run.
    pub fn is_empty(&self) -> bool {
        self.faults.is_empty() && !self.dictated
    }

    /// Gives each order's ability the name that it goes by now.
    pub fn rename(&mut self, renames: &Renames) {
        for order in self.thoughts.iter_mut().flat_map(|thought| &mut thought.orders) {
            if let Some(new) = renames.get(&(Kind::Ability, order.ability.clone())) {
                order.ability = new.clone();
            }
        }
    }
}

impl Given {
    fn of(order: &Order, world: &World) -> Self {
        Self {
            unit: world.name_of(order.unit),
            ability: world.rules().names.label(order.ability).full.clone(),
            target: match order.target {
                Target::None => None,
                Target::Unit(unit) => Some(Aim::Unit(world.name_of(unit))),
                Target::Point(point) => Some(Aim::Point(point)),
                Target::Dir(dir) => Some(Aim::Dir(dir)),
            },
            path: order.path.iter().copied().collect(),
            args: order.args.clone(),
            repeat: order.repeat,
        }
    }

    /// `None` if it names something that this match does not have.
    fn resolve(&self, world: &World) -> Option<Order> {
        let checked = |point: &Point| {
            [point.x, point.y]
                .iter()
                .all(|n| (-MAX_COORD..=MAX_COORD).contains(n))
                .then_some(*point)
        };
        let ability: Id<Ability> = world.rules().names.resolve(&self.ability, None).ok()?;
        Some(Order {
            unit: world.unit_named(&self.unit)?,
            ability,
            target: match &self.target {
                None => Target::None,
                Some(Aim::Unit(name)) => Target::Unit(world.unit_named(name)?),
                Some(Aim::Point(point)) => Target::Point(checked(point)?),
                Some(Aim::Dir(dir)) => Target::Dir(*dir),
            },
            path: self.path.iter().map(checked).collect::<Option<_>>()?,
            args: self.args.clone(),
            repeat: self.repeat,
        })
    }
}

type Thinker = (Option<Name>, Option<Name>);

/// Stands between the world and its scripts for one tick.
pub(crate) struct Tap<'a> {
    scripts: &'a mut dyn Scripts,
    count: u64,
    faults: std::iter::Peekable<std::vec::IntoIter<MachineFault>>,
    thoughts: std::collections::BTreeMap<Thinker, Vec<Thought>>,
    pub seen: Calls,
}

impl<'a> Tap<'a> {
    pub fn new(scripts: &'a mut dyn Scripts, cues: Calls) -> Self {
        let mut tap = Self {
            scripts,
            count: 0,
            faults: cues.faults.into_iter().peekable(),
            thoughts: Default::default(),
            seen: Calls { dictated: cues.dictated, ..Calls::default() },
        };
        for thought in cues.thoughts.into_iter().filter(|_| cues.dictated) {
            let thinker = (thought.team.clone(), thought.unit.clone());
            tap.thoughts.entry(thinker).or_default().push(thought);
        }
        tap
    }

    fn dictate(&mut self, thinker: &Thinker, world: &World, transaction: &mut Transaction) {
        for thought in self.thoughts.remove(thinker).unwrap_or_default() {
            let orders = thought.orders.iter().filter_map(|order| order.resolve(world));
            transaction.commands.extend(orders.map(Command::Order));
            if let Some(rng) = thought.rng {
                transaction.rng = rng;
            }
        }
    }

    fn note_thought(&mut self, (team, unit): Thinker, world: &World, transaction: &Transaction) {
        let orders = transaction.commands.iter().filter_map(|command| match command {
            Command::Order(order) => Some(Given::of(order, world)),
            _ => None,
        });
        let orders: Vec<_> = orders.collect();
        let rng = (transaction.rng != world.state().rng).then(|| transaction.rng.clone());
        if !orders.is_empty() || rng.is_some() {
            self.seen.thoughts.push(Thought { team, unit, orders, rng });
        }
    }
}

impl Scripts for Tap<'_> {
    fn call(
        &mut self,
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<Plain, Box<Fault>> {
        self.count += 1;
        let thinker = call.side.map(|team| {
            (world.team_name(team).cloned(), call.actor.map(|unit| world.name_of(unit)))
        });
        let result = match (self.faults.next_if(|fault| fault.call == self.count), &thinker) {
            (Some(MachineFault { steps, pack, file, line, message, traceback, .. }), _) => {
                transaction.steps = steps;
                let origin = Origin { pack, file, line };
                Err(Box::new(Fault { origin, message, traceback, machine_dependent: true }))
            }
            (None, Some(thinker)) if self.seen.dictated => {
                self.dictate(thinker, world, transaction);
                Ok(Plain::Nil)
            }
            _ => self.scripts.call(world, call, transaction),
        };
        match (&result, thinker) {
            (Ok(_), Some(thinker)) => self.note_thought(thinker, world, transaction),
            (Err(fault), _) if fault.machine_dependent => {
                let Fault { origin: Origin { pack, file, line }, message, traceback, .. } =
                    (**fault).clone();
                let (call, steps) = (self.count, transaction.steps);
                let fault = MachineFault { call, steps, pack, file, line, message, traceback };
                self.seen.faults.push(fault);
            }
            _ => {}
        }
        result
    }

    fn begin_round(&mut self) {
        self.scripts.begin_round();
    }

    fn locate(&self, function: &Callee) -> Origin {
        self.scripts.locate(function)
    }
}
