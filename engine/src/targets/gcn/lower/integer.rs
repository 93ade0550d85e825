//! 64-bit integers on a 32-bit machine, and counting bits.

use crate::codegen::legalize::{expand, unroll};
use crate::codegen::{Context, Rewrite, first_of, require};
use crate::dag::{CondCode, Dag, Node, Opcode::*, Rule, Value};
use crate::targets::gcn::nodes::{
    FFBH_U32, FFBL_B32, MAD_I64_I32, MAD_U64_U32, MUL_I24, MUL_U24, MULHI_I24, MULHI_U24,
};
use crate::targets::gcn::values::{I1, I16, I32, I64, generation, halves, join};

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "halves-are-registers",
            "A 64-bit integer is a pair of registers, as a vector of two words is.",
        )
        .formula("(build_pair x, y) -> (bitcast (BUILD_VECTOR x, y))")
        .llvm("AMDGPUDAGToDAGISel::Select"),
        on: &[BuildPair, ExtractElement],
        apply: |cx, node| match node.opcode {
            BuildPair => Some(join(cx, node[0], node[1])),
            _ => Some(halves(cx, node[0])[cx.as_uint(node[1])? as usize]),
        },
    },
    Rewrite {
        rule: Rule::new(
            "select-each-half",
            "A select moves one register, so each half has its own.",
        )
        .formula("(select i64 c, x, y) -> (select c, low x, low y), (select c, high x, high y)")
        .llvm("SITargetLowering::LowerSELECT"),
        on: &[Select],
        apply: |cx, node| {
            let [if_true, if_false] = [node[1], node[2]].map(|arm| halves(cx, arm));
            let [low, high] = [0, 1].map(|half| cx.select(node[0], if_true[half], if_false[half]));
            Some(join(cx, low, high))
        },
    },
    Rewrite {
        rule: Rule::new(
            "extend-through-word",
            "The low register is filled first, and the high one follows from it.",
        )
        .formula("(zero_extend i64 of i16 x) -> (build_pair (zero_extend i32 x), 0)")
        .llvm("the extension patterns of VOP2Instructions.td"),
        on: &[SignExtend, ZeroExtend, AnyExtend],
        apply: |cx, node| {
            let (extension, high) = match node.opcode {
                ZeroExtend => (ZeroExtend, cx.constant(0, I32)),
                _ => (AnyExtend, cx.undef(I32)),
            };
            cx.require_type(node[0], I16)?;
            let low = cx.node(extension, I32, &[node[0]]);
            let wide = join(cx, low, high);
            Some(if node.opcode == SignExtend { cx.sext_in_reg(wide, 16) } else { wide })
        },
    },
    Rewrite {
        rule: Rule::new(
            "carry-through-halves",
            "The carry of the low halves goes into the high ones, whose carry is the result's.",
        )
        .formula("(uaddo i64 x, y) -> (uaddo low x, low y), (uaddo_carry high x, high y, carry)")
        .llvm("DAGTypeLegalizer::ExpandIntRes_UADDSUBO"),
        on: &[UAddO, USubO, UAddOCarry, USubOCarry],
        apply: |cx, node| {
            let chained =
                if matches!(node.opcode, UAddO | UAddOCarry) { UAddOCarry } else { USubOCarry };
            let [x, y] = [node[0], node[1]].map(|operand| halves(cx, operand));
            let low =
                cx.multi(node.opcode, &[I32, I1], &[&[x[0], y[0]], &node.operands[2..]].concat());
            let carry = cx.result(low, 1);
            let high = cx.multi(chained, &[I32, I1], &[x[1], y[1], carry]);
            let results = [join(cx, low, high), cx.result(high, 1)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "multiply-by-halves",
            "The low halves give a full product. Each cross product adds only to the high half.",
        )
        .formula("(mul i64 x, y) -> (umul_lohi low x, low y), plus the cross products")
        .llvm("TargetLowering::expandMUL"),
        on: &[Mul],
        apply: |cx, node| {
            let is_native = generation(cx) >= 12 && !node.divergent;
            require!(!is_native, "the scalar unit [cannot|can] multiply this in one instruction")?;
            Some(multiply_add(cx, node[0], node[1], None))
        },
    },
    Rewrite {
        rule: Rule::new(
            "full-product",
            "Both halves of a product come from one multiply-add with nothing to add, unless \
             something cheaper will do.",
        )
        .formula("(umul_lohi x, y) -> (MAD_U64_U32 x, y, 0)")
        .llvm("SITargetLowering::lowerXMUL_LOHI"),
        on: &[UMulLoHi, SMulLoHi],
        apply: full_product,
    },
    Rewrite {
        rule: Rule::new(
            "count-by-find-first-bit",
            "The hardware finds the first set bit and gives -1 for none, which an unsigned \
             minimum turns into the width.",
        )
        .formula("(ctlz x) -> (umin (FFBH_U32 x), 32); (cttz x) -> (umin (FFBL_B32 x), 32)")
        .llvm("AMDGPUTargetLowering::LowerCTLZ_CTTZ"),
        on: &[Ctlz, Cttz, CtlzZeroUndef, CttzZeroUndef],
        apply: count_zeros,
    },
    Rewrite {
        rule: Rule::new(
            "overflow-by-saturation",
            "A signed sum overflowed if it differs from the saturating one.",
        )
        .formula("(saddo x, y) -> (add x, y), (setne the sum, (saddsat x, y))")
        .llvm("TargetLowering::expandSADDSUBO"),
        on: &[SAddO, SSubO],
        apply: |cx, node| {
            let (plain, saturating) =
                if node.opcode == SAddO { (Add, SAddSat) } else { (Sub, SSubSat) };
            let [wrapped, limited] =
                [plain, saturating].map(|opcode| cx.binary(opcode, node[0], node[1]));
            let results = [wrapped, cx.setcc(wrapped, limited, CondCode::Ne)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new(
            "rotate-each-lane",
            "One instruction rotates a word, which beats shifts and logic on the pair.",
        )
        .formula("(rotr v2i32 v, n) -> (BUILD_VECTOR (rotr v0, n0), (rotr v1, n1))")
        .llvm("SITargetLowering::lowerROTR"),
        on: &[Rotr, Fshr],
        apply: |cx, node| {
            cx.require_vector(node.value())?;
            unroll(cx, node)
        },
    },
    Rewrite {
        rule: Rule::new(
            "full-product-by-words",
            "Four products of words make up the 128 bits. A negative factor read as unsigned is \
             too large by 2^64, so the other one is taken off the top.",
        )
        .formula("(mulhu i64 x, y) -> four (umul_lohi i32) and their carries")
        .llvm("TargetLowering::expandMUL_LOHI"),
        on: &[MulHu, MulHs, UMulO, SMulO],
        apply: |cx, node| {
            let is_signed = matches!(node.opcode, MulHs | SMulO);
            let [low, high] = long_product(cx, [node[0], node[1]], is_signed);
            if matches!(node.opcode, MulHu | MulHs) {
                return Some(high);
            }
            let expected = if is_signed { cx.sra(low, 63) } else { cx.constant(0, I64) };
            let results = [low, cx.setcc(high, expected, CondCode::Ne)];
            Some(cx.merge(&results))
        },
    },
];

/// Whether both are 24-bit numbers, and if so whether they must be read as signed.
pub fn fits_24_bits(dag: &Dag, factors: [Value; 2]) -> Option<bool> {
    first_of([false, true], |is_signed| {
        let fits = if is_signed { Dag::require_fits_signed } else { Dag::require_fits };
        fits(dag, factors[0], 24)?;
        fits(dag, factors[1], 24)?;
        Some(is_signed)
    })
}

/// `x * y + addend` on 64 bits.
pub fn multiply_add(cx: &mut Context, x: Value, y: Value, addend: Option<Value>) -> Value {
    let is_narrow = [x, y].map(|factor| cx.known_bits(factor).active_bits() <= 32);
    let is_signed =
        is_narrow != [true; 2] && [x, y].iter().all(|&factor| cx.significant_bits(factor) <= 32);
    let ([x_low, x_high], [y_low, y_high]) = (halves(cx, x), halves(cx, y));
    let [low, mut high] = match addend {
        Some(addend) => {
            let sum = cx.node(
                if is_signed { MAD_I64_I32 } else { MAD_U64_U32 },
                I64,
                &[x_low, y_low, addend],
            );
            halves(cx, sum)
        }
        None => {
            let low =
                cx.multi(if is_signed { SMulLoHi } else { UMulLoHi }, &[I32, I32], &[x_low, y_low]);
            [low, cx.result(low, 1)]
        }
    };
    for (is_zero, low, other) in [(is_narrow[1], x_low, y_high), (is_narrow[0], y_low, x_high)] {
        if !is_zero && !is_signed {
            let cross = cx.binary(Mul, low, other);
            high = cx.binary(Add, high, cross);
        }
    }
    join(cx, low, high)
}

/// The low and the high 64 bits of a product.
fn long_product(cx: &mut Context, factors: [Value; 2], is_signed: bool) -> [Value; 2] {
    let ([x, y], zero) = (factors.map(|factor| halves(cx, factor)), cx.constant(0, I32));
    let top = if is_signed { SMulLoHi } else { UMulLoHi };
    let [lowest, first, second, highest] =
        [(UMulLoHi, 0, 0), (UMulLoHi, 0, 1), (UMulLoHi, 1, 0), (top, 1, 1)].map(
            |(opcode, left, right)| {
                let low = cx.multi(opcode, &[I32, I32], &[x[left], y[right]]);
                [low, cx.result(low, 1)]
            },
        );
    let add = |cx: &mut Context, left: [Value; 2], right: [Value; 2]| {
        let [left, right] = [left, right].map(|[low, high]| join(cx, low, high));
        cx.binary(Add, left, right)
    };
    let middle = add(cx, [lowest[1], zero], first);
    let other = join(cx, second[0], second[1]);
    let middle = cx.multi(UAddO, &[I64, I1], &[middle, other]);
    let (carry, [_, upper]) = (cx.result(middle, 1), halves(cx, middle));
    let carried = cx.multi(UAddOCarry, &[I32, I1], &[highest[1], zero, carry]);
    let mut high = add(cx, [upper, zero], [highest[0], carried]);
    for (signed, other) in [(x, y), (y, x)].into_iter().filter(|_| is_signed) {
        let (is_negative, excess) =
            (cx.setcc(signed[1], zero, CondCode::Lt), join(cx, other[0], zero));
        let less = cx.binary(Sub, high, excess);
        high = cx.select(is_negative, less, high);
    }
    let partial = cx.binary(Add, lowest[1], first[0]);
    let second_word = cx.binary(Add, partial, second[0]);
    [join(cx, lowest[0], second_word), high]
}

fn full_product(cx: &mut Context, node: &Node) -> Option<Value> {
    let (is_signed, factors) = (node.opcode == SMulLoHi, [node[0], node[1]]);
    if !node.divergent && generation(cx) >= 9 {
        return expand(cx, node);
    }
    let results = match fits_24_bits(cx, factors) {
        Some(false) => [MUL_U24, MULHI_U24].map(|opcode| cx.node(opcode, I32, &factors)),
        Some(true) if is_signed => {
            [MUL_I24, MULHI_I24].map(|opcode| cx.node(opcode, I32, &factors))
        }
        _ if !cx.is_used(node.value()) || !cx.is_used(node.result(1)) => return expand(cx, node),
        _ => {
            let zero = cx.constant(0, I64);
            let product = cx.node(
                if is_signed { MAD_I64_I32 } else { MAD_U64_U32 },
                I64,
                &[node[0], node[1], zero],
            );
            halves(cx, product)
        }
    };
    Some(cx.merge(&results))
}

fn count_zeros(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, is_leading) = (node.ty(), matches!(node.opcode, Ctlz | CtlzZeroUndef));
    let (find, may_be_zero) =
        (if is_leading { FFBH_U32 } else { FFBL_B32 }, matches!(node.opcode, Ctlz | Cttz));
    let mut count = if ty == I32 || !node.divergent {
        cx.node(find, I32, &[node[0]])
    } else {
        let [low, high] = halves(cx, node[0]).map(|half| cx.unary(find, half));
        let (near, far) = if is_leading { (high, low) } else { (low, high) };
        let far = cx.binary_imm(if may_be_zero { UAddSat } else { Add }, far, 32);
        cx.binary(UMin, far, near)
    };
    if may_be_zero {
        count = cx.binary_imm(UMin, count, ty.bits().into());
    }
    Some(cx.node(ZeroExtend, ty, &[count]))
}
