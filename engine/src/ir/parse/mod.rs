//! From text to a [`Module`].
//!
//! A first scan notes where each named type, attribute group and metadata node is defined. The
//! parser then reads such a definition when it is first mentioned, so nothing in the module refers
//! to a table. After an error it resumes at the next line, and always consumes at least one token.

pub(super) mod attributes;
mod body;
mod constants;
mod debug;
mod floats;
mod instructions;
mod items;
pub(super) mod lexer;
mod metadata;
mod pasted;
mod revise;
mod types;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::lexer::{Kind, Token};
pub use self::revise::parse_edit;
use super::limits::{MAX_ERRORS, MAX_NESTING, MAX_SOURCE_BYTES};
use super::{Attribute, Metadata, Module, Name, SourceLocation, verify};
use crate::source::{Diagnostic, FileId, SourceMap, Span};

/// A module with all that could be read. A function whose body is wrong has its first error in
/// [`super::Function::error`] too, and leaves the other functions usable.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    pub module: Module,
    /// In the order of the file.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses and verifies one file.
pub fn parse(sources: &SourceMap, file: FileId) -> Parsed {
    let text = sources.file(file).text();
    if text.len() > MAX_SOURCE_BYTES {
        let message =
            format!("the file is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Parsed { diagnostics: vec![Diagnostic::error(None, message)], ..Parsed::default() };
    }
    let mut parser = Parser::new(text, file, lexer::tokenize(text));
    parser.items();
    let Parser { mut module, mut diagnostics, warnings, .. } = parser;
    module.index_annotations();
    for function in module.functions.iter_mut().map(Arc::make_mut) {
        if function.error.is_none() && !function.is_declaration() {
            function.error = verify(function).err();
            diagnostics.extend(function.error.clone());
        }
    }
    diagnostics.extend(warnings);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    if diagnostics.len() > MAX_ERRORS {
        let message = format!("{} more errors are not shown", diagnostics.len() - MAX_ERRORS);
        diagnostics.truncate(MAX_ERRORS);
        diagnostics.push(Diagnostic::error(None, message));
    }
    pasted::explain(text, &mut diagnostics);
    Parsed { module, diagnostics }
}

/// Parses text that a test knows to be right.
#[cfg(test)]
pub fn parse_valid(text: &str) -> Module {
    let mut sources = SourceMap::default();
    let file = sources.add("test.ll", text);
    let parsed = parse(&sources, file);
    if let Some(diagnostic) = parsed.diagnostics.first() {
        panic!("{}", diagnostic.render(&sources));
    }
    parsed.module
}

type Result<T> = std::result::Result<T, Diagnostic>;

/// Something that is read when it is first mentioned.
#[derive(Clone)]
enum Lazy<T> {
    /// Its text starts at this token.
    At(usize),
    Reading,
    Read(T),
}

struct Parser<'a> {
    text: &'a str,
    file: FileId,
    tokens: Vec<Token>,
    position: usize,
    depth: usize,
    /// The greatest depth so far, counting what earlier definitions bring in.
    deepest: usize,
    type_members: usize,
    implied_lanes: u64,
    types: FxHashMap<Cow<'a, str>, Lazy<Result<types::NamedType>>>,
    groups: FxHashMap<&'a str, Lazy<Result<Vec<Attribute>>>>,
    /// Each node with its depth.
    nodes: FxHashMap<&'a str, Lazy<(Metadata, usize)>>,
    locations: FxHashMap<&'a str, Arc<SourceLocation>>,
    /// The node of a `!dbg` that has been read, but not yet filed.
    last_dbg: Option<Token>,
    references: Vec<items::Reference>,
    scope: body::Scope,
    module: Module,
    diagnostics: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, file: FileId, tokens: Vec<Token>) -> Self {
        let mut parser = Parser {
            text,
            file,
            tokens,
            position: 0,
            depth: 0,
            deepest: 0,
            type_members: 0,
            implied_lanes: 0,
            types: FxHashMap::default(),
            groups: FxHashMap::default(),
            nodes: FxHashMap::default(),
            locations: FxHashMap::default(),
            last_dbg: None,
            references: Vec::new(),
            scope: body::Scope::default(),
            module: Module::default(),
            diagnostics: Vec::new(),
            warnings: Vec::new(),
        };
        for at in 1..parser.tokens.len() {
            if parser.tokens[at].kind != Kind::Punctuation(b'=') {
                continue;
            }
            let name = parser.tokens[at - 1];
            match name.kind {
                Kind::Local if parser.text_of(parser.tokens[at + 1]) == "type" => {
                    parser.types.insert(parser.name_of(name), Lazy::At(at + 2));
                }
                Kind::Hash => _ = parser.groups.insert(parser.text_of(name), Lazy::At(at + 1)),
                Kind::Meta => _ = parser.nodes.insert(parser.text_of(name), Lazy::At(at + 1)),
                _ => {}
            }
        }
        parser
    }

    fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    fn kind(&self) -> Kind {
        self.tokens[self.position].kind
    }

    fn ahead(&self, count: usize) -> Token {
        self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    fn bump(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.start as usize..token.end as usize]
    }

    /// What a name, label or string says, without its sigil, quotes and escapes.
    fn name_of(&self, token: Token) -> Cow<'a, str> {
        let text = self.text_of(token);
        let bare = match token.kind {
            Kind::String => text,
            Kind::Label => &text[..text.len() - 1],
            _ => &text[1..],
        };
        match bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(quoted) if quoted.contains('\\') => {
                String::from_utf8_lossy(&lexer::unescape(quoted)).into_owned().into()
            }
            // `%"5"` is a name, and another value than the numbered `%5`.
            Some(quoted)
                if matches!(token.kind, Kind::Local | Kind::Label)
                    && quoted.parse::<u32>().is_ok() =>
            {
                bare.into()
            }
            quoted => quoted.unwrap_or(bare).into(),
        }
    }

    fn span_of(&self, token: Token) -> Span {
        Span::new(self.file, token.start as usize..token.end as usize)
    }

    /// From `first` to the last token that was read.
    fn span_from(&self, first: Token) -> Span {
        self.span_of(first).to(self.span_of(self.tokens[self.position.saturating_sub(1)]))
    }

    /// The keyword that comes next, or nothing.
    fn word(&self) -> &'a str {
        if self.kind() == Kind::Word { self.text_of(self.peek()) } else { "" }
    }

    fn at(&self, punctuation: u8) -> bool {
        self.kind() == Kind::Punctuation(punctuation)
    }

    fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.at(punctuation);
        self.position += usize::from(found);
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == word;
        self.position += usize::from(found);
        found
    }

    /// Takes the next keyword if `read` knows it.
    fn eat_keyword<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        read(self.word()).inspect(|_| self.position += 1)
    }

    fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{}`", char::from(punctuation))))
        }
    }

    fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn expect_kind(&mut self, kind: Kind, description: &str) -> Result<Token> {
        if self.kind() == kind { Ok(self.bump()) } else { Err(self.expected(description)) }
    }

    fn expect_keyword<T>(&mut self, read: fn(&str) -> Option<T>, description: &str) -> Result<T> {
        self.eat_keyword(read).ok_or_else(|| self.expected(description))
    }

    fn string(&mut self) -> Result<Name> {
        let token = self.expect_kind(Kind::String, "a string")?;
        Ok(self.name_of(token).into())
    }

    fn number<T: std::str::FromStr>(&mut self, description: &str) -> Result<T> {
        let value = self.text_of(self.peek()).parse().map_err(|_| self.expected(description))?;
        self.bump();
        Ok(value)
    }

    /// Items separated by commas, up to and including `closer`.
    fn list<T>(
        &mut self,
        closer: u8,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.expected(&format!("`,` or `{}`", char::from(closer))));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips from an opening bracket to the one that closes it.
    fn skip_brackets(&mut self) -> Result<()> {
        let (opener, mut open) = (self.peek(), 0usize);
        loop {
            match self.kind() {
                Kind::Punctuation(b'(' | b'[' | b'{') => open += 1,
                _ if open == 0 => return Err(self.expected("an opening bracket")),
                Kind::Punctuation(b')' | b']' | b'}') => open -= 1,
                _ if self.kind() == Kind::End || self.peek().starts_line && self.at_item() => {
                    return Err(self.error(opener, "this bracket is never closed"));
                }
                _ => {}
            }
            self.bump();
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Runs `read` one level deeper.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach_depth(self.depth + 1, self.peek())?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn reach_depth(&mut self, depth: usize, token: Token) -> Result<()> {
        if depth > MAX_NESTING {
            return Err(
                self.error(token, format!("nesting is deeper than the limit of {MAX_NESTING}"))
            );
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    /// Reads a definition elsewhere in the file, and says how deep it is.
    fn read_at<T>(&mut self, position: usize, read: impl FnOnce(&mut Self) -> T) -> (T, usize) {
        let resume = std::mem::replace(&mut self.position, position);
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = read(self);
        self.position = resume;
        (result, std::mem::replace(&mut self.deepest, outer) - self.depth)
    }

    fn error(&self, token: Token, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span_of(token), message)
    }

    /// A line that stops short is blamed, and not the line after it.
    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.peek();
        match self.position.checked_sub(1) {
            Some(last) if found.starts_line => {
                self.error(self.tokens[last], format!("expected {what} after this"))
            }
            _ => self.unexpected(what),
        }
    }

    fn unexpected(&self, what: &str) -> Diagnostic {
        let found = self.peek();
        let message = match self.text_of(found) {
            "\"" => "this string is never closed".to_owned(),
            "" => format!("expected {what}"),
            text => format!("expected {what}, found `{text:.40}`"),
        };
        self.error(found, message)
    }
}
