//! One file of IR, parsed.

use std::sync::{Arc, OnceLock};

use super::TargetFlags;
use super::view::DebugInfo;
use crate::codegen::guard::Text;
use crate::ir;
use crate::source::{Diagnostic, FileId, SourceMap, Span, Splice};

/// What people open by mistake: the starts of lines that give it away, and what to tell them.
const OTHER_LANGUAGES: [(&[&str], &str); 3] = [
    (
        &[".version ", ".address_size ", ".visible .entry", ".visible .func"],
        "this is PTX, not LLVM IR",
    ),
    (&[".amdgcn_target", "s_endpgm", "s_setpc_b64"], "this is AMD GPU assembly, not LLVM IR"),
    (
        &[
            "#include",
            "#define",
            "__global__",
            "__device__",
            "__kernel",
            "extern \"C\"",
            "int ",
            "kernel void ",
        ],
        "this is C or C++ source, not LLVM IR; in a file named .cu, .hip or .cl, or through \
         `clang -S -emit-llvm`, it becomes IR",
    ),
];

/// Cloning shares the text and the parsed module.
#[derive(Clone, Debug)]
pub struct Document {
    sources: Arc<SourceMap>,
    file: FileId,
    module: Arc<ir::Module>,
    /// The module before a job's options were written into it.
    as_written: Arc<ir::Module>,
    diagnostics: Arc<[Diagnostic]>,
    debug_info: Arc<OnceLock<DebugInfo>>,
    /// The program that the IR was made from; empty if it is not at hand.
    source: Arc<str>,
}

impl Document {
    /// Broken text gives a document with diagnostics, whose sound functions still compile.
    pub fn parse(path: &str, text: &str) -> Document {
        let mut sources = SourceMap::default();
        let file = sources.add(path, text);
        let parsed = ir::parse(&sources, file);
        Self::of(sources, file, parsed)
    }

    /// What [`Document::parse`] gives for `text`. An edit within one function takes far less time.
    pub fn edited(&self, text: &str) -> Document {
        if text == self.text() {
            return Document { module: self.as_written.clone(), ..self.clone() };
        }
        let mut sources = SourceMap::default();
        let file = sources.add(self.path(), text);
        let text = sources.file(file).text();
        let splice = Splice::between(file, self.text(), text);
        let revised = ir::parse_edit(&self.as_written, &self.diagnostics, text, splice);
        let parsed = revised.unwrap_or_else(|| ir::parse(&sources, file));
        Self::of(sources, file, parsed)
    }

    fn of(sources: SourceMap, file: FileId, parsed: ir::Parsed) -> Document {
        let ir::Parsed { module, mut diagnostics } = parsed;
        if diagnostics.iter().any(Diagnostic::is_error)
            && module.functions.is_empty()
            && let Some(mistake) = other_language(&sources, file)
        {
            diagnostics = vec![mistake];
        }
        let module = Arc::new(module);
        Document {
            sources: sources.into(),
            file,
            as_written: module.clone(),
            module,
            diagnostics: diagnostics.into(),
            debug_info: Arc::default(),
            source: Arc::default(),
        }
    }

    /// The text that the IR was made from helps to place instructions that have lost their `!dbg`.
    pub fn with_source(self, source: &str) -> Document {
        if *self.source == *source {
            return self;
        }
        Document { source: source.into(), debug_info: Arc::default(), ..self }
    }

    pub fn path(&self) -> &str {
        self.sources.file(self.file).path()
    }

    /// Without a byte-order mark or CRLF. Spans count in this text.
    pub fn text(&self) -> &str {
        self.sources.file(self.file).text()
    }

    pub fn source_map(&self) -> &SourceMap {
        &self.sources
    }

    /// What parsing and verifying found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The links from its lines to the source that it was compiled from.
    pub fn debug_info(&self) -> &DebugInfo {
        self.debug_info.get_or_init(|| DebugInfo::read(&self.module, &self.sources, &self.source))
    }

    /// The functions with a body, without `@`, in the order of the file.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.module.definitions().map(|function| &*function.name)
    }

    /// What each `; RUN: llc` line asks for.
    pub fn run_lines(&self) -> Vec<TargetFlags> {
        let text = self.text();
        let mut lines = text.match_indices("RUN:").filter_map(|(at, marker)| {
            let earlier = text[..at].trim_end_matches([';', ' ', '\t']);
            let starts_line = earlier.is_empty() || earlier.ends_with('\n');
            let starts_comment = starts_line && text[earlier.len()..at].contains(';');
            starts_comment.then(|| text[at + marker.len()..].lines().next().unwrap_or_default())
        });
        let mut found = Vec::new();
        while let Some(first) = lines.next() {
            let mut command = first.trim_end().to_owned();
            while command.ends_with('\\') {
                command.pop();
                command += lines.next().unwrap_or_default().trim_end();
            }
            found.extend(TargetFlags::from_llc_command(&command));
        }
        found
    }

    /// What guards take their line numbers from.
    pub(super) fn subject(&self) -> Text {
        Text { file: self.sources.file(self.file).clone(), module: self.module.clone() }
    }

    /// The edit that turns the text of `earlier` into this one.
    pub(super) fn splice_since(&self, earlier: &Document) -> Splice {
        Splice::between(self.file, earlier.text(), self.text())
    }

    pub(crate) fn module(&self) -> &ir::Module {
        &self.module
    }

    /// As in llc, the chosen triple decides the layout, whatever the file states.
    pub(super) fn prepare_for(&mut self, triple: &str, options: &[String]) {
        self.module = self.as_written.clone();
        if !options.is_empty() {
            Arc::make_mut(&mut self.module).apply_options(options, triple);
        }
        let layout = ir::DataLayout::for_triple(triple);
        if let Some(layout) = layout.filter(|layout| *layout != self.module.layout) {
            Arc::make_mut(&mut self.module).layout = layout;
        }
    }

    /// The number of the line where `span` starts.
    pub(super) fn line_of(&self, span: Span) -> usize {
        self.sources.file(self.file).line_of(span.start as usize)
    }
}

fn other_language(sources: &SourceMap, file: FileId) -> Option<Diagnostic> {
    let text = sources.file(file).text();
    OTHER_LANGUAGES.iter().find_map(|(starts, message)| {
        let gives_away =
            |line: &str| starts.iter().any(|start| line.trim_start().starts_with(start));
        let line = sources.file(file).line_range(text.lines().position(gives_away)? + 1);
        Some(Diagnostic::error(Span::new(file, line), *message))
    })
}
