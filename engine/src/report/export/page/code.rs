//! The rows of the source, the IR and the output.

use std::collections::BTreeMap;
use std::ops::Range;

use maud::{Markup, html};
use rustc_hash::FxHashMap;

use super::{Page, numbers, prose};
use crate::report::annotation::Annotation;
use crate::report::export::picture::{block_key, node_key};
use crate::report::export::{Export, ListedSource, Syntax, file_name};
use crate::report::scene::Ink;
use crate::report::view::{MachineInstId, NodeRef, OutputLine, RegisterView};

impl Export<'_> {
    pub(super) fn coloured(&self, syntax: Syntax, line: &str) -> Markup {
        let Some(highlight) = self.options.highlight else { return html!((line)) };
        let pieces = highlight(syntax, line).into_iter();
        html! {
            @for (piece, ink) in pieces {
                @if matches!(ink, Ink::Text | Ink::Variable) { (piece) } @else { span class=(ink.name()) { (piece) } }
            }
        }
    }
}

/// What the views know of each instruction, by its function's index and its own id.
#[derive(Default)]
struct Facts<'a> {
    lines: FxHashMap<(usize, MachineInstId), &'a OutputLine>,
    /// The first that it writes.
    registers: FxHashMap<(usize, MachineInstId), &'a RegisterView>,
}

