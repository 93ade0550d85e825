//! Operation legalization: each node that the set's tables do not call legal is promoted to
//! another type, expanded into other operations, or handed to the target.
//!
//! Users go first, as in LLVM, so a lowering still sees its operands in their general form. A
//! rewrite may use illegal types; they are legalized at once.

mod arithmetic;
mod bits;
mod compare;
mod convert;
mod float;
mod promote;
mod vector;

use std::sync::LazyLock;

pub use vector::unroll;

use super::{Legalizer, memory};
use crate::codegen::rewrite::{RuleTable, StepLimit, refold};
use crate::codegen::{Context, fact, first_of, refuse, require};
use crate::dag::{Dag, Node, NodeId, Opcode, Rule, Value, ValueType};
use crate::patterns::legality::Action;
use crate::source::Diagnostic;

pub(super) const GROUPS: crate::codegen::RuleGroups =
    &[arithmetic::RULES, bits::RULES, compare::RULES, convert::RULES, float::RULES, vector::RULES];

pub(super) static EXPANSIONS: LazyLock<RuleTable> = LazyLock::new(|| RuleTable::new(GROUPS));

/// The steps that the legalizer takes by itself.
pub(super) const STEPS: [Rule; 6] = [PROMOTE, UNROLL, COND_CODE, ODD_SIZE, CONVERSION, MISALIGNED];

/// What stands between a node with legal types and its selection.
#[derive(Clone, Copy, PartialEq)]
enum Obstacle {
    Operation(Action),
    CondCode,
    OddSize,
    Conversion,
    Misaligned,
}

const FOLD: Rule = Rule::new("fold", "With these operands the result is known, or is one of them.")
    .formula("(add 2, 3) -> 5; (add x, 0) -> x")
    .llvm("SelectionDAG::getNode");
const PROMOTE: Rule = Rule::new(
    "promote-operation",
    "The target has this operation only on another type, so it is done there.",
)
.formula("(op x, y) -> (truncate (op (any_extend x), (any_extend y)))")
.llvm("SelectionDAGLegalize::PromoteNode");
const UNROLL: Rule = Rule::new(
    "unroll",
    "The target has no such operation on this vector, so each lane is done alone.",
)
.formula("(op v, w) -> (BUILD_VECTOR (op v0, w0), (op v1, w1))")
.llvm("SelectionDAG::UnrollVectorOp");
const COND_CODE: Rule = Rule::new(
    "expand-condition",
    "The target cannot test this relation directly, so it is put in terms of those that \
     it can.",
)
.formula("(setgt x, y) -> (setlt y, x) or (not (setle x, y))")
.llvm("TargetLowering::LegalizeSetCCCondCode");
const ODD_SIZE: Rule =
    Rule::new("split-odd-access", "Memory is read and written in powers of two bytes.")
        .formula("(load i24 p) -> (or (zextload i16 p), (shl (extload i8 p + 2), 16))")
        .llvm("SelectionDAGLegalize::LegalizeLoadOps");
const CONVERSION: Rule = Rule::new(
    "separate-conversion",
    "No instruction converts between these types while it loads or stores.",
)
.formula("(extload p) -> (any_extend the loaded value)")
.llvm("SelectionDAGLegalize::LegalizeLoadOps");
const MISALIGNED: Rule = Rule::new(
    "split-misaligned",
    "The address is not aligned for an access of this size, so smaller ones are made.",
)
.formula("(load i32 p) -> (or (zextload i16 p), (shl (extload i16 p + 2), 16))")
.llvm("TargetLowering::expandUnalignedLoad");

impl Legalizer {
    pub fn legalize_operations(&self, cx: &mut Context) -> Result<(), Diagnostic> {
        let mut waiting = cx.topological_order();
        let limit = StepLimit::new(cx);
        while let Some(id) = waiting.pop() {
            let first_new = cx.node_limit();
            if cx.is_alive(id) && self.legalize_node(cx, id)? {
                waiting.extend((first_new..cx.node_limit()).map(NodeId::new));
            }
            limit.check(cx, "legalizing operations")?;
        }
        Ok(())
    }

