//! Keeping a saved character in step with the unit that plays it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_rules::{Ability, Fixed, Id, Item, Name, SavedPart, Stat};
use quarrel_sim::events::Extra;
use quarrel_sim::units::characters::Arrival;
use quarrel_sim::{EventData, Unit, UnitId};

use super::saved::{Glossary, Part};
use super::{Character, FormerNames, SavedCharacter, full_name, saved_stats, start};
use crate::game::order::unit_named;
use crate::seats::Intervention;
use crate::{Content, Match};

const PARTS: [(Part, SavedPart); 3] = [
    (Part::Items, SavedPart::Items),
    (Part::Style, SavedPart::Style),
    (Part::Selection, SavedPart::Selection),
];

/// Its owner must call [`absorb`](Self::absorb) after each tick and each change by an admin,
/// [`follow_reload`](Self::follow_reload) after each reload, and [`overlook`](Self::overlook)
/// after anything else that may change the unit.
pub struct Tracker {
    unit: String,
    saved: SavedCharacter,
    former: Arc<FormerNames>,
    /// The unit as it was last seen, and the content that its ids belong to.
    seen: Reading,
    content: Content,
}

/// What the rules keep of a unit.
#[derive(Default, PartialEq)]
struct Reading {
    stats: BTreeMap<Id<Stat>, Base>,
    items: BTreeMap<Id<Item>, u32>,
    equipped: BTreeMap<Name, Id<Item>>,
    style: Option<Name>,
    selected: Option<Id<Ability>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Base {
    value: Fixed,
    /// What it was last set to outright, before any gains and losses.
    set: Option<Fixed>,
}

impl Tracker {
    /// Makes a unit the character that was `saved`, or else makes a new one of it. A unit that is
    /// dead becomes no character.
    pub fn begin(
        game: &mut Match,
        unit: &str,
        saved: Option<SavedCharacter>,
        former: Arc<FormerNames>,
    ) -> Option<Self> {
        let id = unit_named(game.world(), unit).ok().filter(|&id| game.world()[id].alive)?;
        let content = game.content().clone();
        let names = Glossary { content: &content, former: &former };
        let saved = saved.unwrap_or_else(|| newborn(names, &game.world()[id], game.tick()));
        let mut tracker =
            Self { unit: unit.into(), saved, former, seen: Reading::default(), content };
        tracker.embody(game, tracker.in_play(&game.world()[id]));
        tracker.overlook(game);
        Some(tracker)
    }

    pub fn saved(&self) -> &SavedCharacter {
        &self.saved
    }

    /// Writes into the character what has changed in the unit. Returns whether anything has.
    pub fn absorb(&mut self, game: &Match) -> bool {
        let Ok(id) = unit_named(game.world(), &self.unit) else { return false };
        let has_entered = game.tick() > 0 && std::mem::take(&mut self.saved.unentered);
        let now = Reading::of(&self.content, &game.world()[id]);
        if game.tick() == 1 {
            self.overlook_refused_gear(game, id, &now);
        }
        if now == self.seen {
            return has_entered;
        }
        self.absorb_stats(&game.world()[id], &now);
        self.absorb_gear(&now);
        (self.seen, self.saved.unplayed) = (now, false);
        true
    }

    /// Takes whatever has happened to the unit to be none of the character's doing.
    pub fn overlook(&mut self, game: &Match) {
        self.content = game.content().clone();
        if let Ok(id) = unit_named(game.world(), &self.unit) {
            self.seen = Reading::of(&self.content, &game.world()[id]);
        }
    }

    /// Gives the unit those parts of the character that the new content has a place for.
    pub fn follow_reload(&mut self, game: &mut Match, former: Arc<FormerNames>) {
        let stats_before: Vec<_> =
            self.seen.stats.keys().map(|&stat| full_name(&self.content, stat)).collect();
        self.former = former;
        self.overlook(game);
        let Ok(id) = unit_named(game.world(), &self.unit) else { return };
        let (unit, content) = (&game.world()[id], &self.content);
        let mut character = self.in_play(unit);
        for stat in stats_before.iter().filter_map(|name| self.names().find::<Stat>(name)) {
            // A patch reaches a unit in mid-match as it would any other, but not its character.
            if let Some(base) = self.seen.stats.get(&stat).filter(|base| base.set.is_none())
                && start::patched_by(content, unit, stat) != Fixed::ZERO
            {
                character.stats.insert(full_name(content, stat), base.value);
            }
        }
        if character != self.seen.named(content) {
            self.embody(game, character);
            self.overlook(game);
        }
    }

    fn names(&self) -> Glossary<'_> {
        Glossary { content: &self.content, former: &self.former }
    }

    fn embody(&self, game: &mut Match, character: Character) {
        let arrival = Some(if self.saved.unentered { Arrival::New } else { Arrival::Returning });
        let unit = self.unit.clone();
        // It fails only if the unit is dead or the match is over, when there is nothing to play.
        _ = game.intervene(Intervention::LoadCharacter { unit, character, arrival });
    }

    /// The character as the present content would have a unit be it.
    fn in_play(&self, unit: &Unit) -> Character {
        let (names, content) = (self.names(), &self.content);
        let mut character = self.saved.gear(names, &Reading::of(content, unit).named(content));
        for stat in saved_stats(content) {
            let value = match self.saved.stat(names, stat) {
                Some((own, true)) => own + start::patched_by(content, unit, stat),
                Some((own, false)) => own,
                None => start::of_type(content.rules(), unit.kind, stat),
            };
            character.stats.insert(full_name(content, stat), value);
        }
        character
    }

