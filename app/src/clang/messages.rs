//! Puts clang's messages on their lines of the source.

use isel_engine::source::{Diagnostic, FileId, Severity, SourceMap, Span};

const SEVERITIES: [(&str, Severity); 4] = [
    ("fatal error: ", Severity::Error),
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

/// A message about a header stands on the line that includes it, or that its notes lead to.
pub fn read(said: &str, has_failed: bool, sources: &SourceMap, file: FileId) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    let mut including = None;
    for line in said.lines() {
        if let Some(place) = line.strip_prefix("In file included from ") {
            including = including.or(span_of(place, sources, file));
            continue;
        }
        let found = SEVERITIES.iter().filter_map(|&(word, it)| Some((line.split_once(word)?, it)));
        let Some(((place, text), severity)) = found.min_by_key(|((place, _), _)| place.len())
        else {
            continue;
        };
        let span = span_of(place, sources, file);
        let message = if span.is_some() { text.to_owned() } else { format!("{place}{text}") };
        let including = including.take();
        match diagnostics.pop_if(|_| severity == Severity::Note) {
            Some(mut noted) => {
                noted.span = noted.span.or(span);
                diagnostics.push(noted.with_note(span, message));
            }
            None => diagnostics.push(Diagnostic::new(severity, span.or(including), message)),
        }
    }
    if has_failed && !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.push(Diagnostic::error(None, format!("clang failed: {}", said.trim())));
    }
    diagnostics
}

/// The word at `name:line:column:`, if that is in `file`. The column may be missing.
fn span_of(place: &str, sources: &SourceMap, file: FileId) -> Option<Span> {
    let source = sources.file(file);
    let mut numbers = place.strip_prefix(source.path())?.strip_prefix(':')?.split(':');
    let line: usize = numbers.next()?.parse().ok()?;
    let column: usize = numbers.next().and_then(|column| column.parse().ok()).unwrap_or(1);
    let (text, lines) = (source.text(), source.text().split('\n').count());
    let range = source.line_range(line.clamp(1, lines));
    let start = text.floor_char_boundary((range.start + column.saturating_sub(1)).min(range.end));
    let rest = &text[start..range.end];
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    Some(Span::new(file, start..start + word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_find_their_words_also_from_within_a_header() {
        let mut sources = SourceMap::default();
        let file = sources.add("a b.cu", "#include \"own.h\"\nint x = typo;");
        let said = "In file included from a b.cu:1:\nown.h:3:1: error: broken\n\
                    a b.cu:2:9: warning: odd error: yes\nother.h:1:1: note: see\n2 errors generated.";
        let [header, own] = &read(said, true, &sources, file)[..] else { panic!() };
        assert_eq!(header.message, "own.h:3:1: broken");
        assert_eq!(sources.location(header.span.unwrap()).line, 1);
        assert_eq!(
            (sources.text(own.span.unwrap()), own.is_error(), own.notes.len()),
            ("typo", false, 1)
        );
    }
}
