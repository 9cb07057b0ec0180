//! Definitions that no match can come to use.

use std::collections::HashMap;

use quarrel_rules::Kind;

use super::Mentions;
use crate::draft::{Draft, Subject};
use crate::{Diagnostic, Loaded};

/// For each draft, the definitions that it names, by their indices in [`Names`](quarrel_rules::Names).
pub type References = Vec<Vec<(Kind, usize)>>;

/// How something of this kind comes into play. Any scenario can use the other kinds as they are.
fn way_in(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Ability => Some("add it to the `abilities` of a unit or an item"),
        Kind::Status => Some("give it with a `status` effect"),
        Kind::Style => Some("offer it in the `styles` of a unit or an item"),
        Kind::Stat => Some("nothing sets it or reads it"),
        _ => None,
    }
}

fn is_root(draft: &Draft, is_twin: bool, mentions: &Mentions) -> bool {
    let Subject::Definition(kind) = draft.subject else { return true };
    !draft.is_abstract
        && ((way_in(kind).is_none() && !is_twin)
            || draft.pack.index() == 0
            || draft.tree.flag("innate")
            || draft.tree.flag("disabled")
            || mentions.has(&draft.name))
}

fn described(draft: &Draft) -> String {
    match draft.subject {
        Subject::Definition(kind) => format!("the {} `{}`", kind.key(), draft.name),
        _ => draft.title(),
    }
}

impl Loaded {
    /// For each draft, the dependency that has a definition of the same name. Unless it extends
    /// something, it was probably meant to change that one.
    fn twins(&self) -> Vec<Option<&str>> {
        let (drafts, names) = (&self.record.drafts, &self.rules.names);
        let mut first = HashMap::new();
        let twin = |draft: &'_ Draft| {
            // Terrain is used by its symbol, and the others by being there.
            let Subject::Definition(kind) = draft.subject else { return None };
            if matches!(kind, Kind::Terrain | Kind::Phase | Kind::System) || draft.pack.index() == 0
            {
                return None;
            }
            let pack = *first.entry((kind, draft.name.clone())).or_insert(draft.pack);
            let is_twin = pack != draft.pack && names.sees(Some(draft.pack), pack);
            (is_twin && draft.extends.is_none()).then(|| &*names.packs[pack.index()].name)
        };
        drafts.all.iter().map(twin).collect()
    }

    /// A warning for each definition that nothing uses, or that only such definitions use.
    pub fn idle(&self, mentions: &Mentions) -> Vec<Diagnostic> {
        let (drafts, references) = (&self.record.drafts, &self.record.references);
        let used_by = |user: usize| {
            let named = references[user].iter();
            let named = named.map(|&(kind, index)| drafts.usable[kind as usize][index]);
            named.chain(drafts.all[user].parent).filter(move |&used| used != user)
        };
        let twins = self.twins();
        let roots = drafts.all.iter().zip(&twins);
        let mut reached: Vec<_> =
            roots.map(|(it, twin)| is_root(it, twin.is_some(), mentions)).collect();
        let mut waiting: Vec<_> = (0..reached.len()).filter(|&draft| reached[draft]).collect();
        while let Some(user) = waiting.pop() {
            waiting.extend(used_by(user).filter(|&it| !std::mem::replace(&mut reached[it], true)));
        }
        let idle = || (0..reached.len()).filter(|&draft| !reached[draft]);
        let mut users = vec![None; reached.len()];
        idle().for_each(|user| used_by(user).for_each(|it| _ = users[it].get_or_insert(user)));
        let warn = |index: usize| {
            let (draft, it) = (&drafts.all[index], described(&drafts.all[index]));
            let (verdict, help) = match (users[index], draft.subject) {
                _ if let Some(pack) = twins[index] => {
                    let patch = format!("a [[patch]] with `target = \"{}\"`", draft.title());
                    ("never used", format!("to change the one of `{pack}`, write {patch} instead"))
                }
                (Some(user), _) => {
                    let user = described(&drafts.all[user]);
                    ("unreachable", format!("{user} uses it, but nothing leads to that"))
                }
                (None, Subject::Definition(kind)) if !draft.is_abstract => {
                    ("never used", way_in(kind).unwrap_or_default().into())
                }
                (None, _) => ("never used", "it is abstract, and nothing extends it".into()),
            };
            self.warning(draft.heading(), format!("{it} is {verdict}"), help)
        };
        idle().map(warn).collect()
    }
}