    fn absorb_stats(&mut self, unit: &Unit, now: &Reading) {
        let names = Glossary { content: &self.content, former: &self.former };
        for (&stat, &is) in &now.stats {
            let Some(&was) = self.seen.stats.get(&stat).filter(|&&was| was != is) else { continue };
            if is.set != was.set {
                self.saved.set_stat(names, stat, is.value, false);
                continue;
            }
            let (own, is_patched) =
                self.saved.stat(names, stat).unwrap_or_else(|| first_value(names, unit, stat, was));
            self.saved.set_stat(names, stat, own + (is.value - was.value), is_patched);
        }
    }

    fn absorb_gear(&mut self, now: &Reading) {
        let names = Glossary { content: &self.content, former: &self.former };
        let (saved, seen, nothing) = (&mut self.saved, &self.seen, Reading::default());
        if (&now.items, &now.equipped) != (&seen.items, &seen.equipped) {
            let was = if saved.unkept.remove(&Part::Items) { &nothing } else { seen };
            for &item in BTreeSet::from_iter(was.items.keys().chain(now.items.keys())) {
                let count = |of: &Reading| i64::from(of.items.get(&item).copied().unwrap_or(0));
                if count(now) != count(was) {
                    saved.add_items(names, item, count(now) - count(was));
                }
            }
            was.worn_unlike(now).for_each(|(_, item)| saved.take_off(names, item));
            now.worn_unlike(was).for_each(|(slot, item)| saved.put_on(names, slot, item));
        }
        if now.style != seen.style {
            saved.unkept.remove(&Part::Style);
            saved.own.style = now.style.as_ref().map(ToString::to_string);
        }
        if now.selected != seen.selected {
            saved.unkept.remove(&Part::Selection);
            saved.own.selected = now.selected.map(|ability| full_name(names.content, ability));
        }
    }

    /// The first tick takes off gear whose requirements are not met. That is the rules' doing, as
    /// is the loss of the style and the selection that went with it.
    fn overlook_refused_gear(&mut self, game: &Match, id: UnitId, now: &Reading) {
        let is_refused = |item: Id<Item>| {
            game.last_events().iter().any(|event| {
                matches!(&event.data, EventData::Refused { unit, item: Extra::Present(name), .. }
                    if *unit == id && name == game.world().rules.name(item))
            })
        };
        let refused = self.seen.worn_unlike(now).filter(|&(_, item)| is_refused(item));
        for slot in Vec::from_iter(refused.map(|(slot, _)| slot.clone())) {
            self.seen.equipped.remove(&slot);
            self.seen.style.take_if(|_| now.style.is_none());
            self.seen.selected.take_if(|_| now.selected.is_none());
        }
    }
}

/// A new character, with what its unit has.
fn newborn(names: Glossary<'_>, unit: &Unit, tick: u32) -> SavedCharacter {
    let (reading, saves) = (Reading::of(names.content, unit), &names.content.rules().game.saves);
    let unkept = PARTS.iter().filter(|(_, kept)| !saves.contains(kept)).map(|&(part, _)| part);
    let mut saved = SavedCharacter {
        own: reading.named(names.content),
        patched: BTreeSet::new(),
        unkept: unkept.collect(),
        unplayed: true,
        unentered: tick == 0,
    };
    for (&stat, &base) in &reading.stats {
        if let (own, true) = first_value(names, unit, stat, base) {
            saved.set_stat(names, stat, own, true);
        }
    }
    saved
}

/// What a character first stores of a stat, and whether that leaves out a patch of its start.
fn first_value(names: Glossary<'_>, unit: &Unit, stat: Id<Stat>, base: Base) -> (Fixed, bool) {
    let counts_from_start = base.set == start::of_scenario(names.content, unit, stat);
    let patch =
        if counts_from_start { start::patched_by(names.content, unit, stat) } else { Fixed::ZERO };
    (base.value - patch, patch != Fixed::ZERO)
}

impl Reading {
    fn of(content: &Content, unit: &Unit) -> Self {
        let (rules, extras) = (content.rules(), unit.extras());
        let base = |stat| Base {
            value: unit.base(rules, stat),
            set: extras.changes.get(&stat).and_then(|change| change.set),
        };
        let stats = saved_stats(content).map(|stat| (stat, base(stat))).collect();
        let mut reading = Self { stats, ..Self::default() };
        if rules.game.saves.contains(&SavedPart::Items) {
            (reading.items, reading.equipped) = (extras.items.clone(), extras.equipped.clone());
        }
        if rules.game.saves.contains(&SavedPart::Style) {
            reading.style.clone_from(&extras.style);
        }
        if rules.game.saves.contains(&SavedPart::Selection) {
            reading.selected = extras.selection.as_ref().map(|selection| selection.ability);
        }
        reading
    }

    fn named(&self, content: &Content) -> Character {
        let (stats, worn) = (self.stats.iter(), self.equipped.iter());
        Character {
            stats: stats.map(|(&stat, base)| (full_name(content, stat), base.value)).collect(),
            items: self.items.iter().map(|(&it, &count)| (full_name(content, it), count)).collect(),
            equipped: worn.map(|(slot, &it)| (slot.to_string(), full_name(content, it))).collect(),
            style: self.style.as_ref().map(ToString::to_string),
            selected: self.selected.map(|ability| full_name(content, ability)),
        }
    }

    /// What it wears that `other` does not wear in the same slot.
    fn worn_unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Name, Id<Item>)> {
        let unlike =
            self.equipped.iter().filter(|(slot, it)| other.equipped.get(*slot) != Some(it));
        unlike.map(|(slot, &item)| (slot, item))
    }
}
