//! Small edits to the text of the IR. Each keeps the user's layout, comments and line numbers.

use std::ops::Range;

use super::parse::lexer::{Kind, tokenize};
use super::{Function, Inst, Param};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    range: Range<usize>,
    text: String,
}

fn insert(at: usize, text: String) -> Edit {
    Edit { range: at..at, text }
}

/// Of edits that overlap, only the first is made.
pub fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut ordered: Vec<&Edit> = Vec::new();
    for edit in edits {
        ordered.extend(Some(edit).filter(|edit| !ordered.contains(edit)));
    }
    // Metadata comes last on its line.
    ordered.sort_by_key(|edit| (edit.range.start, edit.range.end, edit.text.starts_with(", !")));
    let (mut edited, mut done) = (String::new(), 0);
    for edit in ordered {
        if edit.range.start >= done {
            edited += &text[done..edit.range.start];
            edited += &edit.text;
            done = edit.range.end;
        }
    }
    edited + &text[done..]
}

/// A token that no bracket encloses.
pub(super) struct Word<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub range: Range<usize>,
}

/// Those of `range`, with the outermost brackets themselves.
pub(super) fn words(text: &str, range: Range<usize>) -> Vec<Word<'_>> {
    let mut depth = 0usize;
    let outermost = tokenize(&text[range.clone()]).into_iter().filter(|token| {
        let before = depth;
        match token.kind {
            Kind::Punctuation(b'(' | b'[' | b'{' | b'<') => depth += 1,
            Kind::Punctuation(b')' | b']' | b'}' | b'>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        before.min(depth) == 0 && token.kind != Kind::End
    });
    let word = |token: super::parse::lexer::Token| {
        let own = range.start + token.start as usize..range.start + token.end as usize;
        Word { kind: token.kind, text: &text[own.clone()], range: own }
    };
    outermost.map(word).collect()
}

/// From the bracket that closes the parameters to the brace that opens the body, without either.
pub(super) fn after_parameters<'a>(text: &'a str, function: &Function) -> Option<Vec<Word<'a>>> {
    let mut rest = words(text, function.name_span.range().end..function.span.range().end);
    // The body's braces are the last two.
    rest.truncate(rest.len().checked_sub(2)?);
    Some(rest.split_off(rest.iter().position(|word| word.text == ")")?))
}

pub fn add_flag(text: &str, inst: &Inst, flag: &str) -> Option<Edit> {
    let words = words(text, inst.span.range());
    let keyword = words.iter().find(|word| word.text == inst.op.keyword())?;
    Some(insert(keyword.range.end, format!(" {flag}")))
}

pub fn remove_word(text: &str, span: Span, unwanted: &str) -> Option<Edit> {
    let words = words(text, span.range());
    let pair = words.windows(2).find(|pair| pair[0].text == unwanted)?;
    Some(Edit { range: pair[0].range.start..pair[1].range.start, text: String::new() })
}

/// For an access, an `alloca` or a global variable.
pub fn set_align(text: &str, span: Span, bytes: u64) -> Edit {
    let words = words(text, span.range());
    if let Some(pair) = words.windows(2).rfind(|pair| pair[0].text == "align") {
        return Edit { range: pair[1].range.clone(), text: bytes.to_string() };
    }
    let comes_later = |pair: &&[Word]| {
        pair[0].text == "," && (pair[1].kind == Kind::Meta || pair[1].text == "addrspace")
    };
    let at = words.windows(2).find(comes_later).map_or(span.range().end, |it| it[0].range.start);
    insert(at, format!(", align {bytes}"))
}

/// For an atomic that has no `syncscope`.
pub fn add_scope(text: &str, inst: &Inst, scope: &str) -> Option<Edit> {
    let words = words(text, inst.span.range());
    let ordering = words.iter().find(|word| super::Ordering::from_keyword(word.text).is_some())?;
    Some(insert(ordering.range.start, format!("syncscope(\"{scope}\") ")))
}

/// `attachment` is like `!invariant.load !{}`.
pub fn attach(inst: &Inst, attachment: &str) -> Edit {
    insert(inst.span.range().end, format!(", {attachment}"))
}

pub fn add_parameter_attribute(text: &str, param: &Param, attribute: &str) -> Edit {
    match &words(text, param.span.range())[..] {
        [.., before, name] if name.kind == Kind::Local => {
            insert(before.range.end, format!(" {attribute}"))
        }
        _ => insert(param.span.range().end, format!(" {attribute}")),
    }
}

/// Gives the function `"key"="value"`. Other functions of its attribute group stay as they are.
pub fn set_function_attribute(
    text: &str,
    function: &Function,
    key: &str,
    value: &str,
) -> Option<Edit> {
    let (key, value) = (format!("\"{key}\""), format!("\"{value}\""));
    let own = after_parameters(text, function)?;
    let value_in = |words: &[Word]| {
        let triple = words.windows(3).find(|it| it[0].text == key && it[1].text == "=")?;
        Some(triple[2].range.clone())
    };
    // LLVM lets a group override what stands beside it, so the group is spelled out in its place.
    for group in own.iter().filter(|word| word.kind == Kind::Hash) {
        let Some(body) = group_body(text, group.text) else { continue };
        if let Some(old) = value_in(&words(text, body.clone())) {
            let (before, after) = (&text[body.start..old.start], &text[old.end..body.end]);
            let spelled = format!("{before}{value}{after}").trim().replace('\n', " ");
            return Some(Edit { range: group.range.clone(), text: spelled });
        }
    }
    if let Some(range) = value_in(&own) {
        return Some(Edit { range, text: value });
    }
    let comes_first = |word: &&Word| {
        matches!(word.text, ")" | "(" | "addrspace") || word.text.ends_with("unnamed_addr")
    };
    let last = own.iter().take_while(comes_first).last()?;
    Some(insert(last.range.end, format!(" {key}={value}")))
}

/// What stands between the braces of `attributes #0 = { … }`.
fn group_body(text: &str, name: &str) -> Option<Range<usize>> {
    let words = words(text, 0..text.len());
    let found = words.windows(5).find(|it| it[0].text == "attributes" && it[1].text == name)?;
    Some(found[3].range.end..found[4].range.start)
}
