//! Characters to tokens, within one file.

use std::sync::Arc;

use crate::source::{FileId, Span};
use crate::tablegen::eval::{Fallible, fail, suggestion};
use crate::tablegen::operator::{BANG_OPERATORS, Operator};
use crate::tablegen::term::{Symbol, Term, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    End,
    Name(Symbol),
    Int(i64),
    /// `0b101`, as `bits`.
    Binary(Term),
    Str(Symbol),
    Code(Symbol),
    /// `$name`, without the `$`.
    Variable(Symbol),
    Bang(Operator),
    /// One of `-+[]{}()<>:;,.=?#`.
    Mark(u8),
    Ellipsis,
    Keyword(Keyword),
    Directive(Directive),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Assert,
    Bit,
    Bits,
    Class,
    Code,
    Dag,
    Def,
    Defm,
    Defset,
    Deftype,
    Defvar,
    Dump,
    Else,
    False,
    Field,
    Foreach,
    If,
    In,
    Include,
    Int,
    Let,
    List,
    Multiclass,
    String,
    Then,
    True,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Directive {
    Define,
    Ifdef,
    Ifndef,
    Else,
    Endif,
}

fn keyword(word: &[u8]) -> Option<Keyword> {
    Some(match word {
        b"assert" => Keyword::Assert,
        b"bit" => Keyword::Bit,
        b"bits" => Keyword::Bits,
        b"class" => Keyword::Class,
        b"code" => Keyword::Code,
        b"dag" => Keyword::Dag,
        b"def" => Keyword::Def,
        b"defm" => Keyword::Defm,
        b"defset" => Keyword::Defset,
        b"deftype" => Keyword::Deftype,
        b"defvar" => Keyword::Defvar,
        b"dump" => Keyword::Dump,
        b"else" => Keyword::Else,
        b"false" => Keyword::False,
        b"field" => Keyword::Field,
        b"foreach" => Keyword::Foreach,
        b"if" => Keyword::If,
        b"in" => Keyword::In,
        b"include" => Keyword::Include,
        b"int" => Keyword::Int,
        b"let" => Keyword::Let,
        b"list" => Keyword::List,
        b"multiclass" => Keyword::Multiclass,
        b"string" => Keyword::String,
        b"then" => Keyword::Then,
        b"true" => Keyword::True,
        _ => return None,
    })
}

#[derive(Clone)]
pub(super) struct Lexer {
    pub file: FileId,
    text: Arc<str>,
    at: usize,
    /// Whether only blanks and comments precede `at` on its line, as a directive requires.
    at_line_start: bool,
}

impl Lexer {
    pub fn new(file: FileId, text: Arc<str>) -> Self {
        Self { file, text, at: 0, at_line_start: true }
    }

    /// For the middle of a file, between two tokens.
    pub fn resuming(file: FileId, text: Arc<str>, at: usize) -> Self {
        Self { file, text, at, at_line_start: false }
    }

    pub fn next(&mut self, terms: &mut Terms) -> Fallible<(Token, Span)> {
        self.skip_blanks()?;
        let start = self.at;
        let directive = if self.at_line_start { self.directive() } else { None };
        self.at_line_start = false;
        let token = directive.map_or_else(|| self.token(terms), |d| Ok(Token::Directive(d)))?;
        Ok((token, self.span_from(start)))
    }

    /// Whether the next token is `=`.
    pub fn is_before_equals(&self) -> bool {
        let mut ahead = self.clone();
        ahead.skip_blanks().is_ok() && ahead.byte(0) == b'='
    }

    /// Skips lines up to the next directive, or to the end.
    pub fn next_directive(&mut self) -> Fallible<Option<(Directive, Span)>> {
        loop {
            self.skip_line();
            self.skip_blanks()?;
            let start = self.at;
            if start == self.text.len() {
                return Ok(None);
            }
            if let Some(directive) = self.directive() {
                self.at_line_start = false;
                return Ok(Some((directive, self.span_from(start))));
            }
        }
    }

    /// The name after a directive.
    pub fn macro_name(&mut self) -> Fallible<String> {
        while matches!(self.byte(0), b' ' | b'\t') {
            self.at += 1;
        }
        let start = self.at;
        match self.word() {
            "" => fail(self.span_from(start), "expected the name of a macro"),
            name => Ok(name.to_owned()),
        }
    }

    /// Requires that only comments follow a directive on its line.
    pub fn end_directive(&self) -> Fallible<()> {
        let mut ahead = self.clone();
        ahead.skip_blanks()?;
        if ahead.at_line_start || ahead.at == self.text.len() {
            return Ok(());
        }
        fail(ahead.span_from(ahead.at), "only a comment may follow a directive on its line")
    }

    fn span_from(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    /// The byte `ahead` of the position, or 0 past the end.
    #[inline(always)]
    fn byte(&self, ahead: usize) -> u8 {
        let bytes = self.text.as_bytes();
        if self.at + ahead < bytes.len() { bytes[self.at + ahead] } else { 0 }
    }

    fn skip_line(&mut self) {
        self.at = self.text[self.at..].find('\n').map_or(self.text.len(), |end| self.at + end);
    }

    fn skip_blanks(&mut self) -> Fallible<()> {
        loop {
            match self.byte(0) {
                b' ' | b'\t' => self.at += 1,
                b'\n' | b'\r' => (self.at, self.at_line_start) = (self.at + 1, true),
                b'/' if self.byte(1) == b'/' => self.skip_line(),
                b'/' if self.byte(1) == b'*' => self.skip_comment()?,
                _ => return Ok(()),
            }
        }
    }

    /// Block comments nest.
    fn skip_comment(&mut self) -> Fallible<()> {
        let (start, mut depth) = (self.at, 0);
        while self.at < self.text.len() {
            match [self.byte(0), self.byte(1)] {
                [b'/', b'*'] => (self.at, depth) = (self.at + 2, depth + 1),
                [b'*', b'/'] => (self.at, depth) = (self.at + 2, depth - 1),
                _ => self.at += 1,
            }
            if depth == 0 {
                return Ok(());
            }
        }
        fail(Span::new(self.file, start..start + 2), "this comment is not closed by `*/`")
    }

    fn word(&mut self) -> &str {
        let (start, bytes) = (self.at, self.text.as_bytes());
        while self.at < bytes.len()
            && matches!(bytes[self.at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
        {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    fn directive(&mut self) -> Option<Directive> {
        if self.byte(0) != b'#' {
            return None;
        }
        let start = self.at;
        self.at += 1;
        let directive = match self.word() {
            "define" => Directive::Define,
            "ifdef" => Directive::Ifdef,
            "ifndef" => Directive::Ifndef,
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            _ => {
                self.at = start;
                return None;
            }
        };
        Some(directive)
    }

    fn token(&mut self, terms: &mut Terms) -> Fallible<Token> {
        let start = self.at;
        match self.byte(0) {
            _ if start == self.text.len() => Ok(Token::End),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                let word = self.word();
                Ok(keyword(word.as_bytes())
                    .map_or_else(|| Token::Name(terms.symbol(word)), Token::Keyword))
            }
            b'0'..=b'9' => self.number(terms),
            b'-' | b'+' if self.byte(1).is_ascii_digit() => {
                self.at += 1;
                while self.byte(0).is_ascii_digit() {
                    self.at += 1;
                }
                self.integer(start, self.text[start..self.at].parse().ok())
            }
            b'"' => self.string(terms),
            b'[' if self.byte(1) == b'{' => {
                let Some((code, _)) = self.text[start + 2..].split_once("}]") else {
                    let opening = Span::new(self.file, start..start + 2);
                    return fail(opening, "this code is not closed by `}]`");
                };
                self.at += code.len() + 4;
                Ok(Token::Code(terms.symbol(code)))
            }
            b'$' => {
                self.at += 1;
                match self.word() {
                    name if name.starts_with(|c: char| !c.is_ascii_digit()) => {
                        Ok(Token::Variable(terms.symbol(name)))
                    }
                    _ => fail(self.span_from(start), "expected a name after `$`"),
                }
            }
            b'!' => {
                self.at += 1;
                let name = self.word();
                if let Some(operator) = Operator::named(name) {
                    return Ok(Token::Bang(operator));
                }
                let hint = suggestion(name, BANG_OPERATORS.iter().map(|entry| entry.0));
                let message = format!("unknown operator `!{name}`{hint}");
                fail(self.span_from(start), message)
            }
            b'.' if [self.byte(1), self.byte(2)] == *b".." => {
                self.at += 3;
                Ok(Token::Ellipsis)
            }
            mark @ (b'-' | b'+' | b'[' | b']' | b'{' | b'}' | b'(' | b')' | b'<' | b'>' | b':'
            | b';' | b',' | b'.' | b'=' | b'?' | b'#') => {
                self.at += 1;
                Ok(Token::Mark(mark))
            }
            _ => {
                let found = self.text[start..].chars().next().unwrap_or_default();
                self.at += found.len_utf8();
                fail(self.span_from(start), format!("unexpected character {found:?}"))
            }
        }
    }

    /// A number, or a name that starts with digits, such as `8i8`.
    fn number(&mut self, terms: &mut Terms) -> Fallible<Token> {
        let start = self.at;
        let word = self.word();
        let digits = |prefix: &str, radix: u32| {
            let digits = word.strip_prefix(prefix)?;
            (!digits.is_empty() && digits.chars().all(|c| c.is_digit(radix))).then_some(digits)
        };
        let value = if let Some(digits) = digits("0b", 2) {
            let bits: Vec<Term> = digits.bytes().rev().map(|bit| Term::bit(bit == b'1')).collect();
            return Ok(Token::Binary(terms.bits(&bits)));
        } else if let Some(digits) = digits("0x", 16) {
            u64::from_str_radix(digits, 16)
        } else if let Some(digits) = digits("", 10) {
            digits.parse()
        } else {
            return Ok(Token::Name(terms.symbol(word)));
        };
        self.integer(start, value.ok().map(u64::cast_signed))
    }

    fn integer(&self, start: usize, value: Option<i64>) -> Fallible<Token> {
        match value {
            Some(value) => Ok(Token::Int(value)),
            None => fail(self.span_from(start), "this number does not fit 64 bits"),
        }
    }

    fn string(&mut self, terms: &mut Terms) -> Fallible<Token> {
        let (start, mut text) = (self.at, String::new());
        self.at += 1;
        loop {
            let rest = &self.text[self.at..];
            let plain = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | b'\n'));
            text += &rest[..plain.unwrap_or(rest.len())];
            self.at += plain.unwrap_or(rest.len());
            text.push(match [self.byte(0), self.byte(1)] {
                [b'"', _] => break,
                [b'\\', b'n'] => '\n',
                [b'\\', b't'] => '\t',
                [b'\\', quoted @ (b'\\' | b'\'' | b'"')] => quoted.into(),
                [b'\\', _] => {
                    let message = r#"unknown escape; the escapes are \\, \', \", \t and \n"#;
                    return fail(Span::new(self.file, self.at..self.at + 1), message);
                }
                _ => return fail(self.span_from(start), "this string is not closed on its line"),
            });
            self.at += 2;
        }
        self.at += 1;
        Ok(Token::Str(terms.symbol(&text)))
    }
}
