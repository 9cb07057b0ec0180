//! The poses that a tracker has written down, and which of them it is to look at again.

use std::borrow::Cow;

use quarrel_sim::units::pose::{BarePose, Pose};
use quarrel_sim::{UnitId, World};

use super::change::Implied;

pub enum Tracked {
    Bare(BarePose),
    Full(Box<Pose>),
}

impl Tracked {
    pub fn of(world: &World, id: UnitId) -> Self {
        Self::bare(world, id).unwrap_or_else(|| Self::Full(Pose::of(world, id).into()))
    }

    pub fn bare(world: &World, id: UnitId) -> Option<Self> {
        BarePose::of(world, id).map(|(pose, _)| Self::Bare(pose))
    }

    pub fn to_pose(&self) -> Cow<'_, Pose> {
        match self {
            Self::Bare(pose) => Cow::Owned(pose.to_pose()),
            Self::Full(pose) => Cow::Borrowed(pose),
        }
    }
}

#[derive(Default)]
pub struct Poses {
    /// By id, for the units that are in the match.
    all: Vec<Option<Tracked>>,
    /// A bit for each unit.
    marks: Vec<u64>,
}

impl Poses {
    #[inline]
    pub fn get_mut(&mut self, id: UnitId) -> Option<&mut Tracked> {
        self.all.get_mut(id.index())?.as_mut()
    }

    pub fn set(&mut self, id: UnitId, pose: Option<Tracked>) {
        if self.all.len() <= id.index() {
            self.all.resize_with(id.index() + 1, || None);
        }
        self.all[id.index()] = pose;
    }

    /// Changes a pose as a reader will.
    #[inline]
    pub fn apply(&mut self, id: UnitId, change: Implied) {
        match (self.get_mut(id), change) {
            (None, _) => return,
            (Some(Tracked::Full(pose)), change) => change.apply(pose),
            (Some(Tracked::Bare(pose)), Implied::At(at)) => pose.at = at,
            (Some(Tracked::Bare(pose)), Implied::Hp(hp)) => pose.hp = hp,
        }
        self.mark(id);
    }

    #[inline]
    pub fn mark(&mut self, id: UnitId) {
        if self.marks.len() <= id.index() / 64 {
            self.marks.resize(id.index() / 64 + 1, 0);
        }
        self.marks[id.index() / 64] |= 1 << (id.index() % 64);
    }

    /// In the order that they entered.
    pub fn take_marked(&mut self) -> Vec<UnitId> {
        let mut marked = Vec::new();
        for (place, word) in self.marks.iter_mut().enumerate() {
            let bits = quarrel_space::bits(std::mem::take(word));
            marked.extend(bits.map(|bit| UnitId::new(place * 64 + bit as usize)));
        }
        marked
    }
}
