//! Annotated listings and DAG pictures, each with the command that makes it again.
//!
//! Names, notes and paths are the user's text. Each format escapes them where it writes them.

mod dot;
mod html;
mod listing;
mod picture;
mod svg;

use std::sync::Arc;

use super::view::Milestone;
use super::{Compilation, UserNote};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Assembly with comments, which still assembles.
    #[default]
    Text,
    Markdown,
    /// One self-contained page with the IR, the DAGs and the listing, linked by hover.
    Html,
    Json,
    Svg,
    Dot,
}

impl Format {
    pub const ALL: [Format; 6] =
        [Format::Text, Format::Markdown, Format::Html, Format::Json, Format::Svg, Format::Dot];

    /// As `--format` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Format::Text => "text",
            Format::Markdown => "markdown",
            Format::Html => "html",
            Format::Json => "json",
            Format::Svg => "svg",
            Format::Dot => "dot",
        }
    }

    /// The usual ending of a file name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Text => "s",
            Format::Markdown => "md",
            _ => self.name(),
        }
    }
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    pub format: Format,
    pub notes: Vec<UserNote>,
    /// The phase after which DAGs are drawn; without one, selection.
    pub phase: Option<Milestone>,
    /// The name of the pattern set for the recorded command, unless it is the bundled one.
    pub patterns: Option<String>,
}

/// What every format is made from.
struct Export<'a> {
    compilation: &'a Arc<Compilation>,
    options: &'a ExportOptions,
    listing: super::annotation::AnnotatedListing<'a>,
    command: String,
}

impl Compilation {
    /// It needs a compilation from [`super::Job::compile`].
    pub fn export(self: &Arc<Self>, options: &ExportOptions) -> String {
        let (listing, command) = (self.annotated(&options.notes), self.command(options));
        let export = Export { compilation: self, options, listing, command };
        match options.format {
            Format::Text => export.text(),
            Format::Markdown => export.markdown(),
            Format::Html => export.html(),
            Format::Json => export.json(),
            Format::Svg => export.svg(),
            Format::Dot => export.dot(),
        }
    }

    fn command(&self, options: &ExportOptions) -> String {
        let file = match self.job.document.path() {
            "<stdin>" => "-".to_owned(),
            path if path.starts_with('-') => format!("./{path}"),
            path => path.to_owned(),
        };
        let mut words = vec!["isel-explorer".into(), "export".into(), file];
        words.push(format!("--format={}", options.format.name()));
        words.extend(self.job.flags().arguments());
        words.extend(options.patterns.iter().map(|set| format!("--patterns={set}")));
        words.extend(self.job.function().map(|name| format!("--function={name}")));
        words.extend(options.phase.map(|phase| format!("--phase={}", phase.name())));
        words
            .extend(options.notes.iter().map(|note| format!("--note={}:{}", note.line, note.text)));
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }
}

impl Export<'_> {
    fn title(&self) -> String {
        let job = &self.compilation.job;
        visible(&format!("{} on {}", job.document.path(), job.cpu()))
    }

    /// Failures, and the notes that found no instruction, so that an export never hides either.
    fn remarks(&self) -> Vec<String> {
        self.remarks_with(&self.listing.loose_notes)
    }

    fn remarks_with(&self, notes: &[UserNote]) -> Vec<String> {
        let document = &self.compilation.job.document;
        let errors = self.compilation.diagnostics().into_iter().filter(|found| found.is_error());
        let errors = errors.map(|error| match error.span {
            Some(span) => format!("Error on line {}: {}", document.line_of(span), error.message),
            None => format!("Error: {}", error.message),
        });
        let notes = notes.iter().map(|note| format!("Note on line {}: {}", note.line, note.text));
        errors.chain(notes).map(|remark| visible(&remark)).collect()
    }
}

/// Quoted for a POSIX shell, in ASCII and on one line, so that it fits in any format's comment.
fn shell_word(word: &str) -> String {
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=+.,/:@%".contains(&byte)) {
        word.to_owned()
    } else if word.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        format!("$'{}'", word.as_bytes().escape_ascii())
    }
}

/// On one line, and without the characters that XML forbids.
fn visible(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shell_words_stay_words() {
        assert_eq!(shell_word("-mattr=+ptx70"), "-mattr=+ptx70");
        assert_eq!(shell_word("it's $(x)"), r"'it'\''s $(x)'");
        assert_eq!(shell_word("é'\n"), r"$'\xc3\xa9\'\n'");
    }
}
