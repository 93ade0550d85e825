//! Keeping uniform work on the scalar unit.

use crate::codegen::combine::both_orders;
use crate::codegen::{Context, Rewrite};
use crate::dag::{Node, Opcode::*, Value};
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::values::{I16, I32, I64};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "widen-uniform-i16",
        &[Add, Sub, Mul, And, Or, Xor, Shl, Srl, Sra, SMin, SMax, UMin, UMax, Select, SetCc],
        "The scalar unit has no 16-bit arithmetic, so a uniform operation is done in 32 bits to \
         stay there.",
        widen,
    ),
    Rewrite::new(
        "group-uniform-operands",
        &[Add, And, Or, Xor],
        "Regrouped, the two uniform operands meet on the scalar unit, and the vector unit has \
         one operation less.",
        |cx, node| {
            if !node.divergent
                || ![I32, I64].contains(&node.ty())
                || cx.as_base_offset(node.value()).is_some()
            {
                return None;
            }
            let (inner, outer) =
                both_orders(node).into_iter().find(|&(_, outer)| !cx[outer].divergent)?;
            cx.as_sole::<2>(inner, node.opcode)?;
            let (varying, shared) =
                both_orders(&cx[inner]).into_iter().find(|&(_, shared)| !cx[shared].divergent)?;
            let scalar = cx.binary(node.opcode, outer, shared);
            Some(cx.binary(node.opcode, scalar, varying))
        },
    ),
    Rewrite::new(
        "merge-by-xor",
        &[Or],
        "With no BFI on the scalar unit, b ^ ((a ^ b) & mask) merges by a mask without its \
         complement.",
        |cx, node| {
            let factors = |term: Value| {
                cx.as_sole::<2>(term, And).into_iter().flat_map(|[x, y]| [(x, y), (y, x)])
            };
            let (a, b, mask) = both_orders(node).into_iter().filter(|_| !node.divergent).find_map(
                |(taken, kept)| {
                    factors(kept).find_map(|(b, inverse)| {
                        let mask = cx
                            .as_not(inverse)
                            .filter(|_| cx.has_one_use(inverse) && node.ty().bits() >= 32)?;
                        factors(taken).find(|&(_, other)| other == mask).map(|(a, _)| (a, b, mask))
                    })
                },
            )?;
            let differences = cx.binary(Xor, a, b);
            let flips = cx.binary(And, differences, mask);
            Some(cx.binary(Xor, flips, b))
        },
    ),
    Rewrite::new(
        "read-uniform-lane",
        &[amdgcn!("readlane"), amdgcn!("readfirstlane")],
        "The value is uniform, so every lane has the one that is asked for.",
        |cx, node| (!cx[node[0]].divergent).then_some(node[0]),
    ),
];

fn widen(cx: &mut Context, node: &Node) -> Option<Value> {
    if node.divergent || !cx.operations_are_legal() || node[1].ty != I16 {
        return None;
    }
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
