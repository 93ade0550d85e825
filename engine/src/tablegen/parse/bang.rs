//! The operands and the result type of each bang operator.

use super::Parser;
use super::value::Mode;
use crate::source::Span;
use crate::tablegen::eval::{Fallible, Scope, fail};
use crate::tablegen::operator::Operator;
use crate::tablegen::term::{Symbol, Term};
use crate::tablegen::types::{Kind, Type};

/// What an operand must be.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    Any,
    Number,
    Text,
    Dag,
    List,
    Record,
    /// An argument of a dag, by number or name.
    Key,
    Sized,
    Ordered,
    Comparable,
    Iterable,
    TextOrUnset,
    ListOrUnset,
}

impl Want {
    fn admits(self, kind: Kind) -> bool {
        let is_number = matches!(kind, Kind::Bit | Kind::Bits(_) | Kind::Int);
        match self {
            Self::Any => true,
            Self::Number => is_number,
            Self::Text => kind == Kind::String,
            Self::Dag => kind == Kind::Dag,
            Self::List => matches!(kind, Kind::List(_)),
            Self::Record => matches!(kind, Kind::Record(_)),
            Self::Key | Self::Ordered => is_number || kind == Kind::String,
            Self::Sized => matches!(kind, Kind::List(_) | Kind::Dag | Kind::String),
            Self::Comparable => is_number || matches!(kind, Kind::String | Kind::Record(_)),
            Self::Iterable => matches!(kind, Kind::List(_) | Kind::Dag),
            Self::TextOrUnset => matches!(kind, Kind::String | Kind::Unset),
            Self::ListOrUnset => matches!(kind, Kind::List(_) | Kind::Unset),
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Number => "a number",
            Self::Text | Self::TextOrUnset => "a string",
            Self::Dag => "a dag",
            Self::List | Self::ListOrUnset => "a list",
            Self::Record => "a record",
            Self::Key | Self::Ordered => "a number or a string",
            Self::Sized => "a list, a dag or a string",
            Self::Comparable => "a number, a string or a record",
            Self::Iterable => "a list or a dag",
        }
    }
}

/// The operands and result of an operator whose types do not depend on each other.
fn signature(operator: Operator) -> Option<(&'static [Want], Type)> {
    use Want::*;
    Some(match operator {
        Operator::Sub | Operator::Div | Operator::Shl | Operator::Sra | Operator::Srl => {
            (&[Number, Number], Type::INT)
        }
        Operator::Not | Operator::LogTwo => (&[Number], Type::INT),
        Operator::Size | Operator::Empty => (&[Sized], Type::INT),
        Operator::Initialized => (&[Any], Type::INT),
        Operator::Repr => (&[Any], Type::STRING),
        Operator::ToLower | Operator::ToUpper => (&[Text], Type::STRING),
        Operator::Interleave => (&[List, Text], Type::STRING),
        Operator::Match => (&[Text, Text], Type::BIT),
        Operator::Dag => (&[Any, ListOrUnset, ListOrUnset], Type::DAG),
        Operator::GetDagName => (&[Dag, Number], Type::STRING),
        Operator::GetDagOpName => (&[Dag], Type::STRING),
        Operator::SetDagArg => (&[Dag, Key, Any], Type::DAG),
        Operator::SetDagName => (&[Dag, Key, TextOrUnset], Type::DAG),
        Operator::SetDagOp => (&[Dag, Record], Type::DAG),
        Operator::SetDagOpName => (&[Dag, TextOrUnset], Type::DAG),
        _ => return None,
    })
}

/// One use of an operator, as it is read.
struct Call {
    operator: Operator,
    operands: Vec<Term>,
    /// Where the latest operand starts.
    latest: Span,
}

