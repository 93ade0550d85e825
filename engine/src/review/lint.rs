//! Finds patterns that are useless, or whose order is an accident.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::availability::Subtargets;
use super::code::Judge;
use super::overlap::{Overlap, Relations, intersection};
use super::pairing::title;
use super::shape::{Head, Normal, Shape, Shapes};
use crate::dag::{Opcode, PatternId};
use crate::patterns::{PatternSet, TYPE_CONTRADICTION};
use crate::source::{Cancel, Diagnostic, Span};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lint {
    /// Their spans are in the set's files.
    pub findings: Vec<Diagnostic>,
    /// How many more a `LintWaiver` accepts.
    pub waived: usize,
}

pub fn lint(set: &PatternSet, cancel: &Cancel) -> Lint {
    let (judge, subtargets, shapes) =
        (Judge::default(), Subtargets::new(&set.platform), Shapes::alone(set));
    let mut linter = Linter {
        set,
        shapes: &shapes,
        relations: Relations { judge: &judge, subtargets: &subtargets },
        useless: FxHashSet::default(),
        reported: FxHashSet::default(),
        lint: Lint { findings: [&set.warnings[..], &set.unread].concat(), waived: 0 },
    };
    linter.useless_patterns(cancel);
    linter.ties(cancel);
    linter.lint.findings.sort_by_key(|finding| finding.span);
    linter.lint
}

/// Whether an error of loading is one that `lint` counts among its findings.
pub fn is_type_contradiction(error: &Diagnostic) -> bool {
    error.message.starts_with(TYPE_CONTRADICTION)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Check {
    Unsatisfiable,
    NeverWins,
    Tie,
}

struct Linter<'r, 'a> {
    set: &'a PatternSet,
    shapes: &'r Shapes<'a>,
    relations: Relations<'r, 'a>,
    /// The patterns and variants that select nothing.
    useless: FxHashSet<PatternId>,
    /// One mistake in a multiclass is reported once.
    reported: FxHashSet<(Check, Span, Option<Span>)>,
    lint: Lint,
}

impl<'a> Linter<'_, 'a> {
    fn useless_patterns(&mut self, cancel: &Cancel) {
        let set = self.set;
        let mut shadows = FxHashMap::default();
        for id in set.pattern_ids().take_while(|_| !cancel.is_cancelled()) {
            // LLVM's multiclasses make many such patterns on purpose.
            if !set.is_upstream()
                && self.relations.subtargets.can_hold(&self.shapes[id].conditions) == Some(false)
            {
                let needs: Vec<&str> =
                    set[id].predicates.iter().map(|&it| set[it].condition.text()).collect();
                let message = format!(
                    "no CPU satisfies `{}`, which `{}` needs",
                    needs.join(" && "),
                    title(set, id)
                );
                self.report(Check::Unsatisfiable, id, None, message);
                self.useless.insert(id);
            } else if let Some(shadow) = self.relations.shadow_of(self.shapes, id) {
                shadows.insert(id, shadow);
                self.useless.insert(id);
            }
        }
        // A record is of use if any of its alternatives and variants is.
        let useful = set.pattern_ids().filter(|id| !self.useless.contains(id));
        let useful: FxHashSet<u32> = useful.map(|id| set[id].source_order).collect();
        for id in set.pattern_ids().filter(|&id| !useful.contains(&set[id].source_order)) {
            let Some(&shadow) = shadows.get(&id).filter(|_| set[id].variant_of.is_none()) else {
                continue;
            };
            let (loser, winner) = (title(set, id), title(set, shadow));
            let message = match self.shapes[id] == self.shapes[shadow] {
                true => format!("`{loser}` duplicates another pattern"),
                false => format!(
                    "`{loser}` can never win: `{winner}` is tried first and matches all that it does"
                ),
            };
            self.report(Check::NeverWins, id, Some(shadow), message);
        }
    }

    fn ties(&mut self, cancel: &Cancel) {
        let set = self.set;
        let roots: BTreeSet<Opcode> =
            set.patterns.iter().flat_map(|it| set.root_opcodes(it)).copied().collect();
        let rank = |id: PatternId| (set[id].complexity.total(), set[id].cost, set[id].size);
        for root in roots.into_iter().take_while(|_| !cancel.is_cancelled()) {
            let mut candidates = set.candidates(root).to_vec();
            candidates.retain(|id| !self.useless.contains(id));
            for equals in candidates.chunk_by(|&a, &b| rank(a) == rank(b)) {
                for (at, &second) in equals.iter().enumerate() {
                    for &first in &equals[..at] {
                        if self.is_tie(first, second) {
                            let (first_name, second_name) = (title(set, first), title(set, second));
                            let message = format!(
                                "only source order makes `{first_name}` win over `{second_name}` where \
                                 both match; each has complexity {}",
                                rank(first).0
                            );
                            self.report(Check::Tie, second, Some(first), message);
                        }
                    }
                }
            }
        }
    }

    fn is_tie(&self, first: PatternId, second: PatternId) -> bool {
        let (a, b) = (&self.shapes[first], &self.shapes[second]);
        self.set[first].source_order != self.set[second].source_order
            && self.relations.overlap(a, b) == Overlap::Yes
            && a.result != b.result
            // A stricter pattern ahead of its fallback is meant to be there.
            && !self.relations.subsumes(b, a)
            && self.can_reach(first, &intersection(a, b))
    }

    /// Whether a node that matches `both` gets as far as the pattern `id`.
    fn can_reach(&self, id: PatternId, both: &Normal<'a>) -> bool {
        let is_constant = |node: &Shape| matches!(node.head, Head::Constant { .. });
        let is_folded = |node: &Shape| match node.head {
            Head::Node(opcode, _) if (Opcode::Add..=Opcode::FMaximumNum).contains(&opcode) => {
                node.children.iter().all(is_constant)
            }
            _ => false,
        };
        let candidates = both.roots.first().map_or(&[][..], |&root| self.set.candidates(root));
        let mut earlier = candidates.iter().take_while(|&&other| other != id);
        !both.source.walk().any(is_folded)
            && !earlier.any(|&other| self.relations.subsumes(&self.shapes[other], both))
    }

    fn report(&mut self, check: Check, id: PatternId, other: Option<PatternId>, message: String) {
        let set = self.set;
        if set[id].waiver.is_some() || other.is_some_and(|other| set[other].waiver.is_some()) {
            self.lint.waived += 1;
            return;
        }
        if !self.reported.insert((
            check,
            set[id].origin.span,
            other.map(|other| set[other].origin.span),
        )) {
            return;
        }
        let outermost = set[id].origin.instantiations.last().map(|step| step.span);
        let mut finding = Diagnostic::warning(set[id].origin.span, message)
            .with_note(outermost, format!("it is {}", set.show(&set[id])));
        if let Some(other) = other {
            finding = finding.with_note(
                set[other].origin.span,
                format!("the other is {}", set.show(&set[other])),
            );
        }
        self.lint.findings.push(finding);
    }
}
