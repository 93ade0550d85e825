use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use super::{SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// A further remark on a diagnostic, such as the other definition or a way out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    pub message: String,
    pub span: Option<Span>,
}

/// A message about the user's input. Its spans belong to the [`SourceMap`] that comes with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    pub notes: Vec<Note>,
    /// The input is refused for its size, not for what it says.
    pub exceeds_limit: bool,
}

impl Diagnostic {
    pub fn new(
        severity: Severity,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            message: message.into(),
            span: span.into(),
            notes: Vec::new(),
            exceeds_limit: false,
        }
    }

    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    pub fn with_note(mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), span: span.into() });
        self
    }

    pub(crate) fn past_limit(self) -> Self {
        Self { exceeds_limit: true, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `error: message`, then the source lines, without colour or a final line break.
    pub fn render(&self, sources: &SourceMap) -> String {
        let level = match self.severity {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let main = Group::with_title(level.primary_title(&self.message));
        let mut groups = vec![with_source(main, self.span, sources)];
        for note in &self.notes {
            let group = Group::with_title(Level::NOTE.primary_title(&note.message));
            groups.push(with_source(group, note.span, sources));
        }
        Renderer::plain().render(&groups)
    }
}

/// Quotes only the first line of `span`: a whole function or record would bury the message.
fn with_source<'a>(group: Group<'a>, span: Option<Span>, sources: &'a SourceMap) -> Group<'a> {
    let Some(span) = span else { return group };
    let file = sources.file(span.file);
    let line = file.line_of(span.start as usize);
    let bytes = file.line_range(line);
    let text = &file.text()[bytes.clone()];
    let within = |offset: u32| (offset as usize).saturating_sub(bytes.start).min(text.len());
    let marked =
        text.floor_char_boundary(within(span.start))..text.ceil_char_boundary(within(span.end));
    let snippet = Snippet::source(text).line_start(line).path(file.path());
    group.element(snippet.annotation(AnnotationKind::Primary.span(marked)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rendering_quotes_the_line() {
        let mut sources = SourceMap::default();
        let file = sources.add("a.ll", "first\nsecond line\n");
        let text = Diagnostic::error(Span::new(file, 6..12), "bad word").render(&sources);
        assert!(text.starts_with("error: bad word\n"), "{text}");
        assert!(text.contains("a.ll:2:1") && text.contains("2 | second line"), "{text}");
    }
}
