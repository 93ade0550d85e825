//! What a web page, a chat or a compiler's log does to the IR that is copied from it.
//!
//! The lexer passes over what cannot change the meaning. For the rest, an error names the cause.

use crate::source::Diagnostic;

const DUMP_BANNER: &str = "*** IR Dump ";
const FENCES: [&str; 2] = ["```", "~~~"];

/// The length of the unusual space that `text` starts with, such as a non-breaking one.
pub fn space_at(text: &str) -> Option<usize> {
    let is_invisible = |c: char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    text.chars().next().filter(|&c| c.is_whitespace() || is_invisible(c)).map(char::len_utf8)
}

/// Whether `text` starts with a Markdown fence or with the banner of `-print-after`.
pub fn is_frame(text: &str) -> bool {
    text.starts_with(DUMP_BANNER) || FENCES.iter().any(|fence| text.starts_with(fence))
}

/// Adds the likely cause to each error whose line shows one.
pub fn explain(text: &str, diagnostics: &mut [Diagnostic]) {
    let has_several_dumps = !diagnostics.is_empty() && text.matches(DUMP_BANNER).nth(1).is_some();
    for diagnostic in diagnostics {
        let Some(span) = diagnostic.span else { continue };
        let start = text[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let is_repeated = diagnostic.message.starts_with("`@")
            && diagnostic.message.ends_with("is defined twice");
        let cause = match has_several_dumps && is_repeated {
            true => Some("this text holds several IR dumps; keep only one".to_owned()),
            false if is_outside_fences(text, start) => {
                Some("this is outside the Markdown fences; keep only what they enclose".to_owned())
            }
            false => cause_in(line),
        };
        if let Some(cause) = cause {
            diagnostic.message = format!("{}: {cause}", diagnostic.message);
        }
    }
}

/// Whether the text has a fenced block, and the line at `start` is in none.
fn is_outside_fences(text: &str, start: usize) -> bool {
    let is_fence = |line: &str| FENCES.iter().any(|fence| line.trim_start().starts_with(fence));
    let fences = |part: &str| part.lines().filter(|line| is_fence(line)).count();
    fences(text) >= 2 && fences(&text[..start]) & 1 == 0
}

fn cause_in(line: &str) -> Option<String> {
    if line.strip_prefix("# ").is_some_and(|rest| {
        rest.starts_with(DUMP_BANNER) || rest.starts_with("Machine code for function")
    }) {
        return Some("this is a dump of machine IR; copy one from before selection".to_owned());
    }
    // Anything may stand in a string or a comment.
    let code: String = line.split('"').step_by(2).collect();
    if ["&lt;", "&gt;", "&quot;"].iter().any(|entity| code.contains(entity)) {
        return Some("the line has HTML escapes such as `&lt;`".to_owned());
    }
    let code = code.split(';').next().unwrap_or_default();
    if code.split('@').skip(1).any(starts_with_demangled_name) {
        return Some(
            "the line has a demangled C++ name; copy the IR with demangling switched off, or put \
             the name in quotes"
                .to_owned(),
        );
    }
    let lookalike = code.chars().find_map(|c| match c {
        '\u{201c}' | '\u{201d}' | '\u{201e}' => Some((c, "a typographic quote", '"')),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some((c, "a typographic dash", '-')),
        '\u{d7}' => Some((c, "a multiplication sign", 'x')),
        _ => None,
    });
    let (found, name, plain) = lookalike?;
    Some(format!("`{found}` (U+{:04X}) is {name}; write `{plain}`", u32::from(found)))
}

/// As in `ns::f`, `f<int>` and `f(int)(i32 %n)`, perhaps after a template's result type.
fn starts_with_demangled_name(text: &str) -> bool {
    let (name, rest) = text.split_once('(').unwrap_or((text, ""));
    let name = name.split([',', '=']).next().unwrap_or_default();
    let is_template = |(before, _): (&str, &str)| before.ends_with(char::is_alphanumeric);
    name.contains("::")
        || name.split_once('<').is_some_and(is_template)
        || rest.contains(")(")
        || rest.contains(") const(")
}
