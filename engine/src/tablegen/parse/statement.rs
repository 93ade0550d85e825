//! The statements that hold or steer others, and the small ones.

use super::lexer::{Keyword, Token};
use super::value::Mode;
use super::{Frame, Let, Parser};
use crate::source::Span;
use crate::tablegen::eval::{Entry, Fallible, Loop, OpenSet, Sink, fail};
use crate::tablegen::operator::Operator;
use crate::tablegen::store::{Check, Site, StepKind};
use crate::tablegen::term::{Symbol, Term};
use crate::tablegen::types::Type;

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Fallible<()> {
        self.nested(|this| {
            let wanted = "a statement such as `def`, `class` or `let`";
            let Token::Keyword(keyword) = this.token else { return this.expected(wanted) };
            let place = match keyword {
                Keyword::Class | Keyword::Multiclass if !this.loops.is_empty() => {
                    Some("`foreach` or `if`")
                }
                Keyword::Class | Keyword::Multiclass | Keyword::Defset | Keyword::Deftype => {
                    this.multiclass.as_ref().map(|_| "a multiclass")
                }
                _ => None,
            };
            if let Some(place) = place {
                let keyword = this.input.sources.text(this.span);
                return fail(this.span, format!("`{keyword}` is not allowed inside {place}"));
            }
            match keyword {
                Keyword::Class => this.class(),
                Keyword::Def => this.def(),
                Keyword::Defm => this.defm(),
                Keyword::Multiclass => this.multiclass(),
                Keyword::Defset => this.defset(),
                Keyword::Deftype => this.deftype(),
                Keyword::Defvar => this.defvar(),
                Keyword::Foreach => this.foreach(),
                Keyword::If => this.conditional(),
                Keyword::Let => this.let_in(),
                Keyword::Assert | Keyword::Dump => {
                    let check = this.check()?;
                    this.add(Entry::Check(check))
                }
                _ => this.expected(wanted),
            }
        })
    }

    /// Whether a loop or a multiclass will copy what is read now.
    pub(super) fn is_in_template(&self) -> bool {
        self.multiclass.is_some() || !self.loops.is_empty()
    }

    pub(super) fn add(&mut self, entry: Entry) -> Fallible<()> {
        if let Some(entries) = self.loops.last_mut() {
            entries.push(entry);
            return Ok(());
        }
        match &mut self.multiclass {
            Some(multiclass) => self.eval.emit(entry, &mut Sink::Template(&mut multiclass.entries)),
            None => self.eval.emit(entry, &mut Sink::Records),
        }
    }

    /// `{ statements }`
    pub(super) fn block(&mut self) -> Fallible<()> {
        let opening = self.span;
        self.expect(b'{')?;
        while !self.eat(b'}')? {
            if self.token == Token::End {
                return fail(opening, "this `{` is not closed");
            }
            self.statement()?;
        }
        Ok(())
    }

    fn statement_or_block(&mut self) -> Fallible<()> {
        if self.is_at(b'{') { self.block() } else { self.statement() }
    }

    fn let_in(&mut self) -> Fallible<()> {
        let outer = self.lets.len();
        loop {
            self.advance()?;
            let (name, span, grows_at) = self.let_target()?;
            let bits = if self.is_at(b'<') { self.bit_range(b'>')? } else { Vec::new() };
            self.expect(b'=')?;
            let slot = self.slot(None)?;
            self.lets.push(Let { name, span, bits, grows_at, slot });
            if !self.is_at(b',') {
                break;
            }
        }
        self.expect_keyword(Keyword::In)?;
        if self.is_at(b'{') {
            self.in_frame(Frame::default(), Self::block)?;
        } else {
            self.statement()?;
        }
        self.lets.truncate(outer);
        Ok(())
    }

    fn foreach(&mut self) -> Fallible<()> {
        let start = self.span;
        self.advance()?;
        let (variable, _) = self.name("the name of a loop variable")?;
        self.expect(b'=')?;
        let list = if self.eat(b'{')? {
            let pieces = self.until(b'}', Self::piece)?;
            self.index_list(&pieces)?
        } else {
            let piece = self.piece()?;
            match self.element_of(self.type_of(piece)) {
                Some(_) => piece,
                None => self.index_list(&[piece])?,
            }
        };
        let element = self.element_of(self.type_of(list)).unwrap_or(Type::INT);
        let span = self.since(start);
        self.expect_keyword(Keyword::In)?;
        let frame = self.frame_of(&[(variable, element)]);
        let mut entry = self.loop_body(frame, Some(variable), list, span)?;
        let store = &mut self.eval.store;
        let site =
            Site { kind: StepKind::Foreach, statement: store.add_origin(span), anchor: None };
        entry.each_draft(&mut |draft| {
            draft.chain = store.link(Some(draft.chain), site);
            Ok(())
        })?;
        self.add(entry)
    }

    fn conditional(&mut self) -> Fallible<()> {
        let start = self.span;
        self.advance()?;
        let condition = self.number("the condition")?;
        let span = self.since(start);
        self.expect_keyword(Keyword::Then)?;
        let once = self.terms().list(Type::BIT, &[Term::bit(true)]);
        let never = self.terms().list(Type::BIT, &[]);
        let arm = |this: &mut Self, operands: [Term; 3]| {
            let list = this.eval.apply(Operator::If, this.type_of(once), &operands)?;
            let entry = this.loop_body(Frame::default(), None, list, span)?;
            this.add(entry)
        };
        arm(self, [condition, once, never])?;
        if self.eat_keyword(Keyword::Else)? {
            arm(self, [condition, never, once])?;
        }
        Ok(())
    }

    fn loop_body(
        &mut self,
        frame: Frame,
        variable: Option<Symbol>,
        list: Term,
        span: Span,
    ) -> Fallible<Entry> {
        self.loops.push(Vec::new());
        self.in_frame(frame, Self::statement_or_block)?;
        let entries = self.loops.pop().unwrap_or_default();
        Ok(Entry::Loop(Loop { variable, list, span, entries }))
    }

    fn defset(&mut self) -> Fallible<()> {
        self.advance()?;
        let start = self.span;
        let ty = self.ty()?;
        let Some(element) = self.element_of(ty) else {
            return fail(self.since(start), "the type of a defset must be a list");
        };
        let (name, span) = self.name("the name of the set")?;
        self.require_new_global(name, span)?;
        self.expect(b'=')?;
        self.eval.open_sets.push(OpenSet { element, members: Vec::new() });
        self.block()?;
        let members = self.eval.open_sets.pop().map(|set| set.members).unwrap_or_default();
        let list = self.terms().list(element, &members);
        self.defined.globals.define(name, list)
    }

    fn deftype(&mut self) -> Fallible<()> {
        self.advance()?;
        let (name, span) = self.name("the name of the type")?;
        if self.defined.aliases.contains_key(&name)
            || self.eval.store.class_names.contains_key(&name)
        {
            return fail(span, format!("there is already a type `{}`", self.text(name)));
        }
        self.expect(b'=')?;
        let ty = self.ty()?;
        if self.terms().types.is_record(ty) {
            return fail(self.previous, "`deftype` cannot rename a class");
        }
        self.defined.aliases.define(name, ty)?;
        self.expect(b';')
    }

    pub(super) fn defvar(&mut self) -> Fallible<()> {
        self.advance()?;
        let (name, span) = self.name("the name of the variable")?;
        let is_field =
            self.record.as_ref().is_some_and(|r| r.body.layout.fields.contains_key(&name));
        match self.frames.last() {
            None => self.require_new_global(name, span)?,
            Some(frame) if is_field || frame.names.contains_key(&name) => {
                return fail(span, format!("`{}` is already defined here", self.text(name)));
            }
            Some(_) => {}
        }
        self.expect(b'=')?;
        let value = self.value(None, Mode::Value)?;
        match self.frames.last_mut() {
            Some(frame) => _ = frame.names.insert(name, value),
            None => self.defined.globals.define(name, value)?,
        }
        self.expect(b';')
    }

    fn require_new_global(&mut self, name: Symbol, span: Span) -> Fallible<()> {
        match self.global(name) {
            Some(_) => fail(span, format!("`{}` is already defined", self.text(name))),
            None => Ok(()),
        }
    }

    /// `assert condition, message;` or `dump message;`
    pub(super) fn check(&mut self) -> Fallible<Check> {
        let (start, is_assert) = (self.span, self.token == Token::Keyword(Keyword::Assert));
        self.advance()?;
        let mut condition = None;
        if is_assert {
            condition = Some(self.number("the condition")?);
            self.expect(b',')?;
        }
        let mut message = self.value(None, Mode::Value)?;
        if !is_assert && self.type_of(message) != Type::STRING {
            message = self.eval.apply(Operator::Repr, Type::STRING, &[message])?;
        }
        self.expect(b';')?;
        Ok(Check { condition, message, origin: self.eval.store.add_origin(self.since(start)) })
    }
}