    /// Takes one step toward a legal node, if it needs one. Says whether it did.
    pub(in crate::codegen) fn legalize_node(
        &self,
        cx: &mut Context,
        id: NodeId,
    ) -> Result<bool, Diagnostic> {
        let is_own = matches!(cx[id].opcode, Opcode::Intrinsic(_) | Opcode::Target(_));
        let obstacle = obstacle(cx, &cx[id]);
        if obstacle.is_none() && (!is_own || self.lowerings.on(cx[id].opcode).is_empty()) {
            return Ok(false);
        }
        let (node, first_new) = (cx[id].clone(), cx.node_limit());
        let changed =
            self.overcome(cx, &node, obstacle.unwrap_or(Obstacle::Operation(Action::Custom)))?;
        self.legalize_types_of(cx, (first_new..cx.node_limit()).map(NodeId::new).collect())?;
        Ok(changed)
    }

    fn overcome(
        &self,
        cx: &mut Context,
        node: &Node,
        obstacle: Obstacle,
    ) -> Result<bool, Diagnostic> {
        Ok(cx.apply(node, &FOLD, refold)?
            || match obstacle {
                Obstacle::Operation(Action::Promote(to)) => {
                    cx.apply(node, &PROMOTE, |cx, node| promote::promote(cx, node, to))?
                }
                Obstacle::Operation(Action::Expand) => expand_by_rule(cx, node)?,
                Obstacle::Operation(_) => {
                    self.lowerings.apply(cx, node)?
                        || match memory_obstacle(cx, node) {
                            Some(obstacle) => self.overcome(cx, node, obstacle)?,
                            None => false,
                        }
                }
                Obstacle::CondCode => cx.apply(node, &COND_CODE, compare::expand_cond_code)?,
                Obstacle::OddSize => cx.apply(node, &ODD_SIZE, memory::expand_odd_size)?,
                Obstacle::Conversion => cx.apply(node, &CONVERSION, memory::separate_conversion)?,
                Obstacle::Misaligned => cx.apply(node, &MISALIGNED, |cx, node| {
                    let access = node.memory()?;
                    fact!(
                        "{} moves {} bytes and is aligned to {}",
                        node,
                        access.ty.bytes(),
                        access.align
                    );
                    memory::expand_misaligned(cx, node)
                })?,
            })
    }
}

/// On a vector, an expansion is only worth having if the target can do its parts on vectors too.
fn expand_by_rule(cx: &mut Context, node: &Node) -> Result<bool, Diagnostic> {
    let can_unroll = node.opcode.is_lanewise() && node.ty().is_vector();
    let is_available = |cx: &Context, new: &Node| {
        super::has_legal_types(cx, new)
            && matches!(
                obstacle(cx, new),
                None | Some(Obstacle::Operation(Action::Custom | Action::Promote(_)))
            )
    };
    for rewrite in EXPANSIONS.on(node.opcode) {
        let apply = |cx: &mut Context, node: &Node| {
            let value = (rewrite.apply)(cx, node)?;
            if can_unroll && !cx.all_new_nodes(value, is_available) {
                return refuse!("the target cannot do all its parts on {}", node.ty());
            }
            Some(value)
        };
        if cx.apply(node, &rewrite.rule, apply)? {
            return Ok(true);
        }
    }
    Ok(can_unroll && cx.apply(node, &UNROLL, unroll)?)
}

/// What the action `Expand` would put in the place of `node`.
pub fn expand(cx: &mut Context, node: &Node) -> Option<Value> {
    if node.opcode.is_lanewise() && node.ty().is_vector() {
        return unroll(cx, node);
    }
    let expansions = EXPANSIONS.on(node.opcode);
    require!(!expansions.is_empty(), "{} [has an|has no] expansion", node.opcode)?;
    first_of(expansions, |rewrite| (rewrite.apply)(cx, node))
}

