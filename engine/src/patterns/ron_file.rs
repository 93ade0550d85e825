//! Reads the versioned RON files of a pattern set, keeping places for messages.

use std::sync::Arc;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::Deserialize;

use crate::source::{Diagnostic, FileId, SourceMap, SourceProvider, Span};

/// The newest `version` that a file may state.
const FORMAT_VERSION: u32 = 2;

pub(super) struct RonFile {
    id: FileId,
    text: Arc<str>,
}

impl RonFile {
    pub fn read(
        provider: &dyn SourceProvider,
        path: &str,
        sources: &mut SourceMap,
    ) -> Result<RonFile, Diagnostic> {
        let text = provider
            .read(path)
            .map_err(|error| Diagnostic::error(None, format!("cannot read {path}: {error}")))?;
        let id = sources.add(path, &text);
        Ok(RonFile { id, text: sources.file(id).text().clone() })
    }

    /// Checks the version first: a later format's fields would only give a puzzling error.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Diagnostic> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let Header { version } = self.parse_part(&self.text)?;
        if !(1..=FORMAT_VERSION).contains(&version) {
            let message = format!(
                "this file has version {version}; this program reads 1 to {FORMAT_VERSION}"
            );
            return Err(self.error("version", message));
        }
        self.parse_part(&self.text)
    }

    /// One entry of a list that [`RonFile::parse`] left as text, and its place.
    pub fn entry<'a, T: Deserialize<'a>>(
        &self,
        raw: &'a RawValue,
    ) -> Result<(T, Span), Diagnostic> {
        let text = raw.trim().get_ron();
        let start = self.offset_of(text);
        Ok((self.parse_part(text)?, Span::new(self.id, start..start + text.len())))
    }

    /// An error at the first place that has `needle`.
    pub fn error(&self, needle: &str, message: impl Into<String>) -> Diagnostic {
        let start = self.text.find(needle);
        let range = start.map_or(0..0, |start| start..start + needle.len());
        Diagnostic::error(Span::new(self.id, range), message)
    }

    fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn parse_part<'a, T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, Diagnostic> {
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        options.from_str(part).map_err(|error| {
            let place = error.span.start;
            let lines = part.split_inclusive('\n').take(place.line.saturating_sub(1));
            let line_start: usize = lines.map(str::len).sum();
            let before = part[line_start..].chars().take(place.col.saturating_sub(1));
            let start =
                self.offset_of(part) + line_start + before.map(char::len_utf8).sum::<usize>();
            Diagnostic::error(Span::new(self.id, start..start), error.code.to_string())
        })
    }
}
