//! Reads the text in one pass, evaluating as it goes: what a name means, and so how the text after
//! it parses, depends on the records made so far. For that reason the first error ends the load.

mod bang;
mod input;
mod lexer;
mod record;
pub(super) mod revise;
mod statement;
mod value;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::input::Input;
use self::lexer::{Keyword, Token};
use self::revise::{Outline, Statement};
use super::eval::{End, Entry, Evaluator, Fallible, fail, locate};
use super::limits::{MAX_BITS, MAX_NESTING};
use super::names::Names;
use super::operator::Operator;
use super::store::{Body, ClassId, Slot, Store, Template};
use super::term::{Symbol, Term, Terms};
use super::types::Type;
use super::{Options, Records};
use crate::source::{FileId, SourceMap, SourceProvider, Span};

/// The names that one construct brings into scope.
#[derive(Default)]
struct Frame {
    names: FxHashMap<Symbol, Term>,
    /// Whether the fields of [`Parser::record`] come into scope here, before `names`.
    has_fields: bool,
}

/// The class or `def` whose text is being read.
struct OpenRecord {
    name: Term,
    class: Option<ClassId>,
    body: Body,
}

struct Multiclass {
    template: Template,
    entries: Vec<Entry>,
    span: Span,
}

/// What top-level statements define besides records and classes.
#[derive(Clone, Default)]
struct Definitions {
    /// From `defvar` and `defset`.
    globals: Names<Symbol, Term>,
    aliases: Names<Symbol, Type>,
    multiclasses: Names<Symbol, Arc<Multiclass>>,
}

/// One assignment of a `let`.
struct Let {
    name: Symbol,
    span: Span,
    bits: Vec<usize>,
    grows_at: Option<End>,
    slot: Slot,
}

impl Let {
    fn apply(&self, eval: &mut Evaluator<'_>, body: &mut Body) -> Fallible<()> {
        match self.grows_at {
            Some(_) if !self.bits.is_empty() => fail(None, "a range of bits cannot grow"),
            Some(end) => eval.grow(body, self.name, end, self.slot),
            None => eval.assign(body, self.name, &self.bits, self.slot),
        }
    }
}

struct Parser<'a> {
    input: Input<'a>,
    eval: Evaluator<'a>,
    token: Token,
    span: Span,
    previous: Span,
    nesting: usize,
    frames: Vec<Frame>,
    defined: Definitions,
    lets: Vec<Let>,
    record: Option<OpenRecord>,
    multiclass: Option<Multiclass>,
    /// The contents so far of each enclosing `foreach` or `if`.
    loops: Vec<Vec<Entry>>,
}

/// The outline is empty unless `is_outlined`.
pub(super) fn parse<'a>(
    provider: &'a dyn SourceProvider,
    roots: &[&str],
    options: &'a Options<'a>,
    sources: &'a mut SourceMap,
    is_outlined: bool,
) -> Fallible<(Records, Outline)> {
    let mut eval = Evaluator::new(options, Store::new());
    eval.store.terms.reserve();
    eval.uses = is_outlined.then(Vec::new);
    let mut parser =
        Parser::new(Input::new(provider, options, sources), eval, Definitions::default());
    let mut statements = Vec::new();
    for root in roots {
        parser.span = parser.input.start(root, &mut parser.eval)?;
        parser.advance()?;
        while parser.token != Token::End {
            statements.extend(Some(parser.top_level_statement()?).filter(|_| is_outlined));
        }
    }
    parser.eval.poll()?;
    let outline = Outline::new(statements, &mut parser);
    Ok((Records::new(parser.eval.store, parser.eval.notes), outline))
}

impl<'a> Parser<'a> {
    fn new(input: Input<'a>, eval: Evaluator<'a>, defined: Definitions) -> Self {
        let span = Span::new(FileId::new(0), 0..0);
        Parser {
            input,
            eval,
            token: Token::End,
            span,
            previous: span,
            nesting: 0,
            frames: Vec::new(),
            defined,
            lets: Vec::new(),
            record: None,
            multiclass: None,
            loops: Vec::new(),
        }
    }

