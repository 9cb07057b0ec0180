//! What a unit's type, items, style and statuses add up to. It is worked out when one of them
//! changes, and units that have none of their own share their type's.

use std::sync::{Arc, LazyLock};

use quarrel_rules::{
    Ability, Adjusted, Fixed, Grants, HP, Hook, Id, Item, Name, Rules, Stacking, Stat, Status,
    Style, Tags, Term, UnitHook, UnitType, modify,
};
use quarrel_space::Layer;

use super::{Detail, UnitId, World};

/// A unit's stats, tags, abilities and hooks.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By stat, after modifiers.
    pub stats: Vec<Fixed>,
    pub tags: Tags,
    /// Without those that every unit has.
    pub abilities: Vec<Id<Ability>>,
    pub styles: Vec<(Name, Id<Style>)>,
    pub untouchable: bool,
    pub solid: bool,
    /// How far it sees, if sight is limited.
    pub sight: Option<Fixed>,
    pub(crate) layer: u8,
    /// Nothing blocks or adjusts its abilities, and no hook hears of its moves.
    pub(crate) moves_freely: bool,
    /// A bit for each of the first 64 stats that is not a pool.
    pub(super) no_pools: u64,
    /// A bit for each thing that it has an adjustment of.
    adjusts: u32,
    pub(crate) automatic: Vec<Id<Ability>>,
    pub(crate) adjustments: Vec<(Adjusted, Tags, Term)>,
    pub(crate) immune: Tags,
    pub(crate) blocks: Tags,
    pub(crate) supplies: Vec<Id<Item>>,
    pub(crate) hp_regen: Fixed,
    pub(crate) regen: Vec<(Id<Stat>, Fixed)>,
    /// Everything that it draws on, its type first.
    pub(crate) holders: Vec<Holder>,
    /// In the order in which they run.
    pub(crate) listeners: Vec<(UnitHook, Hook, Holder)>,
    /// A bit for each moment that has a listener.
    listens: u32,
}

/// Something that grants a unit something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    Type(Id<UnitType>),
    Item(Id<Item>),
    Style(Id<Style>),
    /// With its serial number.
    Status(Id<Status>, u64),
}

impl Holder {
    pub fn grants(self, rules: &Rules) -> &Grants {
        match self {
            Self::Type(id) => &rules[id].grants,
            Self::Item(id) => &rules[id].grants,
            Self::Style(id) => &rules[id].grants,
            Self::Status(id, _) => &rules[id].grants,
        }
    }
}

impl Profile {
    /// Stands in between reading a unit and working out its profile.
    pub(crate) fn placeholder() -> Arc<Self> {
        static EMPTY: LazyLock<Arc<Profile>> = LazyLock::new(Arc::default);
        EMPTY.clone()
    }

    #[inline]
    pub fn layer(&self) -> Layer {
        Layer(self.layer)
    }

    #[inline]
    pub(crate) fn listens(&self, moment: UnitHook) -> bool {
        self.listens >> moment as u32 & 1 == 1
    }

    /// Applies the adjustments of `what` whose tags are all among `tags`.
    #[inline(always)]
    pub(crate) fn adjust(&self, what: Adjusted, tags: &Tags, base: Fixed) -> Fixed {
        if self.adjusts(what) { self.apply_adjustments(what, tags, base) } else { base }
    }

    #[inline(always)]
    pub(crate) fn adjusts(&self, what: Adjusted) -> bool {
        self.adjusts >> what as u32 & 1 == 1
    }

    fn apply_adjustments(&self, what: Adjusted, tags: &Tags, base: Fixed) -> Fixed {
        let fitting =
            self.adjustments.iter().filter(|(of, needs, _)| *of == what && tags.has_all(needs));
        modify(base, fitting.map(|(_, _, term)| term))
    }

