//! The commonest changes of units, as one run. This is a stored format.

use quarrel_rules::Fixed;
use quarrel_sim::events::packing::{GlossaryWriter, RunReader, RunWriter};
use quarrel_sim::units::pose::BarePose;
use quarrel_sim::{UnitId, World};

use super::cast::Cast;
use super::change::id_of;

/// Writes, for each unit, what it has gained in hp and which ability it must wait one tick for.
pub struct BareChanges<'a> {
    glossary: &'a mut GlossaryWriter,
    run: Option<RunWriter>,
    last_gain: i64,
}

impl<'a> BareChanges<'a> {
    pub fn new(glossary: &'a mut GlossaryWriter) -> Self {
        Self { glossary, run: None, last_gain: 0 }
    }

    pub fn into_run(self) -> Option<Vec<u8>> {
        self.run.map(RunWriter::into_bytes)
    }

    /// Brings `old` up to date, if nothing else of the unit has changed. Returns whether it did.
    #[inline]
    pub fn add(&mut self, world: &World, id: UnitId, old: &mut BarePose) -> bool {
        self.try_to_add(world, id, old).is_some()
    }

    #[inline]
    fn try_to_add(&mut self, world: &World, id: UnitId, old: &mut BarePose) -> Option<()> {
        let (new, used) = BarePose::of(world, id)?;
        if *old != (BarePose { hp: old.hp, ..new }) {
            return None;
        }
        let gain = new.hp.millionths().wrapping_sub(old.hp.millionths());
        if gain == 0 && used.is_none() {
            return Some(());
        }
        let unit = self.glossary.unit(world, id)?;
        let used = match used {
            Some(ability) => Some(self.glossary.name(world.rules.name(ability))?),
            None => None,
        };
        let run = self.run.get_or_insert_with(|| RunWriter::new(world, 0));
        run.unit(unit);
        let is_new_gain = gain != 0 && gain != self.last_gain;
        let gains = if is_new_gain { NEW_GAIN } else { u64::from(gain != 0) * SAME_GAIN };
        run.count(gains | (u64::from(used.is_some()) * USED));
        if is_new_gain {
            run.signed(gain);
            self.last_gain = gain;
        }
        used.into_iter().for_each(|word| run.count(word.into()));
        old.hp = new.hp;
        Some(())
    }
}

/// The bits that say what follows a unit.
const USED: u64 = 1;
const SAME_GAIN: u64 = 2;
const NEW_GAIN: u64 = 4;

/// Lays the next change of a run over a drawing. `gain` is the last one that the run has given.
pub fn apply_one(run: &mut RunReader<'_>, gain: &mut i64, cast: &mut Cast) -> Option<()> {
    let id = cast.world().unit_named(run.unit()?)?;
    let ((pose, world), bits) = (cast.pose_and_world(id), run.count()?);
    if bits & NEW_GAIN != 0 {
        *gain = run.signed()?;
    }
    if bits & (NEW_GAIN | SAME_GAIN) != 0 {
        pose.hp = Fixed::from_millionths(pose.hp.millionths().wrapping_add(*gain));
    }
    if bits & USED != 0 {
        pose.set_wait(id_of(world, run.word()?)?, world.tick(), 1);
    }
    Some(())
}
