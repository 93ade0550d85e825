//! A DAG node as a box: a row of operand ports over a row with its name.

use super::{Change, NodeId};
use crate::codegen::{describe_node, node_detail, node_title};
use crate::dag::{Flags, Node, Opcode, Payload, Snapshot, Value, ValueType};
use crate::patterns::PatternSet;
use crate::report::layout::Point;

/// The advance of a monospaced font, as a share of its size.
const ADVANCE: f32 = 0.6;
const PADDING: f32 = 8.0;
const MAX_TITLE: usize = 28;
const MAX_DETAIL: usize = 20;
const MAX_PORT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EdgeKind {
    Data,
    /// Orders side effects.
    Chain,
    /// Keeps two instructions next to each other.
    Glue,
}

impl EdgeKind {
    pub(super) fn of(ty: ValueType) -> Self {
        match ty {
            ValueType::CHAIN => Self::Chain,
            ValueType::GLUE => Self::Glue,
            _ => Self::Data,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeKind {
    /// An operation that is yet to be selected.
    Operation,
    /// One that only this target has, or an intrinsic.
    TargetOperation,
    Instruction,
    /// Copies, tokens and the like, which selection leaves alone.
    Plumbing,
}

/// A cell of the node's top row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OperandPort {
    /// From the node's left side.
    pub left: f32,
    pub width: f32,
    /// The operand's name, as `t4`, or the constant itself.
    pub text: String,
    /// `None` for a constant, register or symbol, which has no box and so no edge.
    pub kind: Option<EdgeKind>,
}

/// A point on the node's bottom side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResultPort {
    pub x: f32,
    pub kind: EdgeKind,
}

/// Its width fits `label title detail types` in a monospaced font of [`GraphNode::TITLE_SIZE`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphNode {
    pub id: NodeId,
    /// Top left.
    pub corner: Point,
    pub width: f32,
    /// `t7`
    pub label: String,
    pub title: String,
    /// Flags, a memory access or the like; often empty.
    pub detail: String,
    /// `i32,ch`
    pub types: String,
    pub kind: NodeKind,
    pub operands: Vec<OperandPort>,
    pub results: Vec<ResultPort>,
    pub divergent: bool,
    /// By the last step.
    pub change: Option<Change>,
    /// The position from which it exists.
    pub since: usize,
    pub ir_line: Option<usize>,
    /// From [`super::FunctionView::colour_line`].
    pub colour_line: Option<usize>,
    /// How many of its operands are folded away.
    pub hidden_operands: usize,
    /// How many of its users are.
    pub hidden_users: usize,
    /// Its line in a DAG dump, with nothing cut short.
    pub description: String,
    /// What this kind of node does.
    pub meaning: String,
}

/// Constants, registers and symbols are written into their users' ports, as in LLVM's dumps. So is
/// the entry token, whose edges would cross the whole drawing.
pub(super) fn is_spelled_in_place(node: &Node) -> bool {
    use Opcode::*;
    node.opcode.is_operand_leaf()
        || matches!(
            node.opcode,
            Constant | ConstantFp | GlobalAddress | ExternalSymbol | FrameIndex | EntryToken
        )
}

/// Machine IR spells a virtual register `%17`. Beside the IR that reads as one of its values, so the
/// views say `%vreg17`.
pub fn respell_registers(text: &str) -> String {
    let mut pieces = text.split('%');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        text + if piece.starts_with(|c: char| c.is_ascii_digit()) { "%vreg" } else { "%" } + piece
    })
}

pub(super) fn text_width(text: &str, size: f32) -> f32 {
    text.chars().count() as f32 * size * ADVANCE
}

