//! Cadences that whole ticks turn into something far from what was written.

use quarrel_rules::{Ability, Fixed, Id, Input, Kind, UnitType};

use crate::merge::draft::Draft;
use crate::syntax::tree::Node;
use crate::{Diagnostic, Loaded};

/// Rounding is bad once it changes a number by one part in this many.
const PARTS: i64 = 10;

/// The fields that hold counts, which round down.
const COUNTS: [&str; 3] = ["cadence.charges", "cadence.magazine.size", "cadence.burst.count"];
/// The waits whose fractions do not carry over, which round up.
const WAITS: [&str; 2] = ["cadence.burst.interval", "windup"];

/// The values that are to blame together, likeliest first; then a message and its help.
type Finding<'a> = (Vec<&'a Node>, String, String);

fn is_far(written: Fixed, real: Fixed) -> bool {
    written != real && (written - real).max(real - written) * Fixed::whole(PARTS) >= written
}

impl Loaded {
    /// A warning for each such cadence, if a file that `is_own` has a part in it.
    pub fn rounding(&self, is_own: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let abilities = self.record.drafts.of(Kind::Ability).enumerate();
        let found =
            abilities.filter(|(_, it)| !it.tree.flag("disabled")).flat_map(|(id, draft)| {
                let id = Id::new(id);
                fractions(draft).chain(self.cooldown(id, draft)).chain(self.charging(id, draft))
            });
        let place = |(nodes, message, help): Finding| {
            let own = nodes.iter().find(|it| is_own(&self.record.files.get(it.span.file).path))?;
            Some(self.warning(own.span, message, help))
        };
        found.filter_map(place).collect()
    }

    fn cooldown<'a>(&'a self, id: Id<Ability>, draft: &'a Draft) -> Option<Finding<'a>> {
        let (ability, node) = (&self.rules[id], draft.tree.at("cadence.cooldown")?);
        // Stored uses come back at the written rate, and terrain multiplies the wait of a step.
        let is_plain = ability.cadence.charges.is_none() && !ability.plan.steps;
        let written = node.number().filter(|&wait| is_plain && wait > Fixed::ZERO)?;
        let [slot] = ability.plan.slots[..] else { return None };
        let every = Fixed::from(self.rules[slot.name].every.map_or(1, u32::from));
        let phase = self.record.drafts.get(Kind::Phase, slot.name.index());
        let (real, help) = if every == Fixed::ONE {
            (written.max(every), "it is used at most once a tick: for more, use a `burst`".into())
        } else {
            let real = Fixed::whole((written.to_f64() / every.to_f64()).ceil() as i64) * every;
            (real, format!("the phase `{}` runs every {every} ticks", phase.name))
        };
        let nodes = [node].into_iter().chain(phase.tree.get("every")).collect();
        let message = format!("a cooldown of {written} acts as {real}");
        is_far(written, real).then_some((nodes, message, help))
    }

    /// `per_turn` as it is written, or else as each unit that has the ability makes it.
    fn charging<'a>(&'a self, id: Id<Ability>, draft: &'a Draft) -> Vec<Finding<'a>> {
        let (rules, drafts) = (&*self.rules, &self.record.drafts);
        let (Some(node), Some(per_turn)) =
            (draft.tree.at("cadence.per_turn"), &rules[id].cadence.per_turn)
        else {
            return Vec::new();
        };
        let judge = |uses: Fixed, own: Option<&'a Node>| {
            let (message, help) = uneven(&draft.name, uses, rules.game.ticks_per_turn)?;
            let turn = drafts.rules().and_then(|rules| rules.get("ticks_per_turn"));
            Some((own.into_iter().chain([node]).chain(turn).collect(), message, help))
        };
        let Some(&Input::Stat(stat)) = per_turn.value().input() else {
            return node.number().and_then(|uses| judge(uses, None)).into_iter().collect();
        };
        let of_unit = |(index, unit): (usize, &'a Draft)| {
            rules[Id::<UnitType>::new(index)].grants.abilities.contains(&id).then_some(())?;
            let own = unit.tree.get("stats").and_then(|it| it.get(&rules.names.label(stat).shown));
            let base = own.and_then(Node::number).unwrap_or(rules[stat].default);
            judge(per_turn.of_unit(|_| base.rounded(rules[stat].round)), own)
        };
        drafts.of(Kind::Unit).enumerate().filter_map(of_unit).collect()
    }
}

fn fractions(draft: &Draft) -> impl Iterator<Item = Finding<'_>> {
    COUNTS.into_iter().chain(WAITS).filter_map(|path| {
        let node = draft.tree.at(path)?;
        let written = node.number()?;
        let (real, help) = match COUNTS.contains(&path) {
            true => (written.floor(), "a count is rounded down"),
            false => (written.ceil(), "this wait is rounded up to whole ticks"),
        };
        let message = format!("a `{path}` of {written} acts as {real}");
        is_far(written, Fixed::whole(real)).then(|| (vec![node], message, help.into()))
    })
}

/// What is wrong with so many uses in a turn, and its help.
fn uneven(ability: &str, written: Fixed, turn: u32) -> Option<(String, String)> {
    let uses = written.count().min(turn);
    if written > Fixed::ZERO && is_far(written, uses.into()) {
        let help = format!("uses are whole, and at most one for each of a turn's {turn} ticks");
        return Some((format!("{written} uses of `{ability}` a turn act as {uses}"), help));
    }
    let left = turn.checked_rem(uses).filter(|&left| i64::from(left) * PARTS >= turn.into())?;
    let message =
        format!("{uses} uses of `{ability}` a turn leave {left} of its {turn} ticks idle");
    Some((message, format!("each charges in {}: choose a number that divides {turn}", turn / uses)))
}
