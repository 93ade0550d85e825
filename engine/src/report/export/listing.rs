//! The listing as commented assembly, Markdown and JSON.

use std::fmt::Write;

use serde_json::json;

use super::picture::pattern_title;
use super::{Export, visible, without_metadata};
use crate::patterns::Family;
use crate::report::annotation::Annotation;

const JSON_VERSION: u32 = 1;
const COMMENT_COLUMN: usize = 52;
const TAB_WIDTH: usize = 8;

impl Export<'_> {
    /// The instruction's line of the source, unless that was the `last` one quoted.
    fn new_source(&self, annotation: &Annotation, last: &mut Option<String>) -> Option<String> {
        let mut lines = annotation.ir.iter().rev();
        let quote = lines.find_map(|ir| self.source_quote(&annotation.function, ir.line))?;
        (last.replace(quote.clone()).as_ref() != Some(&quote)).then_some(quote)
    }

    pub(super) fn text(&self) -> String {
        let marker = if self.compilation.job.family() == Family::Nvptx { "//" } else { ";" };
        let mut text = String::new();
        for remark in std::iter::once(&self.command).chain(&self.remarks()) {
            _ = writeln!(text, "{marker} {}", ascii(remark));
        }
        let (mut previous_ir, mut previous_source) = (None, None);
        for line in &self.listing.lines {
            let Some(annotation) = &line.annotation else {
                _ = writeln!(text, "{}", line.text);
                continue;
            };
            let is_new = previous_ir.replace(&annotation.ir) != Some(&annotation.ir);
            let ir = annotation.ir.iter().filter(|_| is_new);
            let ir = ir.map(|ir| format!("line {}: {}", ir.line, without_metadata(&ir.text)));
            let source = self.new_source(annotation, &mut previous_source);
            let notes = annotation.notes.iter().flat_map(|note| note.lines());
            let notes = notes.map(|line| format!("note: {line}"));
            for comment in source.into_iter().chain(ir).chain(notes) {
                _ = writeln!(text, "\t{marker} {}", ascii(&comment));
            }
            let width = line.text.chars().fold(0, |at, c| {
                if c == '\t' { (at + 1usize).next_multiple_of(TAB_WIDTH) } else { at + 1 }
            });
            let gap = " ".repeat(COMMENT_COLUMN.saturating_sub(width).max(1));
            let comment = ascii(&format!("{}  {}", annotation.maker(), annotation.classes()));
            _ = writeln!(text, "{}{gap}{marker} {}", line.text, comment.trim_end());
        }
        text
    }

    pub(super) fn markdown(&self) -> String {
        let mut text = format!("# {}\n\n    {}\n", prose(&self.title()), self.command);
        for remark in self.remarks() {
            _ = write!(text, "\n{}\n", prose(&remark));
        }
        let has_notes = self.options.notes.len() > self.listing.loose_notes.len();
        let (notes_head, notes_rule) = if has_notes { (" Notes |", "---|") } else { ("", "") };
        let (mut function, mut previous_source) = (None, None);
        // A label gets its row only once an instruction of its function follows.
        let mut labels = Vec::new();
        for line in &self.listing.lines {
            let Some(annotation) = &line.annotation else {
                if function.is_some() && line.in_function && line.text.trim_end().ends_with(':') {
                    labels.push(code(line.text));
                }
                function = function.filter(|_| line.in_function);
                continue;
            };
            if function.replace(&annotation.function) != Some(&annotation.function) {
                labels.clear();
                _ = write!(text, "\n## {}\n\n", code(&format!("@{}", annotation.function)));
                _ = writeln!(
                    text,
                    "| Instruction | IR | Pattern | Classes |{notes_head}\n|---|---|---|---|{notes_rule}"
                );
            }
            for label in labels.drain(..) {
                _ = writeln!(text, "| {label} | | | |");
            }
            if let Some(source) = self.new_source(annotation, &mut previous_source) {
                _ = writeln!(text, "| | **{}** | | |", code(&source));
            }
            _ = writeln!(
                text,
                "| {} |",
                markdown_cells(line.text, annotation, has_notes).join(" | ")
            );
        }
        text
    }

    pub(super) fn json(&self) -> String {
        let job = &self.compilation.job;
        let document = json!({
            "version": JSON_VERSION,
            "command": self.command,
            "file": job.document.path(),
            "triple": job.triple(),
            "cpu": job.cpu(),
            "features": job.features(),
            "remarks": self.remarks(),
            "lines": self.listing.lines,
        });
        format!("{document:#}\n")
    }
}

fn markdown_cells(line: &str, annotation: &Annotation, has_notes: bool) -> Vec<String> {
    let ir: Vec<_> = annotation
        .ir
        .iter()
        .map(|ir| format!("{}: {}", ir.line, code(without_metadata(&ir.text))))
        .collect();
    let maker = annotation.pattern.as_ref().map_or_else(|| annotation.maker(), pattern_title);
    let mut cells = vec![code(line), ir.join("<br>"), code(&maker), code(&annotation.classes())];
    if has_notes {
        let lines = annotation.notes.iter().flat_map(|note| note.lines());
        cells.push(lines.map(prose).collect::<Vec<_>>().join("<br>"));
    }
    cells
}

/// ptxas refuses other characters even in a comment.
fn ascii(text: &str) -> String {
    let escape =
        |c: char| if c.is_ascii() { c.to_string() } else { c.escape_unicode().to_string() };
    visible(text).chars().map(escape).collect()
}

/// For text that never starts a line, so that only inline markup needs escaping.
fn prose(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>|&#~$".contains(c).then_some('\\').into_iter().chain([c]);
    visible(text).chars().flat_map(escape).collect()
}

/// A code span for a table cell. Its fence is longer than any run of backticks inside.
fn code(text: &str) -> String {
    let text = visible(text).split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    match text.split(|c| c != '`').map(str::len).max() {
        _ if text.is_empty() => text,
        None | Some(0) => format!("`{text}`"),
        Some(longest) => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}
