//! The assembly, with what is known about each of its lines.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Compilation, Job, PatternSummary};
use crate::codegen::machine::{MachineFunction, MachineInst, MachineInstId, Operand};
use crate::codegen::{Compiled, FunctionTrace};
use crate::dag::{Cause, MachineBlockId, NodeId, Register};
use crate::ir;
use crate::source::Span;

/// A `switch` of n cases stands behind n instructions, so its text is cut after so many characters.
pub(super) const MAX_QUOTE: usize = 240;
/// A listing quotes a long instruction whole this often, and cuts it from then on.
const WHOLE_QUOTES: usize = 8;

/// One instruction of the IR.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct IrLine {
    pub line: usize,
    pub text: String,
    #[serde(skip)]
    pub span: Span,
}

impl fmt::Display for IrLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.text)
    }
}

/// The user's own remark on a line of the IR.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UserNote {
    /// From 1.
    pub line: usize,
    pub text: String,
}

impl UserNote {
    pub fn new(line: usize, text: impl Into<String>) -> Self {
        Self { line, text: text.into() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Annotation {
    pub function: String,
    #[serde(skip)]
    pub function_index: usize,
    #[serde(skip)]
    pub node: Option<(MachineBlockId, NodeId)>,
    #[serde(skip)]
    pub instruction: Option<MachineInstId>,
    pub ir: Vec<IrLine>,
    pub pattern: Option<PatternSummary>,
    /// The Rust rule or machine pass that made the instruction, where no pattern did.
    pub rule: Option<&'static str>,
    pub defines: Vec<&'static str>,
    pub reads: Vec<&'static str>,
    /// The machine passes that changed it.
    pub passes: Vec<&'static str>,
    pub notes: Vec<String>,
}

impl Annotation {
    /// `B32 <- B32, B32`
    pub fn classes(&self) -> String {
        match (self.defines.join(", "), self.reads.join(", ")) {
            (defines, reads) if reads.is_empty() => defines,
            (defines, reads) => format!("{defines} <- {reads}").trim_start().to_owned(),
        }
    }

    /// The pattern with its place, or the rule.
    pub fn maker(&self) -> String {
        let pattern = self.pattern.as_ref().map(PatternSummary::to_string);
        pattern.or(self.rule.map(|rule| format!("rule {rule}"))).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct AnnotatedLine<'a> {
    pub text: &'a str,
    #[serde(skip)]
    pub in_function: bool,
    /// On the first line of each instruction.
    #[serde(flatten)]
    pub annotation: Option<Annotation>,
}

pub(super) struct AnnotatedListing<'a> {
    pub lines: Vec<AnnotatedLine<'a>>,
    /// Notes on lines that gave no instruction.
    pub loose_notes: Vec<UserNote>,
}

/// The text on one line, cut after `most` characters.
pub(super) fn cut(text: &str, most: usize) -> String {
    let end = text.char_indices().nth(most).map_or(text.len(), |(end, _)| end);
    let quoted = text[..end].lines().map(str::trim).collect::<Vec<_>>().join(" ");
    if end < text.len() { quoted + "…" } else { quoted }
}

impl Job {
    pub(super) fn ir_line(&self, span: Span) -> IrLine {
        let mut text = self.quote(span, MAX_QUOTE);
        // Its number says nothing to a reader.
        if let Some((before, after)) = text.split_once(", !dbg !") {
            text = format!("{before}{}", after.trim_start_matches(|it: char| it.is_ascii_digit()));
        }
        IrLine { line: self.document.line_of(span), text, span }
    }

    fn quote(&self, span: Span, most: usize) -> String {
        cut(self.document.source_map().text(span), most)
    }
}

impl Compilation {
    pub(super) fn ir_lines(&self, trace: &FunctionTrace, insts: &[ir::InstId]) -> Vec<IrLine> {
        let mut spans: Vec<Span> = insts.iter().map(|&id| trace.function[id].span).collect();
        spans.sort();
        spans.dedup();
        spans.into_iter().map(|span| self.job.ir_line(span)).collect()
    }

    /// Each note goes to the first instruction that comes from its line.
    pub(super) fn annotated(&self, notes: &[UserNote]) -> AnnotatedListing<'_> {
        let plain = |text| AnnotatedLine { text, in_function: false, annotation: None };
        let mut lines: Vec<AnnotatedLine> = self.assembly().lines().map(plain).collect();
        let mut from = 0;
        for (function, trace) in self.traces.iter().enumerate() {
            let Ok(compiled) = &trace.outcome else { continue };
            let own = &compiled.listing.lines;
            let starts_at = |&start: &usize| {
                let rest = &lines[start..];
                rest.len() >= own.len()
                    && own.iter().zip(rest).all(|(own, line)| own.text == line.text)
            };
            // A target prints each listing whole, and mostly in the order of the file.
            let Some(start) = (from..lines.len()).chain(0..from).find(starts_at) else { continue };
            from = start + own.len();
            for (line, annotation) in
                lines[start..].iter_mut().zip(self.annotate(function, compiled))
            {
                (line.in_function, line.annotation) = (true, annotation);
            }
        }
        let mut waiting = FxHashMap::<usize, Vec<String>>::default();
        for note in notes {
            waiting.entry(note.line).or_default().push(note.text.clone());
        }
        let mut mentions = FxHashMap::<Span, usize>::default();
        for annotation in lines.iter_mut().filter_map(|line| line.annotation.as_mut()) {
            for ir in &mut annotation.ir {
                annotation.notes.extend(waiting.remove(&ir.line).unwrap_or_default());
                let count = mentions.entry(ir.span).or_default();
                *count += 1;
                if *count <= WHOLE_QUOTES {
                    ir.text = self.job.quote(ir.span, usize::MAX);
                }
            }
        }
        let loose_notes =
            notes.iter().filter(|it| waiting.contains_key(&it.line)).cloned().collect();
        AnnotatedListing { lines, loose_notes }
    }

    /// One entry for each line of the function's listing.
    fn annotate(&self, function: usize, compiled: &Compiled) -> Vec<Option<Annotation>> {
        let trace = &self.traces[function];
        let passes = trace.passes_by_instruction();
        // Allocation replaces virtual registers, so classes come from the last stage that had them.
        let mut virtual_form = vec![None; passes.len()];
        let mut is_scheduled = vec![false; passes.len()];
        for (number, stage) in trace.stages.iter().enumerate() {
            for (inst, id) in stage.instructions().filter_map(|inst| Some((inst, inst.id?.index())))
            {
                is_scheduled[id] |= number == 0;
                if virtual_form[id].is_none()
                    || inst.operands.iter().any(|operand| operand.vreg().is_some())
                {
                    virtual_form[id] = Some((inst, &*stage.outline));
                }
            }
        }
        let annotations = compiled.listing.lines.iter().map(|line| {
            let id = line.inst?.index();
            let (inst, code) = virtual_form.get_mut(id)?.take()?;
            let mut annotation = self.annotation(function, inst, code);
            annotation.passes = passes[id].iter().map(|pass| pass.name).collect();
            if !is_scheduled[id] && !annotation.passes.is_empty() {
                (annotation.pattern, annotation.rule) = (None, Some(annotation.passes.remove(0)));
            }
            Some(annotation)
        });
        annotations.collect()
    }

    fn annotation(
        &self,
        function: usize,
        inst: &MachineInst,
        code: &MachineFunction,
    ) -> Annotation {
        let (set, trace) = (&*self.job.set, &self.traces[function]);
        let origin =
            inst.origin.node.and_then(|(block, node)| Some((&trace.block(block)?.journal, node)));
        let cause = origin.map(|(journal, node)| journal.steps()[journal.born(node)].cause);
        let mut insts: Vec<_> =
            origin.map(|(journal, node)| journal.origins(node).to_vec()).unwrap_or_default();
        insts.extend(inst.origin.ir);
        let class = |operand: &Operand| match operand.register()? {
            Register::Virtual(vreg) => Some(set[code[vreg].class].name.as_str()),
            Register::Named(register) => Some(set[register].name.as_str()),
            Register::Numbered { .. } => None,
        };
        Annotation {
            function: trace.function.name.to_string(),
            function_index: function,
            node: inst.origin.node,
            instruction: inst.id,
            ir: self.ir_lines(trace, &insts),
            pattern: match cause {
                Some(Cause::Pattern(id)) => Some(PatternSummary::new(set, id)),
                _ => None,
            },
            rule: match cause {
                Some(Cause::Pattern(_)) => None,
                Some(Cause::Rule(rule)) => Some(rule.name),
                None => trace.stages.first().map(|stage| stage.pass.name),
            },
            defines: inst.defs().iter().filter_map(class).collect(),
            reads: inst.inputs().iter().filter_map(class).collect(),
            passes: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Each instruction with its IR, its pattern and its register classes.
    pub fn explanation(&self) -> String {
        let mut text = String::new();
        let mut function = None;
        let listing = self.annotated(&[]);
        for (line, annotation) in
            listing.lines.iter().filter_map(|line| Some((line.text, line.annotation.as_ref()?)))
        {
            if function.replace(&annotation.function) != Some(&annotation.function) {
                text +=
                    &format!("@{} on {}\n\n", annotation.function.escape_debug(), self.job.cpu());
            }
            text += &format!("{}\n", line.split_whitespace().collect::<Vec<_>>().join(" "));
            let mut row = |title: &str, value: &str| {
                if !value.is_empty() {
                    text += &format!("  {title:9}{value}\n");
                }
            };
            annotation.ir.iter().for_each(|ir| row("from", &ir.to_string()));
            if let Some(pattern) = &annotation.pattern {
                let outermost =
                    pattern.instantiations.last().map(|(_, place, _)| format!(", made at {place}"));
                row("pattern", &format!("{pattern}{}", outermost.unwrap_or_default()));
                row("", &pattern.source);
            }
            row("rule", annotation.rule.unwrap_or_default());
            row("classes", &annotation.classes());
            row("passes", &annotation.passes.join(", "));
            text.push('\n');
        }
        text
    }
}
