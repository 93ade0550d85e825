//! Each block's DAG as boxes and arrows, for the formats that draw.

use rustc_hash::FxHashMap;

use super::{Export, visible};
use crate::codegen::{BlockTrace, node_detail, node_title};
use crate::dag::{Cause, MachineBlockId, NodeId, Phase, ValueType};
use crate::report::compilation::block_title;
use crate::report::{IrLine, PatternSummary};

/// Longer details, such as inline assembly, are cut.
const MAX_LABEL_CHARS: usize = 48;

pub(super) struct Picture {
    pub title: String,
    pub boxes: Vec<NodeBox>,
    pub arrows: Vec<Arrow>,
}

pub(super) struct NodeBox {
    /// The same for the node in every part of an export.
    pub key: String,
    pub title: String,
    /// `t7: i32,ch`
    pub subtitle: String,
    /// The pattern or rule that made it, its IR, and notes on that IR.
    pub description: Vec<String>,
    pub notes: Vec<String>,
    pub ir: Vec<IrLine>,
    pub operand_count: usize,
    pub result_count: usize,
    pub is_instruction: bool,
    pub is_divergent: bool,
}

/// From a result to an operand, each as a box and a port.
pub(super) struct Arrow {
    pub from: (usize, usize),
    pub to: (usize, usize),
    /// A chain or glue.
    pub is_order: bool,
}

pub(super) fn node_key(function: usize, block: MachineBlockId, node: NodeId) -> String {
    format!("f{function}b{}t{}", block.index(), node.index())
}

impl Export<'_> {
    pub(super) fn pictures(&self) -> Vec<Picture> {
        let traces = self.compilation.traces.iter().enumerate();
        traces
            .flat_map(|(function, trace)| {
                trace.blocks.iter().map(move |block| self.picture(function, block))
            })
            .collect()
    }

    fn picture(&self, function: usize, block: &BlockTrace) -> Picture {
        let (set, trace) = (&*self.compilation.job.set, &self.compilation.traces[function]);
        let (journal, phase) = (&block.journal, self.options.phase.unwrap_or(Phase::Select));
        let dag = journal.snapshot(journal.end_of(phase));
        let mut picture = Picture {
            title: format!("{}: {}", block_title(trace, block), phase.name()),
            boxes: Vec::new(),
            arrows: Vec::new(),
        };
        let places: FxHashMap<NodeId, usize> =
            dag.nodes.iter().enumerate().map(|(place, node)| (node.id, place)).collect();
        for (place, node) in dag.nodes.iter().enumerate() {
            let ir = self.compilation.ir_lines(trace, journal.origins(node.id));
            let maker = match journal.steps()[journal.born(node.id)].cause {
                Cause::Pattern(id) => PatternSummary::new(set, id).to_string(),
                Cause::Rule(rule) => format!("rule {}", rule.name),
            };
            let notes =
                self.options.notes.iter().filter(|note| ir.iter().any(|ir| ir.line == note.line));
            let types: Vec<_> = node.types.iter().map(ValueType::to_string).collect();
            let title =
                visible(format!("{} {}", node_title(set, node), node_detail(set, node)).trim_end());
            picture.boxes.push(NodeBox {
                key: node_key(function, block.block, node.id),
                title: match title.char_indices().nth(MAX_LABEL_CHARS) {
                    Some((end, _)) => format!("{}…", &title[..end]),
                    None => title,
                },
                subtitle: format!("t{}: {}", node.id.index(), types.join(",")),
                description: std::iter::once(maker)
                    .chain(ir.iter().map(IrLine::to_string))
                    .map(|text| visible(&text))
                    .collect(),
                notes: notes.map(|note| visible(&note.text)).collect(),
                ir,
                operand_count: node.operands.len(),
                result_count: node.types.len(),
                is_instruction: matches!(node.opcode, crate::dag::Opcode::Machine(_)),
                is_divergent: node.divergent,
            });
            picture.arrows.extend(node.operands.iter().enumerate().filter_map(
                |(port, operand)| {
                    let is_order =
                        !operand.ty.is_data() && !dag.node(operand.node)?.opcode.is_operand_leaf();
                    Some(Arrow {
                        from: (*places.get(&operand.node)?, operand.result.into()),
                        to: (place, port),
                        is_order,
                    })
                },
            ));
        }
        picture
    }
}

impl NodeBox {
    pub fn tooltip(&self) -> String {
        let notes = self.notes.iter().map(|note| format!("note: {note}"));
        self.description.iter().cloned().chain(notes).collect::<Vec<_>>().join("\n")
    }
}
