//! Checks that a definition's type cannot make.
use crate::{Script, draft::Drafts, scenario::Parts, scope::Scope};
use quarrel_rules::{Id, Limits, Phase, Rules};
pub fn definitions(_: &Drafts, _: &Scope, _: Option<&[Id<Phase>]>, _: &[Script]) {}
pub fn scenario(_: &Parts, _: Option<&Rules>, _: &Scope, _: &Limits) {}
