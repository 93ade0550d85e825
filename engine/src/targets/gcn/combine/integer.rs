//! Carries, bit counts and bit fields.

use crate::codegen::combine::{both_orders, simplify_demanded};
use crate::codegen::{Context, Rewrite};
use crate::dag::{CondCode, Dag, Node, Opcode::*, Value, low_mask};
use crate::targets::gcn::nodes::{BFE_I32, BFE_U32, FFBH_U32, FFBL_B32, amdgcn};
use crate::targets::gcn::values::{I1, I32};

pub const RULES: &[Rewrite] = &[
    Rewrite::new(
        "condition-as-carry",
        &[Add, Sub],
        "A lane mask can be the carry into an addition, which saves turning it into a number.",
        condition_as_carry,
    ),
    Rewrite::new(
        "add-into-carry",
        &[Add, UAddOCarry, USubOCarry],
        "The addition of a carry has a zero operand, which can take another term.",
        |cx, node| {
            if node.opcode != Add {
                let plain = if node.opcode == UAddOCarry { Add } else { Sub };
                let [x, y] = cx
                    .as_op(node[0], plain)
                    .filter(|_| cx.is_zero(node[1]) && !cx.is_used(node.result(1)))?;
                return Some(cx.multi(node.opcode, &node.types, &[x, y, node[2]]));
            }
            both_orders(node).into_iter().find_map(|(sum, term)| {
                let [x, _, carry] =
                    cx.as_sole(sum, UAddOCarry).filter(|&[_, zero, _]| cx.is_zero(zero))?;
                Some(cx.multi(UAddOCarry, &[node.ty(), I1], &[x, term, carry]))
            })
        },
    ),
    Rewrite::new(
        "find-first-bit",
        &[Select],
        "The instruction gives -1 for zero by itself, so the test is not needed.",
        |cx, node| {
            let (x, zero, code) =
                cx.as_setcc(node[0]).filter(|&(x, ..)| x.ty == I32 && node.ty() == I32)?;
            let (if_zero, count) = match code {
                CondCode::Eq => (node[1], node[2]),
                CondCode::Ne => (node[2], node[1]),
                _ => return None,
            };
            let find = match cx.opcode(count) {
                Ctlz | CtlzZeroUndef | FFBH_U32 => FFBH_U32,
                Cttz | CttzZeroUndef | FFBL_B32 => FFBL_B32,
                _ => return None,
            };
            (cx.is_zero(zero) && cx.is_all_ones(if_zero) && cx[count][0] == x)
                .then(|| cx.unary(find, x))
        },
    ),
    Rewrite::new(
        "simplify-bit-field",
        &[BFE_U32, BFE_I32],
        "A field at either end of the word is a mask, an extension or a shift, which other \
         rules understand.",
        simplify_bit_field,
    ),
    Rewrite::new(
        "test-for-clear-bit",
        &[Xor],
        "Testing that the bit is clear takes one comparison, not a comparison and a complement.",
        |cx, node| {
            let [x] = cx
                .as_sole(cx.as_not(node.value())?, Truncate)
                .filter(|[x]| x.ty == I32 && node.ty() == I1)?;
            let bit = cx.operations_are_legal().then(|| cx.mask(x, 1))?;
            Some(cx.setcc_imm(bit, 0, CondCode::Eq))
        },
    ),
    Rewrite::new(
        "range-already-known",
        &[AssertZext],
        "The operation itself shows as much, and without the assertion its user can be fused \
         with it.",
        |cx, node| {
            let is_known = cx.known_bits(node[0]).active_bits() <= cx.as_type(node[1])?.bits();
            (is_known && cx.operations_are_legal()).then_some(node[0])
        },
    ),
];

/// Whether the condition is made as a lane mask, or is logic on such.
fn is_lane_mask(dag: &Dag, condition: Value, depth: u32) -> bool {
    match dag.opcode(condition) {
        And | Or | Xor => {
            depth < 4
                && dag[condition].operands.iter().all(|&part| is_lane_mask(dag, part, depth + 1))
        }
        opcode => opcode == SetCc || opcode == amdgcn!("class") || condition.result == 1,
    }
}

fn condition_as_carry(cx: &mut Context, node: &Node) -> Option<Value> {
    if node.ty() != I32 || !cx.operations_are_legal() {
        return None;
    }
    let orders = both_orders(node).into_iter().take(if node.opcode == Add { 2 } else { 1 });
    let is_flag = |&(_, term): &(Value, Value)| {
        cx.opcode(term).is_extension() && cx[term][0].ty == I1 && is_lane_mask(cx, cx[term][0], 0)
    };
    let (x, term) = orders.into_iter().find(is_flag)?;
    let adds = (node.opcode == Add) != (cx.opcode(term) == SignExtend);
    let operands = [x, cx.constant(0, I32), cx[term][0]];
    let with_carry = if adds { UAddOCarry } else { USubOCarry };
    cx.env.is_legal(with_carry, I32).then(|| cx.multi(with_carry, &[I32, I1], &operands))
}

fn simplify_bit_field(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, width, is_signed) = (node[0], cx.as_uint(node[2])? as u32 & 31, node.opcode == BFE_I32);
    if width == 0 {
        return Some(cx.constant(0, I32));
    }
    match cx.as_uint(node[1])? as u32 & 31 {
        0 if is_signed => Some(cx.sext_in_reg(x, width)),
        0 => Some(cx.zext_in_reg(x, width)),
        offset if offset + width >= 32 => {
            Some(if is_signed { cx.sra(x, offset) } else { cx.srl(x, offset) })
        }
        offset => {
            let simpler = simplify_demanded(cx, x, low_mask(width) << offset)?;
            Some(cx.with_operand(node, 0, simpler))
        }
    }
}