/// Whether a node with legal types can go to selection as it is.
pub fn is_legal_node(cx: &Context, node: &Node) -> bool {
    obstacle(cx, node).is_none()
}

/// The type under which the legality tables list a node: that of its first result, except as here.
pub fn action_type(dag: &Dag, node: &Node) -> ValueType {
    use Opcode::*;
    match node.opcode {
        SetCc | SIntToFp | UIntToFp | ExtractVectorElt | IsFpClass => node[0].ty,
        Store | AtomicStore => node[1].ty,
        SignExtendInReg => dag.as_type(node[1]).unwrap_or(node.ty()),
        _ => node.ty(),
    }
}

fn obstacle(cx: &Context, node: &Node) -> Option<Obstacle> {
    use Opcode::*;
    let legality = cx.env.legality;
    if node.opcode.is_selected()
        || matches!(node.opcode, Undef | AssertSext | AssertZext | Freeze | MergeValues)
    {
        return None;
    }
    let mut action = action(cx, node);
    if let (Load | Store, Some(access)) = (node.opcode, node.memory()) {
        let ty = memory::moved_type(node);
        if is_odd_size(access.ty) && action != Action::Custom {
            return Some(Obstacle::OddSize);
        }
        if access.ty != ty {
            let converting = if node.opcode == Load {
                legality.load_action(ty, access.ty)
            } else {
                legality.store_action(ty, access.ty)
            };
            let has_odd_lanes = access.ty.element_bits() > 8 && is_odd_size(access.ty.element());
            if has_odd_lanes && access.ty.is_vector()
                || matches!(converting, Action::Expand | Action::Promote(_))
            {
                return Some(if is_odd_size(access.ty) {
                    Obstacle::OddSize
                } else {
                    Obstacle::Conversion
                });
            }
            action = if action == Action::Custom { action } else { converting };
        }
    }
    if node.opcode == SetCc && !matches!(action, Action::Promote(_)) && !node.ty().is_vector() {
        match legality.cond_code_action(cx.as_cond_code(node[2])?, node[0].ty) {
            Action::Legal => {}
            Action::Custom => action = Action::Custom,
            _ => return Some(Obstacle::CondCode),
        }
    }
    if action == Action::Legal {
        memory_obstacle(cx, node)
    } else {
        Some(Obstacle::Operation(action))
    }
}

/// What the tables say, or what goes without saying for types that no table can list in full.
fn action(cx: &Context, node: &Node) -> Action {
    use Opcode::*;
    let ty = action_type(cx, node);
    let is_arithmetic = matches!(
        node.opcode,
        SAddSat | UAddSat | SSubSat | USubSat | Ctpop | Ctlz | Cttz | BitReverse
    );
    let has_expansion =
        matches!(node.opcode, SMulO | UMulO | MulHs | MulHu | FpToSIntSat | FpToUIntSat);
    match cx.env.legality.action(node.opcode, ty) {
        Action::Legal if ty == ValueType::I1 && is_arithmetic => Action::Promote(ValueType::I32),
        Action::Legal if ty == ValueType::I1 && has_expansion => Action::Expand,
        _ if node.opcode == SignExtendInReg
            && ty.element_bits() > 1
            && is_odd_size(ty.element()) =>
        {
            Action::Expand
        }
        action => action,
    }
}

fn memory_obstacle(cx: &Context, node: &Node) -> Option<Obstacle> {
    let access = node.memory().filter(|_| matches!(node.opcode, Opcode::Load | Opcode::Store))?;
    if is_odd_size(access.ty) {
        return Some(Obstacle::OddSize);
    }
    memory::is_misaligned(cx, access).then_some(Obstacle::Misaligned)
}

fn is_odd_size(ty: ValueType) -> bool {
    ty.is_scalar_integer() && (ty.bits() < 8 || !ty.bits().is_power_of_two())
}
