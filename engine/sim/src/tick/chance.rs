//! Where each draw of a match comes from.
//!
//! No two units share a sequence of numbers. A draw follows from the seed, the tick, the unit that
//! draws, the unit that it acts on, and how many draws those two have had on this tick. So nothing
//! that happens out of sight shows in a team's luck, and the order in which a scenario lists its units
//! decides no roll.

use quarrel_rules::Ticks;
use rustc_hash::FxHashMap;

use super::toss::mix;
use crate::{Call, Owner, Rng, UnitId, UseContext, World};

/// What tells one unit or team from another in matters of chance. It follows from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lot(pub(super) u64);

impl Lot {
    pub fn of_name(name: &str) -> Self {
        let hash = blake3::hash(name.as_bytes());
        Self(u64::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index])))
    }

    /// For a unit that goes by `type#number`.
    pub fn of_number(number: u64) -> Self {
        Self(number)
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

/// What numbers are drawn for. Each has sequences of its own.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Roll,
    Brain,
    Check,
    Toss,
}

/// The seed of a match, and who has drawn in the present round. A round is a tick, or one change
/// between two ticks.
#[derive(Clone, Debug)]
pub(crate) struct Chance {
    /// The seed, in the form that snapshots store.
    origin: Rng,
    /// How many changes have drawn since the last tick.
    interludes: u32,
    /// Bits that hold for the whole match, and for the present round.
    lasting: u64,
    present: u64,
    /// How many draws each pair has had in this round. Nothing depends on their order.
    draws: FxHashMap<Pair, u64>,
}

/// Who acts, and who is acted on.
type Pair = (Option<UnitId>, Option<UnitId>);

impl Chance {
    pub fn new(origin: Rng, tick: Ticks, interludes: u32) -> Self {
        let lasting = origin.peek();
        let mut chance =
            Self { origin, interludes, lasting, present: 0, draws: FxHashMap::default() };
        chance.begin_round(tick, interludes);
        chance
    }

    /// What a snapshot holds of it.
    pub fn stored(&self) -> (Rng, u32) {
        (self.origin.clone(), self.interludes)
    }

    pub(super) fn begin_tick(&mut self, tick: Ticks) {
        self.begin_round(tick, 0);
    }

    /// Begins a change after a tick.
    pub(super) fn begin_interlude(&mut self, tick: Ticks) {
        self.begin_round(tick, self.interludes.wrapping_add(1));
    }

    /// A change that drew nothing leaves no trace.
    pub(super) fn end_interlude(&mut self) {
        if self.draws.is_empty() {
            self.interludes = self.interludes.wrapping_sub(1);
        }
    }

    fn begin_round(&mut self, tick: Ticks, interludes: u32) {
        self.present = mix(self.lasting, u64::from(interludes) << 32 | u64::from(tick));
        self.interludes = interludes;
        self.draws.clear();
    }

    /// Bits that hold for the present round.
    #[inline(always)]
    pub(super) fn bits(&self, purpose: Purpose) -> u64 {
        mix(self.present, purpose as u64)
    }

    /// Bits that hold for the whole match.
    #[inline(always)]
    pub(super) fn lasting_bits(&self) -> u64 {
        self.lasting.rotate_left(32)
    }

    /// Moves on the sequence that a call has drawn from.
    #[inline]
    pub fn note_draw(&mut self, call: &Call<'_>) {
        *self.draws.entry((call.actor, call.target)).or_default() += 1;
    }
}

#[inline(always)]
fn generator(world: &World, purpose: Purpose, lot: Lot, number: u64) -> Rng {
    Rng::from_bits(mix(mix(world.chance.bits(purpose), lot.0), number))
}

#[inline(always)]
fn nth_roll(world: &World, (source, target): Pair, count: u64) -> Rng {
    let lot = |unit: Option<UnitId>| unit.map_or_else(Lot::default, |id| world.units.lot(id));
    generator(world, Purpose::Roll, lot(source), mix(lot(target).0, count))
}

/// A generator for one roll of a use.
#[inline]
pub(crate) fn roll(world: &mut World, context: &UseContext) -> Rng {
    roll_between(world, (context.cause.source, context.target))
}

#[inline]
pub(crate) fn roll_between(world: &mut World, pair: Pair) -> Rng {
    let count = world.chance.draws.entry(pair).or_default();
    let before = std::mem::replace(count, *count + 1);
    nth_roll(world, pair, before)
}

/// The generator of a script's call. Those of brains and `check` hooks say nothing of any roll.
#[inline]
pub(crate) fn for_call(world: &World, call: &Call<'_>) -> Rng {
    let purpose = match call.side {
        Some(_) => Purpose::Brain,
        None if call.is_check => Purpose::Check,
        None => {
            let pair = (call.actor, call.target);
            return nth_roll(world, pair, world.chance.draws.get(&pair).copied().unwrap_or(0));
        }
    };
    let number = match call.owner {
        Some(Owner::Brain(id)) => id.index(),
        Some(Owner::Ability(id)) => id.index(),
        _ => 0,
    };
    generator(world, purpose, lot_of(world, call), number as u64)
}

/// The lot of the unit that a call is for, or else of its team.
#[inline]
pub(super) fn lot_of(world: &World, call: &Call<'_>) -> Lot {
    match (call.actor, call.side.and_then(|team| world.teams.name(team))) {
        (Some(unit), _) => world.units.lot(unit),
        (None, Some(team)) => Lot::of_name(team),
        (None, None) => Lot::default(),
    }
}
