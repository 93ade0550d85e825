//! 64-bit operations that come down to work on one half.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value};
use crate::targets::gcn::values::{I32, I64, halves, is_inline, join, known_halves};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "shift-before-extending",
            "No set bit leaves the low half, so a 32-bit shift will do.",
        )
        .formula("(shl i64 (zero_extend x), n) -> (zero_extend (shl i32 x, n))")
        .llvm("AMDGPUTargetLowering::performShlCombine"),
        on: &[Shl],
        apply: |cx, node| {
            cx.require_type(node.value(), I64)?;
            let (wide, amount) = cx.require_shift(node.value(), Shl)?;
            let is_extended = cx.opcode(wide).is_extension() || cx.opcode(wide) == Load;
            require!(is_extended, "{} [is|is not] an extension or a load", wide)?;
            require!(amount <= 32, "the shift is by [at most|more than] 32")?;
            cx.require_fits(wide, 32 - amount)?;
            let narrow = cx.node(Truncate, I32, &[wide]);
            let shifted = cx.shl(narrow, amount);
            Some(cx.node(ZeroExtend, I64, &[shifted]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shift-one-half",
            "A shift by 32 or more moves one half into the other, which a 32-bit shift does \
             faster.",
        )
        .formula("(shl i64 x, 32 + n) -> (build_pair 0, (shl low x, n))")
        .llvm("AMDGPUTargetLowering::performShlCombine"),
        on: &[Shl, Srl, Sra],
        apply: shift_one_half,
    },
    Rewrite {
        rule: Rule::new(
            "shift-low-half",
            "The bits that are kept all come from the low half, so a 32-bit shift will do.",
        )
        .formula("(truncate (srl i64 x, n)) -> (truncate (srl i32 low x, n))")
        .llvm("AMDGPUTargetLowering::performTruncateCombine"),
        on: &[Truncate],
        apply: |cx, node| {
            let shift = cx[node[0]].clone();
            require!(
                shift.opcode.is_shift() && shift.ty() == I64,
                "{} [is|is not] a 64-bit shift",
                node[0]
            )?;
            require!(node.ty().bits() < 32, "{} is [less than|at least] a word", node.ty())?;
            let most = if shift.opcode == Shl { 31 } else { 32 - node.ty().bits() };
            require!(
                cx.known_bits(shift[1]).max() <= most.into(),
                "{} [is at most|may exceed] {}",
                shift[1],
                most
            )?;
            let low = cx.node(Truncate, I32, &[shift[0]]);
            let shifted = cx.binary(shift.opcode, low, shift[1]);
            Some(cx.node(Truncate, node.ty(), &[shifted]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "logic-on-each-half",
            "Done by halves, one of them needs no instruction, or at least no 64-bit constant \
             must be built.",
        )
        .formula("(and i64 x, c) -> (build_pair (and low x, low c), (and high x, high c))")
        .llvm("SITargetLowering::splitBinaryBitConstantOp"),
        on: &[And, Or, Xor],
        apply: logic_on_each_half,
    },
    Rewrite {
        rule: Rule::new(
            "half-of-pair",
            "The 64-bit value was just made of two words, and this is one of them.",
        )
        .formula("(truncate (build_pair x, y)) -> x")
        .llvm("AMDGPUTargetLowering::performTruncateCombine"),
        on: &[ExtractVectorElt, Truncate],
        apply: |cx, node| {
            let is_word =
                node[0].ty.bits() == 64 && node.ty().bits() == 32 && !node.ty().is_vector();
            require!(is_word, "{} [is|is not] one word of two", node)?;
            let index = if node.opcode == Truncate { 0 } else { cx.require_lane(node.value())?.1 };
            let halves = require!(
                known_halves(cx, node[0]),
                "{} [was|was not] just made of two words",
                node[0]
            )?;
            Some(cx.bitcast(halves[index as usize], node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shift-for-each-half",
            "Where only the halves of a 64-bit shift are wanted, two 32-bit instructions give \
             them faster.",
        )
        .formula(
            "(high (srl i64 x, n)) -> (srl high x, n); (low (srl i64 x, n)) -> (fshr high x, \
             low x, n)",
        )
        .llvm("DAGCombiner::visitTRUNCATE"),
        on: &[Bitcast],
        apply: |cx, node| {
            cx.require_type(node.value(), I32.vector(2))?;

            cx.require_type(node[0], I64)?;
            cx.require_divergent(node[0])?;
            let (x, amount) = cx.require_shift(node[0], Srl)?;
            require!(amount < 32, "the shift is by [less than|at least] 32")?;
            cx.require_one_use(node[0])?;
            let is_taken_apart = cx.users(node.value()).all(|user| user.opcode == ExtractVectorElt);
            require!(is_taken_apart, "[only the halves are|the whole is] used")?;
            let ([low, high], count) = (halves(cx, x), cx.constant(amount.into(), I32));
            let parts = [cx.node(Fshr, I32, &[high, low, count]), cx.binary(Srl, high, count)];
            Some(cx.build_vector(node.ty(), &parts))
        },
    },
    Rewrite {
        rule: Rule::new(
            "distance-by-one-compare",
            "The larger less the smaller is one of two differences, which takes one 64-bit \
             comparison instead of two.",
        )
        .formula("(sub (umax x, y), (umin x, y)) -> (select (setugt x, y), (sub x, y), (sub y, x))")
        .llvm("TargetLowering::expandABD"),
        on: &[Sub],
        apply: |cx, node| {
            cx.require_type(node.value(), I64)?;
            let (minimum, greater) = match cx.require_one_of(node[0], &[UMax, SMax])? {
                UMax => (UMin, CondCode::Ugt),
                _ => (SMin, CondCode::Gt),
            };
            cx.require_one_use(node[0])?;
            let (x, y, others) =
                (cx[node[0]][0], cx[node[0]][1], cx.require_sole(node[1], minimum)?);
            require!(
                others == [x, y] || others == [y, x],
                "the two [have|do not have] the same operands"
            )?;
            let (is_greater, down, up) =
                (cx.setcc(x, y, greater), cx.binary(Sub, x, y), cx.binary(Sub, y, x));
            Some(cx.select(is_greater, down, up))
        },
    },
];

fn shift_one_half(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), I64)?;
    require!(cx.known_bits(node[1]).one >= 32, "{} [is at least|may be less than] 32", node[1])?;
    // Before that, the target-independent rules make more of the whole shift.
    cx.require_types_legalized()?;
    let ([low, high], amount, zero) =
        (halves(cx, node[0]), cx.mask(node[1], 31), cx.constant(0, I32));
    let moved = cx.binary(node.opcode, if node.opcode == Shl { low } else { high }, amount);
    Some(match node.opcode {
        Shl => join(cx, zero, moved),
        Srl => join(cx, moved, zero),
        _ => {
            let sign = cx.sra(high, 31);
            join(cx, moved, sign)
        }
    })
}

fn logic_on_each_half(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), I64)?;
    cx.require_types_legalized()?;
    let is_worthwhile = match cx.as_uint(node[1]) {
        Some(constant) => {
            let is_trivial = |half: u32| half == 0 || (half == u32::MAX && node.opcode != Xor);
            is_trivial(constant as u32)
                || is_trivial((constant >> 32) as u32)
                || (cx.has_one_use(node[1]) && !is_inline(cx, node[1]))
        }
        None => {
            node.opcode == Or
                && node
                    .operands
                    .iter()
                    .any(|&x| cx.as_op(x, ZeroExtend).is_some_and(|[x]| x.ty == I32))
        }
    };
    require!(is_worthwhile, "working on halves saves [an|no] instruction here")?;
    let [x, y] = [node[0], node[1]].map(|operand| halves(cx, operand));
    let [low, high] = [0, 1].map(|half| cx.binary(node.opcode, x[half], y[half]));
    Some(join(cx, low, high))
}
