//! Definitions that no match can come to use.

use std::collections::HashMap;

use quarrel_rules::Kind;

use super::Mentions;
use crate::merge::draft::{Draft, Subject};
use crate::{Diagnostic, Loaded};

/// For each draft, the definitions that it names, by their indices in [`Names`](quarrel_rules::Names).
pub type References = Vec<Vec<(Kind, usize)>>;

/// How something of this kind comes into play. Any scenario can use the other kinds as they are.
fn how_to_use(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Ability => Some("add it to the `abilities` of a unit or an item"),
        Kind::Status => Some("give it with a `status` effect"),
        Kind::Style => Some("offer it in the `styles` of a unit or an item"),
        Kind::Stat => Some("nothing sets it or reads it"),
        _ => None,
    }
}

fn is_root(draft: &Draft, shadows: bool, mentions: &Mentions) -> bool {
    let Subject::Definition(kind) = draft.subject else { return true };
    !draft.is_abstract
        && ((how_to_use(kind).is_none() && !shadows)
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
    fn shadowed_packs(&self) -> Vec<Option<&str>> {
        let (drafts, names) = (&self.record.drafts, &self.rules.names);
        let mut first = HashMap::new();
        let shadowed = |draft: &'_ Draft| {
            // Terrain is used by its symbol, and the others by being there.
            let Subject::Definition(kind) = draft.subject else { return None };
            if matches!(kind, Kind::Terrain | Kind::Phase | Kind::System) || draft.pack.index() == 0
            {
                return None;
            }
            let pack = *first.entry((kind, draft.name.clone())).or_insert(draft.pack);
            let shadows = pack != draft.pack && names.sees(Some(draft.pack), pack);
            (shadows && draft.extends.is_none()).then(|| &*names.packs[pack.index()].name)
        };
        drafts.all.iter().map(shadowed).collect()
    }

    /// A warning for each definition that nothing uses, or that only such definitions use.
    pub fn unused(&self, mentions: &Mentions) -> Vec<Diagnostic> {
        let (drafts, references) = (&self.record.drafts, &self.record.references);
        let used_by = |user: usize| {
            let named = references[user].iter();
            let named = named.map(|&(kind, index)| drafts.usable[kind as usize][index]);
            named.chain(drafts.all[user].parents.iter().copied()).filter(move |&used| used != user)
        };
        let shadowed_packs = self.shadowed_packs();
        let roots = drafts.all.iter().zip(&shadowed_packs);
        let mut reached: Vec<_> =
            roots.map(|(it, shadowed)| is_root(it, shadowed.is_some(), mentions)).collect();
        let mut waiting: Vec<_> = (0..reached.len()).filter(|&draft| reached[draft]).collect();
        while let Some(user) = waiting.pop() {
            waiting.extend(used_by(user).filter(|&it| !std::mem::replace(&mut reached[it], true)));
        }
        let unused = || (0..reached.len()).filter(|&draft| !reached[draft]);
        let mut users = vec![None; reached.len()];
        unused().for_each(|user| used_by(user).for_each(|it| _ = users[it].get_or_insert(user)));
        let warn = |index: usize| {
            let (draft, it) = (&drafts.all[index], described(&drafts.all[index]));
            let (verdict, help) = match (users[index], draft.subject) {
                _ if let Some(pack) = shadowed_packs[index] => {
                    let patch = format!("a [[patch]] with `target = \"{}\"`", draft.title());
                    ("never used", format!("to change the one of `{pack}`, write {patch} instead"))
                }
                (Some(user), _) => {
                    let user = described(&drafts.all[user]);
                    ("unreachable", format!("{user} uses it, but nothing leads to that"))
                }
                (None, Subject::Definition(kind)) if !draft.is_abstract => {
                    ("never used", how_to_use(kind).unwrap_or_default().into())
                }
                (None, _) => ("never used", "it is abstract, and nothing extends it".into()),
            };
            self.warning(draft.heading(), format!("{it} is {verdict}"), help)
        };
        unused().map(warn).collect()
    }
}
