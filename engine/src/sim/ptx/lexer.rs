//! PTX tokens.

use logos::Logos;

use crate::sim::stop::{Step, Stop};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f]+|//[^\n]*|/\*([^*]|\*+[^*/])*\*+/")]
pub(super) enum Class {
    /// A name, a directive, an opcode with its modifiers, or a number.
    #[regex(r"[A-Za-z0-9_$%.]+(::[A-Za-z0-9_.]+)*")]
    Word,
    #[regex(r#""([^"\\\n]|\\.)*""#)]
    Text,
    #[regex(r"[-+*/,;:(){}\[\]<>=@!|&~]")]
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
struct Token<'a> {
    class: Class,
    text: &'a str,
    line: u32,
}

pub(super) struct Tokens<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Step<Self> {
        let (mut tokens, mut line, mut counted) = (Vec::new(), 1, 0);
        for (class, span) in Class::lexer(source).spanned() {
            line += source[counted..span.start].matches('\n').count() as u32;
            counted = span.start;
            let class = class.map_err(|()| Stop::fault("this is not PTX").on_line(line))?;
            tokens.push(Token { class, text: &source[span], line });
        }
        Ok(Self { tokens, next: 0 })
    }

    /// The next token, which is empty at the end of the text.
    pub fn peek(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |token| token.text)
    }

    pub fn line(&self) -> u32 {
        self.tokens.get(self.next).or(self.tokens.last()).map_or(1, |token| token.line)
    }

    pub fn expected(&self, what: &str) -> Stop {
        let found = match self.peek() {
            "" => "the end of the text".to_owned(),
            token => format!("`{token}`"),
        };
        Stop::fault(format!("expected {what} in PTX, found {found}")).on_line(self.line())
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Step {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn word(&mut self) -> Step<&'a str> {
        let token = self.tokens.get(self.next).filter(|token| token.class == Class::Word);
        let text = token.ok_or_else(|| self.expected("a name or a number"))?.text;
        self.next += 1;
        Ok(text)
    }

    pub fn number(&mut self) -> Step<u64> {
        let is_negative = self.eat("-");
        let value = literal(self.peek()).ok_or_else(|| self.expected("a number"))?;
        self.next += 1;
        Ok(if is_negative { value.wrapping_neg() } else { value })
    }

    pub fn skip_line(&mut self) {
        let line = self.line();
        while self.tokens.get(self.next).is_some_and(|token| token.line == line) {
            self.next += 1;
        }
    }

    /// Stops before the first of `ends`.
    pub fn skip_until(&mut self, ends: &[&str]) -> Step {
        while !ends.contains(&self.peek()) {
            if self.peek().is_empty() {
                return Err(self.expected(&format!("`{}`", ends[0])));
            }
            self.next += 1;
        }
        Ok(())
    }

    pub fn skip_past(&mut self, end: &str) -> Step {
        self.skip_until(&[end])?;
        self.expect(end)
    }

    pub fn position(&self) -> usize {
        self.next
    }

    pub fn seek(&mut self, position: usize) {
        self.next = position;
    }
}

/// An integer, or the bits of a hexadecimal float.
pub(crate) fn literal(word: &str) -> Option<u64> {
    let word = word.strip_suffix('U').unwrap_or(word);
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}
