//! Recording the results of a tick's script calls, and repeating recorded ones.

use quarrel_rules::{Ability, Id, Kind, Name, Origin};
use quarrel_sim::world::Renames;
use quarrel_sim::{
    Args, Call, Callee, Command, Fault, Order, ScriptValue, Scripts, Target, Transaction, World,
};
use quarrel_space::{Dir, MAX_COORD, Point};
use serde::{Deserialize, Serialize};

/// What a replay keeps of one tick's script calls. This is a stored format.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ScriptCalls {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<MachineFault>,
    #[serde(rename = "thoughts", skip_serializing_if = "Vec::is_empty")]
    brain_outputs: Vec<BrainOutput>,
    /// The `brain_outputs` stand in for the brains, which are not called.
    #[serde(rename = "dictated", skip_serializing_if = "std::ops::Not::not")]
    replaces_brains: bool,
}

/// A call that ran out of memory or time, which it might not on another machine.
#[derive(Clone, Serialize, Deserialize)]
struct MachineFault {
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
struct BrainOutput {
    team: Option<Name>,
    unit: Option<Name>,
    orders: Vec<NamedOrder>,
}

#[derive(Clone, Serialize, Deserialize)]
struct NamedOrder {
    unit: Name,
    ability: Name,
    target: Option<Aim>,
    path: Vec<Point>,
    args: Args,
    repeat: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    queue: bool,
    /// The rest of its group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    others: Option<Vec<Name>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Aim {
    Unit(Name),
    Point(Point),
    Dir(Dir),
}

impl ScriptCalls {
    /// Whether scripts may simply run.
    pub fn is_empty(&self) -> bool {
        self.faults.is_empty() && !self.replaces_brains
    }

    /// Decides whether brains are called, or their recorded outputs stand in for them. They stand
    /// in if `replace` is set, or if they already did when this was recorded.
    pub fn replace_brains(&mut self, replace: bool) {
        self.replaces_brains |= replace;
        if !self.replaces_brains {
            self.brain_outputs.clear();
        }
    }

    /// For a match that no longer makes the recorded calls, where a fault would hit another one.
    pub fn forget_faults(&mut self) {
        self.faults.clear();
    }

    /// Gives each order's ability the name that it goes by now.
    pub fn rename(&mut self, renames: &Renames) {
        for order in self.brain_outputs.iter_mut().flat_map(|output| &mut output.orders) {
            if let Some(new) = renames.get(&(Kind::Ability, order.ability.clone())) {
                order.ability = new.clone();
            }
        }
    }
}

impl NamedOrder {
    fn of(order: &Order, world: &World) -> Self {
        Self {
            unit: world.name_of(order.unit),
            ability: world.rules.names.label(order.ability).full.clone(),
            target: match order.target {
                Target::None => None,
                Target::Unit(unit) => Some(Aim::Unit(world.name_of(unit))),
                Target::Point(point) => Some(Aim::Point(point)),
                Target::Dir(dir) => Some(Aim::Dir(dir)),
            },
            path: order.path.iter().copied().collect(),
            args: order.args.clone(),
            repeat: order.repeat,
            queue: order.queue,
            others: order
                .others
                .as_ref()
                .map(|ids| ids.iter().map(|&id| world.name_of(id)).collect()),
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
        let ability: Id<Ability> = world.rules.names.resolve(&self.ability, None).ok()?;
        let target = match &self.target {
            None => Target::None,
            Some(Aim::Unit(name)) => Target::Unit(world.unit_named(name)?),
            Some(Aim::Point(point)) => Target::Point(checked(point)?),
            Some(Aim::Dir(dir)) => Target::Dir(*dir),
        };
        let names = [&self.unit].into_iter().chain(self.others.iter().flatten());
        let units = names.filter_map(|name| world.unit_named(name));
        let order = Order {
            path: self.path.iter().map(checked).collect::<Option<_>>()?,
            args: self.args.clone(),
            repeat: self.repeat,
            queue: self.queue,
            ..Order::new(units.clone().next()?, ability, target)
        };
        if self.others.is_some() { order.for_group(units) } else { Some(order) }
    }
}

/// Whose brain is being called.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BrainKey {
    team: Option<Name>,
    unit: Option<Name>,
}

/// Stands between the world and its scripts for one tick.
pub(crate) struct ScriptRecorder<'a> {
    scripts: &'a mut dyn Scripts,
    count: u64,
    faults: std::iter::Peekable<std::vec::IntoIter<MachineFault>>,
    brain_outputs: std::collections::BTreeMap<BrainKey, Vec<BrainOutput>>,
    seen: ScriptCalls,
}

impl<'a> ScriptRecorder<'a> {
    pub fn new(scripts: &'a mut dyn Scripts, recorded: ScriptCalls) -> Self {
        let mut recorder = Self {
            scripts,
            count: 0,
            faults: recorded.faults.into_iter().peekable(),
            brain_outputs: Default::default(),
            seen: ScriptCalls {
                replaces_brains: recorded.replaces_brains,
                ..ScriptCalls::default()
            },
        };
        for output in recorded.brain_outputs.into_iter().filter(|_| recorded.replaces_brains) {
            let brain = BrainKey { team: output.team.clone(), unit: output.unit.clone() };
            recorder.brain_outputs.entry(brain).or_default().push(output);
        }
        recorder
    }

    /// What a replay needs of the calls that were made.
    pub fn finish(self) -> ScriptCalls {
        self.seen
    }

    fn repeat_output(&mut self, brain: &BrainKey, world: &World, transaction: &mut Transaction) {
        for output in self.brain_outputs.remove(brain).unwrap_or_default() {
            let orders = output.orders.iter().filter_map(|order| order.resolve(world));
            transaction.commands.extend(orders.map(Command::Order));
        }
    }

    fn note_output(
        &mut self,
        BrainKey { team, unit }: BrainKey,
        world: &World,
        transaction: &Transaction,
    ) {
        let orders = transaction.commands.iter().filter_map(|command| match command {
            Command::Order(order) => Some(NamedOrder::of(order, world)),
            _ => None,
        });
        let orders: Vec<_> = orders.collect();
        if !orders.is_empty() {
            self.seen.brain_outputs.push(BrainOutput { team, unit, orders });
        }
    }
}

impl Scripts for ScriptRecorder<'_> {
    fn call(
        &mut self,
        world: &World,
        call: &Call<'_>,
        transaction: &mut Transaction,
    ) -> Result<ScriptValue, Box<Fault>> {
        self.count += 1;
        let brain = call.side.map(|team| BrainKey {
            team: world.teams.name(team).cloned(),
            unit: call.actor.map(|unit| world.name_of(unit)),
        });
        let result = match (self.faults.next_if(|fault| fault.call == self.count), &brain) {
            (Some(MachineFault { steps, pack, file, line, message, traceback, .. }), _) => {
                transaction.steps = steps;
                let origin = Origin { pack, file, line };
                Err(Box::new(Fault { origin, message, traceback, machine_dependent: true }))
            }
            (None, Some(brain)) if self.seen.replaces_brains => {
                self.repeat_output(brain, world, transaction);
                Ok(ScriptValue::Nil)
            }
            _ => self.scripts.call(world, call, transaction),
        };
        match (&result, brain) {
            (Ok(_), Some(brain)) => self.note_output(brain, world, transaction),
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
