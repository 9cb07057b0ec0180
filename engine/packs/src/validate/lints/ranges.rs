//! Weapons on the plane whose range ends before two bodies can come that close.

use std::collections::BTreeSet;

use quarrel_rules::{Ability, Adjusted, Delivery, Fixed, Gauge, Id, Input, Kind, Rules, UnitType};
use quarrel_space::Topology;

use crate::{Diagnostic, Loaded};

impl Loaded {
    /// A warning for each such weapon, if a file that `is_own` has a part in it.
    pub fn short_ranges(&self, is_own: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let (rules, drafts) = (&*self.rules, &self.record.drafts);
        if rules.game.space != Topology::Plane || rules.game.measure == Gauge::Edges {
            return Vec::new();
        }
        let all = (0..rules.definitions.units.len()).map(Id::<UnitType>::new);
        let mut bodies =
            Vec::from_iter(all.filter(|&id| rules[id].solid && !rules[id].grants.about.disabled));
        bodies.sort_by_key(|&id| std::cmp::Reverse(standoff(&rules[id])));
        let (mut warnings, mut judged) = (Vec::new(), BTreeSet::new());
        for (user, id) in bodies.iter().flat_map(|&it| weapons(rules, it).map(move |id| (it, id))) {
            let Some(range) = range_for(&rules[id], &rules[user]) else { continue };
            let apart = |target: Id<UnitType>| standoff(&rules[user]) + standoff(&rules[target]);
            let mut too_wide =
                bodies.iter().take_while(|&&it| range <= apart(it) && apart(it) > Fixed::ZERO);
            let Some(&target) = too_wide.find(|&&it| is_mark(&rules[id], &rules[it])) else {
                continue;
            };
            let radius =
                |unit: Id<UnitType>| drafts.get(Kind::Unit, unit.index()).tree.at("body.radius");
            let written = drafts.get(Kind::Ability, id.index()).tree.at("reach.range");
            let mut nodes = [written, radius(target), radius(user)].into_iter().flatten();
            if let Some(own) = nodes.find(|it| is_own(&self.record.files.get(it.span.file).path))
                && judged.insert(id)
            {
                let message = format!(
                    "`{}` has a range of {range}, so `{}` cannot reach `{}` with it: they are {} apart when they touch",
                    rules.name(id),
                    rules.name(user),
                    rules.name(target),
                    apart(target),
                );
                let help = "give it more range, or set `measure = \"edges\"` in `[rules]`".into();
                warnings.push(self.warning(own.span, message, help));
            }
        }
        warnings
    }
}

/// How much of the distance to a body lies inside it.
fn standoff(unit: &UnitType) -> Fixed {
    if unit.hull.is_box() { Fixed::ZERO } else { unit.body.radius }
}

/// The attacks of a unit and of the items that fit it, and those that they are routed to.
fn weapons(rules: &Rules, unit: Id<UnitType>) -> impl Iterator<Item = Id<Ability>> {
    let (unit, items) = (&rules[unit], rules.definitions.items.iter());
    let items = items.filter(|item| item.slot.as_ref().is_some_and(|it| unit.slots.contains(it)));
    let given = unit.grants.abilities.iter().chain(items.flat_map(|item| &item.grants.abilities));
    let routed = |&id: &Id<Ability>| rules[id].route.values().filter_map(|it| it.to).chain([id]);
    given.chain(&rules.innate).flat_map(routed).filter(|&id| {
        let ability = &rules[id];
        // A shot or a blast that is aimed at a place gets further than that.
        let is_aimed_at_units = ability.plan.needs_unit
            || ability.auto.is_some()
            || matches!(ability.delivery, Delivery::Instant);
        ability.plan.attacks
            && is_aimed_at_units
            && ability.delivery.mount().is_none()
            && !ability.about.disabled
    })
}

/// An ability's range for a type of unit, unless that cannot be told ahead of a match.
fn range_for(ability: &Ability, user: &UnitType) -> Option<Fixed> {
    let range = ability.reach.as_ref()?.range.as_ref()?;
    let is_adjusted = user.grants.adjust.values().any(|it| it.of == Adjusted::Range);
    match range.value().input() {
        _ if is_adjusted => None,
        Some(&Input::Stat(stat)) => user.stats.get(&stat).map(|&base| range.of_unit(|_| base)),
        _ => range.value().literal(),
    }
}

fn is_mark(ability: &Ability, unit: &UnitType) -> bool {
    let (sort, tags) =
        (ability.reach.as_ref().and_then(|it| it.target.as_ref()), &unit.grants.about.tags);
    !unit.grants.untouchable
        && sort.is_none_or(|sort| tags.has_all(&sort.tags) && !tags.has_any(&sort.without))
}
