//! Annotated listings and DAG pictures, each with the command that makes it again.
//!
//! Names, notes and paths are the user's text. Each format escapes them where it writes them.

mod dot;
mod figure;
mod listing;
pub(crate) mod page;
mod picture;
mod svg;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use figure::{Figure, Layer};
pub use page::Slide;

use super::annotation::{MAX_QUOTE, cut};
use super::scene::Ink;
use super::view::Milestone;
use super::{Compilation, Job, UserNote};
use crate::patterns::cpus::unknown;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Assembly with comments, which still assembles.
    #[default]
    Text,
    Markdown,
    /// One self-contained page with the source, the IR, the DAGs and the listing, all linked.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// CUDA, OpenCL or the like.
    Source,
    Ir,
    TableGen,
    Assembly,
}

/// Cuts one line into pieces, each with its colour.
pub type Highlight = fn(Syntax, &str) -> Vec<(&str, Ink)>;

/// A file that the IR was compiled from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListedSource {
    /// As the IR's debug information names it.
    pub file: String,
    pub text: String,
}

impl ListedSource {
    pub fn new(file: &str, text: &str) -> Self {
        Self { file: file.to_owned(), text: text.to_owned() }
    }
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    pub format: Format,
    pub notes: Vec<UserNote>,
    /// The phase after which DAGs are drawn. Without one it is the legal phase, which has the
    /// tiles, and for DOT, which cannot draw those, selection.
    pub phase: Option<Milestone>,
    /// The name of the pattern set for the recorded command, unless it is the bundled one.
    pub patterns: Option<String>,
    /// The file for the title and the recorded command, if it is not the document's own.
    pub file: Option<String>,
    /// SVG and DOT draw only the blocks with this label.
    pub block: Option<String>,
    /// SVG and DOT draw only what lies near this value, such as `%sum`, or node, such as `t7`.
    pub focus: Option<String>,
    /// Flags for the recorded command that say how a source became IR.
    pub flags: Vec<String>,
    /// HTML shows it, and text, Markdown and pictures quote it.
    pub source: Option<ListedSource>,
    /// For HTML.
    pub highlight: Option<Highlight>,
}

impl ExportOptions {
    fn shown_phase(&self) -> Milestone {
        let usual = if self.format == Format::Dot { Milestone::Selected } else { Milestone::Legal };
        self.phase.unwrap_or(usual)
    }

    fn shows_block(&self, label: &str) -> bool {
        let bare = |label: &str| label.trim_start_matches('%').trim_matches('"').to_owned();
        self.block.as_deref().is_none_or(|wanted| bare(wanted) == bare(label))
    }
}

/// What every format is made from.
struct Export<'a> {
    compilation: &'a Arc<Compilation>,
    options: &'a ExportOptions,
    listing: super::annotation::AnnotatedListing<'a>,
    /// By IR line.
    notes: BTreeMap<usize, Vec<&'a str>>,
    source_lines: Vec<&'a str>,
    command: String,
}

impl Compilation {
    /// It needs a compilation from [`super::Job::compile`].
    pub fn export(self: &Arc<Self>, options: &ExportOptions) -> String {
        let export = Export::new(self, options);
        match options.format {
            Format::Text => export.text(),
            Format::Markdown => export.markdown(),
            Format::Html => export.html(),
            Format::Json => export.json(),
            Format::Svg => export.figure().svg(),
            Format::Dot => export.dot(),
        }
    }

    /// What [`Format::Svg`] shows, for a painter of the caller's own.
    pub fn figure(self: &Arc<Self>, options: &ExportOptions) -> Figure {
        Export::new(self, options).figure()
    }

    /// Says so if the options' block or focus is in no function.
    pub fn check_part(&self, options: &ExportOptions) -> Result<(), String> {
        let labels = || {
            let blocks = self.traces.iter().flat_map(|it| it.blocks.iter().map(move |b| (it, b)));
            blocks.map(|(trace, block)| &*trace.function[block.ir_block].name)
        };
        if let Some(wanted) = &options.block
            && !labels().any(|label| options.shows_block(label))
        {
            return Err(unknown("block", wanted.trim_start_matches('%'), labels()));
        }
        if let Some(value) = &options.focus
            && (0..self.traces.len()).all(|index| self.nodes_of_value(index, value).is_empty())
        {
            return Err(self.missing_value(value));
        }
        Ok(())
    }
}

impl<'a> Export<'a> {
    fn new(compilation: &'a Arc<Compilation>, options: &'a ExportOptions) -> Self {
        let mut notes = BTreeMap::<usize, Vec<&str>>::new();
        for note in &options.notes {
            notes.entry(note.line).or_default().push(&note.text);
        }
        let listing = compilation.annotated(&options.notes);
        let source_lines = options.source.iter().flat_map(|source| source.text.lines()).collect();
        let command = command(&compilation.job, options);
        Export { compilation, options, listing, notes, source_lines, command }
    }

