//! Operators on dags.

use super::fold::{Folded, known};
use super::{Evaluator, Fallible, fail};
use crate::tablegen::operator::Operator;
use crate::tablegen::term::{Node, Term};
use crate::tablegen::types::Type;

/// A dag taken apart. Entry 0 is the operator.
struct Parts {
    values: Vec<Term>,
    names: Vec<Term>,
}

impl Evaluator<'_> {
    pub(super) fn fold_dag(&mut self, operator: Operator, ty: Type, operands: &[Term]) -> Folded {
        let mut dag = known!(match operator {
            Operator::Dag => self.assemble(operands)?,
            _ => self.parts(operands[0]),
        });
        self.spend(dag.values.len())?;
        let store = &self.store;
        match operator {
            Operator::GetDagOp => {
                let found = dag.values[0];
                known!(store.terms.is_value(found).then_some(()));
                if found != Term::UNSET && !store.is_subtype(store.terms.ty(found), ty) {
                    let (found, ty) = (store.quote(found), store.show_type(ty));
                    return fail(None, format!("the operator {found} is not a `{ty}`"));
                }
                return Ok(Some(found));
            }
            Operator::GetDagOpName => return Ok(Some(dag.names[0])),
            Operator::GetDagArg => {
                let found = dag.values[known!(self.entry(&dag, operands[1])?)];
                let fits = store.is_convertible(store.terms.ty(found), ty);
                return Ok(Some(if fits { found } else { Term::UNSET }));
            }
            Operator::GetDagName => {
                return Ok(self.entry(&dag, operands[1])?.map(|entry| dag.names[entry]));
            }
            Operator::SetDagOp => {
                known!(matches!(self.node(operands[1]), Node::Def(_)).then_some(()));
                (dag.values[0], dag.names[0]) = (operands[1], Term::UNSET);
            }
            Operator::SetDagOpName => dag.names[0] = known!(self.as_name(operands[1])),
            Operator::SetDagArg => {
                let entry = known!(self.entry(&dag, operands[1])?);
                dag.values[entry] = operands[2];
            }
            Operator::SetDagName => {
                let entry = known!(self.entry(&dag, operands[1])?);
                dag.names[entry] = known!(self.as_name(operands[2]));
            }
            Operator::Con => {
                let other = known!(self.parts(operands[1]));
                let (ours, theirs) = (dag.values[0], other.values[0]);
                known!((store.terms.is_value(ours) && store.terms.is_value(theirs)).then_some(()));
                if ours == Term::UNSET {
                    dag.values[0] = theirs;
                } else if theirs != Term::UNSET && ours != theirs {
                    let (ours, theirs) = (store.quote(ours), store.quote(theirs));
                    return fail(None, format!("!con needs one operator, not {ours} and {theirs}"));
                }
                if dag.names[0] == Term::UNSET {
                    dag.names[0] = other.names[0];
                }
                dag.values.extend(&other.values[1..]);
                dag.names.extend(&other.names[1..]);
            }
            _ => {}
        }
        Ok(Some(self.store.terms.dag(&dag.values, &dag.names)))
    }

    /// `!foreach` over the operator and the leaves of a dag.
    pub(super) fn map_dag(&mut self, term: Term, variable: Term, body: Term) -> Fallible<Term> {
        let Some(mut dag) = self.parts(term) else {
            return self.apply_body(body, &[variable], &[term]);
        };
        self.descend()?;
        dag.values[0] = self.apply_body(body, &[variable], &dag.values[..1])?;
        for value in &mut dag.values[1..] {
            *value = self.map_dag(*value, variable, body)?;
        }
        self.depth -= 1;
        Ok(self.store.terms.dag(&dag.values, &dag.names))
    }

    fn parts(&self, term: Term) -> Option<Parts> {
        let Node::Dag { values, names } = self.node(term) else { return None };
        let terms = &self.store.terms;
        Some(Parts { values: terms.items(values).to_vec(), names: terms.items(names).to_vec() })
    }

    fn as_name(&self, term: Term) -> Option<Term> {
        matches!(self.node(term), Node::Unset | Node::Str { .. }).then_some(term)
    }

    /// `!dag(operator, values, names)`, where either list may be `?`.
    fn assemble(&self, operands: &[Term]) -> Fallible<Option<Parts>> {
        let terms = &self.store.terms;
        let length = known!(terms.as_list(operands[1]).or(terms.as_list(operands[2]))).len();
        let column = |head: Term, list: Term| match list {
            Term::UNSET => Some([vec![head], vec![Term::UNSET; length]].concat()),
            _ => Some([&[head], terms.as_list(list)?].concat()),
        };
        let values = known!(column(operands[0], operands[1]));
        let names = known!(column(Term::UNSET, operands[2]));
        known!(names.iter().all(|&name| self.as_name(name).is_some()).then_some(()));
        if values.len() != names.len() {
            let counts = format!("{length} values and {} names", names.len() - 1);
            return fail(None, format!("!dag needs as many names as values, not {counts}"));
        }
        Ok(Some(Parts { values, names }))
    }

    /// The entry of the argument that `key` names or numbers.
    fn entry(&self, dag: &Parts, key: Term) -> Fallible<Option<usize>> {
        let names = &dag.names[1..];
        let found = match self.symbol(key) {
            Some(wanted) => names.iter().position(|&name| self.symbol(name) == Some(wanted)),
            None => usize::try_from(known!(self.store.terms.as_int(key))).ok(),
        };
        match found.filter(|&index| index < names.len()) {
            Some(index) => Ok(Some(index + 1)),
            None => {
                let (key, size) = (self.store.quote(key), names.len());
                fail(None, format!("no argument {key} in a dag of size {size}"))
            }
        }
    }
}
