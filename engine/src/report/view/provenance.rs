//! Which lines of the IR each machine instruction stands for.
//!
//! The journal knows what each node was made for and what it absorbed. This adds what happens
//! around it: accesses that were merged before or after selection, and values that need no
//! instruction because their users do the work.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{FunctionView, NodeId};
use crate::dag::Journal;
use crate::ir::{self, InstId, Op};
use crate::source::Span;

/// Only so many users of a value without an instruction are credited with its operands too. Each
/// link of a long chain of such values would otherwise get all the links before it.
const MAX_INDIRECT_USERS: usize = 8;
/// The first instruction of a user is credited with all folded lines, and each other with the last
/// so many. A reassociated sum has thousands of both.
const MAX_SHARED_LINES: usize = 32;

/// For each wide load or store that an IR pass has made, the accesses that it stands for.
///
/// The pass leaves their trail: the lane that it extracts for a load, or inserts for a store, has
/// the span of that load or store.
pub(super) fn merged_accesses(function: &ir::Function) -> FxHashMap<InstId, Vec<InstId>> {
    let all = || (0..function.inst_capacity()).map(InstId::new);
    let mut written: FxHashMap<Span, InstId> = FxHashMap::default();
    for id in all() {
        written.entry(function[id].span).or_insert(id);
    }
    let as_written = |id: InstId| written[&function[id].span];
    let first_operand = |id: InstId| function[id].operands.first()?.as_inst();
    let is_load = |id: &InstId| matches!(function[*id].op, Op::Load(_));
    let is_store = |id: &InstId| matches!(function[*id].op, Op::Store(_));
    let mut merged: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
    for id in all() {
        match function[id].op {
            Op::ExtractElement | Op::ShuffleVector(_) if is_load(&as_written(id)) => {
                if let Some(wide) = first_operand(id).filter(is_load) {
                    merged.entry(wide).or_default().push(as_written(id));
                }
            }
            Op::Store(_) => {
                let inserts = std::iter::successors(first_operand(id), |&it| first_operand(it));
                let inserts = inserts.take_while(|&it| function[it].op == Op::InsertElement);
                // Code that nothing reaches may hold a cycle.
                let stores = inserts.take(function.inst_capacity()).map(as_written);
                merged.entry(id).or_default().extend(stores.filter(is_store));
            }
            _ => {}
        }
    }
    merged
}

impl FunctionView {
    /// The IR lines of a node, the one that it was first made for first.
    pub(super) fn lines_of_node(
        &self,
        journal: &Journal,
        node: NodeId,
    ) -> impl Iterator<Item = usize> {
        journal.origins(node).iter().flat_map(|&inst| self.lines_of_inst(inst))
    }

    fn lines_of_inst(&self, inst: InstId) -> impl Iterator<Item = usize> {
        let merged = self.merged_accesses.get(&inst).into_iter().flatten().copied();
        std::iter::once(inst).chain(merged).map(|inst| self.line_of(inst))
    }

    /// By instruction.
    pub(super) fn trace_instructions(&self) -> Vec<BTreeSet<usize>> {
        let mut lines: Vec<BTreeSet<usize>> = Vec::new();
        for facts in &self.instructions {
            let mut own: BTreeSet<usize> = facts.ir_line.into_iter().collect();
            if let Some((node, journal)) =
                facts.node.and_then(|it| Some((it, self.journal(it.block)?)))
            {
                // Each of a match's instructions does part of the work of all that it covers.
                let covered = facts.matched.iter().flat_map(|&index| &self.matches[index].covered);
                let nodes = covered.copied().chain([node.node]);
                own.extend(nodes.flat_map(|node| self.lines_of_node(journal, node)));
            }
            lines.push(own);
        }
        let absorbed = self.trace().stages.last().map(|stage| &stage.outline.absorbed);
        for &(kept, gone) in absorbed.into_iter().flatten() {
            let inherited = lines[gone.index()].clone();
            lines[kept.index()].extend(inherited);
        }
        self.credit_users(&mut lines);
        // What is left fetches the parameters or sets up the frame.
        for own in lines.iter_mut().filter(|own| own.is_empty()) {
            own.insert(*self.lines.start());
        }
        lines
    }

    /// A value without an instruction of its own, such as a free cast, an address that became an
    /// offset or a phi whose copies were coalesced, belongs to the instructions that use it.
    fn credit_users(&self, lines: &mut [BTreeSet<usize>]) {
        let document = &self.compilation.job.document;
        let Ok(compiled) = &self.trace().outcome else { return };
        let Some(function) = document.module().function(&self.name) else { return };
        let mut printed: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for index in compiled.listing.lines.iter().filter_map(|line| Some(line.inst?.index())) {
            lines[index].iter().for_each(|&line| printed.entry(line).or_default().push(index));
        }
        let line_of = |id: InstId| document.line_of(function[id].span);
        let mut credits = vec![0; function.inst_capacity()];
        for user in function.inst_ids() {
            let Some(instructions) = printed.get(&line_of(user)) else { continue };
            let mut pending = vec![user];
            let mut folded = BTreeSet::new();
            while let Some(id) = pending.pop() {
                credits[id.index()] += 1;
                if id != user && credits[id.index()] > MAX_INDIRECT_USERS {
                    continue;
                }
                let operands = function[id].operands.iter().filter_map(ir::Value::as_inst);
                pending.extend(operands.filter(|&operand| {
                    !printed.contains_key(&line_of(operand)) && folded.insert(line_of(operand))
                }));
            }
            for (position, &index) in instructions.iter().enumerate() {
                let count = if position == 0 { folded.len() } else { MAX_SHARED_LINES };
                lines[index].extend(folded.iter().rev().take(count));
            }
        }
    }
}