    fn title(&self) -> String {
        let job = &self.compilation.job;
        let source = self.options.source.as_ref().map(|source| file_name(&source.file));
        let name = file_name(job.document.path());
        // IR that was made from a source on the spot has that file's name and `.ll`.
        let name =
            source.filter(|&source| name.strip_suffix(".ll") == Some(source)).unwrap_or(name);
        let saved_as = self.options.file.as_deref().map(file_name).filter(|&file| file != name);
        let saved_as = saved_as.map(|file| format!(" ({file})")).unwrap_or_default();
        visible(&format!("{name} on {}{saved_as}", job.cpu()))
    }

    /// The line of the source that an IR line of `function` comes from, as `k.cu:7: sum += x;`.
    fn source_quote(&self, function: &str, ir_line: usize) -> Option<String> {
        let debug = self.compilation.job.document.debug_info();
        let file = file_name(&self.options.source.as_ref()?.file);
        if file_name(&debug.origin(function)?.file) != file {
            return None;
        }
        let line = debug.source_line(ir_line)?;
        let text = self.source_lines.get(line.checked_sub(1)?)?.trim();
        Some(format!("{file}:{line}: {}", cut(text, MAX_QUOTE)))
    }

    fn notes_on(&self, line: usize) -> impl Iterator<Item = &'a str> {
        self.notes.get(&line).into_iter().flatten().copied()
    }

    /// Failures, and the notes that found no instruction, so that an export never hides either.
    fn remarks(&self) -> Vec<String> {
        self.remarks_with(&self.listing.loose_notes).iter().map(|remark| visible(remark)).collect()
    }

    /// A note keeps its line breaks.
    fn remarks_with<'n>(&self, notes: impl IntoIterator<Item = &'n UserNote>) -> Vec<String> {
        let document = &self.compilation.job.document;
        let errors = self.compilation.diagnostics().into_iter().filter(|found| found.is_error());
        let errors = errors.map(|error| match error.span {
            Some(span) => format!("Error on line {}: {}", document.line_of(span), error.message),
            None => format!("Error: {}", error.message),
        });
        let notes = notes.into_iter().map(|it| format!("Note on line {}: {}", it.line, it.text));
        errors.chain(notes).collect()
    }
}

/// What is handed out to readers does not tell where its author keeps files.
fn command(job: &Job, options: &ExportOptions) -> String {
    let is_handed_out = matches!(options.format, Format::Html | Format::Svg | Format::Markdown);
    let named = |path: &str| match is_handed_out && Path::new(path).has_root() {
        true => file_name(path).to_owned(),
        false => path.to_owned(),
    };
    let file = match named(options.file.as_deref().unwrap_or(job.document.path())) {
        path if path == "<stdin>" => "-".to_owned(),
        path if path.starts_with('-') => format!("./{path}"),
        path => path,
    };
    let is_saved = file.ends_with(".ron");
    let mut words = vec!["isel-explorer".into(), "export".into(), file];
    words.push(format!("--format={}", options.format.name()));
    words.extend(job.flags().arguments());
    words.extend(options.patterns.iter().map(|set| format!("--patterns={}", named(set))));
    words.extend(job.disabled.iter().map(|rule| format!("--disable={rule}")));
    // A saved exploration holds these itself.
    words.extend(options.flags.iter().filter(|_| !is_saved).cloned());
    words.extend(job.function().map(|name| format!("--function={name}")));
    words.extend(options.phase.map(|phase| format!("--phase={}", phase.name())));
    words.extend(options.block.iter().map(|label| format!("--block={label}")));
    words.extend(options.focus.iter().map(|value| format!("--focus={value}")));
    words.extend(options.notes.iter().map(|note| format!("--note={}:{}", note.line, note.text)));
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

/// An IR instruction without attachments such as `, !dbg !7`, whose numbers tell a reader nothing.
fn without_metadata(mut text: &str) -> &str {
    let is_number = |tail: &str| tail.parse::<u32>().is_ok();
    while let Some((rest, attachment)) = text.rsplit_once(", !")
        && attachment.split_once(" !").is_some_and(|(_, node)| is_number(node))
    {
        text = rest;
    }
    text
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Of a pattern file: a path that starts at the root keeps only its last folder.
pub(crate) fn short_path(path: &str) -> &str {
    let start = path.rmatch_indices('/').nth(1).filter(|_| Path::new(path).has_root());
    start.map_or(path, |(slash, _)| &path[slash + 1..])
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
