//! The assembly, and the machine IR after each pass, with what is known of each line.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::node::respell_registers;
use super::{FunctionView, MachineInstId, NodeRef, VReg};
use crate::codegen::machine::{Operand, print_machine_ir};
use crate::codegen::{FunctionTrace, Listing};
use crate::dag::{InstructionId, Rule};
use crate::patterns::Instruction;
use crate::source::Cancel;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassView {
    pub name: &'static str,
    pub why: &'static str,
    pub changed_something: bool,
}

impl PassView {
    pub(super) fn new(rule: Rule, changed_something: bool) -> Self {
        Self { name: rule.name, why: rule.why, changed_something }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputLine {
    pub text: String,
    /// `None` for a label, a directive or a comment.
    pub instruction: Option<MachineInstId>,
    /// The selected node that it comes from.
    pub node: Option<NodeRef>,
    /// The line of the IR that it was made for.
    pub ir_line: Option<usize>,
    /// All lines of the IR that it does work for. That of `define` stands for the parameters and
    /// the frame.
    pub ir_lines: BTreeSet<usize>,
    /// The line of the source that `ir_line` comes from.
    pub source_line: Option<usize>,
    /// An index into [`FunctionView::matches`].
    pub matched: Option<usize>,
    /// The pass that added the instruction, if selection did not.
    pub added_by: Option<&'static str>,
    /// The later passes that changed it.
    pub changed_by: Vec<&'static str>,
}

impl OutputLine {
    /// `None` for a label, a directive, a comment or a brace.
    pub fn mnemonic(&self) -> Option<&str> {
        // PTX's guard, as `@%p1`, comes first.
        let word = self.text.split_whitespace().find(|word| !word.starts_with('@'))?;
        let is_instruction = word.starts_with(|c: char| c.is_ascii_alphabetic());
        (is_instruction && self.instruction.is_some()).then(|| word.trim_end_matches(';'))
    }
}

/// Of one machine instruction, through all passes.
#[derive(Clone, Debug, Default)]
pub(super) struct InstructionFacts {
    pub node: Option<NodeRef>,
    pub ir_line: Option<usize>,
    pub lines: BTreeSet<usize>,
    /// The virtual registers that it writes in any pass.
    pub defines: Vec<VReg>,
    /// What it is in the end.
    pub record: Option<InstructionId>,
    pub matched: Option<usize>,
    added_by: Option<&'static str>,
    changed_by: Vec<&'static str>,
}

pub(super) fn passes(trace: &FunctionTrace) -> Vec<PassView> {
    let stages = &trace.stages;
    let changed = |at: usize| at == 0 || !stages[at].does_the_same(&stages[at - 1]);
    (0..stages.len()).map(|at| PassView::new(stages[at].pass, changed(at))).collect()
}

pub(super) fn instruction_meaning(instruction: &Instruction) -> String {
    let syntax = instruction.asm.split_whitespace().collect::<Vec<_>>().join(" ");
    let printed = (!syntax.is_empty()).then(|| format!("Printed as `{syntax}`"));
    instruction.summary.iter().cloned().chain(printed).collect::<Vec<_>>().join("\n")
}

impl FunctionView {
    /// The machine IR after the pass at this place in [`FunctionView::passes`].
    pub fn machine_ir(&self, pass: usize) -> Vec<OutputLine> {
        let (trace, cancel) = (self.trace(), Cancel::default());
        let env = self.compilation.job.environment(&cancel);
        let listing = trace
            .stages
            .get(pass)
            .map(|stage| print_machine_ir(&env, &trace.function, &stage.to_code()));
        let mut lines = listing.map(|listing| self.annotate(&listing)).unwrap_or_default();
        for line in lines.iter_mut().filter(|line| line.instruction.is_some()) {
            line.text = respell_registers(&line.text);
        }
        lines
    }

    /// The name of an instruction's record, and what it does.
    pub fn describe_instruction(&self, id: MachineInstId) -> Option<(&'static str, String)> {
        let record = &self.set()[self.instructions.get(id.index())?.record?];
        Some((record.name.as_str(), instruction_meaning(record)))
    }

    pub(super) fn assembly(&self) -> Vec<OutputLine> {
        self.trace()
            .outcome
            .as_ref()
            .map(|compiled| self.annotate(&compiled.listing))
            .unwrap_or_default()
    }

    fn annotate(&self, listing: &Listing) -> Vec<OutputLine> {
        let unknown = InstructionFacts::default();
        let lines = listing.lines.iter().map(|line| {
            let facts =
                line.inst.and_then(|id| self.instructions.get(id.index())).unwrap_or(&unknown);
            OutputLine {
                text: line.text.clone(),
                instruction: line.inst,
                node: facts.node,
                ir_line: facts.ir_line,
                ir_lines: facts.lines.clone(),
                source_line: (facts.ir_line.iter().chain(&facts.lines))
                    .find_map(|&line| self.debug_info().source_line(line)),
                matched: facts.matched,
                added_by: facts.added_by,
                changed_by: facts.changed_by.clone(),
            }
        });
        lines.collect()
    }

    /// By [`MachineInstId`].
    pub(super) fn gather_instructions(&self) -> Vec<InstructionFacts> {
        let trace = self.trace();
        let mut match_of = FxHashMap::default();
        for (index, matched) in self.matches.iter().enumerate() {
            match_of
                .extend(matched.made.iter().map(|&node| (NodeRef { node, ..matched.root }, index)));
        }
        let passes = trace.passes_by_instruction();
        let mut all: Vec<Option<InstructionFacts>> = vec![None; passes.len()];
        for (number, stage) in trace.stages.iter().enumerate() {
            for (inst, id) in stage.instructions().filter_map(|inst| Some((inst, inst.id?.index())))
            {
                let facts = all[id].get_or_insert_with(|| {
                    let node = inst.origin.node.map(|(block, node)| NodeRef { block, node });
                    let added_by = (number > 0).then_some(stage.pass.name);
                    InstructionFacts {
                        node,
                        ir_line: inst.origin.ir.map(|inst| self.line_of(inst)),
                        matched: node.and_then(|node| match_of.get(&node).copied()),
                        added_by,
                        changed_by: passes[id]
                            .iter()
                            .map(|pass| pass.name)
                            .filter(|&name| Some(name) != added_by)
                            .collect(),
                        ..InstructionFacts::default()
                    }
                });
                facts.record = inst.instruction();
                for register in inst.defs().iter().filter_map(Operand::vreg) {
                    if !facts.defines.contains(&register) {
                        facts.defines.push(register);
                    }
                }
            }
        }
        all.into_iter().map(Option::unwrap_or_default).collect()
    }
}
