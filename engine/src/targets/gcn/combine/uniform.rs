//! Keeping uniform work on the scalar unit.

use crate::codegen::combine::both_orders;
use crate::codegen::{Context, Rewrite, first_of, require};
use crate::dag::{Node, Opcode::*, Rule, Value};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::nodes::{BALLOT, amdgcn};
use crate::targets::gcn::values::{I16, I32, I64};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "widen-uniform-i16",
            "The scalar unit has no 16-bit arithmetic, so a uniform operation is done in 32 \
             bits to stay there.",
        )
        .formula("(add i16 x, y) -> (truncate (add i32 x, y))")
        .llvm("SITargetLowering::promoteUniformOpToI32"),
        on: &[Add, Sub, Mul, And, Or, Xor, Shl, Srl, Sra, SMin, SMax, UMin, UMax, Select, SetCc],
        apply: widen,
    },
    Rewrite {
        rule: Rule::new(
            "group-uniform-operands",
            "Regrouped, the two uniform operands meet on the scalar unit, and the vector unit has \
             one operation less.",
        )
        .formula("(add (add divergent, s), t) -> (add (add s, t), divergent)")
        .llvm("SITargetLowering::reassociateScalarOps"),
        on: &[Add, And, Or, Xor],
        apply: |cx, node| {
            cx.require_divergent(node.value())?;
            require!([I32, I64].contains(&node.ty()), "{} [is|is not] i32 or i64", node.ty())?;
            let is_offset = cx.as_base_offset(node.value()).is_some();
            require!(
                !is_offset,
                "{} [adds no|adds a] constant that may be an address's offset",
                node
            )?;
            let is_xnor = cx.as_not(node.value()).is_some() && cx.env.has(Query::hasDLInsts);
            require!(!is_xnor, "{} [is not|is] one v_xnor", node)?;
            let uniform_second = |node: &Node| {
                first_of(both_orders(node), |(x, y)| cx.require_uniform(y).map(|()| (x, y)))
            };
            let (inner, outer) = uniform_second(node)?;
            cx.require_sole::<2>(inner, node.opcode)?;
            let (varying, shared) = uniform_second(&cx[inner])?;
            let scalar = cx.binary(node.opcode, outer, shared);
            Some(cx.binary(node.opcode, scalar, varying))
        },
    },
    Rewrite {
        rule: Rule::new(
            "merge-by-xor",
            "With no BFI on the scalar unit, b ^ ((a ^ b) & mask) merges by a mask without its \
             complement.",
        )
        .formula("(or (and a, m), (and b, (not m))) -> (xor (and (xor a, b), m), b)")
        .llvm("foldMaskedMerge, in DAGCombiner"),
        on: &[Or],
        apply: |cx, node| {
            cx.require_uniform(node.value())?;
            require!(node.ty().bits() >= 32, "{} is [at least|less than] a word", node.ty())?;
            let factors = |term: Value| cx.require_sole(term, And).map(|[x, y]| [(x, y), (y, x)]);
            let (a, b, mask) = first_of(both_orders(node), |(taken, kept)| {
                first_of(factors(kept)?, |(b, inverse)| {
                    let mask = cx.require_not(inverse)?;
                    cx.require_one_use(inverse)?;
                    first_of(factors(taken)?, |(a, other)| {
                        cx.require_same(other, mask).map(|()| (a, b, mask))
                    })
                })
            })?;
            let differences = cx.binary(Xor, a, b);
            let flips = cx.binary(And, differences, mask);
            Some(cx.binary(Xor, flips, b))
        },
    },
    Rewrite {
        rule: Rule::new(
            "read-uniform-lane",
            "The value is uniform, so every lane has the one that is asked for.",
        )
        .formula("(readfirstlane uniform x) -> x")
        .llvm("AMDGPUUniformIntrinsicCombine"),
        on: &[amdgcn!("readlane"), amdgcn!("readfirstlane")],
        apply: |cx, node| {
            cx.require_uniform(node[0])?;
            Some(node[0])
        },
    },
];

fn widen(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node[1], I16)?;
    cx.require_uniform(node.value())?;
    cx.require_operations_legalized()?;
    require!(!is_balloted(cx, node), "[no|a] ballot wants {} from the vector unit", node)?;
    let extension = match node.opcode {
        Sra | SMin | SMax => SignExtend,
        SetCc if cx.as_cond_code(node[2])?.is_signed() => SignExtend,
        Srl | UMin | UMax | SetCc => ZeroExtend,
        _ => AnyExtend,
    };
    let extend = |(index, &operand): (usize, &Value)| match operand.ty {
        I16 if index == 1 && node.opcode.is_shift() => cx.node(ZeroExtend, I32, &[operand]),
        I16 => cx.node(extension, I32, &[operand]),
        _ => operand,
    };
    let operands: Vec<Value> = node.operands.iter().enumerate().map(extend).collect();
    let wide = cx.node(node.opcode, if node.opcode == SetCc { node.ty() } else { I32 }, &operands);
    Some(cx.node(Truncate, node.ty(), &[wide]))
}

/// Whether a rule might bring a uniform 32-bit operation back to 16 bits.
pub fn would_narrow(cx: &Context, node: &Node) -> bool {
    let is_extended =
        |operand: &Value| cx.opcode(*operand).is_extension() && cx[*operand][0].ty == I16;
    match node.opcode {
        Truncate => !node.divergent && node.ty() == I16,
        // A comparison of 16 bits is no cheaper than one of 32, even on the vector unit.
        SetCc => node.operands.iter().any(is_extended) && (!node.divergent || cx.types_are_legal()),
        _ => !node.divergent && node.operands.iter().any(is_extended),
    }
}

/// Whether moving a constant outward would take it from the scalar unit to the vector unit. An
/// address is the exception: its constant becomes the offset of the instruction.
pub fn would_mix_units(cx: &Context, node: &Node) -> bool {
    let has_scalar_part = node
        .operands
        .iter()
        .any(|&operand| cx.opcode(operand) == node.opcode && !cx[operand].divergent);
    let is_address =
        node.opcode == Add && cx.users(node.value()).take(8).any(|user| user.memory().is_some());
    node.divergent && has_scalar_part && !is_address
}

pub fn is_balloted(cx: &Context, node: &Node) -> bool {
    cx.users(node.value()).any(|user| user.opcode == BALLOT)
}
