//! The order of phases in a tick.

use quarrel_rules::{Id, Kind, Phase};

use crate::graph;
use crate::merge::draft::{Draft, Drafts};
use crate::typed::scope::Scope;

/// The one built-in phase that goes before the listed ones.
const FIRST: &str = "prepare";

/// The enabled phases in order, or `None` if errors leave that open.
pub fn schedule(drafts: &Drafts, scope: &Scope) -> Option<Vec<Id<Phase>>> {
    let phases: Vec<&Draft> = drafts.of(Kind::Phase).collect();
    let mut is_listed = vec![false; phases.len()];
    let mut spine = Vec::new();
    let mut sound = true;
    for node in drafts.rules()?.items_at("phases") {
        match scope.resolve_node(Kind::Phase, node) {
            Some(phase) if std::mem::replace(&mut is_listed[phase], true) => {
                let message = format!("the phase `{}` is listed twice", phases[phase].name);
                scope.report.error(node.span, message, None);
            }
            Some(phase) => spine.push(phase),
            None => sound = false,
        }
    }
    let mut edges = Vec::new();
    // The phases that go just before each phase, and just after it.
    let mut beside = vec![[Vec::new(), Vec::new()]; phases.len()];
    for (index, phase) in phases.iter().enumerate().filter(|(index, _)| !is_listed[*index]) {
        let written = ["before", "after"].map(|key| phase.tree.get(key));
        let [before, after] = written.map(|node| scope.resolve_node(Kind::Phase, node?));
        edges.extend(before.map(|later| (index, later)));
        edges.extend(after.map(|earlier| (earlier, index)));
        match (before, after) {
            (_, Some(anchor)) => beside[anchor][1].push(index),
            (Some(anchor), None) => beside[anchor][0].push(index),
            _ if written.iter().any(Option::is_some) || phase.lacks_parent => sound = false,
            _ if phase.pack.index() == 0 && &*phase.name == FIRST => spine.insert(0, index),
            _ if phase.pack.index() == 0 || phase.tree.flag("disabled") => spine.push(index),
            // A misspelling in `rules.phases` would be the reason.
            _ if !sound => {}
            _ => {
                let message = format!("the phase `{}` has no place in a tick", phase.name);
                let help = "list it in `rules.phases`, or give it `before` or `after`";
                scope.report.error(phase.heading(), message, Some(help.into()));
                spine.push(index);
            }
        }
    }
    edges.extend(spine.windows(2).map(|pair| (pair[0], pair[1])));
    let places = places(&spine, &beside);
    // Phases that are placed only by each other, such as A before B with B after A.
    let loose: Vec<_> = (0..phases.len()).filter(|&phase| places[phase] == usize::MAX).collect();
    let cycle = match graph::sort(&places, &edges) {
        Err(cycle) => cycle,
        Ok(_) if !sound => return None,
        Ok(_) if !loose.is_empty() => loose,
        Ok(order) => {
            let enabled = order.into_iter().filter(|&phase| !phases[phase].tree.flag("disabled"));
            return Some(enabled.map(Id::new).collect());
        }
    };
    report_cycle(cycle.into_iter().filter(|&i| !is_listed[i]).map(|i| phases[i]).collect(), scope);
    None
}

/// Where each phase would stand by its anchor alone. One that no anchor leads to comes last.
fn places(spine: &[usize], beside: &[[Vec<usize>; 2]]) -> Vec<usize> {
    let mut places = vec![usize::MAX; beside.len()];
    let mut stack: Vec<_> = spine.iter().rev().map(|&phase| (phase, false)).collect();
    let mut next = 0;
    while let Some((phase, is_opened)) = stack.pop() {
        if is_opened {
            places[phase] = next;
            next += 1;
        } else {
            let [before, after] = &beside[phase];
            stack.extend(after.iter().rev().map(|&phase| (phase, false)));
            stack.push((phase, true));
            stack.extend(before.iter().rev().map(|&phase| (phase, false)));
        }
    }
    places
}

fn report_cycle(members: Vec<&Draft>, scope: &Scope) {
    let names: Vec<&str> = members.iter().map(|phase| &*phase.name).collect();
    let anchor =
        members.iter().find_map(|phase| phase.tree.get("before").or(phase.tree.get("after")));
    if let Some(anchor) = anchor {
        let message = format!("`before` and `after` go round in a cycle: `{}`", names.join("`, `"));
        scope.report.error(anchor.span, message, None);
    }
}
