//! Units on the plane that have an ability to travel with, and no speed for it.

use quarrel_rules::{Id, Kind, UnitType};
use quarrel_space::Topology;

use crate::{Diagnostic, Loaded};

impl Loaded {
    /// A warning for each such unit, if a file that `is_own` lists its abilities.
    pub fn stranded_travellers(&self, is_own: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let rules = &*self.rules;
        let warn = |id: Id<UnitType>| {
            let UnitType { body, grants, .. } = &rules[id];
            let has_speed = body.top_speed.is_some() || body.speed.is_some();
            let travel =
                grants.abilities.iter().find(|&&it| !has_speed && rules[it].plan.travels)?;
            let node = self.record.drafts.get(Kind::Unit, id.index()).tree.get("abilities")?;
            let message = format!(
                "`{}` has no speed, so it cannot use `{}`",
                rules.name(id),
                rules.name(*travel)
            );
            is_own(&self.record.files.get(node.span.file).path)
                .then(|| self.warning(node.span, message, "give it a `body.top_speed`".into()))
        };
        let count =
            if rules.game.space == Topology::Plane { rules.definitions.units.len() } else { 0 };
        (0..count).map(Id::new).filter_map(warn).collect()
    }
}