    fn new(rules: &Rules, kind: Id<UnitType>, detail: &Detail) -> Self {
        let (holders, styles) = holders(rules, kind, detail);
        let grants = || holders.iter().map(|holder| holder.grants(rules));
        let stats = stats(rules, kind, detail, grants());
        let stat = |id: Id<Stat>| stats[id.index()];
        let regen = |id: Id<Stat>| rules[id].regen.as_ref().map(|regen| regen.of_unit(stat));
        let mut profile = Self {
            solid: rules[kind].solid,
            layer: rules[kind].layer_index,
            sight: rules.game.sight.as_ref().map(|sight| sight.of_unit(stat)),
            hp_regen: regen(HP).unwrap_or_default(),
            regen: rules.pools.iter().filter_map(|&id| Some((id, regen(id)?))).collect(),
            styles,
            ..Self::default()
        };
        for (&holder, grants) in holders.iter().zip(grants()) {
            profile.tags.add(&grants.about.tags);
            profile.immune.add(&grants.immune);
            profile.blocks.add(&grants.blocks);
            profile.untouchable |= grants.untouchable;
            profile.supplies.extend(&grants.supplies);
            for ability in &grants.abilities {
                if !profile.abilities.contains(ability) {
                    profile.abilities.push(*ability);
                }
            }
            let adjustments = grants.adjust.values();
            profile
                .adjustments
                .extend(adjustments.map(|a| (a.of, a.tags.clone(), a.modifier.term(stat))));
            for &(moment, hook) in grants.hooks.all() {
                profile.listeners.push((moment, hook, holder));
                profile.listens |= 1 << moment as u32;
            }
        }
        profile.adjusts = profile.adjustments.iter().fold(0, |all, (of, ..)| all | 1 << *of as u32);
        let bit = |stat: &Id<Stat>| 1_u64.unbounded_shl(stat.index() as u32);
        profile.no_pools = !rules.pools.iter().fold(0, |all, pool| all | bit(pool));
        profile.moves_freely =
            profile.blocks.is_empty() && profile.adjusts == 0 && !profile.listens(UnitHook::Moved);
        profile.listeners.sort_by_key(|(_, hook, _)| hook.rank(&rules.names));
        let all = profile.abilities.iter().chain(&rules.innate).copied();
        profile.automatic = all
            .filter(|&id| rules[id].auto.as_ref().is_some_and(|auto| !auto.when_ordered))
            .collect();
        Self { stats, holders, ..profile }
    }
}

/// What a unit draws on, and the styles that it is offered. Disabled things grant nothing.
fn holders(
    rules: &Rules,
    kind: Id<UnitType>,
    detail: &Detail,
) -> (Vec<Holder>, Vec<(Name, Id<Style>)>) {
    let carried = detail.items.keys().filter(|&&item| rules[item].slot.is_none());
    let mut holders: Vec<_> =
        detail.equipped.values().chain(carried).map(|&i| Holder::Item(i)).collect();
    let mut unstacked = Vec::new();
    for borne in detail.statuses.iter().filter(|borne| borne.active) {
        // Overlapping areas each give their own copy of a status, which counts once.
        if rules[borne.status].stacking != Stacking::Stack {
            if unstacked.contains(&borne.status) {
                continue;
            }
            unstacked.push(borne.status);
        }
        holders.push(Holder::Status(borne.status, borne.serial));
    }
    holders.retain(|holder| !holder.grants(rules).about.disabled);
    holders.insert(0, Holder::Type(kind));
    // A weapon's styles take the place of bare hands'.
    let offers = holders.iter().rev().map(|h| &h.grants(rules).styles).find(|s| !s.is_empty());
    let styles: Vec<_> = (offers.into_iter().flatten())
        .filter(|(_, id)| !rules[**id].grants.about.disabled)
        .map(|(name, id)| (name.clone(), *id))
        .collect();
    let chosen = styles.iter().find(|(name, _)| Some(name) == detail.style.as_ref());
    holders.extend(chosen.map(|(_, id)| Holder::Style(*id)));
    (holders, styles)
}

fn base_stat(rules: &Rules, kind: Id<UnitType>, detail: &Detail, stat: Id<Stat>) -> Fixed {
    let change = detail.changes.get(&stat).copied().unwrap_or_default();
    let own = || rules[kind].stats.get(&stat).copied();
    change.set.or_else(own).unwrap_or(rules[stat].default) + change.add
}

