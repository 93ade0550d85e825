//! Operators on lists. They need to know a list's length, but not yet its elements.

use rustc_hash::FxHashSet;

use super::fold::{Folded, known};
use super::{Evaluator, Fallible, fail};
use crate::tablegen::operator::Operator;
use crate::tablegen::term::{Node, Term};
use crate::tablegen::types::Type;

impl Evaluator<'_> {
    pub(super) fn fold_list(&mut self, operator: Operator, ty: Type, operands: &[Term]) -> Folded {
        let terms = &self.store.terms;
        let list = |index: usize| terms.as_list(operands[index]);
        let int = |index: usize| terms.as_int(operands[index]);
        // Where the result is made of the first operand's elements, it keeps their exact type.
        let mut element = terms.types.element(terms.ty(operands[0]));
        let items = match operator {
            Operator::Head | Operator::Tail => match known!(list(0)) {
                [] => return fail(None, format!("!{} of an empty list", operator.name())),
                [head, ..] if operator == Operator::Head => return Ok(Some(*head)),
                [_, tail @ ..] => tail.to_vec(),
            },
            Operator::Element => return Ok(element_at(known!(list(0)), known!(int(1)))),
            Operator::Slice => {
                let (items, mut picked) = (known!(list(0)), Vec::new());
                for &index in known!(list(1)) {
                    picked.push(known!(element_at(items, known!(terms.as_int(index)))));
                }
                picked
            }
            Operator::ListConcat => [known!(list(0)), known!(list(1))].concat(),
            Operator::ListRemove => {
                let (items, unwanted) = (known!(list(0)), known!(list(1)));
                let key = |&item: &Term| match terms.node(item) {
                    Node::Str { text, .. } => Some(Node::Str { text, code: false }),
                    node @ Node::Def(_) => Some(node),
                    _ => terms.as_int(item).map(Node::Int),
                };
                known!((terms.is_value(operands[0]) && terms.is_value(operands[1])).then_some(()));
                let unwanted: FxHashSet<Node> = unwanted.iter().filter_map(key).collect();
                let is_kept = |item: &Term| key(item).is_none_or(|key| !unwanted.contains(&key));
                items.iter().copied().filter(is_kept).collect()
            }
            Operator::ListFlatten => {
                let items = known!(list(0));
                element = element.and_then(|inner| terms.types.element(inner));
                if element.is_none() {
                    return Ok(Some(operands[0]));
                }
                let inner: Vec<&[Term]> = known!(items.iter().map(|&i| terms.as_list(i)).collect());
                Self::check_elements(inner.iter().map(|items| items.len() as u64).sum())?;
                inner.concat()
            }
            Operator::ListSplat => {
                let count = known!(int(1));
                let Ok(count) = u64::try_from(count) else {
                    return fail(None, format!("!listsplat cannot make {count} copies"));
                };
                Self::check_elements(count)?;
                element = Some(terms.ty(operands[0])).filter(|&ty| ty != Type::UNSET);
                vec![operands[0]; count as usize]
            }
            Operator::Range => {
                let (start, end, step) = (known!(int(0)), known!(int(1)), known!(int(2)));
                if step == 0 {
                    return fail(None, "the step of a !range cannot be 0");
                }
                let count = end.abs_diff(start).div_ceil(step.unsigned_abs());
                self.count(start, step, if (start < end) == (step > 0) { count } else { 0 })?
            }
            Operator::Through => {
                let (first, last) = (known!(int(0)), known!(int(1)));
                let step = if first <= last { 1 } else { -1 };
                self.count(first, step, first.abs_diff(last).saturating_add(1))?
            }
            Operator::Foldl => {
                let mut total = operands[0];
                for item in known!(list(1)).to_owned() {
                    total = self.apply_body(operands[4], &operands[2..4], &[total, item])?;
                }
                return Ok(Some(total));
            }
            Operator::Foreach if ty == Type::DAG => {
                known!(matches!(terms.node(operands[1]), Node::Dag { .. }).then_some(()));
                return self.map_dag(operands[1], operands[0], operands[2]).map(Some);
            }
            Operator::Foreach => {
                let mut items = known!(list(1)).to_vec();
                for item in &mut items {
                    *item = self.apply_body(operands[2], &operands[..1], &[*item])?;
                }
                items
            }
            Operator::Sort => {
                let mut keyed = Vec::new();
                for item in known!(list(1)).to_owned() {
                    let key = self.apply_body(operands[2], &operands[..1], &[item])?;
                    let terms = &self.store.terms;
                    let key = (terms.as_int(key), terms.as_str(key).map(str::to_owned));
                    known!((key != (None, None)).then_some(()));
                    keyed.push((key, item));
                }
                keyed.sort_by(|a, b| a.0.cmp(&b.0));
                keyed.into_iter().map(|(_, item)| item).collect()
            }
            _ => {
                let mut kept = Vec::new();
                for item in known!(list(1)).to_owned() {
                    let keep = self.apply_body(operands[2], &operands[..1], &[item])?;
                    if known!(self.store.terms.as_int(keep)) != 0 {
                        kept.push(item);
                    }
                }
                kept
            }
        };
        self.spend(items.len())?;
        let element = known!(element.or(self.store.terms.types.element(ty)));
        Ok(Some(self.store.terms.list(element, &items)))
    }

    fn count(&mut self, start: i64, step: i64, length: u64) -> Fallible<Vec<Term>> {
        Self::check_elements(length)?;
        let number = |index: u64| start.wrapping_add(step.wrapping_mul(index as i64));
        Ok((0..length).map(|index| self.store.terms.int(number(index))).collect())
    }
}

/// An index out of range is an error only if a `def` needs the result; LLVM's files rely on that.
fn element_at(items: &[Term], index: i64) -> Option<Term> {
    items.get(usize::try_from(index).ok()?).copied()
}
