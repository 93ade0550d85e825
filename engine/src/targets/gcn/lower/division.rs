//! Integer division, for which there is no instruction. Each form starts from a floating-point
//! reciprocal and corrects what that got wrong.

use crate::codegen::{Context, Rewrite};
use crate::dag::{CondCode, Dag, Flags, Node, Opcode, Opcode::*, Rule, Value};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::nodes::{FMAD_FTZ, RCP, RCP_IFLAG};
use crate::targets::gcn::values::{F32, I1, I32, I64, halves, join};

const DIVISIONS: &[Opcode] = &[UDiv, URem, SDiv, SRem];
const TWO_TO_32: f64 = 4_294_967_296.0;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "divide-in-float",
            "Numbers this short are exact in an f32, so a float quotient is at most one too small.",
        )
        .formula("(udiv x, y) -> (fp_to_uint (fmul x, (RCP_IFLAG y))), corrected once")
        .llvm("AMDGPUTargetLowering::LowerDIVREM24"),
        on: DIVISIONS,
        apply: divide_in_float,
    },
    Rewrite {
        rule: Rule::new(
            "divide-low-halves",
            "Both operands fit in 32 bits, where dividing is much cheaper.",
        )
        .formula("(udiv i64 x, y) -> (zero_extend (udiv i32 x, y))")
        .llvm("AMDGPUCodeGenPrepareImpl::shrinkDivRem64"),
        on: DIVISIONS,
        apply: |cx, node| {
            let is_signed = is_signed(node);
            cx.require_type(node.value(), I64)?;
            // One bit is spare, for the quotient of the most negative number and -1.
            require_short(cx, node, 32 - u32::from(is_signed))?;
            let [x, y] = [node[0], node[1]].map(|operand| cx.node(Truncate, I32, &[operand]));
            let result = cx.binary(node.opcode, x, y);
            Some(cx.node(if is_signed { SignExtend } else { ZeroExtend }, I64, &[result]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-magnitudes",
            "The magnitudes are divided, and the sign is put back: (x ^ s) - s negates x when s \
             is -1.",
        )
        .formula("(sdiv x, y) -> (udiv (abs x), (abs y)), with the sign put back")
        .llvm("AMDGPUTargetLowering::LowerSDIVREM"),
        on: &[SDiv, SRem],
        apply: |cx, node| {
            let top = node.ty().bits() - 1;
            let [x_sign, y_sign] = [node[0], node[1]].map(|operand| cx.sra(operand, top));
            let [x, y] = [(node[0], x_sign), (node[1], y_sign)].map(|(operand, sign)| {
                if operand.ty == I32 {
                    return cx.unary(Abs, operand);
                }
                let lowered = cx.binary(Add, operand, sign);
                cx.binary(Xor, lowered, sign)
            });
            let (result, sign) = match node.opcode {
                SDiv => (cx.binary(UDiv, x, y), cx.binary(Xor, x_sign, y_sign)),
                _ => (cx.binary(URem, x, y), x_sign),
            };
            let flipped = cx.binary(Xor, result, sign);
            Some(cx.binary(Sub, flipped, sign))
        },
    },
    Rewrite {
        rule: Rule::new(
            "divide-by-newton-raphson",
            "A float reciprocal is refined in integers. The quotient that it gives is at most two \
             too small, so it is corrected twice.",
        )
        .formula("(udiv x, y) -> (mulhu x, a refined reciprocal of y), corrected twice")
        .llvm("AMDGPUCodeGenPrepareImpl::expandDivRem32"),
        on: &[UDiv, URem],
        apply: divide_by_reciprocal,
    },
];

fn is_signed(node: &Node) -> bool {
    matches!(node.opcode, SDiv | SRem)
}

/// Both operands fit in `bits`, as the division reads them.
fn require_short(cx: &Context, node: &Node, bits: u32) -> Option<()> {
    let fits = if is_signed(node) { Dag::require_fits_signed } else { Dag::require_fits };
    fits(cx, node[0], bits)?;
    fits(cx, node[1], bits)
}

fn needed_bits(cx: &Context, node: &Node) -> u32 {
    let bits = |x: Value| {
        if is_signed(node) { cx.significant_bits(x) } else { cx.known_bits(x).active_bits() }
    };
    bits(node[0]).max(bits(node[1]))
}

fn multiply_add(cx: &mut Context, x: Value, y: Value, addend: Value) -> Value {
    let opcode = if cx.env.has(Query::hasMadMacF32Insts) { FMAD_FTZ } else { Fma };
    cx.node(opcode, F32, &[x, y, addend])
}

/// With more bits, the rounded product can come out one too large, which is never corrected.
const MOST_BITS_IN_FLOAT: u32 = 22;

fn divide_in_float(cx: &mut Context, node: &Node) -> Option<Value> {
    let (bits, is_signed) = (needed_bits(cx, node), is_signed(node));
    cx.require_type(node.value(), I32)?;
    require_short(cx, node, MOST_BITS_IN_FLOAT + u32::from(is_signed))?;
    let (to_float, to_integer) =
        if is_signed { (SIntToFp, FpToSInt) } else { (UIntToFp, FpToUInt) };
    let [x, y] = [node[0], node[1]].map(|operand| cx.node(to_float, F32, &[operand]));
    let reciprocal = cx.unary(RCP_IFLAG, y);
    let estimate = cx.binary(FMul, x, reciprocal);
    let whole = cx.unary(FTrunc, estimate);
    let negated = cx.unary(FNeg, whole);
    let left = multiply_add(cx, negated, y, x);
    let [left, divisor] = [left, y].map(|number| cx.unary(FAbs, number));
    let (is_short, zero, mut step) =
        (cx.setcc(left, divisor, CondCode::Oge), cx.constant(0, I32), cx.constant(1, I32));
    if is_signed {
        let signs = cx.binary(Xor, node[0], node[1]);
        let sign = cx.sra(signs, 30);
        step = cx.binary(Or, sign, step);
    }
    let step = if is_signed {
        cx.select(is_short, step, zero)
    } else {
        cx.node(ZeroExtend, I32, &[is_short])
    };
    let quotient = cx.node(to_integer, I32, &[whole]);
    let mut result = cx.binary(Add, quotient, step);
    if matches!(node.opcode, URem | SRem) {
        let product = cx.binary(Mul, result, node[1]);
        result = cx.binary(Sub, node[0], product);
    }
    // This tells later rules how short the result is.
    Some(if is_signed { cx.sext_in_reg(result, bits + 1) } else { cx.zext_in_reg(result, bits) })
}

/// A little less than 2^32 / `y` or 2^64 / `y`.
fn estimate_reciprocal(cx: &mut Context, y: Value) -> Value {
    let float = |cx: &mut Context, bits: u128| cx.constant(bits, F32);
    if y.ty == I32 {
        let divisor = cx.node(UIntToFp, F32, &[y]);
        let (reciprocal, scale) = (cx.unary(RCP_IFLAG, divisor), float(cx, 0x4f7f_fffe));
        let scaled = cx.node_with(FMul, F32, &[reciprocal, scale], Flags::empty());
        return cx.node(FpToUInt, I32, &[scaled]);
    }
    let [low, high] = halves(cx, y).map(|half| cx.node(UIntToFp, F32, &[half]));
    let [up, down, back] =
        [TWO_TO_32, TWO_TO_32.recip(), -TWO_TO_32].map(|factor| cx.float(factor, F32));
    let divisor = multiply_add(cx, high, up, low);
    let (reciprocal, scale) = (cx.unary(RCP, divisor), float(cx, 0x5f7f_fffc));
    let scaled = cx.binary(FMul, reciprocal, scale);
    let high = cx.binary(FMul, scaled, down);
    let high = cx.unary(FTrunc, high);
    let low = multiply_add(cx, high, back, scaled);
    let [low, high] = [low, high].map(|half| cx.node(FpToUInt, I32, &[half]));
    join(cx, low, high)
}

fn divide_by_reciprocal(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y) = (node[0], node[1]);
    let (mut reciprocal, negated) = (estimate_reciprocal(cx, y), cx.negate(y));
    // Each round doubles the number of correct bits.
    for _ in 0..node.ty().bits() / 32 {
        let error = cx.binary(Mul, negated, reciprocal);
        let correction = cx.binary(MulHu, reciprocal, error);
        reciprocal = cx.binary(Add, reciprocal, correction);
    }
    let mut quotient = cx.binary(MulHu, x, reciprocal);
    let product = cx.binary(Mul, quotient, y);
    if node.ty() == I64 {
        return Some(correct_by_halves(cx, node, quotient, product));
    }
    let mut remainder = cx.binary(Sub, x, product);
    for _ in 0..2 {
        let is_short = cx.setcc(remainder, y, CondCode::Uge);
        let (more, less) = (cx.binary_imm(Add, quotient, 1), cx.binary(Sub, remainder, y));
        quotient = cx.select(is_short, more, quotient);
        remainder = cx.select(is_short, less, remainder);
    }
    Some(if node.opcode == UDiv { quotient } else { remainder })
}