    fn top_level_statement(&mut self) -> Fallible<Statement> {
        let (start, before) = (self.span, self.counts());
        self.statement()?;
        let mut uses = self.eval.uses.as_mut().map(std::mem::take).unwrap_or_default();
        uses.sort_unstable();
        uses.dedup();
        let is_in_one_file = self.previous.file == start.file;
        Ok(Statement { span: self.since(start), is_in_one_file, before, uses: uses.into() })
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.eval.store.terms
    }

    fn text(&self, symbol: Symbol) -> &str {
        self.eval.store.terms.text(symbol)
    }

    fn type_of(&self, term: Term) -> Type {
        self.eval.store.terms.ty(term)
    }

    fn element_of(&self, ty: Type) -> Option<Type> {
        self.eval.store.terms.types.element(ty)
    }

    fn advance(&mut self) -> Fallible<()> {
        self.eval.spend(1).map_err(|error| locate(error, self.span))?;
        self.previous = self.span;
        (self.token, self.span) = self.input.next(&mut self.eval)?;
        if let Token::Name(name) = self.token {
            self.eval.note_use(name);
        }
        Ok(())
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous)
    }

    #[inline(always)]
    fn is_at(&self, mark: u8) -> bool {
        matches!(self.token, Token::Mark(found) if found == mark)
    }

    fn eat(&mut self, mark: u8) -> Fallible<bool> {
        if self.is_at(mark) { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> Fallible<bool> {
        if self.token == Token::Keyword(keyword) {
            self.advance().map(|()| true)
        } else {
            Ok(false)
        }
    }

    fn expect(&mut self, mark: u8) -> Fallible<()> {
        if self.eat(mark)? { Ok(()) } else { self.expected(&format!("`{}`", char::from(mark))) }
    }

    fn expect_keyword(&mut self, keyword: Keyword) -> Fallible<()> {
        if self.eat_keyword(keyword)? {
            return Ok(());
        }
        self.expected(&format!("`{keyword:?}`").to_lowercase())
    }

    fn expected<T>(&self, wanted: &str) -> Fallible<T> {
        let (found, span) = match self.token {
            Token::End => ("the end of the file".to_owned(), self.previous),
            Token::Str(_) => ("a string".to_owned(), self.span),
            Token::Code(_) => ("code".to_owned(), self.span),
            _ => (format!("`{}`", self.input.sources.text(self.span)), self.span),
        };
        fail(span, format!("expected {wanted}, found {found}"))
    }

    fn name(&mut self, wanted: &str) -> Fallible<(Symbol, Span)> {
        let Token::Name(name) = self.token else { return self.expected(wanted) };
        self.advance()?;
        Ok((name, self.previous))
    }

    /// The field after `let`. `append` and `prepend` are keywords only before another name.
    fn let_target(&mut self) -> Fallible<(Symbol, Span, Option<End>)> {
        let (first, span) = self.name("the name of a field")?;
        let end = match (self.text(first), self.token) {
            ("append", Token::Name(_)) => End::Back,
            ("prepend", Token::Name(_)) => End::Front,
            _ => return Ok((first, span, None)),
        };
        let (name, span) = self.name("the name of a field")?;
        Ok((name, span, Some(end)))
    }

    /// Items separated by commas, and then `close`. A comma may follow the last.
    fn until<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            items.push(item(self)?);
            if !self.is_at(close) && !self.eat(b',')? {
                return self.expected(&format!("`,` or `{}`", char::from(close)));
            }
        }
        Ok(items)
    }

    /// Parses a construct that can hold its own kind. An error in it that has no place gets its.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let start = self.span;
        if self.nesting == MAX_NESTING {
            return fail(start, format!("nesting passes the limit of {MAX_NESTING} levels"));
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result.map_err(|error| locate(error, self.since(start)))
    }

    fn in_frame<T>(
        &mut self,
        frame: Frame,
        parse: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        self.frames.push(frame);
        let result = parse(self);
        self.frames.pop();
        result
    }

    /// A frame with the iteration variables `variables`.
    fn frame_of(&mut self, variables: &[(Symbol, Type)]) -> Frame {
        let names = variables.iter().map(|&(name, ty)| (name, self.terms().var(name, ty)));
        Frame { names: names.collect(), has_fields: false }
    }

    fn local(&mut self, name: Symbol) -> Option<Term> {
        for frame in self.frames.iter().rev() {
            if frame.has_fields
                && let Some(field) = self.record.as_ref()?.body.layout.fields.get(&name)
            {
                return Some(self.eval.store.terms.var(name, field.ty));
            }
            if let Some(&term) = frame.names.get(&name) {
                return Some(term);
            }
        }
        None
    }

    fn global(&mut self, name: Symbol) -> Option<Term> {
        match self.eval.store.def_names.get(&name) {
            Some(&id) => Some(self.eval.def_term(id)),
            None => self.defined.globals.get(&name).copied(),
        }
    }

    fn class_named(&self, name: Symbol, span: Span) -> Fallible<ClassId> {
        let store = &self.eval.store;
        if let Some(&class) = store.class_names.get(&name) {
            return Ok(class);
        }
        let hint = if self.defined.multiclasses.contains_key(&name) {
            "; it is a multiclass, which needs `defm`".to_owned()
        } else {
            self.suggest(name, store.class_names.keys())
        };
        fail(span, format!("there is no class `{}`{hint}", self.text(name)))
    }

    fn suggest<'n>(&self, typed: Symbol, known: impl Iterator<Item = &'n Symbol>) -> String {
        super::eval::suggestion(self.text(typed), known.map(|&name| self.text(name)))
    }

    fn ty(&mut self) -> Fallible<Type> {
        let (token, span) = (self.token, self.span);
        let simple = match token {
            Token::Keyword(Keyword::Bit) => Type::BIT,
            Token::Keyword(Keyword::Int) => Type::INT,
            Token::Keyword(Keyword::String | Keyword::Code) => Type::STRING,
            Token::Keyword(Keyword::Dag) => Type::DAG,
            Token::Name(name) => match self.defined.aliases.get(&name) {
                Some(&ty) => ty,
                None => self.eval.store.classes[self.class_named(name, span)?.index()].ty,
            },
            Token::Keyword(Keyword::List) => {
                self.advance()?;
                let element = self.nested(Self::type_argument)?;
                return self.list_type(element);
            }
            Token::Keyword(Keyword::Bits) => {
                self.advance()?;
                self.expect(b'<')?;
                let Token::Int(width) = self.token else { return self.expected("a width") };
                if !(0..=MAX_BITS as i64).contains(&width) {
                    return fail(self.span, format!("a width must be from 0 to {MAX_BITS}"));
                }
                self.advance()?;
                self.expect(b'>')?;
                self.eval.spend(width as usize)?;
                return Ok(self.terms().types.bits(width as usize));
            }
            _ => return self.expected("a type"),
        };
        self.advance()?;
        Ok(simple)
    }

    /// `<type>`
    fn type_argument(&mut self) -> Fallible<Type> {
        self.expect(b'<')?;
        let ty = self.ty()?;
        self.expect(b'>')?;
        Ok(ty)
    }

    fn list_type(&mut self, element: Type) -> Fallible<Type> {
        if std::iter::successors(Some(element), |&ty| self.element_of(ty)).count() > MAX_NESTING {
            return fail(None, format!("a type passes the limit of {MAX_NESTING} levels"));
        }
        Ok(self.terms().types.list(element))
    }

    fn concatenate(&mut self, first: Term, second: Term) -> Fallible<Term> {
        self.eval.apply(Operator::StrConcat, Type::STRING, &[first, second])
    }
}
