use std::ops::Range;

use super::pasted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a built-in type.
    Word,
    /// `name:`, with the colon.
    Label,
    Local,
    Global,
    Comdat,
    /// `!name` or `!0`. A `!` before a brace or a string is punctuation.
    Meta,
    /// `#0` or `#dbg_value`.
    Hash,
    Number,
    String,
    Punctuation(u8),
    /// A string without its end, or a character that starts no token.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// Parsing resumes at such a token after an error.
    pub starts_line: bool,
}

/// The last token is [`Kind::End`].
pub fn tokenize(text: &str) -> Vec<Token> {
    tokenize_parts(text, std::iter::once(0..text.len()))
}

/// As if the rest of the text were blank lines.
pub fn tokenize_parts(text: &str, parts: impl Iterator<Item = Range<usize>>) -> Vec<Token> {
    let mut tokens = Vec::new();
    for part in parts {
        tokens.reserve(part.len() / 4);
        scan(&text[..part.end], part.start, &mut tokens);
    }
    let end = text.trim_end().len() as u32;
    tokens.push(Token { kind: Kind::End, start: end, end, starts_line: true });
    tokens
}

fn scan(text: &str, mut start: usize, tokens: &mut Vec<Token>) {
    let (bytes, mut starts_line) = (text.as_bytes(), true);
    let after =
        |from: usize, closer: &str| text[from..].find(closer).map(|at| from + at + closer.len());
    while start < bytes.len() {
        let next = bytes.get(start + 1).copied();
        let (kind, end) = match bytes[start] {
            space @ (b' ' | b'\t' | b'\r' | b'\n') => {
                starts_line |= space == b'\n';
                start += 1;
                continue;
            }
            0x0b | 0x0c | 0x80.. if pasted::space_at(&text[start..]).is_some() => {
                start += pasted::space_at(&text[start..]).unwrap_or(1);
                continue;
            }
            first @ (b';' | b'`' | b'~' | b'*')
                if first == b';' || starts_line && pasted::is_frame(&text[start..]) =>
            {
                start = after(start, "\n").map_or(bytes.len(), |end| end - 1);
                continue;
            }
            b'/' if next == Some(b'*') => match after(start + 2, "*/") {
                Some(end) => {
                    start = end;
                    continue;
                }
                None => (Kind::Invalid, start + 2),
            },
            b'"' => match after(start + 1, "\"") {
                Some(end) if bytes.get(end) == Some(&b':') => (Kind::Label, end + 1),
                Some(end) => (Kind::String, end),
                None => (Kind::Invalid, start + 1),
            },
            sigil @ (b'%' | b'@' | b'$') => {
                let end = if next == Some(b'"') {
                    after(start + 2, "\"")
                } else {
                    Some(name_end(text, start + 1))
                };
                match (sigil, end.filter(|&end| end > start + 1)) {
                    (_, None) => (Kind::Invalid, start + 1),
                    (b'%', Some(end)) => (Kind::Local, end),
                    (b'@', Some(end)) => (Kind::Global, end),
                    (_, Some(end)) if bytes.get(end) == Some(&b':') => (Kind::Label, end + 1),
                    (_, Some(end)) => (Kind::Comdat, end),
                }
            }
            b'!' if next.is_some_and(is_name_byte) => (Kind::Meta, name_end(text, start + 1)),
            b'#' => (Kind::Hash, name_end(text, start + 1)),
            first if is_name_byte(first) || first == b'+' => word(text, start),
            other if other.is_ascii_punctuation() => (Kind::Punctuation(other), start + 1),
            _ => (Kind::Invalid, start + 1),
        };
        tokens.push(Token { kind, start: start as u32, end: end as u32, starts_line });
        (start, starts_line) = (end, false);
    }
}

fn word(text: &str, start: usize) -> (Kind, usize) {
    let (bytes, end) = (text.as_bytes(), name_end(text, start + 1));
    match (&bytes[start..end], bytes.get(end)) {
        (_, Some(b':')) => (Kind::Label, end + 1),
        ([b'0'..=b'9' | b'-' | b'+', .., b'e' | b'E' | b'p' | b'P'], Some(b'+')) => {
            (Kind::Number, name_end(text, end + 1))
        }
        // The payload, as in `+nan(0x1)`, is part of the number.
        ([b'-' | b'+', .., b'n', b'a', b'n'], Some(b'(')) => {
            let end = name_end(text, end + 1);
            (Kind::Number, end + usize::from(bytes.get(end) == Some(&b')')))
        }
        ([b'0'..=b'9' | b'-' | b'+', ..] | [b'u' | b's' | b'f', b'0', b'x', ..], _) => {
            (Kind::Number, end)
        }
        _ => (Kind::Word, end),
    }
}

/// LLVM wants quotes around names that are not ASCII; people leave them out.
fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_' | b'\\' | 0x80..)
}

fn name_end(text: &str, mut at: usize) -> usize {
    let is_space = |at: usize| text.get(at..).and_then(pasted::space_at).is_some();
    while let Some(&byte) = text.as_bytes().get(at)
        && is_name_byte(byte)
        && (byte.is_ascii() || !is_space(at))
    {
        at += 1;
    }
    at
}

/// The bytes that the text between two quotes stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    loop {
        let (byte, length) = match rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high * 16 + low) as u8, 3),
                None => (b'\\', 1),
            },
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
