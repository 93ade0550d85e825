use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::index_type;

index_type! {
    /// A file in a [`SourceMap`].
    pub struct FileId;
}

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        if last.file == self.file { Span { end: last.end.max(self.end), ..self } } else { self }
    }
}

/// A place as people name it. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    pub path: String,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

/// Drops a byte-order mark and turns CRLF and CR into LF. Spans refer to text in this form.
pub fn normalize(text: &str) -> String {
    normalized(text).into_owned()
}

fn normalized(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if !text.contains('\r') {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n").into()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceFile {
    path: String,
    text: Arc<str>,
    #[serde(skip)]
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The bytes of `line`, counted from 1, without its line break.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        start..starts.get(line).map_or(self.text.len(), |next| next.saturating_sub(1))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(offset, _)| offset + 1);
            std::iter::once(0).chain(breaks).collect()
        })
    }
}

/// The files that a set of spans refers to. Cloning shares their text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    /// Adds a file after [`normalize`]; read the text back through [`SourceMap::file`].
    pub fn add(&mut self, path: &str, text: &str) -> FileId {
        let text = normalized(text).into();
        self.files.push(SourceFile { path: path.to_owned(), text, line_starts: OnceLock::new() });
        FileId::new(self.files.len() - 1)
    }

    /// Gives a file another text, which is normalized already.
    pub(crate) fn replace(&mut self, id: FileId, text: Arc<str>) {
        let file = &mut self.files[id.index()];
        (file.text, file.line_starts) = (text, OnceLock::new());
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId::new(index), file))
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or_default()
    }

    pub fn location(&self, span: Span) -> Location {
        let file = self.file(span.file);
        let line = file.line_of(span.start as usize);
        let before = file.text.get(file.line_range(line).start..span.start as usize);
        let column = before.map_or(0, |text| text.chars().count()) + 1;
        Location { path: file.path.clone(), line, column }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locations_ignore_how_the_file_was_saved() {
        let mut sources = SourceMap::default();
        let file = sources.add("a.ll", "\u{feff}one\r\n\ré two\r\n");
        let start = sources.file(file).text().find("two").unwrap();
        let location = sources.location(Span::new(file, start..start + 3));
        assert_eq!((location.line, location.column), (3, 3));
    }
}