/// Keeps the end too, which is where long names differ.
pub(super) fn shorten(text: &str, most: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= most {
        return text.to_owned();
    }
    let (head, tail) =
        (&characters[..most / 3], &characters[characters.len() + 1 + most / 3 - most..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

impl GraphNode {
    pub const HEIGHT: f32 = 36.0;
    /// Of the row of operand ports.
    pub const PORT_HEIGHT: f32 = 15.0;
    pub const TITLE_SIZE: f32 = 12.0;
    pub const PORT_SIZE: f32 = 10.0;

    /// Not yet placed, and with nothing known of its history.
    pub(super) fn new(set: &PatternSet, dag: &Snapshot, node: &Node, least_width: f32) -> Self {
        let kind = match node.opcode {
            Opcode::Machine(_) => NodeKind::Instruction,
            Opcode::Target(_) | Opcode::Intrinsic(_) => NodeKind::TargetOperation,
            opcode if opcode.is_selected() => NodeKind::Plumbing,
            _ => NodeKind::Operation,
        };
        let label = format!("t{}", node.id.index());
        let title = node_title(set, node);
        let title = shorten(title.strip_prefix("llvm.").unwrap_or(title), MAX_TITLE);
        let detail = shorten(&short_detail(set, node), MAX_DETAIL);
        let types = shorten(
            &node.types.iter().map(ValueType::to_string).collect::<Vec<_>>().join(","),
            MAX_DETAIL,
        );
        let words = [&label, &title, &detail, &types].into_iter().filter(|word| !word.is_empty());
        let title_width: f32 =
            words.map(|word| text_width(word, Self::TITLE_SIZE) + Self::TITLE_SIZE * ADVANCE).sum();

        let mut operands: Vec<_> =
            node.operands.iter().map(|&value| operand_port(set, dag, value)).collect();
        let ports_width: f32 = operands.iter().map(|port| port.width).sum();
        let width = (title_width + PADDING).max(ports_width).max(least_width).ceil();
        let spare = (width - ports_width) / operands.len().max(1) as f32;
        let mut left = 0.0;
        for port in &mut operands {
            (port.left, port.width) = (left, port.width + spare);
            left += port.width;
        }
        let result = |(index, &ty): (usize, &ValueType)| {
            let x = width * (index as f32 + 0.5) / node.types.len() as f32;
            ResultPort { x: x.round(), kind: EdgeKind::of(ty) }
        };
        let unfolded = dag.node(node.id).unwrap_or(node);
        Self {
            id: node.id,
            corner: Point::default(),
            width,
            label,
            title,
            detail,
            types,
            kind,
            operands,
            results: node.types.iter().enumerate().map(result).collect(),
            divergent: node.divergent,
            change: None,
            since: 0,
            ir_line: None,
            colour_line: None,
            hidden_operands: 0,
            hidden_users: 0,
            description: respell_registers(&describe_node(set, unfolded, |it| dag.node(it.node))),
            meaning: meaning(set, node.opcode),
        }
    }
}

fn operand_port(set: &PatternSet, dag: &Snapshot, value: Value) -> OperandPort {
    let leaf = dag.node(value.node).filter(|leaf| is_spelled_in_place(leaf));
    let text = match (leaf, value.result) {
        (Some(leaf), _) if leaf.opcode == Opcode::EntryToken => "entry".into(),
        (Some(leaf), _) => shorten(&respell_registers(&node_detail(set, leaf)), MAX_PORT),
        (None, 0) => format!("t{}", value.node.index()),
        (None, result) => format!("t{}:{result}", value.node.index()),
    };
    let width = text_width(&text, GraphNode::PORT_SIZE) + PADDING;
    let is_edge = leaf.is_none_or(|leaf| leaf.opcode == Opcode::EntryToken);
    OperandPort { left: 0.0, width, text, kind: is_edge.then(|| EdgeKind::of(value.ty)) }
}

/// Only what tells this node from others of its kind.
fn short_detail(set: &PatternSet, node: &Node) -> String {
    match &node.payload {
        _ if matches!(node.opcode, Opcode::Machine(_)) => String::new(),
        Payload::Memory(access) => {
            let narrow = node
                .types
                .iter()
                .chain(node.operands.iter().map(|operand| &operand.ty))
                .all(|&ty| ty != access.ty);
            let ty = narrow.then(|| access.ty.to_string());
            let space = (access.address_space != 0).then(|| format!("as{}", access.address_space));
            ty.into_iter().chain(space).collect::<Vec<_>>().join(" ")
        }
        Payload::None if node.flags.contains(Flags::FAST_MATH) => "fast".into(),
        Payload::None => {
            let flags =
                (node.flags - Flags::DIVERGENCE).iter_names().map(|(name, _)| name.to_lowercase());
            flags.collect::<Vec<_>>().join(" ")
        }
        _ => node_detail(set, node),
    }
}

fn meaning(set: &PatternSet, opcode: Opcode) -> String {
    let (summary, otherwise) = match opcode {
        Opcode::Machine(id) => return super::output::instruction_meaning(&set[id]),
        Opcode::Intrinsic(name) => {
            (set.intrinsic(name).and_then(|it| it.summary.as_deref()), "A call to an intrinsic.")
        }
        Opcode::Target(_) => (
            set.node(opcode).and_then(|info| info.summary.as_deref()),
            "A kind of node that only this target has. Its lowering rules make it, and its patterns match it.",
        ),
        _ => (opcode.meaning(), ""),
    };
    summary.unwrap_or(otherwise).to_owned()
}
