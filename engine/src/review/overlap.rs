//! Whether two patterns can match the same node, and whether one matches all that the other does.

use super::availability::Subtargets;
use super::code::{Domain, Finding, Goal, Judge};
use super::shape::{Head, Normal, Shape, Shapes};
use crate::dag::{Opcode, PatternId, ValueType};
use crate::patterns::{NodeCheck, PatternType};

/// `No` is certain. `Yes` means that nothing known stands against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    No,
    /// It depends on opaque code or on selectors.
    Maybe,
    Yes,
}

#[derive(Clone, Copy)]
pub struct Relations<'r, 'a> {
    pub judge: &'r Judge<'a>,
    pub subtargets: &'r Subtargets<'a>,
}

impl<'a> Relations<'_, 'a> {
    pub fn overlap(self, a: &Normal<'a>, b: &Normal<'a>) -> Overlap {
        // Shapes settle most pairs, and running code costs far more.
        if !could_unify(&a.source, &b.source) {
            return Overlap::No;
        }
        let by_code = self.codes_overlap(&a.source, &b.source);
        if by_code == Overlap::No {
            return Overlap::No;
        }
        let mut both = [&a.conditions[..], &b.conditions].concat();
        both.sort_by_key(|code| code.key());
        both.dedup();
        by_code.min(match self.subtargets.can_hold(&both) {
            Some(true) => Overlap::Yes,
            Some(false) => Overlap::No,
            None => Overlap::Maybe,
        })
    }

    fn codes_overlap(self, a: &Shape<'a>, b: &Shape<'a>) -> Overlap {
        let is_selector = |shape: &Shape| matches!(shape.head, Head::Selector { .. });
        let is_free = |shape: &Shape| shape.head == Head::Any && shape.codes.is_empty();
        let by_selector = match (is_selector(a) || is_selector(b)) && a.head != b.head {
            true if !is_free(a) && !is_free(b) => Overlap::Maybe,
            _ => Overlap::Yes,
        };
        let includes =
            |a: &Shape<'a>, b: &Shape<'a>| b.codes.iter().all(|code| a.codes.contains(code));
        let here = match includes(a, b) || includes(b, a) {
            true => by_selector,
            false => match self.judge.find(Goal::Both, narrower(a, b), &a.codes, &b.codes) {
                Finding::Never => return Overlap::No,
                Finding::Found(example) if example.unknown_names.is_empty() => by_selector,
                _ => Overlap::Maybe,
            },
        };
        let below = a.children.iter().zip(&b.children).map(|(a, b)| self.codes_overlap(a, b));
        below.fold(here, Overlap::min)
    }

    /// Whether `general` certainly matches wherever `specific` does.
    pub fn subsumes(self, general: &Normal<'a>, specific: &Normal<'a>) -> bool {
        let mut aligned = Vec::new();
        if !align(&general.source, &specific.source, &mut aligned) {
            return false;
        }
        // `aligned` is in the preorder of `general`, so a rank is a position in it.
        let keeps_repeats =
            |&(wide, narrow): &(&Shape, &Shape)| aligned[wide.same_as].1.same_as == narrow.same_as;
        let accepts = |&(wide, narrow): &(&Shape<'a>, &Shape<'a>)| {
            let finding =
                self.judge.find(Goal::FirstOnly, narrow.domain(), &narrow.codes, &wide.codes);
            matches!(finding, Finding::Never)
        };
        specific.roots.iter().all(|root| general.roots.contains(root))
            && aligned.iter().all(keeps_repeats)
            && aligned.iter().all(accepts)
            && self.subtargets.implies(&specific.conditions, &general.conditions)
    }

    /// A pattern that is tried before `id` and takes every node that it could.
    pub fn shadow_of(self, shapes: &Shapes<'a>, id: PatternId) -> Option<PatternId> {
        let candidates = shapes.set.candidates(*shapes[id].roots.first()?).iter().copied();
        candidates
            .take_while(|&other| other != id)
            .find(|&other| self.subsumes(&shapes[other], &shapes[id]))
    }
}

/// A pattern that matches at least wherever both of two overlapping ones do.
pub fn intersection<'a>(a: &Normal<'a>, b: &Normal<'a>) -> Normal<'a> {
    Normal {
        source: merge(a.source.clone(), b.source.clone(), &mut 0),
        conditions: [&a.conditions[..], &b.conditions].concat(),
        ..a.clone()
    }
}

