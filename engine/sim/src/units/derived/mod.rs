//! What a unit's type, items, style and statuses add up to.
//!
//! Units that have nothing but their type share one. A status is added or taken away on its own, so
//! that its cost does not depend on how many others the unit has.

mod senses;
mod stats;
mod tags;
#[cfg(test)]
mod tests;
mod update;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use quarrel_rules::{
    Ability, Adjusted, Adjustment, Fixed, Function, Grants, Id, Item, Kind, Name, Pack, Rules,
    Stat, Status, Style, Tags, Term, UnitHook, UnitType, modify,
};
use smallvec::SmallVec;

use self::stats::StatValues;
pub(crate) use self::stats::{base_stat, bounded};
use self::tags::CountedTags;
use crate::space::Build;

/// Something that grants a unit something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grantor {
    Type(Id<UnitType>),
    Item(Id<Item>),
    Style(Id<Style>),
    /// With its serial number.
    Status(Id<Status>, u64),
    /// With the place of one of its selective grants.
    Terrain(Id<quarrel_rules::Terrain>, Option<u32>),
}

impl Grantor {
    /// Its kind of definition, and its name.
    pub fn label(self, rules: &Rules) -> (Kind, &Name) {
        match self {
            Self::Type(id) => (Kind::Unit, rules.name(id)),
            Self::Item(id) => (Kind::Item, rules.name(id)),
            Self::Style(id) => (Kind::Style, rules.name(id)),
            Self::Status(id, _) => (Kind::Status, rules.name(id)),
            Self::Terrain(id, _) => (Kind::Terrain, rules.name(id)),
        }
    }

    #[inline]
    pub(crate) fn grants(self, rules: &Rules) -> &Grants {
        match self {
            Self::Type(id) => &rules[id].grants,
            Self::Item(id) => &rules[id].grants,
            Self::Style(id) => &rules[id].grants,
            Self::Status(id, _) => &rules[id].grants,
            Self::Terrain(id, None) => &rules[id].grants,
            Self::Terrain(id, Some(part)) => &rules[id].selective[part as usize].grants,
        }
    }
}

/// What decides whether an adjustment applies.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    /// Those of the ability or the hit.
    pub tags: &'a Tags,
    /// The side of its target that an attacker stands on.
    pub side: Option<quarrel_rules::Side>,
}

impl<'a> From<&'a Tags> for Circumstances<'a> {
    #[inline(always)]
    fn from(tags: &'a Tags) -> Self {
        Self { tags, side: None }
    }
}

/// The order in which a unit's grantors count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Type,
    Item(u32),
    Status(u64),
    Terrain(Option<u32>),
    Style,
}

/// The order in which hooks run: by moment, priority and pack, then by grantor and as written.
type HookOrder = (u8, Reverse<i32>, Id<Pack>, Rank, usize);

/// A unit's stats, tags, abilities and hooks.
#[derive(Clone, Debug, Default)]
pub struct DerivedStats {
    build: Build,
    moves_freely: bool,
    /// A bit for each moment that has a listener.
    listens: u32,
    /// A bit for each thing that it has an adjustment of.
    adjusts: u32,
    /// A bit for each of the first 64 abilities that it has, innate ones included.
    first_abilities: u64,
    /// A bit for each of the first 64 stats that is not a pool.
    no_pools: u64,
    /// How many grantors make it untouchable.
    untouchable: u32,
    /// How many give it an aura.
    auras: u32,
    hp_regen: Fixed,
    regen: Vec<(Id<Stat>, Fixed)>,
    sight: Option<Fixed>,
    senses: senses::Senses,
    stats: StatValues,
    tags: CountedTags,
    immune: CountedTags,
    blocks: CountedTags,
    grantors: BTreeMap<Rank, Grantor>,
    /// The grantors that give abilities or supplies.
    providers: BTreeSet<Rank>,
    /// Of each status that does not stack, the one copy that counts.
    counted: BTreeMap<Id<Status>, u64>,
    abilities: Vec<Id<Ability>>,
    automatic: Vec<Id<Ability>>,
    charging: Vec<Id<Ability>>,
    attacks: Vec<Id<Ability>>,
    walk: Option<Id<Ability>>,
    supplies: Vec<Id<Item>>,
    styles: Vec<(Name, Id<Style>)>,
    /// By what is adjusted, by whom, and which of that grantor's adjustments it is.
    adjustments: BTreeMap<(u8, Rank, usize), Grantor>,
    listeners: BTreeMap<HookOrder, (Id<Function>, Grantor)>,
}

impl DerivedStats {
    /// Stands in between reading a unit and working out what it adds up to.
    pub(super) fn placeholder() -> Arc<Self> {
        static EMPTY: LazyLock<Arc<DerivedStats>> = LazyLock::new(Arc::default);
        EMPTY.clone()
    }

    #[inline(always)]
    pub fn build(&self) -> Build {
        self.build
    }

    /// A stat after modifiers. For a pool, its maximum.
    #[inline(always)]
    pub(crate) fn stat(&self, stat: Id<Stat>) -> Fixed {
        self.stats.get(stat)
    }

    #[inline(always)]
    pub(super) fn is_surely_no_pool(&self, stat: Id<Stat>) -> bool {
        self.no_pools.unbounded_shr(stat.index() as u32) & 1 == 1
    }

    #[inline(always)]
    pub fn tags(&self) -> &Tags {
        self.tags.set()
    }

    #[inline(always)]
    pub(crate) fn immune(&self) -> &Tags {
        self.immune.set()
    }

    /// The tags of the abilities that it cannot use.
    #[inline(always)]
    pub(crate) fn blocks(&self) -> &Tags {
        self.blocks.set()
    }

