//! A patch's `target` and `tag`.

use quarrel_rules::{Id, Kind, Pack};
use wildmatch::WildMatchPattern;

use crate::Sources;
use crate::diagnostics::report::{Span, suggest, suggest_or_list};
use crate::merge::draft::{Drafts, Subject};
use crate::syntax::tree::Node;
use crate::typed::read::Reader;
use crate::typed::scope::Scope;

pub struct Selection {
    pub subject: Subject,
    pub drafts: Vec<usize>,
    /// It was chosen by a wildcard.
    pub has_wildcard: bool,
}

/// A name that may have a pack and wildcards, as seen from the pack that wrote it.
struct Pattern<'a> {
    /// Only `*` is special, since names may hold `?`.
    pack: Option<WildMatchPattern<'*', '\0'>>,
    name: WildMatchPattern<'*', '\0'>,
    from: Id<Pack>,
    scope: &'a Scope,
}

impl<'a> Pattern<'a> {
    fn new(text: &str, span: Span, scope: &'a Scope) -> Self {
        let (pack, name) =
            text.split_once(':').map_or((None, text), |(pack, name)| (Some(pack), name));
        let (pack, name) = (pack.map(WildMatchPattern::new), WildMatchPattern::new(name));
        Self { pack, name, from: scope.pack_at(span), scope }
    }

    /// Whether it can match anything in a pack, which its writer must see.
    fn covers(&self, pack: Id<Pack>) -> bool {
        pack.index() > 0
            && self.pack.as_ref().is_none_or(|wanted| wanted.matches(self.scope.pack_name(pack)))
    }

    fn matches(&self, pack: Id<Pack>, name: &str) -> bool {
        self.covers(pack) && self.name.matches(name)
    }
}

/// What a patch applies to, or `None` if that is nothing.
pub fn select(
    patch: &Node,
    drafts: &Drafts,
    sources: &Sources,
    scope: &Scope,
) -> Option<Selection> {
    let report = &scope.report;
    let Some(node) = patch.get("target") else {
        if suggest("target", patch.steps()).is_none() {
            report.error(patch.span, "a patch must be a table with a `target`", None);
        }
        return None;
    };
    let (target, span): (String, _) = (Reader::new(scope).read(node)?, node.span);
    let (key, name) = target.split_once('.').unwrap_or((&target, ""));
    let has_wildcard = name.contains('*');
    let pattern = Pattern::new(name, span, scope);
    let (subject, mut chosen) = match (Kind::from_key(key), key, name) {
        (_, "rules", "") => {
            let owner = drafts.all[drafts.rules?].pack;
            if !scope.names.sees(Some(pattern.from), owner) {
                let owner = scope.pack_name(owner);
                let message = format!("[rules] belongs to `{owner}`, which is not a dependency");
                report.error(
                    span,
                    message,
                    Some(format!("add `{owner}` to [depends] in pack.toml")),
                );
            }
            (Subject::Rules, vec![drafts.rules?])
        }
        (_, _, "") | (_, "rules", _) if suggest(key, ["rules"]).is_none() || key == "rules" => {
            let help = "write \"rules\", \"KIND.NAME\" or \"KIND.*\"".to_string();
            report.error(span, format!("`{target}` is not a target"), Some(help));
            return None;
        }
        (Some(kind), ..) if has_wildcard => {
            let packs = scope.visible(pattern.from).into_iter().filter(|&it| pattern.covers(it));
            let lists = packs.filter_map(|pack| drafts.by_pack.get(&(kind, pack)));
            let mut chosen: Vec<usize> = lists.flatten().copied().collect();
            report.try_spend(8 * chosen.len() as u64, scope.pack_bytes, span).then_some(())?;
            chosen.retain(|&index| pattern.name.matches(&drafts.all[index].name));
            chosen.sort_unstable();
            (Subject::Definition(kind), chosen)
        }
        (Some(kind), ..) => {
            let index = scope.resolve_written(kind, name, span)?;
            (Subject::Definition(kind), vec![drafts.written[kind as usize][index]])
        }
        (_, "scenario", _) => {
            (Subject::Scenario, vec![scenario(&pattern, name, span, drafts, sources)?])
        }
        _ => {
            let known = Kind::ALL.iter().map(|kind| kind.key()).chain(["rules", "scenario"]);
            report.error(
                span,
                format!("no kind of definition is named `{key}`"),
                suggest_or_list(key, known),
            );
            return None;
        }
    };
    let mut blamed = (span, None);
    if let Some(node) = patch.get("tag").filter(|_| !chosen.is_empty()) {
        let tag: String = Reader::new(scope).read(node)?;
        let tags = |index: usize| drafts.all[index].tree.words_at("tags").map(|(tag, _)| &**tag);
        let untagged = chosen.clone();
        chosen.retain(|&index| tags(index).any(|has| has == tag));
        if chosen.is_empty() {
            blamed = (node.span, suggest_or_list(&tag, untagged.into_iter().flat_map(tags)));
        }
    }
    if chosen.is_empty() && scope.unparsed.is_none() {
        report.error(blamed.0, format!("this patch on `{target}` matches nothing"), blamed.1);
    }
    Some(Selection { subject, drafts: chosen, has_wildcard })
}

/// The scenario being loaded, if it matches. A patch on another of the packs' scenarios waits for it.
fn scenario(
    pattern: &Pattern,
    name: &str,
    span: Span,
    drafts: &Drafts,
    sources: &Sources,
) -> Option<usize> {
    let scope = pattern.scope;
    if let (Some(source), Some((own, home))) = (&sources.scenario, scope.scenario) {
        // A test must not change with the packs' patches on scenarios in general.
        let is_test = home.is_some() && !source.path.starts_with("scenarios/");
        let matches = match home.filter(|_| pattern.from != own) {
            Some(home) => {
                !is_test
                    && scope.names.sees(Some(pattern.from), home)
                    && pattern.matches(home, source.name())
            }
            None => pattern.name.matches(source.name()),
        };
        if matches {
            return drafts.scenario;
        }
    }
    let mut seen = Vec::new();
    for pack in scope.visible(pattern.from) {
        // The scenario's own pack comes last, and has no files.
        if let Some(source) = sources.packs.get(pack.index()) {
            seen.extend(source.scenario_names().map(|name| (pack, name)));
        }
    }
    let matching = seen.iter().filter(|(pack, name)| pattern.matches(*pack, name));
    let matching: Vec<_> =
        matching.map(|(pack, name)| format!("{}/{name}", scope.pack_name(*pack))).collect();
    if matching.is_empty() {
        let help = suggest_or_list(name, seen.iter().map(|(_, name)| *name));
        scope.report.error(span, format!("this patch on `scenario.{name}` matches nothing"), help);
    }
    scope.patched_scenarios.borrow_mut().extend(matching);
    None
}
