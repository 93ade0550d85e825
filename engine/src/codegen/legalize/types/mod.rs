//! Type legalization.
//!
//! A node with an illegal result is rewritten on better types, and its users get a *wrapper* that
//! turns the new values back into the old type: a `truncate` of a promoted integer, a `build_pair`
//! of two halves, a `concat_vectors` of a split vector. Operands come before users, so when a user's
//! turn comes, asking for the better form of an operand folds the wrapper away. A wrapper dies with
//! its last user. So after every single step the DAG computes what it did before, and can be shown.
//!
//! It ends because each step leaves only types that are nearer to legal ones.

mod bitcast;
mod expand;
mod promote;
mod soften;
mod vector;

pub use bitcast::join_integers;

pub(super) use bitcast::by_pieces;
pub(super) use promote::compute_in;
pub(super) use vector::by_lanes;

use super::{Legalizer, TypeAction, operations};
use crate::codegen::rewrite::{StepLimit, refold};
use crate::codegen::{Context, require};
use crate::dag::{Node, NodeId, Opcode, Rule, Value, ValueType};
use crate::patterns::legality::Action;
use crate::source::Diagnostic;

const FOLD: Rule = Rule::new(
    "use-legal-form",
    "The operand has been rewritten on legal types, so the node can take what it needs \
     directly.",
)
.formula("(any_extend (truncate x)) -> x")
.llvm("DAGTypeLegalizer::GetPromotedInteger");
const PROMOTE_TYPE: Rule = Rule::new(
    "promote-type",
    "No register holds integers this narrow, so the work is done in the low bits of wider \
     ones.",
)
.formula("(op i8 x, y) -> (truncate (op i32 x, y))")
.llvm("DAGTypeLegalizer::PromoteIntegerResult");
const EXPAND_TYPE: Rule = Rule::new(
    "expand-type",
    "No register holds an integer this wide, so the work is done on its two halves.",
)
.formula("(op i128 x, y) -> (build_pair low half, high half)")
.llvm("DAGTypeLegalizer::ExpandIntegerResult");
const SPLIT_VECTOR: Rule = Rule::new(
    "split-vector",
    "No register holds this vector, so the work is done on its two halves.",
)
.formula("(op v, w) -> (concat_vectors (op v.lo, w.lo), (op v.hi, w.hi))")
.llvm("DAGTypeLegalizer::SplitVectorResult");
const WIDEN_VECTOR: Rule = Rule::new(
    "widen-vector",
    "No register holds this number of lanes, so the vector is padded with unused ones.",
)
.formula("(op v3 v, w) -> (extract_subvector (op v4 v, w), 0)")
.llvm("DAGTypeLegalizer::WidenVectorResult");
const SCALARIZE_VECTOR: Rule =
    Rule::new("scalarize-vector", "A vector of one lane is just that lane.")
        .formula("(op v1 v, w) -> (BUILD_VECTOR (op v0, w0))")
        .llvm("DAGTypeLegalizer::ScalarizeVectorResult");
const SOFTEN_FLOAT: Rule = Rule::new(
    "soften-float",
    "No register holds this kind of float, so its bits travel in an integer.",
)
.formula("(op f128 x) -> (bitcast (op i128 x))")
.llvm("DAGTypeLegalizer::SoftenFloatResult");

impl Legalizer {
    pub fn legalize_types(&self, cx: &mut Context) -> Result<(), Diagnostic> {
        let narrowest =
            [8, 16, 32].into_iter().find(|&bits| cx.env.is_type_legal(ValueType::int(bits)));
        cx.set_narrowest_lane(narrowest.unwrap_or(1));
        let order = cx.topological_order();
        self.legalize_types_of(cx, order)
    }

    /// `nodes` lists operands before users, and includes all users of those with illegal results.
    pub(in crate::codegen) fn legalize_types_of(
        &self,
        cx: &mut Context,
        mut nodes: Vec<NodeId>,
    ) -> Result<(), Diagnostic> {
        nodes.reverse();
        let limit = StepLimit::new(cx);
        while let Some(id) = nodes.pop() {
            if !cx.is_alive(id) || !needs_work(cx, &cx[id]) {
                continue;
            }
            // CSE may have handed a new node an operand whose turn has not come.
            let is_early = |operand: &&Value| {
                !cx.env.is_type_legal(operand.ty) && needs_work(cx, &cx[**operand])
            };
            let early: Vec<NodeId> =
                cx[id].operands.iter().filter(is_early).map(|operand| operand.node).collect();
            if !early.is_empty() {
                nodes.push(id);
                nodes.extend(early);
                continue;
            }
            let (node, first_new) = (cx[id].clone(), cx.node_limit());
            self.step(cx, &node)?;
            // CSE may have merged a later user into the very node that was replaced.
            nodes.push(id);
            nodes.extend((first_new..cx.node_limit()).rev().map(NodeId::new));
            limit.check(cx, "legalizing types")?;
        }
        Ok(())
    }