    #[inline(always)]
    pub fn is_untouchable(&self) -> bool {
        self.untouchable > 0
    }

    #[inline(always)]
    pub(super) fn has_aura(&self) -> bool {
        self.auras > 0
    }

    /// How far it sees, if sight is limited.
    #[inline(always)]
    pub fn sight(&self) -> Option<Fixed> {
        self.sight
    }

    /// Without those that every unit has.
    pub fn abilities(&self) -> &[Id<Ability>] {
        &self.abilities
    }

    #[inline(always)]
    pub fn has_ability(&self, rules: &Rules, ability: Id<Ability>) -> bool {
        match self.first_abilities.checked_shr(ability.index() as u32) {
            Some(bits) => bits & 1 == 1,
            None => rules[ability].innate || self.abilities.contains(&ability),
        }
    }

    /// The abilities that it uses with no order.
    #[inline(always)]
    pub(crate) fn automatic(&self) -> &[Id<Ability>] {
        &self.automatic
    }

    /// The abilities with `per_turn` that it has, or that its own are routed to.
    pub(crate) fn charging(&self) -> &[Id<Ability>] {
        &self.charging
    }

    /// Those of its abilities that are attacks, in order.
    pub(crate) fn attacks(&self) -> &[Id<Ability>] {
        &self.attacks
    }

    /// The ability that it walks with: its first that steps, of one cell if it has such a one.
    pub(crate) fn walk(&self) -> Option<Id<Ability>> {
        self.walk
    }

    pub(crate) fn supplies(&self, item: Id<Item>) -> bool {
        self.supplies.contains(&item)
    }

    /// The styles that it is offered, by the name under which each is.
    pub fn styles(&self) -> &[(Name, Id<Style>)] {
        &self.styles
    }

    pub(crate) fn offers(&self, style: &str) -> bool {
        self.styles.iter().any(|(name, _)| **name == *style)
    }

    /// What it gains each tick: hp, and each other pool that regenerates.
    #[inline(always)]
    pub(super) fn regeneration(&self) -> (Fixed, &[(Id<Stat>, Fixed)]) {
        (self.hp_regen, &self.regen)
    }

    /// Everything that it draws on: its type, items, statuses, terrain and style, in that order.
    pub fn grantors(&self) -> impl Iterator<Item = Grantor> + '_ {
        self.grantors.values().copied()
    }

    /// Its items, terrain and style.
    pub(super) fn gear(&self) -> impl Iterator<Item = Grantor> + '_ {
        let items = self.grantors.range(Rank::Item(0)..Rank::Status(0)).map(|(_, item)| item);
        items.chain(self.grantors.range(Rank::Terrain(None)..).map(|(_, other)| other)).copied()
    }

    #[inline(always)]
    pub(crate) fn listens(&self, moment: UnitHook) -> bool {
        self.listens >> moment as u32 & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn has_hooks(&self) -> bool {
        self.listens != 0
    }

    /// The hooks for a moment, in the order in which they run.
    pub(crate) fn listeners(
        &self,
        moment: UnitHook,
    ) -> impl Iterator<Item = (Id<Function>, Grantor)> {
        let first = (moment as u8, Reverse(i32::MAX), Id::new(0), Rank::Type, 0);
        let from_there = self.listeners.range(first..);
        from_there.take_while(move |(order, _)| order.0 == moment as u8).map(|(_, hook)| *hook)
    }

    #[inline(always)]
    pub(crate) fn adjusts(&self, what: Adjusted) -> bool {
        self.adjusts >> what as u32 & 1 == 1
    }

    /// Whether it is solid, nothing blocks or adjusts its abilities, and no hook hears of its moves.
    #[inline(always)]
    pub(crate) fn moves_freely(&self) -> bool {
        self.moves_freely
    }

    /// Applies the adjustments of `what` whose tags are all among `tags`.
    #[inline(always)]
    pub(crate) fn adjust<'a>(
        &self,
        rules: &Rules,
        what: Adjusted,
        tags: impl Into<Circumstances<'a>>,
        base: Fixed,
    ) -> Fixed {
        if self.adjusts(what) {
            self.apply_adjustments(rules, what, tags.into(), base)
        } else {
            base
        }
    }

    #[inline(never)]
    fn apply_adjustments(
        &self,
        rules: &Rules,
        what: Adjusted,
        tags: Circumstances<'_>,
        base: Fixed,
    ) -> Fixed {
        let terms = self.adjustments(rules, what, tags).map(|(.., term)| term);
        modify(base, &SmallVec::<[Term; 2]>::from_iter(terms))
    }

    /// Each adjustment that [`DerivedStats::adjust`] applies, with its grantor and its name there.
    pub(crate) fn adjustments<'a>(
        &self,
        rules: &'a Rules,
        what: Adjusted,
        Circumstances { tags, side }: Circumstances<'_>,
    ) -> impl Iterator<Item = (Grantor, &'a Name, Term)> {
        self.adjustments_of(what).filter_map(move |(index, grantor)| {
            let (name, adjustment): (_, &Adjustment) =
                grantor.grants(rules).adjust.get_index(index)?;
            let term = || adjustment.modifier.term(|stat| self.stat(stat));
            (tags.has_all(&adjustment.tags) && adjustment.side.is_none_or(|it| side == Some(it)))
                .then(|| (grantor, name, term()))
        })
    }

    fn adjustments_of(&self, what: Adjusted) -> impl Iterator<Item = (usize, Grantor)> {
        let all =
            self.adjustments.range((what as u8, Rank::Type, 0)..(what as u8 + 1, Rank::Type, 0));
        all.map(|(&(.., index), &grantor)| (index, grantor))
    }
}