/// Wherever one tree is more specific, that one. Repeated names are forgotten.
fn merge<'a>(a: Shape<'a>, b: Shape<'a>, ranks: &mut usize) -> Shape<'a> {
    let is_open = matches!(a.head, Head::Any | Head::Selector { .. });
    let (mut kept, other) = if is_open { (b, a) } else { (a, b) };
    (kept.rank, kept.same_as) = (*ranks, *ranks);
    *ranks += 1;
    kept.codes.extend(other.codes);
    kept.checks.extend(other.checks);
    let mut others = other.children.into_iter();
    let merged = |child: Shape<'a>| {
        let other = others.next().unwrap_or_else(|| Shape::leaf(Head::Any, ValueType::I32));
        if other.head == Head::Any {
            merge(child, other, ranks)
        } else {
            merge(other, child, ranks)
        }
    };
    kept.children = std::mem::take(&mut kept.children).into_iter().map(merged).collect();
    kept
}

fn narrower(a: &Shape, b: &Shape) -> Domain {
    if matches!(a.head, Head::Constant { .. } | Head::Node(..)) { a.domain() } else { b.domain() }
}

fn type_includes(wide: PatternType, narrow: PatternType) -> bool {
    wide == narrow || matches!(narrow, PatternType::Value(ty) if wide.accepts(ty))
}

fn could_unify(a: &Shape, b: &Shape) -> bool {
    let types_meet = |(&a, &b)| type_includes(a, b) || type_includes(b, a);
    a.types.iter().zip(&b.types).all(types_meet)
        && heads_meet(&a.head, &b.head)
        && a.checks.iter().all(|a| b.checks.iter().all(|b| checks_meet(a, b)))
        && a.children.iter().zip(&b.children).all(|(a, b)| could_unify(a, b))
}

fn heads_meet(a: &Head, b: &Head) -> bool {
    use Head::*;
    match (a, b) {
        (Any | Register(_) | Selector { .. }, _) | (_, Any | Register(_) | Selector { .. }) => true,
        (Node(a, _), Node(b, _)) => a == b,
        (Constant { is_target: a }, Constant { is_target: b }) => {
            a.is_none() || b.is_none() || a == b
        }
        (Node(opcode, _), leaf) | (leaf, Node(opcode, _)) => match leaf {
            CondCode(_) => *opcode == Opcode::CondCode,
            Type(_) => *opcode == Opcode::TypeOperand,
            Splat { .. } => matches!(opcode, Opcode::BuildVector | Opcode::Bitcast),
            _ => false,
        },
        (Splat { .. }, Constant { .. }) | (Constant { .. }, Splat { .. }) => true,
        _ => a == b,
    }
}

fn checks_meet(a: &NodeCheck, b: &NodeCheck) -> bool {
    use NodeCheck::*;
    let is_extension = |check: &NodeCheck| {
        matches!(check, NonExtending | AnyExtending | SignExtending | ZeroExtending)
    };
    match (a, b) {
        (AddressSpace(a), AddressSpace(b)) => a.iter().any(|space| b.contains(space)),
        (Ordering(a), Ordering(b)) => a.iter().any(|ordering| b.contains(ordering)),
        (Truncating(_), Truncating(_))
        | (MemoryType(_), MemoryType(_))
        | (MemoryElementType(_), MemoryElementType(_)) => a == b,
        _ => a == b || !is_extension(a) || !is_extension(b),
    }
}

fn check_implies(narrow: &NodeCheck, wide: &NodeCheck) -> bool {
    use NodeCheck::*;
    match (narrow, wide) {
        (AddressSpace(narrow), AddressSpace(wide)) => narrow.iter().all(|it| wide.contains(it)),
        (Ordering(narrow), Ordering(wide)) => narrow.iter().all(|it| wide.contains(it)),
        (MinAlignment(narrow), MinAlignment(wide)) => narrow >= wide,
        _ => narrow == wide,
    }
}

/// Lays `wide` over `narrow`, if all but its code and repeated names allow that.
fn align<'s, 'a>(
    wide: &'s Shape<'a>,
    narrow: &'s Shape<'a>,
    aligned: &mut Vec<(&'s Shape<'a>, &'s Shape<'a>)>,
) -> bool {
    let head_includes = match (&wide.head, &narrow.head) {
        (Head::Any, _) | (Head::Constant { is_target: None }, Head::Constant { .. }) => true,
        (Head::Selector { repeats, .. }, _) if repeats.iter().any(Option::is_some) => false,
        (wide, narrow) => wide == narrow,
    };
    let fits = head_includes
        && wide.types.len() <= narrow.types.len()
        && wide.types.iter().zip(&narrow.types).all(|(&wide, &narrow)| type_includes(wide, narrow))
        && wide.checks.iter().all(|wide| narrow.checks.iter().any(|it| check_implies(it, wide)))
        && wide.children.len() <= narrow.children.len()
        // Code that reads its operands means the same only over the same tree.
        && (wide.captures.is_empty() || wide == narrow);
    if fits {
        aligned.push((wide, narrow));
    }
    fits && wide
        .children
        .iter()
        .zip(&narrow.children)
        .all(|(wide, narrow)| align(wide, narrow, aligned))
}
