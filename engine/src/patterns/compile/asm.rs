//! Assembly strings.

use std::borrow::Cow;

use crate::patterns::{AsmPiece, Name};

/// Splits `asm` into text and operands. `index_of` finds an operand by name.
pub fn parse(asm: &str, index_of: impl Fn(&str) -> Option<usize>) -> Result<Vec<AsmPiece>, String> {
    let asm = first_dialect(asm)?;
    let mut pieces = Vec::with_capacity(1 + 2 * asm.bytes().filter(|&byte| byte == b'$').count());
    let mut text = String::new();
    let mut rest = &*asm;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'$' | b'\\')) {
        text.push_str(&rest[..at]);
        let (marker, after) = rest[at..].split_at(1);
        let mut following = after.chars();
        match (marker, following.next()) {
            ("\\", Some('n')) => text.push('\n'),
            ("\\", Some('t')) => text.push('\t'),
            ("\\", escaped) => text.extend(escaped),
            (_, Some('$')) => text.push('$'),
            _ => {
                let (reference, after) = split_reference(after)?;
                let (name, modifier) = reference.split_once(':').unwrap_or((reference, ""));
                let index = index_of(name).ok_or_else(|| format!("`${name}` is not an operand"))?;
                if !text.is_empty() {
                    pieces.push(AsmPiece::Text(text.clone()));
                    text.clear();
                }
                let modifier = (!modifier.is_empty()).then(|| Name::new(modifier));
                pieces.push(AsmPiece::Operand { index, modifier });
                following = after.chars();
            }
        }
        rest = following.as_str();
    }
    text.push_str(rest);
    if !text.is_empty() {
        pieces.push(AsmPiece::Text(text));
    }
    Ok(pieces)
}

/// What follows a `$`: the name with any modifier, and the rest.
fn split_reference(text: &str) -> Result<(&str, &str), String> {
    if let Some(braced) = text.strip_prefix('{') {
        return braced.split_once('}').ok_or_else(|| "a `${` is never closed".to_owned());
    }
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    Ok(text.split_at(end.unwrap_or(text.len())))
}

/// `{a|b}` gives a spelling for each assembly dialect. Braces inside it are plain text, which is
/// why `{{` prints one.
fn first_dialect(asm: &str) -> Result<Cow<'_, str>, String> {
    if !asm.contains('{') {
        return Ok(asm.into());
    }
    let mut kept = String::with_capacity(asm.len());
    let (mut depth, mut skipping, mut previous) = (0, false, ' ');
    for c in asm.chars() {
        let plain = previous == '\\' || depth == 0 && previous == '$';
        previous = c;
        let is_syntax = match c {
            '{' if !plain => {
                depth += 1;
                depth == 1
            }
            '}' if !plain && depth > 0 => {
                depth -= 1;
                skipping &= depth > 0;
                depth == 0
            }
            '|' if !plain && depth == 1 => {
                skipping = true;
                true
            }
            _ => false,
        };
        if !is_syntax && !skipping {
            kept.push(c);
        }
    }
    if depth == 0 {
        Ok(kept.into())
    } else {
        Err("a `{` is never closed; `\\\\{` prints one".to_owned())
    }
}
