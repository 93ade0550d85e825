//! The list of every rule and pass that can act for a target.

use super::{Rewrite, RuleGroups, Target, combine, legalize, select};
use crate::dag::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    IrPass,
    Combine,
    Legalization,
    Selection,
    MachinePass,
}

impl RuleKind {
    /// Whether code is correct without this rule.
    pub fn may_omit(self, rule: &Rule) -> bool {
        rule.is_optional || (self == RuleKind::Combine && *rule != combine::FOLD)
    }

    pub fn name(self) -> &'static str {
        match self {
            RuleKind::IrPass => "IR pass",
            RuleKind::Combine => "combine",
            RuleKind::Legalization => "legalization",
            RuleKind::Selection => "selection",
            RuleKind::MachinePass => "machine pass",
        }
    }
}

/// The rules that are tried on nodes of given opcodes.
pub fn rewrites_of(target: &dyn Target) -> impl Iterator<Item = &'static Rewrite> + use<> {
    let shared = [combine::GROUPS, legalize::EXPANSIONS, &[select::COMMON_RULES]];
    let own = [target.combines(), target.lowerings(), target.selections(), target.fallbacks()];
    shared.into_iter().chain(own).flatten().copied().flatten()
}

/// In the order of the pipeline. A pass that runs twice is listed once.
pub fn rules_of(target: &dyn Target) -> Vec<(RuleKind, Rule)> {
    let rewrites = |groups: RuleGroups| groups.iter().copied().flatten().map(|it| it.rule);
    let mut all = Vec::new();
    let mut add = |kind, rules: &mut dyn Iterator<Item = Rule>| {
        for rule in rules {
            if !all.contains(&(kind, rule)) {
                all.push((kind, rule));
            }
        }
    };
    add(RuleKind::IrPass, &mut target.preparations().iter().map(|pass| pass.rule));
    add(RuleKind::Combine, &mut [combine::FOLD].into_iter());
    add(RuleKind::Combine, &mut rewrites(combine::GROUPS));
    add(RuleKind::Combine, &mut rewrites(target.combines()));
    add(RuleKind::Legalization, &mut legalize::rules());
    add(RuleKind::Legalization, &mut rewrites(target.lowerings()));
    add(RuleKind::Selection, &mut rewrites(target.selections()));
    add(RuleKind::Selection, &mut rewrites(&[select::COMMON_RULES]));
    add(RuleKind::Selection, &mut rewrites(target.fallbacks()));
    add(RuleKind::MachinePass, &mut target.machine_passes().iter().map(|pass| pass.rule));
    all
}
