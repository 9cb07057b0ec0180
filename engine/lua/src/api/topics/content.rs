//! Reading definitions, and what other scripts have published.

use quarrel_rules::{Kind, Name};
use quarrel_sim::ScriptValue;
use quarrel_sim::perception;

use crate::api::declare::{Topic, methods};
use crate::api::{Pushed, fail, unknown};

pub const TOPIC: Topic = Topic {
    title: "Content",
    classes: &[],
    methods: methods! {
        /// A definition as its TOML reads after inheritance and patches, frozen. `kind` is `unit`,
        /// `ability` and so on, or `rules` with no name.
        Anyone fn definition(env, kind: Name, name: Option<Name>) -> Pushed {
            let rules = env.rules();
            let written = match (Kind::from_key(&kind), name) {
                _ if &*kind == "rules" => &rules.game_effective,
                (Some(kind), Some(name)) => {
                    &rules.names.labels(kind)[env.resolve_again(kind, &name)?].effective
                }
                (Some(_), None) => return fail("`name`: expected a name, got nil"),
                (None, _) => {
                    let kinds = Kind::ALL.iter().map(|kind| kind.key()).chain(["rules"]);
                    return unknown("no kind of definition is named", &kind, kinds);
                }
            };
            env.content(written, |written| ScriptValue::from(written))
        }

        /// A copy of what `ctx:publish` last gave under a name. Nil for a brain outside its
        /// audience.
        Anyone fn published(env, name: Name) -> Pushed {
            let Some(entry) = env.world.memory.published().get(&name) else { return env.thaw(&ScriptValue::Nil) };
            if let (Some(side), Some(about)) = (env.frame.side, entry.about) {
                env.charge_scans(1)?;
                if !perception::knows_of(env.world, side, entry.audience, about) {
                    return env.thaw(&ScriptValue::Nil);
                }
            }
            env.thaw(&entry.value)
        }
    },
};