/// Both corrections of a 64-bit quotient, in words, since the scalar unit orders nothing wider.
fn correct_by_halves(cx: &mut Context, node: &Node, quotient: Value, product: Value) -> Value {
    let [x, y, product] = [node[0], node[1], product].map(|whole| halves(cx, whole));
    let [zero, ones] = [0, -1].map(|number| cx.int(number, I32));
    let with_borrow = |cx: &mut Context, left: Value, right: Value, below: Value| {
        let borrow = cx.result(below, 1);
        cx.multi(USubOCarry, &[I32, I1], &[left, right, borrow])
    };
    let mut low = cx.multi(USubO, &[I32, I1], &[x[0], product[0]]);
    let mut remainders = vec![[low, with_borrow(cx, x[1], product[1], low)]];
    // This high word is always one borrow behind, so that the subtractions can overlap.
    let mut behind = cx.binary(Sub, x[1], product[1]);
    for _ in 0..2 {
        behind = with_borrow(cx, behind, y[1], low);
        low = cx.multi(USubO, &[I32, I1], &[low, y[0]]);
        remainders.push([low, with_borrow(cx, behind, zero, low)]);
    }
    let candidate = |cx: &mut Context, steps: usize| match node.opcode {
        UDiv => cx.binary_imm(Add, quotient, steps as i128),
        _ => join(cx, remainders[steps][0], remainders[steps][1]),
    };
    let mut result = candidate(cx, 2);
    for steps in [1, 0] {
        let [by_low, by_high] = [0, 1].map(|half| {
            let reaches = cx.setcc(remainders[steps][half], y[half], CondCode::Uge);
            cx.select(reaches, ones, zero)
        });
        let is_tie = cx.setcc(remainders[steps][1], y[1], CondCode::Eq);
        let verdict = cx.select(is_tie, by_low, by_high);
        let (is_short, so_far) = (cx.setcc(verdict, zero, CondCode::Ne), candidate(cx, steps));
        result = cx.select(is_short, result, so_far);
    }
    result
}
