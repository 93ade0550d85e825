//! Values: literals, names, and the suffixes that select from them or paste them.

use super::Parser;
use super::lexer::{Keyword, Token};
use crate::source::Span;
use crate::tablegen::eval::{Fallible, fail};
use crate::tablegen::limits::MAX_BITS;
use crate::tablegen::operator::Operator;
use crate::tablegen::store::{Site, Slot, StepKind};
use crate::tablegen::term::{Node, Symbol, Term};
use crate::tablegen::types::{Kind, Type};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Value,
    /// In the name of a record or after `#`: a name that is not local stands for itself, and `{`
    /// starts a body.
    Name,
}

impl Parser<'_> {
    /// A value. `hint` is the type expected, which is all that gives `[]` a type.
    pub(super) fn value(&mut self, hint: Option<Type>, mode: Mode) -> Fallible<Term> {
        self.nested(|this| {
            let mut value = this.simple_value(hint, mode)?;
            loop {
                value = match this.token {
                    Token::Mark(b'{') if mode == Mode::Value => this.select_bits(value)?,
                    Token::Mark(b'[') => this.select_elements(value)?,
                    Token::Mark(b'.') => this.select_field(value)?,
                    Token::Mark(b'#') => this.paste(value, hint)?,
                    _ => return Ok(value),
                };
            }
        })
    }

    /// A value, with the place where it is written.
    pub(super) fn slot(&mut self, hint: Option<Type>) -> Fallible<Slot> {
        let start = self.span;
        let value = self.value(hint, Mode::Value)?;
        let span = self.since(start);
        Ok(Slot { value, origin: self.eval.store.add_origin(span) })
    }

    /// A value that must be an `int`, a `bit` or `bits`.
    pub(super) fn number(&mut self, what: &str) -> Fallible<Term> {
        let start = self.span;
        let value = self.value(None, Mode::Value)?;
        if !self.eval.store.terms.types.is_number(self.type_of(value)) {
            return fail(self.since(start), self.eval.store.mismatch(what, Type::INT, value));
        }
        Ok(value)
    }

    pub(super) fn is_at_body(&self) -> bool {
        matches!(self.token, Token::Mark(b':' | b';' | b'{'))
    }

    fn simple_value(&mut self, hint: Option<Type>, mode: Mode) -> Fallible<Term> {
        let value = match self.token {
            Token::Int(int) => self.terms().int(int),
            Token::Binary(bits) => bits,
            Token::Keyword(Keyword::True) => self.terms().int(1),
            Token::Keyword(Keyword::False) => self.terms().int(0),
            Token::Code(text) => self.terms().add(Node::Str { text, code: true }, Type::STRING),
            Token::Mark(b'?') => Term::UNSET,
            Token::Str(first) => {
                self.advance()?;
                if !matches!(self.token, Token::Str(_)) {
                    return Ok(self.terms().name(first));
                }
                let mut text = self.text(first).to_owned();
                while let Token::Str(piece) = self.token {
                    text += self.text(piece);
                    self.advance()?;
                }
                return Ok(self.terms().string(&text, false));
            }
            Token::Name(name) => {
                let span = self.span;
                self.advance()?;
                return if self.is_at(b'<') {
                    self.instance(name, span)
                } else {
                    self.named(name, span, mode)
                };
            }
            Token::Bang(operator) => return self.bang(operator, hint),
            Token::Mark(b'{') => return self.bits(),
            Token::Mark(b'[') => return self.list(hint),
            Token::Mark(b'(') => return self.dag(),
            _ => return self.expected("a value"),
        };
        self.advance()?;
        Ok(value)
    }

    fn named(&mut self, name: Symbol, span: Span, mode: Mode) -> Fallible<Term> {
        if let Some(term) = self.local(name) {
            return Ok(term);
        }
        if mode == Mode::Name {
            return Ok(self.terms().name(name));
        }
        if let Some(term) = self.global(name) {
            return Ok(term);
        }
        let own = self.terms().name(name);
        if let Some(record) = self.record.as_ref().filter(|record| record.name == own) {
            // A def may mention itself; it is looked up once it is finished.
            return Ok(self.eval.store.terms.unevaluated(
                Operator::Cast,
                record.body.layout.ty,
                &[own],
            ));
        }
        let hint = if self.eval.store.class_names.contains_key(&name) {
            format!("; the class of that name is instantiated by `{}<...>`", self.text(name))
        } else {
            let locals = self.frames.iter().flat_map(|frame| frame.names.keys());
            let fields = self.record.iter().flat_map(|record| record.body.layout.fields.keys());
            let defs = self.eval.store.defs.iter().map(|def| &def.name);
            self.suggest(name, locals.chain(fields).chain(self.defined.globals.keys()).chain(defs))
        };
        fail(span, format!("`{}` is not defined{hint}", self.text(name)))
    }

    fn instance(&mut self, name: Symbol, start: Span) -> Fallible<Term> {
        let class = self.class_named(name, start)?;
        let template = self.eval.store.classes[class.index()].template.clone();
        let arguments = self.arguments(&template, start)?;
        let span = self.since(start);
        let statement = self.eval.store.add_origin(span);
        let site = Site { kind: StepKind::Instance, statement, anchor: Some(start.start) };
        self.eval.written_instance(class, &arguments, site)
    }

    /// `{ most significant, ..., least }`
    fn bits(&mut self) -> Fallible<Term> {
        self.advance()?;
        let mut bits = Vec::new();
        self.until(b'}', |this| {
            let start = this.span;
            let part = this.value(None, Mode::Value)?;
            let (span, store) = (this.since(start), &mut this.eval.store);
            if let Kind::Bits(width) = store.terms.types.kind(store.terms.ty(part))
                && (width != 1 || matches!(store.terms.node(part), Node::Var(..)))
            {
                bits.extend((0..width).rev().map(|index| store.bit_of(part, index)));
            } else if let Some(bit) = store.coerce(part, Type::BIT) {
                bits.push(bit);
            } else {
                return fail(span, store.mismatch("an element of `{ }`", Type::BIT, part));
            }
            check_width(bits.len())
        })?;
        bits.reverse();
        Ok(self.terms().bits(&bits))
    }

    /// `[ elements ]<type>`
    fn list(&mut self, hint: Option<Type>) -> Fallible<Term> {
        self.advance()?;
        let hint = hint.and_then(|ty| self.element_of(ty));
        let mut element = Type::UNSET;
        let items = self.until(b']', |this| {
            let start = this.span;
            let item = this.value(hint, Mode::Value)?;
            element = this.unify(element, item, start, "the elements of a list")?;
            Ok(item)
        })?;
        if self.is_at(b'<') {
            let given = self.type_argument()?;
            let store = &self.eval.store;
            if !store.is_convertible(element, given) {
                let (given, found) = (store.show_type(given), store.show_type(element));
                return fail(None, format!("the elements must be `{given}`, not `{found}`"));
            }
            element = given;
        }
        let Some(element) = Some(element).filter(|&ty| ty != Type::UNSET).or(hint) else {
            return fail(None, "the type of this list is unknown; write it as in `[]<int>`");
        };
        self.list_type(element)?;
        Ok(self.terms().list(element, &items))
    }

    /// The type that covers `so_far` and `value`, which was written from `start` on.
    pub(super) fn unify(
        &mut self,
        so_far: Type,
        value: Term,
        start: Span,
        what: &str,
    ) -> Fallible<Type> {
        let ty = self.type_of(value);
        self.eval.store.common_type(so_far, ty).map_or_else(
            || {
                let (a, b) = (self.eval.store.show_type(so_far), self.eval.store.show_type(ty));
                fail(self.since(start), format!("{what} must have one type, not `{a}` and `{b}`"))
            },
            Ok,
        )
    }

    /// `(operator:$name value:$name, ...)`
    fn dag(&mut self) -> Fallible<Term> {
        self.advance()?;
        if !matches!(self.token, Token::Name(_) | Token::Bang(_) | Token::Mark(b'?')) {
            return self.expected("the operator of a dag");
        }
        let operator = self.dag_entry()?;
        let arguments = self.until(b')', Self::dag_entry)?;
        let (values, names): (Vec<_>, Vec<_>) = [operator].into_iter().chain(arguments).unzip();
        Ok(self.terms().dag(&values, &names))
    }

    fn dag_entry(&mut self) -> Fallible<(Term, Term)> {
        let mut value = Term::UNSET;
        if !matches!(self.token, Token::Variable(_)) {
            value = self.value(None, Mode::Value)?;
            if !self.eat(b':')? {
                return Ok((value, Term::UNSET));
            }
        }
        let Token::Variable(name) = self.token else { return self.expected("a name such as `$a`") };
        self.advance()?;
        Ok((value, self.terms().name(name)))
    }

    /// A value, or a range as the list of its numbers.
    pub(super) fn piece(&mut self) -> Fallible<Term> {
        let first = self.value(None, Mode::Value)?;
        let last = match self.token {
            Token::Ellipsis | Token::Mark(b'-') => {
                self.advance()?;
                self.number("the end of a range")?
            }
            // In `7-0` the hyphen is read as a sign.
            Token::Int(negated) if self.input.sources.text(self.span).starts_with('-') => {
                self.advance()?;
                self.terms().int(negated.wrapping_neg())
            }
            _ => return Ok(first),
        };
        let (first, ty) = (self.index(first)?, self.terms().types.list(Type::INT));
        self.eval.apply(Operator::Through, ty, &[first, last])
    }

    fn index(&mut self, value: Term) -> Fallible<Term> {
        let store = &mut self.eval.store;
        match store.coerce(value, Type::INT).filter(|&index| index != Term::UNSET) {
            Some(index) => Ok(index),
            None => fail(
                None,
                format!("expected a list, a range or a number, not {}", store.quote(value)),
            ),
        }
    }

    /// The numbers of all `pieces`, as one list.
    pub(super) fn index_list(&mut self, pieces: &[Term]) -> Fallible<Term> {
        let ty = self.terms().types.list(Type::INT);
        let is_list = |this: &Self, piece| this.type_of(piece) == ty;
        let mut all = None;
        let mut rest = pieces;
        while let Some(&first) = rest.first() {
            let singles = rest.iter().take_while(|&&piece| !is_list(self, piece)).count();
            let indices = rest[..singles].iter().map(|&single| self.index(single));
            let indices = indices.collect::<Fallible<Vec<Term>>>()?;
            let list = if singles == 0 { first } else { self.terms().list(Type::INT, &indices) };
            all = Some(match all {
                Some(before) => self.eval.apply(Operator::ListConcat, ty, &[before, list])?,
                None => list,
            });
            rest = &rest[singles.max(1)..];
        }
        all.map_or_else(|| fail(self.previous, "expected a number or a range"), Ok)
    }

    /// The bit numbers from the opening mark to `close`, the last written first.
    pub(super) fn bit_range(&mut self, close: u8) -> Fallible<Vec<usize>> {
        let start = self.span;
        self.advance()?;
        let pieces = self.until(close, Self::piece)?;
        let list = self.index_list(&pieces)?;
        let terms = &self.eval.store.terms;
        let number = |&item: &Term| usize::try_from(terms.as_int(item)?).ok();
        match terms.as_list(list).and_then(|items| items.iter().rev().map(number).collect()) {
            Some::<Vec<usize>>(bits) => check_width(bits.len()).map(|()| bits),
            None => fail(self.since(start), "bit numbers must be known here, and not negative"),
        }
    }

    fn select_bits(&mut self, value: Term) -> Fallible<Term> {
        let width = match self.eval.store.terms.types.kind(self.type_of(value)) {
            Kind::Bits(width) => width,
            Kind::Int if self.eval.store.terms.is_value(value) => 64,
            _ => {
                let found = self.eval.store.describe(value);
                return fail(
                    None,
                    format!("bits can be taken from `bits` or a known number, not {found}"),
                );
            }
        };
        let numbers = self.bit_range(b'}')?;
        if let Some(number) = numbers.iter().find(|&&number| number >= width) {
            return fail(None, format!("there is no bit {number} in {width} bits"));
        }
        let bits: Vec<Term> = numbers.iter().map(|&n| self.eval.store.bit_of(value, n)).collect();
        Ok(self.terms().bits(&bits))
    }

    fn select_elements(&mut self, list: Term) -> Fallible<Term> {
        let ty = self.type_of(list);
        let Some(element) = self.element_of(ty) else {
            return fail(
                None,
                format!("only a list can be indexed, not {}", self.eval.store.describe(list)),
            );
        };
        self.advance()?;
        let mut has_comma = false;
        let pieces = self.until(b']', |this| {
            let piece = this.piece()?;
            has_comma |= this.is_at(b',');
            Ok(piece)
        })?;
        match pieces[..] {
            [index] if !has_comma && self.element_of(self.type_of(index)).is_none() => {
                let index = self.index(index)?;
                self.eval.apply(Operator::Element, element, &[list, index])
            }
            _ => {
                let indices = self.index_list(&pieces)?;
                self.eval.apply(Operator::Slice, ty, &[list, indices])
            }
        }
    }

    fn select_field(&mut self, record: Term) -> Fallible<Term> {
        self.advance()?;
        let (name, span) = self.name("the name of a field")?;
        match self.eval.store.field_type(record, name) {
            Some(ty) => self.eval.field(record, name, ty),
            None => {
                let store = &self.eval.store;
                let classes = store.terms.types.classes(self.type_of(record)).iter();
                let fields =
                    classes.flat_map(|class| store.classes[class.index()].layout.fields.keys());
                let (found, hint) = (store.describe(record), self.suggest(name, fields));
                fail(span, format!("there is no field `{}` in {found}{hint}", self.text(name)))
            }
        }
    }

    /// `left # right`. Where a body follows, the right side is left out.
    fn paste(&mut self, left: Term, hint: Option<Type>) -> Fallible<Term> {
        self.advance()?;
        let (start, ty) = (self.span, self.type_of(left));
        if self.element_of(ty).is_some() {
            if self.is_at_body() {
                return Ok(left);
            }
            let right = self.value(hint.or(Some(ty)), Mode::Value)?;
            self.unify(ty, right, start, "pasted lists")?;
            return self.eval.apply(Operator::ListConcat, ty, &[left, right]);
        }
        let left = self.pasted(left)?;
        if self.is_at_body() {
            return Ok(left);
        }
        let right = self.value(None, Mode::Name)?;
        let right = self.pasted(right)?;
        self.concatenate(left, right)
    }

    fn pasted(&mut self, value: Term) -> Fallible<Term> {
        match self.eval.store.terms.types.kind(self.type_of(value)) {
            Kind::String => Ok(value),
            Kind::Unset | Kind::Dag | Kind::List(_) => fail(
                None,
                format!("{} cannot be pasted to a string", self.eval.store.describe(value)),
            ),
            _ => self.eval.apply(Operator::Cast, Type::STRING, &[value]),
        }
    }
}

fn check_width(width: usize) -> Fallible<()> {
    if width > MAX_BITS {
        return fail(None, format!("{width} bits pass the limit of {MAX_BITS}"));
    }
    Ok(())
}
