//! Carries, bit counts and bit fields.

use crate::codegen::combine::{both_orders, simplify_demanded};
use crate::codegen::legalize::expand;
use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::{CondCode, Dag, Node, Opcode::*, Rule, Value, low_mask};
use crate::targets::gcn::nodes::{BFE_I32, BFE_U32, FFBH_U32, FFBL_B32, amdgcn};
use crate::targets::gcn::values::{I1, I32};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "condition-as-carry",
            "A lane mask can be the carry into an addition, which saves turning it into a number.",
        )
        .formula(
            "(add x, (zero_extend c)) -> (uaddo_carry x, 0, c); (sub x, (zero_extend c)) -> \
             (usubo_carry x, 0, c)",
        )
        .llvm("SITargetLowering::performAddCombine"),
        on: &[Add, Sub],
        apply: condition_as_carry,
    },
    Rewrite {
        rule: Rule::new(
            "add-into-carry",
            "The addition of a carry has a zero operand, which can take another term.",
        )
        .formula("(add (uaddo_carry x, 0, c), y) -> (uaddo_carry x, y, c)")
        .llvm("SITargetLowering::performAddCarrySubCarryCombine"),
        on: &[Add, UAddOCarry, USubOCarry],
        apply: |cx, node| {
            if node.opcode != Add {
                let plain = if node.opcode == UAddOCarry { Add } else { Sub };
                let [x, y] = cx.require_op(node[0], plain)?;
                cx.require_zero(node[1])?;
                require!(!cx.is_used(node.result(1)), "the carry out is [unused|used]")?;
                return Some(cx.multi(node.opcode, &node.types, &[x, y, node[2]]));
            }
            first_of(both_orders(node), |(sum, term)| {
                let [x, zero, carry] = cx.require_op(sum, UAddOCarry)?;
                cx.require_zero(zero)?;
                Some(cx.multi(UAddOCarry, &[node.ty(), I1], &[x, term, carry]))
            })
        },
    },
    Rewrite {
        rule: Rule::new(
            "find-first-bit",
            "The instruction gives -1 for zero by itself, so the test is not needed.",
        )
        .formula(
            "(select x == 0, -1, (ctlz x)) -> (FFBH_U32 x); (select x == 0, -1, (cttz x)) -> \
             (FFBL_B32 x)",
        )
        .llvm("AMDGPUTargetLowering::performCtlz_CttzCombine"),
        on: &[Select],
        apply: |cx, node| {
            cx.require_type(node.value(), I32)?;
            let (x, zero, code) = cx.require_setcc(node[0])?;
            cx.require_type(x, I32)?;
            let (if_zero, count) = match code {
                CondCode::Eq => (node[1], node[2]),
                CondCode::Ne => (node[2], node[1]),
                _ => return refuse!("{} is no test for equality", node[0]),
            };
            let find = match cx.opcode(count) {
                Ctlz | CtlzZeroUndef | FFBH_U32 => FFBH_U32,
                Cttz | CttzZeroUndef | FFBL_B32 => FFBL_B32,
                _ => return refuse!("{} is no count of zeros", count),
            };
            cx.require_zero(zero)?;
            require!(cx.is_all_ones(if_zero), "the result for zero [is|is not] -1")?;
            cx.require_same(cx[count][0], x)?;
            Some(cx.unary(find, x))
        },
    },
    Rewrite {
        rule: Rule::new(
            "simplify-bit-field",
            "A field at either end of the word is a mask, an extension or a shift, which other \
             rules understand.",
        )
        .formula("(BFE_U32 x, 0, n) -> (and x, 2^n - 1); (BFE_U32 x, n, 32 - n) -> (srl x, n)")
        .llvm("AMDGPUTargetLowering::PerformDAGCombine"),
        on: &[BFE_U32, BFE_I32],
        apply: simplify_bit_field,
    },
    Rewrite {
        rule: Rule::new(
            "test-for-clear-bit",
            "Testing that the bit is clear takes one comparison, not a comparison and a \
             complement.",
        )
        .formula("(not (truncate i1 x)) -> (seteq (and x, 1), 0)")
        .llvm("none"),
        on: &[Xor],
        apply: |cx, node| {
            cx.require_type(node.value(), I1)?;
            let [x] = cx.require_sole(cx.require_not(node.value())?, Truncate)?;
            cx.require_type(x, I32)?;
            cx.require_operations_legalized()?;
            require!(
                node.divergent || cx.opcode(x) != Load,
                "{} [is not|is] a uniform flag from memory",
                x
            )?;
            let bit = cx.mask(x, 1);
            Some(cx.setcc_imm(bit, 0, CondCode::Eq))
        },
    },
    Rewrite {
        rule: Rule::new(
            "range-already-known",
            "The operation itself shows as much, and without the assertion its user can be fused \
             with it.",
        )
        .formula("(AssertZext x) -> x")
        .llvm("DAGCombiner::visitAssertExt"),
        on: &[AssertZext],
        apply: |cx, node| {
            cx.require_operations_legalized()?;
            cx.require_fits(node[0], cx.as_type(node[1])?.bits())?;
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-lanes-by-shifts",
            "No instruction sign-extends a field in each lane of a vector.",
        )
        .formula("(sign_extend_inreg v) -> (sra (shl v, n), n)")
        .llvm("VectorLegalizer::ExpandSEXTINREG"),
        on: &[SignExtendInReg],
        apply: |cx, node| {
            require!(node.ty().is_vector(), "{} [is|is not] a vector", node)?;
            cx.require_operations_legalized()?;
            expand(cx, node)
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-in-words",
            "A short division is done in 32 bits in the end, so its operands are extended once, \
             straight to that.",
        )
        .formula("(udiv i8 x, y) -> (truncate (udiv i32 (zero_extend x), (zero_extend y)))")
        .llvm("AMDGPUCodeGenPrepareImpl::expandDivRem32"),
        on: &[UDiv, URem, SDiv, SRem],
        apply: |cx, node| {
            cx.require_scalar(node.value())?;
            require!(node.ty().bits() < 16, "{} has [under|at least] 16 bits", node.ty())?;
            require!(!cx.is_constant(node[1]), "the divisor [is not|is] a constant")?;
            let extension =
                if matches!(node.opcode, SDiv | SRem) { SignExtend } else { ZeroExtend };
            let [x, y] = [node[0], node[1]].map(|operand| cx.node(extension, I32, &[operand]));
            let result = cx.binary(node.opcode, x, y);
            Some(cx.node(Truncate, node.ty(), &[result]))
        },
    },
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
    cx.require_type(node.value(), I32)?;
    cx.require_operations_legalized()?;
    let orders = both_orders(node).into_iter().take(if node.opcode == Add { 2 } else { 1 });
    let is_flag = |&(_, term): &(Value, Value)| {
        cx.opcode(term).is_extension() && cx[term][0].ty == I1 && is_lane_mask(cx, cx[term][0], 0)
    };
    let found = orders.into_iter().find(is_flag);
    let (x, term) = require!(found, "[a|no] term of {} is an extended lane mask", node)?;
    let adds = (node.opcode == Add) != (cx.opcode(term) == SignExtend);
    let operands = [x, cx.constant(0, I32), cx[term][0]];
    let with_carry = if adds { UAddOCarry } else { USubOCarry };
    cx.require_legal(with_carry, I32)?;
    Some(cx.multi(with_carry, &[I32, I1], &operands))
}

fn simplify_bit_field(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, width, is_signed) =
        (node[0], cx.require_uint(node[2])? as u32 & 31, node.opcode == BFE_I32);
    if width == 0 {
        return Some(cx.constant(0, I32));
    }
    match cx.require_uint(node[1])? as u32 & 31 {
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