impl Parser<'_> {
    pub(super) fn bang(&mut self, operator: Operator, hint: Option<Type>) -> Fallible<Term> {
        use Operator::*;
        self.advance()?;
        let given = match operator {
            Cast | IsA(_) | Exists(_) | Instances(_) | GetDagArg => self.type_argument()?,
            GetDagOp if self.is_at(b'<') => self.type_argument()?,
            _ => Type::RECORD,
        };
        if matches!(operator, Exists(_) | Instances(_) | GetDagOp)
            && !self.terms().types.is_record(given)
        {
            return fail(None, format!("the type after !{} must be a class", operator.name()));
        }
        self.expect(b'(')?;
        let mut call =
            Call { operator: operator.testing_for(given), operands: Vec::new(), latest: self.span };
        let ty = self.operands(&mut call, given, hint)?;
        self.expect(b')')?;
        let Call { operator, operands, .. } = call;
        match operator {
            Add | Mul | And | Or | Xor | StrConcat | Con | ListConcat => {
                let (&last, rest) = operands.split_last().expect("there are two or more");
                rest.iter()
                    .rev()
                    .try_fold(last, |right, &left| self.eval.apply(operator, ty, &[left, right]))
            }
            // Outside a record there is no later moment at which to look.
            Instances(_) if self.record.is_none() => {
                let waiting = self.eval.apply(operator, ty, &operands)?;
                self.eval.substitute(waiting, &mut Scope::last_chance())
            }
            _ => self.eval.apply(operator, ty, &operands),
        }
    }

    /// Reads the operands into `call`, and gives the type of the result.
    fn operands(&mut self, call: &mut Call, given: Type, hint: Option<Type>) -> Fallible<Type> {
        use Operator::*;
        if let Some((wants, ty)) = signature(call.operator) {
            return self.plain_operands(call, wants).map(|()| ty);
        }
        let element_hint = hint.and_then(|ty| self.element_of(ty));
        match call.operator {
            Add | Mul | And | Or | Xor => {
                self.alike(call, Want::Number, Type::INT).map(|_| Type::INT)
            }
            StrConcat => self.alike(call, Want::Text, Type::STRING),
            Con => self.alike(call, Want::Dag, Type::DAG),
            ListConcat | ListRemove => {
                let hint = hint.filter(|_| element_hint.is_some());
                self.alike(call, Want::List, hint.unwrap_or(Type::UNSET))
            }
            Eq | Ne => self.alike(call, Want::Comparable, Type::UNSET).map(|_| Type::BIT),
            Lt | Le | Gt | Ge => self.alike(call, Want::Ordered, Type::UNSET).map(|_| Type::BIT),
            Cast => self.operand(call, Want::Any, None).map(|_| given),
            IsA(_) => self.operand(call, Want::Any, None).map(|_| Type::INT),
            Exists(_) => self.operand(call, Want::Text, None).map(|_| Type::INT),
            GetDagOp => self.operand(call, Want::Dag, None).map(|_| given),
            GetDagArg => self.plain_operands(call, &[Want::Dag, Want::Key]).map(|()| given),
            Instances(_) => {
                if self.is_at(b')') {
                    call.operands.push(self.terms().string(".*", false));
                } else {
                    self.operand(call, Want::Text, None)?;
                }
                self.list_type(given)
            }
            Head | Tail | ListFlatten => {
                let ty = self.operand(call, Want::List, None)?;
                let element = self.element_of(ty).unwrap_or(ty);
                let is_nested = self.element_of(element).is_some();
                Ok(if call.operator == Head || call.operator == ListFlatten && is_nested {
                    element
                } else {
                    ty
                })
            }
            ListSplat => {
                let element = self.operand(call, Want::Any, element_hint)?;
                self.operand(call, Want::Number, None)?;
                self.list_type(element)
            }
            Subst => {
                self.plain_operands(call, &[Want::Any, Want::Any])?;
                self.operand(call, Want::Any, None)
            }
            Substr => {
                self.plain_operands(call, &[Want::Text, Want::Number])?;
                self.optional_number(call, i64::MAX).map(|()| Type::STRING)
            }
            Find => {
                self.plain_operands(call, &[Want::Text, Want::Text])?;
                self.optional_number(call, 0).map(|()| Type::INT)
            }
            Range => self.range(call),
            If => {
                self.operand(call, Want::Number, None)?;
                let first = self.operand(call, Want::Any, hint)?;
                self.operand(call, Want::Any, hint.or(Some(first)))?;
                self.unify(first, call.operands[2], call.latest, "the arms of !if")
            }
            Cond => {
                let mut ty = Type::UNSET;
                while call.operands.is_empty() || self.eat(b',')? && !self.is_at(b')') {
                    call.operands.push(self.number("a condition of !cond")?);
                    self.expect(b':')?;
                    let start = self.span;
                    let value = self.value(hint, Mode::Value)?;
                    ty = self.unify(ty, value, start, "the values of !cond")?;
                    call.operands.push(value);
                }
                Ok(ty)
            }
            Switch => self.switch(call, hint),
            Foldl => self.foldl(call),
            _ => self.over_items(call, element_hint),
        }
    }

    /// Reads the next operand, after a comma unless it is the first, and gives its type.
    fn operand(&mut self, call: &mut Call, want: Want, hint: Option<Type>) -> Fallible<Type> {
        self.separator(call)?;
        let start = self.span;
        call.latest = start;
        let value = self.value(hint, Mode::Value)?;
        let (store, ty) = (&self.eval.store, self.type_of(value));
        if !want.admits(store.terms.types.kind(ty)) {
            let (name, found) = (call.operator.name(), store.describe(value));
            return fail(
                self.since(start),
                format!("!{name} needs {} here, not {found}", want.words()),
            );
        }
        call.operands.push(value);
        Ok(ty)
    }

    fn separator(&mut self, call: &Call) -> Fallible<()> {
        if call.operands.is_empty() || self.eat(b',')? {
            return Ok(());
        }
        self.expected(&format!("`,` and another operand of !{}", call.operator.name()))
    }

    fn plain_operands(&mut self, call: &mut Call, wants: &[Want]) -> Fallible<()> {
        wants.iter().try_for_each(|&want| self.operand(call, want, None).map(drop))
    }

    fn optional_number(&mut self, call: &mut Call, default: i64) -> Fallible<()> {
        if self.is_at(b',') {
            return self.operand(call, Want::Number, None).map(drop);
        }
        call.operands.push(self.terms().int(default));
        Ok(())
    }

    /// Two operands of one type, or more if the operator chains. Gives that type.
    fn alike(&mut self, call: &mut Call, want: Want, mut ty: Type) -> Fallible<Type> {
        let chains = !matches!(want, Want::Comparable | Want::Ordered)
            && call.operator != Operator::ListRemove;
        while call.operands.len() < 2 || chains && self.is_at(b',') {
            let found = self.operand(call, want, Some(ty))?;
            let last = call.operands[call.operands.len() - 1];
            ty = match self.terms().types.is_number(found) && (ty == Type::UNSET || ty == Type::INT)
            {
                true => Type::INT,
                false => self.unify(ty, last, call.latest, "the operands")?,
            };
        }
        Ok(ty)
    }

    /// `!range(list)`, `!range(end)`, `!range(start, end)` or `!range(start, end, step)`
    fn range(&mut self, call: &mut Call) -> Fallible<Type> {
        let start = self.span;
        let ty = self.operand(call, Want::Any, None)?;
        let is_list = self.element_of(ty).is_some();
        if is_list {
            call.operands[0] = self.eval.apply(Operator::Size, Type::INT, &call.operands)?;
        } else if !self.terms().types.is_number(ty) {
            let found = self.eval.store.describe(call.operands[0]);
            return fail(
                self.since(start),
                format!("!range needs a list or a number, not {found}"),
            );
        }
        if !is_list && self.is_at(b',') {
            self.operand(call, Want::Number, None)?;
            self.optional_number(call, 1)?;
        } else {
            call.operands = vec![self.terms().int(0), call.operands[0], self.terms().int(1)];
        }
        self.list_type(Type::INT)
    }

    /// The name of an iteration variable, which becomes an operand as a string.
    fn variable(&mut self, call: &mut Call) -> Fallible<Symbol> {
        self.separator(call)?;
        let (name, span) = self.name("the name of a variable")?;
        if self.record.as_ref().is_some_and(|record| record.body.layout.fields.contains_key(&name))
        {
            return fail(span, format!("`{}` is already a field", self.text(name)));
        }
        call.operands.push(self.terms().name(name));
        Ok(name)
    }

    /// `!switch(key, case: value, ..., default)`, as the `!cond` that it stands for.
    fn switch(&mut self, call: &mut Call, hint: Option<Type>) -> Fallible<Type> {
        let key_type = self.operand(call, Want::Comparable, None)?;
        let key = call.operands[0];
        let (mut arms, mut ty) = (Vec::new(), Type::UNSET);
        loop {
            self.separator(call)?;
            let mut start = self.span;
            let mut value = self.value(hint, Mode::Value)?;
            let is_default = !self.is_at(b':');
            if is_default && arms.is_empty() {
                return self.expected("`:` and the value of this case");
            }
            let mut condition = Term::bit(true);
            if !is_default {
                self.unify(key_type, value, start, "the key and the cases of !switch")?;
                condition = self.eval.apply(Operator::Eq, Type::BIT, &[key, value])?;
                self.advance()?;
                start = self.span;
                value = self.value(hint, Mode::Value)?;
            }
            ty = self.unify(ty, value, start, "the values of !switch")?;
            arms.extend([condition, value]);
            if is_default {
                (call.operator, call.operands) = (Operator::Cond, arms);
                return Ok(ty);
            }
        }
    }

    /// `!foreach(variable, list or dag, body)`, `!filter(variable, list, condition)` or
    /// `!sort(variable, list, key)`
    fn over_items(&mut self, call: &mut Call, element_hint: Option<Type>) -> Fallible<Type> {
        let (items, body, hint) = match call.operator {
            Operator::Filter => (Want::List, Want::Number, None),
            Operator::Sort => (Want::List, Want::Ordered, None),
            _ => (Want::Iterable, Want::Any, element_hint),
        };
        let variable = self.variable(call)?;
        let ty = self.operand(call, items, None)?;
        let frame = self.frame_of(&[(variable, self.element_of(ty).unwrap_or(ty))]);
        let body = self.in_frame(frame, |this| this.operand(call, body, hint))?;
        let maps_a_list = call.operator == Operator::Foreach && ty != Type::DAG;
        if maps_a_list { self.list_type(body) } else { Ok(ty) }
    }

    /// `!foldl(start, list, total, item, body)`
    fn foldl(&mut self, call: &mut Call) -> Fallible<Type> {
        let ty = self.operand(call, Want::Any, None)?;
        let list = self.operand(call, Want::List, None)?;
        let (total, item) = (self.variable(call)?, self.variable(call)?);
        let frame = self.frame_of(&[(total, ty), (item, self.element_of(list).unwrap_or(list))]);
        let body = self.in_frame(frame, |this| this.operand(call, Want::Any, Some(ty)))?;
        if !self.eval.store.is_convertible(body, ty) {
            return fail(
                None,
                self.eval.store.mismatch("the body of !foldl", ty, call.operands[4]),
            );
        }
        Ok(ty)
    }
}