    fn step(&self, cx: &mut Context, node: &Node) -> Result<(), Diagnostic> {
        if node.opcode == Opcode::MergeValues {
            cx.dissolve(node);
            return Ok(());
        }
        if cx.apply(node, &FOLD, refold)? {
            return Ok(());
        }
        let result = node.types.iter().copied().find(|&ty| !cx.env.is_type_legal(ty));
        let Some(ty) = result.or_else(|| illegal_operand(cx, node)) else { return Ok(()) };
        let is_custom = |ty| cx.env.legality.action(node.opcode, ty) == Action::Custom;
        let asks_target = matches!(node.opcode, Opcode::Intrinsic(_) | Opcode::Target(_))
            || is_custom(ty)
            || is_custom(operations::action_type(cx, node));
        if asks_target && self.lowerings.apply(cx, node)? {
            return Ok(());
        }
        if let Some(action) = cx.env.type_action(ty) {
            let rewrite = |cx: &mut Context, node: &Node| {
                let rewritten = rewrite(cx, node, action, result.is_some());
                require!(
                    rewritten,
                    "no register holds {}[|, and {} cannot be done on another type]",
                    ty,
                    node.opcode
                )
            };
            if cx.apply(node, rule_for(action), rewrite)? {
                return Ok(());
            }
        }
        if operations::EXPANSIONS.apply(cx, node)? {
            return Ok(());
        }
        cx.work_on(node.id);
        Err(cx.error(format!("cannot legalize {} on the type {ty}", node.opcode.name())))
    }
}

fn rewrite(cx: &mut Context, node: &Node, action: TypeAction, is_result: bool) -> Option<Value> {
    match (action, is_result) {
        (TypeAction::Legal, _) => None,
        _ if node.opcode == Opcode::Bitcast => bitcast::rewrite(cx, node),
        (TypeAction::Promote(wide), true) => promote::result(cx, node, wide),
        (TypeAction::Promote(wide), false) => promote::operand(cx, node, wide),
        (TypeAction::Expand(half), true) => expand::result(cx, node, half),
        (TypeAction::Expand(half), false) => expand::operand(cx, node, half),
        (TypeAction::Soften(_), _) => soften::rewrite(cx, node),
        (TypeAction::Widen(wide), true) => vector::widen(cx, node, wide),
        (TypeAction::Split(half), _) => vector::split(cx, node, half.lanes()),
        (TypeAction::Widen(_) | TypeAction::Scalarize, _) => vector::by_lanes(cx, node),
    }
}

/// The steps that the legalizer takes by itself.
pub(super) fn steps() -> [&'static Rule; 7] {
    use TypeAction::*;
    let ty = ValueType::int(32);
    [Legal, Promote(ty), Expand(ty), Split(ty), Widen(ty), Scalarize, Soften(ty)].map(rule_for)
}

fn rule_for(action: TypeAction) -> &'static Rule {
    match action {
        TypeAction::Legal => &FOLD,
        TypeAction::Promote(_) => &PROMOTE_TYPE,
        TypeAction::Expand(_) => &EXPAND_TYPE,
        TypeAction::Split(_) => &SPLIT_VECTOR,
        TypeAction::Widen(_) => &WIDEN_VECTOR,
        TypeAction::Scalarize => &SCALARIZE_VECTOR,
        TypeAction::Soften(_) => &SOFTEN_FLOAT,
    }
}

/// Whether `node` has an illegal type that is not waiting to be folded away.
fn needs_work(cx: &Context, node: &Node) -> bool {
    if node.types.iter().all(|&ty| cx.env.is_type_legal(ty)) {
        node.opcode == Opcode::MergeValues || illegal_operand(cx, node).is_some()
    } else {
        !is_wrapper(cx, node)
    }
}

/// Immediates need no register, so their types do not count.
fn illegal_operand(cx: &Context, node: &Node) -> Option<ValueType> {
    let is_illegal = |operand: &&Value| {
        !cx.env.is_type_legal(operand.ty) && !cx.opcode(**operand).is_operand_leaf()
    };
    node.operands.iter().find(is_illegal).map(|operand| operand.ty)
}

fn is_wrapper(cx: &Context, node: &Node) -> bool {
    use Opcode::*;
    match (node.opcode, cx.env.type_action(node.ty())) {
        (Constant | ConstantFp | Undef, _) => true,
        (Truncate, Some(TypeAction::Promote(wide))) => node[0].ty == wide,
        (BuildPair, Some(TypeAction::Expand(_))) | (BuildVector, Some(TypeAction::Scalarize)) => {
            true
        }
        (ConcatVectors, Some(TypeAction::Split(half))) => node[0].ty == half,
        (ExtractSubvector, Some(TypeAction::Widen(wide))) => {
            node[0].ty == wide && cx.is_zero(node[1])
        }
        (Bitcast, Some(TypeAction::Soften(integer))) => node[0].ty == integer,
        (opcode, _) => opcode.is_operand_leaf(),
    }
}

/// A wrapper. It is made without folding, which could give back the node being replaced.
fn wrap(cx: &mut Context, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Value {
    cx.multi(opcode, &[ty], operands)
}