impl Page<'_> {
    /// Of the IR: the whole file, or only the function that the job is narrowed to.
    pub(super) fn shown_lines(&self) -> Range<usize> {
        let job = &self.export.compilation.job;
        match job.function().and(self.subjects.first()) {
            Some(subject) => *subject.view.lines.start()..subject.view.lines.end() + 1,
            None => 1..job.document.text().lines().count() + 1,
        }
    }

    pub(super) fn source_rows(&self, source: &ListedSource) -> Markup {
        let mut ir_lines = BTreeMap::<usize, Vec<usize>>::new();
        for view in self.subjects.iter().map(|subject| subject.view) {
            let debug = view.debug_info();
            if debug
                .origin(&view.name)
                .is_none_or(|it| file_name(&it.file) != file_name(&source.file))
            {
                continue;
            }
            for line in view.lines.clone() {
                for place in debug.places(line) {
                    ir_lines.entry(place.line).or_default().push(line);
                }
            }
        }
        let debug = self.export.compilation.job.document.debug_info();
        let mut notes = BTreeMap::<usize, Vec<&str>>::new();
        for note in &self.export.options.notes {
            if let Some(line) = debug.source_line(note.line) {
                notes.entry(line).or_default().push(&note.text);
            }
        }
        html! {
            @for (number, text) in (1..).zip(source.text.lines()) {
                @let lines = ir_lines.remove(&number).and_then(numbers);
                tr id={ "S" (number) } class=[lines.as_ref().map(|_| Ink::of_line(Some(number)).name())] data-lines=[lines] {
                    td.number { (number) }
                    td { (self.export.coloured(Syntax::Source, text)) }
                }
                @for text in notes.remove(&number).unwrap_or_default() { (note_row(text)) }
                "\n"
            }
        }
    }

    pub(super) fn ir_rows(&self) -> Markup {
        let (stripes, blocks, shown) = (self.stripes(), self.block_lines(), self.shown_lines());
        let text = self.export.compilation.job.document.text();
        let is_folded = |&(number, text): &(usize, &str)| {
            is_debug_information(text) && self.export.notes_on(number).next().is_none()
        };
        let lines = (1..).zip(text.lines()).filter(|(number, _)| shown.contains(number));
        let (folded, lines): (Vec<_>, Vec<_>) = lines.partition(is_folded);
        html! {
            @for (number, text) in lines {
                tr id={ "L" (number) } class=[stripes.get(&number).map(|ink| ink.name())]
                    data-lines=(number) data-block=[blocks.get(&number)] {
                    td.number { (number) }
                    td { (self.export.coloured(Syntax::Ir, text)) }
                }
                @for text in self.export.notes_on(number) { (note_row(text)) }
                "\n"
            }
            @if !folded.is_empty() {
                tr { td {} td { span.comment { "; Lines of debug information left out: " (folded.len()) } } }
            }
        }
    }

    /// A line that is folded into another's tile or instruction has that one's colour.
    fn stripes(&self) -> FxHashMap<usize, Ink> {
        let mut stripes = FxHashMap::default();
        let views = self.subjects.iter().map(|subject| subject.view);
        for (view, matched) in views.flat_map(|view| view.matches.iter().map(move |it| (view, it)))
        {
            let ink = Ink::of_line(view.colour_line(matched.ir_line));
            for &line in &matched.folded_lines {
                stripes.entry(line).or_insert(ink);
            }
            stripes.extend(matched.ir_line.map(|line| (line, ink)));
        }
        for view in self.subjects.iter().map(|subject| subject.view) {
            for printed in &view.output {
                let ink = Ink::of_line(view.colour_line(printed.ir_line));
                printed.ir_lines.iter().for_each(|&line| _ = stripes.entry(line).or_insert(ink));
            }
        }
        stripes
    }

    /// The lines that start a function or a block, each with the block's key.
    fn block_lines(&self) -> FxHashMap<usize, String> {
        let document = &self.export.compilation.job.document;
        let mut lines = FxHashMap::default();
        for subject in &self.subjects {
            let (view, trace) = (subject.view, subject.trace());
            for (index, block) in trace.blocks.iter().enumerate() {
                let label = document.line_of(trace.function[block.ir_block].span);
                for line in (index == 0).then_some(*view.lines.start()).into_iter().chain([label]) {
                    lines.entry(line).or_insert_with(|| block_key(view.index, block.block));
                }
            }
        }
        lines
    }

    pub(super) fn output_rows(&mut self) -> Markup {
        let mut facts = Facts::default();
        for view in self.subjects.iter().map(|subject| subject.view) {
            let (defined, printed) = (view.registers.iter().rev(), view.output.iter());
            facts.registers.extend(defined.map(|it| ((view.index, it.definition), it)));
            facts.lines.extend(printed.filter_map(|it| Some(((view.index, it.instruction?), it))));
        }
        let export = self.export;
        html! {
            @for (number, line) in (1..).zip(&export.listing.lines) {
                @match &line.annotation {
                    Some(annotation) => (self.instruction_rows(number, line.text, annotation, &facts)),
                    None => tr { td colspan="2" { (export.coloured(Syntax::Assembly, line.text)) " " } },
                }
                "\n"
            }
        }
    }

    fn instruction_rows(
        &mut self,
        number: usize,
        text: &str,
        annotation: &Annotation,
        facts: &Facts,
    ) -> Markup {
        let function = annotation.function_index;
        let subject = &self.subjects[function];
        let node = annotation.node.map(|(block, node)| NodeRef::new(block, node));
        let matched = node.and_then(|node| subject.match_index(node));
        let mut cards: Vec<_> = annotation
            .rule
            .and_then(|name| self.cards.of_pass(subject, name))
            .into_iter()
            .collect();
        cards.extend(node.into_iter().flat_map(|node| self.cards.of_node(subject, node)));
        cards.extend(annotation.passes.iter().filter_map(|name| self.cards.of_pass(subject, name)));
        let key = annotation.instruction.map(|id| (function, id));
        let register = key.and_then(|key| facts.registers.get(&key));
        let printed = key.and_then(|key| facts.lines.get(&key));
        let own_line = printed.and_then(|line| line.ir_line);
        let lines = own_line.iter().chain(printed.into_iter().flat_map(|line| &line.ir_lines));
        let maker = annotation.pattern.as_ref().map(|pattern| &*pattern.name).or(annotation.rule);
        html! {
            tr id={ "A" (number) } class=(Ink::of_line(subject.view.colour_line(own_line)).name())
                data-lines=(numbers(lines.copied()).unwrap_or_default())
                data-node=[node.map(|node| node_key(function, node))]
                data-match=[matched.map(|index| format!("f{function}m{index}"))]
                data-why=[numbers(cards)] data-fact=[register_fact(annotation, register.copied())] {
                td { (self.export.coloured(Syntax::Assembly, text)) }
                td.aside data-line=[own_line] { (maker.unwrap_or_default()) }
            }
            @for text in &annotation.notes { tr.note { td colspan="2" { p { (prose(text)) } } } }
        }
    }
}

fn note_row(text: &str) -> Markup {
    html!(tr.note { td {} td { p { (prose(text)) } } })
}

fn register_fact(annotation: &Annotation, register: Option<&RegisterView>) -> Option<String> {
    let classes = Some(annotation.classes()).filter(|classes| !classes.is_empty())?;
    let reason = register.map(|register| format!(": {}", register.why)).unwrap_or_default();
    Some(format!("Registers {}{reason}.", classes.replace("<-", "←")))
}

/// A debug record, metadata that only those use, or a line that tells where the source is kept.
fn is_debug_information(line: &str) -> bool {
    let line = line.trim_start();
    let defined = line.split_once(" = ").filter(|(name, _)| name.starts_with('!'));
    let is_metadata =
        defined.is_some_and(|(_, it)| it.trim_start_matches("distinct ").starts_with("!DI"));
    let starts = ["#dbg_", "source_filename", "; ModuleID"];
    is_metadata
        || starts.iter().any(|start| line.starts_with(start))
        || line.contains("call void @llvm.dbg.")
}