fn stats<'a>(
    rules: &Rules,
    kind: Id<UnitType>,
    detail: &Detail,
    grants: impl Iterator<Item = &'a Grants>,
) -> Vec<Fixed> {
    let base = |stat| base_stat(rules, kind, detail, stat);
    let modifiers = grants.flat_map(|grants| &grants.modifiers);
    let terms: Vec<_> = modifiers.map(|(&stat, modifier)| (stat, modifier.term(base))).collect();
    let own = |id| terms.iter().filter(move |(of, _)| *of == id).map(|(_, term)| term);
    (0..rules.definitions.stats.len())
        .map(Id::new)
        .map(|id| bounded(&rules[id], modify(base(id), own(id))))
        .collect()
}

pub(crate) fn bounded(stat: &Stat, value: Fixed) -> Fixed {
    let value = value.rounded(stat.round);
    let value = stat.max.map_or(value, |max| value.min(max));
    stat.min.map_or(value, |min| value.max(min))
}

impl World {
    /// A stat before modifiers.
    pub fn base_stat(&self, id: UnitId, stat: Id<Stat>) -> Fixed {
        base_stat(&self.rules, self[id].kind, self[id].detail(), stat)
    }

    /// The profile of a unit that has nothing but its type.
    pub(crate) fn type_profile(&mut self, kind: Id<UnitType>) -> Arc<Profile> {
        let build = || Arc::new(Profile::new(&self.rules, kind, &Detail::default()));
        self.type_profiles[kind.index()].get_or_insert_with(build).clone()
    }

    /// Works out a unit's profile from its stored data, which it leaves as it is.
    pub(crate) fn rebuild_profile(&mut self, id: UnitId) {
        let (kind, detail) = (self[id].kind, self[id].detail());
        let unchanged = detail.changes.is_empty()
            && detail.items.is_empty()
            && detail.statuses.is_empty()
            && detail.style.is_none();
        self[id].profile = match unchanged {
            true => self.type_profile(kind),
            false => Arc::new(Profile::new(&self.rules, kind, detail)),
        };
        let (profile, board) = (&self.state.units[id.index()].profile, &mut self.board);
        board.has_lookouts |= profile.sight.is_some() || !profile.automatic.is_empty();
        board.has_regen |= profile.hp_regen != Fixed::ZERO || !profile.regen.is_empty();
        board.longest_sight = board.longest_sight.max(profile.sight.unwrap_or_default());
    }

    /// Works out again one stat that nothing else in the profile depends on. Settings such as a
    /// throttle change all the time, and this spares them the rest.
    pub(crate) fn refresh_stat(&mut self, id: UnitId, stat: Id<Stat>) {
        let base = |stat| self.base_stat(id, stat);
        let modifiers = self[id]
            .profile
            .holders
            .iter()
            .filter_map(|holder| holder.grants(&self.rules).modifiers.get(&stat));
        let terms: Vec<_> = modifiers.map(|modifier| modifier.term(base)).collect();
        let value = if terms.is_empty() { base(stat) } else { modify(base(stat), &terms) };
        let value = bounded(&self.rules[stat], value);
        Arc::make_mut(&mut self[id].profile).stats[stat.index()] = value;
    }

    /// Brings a unit in line with a change to its stats, items, style or statuses.
    pub(crate) fn refresh(&mut self, id: UnitId) {
        self.rebuild_profile(id);
        let (rules, unit) = (&self.rules, &mut self.state.units[id.index()]);
        for &pool in rules.pools.iter().chain(&[HP]) {
            unit.set_pool(pool, unit.stat(pool));
        }
        let (home, profile) = (unit.home_team(), &unit.profile);
        if let Some(detail) = &mut unit.detail {
            detail.style.take_if(|style| profile.styles.iter().all(|(name, _)| name != style));
            let converts = |status: &Status| status.converts && !status.grants.about.disabled;
            let converting =
                detail.statuses.iter().rfind(|b| b.active && converts(&rules[b.status]));
            detail.home_team = converting.map(|_| home);
            let team = converting.map_or(home, |borne| borne.cause.team);
            if std::mem::replace(&mut unit.team, team) != team && unit.alive && profile.solid {
                self.board.note_team(unit.at, Some(team));
            }
        }
        self.retune_charges(id);
    }
}
