//! Evaluating one operator. Each function here gives `None` while an operand is not yet known.

use std::cmp::Ordering;

use super::{Evaluator, Fallible, fail};
use crate::source::nearest_names;
use crate::tablegen::operator::Operator;
use crate::tablegen::store::RecordId;
use crate::tablegen::term::{Node, Symbol, Term};
use crate::tablegen::types::Type;

pub(super) type Folded = Fallible<Option<Term>>;

/// Unwraps an operand, or leaves the operator unevaluated.
macro_rules! known {
    ($operand:expr) => {
        match $operand {
            Some(operand) => operand,
            None => return Ok(None),
        }
    };
}
pub(super) use known;

impl Evaluator<'_> {
    /// The result of an operator of type `ty`, or the operation itself if it has to wait.
    pub fn apply(&mut self, operator: Operator, ty: Type, operands: &[Term]) -> Fallible<Term> {
        let result = self.fold(operator, ty, operands, false)?;
        Ok(result.unwrap_or_else(|| self.store.terms.unevaluated(operator, ty, operands)))
    }

    /// `base.name`
    pub fn field(&mut self, base: Term, name: Symbol, ty: Type) -> Fallible<Term> {
        self.note_record(base);
        if let Node::Def(id) = self.node(base) {
            let def = &self.store.defs[id.index()];
            let position = def.layout.fields.get_index_of(&name);
            let Some(slot) = position.and_then(|position| def.slots.get(position)) else {
                let (record, field) = (self.store.def_name(id), self.store.terms.text(name));
                return fail(
                    None,
                    match position {
                        Some(_) => format!("`{record}.{field}` is read while `{record}` is made"),
                        None => format!("`{record}` has no field `{field}`"),
                    },
                );
            };
            if self.store.terms.is_value(slot.value) {
                return Ok(slot.value);
            }
        }
        Ok(self.store.terms.add(Node::Field(base, name, ty), ty))
    }

    pub fn def_term(&mut self, id: RecordId) -> Term {
        let ty = self.store.defs[id.index()].layout.ty;
        let term = self.store.terms.add(Node::Def(id), ty);
        self.has_stale_types |= self.store.terms.ty(term) != ty;
        self.note_record(term);
        term
    }

    pub(super) fn fold(
        &mut self,
        operator: Operator,
        ty: Type,
        operands: &[Term],
        last_chance: bool,
    ) -> Folded {
        use Operator::*;
        let first = operands[0];
        let terms = &self.store.terms;
        let int = match operator {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => arithmetic(
                operator,
                known!(terms.as_int(first)),
                known!(terms.as_int(operands[1])),
            )?,
            Not => (known!(terms.as_int(first)) == 0).into(),
            LogTwo => match known!(terms.as_int(first)) {
                int @ 1.. => int.ilog2().into(),
                int => return fail(None, format!("!logtwo needs a positive number, not {int}")),
            },
            Size => known!(self.size(first)) as i64,
            Empty => (known!(self.size(first)) == 0).into(),
            Initialized => known!(terms.is_value(first).then_some(first != Term::UNSET)).into(),
            IsA(wanted) => known!(self.has_type(first, wanted)).into(),
            Exists(wanted) => match self.store.def_names.get(&known!(self.symbol(first))) {
                Some(&id) => {
                    let record = self.def_term(id);
                    self.store.is_subtype(self.store.terms.ty(record), wanted).into()
                }
                None => known!(last_chance.then_some(0)),
            },
            Eq | Ne | Lt | Le | Gt | Ge => {
                let order = known!(self.compare(first, operands[1]));
                return Ok(Some(Term::bit(match operator {
                    Eq => order.is_eq(),
                    Ne => order.is_ne(),
                    Lt => order.is_lt(),
                    Le => order.is_le(),
                    Gt => order.is_gt(),
                    _ => order.is_ge(),
                })));
            }
            If => return Ok(terms.as_int(first).map(|int| operands[if int != 0 { 1 } else { 2 }])),
            Cond | Switch => return self.cond(ty, operands),
            Cast => return self.cast(first, ty, last_chance),
            Instances(wanted) if last_chance => return self.instances_of(wanted, first),
            Instances(_) => return Ok(None),
            StrConcat | Interleave | Subst | Substr | Find | ToLower | ToUpper | Match | Repr => {
                self.note_record(first);
                return self.fold_string(operator, operands);
            }
            Con | Dag | GetDagArg | GetDagName | GetDagOp | GetDagOpName | SetDagArg
            | SetDagName | SetDagOp | SetDagOpName => return self.fold_dag(operator, ty, operands),
            Head | Tail | ListConcat | ListFlatten | ListRemove | ListSplat | Range | Through
            | Element | Slice | Foreach | Filter | Sort | Foldl => {
                return self.fold_list(operator, ty, operands);
            }
        };
        Ok(Some(self.store.terms.int(int)))
    }

    pub(super) fn symbol(&self, term: Term) -> Option<Symbol> {
        if let Node::Str { text, .. } = self.node(term) { Some(text) } else { None }
    }

    fn size(&self, term: Term) -> Option<usize> {
        let terms = &self.store.terms;
        match self.node(term) {
            Node::List(_, items) => Some(terms.items(items).len()),
            Node::Dag { values, .. } => Some(terms.items(values).len() - 1),
            Node::Str { text, .. } => Some(terms.text(text).len()),
            _ => None,
        }
    }

    fn has_type(&self, term: Term, wanted: Type) -> Option<bool> {
        let terms = &self.store.terms;
        if term == Term::UNSET {
            None
        } else if self.store.is_subtype(terms.ty(term), wanted) {
            Some(true)
        } else {
            // A record that is not yet known may turn out to derive from more than its type says.
            (terms.is_value(term) || !terms.types.is_record(wanted)).then_some(false)
        }
    }

    pub(super) fn compare(&self, a: Term, b: Term) -> Option<Ordering> {
        let terms = &self.store.terms;
        match (self.node(a), self.node(b)) {
            (Node::Def(a), Node::Def(b)) => Some(a.cmp(&b)),
            (Node::Str { text: a, .. }, Node::Str { text: b, .. }) => {
                Some(terms.text(a).cmp(terms.text(b)))
            }
            _ => Some(terms.as_int(a)?.cmp(&terms.as_int(b)?)),
        }
    }

    fn cond(&mut self, ty: Type, operands: &[Term]) -> Folded {
        for case in operands.chunks(2) {
            if known!(self.store.terms.as_int(case[0])) != 0 {
                // Bits that refer to an operand never become a number, and an encoding needs them.
                if matches!(self.node(case[1]), Node::Bits(_)) {
                    return Ok(Some(self.store.convert(case[1], ty).unwrap_or(case[1])));
                }
                return Ok(Some(self.store.coerce(case[1], ty).unwrap_or(case[1])));
            }
        }
        fail(None, "no condition of this !cond holds")
    }

    fn cast(&mut self, term: Term, ty: Type, last_chance: bool) -> Folded {
        let store = &mut self.store;
        match store.terms.node(term) {
            Node::Def(id) if ty == Type::STRING => {
                Ok(Some(store.terms.name(store.defs[id.index()].name)))
            }
            Node::Int(_) | Node::Bit(_) | Node::Bits(_) if ty == Type::STRING => {
                let int = known!(store.terms.as_int(term));
                Ok(Some(store.terms.string(&int.to_string(), false)))
            }
            Node::Str { text, .. } if store.terms.types.is_record(ty) => {
                let name = store.terms.text(text);
                match store.def_names.get(&text) {
                    Some(&id) if store.is_subtype(store.defs[id.index()].layout.ty, ty) => {
                        Ok(Some(self.def_term(id)))
                    }
                    Some(_) => fail(None, format!("`{name}` is not a `{}`", store.show_type(ty))),
                    None if last_chance => {
                        let known = store.defs.iter().map(|def| store.terms.text(def.name));
                        let hint = suggestion(name, known);
                        fail(None, format!("!cast finds no record named `{name}`{hint}"))
                    }
                    None => Ok(None),
                }
            }
            _ => Ok(store.convert(term, ty)),
        }
    }
}

/// The end of a message about the unknown name `typed`.
pub(in crate::tablegen) fn suggestion<'a>(
    typed: &str,
    known: impl Iterator<Item = &'a str>,
) -> String {
    // Comparing is quadratic in the lengths, and nobody mistypes a name of a hundred letters.
    let alike = known.filter(|name| name.len().abs_diff(typed.len()) < 3 && name.len() < 100);
    let nearest = nearest_names(typed, alike.filter(|&name| name != typed));
    nearest.first().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

fn arithmetic(operator: Operator, a: i64, b: i64) -> Fallible<i64> {
    Ok(match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Sub => a.wrapping_sub(b),
        Operator::Mul => a.wrapping_mul(b),
        Operator::Div => match a.checked_div(b) {
            Some(quotient) => quotient,
            None => return fail(None, format!("cannot divide {a} by {b}")),
        },
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        _ if !(0..64).contains(&b) => {
            return fail(None, format!("cannot shift by {b}: the amount must be from 0 to 63"));
        }
        Operator::Shl => a << b,
        Operator::Sra => a >> b,
        _ => (a as u64 >> b) as i64,
    })
}
